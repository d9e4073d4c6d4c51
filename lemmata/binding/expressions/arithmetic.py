"""Sums, products and powers built as they are written, with the shapes of matrices checked or inferred."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import sympy as sp
from sympy import S

from derivations import terms as t
from derivations.terms import Entry, LimitOf, Shape, fresh_index, is_matrix, shape_of
from lemmata.binding.scope import Scope
from lemmata.binding.shapes import is_unknown
from lemmata.syntax import customs
from lemmata.syntax.tree import Node


def key_of_term(term: Any) -> str:
    if isinstance(term, Entry):
        return term.family.name + "[]"
    return term.name.rstrip("@") if isinstance(term, sp.Symbol | sp.MatrixSymbol) else ""


def is_capital(key: str) -> bool:
    return key[:1].isupper() and (
        not key[1:2].islower() or key.startswith(customs.MATRIX.listed) or key[1] in "bhtvp"
    )


def is_open(scope: Scope, key: str) -> bool:
    """Whether nothing has been said about the shape of a name."""
    symbols = scope.symbols
    return (
        bool(key) and key not in scope.shapes.of and key not in symbols.defined and key not in symbols.sizes
    )


def guess_shape(scope: Scope, key: str) -> None:
    """A capital is taken for a matrix and any other letter for a vector."""
    rows = scope.shapes.unknown(key, 0)
    scope.shapes.set(key, (rows, scope.shapes.unknown(key, 1) if is_capital(key) else S.One))
    scope.shapes.guessed.add(key)


def widened(scope: Scope, term: Any, shape: Shape, guess: bool = True) -> Any:
    """A term that stands where this shape is needed: 0 takes it, and so does an undeclared last factor."""
    if is_matrix(term):
        return term
    if term == 0:
        return sp.ZeroMatrix(*shape)
    parts = [term]
    while parts:
        part = parts.pop()
        if isinstance(part, sp.Add):
            parts += part.args
        elif isinstance(part, sp.Mul):
            parts += [each for each in part.args if not (each.is_Pow and key_of_term(each.base).islower())][
                -1:
            ]
        elif isinstance(part, sp.Pow) and part.exp == -1:
            parts.append(part.base)
        elif is_open(scope, key := key_of_term(part)):
            scope.shapes.set(key, shape if part is term else (scope.shapes.unknown(key, 0), shape[1]))
            scope.shapes.guessed.update([key] * guess)
            scope.shapes.stale = True
    return term


def scalar_if_single(term: Any) -> Any:
    if shape_of(term) != (1, 1):
        return term
    return term[0, 0] if isinstance(term, sp.MatrixBase) else sp.Trace(term)


def alike(scope: Scope, node: Node, action: str, terms: Sequence[Any]) -> list[Any]:
    """Terms that must have one shape."""
    shape = next(filter(None, map(shape_of, terms)), None)
    if shape is None:
        return list(terms)
    terms = [widened(scope, term, shape) for term in terms]
    for term in terms:
        if not scope.same_shape(shape, shape_of(term)):
            raise scope.mismatch(node, action, *dict.fromkeys(map(shape_of, terms)))
    return terms


def added(scope: Scope, node: Node, terms: Sequence[Any]) -> Any:
    terms = alike(scope, node, "add", terms)
    if len(terms) == 1:
        return terms[0]
    return sp.MatAdd(*terms) if is_matrix(terms[0]) else sp.Add(*terms, evaluate=False)


def negated(term: Any) -> Any:
    if term.is_Number:
        return -term
    if is_matrix(term):
        return sp.MatMul(S.NegativeOne, *(term.args if isinstance(term, sp.MatMul) else [term]))
    return sp.Mul(S.NegativeOne, *(term.args if isinstance(term, sp.Mul) else [term]), evaluate=False)


def times(*scalars: Any) -> Any:
    return sp.Mul(*scalars, evaluate=False)


def minus(first: Any, second: Any) -> Any:
    return (sp.MatAdd if is_matrix(first) else sp.Add)(first, negated(second), evaluate=False)


def raised(base: Any, exponent: Any) -> Any:
    return sp.exp(exponent, evaluate=False) if base is S.Exp1 else sp.Pow(base, exponent, evaluate=False)


def multiplied(scope: Scope, node: Node, factors: Sequence[Any]) -> Any:
    if not any(map(is_matrix, factors)):
        return times(*factors)
    factors = _with_factors_widened(scope, factors)
    matrices = [each for each in factors if is_matrix(each)]
    if any((a.shape[1] == 1) != (b.shape[0] == 1) for a, b in zip(matrices, matrices[1:], strict=False)):
        factors = _with_inner_products(scope, node, factors)
    return _chain(scope, node, factors)


def _chain(scope: Scope, node: Node, factors: Sequence[Any]) -> Any:
    matrices = [each for each in factors if is_matrix(each)]
    for left, right in zip(matrices, matrices[1:], strict=False):
        if not scope.agree(left.shape[1], right.shape[0]):
            raise scope.mismatch(node, "multiply", left.shape, right.shape)
    if len(factors) == 1 or not matrices:
        return times(*factors)
    if (matrices[0].shape[0], matrices[-1].shape[1]) == (1, 1):
        return times(*(each for each in factors if not is_matrix(each)), sp.Trace(sp.MatMul(*matrices)))
    return sp.MatMul(*factors)


def _with_inner_products(scope: Scope, node: Node, factors: Sequence[Any]) -> list[Any]:
    """The factors, with each run from a row to a column turned into the scalar that it is."""
    done: list[Any] = []
    for factor in factors:
        done.append(factor)
        rows = [at for at, each in enumerate(done) if is_matrix(each) and each.shape[0] == 1]
        if rows and is_matrix(factor) and factor.shape[1] == 1:
            done[rows[-1] :] = [_chain(scope, node, done[rows[-1] :])]
    return done


def _with_factors_widened(scope: Scope, factors: Sequence[Any]) -> list[Any]:
    """Scalars are written first, so an undeclared letter among or after matrices is no scalar."""
    marks_matrices = any("bold" in key and is_capital(key) for key in scope.shapes.of)
    before: Any = None
    found = list(factors)
    for at, factor in enumerate(factors):
        key = key_of_term(factor.base if factor.is_Pow and factor.exp == -1 else factor)
        if is_matrix(factor):
            before = factor
        elif is_open(scope, key) and not marks_matrices and key[0] != "N":
            follows = (
                before is not None and before.shape[1] != 1 and at == len(factors) - 1 and not factor.is_Pow
            )
            is_likely = scope.shapes.scalars_lead or bool(scope.shapes.guessed)
            if is_capital(key) or follows and (before.shape[0] == 1 or is_likely):
                guess_shape(scope, key)
                scope.shapes.stale = True
                if follows and factor.is_Symbol and not is_capital(key):  # lest the product's shape mislead
                    found[at] = sp.MatrixSymbol(factor.name, *scope.shapes.get(key) or (1, 1))
    return found


def divided(scope: Scope, node: Node, above: Any, below: Any) -> Any:
    if is_matrix(below):
        if not any(map(is_unknown, below.shape)) or not scope.same_shape(below.shape, None):
            raise node.unreadable("a scalar to divide by; write ^{-1} for the inverse of a matrix")
        return above
    if above.is_Integer and below.is_Integer and below > 1 and sp.igcd(above, below) == 1:
        return sp.Rational(above, below)
    reciprocal = sp.Pow(below, -1, evaluate=False)
    if is_matrix(above):
        return sp.MatMul(reciprocal, above)
    return reciprocal if above is S.One else times(above, reciprocal)


def square(scope: Scope, node: Node, matrix: Any, action: str) -> Any:
    if not scope.agree(*matrix.shape):
        raise scope.mismatch(node, action, matrix.shape)
    return matrix


def power(scope: Scope, node: Node, base: Any, exponent: Any) -> Any:
    if scope.is_entrywise and is_matrix(base) != is_matrix(exponent):
        vector = column(scope, node, base if is_matrix(base) else exponent)
        return t.vector_of(lambda x: raised(x, exponent) if vector is base else raised(base, x), vector)
    if base is S.Exp1 and is_matrix(exponent) and not scope.shapes.guessed and 1 not in exponent.shape:
        return matrix_exponential(square(scope, node, exponent, "take the exponential of"))
    exponent = scalar(scope, node, exponent)
    if not is_matrix(base):
        return raised(base, exponent)
    if exponent == -1:
        return sp.Inverse(square(scope, node, base, "invert"))
    if 1 in base.shape:
        raise node.unreadable(r"a square matrix to raise to a power; write \|x\|^2 for a squared length")
    return sp.MatPow(square(scope, node, base, "take a power of"), exponent)


def matrix_exponential(matrix: Any) -> Any:
    k = fresh_index(matrix)
    step = sp.MatAdd(sp.Identity(matrix.shape[0]), sp.MatMul(1 / k, matrix))
    return LimitOf(sp.MatPow(step, k), k, S.Infinity, 0)


def transposed(term: Any) -> Any:
    return sp.Transpose(term) if is_matrix(term) else term


def scalar(scope: Scope, node: Node, term: Any) -> Any:
    if is_matrix(term) and not scope.same_shape(term.shape, None):
        raise node.unreadable("a scalar here, not a vector or matrix")
    return term if not is_matrix(term) else S.One  # a stand-in: the next pass reads it as a scalar


def column(scope: Scope, node: Node, term: Any) -> Any:
    if is_matrix(term) and not scope.agree(term.shape[1], S.One):
        raise node.unreadable("a scalar or a column vector")
    return term


def assembled(scope: Scope, node: Node, rows: list[list[Any]]) -> Any:
    """A matrix written out in entries or blocks."""
    if len({len(row) for row in rows}) != 1:
        raise node.unreadable("rows of equal length")
    if not any(is_matrix(cell) for row in rows for cell in row):
        return scalar_if_single(sp.ImmutableMatrix(rows))
    heights = [scope.shapes.unknown(node.source, node.start, "row", at) for at in range(len(rows))]
    widths = [scope.shapes.unknown(node.source, node.start, "column", at) for at in range(len(rows[0]))]
    cells = [(cell, (heights[i], widths[j])) for i, row in enumerate(rows) for j, cell in enumerate(row)]
    if len(rows) == len(widths):
        for height, width in zip(heights, widths, strict=True):
            if any(is_capital(key_of_term(cell)) and not is_matrix(cell) for cell, _ in cells):
                scope.agree(height, width)
    for cell, shape in sorted(cells, key=lambda each: not is_matrix(each[0])):
        shape = scope.shapes.known(shape[0]), scope.shapes.known(shape[1])
        if not is_matrix(cell) and any(each != 1 and not is_unknown(each) for each in shape):
            widened(scope, cell, shape)
        if cell != 0 and not scope.same_shape(shape, shape_of(cell)):
            raise scope.mismatch(node, "put in one block matrix", shape, shape_of(cell))
    blocks = [cell if is_matrix(cell) else _block(scope, cell, shape) for cell, shape in cells]
    return sp.BlockMatrix([blocks[at : at + len(widths)] for at in range(0, len(blocks), len(widths))])


def _block(scope: Scope, entry: Any, shape: Shape) -> Any:
    return sp.ZeroMatrix(*map(scope.shapes.known, shape)) if entry == 0 else sp.ImmutableMatrix([[entry]])
