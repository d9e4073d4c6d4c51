"""Experiments on entropy and divergence, which are the mean surprise at simulated outcomes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import sympy as sp
from flint import arb
from scipy.special import log_softmax
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.laws import Bernoulli, Categorical, Normal
from derivations.terms import OPEN_UNIT, Column, Draw, Model, integers, substitute, symbols
from numeric.evidence.experiments.bounds import REACH
from numeric.evidence.experiments.formulas import Formulas, masses
from numeric.evidence.experiments.lab import (
    MEAN,
    MEANS,
    POSITIVE_MASSES,
    SCALE,
    Lab,
    Rows,
    described,
    experiment,
)
from numeric.evidence.experiments.models import FIT_ERROR, Mixture, least, log_bell

A, B, X, Y, Z, j = symbols("A B X Y Z j")
ONE_LAW = {"p": (POSITIVE_MASSES, [0.6, 0.3, 0.1])}
TWO_LAWS = {**ONE_LAW, "q": (POSITIVE_MASSES, [0.2, 0.3, 0.5])}
TABLE = {
    "a": (POSITIVE_MASSES, [0.7, 0.3]),
    "M": (POSITIVE_MASSES, [[0.8, 0.1, 0.1], [0.2, 0.3, 0.5]]),
}  # of X, and of Y given X
MIXTURE = {"w": (POSITIVE_MASSES, [0.3, 0.7]), "m": (MEANS, [-3, 2]), "s": (SCALE.vectors(), [1, 0.5])}


def _average(lab: Lab, law: Any, scores: Any) -> arb:
    """The mean score of outcomes drawn from a finite law."""
    law, scores = np.ravel(law), np.ravel(scores)
    return lab.mean(lab.rng.choice(scores, lab.draws, p=law), scores.min(), scores.max())


def _normal_average(lab: Lab, mean: float, deviation: float, score: Callable[[Any], Any]) -> arb:
    extremes = score(mean + deviation * np.linspace(-REACH, REACH, 4001))
    return lab.mean(score(lab.rng.normal(mean, deviation, lab.draws)), extremes.min(), extremes.max())


def _least_over_laws(lab: Lab, size: int, objective: Callable[[Any], float]) -> arb:
    """The least value of a function of the logarithms of a law's masses, from a random start."""
    best = least(lambda scores: objective(log_softmax(scores)), lab.rng.normal(size=size))
    return lab.computed(objective(log_softmax(best)), FIT_ERROR)


@experiment("self-information", a=(OPEN_UNIT, 0.5), b=(OPEN_UNIT, 0.2), **ONE_LAW)
def self_information(lab: Lab, f: Formulas, a: float, b: float, p: Any) -> Rows:
    coins = Model.of(Draw(X, Bernoulli(sp.Rational(a))), Draw(Y, Bernoulli(sp.Rational(b))))
    apart = substitute(f.term("additive"), {A: sp.Eq(X, 1), B: sp.Eq(Y, 1)})
    both = lab.chance((lab.rng.random(lab.draws) < a) & (lab.rng.random(lab.draws) < b))
    yield lab.row(r"$-\log P(A \cap B)$", f.of(apart, coins), -both.log(), f"$P(A) = {a:g}$, $P(B) = {b:g}$")
    shown = described({"p": p})
    yield lab.row("entropy", f("entropy", K=len(p)), _average(lab, p, -np.log(p)), shown)
    counts = lab.rng.multinomial(lab.draws, [0.5, 0.5, 0, 0])
    shares = [lab.share(count, lab.draws) for count in counts if count]
    yield lab.row(
        "entropy in bits",
        f("bit"),
        -sum(x * x.log() for x in shares) / arb(2).log(),
        "$p = (0.5, 0.5, 0, 0)$",
    )


@experiment("entropy-bounds", K=(integers(2), 5))
def entropy_bounds(lab: Lab, f: Formulas, K: int) -> Rows:
    lowest = _least_over_laws(lab, K, lambda logs: -np.exp(logs) @ logs)
    yield lab.row("least entropy, by numerical search", f("lower"), lowest)
    highest = -_least_over_laws(lab, K, lambda logs: np.exp(logs) @ logs)
    yield lab.row("most entropy, by numerical search", f("upper"), highest)
    shares = [lab.share(count, lab.draws) for count in np.bincount(lab.rng.integers(K, size=lab.draws))]
    yield lab.row("entropy of a fair die's counts", f("uniform"), -sum(x * x.log() for x in shares))


def _pair(a: Any, M: Any) -> Model:
    row = Column(MatrixElement(masses(M), X - 1, j - 1), j, 1, M.shape[1])
    return Model.of(Draw(X, Categorical(masses(a))), Draw(Y, Categorical(row)))


@experiment("conditional-entropy", **TABLE)
def conditional_entropy(lab: Lab, f: Formulas, a: Any, M: Any) -> Rows:
    joint = a[:, None] * M
    left, table = _average(lab, joint, -np.log(M)), {(i + 1, k + 1): x for (i, k), x in np.ndenumerate(joint)}
    yield lab.row(r"$H(Y \mid X)$, as a sum", f.of(f.term("sum"), _pair(a, M)), left)
    yield lab.row(r"$H(Y \mid X)$, from the table", f("table", p=table, m=len(a), n=M.shape[1]), left)


@experiment("entropy-chain-rule", **TABLE)
def chain_rule(lab: Lab, f: Formulas, a: Any, M: Any) -> Rows:
    joint = a[:, None] * M
    yield lab.row("$H(X, Y)$", f.of(f.term("chain"), _pair(a, M)), _average(lab, joint, -np.log(joint)))


@experiment("kl-nonnegative", **TWO_LAWS)
def divergence(lab: Lab, f: Formulas, p: Any, q: Any) -> Rows:
    yield lab.row("divergence", f("divergence", K=len(p)), _average(lab, p, np.log(p / q)))
    lowest = _least_over_laws(lab, len(p), lambda logs: p @ (np.log(p) - logs))
    yield lab.row("least over $q$, by numerical search", f("bound"), lowest)


@experiment("kl-normal", mu_1=(MEAN, 1), sigma_1=(SCALE, 1.5), mu_2=(MEAN, -1), sigma_2=(SCALE, 2))
def kl_normal(lab: Lab, f: Formulas, mu_1: float, sigma_1: float, mu_2: float, sigma_2: float) -> Rows:
    def between(first: tuple[float, float], second: tuple[float, float]) -> arb:
        return _normal_average(lab, *first, lambda x: log_bell(x, *first) - log_bell(x, *second))

    entropy = _normal_average(lab, mu_1, sigma_1, lambda x: -log_bell(x, mu_1, sigma_1))
    yield lab.row("entropy of the first law", f("entropy", sigma=sigma_1), entropy)
    yield lab.row("divergence", f("divergence"), between((mu_1, sigma_1), (mu_2, sigma_2)))
    centred = "means of 0, standard deviations of 1 and 2"
    yield lab.row("narrow law, wide guess", f("narrow from wide"), between((0, 1), (0, 2)), centred)
    yield lab.row("wide law, narrow guess", f("wide from narrow"), between((0, 2), (0, 1)), centred)


@experiment("cross-entropy", **TWO_LAWS)
def cross_entropy(lab: Lab, f: Formulas, p: Any, q: Any) -> Rows:
    length = _average(lab, p, -np.log(q))
    yield lab.row("cross-entropy", f("cross-entropy", K=len(p)), length)
    exact = {"p": list(masses(p)), "q": list(masses(q)), "K": len(p)}
    yield lab.row("entropy plus divergence", f.of(f.result["decomposition"].start, **exact), length)


def _moments(lab: Lab, mixture: Mixture) -> tuple[arb, arb]:
    x, (low, high) = mixture.sample(lab.rng, lab.draws), mixture.span(REACH)
    return lab.mean(x, low, high), lab.bounded_covariance(x, x, (high - low) ** 2)


@experiment("kl-forward-fit", **MIXTURE)
def forward_fit(lab: Lab, f: Formulas, w: Any, m: Any, s: Any) -> Rows:
    mixture = Mixture(w, m, s)
    for name, estimate in zip(("mean", "variance"), _moments(lab, mixture), strict=True):
        yield lab.row(f"{name} of the mixture", f(name, K=len(w)), estimate)
    centres, variances = (sp.ImmutableMatrix([sp.Rational(float(x)) for x in each]) for each in (m, s**2))
    component = Normal(MatrixElement(centres, Z - 1, 0), MatrixElement(variances, Z - 1, 0))
    fit = f.of(f.term("fit"), Model.of(Draw(Z, Categorical(masses(w))), Draw(X, component)))
    for name, formula, found in zip((r"\mu", r"\sigma"), fit, mixture.forward_fit(), strict=True):
        yield lab.row(f"best ${name}$, by numerical search", formula, lab.computed(found, FIT_ERROR))


@experiment("kl-reverse-fit", **MIXTURE)
def reverse_fit(lab: Lab, f: Formulas, w: Any, m: Any, s: Any) -> Rows:
    x = Mixture(w, m, s).sample(lab.rng, lab.draws)
    yield lab.cell("density of the mixture", lambda at: f("density", x=at, K=len(w)), x, m[0], s.min() / 2)
    mean, deviation = Mixture.even(4).reverse_fit()
    mode, shown = f("one mode", mu_2=4, sigma_2=1), r"unit normals at $\pm 4$"
    pull = 0.01  # the formula neglects the other mode, whose pull is less than this
    yield lab.row(r"best $|\mu|$, by numerical search", mode[0], lab.computed(abs(mean), pull), shown)
    yield lab.row(r"best $\sigma$, by numerical search", mode[1], lab.computed(deviation, pull), shown)
    close = Mixture.even(1)
    found = lab.computed(close.reverse_fit()[0], FIT_ERROR)
    yield lab.row(r"best $\mu$, against the midpoint", close.m.mean(), found, r"unit normals at $\pm 1$")


@experiment("slip-kl-direction")
def direction(lab: Lab, f: Formulas) -> Rows:
    mixture = Mixture.even(4)
    mean, deviation = mixture.forward_fit()
    yield lab.row("peak of the fit, by numerical search", f("right"), lab.computed(mean, FIT_ERROR))
    yield lab.row(
        "its variance, by numerical search", f("variance"), lab.computed(deviation**2, 10 * FIT_ERROR)
    )
    yield lab.row("variance of $X$", f("variance"), _moments(lab, mixture)[1])
