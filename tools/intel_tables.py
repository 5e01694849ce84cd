#!/usr/bin/env python3
"""Write lib/pmu/evtsel/NAME_tables.c from each lib/pmu/evtsel/NAME.events. With --check, only compare.

A data file has one statement a line. Text after "|" describes; "#" starts a comment line.

  models NAME...                            the models that share the file
  event NAME CODE [ATTRIBUTE...]            a group; its masks inherit the attributes
    NAME UMASK [ATTRIBUTE...]               a mask; its text continues the group's, unless it
                                            starts with "=". Decoding prefers the earlier one
  offcore NAME CODE                         the group of offcore response events
    response NAME VALUE [ATTRIBUTE...]
    request NAME VALUE PAIRS [ATTRIBUTE...] PAIRS has x or . for each response: listed or not
  generic NAME CONFIG [OFFCORE_VALUE]       one of perf's hardware or cache events
  EINVAL NAME...                            perf's events that Linux calls meaningless

Attributes:
  default       taken when the text names no mask, request or response
  also=A,B      other names in the same place;  alias=A,B  names for the whole event
  only=MODEL    the other models lack it;       unlisted   left out of the catalogue
  code=N edge cmask=N ldlat=N                   the rest of the encoding
  counters=MASK the general counters that it may use
  precise       PEBS gives its exact address;   pebs-only  it counts only with PEBS
  alone         Intel wants no other event beside it
  combines      the group's masks are bits that may be named together
  exclusive     a request or response that excludes the others of its kind
"""

from __future__ import annotations

import argparse
import sys
from dataclasses import dataclass, field
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / "lib/pmu/evtsel"
HARDWARE = ("CPU_CYCLES INSTRUCTIONS CACHE_REFERENCES CACHE_MISSES BRANCH_INSTRUCTIONS "
            "BRANCH_MISSES BUS_CYCLES STALLED_CYCLES_FRONTEND STALLED_CYCLES_BACKEND "
            "REF_CPU_CYCLES").split()
GENERIC = HARDWARE + [f"{cache}.{op}.{result}"
                      for cache in ("L1D", "L1I", "LL", "DTLB", "ITLB", "BPU", "NODE")
                      for op in ("READ", "WRITE", "PREFETCH") for result in ("ACCESS", "MISS")]
ROW_FLAGS = ("precise", "pebs-only", "alone", "unlisted")
PART_FLAGS = ("default", "exclusive")
ATTRIBUTES = {*ROW_FLAGS, *PART_FLAGS, "also", "alias", "only", "code", "edge", "cmask", "ldlat",
              "counters", "combines"}


@dataclass
class Line:
    """A group, mask, request or response."""

    name: str
    number: int
    attributes: dict[str, str]
    text: str
    members: list[Line] = field(default_factory=list)
    pairs: str = ""

    def value(self, key: str, default: int = 0) -> int:
        return int(self.attributes[key], 0) if key in self.attributes else default

    def names(self, key: str) -> list[str]:
        return self.attributes[key].split(",") if key in self.attributes else []

    def spellings(self) -> list[str]:
        return [self.name, *self.names("also")]

    def flags(self, prefix: str, known: tuple[str, ...]) -> str:
        return " | ".join(prefix + flag.upper().replace("-", "_")
                          for flag in known if flag in self.attributes) or "0"


@dataclass
class Data:
    models: list[str] = field(default_factory=list)
    groups: list[Line] = field(default_factory=list)
    offcore: Line = field(default_factory=lambda: Line("", 0, {}, ""))
    generic: dict[str, list[int]] = field(default_factory=dict)

    def model_mask(self, line: Line) -> int:
        return sum(1 << self.models.index(model) for model in line.names("only") or self.models)


def read_line(words: list[str], text: str) -> Line:
    attributes = {key: value for key, _, value in (word.partition("=") for word in words[2:])}
    if unknown := attributes.keys() - ATTRIBUTES:
        raise ValueError(f"unknown attribute {min(unknown)}")
    return Line(words[0], int(words[1], 0), attributes, text)


def read_statement(data: Data, words: list[str], text: str) -> None:
    keyword, rest = words[0], words[1:]
    if keyword == "models":
        data.models = rest
    elif keyword == "event":
        data.groups.append(read_line(rest, text))
    elif keyword == "offcore":
        data.offcore = read_line(rest, text)
    elif keyword in ("request", "response"):
        pairs = rest.pop(2) if keyword == "request" else ""
        data.offcore.members.append(read_line(rest, text))
        data.offcore.members[-1].pairs = pairs
    elif keyword == "generic":
        data.generic[rest[0]] = [int(word, 0) for word in rest[1:]]
    elif keyword == "EINVAL":
        data.generic.update({name: [] for name in rest})
    else:
        mask = read_line(words, text)
        mask.attributes = data.groups[-1].attributes | mask.attributes
        data.groups[-1].members.append(mask)


def read(path: Path) -> Data:
    data = Data()
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
        statement, _, text = line.partition("|")
        if (words := statement.split()) and not words[0].startswith("#"):
            try:
                read_statement(data, words, text.strip())
            except (ValueError, IndexError) as error:
                sys.exit(f"{path}:{number}: {error}")
    return data


def slot_of(scope: int, name: str, bits: int) -> int:
    """The same hash as find_key() in lib/pmu/evtsel/names.c."""
    last = len(name) - 1
    letters = bytes(name.encode()[at] | 0x20 for at in (0, last // 2, last * 3 // 4, last))
    mixed = int.from_bytes(letters, "little") + (scope * 64 + len(name)) * 0x10101
    return mixed * 0x9E3779B1 % 2**32 >> 32 - bits


def describe(group: Line, mask: Line) -> str:
    if mask.text.startswith("="):
        return mask.text[1:]
    return group.text + (" " if mask.text[:1] not in ":," else "") + mask.text


class Tables:
    """The C arrays of one data file, as lists of initialisers."""

    def __init__(self, data: Data) -> None:
        self.data = data
        self.offsets = {"": 0}
        self.text_size = 1
        self.groups = ["{ 0 },"]
        self.rows = ["{ 0 },"]
        self.parts: list[str] = []
        self.keys: dict[tuple[int, str], tuple[str, int]] = {}
        self.row_of_config: dict[int, int] = {}
        for group in data.groups:
            self.add_group(group)
        self.offcore_row = len(self.rows)
        self.add_offcore(data.offcore)

    def string(self, text: str) -> int:
        if text not in self.offsets:
            self.offsets[text] = self.text_size
            self.text_size += len(text.encode()) + 1
        return self.offsets[text]

    def add_keys(self, scope: int, names: list[str], kind: str, target: int) -> None:
        for name in names:
            if (scope, name) in self.keys:
                sys.exit(f"{name} is defined twice")
            self.keys[scope, name] = (kind, target)

    def add_row(self, group: Line, mask: Line) -> None:
        config = (mask.value("code", group.number) | mask.number << 8
                  | ("edge" in mask.attributes) << 18 | mask.value("cmask") << 24)
        self.row_of_config.setdefault(config, len(self.rows))
        self.rows.append(
            f"{{ {config:#x}, {self.string(mask.name)}, {self.string(describe(group, mask))}, "
            f"{mask.value('ldlat')}, {len(self.groups)}, {mask.value('counters', 0xFF):#x}, "
            f"{self.data.model_mask(mask)}, {mask.flags('ROW_', ROW_FLAGS)} }}, /* {mask.name} */")

    def add_group(self, group: Line) -> None:
        first, default = len(self.rows), 0
        for mask in group.members:
            if "default" in mask.attributes or len(group.members) == 1:
                default = len(self.rows)
            self.add_keys(len(self.groups), mask.spellings(), "KEY_ROW", len(self.rows))
            self.add_keys(0, mask.names("alias"), "KEY_ROW", len(self.rows))
            self.add_row(group, mask)
        self.add_keys(0, [group.name], "KEY_GROUP", first)
        bits = sum(mask.number for mask in group.members if "combines" in mask.attributes)
        self.groups.append(f"{{ {self.string(group.name)}, {first}, {default}, "
                           f"{len(group.members)}, {bits:#x} }}, /* {group.name} */")

    def add_offcore(self, group: Line) -> None:
        for name in group.spellings():
            self.add_keys(0, [name, name + "_0"], "KEY_GROUP", self.offcore_row)
            self.add_keys(0, [name + "_1"], "KEY_SECOND_OFFCORE", self.offcore_row)
        self.add_row(group, Line("", 1, {}, ""))
        requests = [part for part in group.members if part.pairs]
        responses = [part for part in group.members if not part.pairs]
        for part in requests + responses:
            if part.pairs and len(part.pairs) != len(responses):
                sys.exit(f"{part.name} needs a column for each of the {len(responses)} responses")
            listed = sum(1 << len(requests) + n for n, mark in enumerate(part.pairs) if mark == "x")
            self.add_keys(len(self.groups), part.spellings(), "KEY_PART", len(self.parts))
            self.parts.append(
                f"{{ {part.number:#x}, {listed:#x}, {self.string(part.name)}, "
                f"{self.string(part.text)}, {self.data.model_mask(part)}, "
                f"{part.flags('PART_', PART_FLAGS)} }}, /* {part.name} */")
        self.groups.append(f"{{ {self.string(group.name)}, {self.offcore_row}, 0, 1, 0x0 }}, "
                           f"/* {group.name} */")

    def default_part(self, request: bool) -> int:
        return sum(part.number for part in self.data.offcore.members
                   if "default" in part.attributes and bool(part.pairs) == request)

    def hashed(self, bits: int) -> list[str]:
        slots: dict[int, str] = {}
        for (scope, name), (kind, target) in self.keys.items():
            slot = slot_of(scope, name, bits)
            while slot in slots:
                slot = (slot + 1) % (1 << bits)
            slots[slot] = (f"{{ {self.string(name)}, {target}, {len(name)}, {scope}, {kind} }}, "
                           f"/* {name} */")
        return [f"[{slot}] = {slots[slot]}" for slot in sorted(slots)]

    def generic(self) -> list[str]:
        lines = []
        for name, numbers in self.data.generic.items():
            config, value = (*numbers, 0, 0)[:2]
            lines.append(f"[{GENERIC.index(name)}] = {{ {value:#x}, {config:#x}, "
                         f"{self.row_of_config.get(config, 0)}, {str(not numbers).lower()} }}, "
                         f"/* {name} */")
        return lines


def array(declaration: str, lines: list[str]) -> str:
    return f"static const {declaration} = {{\n" + "".join(f"\t{line}\n" for line in lines) + "};\n"


def generate(path: Path) -> str:
    tables = Tables(read(path))
    bits = (2 * len(tables.keys)).bit_length()
    keys = tables.hashed(bits)
    strings = "\n".join('\t"' + text.replace("\\", "\\\\").replace('"', '\\"') + '\\0"'
                        for text in tables.offsets)
    return "\n".join([
        f"/* Code generated by tools/intel_tables.py from {path.name}. DO NOT EDIT.\n"
        " * The names and encodings are Intel's: see LICENSE.intel. */\n"
        '/* clang-format off */\n#include "pmu/evtsel/tables.h"\n',
        '#pragma GCC diagnostic ignored "-Woverlength-strings"\n',
        f"static const char text[] =\n{strings};\n",
        array("struct group groups[]", tables.groups),
        array("struct mask_row rows[]", tables.rows),
        array("struct part parts[]", tables.parts),
        array(f"struct key keys[{1 << bits}]", keys),
        array("struct generic_row generic[GENERIC_ROWS]", tables.generic()),
        f"const struct catalogue p4pmu_{path.stem}_catalogue = {{\n"
        "\t.text = text, .groups = groups, .rows = rows, .parts = parts, .keys = keys,\n"
        f"\t.generic = generic, .offcore_row = {tables.offcore_row}, "
        f".part_count = {len(tables.parts)}, .key_bits = {bits},\n"
        f"\t.default_request = {tables.default_part(True):#x}, "
        f".default_response = {tables.default_part(False):#x},\n}};\n"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--check", action="store_true", help="fail if a C file is out of date")
    parser.add_argument("folder", nargs="?", type=Path, default=FOLDER)
    arguments = parser.parse_args()
    for path in sorted(arguments.folder.glob("*.events")):
        target, source = path.with_name(f"{path.stem}_tables.c"), generate(path)
        if not arguments.check:
            target.write_text(source, encoding="utf-8")
        elif not target.exists() or target.read_text(encoding="utf-8") != source:
            sys.exit(f"{target} is out of date; run tools/intel_tables.py")
    return 0


if __name__ == "__main__":
    sys.exit(main())
