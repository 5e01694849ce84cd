"""A data file has one statement a line. Text after "|" describes, and "#" starts a comment.

  family NAME [ATTRIBUTE...]              intel, amd, arm, power8 or netburst; it comes first
  event NAME CODE [ATTRIBUTE...]          an event
  generic NAME CONFIG [ATTRIBUTE...]      what Linux programs for one of perf's events
  EINVAL NAME... [only=|except=]          perf's events that Linux calls meaningless

The families intel, amd and arm have more:

  model NAME                              a model that the file is for; its text is the source.
                                          A file without any adds to the files read with it
    NAME UMASK [ATTRIBUTE...]             a mask of the event above, or "-" for the event alone.
                                          Its text continues the event's, unless it starts with
                                          "=". Decoding prefers the earlier of two masks
  describe NAME [like=EVENT]              the text of an event that has none
  offcore NAME CODE [ATTRIBUTE...]        an offcore response event
    response NAME VALUE [ATTRIBUTE...]
    request NAME VALUE PAIRS [ATTRIBUTE...]
                                          PAIRS has a mark for each response above: x if the
                                          vendor lists the pair, d if as deprecated, or a dot.
                                          A lone "-" stands for dots only
    pair REQUEST.RESPONSE VALUE           a pair whose value is not that of its two parts

A statement passes its attributes on to those below it.

  only=A,B except=A,B   the models that have it
  code=N edge inv any eq cmask=N          the rest of the config
  value=N       the value of its extra register
  counters=0-3  the general counters that it may use
  precise       PEBS gives its exact address;   pebs-only  it counts only with PEBS
  alone         the vendor wants no other event beside it
  deprecated    errata=A,B
  default       taken when the text names no mask, request or response
  combines      it may be named together with other such masks of its event
  field=MASK    the bits of the umask that it sets behind masks of other fields
  also=A,B      other names in the same place;  alias=A,B  names for the whole event
  unlisted      left out of the catalogue
  spelling      another tool's name: unlisted, and the vendor's name or config wins over it
  unconfirmed   warn that the vendor lacks its config
  if-listed     of a generic event: only where the model has the config; else try the next
  exclusive     a request or response that excludes the others of its kind
  requests=MASK the bits of an offcore value that are requests; 0xffff if not given
  snoops=MASK   the bits that an unlisted response gets if the value has none of them
  bare          the offcore event's name alone is listed, with the value 0
  keyed         its pairs are spelled NAME:request=A:response=B

The family netburst has only events, whose code is the ESCR's event select, and masks, whose number
is a bit. Its attributes are its own.

  pair=UNIT     its two ESCRs;   odd-only even-only  it can use only one of them
  key=NAME      its constant in netburst.h, if that is not its name in capitals
  like=EVENT    it has that event's masks
  thread-shared it counts both threads together;   linux-shared  and Linux knows that
  unverified    Intel's manual contradicts itself on its ESCR select
  from-model3   earlier models lack it
  mask-is-code  an empty mask means something
  appendix      a mask that only the manual's table 19-34 lists
  also=NAME     another tool's name for a mask
"""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterable, NoReturn

SCOPE = "only= except= "
ROW = SCOPE + ("code= edge inv any eq cmask= value= counters= errata= precise pebs-only alone "
               "deprecated default combines field= also= alias= unlisted spelling unconfirmed ")
PART = SCOPE + "default exclusive also= unlisted spelling"
# The attributes that each statement takes. One that ends in "=" has a value.
ATTRIBUTES = {"family": ROW, "model": "", "describe": "like=", "EINVAL": SCOPE, "event": ROW,
              "generic": SCOPE + "value= if-listed", "mask": ROW, "response": PART, "request": PART,
              "offcore": ROW + "requests= snoops= bare keyed", "pair": SCOPE}
NETBURST_ATTRIBUTES = {"mask": "appendix also=",
                       "event": "pair= key= like= odd-only even-only thread-shared linux-shared "
                                "unverified from-model3 mask-is-code"}
# How many words a statement needs after its keyword.
NEEDED_WORDS = {"family": 1, "model": 1, "describe": 1, "EINVAL": 1, "generic": 2, "event": 2,
                "mask": 2, "offcore": 2, "response": 2, "request": 3, "pair": 2}
PARENTS = {"mask": ("event", "offcore"), "response": ("offcore",), "request": ("offcore",),
           "pair": ("offcore",)}
OTHER_NAMES = {"also", "alias"}

CHECK, SPLIT = "check it against its source", "split the files, or widen the field"
# Each number that reaches the C has a field here: its names, what it is, its bits, and the cure.
FIELDS = {name: (what, bits, cure) for names, what, bits, cure in [
    ("intel_code", "the event code", 8, CHECK),
    ("amd_code", "the event code", 12, CHECK),
    ("arm_code code", "the event code", 16, CHECK),
    ("intel_umask", "the umask", 16, CHECK),
    ("amd_umask", "the umask", 8, CHECK),
    ("arm_umask", "the umask", 0, CHECK),
    ("select", "the event select", 6, CHECK),
    ("bit", "the mask's bit", 4, CHECK),
    ("defined unverified", "the event's masks", 16, CHECK),
    ("field", "the field's mask", 8, CHECK),
    ("cmask", "the cmask", 8, CHECK),
    ("counters", "the counter mask", 16, CHECK),
    ("config code_low", "the config", 32, CHECK),
    ("upper_config", "the config's part above bit 15", 32, CHECK),
    ("code_high", "the code's part above bit 31", 8, CHECK),
    ("requests", "the mask of requests", 16, CHECK),
    ("value snoops", "the register's value", 64, CHECK),
    ("mask_count", "the number of masks", 8, CHECK),
    ("length", "the name's length", 8, "shorten the name"),
    ("name spelling second_name description errata marks", "the string's offset", 16,
     "shorten descriptions, or " + SPLIT),
    ("row first_row last_nameless offcore_row row_count", "the row's index", 16, SPLIT),
    ("base key", "the name's index", 16, SPLIT),
    ("traits first_mask first_part first_pair pair_count part", "the index", 16, SPLIT),
    ("request response request_count part_count default_request default_response",
     "the number of requests and responses", 8, SPLIT),
    ("offcore", "the number of offcore events", 8, SPLIT),
    ("precise pebs_only alone deprecated combines unlisted unconfirmed synonym second "
     "exclusive bare keyed meaningless", "the flag", 1, CHECK),
] for name in names.split()}


@dataclass(eq=False)
class Line:
    """A statement. `words` follow its keyword, and a mask has no keyword."""

    where: str
    keyword: str = ""
    words: list[str] = field(default_factory=list)
    name: str = ""
    number: int = 0
    text: str = ""
    attributes: dict[str, str] = field(default_factory=dict)
    children: list[Line] = field(default_factory=list)

    def refuse(self, cause: str, cure: str) -> NoReturn:
        sys.exit(f"{self.where}: {cause}; {cure}")

    def fit(self, name: str, value: int) -> int:
        what, bits, cure = FIELDS[name]
        if not 0 <= value < 1 << bits:
            self.refuse(f"{what} is {value:#x}, which does not fit in {bits} bits", cure)
        return value

    def members(self, **values: int) -> str:
        """Part of a C initialiser, with each value checked against its field."""
        return ", ".join(f".{name} = {self.fit(name, value):#x}"
                         for name, value in values.items() if value) or "0"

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

    def counters(self) -> int:
        mask = 0
        for first, _, last in (span.partition("-") for span in self.names("counters")):
            low, high = (min(self.integer(end), 64) for end in (first, last or first))
            if high < low:
                self.refuse(f"the counters {first}-{last} run backwards", "put the lowest first")
            mask |= (2 << high) - (1 << low)
        return self.fit("counters", mask)

    def is_for(self, model: str) -> bool:
        return model in (self.names("only") or [model]) and model not in self.names("except")


def flattened(lines: Iterable[Line]) -> list[Line]:
    return [line for top in lines for line in (top, *top.children)]


def read_line(where: str, source: str, attributes: dict[str, str] = ATTRIBUTES) -> Line:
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
    for word in words[NEEDED_WORDS[keyword]:]:
        name, equals, value = word.partition("=")
        if keyword == "EINVAL" and not equals:
            continue
        if name + equals not in attributes.get(keyword, "").split() or (equals and not value):
            line.refuse(f"this {keyword} line cannot have the attribute {word}",
                        "see --help for the keywords and attributes")
        if line.has(name):
            line.refuse(f"{name} is given twice", "remove one")
        line.attributes[name] = value
    for name in (line.name, *line.names("also"), *line.names("alias")):
        # A model's name becomes part of names in C.
        if not re.fullmatch(r"[A-Za-z]\w*" if keyword == "model" else r"[\w.-]+", name):
            line.refuse(f"'{name}' cannot be a name", "use a letter, then letters, digits and _")
    return line


def inherit(line: Line, parent: Line) -> None:
    passed = {name: value for name, value in parent.attributes.items() if name not in OTHER_NAMES}
    line.attributes = {**passed, **line.attributes}


def parse(file: str, text: str) -> list[Line]:
    """The statements, with each mask, request, response and pair inside its event."""
    lines: list[Line] = []
    for number, source in enumerate(text.split("\n"), 1):
        source = source.partition("#")[0].strip()
        if not source:
            continue
        is_netburst = lines and lines[0].name == "netburst"
        line = read_line(f"{file}:{number}", source,
                         NETBURST_ATTRIBUTES if is_netburst else ATTRIBUTES)
        if line.keyword == "family" and lines:
            line.refuse("a family line must come first, and once", "move or remove this one")
        if line.keyword not in PARENTS:
            if lines and lines[0].keyword == "family":
                inherit(line, lines[0])
            lines.append(line)
        elif lines and lines[-1].keyword in PARENTS[line.keyword]:
            if lines[-1].keyword == "event" and lines[-1].attributes.keys() & OTHER_NAMES:
                lines[-1].refuse("other names belong to one mask", "move them to its line")
            inherit(line, lines[-1])
            lines[-1].children.append(line)
        else:
            line.refuse(f"{line.name} is no keyword, or follows no event",
                        "mend it, or move it to its event")
    return lines


def read(path: Path) -> list[Line]:
    return parse(str(path), path.read_text(encoding="utf-8-sig", errors="replace"))
