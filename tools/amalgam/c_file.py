"""Splits C as this project writes it into top-level items, and finds what each defines and uses.

Nothing is preprocessed, so the items can be written out again with their comments.
"""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Iterator

TOKEN = re.compile(r"""
    (?P<gap> (?: /\*.*?\*/ | //[^\n]* | \\\n | [ \t] )+ | \n )
  | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*' | \w+ | -> | \.\.\. | \#\# | [=!<>]= | .
""", re.VERBOSE | re.DOTALL)
OPENERS, CLOSERS = {"(", "[", "{"}, {")", "]", "}"}
TAG_KEYWORDS = {"struct", "union", "enum"}


@dataclass
class Token:
    before: str  # white space and comments
    text: str
    # What an identifier refers to: "name", or "struct name" for any tag. Empty for a member.
    symbol: str = ""


class Kind(Enum):
    INCLUDE = auto()
    FIXTURE = auto()  # a conditional, a pragma or an assertion: it stays if its file does
    MACRO = auto()
    TYPE = auto()
    PROTOTYPE = auto()  # of a function, or of an extern object
    FUNCTION = auto()
    OBJECT = auto()


@dataclass(eq=False)
class Item:
    kind: Kind
    tokens: list[Token]
    after: str = ""  # a comment on its last line
    defines: set[str] = field(default_factory=set)
    is_extern: bool = False

    @property
    def words(self) -> list[str]:
        return [token.text for token in self.tokens]

    @property
    def parameters(self) -> list[str]:
        """Those of a macro."""
        if self.kind != Kind.MACRO or self.words[3:4] != ["("] or self.tokens[3].before:
            return []
        return [piece[0].text for piece in elements(self.tokens, 3) if piece]

    def uses(self) -> set[str]:
        return {token.symbol for token in self.tokens} - {"", *self.parameters}

    def source(self) -> str:
        return "".join(token.before + token.text for token in self.tokens) + self.after


def is_identifier(word: str) -> bool:
    return word[:1].isalpha() or word[:1] == "_"


def closer(tokens: list[Token], opener: int) -> int:
    depth = 0
    for at in range(opener, len(tokens)):
        depth += (tokens[at].text in OPENERS) - (tokens[at].text in CLOSERS)
        if not depth:
            return at
    return len(tokens)


def outermost(tokens: list[Token], start: int = 0) -> Iterator[int]:
    """The positions from `start` to the end of its brackets, but none inside further brackets."""
    while start < len(tokens) and tokens[start].text not in CLOSERS:
        yield start
        start = closer(tokens, start) + 1


def elements(tokens: list[Token], opener: int) -> list[list[Token]]:
    """What stands between the commas of a pair of brackets."""
    commas = [at for at in outermost(tokens, opener + 1) if tokens[at].text == ","]
    return [tokens[start + 1:end]
            for start, end in zip([opener, *commas], [*commas, closer(tokens, opener)])]


def bodies(tokens: list[Token], keywords: set[str]) -> Iterator[tuple[Token | None, int]]:
    """The tag and the opening brace of each struct, union or enum that is defined here."""
    for at, token in enumerate(tokens):
        if token.text in keywords:
            end = at + 1
            while end < len(tokens) and is_identifier(tokens[end].text):
                end += 1
            if end < len(tokens) and tokens[end].text == "{":
                yield tokens[end - 1] if end > at + 1 else None, end


def members(tokens: list[Token], opener: int) -> list[Token]:
    """The names in a struct's body."""
    return [tokens[at + 2] if tokens[at].text == "(" else tokens[at]
            for at in outermost(tokens, opener + 1)
            if (tokens[at].text, tokens[at + 1].text) == ("(", "*")
            or is_identifier(tokens[at].text) and tokens[at + 1].text in ";,[:"]


def mark_symbols(tokens: list[Token]) -> None:
    for previous, token in zip([Token("", ""), *tokens], tokens):
        if is_identifier(token.text) and previous.text not in (".", "->"):
            is_tag = previous.text in TAG_KEYWORDS and not token.text.isupper()
            token.symbol = "struct " * is_tag + token.text
    for tag, _ in bodies(tokens, TAG_KEYWORDS):
        if tag:
            tag.symbol = "struct " + tag.text
    for _, opener in bodies(tokens, {"struct", "union"}):
        for member in members(tokens, opener):
            member.symbol = ""


def declarators(tokens: list[Token]) -> Iterator[tuple[str, bool]]:
    """Each name that a declaration introduces, and whether it is a function's."""
    found = False
    for at in outermost(tokens):
        token, following = tokens[at], "".join(later.text for later in tokens[at + 1:at + 3])
        if token.text in ",=":
            found = token.text == "="
        elif found or token.symbol != token.text or token.text.isupper() or token.text[:2] == "__":
            continue  # Upper case is an attribute's macro.
        elif following == "(*":
            found = True
            yield tokens[at + 3].text, False
        elif following[:1] in "([=,;":
            found = True
            yield token.text, following[:1] == "("


def read_declaration(tokens: list[Token]) -> Item:
    if tokens[0].text == "_Static_assert":
        return Item(Kind.FIXTURE, tokens)
    outer = {tokens[at].text for at in outermost(tokens)}
    names = dict(declarators(tokens))
    if tokens[-1].text == "}":
        return Item(Kind.FUNCTION, tokens, defines=set(names), is_extern="static" not in outer)
    if "typedef" in outer or not names:
        item = Item(Kind.TYPE, tokens, defines=set(names))
    else:
        kind = Kind.PROTOTYPE if "extern" in outer or any(names.values()) else Kind.OBJECT
        item = Item(kind, tokens, defines=set(names), is_extern="static" not in outer)
    item.defines |= {tag.symbol for tag, _ in bodies(tokens, TAG_KEYWORDS) if tag}
    item.defines |= {constant[0].text for _, opener in bodies(tokens, {"enum"})
                     for constant in elements(tokens, opener) if constant}
    # A forward declaration gives a tag the scope of the file.
    return item if item.defines else Item(Kind.FIXTURE, tokens)


def read_item(tokens: list[Token]) -> Item:
    mark_symbols(tokens)
    if tokens[0].text != "#":
        return read_declaration(tokens)
    if tokens[1].text == "define":
        return Item(Kind.MACRO, tokens, defines={tokens[2].text})
    if tokens[1].text == "include":
        return Item(Kind.INCLUDE, [Token(token.before, token.text) for token in tokens])
    return Item(Kind.FIXTURE, tokens)


def split(name: str, source: str) -> Iterator[list[Token]]:
    tokens: list[Token] = []
    gap, depth, is_function, has_value = "", 0, False, False
    for match in TOKEN.finditer(source + "\n"):
        text, in_directive = match[0], bool(tokens) and tokens[0].text == "#"
        if match["gap"]:
            gap += text
            ended = in_directive and text == "\n"
        else:
            tokens.append(Token(gap, text))
            gap = ""
            if not depth:
                has_value |= text == "="
                is_function = text == "{" and tokens[-2].text == ")" and not has_value
            depth += (text in OPENERS) - (text in CLOSERS)
            ended = not in_directive and not depth and (text == ";" or text == "}" and is_function)
        if depth < 0 or ended and depth:
            line = source.count("\n", 0, match.start()) + 1
            sys.exit(f"{name}:{line}: the brackets do not match; close each where it is opened")
        if ended:
            yield tokens
            tokens, has_value = [], False


def parse(name: str, source: str) -> list[Item]:
    """The items of a file, without a header's guard."""
    items = [read_item(tokens) for tokens in split(name, source)]
    for item, following in zip(items, items[1:]):
        first = following.tokens[0]
        if comment := re.match(r"[ \t]*/\*.*?\*/", first.before, re.DOTALL):
            item.after, first.before = comment[0], first.before[comment.end():]
    if len(items) > 2 and items[0].words[1] == "ifndef" and items[0].words[2].endswith("_H"):
        return items[2:-1]
    return items
