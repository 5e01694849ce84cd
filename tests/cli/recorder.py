"""What the tests of `p4pmu record` share."""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
import time
import unittest
from collections import Counter

import support
from support import p4pmu

WORKLOAD = str(support.BUILD / "tests/cli/sample-workload")
EVERY_FAULT = ("-e", "page-faults:u", "-c", "1")


def totals(messages):
    """The samples and losses that the command reports."""
    return tuple(map(int, re.search(r"(\d+) samples, (\d+) lost", messages).groups()))


class Recorder(unittest.TestCase):
    """Each test runs in an empty folder."""

    def setUp(self):
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))
        done = p4pmu("record", "--json", *EVERY_FAULT, "--", "true")
        if "perf_event_" in done.stderr:
            support.missing(done.stderr)

    def record(self, *arguments, status=0):
        done = p4pmu("record", *arguments)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def perf(self, *arguments):
        if not shutil.which("perf"):
            support.missing("linux-perf")
        done = subprocess.run(["perf", *arguments, "-i", "perf.data"], capture_output=True,
                              text=True, timeout=120, env={**os.environ, "HOME": os.getcwd()})
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def symbols(self):
        """The samples by thread name and symbol, as perf finds them."""
        lines = self.perf("script", "-F", "comm,ip,sym").splitlines()
        return Counter((line.split()[0], line.split()[-1]) for line in lines)

    def start(self, *command):
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                   stderr=subprocess.PIPE, text=True)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def wait_for_file(self, size):
        for _ in range(3000):
            if os.path.exists("perf.data") and os.path.getsize("perf.data") > size:
                return
            time.sleep(0.01)
        self.fail("the file does not grow")
