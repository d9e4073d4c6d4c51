"""Hypergeom(N, K, n): how many of K marked items are among n drawn from N without replacement."""

from __future__ import annotations

from typing import Any

from sympy import Basic, Expr, S, binomial

from derivations.laws.law import Law, Rival
from derivations.terms import COUNTS, SIZES, Domain, integers, ordered


class Hypergeometric(Law):
    title = "hypergeometric"
    latex = r"\mathrm{Hypergeom}"
    spellings = ("hypergeom", "hypergeometric", "hyper", "hyp")
    names = ("hypergeometric", "超几何")
    is_usual = True
    parameters = {"population": SIZES, "marked": COUNTS, "draws": COUNTS}
    rivals = (
        Rival(
            "unmarked",
            "the first two parameters count the marked and the unmarked",
            lambda marked, unmarked, draws: Hypergeometric(marked + unmarked, marked, draws),
        ),
    )

    @property
    def support(self) -> Domain:
        """The mass is zero at the counts that the marked or the unmarked items are too few for."""
        return integers(S.Zero, self.args[2])

    def conditions(self) -> list[Basic]:
        population, marked, draws = self.args
        return [*super().conditions(), ordered(marked, population), ordered(draws, population)]

    def density(self, x: Expr) -> Expr:
        population, marked, draws = self.args
        return binomial(marked, x) * binomial(population - marked, draws - x) / binomial(population, draws)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        import numpy as np  # the prover never loads it

        population, marked, draws = (np.asarray(each, dtype=int) for each in parameters)
        return rng.hypergeometric(marked, population - marked, draws, size)
