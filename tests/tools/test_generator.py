"""The table generator, on data files that are changed, oddly saved, mistaken or too large."""

import runpy
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import support
from support import SOURCE

TOOL = SOURCE / "tools/generate_tables.py"
KNL = (SOURCE / "lib/pmu/evtsel/knl.events").read_text()
POWER8 = (SOURCE / "lib/pmu/power8/power8.events").read_text()


def evtsel(lines, models="a"):
    """A small file in which `lines` start at line 4."""
    return (f"family evtsel\nmodels {models}\noffcore O 0xb7\n{lines}\n"
            + ("" if "response" in lines else "response R 0x10000\nrequest Q 1 x\n"))


def repeat(pattern, count):
    return "\n".join(pattern.format(number) for number in range(count))


def names(count):
    """Events whose masks have many spellings, which cost no text after the first event."""
    others = ",".join(f"S{number}" for number in range(1000))
    # The offcore event has 5 names, and an event here has 1002.
    whole, rest = divmod(count - 5, 1002)
    return (repeat("event E{} 1\nM 1 also=" + others, whole) + "\nevent LAST 1\nM 1 also="
            + ",".join(others.split(",")[:rest - 2]))


# For each kind of field: the file with n in it, the largest n that fits, and the line refused.
LIMITS = [
    ("the event code", lambda n: evtsel(f"event E {n}\nM 1"), 0xff, 4),
    ("the event code", lambda n: evtsel(f"event E 1\nM 1 code={n}"), 0xff, 5),
    ("the umask", lambda n: evtsel(f"event E 1 combines\nM {n}"), 0xff, 5),
    ("the cmask", lambda n: evtsel(f"event E 1\nM 1 cmask={n}"), 0xff, 5),
    ("the load latency", lambda n: evtsel(f"event E 1\nM 1 ldlat={n}"), 0xffff, 5),
    ("the counter mask", lambda n: evtsel(f"event E 1\nM 1 counters={n}"), 0xff, 5),
    ("the config", lambda n: evtsel(f"generic CPU_CYCLES {n}"), 2**32 - 1, 4),
    ("the offcore value", lambda n: evtsel(f"generic CPU_CYCLES 1 {n}"), 2**64 - 1, 4),
    ("the offcore value", lambda n: evtsel(f"response R {n << 16}"), 2**48 - 1, 4),
    ("the request", lambda n: evtsel(f"request P {n} x"), 0xffff, 4),
    ("the code's part above bit 31", lambda n: f"family power8\nevent E {n}", 2**40 - 1, 2),
    ("the name's length", lambda n: f"family power8\nevent {'E' * n} 1", 255, 2),
    ("the string's offset", lambda n: f"family power8\nevent A 1 | {'x' * n}\nevent B 2", 65531, 3),
    ("the event's index", lambda n: evtsel(repeat("event E{} 1\nM 1", n)), 254, 3),
    ("the number of masks", lambda n: evtsel("event E 1\n" + repeat("M{} 1", n)), 255, 4),
    ("the name's index", lambda n: evtsel(names(n)), 65535, 136),
    ("the mask of models", lambda n: evtsel("", repeat("m{}", n).replace("\n", " ")), 8, 3),
    ("the number of requests and responses",
     lambda n: evtsel(repeat("response R{} 0x10000", n)), 63, 3),
]


class Generator(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.data, self.made = self.folder / "new.events", self.folder / "new_tables.c"

    def run_on(self, text):
        self.made.unlink(missing_ok=True)
        self.data.write_bytes(text if isinstance(text, bytes) else text.encode())
        return subprocess.run([sys.executable, TOOL, self.folder, self.data], capture_output=True,
                              text=True)

    def tables(self, text):
        done = self.run_on(text)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return self.made.read_text()

    def refusal(self, text):
        done = self.run_on(text)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, r"\A\S+new\.events:\d+: .+; .+\n\Z")
        self.assertFalse(self.made.exists())
        return done.stderr

    def assert_compiles(self):
        """The compiler warns if a member is narrower than the generator takes it to be."""
        support.output("cc", "-std=c11", "-Wall", "-Werror", "-fsyntax-only",
                       "-I", SOURCE / "include", "-I", SOURCE / "lib", self.made)

    def test_the_built_tables_are_current(self):
        for data in (SOURCE / "lib/pmu/evtsel/knl.events",
                     SOURCE / "lib/pmu/evtsel/crestmont.events"):
            support.output(sys.executable, TOOL, self.folder, data)
            name = f"{data.stem}_tables.c"
            self.assertEqual((self.folder / name).read_text(),
                             (support.BUILD / "lib/pmu" / name).read_text())

    def test_a_changed_entry_is_written(self):
        self.assertNotIn(".config = 0x83e,", self.tables(KNL))
        self.assertIn(".config = 0x83e,", self.tables(KNL.replace("XQ 0x04", "XQ 0x08")))

    def test_the_way_of_saving_does_not_matter(self):
        for text in (KNL, POWER8):
            plain = self.tables(text)
            for saved in (text.replace("\n", " \r\n\r\n"), "\ufeff" + text, text.rstrip(),
                          text.replace("\n", " # a | note\n\t# another\n"), text.replace(" ", "\t"),
                          "# caf\xe9\n".encode("latin-1") + text.encode()):
                self.assertEqual(self.tables(saved), plain)

    def test_a_description_may_hold_what_c_would_misread(self):
        self.assertIn(r'"1 \"a\" \\n \?\?)\0"',
                      self.tables('family power8\nevent E 1|1 "a" \\n ??)'))
        self.assert_compiles()

    def test_mistakes_are_refused(self):
        for old, new, message in [("MS 0x01", "MS 0x01 precis", "unknown attribute precis"),
                                  ("MS 0x01", "MS 0x01 edge=0", "unknown attribute edge=0"),
                                  ("MS 0x01", "MS", "lacks a name or a number"),
                                  ("MS 0x01", "MS 1f", "'1f' is not a number"),
                                  ("MS 0x01", "MS -1", "the umask is -0x1"),
                                  ("MS 0x01", "ALL 0x01", "ALL is defined twice"),
                                  ("MS 0x01", "all 0x01", "ALL is defined twice"),
                                  ("MS 0x01", "M:S 0x01", "cannot be a name"),
                                  ("MS 0x01", "MS 0x01 only=knm", "unknown model knm"),
                                  ("from microcode", "from \xb5code", "not printable ASCII"),
                                  ("ALLOC_XQ 0x04", "", "L2_PREFETCHER has no mask"),
                                  ("0x4800 x", "0x4800 xx", "needs a column"),
                                  ("DDR 0x181800000", "DDR 0x181800001", "bits 0-15"),
                                  ("generic BUS_CYCLES", "generic BUS", "not one of perf's"),
                                  ("generic BUS_CYCLES", "generic CPU_CYCLES", "given twice"),
                                  ("generic BUS_CYCLES", "BUS_CYCLES", "is no keyword"),
                                  ("models knl", "", "0 models lines"),
                                  ("family evtsel", "", "no known family")]:
            self.assertIn(message, self.refusal(KNL.replace(old, new)))
        self.assertIn("only plain events", self.refusal("family power8\nevent E 1\nM 1"))
        self.assertIn("no known family", self.refusal(""))
        self.assertIn("UTF-8", self.refusal(KNL.encode("utf-16")))

    def test_each_field_takes_its_largest_value_and_refuses_the_next(self):
        for what, file_with, largest, line in LIMITS:
            with self.subTest(what):
                self.tables(file_with(largest))
                self.assert_compiles()
                self.assertIn(f"new.events:{line}: {what} is ",
                              self.refusal(file_with(largest + 1)))

    def test_the_fields_that_no_file_can_fill_are_checked_too(self):
        """Another limit comes first: 255 events of 255 masks, say, need no 17-bit row index."""
        generator = runpy.run_path(str(TOOL))
        line = generator["Line"]("new.events:7", "event", [])
        for name, (what, bits, _) in generator["FIELDS"].items():
            self.assertEqual(line.members(**{name: 2**bits - 1}), f".{name} = {2**bits - 1:#x}")
            with self.assertRaisesRegex(SystemExit, f"^new.events:7: {what} is .* {bits} bits; ."):
                line.members(**{name: 2**bits})


if __name__ == "__main__":
    support.main()
