"""Hands sums of monomials to FLINT, which divides and factors them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import lcm
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx


class Coder:
    """Numbers the variables of some sums, and scales and shifts their powers to natural numbers."""

    def __init__(
        self, sums: list[dict[Any, Any]], split: Callable[[Any], dict[Any, Any]], join: Callable[..., Any]
    ) -> None:
        self._join = join
        self._powers = {monomial: split(monomial) for terms in sums for monomial in terms}
        self._scales: dict[Any, int] = {}
        for powers in self._powers.values():
            for variable, power in powers.items():
                self._scales[variable] = lcm(self._scales.get(variable, 1), power.denominator)
        self._ring = fmpq_mpoly_ctx.get(("x", len(self._scales)), "lex")

    def encode(self, terms: dict[Any, Any]) -> tuple[Any, list[int]]:
        """A polynomial, and the powers of the monomial that was divided out of it."""
        rows = [
            [int(self._powers[monomial].get(variable, 0) * scale) for variable, scale in self._scales.items()]
            for monomial in terms
        ]
        shift = [min(column) for column in zip(*rows, strict=True)]
        coefficients = {
            tuple(power - least for power, least in zip(row, shift, strict=True)): fmpq(
                c.numerator, c.denominator
            )
            for row, c in zip(rows, terms.values(), strict=True)
        }
        return self._ring.from_dict(coefficients), shift

    def decode(self, polynomial: Any, shift: Sequence[int] | None = None) -> dict[Any, Any]:
        terms: dict[Any, Any] = {}
        for row, c in polynomial.terms():
            powers = [int(a) + b for a, b in zip(row, shift or [0] * len(row), strict=True)]
            monomial = self.monomial(powers)
            terms[monomial] = terms.get(monomial, 0) + Fraction(int(c.p), int(c.q))
        return terms

    def monomial(self, powers: Sequence[int]) -> Any:
        pairs = zip(self._scales.items(), powers, strict=True)
        return self._join({variable: Fraction(power, scale) for (variable, scale), power in pairs if power})
