"""The command on POWER8, and the generated table."""

import sys
import tempfile
import unittest
from pathlib import Path

import support


def run(subcommand, *arguments):
    done = support.p4pmu(subcommand, "--pmu", "power8", "--json", *arguments)
    return done.returncode, support.json_lines(done.stdout + done.stderr)


class Command(unittest.TestCase):
    def test_table_is_reproduced(self):
        with tempfile.TemporaryDirectory() as folder:
            table = Path(folder, "power8_tables.c")
            support.output(sys.executable, support.SOURCE / "tools/generate_tables.py", table,
                           support.SOURCE / "lib/pmu/power8/power8.events")
            made = table.read_bytes()
        self.assertEqual(made, (support.BUILD / "lib/pmu/power8_tables.c").read_bytes())

    def test_list(self):
        names = support.p4pmu("list", "--pmu", "power8").stdout.split("\n")
        self.assertEqual(sum(line.lstrip().startswith("PM_") for line in names), 1063)

    def test_linux_refusing_is_not_invalid(self):
        status, lines = run("encode", "PM_CYC:u", "PM_L2_RCLD_DISP", "cache-misses")
        self.assertEqual(status, 0)
        self.assertEqual([(line["type"], line["config"], line["linux"]) for line in lines],
                         [(4, "0x1e", "ok"), (4, "0x516080", "EINVAL"), (0, "0x3", "ok")])

    def test_decode(self):
        status, (good, bad) = run("decode", "r4c042", "0x501e0")
        self.assertEqual((status, good["event"], bad["linux"]), (1, "PM_DATA_FROM_L3", "EINVAL"))
        self.assertIn("PMC5", bad["error"])
        self.assertIn("thresh_cmp", support.p4pmu("decode", "--pmu", "power8", "r1e").stdout)

    def test_plan(self):
        for target in ["core", "perf"]:
            status, (plan,) = run("plan", "--target", target, "PM_LD_MISS_L1", "PM_DTLB_MISS",
                                  "PM_RUN_CYC")
            self.assertEqual((status, plan["fits"]), (0, True))
            self.assertEqual([slot["counter"] for slot in plan["passes"][0]], [4, 3, 6])

    def test_conflict(self):
        status, (plan,) = run("plan", "branches", "cycles", "cache-references")
        self.assertEqual((status, plan["fits"], len(plan["passes"])), (1, False, 2))
        self.assertEqual(plan["conflict"]["register"], "PMC1")

    def test_stat_on_the_mock(self):
        status, lines = run("stat", "--backend", "mock", "-e",
                            "cycles,cycles:u,instructions,branches,branch-misses", "--", "true")
        self.assertEqual((status, {line["state"] for line in lines}), (0, {"exact"}))
        cycles = lines[0]["count"]
        self.assertGreater(cycles, 1000)
        for line, rate in zip(lines, [1, 0.75, 1.25, 0.24, 0.006]):
            self.assertAlmostEqual(line["count"], cycles * rate, delta=1)

    def test_no_msr_backend(self):
        done = support.p4pmu("stat", "--pmu", "power8", "--backend", "msr", "-C", "0", "-e",
                             "cycles", "--", "true")
        self.assertEqual(done.returncode, 1)
        self.assertIn("mock backend", done.stderr)


if __name__ == "__main__":
    support.main()
