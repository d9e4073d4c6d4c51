"""Modules that release 069d2e2 wrote, from `f.source` and `derive --format python`, still run."""

import math
from pathlib import Path

import pytest
from numpy.testing import assert_allclose


def saved(name):
    exec((Path(__file__).parent / "saved" / f"{name}.py.txt").read_text("utf-8"), module := {})
    return module["f"]


def test_a_sum_over_an_array():
    assert saved("variance")([1e15 + 1, 1e15 + 2, 1e15 + 6]) == pytest.approx(14 / 3)


def test_a_written_out_matrix_keeps_its_axes_last():
    assert_allclose(saved("jacobian")([[0, 1], 5]), [[[0, 1], [1, 2]], [[5, math.e], [1, 2]]])


def test_linear_algebra():
    solution, log_determinant = saved("solve")([[4, 0], [0, 16]], [1, 1])
    assert_allclose([*solution, log_determinant], [1 / 4, 1 / 16, math.log(64)])


def test_functions_of_other_libraries():
    result = saved("special")(2, 1)
    assert_allclose([result["tail"], *result["airy"]], [math.exp(-2), 0.03492413042327438, True])


def test_a_derived_function():
    assert saved("posterior")(a=1, b=2, k=3, n=10) == (4, 9)
