"""POWER8's tables as C. See lib/pmu/power8/power8.h."""

from __future__ import annotations

from tables.c_source import GENERIC, Text, array, generic_lines, name_table
from tables.statements import Line


def generate(lines: list[Line]) -> str:
    for line in lines:
        if line.attributes or line.children or line.keyword not in (
                "family", "event", "generic", "EINVAL"):
            line.refuse("POWER8 has only plain events", "write event NAME CODE | TEXT")
    text = Text()
    events = [line for line in lines if line.keyword == "event"]
    rows = [event.members(code_low=event.number % 2**32, code_high=event.number >> 32,
                          description=text.add(event.text)) for event in events]
    arrays, names = name_table("power8", text, [(event.name, event) for event in events])
    by_code = sorted(range(1, len(events) + 1), key=lambda row: events[row - 1].number)
    row_of_code = {events[row - 1].number: row for row in reversed(by_code)}
    generic = dict.fromkeys(GENERIC, "0")
    for name, line in generic_lines(lines).items():
        generic[name] = (line.members(meaningless=True) if line.keyword == "EINVAL" else
                         line.members(config=line.number, row=row_of_code.get(line.number, 0)))
    return "\n".join([
        text.source("names"), arrays,
        array("struct generic_row generic[GENERIC_ROWS + 1]",
              [*generic.values(), ".meaningless = 1"]),
        array("struct code_row rows[]", ["0", *rows]),
        array("uint16_t rows_by_code[]", [0, *by_code]),
        f"const struct power8_catalogue p4pmu_power8_catalogue = {{\n\t.names = {names},\n"
        "\t.generic = generic, .rows = rows, .rows_by_code = rows_by_code, "
        f"{lines[-1].members(row_count=len(rows) + 1)},\n}};\n"])
