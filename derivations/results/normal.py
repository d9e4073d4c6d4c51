"""The normal law in one dimension."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from derivations.laws import Normal
from derivations.results.catalogue import Part, Topic
from derivations.results.routes import substituting, using
from derivations.rules import Derivation
from derivations.tactics import solve, solve_for
from derivations.tactics.probability.pushforward import by_density
from derivations.tactics.probability.samples import by_generating_function
from derivations.terms import (
    ArgMax,
    Definition,
    DensityOf,
    Deriv,
    Draw,
    Every,
    Expect,
    Family,
    IntegralOver,
    LawOf,
    Model,
    Probability,
    SumOver,
    symbol,
    symbols,
)

topic = Topic("The normal law")

X, x, z, u, t, mu, sigma, beta, i, n = symbols("X x z u t mu sigma beta i n")
law = Normal(mu, sigma**2)
scale = Model.of(sigma > 0)
model = Model.of(Draw(X, law), scale)
curve = DensityOf(law, x)


def standard_units(mean: sp.Expr | int, deviation: sp.Expr | int) -> IntegralOver:
    return IntegralOver(mean + deviation * z, z, -sp.oo, sp.oo)


@topic.result("normal-density", "The density and its total mass", ("right half", "left half", "cdf"))
def density() -> Iterator[Part]:
    r"""The constant in front of the bell curve is the one that gives it mass 1. The standard normal law has
    $\mu = 0$ and $\sigma = 1$; its density is called $\varphi$ and its distribution function $\Phi$.
    """

    def half(side: int, *ends: sp.Expr) -> Derivation:
        change = IntegralOver(mu + side * sigma * sp.sqrt(2 * u), u, 0, sp.oo)
        return substituting(IntegralOver(curve, x, *ends), change, scale)

    text = (
        r"To the right of $\mu$, put $x = \mu + \sigma\sqrt{2u}$. What is left is half the mass of a Gamma"
        r" law, whose constant is $\Gamma(1/2) = \sqrt{\pi}$:"
    )
    yield Part("right half", text, half(1, mu, sp.oo), theorem=r"Euler's value of $\Gamma(1/2)$")
    text = r"To the left, $x = \mu - \sigma\sqrt{2u}$ does the same, so the two halves add up to 1:"
    yield Part("left half", text, half(-1, -sp.oo, mu))
    text = r"The same density, in terms of the precision $\beta = 1/\sigma^2$:"
    yield Part("precision", text, solve(DensityOf(Normal(mu, 1 / beta), x), Model.of(beta > 0)))
    yield Part(
        "standard", r"The standard density $\varphi(z)$ is:", solve(DensityOf(Normal(0, 1), z), Model())
    )
    text = r"Every normal distribution function is $\Phi$, shifted and stretched:"
    yield Part("cdf", text, solve(Probability(sp.Le(X, t)), model))


@topic.result("normal-shape", "The shape of the bell curve")
def shape() -> Iterator[Part]:
    r"""The mean places the curve, and $\sigma$ is the distance from its peak to where it is steepest."""
    mirrored = DensityOf(law, mu + t) - DensityOf(law, mu - t)
    yield Part("symmetry", r"The curve is symmetric about $\mu$:", solve(mirrored, scale))
    yield Part(
        "mode",
        "Its highest point is there too, as the slope of its logarithm shows:",
        solve(ArgMax(curve, x, -sp.oo, sp.oo), scale),
    )
    flat = sp.Eq(Deriv(Deriv(curve, x), x), 0, evaluate=False)
    text = "It turns from concave to convex where its second derivative changes sign. Take the right side:"
    yield Part("right inflection", text, solve_for(x, flat, scale + Model.of(x > mu)))
    yield Part(
        "left inflection",
        "The other factor vanishes on the left:",
        solve_for(x, flat, scale + Model.of(x < mu)),
    )


@topic.result("normal-moments", "The mean and the variance")
def moments() -> Iterator[Part]:
    """The two parameters of a normal law are its mean and its variance."""
    text = r"Write the mean as an integral, and put $x = \mu + \sigma z$:"
    yield Part("mean", text, substituting(Expect(X), standard_units(mu, sigma), model))
    text = "The same substitution gives the variance, which is the mean squared distance from that:"
    yield Part("variance", text, substituting(Expect((X - mu) ** 2), standard_units(mu, sigma), model))


@topic.result("normal-standardise", "Standardising")
def standardise() -> Iterator[Part]:
    """Measured from its mean in units of its standard deviation, every normal variable has the same law."""
    Z = symbol("Z")
    scaled = model + Model.of(Definition(Z, (X - mu) / sigma))
    yield Part(
        "law",
        r"Put $x = \mu + \sigma z$ in the density, and multiply by the slope $\sigma$:",
        using(by_density, LawOf(Z), scaled),
    )


@topic.result("normal-linear-combination", "Linear combinations of independent normals")
def linear_combination() -> Iterator[Part]:
    """A weighted sum of independent normal variables is normal, unless every weight is zero. The means add
    with the weights, and the variances with their squares.
    """
    terms, weights, means, scales = map(Family, ("X", "C", "mu", "sigma"))
    draws = Draw(terms[i], Normal(means[i], scales[i] ** 2), ((i, sp.S.One, n),))
    spread = SumOver(weights[i] ** 2 * scales[i] ** 2, i, 1, n)
    yield Part(
        "law",
        "Compare the generating function of the sum with that of a normal law:",
        using(
            by_generating_function,
            LawOf(SumOver(weights[i] * terms[i], i, 1, n)),
            Model.of(draws, Every(scales[i] > 0, i), spread > 0),
        ),
    )
