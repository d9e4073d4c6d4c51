"""The normal law in two dimensions."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from derivations.laws import MultivariateNormal
from derivations.results.catalogue import Part, Topic
from derivations.tactics import solve
from derivations.terms import Definition, Density, Draw, Model, symbols

topic = Topic("The bivariate normal")

X, Y, x, y, mu_1, mu_2, sigma_1, sigma_2, rho = symbols("X Y x y mu_1 mu_2 sigma_1 sigma_2 rho")
Sigma = sp.MatrixSymbol("Sigma", 2, 2)
entries = sp.ImmutableMatrix([[sigma_1**2, rho * sigma_1 * sigma_2], [rho * sigma_1 * sigma_2, sigma_2**2]])
covariance = Model.of(Definition(Sigma, entries), sigma_1 > 0, sigma_2 > 0, abs(rho) < 1)
pair = Draw(sp.ImmutableMatrix([X, Y]), MultivariateNormal(sp.ImmutableMatrix([mu_1, mu_2]), Sigma))
model = Model.of(pair, covariance)


@topic.result("bivariate-determinant", "The determinant of the covariance matrix")
def determinant() -> Iterator[Part]:
    r"""The determinant measures the area that the law spreads over. It shrinks to zero as $|\rho|$ nears 1."""
    yield Part("determinant", "For a matrix of two rows:", solve(sp.Determinant(Sigma), covariance))


@topic.result("bivariate-inverse", "The inverse of the covariance matrix")
def inverse() -> Iterator[Part]:
    r"""While $|\rho| < 1$ the determinant is not zero, so $\Sigma$ has an inverse."""
    yield Part(
        "inverse",
        "Exchange the diagonal entries and change the sign of the others:",
        solve(sp.Inverse(Sigma), covariance),
    )


@topic.result("bivariate-density", "The density, from matrix form to scalar form")
def density() -> Iterator[Part]:
    """The determinant and the inverse turn the density in matrix form into the one in five scalars."""
    yield Part(
        "density",
        "Start from the density in matrix form:",
        solve(Density(pair.variable, sp.ImmutableMatrix([x, y])), model),
    )
