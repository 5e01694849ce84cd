"""NetBurst's tables as C. See lib/pmu/netburst/netburst.h."""

from __future__ import annotations

from tables.c_source import Text, array, mask_hash, name_table
from tables.statements import Line

FLAGS = {"odd-only": "NOT_EVEN", "even-only": "NOT_ODD", "thread-shared": "THREAD_SHARED",
         "linux-shared": "THREAD_SHARED | LINUX_SHARED", "unverified": "UNVERIFIED",
         "from-model3": "FROM_MODEL3", "mask-is-code": "MASK_IS_CODE"}


def mask_owner(event: Line, events: list[Line]) -> Line:
    """The event below which this one's masks stand."""
    name = event.attributes.get("like", event.name)
    owner = next((other for other in events if other.name == name), None)
    if not owner or not owner.children or (owner is not event and event.children):
        event.refuse(f"{event.name} has no masks, or two lists of them",
                     "list them below it, or else name an event that does with like=")
    return owner


def bits_of(masks: list[Line], in_appendix: bool) -> int:
    return sum({1 << mask.number for mask in masks if mask.has("appendix") == in_appendix})


def generate(lines: list[Line]) -> str:
    for line in lines:
        if line.keyword != "family" and not line.has("pair"):
            line.refuse("NetBurst has only events with a pair of ESCRs", "add pair=")
    events = [line for line in lines if line.keyword == "event"]
    names, descriptions = Text(), Text()
    masks: list[str] = []
    hashes: list[int] = []
    starts: dict[tuple[str, ...], int] = {}
    rows, checks = [], []
    for number, event in enumerate(events):
        own = mask_owner(event, events).children
        listed = tuple(mask.members(
            name=names.add(mask.name), length=len(mask.name), bit=mask.number,
            spelling=names.add(mask.attributes.get("also", "")),
            description=descriptions.add(mask.text)) for mask in own)
        if starts.setdefault(listed, len(masks)) == len(masks):
            masks += [*listed, "0"]
            hashes += [*(mask_hash(mask.name) for mask in own), 0]
        flags = " | ".join(flag for name, flag in FLAGS.items() if event.has(name)) or "0"
        rows.append(f".pair = {event.attributes['pair']}, .flags = {flags}, " + event.members(
            name=names.add(event.name), select=event.number, first_mask=starts[listed],
            mask_count=len(own), defined=bits_of(own, False), unverified=bits_of(own, True),
            description=descriptions.add(event.text)))
        checks.append(f"{event.attributes.get('key', event.name.upper())} == {number}")
    arrays, index = name_table("netburst", names, [(event.name, event) for event in events],
                               "p4pmu_netburst_text")
    return "\n".join([
        "_Static_assert(" + " &&\n\t".join([*checks, f"KEYS == {len(events)}"])
        + ', "the events are in the order of their keys");\n',
        names.source("p4pmu_netburst_text"), descriptions.source("p4pmu_netburst_descriptions"),
        arrays, array("struct mask p4pmu_netburst_masks[]", masks),
        array("uint8_t p4pmu_netburst_mask_hashes[]", hashes),
        array("struct row p4pmu_netburst_rows[KEYS]", rows),
        f"const struct name_table p4pmu_netburst_catalogue = {index};\n"])
