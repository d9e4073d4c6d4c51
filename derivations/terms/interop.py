"""Crossing between our terms and stock SymPy, which is what users hand in and get back."""

from __future__ import annotations

from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from derivations.terms.binders import At, Deriv, IntegralOver, LimitOf, ProductOver, SumOver
from derivations.terms.domains import SIZES
from derivations.terms.facts import Every, Whole
from derivations.terms.operator import is_matrix
from derivations.terms.probability import NormalCdf
from derivations.terms.symbols import Call, Entry, Family, symbol, symbols
from derivations.terms.traversal import bottom_up, children, with_children

_STOCK = {SumOver: sp.Sum, ProductOver: sp.Product, IntegralOver: sp.Integral}
_OURS = {stock: ours for ours, stock in _STOCK.items()}
_SIDES = {"+": 1, "-": -1, "+-": 0}


def to_sympy(term: sp.Basic) -> Any:
    """Stock SymPy wherever it has the notion. Sums keep their limits, so a sample counts from 1."""
    return bottom_up(term, _stock_node)


def _stock_node(term: Any) -> sp.Basic:
    if is_matrix(term):
        return term
    if isinstance(term, SumOver | ProductOver | IntegralOver) and not is_matrix(term.variable):
        return _STOCK[term.head](term.body, (term.variable, term.lower, term.upper))
    if isinstance(term, Entry):
        return sp.IndexedBase(term.family.name, real=True)[term.indices]
    if isinstance(term, Call) and not any(map(is_matrix, term.arguments)):
        return sp.Function(term.name)(*term.arguments)
    if isinstance(term, Deriv):
        return sp.Derivative(term.body, term.variable, evaluate=False)
    if isinstance(term, At):
        return sp.Subs(*term.args)
    if isinstance(term, NormalCdf):
        return sp.erfc(-term.args[0] / sp.sqrt(2)) / 2
    return term


def from_sympy(expr: sp.Basic) -> Any:
    """Our form of a stock expression. `assumed_facts` gives what its symbols' assumptions said."""
    if isinstance(expr, sp.Indexed):
        return Family(expr.base.name)[tuple(map(from_sympy, expr.indices))]
    if isinstance(expr, sp.Symbol):
        return symbol(f"{expr.name}_{expr.dummy_index}" if expr.is_Dummy else expr.name)
    if isinstance(expr, sp.MatrixSymbol):
        return sp.MatrixSymbol(expr.name, *map(from_sympy, expr.shape))
    if isinstance(expr, sp.Float):
        return sp.Rational(repr(float(expr)))
    if isinstance(expr, sp.Sum | sp.Product | sp.Integral):
        body = from_sympy(expr.function)
        for limits in expr.limits:
            if len(limits) != 3:
                raise ValueError(f"{expr} needs a lower and an upper limit")
            body = _OURS[type(expr)](body, *map(from_sympy, limits))
        return body
    if isinstance(expr, sp.Derivative):
        body = from_sympy(expr.expr)
        for variable in expr.variables:
            body = Deriv(body, from_sympy(variable))
        return body
    if isinstance(expr, sp.Limit):
        return LimitOf(*map(from_sympy, expr.args[:3]), _SIDES[str(expr.args[3])])
    parts = [from_sympy(part) for part in children(expr)]
    if isinstance(expr, AppliedUndef):
        return Call(expr.name, *parts)
    if isinstance(expr, sp.Subs):
        return At(parts[0], parts[1][0], parts[2][0])
    return with_children(expr, parts, evaluate=False) if parts else expr


def assumed_facts(expr: sp.Basic) -> list[sp.Basic]:
    """The assumptions on the symbols of a stock expression, as facts about our symbols."""
    facts = []
    for each in sorted(expr.free_symbols, key=str):
        if isinstance(each, sp.Indexed):
            indices = symbols(" ".join(f"i_{n}" for n in range(each.rank)))
            facts += [Every(fact, *indices) for fact in _facts(each, Family(each.base.name)[indices])]
        elif isinstance(each, sp.Symbol):
            facts += _facts(each, from_sympy(each))
        elif isinstance(each, sp.MatrixSymbol):
            sizes = sp.Tuple(*map(from_sympy, each.shape)).free_symbols
            facts += [fact for size in sorted(sizes, key=str) for fact in SIZES.conditions(size)]
    return facts


def _facts(stock: sp.Basic, ours: sp.Basic) -> list[sp.Basic]:
    signs = {
        "positive": sp.Gt,
        "negative": sp.Lt,
        "nonnegative": sp.Ge,
        "nonpositive": sp.Le,
        "nonzero": sp.Ne,
    }
    holding = [relation(ours, 0) for name, relation in signs.items() if getattr(stock, f"is_{name}")]
    return ([Whole(ours)] if stock.is_integer else []) + holding[:1]
