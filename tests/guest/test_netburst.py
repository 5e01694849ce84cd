"""Both Linux backends on a real kernel whose PMU is the simulated Pentium 4."""

import re

import support
from boot import Boot, msr_stat, stat

# What a tick adds.
CYCLES, INSTRUCTIONS, BRANCHES, BRANCH_MISSES = 0x130001, 0x20005, 0x4001E, 0x30001
CACHE_REFERENCES, CACHE_MISSES, PACKED_SP = 0xC003F, 0xC0700, 0x88000

SIX = "cycles,instructions,branches,branch-misses,cache-references,cache-misses"
SIX_COUNTS = (CYCLES, INSTRUCTIONS, BRANCHES, BRANCH_MISSES, CACHE_REFERENCES, CACHE_MISSES)
FIRST = stat("instructions:u", "tick 1000")
RESTLESS = "sh -c 'tick 1000; sleep 0.05; (tick 1000; sleep 0.05; tick 1000) & wait; tick 1000; :'"
RECORD = f"p4pmu record --json -c {10 * INSTRUCTIONS} -e instructions:u"
DUMP = "msr 300-311 360-371 3a0-3b9 3bc-3be 3c0-3c5 3c8-3cd 3e0-3e1 3f0-3f2"
# Stopped, so free to use, but not at their reset values.
LITTER = "msr 300=1234 30c=ff00000001 360=30000 36c=38000 3a2=200 3b8=400 3c2=600"


class OneThread(Boot):
    options = ["--cpu=p4"]
    steps = {
        "first": FIRST,
        "restless": stat("instructions:u", RESTLESS),
        "modes": stat("instructions:k,branches:u", "sh -c 'tick 10; tick -k 1000'"),
        "beside": stat("cache-misses:u,cycles:u", "sh -c 'tick -k 1000; sleep 0.1; tick -k 1000'"),
        "beside another user": stat("cycles", stat("cycles:u", "tick -k 1000", "-o inner"),
                                    "-o outer") + "; cat inner",
        "before": f"{LITTER}; {DUMP}",
        "six": msr_stat(SIX, "tick 1000000"),
        "killed": msr_stat(SIX, "sh -c 'tick 1; kill -TERM $PPID; exec sleep 5'"),
        "after": DUMP,
        "record a cpu": f"{RECORD} -a -- tick 1 1005",
        "frequency": "p4pmu record --json -F 100 -e instructions:u -- tick 1",
        "record a task": f"{RECORD} -- tick 1 1005",
    }

    def test_the_first_count_after_boot_is_exact(self):
        self.assert_exact("first", 131077000)

    def test_sleeping_and_forking_change_nothing(self):
        self.assert_exact("restless", 4000 * INSTRUCTIONS)

    def test_modes_are_kept_apart(self):
        self.assert_exact("modes", 1000 * INSTRUCTIONS, 10 * BRANCHES)

    def test_user_cycles_never_include_the_kernel(self):
        for step in ("beside", "beside another user"):
            self.assertFalse(self.objects(step)[-1]["count"], self.output(step))

    def test_six_events_count_in_one_pass_across_a_wrap(self):
        self.assertGreater(1000000 * CYCLES, 1 << 40)
        self.assert_exact("six", *(1000000 * count for count in SIX_COUNTS))

    def test_the_msr_backend_leaves_no_trace_even_when_told_to_end(self):
        self.output("killed", status=128 + 15)
        self.assert_restored("before", "after")

    def test_record_takes_a_sample_each_period(self):
        periods = [line["period"] for line in self.objects("record a cpu")]
        self.assertEqual(periods, [10 * INSTRUCTIONS] * 100)

    def test_record_refuses_a_frequency(self):
        self.assertIn("give a period", self.output("frequency", status=1))

    def test_record_owns_up_to_the_periods_that_linux_forgets(self):
        # Each context switch can shift a period, either way.
        forgotten = re.search(r"about (\d+) period", self.output("record a task"))
        periods = len(self.objects("record a task")) + (int(forgotten[1]) if forgotten else 0)
        self.assertAlmostEqual(periods, 100, delta=4)


class FirstThread(Boot):
    options = ["--cpu=p4-ht"]
    steps = {
        "first": f"taskset 1 {FIRST}",
        "migrating": stat("instructions:u",
                          "sh -c 'for cpu in 2 1 2; do taskset $cpu tick 1000; sleep 0.05; done'"),
        "linux": "echo 4:2100000000000000 | probe",
        "refused": stat("packed_SP_uop:ALL", "tick 1000"),
        "before": f"{LITTER}; {DUMP}",
        "packed 0": msr_stat("packed_SP_uop:ALL", "tick 1000", 0),
        "packed 1": msr_stat("packed_SP_uop:ALL", "tick 1000", 1),
        "siblings": msr_stat("cycles,instructions", msr_stat(
            "cycles,instructions", "sh -c 'tick 10; taskset 1 tick 1000'", 1), 0),
        "after": DUMP,
    }

    def test_the_first_count_after_boot_is_exact(self):
        self.assert_exact("first", 131077000)

    def test_moving_between_threads_changes_nothing(self):
        self.assert_exact("migrating", 3000 * INSTRUCTIONS)

    def test_users_of_sibling_threads_do_not_disturb_each_other(self):
        self.assert_exact("siblings", 10 * CYCLES, 10 * INSTRUCTIONS, 1000 * CYCLES,
                          1000 * INSTRUCTIONS)

    def test_only_the_msr_backend_counts_packed_uops(self):
        self.assertEqual(self.output("linux"), "1 EINVAL\n")
        self.assertIn("msr", self.output("refused", status=1))
        self.assert_exact("packed 0", 1000 * PACKED_SP)
        self.assert_exact("packed 1", 1000 * PACKED_SP)

    def test_the_msr_backend_leaves_no_trace(self):
        self.assert_restored("before", "after")


class SecondThread(Boot):
    options = ["--cpu=p4-ht"]
    steps = {"first": f"taskset 2 {FIRST}", "restless": stat("instructions:u", RESTLESS)}

    def test_the_first_count_after_boot_is_exact(self):
        self.assert_exact("first", 131077000)

    def test_sleeping_and_forking_change_nothing(self):
        self.assert_exact("restless", 4000 * INSTRUCTIONS)


class Watchdog(Boot):
    options = ["--cpu=p4", "--watchdog"]
    steps = {
        "watchdog": "cat /proc/sys/kernel/nmi_watchdog",
        "perf": FIRST,
        "user cycles": stat("cycles:u", "tick -k 1000"),
        "msr": msr_stat("cycles,instructions", "tick 1000"),
    }

    def test_both_backends_count_beside_the_watchdog(self):
        self.assertEqual(self.output("watchdog"), "1\n")
        self.assert_exact("perf", 131077000)
        self.assert_exact("msr", 1000 * CYCLES, 1000 * INSTRUCTIONS)

    def test_user_cycles_never_include_the_kernel(self):
        # The watchdog holds the only ESCR that Linux would use: a refusal or no count is right.
        text, status = self.results["user cycles"]
        counts = [line["count"] for line in support.json_lines(text)]
        self.assertFalse(any(counts), text)
        self.assertTrue(counts or (status == 1 and "watchdog" in text), text)


class Northwood(Boot):
    options = ["--cpu=p4-northwood"]
    steps = {
        # On a whole CPU the counter is loaded once; for a task, each switch adds another error.
        "perf": "perf stat -x, -a -e instructions:u tick 1000",
        "ours": FIRST,
        "six": msr_stat(SIX, "tick 1000"),
    }

    def test_perf_itself_runs_and_shows_the_stale_reload(self):
        # If the second is seen, Linux has mended it.
        self.assertIn(self.perf_counts("perf"), ([131077000 + 2**39 - 1], [131077000]))

    def test_our_counts_are_exact_after_it(self):
        self.assert_exact("ours", 131077000)
        self.assert_exact("six", *(1000 * count for count in SIX_COUNTS))


if __name__ == "__main__":
    support.main()
