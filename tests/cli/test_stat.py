"""`p4pmu stat` and `p4pmu doctor`, as a user runs them."""

import csv
import os
import resource
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from stat_case import CHECKS, FAULTS, MOCK, TOUCH, Stat, need
from support import BUILD, COMMAND, json_lines, main, missing, p4pmu

# Each of these needs the same two ESCRs, so together they need two passes.
RIVALS = ("-e", "instructions,branch-misses,uops_retired:NBOGUS")


class OnTheKernel(Stat):
    def setUp(self):
        need("software-events")

    def faults(self, *arguments):
        return self.stat(*FAULTS, *arguments)[0]["count"]

    def test_page_faults_of_threads_and_children(self):
        for options, tasks in ((), 3), (("--no-inherit",), 2):
            extra = self.faults(*options, TOUCH, "5000") - self.faults(*options, TOUCH, "0")
            self.assertAlmostEqual(extra, tasks * 5000, delta=100)

    def test_counts_agree_with_perf(self):
        if not shutil.which("perf"):
            missing("linux-perf")
        theirs = subprocess.run(["perf", "stat", "-x,", *FAULTS, TOUCH, "5000"], check=True,
                                capture_output=True, text=True).stderr.splitlines()[-1]
        self.assertAlmostEqual(self.faults(TOUCH, "5000"), int(theirs.split(",")[0]), delta=100)

    def test_running_processes_are_counted_until_they_end(self):
        targets = [self.start(TOUCH, "2000", "wait") for _ in range(2)]
        for target in targets:
            target.stdout.readline()
        pids = ",".join(str(target.pid) for target in targets + targets)
        stat = self.start(COMMAND, "stat", "--json", "-I", "20", "-o", "-", *FAULTS, "-p", pids)
        stat.stdout.readline()
        for target in targets:
            target.communicate("\n")
        total = sum(line["count"] for line in json_lines(stat.stdout.read()))
        self.assertEqual(stat.wait(), 0)
        self.assertTrue(12000 <= total < 14000, total)

    def test_whole_cpus(self):
        if CHECKS["whole-cpus"]["status"] != "ok":
            self.refused(1, "perf_event_paranoid", "-a", *FAULTS, "true")
            return
        self.assertGreaterEqual(self.faults("-a", TOUCH, "2000"), 6000)
        cpu = str(min(os.sched_getaffinity(0)))
        self.assertGreaterEqual(self.faults("-C", cpu, "taskset", "-c", cpu, TOUCH, "2000"), 6000)

    def test_the_commands_status_and_output_pass_through(self):
        done = p4pmu("stat", "-e", "task-clock:u,page-faults:u", "--", "sh", "-c", "echo a; exit 7")
        self.assertEqual((done.returncode, done.stdout), (7, "a\n"))
        self.assertRegex(done.stderr, r"\d+ .*task-clock:u\n +\d+ +page-faults:u\n")
        self.stat(*FAULTS, "sh", "-c", "kill -USR1 $$", status=128 + signal.SIGUSR1)
        self.refused(127, "cannot run /no/such", *FAULTS, "/no/such")
        self.refused(126, "cannot run /", *FAULTS, "/")

    def test_the_command_inherits_no_descriptor_or_signal_mask(self):
        probe = ["sh", "-c", "ls /proc/self/fd; exec grep -E '^Sig(Blk|Ign)' /proc/self/status"]
        alone = subprocess.run(probe, capture_output=True, text=True).stdout
        self.assertEqual(p4pmu("stat", "-o", os.devnull, *FAULTS, *probe).stdout, alone)

    def test_a_signal_ends_the_run_with_its_counts(self):
        for number, setup in ((signal.SIGINT, ":"), (signal.SIGTERM, ":"),
                              (signal.SIGTERM, "trap '' TERM")):
            script = setup + "; echo; exec cat"
            stat = self.start(COMMAND, "stat", "--json", "-r", "5", *FAULTS, "sh", "-c", script)
            stat.stdout.readline()
            stat.send_signal(number)
            self.assertEqual(stat.wait(), 128 + number)
            self.assertEqual(json_lines(stat.stderr.readline())[0]["runs"], 1)

    def test_repeats_give_the_mean_and_the_spread(self):
        with tempfile.NamedTemporaryFile("w") as runs:
            script = 'echo >>"$1"; "$0" $(($(wc -l <"$1") * 2000))'
            line, = self.stat("-r", "3", *FAULTS, "sh", "-c", script, TOUCH, runs.name)
        self.assertEqual(line["runs"], 3)
        self.assertTrue(12000 <= line["count"] < 15000, line)
        self.assertAlmostEqual(line["stddev"], 6000, delta=100)

    def test_a_bad_event_runs_nothing_and_keeps_the_old_output(self):
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder, "counts")
            output.write_text("old")
            self.refused(1, "did you mean page-faults", "-o", str(output), "-e", "page-fults",
                         "echo", "ran")
            self.refused(1, "CPU 8000", "-o", str(output), "-C", "8000", *FAULTS, "echo", "ran")
            self.assertEqual(output.read_text(), "old")
            self.refused(1, "cannot write", "-o", folder, *FAULTS, "echo", "ran")
        self.refused(1, "cannot write", "-o", "/dev/full", *FAULTS, "true")
        self.refused(1, "no process", "-p", str(2**31 - 1), *FAULTS)

    def test_a_command_that_cannot_run_keeps_the_old_output_and_makes_no_new_one(self):
        with tempfile.TemporaryDirectory() as folder:
            old = Path(folder, "old")
            old.write_text("old")
            for name in "old", "new":
                self.refused(127, "cannot run", "-o", f"{folder}/{name}", *FAULTS, "/no/such")
            self.assertEqual((os.listdir(folder), old.read_text()), (["old"], "old"))

    def test_the_output_replaces_an_old_file_and_a_new_one_obeys_the_umask(self):
        self.addCleanup(os.umask, os.umask(0o002))
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "old").write_text("x" * 10000)
            for path in Path(folder, "old"), Path(folder, "new"):
                self.stat("-o", str(path), "-r", "2", *FAULTS, "true")
                self.assertRegex(path.read_text(), r'\A\{"event":"page-faults:u".*\}\n\Z')
            self.assertEqual(Path(folder, "new").stat().st_mode & 0o777, 0o664)

    def test_the_descriptor_limit_is_raised_but_not_for_the_command(self):
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        for subcommand in ["stat", "-r", "2"], ["record", "--json"]:
            done = subprocess.run(
                [COMMAND, *subcommand, "-o", os.devnull, *FAULTS * 40, "sh", "-c", "ulimit -Sn"],
                capture_output=True, text=True,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, most)))
            self.assertEqual((done.returncode, set(done.stdout.split())), (0, {"32"}), done.stderr)

    def test_a_set_user_id_command_is_never_an_exact_zero(self):
        with tempfile.TemporaryDirectory(dir=BUILD) as folder:
            program = shutil.copy(shutil.which("true"), folder)
            # Only root can give a file away; for others, the program stays countable.
            os.chown(program, os.geteuid() or 65534, -1)
            os.chmod(program, 0o4755)
            line, = self.stat(*FAULTS, program)
        self.assertIn((line["state"], bool(line["count"])), [("never-ran", False), ("exact", True)])

    def test_a_hardware_event_counts_or_is_explained(self):
        if CHECKS["hardware-events"]["status"] == "ok":
            self.assertGreater(self.stat("-e", "instructions:u", "true")[0]["enabled_ns"], 0)
        else:
            self.refused(1, "no hardware counters", "-e", "instructions:u", "echo", "ran")


class OnTheMock(Stat):
    def test_it_says_that_it_simulates(self):
        done = p4pmu("stat", "--backend", "mock", "-e", "cycles", "sh", "-c", "echo a; exit 3")
        self.assertEqual((done.returncode, done.stdout), (3, "a\n"))
        self.assertRegex(done.stderr, r"(?s)1,000,000,000 +cycles.*counts are simulated")

    def test_it_is_a_pentium_4_on_a_mainstream_host(self):
        events = ("-e", "instr_retired:nbogusntag")
        self.assertEqual(self.stat("--backend", "mock", *events), self.stat(*MOCK, *events))

    def test_scaled_counts_match_those_of_a_run_for_each_pass(self):
        shared, apart = self.stat(*MOCK, *RIVALS), self.stat(*MOCK, "--rerun", *RIVALS)
        self.assertEqual([line["state"] for line in shared], ["scaled"] * 3)
        self.assertEqual([line["state"] for line in apart], ["exact"] * 3)
        for estimate, exact in zip(shared, apart):
            self.assertEqual(estimate["count"], exact["count"])
            self.assertEqual(2 * estimate["running_ns"], estimate["enabled_ns"])
            self.assertEqual(exact["count"], self.stat(*MOCK, "-e", exact["event"])[0]["count"])
        self.assertEqual(p4pmu("stat", *MOCK, "--rerun", *RIVALS, "echo").stdout, "\n\n")
        self.assertIn("(scaled from 50.00% of the time)", p4pmu("stat", *MOCK, *RIVALS).stderr)

    def test_intervals_add_up(self):
        lines = self.stat(*MOCK, "-I", "300", "-e", "cycles")
        self.assertEqual([line["count"] // 10**6 for line in lines], [300, 300, 300, 100])
        self.assertEqual(lines[-1]["time_ns"], 10**9)

    def test_a_stand_in_is_marked(self):
        line, = self.stat(*MOCK, "--reserve", "FSB_ESCR0", "--reserve", "FSB_ESCR1", "-e", "cycles")
        self.assertTrue(line["swapped"])

    def test_registers_are_reserved_in_a_list_too(self):
        self.assertTrue(self.stat(*MOCK, "--reserve", "FSB_ESCR0,FSB_ESCR1", "-e", "cycles")[0]
                        ["swapped"])

    def test_every_bad_event_is_reported(self):
        done = p4pmu("stat", *MOCK, "-e", "cycels", "-e", "cycles", "-e", "brnaches")
        self.assertEqual((done.returncode, done.stderr.count("did you mean")), (1, 2))

    def test_a_metric_shows_its_formula(self):
        first, second, metric = self.stat(*MOCK, "-M", "IPC")
        self.assertAlmostEqual(metric["value"], first["count"] / second["count"])
        self.assertIn(f"ipc = {metric['formula']}", p4pmu("stat", *MOCK, "-M", "ipc").stderr)
        self.refused(1, "did you mean ipc", *MOCK, "-M", "ipx")

    def test_csv_has_perfs_columns_and_quotes_what_it_must(self):
        for separator in ",", ":", ".":
            done = p4pmu("stat", *MOCK, "-o", "-", "-r", "2", "-x", separator, "-e", "cycles:u:k",
                         "-e", "instructions:u", "-M", "ipc")
            rows = list(csv.reader(done.stdout.splitlines(), delimiter=separator))
            self.assertEqual(rows[0][:2] + rows[0][3:], ["1000000000", "", "0.00%", "1000000000",
                                                         "100.00", "", "", "exact", ""])
            self.assertEqual(rows[1][2], "instructions:u")
            self.assertEqual({len(row) for row in rows}, {10})

    def test_an_event_file_as_an_editor_saves_it(self):
        done = p4pmu("stat", *MOCK, "--json", "-e", "branches", "-f", "-",
                     stdin=b"\xef\xbb\xbf# mine\r\n CYCLES \r\n\r\ninstructions:u\r\n")
        self.assertEqual([line["event"] for line in json_lines(done.stderr)],
                         ["branches", "cycles", "instructions:u"])


class Usage(Stat):
    def test_bad_usage(self):
        for words, arguments in (
                ("no events", ["-f", os.devnull, "true"]), ("nothing to measure", FAULTS),
                ("one of them", [*FAULTS, "-a", "-p", "1"]),
                ("follow a process", [*FAULTS, "--backend", "msr", "-p", "1"]),
                ("need a command", [*FAULTS, "-a", "-r", "2"]),
                ("-I shows", [*FAULTS, "-I", "10", "--rerun", "true"]),
                ("two formats", [*FAULTS, "-x,", "--json", "true"]),
                ("separator", [*FAULTS, "-x", "", "true"]),
                ("-r takes", [*FAULTS, "-r", "0", "true"]),
                ("perf, msr or mock", [*FAULTS, "--backend", "papi", "true"])):
            with self.subTest(arguments):
                self.refused(2, words, *arguments)

    def test_the_doctor_prints_each_check(self):
        done = p4pmu("doctor")
        self.assertEqual(done.returncode, 0)
        self.assertEqual([line.split()[0] for line in done.stdout.splitlines()], list(CHECKS))
        self.assertIn("watchdog", CHECKS)
        self.assertEqual(p4pmu("doctor", "now").returncode, 2)


if __name__ == "__main__":
    main()
