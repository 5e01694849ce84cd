"""What the tests of the amalgamation share."""

import re
import tempfile
import unittest
from pathlib import Path

from support import BUILD, SOURCE, output

AMALGAMATE = SOURCE / "tools/amalgamate"
MEMORY = {"memcpy", "memmove", "memset", "memcmp", "memchr"}
MODELS = {"netburst": ["netburst_p"], "intel": ["knl", "skx", "spr"], "amd": ["zen4"],
          "arm": ["neoverse_n1"], "power8": ["power8"]}
EVERY_MODEL = [model for models in MODELS.values() for model in models]
ANSWERS = Path(__file__).with_name("answers.c")


def needed(file):
    return set(re.findall(r" U (\S+)", output("nm", file)))


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def answers(self, include, *build):
        """The lines that answers.c prints for a model of every family."""
        output("cc", "-iquote", include, ANSWERS, *build, "-o", self.folder / "answers")
        lines = output(self.folder / "answers", *EVERY_MODEL).split("\n")
        self.assertGreater(len(lines), 2000)
        return lines

    def library_answers(self):
        return self.answers(SOURCE / "include/p4pmu", "-I", SOURCE / "include",
                            BUILD / "libp4pmu.a")

    def assert_same_lines(self, ours, theirs):
        self.assertEqual([pair for pair in zip(ours, theirs) if pair[0] != pair[1]][:3], [])
        self.assertEqual(len(ours), len(theirs))
