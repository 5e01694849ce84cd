"""`p4pmu record` on the real kernel, with its files read back by Linux's own perf."""

from __future__ import annotations

import os
import re
import resource
import shutil
import signal
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import support
from recorder import EVERY_FAULT, WORKLOAD, Recorder, totals
from support import COMMAND, json_lines, p4pmu

# The faults of loading and ending the workload.
STRAY = 400


class Recording(Recorder):
    def test_json_goes_to_standard_output_with_the_contracts_keys(self):
        done = self.record("--json", "-e", "page-faults:u", "-c", "100", "--", WORKLOAD, "10000")
        samples = json_lines(done.stdout)
        self.assertIn(len(samples), range(98, 100 + STRAY // 100))
        self.assertEqual(totals(done.stderr), (len(samples), 0))
        for sample in samples:
            self.assertEqual((sample["event"], sample["period"]), ("page-faults:u", 100))
            self.assertRegex(sample["ip"], "^0x[0-9a-f]+$")
        self.assertGreaterEqual(sum(s["pid"] != s["tid"] for s in samples), 98)
        self.assertEqual(os.listdir(), [])

    def test_json_in_a_file_has_chains_and_addresses(self):
        Path("out").write_text("x" * 1000000)
        done = self.record("--json", "-o", "out", "-gd", *EVERY_FAULT, "--", WORKLOAD, "640")
        samples = json_lines(Path("out").read_text())
        self.assertEqual(done.stdout, "")
        self.assertEqual(len(samples), len(Path("out").read_text().splitlines()))
        ip, faults = Counter(sample["ip"] for sample in samples).most_common(1)[0]
        self.assertEqual(faults, 640)
        self.assertEqual(len({s["address"] for s in samples if s["ip"] == ip}), 64)
        self.assertTrue(all(s["callchain"][0] == s["ip"] for s in samples))

    def test_values_are_those_of_the_whole_group(self):
        cpu = str(max(os.sched_getaffinity(0)))
        arguments = ("--values", "-C", cpu, "-c", "100", "-e", "minor-faults:u,dummy:u,cpu-clock:u",
                     "--", "taskset", "-c", cpu, WORKLOAD, "1000")
        done = p4pmu("record", "--json", *arguments)
        if "whole CPUs" in done.stderr:
            support.missing(done.stderr)
        values = [sample["values"] for sample in json_lines(done.stdout)]
        self.assertEqual([row[:2] for row in values[:10]], [[100 * n, 0] for n in range(1, 11)])
        self.record(*arguments)
        self.assertIn("{minor-faults:u,dummy:u,cpu-clock:u}", self.perf("evlist", "--group"))

    def test_perf_finds_the_symbols_of_children(self):
        script = '"$0" 700; "$0" 300; exit 3'
        self.record(*EVERY_FAULT, "--", "sh", "-c", script, WORKLOAD, status=3)
        self.assertEqual(self.symbols()["sample-workload", "touch_pages"], 1000)
        self.assertRegex(self.perf("report", "--stdio"),
                         r"(?s)of event 'page-faults:u'.*% +sample-workload .* touch_pages")
        self.assertEqual(os.stat("perf.data").st_mode & 0o777, 0o600)

    def test_perf_tells_events_apart_and_walks_chains(self):
        self.record("-g", "-c", "10", "-e", "{page-faults,minor-faults}:u", "-e", "major-faults:u",
                    "--", WORKLOAD, "2000")
        text = self.perf("script", "-F", "event,period,ip,sym")
        for event in ("page-faults:u", "minor-faults:u"):
            chains = re.findall(rf" 10 +{event}: *\n.* touch_pages\n.* work\n", text)
            self.assertIn(len(chains), range(198, 203))

    def test_a_running_process_gets_its_symbols_and_ends_the_recording(self):
        workload = self.start(WORKLOAD, "900", "wait")
        workload.stdout.readline()
        recorder = self.start(COMMAND, "record", *EVERY_FAULT, "-p", str(workload.pid))
        self.wait_for_file(0)
        workload.communicate("\n")
        self.assertEqual(recorder.wait(60), 0)
        self.assertEqual(self.symbols()["sample-workload", "touch_pages"], 900)

    def test_one_thread_is_sampled_without_the_others(self):
        workload = self.start(WORKLOAD, "900", "wait")
        workload.stdout.readline()
        tid, = set(os.listdir(f"/proc/{workload.pid}/task")) - {str(workload.pid)}
        recorder = self.start(COMMAND, "record", *EVERY_FAULT, "-t", tid)
        self.wait_for_file(0)
        workload.communicate("\n")
        self.assertEqual(recorder.wait(60), 0)
        self.assertEqual(self.symbols()["sample-workload", "touch_pages"], 900)
        self.assertEqual(set(self.perf("script", "-F", "tid").split()), {tid})

    def test_without_an_event_it_samples_cycles_or_says_what_stands_in(self):
        has_cycles = not p4pmu("record", "--json", "-e", "cycles:u", "true").returncode
        has_kernel = not p4pmu("record", "--json", "-e", "cpu-clock", "true").returncode
        messages = self.record("--", "true").stderr
        self.assertEqual(self.perf("evlist").split()[0],
                         ("cycles" if has_cycles else "cpu-clock") + ("" if has_kernel else ":u"))
        self.assertEqual("cpu-clock stands in for cycles" in messages, not has_cycles, messages)
        self.assertEqual("only user mode" in messages, not has_kernel, messages)

    def test_the_highest_frequency_is_the_kernels(self):
        limit = Path("/proc/sys/kernel/perf_event_max_sample_rate")
        before = int(limit.read_text())
        self.record("-F", "max", "-e", "cpu-clock:u", "--", "true")
        frequency = re.search(r"sample_freq=(\d+)", self.perf("evlist", "--freq"))[1]
        # Linux lowers it by itself when interrupts take too long.
        self.assertIn(int(frequency), range(int(limit.read_text()), before + 1))

    def test_quiet_leaves_only_warnings_and_errors(self):
        self.assertNotRegex(self.record("-q", "--", "true").stderr, "note|wrote")
        self.assertEqual(self.record("-q", *EVERY_FAULT, "--", "true").stderr, "")
        self.assertIn("warning", self.record("-q", "-c", "1", "-e", "task-clock:u", "true").stderr)
        self.assertIn("cannot run", self.record("-q", "--", "./nothing", status=127).stderr)

    def test_perf_finds_what_data_addresses_belong_to(self):
        def objects():
            text = self.perf("report", "--stdio", "--mem-mode", "--sort", "sym,dso_daddr")
            return re.findall(r"touch_pages +(.*?) *$", text, re.MULTILINE)

        self.record("-d", *EVERY_FAULT, "--", WORKLOAD, "640")
        ours = objects()
        support.output("perf", "record", "-o", "perf.data", "-B", "-N", "--no-bpf-event", "-d",
                       *EVERY_FAULT, "--", WORKLOAD, "640")
        self.assertEqual(ours, objects())
        self.assertRegex(ours[0], "^anon")

    def test_whole_cpus(self):
        cpu = str(max(os.sched_getaffinity(0)))
        for scope in (["-a"], ["-C", cpu]):
            done = p4pmu("record", *scope, "-m", "16M", *EVERY_FAULT, "--", "taskset", "-c", cpu,
                         WORKLOAD, "800")
            if "whole CPUs" in done.stderr:
                support.missing(done.stderr)
            self.assertGreaterEqual(self.symbols()["sample-workload", "touch_pages"], 800)

    def test_an_interrupted_or_killed_run_leaves_a_valid_file(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL):
            workload = self.start(WORKLOAD, "1000000000")
            recorder = self.start(COMMAND, "record", "-e", "page-faults:u", "-c", "10", "-m", "4",
                                  "-p", str(workload.pid))
            self.wait_for_file(50000)
            recorder.send_signal(number)
            recorder.wait(60)
            workload.kill()
            self.assertGreater(self.symbols()["sample-workload", "touch_pages"], 100)
            os.remove("perf.data")

    def test_an_interrupt_reaches_the_command(self):
        recorder = self.start(COMMAND, "record", *EVERY_FAULT, "--", WORKLOAD, "1", "wait")
        recorder.stdout.readline()
        recorder.send_signal(signal.SIGINT)
        self.assertEqual(recorder.wait(60), 128 + signal.SIGINT)
        self.assertEqual(sum(self.symbols().values()), totals(recorder.stderr.read())[0])

    def test_a_run_without_samples_is_a_valid_file(self):
        self.record("-e", "page-faults:u", "-c", "1000000000", "--", "true")
        self.assertEqual(self.perf("script"), "")
        self.assertIn("page-faults:u", self.perf("evlist"))

    def test_a_set_user_id_command_has_samples_or_a_reason(self):
        with tempfile.TemporaryDirectory(dir=support.BUILD) as folder:
            program = shutil.copy(shutil.which("true"), folder)
            self.assertNotIn("set-user-ID", self.record(*EVERY_FAULT, program).stderr)
            # Only root can give a file away; for others, the program can still be sampled.
            os.chown(program, os.geteuid() or 65534, -1)
            os.chmod(program, 0o4755)
            messages = self.record(*EVERY_FAULT, program).stderr
        self.assertEqual("set-user-ID" in messages, totals(messages)[0] == 0, messages)

    def peak_memory(self, faults, *options):
        """Record `faults` faults. Returns the most KiB that the recorder held, and its totals."""
        script = '"$0" "$1"; grep VmHWM /proc/$PPID/status'
        done = self.record(*EVERY_FAULT, *options, "--", "sh", "-c", script, WORKLOAD, str(faults))
        return int(done.stdout.split()[1]), *totals(done.stderr)

    def test_a_million_samples_take_constant_memory_and_add_up_with_the_losses(self):
        for options in (["--json", "-o", os.devnull], []):
            little = self.peak_memory(100000, *options)[0]
            much, samples, lost = self.peak_memory(1000000, *options)
            self.assertLess(much - little, 2048)
            self.assertIn(samples + lost, range(1000000, 1000000 + 2 * STRAY))
        self.assertRegex(self.perf("report", "--stats"), rf"SAMPLE events: +{samples}\b")

    def test_losses_at_the_very_end_reach_the_report_and_the_file(self):
        script = 'kill -STOP $PPID; "$0" 20000; kill -CONT $PPID'
        done = self.record("-m", "1", *EVERY_FAULT, "--", "sh", "-c", script, WORKLOAD)
        samples, lost = totals(done.stderr)
        self.assertGreater(lost, 10000)
        self.assertIn(samples + lost, range(20000, 20000 + STRAY))
        text = self.perf("script", "--show-lost-events", "-F", "tid")
        self.assertEqual(sum(map(int, re.findall(r"LOST lost (\d+)", text))), lost)
        self.assertIn(f"Total Lost Samples: {lost}\n", self.perf("report", "--stdio"))

    def test_a_failed_start_leaves_an_earlier_file_alone_and_makes_no_new_one(self):
        Path("perf.data").write_text("earlier")
        for status, arguments in ((1, ["-e", "page-fualts", "--", "true"]),
                                  (1, ["-e", "cpu-clock:u", "-F", "2000000000", "--", "true"]),
                                  (1, ["-e", "cpu-clock:u", "--blocks", "--", "true"]),
                                  (1, [*EVERY_FAULT, "-p", "2147483647"]),
                                  (127, [*EVERY_FAULT, "--", "./nothing"])):
            for name in ("perf.data", "new"):
                self.assertIn("p4pmu: ", self.record("-o", name, *arguments, status=status).stderr)
            self.assertEqual(os.listdir(), ["perf.data"])
            self.assertEqual(Path("perf.data").read_text(), "earlier")

    def test_an_output_that_cannot_work_is_refused_before_the_command_runs(self):
        os.mkfifo("pipe")
        for name, cure in (("no/folder", "another file"), ("-", "--json"), ("pipe", "--json")):
            done = self.record("-o", name, *EVERY_FAULT, "--", "touch", "ran", status=1)
            self.assertIn(cure, done.stderr)
        self.assertEqual(os.listdir(), ["pipe"])

    def test_write_errors_are_reported_and_the_command_still_finishes(self):
        for options in (["--json"], []):
            done = self.record(*options, "-o", "/dev/full", *EVERY_FAULT, "--", "sh", "-c",
                               '"$0" 50000; echo finished', WORKLOAD, status=1)
            self.assertEqual(done.stderr.count("No space left"), 1, done.stderr)
            self.assertEqual(done.stdout, "finished\n")

    def test_a_file_that_fills_up_keeps_what_fitted(self):
        done = subprocess.run(
            [COMMAND, "record", "-m", "4", *EVERY_FAULT, "--", WORKLOAD, "500000"],
            capture_output=True, text=True, timeout=120,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100000, 100000)))
        self.assertEqual(done.returncode, 1)
        self.assertIn("File too large", done.stderr)
        self.assertGreater(self.symbols()["sample-workload", "touch_pages"], 100)

    def test_bad_usage(self):
        for arguments in ([], ["-e", "cpu-clock"], ["-c", "0"], ["-c", "1x"],
                          ["-m", "0"], ["-m", "2G"], ["-m", "4X"], ["-j", "nay"], ["--blocks=0"],
                          ["-e", "cs", "-c", "1", "-F", "1", "true"], ["-e", "cs", "-a", "-p", "1"],
                          ["-p", "1", "-p", "2"], ["-e", "cs", "--blocks", "-j", "cond", "true"],
                          ["-t", "1,2"], ["-t", "1", "-p", "1"], ["-F", "most", "true"],
                          ["--filter", "fd == 1", "true"], ["--call-graph", "lbr", "true"],
                          ["--call-graph", "fp,64", "true"], ["--call-graph", "dwarf,", "true"],
                          ["--call-graph", "dwarf,65529", "true"]):
            with self.subTest(arguments):
                self.assertEqual(self.record(*arguments, status=2).stdout, "")
        self.assertIn("--blocks", self.record("--help").stdout)


if __name__ == "__main__":
    support.main()
