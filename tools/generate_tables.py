#!/usr/bin/env python3
"""Write FOLDER/NAME_tables.c from each data file NAME.events. The build runs this.

A data file has one statement a line. Text after "|" describes, and "#" starts a comment.

  family evtsel, or family power8           comes first
  event NAME CODE                           an event
  generic NAME CONFIG [OFFCORE_VALUE]       what Linux programs for one of perf's events
  EINVAL NAME...                            perf's events that Linux calls meaningless

The family evtsel has more:

  models NAME...                            the models that share the file
  event NAME CODE [ATTRIBUTE...]            its masks follow, and inherit the attributes
    NAME UMASK [ATTRIBUTE...]               a mask; its text continues the event's, unless it
                                            starts with "=". Decoding prefers the earlier one
  offcore NAME CODE [ATTRIBUTE...]          the offcore response event
    response NAME VALUE [ATTRIBUTE...]
    request NAME VALUE PAIRS [ATTRIBUTE...] PAIRS has x or . for each response: listed or not

Attributes:
  default       taken when the text names no mask, request or response
  also=A,B      other names in the same place;  alias=A,B  names for the whole event
  only=MODEL    the other models lack it;       unlisted   left out of the catalogue
  code=N edge cmask=N ldlat=N                   the rest of the encoding
  counters=MASK the general counters that it may use
  precise       PEBS gives its exact address;   pebs-only  it counts only with PEBS
  alone         Intel wants no other event beside it
  combines      the event's masks are bits that may be named together
  exclusive     a request or response that excludes the others of its kind
"""

from __future__ import annotations

import argparse
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

# perf's events, in the order that find_generic() in lib/pmu/tables.h expects.
GENERIC = ("CPU_CYCLES INSTRUCTIONS CACHE_REFERENCES CACHE_MISSES BRANCH_INSTRUCTIONS "
           "BRANCH_MISSES BUS_CYCLES STALLED_CYCLES_FRONTEND STALLED_CYCLES_BACKEND "
           "REF_CPU_CYCLES").split()
GENERIC += [f"{cache}.{operation}.{result}"
            for cache in ("L1D", "L1I", "LL", "DTLB", "ITLB", "BPU", "NODE")
            for operation in ("READ", "WRITE", "PREFETCH") for result in ("ACCESS", "MISS")]
ATTRIBUTE = re.compile("default|unlisted|edge|precise|pebs-only|alone|combines|exclusive"
                       "|(also|alias|only|code|cmask|ldlat|counters)=.+")
KEY_ROW, KEY_PART, KEY_BASE, KEY_SECOND_OFFCORE = range(4)  # enum key_kind

CHECK, SPLIT = "check it against its source", "split the file, or widen the field"
# Each number that reaches the C has a field here: its names, what it is, its bits, and the cure.
FIELDS = {name: (what, bits, cure) for names, what, bits, cure in [
    ("code", "the event code", 8, CHECK),
    ("umask combines", "the umask", 8, CHECK),
    ("cmask", "the cmask", 8, CHECK),
    ("ldlat", "the load latency", 16, CHECK),
    ("counters", "the counter mask", 8, CHECK),
    ("config code_low", "the config", 32, CHECK),
    ("code_high", "the code's part above bit 31", 8, CHECK),
    ("request", "the request", 16, CHECK),
    ("value offcore default_request default_response", "the offcore value", 64, CHECK),
    ("length", "the name's length", 8, "shorten the name"),
    ("name description", "the string's offset", 16, "shorten descriptions, or " + SPLIT),
    ("row target first_row default_row offcore_row row_count", "the row's index", 16, SPLIT),
    ("base scope", "the event's index", 8, SPLIT),
    ("mask_count", "the number of masks", 8, SPLIT),
    ("key", "the name's index", 16, SPLIT),
    ("models", "the mask of models", 8, SPLIT),
    ("part_count", "the number of requests and responses", 6, SPLIT),
    ("listed_with", "the mask of listed pairs", 64, SPLIT),
    ("kind hash_bits", "the generator's own number", 8, "widen the field"),
    ("precise pebs_only alone unlisted is_default exclusive meaningless", "the flag", 1, CHECK),
] for name in names.split()}


@dataclass
class Line:
    """A statement. `words` follow its keyword, and a mask has no keyword."""

    where: str
    keyword: str
    words: list[str]
    name: str = ""
    number: int = 0
    text: str = ""
    attributes: dict[str, str] = field(default_factory=dict)
    masks: list[Line] = field(default_factory=list)

    def refuse(self, cause: str, cure: str) -> NoReturn:
        sys.exit(f"{self.where}: {cause}; {cure}")

    def fit(self, name: str, value: int) -> int:
        what, bits, cure = FIELDS[name]
        if not 0 <= value < 1 << bits:
            self.refuse(f"{what} is {value:#x}, which does not fit in {bits} bits", cure)
        return value

    def members(self, **values: int) -> str:
        """Part of a C initialiser, with each value checked against its field."""
        return ", ".join(f".{name} = {self.fit(name, value):#x}" for name, value in values.items())

    def integer(self, word: str) -> int:
        try:
            return int(word, 0)
        except ValueError:
            self.refuse(f"'{word}' is not a number", "write it in decimal, or in hex after 0x")

    def has(self, attribute: str) -> bool:
        return attribute in self.attributes

    def value(self, attribute: str, default: int = 0) -> int:
        given = self.integer(self.attributes[attribute]) if self.has(attribute) else default
        return self.fit(attribute, given)

    def names(self, attribute: str) -> list[str]:
        return self.attributes[attribute].split(",") if self.has(attribute) else []

    def spellings(self) -> list[str]:
        return [self.name, *self.names("also")]


# How many words a statement needs after its keyword.
NEEDED_WORDS = {"family": 1, "models": 1, "EINVAL": 1, "generic": 2, "event": 2, "mask": 2,
                "offcore": 2, "response": 2, "request": 3}
EVTSEL_ONLY = ("models", "offcore", "response", "request")


def read_line(where: str, source: str) -> Line:
    statement, _, text = source.partition("|")
    words = statement.split()
    keyword = words.pop(0) if words and words[0] in NEEDED_WORDS else "mask"
    line = Line(where, keyword, words, text=" ".join(text.split()))
    if not re.fullmatch(r"[\t -~]*", source):
        line.refuse("a character is not printable ASCII", "replace it, and save the file as UTF-8")
    if len(words) < NEEDED_WORDS[keyword]:
        line.refuse(f"this {keyword} line lacks a name or a number", "see --help for its form")
    line.name = words[0]
    line.number = line.integer(words[1]) if NEEDED_WORDS[keyword] > 1 else 0
    if keyword not in ("models", "EINVAL", "generic"):
        for word in words[NEEDED_WORDS[keyword]:]:
            if not ATTRIBUTE.fullmatch(word):
                line.refuse(f"unknown attribute {word}",
                            "see --help for the keywords and attributes")
            name, _, value = word.partition("=")
            line.attributes[name] = value
    return line


def read(path: Path) -> list[Line]:
    """The statements, with each mask inside its event."""
    lines: list[Line] = []
    sources = path.read_text(encoding="utf-8-sig", errors="replace").split("\n")
    for number, source in enumerate(sources, 1):
        source = source.partition("#")[0].strip()
        if not source:
            continue
        line = read_line(f"{path}:{number}", source)
        if line.keyword != "mask":
            lines.append(line)
        elif lines and lines[-1].keyword == "event":
            line.attributes = {**lines[-1].attributes, **line.attributes}
            lines[-1].masks.append(line)
        else:
            line.refuse(f"{line.name} is no keyword", "mend it, or move this mask to its event")
    return lines


def hash_name(scope: int, name: str, bits: int) -> int:
    """The same as hash_name() in lib/pmu/tables.h."""
    last = len(name) - 1
    letters = bytes(ord(name[at]) | 0x20 for at in (0, last // 2, last * 3 // 4, last))
    mixed = int.from_bytes(letters, "little") + (scope * 64 + len(name)) * 0x10101
    return (mixed * 0x9E3779B1 % 2**32) >> (32 - bits)


def array(declaration: str, elements: list[str] | list[int]) -> str:
    """An array of structs, or of plain numbers."""
    body = "".join(f"\t{{ {e} }},\n" if isinstance(e, str) else f"\t{e},\n" for e in elements)
    return f"static const {declaration} = {{\n{body}}};\n"


class Tables:
    """What every family has: strings, names, rows and perf's events. See lib/pmu/tables.h."""

    def __init__(self, lines: list[Line]) -> None:
        self.lines = lines
        self.offsets = {"": 0}
        self.text_size = 1
        self.keys = ["0"]
        self.key_of: dict[tuple[int, str], int] = {}
        self.rows = ["0"]
        self.row_of_config: dict[int, int] = {}

    def all(self, *keywords: str) -> list[Line]:
        return [line for line in self.lines if line.keyword in keywords]

    def one(self, keyword: str) -> Line:
        found = self.all(keyword)
        if len(found) != 1:
            (found or self.lines)[-1].refuse(f"there are {len(found)} {keyword} lines", "give one")
        return found[0]

    def string(self, text: str) -> int:
        if text not in self.offsets:
            self.offsets[text] = self.text_size
            self.text_size += len(text) + 1
        return self.offsets[text]

    def add_names(self, line: Line, names: list[str], scope: int, kind: int, target: int) -> None:
        for name in names:
            if not re.fullmatch(r"[\w.]+", name):
                line.refuse(f"'{name}' cannot be a name", "use letters, digits and _")
            if (scope, name.upper()) in self.key_of:
                line.refuse(f"{name} is defined twice", "rename or remove one")
            self.key_of[scope, name.upper()] = line.fit("key", len(self.keys))
            self.keys.append(line.members(length=len(name), name=self.string(name), scope=scope,
                                          kind=kind, target=target))

    def add_row(self, line: Line, encoding: int, **members: int) -> None:
        self.row_of_config.setdefault(encoding, len(self.rows))
        self.rows.append(line.members(**members))

    def generic_rows(self) -> list[str]:
        rows = dict.fromkeys(GENERIC, "0")
        for line in self.all("generic", "EINVAL"):
            if line.keyword == "EINVAL":
                names, row = line.words, line.members(meaningless=True)
            else:
                names, row = [line.name], line.members(
                    config=line.number, row=self.row_of_config.get(line.number, 0),
                    offcore=line.integer(line.words[2]) if line.words[2:] else 0)
            for name in names:
                if rows.get(name) != "0":
                    line.refuse(f"{name} is not one of perf's events, or is given twice",
                                "use each name, such as CPU_CYCLES or L1D.READ.MISS, once")
                rows[name] = row
        return [*rows.values(), self.lines[0].members(meaningless=True)]

    def source(self, definition: str, arrays: list[str], members: str) -> str:
        """The C: the shared arrays, the family's own, and the struct that points to them all."""
        bits = (2 * len(self.keys)).bit_length()
        buckets = [0] * (1 << bits)
        for (scope, name), key in self.key_of.items():
            bucket = hash_name(scope, name, bits)
            while buckets[bucket]:
                bucket = (bucket + 1) % len(buckets)
            buckets[bucket] = key
        # A question mark could start a trigraph.
        escaped = (re.sub(r'([\\"?])', r"\\\1", text) for text in self.offsets)
        return "\n".join([
            "static const char text[] =" + "".join(f'\n\t"{text}\\0"' for text in escaped) + ";\n",
            array("struct name_key keys[]", self.keys),
            array("uint16_t buckets[]", buckets),
            array("struct generic_row generic[GENERIC_ROWS + 1]", self.generic_rows()),
            *arrays,
            f"const {definition} = {{\n\t.names = {{ .text = text, .keys = keys, "
            f".buckets = buckets, {self.lines[0].members(hash_bits=bits)} }},\n"
            f"\t.generic = generic, .rows = rows, {members},\n}};\n"])


class Power8Tables(Tables):
    """See lib/pmu/power8/power8.h."""

    def generate(self, name: str) -> str:
        for line in self.lines:
            if line.attributes or line.masks or line.keyword in EVTSEL_ONLY:
                line.refuse("POWER8 has only plain events", "write event NAME CODE | TEXT")
        codes = {}
        for event in self.all("event"):
            codes[event.fit("row", len(self.rows))] = event.number
            self.add_names(event, [event.name], 0, KEY_ROW, len(self.rows))
            self.add_row(event, event.number, code_low=event.number % 2**32,
                         code_high=event.number >> 32, description=self.string(event.text))
        by_code = [0] + sorted(codes, key=codes.__getitem__)
        return self.source(
            f"struct power8_catalogue p4pmu_{name}_catalogue",
            [array("struct code_row rows[]", self.rows),
             array("uint16_t rows_by_code[]", by_code)],
            ".rows_by_code = rows_by_code, " + self.lines[-1].members(row_count=len(self.rows)))


class EvtselTables(Tables):
    """See lib/pmu/evtsel/evtsel.h."""

    def __init__(self, lines: list[Line]) -> None:
        super().__init__(lines)
        self.models = self.one("models").words
        self.bases = ["0"]
        self.parts: list[str] = []

    def model_mask(self, line: Line) -> int:
        models = set(line.names("only") or self.models)
        for model in models.difference(self.models):
            line.refuse(f"unknown model {model}", "use one of " + ", ".join(self.models))
        return sum(1 << self.models.index(model) for model in models)

    def add_mask(self, event: Line, mask: Line, name: str, umask: int) -> None:
        config = (mask.value("code", event.fit("code", event.number))
                  | mask.fit("umask", umask) << 8 | mask.has("edge") << 18
                  | mask.value("cmask") << 24)
        if mask is event or mask.text.startswith("="):
            text = mask.text.lstrip("=")
        else:
            text = event.text + ("" if mask.text[:1] in ":," else " ") + mask.text
        self.add_row(mask, config, config=config, name=self.string(name),
                     description=self.string(text), base=len(self.bases),
                     ldlat=mask.value("ldlat"), counters=mask.value("counters", 0xFF),
                     models=self.model_mask(mask), precise=mask.has("precise"),
                     pebs_only=mask.has("pebs-only"), alone=mask.has("alone"),
                     unlisted=mask.has("unlisted"))

    def add_event(self, event: Line) -> None:
        if not event.masks:
            event.refuse(f"{event.name} has no mask", "add a line such as ANY 0x00")
        scope, first_row, default_row, combines = len(self.bases), len(self.rows), 0, 0
        self.add_names(event, [event.name], 0, KEY_BASE, first_row)
        for mask in event.masks:
            if mask.has("default") or len(event.masks) == 1:
                default_row = len(self.rows)
            if mask.has("combines"):
                combines |= mask.number
            self.add_names(mask, mask.spellings(), scope, KEY_ROW, len(self.rows))
            self.add_names(mask, mask.names("alias"), 0, KEY_ROW, len(self.rows))
            self.add_mask(event, mask, mask.name, mask.number)
        self.bases.append(event.members(name=self.string(event.name), first_row=first_row,
                                        default_row=default_row, mask_count=len(event.masks),
                                        combines=combines))

    def add_part(self, part: Line, listed_with: int) -> None:
        self.add_names(part, part.spellings(), len(self.bases), KEY_PART, len(self.parts))
        self.parts.append(part.members(
            value=part.number, listed_with=listed_with, name=self.string(part.name),
            description=self.string(part.text), models=self.model_mask(part),
            is_default=part.has("default"), exclusive=part.has("exclusive")))

    def add_offcore(self, offcore: Line) -> None:
        row, requests, responses = len(self.rows), self.all("request"), self.all("response")
        for name in offcore.spellings():
            self.add_names(offcore, [name, name + "_0"], 0, KEY_BASE, row)
            self.add_names(offcore, [name + "_1"], 0, KEY_SECOND_OFFCORE, row)
        self.add_mask(offcore, offcore, name="", umask=1)
        for request in requests:
            pairs = request.words[2]
            if len(pairs) != len(responses) or pairs.strip("x."):
                request.refuse(f"{request.name} needs a column for each response",
                               f"write x or . {len(responses)} times")
            request.fit("request", request.number)
            self.add_part(request, sum(1 << part for part, mark in enumerate(pairs, len(requests))
                                       if mark == "x"))
        for response in responses:
            if response.number & 0xFFFF:
                response.refuse("the response has some of bits 0-15, which are requests", CHECK)
            self.add_part(response, 0)
        self.bases.append(offcore.members(name=self.string(offcore.name), first_row=row,
                                          mask_count=1))

    def generate(self, name: str) -> str:
        offcore = self.one("offcore")
        for event in self.all("event"):
            self.add_event(event)
        self.add_offcore(offcore)
        default = {line.keyword: line.number for line in self.lines if line.has("default")}
        return self.source(
            f"struct catalogue p4pmu_{name}_catalogue",
            [array("struct mask_row rows[]", self.rows),
             array("struct base_event bases[]", self.bases),
             array("struct offcore_part parts[]", self.parts)],
            ".bases = bases, .parts = parts,\n\t" + offcore.members(
                offcore_row=len(self.rows) - 1, part_count=len(self.parts),
                default_request=default.get("request", 0),
                default_response=default.get("response", 0)))


def generate(path: Path) -> str:
    lines = read(path)
    if not lines or lines[0].keyword != "family" or lines[0].name not in ("evtsel", "power8"):
        sys.exit(f"{path}:1: no known family; start with 'family evtsel' or 'family power8'")
    family = lines[0].name
    make = EvtselTables(lines).generate if family == "evtsel" else Power8Tables(lines).generate
    return (f"/* Generated from {path.name}, which credits the sources. Do not edit. */\n"
            f'#include "pmu/{family}/{family}.h"\n\n'
            '#pragma GCC diagnostic ignored "-Woverlength-strings"\n\n'
            + make(path.stem))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("files", type=Path, nargs="+", metavar="NAME.events")
    arguments = parser.parse_args()
    try:
        arguments.folder.mkdir(parents=True, exist_ok=True)
        for path in arguments.files:
            (arguments.folder / f"{path.stem}_tables.c").write_text(generate(path))
    except OSError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
