"""Count a known amount of work under random disturbances, on the host and in the guest.

Each run is a shell script drawn from the seed, the place and the run's number. It is *exact* if
every count is marked exact and is right, *flagged* if a count has another state or there is a
refusal with a reason, *wrong* if a count marked exact is not right, and *failed* after a hang or a
crash. The soak fails on a wrong or failed run, or if under 95% of undisturbed runs are exact.
"""

from __future__ import annotations

import argparse
import fcntl
import itertools
import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable, Iterator

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
import support  # noqa: E402

WORKLOAD = support.BUILD / "tests/soak/soak-workload"
CALL = "syscalls:sys_enter_sched_rr_get_interval"
HANG_SECONDS = 60
VERDICTS = ("exact", "flagged", "wrong", "failed")


@dataclass
class Place:
    name: str
    cpus: list[int]
    rates: dict[str, int]  # what a unit of work adds to each event
    runs: int  # unless a time is given
    controls: Iterable[int] = ()  # the registers that a killed msr user leaves set

    @property
    def is_guest(self) -> bool:
        return self.name != "host"


# The rates are those of docs/guest.md.
NETBURST = {"instructions:u": 0x20005, "branches:u": 0x4001E}
NETBURST_CONTROLS = [*range(0x360, 0x372), 0x3B8, 0x3B9, 0x3CC, 0x3CD]
PLACES = [
    Place("host", sorted(os.sched_getaffinity(0)), {CALL: 1}, 24),
    Place("p4", [0], NETBURST, 9, NETBURST_CONTROLS),
    Place("p4-ht", [0, 1], NETBURST, 9, NETBURST_CONTROLS),
    Place("knl", [0], {"instructions:u": 0xC0, "branches:u": 0xC4}, 9, [0x186, 0x187, 0x38D]),
]

# Whatever `launch` starts answers on descriptor 4: "ready PID PARENT", and later "ended STATUS".
# A pid is forgotten as its process ends, so that no signal can reach a stranger.
PRELUDE = """\
rm -f orders replies; mkfifo orders replies; exec 3<>orders 4<>replies
launch() { { "$@"; echo "ended $?" >&4; } & read -r reply pid parent <&4; [ $reply = ready ]; }
quietly() { "$@" >/dev/null 2>&1; }
over() { echo "status $pid"; exit; }
hear() { read -r reply pid parent <&4; [ $reply = "$1" ] || over; }
tell() { echo "$@" >&3; hear done; }
survived() { [ "$1" -lt 99 ] || echo "a rival ended with $1"; }
online() { echo $1 >/sys/devices/system/cpu/cpu1/online; }
finish() {
    for pid in $gate $rival0 $rival1; do kill -USR1 $pid; done
    echo end >&3; wait; restore; echo finished
}
trap finish EXIT
"""


class Run:
    """Draws one script, and keeps the total that its scope should have counted."""

    def __init__(self, seed: int, place: Place, number: int) -> None:
        self.seed, self.place, self.number = seed, place, number
        self.random = draw = random.Random(f"{seed} {place.name} {number}")
        self.workload = f"soak-workload {'tick' if place.is_guest else 'call'}"
        self.events = draw.sample(list(place.rates), draw.randint(1, len(place.rates)))
        self.backend = draw.choice(["perf", "perf", "msr"]) if place.is_guest else "perf"
        self.scope = draw.choice(["-a", "-C", "own cpus"] if self.backend == "msr" else
                                 ["command", "command", "-p", "-p", "-a", "-C", "own cpus",
                                  "own process", "own thread"])
        self.only_cpu = draw.choice(place.cpus) if self.scope == "-C" else None
        self.online = list(place.cpus)
        self.units = self.crew = 0
        self.rivals: dict[str, bool] = {}  # each one's variable, and whether it will be killed
        self.lines: list[str] = []
        kinds = ["threads", "forks", "signals", "perf rivals"]
        kinds += ["msr rivals"] * place.is_guest + ["hotplug"] * (place.name == "p4-ht")
        self.kinds = draw.sample(kinds, draw.randint(1, 3)) if number % 3 else []
        self.write()

    def __str__(self) -> str:
        return (f"--seed {self.seed} --place {self.place.name} --run {self.number} "
                f"({', '.join([self.scope, self.backend, *self.kinds])})")

    def add(self, line: str) -> None:
        self.lines.append(line)

    def job(self, who: str, times: int = 1) -> str:
        """The CPU and the units of some work, which counts if the scope covers it."""
        cpu, units = self.random.choice(self.online), self.random.randint(1, 1000 // times)
        covered = {"command": who != "bystander", "-p": who != "bystander",
                   "own process": who != "bystander", "own thread": who == "main",
                   "-C": cpu == self.only_cpu}.get(self.scope, True)
        self.units += covered * times * units
        return f"{cpu} {units}"

    def start_crew(self) -> None:
        self.crew = self.random.randint(2, 8 if self.place.is_guest else 400)
        self.add(f"tell crew {self.crew}")
        if self.random.random() < 0.8:
            pause = self.random.choice([5000, 20000] if self.place.is_guest else [0, 100, 500])
            self.add(f"tell churn {pause} {self.random.randint(0, 1)}")

    def threads(self) -> None:
        if not self.crew:
            return self.start_crew()
        self.add(f"tell release {self.job('thread', self.crew)}")
        self.crew = 0

    def forks(self) -> None:
        self.add(f"tell fork {self.job('child')}")

    def signals(self) -> None:
        """They arrive while the workload works."""
        target = self.random.choice(["$workload", "$measurer"])
        name = self.random.choice(["STOP", "STOP", "WINCH", "URG", "CHLD"])
        self.add(f"echo work {self.job('main')} >&3; kill -{name} {target}")
        if name == "STOP":
            self.add(f"sleep 0.02; kill -CONT {target}")
        self.add("hear done")

    def hotplug(self) -> None:
        self.online = [0] if 1 in self.online else [0, 1]
        self.add(f"online {len(self.online) - 1}")

    def perf_rivals(self) -> None:
        period = self.random.choice([100003, 1000003, 1 << 32])
        tool = self.random.choice([
            "perf stat", f"perf record -B -N --synth=no --no-bpf-event -o /dev/null -c {period}",
            "p4pmu stat", f"p4pmu record --json -c {period}"])
        self.rival(tool + self.random.choice(["", " -a"]), killed=False)

    def msr_rivals(self) -> None:
        self.rival("p4pmu stat --backend msr -a", killed=self.random.random() < 0.4)

    def rival(self, tool: str, killed: bool) -> None:
        """End one, or start one that measures some work of its own and may stay for a while."""
        name = self.random.choice(["rival0", "rival1"])
        if name in self.rivals:
            return self.end_rival(name)
        self.rivals[name] = killed
        event, job = self.random.choice(list(self.place.rates)), self.job("bystander")
        # A rival that is refused does not run its command, but the total includes that work.
        self.add(f"if launch quietly {tool} -e {event} -- {self.workload} hold {job}; "
                 f"then {name}=$pid {name}_tool=$parent; "
                 f"else survived $pid; {self.workload} work {job}; fi")
        if self.random.random() < 0.4:
            self.end_rival(name)

    def end_rival(self, name: str) -> None:
        end = (f"kill -KILL ${name}_tool; hear ended; kill -USR1 ${name}" if self.rivals.pop(name)
               else f"kill -USR1 ${name}; hear ended; survived $pid")
        self.add(f'if [ "${name}" ]; then {end}; {name}=; fi')

    def disturb(self, kind: str) -> None:
        getattr(self, kind.replace(" ", "_"))()

    def attach(self) -> None:
        events = ",".join(self.events)
        stat = f"p4pmu stat --json --backend {self.backend} -e {events}"
        if self.scope == "command":
            self.add(f"launch {stat} -- {self.workload} || over; workload=$pid measurer=$parent")
            return
        self.add(f"launch {self.workload} || over; workload=$pid measurer=$pid")
        if "threads" in self.kinds:
            self.start_crew()
        if self.scope.startswith("own"):
            # A p4pmu_scope_kind and its flags.
            scope = {"own thread": "0 0", "own process": "1 1", "own cpus": "2 0"}[self.scope]
            self.add(f"tell open {scope} {int(self.backend == 'msr')} {events}")
        else:
            scope = {"-p": "-p $workload", "-a": "-a", "-C": f"-C {self.only_cpu}"}[self.scope]
            self.add(f"launch {stat} {scope} -- {self.workload} hold || over; "
                     "gate=$pid measurer=$parent")
        # Keep the threads that were born during the attach, so that they get to work.
        if self.crew and self.random.random() < 0.7:
            self.add("tell settle")

    def read(self) -> None:
        self.add(f"echo units {self.units}" + "; tell read" * self.scope.startswith("own"))

    def write(self) -> None:
        for kind in self.kinds:
            if kind in ("hotplug", "perf rivals", "msr rivals") and self.random.random() < 0.4:
                self.disturb(kind)
        self.attach()
        self.units = 0  # what rivals did before is not counted
        steps = ["work"] * self.random.randint(1, 3) + ["read"] * self.scope.startswith("own")
        steps += [kind for kind in self.kinds for _ in range(self.random.randint(1, 2))]
        self.random.shuffle(steps)
        for step in steps:
            self.disturb(step)
        if 1 not in self.online and "hotplug" in self.kinds:
            self.hotplug()
        if self.crew:
            self.threads()
        self.work()
        self.read()
        self.add("echo end >&3" if self.scope == "command" or self.scope.startswith("own")
                 else "kill -USR1 $gate; gate=")
        self.add("hear ended; over")

    def work(self) -> None:
        self.add(f"tell work {self.job('main')}")

    def script(self) -> str:
        restore = [":"] + ["online 1"] * ("hotplug" in self.kinds)
        if "msr rivals" in self.kinds:
            restore.append("msr " + " ".join(f"{address:x}=0" for address in self.place.controls))
        return "\n".join([f"restore() {{ {'; '.join(restore)}; }}", *self.lines, ""])

    def judge(self, output: str) -> tuple[str, str]:
        """The verdict, and what it rests on."""
        units, states = 0, []
        rates = itertools.cycle(self.place.rates[event] for event in self.events)
        for line in output.splitlines():
            if line.startswith("units "):
                units = int(line.split()[1])
            elif line.startswith("{"):
                count, right = json.loads(line), units * next(rates)
                states.append(count["state"])
                if count["state"] == "exact" and count["count"] != right:
                    return "wrong", f"{count['count']} for {right} ({count['count'] - right:+})"
        status = re.findall(r"^status (\d+)$", output, re.MULTILINE)
        if not output.endswith("finished\n"):
            return "failed", "it hung"
        if "a rival ended" in output:
            return "failed", "a rival crashed"
        if status == ["1"] and (reason := re.search(r"^p4pmu.*: (?!note).+", output, re.MULTILINE)):
            return "flagged", reason[0]
        if status != ["0"] or not states or len(states) % len(self.events):
            return "failed", "it ended with neither counts nor a reason"
        return "exact" if set(states) == {"exact"} else "flagged", " ".join(sorted(set(states)))


def on_host(runs: Iterable[Run], seconds: float | None) -> Iterator[tuple[Run, str]]:
    prefix = support.tracefs_prefix(CALL)
    # Two soaks at once would count each other's calls.
    lock = os.open(support.TRACEFS, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    deadline = time.monotonic() + (seconds or float("inf"))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "p4pmu").symlink_to(Path(support.COMMAND).resolve())
        Path(folder, WORKLOAD.name).symlink_to(WORKLOAD.resolve())
        environment = {**os.environ, "PATH": f"{folder}:{os.environ['PATH']}"}
        for run in itertools.takewhile(lambda _: time.monotonic() < deadline, runs):
            with subprocess.Popen([*prefix, "sh", "-c", PRELUDE + run.script()], cwd=folder,
                                  env=environment, text=True, start_new_session=True,
                                  stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as shell:
                try:
                    output = shell.communicate(timeout=HANG_SECONDS)[0]
                except BaseException as error:
                    os.killpg(shell.pid, signal.SIGKILL)
                    if not isinstance(error, subprocess.TimeoutExpired):
                        raise
                    output = shell.communicate()[0]
            yield run, output
    os.close(lock)


def in_guest(runs: list[Run], seconds: float | None) -> Iterator[tuple[Run, str]]:
    """One boot. A hang ends it, since what is left would disturb the later runs."""
    # Registers are slow here: multiplexing at Linux's usual rate would leave no time for work.
    batch = "echo 200 >/sys/devices/cpu/perf_event_mux_interval_ms\n"
    batch += f"cat >prelude <<'END'\n{PRELUDE}END\n"
    for run in runs:
        batch += (f"cat prelude - >script <<'END'\n{run.script()}END\n"
                  f"timeout -s KILL {HANG_SECONDS} sh script >output 2>&1 </dev/null; hung=$?\n"
                  'echo "<<<"; cat output; echo ">>>"; [ $hung -lt 128 ] || exit 0\n')
        if seconds:
            batch += f'read now _ </proc/uptime; [ "${{now%.*}}" -lt {seconds:.0f} ] || exit 0\n'
    programs = [support.COMMAND, WORKLOAD]
    programs += [shutil.which("perf")] * ("quietly perf" in batch)
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(batch)
        file.flush()
        done = subprocess.run(
            [support.SOURCE / "tests/guest/run", f"--cpu={runs[0].place.name}",
             f"--timeout={(seconds or 0) + 300}", f"--stdin={file.name}",
             *(f"--add={program}" for program in programs), "sh /stdin"],
            capture_output=True, text=True)
    if done.returncode == 77:
        support.missing(done.stderr.strip().removeprefix("missing prerequisite: "))
    outputs = re.findall(r"<<<\n(.*?)>>>\n", done.stdout, re.DOTALL)
    if done.returncode or not outputs:
        outputs.append(done.stderr)
    return zip(runs, outputs)


def soak(place: Place, arguments: argparse.Namespace, seconds: float | None) -> bool:
    """Print the place's tally, and return whether it passes."""
    if not shutil.which("perf"):
        support.missing("linux-perf")
    # A timed soak is given more runs than it can finish.
    count = int(seconds * (20 if place.is_guest else 1000)) + 1 if seconds else place.runs
    runs = (Run(arguments.seed, place, number) for number in arguments.run or range(count))
    tally: dict[bool, Counter[str]] = {False: Counter(), True: Counter()}
    for run, output in in_guest(list(runs), seconds) if place.is_guest else on_host(runs, seconds):
        verdict, reason = run.judge(output)
        tally[bool(run.kinds)][verdict] += 1
        acceptable = ("exact", "flagged") if run.kinds else ("exact",)
        if arguments.run or verdict not in acceptable:
            print(f"{verdict}: {run}: {reason}", flush=True)
        if arguments.run or verdict == "failed":
            print(run.script() + output)
    for disturbed, counts in tally.items():
        print(f"{place.name:6} {'disturbed' if disturbed else 'undisturbed':12} "
              f"runs {sum(counts.values()):5}",
              *(f"{verdict} {counts[verdict]:4}" for verdict in VERDICTS), sep="  ", flush=True)
    return (not any(counts["wrong"] or counts["failed"] for counts in tally.values())
            and 100 * tally[False]["exact"] >= 95 * sum(tally[False].values()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float,
                        help="share this time among the places, instead of making a few runs")
    parser.add_argument("--place", choices=["guest", *(place.name for place in PLACES)])
    parser.add_argument("--run", type=int, action="append", metavar="NUMBER",
                        help="make only this run, and show its script and output")
    arguments = parser.parse_args()
    if not WORKLOAD.is_file():
        parser.error(f"{WORKLOAD} is not built; build it, or set P4PMU_BUILD")
    places = [place for place in PLACES
              if arguments.place in (None, place.name, place.is_guest and "guest")]
    if not arguments.seconds and len(places) > 1:
        # A boot takes seconds, so the short soak makes one, of the model where most can go wrong.
        places = [place for place in places if place.name in ("host", "p4-ht")]
    seconds = arguments.seconds and arguments.seconds / len(places)
    passed, skipped = True, False
    for place in places:
        try:
            passed &= soak(place, arguments, seconds)
        except unittest.SkipTest as reason:
            print(f"{place.name}: {reason}")
            skipped = True
    return 1 if not passed else 77 if skipped else 0


if __name__ == "__main__":
    sys.exit(main())
