"""Cgroups, breakdowns, filters and the default events, where every count is known."""

import support
from boot import Boot, shell, stat

CYCLES, INSTRUCTIONS = 0x130001, 0x20005
CGROUPS = ("cd /sys/fs/cgroup; mount -t cgroup2 none .; mkdir -p $PWD/a/below $PWD/b; "
           "mount -t tracefs none /sys/kernel/tracing")


def ticks_in(cgroup, cpu, ticks):
    return (f'sh -c "echo 0 >/sys/fs/cgroup/{cgroup}/cgroup.procs; '
            f'exec taskset {1 << cpu} tick 1 {ticks}"')


JOBS = shell(ticks_in("a", 0, 1), ticks_in("a/below", 1, 20), ticks_in("b", 1, 300),
             ticks_in(".", 0, 7))
WRITES = "syscalls:sys_enter_pwrite64"
FILTERED = f"-e {WRITES} --filter 'pos == 0x7ffff' -e {WRITES} --filter 'pos == 1'"
NOBODY = "util-setpriv --reuid 65534 --regid 65534 --clear-groups"


class TwoThreads(Boot):
    options = ["--cpu=p4-ht"]
    changes_user = True
    steps = {
        "mount": CGROUPS,
        "no controller": stat("cs", "true", "-a -G a"),
        "cure": "echo +pids >/sys/fs/cgroup/cgroup.subtree_control",
        "cgroup": f"p4pmu stat -j -a -e instructions:u -G a -- {JOBS}",
        "cgroups": f"p4pmu stat -j -a -e {WRITES},{WRITES},{WRITES} -G a/below,/b, -- {JOBS}",
        "cgroup by cpu": stat("instructions:u", JOBS, "-a -A -G /sys/fs/cgroup/a"),
        "cgroup csv": f"p4pmu stat -x, -a -e {WRITES} -G b -- {JOBS}",
        "no cgroup": stat("cs", "true", "-a -G c"),
        "total": stat("instructions:u", JOBS, "-a"),
        **{option: stat("instructions:u", JOBS, "-a", option)
           for option in ("-A", "--per-core", "--per-socket")},
        "filters": f"p4pmu stat -j {FILTERED} -- tick 1 7",
        "bad filter": f"p4pmu stat -e {WRITES} --filter 'nosuch == 1' -- true",
        "defaults": "p4pmu stat -j --rerun -- tick 1000",
        "user": f"echo 2 >/proc/sys/kernel/perf_event_paranoid; {NOBODY} p4pmu stat -j -- true",
        "user on cpus": f"{NOBODY} p4pmu stat -a -- true",
    }

    def test_a_cgroup_has_its_own_tasks_and_those_below_it(self):
        self.assert_exact("cgroup", 21 * INSTRUCTIONS)
        self.assert_exact("cgroups", 20, 300, 328)
        self.assertEqual([line.get("cgroup") for line in self.objects("cgroups")],
                         ["a/below", "/b", None])
        self.assert_exact("cgroup by cpu", INSTRUCTIONS, 20 * INSTRUCTIONS)
        self.assertEqual(self.output("cgroup csv").split(",")[:4], ["300", "", WRITES, "b"])
        self.assertIn("write +pids to the top", self.output("no controller", status=1))
        self.assertIn("there is no cgroup 'c'", self.output("no cgroup", status=1))

    def test_breakdowns_add_up_to_the_total(self):
        self.assert_exact("-A", 8 * INSTRUCTIONS, 320 * INSTRUCTIONS)
        for step in ("total", "--per-core", "--per-socket"):
            self.assert_exact(step, 328 * INSTRUCTIONS)
        self.assertEqual(self.objects("--per-core")[0]["cpus"], 2)

    def test_each_filter_belongs_to_its_event(self):
        self.assert_exact("filters", 7, 0)
        self.assertIn("refuses the filter 'nosuch == 1'", self.output("bad filter", status=1))

    def test_the_default_events_all_count(self):
        lines = self.objects("defaults")
        self.assertEqual({line["state"] for line in lines}, {"exact"})
        self.assertEqual(lines[-2]["count"], 1000 * CYCLES)
        self.assertAlmostEqual(lines[-1]["value"], INSTRUCTIONS / CYCLES, places=4)

    def test_a_user_gets_user_mode_and_no_zero_for_what_happens_in_the_kernel(self):
        lines = {line.get("input"): line for line in self.objects("user")}
        self.assertEqual(lines["page-faults"]["event"], "page-faults:u")
        self.assertGreater(lines["page-faults"]["count"], 0)
        self.assertGreater(lines["task-clock"]["count"], 0)
        self.assertIn("perf_event_paranoid", lines["context-switches"]["error"])
        self.assertIn("count user mode only", self.output("user"))
        self.assertIn("perf_event_paranoid", self.output("user on cpus", status=1))


if __name__ == "__main__":
    support.main()
