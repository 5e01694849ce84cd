"""The rows in JSON files of Intel's perfmon, of Arm's data or telemetry, or of perf."""

from __future__ import annotations

import json
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, Iterator, NamedTuple

from tables.event_list import CONFIG_FLAGS, Offcore, Part, Row, pack
from tables.statements import CHECK, Line

# Linux's configs for Intel's fixed counters, by the umask that Intel's lists give with code 0.
FIXED_CONFIGS = {1: 0xC0, 2: 0x3C, 3: 0x300, 4: 0x400, 5: 0x73, 6: 0x19C, 7: 0x2C2}
# The oldest lists give no such umask.
FIXED_UMASKS = {"ANY": 1, "THREAD": 2, "THREAD_ANY": 2, "CORE": 2, "REF": 3, "REF_TSC": 3}
PRECISE_DISTRIBUTION = 0x100
OFFCORE_REGISTERS = (0x1A6, 0x1A7)
NAME_KEYS = ("EventName", "name", "ArchStdEvent", "MetricName")
FLAG_KEYS = {"edge": "EdgeDetect", "inv": "Invert", "any": "AnyThread", "eq": "Equal"}


class Event(NamedTuple):
    name: str
    keys: dict[str, Any]
    place: Line  # its file and name, for messages

    def text(self, key: str) -> str:
        return str(self.keys.get(key) or "")

    def number(self, key: str) -> int:
        """Of several alternatives, the first."""
        word = self.text(key).split(",")[0].strip().lower() or "0"
        return self.place.integer(word.lstrip("0") or "0" if word.isdigit() else word)

    def unit(self) -> str:
        return self.text("Unit") or "cpu"

    def is_fixed(self) -> bool:
        """Some lists number the fixed counters from 32."""
        counter = self.text("Counter")
        return counter.startswith("Fixed") or (counter.isdigit() and int(counter) >= 32)

    def counters(self) -> int:
        """Its general counters: without SMT, where that gives more."""
        if self.is_fixed():
            return 0
        words = (self.text("CounterHTOff") or self.text("Counter")).split(",")
        return sum({1 << min(int(word), 64) for word in words if word.strip().isdigit()})


def load(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        Line(str(path)).refuse(f"this is not JSON ({error})", "get the vendor's raw file")


def events_in(path: Path, document: Any) -> Iterator[Event]:
    """Intel has "Events", Arm's data "events", its telemetry those by name, and perf a list.
    What has no name is left out."""
    if isinstance(document, dict):
        document = document.get("Events") or document.get("events") or []
    if isinstance(document, dict):
        document = [{**keys, "name": name} for name, keys in document.items()
                    if isinstance(keys, dict)]
    for keys in document if isinstance(document, list) else []:
        if isinstance(keys, dict) and (name := next(filter(None, map(keys.get, NAME_KEYS)), "")):
            yield Event(str(name), keys, Line(f"{path}: {name}"))


def core_events(events: list[Event], unit: str) -> list[Event]:
    """perf's lists also have metrics, other units, and both kinds of a hybrid's cores."""
    events = [event for event in events
              if event.unit().startswith("cpu") and not event.text("MetricExpr")]
    units = sorted({event.unit() for event in events})
    if (unit and units and unit not in units) or (not unit and len(units) > 1):
        events[0].place.refuse("the kinds of core here are " + ", ".join(units),
                               "choose one with --unit")
    return [event for event in events if unit in ("", event.unit())]


def fixed_config(event: Event, mask: str) -> int:
    umask = event.number("UMask") or FIXED_UMASKS.get(mask, 0)
    if umask not in FIXED_CONFIGS:
        event.place.refuse("Linux's config for this fixed counter is not known",
                           "add it to FIXED_CONFIGS in tools/tables/vendors.py")
    return PRECISE_DISTRIBUTION if mask == "PREC_DIST" else FIXED_CONFIGS[umask]


def x86_row(event: Event, family: str, all_counters: int) -> Row:
    spelled = event.name.upper() if family == "intel" else event.name
    name, _, mask = re.sub(r"(?i):request=(.*):response=", r".\1.", spelled).partition(".")
    place, number = event.place, event.number
    if not event.keys.keys() & {"EventCode", "UMask"} and not event.is_fixed():
        place.refuse("it has no EventCode", f"give a list of {family}'s core events")
    config = pack(place.fit(f"{family}_code", number("EventCode")),
                  place.fit(f"{family}_umask", number("UMask") | number("UMaskExt") << 8), family)
    if event.is_fixed():
        config = fixed_config(event, mask)
    config |= place.fit("cmask", number("CounterMask")) << 24
    config |= sum(CONFIG_FLAGS[flag] for flag, key in FLAG_KEYS.items() if number(key))
    flags = {"precise": number("Precise") or number("PEBS"),
             "pebs-only": number("PEBS") == 2 or number("CollectPEBSRecord") == 3,
             "alone": number("TakenAlone"), "deprecated": number("Deprecated"),
             "keyed": ":request=" in event.name}
    value = place.fit("value", number("MSRValue") if number("MSRIndex") else 0)
    return Row(name, mask, config, value,
               0 if event.counters() == all_counters else place.fit("counters", event.counters()),
               frozenset(flag for flag, is_set in flags.items() if is_set),
               ",".join(re.findall(r"[A-Z]+\d+", event.text("Errata"))), line=place)


def usual_values(halves: list[tuple[str, int]]) -> dict[str, int]:
    """The value that each name has most often, in the order of the values."""
    values: dict[str, int] = {}
    for (name, value), _ in Counter(halves).most_common():
        values.setdefault(name, value)
    return dict(sorted(values.items(), key=lambda item: (item[1], item[0])))


def response_part(name: str, value: int) -> Part:
    flags = {"default": name == "ANY_RESPONSE",
             "exclusive": name in ("ANY_RESPONSE", "OUTSTANDING") and value & value - 1 == 0}
    return Part(name, value, frozenset(flag for flag, is_set in flags.items() if is_set))


def offcore_row(rows: list[Row]) -> Row:
    """One event for all of these, whose masks are REQUEST.RESPONSE or empty."""
    pairs = [(row.mask.partition(".")[0], row.mask.partition(".")[2], row)
             for row in rows if row.mask]
    for row in rows:
        if row.config & 0xFF != rows[-1].config & 0xFF or row.config >> 16:
            row.line.refuse("its config is not that of the other offcore events", CHECK)
    bits = 0xFF if pairs and all(row.value >> 16 == 0 for row in rows) else 0xFFFF
    requests = usual_values([(request, row.value & bits) for request, _, row in pairs])
    responses = usual_values([(response, row.value & ~bits) for _, response, row in pairs])
    flags = frozenset.intersection(*(row.flags for row in rows))
    pairs.sort(key=lambda pair: (list(requests).index(pair[0]), list(responses).index(pair[1])))
    table = Offcore(
        tuple(Part(*item) for item in requests.items()),
        tuple(response_part(*item) for item in responses.items()),
        tuple((request, response, "d" if "deprecated" in row.flags - flags else "x")
              for request, response, row in pairs),
        tuple((request, response, row.value) for request, response, row in pairs
              if row.value != requests[request] | responses[response]), bits)
    return replace(rows[-1], mask="", value=0, offcore=table,
                   flags=flags | ({"bare"} if len(pairs) < len(rows) else set()))


def unique(rows: list[Row]) -> list[Row]:
    """Several files may list one event, if they agree."""
    found: dict[tuple[str, str], Row] = {}
    for row in rows:
        earlier = found.setdefault(row.key, row)
        if earlier != row:
            row.line.refuse(f"it differs from {earlier.line.where}", "remove one")
    return list(found.values())


def x86_rows(events: list[Event], family: str) -> list[Row]:
    all_counters = max((event.counters() for event in events), default=0)
    with_register = {event.place for event in events
                     if event.number("MSRIndex") in OFFCORE_REGISTERS}
    plain: list[Row] = []
    offcore: dict[str, list[Row]] = {}
    for row in unique([x86_row(event, family, all_counters) for event in events]):
        if (row.line in with_register and "." in row.mask) or (
                row.event.startswith("OFFCORE_RESPONSE") and not row.mask):
            offcore.setdefault(row.event, []).append(row)
        else:
            plain.append(row)
    return plain + sorted(map(offcore_row, offcore.values()),
                          key=lambda row: "deprecated" in row.flags)


def arm_row(event: Event) -> Row:
    key = "code" if "code" in event.keys else "EventCode"
    if key not in event.keys:
        event.place.refuse("it has no code", "name the file that defines it with --standard"
                           if event.text("ArchStdEvent") else CHECK)
    if event.number("UMask"):
        event.place.refuse("it has a UMask", "give a list of arm's core events")
    return Row(event.name.upper(), "", event.place.fit("arm_code", event.number(key)),
               line=event.place)


def rows_in(events: list[Event], family: str, unit: str, standard: list[Event]) -> list[Row]:
    # perf's list of an Arm core only names what the architecture defines.
    defined = {event.name.upper(): event.keys for event in standard}
    events = core_events([
        event._replace(keys={**defined.get(event.text("ArchStdEvent").upper(), {}), **event.keys})
        for event in events], unit)
    return unique(list(map(arm_row, events))) if family == "arm" else x86_rows(events, family)
