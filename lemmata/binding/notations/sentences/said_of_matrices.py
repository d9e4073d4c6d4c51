"""What books say in words about matrices, and the rank that a given states."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import sympy as sp
from sympy import S
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations import terms as t
from lemmata.binding.declarations import Kind
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions import conditions
from lemmata.binding.expressions.matrices import equal, gram, symmetric
from lemmata.binding.givens.facts import add_general
from lemmata.binding.notation import states
from lemmata.binding.notations.sentences.said_of_numbers import declare
from lemmata.binding.phrases import Said, phrase
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax.tree import Apply, Binary, Label, Node, Prefix, Sign, Word, is_a


def _invertible(matrix: Any) -> list[Any]:
    return [sp.Ne(sp.Determinant(matrix), 0, evaluate=False)]


def _full_column_rank(matrix: Any) -> list[Any]:
    rows, columns = matrix.shape
    return _invertible(matrix) if rows == columns else [sp.Ge(rows, columns), *_invertible(gram(matrix))]


def _zero_unless(relation: Any, matrix: Any) -> list[Any]:
    i = t.fresh_index(matrix)
    j = t.fresh_index(matrix, i)
    return [t.Every(sp.Or(relation(i, j), equal(MatrixElement(matrix, i - 1, j - 1), 0)), i, j)]


def _stochastic(matrix: Any) -> list[Any]:
    ones = sp.OneMatrix(matrix.shape[1], 1)
    return [*_NONNEGATIVE.conditions(matrix), equal(sp.MatMul(matrix, ones), ones)]


_NONNEGATIVE = conditions.Values(t.NONNEGATIVE)
_PROPERTIES: dict[str, Callable[[Any], list[Any]]] = {
    "square": lambda m: [],
    "symmetric": lambda m: [symmetric(m)],
    "(skew|anti) ?symmetric": lambda m: [equal(sp.Transpose(m), a.negated(m))],
    "positive ?definite|spd": lambda m: [t.PositiveDefinite(m)],
    "positive ?semi ?definite|non ?negative ?definite|psd|covariance matrix": lambda m: [
        t.PositiveSemidefinite(m)
    ],
    "invertible|non ?singular": _invertible,
    "orthogonal": lambda m: [equal(gram(m), sp.Identity(m.shape[0]))],
    "idempotent": lambda m: [equal(sp.MatMul(m, m), m)],
    "orthogonal projection": lambda m: [equal(sp.MatMul(m, m), m), symmetric(m)],
    "diagonal": lambda m: _zero_unless(sp.Eq, m),
    "lower ?triangular": lambda m: _zero_unless(sp.Ge, m),
    "upper ?triangular": lambda m: _zero_unless(sp.Le, m),
    "(row )?stochastic matrix|transition matrix": _stochastic,
    "full ?column ?rank": _full_column_rank,
    "full ?row ?rank": lambda m: _full_column_rank(sp.Transpose(m)),
}


def _has_property(name: str, said: Said) -> list[Node] | None:
    if not said.subject or name == "symmetric" and c.is_link(said.statement, "~"):
        return None
    return [c.relation(each, "is", Label(name).at(said.sentence)) for each in said.members]


for _name in _PROPERTIES:
    phrase(_name)(partial(_has_property, _name))


@states
def _property(scope: Scope, given: Node) -> bool:
    if not c.is_link(link := c.core(given), "is") or link.right.text not in _PROPERTIES:
        return False
    length = scope.shapes.unknown(link.left.source, link.left.start)
    matrix = a.widened(scope, scope.read(link.left), (length, length))
    if not t.is_matrix(matrix):
        raise link.left.unreadable("a matrix")
    if not link.right.text.startswith("full"):
        a.square(scope, link.left, matrix, "say that of")
    add_general(scope, given, _PROPERTIES[link.right.text](matrix))
    return True


@phrase("$( matrix| matrices)?|(matrix|matrices) (of )?(size|order|dimensions?) $")
def _sized(said: Said) -> list[Node] | None:
    return (
        said.state(r"x \in \mathbb{R}^{a}")
        if said.subject and is_a(said.formulas[0], Binary, "times")
        else None
    )


@phrase("$ (dimensional )?vectors?|vectors? (of )?(length|dimension|size) $")
def _vector(said: Said) -> list[Node] | None:
    return said.state(r"x \in \mathbb{R}^{a}") if said.subject else None


@phrase("matrix|matrices")
def _matrix(said: Said) -> list[Node] | None:
    return said.of_each(r"x^\top = x^\top") if said.subject else None


@phrase("rank $")
def _of_rank(said: Said) -> list[Node] | None:
    return said.of_each(r"\operatorname{rank}(x) = a") if said.subject else None


@states
def _full_rank(scope: Scope, given: Node) -> bool:
    """rank(A) = n, where n is one of the lengths of A."""
    if not c.is_link(given, "=") or not isinstance(call := given.left, Apply | Prefix):
        return False
    if not is_a(call.head, Word, "rank", "rk") or not t.is_matrix(matrix := scope.read(call.argument)):
        return False
    rank = scope.read(given.right)
    if rank not in matrix.shape:
        raise given.right.unreadable("the number of rows or of columns: only full rank is known")
    scope.facts += _full_column_rank(matrix if rank == matrix.shape[1] else sp.Transpose(matrix))
    return True


@phrase("(stationary|invariant) distribution (of|for) ((markov )?chain (with )?)?(transition matrix )?$")
def _stationary(said: Said) -> list[Node] | None:
    if declare(said, Kind.CONSTANT) is None:
        return None
    return [c.relation(said.subject, Sign("is", (Label("stationary"),)).at(said.sentence), said.formulas[0])]


@states
def _is_stationary(scope: Scope, given: Node) -> bool:
    """It is a row, unless a given makes it a column."""
    if not c.is_link(given, "is") or not c.is_marked(given, "stationary"):
        return False
    length = scope.shapes.unknown(given.source, given.start)
    matrix = a.widened(scope, scope.read(given.right), (length, length))
    vector = a.widened(
        scope,
        scope.read(given.left),
        (S.One, matrix.shape[0] if t.is_matrix(matrix) else length),
        guess=False,
    )
    if not t.is_matrix(matrix) or not t.is_matrix(vector):
        raise given.unreadable("a vector and a square matrix")
    row = vector if vector.shape[0] == 1 else a.transposed(vector)
    total = a.multiplied(scope, given, [row, sp.OneMatrix(matrix.shape[0], 1)])
    scope.facts += [equal(a.multiplied(scope, given, [row, matrix]), row), equal(total, S.One)]
    scope.facts += _NONNEGATIVE.conditions(vector) + _stochastic(matrix)
    return True
