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


class SierraForest(Boot):
    options = ["--cpu=srf"]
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

    def counter_of(self, code):
        """Where Linux put a logging event."""
        (address,) = set(re.findall(rf"wrmsr (0x18.) 0x800[45].00{code:x}$", self.trace, re.M))
        return int(address, 16) - 0x186

    def test_each_logged_count_is_under_its_event(self):
        counters = [self.counter_of(0xC4), self.counter_of(0xC5)]
        pattern = [(0x401000 + 16 * i, 0x402000 + 16 * i, i % 2, 10 + i,
                    [(i + n) % 4 for n in counters]) for i in range(32)]
        samples = self.objects("logging")
        self.assertTrue(samples)
        for sample in samples:
            self.assertEqual([(int(branch["from"], 16), int(branch["to"], 16),
                               branch["mispredicted"], branch["cycles"], branch["counts"])
                              for branch in sample["branches"]], pattern)


if __name__ == "__main__":
    support.main()
