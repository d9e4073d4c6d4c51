"""A quick look for a point that breaks an inequality. It can spare a search, and never proves anything."""

from __future__ import annotations

import random
from collections.abc import Callable
from math import prod
from typing import Any

from derivations.algebra.forms import Form

MOST_MOVES = 60
_SIZES = (0.1, 0.3, 0.7, 1.3, 2.5, 6.0, 17.0)


def can_be_negative(goal: Form, bounds: list[Form], signs: Callable[[Any, Any], frozenset[int]]) -> bool:
    """Whether values of the factors, taken as unrelated, make `goal` negative and every bound positive."""
    rng, values = random.Random(0), dict[Any, float]()

    def draw(factor: tuple[Any, Any]) -> float:
        values[factor] = rng.choice(sorted(signs(*factor) - {0}) or [0]) * rng.choice(_SIZES)
        return values[factor]

    def terms(form: Form, sense: int) -> list[tuple[float, list[tuple[Any, int]]]]:
        return [
            (sense * float(c), [((b, 1), n) if isinstance(n, int) else ((b, n), 1) for b, n in monomial])
            for monomial, c in form.terms.items()
        ]

    def is_met(rows: list[tuple[float, list[tuple[Any, int]]]]) -> bool:
        return sum(c * prod((values.get(x) or draw(x)) ** n for x, n in row) for c, row in rows) > 1e-9

    try:
        demands = [*(terms(each, 1) for each in bounds), terms(goal, -1)]
        for _ in range(MOST_MOVES):
            if (unmet := next((each for each in demands if not is_met(each)), None)) is None:
                return True
            draw(rng.choice([x for _, row in unmet for x, _ in row]))
    except (ArithmeticError, IndexError):  # a value beyond floats, or a constant that is not met
        pass
    return False
