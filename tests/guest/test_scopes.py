"""CPUs that come and go, PID namespaces and other users of perf, on a real kernel."""

import support
from boot import Boot, shell, stat

INSTRUCTIONS = 0x20005
ONLINE = "/sys/devices/system/cpu/cpu1/online"
OFF, ON, TICK = f"echo 0 >{ONLINE}", f"echo 1 >{ONLINE}", "taskset 2 tick 1000"
RECORD = f"p4pmu record --json -c {10 * INSTRUCTIONS} -e instructions:u"
# The task ticks, sleeps while another user samples, and ticks again.
PIPES = "mkfifo asleep wake 2>/dev/null"
SLEEPER = stat("instructions:u", "sh -c 'tick 1000; echo >asleep; read x <wake; tick 1000'")
# Each load that it leaves behind is short by what it has counted.
PERF_STAT = "perf stat -o out -e instructions:u tick 70 200"
# A PMU whose one event is marked as a level. It is really Linux's count of page faults.
GAUGE = ("cd /sys/bus/event_source; mount -t tmpfs none devices; mkdir -p devices/gauge/events; "
         "cd devices/gauge; echo 1 >type; echo config=2 >events/level; "
         "echo 1 >events/level.snapshot")


class Hotplug(Boot):
    options = ["--cpu=p4-ht"]
    steps = {
        "steady": stat("instructions:u", TICK, "-a"),
        "away and back": stat("instructions:u", shell(OFF, ON, TICK), "-a"),
        "a group": stat("{instructions,branches}:u", shell(TICK, OFF, ON), "-a"),
        "another cpu": stat("instructions:u", shell(OFF, ON, "taskset 1 tick 1000"), "-C 0"),
        "a task": stat("instructions:u", shell(OFF, ON, TICK)),
        "record away and back": f"{RECORD} -a -- {shell(OFF, ON, TICK)}",
        "offline": f"{OFF}; " + stat("instructions:u", "tick 1000", "-a"),
        "came": stat("instructions:u", shell(ON, TICK), "-a"),
        "came and went": f"{OFF}; " + stat("instructions:u", shell(ON, TICK, OFF), "-a"),
        "record came": f"{RECORD} -- {shell(ON, TICK)}",
        "outer proc": "unshare -pf " + stat("cs", "true", "-i"),
        "own proc": "unshare -pf --mount-proc " + stat("instructions:u", "tick 1000", "-i"),
    }

    def assert_in_doubt(self, step):
        self.assertEqual({line["state"] for line in self.objects(step)}, {"unreliable"})
        self.assertIn("a CPU went offline or came online", self.output(step))

    def test_a_cpu_that_leaves_or_joins_the_scope_makes_the_count_unreliable(self):
        for step in ("away and back", "came", "came and went"):
            with self.subTest(step):
                self.assert_in_doubt(step)

    def test_a_group_keeps_what_it_had_counted(self):
        self.assert_in_doubt("a group")
        self.assertEqual([line["count"] for line in self.objects("a group")],
                         [1000 * INSTRUCTIONS, 1000 * 0x4001E])

    def test_what_hotplug_cannot_touch_stays_exact(self):
        for step in ("steady", "another cpu", "a task", "offline"):
            with self.subTest(step):
                self.assert_exact(step, 1000 * INSTRUCTIONS)

    def test_record_tells_of_the_samples_that_it_could_not_take(self):
        for step in ("record away and back", "record came"):
            self.assertIn("unreliable: a CPU went offline or came online", self.output(step))

    def test_the_proc_of_another_pid_namespace_is_refused_with_a_cure_that_works(self):
        self.assertIn("mount-proc", self.output("outer proc", status=1))
        self.assert_exact("own proc", 1000 * INSTRUCTIONS)


class AnotherUser(Boot):
    options = ["--cpu=p4"]
    steps = {
        "alone": f"{PIPES}; {SLEEPER} & read x <asleep; echo >wake; wait",
        "sampled": f"{SLEEPER} & read x <asleep; {RECORD} -o out -- true; echo >wake; wait",
        "counted": f"{SLEEPER} & read x <asleep; {PERF_STAT}; echo >wake; wait",
        "wraps": stat("cycles", "tick 300000 2"),
        "snapshot": f"{GAUGE}; " + stat("gauge/level/,faults", "sleep 1", "-I 100"),
    }

    def test_a_count_with_the_stale_reload_s_error_is_unreliable(self):
        self.assert_exact("alone", 2000 * INSTRUCTIONS)
        line, = self.objects("sampled")
        self.assertIn((line["state"], line["count"]),
                      [("unreliable", line["count"]), ("exact", 2000 * INSTRUCTIONS)])

    def test_another_user_s_count_is_never_added_unseen(self):
        self.need_perf()
        line, = self.objects("counted")
        self.assertIn((line["state"], line["count"]),
                      [("unreliable", line["count"]), ("exact", 2000 * INSTRUCTIONS)])

    def test_a_snapshot_event_is_shown_as_read(self):
        counts = [line["count"] for line in self.objects("snapshot")]
        levels, gains = counts[::2], counts[1::2]
        self.assertGreater(len(levels), 1)
        self.assertEqual(levels[-1], sum(gains))

    def test_a_count_that_no_chip_could_reach_stays_exact(self):
        self.assert_exact("wraps", 600000 * 0x130001)


if __name__ == "__main__":
    support.main()
