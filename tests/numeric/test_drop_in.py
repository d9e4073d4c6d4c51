"""`lambdify` gives what SymPy's does, or a more accurate value, or an error."""

import math
import pickle
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose, assert_array_equal
from sympy.utilities.lambdify import implemented_function

from numeric import CompileError, lambdify

x, y, k, N = sp.symbols("x y k N")
W, D, A = sp.IndexedBase("W"), sp.DeferredVector("D"), sp.MatrixSymbol("A", 2, 3)
GRID = np.arange(1.0, 7).reshape(2, 3)
SIGNS = np.array([-np.inf, -2, 0, 3, np.inf])


@pytest.mark.parametrize(
    ("args", "expr", "modules", "values", "backend"),
    [
        (W, W[0, 1] + W[1, 1], None, [GRID], "numeric"),
        (W, W[1] * W[2], None, [GRID[0]], "numeric"),
        ((W, N), sp.Sum(W[k], (k, 1, N)), None, [GRID[0], 2], "numeric"),
        (D, D[0] * D[1], "numpy", [GRID[0]], "numeric"),
        ([(x, y)], sp.Matrix([[x, y, x * y]]), None, [GRID[:, 0]], "numeric"),
        ((x, y), sp.Array([[[x, y]], [[y, x * y]]]), None, [1, 2], "numeric"),
        (x, sp.Piecewise((1, sp.Eq(x, sp.oo)), (2, x > -sp.oo), (3, True)), None, [SIGNS], "numeric"),
        (x, sp.real_root(x, 3), None, [SIGNS[1:4]], "numeric"),
        (x, sp.acsc(x), None, [np.array([-1.0, 1, 2])], "numeric"),
        ((x, k), [sp.rf(x, k), sp.ff(x, k)], None, [4.5, np.array([-2, -0.5, 0, 3])], "numeric"),
        (x, x * sp.conjugate(x) + sp.im(x), None, [1 + 2j], "numeric"),
        ([(x, y)], [sp.sqrt(x), abs(y)], None, [np.array([-1, 1j])], "numeric"),
        (A, A[:, 1], None, [GRID], "numeric"),
        (W, W, None, [GRID], "sympy"),
        (W, W[-1], None, [GRID[0]], "sympy"),
        (x, sp.exp(sp.I * x), None, [GRID], "sympy"),
        (x, sp.Integral(sp.exp(-(y**4)), (y, 0, x)), None, [1], "sympy"),
        (x, implemented_function("g", np.cbrt)(x), None, [8], "sympy"),
        (x, sp.pi * sp.sin(x), [{"sin": np.cos, "pi": 3}, "numpy"], [0], "sympy"),
        (x, sp.Function("g")(x), {"g": np.cbrt}, [8], "sympy"),
        (x, sp.Sum(x**k, (k, 0, 3)), "mpmath", [2], "sympy"),
    ],
    ids=lambda part: str(part) if isinstance(part, sp.Basic) else "",
)
@pytest.mark.filterwarnings("ignore:invalid value")  # in a branch that SymPy computes and drops
def test_the_same_as_sympy(args, expr, modules, values, backend):
    f = lambdify(args, expr, modules)
    found, expected = (np.array(g(*values), complex) for g in (f, sp.lambdify(args, expr, modules)))
    assert_allclose(found, expected, rtol=1e-13, strict=True)
    assert f.backend == backend


def test_sympys_own_tests():
    from benchmarks.numeric_drop_in import calls

    found = calls(leave_out="special|polys")
    assert {call.test for call in found if call.outcome == "differs"} == {"test_issue_13881"}  # X Xᵀ
    assert sum(call.outcome == "refused" for call in found) <= 0.03 * len(found)


def test_a_function_and_its_gradient_read_the_same_entries():
    f = W[0] + W[1] ** 2
    assert (lambdify(W, f)([5, 3]), lambdify(W, f.diff(W[1]))([5, 3])) == (14, 6)


def test_a_sum_from_one_to_the_length_must_say_where_subscripts_start():
    total = sp.Sum(W[k], (k, 1, N))
    with pytest.raises(CompileError, match="origin=1"):
        lambdify(W, total)
    assert [lambdify(W, total, origin=origin)([1, 2, 4]) for origin in (0, 1)] == [6, 7]
    assert lambdify(W, sp.I * W[1], origin=1)([1, 2]) == 1j


@pytest.mark.parametrize(("args", "expr"), [(W, W[0] * W[1]), (D, D[1]), ([(x, y)], sp.Matrix([[x, x * y]]))])
def test_with_the_batch_last_the_axes_are_sympys(args, expr):
    assert_array_equal(lambdify(args, expr, batch="last")(GRID), sp.lambdify(args, expr)(GRID), strict=True)


@pytest.mark.filterwarnings("error")
def test_a_matrix_has_one_layout_and_warns_only_where_sympy_has_another():
    points = GRID[0]
    with pytest.warns(UserWarning, match='batch="last"'):
        assert_array_equal(lambdify(x, sp.Matrix([x, x**2]))(points)[..., 0], [[1, 1], [2, 4], [3, 9]])
    assert lambdify(x, sp.Matrix([x, 1]))(points).shape == (3, 2, 1)
    assert lambdify(x, sp.Matrix([x, x**2]))(2).shape == (2, 1)
    assert lambdify(x, sp.Matrix([x, x**2]), batch="first")(points).shape == (3, 2, 1)
    assert lambdify(x, sp.Matrix([x, 1]), batch="last")(points).shape == (2, 1, 3)


def test_an_array_with_a_spare_axis_must_say_which_it_is():
    for expr in (W[0] + W[1], sp.Matrix([W[0], 1])):
        with pytest.raises(ValueError, match=r'batch="last".*W\[0, \.\.\.\], as in SymPy'):
            lambdify(W, expr)(GRID)
    assert_array_equal(lambdify(W, W[0] + W[1], batch="first")(GRID), [3, 9])
    assert_array_equal(lambdify(W, sp.Sum(W[k], (k, 0, N - 1)))(GRID), [6, 15])  # SymPy has no N
    assert lambdify(x, sp.I * x, batch="first")(2) == 2j


@pytest.mark.usefixtures("both_ways")
def test_remainders_are_exact():
    a = np.array([[1e17, -1e17, 1e300, 1, -1, 5.5, 0, 1e-320]]).T
    b = np.array([3, -3, 0.1, 7e-200, np.inf])
    assert_array_equal(lambdify((x, y), sp.Mod(x, y))(a, b), np.mod(a, b))
    f = lambdify(x, (sp.Mod(x**3, 7), sp.frac(x / 3), x - 3 * sp.floor(x / 3)))
    for n in (12, 10**10 + 1, 10**17, int(1e40)):
        assert f(float(n)) == pytest.approx((n**3 % 7, n % 3 / 3, n % 3), abs=1e-13)


def test_an_integer_that_no_double_holds_is_not_rounded():
    f = lambdify((x, y), sp.Mod(x, 3) + (x - y))
    for _ in range(7):
        assert (f(10, 9), f(10**17 + 1, 10**17)) == (2, 3)


def test_a_long_sum_that_cancels():
    f = lambdify((x, N), sp.Sum((-x) ** k / sp.factorial(k), (k, 0, N)))
    assert [f(60, 1999), f(60, 2500)] == pytest.approx([math.exp(-60)] * 2, rel=1e-12, abs=0)
    with pytest.raises(ValueError, match="1,000,000 terms"):
        lambdify((x, N), sp.Sum(sp.sqrt(k + x) - sp.sqrt(k), (k, 1, N)))(1e-60, 2 * 10**6)


@pytest.mark.usefixtures("both_ways")
def test_sides_that_round_to_one_double_are_told_apart():
    f = lambdify(x, [sp.cos(x) < 1, sp.sin(x) < x, 1 + x > 1, sp.sin(x) ** 2 + sp.cos(x) ** 2 >= 1])
    assert_array_equal(f([0, 1e-9, 0.3]), [[False, True, True]] * 3 + [[True] * 3])


def test_a_key_stays_as_it_is_unless_it_is_an_unknown():
    f = lambdify(x, sp.solve(y - 2 * x, y, dict=True))
    assert (f(3), f.backend) == ([{"y": 6}], "numeric")
    assert lambdify(x, {0.5: x, (1, 2): -x, 3: x})(2) == {0.5: 2, (1, 2): -2, 3: 2}


def test_names_are_kept_out_of_sympys_code():
    code = "__import__('math').factorial(4)"
    a, g = sp.Symbol(code), implemented_function(code, np.cbrt)
    f = lambdify((a, sp.Symbol("lambda")), {code: sp.I * a, "root": [g(a)]})
    assert f(8, lambda_=0) == {code: 8j, "root": [2]}
    for expr in (sp.I * a, sp.Function(code)(x), sp.Function("print")(x), sp.I * sp.IndexedBase(code)[0]):
        with pytest.raises(CompileError):
            lambdify(x, expr)


def test_what_sympy_made_says_why_and_pickles():
    f = lambdify(x, sp.I * x)
    assert "not a real number" in f.reason and not hasattr(f, "source")
    assert pickle.loads(pickle.dumps(f))(x=2) == 2j
    assert isinstance(lambdify(x, sp.sqrt(x), "mpmath")(2), mpmath.mpf)
    assert lambdify(x, x * y, {"y": Fraction(1, 3)})(6) == 2
