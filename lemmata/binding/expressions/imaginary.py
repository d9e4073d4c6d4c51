"""Complex terms, as their real and imaginary parts. Powers and logarithms take the principal branch."""

from __future__ import annotations

from functools import reduce
from typing import Any

import sympy as sp
from sympy import S

from derivations import terms as t
from lemmata.binding.expressions import arithmetic as a
from lemmata.syntax.tree import Node

Parts = tuple[Any, Any]

_MOST_FACTORS = 4  # a higher power is shorter in polar form
_LONGEST = 4000  # each product doubles its factors


def is_complex(term: Any) -> bool:
    return any(each is sp.I for each in t.subterms(term))


def parts(node: Node, term: Any) -> Parts:
    if not is_complex(term):
        return term, S.Zero
    found = None if t.is_matrix(term) else _parts(node, term)
    if found is None:
        raise node.unreadable("complex numbers only in arithmetic, exp, log, bars, sums, integrals and means")
    return _bounded(node, found)


def _parts(node: Node, term: Any) -> Parts | None:
    def inner(at: int = 0) -> Parts:
        return parts(node, term.args[at])

    if isinstance(term, t.Binder | t.Conditional) and any(map(is_complex, term.args[1:])):
        return None
    match term:
        case sp.I:
            return S.Zero, S.One
        case sp.Add():
            real, imaginary = zip(*map(inner, range(len(term.args))), strict=True)
            return _sum(*real), _sum(*imaginary)
        case sp.Mul():
            first, *others = map(inner, range(len(term.args)))
            return reduce(lambda z, w: _bounded(node, _product(z, w)), others, first)
        case sp.Pow() if term.exp.is_Integer and 0 < abs(term.exp) <= _MOST_FACTORS:
            power = reduce(_product, [inner()] * abs(term.exp))
            return power if term.exp > 0 else _reciprocal(power)
        case sp.Pow():
            return _exponential(_product(inner(1), _logarithm(inner())))
        case sp.exp():
            return _exponential(inner())
        case sp.log():
            return _logarithm(inner())
        case sp.Abs():
            return a.raised(_squared_modulus(inner()), S.Half), S.Zero
        case t.ProductOver():
            size, angle = (t.SumOver(each, *term.args[1:]) for each in _logarithm(inner()))
            return _exponential((size, angle))
        case t.Expect() | t.SumOver() | t.IntegralOver() | t.Deriv() | t.LimitOf() | t.At():
            real, imaginary = (each if each == 0 else term.func(each, *term.args[1:]) for each in inner())
            return real, imaginary
    return None


def _bounded(node: Node, z: Parts) -> Parts:
    if sum(1 for each in z for _ in t.subterms(each)) > _LONGEST:
        raise node.unreadable("fewer complex factors")
    return z


def _sum(*terms: Any) -> Any:
    return sp.Add(*(each for each in terms if each != 0), evaluate=False)


def _times(*factors: Any) -> Any:
    return S.Zero if 0 in factors else a.times(*(each for each in factors if each != 1))


def _product(z: Parts, w: Parts) -> Parts:
    real = _sum(_times(z[0], w[0]), a.negated(_times(z[1], w[1])))
    return real, _sum(_times(z[0], w[1]), _times(z[1], w[0]))


def _squared_modulus(z: Parts) -> Any:
    return _sum(*(each if each in (0, 1) else a.raised(each, 2) for each in z))


def _reciprocal(z: Parts) -> Parts:
    if z[0] == 0:
        return S.Zero, a.negated(a.raised(z[1], -1))
    scale = a.raised(_squared_modulus(z), -1)
    return _times(z[0], scale), a.negated(_times(z[1], scale))


def _exponential(z: Parts) -> Parts:
    size = S.One if z[0] == 0 else a.raised(S.Exp1, z[0])
    if z[1] == 0:
        return size, S.Zero
    return _times(size, sp.cos(z[1], evaluate=False)), _times(size, sp.sin(z[1], evaluate=False))


def _logarithm(z: Parts) -> Parts:
    size = _times(S.Half, sp.log(_squared_modulus(z), evaluate=False))
    if z[0].is_Number and z[0] > 0:
        return size, z[1] if z[1] == 0 else sp.atan(_times(z[1], 1 / z[0]), evaluate=False)
    return size, sp.atan2(z[1], z[0], evaluate=False)
