"""`centring` for matrices: XᵀX - Xᵀ11ᵀX / N and Σ x xᵀ - (Σx)(Σx)ᵀ / N are computed from centred data.

A part ignores a shift of the data if, once both are multiplied out, the part with the shift and the part
without it have the same words.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import Any

import sympy as sp

from derivations.terms import SumOver, bottom_up, children, is_matrix, subterms, with_children
from numeric.codegen.outlines import holds
from numeric.codegen.terms import Member, Pivot
from numeric.codegen.words import as_word

_MOST_LETTERS = 14  # multiplying out a larger expression could take long
_PLACE = sp.Dummy("place", integer=True)  # the index of every sum, so that equal sums look alike
Monomial = tuple[sp.Expr, list[Any]]


def centred_matrices(term: Any) -> Any:
    if not holds(term, Member):
        return term
    may_cancel = isinstance(term, sp.MatAdd) or (isinstance(term, sp.MatMul) and term.has(sp.OneMatrix))
    if (
        may_cancel
        and sum(isinstance(part, Member | sp.Identity) for part in sp.preorder_traversal(term))
        <= _MOST_LETTERS
    ):
        centred = term
        for array in sorted({part.array for part in subterms(term) if isinstance(part, Member)}, key=str):
            moves = (move for move in _moves(term, array) if _ignores(term, array, move[0]))
            if move := next(moves, None):
                centred = _moved(centred, array, -move[1])
        if centred is not term:
            return centred
    return with_children(term, list(map(centred_matrices, children(term))))


def _moves(term: Any, array: sp.Symbol) -> Iterator[tuple[Any, Any]]:
    """Ways to shift every observation alike: by any amount, and by their mean."""
    member = next(part for part in subterms(term) if isinstance(part, Member) and part.array == array)
    rows, columns = member.shape
    if not member.subscripts and term.has(sp.OneMatrix):
        down, across = sp.OneMatrix(rows, 1), sp.OneMatrix(1, columns)
        yield sp.MatMul(down, sp.MatrixSymbol("@", 1, columns)), sp.MatMul(1 / rows, down, down.T, member)
        yield (
            sp.MatMul(sp.MatrixSymbol("@", rows, 1), across),
            sp.MatMul(1 / columns, member, across.T, across),
        )
    sums = [part for part in subterms(term) if isinstance(part, SumOver)]
    indices = {part.variable for part in sums}
    if len(member.subscripts) == 1 and member.subscripts[0] in indices - term.free_symbols:
        total = next(part for part in sums if part.variable == member.subscripts[0])
        if not sp.Tuple(*total.outer).free_symbols & indices:
            index = sp.Symbol("_row", integer=True, nonnegative=True)
            yield (
                sp.MatrixSymbol("@", rows, columns),
                Pivot(SumOver(Member(array, rows, columns, index), index, *total.outer)),
            )


def _moved(term: Any, array: sp.Symbol, shift: Any) -> Any:
    return bottom_up(term, lambda t: sp.MatAdd(t, shift) if isinstance(t, Member) and t.array == array else t)


def _ignores(term: Any, array: sp.Symbol, shift: Any) -> bool:
    """Whether the shift changes nothing. A part that is linear in the data has nothing to gain from that."""
    plain, balance = list(_expanded(term)), defaultdict[Any, Any](int)
    uses = (
        sum(isinstance(t, Member) and t.array == array for t in sp.preorder_traversal(sp.Tuple(*word)))
        for _, word in plain
    )
    read_singly = any(array in t.args[:1] and not isinstance(t, Member) for t in subterms(term))
    if read_singly or max(uses, default=0) < 2:
        return False
    for sign, monomials in ((1, plain), (-1, _expanded(_moved(term, array, shift)))):
        for coefficient, word in monomials:
            balance[tuple(word)] += sign * coefficient
    return all(sp.cancel(coefficient) == 0 for coefficient in balance.values())


def _expanded(term: Any) -> Iterator[Monomial]:
    coefficient, word = as_word(term)
    coefficient = bottom_up(coefficient, _renamed)
    for choice in product(*map(_expanded_letter, word)):
        scalar = sp.Mul(coefficient, *(c for c, _ in choice))
        letters: list[Any] = []
        for letter in (letter for _, part in choice for letter in part):
            if (
                letters
                and letter == sp.OneMatrix(letter.rows, 1)
                and letters[-1] == sp.OneMatrix(1, letter.rows)
            ):
                scalar, letters = scalar * letter.rows, letters[:-1]
            else:
                letters.append(letter)
        yield scalar, letters


def _renamed(term: Any) -> Any:
    simple = isinstance(term, SumOver) and not is_matrix(term) and not term.body.has(SumOver, _PLACE)
    return term.xreplace({term.variable: _PLACE}) if simple else term


def _expanded_letter(letter: Any) -> list[Monomial]:
    if isinstance(letter, sp.MatAdd):
        return [monomial for part in letter.args for monomial in _expanded(part)]
    if isinstance(letter, sp.Identity):
        return [(sp.S.One, [])]
    if isinstance(letter, sp.OneMatrix):
        edges = sp.OneMatrix(letter.rows, 1), sp.OneMatrix(1, letter.cols)
        return [(sp.S.One, [edge for edge in edges if edge.shape != (1, 1)])]
    if isinstance(letter, sp.Transpose) and isinstance(inner := letter.arg, sp.OneMatrix):
        return _expanded_letter(sp.OneMatrix(inner.cols, inner.rows))
    if isinstance(letter, sp.Transpose) and isinstance(inner := letter.arg, SumOver):
        return _expanded_letter(inner.with_body(sp.Transpose(inner.body)))
    if isinstance(letter, SumOver):
        return [_summed(letter, *monomial) for monomial in _expanded(letter.body)]
    return [(sp.S.One, [letter])]


def _summed(total: SumOver, coefficient: sp.Expr, word: list[Any]) -> Monomial:
    """The sum of one monomial, with all that does not depend on the index taken out."""
    index = total.variable
    outside, weight = coefficient.as_independent(index, as_Add=False)
    places = [place for place, letter in enumerate(word) if index in letter.free_symbols]
    if not places:
        mass = total.upper - total.lower + 1 if weight == 1 else _renamed(total.with_body(weight))
        return outside * mass, word
    first, last = places[0], places[-1] + 1
    inside = total.with_body(sp.MatMul(weight, *word[first:last]))
    nested = inside.body.has(_PLACE)
    return outside, [*word[:first], inside if nested else inside.xreplace({index: _PLACE}), *word[last:]]
