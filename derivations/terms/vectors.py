"""Working on vectors a component at a time, whether their length is a number or a symbol."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from sympy import Add, Basic, Expr, ImmutableMatrix, MatrixBase, Mul

from derivations.terms.binders import Column, ProductOver, SumOver
from derivations.terms.symbols import fresh, symbol
from derivations.terms.traversal import component, rename

LONGEST_LISTED = 6


def _combine(function: Callable[..., Expr], vectors: tuple[Basic, ...], binder: Any, listed: Any) -> Any:
    length = max(vectors[0].shape, key=lambda size: size != 1)
    if any(isinstance(each, MatrixBase) for each in vectors) or length in range(LONGEST_LISTED + 1):
        return listed([function(*(component(each, k + 1) for each in vectors)) for k in range(length)])
    k = fresh(symbol("k"), length, *set().union(*(each.free_symbols for each in vectors)), spare="j l i")
    place = symbol(f"{k.name}'")  # in case `function` brings in a k of its own
    body = function(*(component(each, place) for each in vectors))
    k = fresh(k, length, *body.free_symbols, spare="j l i")
    return binder(rename(body, {place: k}), k, 1, length)


def vector_of(function: Callable[..., Expr], *vectors: Basic) -> Any:
    return _combine(function, vectors, Column, ImmutableMatrix)


def product_of(function: Callable[..., Expr], *vectors: Basic) -> Expr:
    return _combine(function, vectors, ProductOver, lambda factors: Mul(*factors))


def total_of(column: Basic) -> Expr:
    return _combine(lambda each: each, (column,), SumOver, lambda terms: Add(*terms))
