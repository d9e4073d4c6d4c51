"""Vectors, matrices and cases, written out in brackets or in rows."""

from __future__ import annotations

from typing import Any

import sympy as sp
from sympy import S

from derivations.terms import Column, Each, Norm, fresh_index, is_matrix, shape_of, substitute
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions import calls, conditions, matrices
from lemmata.binding.expressions.ellipses import expanded
from lemmata.binding.notes import Convention
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.tree import (
    Dots,
    Group,
    Label,
    Listing,
    Name,
    Node,
    Postfix,
    Sup,
    Table,
    gathered,
    is_a,
    items,
    stem,
)


def stacked(scope: Scope, node: Node, members: tuple[Node, ...], as_rows: bool = False) -> Any:
    """The column vector of these members. A run of vectors makes the columns of a matrix, or its rows."""
    terms = expanded(scope, members, Each)
    if any(isinstance(each, Each) and is_matrix(each.body) for each in terms):
        if len(terms) > 1 or 1 not in terms[0].body.shape or (terms[0].body.shape[0] == 1) != as_rows:
            raise node.unreadable("scalars around the dots, columns side by side, or rows one above another")
        run = terms[0].with_body(a.transposed(terms[0].body)) if as_rows else terms[0]
        return a.transposed(matrices.side_by_side(run)) if as_rows else matrices.side_by_side(run)
    if any(is_matrix(each) and 1 not in each.shape for each in terms) and not isinstance(node, Table):
        raise node.unreadable("a block matrix in an environment such as bmatrix: a commutator is not known")
    terms = [Column(*each.args) if isinstance(each, Each) else each for each in terms]
    if all(is_matrix(each) and each.shape[0] == 1 for each in terms) or _are_columns(scope, node, terms):
        return a.assembled(scope, node, [terms])
    return terms[0] if len(terms) == 1 else a.assembled(scope, node, [[each] for each in terms])


def _are_columns(scope: Scope, node: Node, terms: list[Any]) -> bool:
    """Whether listed vectors stand side by side, as in the design matrix [1, x]."""
    shapes = set(map(shape_of, terms))
    if isinstance(node, Table) or len(terms) < 2 or len(shapes) > 1 or None in shapes:
        return False
    statement = c.core(scope.statement)
    is_defined = c.is_link(statement, "=") and statement.right == node
    is_usual = is_defined and a.is_capital(stem(statement.args[0]).text) and node.text == "[]"
    return is_defined and scope.takes(node, "columns side by side", "one long column", is_usual)


def as_row(vector: Any) -> Any:
    return vector.T if isinstance(vector, sp.MatrixBase) else a.transposed(vector)


def transposed_list(scope: Scope, node: Node) -> Any:
    """(a, b)^T is the column that (a, b) is too: books add the sign only to say so."""
    base = node.args[0] if node.args else node
    marks = is_a(node, Postfix, "'") or isinstance(node, Sup) and is_a(node.script, Name, "T", "top")
    if marks and is_a(base, Group, "()", "[]") and is_a(base.body, Listing, ","):
        term = stacked(scope, base, base.body.args)
        return term if term.shape[1] == 1 else a.transposed(term)
    return None


def table(scope: Scope, node: Node) -> Any:
    if node.text in ("cases", "dcases"):
        return _cases(scope, node)
    if len(node.args) == 1:  # a row may be typed with commas
        row = node.args[0]
        node = node.with_args(row.with_args(*(each for cell in row.args for each in items(cell) or [cell])))
    cells = [cell for row in node.args for cell in row.args]
    if any(isinstance(cell, Dots) for cell in cells):
        if len(cells) != len(node.args) and len(node.args) != 1:
            return _patterned(scope, node)
        whole = stacked(scope, node, tuple(cells), as_rows=len(node.args) > 1)
        return a.transposed(whole) if len(node.args) == 1 and whole.shape[1] == 1 else whole
    rows = [[scope.read(cell) if cell else S.Zero for cell in row.args] for row in node.args]
    matrix = a.assembled(scope, node, rows)
    return between_bars(scope, node, matrix) if node.text == "vmatrix" else matrix


def _patterned(scope: Scope, node: Node) -> Any:
    """A matrix with dots both ways, whose rows are each a run and together make one."""
    fault = node.unreadable("a matrix written out in full, or one whose entries follow one pattern")
    rows = [
        row if any(cell and not isinstance(cell, Dots) for cell in row.args) else Dots().at(row)
        for row in node.args
    ]

    def only_run(terms: list[Any]) -> Any:
        if len(terms) != 1 or not isinstance(terms[0], Each):
            raise fault
        return terms[0]

    runs = {
        row: only_run(expanded(scope, row.args, Each) if all(row.args) else []) for row in rows if row.args
    }
    if any(is_matrix(each.body) for each in runs.values()):
        raise fault
    k = fresh_index(*runs.values())  # rows are compared as terms, so they need one name for their index
    columns = {
        row: Column(substitute(run.body, {run.variable: k}, evaluate=False), k, run.lower, run.upper)
        for row, run in runs.items()
    }
    matrix = a.transposed(matrices.side_by_side(only_run(expanded(scope, rows, Each, columns.__getitem__))))
    return between_bars(scope, node, matrix) if node.text == "vmatrix" else matrix


def _cases(scope: Scope, node: Node) -> Any:
    pieces = []
    for row in node.args:
        value, *rest = [part for cell in row.args for part in items(cell)]
        if not rest:
            raise row.unreadable("a value and then its condition")
        is_last = is_a(rest[0], Label, "otherwise")
        condition = S.true if is_last else conditions.event(scope, gathered(Listing, rest, ","))
        pieces.append((calls.number(scope, value), condition))
    return sp.Piecewise(*pieces, evaluate=False)


def between_bars(scope: Scope, node: Node, body: Any) -> Any:
    if not is_matrix(body):
        if a.key_of_term(body).startswith(customs.COVARIANCE.listed) and a.is_open(
            scope, a.key_of_term(body)
        ):
            a.guess_shape(scope, a.key_of_term(body))
        return sp.Abs(body, evaluate=False)
    if 1 in body.shape:
        scope.notes.append(Convention(f"{node.written} is a Euclidean length"))
        return Norm(body, 2)
    return sp.Determinant(a.square(scope, node, body, "take the determinant of"))
