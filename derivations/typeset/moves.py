"""Steps as a reader sees them, and how many small ones become a few that are worth a line."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from sympy import Abs, Basic, S

from derivations.laws import Law, Written
from derivations.terms import Call, DensityOf, ExpectUnder, IntegralOver, SumOver, contains, subterms
from derivations.typeset.breaking import width
from derivations.typeset.ordering import size
from derivations.typeset.printer import latex

MOST_LINES = 12
_FEWEST_LINES = 3
_MOST_REASONS = 3
_SLIGHT = 6  # a change in the size of a term
_SIMPLIFY = "simplify"
_WIDEST_WORKING = 30  # ems, of a last line that is shown before it is simplified
_WIDEST = 80  # ems, or three lines of print


@dataclass(frozen=True)
class Line:
    """One displayed line, in LaTeX. `left` is set only where a chain begins; `reason` is prose."""

    left: str
    relation: str
    right: str
    reason: str = ""
    label: str = ""  # on the last line of a chain


@dataclass(frozen=True)
class Move:
    """Where a step arrives, and why."""

    term: Basic
    relation: str = "="
    reasons: tuple[str, ...] = ()
    citations: tuple[str, ...] = ()
    minor: bool = False
    opens: bool = False  # it only restates, on the way to the next line
    is_stated: bool = False  # a tactic chose this very line, so only a respelling may be folded into it
    respells: bool = False
    turns: bool = (
        False  # from here on the right side is read backwards, so the line before is where they meet
    )

    @property
    def reason(self) -> str:
        *others, last = self.citations or [""]
        cited = f"by {', '.join(others)} and {last}" if others else last and f"by {last}"
        return ", ".join(filter(None, ["; ".join(self.reasons), cited]))


def edited(start: Basic, moves: list[Move], most: int = MOST_LINES) -> list[Move]:
    """The moves that get a line, of which there are at most `most`."""
    seen = visible(start, moves)
    merged = _merged(start, _without_detours(start, seen))
    has_working = not all(x.opens or _is_renamed(x.term, seen[-1].term) for x in seen[:-1])
    if (
        len(merged) == 1
        and merged[0].reasons
        and has_working
        and not any(_is_unreadable(latex(move.term)) for move in seen)
    ):
        is_alike = len({move.reasons for move in seen}) == 1
        working = (
            _merged(start, seen[:-1])
            if is_alike
            else [x for x in seen[:-1] if x.citations or not (x.opens or x.respells and x is seen[0])]
        )
        return _thinned([*working, seen[-1]], min(most, _FEWEST_LINES))  # one line would show no working
    return _thinned(merged, most)


def joined(first: Move, second: Move) -> Move:
    weighty = [move for move in (first, second) if not move.minor] or [first]
    reasons = list(dict.fromkeys(reason for move in weighty for reason in move.reasons))
    telling = sorted(reasons, key=len)[-_MOST_REASONS:]  # the routine reasons are the short ones
    # A reason must not take the credit for a simplification that does most of the work.
    if second.minor and not first.minor and 2 * size(second.term) < size(first.term) - _SLIGHT:
        reasons, telling = [*reasons, _SIMPLIFY], [*telling, _SIMPLIFY]
    return Move(
        second.term,
        min(first.relation, second.relation, key=lambda each: (each == "=", len(each))),
        tuple(reason for reason in dict.fromkeys(reasons) if reason in telling),
        tuple(dict.fromkeys(first.citations + second.citations)),
        first.minor and second.minor,
    )


def visible(start: Basic, moves: list[Move]) -> list[Move]:
    """Without the moves that lead back to something already on the page."""
    kept: list[Move] = []
    texts = [latex(start)]
    for move in moves:
        text = latex(move.term)
        back = texts.index(text) if text in texts else None
        if back is not None and all(each.relation == "=" for each in [*kept[back:], move]):
            del kept[back:], texts[back + 1 :]
        else:
            kept.append(move)
            texts.append(text)
    return kept


def _without_detours(start: Basic, moves: list[Move]) -> list[Move]:
    """A book goes from a mean straight to its integral, and passes over a line that nobody would read."""
    kept: list[Move] = []
    for at, move in enumerate(moves):
        last = kept[-1] if kept else None
        is_mean = last and contains(last.term, ExpectUnder) and not contains(start, ExpectUnder)
        if last and is_mean and not last.minor and _writes_out_mean(moves[at:]):
            kept[-1] = joined(last, replace(move, minor=True))
        elif last and (_is_unreadable(latex(last.term)) or _has_unnamed_density(last.term)):
            kept[-1] = joined(last, move)
        elif last and (any(map(_is_idle, subterms(last.term))) or _is_renamed(last.term, move.term)):
            kept[-1] = joined(last, replace(move, minor=True))
        elif (
            last
            and not last.minor
            and _is_half_done(kept[-2].term if kept[1:] else start, last.term, move.term)
        ):
            kept[-1] = joined(last, move)
        else:
            kept.append(move)
    return kept


def _writes_out_mean(moves: list[Move]) -> bool:
    arrivals = (move.term for move in moves if not contains(move.term, ExpectUnder))
    return contains(next(arrivals, moves[-1].term), IntegralOver, SumOver)


def _integrals(term: Basic) -> set[IntegralOver]:
    return {each for each in subterms(term) if isinstance(each, IntegralOver)}


def _is_idle(term: Basic) -> bool:
    """The integral of 0, the mean of 1 and a power of 0, which nobody writes down."""
    if isinstance(term, IntegralOver | SumOver | ExpectUnder):
        return bool(term.body == isinstance(term, ExpectUnder) * S.One)
    return bool(term.is_Pow and term.base == 0)


def _is_renamed(before: Basic, after: Basic) -> bool:
    """Whether a law only goes over to its usual name, as Gamma(1, b) does to Exp(b)."""
    return isinstance(before, Law) and isinstance(after, Law) and type(before) is not type(after)


def _has_unnamed_density(term: Basic) -> bool:
    return any(
        isinstance(x, DensityOf) and isinstance(x.law, Written) and not x.law.has(Call)
        for x in subterms(term)
    )


def _is_half_done(before: Basic, term: Basic, after: Basic) -> bool:
    """Whether a line has worked out some integrals of a sum, and only copies the rest for the next line."""
    return _integrals(before) > _integrals(term) > _integrals(after)


def _is_unreadable(tex: str) -> bool:
    return bool(re.search(r"\d{12}", tex)) or width(tex) > _WIDEST


def _merged(start: Basic, moves: list[Move]) -> list[Move]:
    """Minor moves, and repeats of one reason, folded into their neighbours."""
    merged: list[Move] = []
    for move in moves:
        before = merged[-1].term if merged else start
        # Bars that vanish on the line that brought them would teach the formula without them.
        loses_bars = contains(before, Abs) and not contains(move.term, Abs)
        tidies = move.minor and not loses_bars and not move.opens
        tidies = tidies and (move.respells or not (merged and merged[-1].is_stated))
        if merged and (tidies or merged[-1].minor or move.reasons == merged[-1].reasons and not move.turns):
            merged[-1] = joined(merged[-1], move)
        else:
            merged.append(move)
    major = [at for at, move in enumerate(moves) if not move.minor]
    if not major or not moves[-1].minor or _is_reordered(working := moves[major[-1]].term, moves[-1].term):
        return merged
    if len(merged) < _FEWEST_LINES or width(latex(working)) < _WIDEST_WORKING * (
        1 + moves[major[-1]].is_stated
    ):  # there is room to show the tidying
        return _merged(start, moves[: major[-1] + 1]) + _merged(working, moves[major[-1] + 1 :])
    return merged


def _is_reordered(before: Basic, after: Basic) -> bool:
    return sorted(latex(before).replace(" ", "")) == sorted(latex(after).replace(" ", ""))


def _thinned(moves: list[Move], most: int) -> list[Move]:
    """The line that goes first is the longest of those that the next can explain in the fewest reasons."""
    moves = list(moves)
    lengths = [len(latex(move.term)) for move in moves] if len(moves) > most else []
    while len(moves) > most:
        at = min(
            range(len(moves) - 1),
            key=lambda at: (len({*moves[at].reasons, *moves[at + 1].reasons}), -lengths[at]),
        )
        moves[at : at + 2] = [joined(moves[at], moves[at + 1])]
        del lengths[at]
    return moves
