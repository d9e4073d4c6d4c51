"""Gaussian processes, and regression with them."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from derivations.laws import MultivariateNormal, Normal
from derivations.results.catalogue import Part, Topic
from derivations.results.routes import by_its_sign, squared_out
from derivations.tactics import solve
from derivations.terms import (
    SIZES,
    Call,
    Definition,
    Deriv,
    Draw,
    Expect,
    Family,
    IntegralOver,
    LawOf,
    Model,
    Norm,
    SumOver,
    symbol,
    symbols,
    vector,
)
from derivations.terms.matrices import from_cells, minus, times

topic = Topic("Gaussian processes")

N, d, r, ell, sigma, f_new, y_new, m_new, k_new = symbols("N d r ell sigma f_* y_* m_* k_**")
x, other, u = (vector(name, d) for name in ("x", "xprime", "u"))
f, y, m, k = (vector(name, N) for name in ("f", "y", "m", "k_*"))
K = sp.MatrixSymbol("K", N, N)


def falling(distance: sp.Expr) -> sp.Expr:
    return sp.exp(-(distance**2) / (2 * ell**2))


def regression(mean: sp.Basic = m, new_mean: sp.Expr = m_new) -> Model:
    """The values of the process at N inputs and at a new one, each seen through independent noise."""
    prior = MultivariateNormal(from_cells([[mean], [new_mean]]), from_cells([[K, k], [k.T, k_new]]))
    return Model.of(
        Draw(from_cells([[f], [f_new]]), prior),
        Draw(y, MultivariateNormal(f, times(sigma**2, sp.Identity(N)))),
        Draw(y_new, Normal(f_new, sigma**2)),
        sigma > 0,
        *SIZES.conditions(N),
    )


@topic.result("gp-kernel", "The squared-exponential kernel", ("kernel", "symmetric", "slope"))
def kernel() -> Iterator[Part]:
    r"""A Gaussian process makes the values of a function at any finite set of inputs jointly normal. The
    kernel $k(x, x')$ is the covariance of two of them, and $\ell$ is the distance over which it fades.
    """
    formula = Definition(Call("k", x, other), falling(Norm(minus(x, other), 2)))
    defined = Model.of(formula, ell > 0, *SIZES.conditions(d))
    yield Part("kernel", "The kernel depends on the distance alone:", solve(Call("k", x, other), defined))
    yield Part("symmetric", "So it is symmetric:", solve(Call("k", x, other) - Call("k", other, x), defined))
    text = "Its slope at a distance $r > 0$ is negative, so it falls from 1 at $r = 0$:"
    yield Part("slope", text, solve(Deriv(falling(r), r), defined))
    bump = (2 / (sp.pi * ell**2)) ** (d / 4) * falling(Norm(minus(u, x), 2)) ** 2
    overlap = IntegralOver(Call("phi", x, u) * Call("phi", other, u), u, -sp.oo, sp.oo)
    bumps = defined + Model.of(Definition(Call("phi", x, u), bump), *SIZES.conditions(N))
    text = "To see that it is a valid covariance, work out the overlap of two bumps:"
    yield Part("overlap", text, solve(overlap, bumps))
    i, c, inputs = symbol("i"), Family("c"), Family("x", x.shape)
    square = overlap.with_body(SumOver(c[i] * Call("phi", inputs[i], u), i, 1, N) ** 2)
    text = "So for any inputs and weights, the kernel's quadratic form is the integral of a square:"
    yield Part("quadratic form", text, form := squared_out(square, bumps))
    text = "Every matrix of values of the kernel is thus positive semidefinite:"
    yield Part("sign", text, by_its_sign(">=", form))


@topic.result("gp-posterior", "Gaussian-process regression")
def posterior() -> Iterator[Part]:
    r"""The process has values $f$ at $N$ inputs, observed with noise as $y$, and $f_*$ at a new input. The
    mean function gives $m$ and $m_*$. The kernel gives $K$ among the old inputs, $k_*$ between them and the
    new one, and $k_{**}$ at the new one.
    """
    text = (
        r"The new value and the observations are jointly normal, with"
        r" $\operatorname{Cov}(y) = K + \sigma^2 I$"
        r" and $\operatorname{Cov}(y, f_*) = k_*$, so condition on $y$:"
    )
    yield Part("function", text, solve(LawOf(f_new, given=y), regression()))
    text = "A new observation has the same mean, and its own noise adds to the variance:"
    yield Part("observation", text, solve(LawOf(y_new, given=y), regression()))


@topic.result("gp-zero-mean", "Regression with a mean function of zero")
def zero_mean() -> Iterator[Part]:
    """With the usual mean function of zero, the prediction is a weighted sum of the observations."""
    centred = regression(sp.ZeroMatrix(N, 1), sp.S.Zero)
    yield Part(
        "mean", "The weights depend on the inputs and not on $y$:", solve(Expect(f_new, given=y), centred)
    )
