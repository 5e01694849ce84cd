"""The importer, on small lists in the forms of Intel, Arm and perf."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import support
from support import SOURCE

sys.path.insert(0, str(SOURCE / "tools"))
import import_events  # noqa: E402


def event(name, code="0x10", umask="0x01", **keys):
    return {"EventName": name, "EventCode": code, "UMask": umask, **keys}


def intel(name, code="0x10", umask="0x01", **keys):
    return event(name, code, umask, **{"Counter": "0,1,2,3", "MSRIndex": "0x00",
                                       "BriefDescription": "The vendor's words", **keys})


def offcore(pair, value, **keys):
    return intel(f"OCR.{pair}", "0x2A,0x2B", MSRIndex="0x1a6,0x1a7", MSRValue=value, **keys)


PERFMON = {"Header": {"Version": "1.02"}, "Events": [
    intel("INST_RETIRED.ANY", "0x00", "0x01", Counter="Fixed counter 0", Precise="1"),
    intel("CPU_CLK_UNHALTED.REF", "0x0", "0x0", Counter="Fixed counter 3"),
    intel("STALLS.L3", "0xA3", "0x06", CounterMask="16", Counter="0,1", Errata="XYZ12, XYZ7"),
    intel("STALLS.ENDS", "0xA3", "0x01", CounterMask="0x1", Invert="1", EdgeDetect="1"),
    intel("STALLS.WIDE", "0xA3", "0x02", UMaskExt="0x80", Equal="1", Deprecated="1"),
    intel("Latency.gt_4", "0xcd", MSRIndex="0x3F6", MSRValue="0x4", PEBS="2", TakenAlone="1"),
    offcore("READ.ANY_RESPONSE", "0x10001"), offcore("READ.L3.HIT", "0x3C0001"),
    offcore("RFO.L3.HIT", "0x3C0002", Deprecated="1"), offcore("CODE.L3.HIT", "0x1C0004"),
]}
PERFMON_DATA = """\
family intel
model new | 0.json 1.02

event CPU_CLK_UNHALTED 0x00
\tREF 0x03
event STALLS 0xa3
\tENDS 0x01 edge inv cmask=1
\tL3 0x06 cmask=16 counters=0-1 errata=XYZ12,XYZ7
\tWIDE 0x8002 eq deprecated
event INST_RETIRED 0xc0 precise
\tANY 0x00
event LATENCY 0xcd value=0x4 alone pebs-only precise
\tGT_4 0x01

offcore OCR 0x2a
\tresponse ANY_RESPONSE 0x10000 default exclusive
\tresponse L3.HIT 0x3c0000
\trequest READ 0x1 xx
\trequest RFO 0x2 .d
\trequest CODE 0x4 .x
\tpair CODE.L3.HIT 0x1c0004
"""
METRIC = {"MetricName": "ipc", "MetricExpr": "a / b"}
HYBRID = [event("A.B", Unit="cpu_core"), event("A.B", "0x20", Unit="cpu_atom")]


class Importer(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.data = self.folder / "new.events"

    def save(self, name, document):
        path = self.folder / name
        path.write_bytes(document if isinstance(document, bytes) else json.dumps(document).encode())
        return str(path)

    def imported(self, data, *documents, model="new", options=()):
        self.data.write_bytes(data.encode())
        files = [self.save(f"{number}.json", one) for number, one in enumerate(documents)]
        with mock.patch("sys.argv", ["import", str(self.data), model, *files, *options]):
            import_events.main()
        return self.data.read_text()

    def events(self, family, *documents, **options):
        """The lines below the models."""
        text = self.imported(f"family {family}", *documents, **options)
        return [line.strip() for line in text.split("\n\n")[1].splitlines()]

    def assert_refused(self, message, data, *documents, **options):
        with self.assertRaisesRegex(SystemExit, rf"\A[^\n]*{message}.*; .+\Z"):
            self.imported(data, *documents, **options)
        self.assertEqual(self.data.read_text(), data)
        self.assertEqual(list(self.folder.glob("*.new")), [])

    def test_one_command_imports_intel_s_list(self):
        self.data.write_text("family intel\n")
        command = [sys.executable, SOURCE / "tools/import_events.py", self.data, "new"]
        support.output(*command, self.save("0.json", PERFMON))
        self.assertEqual(self.data.read_text(), PERFMON_DATA)
        done = subprocess.run([*command, "none.json"], capture_output=True, text=True)
        self.assertRegex(done.stderr, r"\A.*No such file.*none.json'\n\Z")
        self.assertEqual((done.returncode, self.data.read_text()), (1, PERFMON_DATA))

    def test_the_way_of_saving_does_not_matter(self):
        text = json.dumps(PERFMON, indent=1).replace("\n", "\r\n")
        for encoding in "utf-8", "utf-8-sig", "utf-16":
            self.assertEqual(self.imported("\ufeff# Mine\r\n\r\n# too\r\n\r\nfamily intel\r\n",
                                           text.encode(encoding)),
                             "# Mine\n\n# too\n\n" + PERFMON_DATA)

    def test_perf_s_folder_gives_only_the_core_s_events(self):
        self.assertEqual(
            self.events("amd", [event("ex.all", "0x1c7", "0xff"), METRIC], {"Group": "A text"},
                        [event("l3.all", Unit="L3PMC"), {"EventName": "op", "EventCode": "0x76"}],
                        [event("ex.request", "0x1c7")]),
            ["event op 0x76", "event ex 0x1c7", "mask request 0x01", "all 0xff"])
        self.assertEqual(
            self.events("intel", [{"EventName": "FE.ALL", "UMask": "0x6", "Counter": "37"}]),
            ["event FE 0x9c", "ALL 0x01"])

    def test_a_hybrid_s_kind_of_core_must_be_chosen(self):
        self.assertEqual(self.events("intel", HYBRID, options=["--unit", "cpu_atom"]),
                         ["event A 0x20", "B 0x01"])
        for options in [], ["--unit", "cpu"]:
            self.assert_refused("cpu_atom, cpu_core", "family intel", HYBRID, options=options)

    def test_arm_s_three_forms_merge(self):
        data = {"events": [{"code": 17, "name": "CPU_CYCLES"}, {"code": 192}]}
        telemetry = {"events": {"CPU_CYCLES": {"code": "0x0011"}, "SW_INCR": {"code": "0x0000"}}}
        perf = [{"ArchStdEvent": "sve_inst"}, {"ArchStdEvent": "ipc"},
                {"EventName": "own", "EventCode": "0xC1"}]
        standard = self.save("common.json", [{"EventName": "SVE_INST", "EventCode": "0x8006"},
                                             {"EventName": "UNUSED", "EventCode": "0x1"}, METRIC])
        self.assertEqual(
            self.events("arm", data, telemetry, perf, options=["--standard", standard]),
            ["event SW_INCR 0x00", "event CPU_CYCLES 0x11", "event OWN 0xc1",
             "event SVE_INST 0x8006"])
        self.assert_refused("0.json: sve_inst: it has no code", "family arm", perf)

    def test_models_share_rows_and_a_second_import_replaces(self):
        first = self.imported("family amd", [event("a.x"), event("a.y", umask="2")], model="one")
        both = self.imported(first, [event("a.x"), event("b.x", "0x11")], model="two",
                             options=["--source", "A manual"])
        self.assertEqual(both, "family amd\nmodel one | 0.json\nmodel two | A manual\n\n"
                               "event a 0x10\n\tx 0x01\n\ty 0x02 only=one\n"
                               "event b 0x11 only=two\n\tx 0x01\n")
        self.assertEqual(self.imported(both, [event("a.x"), event("a.y", umask="2")], model="two"),
                         first.replace("json\n", "json\nmodel two | 0.json\n"))

    def test_a_file_of_the_tree_takes_another_model(self):
        old = (SOURCE / "lib/pmu/evtsel/intel/lion_cove.events").read_text()
        new = self.imported(old, [event("NEWEST", "0xfe", "0")])
        self.assertIn("\nevent NEWEST 0xfe only=new\n", new)

    def test_a_bad_list_is_refused_by_file_and_event(self):
        for message, family, *documents in [
                ("0.json: this is not JSON .*line 2", "intel", b'{"Events":\n[<'),
                ("1.json: this is not JSON", "intel", [event("A")], b""),
                ("0.json: there is no event", "intel", [event("U", Unit="CHA"), METRIC, 7]),
                ("0.json: there is no event", "arm", 7),
                ("0.json: A: 'c0' is not a number", "intel", [event("A", "c0")]),
                ("A: the event code is 0x100", "intel", [event("A", "0x100")]),
                ("A: the event code is 0x1000", "amd", [event("A", "0x1000")]),
                ("A: the event code is 0x10000", "arm", [event("A", "0x10000", "0")]),
                ("A: the umask is 0x100", "amd", [event("A", umask="0x100")]),
                ("A: the cmask is 0x100", "intel", [event("A", CounterMask="256")]),
                ("A: the counter mask", "intel", [event("A", Counter="16"),
                                                  event("B", Counter="17")]),
                ("A: .*fixed counter is not", "intel", [intel("A", "0", "9", Counter="Fixed 8")]),
                ("A: it has a UMask", "arm", [event("A")]),
                ("A: it has no EventCode", "intel", {"events": [{"name": "A", "code": 1}]}),
                ("1.json: a: it differs from .*0.json: A", "intel", [event("A")],
                 [event("a", "0x11")]),
                ("OCR.A.B: its config is not", "intel",
                 [offcore("A.B", "0x10001", CounterMask="1")]),
                ("'A/B' cannot be a name", "intel", [event("A/B")]),
                ("the name's length", "intel", [event("A" * 256)])]:
            with self.subTest(message):
                self.assert_refused(message, f"family {family}\n", *documents)

    def test_nothing_of_the_data_file_is_lost(self):
        for lines in ("generic CPU_CYCLES 0x3c", "describe A | Text", "event B 2 | Text",
                      "event B 2 alias=C", "event B 2 spelling", "offcore O 1 snoops=0x80000"):
            with self.subTest(lines):
                self.assert_refused("new.events:4: .*would be lost",
                                    f"family intel\nmodel new\nevent A 1\n{lines}\n", [event("A")])
        self.assert_refused("new.events:1: no known family", "family power8\n", [event("A")])
        for model in "a-b", "a b":
            self.assert_refused("MODEL: ", "family arm\n", [event("A")], model=model)


if __name__ == "__main__":
    support.main()
