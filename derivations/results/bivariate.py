"""The normal law in two dimensions."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from derivations.laws import MultivariateNormal
from derivations.results.catalogue import Part, Topic
from derivations.tactics import solve
from derivations.tactics.probability.gaussian import through_completed_square
from derivations.terms import (
    Covariance,
    Definition,
    Density,
    Draw,
    IntegralOver,
    LawOf,
    Model,
    Variance,
    substitute,
    symbols,
)
from derivations.terms.matrices import times

topic = Topic("The bivariate normal")

X, Y, x, y, mu_1, mu_2, sigma_1, sigma_2, rho = symbols("X Y x y mu_1 mu_2 sigma_1 sigma_2 rho")
Sigma = sp.MatrixSymbol("Sigma", 2, 2)
entries = sp.ImmutableMatrix([[sigma_1**2, rho * sigma_1 * sigma_2], [rho * sigma_1 * sigma_2, sigma_2**2]])
covariance = Model.of(Definition(Sigma, entries), sigma_1 > 0, sigma_2 > 0, abs(rho) < 1)
pair = Draw(sp.ImmutableMatrix([X, Y]), MultivariateNormal(sp.ImmutableMatrix([mu_1, mu_2]), Sigma))
model = Model.of(pair, covariance)


@topic.result("bivariate-determinant", "The determinant of the covariance matrix")
def determinant() -> Iterator[Part]:
    r"""The determinant measures the area that the law covers. It shrinks to zero as $|\rho|$ nears 1."""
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


def _joint() -> sp.Expr:
    return density["density"].result


@topic.result("bivariate-marginals", "Each coordinate is normal", ("first", "second"))
def marginals() -> Iterator[Part]:
    r"""Integrating out one coordinate leaves a normal density in the other, and $\rho$ drops out of it."""
    everywhere = (-sp.oo, sp.oo)
    text = "As a function of $y$ the joint density is a multiple of a normal density:"
    yield Part("density", text, through_completed_square(IntegralOver(_joint(), y, *everywhere), model))
    yield Part(
        "other density",
        "The same holds as a function of $x$:",
        through_completed_square(IntegralOver(_joint(), x, *everywhere), model),
    )
    yield Part(
        "first",
        "The general rule for affine functions agrees, and gives the mean and the variance of $X$:",
        solve(LawOf(X), model),
    )
    yield Part("second", "Likewise for $Y$:", solve(LawOf(Y), model))


@topic.result("bivariate-covariance", r"The correlation is $\rho$")
def correlation() -> Iterator[Part]:
    """The covariance is the mean product of the two deviations, which is a double integral over the joint
    density.
    """
    u, v = symbols("u v")
    joint = substitute(_joint(), {x: mu_1 + u, y: mu_2 + v})
    inner = solve(IntegralOver(v * joint, v, -sp.oo, sp.oo), model)
    yield Part(
        "inner",
        r"Write $u = x - \mu_1$ and $v = y - \mu_2$. The integral over $v$ is a multiple of a normal mean:",
        inner,
    )
    outer = solve(IntegralOver(u * inner.result, u, -sp.oo, sp.oo), model)
    yield Part(
        "covariance", "Multiply by $u$. The integral over $u$ is a multiple of a normal variance:", outer
    )
    ratio = Covariance(X, Y) / sp.sqrt(Variance(X) * Variance(Y))
    yield Part(
        "correlation",
        r"So the covariance is the corner entry of $\Sigma$. Divide it by the two standard deviations:",
        solve(ratio, model),
    )


@topic.result("bivariate-contours", "The contours are ellipses", ("axes",))
def contours() -> Iterator[Part]:
    r"""The density is constant where the quadratic form in its exponent is. The axes of these ellipses are
    the directions along which the coordinates are uncorrelated.
    """
    u, v, sigma, theta = symbols("u v sigma theta")
    along, across = X * sp.cos(theta) + Y * sp.sin(theta), Y * sp.cos(theta) - X * sp.sin(theta)
    text = r"Turn the axes through an angle $\theta$. The new coordinates have this covariance:"
    yield Part("axes", text, solve(Covariance(along, across), model))
    turn = sp.rot_ccw_axis3(theta)[:2, :2].as_immutable()
    text = (
        "The cross term of the quadratic form on these axes is a multiple of that covariance. Where it is"
        " zero, the form is a weighted sum of two squares:"
    )
    cross = times(turn[:, 0].T, sp.Inverse(Sigma), turn[:, 1])
    yield Part("cross term", text, solve(-cross * sp.Determinant(Sigma), covariance))
    equal = Model.of(
        Definition(Sigma, substitute(entries, {sigma_1: sigma, sigma_2: sigma})), sigma > 0, abs(rho) < 1
    )
    point = sp.ImmutableMatrix([u - v, u + v]) / sp.sqrt(2)
    text = (
        r"If $\sigma_1 = \sigma_2 = \sigma$, the axes are the diagonals, and their lengths are in the ratio"
        r" $\sqrt{1 + \rho} : \sqrt{1 - \rho}$. To see this, go $u$ along the rising one and $v$ along"
        r" the other:"
    )
    yield Part("ellipse", text, solve(times(sp.Transpose(point), sp.Inverse(Sigma), point), equal))
