"""Integrals and series, with the density that they hide brought into view."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.algebra import Context
from derivations.algebra.forms import base_expr
from derivations.kernel.algebraic import simplify
from derivations.kernel.totals import range_of
from derivations.laws import Beta, ChiSquare, Gamma, InverseGamma, Law, Normal
from derivations.rules import integrals
from derivations.rules.theorems.integration import antiderivative, differentiate_normaliser, total_mass
from derivations.tactics.calculus.primitives import antiderivatives
from derivations.tactics.chain import Chain
from derivations.tactics.engine import open_parts
from derivations.tactics.exposition.writer import cite_as, move, restate
from derivations.tactics.presentation.tidy import tidy
from derivations.tactics.probability.kernels import recognise
from derivations.typeset import latex

_MOST_SHIFTED = 3


def _is_plain(term: Any, context: Context) -> bool:
    """Whether it is one scalar integral, or a series that is too long to write out."""
    if t.is_matrix(term) or t.is_matrix(term.variable) or t.is_data_sum(term) or term.has(sp.Piecewise):
        return False
    is_short = isinstance(term, t.SumOver) and (term.upper - term.lower).is_Integer
    return not is_short and not open_parts(term.body, context) and not context.conceals(term)


def _found(term: Any, context: Context) -> tuple[Law, Any] | None:
    inside = context.inside(term, 0)
    if not (form := inside.form(term.body)) or not inside.depends(form.expr, term.variable):
        return None
    for law, constant in recognise(form, term.variable, range_of(term), inside):
        if law.is_usual and not isinstance(law, ChiSquare):  # whose kernel is better known as the Gamma's
            return tidy(law, inside), constant
    return None


@move(t.IntegralOver | t.SumOver, whole=True)
def by_kernel(chain: Chain, term: Any, context: Context) -> bool:
    """Take the constants out, leave a law's kernel, and put in its normalising constant."""
    if not _is_plain(term, context):
        return False
    x, inside = term.variable, context.inside(term, 0)
    if (
        isinstance(term, t.IntegralOver)
        and _is_elementary(term.body, x)
        and by_antiderivative.act(chain, term, context)
    ):
        return True
    if (found := _found(term, context)) is None:
        return False
    is_tabled = isinstance(found[0], Normal | Gamma | Beta | InverseGamma) or isinstance(term, t.SumOver)
    if not is_tabled and by_antiderivative.act(chain, term, context):
        return True
    law, constant = found
    normaliser, kernel = law.density(x).as_independent(x, as_Add=False)
    if isinstance(law, Normal):
        normaliser, kernel = sp.S.One, law.density(x)
    factor = sp.Mul(*(each for each in _factors(term.body) if not each.has(x)))
    if not inside.equal(term.body, factor * kernel):
        factor = tidy(constant * normaliser, inside)
    if factor != 1 or isinstance(law, Normal) and latex(kernel) != latex(term.body):
        reason = "complete the square" if isinstance(law, Normal) else f"collect the factors in ${latex(x)}$"
        if not chain.apply(integrals.termwise.saying(reason), [(factor, kernel)]):
            return False
        term = term.with_body(kernel)
    return chain.apply(total_mass, law, 1 / normaliser, at=term)


def _factors(body: Any) -> list[Any]:
    """With each power of a product taken apart, which is right only if the factors are positive."""
    powers = (each.as_base_exp() for each in sp.Mul.make_args(body))
    parts = ((*factor.as_base_exp(), power) for base, power in powers for factor in sp.Mul.make_args(base))
    return [base ** (inner * outer) for base, inner, outer in parts]


def _is_elementary(body: Any, x: Any) -> bool:
    """A polynomial, a power or an exponential. Nobody would call on a density for these."""
    varying = body.as_independent(x, as_Add=False)[1]
    if all(isinstance(each, sp.exp) and not each.exp.diff(x).has(x) for each in sp.Mul.make_args(varying)):
        return True
    powers = (each.as_base_exp() for each in sp.Mul.make_args(varying))
    return all(base == x and not power.has(x) for base, power in powers) or bool(varying.is_polynomial(x))


@move(t.SumOver, whole=True)
def by_shifting(chain: Chain, term: Any, context: Context) -> bool:
    """x or x(x - 1) cancels against a factorial, and what is left is a law's mass at another index."""
    if not _is_plain(term, context) or term.lower != 0 or not term.body.has(sp.factorial, sp.binomial):
        return False
    x, y = term.variable, context.fresh(t.value_of(t.symbol("j")), term, spare="m@ r@")
    for shift in range(1, _MOST_SHIFTED + 1):
        if t.instance(term, shift - 1) != 0 or not context.holds(t.ordered(sp.Integer(shift), term.upper)):
            return False
        moved = t.SumOver(t.instance(term, y + shift), y, 0, term.upper - shift)
        if found := _found(moved, context):
            law, constant = found[0], tidy(found[1], context)
            moved = moved.with_body(law.density(y))
            reason = f"drop the terms that are 0, and put ${latex(y)} = {latex(x - shift)}$"
            is_moved = restate(chain, term, context, constant * moved, reason)
            return is_moved and chain.apply(total_mass, law, 1, at=moved)
    return False


@move(t.IntegralOver | t.SumOver, whole=True)
def by_generating_function(chain: Chain, term: Any, context: Context) -> bool:
    """A power of the variable times a kernel, as a derivative of the generating function."""
    if not _is_plain(term, context):
        return False
    x, inside = term.variable, context.inside(term, 0)
    form = inside.form(term.body)
    powers = {base_expr(base): n for base, n in form.factored()[1].items()} if form else {}
    statistic = sp.log(x) if sp.log(x) in powers else x
    if not isinstance(power := powers.get(statistic), int) or power < 1:
        return False
    s = inside.fresh("t", term, spare="s r")
    tilted = form * inside.form(sp.exp(s * statistic) / statistic**power)
    return any(
        chain.apply(differentiate_normaliser, [(s, statistic, power)], law, tidy(constant, inside))
        for law, constant in recognise(tilted, x, range_of(term), inside)
        if law.is_usual
    )


@move(t.IntegralOver, whole=True)
def by_antiderivative(chain: Chain, term: Any, context: Context) -> bool:
    if not _is_plain(term, context):
        return False
    inside = context.inside(term, 0)
    primitives = antiderivatives(inside.form(term.body), term.variable, inside)
    return any(chain.apply(antiderivative, tidy(each, inside), assume=False) for each in primitives)


@move(t.IntegralOver, whole=True)
def by_linearity(chain: Chain, term: Any, context: Context) -> bool:
    """Multiply out a polynomial that stands beside a kernel, and leave the kernel as it is written."""
    if not _is_plain(term, context):
        return False
    x = term.variable
    constant, varying = term.body.as_independent(x, as_Add=False)
    powers = [each.as_base_exp() for each in sp.Mul.make_args(varying)]
    sums = [base**n for base, n in powers if base.is_Add and n.is_Integer and n > 0 and base.is_polynomial(x)]
    if not sums or (kernel := varying / sp.Mul(*sums)) == 1:
        return False
    coefficients = sp.Poly(sp.Mul(*sums), x).all_coeffs()[::-1]
    pieces = [(sp.factor(c), sp.powsimp(x**k * kernel)) for k, c in enumerate(coefficients) if c != 0]
    apart = constant * sp.Add(*(c * term.with_body(body) for c, body in pieces))
    side = chain.lemma(term)
    is_apart = side.apply(integrals.termwise, [(constant * c, body) for c, body in pieces]) and side.apply(
        simplify, apart
    )
    return is_apart and cite_as(chain, side.derivation(), "multiply out, and use linearity")
