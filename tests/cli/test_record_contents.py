"""What `p4pmu record` puts in and between its samples, on the real kernel and as perf reads it."""

import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

import support
from recorder import EVERY_FAULT, WORKLOAD, Recorder
from support import COMMAND, json_lines

FRAMELESS = str(support.BUILD / "tests/cli/frameless-workload")
# What meson.build tells the linker.
BUILD_ID = "0123456789abcdef0123456789abcdef01234567"
EXEC, SEEK, RETURN = "sched:sched_process_exec", "syscalls:sys_enter_lseek", "raw_syscalls:sys_exit"
SEEKS = """import os
fd = os.open("/dev/null", os.O_RDONLY)
for offset in range(7001, 7006):
    os.lseek(fd, offset, 0)
"""


class Stacks(Recorder):
    def walks(self):
        """How many samples in touch_pages() show that work() called it."""
        return len(re.findall(r" touch_pages\S*\n.* work\n", self.perf("script", "-F", "ip,sym")))

    def test_perf_unwinds_a_program_without_frame_pointers(self):
        self.record("--call-graph", "dwarf", *EVERY_FAULT, "--", FRAMELESS, "50")
        self.assertEqual(self.walks(), 50)
        self.assertRegex(self.perf("report", "--stdio", "--no-children", "-g", "folded,0,caller"),
                         r";work;touch_pages")

    def test_frame_pointers_serve_only_a_program_that_has_them(self):
        self.record("--call-graph", "fp", *EVERY_FAULT, "--", WORKLOAD, "50")
        self.assertEqual(self.walks(), 50)
        # Other processors may keep a chain of frames whatever the compiler is told.
        if platform.machine() == "x86_64":
            self.record("--call-graph", "fp", *EVERY_FAULT, "--", FRAMELESS, "50")
            self.assertEqual(self.walks(), 0)

    def test_perf_unwinds_a_process_that_was_running_already(self):
        workload = self.start(FRAMELESS, "50", "wait")
        workload.stdout.readline()
        recorder = self.start(COMMAND, "record", "--call-graph=dwarf,1024", *EVERY_FAULT, "-p",
                              str(workload.pid))
        self.wait_for_file(0)
        workload.communicate("\n")
        self.assertEqual(recorder.wait(60), 0)
        self.assertEqual(self.walks(), 50)

    def test_each_event_may_have_a_call_graph_of_its_own(self):
        self.record("-g", "-c", "1", "-e", "page-faults/call-graph=dwarf,stack-size=1024/u", "-e",
                    "minor-faults/call-graph=no/u", "--", FRAMELESS, "50")
        self.assertEqual(self.walks(), 50)

    def test_json_has_the_stack_the_registers_and_the_costs(self):
        done = self.record("--json", "--call-graph", "dwarf,60", "-W", "--sample-mem-info",
                           *EVERY_FAULT, "--", "true")
        samples = json_lines(done.stdout)
        self.assertEqual(max(len(bytes.fromhex(sample["stack"])) for sample in samples), 64)
        for sample in samples:
            self.assertIn(sample["ip"], sample["registers"].values())
            self.assertEqual((sample["weight"], sample["weight2"], sample["weight3"]), (0, 0, 0))
            self.assertTrue(int(sample["data_source"], 16) & 1, "PERF_MEM_OP_NA")
            self.assertNotIn("address", sample)

    def test_a_buffer_that_holds_no_stack_is_refused(self):
        done = self.record("--call-graph", "dwarf,65528", "-m", "32K", *EVERY_FAULT, "--", "true",
                           status=1)
        self.assertIn("larger buffers or less stack", done.stderr)


class Switches(Recorder):
    def test_each_sleep_is_a_switch_out_and_in(self):
        sleeper = (sys.executable, "-S", "-c", "import time\nfor _ in range(5): time.sleep(0.02)")
        options = ("--switch-events", "-e", "dummy:u", "--", *sleeper)
        lines = sorted(json_lines(self.record("--json", *options).stdout),
                       key=lambda line: line["time_ns"])
        self.assertRegex("".join(line["switch"] for line in lines), "^(outin)+$")
        self.assertGreaterEqual(sum(line["switch"] == "out" for line in lines), 5)
        self.assertTrue(any(line["switch"] == "out" and not line["preempted"] for line in lines))
        self.record(*options)
        self.assertGreaterEqual(self.perf("script", "--show-switch-events").count("SWITCH OUT"), 5)


class BuildIds(Recorder):
    def build_ids(self):
        return {path: number for number, path in
                (line.split(None, 1) for line in self.perf("buildid-list").splitlines()
                 if not line.startswith(" "))}

    def test_a_program_that_is_gone_by_the_end_has_its_id(self):
        program = os.path.realpath(shutil.copy(FRAMELESS, "."))
        self.record(*EVERY_FAULT, "--", "sh", "-c", '"$0" 1 && rm "$0"', program)
        self.assertEqual(self.build_ids()[program], BUILD_ID)

    def test_a_program_that_ran_before_the_recording_has_its_id(self):
        workload = self.start(FRAMELESS, "1", "wait")
        workload.stdout.readline()
        self.record(*EVERY_FAULT, "-p", str(workload.pid), "--", "true")
        self.assertEqual(self.build_ids()[os.path.realpath(FRAMELESS)], BUILD_ID)

    def test_whole_cpus_have_the_ids_of_programs_and_of_the_kernel(self):
        done = support.p4pmu("record", "-a", "-e", "dummy:u", "--", FRAMELESS, "1")
        if "whole CPUs" in done.stderr:
            support.missing(done.stderr)
        ids = self.build_ids()
        self.assertEqual(ids[os.path.realpath(FRAMELESS)], BUILD_ID)
        with open("/proc/kallsyms") as symbols:
            sees_kernel = any(int(line.split()[0], 16) for line in symbols)
        kernel = support.output("perf", "buildid-list", "-k").strip()
        self.assertEqual(ids.get("[kernel.kallsyms]"), kernel if sees_kernel else None)

    def test_perf_takes_no_symbols_from_a_program_that_has_changed(self):
        program = shutil.copy(FRAMELESS, ".")
        self.record(*EVERY_FAULT, "--", program, "50")
        self.assertIn("touch_pages", self.perf("script"))
        other = Path(program).read_bytes().replace(bytes.fromhex(BUILD_ID), bytes(range(20)))
        Path(program).write_bytes(other)
        self.assertNotIn("touch_pages", self.perf("script"))

    def test_they_can_be_left_out(self):
        self.record("-B", *EVERY_FAULT, "--", FRAMELESS, "1")
        self.assertNotIn(bytes.fromhex(BUILD_ID), Path("perf.data").read_bytes())


class Tracepoints(Recorder):
    def record(self, *arguments, status=0):
        done = subprocess.run([*support.tracefs_prefix(SEEK), COMMAND, "record", *arguments],
                              capture_output=True, text=True, timeout=120)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def test_perf_prints_the_fields_of_the_hits_that_pass_the_filter(self):
        self.record("-e", EXEC, "-e", SEEK, "--filter", "offset > 7002 && offset < 7006", "-e",
                    "page-faults:u", "--", sys.executable, "-S", "-c", SEEKS)
        text = self.perf("script")
        self.assertRegex(text, rf" (\d+) .*{EXEC}: filename={re.escape(sys.executable)} pid=\1 ")
        offsets = re.findall(rf"{SEEK}: fd: \w+, offset: (\w+), whence: 0x0+\n", text)
        self.assertEqual([int(offset, 16) for offset in offsets], [7003, 7004, 7005])

    def test_json_has_text_signed_numbers_and_arrays(self):
        name = os.path.abspath('a "name", \\ é')
        os.symlink(sys.executable, name)
        done = self.record("--json", "-e", EXEC, "-e", "raw_syscalls:sys_enter", "-e", RETURN,
                           "--filter", "ret == -9", "-m", "1M", "--", name, "-S", "-c",
                           "import os\ntry: os.lseek(777, 7001, 1)\nexcept OSError: pass")
        samples = json_lines(done.stdout)
        started, = (sample for sample in samples if sample["event"] == EXEC)
        self.assertEqual(started["fields"],
                         {"filename": name, "pid": started["pid"], "old_pid": started["pid"]})
        call, = (sample["fields"] for sample in samples
                 if sample["fields"].get("args", [])[:3] == [777, 7001, 1])
        self.assertIn({"id": call["id"], "ret": -9}, [sample["fields"] for sample in samples])

    def test_a_tracepoint_by_number_has_its_fields_and_on_request_its_bytes(self):
        number = int(support.output(*support.tracefs_prefix(SEEK), "cat",
                                    f"{support.TRACEFS}/events/sched/sched_process_exec/id"))
        sample, = json_lines(self.record("--json", "-R", "-e", f"tracepoint/config={number}/", "--",
                                         "/bin/true").stdout)
        self.assertEqual(sample["fields"]["filename"], "/bin/true")
        raw = bytes.fromhex(sample["raw"])
        self.assertEqual(int.from_bytes(raw[:2], sys.byteorder), number)
        self.assertIn(b"/bin/true\0", raw)

    def test_a_tracepoint_that_counts_nanoseconds_has_one_sample_for_each_hit(self):
        done = self.record("--json", "-e", "sched:sched_stat_runtime", "--", "sleep", "0.01")
        samples = json_lines(done.stdout)
        self.assertTrue(samples)
        self.assertEqual([sample["period"] for sample in samples],
                         [sample["fields"]["runtime"] for sample in samples])

    def test_a_bad_filter_keeps_the_command_from_running_and_an_earlier_file(self):
        Path("perf.data").write_text("earlier")
        done = self.record("-e", SEEK, "--filter", "ofset == 1", "--", "touch", "ran", status=1)
        self.assertRegex(done.stderr, f"{SEEK}.*'ofset == 1'.*format")
        self.assertEqual(os.listdir(), ["perf.data"])
        self.assertEqual(Path("perf.data").read_text(), "earlier")


if __name__ == "__main__":
    support.main()
