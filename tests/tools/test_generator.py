"""The table generator, on data files that are changed, oddly saved, mistaken or too large."""

import ast
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import support
from support import SOURCE

sys.path.insert(0, str(SOURCE / "tools"))
from generate_tables import generate  # noqa: E402
from tables.statements import FIELDS, Line  # noqa: E402

SAMPLE = """\
family intel
model a
model b
event LOADS 0xd0 precise | Loads
  ALL 0x81 default
  SPLIT 0x41 counters=0-3 only=b | across two lines
event STALLS 0xa3 cmask=4
offcore OCR 0xb7
  response ANY 0x10000
  response DRAM 0x84000000
  request READ 0x1 xx
  pair READ.DRAM 0x184000001
generic CPU_CYCLES 0x3c
EINVAL L1I.WRITE.MISS only=a
describe STALLS | Cycles without work
"""
POWER8 = "family power8\nevent CYC 0x1e | Cycles\ngeneric CPU_CYCLES 0x1e\n"


def small(lines, family="intel"):
    """A file in which `lines` start at line 4."""
    return f"family {family}\nmodel a\nevent FIRST 1\n{lines}\n"


def repeat(pattern, count):
    return "\n".join(pattern.format(number) for number in range(count))


# For each kind of field: the file with n in it, the largest n that fits, and the line refused.
LIMITS = [
    ("the event code", lambda n: small(f"event E {n}\nM 1"), 0xff, 4),
    ("the event code", lambda n: small(f"event E 1\nM 1 code={n}"), 0xff, 5),
    ("the event code", lambda n: small(f"event E {n}", "amd"), 0xfff, 4),
    ("the event code", lambda n: small(f"event E {n}", "arm"), 0xffff, 4),
    ("the umask", lambda n: small(f"event E 1\nM {n}"), 0xffff, 5),
    ("the umask", lambda n: small(f"event E 1\nM {n}", "amd"), 0xff, 5),
    ("the umask", lambda n: small(f"event E 1\nM {n}", "arm"), 0, 5),
    ("the cmask", lambda n: small(f"event E 1\nM 1 cmask={n}"), 0xff, 5),
    ("the counter mask", lambda n: small(f"event E 1\nM 1 counters=0-{n}"), 15, 5),
    ("the register's value", lambda n: small(f"event E 1\nM 1 value={n}"), 2**64 - 1, 5),
    ("the register's value", lambda n: small(f"generic CPU_CYCLES 1 value={n}"), 2**64 - 1, 4),
    ("the register's value", lambda n: small(f"offcore O 1\nresponse R {n << 16}"), 2**48 - 1, 5),
    ("the register's value", lambda n: small(f"offcore O 1 snoops={n}"), 2**64 - 1, 4),
    ("the mask of requests", lambda n: small(f"offcore O 1 requests={n}"), 0xffff, 4),
    ("the config's part above bit 15", lambda n: small(f"generic CPU_CYCLES {n}"), 2**48 - 1, 4),
    ("the config", lambda n: f"family power8\nevent E 1\ngeneric CPU_CYCLES {n}", 2**32 - 1, 3),
    ("the code's part above bit 31", lambda n: f"family power8\nevent E {n}", 2**40 - 1, 2),
    ("the name's length", lambda n: small(f"event {'E' * n} 1"), 255, 4),
    ("the string's offset", lambda n: f"family power8\nevent A 1 | {'x' * n}\nevent B 2", 65531, 3),
    ("the number of offcore events", lambda n: small(repeat("offcore O{}X 1", n)), 255, 259),
    ("the number of requests and responses",
     lambda n: small("offcore O 1\n" + repeat("response R{} 0x10000", n)), 255, 4),
]

# A change to SAMPLE, the line that is refused, and why.
MISTAKES = [
    ("ALL 0x81", "ALL 0x81 precis", 5, "cannot have the attribute precis"),
    ("ALL 0x81", "ALL 0x81 edge=0", 5, "cannot have the attribute edge=0"),
    ("ALL 0x81", "ALL 0x81 cmask=", 5, "cannot have the attribute cmask="),
    ("ALL 0x81", "ALL 0x81 exclusive", 5, "cannot have the attribute exclusive"),
    ("MISS only=a", "MISS onyl=a", 14, "cannot have the attribute onyl=a"),
    ("cmask=4", "cmask=4 cmask=5", 7, "cmask is given twice"),
    ("ALL 0x81 default", "ALL", 5, "lacks a name or a number"),
    ("ALL 0x81", "ALL 8f", 5, "'8f' is not a number"),
    ("ALL 0x81", "ALL -1", 5, "the umask is -0x1"),
    ("ALL 0x81", "A:L 0x81", 5, "cannot be a name"),
    ("model b", "model b-2", 3, "cannot be a name"),
    ("0-3", "3-2", 6, "run backwards"),
    ("SPLIT", "ALL", 6, "ALL is defined twice"),
    ("SPLIT", "all", 6, "all is defined twice"),
    ("SPLIT 0x41", "SPLIT 0x41 also=ALL", 6, "ALL is defined twice"),
    ("event STALLS", "event loads", 7, "loads is defined twice"),
    ("response DRAM", "response any", 10, "any is defined twice"),
    ("model b", "model b\nmodel b", 4, "b is defined twice"),
    ("0xd0", "0xd0 alias=L", 4, "other names belong to one mask"),
    ("only=b", "only=c", 6, "unknown model c"),
    ("two lines", "\xb5ops", 6, "not printable ASCII"),
    ("SPLIT 0x41", "SPLIT.k 0x41", 6, "read as a privilege level"),
    ("0x1 xx", "0x1 x", 11, "needs a column"),
    ("0x1 xx", "0x1 x.", 12, "not a listed pair"),
    ("DRAM 0x84000000", "DRAM 0x84000001", 10, "the bits of requests are 0xffff"),
    ("generic CPU_CYCLES", "generic CYCLES", 13, "not one of perf's"),
    ("L1I.WRITE.MISS", "CPU_CYCLES", 14, "given twice"),
    ("describe STALLS", "STALLS 1", 15, "is no keyword"),
    ("work", "work\ndescribe stalls | Again", 16, "described twice"),
    ("STALLS | Cycles without work", "STALLS like=LOADS", 15, "LOADS has no text"),
    ("model a\nmodel b\n", "", 1, "no model line"),
    ("family intel", "family intel except=a", 2, "a has no event"),
    ("family intel", "family z80", 1, "no known family"),
    ("family intel", "", 1, "no known family"),
    ("model b", "model b\nfamily amd", 4, "must come first"),
    ("family intel", "family arm", 5, "the umask is 0x81"),
]


class Generator(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def save(self, *texts):
        paths = [self.folder / f"{number}.events" for number in range(len(texts))]
        for path, text in zip(paths, texts):
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return paths

    def tables(self, *texts):
        return generate(self.save(*texts))

    def assert_refused(self, place, cause, *texts):
        with self.assertRaisesRegex(SystemExit, rf"\A\S+/{place}: .*{re.escape(cause)}.*; .+\Z"):
            self.tables(*texts)

    def assert_compile(self, *sources):
        """The compiler warns if a member is narrower than the generator takes it to be."""
        # One run of the compiler, with the names of each source made its own.
        text = "".join(re.sub(r"(?<![.\w])(?<!struct )(names|words|traits|offcores|parts|part_lists"
                              r"|part_hashes|pairs|generic|rows\w*|(?:a|power8|p4pmu)_\w+)\b",
                              rf"\1_{number}", source) for number, source in enumerate(sources))
        (self.folder / "all.c").write_text(text)
        support.output("cc", "-std=c11", "-Wall", "-Werror", "-fsyntax-only",
                       "-I", SOURCE / "include", "-I", SOURCE / "lib", self.folder / "all.c")

    def test_the_command_writes_the_tables_or_nothing(self):
        made = self.folder / "made.c"

        def run(*paths):
            done = subprocess.run([sys.executable, SOURCE / "tools/generate_tables.py", made,
                                   *paths], capture_output=True, text=True)
            return done.returncode, done.stderr, made.exists()

        data, = self.save(small("event E"))
        self.assertEqual(run(data), (1, f"{data}:4: this event line lacks a name or a number; "
                                     "see --help for its form\n", False))
        self.assertRegex(run(self.folder / "none")[1], r"\A.*No such file.*none'\n\Z")
        data = SOURCE / "lib/pmu/evtsel/intel/knl.events"
        self.assertEqual(run(data), (0, "", True))
        self.assertEqual(made.read_text(), generate([data]))

    def test_it_needs_no_newer_python_than_meson(self):
        loaded = support.output(sys.executable, "-c", "import generate_tables, sys; "
                                "print(*sys.modules)", cwd=SOURCE / "tools").split()
        modules = [name for name in loaded if name.startswith(("tables.", "generate_tables"))]
        self.assertGreater(len(modules), 5)
        for module in modules:
            text = (SOURCE / "tools" / module.replace(".", "/")).with_suffix(".py").read_text()
            ast.parse(text, feature_version=(3, 7))
            self.assertNotRegex(text, r"\.(remove(pre|suf)fix|bit_count)\(")

    def test_each_field_reaches_its_bits(self):
        for family, lines, code, traits in [
                ("intel", "event E 0x12\nM 0x34", 0x3412, None),
                ("intel", "event E 0x12 cmask=0x56\nM 0x7834 edge inv", 0x3412, 0x78005684),
                ("intel", "event E 0x12 any eq", 0x12, 0x100020),
                ("amd", "event E 0xa12\nM 0x34", 0x3412, 0xa0000),
                ("arm", "event E 0x8123", 0x8123, None)]:
            source = self.tables(small(lines, family))
            self.assertIn(f".code = {code:#x}", source)
            self.assertEqual(re.findall(r"upper_config = (\w+)", source),
                             [hex(traits)] if traits else [])

    def test_the_way_of_saving_does_not_matter(self):
        for text in (SAMPLE, POWER8):
            plain = self.tables(text)
            for saved in (text.replace("\n", " \r\n\r\n"), text.replace("\n", "\r"), text.rstrip(),
                          "\ufeff" + text, text.replace("\n", " # a | note\n\t# another\n"),
                          text.replace(" ", "\t"), "# caf\xe9\n".encode("latin-1") + text.encode()):
                self.assertEqual(self.tables(saved), plain)

    def test_comments_and_blank_lines_count_in_a_line_s_number(self):
        self.assert_refused("0.events:7", "lacks", "\ufeff# a\r\n\r\n" + small("\r\nevent E"))

    def test_a_description_may_hold_what_c_would_misread(self):
        source = self.tables('family power8\nevent E 1|1 "a" \\n ??)')
        self.assertIn(r'"1 \"a\" \\n \?\?)\0"', source)
        self.assert_compile(source)

    def test_mistakes_are_refused_with_their_line(self):
        for old, new, line, cause in MISTAKES:
            with self.subTest(new):
                self.assert_refused(f"0.events:{line}", cause, SAMPLE.replace(old, new, 1))
        self.assert_refused("0.events:4", "has no cmask", small("event E 1 cmask=1", "arm"))
        self.assert_refused("0.events:2", "a has no event", "family amd\nmodel a")
        self.assert_refused("0.events:2", "only plain events", "family power8\nevent E 1\nM 1")
        self.assert_refused("0.events:4", "cyc is defined twice", POWER8 + "event cyc 2")
        self.assert_refused("0.events:1", "no known family", "")
        self.assert_refused("0.events:1", "not printable ASCII", SAMPLE.encode("utf-16"))

    def test_netburst_s_mistakes_are_refused_with_their_line(self):
        sample = "family netburst\nevent A 63 pair=TC\n  M 15\nevent B 2 pair=TC like=A\n"
        self.assertEqual(self.tables(sample).count(".defined = 0x8000"), 2)
        for old, new, line, cause in [("A 63", "A 64", 2, "the event select is 0x40"),
                                      ("M 15", "M 16", 3, "the mask's bit is 0x10"),
                                      ("M 15", "M 15 precise", 3, "cannot have the attribute"),
                                      ("63 pair=TC", "63", 2, "a pair of ESCRs"),
                                      ("like=A", "like=C", 4, "has no masks"),
                                      (" like=A", "", 4, "has no masks"),
                                      ("like=A", "like=A\n  N 1", 4, "two lists")]:
            with self.subTest(new):
                self.assert_refused(f"0.events:{line}", cause, sample.replace(old, new))

    def test_a_file_without_models_adds_to_the_others(self):
        other, added = "family intel\nmodel c\nevent E 1", "family intel\nevent X 0x77"
        self.assertEqual(self.tables(SAMPLE, other, added).count("= 0x77"), 2)
        self.assertEqual(self.tables(SAMPLE, other, added + " only=c").count("= 0x77"), 1)
        self.assert_refused("1.events:3", "unknown model a", SAMPLE, other + " only=a")
        self.assert_refused("1.events:2", "a is defined twice", SAMPLE, small(""))
        self.assert_refused("1.events:2", "twice", SAMPLE, added.replace("X", "STALLS"))
        self.assert_refused("1.events:1", "another family", SAMPLE, "family amd")

    def test_each_field_takes_its_largest_value_and_refuses_the_next(self):
        self.assert_compile(*(self.tables(file_with(n)) for _, file_with, n, _ in LIMITS))
        for what, file_with, largest, line in LIMITS:
            with self.subTest(what):
                self.assert_refused(f"0.events:{line}", f"{what} is ", file_with(largest + 1))

    def test_the_fields_that_only_a_huge_file_can_fill_are_checked_too(self):
        line = Line("new.events:7")
        for name, (what, bits, _) in FIELDS.items():
            self.assertEqual(line.fit(name, 2**bits - 1), 2**bits - 1)
            with self.assertRaisesRegex(SystemExit, f"^new.events:7: {what} is .* {bits} bits; ."):
                line.members(**{name: 2**bits})


if __name__ == "__main__":
    support.main()
