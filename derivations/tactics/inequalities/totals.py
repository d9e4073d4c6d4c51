"""The sums, integrals and means in an inequality, set side by side so that a theorem can be matched."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.algebra import Context, Form
from derivations.algebra.forms import ONE, Logarithm, base_expr, from_base, total
from derivations.terms import (
    Covariance,
    Expect,
    IntegralOver,
    Operator,
    Probability,
    SumOver,
    Variance,
    children,
    indicator,
    instance,
    is_matrix,
    subterms,
)
from derivations.theories.dependence import unknowns

_MEANS = Expect | Probability | Variance | Covariance


@dataclass(frozen=True)
class Frame:
    """What a total runs over: its layers, outermost first, each with an empty body."""

    layers: tuple[Any, ...]

    @property
    def is_mean(self) -> bool:
        return isinstance(self.layers[0], Expect)

    def of(self, body: sp.Expr) -> Any:
        if self.is_mean and body.is_number:
            return body
        for layer in reversed(self.layers):
            body = layer.func(body, *layer.args[1:])
        return body

    def inside(self, context: Context) -> Context:
        for layer in self.layers:
            context = context.inside(layer, 0)
        return context

    def variables(self, body: sp.Expr, context: Context) -> list[Any]:
        """What varies in the body: random variables, entries, or else the bound variable itself."""
        if self.is_mean:
            return unknowns(body, self.layers[0].given, context)
        bound = [layer.variable for layer in self.layers]
        found = [each for each in outermost(body) if not each.free_symbols.isdisjoint(bound)]
        return list(dict.fromkeys(found)) or [each for each in bound if body.has(each)]


def outermost(term: sp.Basic) -> Iterator[Any]:
    """The entries, totals and other operators that lie inside no other."""
    if is_matrix(term):
        return
    if isinstance(term, Operator | MatrixElement):
        yield term
    else:
        for part in children(term):
            yield from outermost(part)


class Totals:
    """Takes totals apart, giving the same index to every sum over the same range."""

    def __init__(self, context: Context, *terms: sp.Basic) -> None:
        self.context = context
        self._taken = set().union(*(term.free_symbols for term in terms))
        self._indices: dict[Any, sp.Symbol] = {}
        for each in (part for term in terms for part in outermost(context.model.unfold(term))):
            self.split(each)

    def split(self, term: Any) -> tuple[Frame, sp.Expr] | None:
        if is_matrix(term):
            return None
        if isinstance(term, _MEANS):
            return Frame((Expect(0, term.given),)), _averaged(term)
        layers: list[Any] = []
        while (inner := self._next_layer(term, layers)) is not None:
            repeats = sum(layer.outer == inner.outer for layer in layers)
            index = self._index((inner.head, inner.outer, repeats), inner.variable)
            layers.append(inner.func(0, index, *inner.outer))
            term = term / inner * instance(inner, index)
        return (Frame(tuple(sorted(layers, key=lambda each: each.variable.name))), term) if layers else None

    def _next_layer(self, term: Any, layers: list[Any]) -> Any:
        bound = [layer.variable for layer in layers]
        totals = (each for each in sp.Mul.make_args(term) if isinstance(each, SumOver | IntegralOver))
        return next(
            (each for each in totals if not sp.Tuple(*each.outer).has(*bound) and each.variable.is_Symbol),
            None,
        )

    def _index(self, key: Any, written: sp.Symbol) -> sp.Symbol:
        if key not in self._indices:
            taken = [*self._taken, *self._indices.values()]
            if written.name.startswith("_") or written in taken:
                written = self.context.fresh("k", *taken, spare="j i l")
            self._indices[key] = written
        return self._indices[key]

    def body_of(self, term: sp.Expr, frame: Frame) -> sp.Expr | None:
        """The body of one total that equals a sum of multiples of totals, each kept as written."""
        bodies = []
        for c, each in (summand.as_coeff_Mul() for summand in sp.Add.make_args(term)):
            if (split := self.split(each)) is None or split[0] != frame:
                return None
            bodies.append(c * split[1])
        return sp.Add(*bodies)

    def bodies(self, *terms: sp.Basic) -> dict[Frame, list[sp.Expr]]:
        """The body of every total in the terms."""
        found: dict[Frame, list[sp.Expr]] = {}
        for frame, body in filter(None, (self.split(part) for term in terms for part in outermost(term))):
            found[frame] = list(dict.fromkeys([*found.get(frame, ()), body]))
        return found

    def gathered(self, gap: Form) -> dict[Frame, sp.Expr]:
        """For each frame, the body of one total that holds all the totals in which `gap` is linear."""
        found: dict[Frame, sp.Expr] = {}
        for summand in (Form({monomial: c}, gap.below) for monomial, c in gap.terms.items()):
            (monomial,) = summand.terms
            linear = (base for base, n in monomial if n == 1 and isinstance(base, Operator))
            for base in sorted(linear, key=sp.default_sort_key, reverse=True):
                if (split := self.split(base)) is not None:
                    frame, body = split
                    found[frame] = found.get(frame, 0) + (summand / from_base(base)).expr * body
                    break
        return found


def _averaged(term: Any) -> sp.Expr:
    if isinstance(term, Expect | Probability):
        return term.body if isinstance(term, Expect) else indicator(term.body)
    return sp.Mul(*(each - Expect(each, term.given) for each in (term.args[0], term.args[-2])))


def logarithms(form: Form, is_wanted: Any) -> Iterator[tuple[Form, sp.Expr]]:
    """Pairs (w, u) for which w log u collects all the logarithms whose weights are multiples of w."""
    weights: dict[Logarithm, list[Form]] = {}
    for monomial, c in form.terms.items():
        logs = [
            (base, n) for base, n in monomial if isinstance(base, Logarithm) and is_wanted(base_expr(base))
        ]
        if len(logs) == 1 and logs[0][1] == 1:
            weights.setdefault(logs[0][0], []).append(Form({monomial - {logs[0]}: c}, form.below))
    groups: dict[Form, sp.Expr] = {}
    for base in sorted(weights, key=lambda each: base_expr(each).sort_key()):
        weight = total(weights[base])
        like = next((each for each in groups if (weight / each).number is not None), weight)
        groups[like] = groups.get(like, ONE.expr) * base_expr(base.of) ** (weight / like).expr
    yield from groups.items()


def switches(term: sp.Basic) -> list[sp.Basic]:
    """The conditions that settle the cases, absolute values and extremes outside every total."""
    if isinstance(term, Operator) or is_matrix(term):
        return []
    own: list[Any] = []
    if isinstance(term, sp.Piecewise):
        tests = (part for _, condition in term.args for part in _clauses(condition))
        own = [each for each in tests if each is not sp.true]
    elif isinstance(term, sp.Abs | sp.sign):
        own = [sp.Ge(term.args[0], 0, evaluate=False)]
    elif isinstance(term, sp.Max | sp.Min):
        own = [sp.Ge(a, b, evaluate=False) for at, a in enumerate(term.args) for b in term.args[:at]]
    inner = [each for part in children(term) for each in switches(part)]
    return sorted(dict.fromkeys(inner + own), key=lambda each: len(list(subterms(each))))


def _clauses(condition: Any) -> list[sp.Basic]:
    if isinstance(condition, sp.And | sp.Or | sp.Not):
        return [each for part in condition.args for each in _clauses(part)]
    return [condition]
