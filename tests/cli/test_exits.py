"""`stat` and `record` end with their target, or at a signal, whatever they are waiting for."""

import contextlib
import os
import re
import resource
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from support import BUILD, COMMAND, json_lines, main, missing, p4pmu

LINGER = str(BUILD / "tests/cli/linger")
WITHOUT_PIDFD = str(BUILD / "tests/cli/without-pidfd")
STAT = (COMMAND, "stat", "--json", "-e", "page-faults:u")
RECORD = (COMMAND, "record", "--json", "-c", "1", "-e", "page-faults:u")
WAITING = ("sh", "-c", "ulimit -c 0; echo; exec cat")
HARMLESS = {"SIGCHLD", "SIGCONT", "SIGURG", "SIGWINCH"}
STOPPING = {"SIGKILL", "SIGSTOP", "SIGTSTP", "SIGTTIN", "SIGTTOU"}
TERMINATING = [number for number in signal.Signals if number.name not in HARMLESS | STOPPING]


def descriptor_limit(soft, hard):
    return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


class Exits(unittest.TestCase):
    def setUp(self):
        done = p4pmu(*STAT[1:], "true")
        if "perf_event_" in done.stderr:
            missing(done.stderr)
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def start(self, *command, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen(command, text=True, **{**pipes, **options})
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def wait_until(self, condition):
        for _ in range(6000):
            if condition():
                return
            time.sleep(0.01)
        self.fail("it never happened")


class Targets(Exits):
    def target(self, threads=2):
        """A process whose first thread ends early. It stays a zombie, as nobody waits for it."""
        process = self.start(LINGER, str(threads))
        self.assertEqual(process.stdout.readline(), "ready\n")
        status = Path(f"/proc/{process.pid}/status")
        self.wait_until(lambda: "zombie" in status.read_text())
        return process

    def other_threads(self, process):
        return sorted(set(os.listdir(f"/proc/{process.pid}/task")) - {str(process.pid)})

    def count(self, targets, ids, *prefix, reap=False, **options):
        """Each target's faults must be counted once. False if the descriptors ran out."""
        stat = self.start(*prefix, *STAT, "-I", "30", "-o", "-", "-p", ",".join(map(str, ids)),
                          **options)
        if not stat.stdout.readline():
            self.assertRegex(stat.stderr.read(), "descriptor|open files")
            return False
        for target in targets:
            print(file=target.stdin, flush=True)
            if reap:
                target.wait(60)
        text, messages = stat.communicate(timeout=60)
        self.assertEqual(stat.returncode, 0, messages)
        self.assertAlmostEqual(sum(line["count"] for line in json_lines(text)),
                               1000 * len(targets), delta=200)
        return True

    def test_a_process_is_counted_once_by_the_ids_of_its_threads(self):
        target = self.target()
        self.assertTrue(self.count([target], self.other_threads(target) + [target.pid]))

    def test_counting_ends_without_pidfds(self):
        for reap in False, True:
            targets = [self.target(), self.target()]
            self.assertTrue(self.count(targets, [target.pid for target in targets], WITHOUT_PIDFD,
                                       reap=reap))

    def test_counting_ends_with_no_descriptor_to_spare(self):
        targets = [self.target() for _ in range(3)]
        pids = [target.pid for target in targets]
        self.assertTrue(any(self.count(targets, pids, preexec_fn=descriptor_limit(limit, limit))
                            for limit in range(8, 40)))

    def test_more_threads_than_the_soft_limit_has_descriptors(self):
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        if hard < 2048:
            missing("a hard limit of 2,048 descriptors")
        target = self.target(1100)
        self.assertTrue(self.count([target], [target.pid], preexec_fn=descriptor_limit(1024, hard)))

    def test_a_recording_ends_with_the_process_of_a_thread(self):
        target, data = self.target(), self.folder / "data"
        recorder = self.start(WITHOUT_PIDFD, COMMAND, "record", *RECORD[3:], "-o", data, "-p",
                              self.other_threads(target)[-1])
        self.wait_until(lambda: data.exists() and data.stat().st_size)
        print(file=target.stdin, flush=True)
        messages = recorder.communicate(timeout=60)[1]
        self.assertAlmostEqual(int(re.search(r"(\d+) samples", messages)[1]), 1000, delta=200)

    def test_a_zombie_is_not_waited_for(self):
        zombie = self.start("true")
        os.waitid(os.P_PID, zombie.pid, os.WEXITED | os.WNOWAIT)
        for command in STAT, RECORD:
            process = self.start(WITHOUT_PIDFD, *command, "-p", str(zombie.pid))
            self.assertEqual(process.wait(60), 1, process.stderr.read())

    def test_a_note_that_several_processes_and_runs_share_is_shown_once(self):
        pids = f"{self.target().pid},{self.target().pid}"
        done = p4pmu("stat", "-e", "task-clock:u", "-r", "2", "-p", pids, "true")
        self.assertEqual(done.stderr.count("user and kernel mode alike"), 1, done.stderr)


class Signals(Exits):
    def full_pipe(self):
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, writer)
        os.set_blocking(writer, False)
        with contextlib.suppress(BlockingIOError):
            while True:
                os.write(writer, bytes(4096))
        os.set_blocking(writer, True)
        return writer

    def terminate_all(self, processes):
        def is_waiting(process):
            status = Path(f"/proc/{process.pid}/status").read_text()
            caught = int(re.search(r"SigCgt:\s*(\w+)", status)[1], 16)
            return caught >> signal.SIGTERM - 1 & 1 and "sleeping" in status

        for process in processes:
            self.wait_until(lambda: is_waiting(process))
        time.sleep(0.3)
        for process in processes:
            process.terminate()
        for process in processes:
            self.assertEqual(process.wait(60), 128 + signal.SIGTERM, process.args)

    def test_every_terminating_signal_ends_the_run_with_its_results(self):
        for number in TERMINATING + [signal.SIGRTMIN + 5]:
            for command, result in (STAT, '"state":"exact"'), (RECORD, " samples, "):
                with self.subTest(number=number, subcommand=command[1]):
                    process = self.start(*command, "-o", "/dev/stderr" if command is STAT
                                         else os.devnull, *WAITING,
                                         preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
                    process.stdout.readline()
                    process.send_signal(number)
                    self.assertEqual(process.wait(60), 128 + number)
                    self.assertIn(result, process.stderr.read())

    def test_ignored_and_harmless_signals_change_nothing(self):
        ignored = (signal.SIGHUP, signal.SIGTERM, signal.SIGUSR1, signal.SIGALRM, signal.SIGRTMIN)
        stat = self.start(*STAT, "-I", "20", "-o", "-", "cat", preexec_fn=lambda: [
            signal.signal(number, signal.SIG_IGN) for number in ignored])
        stat.stdout.readline()
        for number in *ignored, *(signal.Signals[name] for name in HARMLESS):
            stat.send_signal(number)
        with self.assertRaises(subprocess.TimeoutExpired):
            stat.wait(1.5)
        stat.communicate(timeout=60)
        self.assertEqual(stat.returncode, 0)

    def test_a_background_job_of_a_script_can_be_interrupted(self):
        stat = self.start(*STAT, *WAITING,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN))
        stat.stdout.readline()
        stat.send_signal(signal.SIGINT)
        self.assertEqual(stat.wait(60), 128 + signal.SIGINT)

    def test_a_signal_ends_the_wait_for_a_reader(self):
        os.mkfifo(self.folder / "fifo")
        self.terminate_all([self.start(*command, "-o", self.folder / "fifo", "touch",
                                       self.folder / "ran") for command in (STAT, RECORD)])
        self.assertEqual(os.listdir(self.folder), ["fifo"])

    def test_a_signal_ends_a_run_whose_output_is_stalled(self):
        full = self.full_pipe()
        self.terminate_all([
            self.start(*STAT, "cat", stderr=full),
            self.start(*STAT, "true", stderr=full),
            self.start(*STAT, "-C", "4000", "true", stderr=full),
            self.start(*STAT, "-I", "1", "-o", "-", "cat", stdout=full),
            self.start(*RECORD, "-m", "1", "cat", stdout=full),
            self.start(*RECORD, "cat", stdout=full, stderr=full)])

    def test_a_broken_pipe_is_a_write_error(self):
        stat = self.start(*STAT, "-o", "-", "sh", "-c", "read line")
        stat.stdout.close()
        print(file=stat.stdin, flush=True)
        self.assertEqual(stat.wait(60), 1)
        self.assertIn("Broken pipe", stat.stderr.read())


if __name__ == "__main__":
    main()
