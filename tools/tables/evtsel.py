"""The event-select family's tables as C. See lib/pmu/evtsel/catalogue.h."""

from __future__ import annotations

from typing import Optional, Tuple

from tables.c_source import GENERIC, Text, array, mask_hash, name_table
from tables.event_list import EventList, Offcore, Row, offcore_stem, read_lists
from tables.statements import Line, flattened

MEANINGLESS = 0xFFFF
# A row as it is stored: a synonym is not the same row in a model that has another target.
Stored = Tuple[Row, Optional[Row]]


def intern(known: dict[str, int], element: str) -> int:
    return known.setdefault(element, len(known))


def hash_of(mask: str, line: Line) -> int:
    if {"U", "K"} & {*mask.upper().split(".")}:
        line.refuse(f"{mask} would be read as a privilege level", "give it a longer name")
    return mask_hash(mask)


def read_descriptions(lines: list[Line]) -> dict[str, str]:
    described: dict[str, Line] = {}
    for line in lines:
        if line.keyword == "describe" and described.setdefault(line.name.upper(), line) != line:
            line.refuse(f"{line.name} is described twice", "remove one")
    texts = {}
    for name, line in described.items():
        like = line.attributes.get("like", name).upper()
        if like not in described or not described[like].text:
            line.refuse(f"{like} has no text", "describe that event after a |")
        texts[name] = described[like].text
    return texts


class Pools:
    """What the catalogues of one C file share."""

    def __init__(self, lines: list[Line]) -> None:
        self.names, self.words = Text(), Text()
        self.traits, self.parts = {"0": 0}, {"0": 0}
        self.offcores = {"0": 0}
        self.part_lists, self.part_hashes, self.pairs = [0], [0], ["0"]
        self.numbers: dict[Row, int] = {}  # of the offcore events
        self.generic: dict[tuple[int, ...], str] = {}
        self.descriptions = read_descriptions(lines)

    def add_offcore(self, row: Row, table: Offcore) -> int:
        if row in self.numbers:
            return self.numbers[row]
        line, parts = row.line, table.requests + table.responses
        first_part, first_pair = len(self.part_lists), len(self.pairs)
        self.part_lists += [line.fit("part", intern(self.parts, line.members(
            value=part.value, name=self.names.add(part.name), description=self.words.add(part.text),
            exclusive="exclusive" in part.flags, unlisted="unlisted" in part.flags)))
            for part in parts]
        self.part_hashes += [hash_of(part.name, line) for part in parts]
        defaults = [number for number, part in enumerate(parts, 1) if "default" in part.flags]
        requests = [part.name for part in table.requests]
        responses = [part.name for part in table.responses]
        self.pairs += [line.members(value=value, request=requests.index(request),
                                    response=len(requests) + responses.index(response))
                       for request, response, value in table.pairs]
        marks = {(request, response): mark for request, response, mark in table.marks}
        for request, response, _ in table.pairs:
            marks[request, response] = marks[request, response].upper()
        self.numbers[row] = intern(self.offcores, line.members(
            snoops=table.snoops, requests=table.request_bits, first_part=first_part,
            part_count=len(parts), request_count=len(requests), first_pair=first_pair,
            pair_count=len(table.pairs), bare="bare" in row.flags, keyed="keyed" in row.flags,
            second_name=self.names.add(offcore_stem(row.event) + "_1"),
            default_request=next((number for number in defaults if number <= len(requests)), 0),
            default_response=next((number for number in defaults if number > len(requests)), 0),
            marks=self.words.add("".join(marks.get((request, response), ".")
                                         for request in requests for response in responses))))
        return self.numbers[row]

    def add_traits(self, row: Row) -> int:
        flags = {name.replace("-", "_"): 1 for name in sorted(row.flags - {"bare", "keyed"})}
        return intern(self.traits, row.line.members(
            value=row.value, upper_config=row.config >> 16, counters=row.counters,
            description=self.words.add(row.text), errata=self.words.add(row.errata),
            offcore=self.add_offcore(row, row.offcore) if row.offcore else 0,
            field=row.umask_field, synonym=bool(row.target), **flags))

    def source(self) -> str:
        return "\n".join([
            self.names.source("names"), self.words.source("words"),
            array("struct traits traits[]", list(self.traits)),
            array("struct offcore offcores[]", list(self.offcores)),
            array("struct offcore_part parts[]", list(self.parts)),
            array("uint16_t part_lists[]", self.part_lists),
            array("uint8_t part_hashes[]", self.part_hashes),
            array("struct offcore_pair pairs[]", self.pairs),
            *(array(f"uint16_t {name}[GENERIC_ROWS + 1]", rows)
              for rows, name in self.generic.items())])


def stored(events: EventList, row: Row) -> Stored:
    return row, events.rows[row.target] if row.target else None


def generic_row(events: EventList, line: Line) -> Row:
    """The listed row of a generic event, or else one without a name."""
    value = line.value("value")
    listed = None if value else events.listed.get((line.number, 0))
    return events.rows[listed.key] if listed else Row("", "", line.number, value, line=line)


class Catalogue:
    """The rows of one data file's models, each stored once."""

    def __init__(self, pools: Pools, lists: list[EventList], order: dict[Line, int]) -> None:
        self.pools, self.lists, self.name = pools, lists, lists[0].model.name
        found = [stored(events, row) for events in lists for row in events.rows.values()]
        self.bases: dict[str, dict[Stored, None]] = {"": {(Row("", ""), None): None}}
        for row, target in sorted(found, key=lambda entry: order[entry[0].line]):
            self.bases.setdefault(row.event.upper(), {})[row, target] = None
        for events in lists:
            for line in events.generic.values():
                if line.keyword == "generic" and not generic_row(events, line).event:
                    self.bases[""][generic_row(events, line), None] = None
        self.numbers = {entry: number for number, entry in enumerate(
            entry for entries in self.bases.values() for entry in entries)}

    def list_source(self, events: EventList) -> str:
        has = [0] * (len(self.numbers) + 7 >> 3)
        for number in (self.numbers[stored(events, row)] for row in events.rows.values()):
            has[number >> 3] |= 1 << (number & 7)
        rows = dict.fromkeys(GENERIC, 0)
        for name, line in events.generic.items():
            rows[name] = (MEANINGLESS if line.keyword == "EINVAL" else
                          self.numbers[generic_row(events, line), None])
        name = events.model.name
        generic = self.pools.generic.setdefault((*rows.values(), MEANINGLESS), f"{name}_generic")
        offcore = next((self.numbers[row, None] for row in events.rows.values() if row.offcore), 0)
        return (array(f"uint8_t {name}_has[]", has)
                + f"const struct event_list p4pmu_{name}_events = {{\n\t"
                f".catalogue = &{self.name}_catalogue, .has = {name}_has,\n\t"
                f".generic = {generic}, .offcore_row = {offcore} }};\n")

    def source(self) -> str:
        pools, bases, names = self.pools, [], []
        rows: list[str] = []
        for base, (name, entries) in enumerate(self.bases.items()):
            first = next(iter(entries))[0]
            names += [(first.event, first.line)] * bool(base)
            bases.append(first.line.members(
                first_row=len(rows), description=pools.words.add(pools.descriptions.get(name, "")),
                last_nameless=max(0 if key[0].mask else self.numbers[key] for key in entries)))
            for row, target in entries:
                rows.append(row.line.members(
                    name=pools.names.add(row.mask), base=base,
                    code=self.numbers[target, None] if target else row.config & 0xFFFF,
                    traits=pools.add_traits(row)))
        end = first.line.members(first_row=len(rows))
        arrays, table = name_table(self.name, pools.names, names)
        return "\n".join([
            arrays, array(f"struct base_event {self.name}_bases[]", [*bases, end]),
            array(f"struct mask_row {self.name}_rows[]", rows),
            array(f"uint8_t {self.name}_hashes[]",
                  [hash_of(row.mask, row.line) for row, _ in self.numbers]),
            f"static const struct catalogue {self.name}_catalogue = {{\n\t.names = {table},\n"
            f"\t.bases = {self.name}_bases, .rows = {self.name}_rows, .words = words,\n"
            f"\t.row_hashes = {self.name}_hashes, .part_hashes = part_hashes,\n"
            "\t.names_size = sizeof names,\n"
            "\t.traits = traits, .offcores = offcores, .parts = parts, .part_lists = part_lists,\n"
            f"\t.pairs = pairs, {first.line.members(row_count=len(rows))},\n}};\n",
            *(self.list_source(events) for events in self.lists)])


def generate(files: list[list[Line]]) -> str:
    lines = flattened(line for file in files for line in file)
    # The vendor's rows come first, so that decoding prefers them.
    order = {line: number for number, line in
             enumerate(sorted(lines, key=lambda line: line.has("spelling")))}
    pools = Pools(lines)
    catalogues = [Catalogue(pools, lists, order).source() for lists in read_lists(files)]
    return "\n".join([pools.source(), *catalogues])
