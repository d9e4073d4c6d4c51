"""The scalars made from words: traces, elements and determinants."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.algebra import functions
from derivations.algebra.forms import ONE, ZERO, Form, Radical, from_base, product, total
from derivations.terms import Column, SumOver, component, instance, is_infinite, product_of
from derivations.theories.matrices import explicit
from derivations.theories.matrices.words import Letter, Word, Words, order, pieces, spelling, word_expr

if TYPE_CHECKING:
    from derivations.theories.matrices.equations import Algebra
    from derivations.theories.matrices.grids import Grid

MOST_SPELLINGS = 40  # of one determinant


def trace(matrix: Words, algebra: Algebra) -> Form:
    return total(
        c * (trace_of_word(word, algebra) if word else algebra.context.form(matrix.rows))
        for word, c in matrix.terms.items()
    )


def rotations(word: Word, algebra: Algebra) -> list[Word]:
    """The words with the same trace, the chosen one first. A 1 x 1 product stays one."""
    both = filter(None, (word, algebra.transposed(Words.of(*word)).word))
    turned = [each[at:] + each[:at] for each in both for at in range(len(each))]
    return sorted(turned, key=lambda each: (each[0].rows != 1, order(each)))


def trace_of_word(word: Word, algebra: Algebra) -> Form:
    if word not in algebra.known:
        algebra.known[word] = _trace_of_word(word, algebra)
    return algebra.known[word]


def _trace_of_word(word: Word, algebra: Algebra) -> Form:
    context, turned = algebra.context, rotations(word, algebra)
    chosen, rewriter = turned[0], algebra.rewriter(Words.of(*word))
    if len(parts := pieces(chosen, sp.S.One)) > 1:
        return product(trace_of_word(each, algebra) for each in parts)
    least = min(map(order, turned))
    for each in turned:
        if rewriter.step(each) is not None:
            smaller = rewriter.reduced({each: ONE})
            if len(smaller) == 1 and any(smaller.get(same) == -ONE for same in turned):
                return ZERO  # it is minus itself
            if all(not new or min(map(order, rotations(new, algebra))) < least for new in smaller):
                return trace(Words(smaller, each[0].rows, each[0].rows), algebra)
    if (summed := under_sum(chosen, algebra)) is not None:
        return context.form(summed.with_body(sp.Trace(summed.body)))
    if len(chosen) == 2 and all(map(_is_ones, chosen)):
        return context.form(chosen[0].cols)
    return context.atom(sp.Trace(word_expr(chosen)))


def _is_ones(letter: Letter) -> bool:
    return isinstance(letter.expr.arg if isinstance(letter.expr, sp.Transpose) else letter.expr, sp.OneMatrix)


def under_sum(word: Word, algebra: Algebra) -> Any:
    """A word as a finite sum, if one of its letters is one."""
    for at, letter in enumerate(word):
        inner = letter.expr
        if (
            isinstance(inner, SumOver)
            and not any(map(is_infinite, inner.outer))
            and not algebra.context.conceals(inner)
        ):
            k = algebra.context.fresh("k", *(each.expr for each in word))
            factors = [instance(inner, k) if place == at else each.expr for place, each in enumerate(word)]
            return SumOver(sp.MatMul(*factors), k, *inner.outer)
    return None


def element(matrix: Words, i: sp.Expr, j: sp.Expr, algebra: Algebra) -> Form:
    """The entry in row i and column j, both counted from 0."""
    return total(c * _element(word, i, j, algebra) for word, c in matrix.terms.items())


def _element(word: Word, i: sp.Expr, j: sp.Expr, algebra: Algebra) -> Form:
    context = algebra.context
    if not word:
        return context.form(sp.KroneckerDelta(i + 1, j + 1))
    if len(word) > 1:
        k = context.fresh("k", i, j, *(each.expr for each in word))
        body = MatrixElement(word[0].expr, i, k - 1) * MatrixElement(word_expr(word[1:]), k - 1, j)
        return context.form(SumOver(body, k, 1, word[0].cols))
    match expr := word[0].expr:
        case sp.Transpose():
            return context.form(MatrixElement(expr.arg, j, i))
        case sp.OneMatrix():
            return ONE
        case Column():
            return context.form(component(expr, i + 1))
        case sp.HadamardProduct():
            return product(context.form(MatrixElement(each, i, j)) for each in expr.args)
        case sp.Inverse() if isinstance(expr.arg, sp.DiagMatrix):
            return context.form(sp.KroneckerDelta(i + 1, j + 1) / component(expr.arg.args[0], i + 1))
        case sp.DiagMatrix():
            return context.form(sp.KroneckerDelta(i + 1, j + 1) * component(expr.args[0], i + 1))
    if (summed := under_sum(word, algebra)) is not None:
        k = context.fresh("k", summed, i, j)
        return context.form(SumOver(MatrixElement(instance(summed, k), i, j), k, *summed.outer))
    place = [context.normal(i), context.normal(j)]
    is_symmetric = algebra.transposed(Words.of(*word)).word == word
    entry = MatrixElement(expr, *(sorted(place, key=spelling) if is_symmetric else place))
    return context.atom(entry) if isinstance(entry, MatrixElement) else context.form(entry)


def determinant(grid: Grid, algebra: Algebra) -> Form:
    if (scalars := grid.scalars) is not None:
        return explicit.determinant(scalars)
    if grid.is_triangular:
        return product(_determinant(row[at], algebra) for at, row in enumerate(grid.rows))
    if (pivot := grid.pivoted()) is not None:
        k, _, schur = pivot
        return _determinant(grid.rows[k][k], algebra) * _determinant(schur, algebra)
    return _determinant(grid.whole(), algebra)


def _raised(c: Form, size: sp.Expr, algebra: Algebra) -> Form:
    return ONE if c == ONE else functions.power(c, algebra.context.form(size), algebra.context)


def _determinant(matrix: Words, algebra: Algebra) -> Form:
    """Among the sums whose determinants are known multiples of this one, the shortest is the atom."""
    context, size = algebra.context, matrix.rows
    if size == 1 or not matrix:
        return trace(matrix, algebra)
    if len(matrix.terms) == 1:
        ((word, c),) = matrix.terms.items()
        return _raised(c, size, algebra) * product(_of_factor(each, algebra) for each in pieces(word, size))
    found = [_monic(matrix, algebra)]
    for scale, each in found:
        if len(each.terms) < 2 or each.rows == 1:
            return scale * _determinant(each, algebra)
        for factor, moved in _moves(each, algebra) if len(found) < MOST_SPELLINGS else ():
            if _length(moved) <= _length(matrix) + 2:
                lead, moved = _monic(moved, algebra)
                if all(moved.terms != seen.terms for _, seen in found):
                    found.append((scale * factor() * lead, moved))
    scale, shortest = min(
        found, key=lambda each: (_length(each[1]), [order(word) for word in each[1].words[::-1]])
    )
    return scale * context.atom(sp.Determinant(shortest.expr))


def _length(matrix: Words) -> int:
    return sum(map(len, matrix.terms))


def _monic(matrix: Words, algebra: Algebra) -> tuple[Form, Words]:
    coefficients = (matrix.terms[word] for word in reversed(matrix.words))
    lead = next((c for c in coefficients if algebra.context.signs.of_form(c) == {1}), ONE)
    return _raised(lead, matrix.rows, algebra), matrix * lead**-1


def _moves(matrix: Words, algebra: Algebra) -> Iterator[tuple[Any, Words]]:
    """Matrices, each with the factor that turns its determinant into this one, as a thunk."""
    yield lambda: ONE, algebra.transposed(matrix)
    words = [word for word in matrix.words if word]
    for side in (0, -1):
        ends = list(dict.fromkeys(word[side] for word in words))
        for letter in ends:
            if algebra.is_invertible(factor := Words.of(letter)):
                moved = matrix * algebra.inverse(factor) if side else algebra.inverse(factor) * matrix
                yield lambda letter=letter: _of_factor((letter,), algebra), algebra.reduced(moved)
        if len(ends) == 1 and algebra.is_nonzero(c := matrix.terms.get((), ZERO)):
            # Sylvester: det(cI + XY) = c^(n - m) det(cI + YX).
            size = ends[0].rows if side else ends[0].cols
            turned = {
                (word[-1:] + word[:-1] if side else word[1:] + word[:1]): k
                for word, k in matrix.terms.items()
            }
            yield (
                lambda c=c, size=size: _raised(c, matrix.rows - size, algebra),
                algebra.reduced(Words(turned, size, size)),
            )


def _of_factor(word: Word, algebra: Algebra) -> Form:
    """The determinant of a square word that has no square factors."""
    matrix = Words.of(*word)
    if matrix.letter and (inverted := word[0].inverts):
        return _determinant(inverted, algebra) ** -1
    if matrix.letter and isinstance(power := word[0].expr, sp.MatPow) and word[0].zeros:
        return algebra.context.form(sp.Determinant(power.base) ** power.exp)
    if matrix.letter and isinstance(diagonal := word[0].expr, sp.DiagMatrix):
        return algebra.context.form(product_of(lambda each: each, diagonal.args[0]))
    if any(algebra.context.sign(matrix.rows - each.rows) == {1} for each in word[1:]):
        return ZERO
    chosen = min(filter(None, (word, algebra.transposed(matrix).word)), key=order)
    atom = sp.Determinant(word_expr(chosen))
    gram = algebra.reduced(algebra.transposed(matrix) * matrix).terms
    if gram == {(): ONE}:  # an orthogonal matrix
        return from_base(Radical(atom, ONE))
    return algebra.context.atom(atom)
