"""The output and exit status of list, encode, decode and plan, which scripts rely on."""

import subprocess
import tempfile
import unittest
from pathlib import Path

import support
from support import json_lines, p4pmu

P4 = ("--pmu", "netburst")


def ask(command, *arguments, status=0, stdin=b""):
    done = p4pmu(command, *P4, "--json", *arguments, stdin=stdin)
    assert done.returncode == status, done
    lines = json_lines(done.stdout)
    assert len(lines) == done.stdout.count("\n"), done.stdout
    return lines


class Usage(unittest.TestCase):
    def test_help_and_version(self):
        self.assertEqual(p4pmu("--version").stdout, "p4pmu 1.1.0\n")
        for command in ("list", "encode", "decode", "plan", "stat", "record", "doctor",
                        "selftest"):
            self.assertIn(f"\n  {command} ", p4pmu("--help").stdout)
            done = p4pmu(command, "--help")
            self.assertEqual(done.returncode, 0)
            self.assertTrue(done.stdout.startswith(f"Usage: p4pmu {command}"))
            self.assertEqual(p4pmu("help", command).stdout, done.stdout)

    def test_bad_usage_is_status_2_and_names_the_fault(self):
        for line, says in {
            "": "Usage", "frob": "frob", "encode": "at least one", "encode --frob x": "--frob",
            "encode -z x": "-z", "plan --target": "needs a value", "list a b": "one pattern",
            "encode --pmu netbust x": "did you mean netburst", "plan --target t2 x": "thread1",
            "stat -C 1-0 -e cs": "list of CPUs", "record -C 0, -e cs": "list of CPUs",
            "encode --paranoid high x": "-1 to 4",
            "plan --pmu netburst --reserve FSB_ECSR0 cycles": "FSB_ESCR0",
            "plan --pmu srf --branch-filter al cycles": "any_call",
        }.items():
            done = p4pmu(*line.split())
            self.assertEqual((done.returncode, done.stdout), (2, ""), line)
            self.assertIn(says, done.stderr)

    def test_a_failed_write_is_an_error(self):
        with open("/dev/full", "w") as full:
            done = subprocess.run([support.COMMAND, "list", *P4], stdout=full,
                                  stderr=subprocess.PIPE, text=True)
        self.assertEqual(done.returncode, 1)
        self.assertIn("No space left", done.stderr)


class Meaning(unittest.TestCase):
    def test_lines_up_to_a_semicolon_stay_in_one_pass(self):
        def passes(text):
            done = p4pmu("plan", "--json", "--pmu", "knl", "-f", "-", stdin=text.encode())
            return sorted(sorted(slot["config"] for slot in slots)
                          for slots in json_lines(done.stdout)[0]["passes"])
        for text in ("r1c4;\nr2c4,\n# note\n\nr3c4;\n", "r1c4;\r\nr2c4,r3c4;\r\n",
                     'r1c4\n"r2c4,"\n"r3c4;"'):
            self.assertEqual(passes(text), [["0x1c4"], ["0x2c4", "0x3c4"]], text)
        self.assertEqual(passes("r1c4,\nr2c4,\nr3c4,\n"), [["0x1c4", "0x2c4"], ["0x3c4"]])

    def test_a_fault_in_a_group_of_lines_has_its_own_line_and_column(self):
        done = p4pmu("plan", *P4, "-f", "-", stdin=b"cycles,\n\nbranches:z,\ncs;\n")
        self.assertIn("standard input:3:", done.stderr)
        self.assertIn("  branches:z\n           ^ column 10", done.stderr)

    def test_a_label_is_shown_in_place_of_the_name(self):
        stat = ("stat", "--backend", "mock", "--pmu", "knl", "-o", "-",
                "-e", "cpu/event=0xc4,name=br/")
        line, = json_lines(p4pmu(*stat, "--json").stdout)
        self.assertEqual((line["event"], line["label"]), ("BR_INST_RETIRED.ALL_BRANCHES", "br"))
        self.assertEqual(p4pmu(*stat, "-x", ",").stdout.split(",")[2], "br")
        self.assertIn(" br\n", p4pmu(*stat).stdout)

    def test_a_clash_of_pins_names_the_counters_that_end_it(self):
        first, second = "0x0003b000/0x0c001e04@13", "0x0003b000/0x04000204@"
        done = p4pmu("plan", *P4, first, second + "16")
        self.assertRegex(done.stderr, "one pass if machine_clear.* to counter 14, 15 or 17")
        for counter in ("14", "15", "17"):
            self.assertEqual(p4pmu("plan", *P4, first, second + counter).returncode, 0)

    def test_replay_events_show_the_registers_that_tell_them_apart(self):
        # SDM vol. 3, table 19-33, with the bit that enables tagging.
        for event, enable, matrix in (("L1-dcache-load-misses", 1, 1), ("LLC-load-misses", 2, 1),
                                      ("dTLB-load-misses", 4, 1), ("dTLB-store-misses", 4, 2)):
            self.assertIn(f"PEBS_ENABLE 0x0100000{enable}, PEBS_MATRIX_VERT 0x0000000{matrix}",
                          p4pmu("encode", *P4, event).stdout)

    def test_no_verdict_is_ok_on_a_host_without_counters(self):
        if Path("/sys/bus/event_source/devices/cpu").exists():
            self.skipTest("this host has counters")
        cycles, faults = json_lines(p4pmu("encode", "--json", "cycles:u", "faults:u").stdout)
        self.assertEqual(cycles["linux"], "unknown" if faults["linux"] == "ok" else "EACCES")

    def test_debians_level_names_the_capability_that_lifts_it(self):
        line, = ask("encode", "--paranoid", "3", "cycles:u")
        self.assertIn("CAP_SYS_ADMIN", line["linux_reason"])

    def test_power8s_architected_codes_have_names(self):
        done = p4pmu("decode", "--json", "--pmu", "power8", "r100f0", "r100fe", "PM_CYC_ALT")
        self.assertEqual([(line["event"], line["config"], line["warnings"])
                          for line in json_lines(done.stdout)],
                         [("PM_CYC_ALT", "0x100f0", []), ("PM_INST_CMPL_ALT", "0x100fe", []),
                          ("PM_CYC_ALT", "0x100f0", [])])


class List(unittest.TestCase):
    def test_patterns(self):
        def names(pattern):
            return [line["name"] for line in ask("list", pattern)]
        self.assertEqual(names("TC_MISC"), ["TC_misc", "TC_misc:FLUSH"])
        self.assertEqual(names("?tlb_miss_rate"), ["dtlb_miss_rate", "itlb_miss_rate"])
        self.assertEqual(names("was overwritten"), ["machine_clear:SMCLEAR"])
        self.assertEqual(ask("list", "instr_completed", status=1), [])
        self.assertIn("= [instr_retired", p4pmu("list", *P4, "ipc").stdout)
        self.assertIn("task-clock", p4pmu("list").stdout)


class Encode(unittest.TestCase):
    def test_keys(self):
        line, = ask("encode", "Split_Store_Retired:U")
        expected = {
            "event": "replay_event:NBOGUS:SP_ST_RET:u", "type": 4, "config": "0x4a00020000000009",
            "config1": "0x0", "exclude_user": False, "exclude_kernel": True, "linux": "ok",
            "escr": "0x12000204", "cccr": "0x3b000", "pebs_enable": "0x1000400", "warnings": []}
        self.assertEqual({key: line[key] for key in expected}, expected)
        self.assertEqual([helper["config"] for helper in line["helpers"]], ["0xc00040000000000"])

    def test_one_line_for_each_input_bad_ones_too(self):
        good, typo, raw, keyless = ask("decode", "0x4c00020000000000", "cycels",
                                       "r4c00220000000000", "x87_SIMD_moves_uop:ALLP0:u", status=1)
        self.assertEqual(good["event"], "instr_retired:NBOGUSNTAG")
        self.assertEqual((typo["suggestion"], "linux" in typo), ("cycles", False))
        self.assertEqual((raw["linux"], "bit 4" in raw["error"]), ("EINVAL", True))
        self.assertEqual((keyless["linux"], keyless["config"], keyless["exclude_kernel"]),
                         ("inexpressible", None, True))

    def test_ambiguous_values_give_every_candidate(self):
        line, = ask("decode", "0x35000/0x0a000404", status=1)
        self.assertEqual(line["candidates"], ["store_port_replay:SPLIT_ST:u",
                                              "retired_mispred_branch_type:CONDITIONAL:u"])

    def test_linux_s_refusal_does_not_make_an_event_bad(self):
        for options, verdict in {"": "ok", "--paranoid 2": "ok", "--ht": "EINVAL",
                                 "--ht --paranoid 1": "EACCES"}.items():
            line, = ask("encode", *options.split(), "packed_SP_uop:u")
            self.assertEqual(line["linux"], verdict)

    def test_odd_text_stays_text(self):
        odd = b'a"\\\n\t\x7f\xc3\xa9\xff\xed\xa0\x80\xe2\x82'
        done = subprocess.run([support.COMMAND, "encode", *P4, "--json", odd], capture_output=True)
        line, = json_lines(done.stdout.decode())
        self.assertEqual(line["input"], 'a"\\\n\t\x7f\xe9' + "\ufffd" * 6)

    def test_for_people(self):
        done = p4pmu("decode", *P4, "0x00039000/0x04000204@12", "r4c00000000000000")
        self.assertRegex(done.stdout, r"\| event_select \| mask .*\n +\| 2 +\| 1 ")
        self.assertIn("warning: instr_retired:mask=0: it can count nothing", done.stderr)
        self.assertIn("helper   uop_type:TAGLOADS", p4pmu("encode", *P4, "memory_loads").stdout)
        self.assertIn("  tc_misc:flash\n          ^~~~~ column 9\n",
                      p4pmu("encode", *P4, "tc_misc:flash").stderr)


class Files(unittest.TestCase):
    def test_files_as_people_save_them(self):
        clean = "cycles:u\nINSTR_RETIRED:6000:0x1\ncpu/escr=0x4c000205,cccr=0x39000/\n"
        expected = ask("encode", "-f", "-", stdin=clean.encode())
        self.assertEqual(len(expected), 3)
        for data in (
            clean.replace("\n", "\r\n").encode("utf-8-sig"), clean.replace("\n", "\r").encode(),
            clean.encode("utf-16"), clean.rstrip().upper().encode(),
            ("# mine\n\n" + clean.replace("\n", " \t# why\n\n\xa0 ")).encode(),
            "".join(f'"{line}",\n' for line in clean.split()).encode(),
            (clean + "# caf\xe9\n").encode("latin-1"),
        ):
            self.assertEqual(ask("encode", "-f", "-", stdin=data), expected, data)

    def test_files_and_arguments_keep_their_order(self):
        lines = ask("encode", "cs", "-f", "-", "--", "cycles", stdin=b"faults")
        self.assertEqual([line["event"] for line in lines],
                         ["context-switches", "page-faults", "cycles"])

    def test_faults_name_the_file_and_the_line(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "events")
            for data, says in {
                b"cycles\r\n\r\ncycels\r\n": f"{path}:3: ", b"# none\n": "no events",
                b"\x7fELF\0": "not text", b"\xff\xfea": "UTF-16", b"x" * 2000: "1024 bytes",
                b"\n" * (16 << 20) + b"\n": "16 MiB", b"cs\n" * 200001: "200000",
                b"cycles\n" * 4097: "4096",
            }.items():
                path.write_bytes(data)
                done = p4pmu("plan", *P4, "-f", str(path))
                self.assertEqual(done.returncode, 1)
                self.assertIn(says, done.stderr)
            self.assertIn("Is a directory", p4pmu("encode", "-f", folder).stderr)
            self.assertIn("No such file", p4pmu("encode", "-f", folder + "/none").stderr)


class Plan(unittest.TestCase):
    def test_a_plan_that_fits(self):
        plan, = ask("plan", "memory_loads,branches")
        self.assertEqual((plan["fits"], "conflict" in plan), (True, False))
        self.assertEqual([(s["event"], s["escr"], s["counter"]) for s in plan["passes"][0]], [
            ("memory_loads", "CRU_ESCR2", 12), ("branches", "TBPU_ESCR0", 4),
            ("uop_type:TAGLOADS", "RAT_ESCR0", 13)])
        self.assertRegex(p4pmu("plan", *P4, "branches").stdout, r"TBPU_ESCR0 +-> counter 4 ")

    def test_a_plan_in_passes_is_a_no(self):
        plan, = ask("plan", "L1-dcache-load-misses", "cycles", "LLC-load-misses", status=1)
        self.assertEqual((plan["fits"], len(plan["passes"]), plan["fewest"]), (False, 2, True))
        self.assertEqual(plan["conflict"]["events"], ["L1-dcache-load-misses", "LLC-load-misses"])
        self.assertEqual(plan["conflict"]["register"], "PEBS_ENABLE")
        self.assertIn("2 passes", p4pmu("plan", *P4, "memory_loads,memory_stores").stdout)

    def test_the_swap_is_reported(self):
        held = ("--target", "thread0", "--reserve", "FSB_ESCR0", "--reserve", "counter0")
        self.assertTrue(ask("plan", *held, "cycles")[0]["passes"][0][0]["swapped"])
        self.assertIn("alias", p4pmu("plan", *P4, *held, "cycles").stderr)
        for refused in (["cycles:u"], ["--no-alias", "cycles"]):
            plan, = ask("plan", *held, *refused, status=1)
            self.assertEqual((plan["passes"], plan["conflict"]["register"]), ([], "FSB_ESCR0"))

    def test_targets_and_counter_1(self):
        plan, = ask("plan", "--target", "perf", "cycles", "cache-misses")
        self.assertEqual([slot["event"] for slot in plan["passes"][0]], ["cache-misses", "cycles"])
        plan, = ask("plan", "--target=Thread1", "branches")
        self.assertEqual(plan["passes"][0][0]["counter"], 6)
        four = "cache-misses,iTLB-loads,bus-cycles,page_walk_type:DTMISS"
        self.assertFalse(ask("plan", four, status=1)[0]["fits"])
        self.assertTrue(ask("plan", "--allow-counter1", four)[0]["fits"])

    def test_branch_filters_add_up_as_in_record(self):
        def plan(*filters):
            options = [f"--branch-filter={words}" for words in filters]
            return p4pmu("plan", "--pmu", "srf", "--json", *options, "branches").stdout
        self.assertEqual(plan("any_call", "cond"), plan("any_call,cond"))
        self.assertNotEqual(plan("any_call", "cond"), plan("cond"))

    def test_failures_are_json_too(self):
        self.assertFalse(ask("plan", "-f", "-", status=1)[0]["fits"])
        self.assertIn("cycels", ask("plan", "cycels", status=1)[0]["error"])
        plan, = ask("plan", "--target", "perf", "split_load_retired", status=1)
        self.assertIn("msr backend", plan["error"])


class Stat(unittest.TestCase):
    def test_a_metric_takes_modifiers(self):
        lines = ask("stat", "--backend", "mock", "-o", "-", "-M", "ipc:u")
        self.assertEqual([line["event"] for line in lines[:2]],
                         ["instr_retired:NBOGUSNTAG:NBOGUSTAG:u", "cycles:u"])

    def test_a_clock_says_that_it_ignores_the_mode(self):
        done = p4pmu("stat", "-e", "task-clock:u", "--", "true")
        if "paranoid" in done.stderr:
            support.missing("permission to count")
        self.assertIn("user and kernel mode alike", done.stderr)


if __name__ == "__main__":
    support.main()
