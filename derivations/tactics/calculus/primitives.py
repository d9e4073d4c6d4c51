"""Guesses for integrals and sums: antiderivatives, antidifferences and substitutions. Rules check them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import sympy as sp
from sympy.concrete.gosper import gosper_term

from derivations.algebra import Context, Form, NoForm
from derivations.algebra.forms import ONE, Logarithm, as_form, base_expr
from derivations.algebra.sums import separated
from derivations.tactics.presentation.tidy import tidy
from derivations.tactics.probability.kernels import Kernel
from derivations.terms import IntegralOver, NormalCdf, Operator, contains, is_infinite, substitute
from derivations.theories.derivatives import derivative

MOST_PARTS = 6
MOST_GOSPER_SYMBOLS = 2  # with more, SymPy takes seconds to find nothing


def antiderivatives(form: Form, x: sp.Symbol, context: Context, parts: int = MOST_PARTS) -> Iterator[sp.Expr]:
    """Each shape whose derivative is a constant times `form`, and then integration by parts."""
    for shape in _shapes(form, x, context):
        with suppress(NoForm):
            scale = (form / context.form(derivative(shape, x, context))).expr
            if not context.depends(scale, x):
                yield tidy(scale * shape, context)
                return
    if (found := _of_waves(form, x, context)) is not None:
        yield found
    if parts and (found := _of_gaussian_moment(form, x, context, parts)) is not None:
        yield found
    for base, n in form.factored()[1].items():
        is_lowered = base == x or (isinstance(base, Logarithm) and base_expr(base).has(x))
        if parts and is_lowered and isinstance(n, int) and n > 0:
            first = base_expr(base) ** n
            for second in antiderivatives(form / context.form(first), x, context, 0):
                pieces = separated(context.form(derivative(first, x, context) * second), x)
                rests = [next(antiderivatives(c * each, x, context, parts - 1), None) for c, each in pieces]
                if None not in rests:
                    yield first * second - sp.Add(*rests)
                    return


def _of_waves(form: Form, x: sp.Symbol, context: Context) -> sp.Expr | None:
    """Sines and cosines of one angle, times an exponential, integrate to more of the same."""
    angles = {each.args[0] for each in form.expr.atoms(sp.sin, sp.cos) if each.has(x)}
    if len(angles) != 1 or form.below and any(each.expr.has(x) for each in form.below):
        return None
    (angle,), growth = angles, sp.exp(as_form(form.factored()[1].get(sp.E, 0)).expr)
    waves = sp.sin(angle), sp.cos(angle)
    degrees = (sum(n for base, n in each if base_expr(base) in waves) for each in form.terms)
    if not isinstance(degree := max(degrees), int) or degree > MOST_PARTS:
        return None
    basis = [x, *(growth * waves[0] ** i * waves[1] ** j for i in (0, 1) for j in range(degree + 1 - i))]
    weights = [context.fresh(f"_weight{at}") for at in range(len(basis))]
    guess = sp.Add(*(c * each for c, each in zip(weights, basis, strict=True)))
    gaps = [c.expr for c, _ in separated(context.form(derivative(guess, x, context)) - form, x)]
    for values in sp.linsolve(gaps, weights):
        found = substitute(guess, dict(zip(weights, values, strict=True)))
        return tidy(substitute(found, dict.fromkeys(weights, 0)), context)
    return None


def _of_gaussian_moment(form: Form, x: sp.Symbol, context: Context, parts: int) -> sp.Expr | None:
    """For x^n exp(a x² + b x), what is left of the derivative of x^(n - 1) exp(...) has lower powers."""
    powers = form.factored()[1]
    if not isinstance(n := powers.get(x), int) or n < 1 or sp.E not in powers:
        return None
    if (curvature := Kernel(form, x, context)(x**2)) == 0:
        return None
    first = form.expr / (2 * curvature * x)
    pieces = separated(context.form(derivative(first, x, context)) - form, x)
    rests = [next(antiderivatives(c * each, x, context, parts - 1), None) for c, each in pieces]
    return None if None in rests else first - sp.Add(*rests)


def _shapes(form: Form, x: sp.Symbol, context: Context) -> Iterator[sp.Expr]:
    yield from (form.expr * x, form.expr)
    powers = form.factored()[1]
    for base, n in powers.items():
        whole, power = base_expr(base), as_form(n).expr
        if power.has(x):
            yield whole**power
            if power.has(sp.exp):
                yield from (whole**each.expr for each in as_form(n).summands() if each.expr.has(x))
        elif whole.has(x):
            sense = -1 if context.sign(whole) == {-1} else 1
            yield sp.log(sense * whole) if n == -1 else whole ** (power + 1)
    kernel = Kernel(form, x, context)
    with suppress(NoForm):
        if sp.E in powers and (curvature := kernel(x**2)) != 0:
            yield NormalCdf((x + kernel(x) / (2 * curvature)) * sp.sqrt(-2 * curvature))
    with suppress(NoForm):
        if not (centre := kernel.centre).has(x, sp.nan, sp.zoo):
            yield sp.atan((x - centre) / sp.sqrt(kernel.offset((x - centre) ** 2)))
    for wave in form.expr.atoms(sp.sin, sp.cos):
        yield from (sp.sin(wave.args[0]), sp.cos(wave.args[0]))


def antidifferences(form: Form, k: sp.Symbol, context: Context) -> Iterator[sp.Expr]:
    """For a geometric term, by Gosper's algorithm, and by the derivatives of log Γ for log k and 1/kⁿ."""
    ratio = context.form(substitute(form.expr, {k: k + 1})) / form
    if not context.depends(ratio.expr, k):
        if ratio != ONE:
            yield tidy(form.expr, context) / tidy((ratio - 1).expr, context)
        return
    if contains(form.expr, Operator, sp.Piecewise) or len(ratio.expr.free_symbols) > MOST_GOSPER_SYMBOLS:
        return
    if ratio.expr.is_rational_function(k):
        with suppress(sp.PolynomialError, ValueError, NotImplementedError):
            if (multiple := gosper_term(tidy(form.expr, context), k)) is not None:
                yield tidy(multiple * form.expr, context)
    c, shape = tidy(form.expr, context).as_independent(k, as_Add=False)
    base, power = (shape.args[0], 0) if isinstance(shape, sp.log) else shape.as_base_exp()
    if (slope := base.diff(k)).is_Rational and slope and sp.S(power).is_Integer and power <= 0:
        z = base / abs(slope) + int(bool(slope < 0))
        if power:
            scale = c * sp.sign(slope) * abs(slope) ** power * (-1) ** (power + 1) / sp.factorial(-power - 1)
            yield scale * sp.polygamma(-power - 1, z)
        elif abs(slope) == 1:
            yield c * slope * sp.log(sp.gamma(z))


def centre_of(form: Form, x: sp.Symbol, context: Context) -> sp.Expr:
    """Where the quadratic that an integrand is divided by is least, or else 0."""
    for factor in form.below:
        with suppress(NoForm):
            if not (centre := Kernel(factor, x, context).centre).has(x, sp.nan, sp.zoo):
                return centre
    return sp.S.Zero


def substitutions(term: Any, form: Form, u: sp.Symbol, context: Context) -> Iterator[IntegralOver]:
    """Changes x = h(u) that may bring an integrand to a Gamma or a Beta kernel."""
    x, lower, upper, oo = term.variable, term.lower, term.upper, sp.oo
    if (
        lower != 0
        and context.sign(lower) == {1}
        and as_form(form.factored()[1].get(sp.E, 0)).expr.has(sp.log(x))
    ):
        yield IntegralOver(sp.exp(u), u, sp.log(lower), sp.log(upper))
    if lower is -oo and upper is oo:
        yield IntegralOver(sp.log(u), u, 0, oo)
    elif lower is -oo:
        yield IntegralOver(upper - u, u, 0, oo)
    elif not is_infinite(upper):
        if (lower, upper) != (0, 1):
            yield IntegralOver(lower + (upper - lower) * u, u, 0, 1)
        elif form.expr.has(sp.log(x)):
            yield IntegralOver(sp.exp(-u), u, 0, oo)
    elif lower != 0:
        yield IntegralOver(lower + u, u, 0, oo)
    if lower != 0:
        return
    for base, n in form.factored()[1].items():
        inner = as_form(n) if base is sp.E else base
        parts = separated(inner, x) if isinstance(inner, Form) else []
        moving = [(c.expr, each.expr) for c, each in parts if each != ONE]
        if len(moving) != 1:
            continue
        (slope, shape), level = moving[0], sum(c.expr for c, each in parts if each == ONE)
        root, power = shape.as_base_exp()
        if root == x and power != 1 and upper in (1, oo):
            yield IntegralOver(u ** (1 / power), u, 0, upper)
        elif shape == x and level != 0 and base is not sp.E and upper is oo:
            yield IntegralOver(level / slope * u / (1 - u), u, 0, 1)
        elif root is sp.E and upper is oo and not context.depends(rate := context.normal(power / x), x):
            yield IntegralOver(-sp.log(u) / sp.Abs(rate), u, 0, 1)
