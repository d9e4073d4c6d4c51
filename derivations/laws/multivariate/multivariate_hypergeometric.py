"""MVHypergeom(n, counts): how many items of each kind are among n drawn without replacement."""

from __future__ import annotations

from typing import Any

from sympy import Basic, Expr, binomial

from derivations.laws.law import Law
from derivations.terms import COUNTS, Domain, ordered, product_of, total_of


class MultivariateHypergeometric(Law):
    title = "multivariate hypergeometric"
    latex = r"\mathrm{MVHypergeom}"
    spellings = ("mvhypergeom", "multivariatehypergeometric")
    names = ("multivariate hypergeometric", "多元超几何")
    parameters = {"n": COUNTS, "counts": COUNTS.vectors()}

    @property
    def support(self) -> Domain:
        """The mass is zero where more of a kind are drawn than there are."""
        n, _ = self.args
        return COUNTS.vectors(total=n)

    def conditions(self) -> list[Basic]:
        n, counts = self.args
        return [*super().conditions(), ordered(n, total_of(counts))]

    def density(self, x: Expr) -> Expr:
        n, counts = self.args
        return product_of(binomial, counts, x) / binomial(total_of(counts), n)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        n, counts = parameters
        return rng.multivariate_hypergeometric([int(each) for each in counts], int(n), size)
