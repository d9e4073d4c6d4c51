"""Which lines of a derivation a book would show, and which lemmas it would set apart, fold in or assume."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import takewhile, zip_longest
from operator import eq
from typing import TYPE_CHECKING, Any

import sympy as sp
from sympy import Basic

from derivations import terms as t
from derivations.laws import Law, Written
from derivations.typeset.moves import MOST_LINES, Move, edited, joined
from derivations.typeset.ordering import is_negative, size
from derivations.typeset.printer import RELATIONS, Printer, latex

if TYPE_CHECKING:
    from derivations.rules import Derivation, Step

_DEPTHS = (5, 3, 2, 1)  # how deep lemmas are shown in full: the first that keeps a derivation short enough
_MOST_WITH_LEMMAS = MOST_LINES + 3
_LIGHT_SURROUNDINGS = 9  # a lemma is worked in place if no more than this is copied from line to line
_WORTH_SKIPPING = 4  # lines that repeat an earlier chain's
Pattern = tuple[
    tuple[str, ...], ...
]  # for each line of a chain, what kind of term it is about, and its reasons
_REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


@dataclass(frozen=True)
class Line:
    """One displayed line, in LaTeX. `left` is set only where a chain begins; `reason` is prose."""

    left: str
    relation: str
    right: str
    reason: str = ""
    label: str = ""  # on the last line of a chain


def lines(derivation: Derivation) -> list[Line]:
    """The lemmas that need a chain of their own, and then the derivation."""
    *rest, last = Page().lines(derivation)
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

    def lines(self, derivation: Derivation) -> list[Line]:
        for depth in _DEPTHS:
            draft = _Draft(replace(self, known=[*self.known], patterns=[*self.patterns]), derivation)
            draft.show(derivation, depth)
            if len(draft.lines) <= _MOST_WITH_LEMMAS:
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


class _Draft:
    """One attempt at the lines of a derivation."""

    def __init__(self, page: Page, derivation: Derivation) -> None:
        self.page = page
        self.lines: list[Line] = []
        self.uses = [lemma.start for lemma in lemmas_of(derivation)]
        self.model = derivation.model
        facts = (*self.model.facts, *self.model.implied_facts, *derivation.hypotheses)
        self.positive = {fact.lhs for fact in facts if isinstance(fact, sp.Gt | sp.Ge) and fact.rhs == 0}
        for fact in facts:
            bound = fact.subject if isinstance(fact, t.Every) else None
            if isinstance(bound, sp.Gt | sp.Ge) and bound.rhs == 0 and isinstance(bound.lhs, t.Entry):
                self.positive |= {bound.lhs.family} if bound.lhs.indices == fact.indices else set()

    def show(self, derivation: Derivation, depth: int, is_lemma: bool = False) -> str:
        """Set a chain after its lemmas, and give its label."""
        start, moves = derivation.start, self.moves(derivation, depth)
        if (optimum := _selected(start)) is not None:
            start, moves = self.after_optimum(optimum, start, moves, is_lemma)
        label = self.chain(start, moves, is_lemma, most=MOST_LINES if depth > 0 else 1)
        self.page.known.append((derivation, label))
        return label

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
                start = _put(start, t.Select(optimum, position), hat)
        rest = moves[len(inner) :] or moves[-1:]
        return start, [replace(rest[0], reasons=(), citations=(label,), minor=False), *rest[1:]]

    def chain(self, start: Basic, moves: list[Move], is_lemma: bool, most: int = MOST_LINES) -> str:
        start = self.tidied(start)
        moves = [replace(move, term=self.tidied(move.term)) for move in moves]
        shown = edited(start, moves, most) or [Move(start)]
        pattern = tuple((type(start).__name__, *move.reasons) for move in shown)
        shared, like = self.page.most_like(pattern, is_lemma)
        if shared >= _WORTH_SKIPPING:
            skipped = reduce(joined, shown[:shared])
            shown = [replace(skipped, reasons=(f"as in {like}",)), *shown[shared:]]
        label = self.page.next_label()
        self.page.patterns.append((pattern, label))
        chain = [Line("", RELATIONS[move.relation], latex(move.term), move.reason) for move in shown]
        chain[0] = replace(chain[0], left=latex(start))
        if isinstance(start, t.LawOf) and not isinstance(shown[0].term, t.LawOf):
            chain[0] = replace(chain[0], left=Printer().subject(start), relation=r"\sim")
        self.lines += [*chain[:-1], replace(chain[-1], label=label)]
        return label

    def moves(self, derivation: Derivation, depth: int) -> list[Move]:
        return [move for step in derivation.steps for move in self.step_moves(step, depth)]

    def step_moves(self, step: Step, depth: int) -> list[Move]:
        if not _only_cites(step):
            cited = tuple(filter(None, self.cite_all(step, depth)))
            after = _numbers_cancelled(step.after) if isinstance(step.target, t.Deriv) else step.after
            move = Move(after, step.relation, (_reason(step),), cited, step.rule.minor and not cited)
            if (difference := _uncancelled(step)) is not None:
                return [replace(move, term=difference), Move(after, reasons=("simplify",), minor=True)]
            return [move]
        (lemma,) = step.lemmas
        if not self.page.citation(lemma):
            if law := self.moment_of(lemma):
                return [Move(step.after, step.relation, (f"moments of the {law} law",))]
            if depth <= 1 or self.reads_well_in_place(step, lemma):
                return self.in_place(step, lemma, depth)
        citation = self.cite(lemma, depth)
        return [Move(step.after, step.relation, (), (citation,) if citation else (), not citation)]

    def moment_of(self, lemma: Derivation) -> str:
        """The name of the law, if a lemma gives a low moment of one draw, which a book would assume."""
        if not isinstance(lemma.start, t.Expect | t.Variance) or lemma.start.given:
            return ""
        body = lemma.start.body
        variable = body.base if body.is_Pow and body.exp == 2 and isinstance(lemma.start, t.Expect) else body
        draw = self.model.draw_of(variable) if size(variable) == 1 else None
        return draw.law.title if draw and not self.model.is_random(sp.Tuple(*draw.law.args)) else ""

    def reads_well_in_place(self, step: Step, lemma: Derivation) -> bool:
        if step.target != lemma.start or _major_steps(lemma) <= 1 or step.target == step.before:
            return True
        light = size(step.before) - size(step.target) <= _LIGHT_SURROUNDINGS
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
        placed = [replace(move, term=_put(step.before, step.target, move.term)) for move in moves[:-1]]
        placed += [replace(move, term=step.after) for move in moves[-1:]]
        return placed if whole or depth > 1 else edited(step.before, placed, 1)

    def cite_all(self, step: Step, depth: int) -> Iterator[str]:
        """What is shown for one of two cases says which."""
        cases = [step.witness[0], step.witness[0].negated] if step.rule.name == "by_cases" else []
        for lemma, case in zip_longest(step.lemmas, cases):
            first = len(self.lines)
            yield self.cite(lemma, depth)
            for at, line in enumerate(self.lines):
                if at >= first and line.left and case is not None:
                    self.lines[at] = replace(line, reason=f"if ${latex(case)}$; {line.reason}".rstrip("; "))

    def cite(self, lemma: Derivation, depth: int) -> str:
        """Show a lemma, unless it has been shown or goes without saying, and give the words that cite it."""
        if words := self.page.citation(lemma):
            return words
        restates = isinstance(lemma.start, t.LawOf) and len(lemma.steps) == 1 and not lemma.steps[0].lemmas
        if restates or depth <= 0 or self.moment_of(lemma) or latex(lemma.start) == latex(lemma.result):
            return ""
        return self.show(lemma, depth - 1, is_lemma=True)

    def tidied(self, term: Basic, taken: frozenset[Basic] | None = None) -> Any:
        """With no bars around a positive letter, and no index that hides another of the same name."""
        taken = frozenset(term.free_symbols) if taken is None else taken
        if (
            isinstance(term, sp.Abs)
            and size(letter := term.args[0]) == 1
            and (letter in self.positive or getattr(letter, "family", None) in self.positive)
        ):
            return letter
        if isinstance(term, t.OverIndex):
            if term.variable in taken:
                term = t.rename(term, {term.variable: t.fresh_index(term, *taken)})
            taken |= {term.variable}
        parts = t.children(term)
        changed = [self.tidied(part, taken) for part in parts]
        whole = _rebuilt(term, parts, changed)
        return _unadded(changed) if term.is_Add and whole == 0 else whole


def _reason(step: Step) -> str:
    """A reason that speaks of "a density" says whose, since a reader has to recognise it."""
    titles = [each.title for each in step.witness if isinstance(each, Law) and not isinstance(each, Written)]
    return step.rule.reason.replace("a density", f"the {titles[0]} density") if titles else step.rule.reason


def _uncancelled(step: Step) -> Basic | None:
    """The a - a that SymPy turns to 0 unasked, when a step rewrites the b of a - b as a."""
    if step.after != 0 or not step.before.is_Add or len(step.before.args) != 2 or step.rule.minor:
        return None
    for part, other in (step.before.args, step.before.args[::-1]):
        if step.target in (part, -part) and not other.has(step.target):
            return _unadded([other, -other])
    return None


def _unadded(terms: list[Basic]) -> Basic:
    return sp.Add(*sorted(terms, key=is_negative), evaluate=False)


def _numbers_cancelled(term: Basic) -> Basic:
    """The chain rule leaves (2x - 2m)^2 / 4, which a writer reduces in passing."""
    parts = t.children(term)
    term = _rebuilt(term, parts, list(map(_numbers_cancelled, parts)))
    if not term.is_Mul or t.is_matrix(term):
        return term
    number, factors = term.as_coeff_mul()
    reduced = []
    for base, power in (each.as_base_exp() for each in factors):
        content, rest = base.primitive() if base.is_Add and power.is_Integer else (sp.S.One, base)
        number *= content**power
        reduced.append(rest**power)
    return sp.Mul(number, *reduced) if number.q < term.as_coeff_mul()[0].q else term


def _selected(term: Basic) -> Basic | None:
    return next((each.optimum for each in t.subterms(term) if isinstance(each, t.Select)), None)


def _hatted(variable: Basic) -> Basic:
    letter, mark, rest = re.split(r"([_^@]|$)", variable.name, maxsplit=1)
    name = f"{letter}hat{mark}{rest}"
    return sp.MatrixSymbol(name, *variable.shape) if t.is_matrix(variable) else t.symbol(name)


def _only_cites(step: Step) -> bool:
    """Whether all that a step does is to put one end of its lemma for the other."""
    return len(step.lemmas) == 1 and any(
        step.target == old and _put(step.before, old, new) == step.after
        for lemma in step.lemmas
        for old, new in ((lemma.start, lemma.result), (lemma.result, lemma.start))
    )


def _major_steps(derivation: Derivation) -> int:
    return sum(max(not step.rule.minor, sum(map(_major_steps, step.lemmas))) for step in derivation.steps)


def _put(term: Basic, old: Basic, new: Basic) -> Basic:
    """Replace a subterm even under the binders of its variables, as a step does."""
    parts = t.children(term)
    return new if term == old else _rebuilt(term, parts, [_put(part, old, new) for part in parts])


def _rebuilt(term: Basic, parts: tuple[Basic, ...], changed: list[Basic]) -> Basic:
    return term if changed == list(parts) else t.with_children(term, changed)
