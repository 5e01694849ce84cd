"""One boot of the guest for each class of tests."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import support

RUN = os.environ.get("P4PMU_GUEST_RUN", str(Path(__file__).with_name("run")))
SELFTEST = support.BUILD / "tests/guest/p4pmu-on-simulated-loops"


class Boot(unittest.TestCase):
    """Runs the shell commands of `steps` in order; the tests then judge what they printed."""

    options: list[str] = []
    steps: dict[str, str] = {}
    stdin = ""
    changes_user = False  # with util-setpriv, as BusyBox's setpriv cannot
    results: dict[str, tuple[str, int]]
    trace: str

    @classmethod
    def setUpClass(cls) -> None:
        script = "".join(f'echo "<<{name}"; ({command}\n); echo ">>$?"\n'
                         for name, command in cls.steps.items())
        # With its libraries, perf is most of an image, so it comes only where a step runs it.
        perf = re.search(r"\bperf [a-z]", "\n".join(cls.steps.values())) and shutil.which("perf")
        programs = [f"--add={path}" for path in (support.COMMAND, perf) if path]
        with tempfile.TemporaryDirectory() as folder:
            stdin, trace = Path(folder, "stdin"), Path(folder, "trace")
            stdin.write_text(cls.stdin)
            if cls.changes_user:
                setpriv = shutil.which("setpriv") or support.missing("util-linux")
                programs.append(f"--add={shutil.copy(setpriv, Path(folder, 'util-setpriv'))}")
            done = subprocess.run(
                [RUN, *cls.options, *programs, f"--stdin={stdin}", f"--trace={trace}", script],
                capture_output=True, text=True)
            if done.returncode == 77:
                support.missing(done.stderr.strip().removeprefix("missing prerequisite: "))
            if done.returncode:
                raise AssertionError(done.stdout + done.stderr)
            cls.trace = trace.read_text()
        print(done.stdout[:20000])
        cls.results = {name: (text, int(status)) for name, text, status
                       in re.findall(r"<<(.*?)\n(.*?)>>(\d+)\n", done.stdout, re.DOTALL)}

    def output(self, step: str, status: int = 0) -> str:
        text, actual = self.results[step]
        self.assertEqual(actual, status, text)
        return text

    def objects(self, step: str) -> list[Any]:
        return support.json_lines(self.output(step))

    def assert_exact(self, step: str, *counts: int) -> None:
        self.assertEqual([(line["count"], line["state"]) for line in self.objects(step)],
                         [(count, "exact") for count in counts], self.output(step))

    def checks(self, step: str, status: int = 0) -> dict[str, str]:
        """The result of each check of a self-test, with its answer if it has one."""
        return {line["check"]: ": ".join(filter(None, (line["result"], line["answer"])))
                for line in support.json_lines(self.output(step, status)) if "check" in line}

    def need_perf(self) -> None:
        if not shutil.which("perf"):
            support.missing("linux-perf")

    def perf_counts(self, step: str) -> list[int]:
        """The counts that `perf stat -x,` printed."""
        self.need_perf()
        return [int(count) for count in re.findall(r"^(\d+),", self.output(step), re.MULTILINE)]

    def assert_restored(self, before: str, after: str) -> None:
        self.assertIn("=", self.output(before))
        self.assertEqual(self.output(before), self.output(after))
        self.assertEqual(re.findall(r".*FAULT", self.trace), [])


def shell(*commands: str) -> str:
    return f"sh -c '{'; '.join(commands)}'"


def stat(events: str, command: str, *options: str) -> str:
    return f"p4pmu stat --json {' '.join(options)} -e '{events}' -- {command}"


def msr_stat(events: str, command: str, cpu: int = 0) -> str:
    return stat(events, f"taskset {1 << cpu} {command}", f"--backend msr -C {cpu}")


def selftest(arguments: str, faults: int = 0) -> str:
    """The boot must add SELFTEST. The faults are those of loops.py."""
    return f"FAULTS={faults:d} {SELFTEST.name} selftest --json {arguments}"


def encoded(*arguments: str, stdin: str = "") -> list[Any]:
    """What `p4pmu encode` says on the host."""
    done = support.p4pmu("encode", "--json", *arguments, stdin=stdin.encode())
    return [json.loads(line) for line in done.stdout.splitlines()]
