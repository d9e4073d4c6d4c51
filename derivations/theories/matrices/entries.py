"""Matrix terms in index notation, where a function of each entry is no harder than any other."""

from __future__ import annotations

from contextlib import suppress
from itertools import count
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations import terms as t
from derivations.algebra import Context, NoForm
from derivations.theories.derivatives import derivative

_SCALAR = (sp.Add, sp.Mul, sp.Pow, sp.Function, sp.Max, sp.Min, sp.Rel, sp.And, sp.Or, sp.Tuple, t.Whole)


class Entries:
    """Each matrix symbol becomes a family, whose indices count from 1. A column has only one."""

    def __init__(self, context: Context) -> None:
        self.model, self.serial = context.model, count()
        facts = []
        for fact in (each for each in context.facts if each.has(MatrixElement)):
            with suppress(NoForm):
                facts.append(self.scalar(fact, context))
        self.context = context.assuming(*facts)

    def index(self) -> Any:
        return t.symbol(f"#entry{next(self.serial)}")

    def are_equal(self, left: Any, right: Any) -> bool:
        shapes = [t.shape_of(each) or (sp.S.One, sp.S.One) for each in (left, right)]
        if not all(map(self.context.equal, *shapes)):
            return False
        places = [sp.S.One if length == 1 else self.index() for length in shapes[0]]
        ranges = (t.integers(1, n).conditions(x) for x, n in zip(places, shapes[0], strict=True) if n != 1)
        here = self.context.assuming(*(fact for each in ranges for fact in each))
        return here.equal(
            *(self.entry(self.model.unfold(x), places[0], places[1], here) for x in (left, right))
        )

    def _summed(self, length: Any, body: Any, context: Context) -> Any:
        """`body` takes an index and its context."""
        if length == 1:
            return body(sp.S.One, context)
        empty = t.SumOver(0, self.index(), 1, length)
        return empty.with_body(body(empty.variable, context.inside(empty, 0)))

    def entry(self, term: Any, i: Any, j: Any, context: Context) -> Any:
        context.spend(1)
        if not t.is_matrix(term):
            return self.scalar(term, context)
        match term:
            case sp.MatrixSymbol():
                return t.Family(f"{term.name}#")[(i,) if term.cols == 1 else (i, j)]
            case sp.MatAdd() | sp.HadamardProduct():
                join = sp.Add if isinstance(term, sp.MatAdd) else sp.Mul
                return join(*(self.entry(each, i, j, context) for each in term.args))
            case sp.MatMul():
                matrices, numbers = sp.sift(term.args, t.is_matrix, binary=True)
                return sp.Mul(
                    *(self.scalar(x, context) for x in numbers), self._chain(matrices, i, j, context)
                )
            case sp.Transpose():
                return self.entry(term.arg, j, i, context)
            case sp.ZeroMatrix() | sp.OneMatrix():
                return sp.Integer(isinstance(term, sp.OneMatrix))
            case sp.Identity():
                return sp.KroneckerDelta(i, j)
            case sp.DiagMatrix() if term.args[0].cols == 1:
                return sp.KroneckerDelta(i, j) * self.entry(term.args[0], i, sp.S.One, context)
            case t.Column() if not t.is_matrix(term.body):
                return self.scalar(t.instance(term, term.lower + i - 1), context)
            case t.SumOver():
                moved = term.func(t.instance(term, k := self.index()), k, *term.outer)
                return moved.with_body(self.entry(moved.body, i, j, context.inside(moved, 0)))
            case t.Deriv() if isinstance(x := term.variable, sp.MatrixSymbol):
                if not t.is_matrix(term.body):
                    return self._slope(term.body, sp.S.One, self.entry(x, i, j, context), context)
                if term.body.cols == x.cols == 1:
                    return self._slope(term.body, i, self.entry(x, j, sp.S.One, context), context)
        raise NoForm("a matrix has no plain entries")

    def _slope(self, body: Any, row: Any, x: Any, context: Context) -> Any:
        # No fact may be used on the way: the entries move freely.
        free = context.with_facts(tuple(each for each in context.facts if not each.has(x.family)))
        return derivative(self.entry(body, row, sp.S.One, free), x, free)

    def _chain(self, matrices: list[Any], i: Any, j: Any, context: Context) -> Any:
        first, *rest = matrices
        if not rest:
            return self.entry(first, i, j, context)
        return self._summed(
            first.shape[1],
            lambda k, here: self.entry(first, i, k, here) * self._chain(rest, k, j, here),
            context,
        )

    def scalar(self, term: Any, context: Context) -> Any:
        if not any(map(t.is_matrix, t.subterms(term))):
            return term
        if isinstance(term, MatrixElement):
            return self.entry(self.model.unfold(term.parent), term.i + 1, term.j + 1, context)
        if isinstance(term, sp.Trace):
            return self._summed(term.arg.shape[0], lambda k, here: self.entry(term.arg, k, k, here), context)
        if isinstance(term, t.Norm) and term.order == 2:
            rows, columns = term.body.shape

            def row(i: Any, outer: Context) -> Any:
                return self._summed(columns, lambda j, here: self.entry(term.body, i, j, here) ** 2, outer)

            return sp.sqrt(self._summed(rows, row, context))
        if isinstance(term, t.SumOver | t.ProductOver):
            moved = term.func(t.instance(term, k := self.index()), k, *term.outer)
            return moved.with_body(self.scalar(moved.body, context.inside(moved, 0)))
        if isinstance(term, (*_SCALAR, t.Every)) and not any(map(t.is_matrix, term.args)):
            return t.with_children(term, [self.scalar(each, context) for each in term.args])
        raise NoForm("a number is made of matrices in a way that has no plain entries")
