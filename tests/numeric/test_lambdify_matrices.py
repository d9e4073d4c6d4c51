"""`lambdify` on matrices of symbolic size."""

import numpy as np
import pytest
import scipy.linalg
import sympy as sp
from numpy.linalg import det, inv
from numpy.testing import assert_allclose

from derivations import terms
from numeric import lambdify

n, m, count = sp.symbols("n m N", integer=True, positive=True)
s, t = sp.symbols("s t", real=True)
i, j = sp.symbols("i j", integer=True)
A, B, X = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("B", n, n), sp.MatrixSymbol("X", m, n)
u, v, y = sp.MatrixSymbol("u", n, 1), sp.MatrixSymbol("v", n, 1), sp.MatrixSymbol("y", m, 1)

rng = np.random.default_rng(0)
A_, X_, u_, v_, y_ = (rng.normal(size=shape) for shape in [(3, 3), (5, 3), 3, 3, 5])
B_ = X_.T @ X_

CASES = [
    (sp.Determinant(A), det(A_)),
    (sp.Identity(n) * s + A.T, 2 * np.eye(3) + A_.T),
    (sp.exp(A), scipy.linalg.expm(A_)),
    (A**3 * u, A_ @ A_ @ A_ @ u_),
    (A * B.I * A.T.I, A_ @ inv(B_) @ inv(A_.T)),
    (u.T * A.I, u_ @ inv(A_)),
    ((u - v).T * B.I * (u - v), (u_ - v_) @ inv(B_) @ (u_ - v_)),
    (sp.exp(-(u.T * A.I * v)[0, 0]), np.exp(-u_ @ inv(A_) @ v_)),
    ((X.T * X + s * sp.Identity(n)).I * X.T * y, inv(B_ + 2 * np.eye(3)) @ X_.T @ y_),
    (sp.Trace(A.I * B) + sp.Trace(A * u * v.T), np.trace(inv(A_) @ B_) + v_ @ A_ @ u_),
    (A - B * u * (u.T * B * u).I * v.T, A_ - np.outer(B_ @ u_, v_) / (u_ @ B_ @ u_)),
    (sp.Sum(A[i, i] * u[i, 0], (i, 0, n - 1)) + (A * B)[0, 1], np.diag(A_) @ u_ + (A_ @ B_)[0, 1]),
    (sp.BlockMatrix([[A, u], [X, y]]), np.block([[A_, u_[:, None]], [X_, y_[:, None]]])),
    (sp.HadamardProduct(A, B) - B.I, A_ * B_ - inv(B_)),
    (X.applyfunc(sp.tanh), np.tanh(X_)),
    (X[1:3, :] * u, X_[1:3] @ u_),
]


@pytest.mark.parametrize(("expr", "expected"), CASES, ids=[str(expr) for expr, _ in CASES])
def test_against_numpy(expr, expected):
    result = lambdify((A, B, X, u, v, y, s), expr)(A_, B_, X_, u_, v_, y_, 2)
    assert np.shape(result) == np.shape(expected)
    assert_allclose(result, expected, rtol=1e-11)


def test_a_log_determinant_does_not_overflow_and_nothing_is_inverted():
    f = lambdify((A, u), sp.log(sp.Determinant(A)) + sp.Trace(u.T * A.I * u))
    assert f(1e200 * np.eye(50), np.full(50, 1e100)) == pytest.approx(50 * (200 * np.log(10) + 1), rel=1e-13)
    assert "eye" not in f.source


def test_columns_give_columns_and_leading_axes_are_a_batch():
    f = lambdify((A, u), A.I * u)
    assert_allclose(f(A_, u_[:, None]), inv(A_) @ u_[:, None], strict=True)
    assert_allclose(f(B_, X_), X_ @ inv(B_))
    assert_allclose(f([A_, B_], u_), [inv(A_) @ u_, inv(B_) @ u_])


def test_bad_matrices_are_named():
    f = lambdify((A, u), A.I * u)
    with pytest.raises(ValueError, match="A must have shape"):
        f(X_, u_)
    with pytest.raises(ValueError, match="A is singular"):
        f(np.ones((3, 3)), u_)


def test_a_written_out_matrix_broadcasts():
    f = lambdify((s, t), sp.Matrix([[s * t, 1], [0, s]]))
    assert_allclose(f(2, 3), [[6, 1], [0, 2]])
    assert f(np.ones(4), 3).shape == (4, 2, 2)


def test_sums_over_a_family_of_vectors():
    x, w = terms.Family("x", (n, 1)), terms.Family("w")
    mean = terms.SumOver(x[j], j, 1, count) / count
    gap = sp.MatAdd(x[i], -mean)
    results = (
        mean,
        terms.SumOver(gap * gap.T, i, 1, count) / count,
        terms.SumOver(w[i] * x[i] * x[i].T, i, 1, count),
        terms.SumOver(w[i] * sp.Trace(gap.T * B.I * gap), i, 1, count),
        terms.Column(w[i] / terms.SumOver(w[j], j, 1, count), i, 1, count),
    )
    centred = X_ - X_.mean(axis=0)
    distances = np.vecdot(centred @ inv(B_), centred)
    expected = X_.mean(axis=0), np.cov(X_.T, bias=True), X_.T * y_ @ X_, y_ @ distances, y_ / y_.sum()
    for result, wanted in zip(lambdify((x, w, B), results)(X_, y_, B_), expected, strict=True):
        assert_allclose(result, wanted, rtol=1e-12)


def _expanded_covariances():
    x, w, ones = terms.Family("x", (n, 1)), terms.Family("w"), sp.OneMatrix(m, 1)
    total = lambda body: terms.SumOver(body, i, 1, count)  # noqa: E731
    mean, weighted = total(x[i]) / count, total(w[i] * x[i]) / total(w[i])
    return [
        ([X], X.T * X / m - X.T * ones * ones.T * X / m**2),
        ([X], X.T * (sp.Identity(m) - sp.OneMatrix(m, m) / m) * X / m),
        ([x], total(x[i] * x[i].T) / count - mean * mean.T),
        ([x, w], total(w[i] * x[i] * x[i].T) / total(w[i]) - weighted * weighted.T),
    ]


@pytest.mark.parametrize(("args", "covariance"), _expanded_covariances())
def test_an_expanded_covariance_is_computed_centred(args, covariance):
    data = X_ + 1e12
    result, spread = lambdify(args, (covariance, sp.Trace(covariance)))(*[data, np.full(5, 3.0)][: len(args)])
    assert_allclose(result, expected := np.cov((data - 1e12).T, bias=True), rtol=1e-12)
    assert spread == pytest.approx(np.trace(expected), rel=1e-12)


def test_what_minds_a_shift_is_not_centred():
    almost = X.T * X - X.T * sp.OneMatrix(m, m) * X / (m - 1)
    assert_allclose(lambdify(X, almost)(X_), B_ - np.outer(X_.sum(axis=0), X_.sum(axis=0)) / 4, rtol=1e-12)
