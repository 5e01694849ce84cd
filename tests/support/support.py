"""What the tests of the command share."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import unittest
from pathlib import Path
from typing import Any, NoReturn

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("P4PMU_BUILD", SOURCE / "build"))
COMMAND = os.environ.get("P4PMU", str(BUILD / "p4pmu"))
TRACEFS = "/sys/kernel/tracing"


def p4pmu(*arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[str]:
    """Run the command. Its output must be UTF-8."""
    done = subprocess.run([COMMAND, *arguments], input=stdin, capture_output=True, timeout=120)
    return subprocess.CompletedProcess(
        done.args, done.returncode, done.stdout.decode(), done.stderr.decode())


def output(*command: str | Path, cwd: Path | None = None) -> str:
    """Run a program that must succeed."""
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        raise AssertionError(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def json_lines(text: str) -> list[Any]:
    """The objects among lines of output, which may be mixed with messages."""
    return [json.loads(line) for line in text.split("\n") if line.startswith("{")]


def missing(what: str) -> NoReturn:
    """A missing prerequisite is a visible skip, and under CI a failure."""
    if os.environ.get("CI"):
        raise AssertionError(f"missing prerequisite: {what}")
    raise unittest.SkipTest(f"missing prerequisite: {what}")


def tracefs_prefix(tracepoint: str) -> list[str]:
    """What to put before a command so that it sees tracefs, without mounting it for others."""
    private = ["unshare", "--mount", "sh", "-c", f'mount -t tracefs nodev {TRACEFS} && "$@"', "sh"]
    for prefix in ([], private):
        probe = [*prefix, "env", "perf", "stat", "-a", "-e", tracepoint, "true"]
        if not subprocess.run(probe, capture_output=True).returncode:
            return prefix
    missing(f"perf, and the right to count {tracepoint} on whole CPUs")


def main() -> NoReturn:
    """Run the calling module's tests. Meson shows status 77 as a skip."""
    result = unittest.main(exit=False, verbosity=2).result
    sys.exit(1 if not result.wasSuccessful() else 77 if result.skipped else 0)
