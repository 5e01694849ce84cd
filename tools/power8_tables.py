#!/usr/bin/env python3
"""Print lib/pmu/power8/events.inc, made from lib/pmu/power8/events.txt."""

import json
from pathlib import Path
from typing import NamedTuple

DATA = Path(__file__).resolve().parent.parent / "lib/pmu/power8/events.txt"


class Event(NamedTuple):
    name: str
    code: int
    description: str


def read_events() -> list[Event]:
    events: dict[str, Event] = {}
    for number, line in enumerate(DATA.read_text(encoding="utf-8-sig").splitlines(), 1):
        words = line.partition("#")[0].split()
        if not words:
            continue
        try:
            event = Event(words[0].upper(), int(words[1], 16), " ".join(words[2:]))
        except (IndexError, ValueError):
            raise SystemExit(f"{DATA}:{number}: expected a name and a hex code") from None
        if event.name in events or event.code >> 40 or not line.isascii():
            raise SystemExit(f"{DATA}:{number}: use ASCII, a new name and a code of up to 40 bits")
        events[event.name] = event
    # The library searches with folded case.
    return sorted(events.values(), key=lambda event: event.name.lower())


def print_array(declaration: str, cells: list[str], per_line: int) -> None:
    print(f"\nstatic const {declaration}[] = {{")
    for start in range(0, len(cells), per_line):
        print("\t" + " ".join(cell + "," for cell in cells[start:start + per_line]))
    print("};")


def main() -> None:
    events = read_events()
    rows, offset = [], 0
    print("/* Made by tools/power8_tables.py from events.txt, which credits the source. */")
    print("\nstatic const char strings[] =")
    for event in events:
        tail = json.dumps(event.description)[:-1] + '\\0"' if event.description else ""
        print(f'\t"{event.name}\\0" {tail}'.rstrip())
        rows.append(f"{{ {event.code & 0xffffffff:#x}, {offset}, {event.code >> 32:#x}, "
                    f"{int(bool(tail))} }}")
        offset += len(event.name) + 1 + (len(event.description) + 1 if tail else 0)
    print("\t;")
    print_array("struct row rows", rows, 3)
    by_code = sorted(range(len(events)), key=lambda row: events[row].code)
    print_array("uint16_t rows_by_code", [str(row) for row in by_code], 15)


if __name__ == "__main__":
    main()
