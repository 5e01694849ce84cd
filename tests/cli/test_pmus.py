"""The list of PMUs, which the help, the completion and the man page take from the library."""

import re
import unittest

import support
from support import BUILD, COMMAND, SOURCE, json_lines, output, p4pmu

PMUS = {line["name"]: line["description"]
        for line in json_lines(p4pmu("list", "--pmus", "--json").stdout)}


def complete(words):
    script = ('. "$1"; COMP_LINE="$2 $3"; COMP_POINT=${#COMP_LINE}; '
              'COMP_WORDS=("$2"); _p4pmu; echo "${COMPREPLY[@]}"')
    return output("bash", "-c", script, "-", SOURCE / "tools/cli/completion.bash", COMMAND,
                  words).split()


class Pmus(unittest.TestCase):
    def test_the_list_has_every_model(self):
        x86 = {name for vendor in ("intel", "amd")
               for data in SOURCE.glob(f"lib/pmu/evtsel/{vendor}/*.events")
               for name in re.findall(r"(?m)^model (\w+)", data.read_text())}
        self.assertGreater(len(x86), 50)
        self.assertLessEqual(x86 | {"power8", "generic", "neoverse_n1", "arm_common"}, set(PMUS))
        self.assertIn("Pentium 4", PMUS["netburst"])
        rows = [line.split(None, 1) for line in p4pmu("list", "--pmus").stdout.splitlines()[1:]]
        self.assertEqual(dict(rows), PMUS)

    def test_an_unknown_name_gets_the_nearest_and_only_real_choices(self):
        self.assertIn("mean neoverse_v3ae?", p4pmu("list", "--pmu", "neoverse_v3aee").stderr)
        choices = re.findall(r"(\w+),", p4pmu("list", "--pmu", "?").stderr.partition("from")[2])
        self.assertIn("netburst", choices)
        self.assertLessEqual(set(choices), set(PMUS))

    def test_a_pattern_narrows_it(self):
        lines = json_lines(p4pmu("list", "--pmus", "--json", "Knights Mill").stdout)
        self.assertEqual([line["name"] for line in lines], ["knl"])
        done = p4pmu("list", "--pmus", "z80")
        self.assertEqual((done.returncode, "no PMU matches" in done.stderr), (1, True))

    def test_pmu_can_still_be_abbreviated(self):
        self.assertIn("TC_misc", p4pmu("list", "--pm", "netburst").stdout)

    def test_the_help_has_every_model(self):
        for subcommand in "list", "encode", "decode", "plan", "stat":
            names = re.search(r"(?s)one of:(.*?)--ht", p4pmu(subcommand, "--help").stdout)[1]
            self.assertEqual(names.split(), list(PMUS))

    def test_the_completion_has_every_model(self):
        self.assertEqual(complete("plan --pmu "), list(PMUS))

    def test_the_completion_tells_metrics_from_events(self):
        self.assertEqual(complete("stat --pmu neoverse-n1 -M ip"), ["ipc"])
        self.assertEqual(complete("stat --pmu neoverse-n1 -e ip"), [])
        self.assertEqual(complete("stat --pmu neoverse-n1 -e cs,INST_RET"), ["cs,INST_RETIRED"])
        self.assertEqual(complete("stat --pmu spr -M topdown"), ["topdown", "topdown2"])

    def test_the_completion_has_the_kinds_for_list_only(self):
        self.assertEqual(complete("list --pmu knl trace"), ["tracepoint"])
        self.assertEqual(complete("encode --pmu knl trace"), [])

    def test_the_man_page_has_every_model_and_the_version(self):
        page = (BUILD / "p4pmu.1").read_text()
        section = re.search(r"(?s)\.SH PMUS\n(.*?)\.SH", page)[1]
        self.assertEqual(dict(re.findall(r"\.TP 18\n\.B (.*)\n(.*)", section)), PMUS)
        self.assertIn(f'"lib{p4pmu("--version").stdout.strip()}"', page)
        self.assertIn(".B knm\n", section)
        self.assertEqual(p4pmu("list", "--pmu", "knm").stdout, p4pmu("list", "--pmu", "knl").stdout)


if __name__ == "__main__":
    support.main()
