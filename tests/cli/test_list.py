"""`list` by kind, and the catalogue's facts in its JSON."""

import unittest
from pathlib import Path

import support
from support import json_lines, p4pmu

HARDWARE = ["cycles", "instructions", "cache-references", "cache-misses", "branches",
            "branch-misses", "bus-cycles", "stalled-cycles-frontend", "stalled-cycles-backend",
            "ref-cycles"]
TRACEFS = Path("/sys/kernel/tracing/events")


def listed(*words):
    return {line["name"]: line for line in json_lines(p4pmu("list", "--json", *words).stdout)}


class Kinds(unittest.TestCase):
    def test_perf_s_events_are_sorted_as_perf_sorts_them(self):
        self.assertEqual(list(listed("--pmu", "generic", "hw")), HARDWARE)
        software = listed("--pmu", "generic", "sw")
        self.assertEqual((len(software), next(iter(software))), (12, "cpu-clock"))
        caches = listed("--pmu", "generic", "cache")
        self.assertLessEqual({"L1-dcache-loads", "branch-load-misses", "node-stores"}, set(caches))
        self.assertFalse(set(caches) & set(HARDWARE))

    def test_the_kinds_divide_the_whole_list(self):
        for model in "netburst", "zen4", "neoverse_n1":
            parts = [listed("--pmu", model, kind)
                     for kind in ("hw", "sw", "cache", "pmu", "metric")]
            self.assertTrue(all(parts), model)
            self.assertCountEqual([name for part in parts for name in part],
                                  listed("--pmu", model))
            self.assertEqual({line["kind"] for line in parts[4].values()}, {"metric"})
            self.assertLessEqual({line["kind"] for line in parts[3].values()},
                                 {"event", "mask", "recipe"})

    def test_kinds_add_up_and_a_pattern_narrows_them(self):
        self.assertEqual(list(listed("--pmu", "generic", "SW", "clock", "Hw")),
                         ["cpu-clock", "task-clock"])
        self.assertEqual(list(listed("--pmu", "generic", "hw", "metric", "*cache*")),
                         ["cache-references", "cache-misses", "cache_miss_rate"])
        self.assertEqual(p4pmu("list", "hw", "one", "two").returncode, 2)

    def test_a_glob_searches_for_a_kind_s_word(self):
        self.assertNotIn("BSQ_cache_reference", listed("--pmu", "netburst", "cache"))
        self.assertIn("BSQ_cache_reference", listed("--pmu", "netburst", "*cache*"))
        done = p4pmu("list", "--pmu", "generic", "pmu")
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertIn("'*cache*'", done.stderr)

    def test_the_host_s_pmus_are_those_of_sysfs(self):
        files = {f"{path.parts[-3]}/{path.name}/"
                 for path in Path("/sys/bus/event_source/devices").glob("*/events/*")
                 if "." not in path.name}
        self.assertLessEqual(files, set(listed("pmu")))
        self.assertEqual([name for name, line in listed("pmu").items()
                          if line["description"] == "Tracepoint"], [])
        self.assertEqual([name for name in listed("--pmu", "knl", "pmu", "tracepoint")
                          if "/" in name], [])

    def test_tracepoints_are_listed_or_the_cure_is_named(self):
        done = p4pmu("list", "--json", "tracepoint")
        if done.returncode:
            self.assertRaises(OSError, (TRACEFS / "sched/sched_switch/id").read_text)
            self.assertEqual((done.returncode, done.stdout), (1, ""))
            self.assertIn("mount tracefs", done.stderr)
        else:
            lines = json_lines(done.stdout)
            self.assertIn("sched:sched_switch", [line["name"] for line in lines])
            self.assertEqual({line["description"] for line in lines}, {"Tracepoint"})


class Facts(unittest.TestCase):
    def test_an_event_s_line(self):
        line = listed("--pmu", "skx", "--ht", "inst_retired")["INST_RETIRED.ANY_P"]
        self.assertIn("INST_RETIRED.ANY", line.pop("aliases"))
        self.assertIn({"name": "cmask", "alias": "c", "most": "0xff"}, line.pop("modifiers"))
        del line["description"]
        self.assertEqual(line, {
            "name": "INST_RETIRED.ANY_P", "kind": "event", "native": True, "code": "0xc0",
            "mask": "0x0", "needs_mask": False, "default_masks": "ANY_P", "max_precise": 3,
            "exact": False, "precise_only": False, "deprecated": False,
            "counters": [0, 1, 2, 3, 32]})

    def test_every_event_of_a_model_has_its_facts(self):
        for model in "netburst_p", "knl", "zen2", "cortex_a53", "power8":
            self.assertEqual([name for name, line in listed("--pmu", model, "pmu").items()
                              if not line.get("native")], [])

    def test_a_pmu_s_line(self):
        line = listed("--pmus", "skx")["skx"]
        self.assertIn("skylakex", line["aliases"])
        self.assertEqual([line[key] for key in ("general_counters", "general_counters_ht",
                                                "fixed_counters", "width", "counters")],
                         [8, 4, 3, 48, [*range(8), 32, 33, 34]])


if __name__ == "__main__":
    support.main()
