"""A law's distribution function and its inverse."""

from __future__ import annotations

from typing import Any

from derivations.terms.operator import Operator, Shape, argument


class OfLaw(Operator):
    """A number that belongs to a law of numbers."""

    law = argument(0)

    @classmethod
    def value_shape(cls, *args: Any) -> Shape | None:
        return None


class Cdf(OfLaw):
    """The chance under `law` of `point` or less."""

    point = argument(1)


class Quantile(OfLaw):
    """The least number at which the distribution function of `law` reaches `level`, for 0 < level < 1."""

    level = argument(1)
