"""Both Linux backends on a real kernel whose PMU is the simulated Knights Landing or Sierra
Forest."""

import re

import support
from boot import Boot, encoded, msr_stat, stat

EVENTS = "instructions,cycles,ref-cycles,branches,branch-misses"
COUNTS = [1000 * code for code in (0xC0, 0x3C, 0x300, 0xC4, 0xC5)]
LATENCY = ("OFFCORE_RESPONSE.DEMAND_DATA_RD.OUTSTANDING,"
           "OFFCORE_RESPONSE.DEMAND_DATA_RD.ANY_RESPONSE")
DUMP = "msr c1-c2 186-187 1a6-1a7 1d9 309-30b 38d-38f"


class KnightsLanding(Boot):
    options = ["--cpu=knl"]
    steps = {
        "perf": stat(EVENTS, "tick 1000"),
        "before": f"msr 4c1=1234567890 186=c4 1a6=10002; {DUMP}",
        "msr": msr_stat(EVENTS, "tick 1000"),
        "msr offcore": msr_stat(LATENCY, "tick 1000"),
        "msr wrap": msr_stat("ref-cycles", "tick 2000000000"),
        "after": DUMP,
        "perf offcore": stat(f"{{{LATENCY}}}", "tick 1000"),
        "every offcore": "probe",
        "perf itself": f"perf stat -x, -e {EVENTS} tick 1000",
    }

    @classmethod
    def setUpClass(cls):
        listing = support.p4pmu("list", "--pmu", "knl", "OFFCORE_RESPONSE").stdout
        names = dict.fromkeys(re.findall(r"OFFCORE_RESPONSE\.\w+\.\w+", listing, re.IGNORECASE))
        cls.stdin = "".join(f"4:{line['config']}:{line['config1']}\n"
                            for line in encoded("--pmu", "knl", "-f", "-", stdin="\n".join(names)))
        super().setUpClass()

    def test_both_backends_are_exact(self):
        self.assert_exact("perf", *COUNTS)
        self.assert_exact("msr", *COUNTS)
        self.assert_exact("msr wrap", 2000000000 * 0x300)

    def test_both_backends_use_both_offcore_registers(self):
        self.assert_exact("perf offcore", 1000 * 0x1B7, 1000 * 0x1B7)
        self.assert_exact("msr offcore", 1000 * 0x1B7, 1000 * 0x1B7)

    def test_linux_takes_every_offcore_event(self):
        counted = re.findall(r"^\d+ 0x[12]b7$", self.output("every offcore"), re.MULTILINE)
        self.assertEqual(len(counted), 299)

    def test_the_msr_backend_leaves_no_trace(self):
        self.assert_restored("before", "after")

    def test_perf_itself_agrees(self):
        self.assertEqual(self.perf_counts("perf itself"), COUNTS)


class Logging(Boot):
    options = ["--cpu=srf"]

    def counter_of(self, code):
        """Where Linux had a logging event at the last tick."""
        before = self.trace.rpartition("tick")[0]
        address = re.findall(rf"wrmsr (0x18.) 0x800[45].00{code:x}$", before, re.MULTILINE)[-1]
        return int(address, 16) - 0x186

    def pattern(self, *counters):
        return [(0x401000 + 16 * i, 0x402000 + 16 * i, i % 2, 10 + i,
                 [(i + n) % 4 for n in counters]) for i in range(32)]

    def assert_pattern(self, step, *codes):
        pattern = self.pattern(*map(self.counter_of, codes))
        self.assertTrue(self.objects(step))
        for sample in self.objects(step):
            self.assertEqual([(int(branch["from"], 16), int(branch["to"], 16),
                               branch["mispredicted"], branch["cycles"], branch["counts"])
                              for branch in sample["branches"]], pattern)


class SierraForest(Logging):
    steps = {
        "perf": stat(EVENTS, "tick 1000"),
        "msr": msr_stat(EVENTS, "tick 1000"),
        "perf itself": f"perf stat -x, -e {EVENTS} tick 1000",
        "logging": "p4pmu record --json -j any,u,counter -e '{r00c4,r00c5}:u' -- tick 100000 10",
    }

    def test_both_backends_are_exact(self):
        self.assert_exact("perf", *COUNTS)
        self.assert_exact("msr", *COUNTS)

    def test_perf_itself_agrees(self):
        self.assertEqual(self.perf_counts("perf itself"), COUNTS)

    def test_each_logged_count_is_under_its_event(self):
        self.assert_pattern("logging", 0xC4, 0xC5)


def record(options):
    """Take three samples."""
    return (f"p4pmu record -j any,u,counter -c {0xC5 * 100000} {options} "
            "-e '{r00c5,r00c4}:u' -- tick 100001 3")


class Recording(Logging):
    steps = {
        "blocks": record("--blocks=40 --json"),
        "table": record("--blocks"),
        "file": record("-o logged.data") + " && perf script -i logged.data -F brstack",
        "tracepoint": "mount -t tracefs nodev /sys/kernel/tracing && p4pmu record -o traced.data "
                      "-e sched:sched_switch -- sleep 0.1 && perf script -i traced.data",
        # Another logger takes counter 0, so that no event's place in its group is its counter.
        "logging": f"p4pmu record -j any,u,counter -c {1 << 40} -e r10c2:u -- {record('--json')}",
    }

    def test_counts_follow_the_group_and_not_the_counters(self):
        self.assertNotEqual(self.counter_of(0xC5), 0)
        self.assertEqual(len(self.objects("logging")), 3)
        self.assert_pattern("logging", 0xC5, 0xC4)

    def test_blocks_add_up_the_samples(self):
        # A block runs from the target of one branch to the source of the next.
        self.assertEqual(
            sorted((int(block["end"], 16), int(block["start"], 16), block["mispredicted"],
                    block["cycles"], block["counts"]) for block in self.objects("blocks")),
            [(source, target + 16, 3 * missed, 3 * cycles, [3 * count for count in counts])
             for source, target, missed, cycles, counts in self.pattern(0, 1)[:-1]])
        self.assertRegex(self.output("table"), r"block\n.* 3 +40\.0 .*0x4021f0-0x4011e0")

    def test_perf_reads_the_branches(self):
        self.need_perf()
        self.assertEqual(re.findall(r"(0x\w+)/(0x\w+)/(\w)/-/-/(\d+)", self.output("file")),
                         3 * [(hex(source), hex(target), "PM"[missed], str(cycles))
                              for source, target, missed, cycles, _ in self.pattern()])

    def test_perf_reads_a_tracepoint(self):
        self.need_perf()
        self.assertRegex(self.output("tracepoint"), r"sleep .* sched:sched_switch")


if __name__ == "__main__":
    support.main()
