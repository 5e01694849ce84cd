"""power8-replay prints what QEMU printed."""

import subprocess
import unittest
from pathlib import Path

import support
from scenarios import RECORDED_SEEDS, compact, scenario

HERE = Path(__file__).resolve().parent


def replay(text, *arguments):
    return subprocess.run([support.BUILD / "tests/sim/power8-replay", *arguments],
                          input=text, capture_output=True, encoding="utf-8", timeout=60)


class Replay(unittest.TestCase):
    maxDiff = None

    def test_examples(self):
        examples = sorted(HERE.glob("examples/*.txt"))
        self.assertEqual(len(examples), 14)
        for path in examples:
            with self.subTest(path.name):
                self.assertEqual(replay(path.read_text()).stdout,
                                 path.with_suffix(".out").read_text())

    def test_random_scenarios(self):
        lines = (HERE / "answers.txt").read_text().splitlines()[1:]
        self.assertEqual(len(lines), len(RECORDED_SEEDS))
        for seed, line in zip(RECORDED_SEEDS, lines):
            with self.subTest(seed):
                self.assertEqual(f"{seed} {compact(replay(scenario(seed)).stdout)}", line)

    def test_architecture_has_narrow_counters(self):
        done = replay("write PMC1 0x123456789\nread PMC1\n", "--architecture")
        self.assertEqual(done.stdout, "2: read PMC1 = 0x23456789 (591751049)\n")

    def test_text_as_people_save_it(self):
        done = replay("\ufeff Write  pmc1\t0XfF # note\r\n\r\nread PMC1")
        self.assertEqual(done.stdout, "3: read PMC1 = 0xff (255)\n")

    def test_bad_scenario_prints_nothing(self):
        for bad in ["read", "read PMC7", "read UPVR", "write PMC1 -1", "write PMC1 010", "exec 0",
                    "write PMC1 0x", "write PMC1 0x10000000000000000", "runlatch 2", "state user",
                    "read PMC1 1", "read PMC1\0", "exec 200000000"]:
            with self.subTest(bad):
                done = replay(f"read PVR\nexec 1\n{bad}\n")
                self.assertEqual((done.returncode, done.stdout), (2, ""))
                self.assertIn("line 3", done.stderr)
        self.assertEqual(replay("exec 1\n" * 20000).returncode, 0)
        self.assertEqual(replay("exec 1\n" * 20001).returncode, 2)
        self.assertEqual(replay("", "--qemu").returncode, 2)


if __name__ == "__main__":
    support.main()
