"""Parsing what can be parsed, with a `Hole` for each part that cannot."""

from __future__ import annotations

from functools import lru_cache

from lemmata.syntax import vocabulary as v
from lemmata.syntax.errors import Unreadable
from lemmata.syntax.layout import CLOSERS, OPENERS, Token, partners
from lemmata.syntax.parser import parse_tokens
from lemmata.syntax.tokens import tokenize
from lemmata.syntax.tree import Hole, Label, Name, Node

_MOST_TRIES = 30
_BETWEEN_TERMS = v.RELATIONS | v.words("+ - pm mp , ; gap row & mid for where implies iff overset stop")


@lru_cache(maxsize=256)
def parse_with_holes(text: str) -> Node:
    """As `parse`, but a term that does not parse becomes a hole, or failing that all that its brackets hold.

    A hole is never less than a term, since a command that is not known may be a function or an operator.
    Its children are its spelling and its letters. Raises `Unreadable` if the brackets do not pair up.
    """
    tokens, holes = tokenize(text, is_lenient=True), dict[str, Node]()
    first: Unreadable | None = None
    for _ in range(_MOST_TRIES):
        try:
            if unknown := next((each for each in tokens if each.kind == "unknown"), None):
                raise Unreadable(text, unknown.start, unknown.text)
            return parse_tokens(text, tokens, holes)
        except Unreadable as error:
            first = first or error
            at = min(
                range(len(tokens)), key=[abs(each.start - error.position) for each in tokens].__getitem__
            )
            if (span := _to_cover(tokens, at)) is None:
                break
            covered, place = tokens[span], tokens[span.start].start
            end = max((each.end for each in covered), default=place)
            holes[str(len(holes))] = _hole(text, place, end, covered, holes, error.expected)
            tokens[span] = [Token("hole", str(len(holes) - 1), place, end)]
    raise first or Unreadable(text, 0, "a formula")


def _hole(
    text: str, start: int, end: int, covered: list[Token], holes: dict[str, Node], expected: str
) -> Node:
    inner = [holes[each.text] for each in covered if each.kind == "hole"]
    letters = [Name(each.text, (), each.start, each.end, text) for each in covered if each.kind == "name"]
    letters += [letter for each in inner for letter in each.args[1:] if isinstance(letter, Name)]
    # Holes are equal only if they are spelled alike. A missing part equals no other.
    spelling = Label("".join(text[start:end].split()) or f"{start} {text}")
    return Hole(inner[0].text if inner else expected, (spelling, *dict.fromkeys(letters)), start, end, text)


def _to_cover(tokens: list[Token], at: int) -> slice | None:
    """The smallest part around the token at fault that is not a hole already."""
    pairs = partners(tokens, OPENERS, CLOSERS)
    if 2 * len(pairs) != sum(each.kind in OPENERS or each.kind in CLOSERS for each in tokens):
        return None
    around = sorted(((a + 1, b) for a, b in pairs.items() if a < at <= b), reverse=True)
    for low, high in [*around, (0, len(tokens) - 1)]:
        start = end = low
        while end < high:
            is_edge = tokens[end].kind in _BETWEEN_TERMS and tokens[end - 1].kind not in ("_", "^")
            if is_edge and end >= at:
                break
            start = end + 1 if is_edge else start
            end = pairs.get(end, end) + 1
        for span in (slice(start, end), *[slice(low, high)] * (low > 0)):
            if [each.kind for each in tokens[span]] != ["hole"]:
                return span
    return None
