"""TN(mean, variance, lower, upper): N(mean, variance) given that it lies between the two ends."""

from __future__ import annotations

from typing import Any

from sympy import Basic, Expr, Lt, S, sqrt

from derivations.laws.law import Law, Rival
from derivations.laws.real.normal import Normal
from derivations.terms import POSITIVE, REALS, Domain, NormalCdf, is_infinite

ENDS = Domain(includes_lower=True, includes_upper=True)  # an end may be infinite


class TruncatedNormal(Law):
    title = "truncated normal"
    latex = r"\mathrm{TruncNormal}"
    spellings = ("truncnormal", "truncnorm", "truncatednormal")
    abbreviations = ("tn",)
    names = ("truncated normal", "truncated gaussian", "截断正态", "截尾正态")
    parameters = {"mean": REALS, "variance": POSITIVE, "lower": ENDS, "upper": ENDS}
    rivals = (
        Rival(
            "sd",
            "the second parameter is the standard deviation",
            lambda mean, sd, lower, upper: TruncatedNormal(mean, sd**2, lower, upper),
        ),
        Rival(
            "standardised",
            "the ends are in standard deviations from the mean",
            lambda mean, sd, a, b: TruncatedNormal(mean, sd**2, mean + a * sd, mean + b * sd),
            unlabelled=False,
        ),
    )

    @property
    def support(self) -> Domain:
        _, _, lower, upper = self.args
        return Domain(lower, upper, includes_lower=True, includes_upper=True)

    def conditions(self) -> list[Basic]:
        _, _, lower, upper = self.args
        return [*super().conditions(), Lt(lower, upper, evaluate=False)]

    def density(self, x: Expr) -> Expr:
        mean, variance, _, upper = self.args
        return Normal(mean, variance).density(x) / self._mass_below(upper)

    def cdf(self, x: Expr) -> Expr:
        _, _, _, upper = self.args
        return self._mass_below(x) / self._mass_below(upper)

    @staticmethod
    def sample(rng: Any, size: Any, *parameters: Any) -> Any:
        from scipy.stats import truncnorm  # the prover never loads it

        mean, variance, lower, upper = parameters
        sd = variance**0.5
        return truncnorm((lower - mean) / sd, (upper - mean) / sd, mean, sd).rvs(size, rng)

    def _mass_below(self, x: Expr) -> Expr:
        mean, variance, lower, _ = self.args
        first, last = (
            S(int(end == S.Infinity)) if is_infinite(end) else NormalCdf((end - mean) / sqrt(variance))
            for end in (lower, x)
        )
        return last - first
