"""A pair read into a claim and a model, and the other things that its author may have meant."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import combinations
from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.laws import Law, Normal
from derivations.laws.law import Rival
from lemmata.binding.binder import bind
from lemmata.binding.notes import Cause, Doubt
from lemmata.diagnosis.formal.choices import Standing
from lemmata.documents.page import Given, is_law
from lemmata.documents.steps.step import Step
from lemmata.reading import Node, Reading
from lemmata.syntax import customs, trees
from lemmata.syntax.tree import Relation, joined
from lemmata.syntax.trees import Pair

_INFORMATION = (t.Entropy, t.CrossEntropy, t.Divergence, t.MutualInformation)


@dataclass(frozen=True)
class Question:
    claim: t.Claim
    model: t.Model
    reading: Reading
    notes: tuple[str, ...] = ()

    @cached_property
    def sides(self) -> tuple[Any, Any]:
        return self.model.unfold(self.claim.lhs), self.model.unfold(self.claim.rhs)

    @cached_property
    def parts(self) -> list[Any]:
        return [each for side in self.sides for each in t.subterms(side)]

    @cached_property
    def free(self) -> list[Any]:
        return sorted(set().union(*(side.free_symbols for side in self.sides)), key=str)

    @property
    def doubts(self) -> set[Cause]:
        return {each.cause for each in self.reading.noted(Doubt)}

    def assuming(self, facts: Sequence[Any]) -> Question:
        return replace(self, model=self.model + t.Model(facts=tuple(facts))) if facts else self


@dataclass(frozen=True)
class Variant:
    text: str
    standing: Standing
    change: Callable[[Question], Question]


class Reader:
    """Binds a step's givens once, and then reads its own pair and each repair of it."""

    def __init__(self, step: Step, pair: Pair, givens: Sequence[Given]) -> None:
        self.step = step
        stated = [*(each.tree for each in givens), *step.entry.statement.qualifiers]
        self.binding = bind(stated, [self._claim(pair)], step.page.transposed(step.entry), lenient=True)

    def _claim(self, pair: Pair) -> Node:
        sign, subject = self.step.sign, self.step.entry.subject
        if sign.text == "~" and is_law(pair[0]) and not trees.is_name(pair[0]):
            sign = sign.with_text("=")
        # The density with which a chain of proportionalities starts shows which variable they are in.
        is_opened = sign.text == "propto" and subject and subject != pair[0] and trees.is_call(subject)
        return joined(Relation, [*([subject, sign] if subject and is_opened else []), pair[0], sign, pair[1]])

    def read(self, pair: Pair) -> Question:
        reading = self.binding.claim(self._claim(pair))
        found = Question(reading.claims[-1], reading.model, reading)
        for setting, variant in _conventions(found) if self.step.page.passage.conventions else ():
            if setting in self.step.page.passage.conventions:
                found = replace(variant.change(found), notes=(*found.notes, variant.text))
        return _on_support(found)


def _on_support(found: Question) -> Question:
    """A formula for a density or a distribution function is meant where the variable has its values."""
    known, facts = {*found.free, *_parameters(found.model)}, []
    for part in found.parts if not any(isinstance(each, sp.Piecewise) for each in found.parts) else ():
        places = [(part.law, part.point)] if isinstance(part, t.DensityOf) else []
        if isinstance(part, t.Density | t.Probability):
            pairs = (
                zip(part.variables, part.values, strict=True)
                if isinstance(part, t.Density)
                else [part.body.args[:2]]
            )
            draws = [(found.model.draw_of(pair[0]), pair) for pair in pairs if len(pair) == 2]
            places = [
                (draw.law, pair[1]) for draw, pair in draws if draw and not draw.ranges and pair[0] != pair[1]
            ]
        for law, point in places:
            if point.free_symbols and point.free_symbols | law.free_symbols <= known:
                facts += [*law.conditions(), *law.support.conditions(point)]
    return found.assuming(facts)


def _parameters(model: t.Model) -> set[Any]:
    return set().union(*(draw.law.free_symbols for draw in model.draws))


def _changed(change: Callable[[Any], Any], found: Question) -> Question:
    def through(term: Any) -> Any:
        parts = t.children(term)
        new = [through(each) for each in parts]
        return change(term if new == list(parts) else t.with_children(term, new, evaluate=False))

    model = replace(
        found.model,
        draws=tuple(replace(each, law=through(each.law)) for each in found.model.draws),
        definitions=tuple(replace(each, value=through(each.value)) for each in found.model.definitions),
    )
    claim = replace(found.claim, lhs=through(found.claim.lhs), rhs=through(found.claim.rhs))
    return _on_support(replace(found, claim=claim, model=model))


def _conventions(found: Question) -> Iterator[tuple[tuple[str, str], Variant]]:
    """Each other convention that would change the question, with the setting that chooses it."""
    laws = [
        each for each in (*found.parts, *(draw.law for draw in found.model.draws)) if isinstance(each, Law)
    ]
    for kind in dict.fromkeys(type(each) for each in laws if not _shows_its_variance(each)):
        for rival in (each for each in kind.rivals if each.unlabelled or not kind.is_usual):
            change = partial(_changed, partial(_by_rival, kind, rival))
            yield (
                (kind.title.lower(), rival.key),
                Variant(f"for the {kind.title} law, {rival.says}", Standing.CUSTOM, change),
            )
    for base in (2, 10) if any(isinstance(each, (sp.log, *_INFORMATION)) for each in found.parts) else ():
        change = partial(_changed, partial(_to_base, base))
        yield ("log", str(base)), Variant(f"logarithms are to base {base}", Standing.CUSTOM, change)


def _shows_its_variance(law: Law) -> bool:
    return isinstance(law, Normal) and any(each.is_Pow for each in t.subterms(law.args[1]))


def _by_rival(kind: type[Law], rival: Rival, term: Any) -> Any:
    return rival.law(*term.args) if type(term) is kind and not _shows_its_variance(term) else term


def _to_base(base: int, term: Any) -> Any:
    is_logarithm = isinstance(term, (sp.log, *_INFORMATION))
    return sp.Mul(term, sp.Pow(sp.log(base), -1), evaluate=False) if is_logarithm else term


def variants(found: Question, step: Step) -> Iterator[Variant]:
    """Readings that are as customary as the first, and then conditions that authors leave out."""
    for number, _ in enumerate(found.reading.rivals()):
        text = "an ambiguous part is read the other way: " + "; ".join(found.reading.ambiguities)
        yield Variant(text, Standing.CUSTOM, partial(_rival, number))
    is_numeric = not found.free or any(isinstance(each, _INFORMATION) for each in found.parts)
    for (name, _), variant in _conventions(found):
        yield from [variant] * (
            name not in dict(step.page.passage.conventions) and (name != "log" or is_numeric)
        )
    if dimensions := _dimensions(found):
        text = f"the dimension is {next(iter(dimensions.values()))}"
        yield Variant(text, Standing.CUSTOM, partial(_with_dimensions, dimensions))
    if facts := _independence(found):
        standing = Standing.CUSTOM if step.entry.cues.independence else Standing.SILENT
        yield Variant("its variables are independent", standing, lambda each: each.assuming(facts))
    matrices = [
        x
        for x in found.free
        if isinstance(x, sp.MatrixSymbol) and x.rows == x.cols and x not in found.model.random
    ]
    if definite := [t.PositiveDefinite(each) for each in matrices if each.name not in step.facts.general]:
        yield Variant(
            "its square matrices are symmetric and positive definite",
            Standing.SILENT,
            lambda x: x.assuming(definite),
        )
    counted = {
        x for each in found.parts if isinstance(each, sp.factorial | sp.binomial) for x in each.free_symbols
    }
    if whole := [fact for each in counted if each.is_Symbol for fact in (t.Whole(each), sp.Gt(each, 0))]:
        yield Variant(
            "what stands in its factorials is whole", Standing.CUSTOM, lambda each: each.assuming(whole)
        )


def _dimensions(found: Question) -> dict[Any, Any]:
    """A length that no given states may be a letter that the claim uses for a size, as in (2 pi)^n."""
    lengths = {
        size for x in found.parts if isinstance(x, sp.MatrixSymbol) for size in x.shape if size.is_Symbol
    }
    sizes = [
        x
        for x in found.free
        if x.is_Symbol and x.name in customs.SIZE | {"d", "D", "k", "p"} and x not in lengths
    ]
    return {lengths.pop(): sizes[0]} if len(lengths) == 1 == len(sizes) else {}


def _with_dimensions(dimensions: dict[Any, Any], found: Question) -> Question:
    def change(term: Any) -> Any:
        is_array = isinstance(term, sp.MatrixSymbol)
        return (
            sp.MatrixSymbol(term.name, *(dimensions.get(x, x) for x in term.shape))
            if is_array
            else dimensions.get(term, term)
        )

    model = found.model
    model = replace(
        model,
        facts=tuple(each.xreplace(dimensions) for each in model.facts),
        draws=tuple(replace(each, variable=change(each.variable)) for each in model.draws),
        definitions=tuple(replace(each, name=change(each.name)) for each in model.definitions),
    )
    return _changed(change, replace(found, model=model))


def _rival(number: int, found: Question) -> Question:
    rival = next((each for k, each in enumerate(found.reading.rivals()) if k == number), found.reading)
    return _on_support(replace(found, claim=rival.claims[-1], model=rival.model))


def positive(found: Question) -> Question:
    free = sorted({*found.free, *_parameters(found.model)} - found.model.random, key=str)
    facts = [sp.Gt(each, 0) for each in free if each.is_Symbol]
    for entry in {each for each in found.parts if isinstance(each, t.Entry) and not t.is_matrix(each)}:
        indices = [t.symbol(f"i_{k}") for k in range(len(entry.indices))]
        facts += [t.Every(sp.Gt(entry.family[tuple(indices)], 0), *indices)] * (entry.family in free)
    needs = (sp.log, sp.gamma, t.IntegralOver, t.Conditional, t.DensityOf, t.LimitOf, t.SumOver)
    is_needed = any(isinstance(x, needs) or x.is_Pow and not x.exp.is_Integer for x in found.parts)
    if not facts or not is_needed or _POSITIVE in found.notes:
        return found
    return replace(found.assuming(facts), notes=(*found.notes, _POSITIVE))


_POSITIVE = "its letters are positive"


def _independence(found: Question) -> list[Any]:
    names = [each for each in found.model.arbitrary if each in found.free]
    singles = [each for each in names if not isinstance(each, t.Family)]
    groups = [(sp.Tuple(each), sp.Tuple(*singles[at + 1 :])) for at, each in enumerate(singles[:-1])]
    facts: list[Any] = [t.Independent(one, rest, sp.Tuple()) for one, rest in groups]
    i, j = t.symbol("i"), t.symbol("j")
    families = [each for each in names if isinstance(each, t.Family)]
    for first, second in (*((each, each) for each in families), *combinations(families, 2)):
        fact = t.Independent(sp.Tuple(first[i]), sp.Tuple(second[j]), sp.Tuple())
        facts.append(t.Every(sp.Or(sp.Eq(i, j, evaluate=False), fact) if first == second else fact, i, j))
    return facts
