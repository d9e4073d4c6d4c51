"""From terms that have been read to a whole reading: what is random, what is whole, and what is in doubt."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lemmata.binding import notation
from lemmata.binding.expressions.imaginary import is_complex
from lemmata.binding.givens import assumptions, coupling, randomness
from lemmata.binding.givens.doubts import doubts, possible_matrices
from lemmata.binding.notes import Guess
from lemmata.binding.reading import Link, Reading
from lemmata.binding.scope import Scope
from lemmata.syntax.tree import Node


def finished(scope: Scope, results: list[Any], asked: Sequence[Node]) -> Reading:
    """`results` are the links of claims, or the one term of a query."""
    links = [each for each in results if isinstance(each, Link)]
    terms = [side for each in links for side in (each.claim.lhs, each.claim.rhs)] or results
    if scope.is_complex:
        _keep_real(scope, terms)
    for finish in notation.FINISHERS:
        terms = finish(scope, terms)
    scope.facts += assumptions.whole_numbers(scope, terms) + assumptions.law_domains(scope, terms)
    model = replace(scope.model, arbitrary=randomness.arbitrary(scope, terms))
    coupling.check(scope, model, terms)
    for key in sorted(scope.shapes.guessed):
        if shape := scope.shapes.get(key):
            scope.notes.append(Guess(f"{key.removesuffix('[]')} is taken to be {shape[0]} × {shape[1]}"))
    scope.notes += [*possible_matrices(scope, terms), *doubts(scope, model, asked, terms)]
    links = [
        replace(link, claim=replace(link.claim, lhs=lhs, rhs=rhs))
        for link, lhs, rhs in zip(links, terms[::2], terms[1::2], strict=False)
    ]
    term = terms[0] if terms and not links else None
    return Reading(model, tuple(links), term, tuple(dict.fromkeys(scope.notes)), tuple(scope.holes))


def _keep_real(scope: Scope, terms: Sequence[Any]) -> None:
    """The prover and the judge know only real numbers. Complex names are written out by now."""
    model = scope.model
    stated = [*terms, *model.facts, *(each.law for each in model.draws)]
    if any(is_complex(assumptions.unfolded(model, each)) for each in stated):
        raise scope.statement.unreadable("real quantities: only the sides of a claim may be complex")
    scope.definitions = [x for x in scope.definitions if not is_complex(model.unfold(x.value))]
