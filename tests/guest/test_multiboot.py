"""The example kernel links with no library at all, boots, counts and takes its interrupts."""

import shutil
import tempfile
import unittest

import support


class Multiboot(unittest.TestCase):
    def test_it_profiles_the_simulated_processor(self):
        for tool, package in (("make", "make"), ("qemu-system-i386", "qemu-system-x86")):
            if not shutil.which(tool):
                support.missing(package)
        with tempfile.TemporaryDirectory() as folder:
            printed = support.output(
                "timeout", "300", "make", "--silent", "-C", support.SOURCE / "examples/kernel",
                f"OUT={folder}", "CFLAGS=-Os -Wall -Wextra -Werror -Wframe-larger-than=1024", "run")
        # 1,000 batches of 1,013 cycles, with two instructions in each and a period of 100,000.
        self.assertEqual(printed.splitlines(),
                         ["instructions: 2026000, exact", "samples: 10", "NMIs passed on: 1"])


if __name__ == "__main__":
    support.main()
