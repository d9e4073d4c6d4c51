"""Formulas that are often written and are wrong, each with the right one."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from derivations.laws import Bernoulli, Dirichlet, Normal
from derivations.results import likelihood, markov, processes
from derivations.results.catalogue import Part, Slip, Topic
from derivations.results.likelihood import N, i, mu, sigma, x, xbar
from derivations.results.routes import multiplying
from derivations.tactics import solve
from derivations.tactics.exposition import explain
from derivations.terms import (
    ArgMin,
    Claim,
    Column,
    CrossEntropy,
    Density,
    Deriv,
    Draw,
    Expect,
    Family,
    IntegralOver,
    LawOf,
    Model,
    SumOver,
    Variance,
    integers,
    symbols,
)

topic = Topic("Common slips")
Parts = Iterator[Slip | Part]


@topic.result("slip-score-sign", "The lost sign of an inner derivative")
def score_sign() -> Parts:
    r"""The derivative of $x_i - \mu$ in $\mu$ is $-1$. The slip is easy to miss, because both forms vanish
    at the same $\mu$.
    """
    slope = Deriv(SumOver((x[i] - mu) ** 2, i, 1, N), mu)
    model = Model.of(*integers(1).conditions(N))
    wrong = Claim(slope, "=", 2 * SumOver(x[i] - mu, i, 1, N))
    yield Slip("wrong", "The sum of squares is often differentiated like this:", model, wrong)
    yield Part("right", "The chain rule gives the opposite sign:", solve(slope, model))


@topic.result("slip-known-mean-bias", "A bias where there is none")
def known_mean_bias() -> Parts:
    r"""The factor $(N - 1)/N$ comes from measuring deviations from $\bar{x}$. Measured from the true mean,
    they are unbiased.
    """
    mean, model = (
        Expect(SumOver((x[i] - mu) ** 2, i, 1, N) / N),
        Model.of(likelihood.sample, sigma > 0, N >= 2),
    )
    wrong = Claim(mean, "=", (N - 1) / N * sigma**2)
    yield Slip("wrong", r"The bias is sometimes stated with $\mu$ in place of $\bar{x}$:", model, wrong)
    yield Part("right", r"In fact every term has mean $\sigma^2$:", explain(mean, model))


@topic.result("slip-sigma-hat", "A variance taken for a standard deviation")
def sigma_hat() -> Parts:
    r"""The sum of squares over $N - 1$ has the units of $\sigma^2$, and that is what it estimates."""
    mean = Expect(SumOver((x[i] - xbar) ** 2, i, 1, N) / (N - 1))
    model = likelihood.model + Model.of(N >= 2)
    yield Slip("wrong", r"Calling it $\hat\sigma$ would claim:", model, Claim(mean, "=", sigma))
    yield Part("right", "In fact its mean is the variance:", solve(mean, model))


@topic.result("slip-dirichlet-constant", "A sum for a product in the Dirichlet constant")
def dirichlet_constant() -> Parts:
    r"""The Dirichlet constant has $\prod_k \Gamma(\alpha_k)$ in its denominator. With a sum there, the
    density no longer has mass 1.
    """
    u, v, k, K = symbols("u v k K")
    alpha = (2, 3, 4)
    powers = sp.Mul(*(share ** (a - 1) for share, a in zip((u, v, 1 - u - v), alpha, strict=True)))
    kernel = IntegralOver(IntegralOver(powers, v, 0, 1 - u), u, 0, 1)
    gammas = sp.Add(*(sp.gamma(a, evaluate=False) for a in alpha), evaluate=False)
    constant = sp.Mul(
        sp.gamma(sum(alpha), evaluate=False), sp.Pow(gammas, -1, evaluate=False), evaluate=False
    )
    wrong = Claim(sp.Mul(constant, kernel, evaluate=False), "=", sp.S.One)
    yield Slip("wrong", r"For $\alpha = (2, 3, 4)$, the slip claims:", Model(), wrong)
    text = r"The integral alone is $\Gamma(2)\,\Gamma(3)\,\Gamma(4) / \Gamma(9)$:"
    yield Part("integral", text, solve(kernel, Model()))
    shares, weights = (Column(Family(name)[k], k, 1, K) for name in ("mu", "alpha"))
    model = Model.of(Draw(shares, Dirichlet(weights)), *integers(2).conditions(K))
    yield Part("right", "The right density has the product:", solve(Density(shares, shares), model))


@topic.result("slip-markov-orientation", "A transition matrix on the wrong side")
def markov_orientation() -> Parts:
    r"""If $M_{ij}$ is the step from $i$ to $j$, a column of probabilities moves by $M^\top$, not by $M$."""
    law, model = markov.stationary["law"].result, markov.two_states
    wrong = Claim(sp.MatMul(markov.T, law), "=", law)
    yield Slip(
        "wrong", r"Writing $\pi = M\pi$ for the stationary law of two states would claim:", model, wrong
    )
    yield Part("right", "With the transpose, it holds:", multiplying(sp.MatMul(markov.T.T, law), model))


@topic.result("slip-gp-noise", "The noise left out of a prediction")
def gp_noise() -> Parts:
    r"""The usual formula gives the variance of the function value $f_*$. A new observation $y_*$ also carries
    noise of its own.
    """
    model = processes.regression()
    observed, latent = (Variance(each, given=processes.y) for each in (processes.y_new, processes.f_new))
    wrong = Claim(observed, "=", solve(latent, model).result)
    yield Slip("wrong", "It is often quoted for the observation:", model, wrong)
    yield Part("right", r"The observation's variance is larger by $\sigma^2$:", solve(observed, model))


@topic.result("slip-kl-direction", "The two directions of the divergence, exchanged")
def kl_direction() -> Parts:
    r"""It is $\mathrm{KL}(Q \,\|\, P)$ that keeps $Q$ small where $P$ is small. Minimising
    $\mathrm{KL}(P \,\|\, Q)$, or the cross-entropy that differs from it by a constant, spreads $Q$ over
    every mode.
    """
    X, Z = symbols("X Z")
    model = Model.of(Draw(Z, Bernoulli(sp.S.Half)), Draw(X, Normal(8 * Z - 4, 1)), sigma > 0)
    peak = ArgMin(CrossEntropy(LawOf(X), Normal(mu, sigma**2)), mu, -sp.oo, sp.oo)
    text = r"Let $X$ have modes at $\pm 4$. If the fit kept away from the gap, it would peak at one of them:"
    yield Slip("wrong", text, model, Claim(sp.Abs(peak), "=", sp.S(4)))
    yield Part(
        "right", "The fit has the mean of $X$, so it peaks in the middle of the gap:", solve(Expect(X), model)
    )
    yield Part(
        "variance", "It also has the variance of $X$, which covers both modes:", solve(Variance(X), model)
    )
