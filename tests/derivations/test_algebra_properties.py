"""Random terms: the normal form, the signs and the derivative must agree with plain evaluation."""

from contextlib import suppress

import mpmath
import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from derivations.algebra import Context, NoForm
from derivations.tactics.presentation.tidy import tidy
from derivations.terms import Entry, Family, Model, ProductOver, SumOver, Whole, indicator, instance, symbols
from derivations.theories.derivatives import derivative

a, x, y, p, n, k, i = symbols("a x y p n k i")
u = Family("u")
CONTEXT = Context.of(Model.of(a > 0, p > 0, p < 1, Whole(n), n >= 1, Whole(k), k >= 0, k <= n))
FUNCTIONS = {
    sp.exp: mpmath.exp,
    sp.log: mpmath.log,
    sp.Abs: abs,
    sp.gamma: mpmath.gamma,
    sp.factorial: mpmath.factorial,
    sp.binomial: mpmath.binomial,
    sp.Max: max,
    sp.Min: min,
    sp.sin: mpmath.sin,
    sp.cos: mpmath.cos,
    sp.Pow: mpmath.power,
    sp.Add: lambda *terms: mpmath.fsum(terms),
    sp.Mul: lambda *terms: mpmath.fprod(terms),
    sp.polygamma: lambda order, z: mpmath.psi(int(order), z),
}
UNDEFINED = (ArithmeticError, ValueError, TypeError)


def value(term, point):
    if term.is_Symbol:
        return mpmath.mpf(point[term])
    if not term.args:
        return mpmath.mpf(term.evalf(50)._to_mpmath(170))
    if isinstance(term, Entry):
        return mpmath.sin(7 * value(term.indices[0], point)) * 2
    if isinstance(term, SumOver | ProductOver):
        lower, upper = (int(value(end, point)) for end in term.outer)
        terms = [value(term.body, point | {term.variable: at}) for at in range(lower, upper + 1)]
        return mpmath.fsum(terms) if isinstance(term, SumOver) else mpmath.fprod(terms)
    if isinstance(term, sp.Piecewise):
        return next(value(branch, point) for branch, test in term.args if holds(test, point))
    if term.func not in FUNCTIONS:
        raise TypeError(term)
    result = FUNCTIONS[term.func](*(value(each, point) for each in term.args))
    if isinstance(result, mpmath.mpc) or not abs(result) < 1e12:
        raise ValueError(term)
    return result


def holds(test, point):
    if test.is_Relational:
        return bool(
            test.func(sp.Float(mpmath.chop(value(test.lhs - test.rhs, point), 1e-30), 50), sp.Float(0))
        )
    return bool(test.func(*(holds(each, point) for each in test.args)) if test.args else test)


def grown(terms):
    unary = [sp.exp, sp.log, sp.sqrt, sp.Abs, sp.gamma, lambda t: 1 / t, lambda t: t**2, lambda t: -t, sp.sin]
    unary += [
        lambda t: SumOver(t, i, 1, n),
        lambda t: SumOver(t, i, k, n - 1),
        lambda t: ProductOver(t, i, 1, n),
    ]
    unary += [lambda t: t**k, lambda t: t ** (n / 2), lambda t: indicator(t > 0), lambda t: sp.binomial(t, k)]
    binary = [
        sp.Add,
        sp.Add,
        sp.Mul,
        sp.Mul,
        lambda s, t: s - t,
        lambda s, t: s / t,
        lambda s, t: s**t,
        sp.Max,
    ]

    def built(function, *parts):
        with suppress(*UNDEFINED):
            return function(*parts)
        return parts[0]

    return st.builds(built, st.sampled_from(unary), terms) | st.builds(
        built, st.sampled_from(binary), terms, terms
    )


LEAVES = [a, x, y, p, n, k, 1 - p, n - k, u[i], u[k], i, sp.S(2), sp.S.Half, sp.S(-1), sp.pi]
TERMS = st.recursive(st.sampled_from(LEAVES), grown, max_leaves=6)
POINTS = st.builds(
    lambda size, share, *reals: (
        {n: size, k: min(share, size), i: 2} | dict(zip((a, p, x, y), reals, strict=True))
    ),
    st.integers(1, 4),
    st.integers(0, 4),
    st.sampled_from([0.3, 2.7]),
    st.sampled_from([0.2, 0.9]),
    st.sampled_from([-1.3, -0.4, 0.7, 3.1]),
    st.sampled_from([-2.2, 0.6]),
)


def is_close(first, second, tolerance=1e-25):
    return abs(first - second) <= tolerance * (1 + abs(first))


@settings(max_examples=300)
@given(TERMS, st.lists(POINTS, min_size=3, max_size=3))
def test_normal_forms_and_signs_agree_with_evaluation(term, points):
    assume(not term.has(sp.nan, sp.zoo, sp.I, sp.oo))
    spellings, signs = (CONTEXT.normal(term), tidy(term, CONTEXT)), CONTEXT.sign(term)
    with mpmath.workdps(50):
        for point in points:
            with suppress(*UNDEFINED):
                expected = value(term, point)
                assert abs(expected) < 1e-25 or mpmath.sign(expected) in signs
                assert is_close(expected, value(spellings[0], point))
                assert not CONTEXT.equal(term, spellings[1]) or is_close(expected, value(spellings[1], point))


@settings(max_examples=100)
@given(TERMS, POINTS)
def test_derivatives_agree_with_differences(term, point):
    assume(not term.has(sp.nan, sp.zoo, sp.I, sp.oo))
    with mpmath.workdps(50), suppress(*UNDEFINED, NoForm):
        step = mpmath.mpf(10) ** -20
        above, below = (value(term, point | {x: point[x] + side * step}) for side in (1, -1))
        assert is_close((above - below) / (2 * step), value(derivative(term, x, CONTEXT), point), 1e-10)


def test_the_comparison_can_fail():
    point = {x: -1.3, n: 3}
    assert not is_close(value(sp.sqrt(x**2), point), value(x, point))
    assert value(instance(SumOver(i, i, 1, n), 2), point) == 2
