"""Forms that neither overflow nor cancel in plain doubles.

Our own runtime computes a doubtful point again with more digits. An export cannot, so it takes more care.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import sympy as sp
from sympy.core.symbol import Str

from derivations.terms import Each, Operator, ProductOver, SumOver, children, is_matrix, with_children
from numeric.codegen.centring import centred
from numeric.codegen.functions import with_scaled_functions
from numeric.codegen.stable import without_cancellation
from numeric.codegen.terms import Element, Erfc, Log1p, Provided, UnlessMissing


class Named(Operator):
    """`Named(Str(name), *args)`: a function that each target spells under this name."""


def named(name: str, *args: Any) -> sp.Expr:
    return Named(Str(name), *args)


class Stabiliser:
    """Call it on a term. `facts` hold wherever its value is used."""

    def __init__(self, facts: Iterable[sp.Basic]) -> None:
        self._nonnegative = [_without_subscripts(each) for fact in facts for each in _margins(fact)]

    def __call__(self, term: Any) -> Any:
        return self._stable(centred(with_scaled_functions(term)))

    def _stable(self, term: Any) -> Any:
        if is_matrix(term) or not isinstance(term, sp.Expr):
            return self._parts(term)
        if isinstance(term, sp.log):
            return self._log(term.args[0])
        if (joined := without_cancellation(term)) is not term:
            return self._stable(joined)
        if isinstance(term, Log1p):
            return self._log(1 + term.args[0])
        factors = [part for each in sp.Mul.make_args(term) for part in _in_gammas(each)]
        if any(map(_is_gamma, factors)) or sum(map(self._is_exponential, factors)) > 1:
            return self._by_logarithms(factors)
        if isinstance(term, sp.Pow) and term.exp.is_negative and (odds := _odds(term.base)) is not None:
            return named("expit", -self._stable(odds)) ** self._stable(-term.exp)
        if isinstance(term, sp.Mul) and len(logs := [x for x in factors if isinstance(x, sp.log)]) == 1:
            return _weighted(self._stable(term / logs[0]), self._stable(logs[0]))
        return self._parts(term)

    def _parts(self, term: Any) -> Any:
        parts = [self._stable(part) for part in children(term)]
        return with_children(term, parts, evaluate=isinstance(term, sp.Expr)) if parts else term

    def _is_nonnegative(self, value: sp.Expr) -> bool:
        if value in self._nonnegative:
            return True
        sums = (each for each in value.atoms(SumOver) if self._is_nonnegative(each.body))
        value = _without_subscripts(value.xreplace({each: sp.Dummy(nonnegative=True) for each in sums}))
        signs = {each: sp.Dummy(nonnegative=True) for each in self._nonnegative if each.is_Symbol}
        return any((value - known).xreplace(signs).is_nonnegative for known in (0, *self._nonnegative))

    def _is_exponential(self, factor: sp.Expr) -> bool:
        base, exponent = factor.as_base_exp()
        return not exponent.is_number and self._is_nonnegative(base)

    def _by_logarithms(self, factors: list[sp.Expr]) -> sp.Expr:
        """A product whose factors may overflow though it does not."""
        huge = [each for each in factors if _is_gamma(each) or self._is_exponential(each)]
        points = (each.as_base_exp()[0].args[0] for each in huge if _is_gamma(each) and _is_odd(each))
        signs = [named("gammasgn", self._stable(x)) for x in points if not self._is_nonnegative(x)]
        rest = (self._stable(each) for each in factors if each not in huge)
        return sp.Mul(*rest, *signs, named("exp", sp.Add(*map(self._log, huge))))

    def _log(self, value: Any) -> sp.Expr:
        """log |value|. A derived formula takes logarithms only of what is positive."""
        if value.is_number:
            return sp.log(abs(value))
        if len(factors := [part for each in sp.Mul.make_args(value) for part in _in_gammas(each)]) > 1:
            return sp.Add(*map(self._log, factors))
        match value:
            case sp.exp(args=(u,)):
                return self._stable(u)
            case sp.Pow(base=base, exp=exponent):
                return _weighted(self._stable(exponent), self._log(base))
            case sp.gamma(args=(u,)):
                return named("loggamma", self._stable(u))
            case sp.Determinant(arg=matrix):
                return named("logdet", self._stable(matrix))
            case sp.erfc(args=(u,)) | Erfc(args=(u,)):
                return named("log_ndtr", self._stable(-sp.sqrt(2) * u)) + sp.log(2)
            case sp.Piecewise(args=cases):
                return sp.Piecewise(*((self._log(x) if x != 0 else -sp.oo, test) for x, test in cases))
            case ProductOver():
                return SumOver(self._log(value.body), *value.args[1:])
            case SumOver(body=body) if body.has(sp.exp) and self._is_nonnegative(body):
                return named("logsumexp", Each(self._log(body), *value.args[1:]))
            case sp.Add():
                return self._log_of_sum(value)
        return named("log", self._size(value))

    def _log_of_sum(self, value: sp.Add) -> sp.Expr:
        if (joined := without_cancellation(value)) is not value:
            return self._log(joined)
        if value.has(sp.exp) and all(map(self._is_nonnegative, value.args)):
            return named("logaddexp", self._log(value.args[0]), self._log(sp.Add(*value.args[1:])))
        if value.as_coeff_Add()[0] == 1 and self._is_nonnegative(value):
            return named("log1p", self._stable(value - 1))
        return named("log", self._size(value))

    def _size(self, value: sp.Expr) -> sp.Expr:
        return self._stable(value) if self._is_nonnegative(value) else named("abs", self._stable(value))


def _margins(fact: Any) -> Iterator[sp.Expr]:
    """What the fact says is at least 0."""
    if isinstance(fact, sp.Lt | sp.Le | sp.Gt | sp.Ge):
        yield fact.gts - fact.lts
    elif isinstance(fact, sp.Tuple | sp.And):
        yield from (margin for part in fact.args for margin in _margins(part))
    elif isinstance(fact, UnlessMissing | Provided) or isinstance(fact, Each) and fact.lower == 0:
        yield from _margins(fact.args[0])


def _without_subscripts(term: sp.Expr) -> sp.Expr:
    """A fact about a typical entry of an array holds of each, whatever its index is called."""
    if len({each.subscripts for each in term.atoms(Element)}) > 1:
        return term
    typical = (each for each in term.atoms(Element) if all(place.is_Symbol for place in each.subscripts))
    return term.xreplace({each: each.array for each in typical})


def _in_gammas(factor: sp.Expr) -> list[sp.Expr]:
    base, exponent = factor.as_base_exp()
    if factor.is_number or not isinstance(base, sp.factorial | sp.binomial | sp.beta):
        return [factor]
    return [part**exponent for part in sp.Mul.make_args(base.rewrite(sp.gamma, deep=False))]


def _is_gamma(factor: sp.Expr) -> bool:
    return isinstance(factor.as_base_exp()[0], sp.gamma)


def _is_odd(factor: sp.Expr) -> bool:
    return bool(factor.as_base_exp()[1].is_odd)


def _odds(value: sp.Expr) -> sp.Expr | None:
    """The u of 1 + exp(u)."""
    return (value - 1).args[0] if isinstance(value - 1, sp.exp) else None


def _weighted(weight: sp.Expr, logarithm: sp.Expr) -> sp.Expr:
    """Their product, in which a weight of 0 wins against the logarithm of 0."""
    if weight.is_number:
        return weight * logarithm
    parts = []
    for part in sp.Add.make_args(logarithm):
        coefficient, core = part.as_coeff_Mul()
        name = isinstance(core, Named) and {"log": "xlogy", "log1p": "xlog1py"}.get(core.args[0].name)
        parts.append(coefficient * named(name, weight, core.args[1]) if name else weight * part)
    return sp.Add(*parts)
