"""Reads the advice out of a message, follows it once, and expects the run to succeed."""

from __future__ import annotations

import re
import tempfile
from pathlib import Path

import support
from boot import Boot

# The guest's side. `try` runs a need as a user. `follow` then takes each cure from the message in
# turn, and prints "cure TEXT: STATUS".
SHELL = r"""
NOBODY='--reuid 65534 --regid 65534 --clear-groups'
as() {
    user=$1; shift
    case $user in
    none) util-setpriv $NOBODY "$@";;
    owner) util-setpriv --reuid 1000 --regid 1000 --clear-groups "$@";;
    namespace) util-setpriv $NOBODY unshare -r "$@";;
    *) util-setpriv $NOBODY --inh-caps +$user --ambient-caps +$user "$@";;
    esac
}
level() { echo $1 >/proc/sys/kernel/perf_event_paranoid; }
obey() {
    case $1 in
    *'run sysctl '*) words=${1#*run sysctl }; words=${words%%;*}
        sysctl -qw ${words%% as root*};;
    esac
    case $1 in
    *'run mount '*) words=${1#*run mount }; words=${words%%;*}; words=${words%% as root*}
        mount ${words/GROUP/65534};;
    esac
}
follow() {
    level $2; who=$1 modes=
    obey "$4"
    case $4 in
    *'add :u'*) modes=:u;;
    *'run with CAP_PERFMON'*) who=perfmon;;
    *'run with CAP_SYS_ADMIN'*) who=sys_admin;;
    *"run as the task's owner"*) who=owner;;
    esac
    as $who p4pmu ${3/@/$modes} >/dev/null 2>&1
    echo "cure $4: $?"
}
try() {
    level $2
    said=$(as $1 p4pmu ${3/@/} 2>&1 >/dev/null) && return
    echo "said $said"
    cures="${said#*; }, or "
    while [ "$cures" ]; do
        follow $1 $2 "$3" "${cures%%, or *}"
        cures=${cures#*, or }
    done
}
"""
USERS = ("none", "perfmon", "sys_admin", "namespace")
LEVELS = (3, 2, 1, 0)
# A command, in which @ is the place for :u, and the highest level at which anyone may run it.
NEEDS = {
    "user": ("stat -e faults:u -- true", 2),
    "kernel": ("stat -e faults@ -- true", 1),
    "hardware": ("stat -e branches@ -- true", 1),
    "cpus": ("stat -a -e branches@ -- true", 0),
    "task": ("stat -p $(cat task) -e faults@ -- true", -2),
    "tracepoint": ("stat -e sched:sched_switch@ -- true", 1),
    "branches": ("record --json -m 1 -j any,k -c 99999 -e r00c4:u -- true", 1),
}
CHECKS = {"software-events": 2, "kernel-mode": 1, "whole-cpus": 0}


def allowed(user: str, level: int, highest: int) -> bool:
    return user == "sys_admin" or (user == "perfmon" and level < 3) or level <= highest


class Cures(Boot):
    """A boot with the functions of SHELL."""

    changes_user = True

    @classmethod
    def setUpClass(cls) -> None:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "cures.sh").write_text(SHELL)
            cls.options = [*cls.options, *(f"--add={file}" for file in Path(folder).iterdir())]
            cls.steps = {name: f". ./cures.sh; {step}" for name, step in cls.steps.items()}
            super().setUpClass()

    def assert_cured(self, step: str) -> str:
        """Returns the message, all of whose cures worked."""
        text = self.output(step)
        self.assertEqual(set(re.findall(r"^cure .*: (\d+)$", text, re.MULTILINE)), {"0"}, text)
        return text.partition("\ncure ")[0]


class Permissions(Cures):
    options = ["--cpu=knl", "--timeout=900"]
    steps = {
        "prepare": "mount -t tracefs -o mode=750,gid=65534 nodev /sys/kernel/tracing; "
                   "util-setpriv --reuid 1000 --regid 1000 --clear-groups sleep 9999 "
                   ">/dev/null 2>&1 & echo $! >task",
        **{f"{user} {level} {need}": f'try {user} {level} "{command}"'
           for user in USERS for level in LEVELS for need, (command, _) in NEEDS.items()},
        **{f"{user} {level} doctor": f"level {level}; as {user} p4pmu doctor --json; true"
           for user in USERS for level in LEVELS},
        "sampled": 'try none 2 "record --json -m 1 -e sched:sched_switch -- true"',
        "stronger": 'as perfmon sh -c "sleep 9999 >/dev/null 2>&1 & echo \\$!" >strong; '
                    'try none 1 "stat -p $(cat strong) -e faults -- true"',
        "stop": "kill $(cat task strong)",
    }

    def assert_true_cause(self, said: str, user: str, level: int) -> None:
        self.assertNotIn("lockdown", said)
        self.assertEqual("CAP_SYS_ADMIN" in said, level == 3, said)
        self.assertEqual("CAP_PERFMON" in said, level < 3, said)
        self.assertEqual("user namespace" in said, user == "namespace", said)

    def test_each_cure_of_a_denial_works_at_once(self):
        for user in USERS:
            for level in LEVELS:
                for need, (_, highest) in NEEDS.items():
                    with self.subTest(step := f"{user} {level} {need}"):
                        if allowed(user, level, highest):
                            self.assertEqual(self.output(step), "")
                        else:
                            self.assert_true_cause(self.assert_cured(step), user, level)

    def test_user_mode_is_offered_only_where_it_is_enough(self):
        self.assertEqual([step for step, (text, _) in self.results.items()
                          if "cure add :u" in text],
                         [f"{user} 2 {need}" for user in ("none", "namespace")
                          for need in ("kernel", "hardware")])

    def test_the_doctor_agrees_with_the_kernel(self):
        for user in USERS:
            for level in LEVELS:
                with self.subTest(step := f"{user} {level} doctor"):
                    found = {line["check"]: line for line in self.objects(step)}
                    self.assertEqual("does not apply" in found["privilege"]["detail"],
                                     allowed(user, level, -2))
                    for check, highest in CHECKS.items():
                        said = found[check]["detail"]
                        self.assertEqual(found[check]["status"] == "ok",
                                         allowed(user, level, highest), said)
                        if not allowed(user, level, highest):
                            self.assert_true_cause(said, user, level)
                            self.assertIn(f"paranoid={2 if user == 'perfmon' else highest} ", said)

    def test_sampling_a_tracepoint_needs_no_more_than_counting_it(self):
        self.assertIn("paranoid=1", self.assert_cured("sampled"))

    def test_a_task_with_more_privilege_is_not_blamed_on_its_owner(self):
        self.assertNotIn("owner", self.assert_cured("stronger"))


TRACE = "p4pmu stat -e sched:sched_switch -- true"
CLOCK = "p4pmu record --json -e cpu-clock:u"
MANY = f"p4pmu stat -e {','.join(['faults'] * 40)} -- true"
CYCLES = "p4pmu stat -e '{cycles:u,global_power_events:RUNNING:k}' -- true"


def cure(command: str, action: str) -> str:
    """`command` must fail with a message, which `action` finds in $said, and then succeed."""
    return (f'said=$({command} 2>&1 >/dev/null) && exit 1; echo "$said"; {action}; '
            f'{command} >/dev/null 2>&1; echo "cure it: $?"')


def tracefs(user: str, mounted: bool) -> str:
    return ("level 3; umount /sys/kernel/tracing 2>/dev/null; "
            "mount -t tracefs -o mode=700,gid=0 nodev /sys/kernel/tracing; "
            + ("" if mounted else "umount /sys/kernel/tracing; ")
            + cure(f"as {user} {TRACE}", 'obey "$said"'))


class Limits(Cures):
    options = ["--cpu=p4", "--watchdog"]
    steps = {
        "root mounts": cure(TRACE, 'obey "$said"'),
        **{f"{user} {mounted}": tracefs(user, mounted)
           for user in USERS for mounted in (False, True)},
        "descriptors": "ulimit -n 30; " + cure(MANY, "ulimit -n 100"),
        "locked": "level 2; ulimit -l 0; " + cure(
            f"as none {CLOCK} -m 2M -- true", "sysctl -qw kernel.perf_event_mlock_kb=4096"),
        "ulimit -l": "level 2; ulimit -l 0; " + cure(
            f"as none {CLOCK} -m 8M -- true", "ulimit -l 16384"),
        "watchdog": cure(CYCLES, "sysctl -qw $(echo $said | grep -o 'kernel.nmi_watchdog=[0-9]')"),
        "msr": "rmmod msr; " + cure("p4pmu stat --backend msr -C 0 -e instructions -- true",
                                    "insmod /msr.ko"),
        "rate": cure(f"{CLOCK} -F 100001 -- true", 'obey "$said"'),
    }

    def test_the_mount_lets_this_user_count_a_tracepoint(self):
        self.assertIn("not mounted", self.assert_cured("root mounts"))
        for user in USERS:
            self.assertIn("not mounted", self.assert_cured(f"{user} False"))
            self.assertIn("may not read", self.assert_cured(f"{user} True"))

    def test_raising_the_limit_that_is_named_is_enough(self):
        for step, name in {"descriptors": "ulimit -n", "locked": "kernel.perf_event_mlock_kb",
                           "ulimit -l": "ulimit -l", "rate": "max_sample_rate=100001"}.items():
            with self.subTest(step):
                self.assertIn(name, self.assert_cured(step))

    def test_the_watchdog_gives_its_counter_up(self):
        self.assertIn("nmi_watchdog=0", self.assert_cured("watchdog"))

    def test_loading_the_driver_brings_the_msr_device(self):
        self.assertIn("modprobe msr", self.assert_cured("msr"))


if __name__ == "__main__":
    support.main()
