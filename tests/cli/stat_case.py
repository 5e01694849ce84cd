"""What the tests of `p4pmu stat` share."""

import subprocess
import unittest

from support import BUILD, json_lines, missing, p4pmu

TOUCH = str(BUILD / "tests/cli/touch-pages")
FAULTS = ("-e", "page-faults:u")
MOCK = ("--backend", "mock", "--pmu", "netburst")
CHECKS = {line["check"]: line for line in json_lines(p4pmu("doctor", "--json").stdout)}


def need(check):
    if CHECKS[check]["status"] != "ok":
        missing(CHECKS[check]["detail"])


class Stat(unittest.TestCase):
    def stat(self, *arguments, status=0):
        done = p4pmu("stat", "--json", *arguments)
        self.assertEqual(done.returncode, status, done.stderr)
        return json_lines(done.stderr)

    def refused(self, status, words, *arguments):
        done = p4pmu("stat", *arguments)
        self.assertEqual((done.returncode, done.stdout), (status, ""), done.stderr)
        self.assertIn(words, done.stderr)

    def start(self, *command):
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                   stderr=subprocess.PIPE, text=True)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process
