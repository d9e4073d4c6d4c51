"""The normal form of matrices, against exact arithmetic on random ones. The evaluator is the judge's."""

import random

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations.algebra import Context, NoForm
from derivations.tactics import solve
from derivations.tactics.presentation.tidy import tidy
from derivations.terms import (
    SIZES,
    Deriv,
    Family,
    Model,
    Norm,
    PositiveDefinite,
    PositiveSemidefinite,
    SumOver,
    symbols,
    vector,
)
from derivations.terms.matrices import invertible
from numeric.evidence import Undefined, evaluate

n, m, N, i, c, s = symbols("n m N i c s")
one = sp.S.One
A, B, S, Q = (sp.MatrixSymbol(name, n, n) for name in "ABSQ")
D, X, u, v, w = (
    sp.MatrixSymbol("D", m, m),
    sp.MatrixSymbol("X", n, m),
    vector("u", n),
    vector("v", n),
    vector("w", m),
)
x = Family("x", (n, 1))
LETTERS = {(n, n): [A, B, S, Q], (m, m): [D], (n, m): [X], (n, one): [u, v], (m, one): [w]}
SIZED = Model.of(*(fact for size in (n, m, N) for fact in SIZES.conditions(size)))
MODEL = SIZED + Model.of(
    s > 0, PositiveDefinite(S), invertible(B), sp.Eq(sp.MatMul(Q.T, Q), sp.Identity(n), evaluate=False)
)


def matrix(rng, rows, cols, depth):
    """A random term of one shape."""
    kind = (
        rng.choice(["leaf", "sum", "sum", "product", "product", "transpose", "inverse", "scale", "family"])
        if depth
        else "leaf"
    )
    if kind == "sum":
        return sp.MatAdd(matrix(rng, rows, cols, depth - 1), matrix(rng, rows, cols, depth - 1))
    if kind == "inverse" and rows == cols:
        return sp.Inverse(matrix(rng, rows, cols, depth - 1))
    if kind == "transpose":
        return sp.Transpose(matrix(rng, cols, rows, depth - 1))
    if kind == "scale":
        return sp.MatMul(rng.choice([c, s, sp.S(-2)]), matrix(rng, rows, cols, depth - 1))
    if kind == "family" and rows == n:
        return SumOver(sp.MatMul(x[i], x[i].T, matrix(rng, n, cols, 0)), i, 1, N)
    if kind == "leaf":
        turned = [sp.Transpose(each) for each in LETTERS.get((cols, rows), [])]
        return rng.choice(LETTERS.get((rows, cols), []) * 2 + turned + [sp.Identity(rows)] * (rows == cols))
    inner = rng.choice([n, n, m, one])
    return sp.MatMul(matrix(rng, rows, inner, depth - 1), matrix(rng, inner, cols, depth - 1))


def four_blocks(rng):
    return sp.BlockMatrix([[matrix(rng, rows, cols, 1) for cols in (n, m)] for rows in (n, m)])


def term(rng):
    size = rng.choice([n, m])
    return rng.choice(
        [
            lambda: matrix(rng, size, rng.choice([n, m, one]), 3),
            lambda: sp.Trace(matrix(rng, size, size, 3)),
            lambda: sp.Trace(matrix(rng, one, one, 3)),
            lambda: sp.Determinant(matrix(rng, size, size, 3)),
            lambda: Norm(matrix(rng, size, one, 2), 2) ** 2,
            lambda: sp.Inverse(four_blocks(rng)),
            lambda: sp.Determinant(four_blocks(rng)),
        ]
    )()


def point(rng):
    rows, cols = rng.choice([(3, 2), (2, 3), (3, 3)])

    def numbers(height, width):
        return sp.Matrix(height, width, lambda *_: rng.randint(-9, 9))

    root, skew = numbers(rows, rows), numbers(rows, rows)
    skew, identity = skew - skew.T, sp.eye(rows)
    values = {A: numbers(rows, rows), B: numbers(rows, rows) + 30 * identity, S: root * root.T + identity}
    values |= {
        Q: (identity - skew) * (identity + skew).inv() * sp.diag(rng.choice([1, -1]), *[1] * (rows - 1))
    }
    values |= {
        D: numbers(cols, cols),
        X: numbers(rows, cols),
        u: numbers(rows, 1),
        v: numbers(rows, 1),
        w: numbers(cols, 1),
    }
    listed = {name: value.tolist() for name, value in values.items()}
    scalars = {n: rows, m: cols, N: 4, c: rng.choice([-3, 0, 2]), s: sp.Rational(rng.randint(1, 9), 4)}
    return listed | scalars | {x: [numbers(rows, 1).tolist() for _ in range(4)]}


def values(rng, *terms):
    """Their values at one random point, or None if any has none there."""
    at = point(rng)
    try:
        return [evaluate(each, at) for each in terms]
    except Undefined:
        return None


def same(left, right):
    gaps = left - right if left.is_Matrix else [left - right]
    size = max(map(abs, left if left.is_Matrix else [left]))
    return all(abs(each) <= 1e-20 * (1 + size) for each in gaps)


seeds = st.integers(0, 2**32).map(random.Random)


@settings(max_examples=200)
@given(seeds)
def test_the_normal_form_has_the_same_value(rng):
    original = term(rng)
    if found := values(rng, original, Context.of(MODEL).normal(original)):
        assert same(*found), original


@settings(max_examples=60)
@given(seeds)
def test_the_tidy_spelling_has_the_same_value(rng):
    original = term(rng)
    if found := values(rng, original, tidy(original, Context.of(MODEL))):
        assert same(*found), original


@settings(max_examples=60)
@given(seeds)
def test_a_matrix_times_its_inverse_is_found_to_be_the_identity_and_no_other(rng):
    square, context = sp.MatAdd(matrix(rng, n, n, 2), A), Context.of(MODEL)
    if values(rng, sp.Inverse(square)):
        assert context.equal(sp.MatMul(sp.Inverse(square), square), sp.Identity(n)), square
    turned = sp.MatMul(sp.Inverse(square), sp.Transpose(square))
    if (found := values(rng, turned, sp.Identity(n))) and not same(*found):
        assert not context.equal(turned, sp.Identity(n)), square


@settings(max_examples=100)
@given(seeds)
def test_what_is_called_definite_is(rng):
    inner = rng.choice([n, m])
    outer = matrix(rng, inner, n, 1)
    centre = rng.choice(
        [matrix(rng, inner, inner, 1), sp.Identity(inner), *[S, sp.Inverse(S)] * (inner == n)]
    )
    product = sp.MatMul(rng.choice([1, s, c, -1]), sp.Transpose(outer), centre, outer)
    square, context = rng.choice([product, sp.MatAdd(product, matrix(rng, n, n, 0))]), Context.of(MODEL)
    if found := values(rng, square):
        (value,) = found
        if context.holds(PositiveSemidefinite(square)):
            assert value.is_symmetric() and value.is_positive_semidefinite, square
        if context.holds(PositiveDefinite(square)):
            assert value.is_positive_definite, square


def test_definiteness_is_found():
    context = Context.of(MODEL)
    assert context.holds(PositiveDefinite(sp.MatAdd(sp.MatMul(X.T, sp.Inverse(S), X), s * sp.Identity(m))))
    assert context.holds(PositiveDefinite(sp.MatMul(B, S, B.T)))
    assert not context.holds(PositiveDefinite(sp.MatMul(A, S, A.T)))
    assert not context.holds(PositiveSemidefinite(sp.MatMul(S, B, B.T)))


@pytest.mark.parametrize("column", [u, vector("z", 3)])
def test_a_product_of_rank_one_has_no_inverse_to_cancel(column):
    outer, context = sp.MatMul(column, column.T), Context.of(SIZED)
    assert not context.equal(sp.MatMul(sp.Inverse(outer), outer), sp.Identity(column.rows))
    with pytest.raises(NoForm):
        context.form(sp.Trace(sp.Inverse(outer)))


def test_only_square_factors_are_inverted_one_by_one():
    context = Context.of(SIZED)
    projection = sp.MatMul(X, sp.Inverse(sp.MatMul(X.T, X)), X.T)
    assert context.equal(sp.MatMul(projection, X), X)
    assert not context.equal(projection, sp.Identity(n))
    assert context.equal(sp.MatMul(A, sp.Inverse(sp.MatMul(A.T, A)), A.T), sp.Identity(n))


def test_an_inverse_in_one_question_is_not_taken_for_granted_in_the_next():
    context = Context.of(SIZED + Model.of(sp.Eq(sp.MatMul(A, A), A, evaluate=False)))
    assert context.equal(sp.MatMul(A, A, sp.Inverse(A)), sp.Identity(n))
    assert not context.equal(A, sp.Identity(n))


@settings(max_examples=25)
@given(seeds)
def test_a_gradient_is_the_one_that_the_judge_finds(rng):
    square = sp.MatAdd(matrix(rng, n, n, 2), B)
    body = rng.choice([sp.Trace(square), sp.Determinant(square), sp.log(sp.Trace(square) ** 2 + 1)])
    question = Deriv(body, rng.choice([each for each in (A, B, S, X, u, c) if body.has(each)]))
    if values(rng, question) and (found := values(rng, question, solve(question, MODEL).result)):
        assert same(*found), question
