"""`p4pmu selftest` on this host, whatever its PMU. The guest tests have right and broken ones.

These tests keep to the perf backend, so that they write no register of the host's.
"""

import os
import platform
import subprocess
import unittest

import support
from support import json_lines, p4pmu

CHECKS = ["instructions", "branches", "cycles", "kernel-mode", "interrupts"]


def selftest(*arguments):
    return p4pmu("selftest", "--backend", "perf", *arguments)


class Selftest(unittest.TestCase):
    def test_a_round_of_the_loop_is_four_instructions(self):
        def steps(rounds):
            done = subprocess.run([support.BUILD / "tests/cli/step-loop", str(rounds)],
                                  capture_output=True, text=True)
            if done.returncode == 77:
                support.missing("ptrace, and a loop for this processor")
            self.assertEqual(done.returncode, 0)
            return int(done.stdout)

        self.assertEqual(steps(350) - steps(100), 4 * 250)

    def test_the_totals_and_the_status_follow_from_the_checks(self):
        cpu = max(os.sched_getaffinity(0))
        done = selftest("--json", "-C", str(cpu), *map(str.upper, CHECKS))
        machine, *checks, totals = json_lines(done.stdout)
        results = [check["result"] for check in checks]
        self.assertEqual(machine["kernel"], platform.release())
        self.assertEqual([(check["check"], check["cpu"]) for check in checks],
                         [(name, cpu) for name in CHECKS])
        self.assertTrue(all(check["detail"] for check in checks))
        self.assertEqual([totals[key] for key in ("passed", "failed", "not_run")],
                         [results.count(word) for word in ("pass", "fail", "not-run")])
        self.assertEqual(done.returncode, 0 if "pass" in results and "fail" not in results else 1)

    def test_the_machine_is_described_by_known_facts_alone(self):
        machine = json_lines(selftest("--json", "branches").stdout)[0]
        self.assertLessEqual(set(machine), {
            "type", "processor", "microcode", "hypervisor", "implementer", "variant", "part",
            "revision", "signature", "pmu", "smt", "kernel", "architecture", "version"})

    def test_a_check_that_cannot_run_gives_its_reason_and_is_no_success(self):
        done = selftest("-C", "1023", "branches", "cycles")
        self.assertRegex(done.stdout, r"\nnot run +perf branches +cannot run on CPU 1023: .*\n"
                                      r"not run +perf cycles +for the same reason\n"
                                      r"\n0 passed, 0 failed, 2 not run\n$")
        self.assertEqual(done.returncode, 1)

    def test_bad_usage(self):
        for arguments, words in [(["branchs"], "no check 'branchs'"), (["-C", "0-1"], "a number"),
                                 (["--backend", "mock"], "perf or msr")]:
            done = selftest(*arguments)
            self.assertEqual((done.returncode, done.stdout), (2, ""))
            self.assertIn(words, done.stderr)

    def test_the_checks_are_completed(self):
        script = f""". {support.SOURCE}/tools/cli/completion.bash
            COMP_WORDS=("$0") COMP_LINE="p4pmu selftest c" COMP_POINT=16; _p4pmu
            echo "${{COMPREPLY[@]}}" """
        self.assertEqual(support.output("bash", "-c", script, support.COMMAND), "cycles counter1\n")


if __name__ == "__main__":
    support.main()
