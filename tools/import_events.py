#!/usr/bin/env python3
"""Add a model to a data file, or replace its events, from the JSON of Intel, Arm or perf.

Only names and numbers are taken, never a description. The file's opening comment stays, and the
rest of it is written anew: keep your own statements and comments in another file.
"""

from __future__ import annotations

import argparse
import sys
from itertools import takewhile
from pathlib import Path

sys.dont_write_bytecode = True
from tables import evtsel, statements, vendors, writer  # noqa: E402
from tables.event_list import EventList, read_lists  # noqa: E402
from tables.statements import Line  # noqa: E402


def read_vendor(family: str, model: Line, arguments: argparse.Namespace) -> EventList:
    documents = {path: vendors.load(path) for path in arguments.files}
    found = [event for item in documents.items() for event in vendors.events_in(*item)]
    standard = [event for path in arguments.standard
                for event in vendors.events_in(path, vendors.load(path))]
    events = EventList(family, model)
    for row in vendors.rows_in(found, family, arguments.unit, standard):
        events.add(row)
    first, document = next(iter(documents.items()))
    if not events.rows:
        Line(str(first)).refuse("there is no event of a core in it", "give the core's own list")
    if not model.text:
        header = document.get("Header") if isinstance(document, dict) else None
        version = header.get("Version", "") if isinstance(header, dict) else ""
        model.text = f"{' '.join(path.name for path in documents)} {version}".strip()
    return events


def rewritten(header: list[str], lists: list[EventList]) -> str:
    """The text of a data file, which is read back so that nothing is lost silently."""
    text = writer.write(header, lists)
    lines = statements.parse("the new file", text)
    for before, after in zip(lists, read_lists([lines])[0]):
        for key, row in before.rows.items():
            if after.rows.get(key) != row:
                row.line.refuse("this cannot be written as it is, and would be lost",
                                "keep such statements in another file")
    return text


def import_events(model: Line, arguments: argparse.Namespace) -> str:
    data: Path = arguments.data
    lines = statements.read(data)
    if not lines or lines[0].keyword != "family" or lines[0].name not in ("intel", "amd", "arm"):
        Line(f"{data}:1").refuse("no known family",
                                 "start with 'family intel', 'family amd' or 'family arm'")
    for line in lines:
        if line.keyword in ("generic", "EINVAL", "describe") or line.has("spelling"):
            line.refuse("this statement would be lost", "keep such statements in another file")
    old = read_lists([lines])[0] if lines[1:] else []
    if old:
        rewritten([], old)
    lists = {events.model.name: events for events in old}
    lists[model.name] = read_vendor(lines[0].name, model, arguments)
    header = takewhile(lambda text: text.startswith("#") or not text.strip(),
                       data.read_text(encoding="utf-8-sig", errors="replace").splitlines())
    text = rewritten("\n".join(header).strip().splitlines(), list(lists.values()))
    # What does not fit the tables must not replace a file that works.
    evtsel.generate([statements.parse("the new file", text)])
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="NAME.events",
                        help="a new one needs only its family line")
    parser.add_argument("model", metavar="MODEL")
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE.json")
    parser.add_argument("--source", default="", help="the credit, if not the files' names")
    parser.add_argument("--unit", default="",
                        help="the kind of core in perf's list of a hybrid, such as cpu_atom")
    parser.add_argument("--standard", type=Path, action="append", default=[], metavar="FILE.json",
                        help="a file of perf's that defines Arm's common events; may be repeated")
    arguments = parser.parse_args()
    model = statements.read_line("MODEL", f"model {arguments.model} | {arguments.source}")
    if model.name != arguments.model:
        model.refuse(f"'{arguments.model}' cannot be a name", "use letters, digits and _")
    draft = arguments.data.with_name(arguments.data.name + ".new")
    try:
        draft.write_text(import_events(model, arguments), encoding="utf-8")
        draft.replace(arguments.data)
    except OSError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
