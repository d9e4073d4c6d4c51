"""Which matrices are shown to be positive definite or semidefinite. Both notions include symmetry."""

from __future__ import annotations

from contextlib import suppress
from itertools import combinations
from typing import TYPE_CHECKING, Any

import sympy as sp

from derivations.algebra.forms import NoForm
from derivations.algebra.signs import NONNEGATIVE, POSITIVE, SignSet
from derivations.terms import (
    PositiveDefinite,
    PositiveSemidefinite,
    SumOver,
    Variance,
    component,
    integers,
    is_matrix,
)
from derivations.terms.matrices import SCALAR, factors_of, is_zero, minus, plus, times, transposed
from derivations.theories.matrices import explicit, grids
from derivations.theories.matrices.words import Words

if TYPE_CHECKING:
    from derivations.theories.matrices.equations import Algebra

UNKNOWN, SEMIDEFINITE, DEFINITE = 0, 1, 2


def _level(signs: SignSet) -> int:
    return DEFINITE if signs <= POSITIVE else SEMIDEFINITE if signs <= NONNEGATIVE else UNKNOWN


def definiteness(matrix: Any, algebra: Algebra) -> int:
    key = ("definiteness", matrix)
    if algebra.zeros is not None and key not in algebra.known:
        algebra.known[key] = level = UNKNOWN  # what a question about itself, asked on the way, is told
        matrix = algebra.context.model.unfold(matrix)
        with suppress(NoForm):
            for test in (_by_facts, _as_written, _by_normal_form):
                level = level if level == DEFINITE else max(level, test(matrix, algebra))
            if level == SEMIDEFINITE and algebra.is_stated_invertible(algebra.words(matrix)):
                level = DEFINITE
        algebra.known[key] = level
    return algebra.known[key]


def stated(fact: Any, algebra: Algebra) -> list[tuple[Any, int]]:
    """What a fact makes definite: its subject, the diagonal blocks and their Schur complements."""
    if isinstance(fact, sp.Gt | sp.Ge | sp.Lt | sp.Le) and all(map(is_matrix, fact.args)):
        return [(minus(fact.gts, fact.lts), SEMIDEFINITE if "=" in fact.rel_op else DEFINITE)]
    if not isinstance(fact, PositiveDefinite | PositiveSemidefinite):
        return []
    level = DEFINITE if isinstance(fact, PositiveDefinite) else SEMIDEFINITE
    found, grid = [fact.subject], grids.blocks(fact.subject, algebra)
    if len(grid.rows) > 1 and grid.heights == grid.widths:
        found += [row[at].expr for at, row in enumerate(grid.rows)]
        for k in (0, 1) if len(grid.rows) == 2 and level == DEFINITE else ():
            rows = grid.rows
            found.append(
                algebra.reduced(
                    rows[k][k] - rows[k][1 - k] * algebra.inverse(rows[1 - k][1 - k]) * rows[1 - k][k]
                ).expr
            )
    return [(each, level) for each in found]


def _by_facts(matrix: Any, algebra: Algebra) -> int:
    known = (each for fact in algebra.facts_about(matrix) for each in stated(fact, algebra))
    return max((min(level, _as_multiple(matrix, each, algebra)) for each, level in known), default=UNKNOWN)


def _as_multiple(matrix: Any, other: Any, algebra: Algebra) -> int:
    """The level of the number c, if `matrix` is c times `other`."""
    if matrix == other:
        return DEFINITE
    if not all(map(algebra.context.equal, matrix.shape, other.shape)):
        return UNKNOWN
    mine, theirs = (grids.blocks(each, algebra) for each in (matrix, other))
    if not theirs.flat[0] or mine.flat[0].terms.keys() != theirs.flat[0].terms.keys():
        return UNKNOWN
    top, bottom = (each.flat[0].terms[theirs.flat[0].words[0]] for each in (mine, theirs))
    if top != bottom and not algebra.is_nonzero(bottom):
        return UNKNOWN
    is_multiple = not any((mine - theirs.each(lambda each: each * (top / bottom))).flat)
    return _level(algebra.context.signs.of_form(top / bottom)) if is_multiple else UNKNOWN


def _as_written(matrix: Any, algebra: Algebra) -> int:
    context = algebra.context
    match matrix:
        case sp.Identity():
            return DEFINITE
        case sp.ZeroMatrix() | Variance():
            return SEMIDEFINITE
        case sp.Inverse():  # it is defined, so it is not singular
            return DEFINITE if definiteness(matrix.arg, algebra) else UNKNOWN
        case sp.Transpose() | sp.MatPow():
            return (
                definiteness(matrix.args[0], algebra)
                if all(each.is_Rational for each in matrix.args[1:])
                else UNKNOWN
            )
        case sp.DiagMatrix():
            k = context.fresh("k", matrix)
            return _level(
                context.assuming(*integers(1, matrix.rows).conditions(k)).sign(component(matrix.args[0], k))
            )
        case sp.MatAdd():
            levels = [definiteness(each, algebra) for each in matrix.args]
            return max(levels) if min(levels) else _of_complement(matrix, algebra)
        case SumOver() if not context.conceals(matrix):
            level = definiteness(matrix.body, context.inside(matrix, 0).matrices)
            return min(
                level, DEFINITE if context.sign(matrix.upper - matrix.lower) <= NONNEGATIVE else SEMIDEFINITE
            )
        case sp.MatMul():
            c, factors = factors_of(matrix)
            return min(_level(context.sign(c)), _of_product(factors, algebra))
    return UNKNOWN


def _of_complement(matrix: Any, algebra: Algebra) -> int:
    """A - B S⁻¹ Bᵀ is as definite as S - Bᵀ A⁻¹ B, if A and S are definite: both are Schur complements."""
    for at, term in enumerate(matrix.args):
        c, factors = factors_of(term)
        middle, rest = len(factors) // 2, plus(*matrix.args[:at], *matrix.args[at + 1 :])
        if c != -1 or not middle or len(factors) % 2 == 0 or not isinstance(factors[middle], sp.Inverse):
            continue
        left, centre, right = times(*factors[:middle]), factors[middle].arg, times(*factors[middle + 1 :])
        is_mirrored = algebra.context.equal(transposed(left), right)
        if is_mirrored and definiteness(rest, algebra) == DEFINITE and definiteness(centre, algebra):
            other = algebra.words(minus(centre, times(right, sp.Inverse(rest), left)))
            is_plainer = len(other.terms) < len(algebra.words(centre).terms)
            return definiteness(other.expr, algebra) if is_plainer else UNKNOWN
    return UNKNOWN


def _of_product(factors: list[Any], algebra: Algebra) -> int:
    """Bᵀ C B is as definite as C, if the columns of B are independent."""
    if len(factors) == 1:
        return definiteness(factors[0], algebra)
    outer = algebra.words(factors[-1])
    if algebra.reduced(algebra.transposed(outer)).terms != algebra.words(factors[0]).terms:
        return UNKNOWN
    if factors[0].shape != factors[-1].shape[::-1]:
        return UNKNOWN
    inner = definiteness(sp.MatMul(*factors[1:-1]), algebra) if factors[1:-1] else DEFINITE
    return inner if inner < DEFINITE or _has_full_rank(factors[-1], outer, algebra) else SEMIDEFINITE


def _has_full_rank(matrix: Any, words: Words, algebra: Algebra) -> bool:
    if words.cols == 1 and any(
        isinstance(fact, sp.Ne) and fact.lhs == matrix and is_zero(fact.rhs) for fact in algebra.context.facts
    ):
        return True
    gram = algebra.reduced(algebra.transposed(words) * words)
    return (
        algebra.is_invertible(words)
        or algebra.is_stated_invertible(gram)
        or _by_facts(gram.expr, algebra) == DEFINITE
        or (not gram.letters and algebra.is_invertible(gram))
    )


def _by_normal_form(matrix: Any, algebra: Algebra) -> int:
    grid = grids.blocks(matrix, algebra)
    if any(map(algebra.reduced, (grid - grid.transposed()).flat)):
        return UNKNOWN
    if (rows := grid.scalars) is not None:  # Sylvester's criteria

        def least(choices: Any) -> int:
            minors = (explicit.determinant([[rows[i][j] for j in each] for i in each]) for each in choices)
            return min(_level(algebra.context.signs.of_form(each)) for each in minors)

        sizes = range(1, len(rows) + 1)
        if least(map(range, sizes)) == DEFINITE:
            return DEFINITE
        if len(rows) > explicit.LARGEST_SIZE:
            return UNKNOWN
        return min(
            SEMIDEFINITE, least(each for size in sizes for each in combinations(range(len(rows)), size))
        )
    if len(grid.rows) > 1:
        if grid.is_triangular:
            return min(definiteness(row[at].expr, algebra) for at, row in enumerate(grid.rows))
        if (pivot := grid.pivoted()) is None:
            return UNKNOWN
        return min(definiteness(each.expr, algebra) for each in pivot[1:])
    whole = grid.whole()
    if whole and not algebra.reduced(whole * whole - whole):  # a symmetric projection
        return max(SEMIDEFINITE, definiteness(whole.expr, algebra))
    return definiteness(whole.expr, algebra)


def trace_level(matrix: Any, algebra: Algebra) -> int:
    """The sign of a trace, as a level. Its factors may be turned, and two definite ones suffice."""
    c, factors = factors_of(matrix)
    if len(factors) == 1:
        return definiteness(matrix, algebra) if matrix.shape != SCALAR else _as_written(matrix, algebra)
    levels = [_of_product(factors[at:] + factors[:at], algebra) for at in range(len(factors))]
    for at in range(len(factors)):
        first, *rest = factors[at:] + factors[:at]
        if first.rows == first.cols != 1 and (level := definiteness(first, algebra)):
            levels.append(min(level, definiteness(times(*rest), algebra)))
    return min(_level(algebra.context.sign(c)), max(levels))
