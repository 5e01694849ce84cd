"""What a later release may change in an answer: it may add keys, entries of `list` and columns at
the end of a row, and reword messages. Each function yields the changes that go beyond that."""

import re

MESSAGES = {"error", "reason", "linux_reason", "warnings", "detail", "description"}
# These say what a line is about, so they are the same on every host.
LABELS = {"event", "metric", "formula", "unit", "check"}
SOME_MESSAGE = "..."


def without_wording(value, is_message=False):
    """The value with a mark for each message, which keeps a recording small."""
    if isinstance(value, dict):
        return {key: without_wording(part, key in MESSAGES) for key, part in value.items()}
    if isinstance(value, list):
        return [without_wording(part, is_message) for part in value]
    return SOME_MESSAGE if is_message and isinstance(value, str) and value.strip() else value


def shape(value):
    """The value with its type in place of whatever depends on the host."""
    if isinstance(value, dict):
        return {key: part if key in LABELS else shape(part) for key, part in value.items()}
    if isinstance(value, list):
        return distinct(map(shape, value))
    if isinstance(value, str):
        return "hex" if re.fullmatch("0x[0-9a-f]+", value) else "text" if value else ""
    return "null" if value is None else "boolean" if isinstance(value, bool) else "number"


def row_shape(row):
    """The cells of a CSV row, with N for each number and for its decimals."""
    return [re.sub(r"\d+", "N", cell) for cell in row]


def distinct(values):
    kept = []
    for value in values:
        if value not in kept:
            kept.append(value)
    return kept


def value_changes(old, new, where="line", is_message=False):
    if isinstance(old, dict) and isinstance(new, dict):
        for key, part in old.items():
            if key in new:
                yield from value_changes(part, new[key], f"{where}.{key}", key in MESSAGES)
            else:
                yield f"{where}.{key} is gone"
    elif isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            yield f"{where} had {len(old)} entries, and has {len(new)}"
        for index, (before, now) in enumerate(zip(old, new)):
            yield from value_changes(before, now, f"{where}[{index}]", is_message)
    elif is_message and isinstance(old, str) and isinstance(new, str):
        if old and not new.strip():
            yield f"{where} has lost its message"
    # To Python, True is 1.
    elif old != new or isinstance(old, bool) != isinstance(new, bool):
        yield f"{where} was {old!r}, and is {new!r}"


def catalogue_changes(old, new, key):
    """For lines that may gain others between them, and are known by `key`."""
    known = {line[key] for line in old}
    yield from (f"{name} is gone" for name in sorted(known - {line.get(key) for line in new}))
    yield from value_changes(old, [line for line in new if line.get(key) in known])


def row_changes(old, new):
    width = max(map(len, old), default=0)
    yield from value_changes(old, [row[:width] for row in new], "row")


def answer_changes(subcommand, old, new):
    if old["status"] != new["status"]:
        yield f"the exit status was {old['status']}, and is {new['status']}"
    if old["explains"] and not new["explains"]:
        yield "the message on standard error is gone"
    if "rows" in old:
        yield from row_changes(old["rows"], new["rows"])
    elif subcommand in ("list", "doctor"):
        key = "name" if subcommand == "list" else "check"
        yield from catalogue_changes(old["lines"], new["lines"], key)
    else:
        yield from value_changes(old["lines"], new["lines"])
