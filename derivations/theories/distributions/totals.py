"""A normal form for sums over all values, of products in which some factors add up to 1."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count, permutations, product
from typing import Any

import sympy as sp
from sympy.core.symbol import Str

from derivations import terms as t
from derivations.algebra import Context, NoForm
from derivations.terms import distributions as d
from derivations.terms.distributions import Scalar
from derivations.terms.operator import argument

Variables = dict[Any, d.Space]
_MOST_TERMS = 200
_MOST_VARIABLES = 5


class Kernel(Scalar):
    """A factor with no formula: a name, the values of its subjects, their spaces, and all else it has."""

    subjects = argument(1)
    spaces = argument(2)


class Entrywise(Scalar):
    """One entry of a matrix, the same one all through an equation that is linear in such terms."""


def multiplied(*factors: Any) -> Any:
    """The product of some sums, multiplied out."""
    parts = [sp.Add.make_args(each) for each in factors]
    if sp.prod(map(len, parts)) > _MOST_TERMS:
        raise NoForm("a product has too many terms")
    return sp.Add(*(sp.Mul(*each) for each in product(*parts)))


def is_everywhere(term: Any) -> bool:
    """Whether it is the density of a law on the whole line, or the whole space."""
    support = getattr(term.law, "support", None) if isinstance(term, t.DensityOf) else None
    return support is not None and not support.integer and not support.conditions(term.point)


def opened(term: Any) -> tuple[Any, d.Space] | None:
    """The variable and the space of a sum over all values."""
    if isinstance(term, d.Total) and isinstance(term.places, d.Slot):
        return term.variable, term.places.space
    if isinstance(term, t.SumOver | t.IntegralOver):
        return term.variable, (d.Span if isinstance(term, t.SumOver) else d.Line)(*map(sp.expand, term.outer))
    return None


def _closed(body: Any, variable: Any, space: d.Space) -> Any:
    if isinstance(space, d.Line) or isinstance(space, d.Span) and not t.is_matrix(variable):
        return (t.SumOver if isinstance(space, d.Span) else t.IntegralOver)(body, variable, *space.args)
    return d.Total(body, variable, d.Slot(Str("#"), space, sp.Tuple(*t.shape_of(variable) or ())))


class Totals:
    def __init__(self, context: Context) -> None:
        self.context, self.serial = context, count()

    def fresh(self, shape: t.Shape | None = None, space: d.Space | None = None) -> Any:
        """A variable that is used nowhere else, so what is known of its range can stay known."""
        x = _variable(f"#free{next(self.serial)}", shape)
        if isinstance(space, d.Line) and not shape and space.lower.is_Rational and space.upper == sp.oo:
            self.context = self.context.assuming(t.compared(x, ">", space.lower))
        return x

    def is_positive(self, term: Any) -> bool:
        if isinstance(term, Kernel) or is_everywhere(term):
            return True
        if term.is_Add or term.is_Mul:
            return all(map(self.is_positive, term.args))
        if term.is_Pow and self.is_positive(term.base):
            return True
        is_total = isinstance(term, (d.Total, t.ProductOver))
        if is_total or (found := opened(term)) and self._is_inhabited(found[1]):
            return self.is_positive(term.body)
        return self.context.sign(term) == {1}

    def _is_inhabited(self, space: d.Space) -> bool:
        if any(map(t.is_infinite, space.args)):
            return space.lower != sp.oo and space.upper != -sp.oo
        return self.context.holds(
            t.compared(space.upper, ">" if isinstance(space, d.Line) else ">=", space.lower)
        )

    def total(self, body: Any, variables: Variables) -> Any:
        """`body` is multiplied out, and the variables are fresh."""
        self.context.spend(5)
        return sp.Add(*(self._of_product(each, dict(variables)) for each in sp.Add.make_args(body)))

    def _of_product(self, term: Any, variables: Variables) -> Any:
        factors, pending = [], list(sp.Mul.make_args(term))
        while pending:
            factor = pending.pop()
            found = opened(factor) if not factor.free_symbols.isdisjoint(variables) else None
            if found and found[1].free_symbols.isdisjoint(variables):
                variables[inner := self.fresh(t.shape_of(found[0]))] = found[1]
                pending += sp.Mul.make_args(t.instance(factor, inner))
            else:
                factors.append(factor)
        factors = list(sp.Mul.make_args(sp.Mul(*factors)))
        self._require_free_order(factors, {x for x, space in variables.items() if not space.is_listable})
        for factor in factors:
            if (
                result := self._eliminated(
                    factor, sp.Mul(*(x for x in factors if x is not factor)), variables
                )
            ) is not None:
                return result
        constant = [each for each in factors if each.free_symbols.isdisjoint(variables)]
        parts = [
            self._named(sp.Mul(*own), {x: variables[x] for x in names})
            for names, own in _components(factors, variables)
        ]
        return sp.Mul(*constant, *parts)

    def _require_free_order(self, factors: Sequence[Any], endless: set[Any]) -> None:
        """What ties two endless sums must be positive, or arbitrary and so taken to be integrable."""
        if len(endless) < 2:
            return
        shared = [each for each in factors if len(each.free_symbols & endless) > 1]
        if not all(t.contains(each, Kernel, t.Call) or self.is_positive(each) for each in shared):
            raise NoForm("the order of two endless sums may matter")
        self.context.cite("Fubini's theorem")

    def _eliminated(self, factor: Any, rest: Any, variables: Variables) -> Any:
        """The total, if this factor alone settles that over some of the variables."""
        slope = factor.args[0] if isinstance(factor, Entrywise) else factor
        kernel = slope.body if isinstance(slope, t.Deriv) and slope.variable not in variables else factor
        if isinstance(kernel, Kernel) and len(own := set(kernel.subjects)) == len(kernel.subjects):
            is_summed = all(
                variables.get(x) == y for x, y in zip(kernel.subjects, kernel.spaces, strict=True)
            )
            if is_summed and own.isdisjoint(rest.free_symbols | kernel.args[3].free_symbols):
                others = {x: space for x, space in variables.items() if x not in own}
                return self._of_product(rest, others) if kernel is factor else sp.S.Zero
        test = factor.args[0].cond if isinstance(factor, sp.Piecewise) else None
        if isinstance(test, sp.Eq) and factor == t.indicator(test):
            for x, value in (test.args, test.args[::-1]):
                space, others = variables.get(x), {y: each for y, each in variables.items() if y != x}
                inside = (
                    t.integers(*space.args).conditions(value) if isinstance(space, d.Span) else [sp.false]
                )
                if value.free_symbols.isdisjoint(variables) and all(map(self.context.holds, inside)):
                    return self.total(t.substitute(rest, {x: value}), others)
        return None

    def _named(self, body: Any, variables: Variables) -> Any:
        """The variables get the names, and the order, that make the least term."""
        if len(variables) > _MOST_VARIABLES:
            raise NoForm("a sum is over too many variables")
        inner = [x.variable.name for x in t.subterms(body) if isinstance(x, t.Binder) and opened(x)]
        level = 1 + max((int(x.split("_")[1]) for x in inner if x.startswith("#bound_")), default=0)
        found = []
        for order in permutations(variables):
            self.context.spend(1)
            names = {x: _variable(f"#bound_{level}_{at}", t.shape_of(x)) for at, x in enumerate(order)}
            term = t.substitute(body, names)
            for x in order:
                term = _closed(term, names[x], variables[x])
            found.append(term)
        return min(found, key=sp.srepr) if len(found) > 1 else found[0]


def _variable(name: str, shape: t.Shape | None) -> Any:
    return sp.MatrixSymbol(name, *shape) if shape else t.symbol(name)


def _components(factors: Sequence[Any], variables: Variables) -> list[tuple[list[Any], list[Any]]]:
    """The variables in groups that no factor joins, each with its factors."""
    groups = [{each} for each in variables]
    for factor in factors:
        joined = [each for each in groups if not each.isdisjoint(factor.free_symbols)]
        groups = [each for each in groups if each not in joined] + [set().union(*joined)] * bool(joined)
    return [
        ([x for x in variables if x in each], [x for x in factors if not each.isdisjoint(x.free_symbols)])
        for each in groups
    ]
