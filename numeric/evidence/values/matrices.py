"""Small matrices of values."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from numeric.evidence.values import graph as g
from numeric.evidence.values.graph import Node, Value, add, mul
from numeric.evidence.values.scalars import EXACT_BITS, ONE, ZERO, whole
from numeric.evidence.values.work import ShapeClash, Undefined, Unevaluable, work

MAX_ROWS = 40  # a vector may have ten times as many


class Matrix:
    def __init__(self, rows: int, columns: int, entries: Sequence[Value]) -> None:
        self.rows, self.columns, self.entries = rows, columns, list(entries)

    @classmethod
    def of(cls, rows: int, columns: int, entry: Callable[[int, int], Value]) -> Matrix:
        work.spend(rows * columns)
        return cls(rows, columns, [entry(i, j) for i in range(rows) for j in range(columns)])

    @classmethod
    def column(cls, entries: Sequence[Value]) -> Matrix:
        return cls(len(entries), 1, entries)

    @classmethod
    def identity(cls, size: int) -> Matrix:
        return cls.of(size, size, lambda i, j: ONE if i == j else ZERO)

    @classmethod
    def from_blocks(cls, blocks: Sequence[Sequence[Matrix]]) -> Matrix:
        lines = []
        for row in blocks:
            if len({block.rows for block in row}) > 1:
                raise ShapeClash("the blocks in a row differ in height")
            lines += [[x for block in row for x in block.row(i)] for i in range(row[0].rows)]
        if len(set(map(len, lines))) != 1:
            raise ShapeClash("the rows of a block matrix differ in width")
        return cls(len(lines), len(lines[0]), [x for line in lines for x in line])

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def described(self) -> str:
        return f"{self.rows} × {self.columns}"

    def __getitem__(self, place: tuple[int, int]) -> Value:
        return self.entries[place[0] * self.columns + place[1]]

    def row(self, i: int) -> list[Value]:
        return self.entries[i * self.columns : (i + 1) * self.columns]

    def map(self, function: Callable[[Value], Value]) -> Matrix:
        work.spend(len(self.entries))
        return Matrix(*self.shape, [function(x) for x in self.entries])

    def zip(self, other: Matrix, function: Callable[[Value, Value], Value]) -> Matrix:
        if self.shape != other.shape:
            raise ShapeClash(f"a {self.described} matrix meets a {other.described} one")
        work.spend(len(self.entries))
        return Matrix(*self.shape, list(map(function, self.entries, other.entries)))

    def transposed(self) -> Matrix:
        work.spend(len(self.entries) // 4)
        step = self.columns
        return Matrix(step, self.rows, [x for j in range(step) for x in self.entries[j::step]])

    def mirrored(self) -> Matrix:
        """The symmetric matrix with the same upper triangle."""
        return Matrix.of(self.size, self.size, lambda i, j: self[min(i, j), max(i, j)])

    def _native(self, exact: bool = True) -> Any:
        """FLINT's form of a matrix of numbers, or None."""
        kinds = set(map(type, self.entries))
        if Node in kinds:
            return None
        work.spend(len(self.entries) * (1 + self.rows // 4))
        if exact and arb not in kinds and max(map(fmpq.height_bits, self.entries)) < EXACT_BITS:
            return fmpq_mat(*self.shape, self.entries)
        return arb_mat(*self.shape, self.entries)

    def __matmul__(self, other: Matrix) -> Matrix:
        if self.columns != other.rows:
            raise ShapeClash(f"a {self.described} matrix is multiplied by a {other.described} one")
        if min(self.rows, other.columns) > 2 * MAX_ROWS:
            raise Unevaluable("a matrix is too large")
        left, right = self._native(), other._native()
        if left is not None and right is not None:
            if type(left) is not type(right):
                left, right = arb_mat(left), arb_mat(right)
            return Matrix(self.rows, other.columns, (left * right).entries())
        work.spend(self.rows * self.columns * other.columns)
        columns = [other.entries[j :: other.columns] for j in range(other.columns)]
        return Matrix.of(self.rows, other.columns, lambda i, j: add(*map(mul, self.row(i), columns[j])))

    @property
    def size(self) -> int:
        if self.rows != self.columns:
            raise Undefined(f"a {self.described} matrix is not square")
        return self.rows

    def trace(self) -> Value:
        return add(*(self[i, i] for i in range(self.size)))

    def _is_diagonal(self) -> bool:
        return all(g.is_zero(x) for k, x in enumerate(self.entries) if k % (self.columns + 1))

    def _adjugate(self) -> tuple[Matrix, Value]:
        """With the determinant, by Faddeev and LeVerrier's recurrence, which needs no pivots."""
        n = self.size
        current = Matrix.identity(n)
        for k in range(1, n):
            current = self @ current
            shift = mul(fmpq(-1, k), current.trace())
            for i in range(n):
                current.entries[i * (n + 1)] = add(current[i, i], shift)
        adjugate = current if n % 2 else current.map(g.neg)
        return adjugate, add(*(mul(self[0, j], adjugate[j, 0]) for j in range(n)))

    def determinant(self) -> Value:
        n = self.size
        if (native := self._native()) is not None:
            return native.det()
        return mul(*(self[i, i] for i in range(n))) if self._is_diagonal() else self._adjugate()[1]

    def inverse(self) -> Matrix:
        n, native = self.size, self._native()
        if native is None and self._is_diagonal():
            return Matrix.of(n, n, lambda i, j: g.power(self[i, i], -1) if i == j else ZERO)
        if native is None:
            adjugate, determinant = self._adjugate()
            scale = g.power(determinant, -1)
            return adjugate.map(lambda x: mul(scale, x))
        try:
            return Matrix(n, n, native.inv().entries())
        except ZeroDivisionError:
            raise (Undefined if type(native) is fmpq_mat else Unevaluable)(
                "a matrix has no inverse"
            ) from None

    def power(self, exponent: Value) -> Matrix:
        count = whole(g.number(exponent))
        if count is None:
            if type(exponent) is not fmpq or exponent.q != 2:
                raise Unevaluable("a matrix is raised to a power that is not whole")
            return self._root().power(2 * exponent)
        base, result = self.inverse() if count < 0 else self, Matrix.identity(self.size)
        if abs(count) > 64 and (native := base._native(exact=False)) is not None:
            base = Matrix(*self.shape, native.entries())
        for bit in bin(abs(count))[2:]:
            result = result @ result @ base if bit == "1" else result @ result
        return result

    def _root(self) -> Matrix:
        """The positive definite square root, by Denman and Beavers' iteration."""
        if g.number(self.is_definite()) is not True:
            raise Unevaluable("only a positive definite matrix has its square root taken")
        root, other = self._native(exact=False), Matrix.identity(self.size)._native(exact=False)
        for _ in range(60):
            work.spend(4 * len(self.entries))
            before, root, other = root, ((root + other.inv()) / 2).mid(), ((other + root.inv()) / 2).mid()
            change = sum(map(abs, (root - before).entries()), arb(0))
            if change < 1e-50 * root.trace():
                error = arb(0, (1e-45 * root.trace()).abs_upper())
                return Matrix(*self.shape, [x + error for x in root.entries()])
        raise Unevaluable("the square root of a matrix was not found")

    def exponential(self) -> Matrix:
        return Matrix(self.size, self.size, self.map(g.number)._native(exact=False).exp().entries())

    def is_symmetric(self) -> bool:
        """Entries that are still formulas, or too close to tell apart, pass."""
        pairs = ((self[i, j], self[j, i]) for i in range(self.size) for j in range(i))
        return not any(type(a) is not Node and type(b) is not Node and a != b for a, b in pairs)

    def is_definite(self) -> Value:
        if not self.is_symmetric():
            return False
        corners = (Matrix.of(k, k, lambda i, j: self[i, j]) for k in range(1, self.size + 1))
        return g.every(*(g.less(ZERO, corner.determinant()) for corner in corners))

    def eigenvalue_signs(self) -> list[Value]:
        """Sums of principal minors. A symmetric matrix is semidefinite just when none is negative."""
        n = self.size
        coefficients = self.map(g.number)._native().charpoly().coeffs()
        return [(-1) ** (n - k) * coefficient for k, coefficient in enumerate(coefficients[:n])]


def as_matrix(value: Value | Matrix) -> Matrix:
    return value if type(value) is Matrix else Matrix(1, 1, [value])


def as_scalar(value: Value | Matrix) -> Value:
    if type(value) is not Matrix:
        return value
    if value.shape != (1, 1):
        raise Unevaluable(f"a {value.described} matrix stands where a number is expected")
    return value.entries[0]


def entries_of(value: Value | Matrix) -> list[Value]:
    return value.entries if type(value) is Matrix else [value]


def shaped_like(model: Value | Matrix, entries: Sequence[Value]) -> Value | Matrix:
    return Matrix(*model.shape, entries) if type(model) is Matrix else entries[0]
