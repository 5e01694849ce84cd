"""One model's events, as the statements of the data files give them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tables.c_source import generic_lines
from tables.statements import CHECK, Line, flattened

CONFIG_FLAGS = {"edge": 1 << 18, "any": 1 << 21, "inv": 1 << 23, "eq": 1 << 36}
ROW_FLAGS = ("precise", "pebs-only", "alone", "deprecated", "combines", "unlisted", "unconfirmed")
LACKING = {"amd": {"any", "eq", "value"}, "arm": {*CONFIG_FLAGS, "cmask", "value"}}
NOWHERE = Line("")


def pack(code: int, umask: int, family: str) -> int:
    """AMD's code and Intel's umask each go on above bit 31."""
    if family == "arm":
        return code
    return code & 0xFF | code >> 8 << 32 | (umask & 0xFF) << 8 | umask >> 8 << 40


def unpack(config: int, family: str) -> tuple[int, int]:
    if family == "arm":
        return config, 0
    return config & 0xFF | (config >> 32 & 0xF) << 8, config >> 8 & 0xFF | config >> 40 << 8


@dataclass(frozen=True)
class Row:
    """EVENT.MASK. A synonym has nothing but its name, its target and its field."""

    event: str
    mask: str
    config: int = 0
    value: int = 0
    counters: int = 0
    flags: frozenset[str] = frozenset()
    errata: str = ""
    text: str = ""
    offcore: Offcore | None = None
    target: tuple[str, str] | None = None
    umask_field: int = 0
    line: Line = field(default=NOWHERE, compare=False)

    @property
    def key(self) -> tuple[str, str]:
        """The parser reads a dot in a mask as an underscore too."""
        return self.event.upper(), self.mask.upper().replace(".", "_")


class Part(NamedTuple):
    name: str
    value: int
    flags: frozenset[str] = frozenset()
    text: str = ""


@dataclass(frozen=True)
class Offcore:
    requests: tuple[Part, ...] = ()
    responses: tuple[Part, ...] = ()
    marks: tuple[tuple[str, str, str], ...] = ()  # of each listed request and response
    pairs: tuple[tuple[str, str, int], ...] = ()
    request_bits: int = 0xFFFF
    snoops: int = 0


def offcore_stem(name: str) -> str:
    """Without the number of the first register."""
    return name[:-2] if name.endswith("_0") else name


def flags_of(line: Line, *names: str) -> frozenset[str]:
    return frozenset(name for name in names if line.has(name)
                     or (name == "unlisted" and line.has("spelling")))


class EventList:
    def __init__(self, family: str, model: Line) -> None:
        self.family, self.model = family, model
        self.rows: dict[tuple[str, str], Row] = {}
        self.listed: dict[tuple[int, int], Row] = {}  # by config and value
        self.generic: dict[str, Line] = {}

    def add(self, row: Row) -> None:
        if row.key in self.rows:
            row.line.refuse(f"{row.mask or row.event} is defined twice", "rename or remove one")
        self.rows[row.key] = row
        earlier = self.listed.get((row.config, row.value))
        if not row.target and "unlisted" not in row.flags and (
                not earlier or "deprecated" in earlier.flags):
            self.listed[row.config, row.value] = row

    def add_synonym(self, event: str, mask: str, target: Row, line: Line, *flags: str) -> None:
        row = Row(event, mask, flags=frozenset(flags), target=target.target or target.key,
                  umask_field=line.value("field"), line=line)
        if row.key not in self.rows or not line.has("spelling"):
            self.add(row)

    def read_row(self, event: Line, line: Line, mask: str, umask: int) -> Row:
        code = line.integer(line.attributes["code"]) if line.has("code") else event.number
        config = pack((line if line.has("code") else event).fit(f"{self.family}_code", code),
                      line.fit(f"{self.family}_umask", umask), self.family)
        for name in line.attributes.keys() & LACKING.get(self.family, set()):
            line.refuse(f"the family {self.family} has no {name}", "remove it")
        config |= line.value("cmask") << 24
        config |= sum(bit for name, bit in CONFIG_FLAGS.items() if line.has(name))
        if line is event or line.text.startswith("="):
            text = line.text.lstrip("=")
        else:
            text = event.text + ("" if line.text[:1] in ":," else " ") + line.text
        return Row(event.name, mask, config, line.value("value"), line.counters(),
                   flags_of(line, *ROW_FLAGS), line.attributes.get("errata", ""), text,
                   umask_field=line.value("field"), line=line)

    def add_spelling(self, row: Row) -> Row:
        """Returns the row that the name then stands for."""
        known = self.rows.get(row.key) or self.listed.get((row.config, row.value))
        if not known:
            self.add(row)
            return row
        self.add_synonym(row.event, row.mask, known, row.line)
        if row.umask_field:
            self.rows[row.key] = replace(self.rows[row.key], umask_field=row.umask_field)
        known = self.rows[known.target or known.key]
        if "combines" in row.flags and known.config == row.config:
            self.rows[known.key] = replace(known, flags=known.flags | {"combines"})
        return known

    def add_mask(self, event: Line, line: Line) -> None:
        named = line is not event and line.name != "-"
        row = self.read_row(event, line, line.name * named, line.number * (line is not event))
        if line.has("spelling"):
            row = self.add_spelling(row)
        else:
            self.add(row)
        for name in line.names("also") + [""] * line.has("default"):
            self.add_synonym(event.name, name, row, line)
        for name in line.names("alias"):
            self.add_synonym(name, "", row, line)

    def read_parts(self, event: Line, keyword: str, known: tuple[Part, ...],
                   request_bits: int) -> tuple[Part, ...]:
        parts = {part.name.upper(): part for part in known}
        for line in event.children:
            if line.keyword != keyword or not line.is_for(self.model.name):
                continue
            if (line.number & request_bits) != (line.number if keyword == "request" else 0):
                line.refuse(f"the bits of requests are {request_bits:#x}", CHECK)
            part = Part(line.name, line.fit("value", line.number),
                        flags_of(line, "default", "exclusive", "unlisted"), line.text)
            for new in (part, *(Part(name, part.value, part.flags - {"default"} | {"unlisted"})
                                for name in line.names("also"))):
                if new.name.upper() in parts and not line.has("spelling"):
                    line.refuse(f"{new.name} is defined twice", "rename or remove one")
                old = parts.get(new.name.upper(), new)
                parts[new.name.upper()] = old._replace(flags=old.flags | new.flags & {"default"})
        return tuple(parts.values())

    def read_offcore(self, event: Line, known: Offcore) -> Offcore:
        bits = event.value("requests", known.request_bits)
        table = replace(known, request_bits=bits, snoops=event.value("snoops", known.snoops),
                        requests=self.read_parts(event, "request", known.requests, bits),
                        responses=self.read_parts(event, "response", known.responses, bits))
        columns = [line for line in event.children if line.keyword == "response"]
        marks, pairs = list(table.marks), list(table.pairs)
        for line in (line for line in event.children if line.is_for(self.model.name)):
            if line.keyword == "request" and line.words[2] != "-":
                if len(line.words[2]) != len(columns) or line.words[2].strip("xd."):
                    line.refuse(f"{line.name} needs a column for each response",
                                f"write x or . {len(columns)} times")
                marks += [(line.name, column.name, mark)
                          for column, mark in zip(columns, line.words[2])
                          if mark != "." and column.is_for(self.model.name)]
            elif line.keyword == "pair":
                request, _, response = line.name.partition(".")
                if not any(mark[:2] == (request, response) for mark in marks):
                    line.refuse(f"{line.name} is not a listed pair", "mark it in its request")
                pairs.append((request, response, line.fit("value", line.number)))
        return replace(table, marks=tuple(marks), pairs=tuple(pairs))

    def add_offcore(self, event: Line) -> None:
        """A spelling adds its names and parts to the model's first offcore event."""
        first = next((row for row in self.rows.values() if row.offcore), None)
        if first and event.has("spelling"):
            row = self.rows[first.key] = replace(
                first, offcore=self.read_offcore(event, first.offcore or Offcore()))
        else:
            row = self.read_row(event, event, "", 1)
            row = replace(row, flags=row.flags | flags_of(event, "bare", "keyed"),
                          offcore=self.read_offcore(event, Offcore()))
            self.add(row)
        for line in event.children:
            if line.keyword == "mask" and line.is_for(self.model.name):
                self.add(replace(self.read_row(event, line, line.name, 1), event=row.event))
        for name in [event.name, *event.names("also")] * ("keyed" not in row.flags):
            stem = offcore_stem(name)
            for spelled in (stem + end for end in ("", "_0", "_1", *"01" * (stem == "OCR"))):
                if (spelled.upper(), "") not in self.rows:
                    self.add_synonym(spelled, "", row, event, *["second"] * spelled.endswith("1"))

    def read(self, lines: list[Line]) -> None:
        lines = [line for line in lines if line.is_for(self.model.name)]
        for line in sorted(lines, key=lambda line: line.has("spelling")):
            if line.keyword == "offcore":
                self.add_offcore(line)
            elif line.keyword == "event":
                for mask in line.children or [line]:
                    if mask.is_for(self.model.name):
                        self.add_mask(line, mask)
        self.generic = generic_lines(line for line in lines if not line.has("if-listed")
                                     or (line.number, 0) in self.listed)
        if not self.rows:
            self.model.refuse(f"{self.model.name} has no event", "give it some, or remove it")


def check_scopes(lines: list[Line], models: list[str]) -> None:
    for line in flattened(lines):
        for name in line.names("only") + line.names("except"):
            if name not in models:
                line.refuse(f"unknown model {name}", "use one of " + ", ".join(models))


def read_lists(files: list[list[Line]]) -> list[list[EventList]]:
    """The models of each file that has any. The other files add to them all."""
    models = [[line for line in lines if line.keyword == "model"] for lines in files]
    names = [model.name for some in models for model in some]
    shared = [line for lines, some in zip(files, models) if not some for line in lines]
    if not names:
        files[0][0].refuse("there is no model line", "add one, such as 'model skx'")
    for number, model in enumerate(model for some in models for model in some):
        if model.name in names[:number]:
            model.refuse(f"{model.name} is defined twice", "rename or remove one")
    catalogues = []
    for lines, some in zip(files, models):
        check_scopes(lines, [model.name for model in some] or names)
        lists = [EventList(lines[0].name, model) for model in some]
        for events in lists:
            events.read(lines + shared)
        catalogues += [lists] * bool(lists)
    return catalogues
