"""The tiled loops against NumPy, at sizes on both sides of each edge of a tile, a panel and a share."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from numeric.runtime import linalg as la

pytestmark = pytest.mark.usefixtures("both_ways")

rng = np.random.default_rng(0)
ORDERS = [0, 1, 3, 4, 7, 8, 9, 12, 16, 23, 24, 25, 49, 200]


def _covariance(n):
    root = rng.normal(size=(n, 3 * n))
    return root @ root.T


@pytest.mark.parametrize("n", ORDERS)
def test_factors_and_solves(n):
    a, centre = _covariance(n), rng.normal(size=n)
    factor, inverse = la.positive_definite(a, "a"), np.linalg.inv(a)
    assert factor.log_determinant == pytest.approx(np.linalg.slogdet(a).logabsdet, rel=1e-13)
    assert_allclose(factor.solve_vector(centre), inverse @ centre, atol=1e-13)
    for count in (0, 1, 9, 24, 130):
        x = rng.normal(size=(count, n))
        assert_allclose(factor.distance(x, centre), np.vecdot((x - centre) @ inverse, x - centre), rtol=1e-12)
        assert_allclose(factor.sandwich(x.T), x @ inverse @ x.T, atol=1e-13)


@pytest.mark.parametrize("n", ORDERS)
def test_scatter(n):
    for count in (0, 1, 97, 1700):
        x, centre = rng.normal(size=(count, n)), rng.normal(size=n)
        result = la.scatter(x, centre)
        assert_allclose(result, (x - centre).T @ (x - centre), atol=1e-10)
        assert_array_equal(result, result.T)


@pytest.mark.parametrize("n", ORDERS[1:])
def test_powers(n):
    a, v = np.linalg.qr(rng.normal(size=(n, n))).Q, rng.normal(size=n)
    for steps in (0, 1, 2, 7, 333):
        assert_allclose(la.apply_power(a, steps, v), np.linalg.matrix_power(a, steps) @ v, atol=1e-11)


def test_one_entry_out_of_place_is_found_wherever_it_is():
    a = _covariance(19)
    for i, j in zip(*np.nonzero(~np.eye(19, dtype=bool)), strict=True):
        changed = a.copy()
        changed[i, j] += 0.01
        with pytest.raises(ValueError, match="not symmetric"):
            la.positive_definite(changed, "a")
