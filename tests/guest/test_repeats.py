"""A doubt in one of several runs reaches the result, and only the counts that it concerns."""

import support
from boot import Boot, stat
from test_netburst import BRANCH_MISSES

ONLINE = "/sys/devices/system/cpu/cpu1/online"
HOTPLUG = f"echo 0 >{ONLINE}; echo 1 >{ONLINE}"
FIRST_DISTURBED = f"sh -c '[ -e ran ] || {{ touch ran; {HOTPLUG}; }}; taskset 1 tick 1000'"


class Repeats(Boot):
    options = ["--cpu=p4-ht"]
    steps = {
        "mean": stat("instructions:u", FIRST_DISTURBED, "-a -r 2"),
        "passes": "rm ran; " + stat("instructions:u,branch-misses:u", FIRST_DISTURBED,
                                    "-a --rerun"),
        "record": f"p4pmu record -a -e cs -o data -- sh -c '{HOTPLUG}'",
    }

    def test_a_mean_keeps_the_doubt_of_its_first_run_and_the_cause(self):
        self.assertEqual([line["state"] for line in self.objects("mean")], ["unreliable"])
        self.assertEqual(self.output("mean").count("went offline"), 1)

    def test_the_doubt_of_one_pass_leaves_the_other_exact(self):
        lines = sorted(self.objects("passes"), key=lambda line: line["state"])
        self.assertEqual([line["state"] for line in lines], ["exact", "unreliable"])
        self.assertEqual((lines[0]["event"], lines[0]["count"]),
                         ("branch-misses:u", 1000 * BRANCH_MISSES))
        self.assertEqual(self.output("passes").count("went offline"), 1)

    def test_a_recording_ends_with_its_doubt(self):
        self.assertRegex(self.output("record"), r"lost; wrote data; unreliable\n\Z")


if __name__ == "__main__":
    support.main()
