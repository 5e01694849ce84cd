"""The library's files that a choice of families and parts draws on."""

from __future__ import annotations

import ast
import re
import tempfile
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

import generate_tables
from amalgam.c_file import Item, Kind, parse

ROOT = Path(__file__).resolve().parents[2]
LIB = ROOT / "lib"
FOLDERS = ("core", "pmu", "sim")
# What belongs to each family and each part, below lib. The rest of FOLDERS is always there.
EVTSEL = "pmu/evtsel/*"
FAMILIES: dict[str, list[str]] = {
    "netburst": ["*/netburst/*"],
    "intel": [EVTSEL, "pmu/evtsel/*intel*", "sim/intel/*"],
    "amd": [EVTSEL, "pmu/evtsel/*amd*", "sim/intel/*"],
    "arm": [EVTSEL, "pmu/evtsel/*arm*"],
    "power8": ["*/power8/*"],
}
PARTS: dict[str, list[str]] = {
    "descriptions": [],
    "spellings": [],
    "linux": ["core/event/verdict.c", "core/plan/linux_counters.c"],
    "metrics": ["*/metric.c", "*/metrics.c", "*/metrics/*"],
    "simulators": ["sim/*"],
    "catalogue": ["pmu/catalogue.c"],
    "records": ["core/sample/*"],
}
STANDARD_TYPES = {"<stdarg.h>", "<stdbool.h>", "<stddef.h>", "<stdint.h>"}


@dataclass(eq=False)
class File:
    name: str  # from the top of the tree
    items: list[Item]
    is_generated: bool = False
    sees: set[File] = field(default_factory=set)  # itself, and all that it includes

    @property
    def is_public(self) -> bool:
        return self.name.startswith("include/")


def family_of(name: str) -> str | None:
    """The family of this name, or the one that has a model of this name."""
    if name in FAMILIES:
        return name
    model = re.compile(rf'(\.name = |(PMU|MODEL)\((\w+, )?)"{re.escape(name)}"')
    return next((family for family in FAMILIES for path in LIB.glob(f"pmu/**/{family}/*.c")
                 if model.search(path.read_text())), None)


def without_descriptions(events: str) -> str:
    return re.sub(r"(?m)^describe .*|[ \t]*\|.*", "", events)


class Library:
    """The chosen files, each behind the headers that it includes."""

    def __init__(self, families: set[str], parts: set[str]) -> None:
        self.families, self.parts = families, parts
        self.unwanted = {pattern for table, chosen in ((FAMILIES, families), (PARTS, parts))
                         for name in table.keys() - chosen for pattern in table[name]}
        self.unwanted -= {pattern for name in families for pattern in FAMILIES[name]}
        self.files: dict[str, File] = {}
        for path in self.wanted("*.c"):
            self.add(path, path.read_text())
        self.add_tables()

    def wants(self, path: Path) -> bool:
        return not any(fnmatch(path.relative_to(LIB).as_posix(), one) for one in self.unwanted)

    def wanted(self, pattern: str) -> list[Path]:
        return [path for folder in FOLDERS for path in sorted((LIB / folder).rglob(pattern))
                if self.wants(path)]

    def add(self, path: Path, source: str) -> File:
        file = File(path.relative_to(ROOT).as_posix(), [])
        file.sees.add(file)
        for item in parse(file.name, source):
            included = "".join(item.words[2:]) if item.kind == Kind.INCLUDE else ""
            if included.startswith(("<p4pmu/", '"')):
                file.sees |= self.header(included[1:-1], path.parent).sees
            elif included not in STANDARD_TYPES:
                item.kind = Kind.FIXTURE if included else item.kind
                file.items.append(item)
        self.files[file.name] = file
        return file

    def header(self, name: str, neighbours: Path) -> File:
        path = next(folder / name for folder in (neighbours, LIB, ROOT / "include")
                    if (folder / name).exists())
        return self.files.get(path.relative_to(ROOT).as_posix()) or self.add(path, path.read_text())

    def add_tables(self) -> None:
        """Generate the tables that the Meson build lists, whose syntax is also Python's."""
        listing = (LIB / "pmu/meson.build").read_text().split("\ntables = ")[1].split("\n}")[0]
        for name, (folder, stems) in ast.literal_eval(listing + "}").items():
            path = LIB / "pmu" / folder / f"{name}_tables.c"
            if self.wants(path):
                data = [path.with_name(f"{stem}.events") for stem in stems]
                self.add(path, self.generate(data)).is_generated = True

    def generate(self, data: list[Path]) -> str:
        if "descriptions" in self.parts:
            return generate_tables.generate(data)
        with tempfile.TemporaryDirectory() as folder:
            copies = [Path(folder, path.name) for path in data]
            for path, copy in zip(data, copies):
                copy.write_text(without_descriptions(path.read_text()))
            return generate_tables.generate(
                [copy for copy in copies if re.search(r"(?m)^family ", copy.read_text())])
