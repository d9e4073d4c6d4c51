"""Formulas with many results, and calls that are answered before anything is compiled."""

import mpmath
import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose, assert_array_equal

import numeric
from numeric import lambdify
from numeric.runtime.calls import machine
from numeric.runtime.loops import early

X = x, y, z = sp.symbols("x y z")
HESSIAN = sp.hessian(sp.log(sp.exp(x * y) + sp.exp(y * z) + sp.exp(-z)), X)
MIXED = sp.Matrix(
    [
        [x * y * z, (x - y) * z / (1 + x**2), 0, x**9 * y**7 / z**5],
        [0, sp.sqrt(1 + y**2) - 1, sp.Piecewise((sp.log(x) * y, x > 0), (z, True)), 0],
        [(x * y - z) * (x + z), 0, 0, sp.sin(x * z) * sp.atan(y) - y],
    ]
)


def points(count):
    """Ordinary ones, and others with zeros, equal coordinates and extreme sizes."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(3, count)) * rng.choice([1, 1, 1, 1, 1e-9, 1e-45, 12], (3, count))
    values[:2, ::7] *= rng.integers(0, 2, (2, 1))
    values[1, ::5], values[2, ::3] = values[0, ::5], values[0, ::3] * values[1, ::3] + 1e-14
    return values


def exact(matrix, values):
    reference = sp.lambdify(X, list(matrix), "mpmath")
    with mpmath.workdps(500):
        rows = [list(map(float, reference(*map(mpmath.mpf, point)))) for point in values.T]
    return np.transpose(rows).reshape(*matrix.shape, -1)


@pytest.mark.usefixtures("both_ways")
@pytest.mark.parametrize("matrix", [HESSIAN, MIXED], ids=["hessian", "mixed"])
def test_every_entry_is_accurate(matrix):
    f, values = lambdify([X], matrix, batch="last"), points(61)
    expected = exact(matrix, values)
    assert_allclose(f(values), expected, rtol=1e-11, atol=1e-305)
    assert_allclose(np.stack([f(point) for point in values.T[:20]], -1), expected[..., :20], 1e-11, 1e-305)


def test_slopes_of_logistic_curves_do_not_cancel():
    rows = [(0.5, -1.25, 2), (1.5, 0.75, -1), (-2, 0.5, 0.25), (3, 1, 1), (0.5, 2.5, -1.75)]
    matrix = sp.hessian(sum(sp.log(1 + sp.exp(a * x + b * y + c * z)) for a, b, c in rows), X)
    f, values = lambdify([X], matrix, batch="last"), points(30)
    assert f.source.count(" exp(") == len(rows)  # SymPy's form has the square of each too
    assert_allclose(f(values), exact(matrix, values), rtol=1e-11, atol=1e-305)
    assert "tanh(" not in lambdify(x, 0.5 - 0.5 * sp.tanh(x) ** 2).source.partition("def f")[0]


def test_a_missing_argument_spoils_only_the_entries_that_read_it():
    found = lambdify(X, [x * n for n in range(1, 9)] + [y])(1, np.nan, 0)
    assert_array_equal(found, [*range(1, 9), np.nan])
    assert type(found) is list and type(found[0]) is float


def test_a_long_tuple_checks_and_broadcasts():
    found = lambdify((x, y), tuple(x**n + y for n in range(9)))(np.arange(3)[:, None], [0, 1])
    assert type(found) is tuple
    assert_array_equal(found, [np.arange(3)[:, None] ** n + [0, 1] for n in range(9)])


def test_the_first_calls_compile_nothing_and_give_the_same_bits():
    f = lambdify(X, sp.loggamma(x**2 + 1) * sp.erf(y) - sp.log(1 + z**2) / sp.besselj(0, z))
    before, values = len(machine._alive), points(40)
    first = [f(*values) for _ in range(early.CALLS)]
    assert len(machine._alive) == before
    assert_array_equal(f(*values), first[0])
    assert len(machine._alive) > before


@pytest.mark.usefixtures("both_ways")
def test_errors_are_the_same_either_way():
    for x in ([], [1.0, 2.0]):
        with pytest.raises(ValueError, match="sigma must be"):
            numeric.normal_cdf(np.float32(x), 0, -1)
