"""Putting an expanded quadratic form back together. Nothing here is trusted."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import sympy as sp

from derivations.algebra import Context, Form
from derivations.algebra.forms import ZERO
from derivations.terms import Norm
from derivations.terms.matrices import SCALAR, factors_of, plus, times, transposed
from derivations.theories.matrices.words import spelling


def completed_squares(form: Form, context: Context, spell: Callable[[Form], sp.Expr]) -> Iterator[sp.Expr]:
    """Spellings of `form` as c uᵀMu and a rest, where u is a sum of vectors."""
    weights: dict[Any, Form] = {}
    for monomial, number in form.terms.items():
        products = [
            each for each in monomial if isinstance(each[0], sp.Trace) and each[0].arg.shape == SCALAR
        ]
        if len(products) == 1 and products[0][1] == 1:
            atom = products[0][0]
            weights[atom] = weights.get(atom, ZERO) + Form({monomial - {products[0]}: number}, form.below)
    halves: dict[tuple[Any, ...], list[tuple[Any, Form]]] = {}
    for atom in sorted(sorted(weights, key=spelling, reverse=True), key=lambda each: len(each.arg.args)):
        factors = factors_of(atom.arg)[1]
        middle, end = divmod(len(factors), 2)
        centre, half = tuple(factors[middle : middle + end]), factors[middle + end :]
        if half and context.equal(atom, times(transposed(times(*half)), *centre, *half)):
            halves.setdefault(centre, []).append((times(*half), weights[atom]))
    for centre, ((first, c), *others) in halves.items():
        crossed = ((each, context.normal(times(transposed(first), *centre, each))) for each, _ in others)
        parts = [(spell(weights[atom] / c / 2), each) for each, atom in crossed if atom in weights]
        if parts:
            u = _factored([(sp.S.One, first), *parts])
            square = times(sp.Transpose(u), *centre, u) if centre else Norm(u, 2) ** 2
            if len((rest := form - c * context.form(square)).terms) < len(form.terms) - 1:
                yield spell(c) * square + spell(rest)


def _factored(parts: list[tuple[sp.Expr, Any]]) -> Any:
    """A weighted sum of products, with the factors that they all begin with in front."""
    words = [factors_of(each)[1] for _, each in parts]
    if all(len(word) > 1 and word[0] == words[0][0] for word in words):
        return times(
            words[0][0], _factored([(c, times(*word[1:])) for (c, _), word in zip(parts, words, strict=True)])
        )
    return plus(*(times(*each) for each in parts))
