"""Which steps of a derivation a book would show, and with what reasons."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from string import ascii_lowercase
from typing import TYPE_CHECKING

from sympy import Basic

from derivations.terms import LawOf, children, with_children
from derivations.typeset.printer import RELATIONS, Printer, latex

if TYPE_CHECKING:
    from derivations.rules import Derivation, Step

MOST_LINES = 12
_FEWEST_LINES = 3
_REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


@dataclass(frozen=True)
class Line:
    """One displayed line, in LaTeX. `left` is set only where a chain begins; `reason` is prose."""

    left: str
    relation: str
    right: str
    reason: str = ""
    label: str = ""  # on the last line of a chain that a later line cites


@dataclass(frozen=True)
class _Move:
    """A step as it is shown: where it arrives, and why."""

    term: Basic
    relation: str
    reasons: tuple[str, ...]
    minor: bool


def lines(derivation: Derivation) -> list[Line]:
    """The lemmas that need a chain of their own, and then the derivation."""
    return Page().lines(derivation)


def lemmas_of(derivation: Derivation) -> list[Derivation]:
    """Every lemma that a derivation cites, at any depth."""
    cited = [lemma for step in derivation.steps for lemma in step.lemmas]
    return cited + [deeper for lemma in cited for deeper in lemmas_of(lemma)]


def chains(shown: Iterable[Line]) -> list[list[Line]]:
    grouped: list[list[Line]] = []
    for line in shown:
        if line.left or not grouped:
            grouped.append([])
        grouped[-1].append(line)
    return grouped


class Page:
    """Sets derivations one after another, and shows no lemma twice."""

    def __init__(self) -> None:
        self.known: list[tuple[Derivation, str]] = []  # what the reader has seen, and the words that cite it
        self.lemmas: list[Line] = []

    def lines(self, derivation: Derivation, cited: bool = False) -> list[Line]:
        """If a later derivation cites this one, its last line gets a label."""
        before = len(self.lemmas)
        chain = _chain(derivation.start, self.moves(derivation))
        if cited:
            self.label(derivation, chain)
        return self.lemmas[before:] + ([] if cited else chain)

    def label(self, derivation: Derivation, chain: list[Line]) -> str:
        number = sum(bool(line.label) for line in self.lemmas)
        label = f"({ascii_lowercase[number % 26] * (number // 26 + 1)})"
        self.lemmas += [*chain[:-1], replace(chain[-1], label=label)]
        self.known.append((derivation, label))
        return label

    def citation(self, lemma: Derivation) -> str | None:
        ends = (lemma.start, lemma.result)
        return next((words for each, words in self.known if (each.start, each.result) == ends), None)

    def moves(self, derivation: Derivation) -> list[_Move]:
        return [move for step in derivation.steps for move in self.step_moves(step)]

    def step_moves(self, step: Step) -> list[_Move]:
        if len(step.lemmas) == 1 and (inline := self.inlined(step, step.lemmas[0])) is not None:
            return inline
        cited = [words for lemma in step.lemmas if (words := self.cite(lemma))]
        citations = " and ".join(dict.fromkeys(cited))
        if cited and _only_cites(step):
            return [_Move(step.after, step.relation, (f"by {citations}",), False)]
        reason = f"{step.rule.reason}, by {citations}" if cited else step.rule.reason
        return [_Move(step.after, step.relation, (reason,), step.rule.minor and not cited)]

    def inlined(self, step: Step, lemma: Derivation) -> list[_Move] | None:
        """The lemma's own moves in place of a step that does nothing but cite it, if they read well there."""
        if not _only_cites(step) or self.citation(lemma):
            return None
        backwards = step.target != lemma.start
        if not backwards and step.target != step.before and _major_steps(lemma) > 2:
            return None
        moves = self.moves(lemma)
        if backwards:
            origins = [lemma.start, *(move.term for move in moves)]
            moves = [
                replace(move, term=origin, relation=_REVERSED.get(move.relation, move.relation))
                for origin, move in zip(origins, moves, strict=False)
            ][::-1]
        placed = [replace(move, term=_put(step.before, step.target, move.term)) for move in moves[:-1]]
        return placed + [replace(move, term=step.after) for move in moves[-1:]]

    def cite(self, lemma: Derivation) -> str:
        """Show a lemma, unless it has been shown or says too little, and give the words that cite it."""
        if words := self.citation(lemma):
            return words
        if not lemma.steps or latex(lemma.start) == latex(lemma.result):
            return ""
        return self.label(lemma, _chain(lemma.start, self.moves(lemma)))


def _only_cites(step: Step) -> bool:
    """Whether all that a step does is to put one end of its lemma for the other."""
    return len(step.lemmas) == 1 and any(
        step.target == old and latex(_put(step.before, old, new)) == latex(step.after)
        for lemma in step.lemmas
        for old, new in ((lemma.start, lemma.result), (lemma.result, lemma.start))
    )


def _major_steps(derivation: Derivation) -> int:
    return sum(max(not step.rule.minor, sum(map(_major_steps, step.lemmas))) for step in derivation.steps)


def _put(term: Basic, old: Basic, new: Basic) -> Basic:
    """Replace a subterm even under the binders of its variables, as a step does."""
    if term == old:
        return new
    parts = children(term)
    changed = [_put(part, old, new) for part in parts]
    return term if changed == list(parts) else with_children(term, changed)


def _chain(start: Basic, moves: list[_Move]) -> list[Line]:
    shown = _thinned(start, _merged(_visible(start, moves))) or [_Move(start, "=", (), True)]
    chain = [Line("", RELATIONS[move.relation], latex(move.term), _reason(move.reasons)) for move in shown]
    if isinstance(start, LawOf) and len(shown) == 1 and not isinstance(shown[0].term, LawOf):
        return [replace(chain[0], left=Printer().subject(start), relation=r"\sim")]
    return [replace(chain[0], left=latex(start)), *chain[1:]]


def _visible(start: Basic, moves: list[_Move]) -> list[_Move]:
    """Without the moves that lead back to something already on the page."""
    kept: list[_Move] = []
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


def _joined(first: _Move, second: _Move) -> _Move:
    weighty = [move for move in (first, second) if not move.minor] or [first]
    reasons = tuple(dict.fromkeys(reason for move in weighty for reason in move.reasons))
    relation = min(first.relation, second.relation, key=lambda each: (each == "=", len(each)))
    return _Move(second.term, relation, reasons, first.minor and second.minor)


def _merged(moves: list[_Move]) -> list[_Move]:
    """Minor moves, and repeats of one reason, folded into their neighbours."""
    merged: list[_Move] = []
    for move in moves:
        if merged and (move.minor or merged[-1].minor or move.reasons == merged[-1].reasons):
            merged[-1] = _joined(merged[-1], move)
        else:
            merged.append(move)
    if len(merged) < _FEWEST_LINES and len(moves) > 1 and moves[-1].minor and not all(m.minor for m in moves):
        last = max(at for at, move in enumerate(moves) if not move.minor)  # there is room to show the tidying
        return [*_merged(moves[: last + 1]), *_merged(moves[last + 1 :])]
    return merged


def _thinned(start: Basic, moves: list[_Move]) -> list[_Move]:
    """At most `MOST_LINES` moves. The line that goes is the one most like its neighbours."""
    moves = list(moves)
    while len(moves) > MOST_LINES:
        lengths = [len(latex(term)) for term in (start, *(move.term for move in moves))]
        at = min(
            range(len(moves) - 1),
            key=lambda at: (len({*moves[at].reasons, *moves[at + 1].reasons}), -lengths[at + 1]),
        )
        moves[at : at + 2] = [_joined(moves[at], moves[at + 1])]
    return moves


def _reason(reasons: tuple[str, ...]) -> str:
    return "; ".join(reasons)
