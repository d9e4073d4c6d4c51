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
from derivations.tactics.engine import solves, work_out
from derivations.tactics.equations import roots_of
from derivations.tactics.kernels import recognise
from derivations.tactics.primitives import antiderivatives, antidifferences, substitutions
from derivations.tactics.tidy import speller, tidy
from derivations.terms import (
    Domain,
    Entry,
    ExpectUnder,
    IntegralOver,
    SumOver,
    contains,
    instance,
    is_infinite,
    is_matrix,
    subterms,
)

Total = IntegralOver | SumOver | ExpectUnder
MOST_MOVES = 3  # substitutions and shifts in a row


def _read(chain: Chain) -> tuple[Any, Context, Form] | None:
    """The total, the context of its body, and the form of all that is summed."""
    term = chain.term
    if is_matrix(term) or (isinstance(term, ExpectUnder) and not getattr(term.law, "shape", None)):
        return None
    if isinstance(term, SumOver) and not any(map(is_infinite, term.outer)):
        # A finite sum of data is an answer already, as is one that the normal form adds up.
        is_data = any(isinstance(each, Entry) and each.has(term.variable) for each in subterms(term))
        if (
            is_data
            or chain.context.model.unfold(term) != term
            or not contains(chain.context.normal(term), SumOver)
        ):
            return None
    inside = chain.context.inside(term, 0)
    return term, inside, inside.form(integrals.integrand(term))


def _support(term: Any) -> Domain:
    return (
        term.law.support
        if isinstance(term, ExpectUnder)
        else Domain(*term.outer, integer=isinstance(term, SumOver))
    )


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
    found = recognise(form, term.variable, _support(term), inside)
    return any(chain.apply(integrals.total_mass, tidy(law, inside), tidy(c, inside)) for law, c in found)


@solves(IntegralOver | SumOver)
def by_cases(chain: Chain) -> bool:
    """Cut the range where a condition or an absolute value changes."""
    if (read := _read(chain)) is None:
        return False
    term, inside, form = read
    for gap in _switches(form.expr, term.variable):
        for root in roots_of(gap, term.variable, inside):
            # A sum is cut before the root or after it, whichever settles the condition.
            points = [root, root - 1] if isinstance(term, SumOver) else {root} - set(term.outer)
            if any(chain.attempt(_cut, chain, point, gap) for point in points):
                return True
    return False


def _switches(expr: sp.Expr, x: sp.Basic) -> list[sp.Expr]:
    gaps = [each.lhs - each.rhs for each in subterms(expr) if each.is_Relational]
    gaps += [each.args[0] for each in subterms(expr) if isinstance(each, sp.Abs | sp.sign)]
    gaps += [each.args[0] - each.args[1] for each in subterms(expr) if isinstance(each, sp.Max | sp.Min)]
    return [gap for gap in dict.fromkeys(gaps) if x in gap.free_symbols]


def _cut(chain: Chain, point: sp.Expr, gap: sp.Expr) -> bool:
    x = chain.term.variable
    if not chain.apply(integrals.split_range, point):
        return False
    for piece in sp.Add.make_args(chain.term):
        inside = chain.context.inside(piece, 0)
        body = speller(piece, inside).term(piece.body)
        if gap in _switches(inside.normal(body), x):
            return False
        chain.apply(simplify, piece.with_body(body), at=piece)
    return work_out(chain)


@solves(Total)
def by_normaliser(chain: Chain) -> bool:
    """Moments and means of logarithms, as derivatives of a normalising constant."""
    if (read := _read(chain)) is None:
        return False
    term, inside, form = read
    x = term.variable
    powers = {base: n for base, n in form.factored()[1].items() if isinstance(n, int) and n > 0}
    logs = {base: n for base, n in powers.items() if isinstance(base, Logarithm) and base_expr(base).has(x)}
    for chosen in (logs, logs | {x: powers.get(x, 0)}):
        if not chosen or not all(chosen.values()):
            continue
        tilts: list[tuple[sp.Symbol, sp.Expr, int]] = []
        for base in sorted(chosen, key=lambda each: base_expr(each).sort_key()):
            t = inside.fresh("t", term, *(t for t, _, _ in tilts), spare="s r")
            tilts.append((t, base_expr(base), chosen[base]))
        tilted = form * inside.form(sp.Mul(*(sp.exp(t * each) / each**k for t, each, k in tilts)))
        for law, c in recognise(tilted, x, _support(term), inside):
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


def _moves(chain: Chain) -> int:
    return sum(isinstance(goal, IntegralOver | SumOver) for goal in chain.search.open_goals)


@solves(SumOver)
def by_shifting(chain: Chain) -> bool:
    """Shift the index and complete the range, to meet the support of a law."""
    if (read := _read(chain)) is None or _moves(chain) > 2:
        return False
    term = read[0]

    def shifted(shift: sp.Expr) -> bool:
        if shift != 0 and not chain.apply(integrals.shift_index, shift):
            return False
        start = chain.term.lower
        if not start.is_Integer or not 0 <= start <= 3:
            return False
        for _ in range(start):
            series = next(each for each in subterms(chain.term) if isinstance(each, SumOver))
            if not chain.apply(integrals.extend_range, at=series):
                return False
        return chain.term != term and work_out(chain)

    shifts = dict.fromkeys([term.lower, sp.S.Zero, -sp.S.One, -sp.S(2)])
    return any(chain.attempt(shifted, s) for s in shifts)


@solves(IntegralOver)
def by_substitution(chain: Chain) -> bool:
    if (read := _read(chain)) is None or _moves(chain) > MOST_MOVES + 2 or is_matrix(read[0].variable):
        return False
    term, inside, form = read
    if term.outer == (-sp.oo, sp.oo) and not any(base is sp.E for base in form.factored()[1]):
        return chain.apply(integrals.split_range, 0)

    def moved(change: IntegralOver) -> bool:
        if not chain.apply(integrals.substitution, change):
            return False
        after = chain.term
        chain.apply(
            simplify, after.with_body(speller(after, chain.context).inside(after, 0).term(after.body))
        )
        return work_out(chain)

    u = inside.fresh("u", term, spare="v w z")
    return any(chain.attempt(moved, each) for each in substitutions(term, form, u, inside))
