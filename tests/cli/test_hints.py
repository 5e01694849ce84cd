"""The subcommands and options that the command adds to the library's messages."""

import re
import unittest

import support
from support import json_lines, p4pmu

P4 = "--pmu netburst"
LIST_P4 = f"`p4pmu list {P4}`"
MOCK = f"stat --backend mock {P4}"
RIVALS = "-e instructions,branch-misses,uops_retired:NBOGUS"
CHECKS = {line["check"]: line for line in json_lines(p4pmu("doctor", "--json").stdout)}


def hints(text):
    """The commands and options that a text names, apart from the pointer to the help."""
    return re.findall(r"`p4pmu [^`]*(?<!--help)`|(?<![\w-])--(?!help|reserve)[a-z]+", text)


class Hints(unittest.TestCase):
    def check(self, cases):
        for line, expected in cases.items():
            with self.subTest(line):
                done = p4pmu(*line.split())
                self.assertIn("p4pmu: ", done.stderr)
                self.assertEqual(hints(done.stderr), expected, done.stderr)
                if line.startswith(("encode", "plan")) and done.returncode == 1:
                    answer, = json_lines(p4pmu(*line.split(), "--json").stdout)
                    self.assertEqual(hints(answer["error"]), expected, answer)

    def test_an_unknown_name(self):
        self.check({
            f"encode {P4} cycels": [LIST_P4],
            f"encode {P4} netburst::cycels": [LIST_P4],
            f"encode {P4} 0x39000/0x4000204@12,{{cycles,cycels}}": [LIST_P4],
            f"encode {P4} tc_misc:flash": [LIST_P4],
            "encode --pmu grr OCR.DEMAND_DATA_RD.LOCAL_DRAM": ["`p4pmu list --pmu grr`"],
            f"{MOCK} -M ipx": [LIST_P4],
            f"plan {P4} cycels": [LIST_P4],
            f"{MOCK} -e cycels": [LIST_P4],
            "encode --pmu generic cycels": ["`p4pmu list --pmu generic`", "--pmu"],
            "stat --pmu generic -e cycels true": ["`p4pmu list --pmu generic`", "--pmu",
                                                  "--backend"],
            "record -e cycels true": ["`p4pmu list`"],
            "record -e software/frob/ true": ["`p4pmu list`"],
        })

    def test_other_faults_of_an_event_get_none(self):
        self.check({f"encode {P4} {text}": [] for text in (
            "{cycles", "cycles::u", "cycles,,", "tc_misc:flush:p", "tc_misc:flush:thr=99")})

    def test_another_pmus_prefix(self):
        self.check({
            f"encode {P4} knl::cycles": ["--pmu"],
            f"plan {P4} cycles,knl::cycles": ["--pmu"],
            "record -e power8::cycles true": [],
        })

    def test_a_second_thread(self):
        self.check({
            f"encode {P4} tc_misc:flush:t1": ["--ht"],
            f"encode {P4} tc_misc:flush:t1,cycels": ["--ht"],
            f"encode {P4} tc_misc:flush:active=single": ["--ht"],
            f"encode {P4} 0x39000/0x4000201@12": ["--ht"],
            f"{MOCK} -M ipc:t1": ["--ht"],
            f"encode {P4} --ht tc_misc:flush:t1:p": [],
            "encode --pmu knl cycles:t1": [],
        })

    def test_registers_and_plans(self):
        self.check({
            f"plan {P4} --reserve FSB_ESCR2 cycles": ["`p4pmu plan`"],
            f"{MOCK} --reserve FSB_ESCR2 -e cycles": ["`p4pmu plan`"],
            "plan --pmu generic --reserve counter0 cycles": ["--pmu", "`p4pmu list --pmus`"],
            "plan --pmu generic cycles": ["--pmu", "`p4pmu list --pmus`"],
            f"plan {P4} task-clock": [],
        })

    def test_the_mock_of_a_pmu_without_a_simulator(self):
        self.check({
            "stat --backend mock --pmu generic -e cycles": ["`p4pmu list --pmus`"],
            "stat --backend mock -e cycles": [],
            "stat --backend mock -e INST_RETIRED.ANY": [LIST_P4, "--pmu"],
            "stat --backend mock -M topdown": ["--pmu"],
        })

    def test_multiplexed_counts(self):
        self.check({
            f"{MOCK} {RIVALS}": ["--rerun"],
            f"{MOCK} {RIVALS} --rerun": [],
            f"{MOCK} -e cycles": [],
        })
        self.assertIn("in place of -I", p4pmu(*f"{MOCK} {RIVALS} -I 500".split()).stderr)

    def test_an_event_that_the_host_lacks(self):
        if CHECKS["software-events"]["status"] != "ok":
            support.missing(CHECKS["software-events"]["detail"])
        self.check({
            "stat -e software/config=999/u true": ["`p4pmu list`"],
            "record --json -e software/config=999/u true": ["`p4pmu list`"],
            "stat -e page-faults:u -p 2147483647": [],
        })

    def test_the_doctor_on_a_processor_without_tables(self):
        finding = CHECKS["processor"]
        self.assertEqual(hints(finding["detail"]),
                         [] if finding["status"] == "ok" else ["`p4pmu list`"])


if __name__ == "__main__":
    support.main()
