"""Integrals, series and means under a law."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy as sp

from derivations.algebra import Context, Form
from derivations.algebra.forms import Logarithm, base_expr, from_base
from derivations.algebra.sums import separated
from derivations.kernel.algebraic import simplify
from derivations.kernel.totals import Total, integrand, range_of
from derivations.rules import integrals
from derivations.rules.expectations import mean_as_integral
from derivations.rules.theorems.integration import (
    antiderivative,
    differentiate_normaliser,
    substitution,
    total_mass,
)
from derivations.tactics.calculus.identities import expand_waves
from derivations.tactics.calculus.primitives import antiderivatives, antidifferences, centre_of, substitutions
from derivations.tactics.calculus.series import by_known_series
from derivations.tactics.chain import Chain
from derivations.tactics.engine import is_open, open_parts, solves, work_out
from derivations.tactics.presentation.tidy import speller, tidy
from derivations.tactics.probability.kernels import recognise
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

MOST_MOVES = 5  # integrals that may wait on one another


def _solves_total(kind: Any) -> Callable[[Any], Any]:
    """Register `tactic(chain, total, context of its body, form of all that is summed)`."""

    def register(tactic: Any) -> Any:
        solves(kind)(lambda chain: _is_ready(chain) and tactic(chain, chain.term, *_summed(chain)))
        return tactic

    return register


def _is_ready(chain: Chain) -> bool:
    """Whether the total is one of scalars, with nothing open inside, that the normal form cannot add up."""
    term, context = chain.term, chain.context
    if is_matrix(term) or (isinstance(term, ExpectUnder) and not getattr(term.law, "shape", None)):
        return False
    if is_data_sum(term) or open_parts(term.body, context):
        return False
    is_finite = isinstance(term, SumOver) and not any(map(is_infinite, term.outer))
    return not is_finite or (not context.conceals(term) and contains(context.normal(term), SumOver))


def _summed(chain: Chain) -> tuple[Context, Form]:
    inside, x = chain.context.inside(chain.term, 0), chain.term.variable
    if is_matrix(x):  # a fixed total would take the last component out of sight
        inside = inside.with_facts(
            tuple(each for each in inside.facts if not (each.is_Equality and each.has(x)))
        )
    return inside, inside.form(integrand(chain.term))


@solves(ExpectUnder)
def write_as_integral(chain: Chain) -> bool:
    return not is_matrix(chain.term.variable) and chain.apply(mean_as_integral)


@_solves_total(Total)
def by_total_mass(chain: Chain, term: Any, inside: Context, form: Form) -> bool:
    if not form:
        return chain.apply(integrals.termwise, ())
    if isinstance(term, IntegralOver) and not inside.depends(form.expr, term.variable):
        return False  # a uniform law would need its ends to differ
    found = recognise(form, term.variable, range_of(term), inside)
    return any(chain.apply(total_mass, tidy(law, inside), tidy(c, inside)) for law, c in found)


@_solves_total(Total)
def by_normaliser(chain: Chain, term: Any, inside: Context, form: Form) -> bool:
    """Moments and means of logarithms, as derivatives of a normalising constant."""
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
        for law, c in recognise(tilted, x, range_of(term), inside):
            if chain.apply(differentiate_normaliser, tilts, law, c):
                return True
    return False


_solves_total(SumOver)(by_known_series)


@_solves_total(IntegralOver)
def by_antiderivative(chain: Chain, term: Any, inside: Context, form: Form) -> bool:
    if is_matrix(term.variable):
        return False
    return any(chain.apply(antiderivative, each) for each in antiderivatives(form, term.variable, inside))


@_solves_total(IntegralOver)
def with_one_angle(chain: Chain, term: Any, inside: Context, form: Form) -> bool:
    angles = {each.args[0] for each in term.body.atoms(sp.sin, sp.cos) if each.has(term.variable)}
    return len(angles) > 1 and expand_waves(chain)


@_solves_total(Total)
def term_by_term(chain: Chain, term: Any, inside: Context, form: Form) -> bool:
    spell = speller(term, inside).form
    parts = separated(inside.form(term.body), term.variable)
    if len(parts) == 1:
        return _under_finite_sum(chain, *parts[0])
    if _by_powers(chain, term, inside):
        return True
    pieces = sorted(((spell(c), spell(each)) for c, each in parts), key=sp.default_sort_key)
    return chain.apply(integrals.termwise, pieces)


def _by_powers(chain: Chain, term: Any, inside: Context) -> bool:
    """Expand only a polynomial factor, so that (1 - p)^(n - k) is not taken apart into a quotient."""
    factors, k = sp.Mul.make_args(term.body), term.variable
    whole = [each for each in factors if each.is_Pow and each.exp.has(k) and 0 in inside.sign(each.base)]
    if not whole:
        return False
    spell, kept = (
        speller(term, inside).form,
        whole + [each for each in factors if isinstance(each, sp.binomial)],
    )
    parts = separated(inside.form(sp.Mul(*(each for each in factors if each not in kept))), k)
    pieces = sorted(((spell(c), spell(each) * sp.Mul(*kept)) for c, each in parts), key=sp.default_sort_key)
    return len(pieces) > 1 and chain.apply(integrals.termwise, pieces)


def _under_finite_sum(chain: Chain, constant: Form, varying: Form) -> bool:
    term = chain.term
    for base, n in next(iter(varying.terms)):
        if isinstance(base, SumOver) and n == 1 and base.has(term.variable):
            index = chain.context.fresh("j", term, spare="k l")
            body = (constant * varying / from_base(base)).expr * instance(base, index)
            return chain.apply(integrals.exchange, SumOver(body, index, *base.outer))
    return False


@_solves_total(SumOver)
def by_telescoping(chain: Chain, term: Any, inside: Context, form: Form) -> bool:
    return any(
        chain.apply(integrals.telescope, each) for each in antidifferences(form, term.variable, inside)
    )


@_solves_total(SumOver)
def with_positive_ratio(chain: Chain, term: Any, inside: Context, form: Form) -> bool:
    """A generating function is found for a positive argument, which then stands as a hypothesis."""
    bases = (
        base_expr(base)
        for base, n in form.factored()[1].items()
        if isinstance(n, Form) and n.expr.has(term.variable)
    )
    assumed = [chain.assume(sp.Gt(base, 0, evaluate=False)) for base in bases if inside.sign(base) >= {-1, 1}]
    return any(assumed) and by_total_mass(chain, term, *_summed(chain))


def _respell_body(chain: Chain) -> None:
    term = chain.term
    chain.apply(simplify, term.with_body(speller(term, chain.context).inside(term, 0).term(term.body)))


@_solves_total(SumOver)
def by_shifting(chain: Chain, term: Any, inside: Context, form: Form) -> bool:
    """Shift the index and complete the range, to meet the support of a law."""
    waiting = [goal for goal in chain.search.open_goals if isinstance(goal, SumOver) and goal != term]
    if waiting and not is_infinite(term.upper):
        return False
    if term.has(sp.Piecewise) or not all(
        goal.has(sp.Piecewise) for goal in waiting
    ):  # or it could go on for ever
        return False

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
        is_worked_out = (shift != 0 or start != 0) and work_out(chain)
        return is_worked_out and not contains(chain.context.normal(chain.term), SumOver)

    shifts = dict.fromkeys([term.lower, sp.S.Zero, -sp.S.One, -sp.S(2)])
    return any(chain.attempt(shifted, s) for s in shifts)


@_solves_total(IntegralOver)
def by_substitution(chain: Chain, term: Any, inside: Context, form: Form) -> bool:
    if sum(type(goal) is type(term) for goal in chain.search.open_goals) > MOST_MOVES or is_matrix(
        term.variable
    ):
        return False
    if not is_open(term, inside):  # an arbitrary function is no plainer for it
        return False
    powers = form.factored()[1]
    if term.outer == (-sp.oo, sp.oo) and (sp.E not in powers or isinstance(powers.get(term.variable), Form)):
        return chain.apply(integrals.split_range, centre_of(form, term.variable, inside))

    def moved(change: IntegralOver) -> bool:
        if not chain.apply(substitution, change):
            return False
        _respell_body(chain)
        return work_out(chain)

    u = inside.fresh("u", term, spare="v w z")
    return any(chain.attempt(moved, each) for each in substitutions(term, form, u, inside))
