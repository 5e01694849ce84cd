"""`p4pmu selftest` on a simulated Pentium 4 that is right, and on ones with a fault each."""

import re

import support
from boot import SELFTEST, Boot, selftest, stat
from loops import Fault
from test_netburst import DUMP, INSTRUCTIONS, LITTER

COMMON = ("instructions", "branches", "cycles", "kernel-mode")
QUESTIONS = ("counter1", "split-store-escr", "b2b-select")
MSR = "--backend msr"
HOW_TO = re.findall(r"(?m)^(?:sudo )?(p4pmu .*\./program)$",
                    (support.SOURCE / "docs/howto-netburst.md").read_text().replace("\\\n", ""))


class Pentium4(Boot):
    options = ["--cpu=p4-ht", f"--add={SELFTEST}"]
    steps = {
        "before": f"hostname private-name; {LITTER}; {DUMP}",
        "right": selftest(MSR),
        "other answers": selftest(f"{MSR} {' '.join(QUESTIONS)}", Fault.DEAD_COUNTER1 |
                                  Fault.SPLIT_IN_ESCR1 | Fault.B2B_AT_SELECT3),
        "no b2b": selftest("b2b-select", Fault.NO_B2B),
        "broken": selftest(f"{MSR} {' '.join(COMMON)}", Fault.DOUBLE_BRANCHES | Fault.NO_CYCLES |
                           Fault.SLOW_INSTRUCTIONS | Fault.USER_AS_KERNEL),
        "high start": selftest(f"{MSR} instructions", Fault.HIGH_START),
        # The simulator does not see the real loops, so to the real command the chip is dead.
        "dead": f"p4pmu selftest {MSR} instructions counter1",
        "crowded": f"CROWDED=2 {selftest(f'{MSR} instructions')}",
        "always crowded": f"CROWDED=1 {selftest(f'{MSR} instructions')}",
        "signal": f"SIGNAL_AT=8 {selftest('split-store-escr b2b-select')}",
        "after": DUMP,
        "beside": stat("instructions:u,branch_retired:MMTP", "sh -c '{}; taskset 1 tick 10'".format(
            selftest(f"{MSR} -C 1 split-store-escr")), "-o outer --backend msr -C 0"),
        "other user": "cat outer",
        "perf": selftest("--backend perf"),
        "dead thread 1": selftest("-C 1 interrupts thread1-interrupt", Fault.DEAD_PMI_T1),
        "how-to": "printf '#!/bin/sh\\nexec tick 1 2' >program; chmod +x program; "
                  + " && ".join(HOW_TO),
    }

    def test_a_right_chip_passes(self):
        self.assertEqual(self.checks("right"), dict.fromkeys(COMMON, "pass") | {
            "counter1": "pass: works", "split-store-escr": "pass: SAAT_ESCR0",
            "b2b-select": "pass: 6"})
        self.assertEqual(self.checks("perf"), dict.fromkeys(COMMON, "pass") | {
            "interrupts": "pass", "thread1-interrupt": "pass: works"})

    def test_the_report_has_the_machine_and_the_raw_figures(self):
        machine, instructions, *_, totals = self.objects("right")
        self.assertEqual((machine["pmu"], machine["smt"], machine["signature"][:4]),
                         ("netburst_p", "yes", "0xf4"))
        self.assertRegex(machine["kernel"], r"^6\.12\.")
        self.assertEqual(instructions["figures"], [{
            "event": "instructions:u", "cpu": 0, "rounds": [250000, 1250000] * 3,
            "counts": [1000100, 5000500] * 3}])
        self.assertEqual(totals, {"type": "totals", "passed": 7, "failed": 0, "not_run": 0})
        self.assertNotIn("private-name", self.output("right") + self.output("dead", 1))

    def test_each_question_has_another_answer(self):
        self.assertEqual(self.checks("other answers", 1), {
            "counter1": "pass: dead", "split-store-escr": "fail: SAAT_ESCR1",
            "b2b-select": "fail: 3"})
        self.assertEqual(self.checks("no b2b", 1), {"b2b-select": "not-run: neither"})
        self.assertEqual(self.checks("dead thread 1", 1),
                         {"interrupts": "fail", "thread1-interrupt": "fail: dead"})

    def test_each_check_fails_on_its_fault(self):
        self.assertEqual(self.checks("broken", 1), dict.fromkeys(COMMON, "fail"))
        self.assertIn("each run is off by 1000100", self.output("high start", 1))

    def test_a_chip_that_counts_nothing_gives_no_answer(self):
        self.assertRegex(self.output("dead", 1),
                         r"(?s)FAIL +msr +instructions +0\.0+ in a round, not 4\n"
                         r".* 1250000 rounds: 0 0 0\n"
                         r"FAIL +msr +counter1 +counter 3, the control.*0 passed, 2 failed")

    def test_another_task_on_the_cpu_is_no_failure(self):
        self.assertEqual(self.checks("crowded"), {"instructions": "pass"})
        self.assertEqual(self.checks("always crowded", 1), {"instructions": "not-run"})

    def test_every_register_is_restored_even_after_a_signal(self):
        self.assertEqual(self.checks("signal", 128 + 15), {"split-store-escr": "not-run"})
        self.assert_restored("before", "after")

    def test_another_user_keeps_its_counters(self):
        self.assertEqual(self.checks("beside"), {"split-store-escr": "pass: SAAT_ESCR0"})
        self.assert_exact("other user", 10 * INSTRUCTIONS, 10 * 0x60004)

    def test_the_commands_of_the_netburst_how_to_run(self):
        text = self.output("how-to")
        self.assertEqual(len(HOW_TO), 3)
        self.assertEqual(len(re.findall(r"(?m)\d (PKI|%) +\w+.* = .*\]$", text)), 7, text)
        self.assertRegex(text, r"[1-9]\d* samples")


if __name__ == "__main__":
    support.main()
