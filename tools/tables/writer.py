"""A data file's text from its models' events. What the models share is written once."""

from __future__ import annotations

import re
from itertools import groupby

from tables.event_list import CONFIG_FLAGS, EventList, Offcore, Part, Row, unpack
from tables.statements import NEEDED_WORDS


def spans(mask: int) -> str:
    return ",".join(f"{run.start()}-{run.end() - 1}" if len(run[0]) > 1 else str(run.start())
                    for run in re.finditer("1+", f"{mask:b}"[::-1]))


def scope(some: list[str], among: list[str]) -> list[str]:
    """The shorter way to name some of the models."""
    others = [model for model in among if model not in some]
    if not others:
        return []
    return ["only=" + ",".join(some) if len(some) <= len(others) else "except=" + ",".join(others)]


def attributes(row: Row) -> list[str]:
    cmask = row.config >> 24 & 0xFF
    return [*(name for name, bit in CONFIG_FLAGS.items() if row.config & bit),
            *[f"cmask={cmask}"] * bool(cmask), *[f"value={row.value:#x}"] * bool(row.value),
            *[f"counters={spans(row.counters)}"] * bool(row.counters), *sorted(row.flags),
            *[f"errata={row.errata}"] * bool(row.errata)]


def event_lines(family: str, rows: dict[Row, list[str]], models: list[str]) -> list[str]:
    """The masks of one event that have one code."""
    first = next(iter(rows))
    code, umask = unpack(first.config, family)
    having = [model for model in models if any(model in some for some in rows.values())]
    shared = [word for word in attributes(first) if all(word in attributes(row) for row in rows)]
    lines = [" ".join([f"event {first.event} {code:#04x}", *shared, *scope(having, models)])]
    if len(rows) == 1 and not first.mask and not umask:
        return lines
    # A mask's only= or except= replaces its event's of the same kind, and adds to the other.
    inherited = "".join(scope(having, models))
    for row, some in rows.items():
        own = scope(some, models if inherited.startswith("except") else having) * (some != having)
        name = f"mask {row.mask}" if row.mask in NEEDED_WORDS else row.mask or "-"
        lines.append(" ".join([f"\t{name} {unpack(row.config, family)[1]:#04x}",
                               *(word for word in attributes(row) if word not in shared), *own]))
    return lines


def part_line(keyword: str, part: Part, *more: str) -> str:
    return " ".join([f"\t{keyword} {part.name} {part.value:#x}", *more, *sorted(part.flags)])


def offcore_lines(row: Row, table: Offcore, which: list[str]) -> list[str]:
    marks = {(request, response): mark for request, response, mark in table.marks}
    return [
        "", " ".join([f"offcore {row.event} {row.config & 0xFF:#04x}", *attributes(row),
                      *[f"requests={table.request_bits:#x}"] * (table.request_bits != 0xFFFF),
                      *which]),
        *(part_line("response", part) for part in table.responses),
        *(part_line("request", part, "".join(marks.get((part.name, response.name), ".")
                                             for response in table.responses))
          for part in table.requests),
        *(f"\tpair {request}.{response} {value:#x}" for request, response, value in table.pairs)]


def write(header: list[str], lists: list[EventList]) -> str:
    family, models = lists[0].family, [events.model.name for events in lists]
    having: dict[Row, list[str]] = {}
    for events in lists:
        for row in events.rows.values():
            if not row.target:
                having.setdefault(row, []).append(events.model.name)

    def place(row: Row) -> tuple[int, str]:
        return unpack(row.config, family)[0], row.event

    lines = [*header, *[""] * bool(header), f"family {family}",
             *(f"model {events.model.name} | {events.model.text}" for events in lists), ""]
    plain = sorted((row for row in having if not row.offcore),
                   key=lambda row: (place(row), unpack(row.config, family)[1], row.config,
                                    row.value, row.mask, attributes(row)))
    for _, rows in groupby(plain, place):
        lines += event_lines(family, {row: having[row] for row in rows}, models)
    # Decoding prefers a model's first offcore event, so the deprecated ones come last.
    for row in sorted(having, key=lambda row: "deprecated" in row.flags):
        if row.offcore:
            lines += offcore_lines(row, row.offcore, scope(having[row], models))
    return "\n".join(lines) + "\n"
