"""Words among mathematics, told apart from names of several letters and from connectives."""

from __future__ import annotations

import re

from lemmata.syntax import vocabulary as v

_WORD = re.compile(r"[^\W\d_]+")
_OPENING = re.compile(
    r"(where|since|because|if|when|whenever|provided|for)\s+(?!all\b|any\b|every\b|each\b|some\b)", re.I
)
_CLOSING = re.compile(r"\s(and|where|with|if)$", re.I)


def is_prose(said: str) -> bool:
    """Whether the argument of \\text has several words, or one that a space sets apart from a formula."""
    words = _WORD.findall(said)
    joined = "".join(words)
    is_grammar = (
        each.lower() in v.CONNECTIVES or each.lower() in v.SAMPLING or len(each) == 1 for each in words
    )
    if '"' in said:
        return True
    if _is_one_token(joined) or joined in v.PLAIN_WORDS or all(is_grammar) and joined.isascii():
        return False
    return said[0] in " ,(" or len(said.split()) > 1 or not joined.isascii() and len(joined) > 4


def _is_one_token(joined: str) -> bool:
    return joined.lower() in v.CONNECTIVES or joined.lower() in v.SAMPLING


def pieces(said: str) -> list[tuple[str, str]]:
    """The kinds and texts of its tokens. Punctuation and connectives at its ends join clauses."""
    found: list[tuple[str, str]] = []
    for at, part in enumerate(said.split(";")):
        found += [(";", ";")] * bool(at) + _clause(part.strip())
    return found


def _clause(said: str) -> list[tuple[str, str]]:
    after = [(",", ",")] * said.endswith(",")
    said = said.strip(" ,.:")
    if _is_one_token(joined := "".join(_WORD.findall(said))):
        return [("word", joined), *after]
    if opening := _OPENING.match(said):
        return [("word", opening[1]), *_clause(said[opening.end() :]), *after]
    if closing := _CLOSING.search(said):
        return [*_clause(said[: closing.start()]), ("word", closing[1])]
    return [("prose", said)] * bool(said) + after
