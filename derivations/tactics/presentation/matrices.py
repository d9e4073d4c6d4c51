"""Spellings of a matrix that a book might use. Nothing here is trusted."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import sympy as sp

from derivations.algebra import Context, Form, NoForm
from derivations.algebra.forms import ONE
from derivations.tactics.presentation.pretty import Pretty, cost
from derivations.terms import SumOver, contains, is_matrix
from derivations.terms.matrices import (
    as_matrix,
    factors_of,
    from_cells,
    inverted,
    like,
    plus,
    summands,
    times,
    transposed,
)
from derivations.theories.matrices.grids import blocks
from derivations.theories.matrices.words import Letter, Words

MOST_FACTORED = 16


def matrix_spellings(term: Any, pretty: Pretty, names: list[sp.Basic]) -> list[Any]:
    """Terms equal to a matrix whose parts are tidy already. The earlier ones win a tie."""
    context = pretty.context
    options = [
        name for name in names if is_matrix(name) and contains(term, SumOver) and context.equal(name, term)
    ]
    with suppress(NoForm):
        options.append(like(_cleaned(term, context), term))
        grid = blocks(term, context.matrices)
        options.append(as_matrix(from_cells([[spelled(each, pretty) for each in row] for row in grid.rows])))
    return options


def _cleaned(term: Any, context: Context) -> Any:
    """The same structure, without zeros, identities and needless transposes."""
    match term:
        case sp.MatAdd():
            return plus(*(part for each in term.args for part in _distributed(each)))
        case sp.MatMul():
            return _cancelled(term, context)
        case sp.Inverse():
            return inverted(term.arg)
        case sp.Transpose():
            if term.rows == term.cols and context.equal(term, term.arg):
                return term.arg
            flipped = transposed(term.arg)
            if isinstance(flipped, sp.MatMul):
                return times(
                    *(
                        _cleaned(each, context) if isinstance(each, sp.Transpose) else each
                        for each in flipped.args
                    )
                )
            return flipped
        case SumOver():
            return _outside(term)
    return term


def _distributed(term: Any) -> list[Any]:
    c, matrices = factors_of(term)
    return [times(c, each) for each in summands(matrices[0])] if c == -1 and len(matrices) == 1 else [term]


def _cancelled(term: Any, context: Context) -> Any:
    c, matrices = factors_of(term)
    for at, (left, right) in enumerate(zip(matrices, matrices[1:], strict=False)):
        may_cancel = any(isinstance(each, sp.Inverse) for each in (left, right)) and left.shape == right.shape
        if may_cancel and list(product := context.matrices.words(sp.MatMul(left, right)).terms) == [()]:
            rest = [*matrices[:at], sp.Identity(left.rows), *matrices[at + 2 :]]
            return _cancelled(as_matrix(times(c, product[()].expr, *rest)), context)
    return times(c, *matrices)


def _outside(term: Any) -> Any:
    """A sum with the factors that lack its index taken out."""
    c, matrices = factors_of(term.body)
    varying = [at for at, each in enumerate(matrices) if term.variable in each.free_symbols]
    if not varying:
        return term
    fixed = sp.Mul(*(each for each in sp.Mul.make_args(c) if term.variable not in each.free_symbols))
    start, end = varying[0], varying[-1] + 1
    return times(
        fixed, *matrices[:start], term.with_body(times(c / fixed, *matrices[start:end])), *matrices[end:]
    )


def spelled(matrix: Words, pretty: Pretty) -> Any:
    """A sum of words, with what they share taken out where that is shorter."""
    memory: dict[Any, Any] = {}

    def letter(each: Letter) -> Any:
        if each not in memory:
            is_sum = each.inverts is not None and len(each.inverts.terms) > 1
            memory[each] = (
                sp.Inverse(spelled(each.inverts, pretty))
                if each.inverts and is_sum
                else pretty.parts(each.expr)
            )
        return memory[each]

    def spell(part: Words) -> Any:
        key = (frozenset(part.terms.items()), part.rows, part.cols)
        if key not in memory:
            memory[key] = min(options(part), key=cost)
        return memory[key]

    def options(part: Words) -> list[Any]:
        identity = sp.Identity(part.rows)
        words = sorted(
            part.words, key=lambda word: (part.terms[word].expr.could_extract_minus_sign(), not word)
        )
        found = [
            plus(*(times(pretty.form(part.terms[word]), identity, *map(letter, word)) for word in words))
        ]
        if not 1 < len(words) <= MOST_FACTORED:
            return found
        if (shared := _shared([part.terms[word] for word in words])) != ONE:
            found.append(times(pretty.form(shared), spell(part * shared**-1)))
        for side in (0, -1):
            for end in dict.fromkeys(word[side] for word in words if word):
                group = {word: part.terms[word] for word in words if word and word[side] is end}
                if len(group) > 1:
                    inner = {(word[:-1] if side else word[1:]): c for word, c in group.items()}
                    if side:
                        product = times(spell(Words(inner, part.rows, end.rows)), letter(end))
                    else:
                        product = times(letter(end), spell(Words(inner, end.cols, part.cols)))
                    rest = part.like({word: c for word, c in part.terms.items() if word not in group})
                    found.append(plus(spell(rest), product) if rest else product)
        return found

    if not matrix:
        return matrix.expr
    found = [spell(matrix)]
    for first in dict.fromkeys(word[0] for word in matrix.words if word):  # over a common denominator
        if first.inverts and len(first.inverts.terms) > 1 and 1 < len(matrix.terms) <= MOST_FACTORED:
            found.append(times(letter(first), spell(pretty.context.matrices.reduced(first.inverts * matrix))))
    return min(found, key=cost)


def _shared(coefficients: list[Form]) -> Form:
    """The first coefficient, if all the others are plus or minus it."""
    first = coefficients[0]
    return first if all(each in (first, -first) for each in coefficients) else ONE
