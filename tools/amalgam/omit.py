"""Takes the parts that nobody asked for out of the tables that point at them."""

from __future__ import annotations

from amalgam.c_file import Item, Kind, Token, bodies, elements, members, outermost
from amalgam.library import Library

# The member of a family or a model through which each part is reached.
POINTERS = {"linux": "linux_model", "metrics": "metrics"}
DESCRIPTION = "description"


def overwrite(value: list[Token], text: str) -> None:
    for token in value[1:]:
        token.before = token.text = token.symbol = ""
    value[0].text, value[0].symbol = text, ""


def is_string(value: list[Token]) -> bool:
    return bool(value) and all(token.text.startswith('"') for token in value)


def designated(item: Item, member: str) -> list[list[Token]]:
    """Each value that an initialiser gives as `.member = value`."""
    words, values = item.words, []
    for at in range(len(words) - 4):
        is_first = item.kind == Kind.MACRO and bool(item.tokens[at + 1].before)
        if words[at + 1:at + 4] == [".", member, "="] and (words[at] in "{," or is_first):
            values.append(elements([Token("", "{"), *item.tokens[at + 4:]], 0)[0])
    return values


def description_column(item: Item) -> int | None:
    """Which member is the description, if the item defines a struct that has one."""
    for _, opener in bodies(item.tokens, {"struct"}):
        names = [member.text for member in members(item.tokens, opener)]
        return names.index(DESCRIPTION) if DESCRIPTION in names else None
    return None


def positional(item: Item, column: int) -> list[list[Token]]:
    """That column of an array of structs."""
    starts = [at + 1 for at in outermost(item.tokens) if item.tokens[at].text == "="]
    rows = [elements(row, 0) for start in starts for row in elements(item.tokens, start)
            if row and row[0].text == "{"]
    return [row[column] for row in rows if len(row) > column]


def omit_descriptions(items: list[Item]) -> None:
    """Empty the strings of each member, macro parameter and function named for a description."""
    columns = {name: description_column(item) for item in items if item.kind == Kind.TYPE
               for name in item.defines}
    for item in items:
        values = [value for value in designated(item, DESCRIPTION)
                  if is_string(value) or item.kind == Kind.MACRO]
        if DESCRIPTION in item.parameters:
            values += [[token] for token in item.tokens if token.symbol == DESCRIPTION][1:]
        if item.kind == Kind.FUNCTION and any(name.endswith(DESCRIPTION) for name in item.defines):
            values += filter(is_string, ([token] for token in item.tokens))
        if item.kind == Kind.OBJECT:
            tag = next((token.symbol for token in item.tokens if " " in token.symbol), "")
            column = description_column(item) or columns.get(tag)
            values += filter(is_string, positional(item, column) if column else [])
        for value in values:
            overwrite(value, '""')


def omit_parts(library: Library) -> None:
    items = [item for file in library.files.values() for item in file.items
             if not file.is_generated and not file.is_public]
    for part in POINTERS.keys() - library.parts:
        for item in items:
            for value in designated(item, POINTERS[part]):
                # A table inside a function cannot be left out, so it must still look used.
                if item.kind == Kind.FUNCTION:
                    value[0].before += "1 ? NULL : "
                else:
                    overwrite(value, "NULL")
    if "descriptions" not in library.parts:
        omit_descriptions(items)
