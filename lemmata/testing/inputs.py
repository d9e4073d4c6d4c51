"""The variables that a formula depends on, and a Hypothesis strategy for values that meet the givens."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import sympy as sp
from hypothesis import assume
from hypothesis import strategies as st
from sympy.logic.boolalg import Boolean
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations import terms as t
from numeric.evidence import truths

Values = dict[Any, Any]  # an int, a float or an array for each symbol, matrix symbol and family
Draw = Callable[[st.SearchStrategy[Any]], Any]

_LONGEST = 6  # of a sample or a vector
_SHARES = 64  # a power of 2, so that shares add up to their total exactly
_DENOMINATORS = (1, 2, 10, 1024)
_ENTRY = sp.Dummy("entry", real=True)


@dataclass
class Range:
    """What the facts that are linear in one number say of it."""

    lower: float = -math.inf
    upper: float = math.inf
    open_ends: tuple[float, ...] = ()
    whole: bool = False

    def holds(self, value: float) -> bool:
        return self.lower <= value <= self.upper and value not in self.open_ends

    def numbers(self, largest: float, simple: int = 0) -> st.SearchStrategy[Any]:
        """Simple numbers first, since a failure shrinks towards them. Then the ends, and their neighbours."""
        if self.lower == self.upper:
            return st.just(int(self.lower) if self.whole else self.lower)
        ends = [(end, side) for end, side in ((self.lower, 1), (self.upper, -1)) if math.isfinite(end)]
        first, last = ([*ends, (0.0, 1)][0][0] + side * largest for side in (-1, 1))
        first, last = max(first, self.lower), self.upper if len(ends) == 2 else min(last, self.upper)
        if self.whole:
            assume(math.ceil(first) <= math.floor(last))
            return st.integers(math.ceil(first), math.floor(last)).filter(self.holds)
        origin = min(max(0.0, first), last)
        grids = [
            st.integers(
                math.ceil(max(first, origin - reach) * n), math.floor(min(last, origin + reach) * n)
            ).map(partial(_divided, n))
            for n, reach in zip(_DENOMINATORS, (4, 8, largest, largest), strict=True)
            if math.ceil(first * n) <= math.floor(last * n)
        ]
        if simple and grids:
            return st.one_of(*grids[:simple]).filter(self.holds)
        between = st.integers(1, 15).map(lambda k: first + (last - first) * k / 16)
        step = min(1, last - first) / _DENOMINATORS[-1]
        edges = [end + side * step * k for end, side in ends for k in (0, 1)] or [0.0]
        return st.one_of(*grids, between, st.sampled_from(edges)).filter(self.holds)


class Inputs:
    """`also` names random variables that take values even if the formula does not show it."""

    def __init__(self, term: Any, model: t.Model, largest: float, also: Callable[[Any], bool]) -> None:
        self.model, self.largest, self.term = model, largest, model.unfold(term)
        facts = [model.unfold(fact) for fact in (*model.facts, *model.implied_facts)]
        facts = [part for fact in facts for part in (fact.args if isinstance(fact, sp.And) else [fact])]
        names = _behind(self.term, model)
        bound = {part.variable for part in t.subterms(self.term) if isinstance(part, t.Binder)}
        names -= bound - self.term.free_symbols
        valued = set(_valued(self.term))
        names = {x for x in names if x not in model.random or x in valued or also(x)}
        # In 0 < a < b < 1, the range of a shows only through b.
        for fact in facts * 2:
            if fact.free_symbols & names and fact.free_symbols.isdisjoint(model.random | bound):
                names |= fact.free_symbols
        self.lengths = {x: self._length(x) for x in names if isinstance(x, t.Family)}
        shapes = [*self.lengths.values(), *(_member_shape(x) for x in names)]
        self.sizes = sp.Tuple(*(size for shape in shapes for size in shape)).free_symbols
        names |= self.sizes
        self.facts = [fact for fact in facts if fact.free_symbols and fact.free_symbols <= names]
        self.variables = sorted(
            names, key=lambda x: (x not in self.sizes, x in model.random, not x.is_Symbol, str(x))
        )

    def _length(self, family: t.Family) -> tuple[Any]:
        """As the sample was drawn, or else as far as the formula reads."""
        entries = [x for x in t.subterms(self.term) if isinstance(x, t.Entry) and x.family == family]
        ranges = [each for draw in self.model.draws if family in draw.names for each in draw.ranges]
        ranges += [
            part.args[1:]
            for part in t.subterms(self.term)
            if isinstance(part, t.OverIndex) and any(x.indices == (part.variable,) for x in entries)
        ]
        places = [x.indices[0] for x in entries if x.indices[0].is_Integer]
        if any(len(x.indices) > 1 for x in entries) or any(
            k < 1 for k in (*places, *(r[1] for r in ranges[:1]))
        ):
            raise ValueError(f"{family} must have one subscript, which counts from 1: or declare it a matrix")
        return (sp.S(ranges[0][2] if ranges else max(places, default=1)),)

    def strategy(self, simple: int = 0) -> st.SearchStrategy[Values]:
        """If `simple`, only that many of the coarsest grids, and as many lengths beyond the least."""
        return st.composite(self._drawn)(simple)

    def _drawn(self, draw: Draw, simple: int) -> Values:
        values: Values = {}
        for name in self.variables:
            numbers = {x: exact(value) for x, value in values.items() if x.is_Symbol}
            shape = [sp.S(n).xreplace(numbers) for n in (*self.lengths.get(name, ()), *_member_shape(name))]
            assume(all(n.is_Integer and n > 0 for n in shape))
            allowed = self._range(name, numbers)
            if name in self.sizes:
                allowed.lower, allowed.whole = max(allowed.lower, 1), True
                allowed.upper = min(allowed.upper, allowed.lower + (simple or _LONGEST - 1))
            assume(allowed.lower <= allowed.upper)
            if shape:
                values[name] = self._array(draw, name, tuple(map(int, shape)), allowed, numbers, simple)
            else:
                values[name] = draw(allowed.numbers(self.largest, simple))
        assume(all(row != [False] for row in truths(self.facts, [point(values)], self.model)))
        return values

    def _range(self, name: Any, numbers: Values) -> Range:
        """Of a number, or of each entry of an array."""
        found = Range()
        for fact in self.facts:
            fact = fact.subject if isinstance(fact, t.Every) else fact
            own = {x: _ENTRY for x in t.subterms(fact) if _is_typical_entry(x, name)}
            if isinstance(fact, t.Whole):
                found.whole |= fact.subject in own
            elif own and isinstance(fact, t.Order | sp.Eq) and not t.is_matrix(fact.lhs):
                if t.contains(fact, t.Binder, t.Conditional):
                    continue
                gap = (fact.lhs - fact.rhs).xreplace(own).xreplace(numbers)
                if gap.free_symbols == {_ENTRY} and (slope := gap.diff(_ENTRY)).is_number and slope != 0:
                    end = float(-gap.xreplace({_ENTRY: 0}) / slope)
                    side = t.SENSES.get(fact.rel_op, 0) * slope
                    found.lower = max(found.lower, end) if side >= 0 else found.lower
                    found.upper = min(found.upper, end) if side <= 0 else found.upper
                    found.open_ends += (end,) * isinstance(fact, sp.Lt | sp.Gt)
        return found

    def _array(
        self, draw: Draw, name: Any, shape: tuple[int, ...], allowed: Range, numbers: Values, simple: int
    ) -> Any:
        count = math.prod(shape)
        if (total := self._total(name, numbers)) is not None and allowed.lower == 0:
            parts = int(total) if allowed.whole else _SHARES
            gap = int(0 in allowed.open_ends)
            cuts = draw(
                st.lists(
                    st.integers(gap, parts - gap), min_size=count - 1, max_size=count - 1, unique=bool(gap)
                )
            )
            shares = np.diff([0, *sorted(cuts), parts]).reshape(shape)
            return shares if allowed.whole else shares * (float(total) / parts)
        definite = t.PositiveDefinite(name) in self.facts if t.is_matrix(name) else False
        if definite or t.is_matrix(name) and t.PositiveSemidefinite(name) in self.facts:
            factor = np.reshape(draw(st.lists(st.integers(-6, 6), min_size=count, max_size=count)), shape) / 2
            return factor @ factor.T + np.eye(len(factor)) * definite
        array = np.reshape(
            draw(st.lists(allowed.numbers(self.largest, simple), min_size=count, max_size=count)), shape
        )
        is_symmetric = t.is_matrix(name) and any(
            set(x.args) == {name, name.T} for x in self.facts if isinstance(x, sp.Eq)
        )
        return np.triu(array) + np.triu(array, 1).T if is_symmetric else array

    def _total(self, name: Any, numbers: Values) -> Any:
        """What the entries of an array must add up to, if that is given."""
        for fact in self.facts:
            if isinstance(fact, sp.Eq) and isinstance(fact.lhs, t.SumOver | sp.Add):
                terms = [fact.lhs.body] if isinstance(fact.lhs, t.SumOver) else fact.lhs.args
                total = fact.rhs.xreplace(numbers)
                if all(_owner(each) == name for each in terms) and total.is_number and total >= 0:
                    return total
        return None


def _divided(denominator: int, numerator: int) -> float:
    return numerator / denominator


def _member_shape(name: Any) -> tuple[Any, ...]:
    return tuple((name.member_shape if isinstance(name, t.Family) else t.shape_of(name)) or ())


def _owner(term: Any) -> Any:
    return (
        term.family if isinstance(term, t.Entry) else term.parent if isinstance(term, MatrixElement) else None
    )


def _is_typical_entry(term: Any, name: Any) -> bool:
    return term == name if name.is_Symbol else _owner(term) == name and not term.args[1].is_number


def _behind(term: Any, model: t.Model) -> set[Any]:
    """The term's variables, those of their laws, and so on."""
    names = set(model.mentions(term))
    for _ in model.draws:
        for draw in model.draws:
            if draw.names & names:
                limits = sp.Tuple(*(limit for _, *ends in draw.ranges for limit in ends))
                names |= model.mentions(sp.Tuple(draw.law, limits)) - {index for index, *_ in draw.ranges}
    return names


def _valued(term: Any) -> Iterator[Any]:
    """The variables that stand for their values, as X does in X - E[X] and Y does in E[X | Y]."""
    if isinstance(term, t.Conditional):
        shown: Sequence[Any] = [
            each for each in term.given if each.is_Symbol or not isinstance(each, Boolean)
        ]
        yield from sp.Tuple(*shown, *(term.values if isinstance(term, t.Density) else ())).free_symbols
    elif not t.contains(term, t.Conditional):
        yield from term.free_symbols
    else:
        for part in t.children(term):
            yield from _valued(part)


def exact(value: Any) -> Any:
    """The very number, or matrix, that the code under test was given."""
    if np.ndim(value):
        return sp.ImmutableMatrix([list(map(exact, row)) for row in value])
    return sp.Rational(*float(value).as_integer_ratio())


def point(values: Values) -> Values:
    """The values as the judge takes them."""
    return {x: list(map(exact, v)) if isinstance(x, t.Family) else exact(v) for x, v in values.items()}
