"""The density of a function of a random variable."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from derivations.laws import MultivariateNormal, Normal, Uniform, Written
from derivations.results.catalogue import Part, Topic
from derivations.results.routes import through_monotone_map
from derivations.tactics import solve
from derivations.tactics.probability.gaussian import through_affine_map
from derivations.terms import (
    SIZES,
    Call,
    Definition,
    Density,
    DensityOf,
    Deriv,
    Draw,
    Every,
    Formula,
    IntegralOver,
    Model,
    symbol,
    symbols,
    vector,
)

topic = Topic("Change of variables")

X, Y, R, Theta, x, y, r, theta, mu, sigma, rate = symbols("X Y R Theta x y r theta mu sigma lambda")


def _mapped(source: sp.Symbol, image: sp.Symbol, function: Formula, order: type) -> Model:
    """`image` is a monotone function of `source`, which has some density."""
    u = function.variable
    draw = Draw(source, Written(Formula(Call("f", u), u)))
    return Model.of(
        draw, Definition(image, Call(function.body.name, source)), Every(order(Deriv(function.body, u), 0), u)
    )


@topic.result("change-of-variables", "Change of variables in one dimension", ("rising",))
def one_dimension() -> Iterator[Part]:
    """A monotone map carries probability along with it, and thins the density wherever it stretches
    the line.
    """
    g, h = Formula(Call("g", x), x), Formula(Call("h", y), y)
    yield Part(
        "rising",
        "A rising $g$ keeps the order of values:",
        through_monotone_map(Density(X, x), g, _mapped(X, Y, g, sp.Gt)),
    )
    yield Part(
        "falling",
        "If $g$ falls instead, the order is reversed, and the formula is the same:",
        through_monotone_map(Density(X, x), g, _mapped(X, Y, g, sp.Lt)),
    )
    text = "The same steps for the inverse map $X = h(Y)$ give the other form:"
    yield Part("inverse", text, through_monotone_map(Density(Y, y), h, _mapped(Y, X, h, sp.Gt)))
    normal = Model.of(Draw(X, Normal(mu, sigma**2)), sigma > 0, Definition(Y, sp.exp(X)))
    yield Part("lognormal", "A rising example:", solve(Density(Y, y), normal + Model.of(y > 0)))
    uniform = Model.of(Draw(X, Uniform(0, 1)), rate > 0, Definition(Y, -sp.log(X) / rate), y > 0)
    yield Part("exponential", "A falling one:", solve(Density(Y, y), uniform))
    bare = IntegralOver(DensityOf(Normal(mu, sigma**2), sp.log(y)), y, 0, sp.oo)
    yield Part(
        "mass",
        "Without the slope, the first example would in general not have mass 1:",
        solve(bare, Model.of(sigma > 0)),
    )


@topic.result("change-of-variables-nd", "Change of variables in several dimensions", ("affine",))
def several_dimensions() -> Iterator[Part]:
    """The determinant of the Jacobian matrix takes the place of the slope: it is how much the map
    stretches volume.
    """
    n = symbol("n")
    source, image, point, shift = (vector(name, n) for name in ("Z", "Y", "y", "b"))
    standard = Draw(source, MultivariateNormal(sp.ZeroMatrix(n, 1), sp.Identity(n)))
    mapped = Definition(image, sp.MatAdd(sp.MatMul(sp.MatrixSymbol("A", n, n), source), shift))
    yield Part(
        "affine",
        "An affine map stretches every volume by the same factor:",
        through_affine_map(Density([image], [point]), Model.of(standard, mapped, *SIZES.conditions(n))),
    )
    plane = Model.of(Draw(X, Normal(0, 1)), Draw(Y, Normal(0, 1)))
    polar = Model.of(
        Definition(R, sp.sqrt(X**2 + Y**2)), Definition(Theta, sp.atan2(Y, X)), r > 0, abs(theta) < sp.pi
    )
    yield Part(
        "polar",
        "Polar coordinates stretch area by the radius. Take two independent standard normals:",
        solve(Density((R, Theta), (r, theta)), plane + polar),
    )
