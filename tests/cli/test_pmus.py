"""The list of PMUs, which the help, the completion and the man page take from the library."""

import re
import unittest

import support
from support import BUILD, COMMAND, SOURCE, json_lines, output, p4pmu

PMUS = {line["name"]: line["description"]
        for line in json_lines(p4pmu("list", "--pmus", "--json").stdout)}


class Pmus(unittest.TestCase):
    def test_the_list_has_every_model(self):
        # The library names its models itself when it meets an unknown one.
        known = re.search("choose from (.*)", p4pmu("list", "--pmu", "?").stderr)[1].split(", ")
        self.assertEqual(list(PMUS), known)
        self.assertIn("Pentium 4", PMUS["netburst"])
        rows = [line.split(None, 1) for line in p4pmu("list", "--pmus").stdout.splitlines()[1:]]
        self.assertEqual(dict(rows), PMUS)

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
        script = ('. "$1"; COMP_LINE="$2 plan --pmu "; COMP_POINT=${#COMP_LINE}; '
                  'COMP_WORDS=("$2"); _p4pmu; echo "${COMPREPLY[@]}"')
        words = output("bash", "-c", script, "-", SOURCE / "tools/cli/completion.bash", COMMAND)
        self.assertEqual(words.split(), list(PMUS))

    def test_the_man_page_has_every_model_and_the_version(self):
        page = (BUILD / "p4pmu.1").read_text()
        section = re.search(r"(?s)\.SH PMUS\n(.*?)\.SH", page)[1]
        self.assertEqual(dict(re.findall(r"\.TP\n\.B (.*)\n(.*)", section)), PMUS)
        self.assertIn(f'"lib{p4pmu("--version").stdout.strip()}"', page)
        self.assertIn(".B knm\n", section)
        self.assertEqual(p4pmu("list", "--pmu", "knm").stdout, p4pmu("list", "--pmu", "knl").stdout)


if __name__ == "__main__":
    support.main()
