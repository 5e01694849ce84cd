#!/usr/bin/env python3
"""Seeded random register scenarios. SEED prints one; --record prints QEMU's answers to all."""

from __future__ import annotations

import random
import subprocess
import sys
from pathlib import Path

RECORDED_SEEDS = range(208)
FAULTS = {"exception 0x700 srr1=0x40000": "P", "exception 0xf60 cause=3": "F"}
FC, PMAE, FCECE, PMC1CE, PMCJCE = 1 << 31, 1 << 26, 1 << 25, 1 << 15, 1 << 14
PMCS = [f"PMC{n}" for n in range(1, 7)]
OTHERS = ["MMCR2", "MMCRA", "SIER", "SIAR", "SDAR", "CTRL"]
SELECTORS = [0, 0, 0x02, 0x02, 0x1E, 0x1E, 0xF0, 0xFA, 0xFE, 0xF4, 0x68]


class Scenario:
    """The seed's low four bits choose the shape, so that each mix of features comes up."""

    def __init__(self, seed: int) -> None:
        self.dice = random.Random(seed)
        self.overflows = bool(seed & 1)
        self.problem_state = bool(seed & 2)
        self.odd_accesses = bool(seed & 4)
        self.sparse = bool(seed & 8)  # often leaves PMC5 as the only instruction counter
        self.in_problem_state = False

    # Python promises the same sequence from random() alone.
    def chance(self, probability: float) -> bool:
        return self.dice.random() < probability

    def below(self, limit: int) -> int:
        return int(self.dice.random() * limit)

    def pick(self, names: list[str]) -> str:
        return names[self.below(len(names))]

    def any_value(self) -> int:
        return self.below(1 << 32) << 32 | self.below(1 << 32)

    def mmcr0(self) -> int:
        odds = {FC: 0.12, 0x20: 0.12, 0x10: 0.15, 0x80: 0.05}
        if self.overflows:
            odds |= {PMAE: 0.7, FCECE: 0.6, PMC1CE: 0.6, PMCJCE: 0.6}
        if self.problem_state:
            odds |= {1 << 19: 0.65, 1 << 18: 0.3}
        if self.odd_accesses:
            odds |= {1 << bit: 0.1 for bit in (0, 1, 8, 13, 27, 28, 29, 30, 40)}
        return sum(bit for bit, probability in odds.items() if self.chance(probability))

    def mmcr1(self) -> int:
        value = self.below(1 << 32) if self.odd_accesses and self.chance(0.3) else 0
        for _ in range(4):
            idle = self.sparse and self.chance(0.7)
            value = value << 8 | (0 if idle else SELECTORS[self.below(len(SELECTORS))])
        return value

    def count(self) -> int:
        if self.overflows and self.chance(0.7):
            return (1 << 31) + 3 - self.below(40 if self.chance(0.5) else 3000)
        if self.odd_accesses and self.chance(0.3):
            return self.any_value() if self.chance(0.5) else (1 << 32) - self.below(500)
        return self.below(1000)

    def name(self, register: str) -> str:
        wrong_number = self.chance(0.15 if self.odd_accesses else 0)
        return "U" * (self.in_problem_state != wrong_number) + register

    def operation(self) -> str:
        roll = self.below(100)
        if roll < 14:
            return f"write {self.name('MMCR0')} {self.mmcr0():#x}"
        if roll < 22:
            return f"write {self.name('MMCR1')} {self.mmcr1():#x}"
        if roll < 40:
            return f"write {self.name(self.pick(PMCS))} {self.count():#x}"
        if roll < 54:
            return f"exec {1 + self.below([5, 60, 3000, 200000][self.below(4)])}"
        if roll < 59:
            return f"runlatch {self.below(2)}"
        if roll < 67 and self.problem_state:
            self.in_problem_state = self.chance(0.5)
            return "state problem" if self.in_problem_state else "state privileged"
        if roll < 71:
            return f"write {self.name(self.pick(OTHERS))} {self.any_value():#x}"
        if roll < 76:
            return "read " + self.pick(["PVR", *map(self.name, [*OTHERS, "MMCR1"])])
        return f"read {self.name(self.pick([*PMCS, 'MMCR0', 'MMCR0']))}"


def scenario(seed: int, length: int = 150) -> str:
    maker = Scenario(seed)
    lines = [maker.operation() for _ in range(length)]
    lines += ["state privileged", *(f"read {name}" for name in ["MMCR0", *PMCS])]
    return "\n".join(lines) + "\n"


def compact(output: str) -> str:
    """Each value in hex, and each fault as its line number and a letter."""
    answers = []
    for line in output.splitlines():
        number, _, _, result = line.split(" ", 3)
        answers.append(number + FAULTS[result] if result in FAULTS else result.split()[1][2:])
    return " ".join(answers)


def record() -> None:
    print("# For each seed of scenarios.py, the values that QEMU 7.2.22 read, and its faults.")
    for seed in RECORDED_SEEDS:
        output = subprocess.check_output([Path(__file__).resolve().with_name("run-on-qemu")],
                                         input=scenario(seed), text=True)
        print(seed, compact(output))


if __name__ == "__main__":
    if sys.argv[1:] == ["--record"]:
        record()
    elif len(sys.argv) == 2 and sys.argv[1].isdigit():
        sys.stdout.write(scenario(int(sys.argv[1])))
    else:
        sys.exit(__doc__)
