"""The examples whose workloads have known counts."""

import subprocess
import unittest

from support import BUILD, main, missing


class Examples(unittest.TestCase):
    def rows(self, name):
        done = subprocess.run([BUILD / "examples" / name], capture_output=True, text=True)
        if done.returncode == 77:
            missing(done.stderr)
        self.assertEqual(done.returncode, 0, done.stderr)
        return [line.split() for line in done.stdout.splitlines()]

    def test_the_signal_profiler_charges_each_event_to_its_phase(self):
        compute, allocate = self.rows("signal-profiler")
        self.assertGreater(int(compute[1]), 0)
        self.assertEqual((compute[3], allocate[3]), ("0", "5000"))

    def test_the_tracer_counts_nested_calls_in_each_thread_exactly(self):
        self.assertEqual(self.rows("tracer"), [
            f"thread {n} {name} {calls} calls {total * n} total {own * n} self exact".split()
            for n in (1, 2, 3)
            for name, calls, total, own in (("outer", 1, 210, 10), ("inner", 2, 200, 200))])


if __name__ == "__main__":
    main()
