"""The committed tables are what the generator makes of the data files."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import support

DATA = support.SOURCE / "lib/pmu/evtsel"


def generate(*arguments):
    tool = support.SOURCE / "tools" / "intel_tables.py"
    return subprocess.run([sys.executable, tool, *arguments], capture_output=True, text=True)


class Generator(unittest.TestCase):
    def edited(self, old, new):
        """A copy of Knights Landing's files, with one change to the data."""
        folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, folder)
        shutil.copy(DATA / "knl_tables.c", folder)
        (folder / "knl.events").write_text((DATA / "knl.events").read_text().replace(old, new))
        return folder

    def test_the_committed_tables_are_current(self):
        done = generate("--check")
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_a_changed_entry_is_noticed_and_written(self):
        folder = self.edited("ALLOC_XQ 0x04", "ALLOC_XQ 0x08")
        self.assertIn("out of date", generate("--check", folder).stderr)
        self.assertEqual(generate(folder).returncode, 0)
        self.assertIn("{ 0x83e, ", (folder / "knl_tables.c").read_text())

    def test_line_ends_do_not_matter(self):
        self.assertEqual(generate("--check", self.edited("\n", " \r\n\r\n")).returncode, 0)

    def test_mistakes_are_refused(self):
        for old, new, message in [("MS 0x01", "MS 0x01 precis", "unknown attribute precis"),
                                  ("MS 0x01", "MS", "knl.events:"),
                                  ("MS 0x01", "ALL 0x01", "ALL is defined twice"),
                                  ("0x4800 x", "0x4800 xx", "needs a column")]:
            done = generate(self.edited(old, new))
            self.assertEqual(done.returncode, 1)
            self.assertIn(message, done.stderr)


if __name__ == "__main__":
    support.main()
