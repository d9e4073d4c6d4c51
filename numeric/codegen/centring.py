"""Compute sums of powers about a point amid the data, wherever the formula does not mind the shift.

Σx² - (Σx)²/N keeps its value when every x moves by the same amount, and so do covariances, higher
central moments and regression slopes. Moving the data to near 0 removes their cancellation.
"""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.terms import SumOver, children, is_matrix, subterms, with_children
from numeric.codegen.outlines import holds
from numeric.codegen.terms import Element, Pivot

_HIGHEST_DEGREE = 8
_MOST_OPERATIONS = 200  # expanding a larger expression could take long


def centred(term: Any) -> Any:
    """`term`, with each largest part that ignores a shift of an array computed from the shifted array."""
    if is_matrix(term) or not holds(term, SumOver):
        return term
    if isinstance(term, sp.Add | SumOver) and (shifted := _shifted(term)) is not None:
        return shifted
    return with_children(term, [centred(part) for part in children(term)])


def _shifted(term: sp.Expr) -> sp.Expr | None:
    sums = {part for part in subterms(term) if isinstance(part, SumOver)}
    if len(sums) < 2 or len({part.outer for part in sums}) > 1 or sp.count_ops(term) > _MOST_OPERATIONS:
        return None
    limits, place = next(iter(sums)).outer, sp.Dummy("place", integer=True)
    moments: dict[sp.Expr, sp.Dummy] = {}
    reference = _in_moments(term, {}, place, moments)
    if reference is None or any(limit.free_symbols & {s.variable for s in sums} for limit in limits):
        return None
    pivots = {}
    index = min((part.variable for part in sums), key=str)
    for element in sorted({e for monomial in moments for e in monomial.atoms(Element)}, key=str):
        moved = _in_moments(term, {element: element + sp.Dummy("shift")}, place, moments)
        if moved is not None and sp.expand(sp.numer(sp.together(moved - reference))) == 0:
            pivots[element] = element - Pivot(SumOver(element.xreplace({place: index}), index, *limits))
    if not pivots:
        return None
    # Written in moments, nested sums such as Σ(x - Σx/N)² also take a single pass.
    sums_of = {
        moment: SumOver(_moved(monomial, pivots, place, index), index, *limits)
        for monomial, moment in moments.items()
    }
    return sp.factor_terms(reference).xreplace(sums_of)


def _moved(monomial: sp.Expr, pivots: dict[sp.Expr, sp.Expr], place: sp.Dummy, index: sp.Symbol) -> sp.Expr:
    return monomial.xreplace(pivots).xreplace({place: index})


def _in_moments(term: Any, shifts: dict[Any, Any], place: sp.Dummy, moments: dict[Any, Any]) -> Any:
    """The term with each sum of a polynomial expanded into one symbol for each Σ of a monomial."""
    if not term.has(SumOver):
        return term
    if not isinstance(term, SumOver):
        parts = [_in_moments(part, shifts, place, moments) for part in children(term)]
        return None if None in parts or is_matrix(term) else with_children(term, parts)
    body = _in_moments(term.body, shifts, place, moments)
    if body is None:
        return None
    body = body.xreplace({term.variable: place})
    running = sorted((e for e in body.atoms(Element) if e.has(place)), key=str)
    letters = {element: sp.Dummy() for element in running}
    polynomial = body.xreplace(shifts).xreplace(letters)
    if not running or polynomial.has(place) or not polynomial.is_polynomial(*letters.values()):
        return None
    if any(power.exp.is_Integer and power.exp > _HIGHEST_DEGREE for power in polynomial.atoms(sp.Pow)):
        return None
    total = sp.S.Zero
    for degrees, coefficient in sp.Poly(polynomial, *letters.values(), domain=sp.EX).terms():
        monomial = sp.Mul(*(element**degree for element, degree in zip(running, degrees, strict=True)))
        count = term.upper - term.lower + 1
        total += coefficient * (count if monomial == 1 else moments.setdefault(monomial, sp.Dummy(real=True)))
    return total
