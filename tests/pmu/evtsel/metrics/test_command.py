"""`p4pmu stat -M topdown` and `p4pmu list`, as a user runs them."""

import csv
import os
import re
import subprocess
import unittest

from support import BUILD, json_lines, main, p4pmu

LEVEL_1 = ["frontend_bound", "bad_speculation", "backend_bound", "retiring"]
# In 1000 cycles the simulator's workload retires 1044 operations, and the back end stalls in 500.
# The slots in a cycle are the vendors' figures.
WIDTHS = {"snb": 4, "skx": 4, "icx": 5, "spr": 6, "lnl_lnc": 8, "zen4": 6, "zen5": 8}


def stat(model, metrics, *more):
    return p4pmu("stat", "--backend", "mock", "--pmu", model, "-o", "-", "-M", metrics, *more)


class Topdown(unittest.TestCase):
    def measure(self, *arguments):
        """The lines of the events, and those of the metrics."""
        done = stat(*arguments, "--json")
        self.assertEqual(done.returncode, 0, done.stderr)
        lines = json_lines(done.stdout)
        return [[line for line in lines if key in line] for key in ("event", "metric")]

    def test_the_mock_gives_the_simulators_split(self):
        for model, width in WIDTHS.items():
            for smt in ([], ["--ht"]) if width == 4 else ([],):
                with self.subTest(model=model, smt=smt):
                    events, metrics = self.measure(model, "topdown2", "--rerun", *smt)
                    value = {line["metric"]: line["value"] for line in metrics}
                    self.assertAlmostEqual(value["retiring"], 104.4 / width, delta=0.01)
                    self.assertAlmostEqual(value["backend_bound"], 50, delta=0.5)
                    for parent, whole in [(None, 100), *((name, value[name]) for name in LEVEL_1)]:
                        parts = [line["value"] for line in metrics if line["parent"] == parent]
                        self.assertGreater(min(parts), 0)
                        self.assertAlmostEqual(sum(parts), whole, delta=0.01)
                    self.assertEqual({line["state"] for line in metrics}, {"exact"})
                    names = [line["event"] for line in events]
                    self.assertEqual(len(names), len(set(names)))
                    self.assertEqual("CPU_CLK_UNHALTED.THREAD_ANY" in names, bool(smt))

    def test_a_formula_gives_its_value_from_the_counts_shown(self):
        events, metrics = self.measure("srf", "TopdownL1")
        counts = {line["event"]: str(line["count"]) for line in events}
        self.assertEqual([line["metric"] for line in metrics], LEVEL_1)
        for line in metrics:
            arithmetic = re.sub(r"\[(.*?)\]", lambda name: counts[name[1]], line["formula"])
            self.assertAlmostEqual(line["value"], eval(arithmetic))
            self.assertEqual([line[key] for key in ("unit", "state", "level", "share_of")],
                             ["%", "exact", 1, "slots"])

    def test_metrics_with_the_same_modifiers_share_their_events(self):
        events, metrics = self.measure("spr", "tma_RETIRING:u,retiring:k,ipc,backend_bound:u",
                                       "-M", "retiring:u", "-e", "branches")
        self.assertEqual([line["event"] for line in events], [
            "branches", "instructions", "cycles", "TOPDOWN.BACKEND_BOUND_SLOTS:u",
            "TOPDOWN.SLOTS_P:u", "UOPS_RETIRED.SLOTS:u", "UOPS_RETIRED.SLOTS:k",
            "TOPDOWN.SLOTS_P:k"])
        self.assertEqual([line["metric"] for line in metrics],
                         ["ipc", "backend_bound", "retiring", "retiring"])
        # 800 of 1000 cycles are in user mode.
        self.assertEqual([events[4]["count"], events[7]["count"]], [48 * 10**8, 12 * 10**8])
        for line, (retired, slots) in zip(metrics[2:], ((5, 4), (6, 7))):
            self.assertAlmostEqual(line["value"],
                                   100 * events[retired]["count"] / events[slots]["count"])

    def test_a_tree_that_needs_several_passes_says_scaled(self):
        done = stat("zen4", "topdown2")
        tree = [line for line in done.stdout.splitlines() if " % " in line]
        self.assertEqual([line.endswith("  (scaled)") for line in tree], [True] * 13)
        self.assertIn("--rerun", done.stderr)

    def test_the_table_shows_a_tree_with_bars(self):
        text = stat("spr", "backend_bound,memory_bound,core_bound,retiring,fetch_latency").stdout
        self.assertIn("""
Top-down on spr, in per cent of all slots:
                10.8 %      fetch_latency    ###......................
                50.0 %      backend_bound    #############............
                33.3 %      |- memory_bound  ########.................
                16.7 %      `- core_bound    ####.....................
                17.4 %      retiring         ####.....................
""", text)
        text = stat("spr", "topdown:u", "-I", "500").stdout
        self.assertEqual(text.count("Top-down:u on spr"), 2)
        self.assertRegex(text, r"(?m)^ +0\.500000 +50\.0 % +backend_bound +#{13}\.{12}$")

    def test_csv_keeps_its_columns(self):
        rows = list(csv.reader(stat("spr", "topdown", "-x", ",").stdout.splitlines()))
        self.assertEqual({len(row) for row in rows}, {9})
        self.assertEqual([row[2] for row in rows[-4:]], LEVEL_1)
        self.assertEqual(rows[-1], ["", "", "retiring", "", "", "17.4000", "%", "exact",
                                    "100 * ([UOPS_RETIRED.SLOTS] / [TOPDOWN.SLOTS_P])"])

    def test_bad_input(self):
        for model, metrics, words in (
                ("zen3", "topdown", "no top-down formulas for the zen3 PMU"),
                ("netburst", "ipc,tma_retiring", "no top-down formulas for the netburst PMU"),
                ("spr", "topdwn", "did you mean topdown?"),
                ("spr", "tma_retirng", "did you mean retiring?"),
                ("spr", "ipx", "did you mean ipc?"),
                ("spr", "topdown,", "itlb_miss_rate, topdown, topdown2"),
                ("srf", "fetch_latency", "ifetch_latency, ifetch_bandwidth"),
                ("spr", "topdown:bogus", "no mask or modifier 'bogus'")):
            with self.subTest(metrics=metrics):
                done = stat(model, metrics)
                self.assertEqual((done.returncode, done.stdout), (1, ""))
                self.assertIn(words, done.stderr)

    def test_list_shows_the_tree(self):
        lines = json_lines(p4pmu("list", "--json", "--pmu", "neoverse_v3", "topdown").stdout)
        self.assertEqual([line["name"] for line in lines if line["level"] == 1], LEVEL_1)
        self.assertEqual(lines[2], {
            "name": "frontend_mem_bound", "kind": "metric", "description": lines[2]["description"],
            "formula": "100 * ([STALL_FRONTEND_MEMBOUND] / [STALL_FRONTEND])", "level": 2,
            "parent": "frontend_bound", "share_of": "stalls"})
        self.assertRegex(p4pmu("list", "--pmu", "zen4").stdout,
                         r"\n  retiring +Useful work.*\n    retiring_fastpath ")


class OtherHosts(unittest.TestCase):
    """See pretend_host.c."""

    def stat(self, kinds, metrics, *more, status=0, **host):
        done = subprocess.run([BUILD / "tests/pmu/evtsel/metrics/p4pmu-on-pretend-host", "stat",
                               "-o", "-", "-a", "-M", metrics, *more],
                              env={**os.environ, "KINDS": kinds, **host}, capture_output=True,
                              text=True, timeout=120)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def shown(self, *arguments, key="metric"):
        lines = json_lines(self.stat(*arguments, "--json").stdout)
        return [(line[key], line.get("pmu")) for line in lines if key in line]

    def test_a_hybrid_has_a_tree_for_each_kind_of_core(self):
        self.assertEqual(self.shown("adl_glc adl_grt", "topdown,l2_miss_rate,ipc"), [
            ("l2_miss_rate", "adl_glc"), ("l2_miss_rate", "adl_grt"), ("ipc", None),
            *((name, kind) for kind in ("adl_glc", "adl_grt") for name in LEVEL_1)])
        self.assertEqual(self.shown("adl_glc adl_grt", "retiring", key="event")[3:], [
            ("PERF_METRICS.BACKEND_BOUND", "adl_glc"), ("TOPDOWN_RETIRING.ALL", "adl_grt"),
            ("CPU_CLK_UNHALTED.CORE", "adl_grt")])
        text = self.stat("adl_glc adl_grt", "retiring").stdout
        self.assertIn(" CPU_CLK_UNHALTED.CORE on adl_grt\n", text)
        # The configs are 0x8000 of 0x8000 to 0x8300, and 0xc2 of five times 0x3c.
        self.assertRegex(text, r"Top-down on adl_glc.*\n +24\.7 % +retiring .*\n\n"
                               r"Top-down on adl_grt.*\n +64\.7 % +retiring ")

    def test_csv_names_the_kind_in_a_last_column(self):
        rows = csv.reader(self.stat("mtl_rwc mtl_cmt", "retiring,ipc", "-x,").stdout.splitlines())
        self.assertEqual([(row[2], *row[9:]) for row in rows if row[5]],
                         [("ipc", ""), ("retiring", "mtl_rwc"), ("retiring", "mtl_cmt")])

    def test_a_kind_without_formulas_gets_a_note(self):
        done = self.stat("ptl_cgc ptl_dkt", "topdown")
        self.assertEqual(re.findall(r"Top-down on (\w+)", done.stdout), ["ptl_cgc"])
        self.assertIn("topdown has no formula on ptl_dkt", done.stderr)
        self.assertEqual(self.shown("adl_glc adl_grt", "ifetch_latency"),
                         [("ifetch_latency", "adl_grt")])
        self.assertIn("no top-down formulas for level 2", self.stat("v1", "topdown2").stderr)
        self.assertNotIn("level 2", self.stat("v1", "topdown").stderr)

    def test_an_impossible_share_is_shown_and_marked(self):
        # 0x71, 0x74 and 0xc2 are more than five times 0x3c.
        text = self.stat("adln", "topdown").stdout
        self.assertRegex(text, r" -41\.0 % +bad_speculation +\.{25}  \(out of range\)\n")
        self.assertRegex(text, r" 37\.7 % +frontend_bound +#{9}\.{16}\n")

    def test_the_formulas_follow_the_host_and_not_the_options(self):
        for options in ["--ht"], ["--pmu", "skx", "--ht"]:
            self.assertIn(("CPU_CLK_UNHALTED.THREAD", None),
                          self.shown("skx", "retiring", *options, key="event"))
        self.assertEqual(self.shown("adl_glc adl_grt", "retiring", "--pmu", "adl_grt",
                                    key="event")[0], ("TOPDOWN_RETIRING.ALL", None))
        self.assertEqual(self.shown("spr", "retiring", "--backend", "msr", key="event"),
                         [("UOPS_RETIRED.SLOTS", None), ("TOPDOWN.SLOTS_P", None)])

    def test_a_refusal_says_why_both_threads_are_counted(self):
        said = [self.stat("skx", "retiring", "-e", "CPU_CLK_UNHALTED.THREAD_ANY", status=1,
                          SMT="1", DENIED=index).stderr for index in "012"]
        self.assertEqual(["must count both threads" in text for text in said], [False, False, True])

    def test_arms_shares_say_what_they_are_of(self):
        text = self.stat("neoverse_v3", "topdown2").stdout
        self.assertRegex(text, r"`- backend_mem_bound +#{25}  of the stall cycles of backend_bound")
        self.assertEqual(text.count("of the stall cycles"), 4)
        self.assertIn("in per cent of all cycles:", self.stat("neoverse_n1", "topdown").stdout)


if __name__ == "__main__":
    main()
