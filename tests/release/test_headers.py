"""Each release's headers are as released, and its programs call all that they export."""

import hashlib
import re
import unittest
from pathlib import Path

import support

HERE = Path(__file__).resolve().parent
# Of the headers, joined in the order of their names.
SHA256 = {"1.0.0": "8b1dd51fee7a9af81b5624ce7316edfda63b9c1726ad85690d50e34fd9965137"}


def joined(folder, pattern):
    return b"".join(path.read_bytes() for path in sorted(folder.glob(pattern)))


def code(folder, pattern):
    """Without comments and strings, where a name is no call."""
    return re.sub(r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"', "", joined(folder, pattern).decode(),
                  flags=re.DOTALL)


class Headers(unittest.TestCase):
    def test_they_are_byte_for_byte_the_released_ones(self):
        found = {folder.name: hashlib.sha256(joined(folder, "include/p4pmu/*.h")).hexdigest()
                 for folder in HERE.glob("[0-9]*")}
        self.assertEqual(found, SHA256)

    def test_every_exported_function_is_called(self):
        for release in SHA256:
            headers = code(HERE / release, "include/p4pmu/*.h")
            exported = set(re.findall(r"^P4PMU_API\b[^(;]*\b(p4pmu_\w+)\(", headers, re.MULTILINE))
            called = set(re.findall(r"\b(p4pmu_\w+)\(", code(HERE / release, "*.[ch]")))
            self.assertEqual(len(exported), headers.count("\nP4PMU_API"))
            self.assertEqual(exported - called, set())


if __name__ == "__main__":
    support.main()
