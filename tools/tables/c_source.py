"""The pieces of C that every family's tables have. See lib/pmu/tables.h."""

from __future__ import annotations

import re
from typing import Iterable, Sequence

from tables.statements import Line

# perf's events, in the order of generic_index().
GENERIC = ("CPU_CYCLES INSTRUCTIONS CACHE_REFERENCES CACHE_MISSES BRANCH_INSTRUCTIONS "
           "BRANCH_MISSES BUS_CYCLES STALLED_CYCLES_FRONTEND STALLED_CYCLES_BACKEND "
           "REF_CPU_CYCLES").split()
GENERIC += [f"{cache}.{operation}.{result}"
            for cache in ("L1D", "L1I", "LL", "DTLB", "ITLB", "BPU", "NODE")
            for operation in ("READ", "WRITE", "PREFETCH") for result in ("ACCESS", "MISS")]


def generic_lines(lines: Iterable[Line]) -> dict[str, Line]:
    """The statement that decides each of perf's events."""
    found: dict[str, Line] = {}
    for line in lines:
        names = {"generic": [line.name], "EINVAL": line.words}.get(line.keyword, [])
        for name in (name for name in names if "=" not in name):
            if name not in GENERIC or (name in found and not found[name].has("if-listed")):
                line.refuse(f"{name} is not one of perf's events, or is given twice",
                            "use each name, such as CPU_CYCLES or L1D.READ.MISS, once")
            found.setdefault(name, line)
    return found


def qualifiers(declaration: str) -> str:
    """A name with the library's prefix is for other files too."""
    return "const" if "p4pmu_" in declaration else "static const"


def array(declaration: str, elements: Sequence[str] | Sequence[int]) -> str:
    """An array of structs, or of plain numbers."""
    body = "".join(f"\t{{ {e} }},\n" if isinstance(e, str) else f"\t{e},\n" for e in elements)
    return f"{qualifiers(declaration)} {declaration} = {{\n{body}}};\n"


class Text:
    """Strings, each stored once and known by its offset."""

    def __init__(self) -> None:
        self.offsets = {"": 0}
        self.size = 1

    def add(self, string: str) -> int:
        if string not in self.offsets:
            self.offsets[string] = self.size
            self.size += len(string) + 1
        return self.offsets[string]

    def source(self, name: str) -> str:
        # A question mark could start a trigraph.
        escaped = (re.sub(r'([\\"?])', r"\\\1", string) for string in self.offsets)
        body = "".join(f'\n\t"{string}\\0"' for string in escaped)
        return f"{qualifiers(name)} char {name}[] ={body};\n"


def hash_name(name: str, bits: int) -> int:
    """The same as hash_name() in lib/pmu/tables.h."""
    last = len(name) - 1
    letters = bytes(ord(name[at]) | 0x20 for at in (0, last // 2, last * 3 // 4, last))
    mixed = int.from_bytes(letters, "little") + len(name) * 0x10101
    return (mixed * 0x9E3779B1 % 2**32) >> (32 - bits)


def mask_hash(name: str) -> int:
    """The same as mask_hash() in lib/pmu/tables.h."""
    if not name:
        return 0
    first, middle, last = (ord(name.replace(".", "_")[at]) | 0x20 for at in (0, len(name) // 2, -1))
    return (len(name) * 37 + first * 9 + middle * 5 + last) % 256


def name_table(prefix: str, text: Text, names: list[tuple[str, Line]],
               text_name: str = "names") -> tuple[str, str]:
    """The arrays of a hash table that numbers the names from 1, and its initialiser."""
    bits = (2 * len(names)).bit_length()
    buckets, keys = [0] * (1 << bits), ["0"]
    for name, line in names:
        bucket = hash_name(name, bits)
        while buckets[bucket]:
            if names[buckets[bucket] - 1][0].upper() == name.upper():
                line.refuse(f"{name} is defined twice", "rename or remove one")
            bucket = (bucket + 1) % len(buckets)
        buckets[bucket] = line.fit("key", len(keys))
        keys.append(line.members(length=len(name), name=text.add(name)))
    return (array(f"struct name_key {prefix}_keys[]", keys)
            + array(f"uint16_t {prefix}_buckets[]", buckets),
            f"{{ .text = {text_name}, .keys = {prefix}_keys, .buckets = {prefix}_buckets, "
            f".hash_bits = {bits} }}")
