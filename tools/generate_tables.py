#!/usr/bin/env python3
"""Turn data files of one family into a C file, where they share their text."""
# The build runs this with Meson's own Python, which may be as old as 3.7.

from __future__ import annotations

import argparse
import sys
from pathlib import Path

sys.dont_write_bytecode = True
from tables import evtsel, netburst, power8, statements  # noqa: E402

FAMILIES = ("intel", "amd", "arm", "power8", "netburst")


def generate(paths: list[Path]) -> str:
    files = [statements.read(path) for path in paths]
    for path, lines in zip(paths, files):
        if lines and all(line.keyword == "describe" for line in lines) and path != paths[0]:
            continue
        if not lines or lines[0].keyword != "family" or lines[0].name not in FAMILIES:
            sys.exit(f"{path}:1: no known family; start with 'family' and one of "
                     + ", ".join(FAMILIES))
        if lines[0].name != files[0][0].name:
            lines[0].refuse(f"{paths[0]} is of another family", "give each family its own C file")
    statements_of_all = [line for file in files for line in file]
    if files[0][0].name == "power8":
        header, tables = "power8/power8", power8.generate(statements_of_all)
    elif files[0][0].name == "netburst":
        header, tables = "netburst/netburst", netburst.generate(statements_of_all)
    else:
        header, tables = "evtsel/catalogue", evtsel.generate(files)
    return (f"/* Generated from {paths[0].name} and its neighbours, which credit the sources. */\n"
            f'#include "pmu/{header}.h"\n\n'
            '#pragma GCC diagnostic ignored "-Woverlength-strings"\n\n' + tables)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog=statements.__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("output", type=Path, metavar="OUTPUT.c")
    parser.add_argument("files", type=Path, nargs="+", metavar="NAME.events")
    arguments = parser.parse_args()
    try:
        arguments.output.write_text(generate(arguments.files))
    except OSError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
