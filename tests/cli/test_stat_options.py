"""What `p4pmu stat` counts by default, what it leaves out, and when it starts and stops."""

import csv
import re
import resource
import tempfile
import time
from pathlib import Path

from stat_case import CHECKS, FAULTS, MOCK, TOUCH, Stat, need
from support import SOURCE, main, p4pmu

SOFTWARE = ["task-clock", "context-switches", "cpu-migrations", "page-faults"]


class OnTheMock(Stat):
    def test_the_netburst_how_to_shows_what_its_example_prints(self):
        page = (SOURCE / "docs/howto-netburst.md").read_text()
        command, shown = re.search(r"(?s)\$ p4pmu (.*?)\n\.\.\.\n(.*?)```", page).groups()
        printed = re.findall(r"(?m)^(.* = )", p4pmu(*command.split()).stderr)
        self.assertEqual([line + "..." for line in printed], shown.splitlines())

    def test_the_defaults_leave_out_what_the_backend_cannot_count(self):
        lines = self.stat("--backend", "mock", "--pmu", "skx")
        self.assertEqual([line.get("input") for line in lines[:2]], ["branches", "branch-misses"])
        self.assertEqual((len(lines), lines[-1]["metric"]), (5, "ipc"))
        self.assertEqual({line["state"] for line in lines}, {"exact"})

    def test_each_d_adds_cache_events_and_says_which_the_pmu_lacks(self):
        for option, count in ("-d", 5), ("-dd", 11), ("-ddd", 13), ("-dddd", 13):
            self.assertEqual(len(self.stat(*MOCK, "-e", "cycles", option)), count)
        lines = {line["input"]: line for line in self.stat(*MOCK, "-e", "cycles", "-d")}
        self.assertIn("no event for LLC-loads", lines["LLC-loads"]["error"])
        self.assertIsNone(lines["LLC-loads"]["count"])
        self.assertGreater(lines["LLC-load-misses"]["count"], 0)

    def test_d_does_not_excuse_an_event_that_was_asked_for(self):
        self.refused(1, "page-faults", *MOCK, "-e", "cycles,page-faults", "-d")

    def test_keep_going_counts_the_rest_and_gives_each_reason_once(self):
        arguments = (*MOCK, "--keep-going", "-e", "cs,cycels,cycles,faults", "-r", "2")
        self.assertEqual([(line["count"], "error" in line) for line in self.stat(*arguments)],
                         [(None, True), (None, True), (10**9, False), (None, True)])
        done = p4pmu("stat", "-x,", "-o", "-", *arguments)
        self.assertEqual([row[0] for row in csv.reader(done.stdout.splitlines())],
                         ["<not supported>", "<not supported>", str(10**9), "<not supported>"])
        self.assertIn("cannot count context-switches, page-faults: ", done.stderr)
        self.assertIn("did you mean cycles?", done.stderr)
        self.assertIsNone(self.stat(*MOCK, "--keep-going", "-e", "cs")[0]["count"])

    def test_json_has_each_event_as_it_was_typed(self):
        lines = self.stat(*MOCK, "-e", " { Cycles , instructions:k }:u, branches", "-e",
                          "cpu/config=0x1300000200040000,name=a/", "-M", "ipc", "--keep-going")
        self.assertEqual([line.get("input") for line in lines],
                         ["Cycles", "instructions:k", "branches",
                          "cpu/config=0x1300000200040000,name=a/", None, None, None])

    def test_an_empty_name_shifts_no_input(self):
        lines = self.stat(*MOCK, "--keep-going", "-e", "Cycles,,Branches,")
        self.assertEqual([line.get("input") for line in lines], ["Cycles", None, "Branches", None])

    def test_digits_are_grouped_only_for_people(self):
        self.assertIn(" 1,000,000,000 ", p4pmu("stat", *MOCK, "-e", "cycles").stderr)
        self.assertIn('"count":1000000000,', p4pmu("stat", *MOCK, "-j", "-e", "cycles").stderr)

    def test_a_timeout_and_the_duration_go_by_simulated_time(self):
        lines = self.stat(*MOCK, "--timeout", "250", "-e", "duration_time,cycles")
        self.assertEqual([line["count"] for line in lines], [250 * 10**6] * 2)

    def test_append_keeps_what_the_file_has_even_after_a_failure(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "results")
            for events, status in ("cycles", 0), ("cs", 1), ("cycles", 0):
                self.stat(*MOCK, "-e", events, "-o", str(path), "--append", status=status)
            self.assertEqual(len(path.read_text().splitlines()), 2)

    def test_bad_usage(self):
        self.refused(2, "name it with -o", *MOCK, "--append")
        self.refused(2, "drop -D", *MOCK, "-D", "5")
        self.refused(2, "--timeout takes a number", *MOCK, "--timeout", "0")


class OnTheKernel(Stat):
    def setUp(self):
        need("software-events")

    def test_without_events_it_counts_what_it_can_and_explains_the_rest(self):
        lines = self.stat("--", TOUCH, "1000")
        self.assertEqual([line["input"] for line in lines[:4]], SOFTWARE)
        self.assertGreater(lines[3]["count"], 3000)
        self.assertEqual("error" in lines[4], CHECKS["hardware-events"]["status"] != "ok")
        self.assertEqual(lines[-1]["metric"], "ipc")

    def test_the_times_are_the_command_s(self):
        before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic_ns()
        lines = self.stat("-e", "Duration_Time,task-clock:u", "-e", "{user_time,system_time}:u",
                          TOUCH, "20000")
        after, took = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic_ns() - began
        self.assertEqual([(line["event"], line["unit"]) for line in lines],
                         [(name, "ns") for name in
                          ("duration_time", "task-clock:u", "user_time", "system_time")])
        duration, _, user, system = (line["count"] for line in lines)
        self.assertTrue(0 < duration < took)
        self.assertLessEqual(user / 1e9, after.ru_utime - before.ru_utime + 0.001)
        self.assertTrue(0 < system / 1e9 <= after.ru_stime - before.ru_stime + 0.001)

    def test_a_time_that_is_not_known_is_not_counted(self):
        done = p4pmu("stat", "-x,", "-I", "1000", "-e", "user_time", "true")
        self.assertIn("<not counted>,ns,user_time", done.stderr)
        self.assertIn("known only for the whole of a command", done.stderr)
        self.refused(1, "did you mean cycles?", "-e", "duration_time,cycels", "true")

    def test_a_delay_leaves_the_start_out(self):
        line, = self.stat("-D", "1500", *FAULTS, "sh", "-c",
                          f"{TOUCH} 3000; sleep 2; exec {TOUCH} 1000")
        self.assertTrue(3000 <= line["count"] < 9000, line)
        done = p4pmu("stat", "-j", "-D", "60000", *FAULTS, "true")
        self.assertIn('"state":"never-ran"', done.stderr)
        self.assertIn("over before the delay", done.stderr)

    def test_a_timeout_ends_the_command_and_is_no_failure(self):
        lines = self.stat("--timeout", "20", "-r", "2", "-e", "duration_time,user_time",
                          "sleep", "1000")
        self.assertEqual([(line["state"], line["runs"]) for line in lines], [("exact", 2)] * 2)
        self.assertGreaterEqual(lines[0]["count"], 20 * 10**6)
        self.stat("--timeout", "60000", *FAULTS, "false", status=1)


if __name__ == "__main__":
    main()
