"""What a proof takes for granted beyond the givens, as a reader is told it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.algebra.scope import Facts
from derivations.definedness import (
    Site,
    Throughout,
    Undefined,
    core,
    is_existence,
    is_presumed,
    needs,
    sufficient,
)
from derivations.kernel.derivation import Derivation
from derivations.kernel.guard import of_operations, restricts_a_search
from derivations.terms import (
    Call,
    Defined,
    Deriv,
    Entry,
    Every,
    Expect,
    ExpectUnder,
    IntegralOver,
    Model,
    SumOver,
    children,
    is_matrix,
    subterms,
)


class Need(Enum):
    DENOMINATOR = "denominator"  # that a denominator in the claim is not zero, or that a condition can happen
    DOMAIN = "domain"  # that a logarithm, root, power, Γ, law or derivative in the claim has a value
    EXISTENCE = "existence"  # of a mean, an integral or a series that cannot be worked out
    ADDED = "added"  # a hypothesis that the claim does not show


@dataclass(frozen=True)
class Condition:
    fact: sp.Basic
    kind: Need
    one_sided: bool = False  # where it fails, a side may still have a value


@dataclass(frozen=True)
class Opening:
    """What is assumed so that the laws of a model, and the operations in some terms, have values."""

    of_laws: Facts
    of_sides: tuple[Facts, ...]
    presumed: Facts

    def context(self, root: Context) -> Context:
        root.presumed.update(dict.fromkeys(self.presumed))
        own = (_for_every_index(fact) or fact for each in self.of_sides for fact in each)
        return root.assuming(*self.of_laws).assuming(*own)


_last_opened: dict[Any, Opening] = {}  # a search begins with one, and its replay would find the same again


def begin(model: Model, sides: Facts, spend: Callable[[int], Any] = lambda work: None) -> Context:
    """The context in which a search starts. Raises `Undefined` if a side plainly has no value anywhere."""
    root = Context.of(model)
    root.spend = spend
    return _opened(root, sides).context(root)


def opening(model: Model, sides: Facts) -> Opening:
    return _last_opened.get((model, sides)) or _opened(Context.of(model), sides)


def _opened(root: Context, sides: Facts) -> Opening:
    _refuse_empty_equations(root)
    givens, of_laws = _granted(root, _needs_of_laws(root))
    of_sides = tuple(_granted(givens, of_operations(side, givens))[1] for side in sides)
    _last_opened.clear()
    return _last_opened.setdefault((root.model, sides), Opening(of_laws, of_sides, tuple(root.presumed)))


def _refuse_empty_equations(context: Context) -> None:
    """The algebra cancels x - 1 from (x² - 1)/(x - 1) = 2, and so finds a root at which it has no value."""
    for equation in (each for each in context.model.facts if isinstance(each, sp.Eq)):
        for fact in of_operations(equation, context):
            if _is_false(fact, context):
                raise Undefined(fact, context)


def _is_false(fact: Any, context: Context) -> bool:
    return fact.is_Relational and not is_matrix(fact.lhs) and context.holds(fact.negated)


def _needs_of_laws(context: Context) -> Iterator[sp.Basic]:
    """To say that X ~ N(1/a, 1) is to say that a is not zero."""
    for draw in context.model.draws:
        for fact in (fact for parameter in draw.law.args for fact in of_operations(parameter, context)):
            running = [index for index, _, _ in draw.ranges if index in fact.free_symbols]
            if not running and sufficient(fact, context) == fact and not isinstance(fact, Throughout):
                yield fact


def _granted(context: Context, facts: Iterable[sp.Basic]) -> tuple[Context, Facts]:
    own = []
    for fact in facts:
        if restricts_a_search(fact):
            continue
        if is_presumed(fact, context) and not isinstance(fact, sp.Gt):  # it would only slow the algebra
            context.presumed[fact] = None
        elif not Site(context).shows(fact):
            fact = sufficient(fact, context)
            if _is_false(fact, context) or not (fact.free_symbols or fact.has(Call)):
                raise Undefined(fact, context)
            own.append(fact)
            context = context.assuming(_for_every_index(fact) or fact)
    return context, tuple(own)


def _for_every_index(fact: Any) -> Every | None:
    """A need of each term of a sum, as a fact about all the entries of a family."""
    indices = []
    while isinstance(fact, Throughout) and isinstance(fact.place, SumOver):
        indices.append(fact.place.variable)
        fact = fact.subject

    def is_plain(term: sp.Basic) -> bool:
        if isinstance(term, Entry):
            return len(set(term.indices)) == len(term.indices) and set(term.indices) == set(indices)
        return term not in indices and all(map(is_plain, children(term)))

    return Every(fact, *indices) if indices and fact.is_Relational and is_plain(fact) else None


def conditions_of(
    derivation: Derivation, own: Sequence[Facts], presumed: Iterable[sp.Basic], root: Context
) -> tuple[Condition, ...]:
    """`own` holds what was assumed for each side to have a value."""
    found: dict[sp.Basic, Condition] = {}
    sides = (derivation.start, derivation.result)
    for at, facts in enumerate(own):
        other = sides[1 - at]
        there = (
            Site(root.assuming(*(own[1 - at] if own[1:] else ())), of_operations(other, root))
            if facts
            else None
        )
        for fact in facts:
            needed = of_operations(derivation.sides[at], root)
            is_stronger = fact not in needed  # as x > 0 is for xᵃ, so both sides may have values without it
            is_quotient = _is_at_a_point(fact) and core(fact) in map(core, needed)
            is_quotient = is_quotient and core(fact) not in _kinks(sides[at], root)
            told = _for_every_index(fact) or _told(fact, sides[at], root)
            kind = Need.DENOMINATOR if is_quotient or is_presumed(fact, root) else Need.DOMAIN
            condition = Condition(told, kind, is_stronger or there is not None and not there.shows(fact))
            if told not in found or kind is Need.DOMAIN and condition.one_sided:
                found[told] = condition
    for fact in map(core, presumed):
        if is_existence(fact):
            found.setdefault(fact, Condition(fact, Need.EXISTENCE))
        elif not root.holds(fact):
            found.setdefault(fact, Condition(fact, Need.DENOMINATOR))
    for fact in derivation.hypotheses:
        found.setdefault(fact, Condition(fact, Need.ADDED, one_sided=True))
    return _without_the_implied(list(found.values()), root)


def _is_at_a_point(fact: sp.Basic) -> bool:
    """Whether a fact only keeps something from being zero. Under a mean or an integral it says more."""
    if isinstance(fact, Throughout):
        return not isinstance(fact.place, Expect | ExpectUnder | IntegralOver) and _is_at_a_point(
            fact.subject
        )
    return isinstance(fact, sp.Ne)


def _kinks(side: sp.Basic, context: Context) -> Iterator[sp.Basic]:
    """What a derivative needs that its body does not."""
    for each in subterms(context.model.unfold(side)):
        if isinstance(each, Deriv):
            yield from (core(x) for x in needs(each, context) if x not in needs(each.body, context))


def _without_the_implied(conditions: list[Condition], root: Context) -> tuple[Condition, ...]:
    """x > 0 says all that x² > 0 does."""
    for one in sorted(conditions, key=lambda each: -len(list(subterms(each.fact)))):
        others = [x.fact for x in conditions if x is not one]
        if others and one.kind in (Need.DOMAIN, Need.DENOMINATOR) and not is_presumed(one.fact, root):
            context = root.assuming(*others)
            if all(map(Site(context).shows, _untold(one.fact, context))):
                conditions.remove(one)
    return tuple(conditions)


def _untold(fact: sp.Basic, context: Context) -> Iterable[sp.Basic]:
    if not isinstance(fact, Defined):
        return [fact]
    return of_operations(fact.subject, context)


def _told(fact: sp.Basic, side: sp.Basic, context: Context) -> sp.Basic:
    """A fact about all of a range is told as this: that the smallest part which needs it has a value."""
    if not isinstance(fact, Throughout):
        return fact
    whole = context.model.unfold(side)
    parts = (x for x in subterms(whole) if fact in (sufficient(each, context) for each in needs(x, context)))
    return Defined([whole, *parts][-1])
