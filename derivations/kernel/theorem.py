"""A theorem: a derivation that has been replayed, with every condition that it needs beyond the givens."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import sympy as sp

from derivations.algebra import Context, NoForm, Unmet
from derivations.definedness import Site, Undefined
from derivations.kernel.conditions import Condition, conditions_of, opening
from derivations.kernel.derivation import Derivation, ReplayError, follow, open_limits, worked_out_by


class Theorem(Derivation):
    """Wherever the givens and the `conditions` hold, both sides have values and stand in the relation.

    Only `replay` makes one. To construct one, or to alter one by `replace`, gives a plain `Derivation`.
    """

    conditions: tuple[Condition, ...]
    _cited: tuple[str, ...]  # by the decision procedures, during the replay

    @property
    def theorems(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*super().theorems, *self._cited)))

    def __new__(cls, *args: Any, **named: Any) -> Any:
        return Derivation(*args, **named)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("a theorem cannot be altered")

    def __reduce__(self) -> Any:  # a worker hands its theorems to the process that started it
        return _sealed, (Derivation(**_parts(self)), self.conditions, self._cited)


def _parts(derivation: Derivation) -> dict[str, Any]:
    return {field.name: getattr(derivation, field.name) for field in fields(derivation)}


def _sealed(derivation: Derivation, conditions: tuple[Condition, ...], cited: tuple[str, ...]) -> Theorem:
    theorem = object.__new__(Theorem)
    vars(theorem).update(_parts(derivation), conditions=conditions, _cited=cited)
    return theorem


def replay(derivation: Derivation) -> Theorem:
    """Check a derivation from nothing but its model and hypotheses. Raises `ReplayError` if it fails."""
    root = Context.of(derivation.model)
    try:
        granted = opening(derivation.model, derivation.sides)
        context = granted.context(root).assuming(*derivation.hypotheses)
        follow(derivation, context)
        unsettled = tuple(_unsettled(derivation, context))
    except Unmet as unmet:
        raise ReplayError(f"the side condition {unmet.fact} does not follow from the givens") from None
    except NoForm as error:
        raise ReplayError(str(error)) from None
    cited = tuple(root.cited)
    conditions = conditions_of(derivation, granted.of_sides, (*root.presumed, *unsettled), root)
    return _sealed(derivation, conditions, cited)


def _unsettled(derivation: Derivation, context: Context) -> Iterator[sp.Basic]:
    """That the limits in the result exist, where that is not shown. The rest follows from it."""
    site = Site(context, worked_out=worked_out_by(derivation.existence))
    for fact in open_limits(derivation, context):
        try:
            site.require([fact])
        except Undefined:
            yield fact
