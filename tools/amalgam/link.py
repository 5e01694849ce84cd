"""What a linker would do: keep what the public functions need, and keep private names apart."""

from __future__ import annotations

import sys
from collections import defaultdict
from pathlib import PurePosixPath

from amalgam.c_file import Item, Kind, closer
from amalgam.library import File

DEFINITIONS = (Kind.FUNCTION, Kind.OBJECT)


def offered_functions(files: list[File]) -> set[str]:
    """The public functions that these files define."""
    declared = {name for file in files if file.is_public for item in file.items
                if item.kind == Kind.PROTOTYPE for name in item.defines}
    return {name for file in files for item in file.items if item.kind == Kind.FUNCTION
            for name in item.defines & declared}


def reachable(files: list[File], roots: set[str]) -> set[Item]:
    homes: dict[str, list[tuple[Item, File]]] = defaultdict(list)
    for file in files:
        for item in file.items:
            for name in item.defines:
                homes[name].append((item, file))
    # Each item comes with the file in which its names are looked up. For a macro, that is the
    # file that uses it.
    seen: set[tuple[Item, File]] = set()
    live: set[File] = set()
    pending = [(item, home, home) for name in roots for item, home in homes[name]]
    while pending:
        item, home, scope = pending.pop()
        if (item, scope) in seen:
            continue
        seen.add((item, scope))
        if home not in live:
            live.add(home)
            pending += [(other, home, home) for other in home.items if other.kind == Kind.FIXTURE]
        pending += [(used, file, scope if used.kind == Kind.MACRO else file)
                    for name in item.uses() for used, file in homes.get(name, ())
                    if file in scope.sees or used.is_extern and used.kind in DEFINITIONS]
    return {item for item, _ in seen}


def quoting_macros(files: list[File]) -> set[str]:
    """The macros that make a string of an argument."""
    return {name for file in files for item in file.items
            if item.kind == Kind.MACRO and "#" in item.words[1:] for name in item.defines}


def rename(symbol: str, home: File, files: list[File], quoting: set[str]) -> None:
    """Put the folder and the name of its file before a private name."""
    path, name = PurePosixPath(home.name), symbol.split()[-1]
    prefix = f"{path.parent.name}_{path.stem}_" + "sim_" * ("sim" in path.parts[:-2])
    for file in (file for file in files if home in file.sees):
        for item in file.items:
            quoted_until = 0
            for at, token in enumerate(item.tokens):
                if token.text in quoting and item.kind != Kind.MACRO:
                    quoted_until = closer(item.tokens, at + 1)
                if token.symbol != symbol:
                    continue
                if at < quoted_until:
                    sys.exit(f"{file.name}: {name} is defined in two files, and a macro makes a "
                             "string of it; rename one of them")
                token.text = (prefix.upper() if name.isupper() else prefix) + name


def separate_names(files: list[File]) -> None:
    """Of the files that define a name, the first keeps it. But it too gives the name up if other
    files use the word for something else, which a macro would replace or a variable shadow."""
    homes: dict[str, dict[File, Item]] = defaultdict(dict)
    for file in files:
        for item in file.items:
            for symbol in item.defines if not item.is_extern else ():
                homes[symbol][file] = item
    words = {file: {word for item in file.items for word in item.words} for file in files}
    quoting = quoting_macros(files)
    for symbol, items in homes.items():
        used_elsewhere = any(symbol in words[file] and not file.sees & items.keys()
                             for file in files)
        for number, (home, item) in enumerate(items.items()):
            in_the_way = used_elsewhere and (item.kind in (Kind.MACRO, Kind.OBJECT)
                                             or item.words[0] == "typedef")
            if (number or in_the_way) and not home.is_public:
                rename(symbol, home, files, quoting)


def hide_functions(files: list[File], public: set[str]) -> None:
    """Make the other functions static, so that the compiler can drop, inline and shrink them."""
    items = [item for file in files for item in file.items if item.is_extern]
    private = {name for item in items if item.kind == Kind.FUNCTION
               for name in item.defines} - public
    for item in items:
        if item.defines & private:
            item.tokens[0].text = "static " + item.tokens[0].text
