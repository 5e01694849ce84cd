"""Named events on a real kernel whose PMU is a simulated Sapphire Rapids, Alder Lake or Zen 4.
The codes are those of the vendors' lists."""

import support
from boot import SELFTEST, Boot, msr_stat, selftest, stat

# Linux would put the last one on a counter that does not see it.
SERVER = {"cycles": 0x3C, "INST_RETIRED.ANY": 0xC0, "BR_INST_RETIRED.ALL_BRANCHES": 0xC4,
          "br_misp_retired.all_branches": 0xC5, "UOPS_ISSUED.ANY": 0x1AE,
          "UOPS_EXECUTED.THREAD": 0x1B1, "OCR.DEMAND_DATA_RD.L3_MISS": 0x12A,
          "CYCLE_ACTIVITY.STALLS_L3_MISS": 0x6A3}
ZEN = {"ex_ret_instr": 0xC0, "ex_ret_brn": 0xC2, "RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED": 0xC3,
       "de_no_dispatch_per_slot.no_ops_from_frontend": 0x101A0, "cycles": 0x76}


def named(events, command="tick 1000", run=stat):
    return run(",".join(events), command)


def beside(others):
    return (f"p4pmu stat -o /dev/null -a -e {others} -- "
            + stat("CYCLE_ACTIVITY.STALLS_L3_MISS", "tick 1000"))


class Modern(Boot):
    def assert_ticks(self, step, events):
        self.assert_exact(step, *(1000 * code for code in events.values()))

    def assert_detected(self, name):
        self.assertRegex(self.results["doctor"][0], rf"processor +ok +{name}:")


class SapphireRapids(Modern):
    options = ["--cpu=spr", "--watchdog"]
    steps = {
        "doctor": "p4pmu doctor",
        "perf": named(SERVER),
        "msr": named(SERVER, run=msr_stat),
        "as Linux places it": "echo 4:c4 4:c5 4:1ae 4:1b1 4:60006a3 | probe -c",
        "by number": stat("{rc4,rc5,r1ae,r1b1,r60006a3}", "tick 1000"),
        "three others": beside("rc4,rc5,r1ae"),
        "four others": beside("rc4,rc5,r1ae,r1b1"),
        "metrics": stat("topdown-retiring,topdown-be-bound,topdown-mem-bound", "tick 255"),
        "top-down": "p4pmu stat --json -o - -M topdown2 -- tick 255",
    }

    def test_named_events_are_exact_beside_the_watchdog(self):
        self.assert_detected("spr")
        self.assert_ticks("perf", SERVER)
        self.assert_ticks("msr", SERVER)

    def test_an_event_stays_on_the_counters_that_see_it(self):
        self.assertEqual(self.output("as Linux places it"), "1 0xc4 0xc5 0x1ae 0x1b1 0\n")
        self.assert_exact("by number", 0xC4 * 1000, 0xC5 * 1000, 0x1AE * 1000, 0x1B1 * 1000,
                          0x6A3 * 1000)

    def test_another_user_cannot_push_it_off_them(self):
        self.assert_exact("three others", 0x6A3 * 1000)
        line, = support.json_lines(self.results["four others"][0])
        self.assertEqual(line["state"], "never-ran")

    def test_slots_leads_the_metrics_by_itself(self):
        self.assert_exact("metrics", 1024 * 102, 1024 * 85, 1024 * 60)

    def test_top_down_gives_the_split_in_perf_metrics(self):
        lines = [line for line in support.json_lines(self.output("top-down")) if "metric" in line]
        self.assertEqual({line["metric"]: round(line["value"] * 2.55, 3) for line in lines}, {
            "retiring": 102, "heavy_operations": 34, "light_operations": 68,
            "bad_speculation": 17, "branch_mispredicts": 12, "machine_clears": 5,
            "frontend_bound": 51, "fetch_latency": 31, "fetch_bandwidth": 20,
            "backend_bound": 85, "memory_bound": 60, "core_bound": 25})
        self.assertEqual({line["state"] for line in lines}, {"exact"})


MOVING = "sh -c 'taskset 1 tick 1000; taskset 2 tick 7; taskset 1 tick 20'"
ONLY_BIG = "UOPS_EXECUTED.THREAD"


class AlderLake(Modern):
    options = ["--cpu=adl", "--watchdog", f"--add={SELFTEST}"]
    steps = {
        "doctor": "p4pmu doctor",
        "moving": stat("UOPS_ISSUED.ANY,instructions,cycles,UOPS_EXECUTED.THREAD,"
                       "TOPDOWN_FE_BOUND.ALL,cpu_atom/UOPS_ISSUED.ANY/", MOVING),
        "cpus": stat("UOPS_ISSUED.ANY,TOPDOWN_FE_BOUND.ALL", MOVING, "-a"),
        "selftest": selftest("instructions interrupts"),
        "top-down": f"p4pmu stat -M topdown -- {MOVING}",
        "top-down and a name": f"p4pmu stat -M topdown -e {ONLY_BIG} -- {MOVING}",
    }

    def test_the_selftest_passes_on_each_kind_of_core(self):
        self.assertEqual([(line["cpu"], line["backend"], line["check"], line["result"])
                          for line in self.objects("selftest")[1:-1]],
                         [(cpu, backend, check, "pass") for cpu in (0, 1) for backend, check in (
                             ("perf", "instructions"), ("perf", "interrupts"),
                             ("msr", "instructions"))])

    def test_a_task_that_moves_between_kinds_of_core_sums_exactly(self):
        self.assert_detected("adl_glc")
        self.assert_exact("moving", 1020 * 0x1AE + 7 * 0x0E, 1027 * 0xC0, 1027 * 0x3C,
                          1020 * 0x1B1, 7 * 0x71, 7 * 0x0E)
        self.assertIn("TOPDOWN_FE_BOUND.ALL: counted only on cpu_atom", self.output("moving"))
        self.assert_exact("cpus", 1020 * 0x1AE + 7 * 0x0E, 7 * 0x71)

    def test_notes_do_not_repeat_the_kind_that_a_line_shows(self):
        self.assertIn("Top-down on adl_grt", self.output("top-down"))
        self.assertNotIn("counted only on", self.output("top-down"))
        self.assertRegex(self.output("top-down and a name"),
                         rf"{ONLY_BIG}.*: counted only on cpu_core")
        self.assertNotIn("counted only on cpu_atom", self.output("top-down and a name"))


class Zen4(Modern):
    options = ["--cpu=zen4", "--watchdog"]
    six = {**ZEN, "ex_ret_ops": 0xC1}
    flops = {"fp_ret_sse_avx_ops.all": 0x1F03, "fp_ret_sse_avx_ops.mult_flops": 0x203,
             "ex_ret_instr": 0xC0}
    steps = {
        "doctor": "p4pmu doctor",
        "perf": named(ZEN),
        "msr": named(ZEN, run=msr_stat),
        "pairs": named(flops),
        "too many": stat("{" + ",".join(six) + "}", "tick 1000", "--rerun"),
    }

    def test_named_events_are_exact_beside_the_watchdog(self):
        self.assert_detected("zen4")
        self.assert_ticks("perf", ZEN)
        self.assert_ticks("msr", ZEN)
        self.assert_ticks("pairs", self.flops)

    def test_a_group_that_the_watchdog_would_starve_is_split(self):
        self.assert_ticks("too many", self.six)


if __name__ == "__main__":
    support.main()
