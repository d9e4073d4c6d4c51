"""Which lines of a derivation a book would show, and which lemmas it would set apart, fold in or assume."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import takewhile
from operator import eq
from typing import TYPE_CHECKING, Any, Literal, get_args

import sympy as sp
from sympy import Basic

from derivations import terms as t
from derivations.algebra import NoForm, Unmet
from derivations.kernel.derivation import ReplayError, follow
from derivations.laws import Law, Written
from derivations.typeset.moves import MOST_LINES, Line, Move, edited, joined, visible
from derivations.typeset.objectives import Objectives
from derivations.typeset.ordering import size
from derivations.typeset.polish import Polisher, numbers_cancelled, put
from derivations.typeset.printer import RELATIONS, Printer, latex
from derivations.typeset.steps import (
    LEMMA,
    asides_of,
    asks_for_moment,
    is_quoted,
    range_of,
    reason_of,
    workings,
)

if TYPE_CHECKING:
    from derivations.rules import Derivation, Step

Detail = Literal["brief", "normal", "full"]
# How deep lemmas are shown in full: the first depth that keeps a derivation short enough.
_DEPTHS = {"brief": (2, 1), "normal": (6, 5, 3, 2, 1), "full": (99,)}
_MOST_WITH_LEMMAS = {"brief": 6, "normal": 22, "full": 0}
_MOST_IN_BRIEF = 3  # lines of a chain
_LIGHT_SURROUNDINGS = 18  # a lemma is worked in place if no more than this is copied over all its lines
_WORTH_SKIPPING = 4  # lines that repeat an earlier chain's
Pattern = tuple[
    tuple[str, ...], ...
]  # for each line of a chain, what kind of term it is about, and its reasons
_REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def checked_detail(detail: Any) -> Detail:
    if detail not in get_args(Detail):
        raise ValueError(f"the detail is one of {', '.join(get_args(Detail))}, not {detail!r}")
    return detail  # type: ignore[no-any-return]


def lines(derivation: Derivation, detail: Detail = "normal") -> list[Line]:
    """The lemmas that need a chain of their own, and then the derivation."""
    *rest, last = Page(detail=detail).lines(derivation)
    return [*rest, replace(last, label="")]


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


@dataclass
class Page:
    """Sets derivations one after another. It numbers their chains, and shows no lemma twice."""

    prefix: str = ""  # of the numbers
    known: list[tuple[Derivation, str]] = field(default_factory=list)  # with the words that cite each
    patterns: list[tuple[Pattern, str]] = field(default_factory=list)  # with the label of each chain
    section: int = 0  # how many chains came before the present result
    detail: Detail = "normal"

    def lines(self, derivation: Derivation) -> list[Line]:
        for depth in _DEPTHS[self.detail]:
            draft = _Draft(replace(self, known=[*self.known], patterns=[*self.patterns]), derivation)
            draft.skips_repeats = (
                self.detail == "brief" or bool(self.prefix) or depth != _DEPTHS[self.detail][0]
            )
            draft.show(derivation, depth)
            if len(draft.lines) <= _MOST_WITH_LEMMAS[self.detail]:
                break
        self.known, self.patterns = draft.page.known, draft.page.patterns
        return draft.lines

    def next_label(self) -> str:
        """With no prefix it is a letter, so as not to clash with the numbers of a user's document."""
        count = len(self.patterns)
        return (
            f"({self.prefix}{count + 1})" if self.prefix else f"({chr(97 + count % 26) * (count // 26 + 1)})"
        )

    def most_like(self, pattern: Pattern, is_lemma: bool) -> tuple[int, str]:
        """How many opening lines repeat the reasons of an earlier chain, and that chain's label.

        A result shows its own argument: only a lemma repeated within it can be passed over whole.
        """
        likenesses = [(0, "")]
        for number, (earlier, label) in enumerate(self.patterns):
            shared = sum(takewhile(bool, map(eq, pattern, earlier)))
            if shared < len(pattern) or is_lemma and number >= self.section:
                likenesses.append((shared, label))
        return max(likenesses, key=lambda likeness: likeness[0])

    def citation(self, lemma: Derivation) -> str | None:
        return next((words for each, words in self.known if _same(each, lemma)), None)


def _same(seen: Derivation, lemma: Derivation) -> bool:
    if (seen.start, seen.relation) != (lemma.start, lemma.relation):
        return False
    if seen.result != lemma.result and latex(seen.result) != latex(lemma.result):
        return False
    meant = all(seen.model.unfold(end) == lemma.model.unfold(end) for end in (seen.start, seen.result))
    return meant and set(seen.model.draws) <= set(lemma.model.draws)


class _Draft(Objectives):
    """One attempt at the lines of a derivation."""

    def __init__(self, page: Page, derivation: Derivation) -> None:
        self.page = page
        self.lines: list[Line] = []
        self.uses = [lemma.start for lemma in lemmas_of(derivation)]
        self.model, self.hypotheses = derivation.model, derivation.hypotheses
        self.polished = Polisher(derivation)
        self.is_full = page.detail == "full"
        self.skips_repeats = False  # whether a chain may say "as in (a)", which saves room and shows less
        self.knows_moments = not (self.is_full or asks_for_moment(derivation.start, self.model))
        spoken = (
            derivation.start,
            *(x.name for x in self.model.definitions),
            *(x.law for x in self.model.draws),
        )
        self.letters = {str(getattr(x, "name", "")) for each in spoken for x in t.subterms(each)}

    def show(self, derivation: Derivation, depth: int, is_lemma: bool = False) -> str:
        """Set a chain after its lemmas, and give its label."""
        start, steps, moves = derivation.start, list(derivation.steps), list[Move]()
        if isinstance(start, t.ArgOptimum):
            steps, moves = self.objective(start, steps, depth)
        moves += [move for step in steps for move in self.step_moves(step, depth)]
        if (optimum := _selected(start)) is not None:
            start, moves = self.after_optimum(optimum, start, moves, is_lemma)
        label = self.chain(start, moves, is_lemma, most=MOST_LINES if depth > 0 else 1)
        self.page.known.append((derivation, label))
        return label

    def edited(self, start: Basic, moves: list[Move], most: int) -> list[Move]:
        start, moves = self.polished(start), [replace(x, term=self.polished(x.term)) for x in moves]
        if self.is_full:
            return visible(start, moves)
        return edited(start, moves, min(most, _MOST_IN_BRIEF) if self.page.detail == "brief" else most)

    def after_optimum(
        self, optimum: Any, start: Basic, moves: list[Move], is_lemma: bool
    ) -> tuple[Basic, list[Move]]:
        """Give a joint optimum a chain of its own. What is left is to take its parts, which wear hats."""
        inner = [replace(move, term=each) for move in moves if (each := _selected(move.term)) is not None]
        if not inner or not isinstance(optimum, t.ArgOptimum):
            return start, moves
        label = self.chain(optimum, inner, is_lemma)
        hats = list(map(_hatted, optimum.bound))
        if not any(each.has(*hats) for each in (start, *(each.name for each in self.model.definitions))):
            first = max(at for at, line in enumerate(self.lines) if line.left)
            named = f"{latex(sp.Tuple(*hats))} := {self.lines[first].left}"
            self.lines[first] = replace(self.lines[first], left=named)
            for position, hat in enumerate(hats):
                start = put(start, t.Select(optimum, position), hat)
        rest = moves[len(inner) :] or moves[-1:]
        return start, [replace(rest[0], reasons=(), citations=(label,), minor=False), *rest[1:]]

    def chain(self, start: Basic, moves: list[Move], is_lemma: bool, most: int = MOST_LINES) -> str:
        shown, start = self.edited(start, moves, most), self.polished(start)
        shown = shown or [Move(start)]
        pattern = tuple((type(start).__name__, *move.reasons) for move in shown)
        shared, like = self.page.most_like(pattern, is_lemma)
        if shared >= _WORTH_SKIPPING and self.skips_repeats:
            skipped = reduce(joined, shown[:shared])
            shown = [replace(skipped, reasons=(f"as in {like}",)), *shown[shared:]]
        label = self.page.next_label()
        self.page.patterns.append((pattern, label))
        chain = [Line("", RELATIONS[move.relation], latex(move.term), move.reason) for move in shown]
        chain[0] = replace(chain[0], left=latex(start))
        if isinstance(start, t.LawOf) and all(isinstance(move.term, Written) for move in shown):
            chain = _as_densities(start, shown)
        elif isinstance(start, t.LawOf) and not isinstance(shown[0].term, t.LawOf):
            chain[0] = replace(chain[0], left=Printer().subject(start), relation=r"\sim")
            chain[1:] = [replace(line, relation=r"\sim") for line in chain[1:]]
        self.lines += [*chain[:-1], replace(chain[-1], label=label)]
        return label

    def moves(self, derivation: Derivation, depth: int) -> list[Move]:
        return [move for step in derivation.steps for move in self.step_moves(step, depth)]

    def step_moves(self, step: Step, depth: int) -> list[Move]:
        if is_quoted(step) and not (self.is_full and _is_worth_seeing(step.lemmas[0])):
            cited = tuple(filter(None, dict.fromkeys(self.cite(x, depth) for x in asides_of(step))))
            return [Move(step.after, step.relation, (step.rule.reason,), cited, is_stated=True)]
        if is_quoted(step) or not _only_cites(step):
            cited = tuple(filter(None, self.cite_all(step, depth)))
            if step.rule.name == "profile":
                self.name_profile(step)
            after = numbers_cancelled(step.after) if isinstance(step.target, t.Deriv) else step.after
            reason, opens = self.reason(step), step.rule.name in ("average", "point_mass", "as_mean")
            if step.rule.name == "average" and not step.witness[0].law.title:  # it is printed as an integral
                return [Move(after, step.relation, ("definition of the mean",), cited)]
            if LEMMA in reason:
                reason, cited = reason.replace(LEMMA, cited[0] if cited else "what is shown"), cited[1:]
            move = Move(after, step.relation, (reason,), cited, opens or step.rule.minor and not cited, opens)
            move = replace(move, respells=step.rule.name in ("simplify", "arithmetic"))
            return workings(step) or [move]
        (lemma,) = step.lemmas
        if not self.page.citation(lemma):
            if law := self.moment_of(lemma):
                return [Move(step.after, step.relation, (f"moments of the {law} law",))]
            if depth <= 1 or self.reads_well_in_place(step, lemma):
                return self.in_place(step, lemma, depth)
        citation = self.cite(lemma, depth, range_of(step, lemma))
        return [Move(step.after, step.relation, (), (citation,) if citation else (), not citation)]

    def reason(self, step: Any) -> str:
        """A mean that is already printed as a total has only its density left to write out."""
        if step.rule.name == "marginalise":
            self.polished(step.after)  # which notes that it is
        is_named_mean = step.rule.name == "mean_as_integral" and step.target.law.title
        if is_named_mean and not isinstance(self.polished(step.target), t.ExpectUnder):
            return "write out the density"
        return reason_of(step)

    def moment_of(self, lemma: Derivation) -> str:
        """The name of the law, if a lemma gives a low moment of one draw, which a book would assume."""
        if not isinstance(lemma.start, t.Expect | t.Variance) or lemma.start.given or not self.knows_moments:
            return ""
        body = lemma.start.body
        variable = body.base if body.is_Pow and body.exp == 2 and isinstance(lemma.start, t.Expect) else body
        draw = self.model.draw_of(variable) if size(variable) == 1 else None
        return draw.law.title if draw and not self.model.is_random(sp.Tuple(*draw.law.args)) else ""

    def reads_well_in_place(self, step: Step, lemma: Derivation) -> bool:
        if (
            isinstance(lemma.start, t.ArgOptimum) or isinstance(step.before, sp.MatrixBase | Law)
        ) and step.target == lemma.start:
            return False
        if step.target != lemma.start or _major_steps(lemma) <= 1 or step.target == step.before:
            return True
        if isinstance(step.before, t.ArgOptimum) and step.target == step.before.body:
            return True
        light = (size(step.before) - size(step.target)) * _major_steps(lemma) <= _LIGHT_SURROUNDINGS
        return light and self.uses.count(lemma.start) == 1

    def in_place(self, step: Step, lemma: Derivation, depth: int) -> list[Move]:
        """The lemma's own moves, where a step does nothing but cite it."""
        whole = step.target == step.before or step.target != lemma.start
        moves = self.moves(lemma, depth - (not whole))
        if step.target != lemma.start:
            origins = [lemma.start, *(move.term for move in moves)]
            moves = [
                replace(move, term=origin, relation=_REVERSED.get(move.relation, move.relation))
                for origin, move in zip(origins, moves, strict=False)
            ][::-1]
            moves[:1] = [replace(move, turns=True) for move in moves[:1]]
        placed = [replace(move, term=put(step.before, step.target, move.term)) for move in moves[:-1]]
        placed += [replace(move, term=step.after) for move in moves[-1:]]
        return placed if whole or depth > 1 else edited(step.before, placed, 1)

    def cite_all(self, step: Step, depth: int) -> Iterator[str]:
        if step.rule.name == "by_cases":
            yield from self.cite_cases(step, depth, ())
        elif self.is_full or step.rule.name != "normal_conditioning":  # whose reason says all that matters
            yield from (self.cite(lemma, depth, range_of(step, lemma)) for lemma in step.lemmas)

    def cite_cases(self, step: Any, depth: int, outer: tuple[Basic, ...]) -> Iterator[str]:
        """Cases within cases make one list. What is shown for one says which, and is cited for no other."""
        for lemma, case in zip(step.lemmas, (step.witness[0], step.witness[0].negated), strict=True):
            within = (*(x for x in outer if not self.polished.context.assuming(case).holds(x)), case)
            major = [each for each in lemma.steps if not each.rule.minor]
            if [(each.rule.name, each.before) for each in major] == [("by_cases", lemma.start)]:
                yield from self.cite_cases(major[0], depth, within)
            elif major and depth > 0:
                first, known = len(self.lines), len(self.page.known)
                yield self.show(lemma, depth - 1, is_lemma=True)
                general = [each for each in self.page.known[known:-1] if self.holds_anywhere(each[0])]
                self.page.known[known:] = general
                words = f"if ${latex(sp.Basic.__new__(sp.And, *within) if within[1:] else case)}$"
                self.qualify(first, words, save={label for _, label in general})

    def holds_anywhere(self, lemma: Derivation) -> bool:
        """Whether a lemma of one case replays without the condition of that case."""
        try:
            follow(lemma, self.polished.context.assuming(*self.hypotheses))
        except (ReplayError, Unmet, NoForm):
            return False
        return True

    def qualify(self, first: int, words: str, only_about: str = "", save: Container[str] = ()) -> None:
        """Say where it holds of each chain from line `first` on, save those with the labels in `save`."""
        for chain in chains(self.lines[first:]) if words else ():
            head = chain[0]
            is_about = re.search(rf"(?<![a-z\\]){re.escape(only_about)}", head.left)
            if is_about and chain[-1].label not in save and words not in head.reason:
                self.lines[first] = replace(head, reason=f"{words}; {head.reason}".rstrip("; "))
            first += len(chain)

    def cite(self, lemma: Derivation, depth: int, where: str = "") -> str:
        """Show a lemma, unless it has been shown or goes without saying, and give the words that cite it."""
        if words := self.page.citation(lemma):
            return words
        restates = [step.rule.name for step in lemma.steps] == ["model_law"]
        if restates or depth <= 0 or self.moment_of(lemma) or latex(lemma.start) == latex(lemma.result):
            return ""
        first, known = len(self.lines), len(self.page.known)
        label = self.show(lemma, depth - 1, is_lemma=True)
        if where and isinstance(
            lemma.start, t.Density
        ):  # what was shown on one range is not cited on another
            value = lemma.start.values
            inner = (each for each in self.page.known[known:-1] if not each[0].start.has(*value.free_symbols))
            self.page.known[known:-1] = inner
        self.qualify(
            first,
            where,
            only_about=latex(lemma.start.values[0]) if where and isinstance(lemma.start, t.Density) else "",
        )
        return label


def _as_densities(start: Any, moves: list[Any]) -> list[Line]:
    """A law with no name is shown by its density."""
    x, support = moves[0].term.args[0].variable, moves[0].term.support
    chain = [Line("", "=", latex(move.term.density(x)), move.reason) for move in moves]
    where = f"for ${Printer().between(x, support.lower, support.upper)}$; {chain[0].reason}"
    return [replace(chain[0], left=latex(t.Density(start.body, x, start.given)), reason=where), *chain[1:]]


def _is_worth_seeing(lemma: Derivation) -> bool:
    """An identity that is proved by working out both its sides would teach nothing."""
    return lemma.steps[-1].rule.name != "backwards"


def _selected(term: Basic) -> Basic | None:
    return next((each.optimum for each in t.subterms(term) if isinstance(each, t.Select)), None)


def _hatted(variable: Basic) -> Basic:
    letter, mark, rest = re.split(r"([_^@]|$)", variable.name, maxsplit=1)
    name = f"{letter}hat{mark}{rest}"
    return sp.MatrixSymbol(name, *variable.shape) if t.is_matrix(variable) else t.symbol(name)


def _only_cites(step: Step) -> bool:
    """Whether all that a step does is to put one end of its lemma for the other."""
    return len(step.lemmas) == 1 and any(
        step.target == old and put(step.before, old, new) == step.after
        for lemma in step.lemmas
        for old, new in ((lemma.start, lemma.result), (lemma.result, lemma.start))
    )


def _major_steps(derivation: Derivation) -> int:
    return sum(
        1
        if is_quoted(step)
        else max(not step.rule.minor, len(workings(step)), sum(map(_major_steps, step.lemmas)))
        for step in derivation.steps
    )
