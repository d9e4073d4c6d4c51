"""Integrals, series and means under a law."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context, Form
from derivations.algebra.forms import Logarithm, base_expr, from_base
from derivations.algebra.sums import separated
from derivations.rules import integrals
from derivations.rules.algebraic import simplify
from derivations.rules.expectations import mean_as_integral
from derivations.tactics.chain import Chain
from derivations.tactics.engine import open_parts, solves, work_out
from derivations.tactics.kernels import recognise
from derivations.tactics.primitives import antiderivatives, antidifferences, substitutions
from derivations.tactics.tidy import speller, tidy
from derivations.terms import (
    ExpectUnder,
    IntegralOver,
    SumOver,
    contains,
    instance,
    is_data_sum,
    is_infinite,
    is_matrix,
    subterms,
)

Total = IntegralOver | SumOver | ExpectUnder
MOST_MOVES = 5  # integrals that may wait on one another


def _read(chain: Chain) -> tuple[Any, Context, Form] | None:
    """The total, the context of its body, and the form of all that is summed."""
    term = chain.term
    if is_matrix(term) or (isinstance(term, ExpectUnder) and not getattr(term.law, "shape", None)):
        return None
    if is_data_sum(term) or open_parts(term.body, chain.context):
        return None
    is_finite = isinstance(term, SumOver) and not any(map(is_infinite, term.outer))
    if is_finite and (chain.context.conceals(term) or not contains(chain.context.normal(term), SumOver)):
        return None  # the normal form adds it up
    inside = chain.context.inside(term, 0)
    return term, inside, inside.form(integrals.integrand(term))


@solves(ExpectUnder)
def write_as_integral(chain: Chain) -> bool:
    return chain.apply(mean_as_integral)


@solves(Total)
def by_total_mass(chain: Chain) -> bool:
    if (read := _read(chain)) is None:
        return False
    term, inside, form = read
    if not form:
        return chain.apply(integrals.termwise, ())
    if isinstance(term, IntegralOver) and not inside.depends(form.expr, term.variable):
        return False  # a uniform law would need its ends to differ
    found = recognise(form, term.variable, integrals.range_of(term), inside)
    return any(chain.apply(integrals.total_mass, tidy(law, inside), tidy(c, inside)) for law, c in found)


@solves(Total)
def by_normaliser(chain: Chain) -> bool:
    """Moments and means of logarithms, as derivatives of a normalising constant."""
    if (read := _read(chain)) is None:
        return False
    term, inside, form = read
    x = term.variable
    powers = {base: n for base, n in form.factored()[1].items() if isinstance(n, int) and n > 0}
    logs = {base: n for base, n in powers.items() if isinstance(base, Logarithm) and base_expr(base).has(x)}
    plain = {base: n for base, n in powers.items() if base == x or getattr(base, "parent", None) == x}
    for chosen in filter(None, [logs, logs | plain] if plain else [logs]):
        tilts: list[tuple[sp.Symbol, sp.Expr, int]] = []
        for base in sorted(chosen, key=lambda each: base_expr(each).sort_key()):
            t = inside.fresh("t", term, *(t for t, _, _ in tilts), spare="s r")
            tilts.append((t, base_expr(base), chosen[base]))
        tilted = form * inside.form(sp.Mul(*(sp.exp(t * each) / each**k for t, each, k in tilts)))
        for law, c in recognise(tilted, x, integrals.range_of(term), inside):
            if chain.apply(integrals.differentiate_normaliser, tilts, law, c):
                return True
    return False


@solves(IntegralOver)
def by_antiderivative(chain: Chain) -> bool:
    if (read := _read(chain)) is None or is_matrix(read[0].variable):
        return False
    term, inside, form = read
    return any(
        chain.apply(integrals.antiderivative, each) for each in antiderivatives(form, term.variable, inside)
    )


@solves(Total)
def term_by_term(chain: Chain) -> bool:
    if (read := _read(chain)) is None:
        return False
    term, inside, _ = read
    spell = speller(term, inside).form
    parts = separated(inside.form(term.body), term.variable)
    if len(parts) == 1:
        return _under_finite_sum(chain, *parts[0])
    pieces = sorted(((spell(c), spell(each)) for c, each in parts), key=sp.default_sort_key)
    return chain.apply(integrals.termwise, pieces)


def _under_finite_sum(chain: Chain, constant: Form, varying: Form) -> bool:
    term = chain.term
    for base, n in next(iter(varying.terms)):
        if isinstance(base, SumOver) and n == 1 and base.has(term.variable):
            index = chain.context.fresh("j", term, spare="k l")
            body = (constant * varying / from_base(base)).expr * instance(base, index)
            return chain.apply(integrals.exchange, SumOver(body, index, *base.outer))
    return False


@solves(SumOver)
def by_telescoping(chain: Chain) -> bool:
    if (read := _read(chain)) is None:
        return False
    term, inside, form = read
    return any(
        chain.apply(integrals.telescope, each) for each in antidifferences(form, term.variable, inside)
    )


@solves(SumOver)
def with_positive_ratio(chain: Chain) -> bool:
    """A generating function is found for a positive argument, which then stands as a hypothesis."""
    if (read := _read(chain)) is None:
        return False
    term, inside, form = read
    bases = (
        base_expr(base)
        for base, n in form.factored()[1].items()
        if isinstance(n, Form) and n.expr.has(term.variable)
    )
    assumed = [chain.assume(sp.Gt(base, 0, evaluate=False)) for base in bases if inside.sign(base) >= {-1, 1}]
    return any(assumed) and by_total_mass(chain)


def _respell_body(chain: Chain) -> None:
    term = chain.term
    chain.apply(simplify, term.with_body(speller(term, chain.context).inside(term, 0).term(term.body)))


def _moves(chain: Chain) -> int:
    """How many goals of the same kind are open, which bounds a search that could move a variable for ever."""
    return sum(type(goal) is type(chain.term) for goal in chain.search.open_goals)


@solves(SumOver)
def by_shifting(chain: Chain) -> bool:
    """Shift the index and complete the range, to meet the support of a law."""
    if (read := _read(chain)) is None or _moves(chain) > 1:
        return False
    term = read[0]

    def shifted(shift: sp.Expr) -> bool:
        if shift != 0 and not chain.apply(integrals.shift_index, shift):
            return False
        _respell_body(chain)
        start = chain.term.lower
        if not start.is_Integer or not 0 <= start <= 3:
            return False
        for _ in range(start):
            series = next(each for each in subterms(chain.term) if isinstance(each, SumOver))
            if not chain.apply(integrals.extend_range, at=series):
                return False
        return (shift != 0 or start != 0) and work_out(chain)

    shifts = dict.fromkeys([term.lower, sp.S.Zero, -sp.S.One, -sp.S(2)])
    return any(chain.attempt(shifted, s) for s in shifts)


@solves(IntegralOver)
def by_substitution(chain: Chain) -> bool:
    if (read := _read(chain)) is None or _moves(chain) > MOST_MOVES or is_matrix(read[0].variable):
        return False
    term, inside, form = read
    if term.outer == (-sp.oo, sp.oo) and not any(base is sp.E for base in form.factored()[1]):
        return chain.apply(integrals.split_range, 0)

    def moved(change: IntegralOver) -> bool:
        if not chain.apply(integrals.substitution, change):
            return False
        _respell_body(chain)
        return work_out(chain)

    u = inside.fresh("u", term, spare="v w z")
    return any(chain.attempt(moved, each) for each in substitutions(term, form, u, inside))
