"""Write the core, the driver and a family of PMUs as two files, p4pmu.c and p4pmu.h, which compile
in a kernel. docs/howto-kernel.md says how to use them."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from amalgam.library import FAMILIES, PARTS, Library, family_of
from amalgam.output import amalgamate

EPILOG = """parts:
  descriptions  a sentence about each PMU, event and mask; without it they are empty
  spellings     perf's terms, settings and breakpoints, the names of libpfm4's perf PMU, PAPI,
                OProfile and perfex, and suggestions for typos
  linux         the model of Linux: verdicts, and plans for perf
  metrics       metrics and top-down formulas, which compute in floating point
  simulators    the simulators of the chosen families
  catalogue     p4pmu_entry_describe() and p4pmu_machine_describe()
  records       the readers of perf's rings and records"""


def words(lists: list[str]) -> set[str]:
    return {word.strip().lower() for text in lists for word in text.split(",")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog=EPILOG,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pmu", action="append", required=True, metavar="FAMILY",
                        help=f"{', '.join(FAMILIES)}, or a model of one; may be repeated")
    parser.add_argument("--with", action="append", default=[], dest="parts", metavar="PART",
                        help="add a part; may be repeated")
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="made if it is missing")
    arguments = parser.parse_args()
    families = {family_of(name) or parser.error(
        f"unknown PMU '{name}'; choose from {', '.join(FAMILIES)}, or give a model's id")
        for name in words(arguments.pmu)}
    parts = words(arguments.parts)
    for part in sorted(parts - PARTS.keys()):
        parser.error(f"unknown part '{part}'; choose from {', '.join(PARTS)}")
    if "simulators" in parts and families == {"arm"}:
        parser.error("there is no simulator of Arm's PMU; drop --with simulators")
    try:
        arguments.folder.mkdir(parents=True, exist_ok=True)
        for name, text in amalgamate(Library(families, parts)).items():
            path = arguments.folder / name
            # An unchanged file keeps its date, so that nothing is compiled again.
            if not path.exists() or path.read_bytes() != text.encode():
                path.write_bytes(text.encode())
    except OSError as error:
        sys.exit(f"{parser.prog}: {error}")
