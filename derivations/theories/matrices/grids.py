"""From a matrix term to its normal form: a grid of blocks, each a sum of words.

A matrix that is written out is a grid of 1 x 1 blocks, and most matrices are a single block.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from math import floor
from operator import add, mul
from typing import TYPE_CHECKING, Any

import sympy as sp

from derivations.algebra import normal, sums
from derivations.algebra.forms import ONE, Form, NoForm
from derivations.algebra.signs import NONNEGATIVE
from derivations.terms import (
    Column,
    Covariance,
    Entry,
    Expect,
    PositiveSemidefinite,
    SumOver,
    Variance,
    instance,
    is_infinite,
    is_matrix,
)
from derivations.terms.matrices import cells, extent, from_cells, minus, times, transposed
from derivations.theories.matrices import explicit, invariants
from derivations.theories.matrices.words import Words, gathered, word_expr

if TYPE_CHECKING:
    from derivations.theories.matrices.equations import Algebra

LARGEST_POWER = 64
Sizes = tuple[sp.Expr, ...]


class Grid:
    def __init__(self, rows: list[list[Words]], algebra: Algebra) -> None:
        self.rows, self.algebra = rows, algebra
        self.heights: Sizes = tuple(row[0].rows for row in rows)
        self.widths: Sizes = tuple(each.cols for each in rows[0])
        self.flat = [each for row in rows for each in row]

    @property
    def scalars(self) -> explicit.Rows | None:
        """The entries, if every block is 1 x 1."""
        if set(self.heights + self.widths) != {1}:
            return None
        return [[invariants.trace(each, self.algebra) for each in row] for row in self.rows]

    @property
    def expr(self) -> Any:
        if (scalars := self.scalars) is not None:
            return sp.ImmutableMatrix([[each.expr for each in row] for row in scalars])
        return from_cells(
            [
                [
                    Grid([[each]], self.algebra).expr if each.rows == each.cols == 1 else each.expr
                    for each in row
                ]
                for row in self.rows
            ]
        )

    def whole(self) -> Words:
        """As one block. Unless it is a multiple of the identity, a grid of several becomes a letter."""
        if len(self.flat) == 1:
            return self.flat[0]
        rows, cols = (self.algebra.size(sum(each)) for each in (self.heights, self.widths))
        plain = Words(
            {word: c for word, c in self.flat[0].terms.items() if not word and rows == cols}, rows, cols
        )
        if (split := _split(plain, self.heights, self.widths, self.algebra)) and not any((self - split).flat):
            return plain
        return Words.of(self.algebra.letter(self.expr))

    def each(self, change: Callable[[Words], Words]) -> Grid:
        return Grid([[change(each) for each in row] for row in self.rows], self.algebra)

    def transposed(self) -> Grid:
        return Grid(list(map(list, zip(*self.each(self.algebra.transposed).rows, strict=True))), self.algebra)

    def cut(self, heights: Sizes, widths: Sizes) -> Grid | None:
        if (heights, widths) == (self.heights, self.widths):
            return self
        if (
            len(self.flat) > 1
            and set(heights + widths) == {1}
            and all(each.is_Integer for each in self.heights + self.widths)
        ):
            parts = [
                [_split(each, (sp.S.One,) * each.rows, (sp.S.One,) * each.cols, self.algebra) for each in row]
                for row in self.rows
            ]
            lines = [
                [each for part in row for each in part.rows[at]]
                for row in parts
                for at in range(len(row[0].rows))
            ]
            return Grid(lines, self.algebra)
        return _split(self.flat[0], heights, widths, self.algebra) if len(self.flat) == 1 else None

    def __add__(self, other: Grid) -> Grid:
        finer = max(self, other, key=lambda each: len(each.flat))
        left, right = (each.cut(finer.heights, finer.widths) for each in (self, other))
        if left is None or right is None:
            return Grid([[self.whole() + other.whole()]], self.algebra)
        return Grid([list(map(add, *rows)) for rows in zip(left.rows, right.rows, strict=True)], self.algebra)

    def __sub__(self, other: Grid) -> Grid:
        return self + other.each(Words.__neg__)

    def __mul__(self, other: Grid) -> Grid:
        inner = max(self.widths, other.heights, key=len)
        left = self.cut(self.heights if inner == self.widths else self._across(self.heights, inner), inner)
        right = other.cut(
            inner, other.widths if inner == other.heights else other._across(other.widths, inner)
        )
        if left is None or right is None:
            return Grid([[self.whole() * other.whole()]], self.algebra)
        columns = list(zip(*right.rows, strict=True))
        return Grid(
            [[reduce(add, map(mul, row, each)) for each in columns] for row in left.rows], self.algebra
        )

    def _across(self, sizes: Sizes, inner: Sizes) -> Sizes:
        """How to cut one side of a factor whose other side is cut to `inner`."""
        whole = sp.Add(*sizes)
        if set(inner) == {1} and whole.is_Integer and whole <= explicit.LARGEST_SIZE:
            return (sp.S.One,) * whole
        return inner if whole == sum(inner) else sizes

    def pivoted(self) -> tuple[int, Words, Words] | None:
        """Of four blocks: the place of an invertible diagonal one, its inverse and its Schur complement."""
        algebra, rows = self.algebra, self.rows
        if len(self.heights) == 2 and self.heights == self.widths:
            for k in (0, 1):
                if algebra.is_invertible(rows[k][k]):
                    inverse = algebra.inverse(rows[k][k])
                    return (
                        k,
                        inverse,
                        algebra.reduced(rows[1 - k][1 - k] - rows[1 - k][k] * inverse * rows[k][1 - k]),
                    )
        return None

    @property
    def is_triangular(self) -> bool:
        above = [each for at, row in enumerate(self.rows) for each in row[at + 1 :]]
        below = [each for at, row in enumerate(self.rows) for each in row[:at]]
        return self.heights == self.widths and not (any(above) and any(below))

    def inverse(self) -> Grid:
        algebra, rows = self.algebra, self.rows
        if (scalars := self.scalars) is not None and self.heights == self.widths:
            return Grid([list(map(Words.scalar, row)) for row in explicit.inverse(scalars)], algebra)
        if self.heights == self.widths and not any(
            each for i, row in enumerate(rows) for each in row[:i] + row[i + 1 :]
        ):
            return Grid(
                [[*row[:i], algebra.inverse(row[i]), *row[i + 1 :]] for i, row in enumerate(rows)], algebra
            )
        is_triangular = len(rows) == 2 and self.is_triangular  # then both diagonal blocks have inverses
        pivot = (0, algebra.inverse(rows[0][0]), rows[1][1]) if is_triangular else self.pivoted()
        if pivot is None:
            return Grid([[algebra.inverse(self.whole())]], algebra)
        k, first, schur = pivot
        last, right, left = algebra.inverse(schur), first * rows[k][1 - k], rows[1 - k][k] * first
        found = [[first + right * last * left, -right * last], [-last * left, last]]
        return Grid([row[::-1] for row in found[::-1]] if k else found, algebra)


def _split(matrix: Words, heights: Sizes, widths: Sizes, algebra: Algebra) -> Any:
    """One block cut into several, or None where the parts have no names."""
    if (matrix.rows, matrix.cols) != (algebra.size(sum(heights)), algebra.size(sum(widths))):
        raise NoForm("matrices whose shapes do not fit")

    def part(i: int, j: int) -> Words:
        if matrix.letters:
            return Words.scalar(invariants.element(matrix, sp.S(i), sp.S(j), algebra))
        return Words(matrix.terms if i == j else {}, heights[i], widths[j])

    if set(heights + widths) == {1} if matrix.letters else not matrix or heights == widths:
        return Grid([[part(i, j) for j in range(len(widths))] for i in range(len(heights))], algebra)
    return None


def blocks(term: Any, algebra: Algebra) -> Grid:
    algebra.zeros  # noqa: B018  (reads the facts first)
    if term not in algebra.known:
        algebra.context.spend(2)
        found = _convert(term, algebra)
        grid = found if isinstance(found, Grid) else Grid([[found]], algebra)
        algebra.known[term] = grid.each(algebra.reduced)
    return algebra.known[term]


def _convert(term: Any, algebra: Algebra) -> Grid | Words:
    context = algebra.context
    if not is_matrix(term):
        return Words.scalar(context.form(term))
    if (meaning := context.model.meaning(term)) is not None:
        return blocks(meaning, algebra)
    rows, cols = map(algebra.size, term.shape)
    if (parts := cells(term)) is not None:
        return _joined([[blocks(each, algebra) for each in row] for row in parts], algebra)
    match term:
        case sp.Identity():
            return Words.scalar(ONE, rows)
        case sp.ZeroMatrix():
            return Words({}, rows, cols)
        case sp.OneMatrix():
            ones = [
                Words.scalar(ONE) if n == 1 else Words.of(algebra.letter(sp.OneMatrix(n, 1)))
                for n in (rows, cols)
            ]
            return ones[0] * algebra.transposed(ones[1])
        case sp.MatAdd():
            return reduce(add, (blocks(each, algebra) for each in term.args))
        case sp.MatMul():
            scale = context.form(sp.Mul(*(each for each in term.args if not is_matrix(each))))
            product = reduce(mul, (blocks(each, algebra) for each in term.args if is_matrix(each)))
            return product.each(lambda each: each * scale)
        case sp.Transpose():
            return blocks(term.arg, algebra).transposed()
        case sp.MatPow():
            return _power(blocks(term.base, algebra), context.form(term.exp), algebra)
        case SumOver() | Column() if not context.conceals(term := context.model.unfold(term)):
            count = (
                (context.form(term.upper) - context.form(term.lower) + 1).exponent
                if not any(map(is_infinite, term.outer))
                else None
            )
            if isinstance(count, int) and 0 < count <= explicit.LARGEST_SIZE:
                members = [blocks(instance(term, term.lower + at), algebra) for at in range(count)]
                return (
                    reduce(add, members)
                    if isinstance(term, SumOver)
                    else _joined([[each] for each in members], algebra)
                )
            if isinstance(term, SumOver) and count is not None:
                return _summed(sums.opened(term, context), algebra)
        case Variance() | Covariance() if all(extent(each)[1] == 1 for each in term.args[:-1]):
            u, v, given = term.args[0], term.args[-2], term.given
            means = times(Expect(u, given), transposed(Expect(v, given)))
            return blocks(minus(Expect(times(u, transposed(v)), given), means), algebra)
        case Expect() if isinstance(term.body, sp.Transpose):
            return blocks(Expect(term.body.arg, term.given), algebra).transposed()
    return Words.of(algebra.letter(normal.with_normal_parts(term, context)))


def _joined(parts: list[list[Grid]], algebra: Algebra) -> Grid:
    """A grid of grids as one grid."""
    fits = all(
        each.heights == row[0].heights and each.widths == top.widths
        for row in parts
        for each, top in zip(row, parts[0], strict=True)
    )
    if not fits:
        return Grid([[each.whole() for each in row] for row in parts], algebra)
    return Grid(
        [
            [block for each in row for block in each.rows[at]]
            for row in parts
            for at in range(len(row[0].rows))
        ],
        algebra,
    )


def _power(base: Grid, exponent: Form, algebra: Algebra) -> Grid:
    """The whole part of the exponent is multiplied out, where the rest is nothing, a half or a count."""
    whole, context = floor(exponent.offset), algebra.context
    rest, factors = exponent - whole, []
    if rest:
        matrix = base.whole()
        is_root = rest.number == 0.5 and algebra.context.holds(PositiveSemidefinite(base.expr))
        is_count = context.is_whole(rest) and whole >= 0 and context.signs.of_form(rest) <= NONNEGATIVE
        word = matrix.word or ()
        is_flanked = is_count and len(word) > 2 and word[0].rows == word[0].cols
        if is_flanked and algebra.reduced(Words.of(word[-1], word[0])).word == ():  # (P D P⁻¹)ᵏ is P Dᵏ P⁻¹
            inner = sp.MatPow(word_expr(word[1:-1]), exponent.expr)
            return blocks(sp.MatMul(word[0].expr, inner, word[-1].expr), algebra)
        if not (is_root or is_count):
            whole, rest = 0, exponent
        letter = algebra.letter(sp.MatPow(base.expr, rest.expr))
        power, base = Words.of(letter), Grid([[matrix]], algebra)
        if not letter.zeros and (is_root or is_count):
            letter.zeros = (power * power - matrix if is_root else power * matrix - matrix * power,)
        factors.append(Grid([[power]], algebra))
    if abs(whole) > LARGEST_POWER:
        raise NoForm("too large a power")
    factors += [base.inverse() if whole < 0 else base] * abs(whole)
    identity = Grid([[Words.scalar(ONE, algebra.size(sum(base.heights)))]], algebra)
    return reduce(lambda a, b: (a * b).each(algebra.reduced), factors) if factors else identity


def _summed(term: Any, algebra: Algebra) -> Grid:
    """Whatever does not depend on the index leaves the sum, to the left or to the right."""
    context, index = algebra.context, term.variable
    lower, upper = context.form(term.lower), context.form(term.upper)
    if (
        upper.number is None
        and upper.offset in (1, 2, 3)
        and context.holds(sp.Ge(upper.expr, lower.expr, evaluate=False))
    ):
        rest = SumOver(term.body, index, lower.expr, (upper - 1).expr)
        return blocks(rest, algebra) + blocks(instance(term, upper.expr), algebra)

    is_short = upper.number is None and upper.offset == -1 and isinstance(term.body, Entry)
    if is_short and context.holds(sp.Ge(upper.expr + 1, lower.expr, evaluate=False)):
        longer = SumOver(term.body, index, lower.expr, upper.expr + 1)
        return blocks(longer, algebra) - blocks(instance(term, upper.expr + 1), algebra)

    def total(body: Words) -> Words:
        pairs = []
        for word, c in body.terms.items():
            varying = [at for at, each in enumerate(word) if index in each.expr.free_symbols]
            if not varying:
                pairs.append((word, context.form(term.with_body(c.expr))))
                continue
            start, end = varying[0], varying[-1] + 1
            for constant, moving in sums.separated(c, index):
                inner = SumOver(word_expr(word[start:end], moving.expr), index, lower.expr, upper.expr)
                pairs.append(((*word[:start], algebra.letter(sums.closed(inner)), *word[end:]), constant))
        return body.like(gathered(pairs))

    return Grid(blocks(term.body, context.inside(term, 0).matrices).each(total).rows, algebra)
