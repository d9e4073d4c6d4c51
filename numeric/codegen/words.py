"""A product of matrices as a scalar and a word: a list of factors, with transposes pushed inward."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import Any

import sympy as sp

from derivations.terms import SumOver, instance, is_matrix


def as_word(term: Any) -> tuple[sp.Expr, list[Any]]:
    if isinstance(term, sp.Transpose | sp.Adjoint):
        coefficient, word = as_word(term.arg)
        return coefficient, transposed(word)
    if isinstance(term, sp.MatPow) and term.exp.is_Integer and -4 <= term.exp < 0:
        return sp.S.One, [sp.Inverse(term.base)] * -int(term.exp)
    if not isinstance(term, sp.MatMul):
        return sp.S.One, [term]
    parts = [as_word(part) if is_matrix(part) else (part, []) for part in term.args]
    word = [letter for _, letters in parts for letter in letters]
    return sp.Mul(*(scalar for scalar, _ in parts)), [
        m for m in word if not isinstance(m, sp.Identity)
    ] or word[:1]


def transposed(word: Sequence[Any], symmetric: Container[Any] = ()) -> list[Any]:
    return [_transposed(letter, symmetric) for letter in reversed(word)]


def _transposed(letter: Any, symmetric: Container[Any]) -> Any:
    if letter in symmetric or isinstance(letter, sp.Identity):
        return letter
    if isinstance(letter, sp.Inverse):
        return sp.Inverse(_transposed(letter.arg, symmetric))
    if isinstance(letter, sp.MatPow):
        return sp.MatPow(_transposed(letter.base, symmetric), letter.exp)
    if isinstance(letter, sp.MatAdd):  # SymPy writes (x - m)ᵀ as xᵀ - mᵀ, so both must meet in one form
        parts = [
            (coefficient, transposed(word, symmetric)) for coefficient, word in map(as_word, letter.args)
        ]
        return sp.MatAdd(
            *(word[0] if c == 1 and len(word) == 1 else sp.MatMul(c, *word) for c, word in parts)
        )
    return letter.arg if isinstance(letter, sp.Transpose) else sp.Transpose(letter)


def mirrored(left: Sequence[Any], right: Sequence[Any]) -> bool:
    """Whether one word is the transpose of the other."""

    def terms(letter: Any) -> Any:
        parts = map(as_word, letter.args if isinstance(letter, sp.MatAdd) else [letter])
        return sorted(
            ((coefficient, sp.Tuple(*word)) for coefficient, word in parts), key=sp.default_sort_key
        )

    return list(map(terms, transposed(left))) == list(map(terms, right))


def junction(word: Sequence[Any]) -> int | None:
    """Where a column meets a row, which cuts the product in two."""
    return next((place for place in range(1, len(word)) if word[place].shape[0] == 1), None)


def difference(term: Any) -> tuple[Any, Any] | None:
    """a and b, if the term is a - b."""
    if not isinstance(term, sp.MatAdd) or len(term.args) != 2:
        return None
    (first, a), (second, b) = sorted(
        map(as_word, term.args), key=lambda part: part[0].could_extract_minus_sign()
    )
    return sp.MatMul(first, *a), sp.MatMul(-second, *b)


def is_mean_of(value: Any, total: SumOver) -> bool:
    coefficient, (first, *others) = as_word(value)
    if others or not isinstance(first, SumOver) or first.outer != total.outer:
        return False
    same_terms = as_word(instance(first, total.variable)) == as_word(total.body)
    return same_terms and coefficient * (total.upper - total.lower + 1) == 1
