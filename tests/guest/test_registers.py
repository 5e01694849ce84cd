"""Users of the msr backend beside Linux, beside each other, and after their death."""

import support
from boot import Boot, msr_stat, stat

INSTRUCTIONS = 0x20005  # in a tick of the Pentium 4
MSR = "--backend msr -C 0"
ONLINE = "/sys/devices/system/cpu/cpu1/online"


def wait_for(name):
    return f"until [ -e {name} ]; do sleep 0.05; done"


def in_background(name, events, options):
    """Starts a run, and waits until it counts. It ends when the file NAME.end appears."""
    command = f"sh -c ': >{name}.on; {wait_for(name + '.end')}'"
    return f"{stat(events, command, options, '-o', name)} & {name}=$!; {wait_for(name + '.on')}"


def end(name):
    return f": >{name}.end; wait ${name}"


def killed(name, events):
    return (f"{in_background(name, events, MSR)}; kill -9 ${name}; {end(name)} 2>/dev/null; "
            "true")


class Pentium4(Boot):
    options = ["--cpu=p4"]
    steps = {
        "taken": f"{in_background('a', 'instructions:u', MSR)}; "
                 f"{in_background('b', 'instructions:u', '-a')}; "
                 f"{end('a')}; tick 1000; {end('b')}; cat b",
        "loser": "cat a",
        "kill": f"{killed('c', 'instructions')}; {killed('d', 'instructions')}",
        "refused": msr_stat("instructions", "tick 1000"),
        "doctor": "p4pmu doctor --json",
        "reset": "p4pmu reset --json",
        "cured": msr_stat("instructions", "tick 1000"),
        "idle": "p4pmu reset",
        "live": f"{in_background('f', 'cycles', '-a')}; {in_background('e', 'instructions', MSR)}; "
                f"p4pmu reset --json -C 0; tick 1000; {end('e')}; {end('f')}",
        "survivor": "cat e",
        "forced": f"{in_background('g', 'instructions', MSR)}; p4pmu reset --force; {end('g')}",
        "victim": "cat g",
        # Linux takes IQ_COUNTER0, which shares an ESCR with our IQ_COUNTER1.
        "beside": f"{in_background('h', 'instructions:u', MSR + ' --reserve IQ_COUNTER0')}; "
                  "perf stat -a -x, -e instructions:k -- tick 1000; "
                  f"perf stat -a -x, -e instructions:u -- tick 1000; {end('h')}",
        "neighbour": "cat h",
    }

    def test_a_close_leaves_linux_the_counter_that_it_has_taken(self):
        self.assert_exact("taken", 1000 * INSTRUCTIONS)
        self.assertEqual(self.objects("loser")[0]["state"], "unreliable")

    def test_an_escr_that_linux_rewrites_and_then_sets_to_our_event_is_noticed(self):
        self.assertEqual(self.perf_counts("beside"), [0, 1000 * INSTRUCTIONS])
        self.assertEqual(self.objects("neighbour")[0]["state"], "unreliable")

    def test_the_advice_after_killed_runs_solves_the_problem(self):
        self.assertRegex(self.output("refused", status=1), "was killed.*`p4pmu reset`")
        self.assertEqual([(line["owner"], line["cleared"]) for line in self.objects("reset")],
                         [("none", True)] * 2)
        self.assert_exact("cured", 1000 * INSTRUCTIONS)
        self.assertEqual(self.output("idle"), "no counter is in use\n")

    def test_the_doctor_names_abandoned_counters_and_the_taint(self):
        checks = {line["check"]: line for line in self.objects("doctor")}
        self.assertEqual(checks["msr-device"]["status"], "limited")
        self.assertRegex(checks["msr-device"]["detail"], "killed.*IQ_COUNTER0.*`p4pmu reset`")
        self.assertIn("taints the kernel", checks["msr-writes"]["detail"])

    def test_a_reset_leaves_live_users_alone_unless_forced(self):
        # Linux has two counters: that of cycles, and its guard's.
        self.assertEqual([(line["owner"], line["cleared"]) for line in self.objects("live")],
                         [("linux", False), ("linux", False), ("msr", False)])
        self.assert_exact("survivor", 1000 * INSTRUCTIONS)
        self.assertIn("cleared IQ_COUNTER0", self.output("forced"))
        self.assertEqual(self.objects("victim")[0]["state"], "unreliable")


class Hotplug(Boot):
    options = ["--cpu=p4-ht"]
    steps = {
        "back": stat("instructions:u", f"sh -c 'echo 0 >{ONLINE}; echo 1 >{ONLINE}; "
                                       "taskset 2 tick 1000'", "--backend msr -C 1"),
        "gone": stat("instructions:u", f"sh -c 'echo 0 >{ONLINE}'", "--backend msr -C 1"),
    }

    def test_a_cpu_that_comes_back_gives_the_right_count_or_a_doubt(self):
        line, = self.objects("back")
        if line["state"] != "unreliable":
            self.assert_exact("back", 1000 * INSTRUCTIONS)

    def test_a_cpu_that_stays_offline_does_not_lose_the_run(self):
        self.assertEqual(self.objects("gone")[0]["state"], "unreliable")
        self.assertIn("offline", self.output("gone"))


class KnightsLanding(Boot):
    options = ["--cpu=knl", "--watchdog"]
    steps = {
        "reset": f"{killed('a', 'instructions,branches')}; p4pmu reset --json",
        "multiplexed": msr_stat("r11,r12,r13,r14", "sh -c 'tick 1 2000; sleep 0.5'"),
    }

    def test_a_reset_keeps_the_watchdog(self):
        self.assertEqual(sorted((line["owner"], line["cleared"]) for line in self.objects("reset")),
                         [("linux", False), ("none", True), ("none", True)])

    def test_the_time_between_passes_is_enabled_time(self):
        lines = self.objects("multiplexed")
        # Two events run in each of two passes, and each change of pass takes time.
        self.assertEqual([line["state"] for line in lines], ["scaled"] * 4)
        self.assertGreater(lines[0]["enabled_ns"], sum(line["running_ns"] for line in lines) // 2)


if __name__ == "__main__":
    support.main()
