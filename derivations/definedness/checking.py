"""Whether what one term needs follows from the facts, and from what another term is known to need."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import sympy as sp

from derivations.algebra import Context, NoForm, Unmet
from derivations.algebra.scope import is_about_averages
from derivations.algebra.signs import NONNEGATIVE, NONZERO, POSITIVE
from derivations.definedness.existence import is_presumed, plainly_exists
from derivations.definedness.needs import Facts, Throughout, core, is_existence, is_limit, nonzero, put
from derivations.laws import Law
from derivations.terms import (
    Binder,
    Defined,
    DensityOf,
    Entry,
    Expect,
    ExpectUnder,
    IntegralOver,
    LimitOf,
    SumOver,
    Whole,
    compared,
    is_infinite,
    is_matrix,
    ordered,
    subterms,
)
from derivations.theories.dependence import is_drawn
from derivations.theories.derivatives import derivative, is_smooth
from derivations.theories.expansions import sign_near
from derivations.theories.limits import limit

MOST_SLOPES = 3  # derivatives taken in search of one that is not zero


class Undefined(Unmet):
    """A term is not shown to have a value."""


@dataclass(frozen=True)
class Site:
    """A context, with facts that serve only to show that other terms have values.

    Those never reach a rule. They may fail on a set of no weight, where a rule would be misled: x ≠ 0 is all
    that ∫ dx/x² needs of its body, but it does not make -1/x an antiderivative from -1 to 1.
    """

    context: Context
    known: Facts = ()
    worked_out: Callable[[Any, Site], bool] = lambda term, site: False  # whether a lemma finds a value
    places: Facts = ()  # those that have been entered, outermost first

    def require(self, facts: Iterable[sp.Basic]) -> None:
        """Raises `Undefined` at the first fact that is neither shown nor presumed."""
        for fact in facts:
            if fact in self.known or fact in self.context.facts:
                continue
            if is_presumed(fact, self.context):
                self.context.presumed[fact] = None
            elif isinstance(fact, Throughout):
                self._entered(fact.place).require([fact.subject])
            elif not self._shows(fact):
                raise Undefined(fact, self.context)

    def shows(self, fact: sp.Basic) -> bool:
        """Whether a fact follows, with nothing presumed."""
        if fact in self.known or fact in self.context.facts:
            return True
        return (
            self._entered(fact.place).shows(fact.subject)
            if isinstance(fact, Throughout)
            else self._shows(fact)
        )

    def _shows(self, fact: Any) -> bool:
        if fact is sp.false:
            return False
        if is_existence(fact):
            return self._exists(fact.subject)
        if isinstance(fact, Defined):
            return self._has_value(fact.subject)
        return self._holds(fact) or self._holds_where_it_counts(fact)

    def _holds(self, fact: Any) -> bool:
        if self.context.holds(fact):
            return True
        plain = [each for each in self.known if not isinstance(each, Throughout | Defined)]
        plain += [each for each in map(self._implied, self.known) if each is not None]
        is_related = any(each.free_symbols & fact.free_symbols for each in plain)
        if is_related and self.context.assuming(*plain).holds(fact):
            return True
        return self._is_positive_density(fact) or self._holds_in_each_case(fact)

    def _holds_in_each_case(self, fact: Any) -> bool:
        """1 - p + p eᵗ is not zero, for one reason at p = 0 and for another above it."""
        if not (isinstance(fact, sp.Gt | sp.Ne) and fact.lhs.is_Add):
            return False
        context = self.context
        bounds = (
            x for x in context.facts if isinstance(x, sp.Ge) and x.lhs in fact.free_symbols and x.rhs == 0
        )
        return any(
            all(context.assuming(compared(each.lhs, case, 0)).holds(fact) for case in ("=", ">"))
            for each in bounds
        )

    def _implied(self, fact: Any) -> sp.Basic | None:
        """A plain fact that follows from a function's having a value."""
        if isinstance(fact, Defined) and isinstance(fact.subject, sp.gamma):
            (z,) = fact.subject.args
            return compared(z, ">" if self.context.holds(Whole(z)) else "!=", 0)
        return None

    def _is_positive_density(self, fact: Any) -> bool:
        """A density is positive almost surely under its own law, and elsewhere if its formula is."""
        if not (isinstance(fact, sp.Gt | sp.Ne) and fact.rhs == 0 and fact.lhs.has(DensityOf)):
            return False
        if fact.lhs.is_Mul or fact.lhs.is_Pow:
            factors = fact.lhs.args if fact.lhs.is_Mul else [fact.lhs.base]
            return all(self.shows(compared(each, ">", 0)) for each in factors)
        if not (isinstance(fact.lhs, DensityOf) and isinstance(law := fact.lhs.law, Law)):
            return False
        x = fact.lhs.point
        if ExpectUnder(0, x, law) in self.places[-1:]:
            return True
        inside = [*law.conditions(), *law.support.conditions(x)]
        return (
            all(map(self.shows, inside)) and self.context.assuming(*inside).sign(law.density(x)) == POSITIVE
        )

    def _has_value(self, term: Any) -> bool:
        """Of a power, or of Γ."""
        others = [x.subject for x in (*self.known, *self.context.facts) if isinstance(x, Defined)]
        others = [each for each in others if type(each) is type(term)]
        if isinstance(term, sp.gamma):
            (z,) = term.args
            steps = [z - each.args[0] for each in others]
            ways = [[compared(z, ">", 0)], *([Whole(step), compared(step, ">=", 0)] for step in steps)]
            ways += [[Whole(z + sp.S.Half)], [compared(sp.sin(sp.pi * z), "!=", 0)]]
            ways += [[compared(z, ">", -1), compared(z, "!=", 0)]]
        elif isinstance(term, sp.MatPow):
            ways = [[Whole(term.exp), compared(term.exp, ">=", 0)]]
        elif term.is_Pow:
            base, power = term.args
            ways = [
                [compared(base, ">", 0)],
                [compared(power, ">=", 0), Whole(power)],
                [compared(power, ">=", 0), compared(base, ">=", 0)],
                [Whole(power), *nonzero(base)],
            ]
            steps = [power - each.exp for each in others if self.context.equal(each.base, base)]
            ways += [[Whole(step), compared(step, ">=", 0)] for step in steps]
        else:
            return any(self.context.equal(term, each) for each in others)
        return any(all(map(self._shows, way)) for way in ways)

    def _exists(self, term: Any) -> bool:
        context = self.context
        if plainly_exists(term, context):
            return True
        others = [x.subject for x in self.known if isinstance(x, Defined)]
        others += [side for x in context.facts if x.is_Relational for side in x.args if is_limit(side)]
        if any(type(each) is type(term) and context.equal(each, term) for each in others):
            return True
        return self.worked_out(term, self)

    # Places

    def _entered(self, place: Any) -> Site:
        context, known = (
            self.context,
            (*self.known, *(x for x in self.context.facts if isinstance(x, Throughout))),
        )
        inside = _inside(place, context)
        if isinstance(place, Binder):
            kept = [x for x in known if not context.depends(x, *place.bound)]
        elif isinstance(place, Expect):
            kept = [x for x in known if _is_sure(x, context)]
        else:
            kept = list(known)
        kept += [
            fact for x in known if isinstance(x, Throughout) for fact in _opened(x, place, context, inside)
        ]
        return replace(self, context=inside, known=tuple(dict.fromkeys(kept)), places=(*self.places, place))

    def _holds_where_it_counts(self, fact: Any) -> bool:
        """Near enough to the point of a limit, or apart from isolated zeros under an integral or a mean."""
        if not (self.places and isinstance(fact, sp.Gt | sp.Ge | sp.Ne) and not is_matrix(fact.lhs)):
            return False
        gap, context = fact.lhs - fact.rhs, self.context
        is_enough = isinstance(fact, sp.Ne) or context.sign(gap) <= NONNEGATIVE  # that it be nonzero
        with suppress(NoForm, Unmet):
            places = [
                each for each in self.places if not isinstance(each, sp.Tuple)
            ]  # weights only narrow it
            if places and isinstance(places[-1], LimitOf):
                return _holds_near(gap, places[-1], is_enough, context)
            factors = [getattr(each, "lhs", sp.S.Zero) for each in nonzero(gap) if not context.holds(each)]
            return is_enough and all(
                any(_has_isolated_zeros(each, x, context) for x in self._spread_out(each)) for each in factors
            )
        return False

    def _spread_out(self, term: sp.Basic) -> Iterator[sp.Basic]:
        """The variables that take no single value with any weight."""
        model = self.context.model
        for at, place in enumerate(self.places):
            if (
                isinstance(place, IntegralOver)
                or isinstance(place, ExpectUnder)
                and _is_continuous(place.law)
            ):
                # Neither may a later place rebind the variable, or run over values that move with it.
                later = (each for each in self.places[at + 1 :] if isinstance(each, Binder))
                if place.variable.is_Symbol and not any(each.has(place.variable) for each in later):
                    yield place.variable
            elif isinstance(place, Expect) and not place.given and is_drawn(term, model):
                for x in (each for each in subterms(term) if each.is_Symbol or isinstance(each, Entry)):
                    if (draw := model.draw_of(x)) is not None and _is_continuous(draw.law):
                        yield x


def _is_continuous(law: Any) -> bool:
    return isinstance(law, Law) and not law.support.integer and not law.support.rank


def _is_sure(fact: Any, context: Context) -> bool:
    """Whether a fact holds at every outcome, and not just at the one observed."""
    if isinstance(fact, Throughout) and isinstance(fact.place, Expect):
        return not fact.place.given
    return is_about_averages(fact, context.model)


def _inside(place: Any, context: Context) -> Context:
    if isinstance(place, sp.Tuple):
        return context.assuming(*(fact for weight in place for fact in nonzero(weight)))
    if isinstance(place, Expect):
        return context.inside(place, 0).assuming(*(x for x in place.given if not isinstance(x, sp.Expr)))
    if not isinstance(place, Binder):
        return context.assuming(place)
    inside = context.inside(place, 0)
    if isinstance(place, LimitOf) and not is_infinite(place.point) and not place.point.has(place.variable):
        return inside.assuming(compared(place.variable, {1: ">", 0: "!=", -1: "<"}[place.side], place.point))
    return inside


def _opened(fact: Any, place: Any, outside: Context, inside: Context) -> list[sp.Basic]:
    """What a fact about one place says in another, if that is a part of it."""
    wider = fact.place
    if isinstance(wider, sp.Tuple):
        is_part = all(inside.holds(each) for weight in wider for each in nonzero(weight))
        is_part = is_part and not isinstance(place, Binder | Expect)
    elif isinstance(wider, Expect):
        is_part = isinstance(place, Expect) and set(wider.given) <= set(place.given)
    elif not isinstance(wider, Binder):
        is_part = not isinstance(place, Binder | Expect) and inside.holds(wider)
    elif isinstance(wider, ExpectUnder) and isinstance(place, SumOver | IntegralOver):
        # A term may have no value at a point of no mass, and there a sum must still add something.
        total = SumOver if isinstance(wider.law, Law) and wider.law.support.integer else IntegralOver
        if not isinstance(wider.law, Law) or total is SumOver and isinstance(core(fact), sp.Gt | sp.Ne):
            return []
        written = total(0, wider.variable, wider.law.support.lower, wider.law.support.upper)
        return _opened(Throughout(fact.subject, written), place, outside, inside)
    else:
        if type(wider) is not type(place) or len(wider.bound) != len(place.bound):
            return []
        is_part = wider.outer == place.outer or _is_narrower(place, wider, outside)
        if not is_part or not fact.free_symbols.isdisjoint(place.bound):
            return []
        if wider.bound == place.bound:
            return [fact.subject]
        return [put(fact.subject, wider.variable, place.variable)] if len(place.bound) == 1 else []
    return [fact.subject] if is_part else []


def _is_narrower(place: Any, wider: Any, context: Context) -> bool:
    if not isinstance(place, SumOver | IntegralOver):
        return False
    pairs = [(wider.lower, place.lower), (place.upper, wider.upper)]
    pairs += [place.outer] * isinstance(place, IntegralOver)
    return all(a == b or context.holds(ordered(a, b)) for a, b in pairs)


def _has_isolated_zeros(term: sp.Expr, x: sp.Basic, context: Context) -> bool:
    for _ in range(MOST_SLOPES):
        if not is_smooth(term, x, context):
            return False
        if context.sign(term := derivative(term, x, context)) <= NONZERO:
            return True
    return False


def _holds_near(gap: sp.Expr, place: LimitOf, may_be_negative: bool, context: Context) -> bool:
    """By its leading term, or by the sign of its limit, or else of the slope at which it tends to zero."""
    x, point = place.variable, place.point
    allowed = NONZERO if may_be_negative else POSITIVE
    for side in [int(place.side)] if place.side or is_infinite(point) else [1, -1]:
        if sign_near(gap, x, point, side, context) in allowed:
            continue
        if not context.sign(limit(gap, x, point, side, context)) <= allowed:
            is_sloped = may_be_negative and not is_infinite(point) and is_smooth(gap, x, context)
            if not (
                is_sloped
                and context.sign(limit(derivative(gap, x, context), x, point, side, context)) <= NONZERO
            ):
                return False
    return True


def sufficient(fact: Any, context: Context) -> sp.Basic:
    """A plain fact that implies a need, where there is a usual one: x > 0 for x log x, or for xᵃ."""
    if isinstance(fact, Throughout):
        if isinstance(fact.place, sp.Tuple):
            return sufficient(fact.subject, context)
        return Throughout(sufficient(fact.subject, _inside(fact.place, context)), fact.place)
    if isinstance(fact, Defined) and fact.subject.is_Pow:
        base, power = fact.subject.args
        if context.holds(Whole(power)):
            return compared(base, "!=", 0)
        if context.holds(compared(base, "<", 0)):
            return Whole(power)
        return compared(base, ">=" if context.holds(compared(power, ">=", 0)) else ">", 0)
    return fact
