"""What the command leaves in the registers and on a full disk, however it ends."""

import support
from boot import Boot, msr_stat, stat
from test_netburst import DUMP, LITTER, SIX

# SIGHUP to SIGSYS, less those that do not terminate or cannot be caught, and some real-time ones.
SIGNALS = [*range(1, 9), *range(10, 17), 24, 25, 26, 27, 29, 30, 31, 34, 50, 64]
MSR = "p4pmu stat --backend msr -C 0 -e cycles,instructions"
# Descriptor 3 is a FIFO that is full, and that nobody reads.
STALL = "rm -f fifo; mkfifo fifo; exec 3<>fifo; dd if=/dev/zero bs=4096 count=16 >&3 2>&-"
# A sleep that survives its signal must not hold the output open, or the guest would wait for it.
SLEEP = "exec sleep 60 >&- 2>&-"
TERMINATE = f"sh -c 'tick 1; sleep 0.5; kill -TERM $PPID; {SLEEP}'"


class Signals(Boot):
    options = ["--cpu=p4"]
    steps = {
        "before": f"{LITTER}; {DUMP}",
        **{f"signal {number}": "ulimit -c 0; " + msr_stat(
            SIX, f"sh -c 'tick 1; kill -{number} $PPID; {SLEEP}'") + f"; echo $?; {DUMP}"
           for number in SIGNALS},
        "stalled output": f"{STALL}; {MSR} -I 10 -o fifo {TERMINATE}; echo $?; {DUMP}",
        "stalled errors": f"{STALL}; {MSR} -I 10 {TERMINATE} 2>&3; echo $?; {DUMP}",
        "full disk": "mkdir disk; mount -t tmpfs -o size=4k none disk; echo earlier >disk/old; "
                     + stat("cs", "true", "-o disk/old") + "; p4pmu record -e cs -o disk/old true; "
                     "ls disk; cat disk/old",
    }

    def assert_ended_and_restored(self, step, number):
        self.assertIn("=", self.output("before"))
        self.assertTrue(self.output(step).endswith(f"{128 + number}\n{self.output('before')}"),
                        self.output(step))

    def test_every_terminating_signal_restores_the_registers(self):
        for number in SIGNALS:
            with self.subTest(number):
                self.assert_ended_and_restored(f"signal {number}", number)
                self.assertEqual(len(self.objects(f"signal {number}")), 6)

    def test_a_signal_restores_them_while_the_output_is_stalled(self):
        self.assert_ended_and_restored("stalled output", 15)
        self.assert_ended_and_restored("stalled errors", 15)

    def test_a_full_disk_keeps_the_earlier_result(self):
        self.assertEqual(self.output("full disk").count("No space left"), 2)
        self.assertTrue(self.output("full disk").endswith("\nold\nearlier\n"))


if __name__ == "__main__":
    support.main()
