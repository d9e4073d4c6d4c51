"""What the scalar algebra asks about matrices: normal forms, equality and signs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from typing import TYPE_CHECKING, Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.algebra import functions
from derivations.algebra.forms import Form, NoForm, as_form, total
from derivations.algebra.signs import ANY, NONNEGATIVE, NONZERO, POSITIVE, SignSet
from derivations.terms import (
    Binder,
    Column,
    Conditional,
    Deriv,
    Norm,
    Operator,
    PositiveDefinite,
    SumOver,
    bottom_up,
    children,
    contains,
    integers,
    is_infinite,
    is_matrix,
    subterms,
    with_children,
)
from derivations.terms.matrices import as_matrix, factors_of, invertible
from derivations.theories.matrices import definite, explicit, invariants
from derivations.theories.matrices.equations import Algebra as Algebra
from derivations.theories.matrices.grids import blocks
from derivations.theories.matrices.words import Words

if TYPE_CHECKING:
    from derivations.algebra.context import Context

MOST_CASES = 2  # coefficients for which zero and nonzero are tried in turn
_LARGEST_SPELLED = {sp.Determinant: 4, sp.MatPow: 3, sp.Inverse: 2}  # in entries that are all unknown
_SIGNS = (ANY, NONNEGATIVE, POSITIVE)


def scalar_form(term: Any, context: Context) -> Form:
    """The form of a trace, a determinant, an element or a norm."""
    algebra = context.matrices
    grid = blocks(term.args[0], algebra)
    if isinstance(term, sp.Determinant):
        return invariants.determinant(grid, algebra)
    if isinstance(term, sp.Trace):
        diagonal = (
            [row[at] for at, row in enumerate(grid.rows)] if grid.heights == grid.widths else [grid.whole()]
        )
        return total(invariants.trace(each, algebra) for each in diagonal)
    if isinstance(term, MatrixElement):
        i, j = map(context.normal, term.args[1:])
        if i.is_Integer and j.is_Integer and min(i, j) >= 0 and (rows := grid.scalars) is not None:
            return rows[i][j]
        return invariants.element(grid.whole(), i, j, algebra)
    if term.order == 2:
        squares = total(invariants.trace(algebra.transposed(each) * each, algebra) for each in grid.flat)
        if len(squares.terms) > 1:  # multiplied out, it is no longer plainly a sum of squares
            context.signs.add(squares, NONNEGATIVE)
        return functions.power(squares, as_form(1) / 2, context)
    return context.atom(Norm(grid.expr, term.order))


def scalar_signs(term: Any, context: Context) -> SignSet:
    """The signs that a trace or a determinant can take."""
    algebra, matrix = context.matrices, context.model.unfold(term.arg)
    with suppress(NoForm):
        if isinstance(term, sp.Trace):
            return _SIGNS[definite.trace_level(matrix, algebra)]
        signs = _SIGNS[definite.definiteness(matrix, algebra)]
        return signs & NONZERO if algebra.is_invertible(algebra.words(matrix)) else signs
    return ANY


def scalar_facts(fact: Any, context: Context) -> list[sp.Basic] | None:
    """What a fact about a matrix says of scalars, beyond what `scalar_signs` finds. None for other facts."""
    is_invertible = isinstance(fact, sp.Ne) and isinstance(fact.lhs, sp.Determinant) and fact.rhs == 0
    if not (is_invertible or isinstance(fact, PositiveDefinite)):
        return None
    if not contains(context.model.unfold(fact), sp.MatrixBase, sp.BlockMatrix):
        c, factors = factors_of(fact.args[0])
        return [sp.Gt(c, 0, evaluate=False)] if [type(each) for each in factors] == [sp.Identity] else []
    if is_invertible:
        return None
    algebra = context.matrices
    if (rows := blocks(fact.subject, algebra).scalars) is not None:
        minors = (
            explicit.determinant([row[:size] for row in rows[:size]]) for size in range(2, len(rows) + 1)
        )
        values = [each.expr for each in (*(row[at] for at, row in enumerate(rows)), *minors)]
        for i, j in combinations(range(len(rows)), 2):  # a correlation lies between -1 and 1
            if (scale := sp.sqrt((rows[i][i] * rows[j][j]).expr)).is_Rational:
                values += [scale - rows[i][j].expr, scale + rows[i][j].expr]
    else:
        values = [sp.Trace(each) for each, _ in definite.stated(fact, algebra) if each.rows == 1]
    return [sp.Gt(each, 0, evaluate=False) for each in values]


def normal(matrix: Any, context: Context) -> Any:
    try:
        return as_matrix(blocks(matrix, context.matrices).expr)
    except NoForm:
        return matrix


def is_definite(matrix: Any, strictly: bool, context: Context) -> bool:
    level = definite.DEFINITE if strictly else definite.SEMIDEFINITE
    return definite.definiteness(as_matrix(matrix), context.matrices) >= level


def where_defined(term: Any) -> Iterator[sp.Basic]:
    """That the inverses and quotients in a term exist, for those that are sure to be evaluated."""
    if (
        isinstance(term, sp.MatPow | sp.Pow)
        and term.exp.is_Rational
        and term.exp < 0
        and term.base.free_symbols
    ):
        yield invertible(term.base)
    if isinstance(term, Norm) or not isinstance(term, Operator | sp.Piecewise):
        for part in children(term):
            yield from where_defined(part)


def equal(left: Any, right: Any, context: Context) -> bool:
    """Whether two terms with matrices in them are shown equal wherever both are defined."""
    if is_matrix(left) != is_matrix(right) or (
        is_matrix(left) and not all(map(context.equal, left.shape, right.shape))
    ):
        return False
    if is_matrix(left) and _is_same(left, right, context):
        return True
    both = context.model.unfold(sp.Tuple(left, right))
    # With all the inverses of both sides among the facts, the two are rewritten by the same rules.
    facts = list(where_defined(both))
    defined = context.assuming(*facts) if any(each.has(sp.Determinant) for each in facts) else context
    left, right = both
    if _in_each_case(left, right, defined, MOST_CASES) or _by_entries(left, right, defined):
        return True
    is_inverse_of_sum = any(each.has(SumOver) for each in both.atoms(sp.Inverse))
    return is_inverse_of_sum and _is_same(
        bottom_up(left, _sum_inside), bottom_up(right, _sum_inside), defined
    )


def _sum_inside(term: Any) -> Any:
    """Σ xᵀAx as tr(A Σ xxᵀ), where A can meet the sum that it inverts."""
    if (
        not isinstance(term, SumOver)
        or not isinstance(term.body, sp.Trace)
        or any(map(is_infinite, term.outer))
    ):
        return term
    c, (first, *rest) = factors_of(term.body.arg)
    return sp.Trace(term.with_body(sp.MatMul(c, *rest, first)))


def _is_same(left: Any, right: Any, context: Context) -> bool:
    if not is_matrix(left):
        return not context.form(left) - context.form(right)
    algebra = context.matrices
    gaps = (blocks(left, algebra) - blocks(right, algebra)).each(algebra.reduced).flat
    return not any(gap and _under_sums(gap, context) for gap in gaps)


def _under_sums(gap: Words, context: Context) -> Words:
    """(Σ x xᵀ) w and Σ (xᵀ w) x only look alike once w is inside the sum."""
    algebra, result = context.matrices, gap.like({})
    for word, c in gap.terms.items():
        summed = invariants.under_sum(word, algebra)
        result += gap.like({word: c}) if summed is None else algebra.words(summed) * c
    return result


def _in_each_case(left: Any, right: Any, context: Context, cases: int) -> bool:
    if _is_same(left, right, context):
        return True
    doubtful = context.matrices.rewriter().doubtful
    if not cases or not doubtful:
        return False
    tests = (kind(doubtful[0].expr, 0, evaluate=False) for kind in (sp.Ne, sp.Eq))
    return all(_in_each_case(left, right, context.assuming(each), cases - 1) for each in tests)


def _by_entries(left: Any, right: Any, context: Context) -> bool:
    """Compare one entry with another, where entries are spoken of or the size is a small number."""
    parts = list(subterms(sp.Tuple(left, right)))
    entrywise = (MatrixElement, Column, sp.HadamardProduct, sp.DiagMatrix)
    if not any(
        isinstance(each, entrywise) or _is_small(each) or (isinstance(each, Norm) and each.order == 1)
        for each in parts
    ):
        return False
    left, right = (_spelled_out(context.normal(each), context) for each in (left, right))
    if not is_matrix(left):
        return _is_same(left, right, context)
    if _is_small(left):
        return _is_same(_entries(left), _entries(right), context)
    place: list[sp.Expr] = []
    for name, size in zip("ij", left.shape, strict=True):
        place.append(sp.S.One if size == 1 else context.fresh(name, left, right, *place))
        context = context.assuming(*integers(1, size).conditions(place[-1]))
    left, right = (MatrixElement(each, place[0] - 1, place[1] - 1) for each in (left, right))
    return _is_same(left, right, context)


def _is_small(term: Any, largest: int = explicit.LARGEST_SIZE) -> bool:
    return is_matrix(term) and all(sp.S(n).is_Integer and n <= largest for n in term.shape)


def _entries(matrix: Any) -> Any:
    return sp.ImmutableMatrix(*matrix.shape, lambda i, j: MatrixElement(matrix, i, j))


def _spelled_out(term: Any, context: Context) -> Any:
    """The same term, with its traces, norms, determinants and inverses in terms of entries."""
    if (
        not children(term)
        or isinstance(term, Conditional | Deriv)
        or (isinstance(term, Binder) and context.conceals(term))
    ):
        return term
    term = with_children(term, [_spelled_out(each, context) for each in children(term)])
    if isinstance(term, sp.Determinant | sp.MatPow) and _is_small(term.args[0], _LARGEST_SPELLED[type(term)]):
        return term.func(_entries(term.args[0]), *term.args[1:])
    if not isinstance(term, sp.Trace) and not (isinstance(term, Norm) and term.order == 1):
        return term
    matrix, i = term.args[0], context.fresh("i", term)
    j = context.fresh("j", term, i)
    if isinstance(term, Norm):
        entry = sp.Abs(MatrixElement(matrix, i - 1, j - 1), evaluate=False)
    else:  # the last factor stays apart, or a 1 x 1 product would be a trace again
        c, (*first, matrix) = factors_of(matrix)
        rest = sp.MatMul(*first) if first else sp.Identity(matrix.rows)
        entry = c * MatrixElement(rest, j - 1, i - 1) * MatrixElement(matrix, i - 1, j - 1)
    return SumOver(SumOver(entry, j, 1, matrix.cols), i, 1, matrix.rows)
