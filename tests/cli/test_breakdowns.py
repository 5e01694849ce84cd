"""`p4pmu stat` for each CPU, core, socket and thread, beside `perf stat`."""

import csv
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from stat_case import FAULTS, MOCK, TOUCH, Stat, need
from support import COMMAND, json_lines, main, missing, output, p4pmu

CPUS = sorted(os.sched_getaffinity(0))[:2]


def perf_rows(*arguments):
    shutil.which("perf") or missing("linux-perf")
    done = subprocess.run(["perf", "stat", "-x,", *arguments], check=True, capture_output=True,
                          text=True)
    return list(csv.reader(done.stderr.splitlines()))


class WholeCpus(Stat):
    def setUp(self):
        need("whole-cpus")

    def test_the_columns_are_perf_s(self):
        for option, columns in ("-A", 1), ("--per-core", 2), ("--per-socket", 2):
            arguments = (option, "-a", "-e", "page-faults", "true")
            ours = list(csv.reader(p4pmu("stat", "-x,", *arguments).stderr.splitlines()))
            self.assertEqual([row[:columns] + row[columns + 1:columns + 3] for row in ours],
                             [row[:columns] + row[columns + 1:columns + 3]
                              for row in perf_rows(*arguments)])

    def test_parts_and_their_sum_lie_between_counts_around_and_within(self):
        """Other programs fault too, so equal counts would be luck."""
        shutil.which("perf") or missing("linux-perf")
        for option in ("-A", "--per-core", "--per-socket"):
            folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
            layers = [("perf", []), ("perf", [option]), (COMMAND, [option]), ("perf", [option]),
                      ("perf", [])]
            output(*(word for index, (tool, options) in enumerate(layers) for word in
                     (tool, "stat", "-ax,", *options, *FAULTS, "-o", folder / str(index), "--")),
                   TOUCH, "5000")
            counts = [[int(row[row.index("page-faults:u") - 2]) for row in
                       csv.reader((folder / str(index)).read_text().splitlines())
                       if "page-faults:u" in row]
                      for index in range(len(layers))]
            sums = [sum(parts) for parts in counts]
            self.assertEqual(sums, sorted(sums, reverse=True))
            self.assertGreaterEqual(sums[-1], 15000)
            for around, ours, within in zip(*counts[1:4], strict=True):
                self.assertTrue(around >= ours >= within, counts)

    def test_each_cpu_has_its_own_work_and_the_keys_of_its_place(self):
        for cpu in CPUS:
            pinned = (*FAULTS, "-a", "taskset", "-c", str(cpu), TOUCH, "2000")
            topology = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology")
            socket = max(0, int((topology / "physical_package_id").read_text()))
            core = int((topology / "core_id").read_text())
            for option, keys in (("-A", {"cpu": cpu}), ("--per-socket", {"socket": socket}),
                                 ("--per-core", {"socket": socket, "core": core})):
                counts = [line["count"] for line in self.stat(option, *pinned)
                          if keys.items() <= line.items()]
                self.assertGreaterEqual(sum(counts), 6000, option)

    def test_intervals_repeats_and_metrics_are_broken_down_too(self):
        chosen = ("-A", "-C", ",".join(map(str, CPUS)), "-e", "cs,duration_time")
        places = [("context-switches", cpu) for cpu in CPUS] + [("duration_time", CPUS[0])]
        lines = self.stat(*chosen, "-r", "2", "true")
        self.assertEqual([(line["event"], line["cpu"]) for line in lines], places)
        self.assertEqual({line["runs"] for line in lines}, {2})
        lines = self.stat(*chosen, "-I", "10", "sleep", "0.05")
        self.assertEqual([(line["event"], line["cpu"]) for line in lines],
                         places * (len(lines) // len(places)))
        lines = self.stat(*chosen, "--keep-going", "-M", "ipc", "true")
        self.assertEqual([line["cpu"] for line in lines if "metric" in line], CPUS)


class Threads(Stat):
    def setUp(self):
        need("software-events")
        self.target = self.start(TOUCH, "2000", "wait")
        self.target.stdout.readline()
        self.tids = sorted(map(int, os.listdir(f"/proc/{self.target.pid}/task")),
                           key=lambda tid: tid != self.target.pid)

    def watch(self, *options):
        """It has begun to count once it has printed an interval."""
        stat = self.start(COMMAND, "stat", "-j", "-I", "20", "-o", "-", *FAULTS, *options)
        stat.stdout.readline()
        return stat

    def test_threads_add_up_to_their_process(self):
        pid = str(self.target.pid)
        stats = [self.watch("-p", pid), self.watch("-p", pid, "--per-thread"),
                 self.watch("-t", str(self.tids[1]))]
        self.target.communicate("\n")
        total, parts, second = (json_lines(stat.stdout.read()) for stat in stats)
        counts = [sum(line["count"] for line in parts if line["tid"] == tid) for tid in self.tids]
        self.assertEqual(sum(counts), sum(line["count"] for line in total))
        self.assertEqual(counts[1], sum(line["count"] for line in second))
        # The first thread has the faults of its child too.
        self.assertAlmostEqual(counts[0], 4000, delta=300)
        self.assertAlmostEqual(counts[1], 2000, delta=100)
        self.assertEqual({line["comm"] for line in parts}, {"touch-pages"})

    def test_threads_are_named_as_in_perf(self):
        arguments = ("--per-thread", "-p", str(self.target.pid), *FAULTS, "true")
        ours = csv.reader(p4pmu("stat", "-x,", *arguments).stderr.splitlines())
        self.assertEqual(sorted(row[0] for row in ours),
                         sorted(row[0] for row in perf_rows(*arguments)))


class Usage(Stat):
    def test_a_breakdown_needs_its_scope(self):
        for words, arguments in (
                ("-a or -C", ["-A", "true"]), ("-a or -C", ["--per-core", *MOCK]),
                ("-p or -t", ["--per-thread", "true"]), ("four breakdowns", ["-A", "--per-core"]),
                ("come and go", ["--per-thread", "-p", "1", "-r", "2", "true"]),
                ("add -a or -C", ["-G", "x", "true"]),
                ("more names", ["-a", "-e", "cs", "-G", "x,y", "true"]),
                ("behind the -e", ["-a", "-G", "x,y", "-e", "cs,faults", "true"]),
                ("same cgroup", ["-a", "-e", "{cs,faults}", "-G", "x,y", "true"])):
            with self.subTest(words):
                self.refused(2, words, *arguments)


if __name__ == "__main__":
    main()
