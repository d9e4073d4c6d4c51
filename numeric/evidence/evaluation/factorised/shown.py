"""What a counterexample says of made-up factors."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from sympy import Float

from derivations import terms as t
from derivations.terms.distributions import Mass
from numeric.evidence.points.point import Point, Scope
from numeric.evidence.values import graph as g
from numeric.evidence.values.work import NoValue, OutOfWork


def masses_at(point: Point) -> dict[Any, Any]:
    """The value of each mass in the claim that stands under no sum, integral or derivative."""
    found = {}
    for mass in (each for side in point.setting.subjects for each in _outermost(side)):
        with suppress(NoValue, OutOfWork):
            found[mass] = Float(float(g.number(Scope(point).scalar(mass))), 6)
    return found


def _outermost(term: Any) -> Iterator[Any]:
    if isinstance(term, Mass):
        yield term
    elif not isinstance(term, t.Binder | t.Deriv):
        yield from (each for part in t.children(term) for each in _outermost(part))
