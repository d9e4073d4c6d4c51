"""A quick look for a point that breaks an inequality. It can spare a search, and never proves anything."""

from __future__ import annotations

import random
from collections.abc import Callable
from functools import lru_cache
from math import prod
from typing import Any

from derivations.algebra.forms import Form

MOST_MOVES = 60
_SIZES = (0.1, 0.3, 0.7, 1.3, 2.5, 6.0, 17.0)


def can_be_negative(goal: Form, bounds: list[Form], signs: Callable[[Any, Any], frozenset[int]]) -> bool:
    """Whether values of the factors, taken as unrelated, make `goal` negative and every bound positive."""
    places = dict[Any, int]()

    def place(base: Any, n: Any) -> tuple[int, int]:
        factor, power = ((base, 1), n) if isinstance(n, int) else ((base, n), 1)
        return places.setdefault(factor, len(places)), power

    demands = tuple(
        tuple([(c * sense, tuple([place(*x) for x in monomial])) for monomial, c in form.terms.items()])
        for form, sense in (*((each, 1) for each in bounds), (goal, -1))
    )
    return _can_be_met(demands, tuple([signs(*each) for each in places]))


@lru_cache(maxsize=4096)  # with the factors numbered, most questions have been asked before
def _can_be_met(exact: tuple[Any, ...], signs: tuple[frozenset[int], ...]) -> bool:
    chance = random.Random(0).random

    def pick(items: list[Any]) -> Any:
        return items[int(chance() * len(items))]

    try:
        demands = [[(float(c), row) for c, row in rows] for rows in exact]
        options = [[sign * size for sign in sorted(each - {0}) or [0] for size in _SIZES] for each in signs]
        values = list(map(pick, options))
        for _ in range(MOST_MOVES):
            for rows in demands:
                if not sum([c * prod([values[x] ** n for x, n in row]) for c, row in rows]) > 1e-9:
                    moved = pick([x for _, row in rows for x, _ in row])
                    values[moved] = pick(options[moved])
                    break
            else:
                return True
    except (ArithmeticError, IndexError):  # a value beyond floats, or a constant that is not met
        pass
    return False
