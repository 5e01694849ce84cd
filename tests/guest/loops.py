"""What the loops of `p4pmu selftest` do to a simulated chip, with and without faults.

simulated_loops.c sends the requests. The rates describe the loops in tools/cli/selftest/loops.c.
"""

from __future__ import annotations

import enum
import struct
from contextlib import contextmanager
from typing import Callable, Iterator

import chips

REQUEST, FIRST_PIECE = 1 << 62, 1 << 39


class Fault(enum.IntFlag):
    """The first five suit any chip, and the others NetBurst."""

    DOUBLE_BRANCHES = enum.auto()
    SLOW_INSTRUCTIONS = enum.auto()  # two in a hundred are lost
    HIGH_START = enum.auto()  # each run has a million instructions too many
    USER_AS_KERNEL = enum.auto()  # kernel mode counts user mode too
    NO_CYCLES = enum.auto()
    DEAD_COUNTER1 = enum.auto()
    DEAD_PMI_T1 = enum.auto()
    SPLIT_IN_ESCR1 = enum.auto()
    B2B_AT_SELECT3 = enum.auto()
    NO_B2B = enum.auto()


CCCRS, BPU_CCCRS = range(0x360, 0x372), range(0x360, 0x364)
ENABLE, ESCR_SELECT, PMI_T1 = 1 << 12, 7 << 13, 1 << 27
FSB, SAAT, CRU0, TBPU = 0x3A2, 0x3AE, 0x3B8, 0x3C2
# Unit, mask and event select on NetBurst, and the architectural event.
CYCLES, INSTRUCTIONS, BRANCHES = ((FSB, 1, 0x13), 0x3C), ((CRU0, 1, 2), 0xC0), ((TBPU, 2, 4), 0xC4)
Event = tuple[tuple[int, int, int], int]


@contextmanager
def rewired(chip: chips.Chip, addresses: range, change: Callable[[int], int]) -> Iterator[None]:
    """For a while, these CCCRs act as if they held other values. Overflow flags stay."""
    flips = {address: chip.peek(address) ^ change(chip.peek(address)) for address in addresses}
    for address, flip in flips.items():
        chip.write(address, chip.peek(address) ^ flip)
    yield
    for address, flip in flips.items():
        chip.write(address, chip.peek(address) ^ flip)


def netburst_activity(event: tuple[int, int, int], thread: int, kernel: bool = False,
                      replay: tuple[int, int] = (0, 0)) -> bytes:
    return struct.pack("=HH4BII", *event, thread, 1, kernel, *replay)


def happen(chip: chips.Chip, thread: int, event: Event, times: int, kernel: bool = False) -> None:
    if isinstance(chip, chips.NetBurst):
        chip.advance([netburst_activity(event[0], thread, kernel)], times)
    else:
        chip.advance([struct.pack("=QII", 0, event[1], 1)], times, kernel)


def plain(chip: chips.Chip, thread: int, rounds: int, faults: Fault) -> None:
    # As on silicon, a timer interrupt runs kernel code and adds a little to user mode.
    happen(chip, thread, INSTRUCTIONS, 3000, kernel=True)
    happen(chip, thread, BRANCHES, rounds * (2 if Fault.DOUBLE_BRANCHES in faults else 1) + 20)
    if Fault.NO_CYCLES not in faults:
        happen(chip, thread, CYCLES, 5 * rounds)
    instructions = 4 * rounds * (98 if Fault.SLOW_INSTRUCTIONS in faults else 100) // 100 + 100
    happen(chip, thread, INSTRUCTIONS, instructions)
    if Fault.USER_AS_KERNEL in faults:
        happen(chip, thread, INSTRUCTIONS, instructions, kernel=True)


def split_stores(chip: chips.Chip, thread: int, rounds: int, faults: Fault) -> None:
    # The simulator tags a split load through SAAT_ESCR1, and so a uop that is of both kinds.
    kind = 3 if Fault.SPLIT_IN_ESCR1 in faults else 2
    chip.advance([netburst_activity((SAAT, 2, 5), thread, replay=(0x400, kind)),
                  netburst_activity((SAAT, 2, 8), thread)], rounds)


def bus(chip: chips.Chip, thread: int, rounds: int, faults: Fault) -> None:
    def swap_selects(cccr: int) -> int:
        return cccr ^ (3 ^ 6) << 13 if (cccr & ESCR_SELECT) >> 13 in (3, 6) else cccr

    chip.advance([netburst_activity((FSB, 2, 0x17), thread)], 2 * rounds)
    if Fault.NO_B2B not in faults:
        with rewired(chip, BPU_CCCRS if Fault.B2B_AT_SELECT3 in faults else range(0), swap_selects):
            chip.advance([netburst_activity((FSB, 2, 0x16), thread)], rounds // 10)


def run(chip: chips.Chip, thread: int, request: int) -> None:
    rounds, loop, faults = request & 0xFFFFFFFF, request >> 32 & 0x7F, Fault(request >> 40 & 0xFFFF)
    if Fault.HIGH_START in faults and request & FIRST_PIECE:
        happen(chip, thread, INSTRUCTIONS, 1000000)
    with (rewired(chip, range(0x361, 0x361 + (Fault.DEAD_COUNTER1 in faults)),
                  lambda cccr: cccr & ~ENABLE),
          rewired(chip, CCCRS if Fault.DEAD_PMI_T1 in faults else range(0),
                  lambda cccr: cccr & ~PMI_T1)):
        (plain, split_stores, bus)[loop](chip, thread, rounds, faults)
