"""Tokens that only arrange a formula on the page, taken out or put in the form that the parser knows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from lemmata.syntax import vocabulary as v


class Token(NamedTuple):
    """`kind` is "digit", "name", "word", "prose", "accent", "begin", "end", "stop", or the sign itself."""

    kind: str
    text: str
    start: int
    end: int
    spaced: bool = False  # whether a typeset space comes before it


OPENERS = frozenset({*v.BRACKETS, "begin"})
CLOSERS = frozenset({*v.BRACKETS.values(), "end"})
_CONTINUING = v.RELATIONS | v.words(
    "+ - pm mp cdot times / overset xto , ; implies iff for where and or gap row"
)
_BEFORE_OPERANDS = v.RELATIONS | v.words("( [ { / gap")
_CLAUSE_ENDS = v.words("stop gap row")
_CELL_EDGES = v.words("begin end & row")
_AROUND_STATEMENTS = v.words("stop gap , . ; implies iff")
_TAKING_LIMITS = v.words("sum prod int bigcup bigcap")
_STACKED_ACCENTS = {"cap": "hat", "^": "hat", "~": "tilde", "-": "bar", "to": "vec", "cdot": "dot"}


def tidied(tokens: list[Token]) -> list[Token]:
    """The last token is the stop."""
    tokens = [each for each in tokens if each.kind != "blank"]
    kinds = {each.kind for each in tokens}
    if "begin" in kinds:
        tokens = _with_plain_alignments(_without_cell_braces(tokens))
    if kinds & {"underset", "overset"}:
        tokens = _unstacked(tokens)
    if "mid" in kinds:
        tokens = _with_plain_bars(tokens)
    tokens = list(_without_idle_marks(tokens))
    if kinds & {"where", "for"}:
        tokens = _with_conditions_last(tokens)
    while len(tokens) > 1 and tokens[-2].kind in (".", ",", ";", "gap", "row"):
        del tokens[-2]
    end = tokens[-2].end if len(tokens) > 1 else 0
    return _without_idle_breaks([*tokens[:-1], Token("stop", "", end, end)])


def partners(tokens: list[Token], openers: frozenset[str], closers: frozenset[str]) -> dict[int, int]:
    """The place of the closer of each opener that has one."""
    found, waiting = {}, []
    for at, token in enumerate(tokens):
        if token.kind in openers:
            waiting.append(at)
        elif token.kind in closers and waiting:
            found[waiting.pop()] = at
    return found


def _braces(tokens: list[Token]) -> dict[int, int]:
    return partners(tokens, frozenset("{"), frozenset("}"))


def _without_cell_braces(tokens: list[Token]) -> list[Token]:
    """Converters put braces around each cell of a table, even one that ends in a comma."""
    idle = set()
    for first, last in _braces(tokens).items():
        is_whole_cell = (
            first
            and tokens[first - 1].kind in _CELL_EDGES - {"end"}
            and tokens[last + 1].kind in _CELL_EDGES - {"begin"}
        )
        if is_whole_cell and all(each.kind not in ("over", "choose") for each in tokens[first:last]):
            idle |= {first, last}
    return [each for at, each in enumerate(tokens) if at not in idle]


def _with_plain_alignments(tokens: list[Token]) -> list[Token]:
    """An array that stands alone, with its columns around relation signs, is an alignment or a system."""
    for first, last in partners(tokens, frozenset({"begin"}), frozenset({"end"})).items():
        is_alone = {tokens[first - 1].kind, tokens[last + 1].kind} <= _AROUND_STATEMENTS
        if not is_alone or tokens[first].text not in ("array", "matrix", "cases"):
            continue
        own, depth = [], 0
        for at in range(first + 1, last):
            own += [at] * (depth == 0)
            depth += (tokens[at].kind == "begin") - (tokens[at].kind == "end")
        columns = [at for at in own if tokens[at].kind == "&"]
        if any(tokens[at].kind in v.RELATIONS for at in own) and all(_joins(tokens, at) for at in columns):
            tokens = list(tokens)
            for at in (first, last, *(each for each in own if tokens[each].kind in ("&", "row"))):
                tokens[at] = tokens[at]._replace(kind="gap")
    return tokens[next(at for at, each in enumerate(tokens) if each.kind != "gap") :]


def _joins(tokens: list[Token], at: int) -> bool:
    """Whether nothing would be misread with this column mark gone."""
    loose = _CONTINUING | _CELL_EDGES | {"prose"}
    return tokens[at - 1].kind in loose or tokens[at + 1].kind in loose


def _unstacked(tokens: list[Token]) -> list[Token]:
    """What is set under or over an operator is its limit; on a letter it is an accent, or else a caption."""
    braces: dict[int, int] | None = None
    for at in reversed([k for k, each in enumerate(tokens) if each.kind in ("underset", "overset")][:200]):
        braces = _braces(tokens) if braces is None else braces
        middle = braces.get(at + 1, at + 1) + 1
        last = braces.get(middle, middle)
        if last >= len(tokens) - 1 or tokens[middle].kind in OPENERS | CLOSERS and last == middle:
            continue
        note, body = tokens[at + 1 : middle], tokens[middle + 1 : last] if last > middle else [tokens[last]]
        while len(body) > 2 and _braces(body).get(0) == len(body) - 1:
            body = body[1:-1]
        if body and (plain := _stacked(tokens[at], note, body, tokens[middle : last + 1])):
            plain[0], plain[-1] = (
                plain[0]._replace(start=tokens[at].start),
                plain[-1]._replace(end=tokens[last].end),
            )
            tokens, braces = [*tokens[:at], *plain, *tokens[last + 1 :]], None
    return tokens


def _stacked(command: Token, note: list[Token], body: list[Token], braced: list[Token]) -> list[Token] | None:
    head, is_under = body[0], command.kind == "underset"
    marks = [each.kind for each in note if each.kind not in ("{", "}")]
    is_mean = is_under and len(body) == 1 and head.text in v.AVERAGES and "times" not in marks
    if is_mean or head.kind in _TAKING_LIMITS and (len(body) == 1 or _is_one_script(body[1:])):
        return [*body, command._replace(kind="_" if is_under else "^"), *note]
    if head.kind in ("implies", "iff") and len(body) == 1:  # with d on it, the arrow is one of convergence
        is_limit = head.kind == "implies" and [each.text for each in note if each.kind == "name"] in (
            ["d"],
            ["D"],
        )
        return [command, *note, head._replace(kind="to")] if is_limit and len(marks) == 1 else body
    if head.kind in _CONTINUING or body[-1].text in v.EXTREMA or head.kind == "word" and len(body) == 1:
        return None
    if len(marks) == 1 and marks[0] in _STACKED_ACCENTS:
        return [
            command._replace(kind="accent", text="vec" if is_under else _STACKED_ACCENTS[marks[0]]),
            *braced,
        ]
    is_caption = head.kind == "underbrace" or "times" in marks or "prose" in marks or marks == ["word"]
    return braced if is_caption and "".join(each.text for each in body) not in v.EXTREMA else None


def _is_one_script(tokens: list[Token]) -> bool:
    return tokens[0].kind in ("_", "^") and (len(tokens) == 2 or _braces(tokens).get(1) == len(tokens) - 1)


def _with_conditions_last(tokens: list[Token]) -> list[Token]:
    """A condition at the end of a row, bare or in parentheses, is moved to the end of the row's chain."""
    pairs = partners(tokens, OPENERS, CLOSERS)
    kept: list[Token] = []
    moved: list[Token] = []
    at, condition = 0, None  # where in `kept` the row's condition starts
    while at < len(tokens):
        token, end = tokens[at], pairs.get(at, at)
        part, at = tokens[at : end + 1], end + 1
        if (
            token.kind == "("
            and part[1:]
            and part[1].kind in ("where", "for")
            and kept
            and tokens[at].kind in _CLAUSE_ENDS
        ):
            part = part[1:-1]
        if part[0].kind in ("where", "for") and condition is None and kept:
            condition = len(kept)
        following = tokens[at].kind if at < len(tokens) else ""
        if token[:2] == ("gap", "row") and condition is not None and following in v.RELATIONS:
            moved += kept[condition:]
            del kept[condition:]
        if token.kind == "stop" or token[:2] == ("gap", "row") and following not in _CONTINUING:
            kept, moved = kept + moved, []
        condition = None if token[:2] == ("gap", "row") else condition
        kept += part
    return kept


def _with_plain_bars(tokens: list[Token]) -> list[Token]:
    """A \\mid with no operand before it opens an absolute value, which the next bar closes."""
    open_at: set[int] = set()  # depths in brackets
    depth = 0
    for at, token in enumerate(tokens):
        before = tokens[at - 1].kind if at else "gap"
        depth += (token.kind in OPENERS) - (token.kind in CLOSERS)
        if token.kind in ("mid", "|") and depth in open_at:
            open_at.remove(depth)
            tokens[at] = token._replace(kind="|")
        elif token.kind == "mid" and before in _BEFORE_OPERANDS and tokens[at + 1].kind != "mid":
            open_at.add(depth)
            tokens[at] = token._replace(kind="|")
    return tokens


def _without_idle_marks(tokens: list[Token]) -> Iterator[Token]:
    depth = at = 0
    while at < len(tokens):
        token = tokens[at]
        before = tokens[at - 1].kind if at else ""
        ahead = [each.kind for each in tokens[at + 1 : at + 3]]
        if token.kind == "{" and ahead[1:] == ["}"] and ahead[0] in v.DELIMITERS and before not in ("_", "^"):
            tokens[at : at + 3] = [tokens[at + 1]]  # \Big{(}
            continue
        if token.kind == "{" and ahead == ["accent", "~"] and tokens[at + 3].kind == "}":
            del tokens[at + 3], tokens[at]
            continue
        if before == token.kind == "perp":  # two drawn side by side
            del tokens[at]
            continue
        if (before, token.kind, *ahead) == ("^", "{", "*", "'") and tokens[at + 3].kind == "}":
            del tokens[at + 3], tokens[at]
            continue
        if token.kind in ("_", "^") and ahead == ["{", "}"]:
            at += 2
        elif token.kind == "accent" and ahead[0] == "~":  # an approximate law
            yield from (token._replace(kind="overset"), token._replace(kind="name", text="a"))
        elif not _is_idle(tokens, at, depth):
            yield token
        depth += (token.kind in OPENERS) - (token.kind in CLOSERS)
        at += 1


def _is_idle(tokens: list[Token], at: int, depth: int) -> bool:
    token = tokens[at]
    if token[:2] == ("gap", "&"):
        return tokens[at + 1].kind in _CONTINUING - {"gap"}
    if token.kind not in (",", ".", "dots", "prose") and token.kind not in v.RELATIONS:
        return False
    following = next(each for each in tokens[at + 1 : at + 50] + tokens[-1:] if each.kind != "gap").kind
    is_at_break = tokens[at + 1].kind == "gap"
    if token.kind == "dots" and tokens[at - 1].kind == "gap" and is_at_break and following in v.RELATIONS:
        return True  # rows of a chain that are left out
    if token.kind == "dots" or token.kind in v.RELATIONS:  # typed twice, or again on the next row
        return following == token.kind and is_at_break == (token.kind != "dots")
    if token.kind == "prose":  # a reason in brackets, at the end of a row that the next one continues
        return is_at_break and following in v.RELATIONS and token.text[0] in "([" and not depth
    if following in v.RELATIONS:
        return not depth and at > 0
    if token.kind == ".":
        return following == ")" and tokens[at - 1].kind == "digit"
    return (
        following in ("and", "or") and depth > 0 or tokens[at - 1].kind == "dots" and following in (",", ")")
    )


def _without_idle_breaks(tokens: list[Token]) -> list[Token]:
    """A wide space or new row ends a statement only if no operator touches it and a relation follows."""
    kept: list[Token] = []
    for at, token in enumerate(tokens):
        follows_operand = bool(kept) and kept[-1].kind not in _CONTINUING
        if token.kind != "gap" or follows_operand and _starts_statement(tokens, at + 1):
            kept.append(token)
        elif kept and kept[-1].kind == "," and tokens[at + 1].kind in v.RELATIONS:
            kept.pop()
    return kept


def _starts_statement(tokens: list[Token], at: int) -> bool:
    first = tokens[at]
    if first.kind in _CONTINUING - {"-"}:
        return False
    depth = 0
    for index in range(at, len(tokens)):
        kind = tokens[index].kind
        depth += (kind in OPENERS) - (kind in CLOSERS)
        if kind in _CLAUSE_ENDS or depth < 0:
            break
        if kind in v.RELATIONS and (depth == 0 or depth == 1 and first.kind == "("):
            return depth == 0 or any(each.kind == "stop" for each in tokens[index : index + 12])
        if depth == 0 and (kind == "overset" or kind == "prose" and index > at):
            return True
    return False
