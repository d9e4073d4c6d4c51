"""Beside X ~ Exp(b), a given f(x) = ... that is one convention's density says which convention is meant."""

from __future__ import annotations

from typing import Any

from derivations.laws import Written
from lemmata.binding.givens.draws import with_density
from lemmata.binding.notation import finishes
from lemmata.binding.notes import Convention
from lemmata.binding.scope import Scope


@finishes
def by_the_density_beside_it(scope: Scope, terms: list[Any]) -> list[Any]:
    written = [
        law for name, (_, law) in scope.named_laws.items() if name[0] in "fp" and isinstance(law, Written)
    ]
    for at, draw in enumerate(scope.draws if written else ()):
        meant = (with_density(scope, draw, law) for law in written if draw.law.conventions())
        if (found := next(filter(None, meant), draw)) != draw:
            scope.draws[at] = found
            scope.notes.append(Convention(f"the {draw.law.title} law has the density that is written out"))
    return terms
