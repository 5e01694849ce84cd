"""What `stat` and `record` do to earlier results and to their inputs."""

import contextlib
import os
import resource
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import COMMAND, json_lines, main, missing, p4pmu

STAT = "stat --json -e page-faults:u"
RECORD = "record -c 1 -e page-faults:u"
WRITERS = (STAT, STAT + " -I 10", RECORD, RECORD + " --json")


def shell(line, **options):
    """Run `p4pmu LINE`, with the shell's redirections."""
    return subprocess.run(["sh", "-c", f'exec "$0" {line}', COMMAND], capture_output=True,
                          text=True, timeout=120, **options)


class InFolder(unittest.TestCase):
    def setUp(self):
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))
        done = p4pmu(*STAT.split(), "true")
        if "perf_event_" in done.stderr:
            missing(done.stderr)
        self.old = Path("old")
        self.old.write_text("earlier")

    def ends(self, status, line, **options):
        done = shell(line, **options)
        self.assertEqual(done.returncode, status, f"{line}: {done.stderr}")
        return done


class ClosedDescriptors(InFolder):
    CLOSINGS = ("<&-", ">&-", "2>&-", "<&- >&-", "<&- 2>&-", ">&- 2>&-", "<&- >&- 2>&-")

    def test_no_message_lands_in_an_earlier_result(self):
        for writer in STAT, RECORD:
            for closing in self.CLOSINGS:
                self.ends(127, f"{writer} -o old -- /no/such {closing}")
                self.assertEqual(self.old.read_text(), "earlier")

    def test_no_message_starts_the_command(self):
        for writer in STAT, RECORD + " --json":
            for closing in self.CLOSINGS:
                self.ends(1, f"{writer} -C 4000 -- touch ran {closing}")
                self.assertEqual(os.listdir(), ["old"])

    def test_results_for_a_closed_descriptor_are_an_error(self):
        self.ends(1, f"{STAT} true 2>&-")
        for line in f"{STAT} -o - true", f"{STAT} -o /dev/stdout true", f"{RECORD} --json true":
            self.assertIn("cannot write", self.ends(1, line + " >&-").stderr)
        self.assertIn("cannot read", self.ends(1, f"{STAT} -f - true <&-").stderr)

    def test_the_command_finds_them_closed(self):
        probe = "for n in 0 1 2; do [ -e /proc/$$/fd/$n ] && exit 9; done; exit 0"
        self.ends(0, f"{STAT} -o old sh -c '{probe}' <&- >&- 2>&-")
        self.assertEqual(len(json_lines(self.old.read_text())), 1)


class Inputs(InFolder):
    def test_a_file_of_events_is_refused_as_the_output(self):
        for text in "minor-faults:u\n", "# none yet\n":
            Path("ev").write_text(text)
            os.symlink("ev", "soft")
            os.link("ev", "hard")
            for options in ("-f ev -o ev", "-o ./ev -f ev", "-f ev -o soft", "-f soft -o hard",
                            "-f - -o ev <ev", "-f /dev/stdin -o hard <ev"):
                self.assertIn("would overwrite", self.ends(2, f"{STAT} {options} true").stderr)
                self.assertEqual(Path("ev").read_text(), text)
            os.remove("soft")
            os.remove("hard")

    def test_the_command_and_its_input_are_refused_as_the_output(self):
        self.old.write_text("#!/bin/sh\n")
        self.old.chmod(0o755)
        path = {**os.environ, "PATH": f"{os.environ['PATH']}:{os.getcwd()}"}
        for writer in STAT, RECORD:
            for command in "./old", "old", "cat <old":
                self.assertIn("would overwrite",
                              self.ends(2, f"{writer} -o old {command}", env=path).stderr)
                self.assertEqual(self.old.read_text(), "#!/bin/sh\n")

    def test_a_device_may_be_both_and_a_file_may_have_the_commands_name(self):
        self.ends(0, f"{STAT} -f /dev/null -o /dev/null true </dev/null")
        self.old.rename("true")
        self.ends(0, f"{STAT} -o true true")


class EarlierResults(InFolder):
    def test_a_write_error_puts_it_back(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))

        for writer in WRITERS:
            done = self.ends(1, f"{writer} -o old true", preexec_fn=limit)
            self.assertEqual(self.old.read_text(), "earlier")
            partial, = set(os.listdir()) - {"old"}
            self.assertRegex(done.stderr, rf"(?s)File too large.*kept in old.*{partial}")
            self.assertEqual(os.path.getsize(partial), 50)
            os.remove(partial)

    def test_a_second_run_that_fails_keeps_it(self):
        for name in "old", "new":
            Path("once").write_text("#!/bin/sh\nrm once\n")
            Path("once").chmod(0o755)
            self.ends(127, f"{STAT} -r 2 -o {name} ./once")
            self.assertEqual((os.listdir(), self.old.read_text()), (["old"], "earlier"))

    def test_a_killed_count_keeps_it(self):
        self.ends(-signal.SIGKILL, f"{STAT} -o old sh -c 'sleep 0.1; kill -KILL $PPID'")
        self.assertEqual((os.listdir(), self.old.read_text()), (["old"], "earlier"))

    def test_a_killed_recording_leaves_both_results(self):
        script = "until grep -q PERFILE2 old 2>&-; do sleep 0.01; done; kill -KILL $PPID"
        self.ends(-signal.SIGKILL, f"{RECORD} -o old sh -c '{script}'")
        earlier, = Path().glob("old.old-*")
        self.assertEqual(earlier.read_text(), "earlier")
        self.assertEqual(self.old.read_bytes()[:8], b"PERFILE2")

    def test_a_new_result_takes_its_place_owner_and_permissions(self):
        owner = os.geteuid() or 65534
        os.chown("old", owner, -1)
        self.old.chmod(0o640)
        os.symlink("old", "link")
        for writer in WRITERS:
            self.old.write_text("earlier")
            self.ends(0, f"{writer} -o link true")
            self.assertIn(b"page-faults:u", self.old.read_bytes())
            self.assertEqual(sorted(os.listdir()), ["link", "old"])
            status = self.old.stat()
            self.assertEqual((status.st_uid, status.st_mode & 0o777), (owner, 0o640))

    def test_other_names_and_descriptors_of_the_file_see_the_new_result(self):
        with self.old.open("r+") as held:
            self.ends(0, f"{STAT} -o /dev/fd/{held.fileno()} true", pass_fds=[held.fileno()])
            self.assertEqual(len(json_lines(held.read())), 1)
        self.old.write_text("earlier" * 1000)
        os.link("old", "hard")
        self.ends(0, f"{STAT} -o old true")
        self.assertRegex(Path("hard").read_text(), r"\A\{.*\}\n\Z")


if __name__ == "__main__":
    main()
