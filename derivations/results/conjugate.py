"""Conjugate priors: the Beta for a proportion, and the Dirichlet for several."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from derivations.laws import Beta, Binomial, Dirichlet, Multinomial
from derivations.results.catalogue import Part, Topic
from derivations.tactics import posterior, solve, solve_for
from derivations.terms import Column, Density, Draw, Expect, Family, LawOf, Model, integers, symbols

topic = Topic("Conjugate priors")

alpha, beta, theta, k, N, K, j, w = symbols("alpha beta theta k N K j w")
prior, count = Draw(theta, Beta(alpha, beta)), Draw(k, Binomial(N, theta))
apples = Model.of(prior, count)


@topic.result("beta-posterior", "A Beta prior and a binomial count")
def beta_posterior() -> Iterator[Part]:
    r"""Of $N$ apples, $k$ are good. If the share $\theta$ of good apples has a Beta law before we
    look, it has one afterwards.
    """
    yield Part("law", r"Only the factors that hold $\theta$ matter:", solve(posterior(prior, count), apples))
    yield Part("evidence", "The denominator in Bayes' rule is the evidence:", solve(Density(k, k), apples))


@topic.result("beta-posterior-mean", "The posterior mean is a weighted average")
def beta_posterior_mean() -> Iterator[Part]:
    r"""The prior acts like $\alpha + \beta$ apples already counted, and its weight grows with that number."""
    before, after = solve(Expect(theta), apples), solve(Expect(theta, given=k), apples)
    yield Part(
        "prior",
        r"Before the count, the integrand is a multiple of the density of"
        r" $\mathrm{Beta}(\alpha + 1, \beta)$:",
        before,
    )
    yield Part("posterior", "After it, the same steps apply to the posterior:", after)
    blend = sp.Eq(w * Expect(theta) + (1 - w) * k / N, after.result, evaluate=False)
    unequal = sp.Ne(before.result, k / N, evaluate=False)
    text = (
        "Write this as a blend of the prior mean and the observed share, and solve for the prior's"
        " weight $w$:"
    )
    yield Part("weight", text, solve_for(w, blend, apples + Model.of(N >= 1, unequal)))


@topic.result("beta-sequential", "Two updates equal one", ("at once",))
def beta_sequential() -> Iterator[Part]:
    """Yesterday's posterior is today's prior, and the result is the same as counting all the apples at
    once.
    """
    k_1, k_2, N_1, N_2 = symbols("k_1 k_2 N_1 N_2")
    first, second = Draw(k_1, Binomial(N_1, theta)), Draw(k_2, Binomial(N_2, theta))
    both = Model.of(prior, first, second)
    yield Part("at once", "Condition on both counts together:", solve(posterior(prior, first, second), both))
    updated = Draw(theta, solve(posterior(prior, first), Model.of(prior, first)).result)
    in_turn = Model.of(updated, second, *first.law.support.conditions(k_1), *prior.law.conditions())
    yield Part(
        "in turn",
        "Or take the posterior after the first count as the prior for the second:",
        solve(posterior(updated, second), in_turn),
    )
    box = Model.of(Draw(theta, Beta(50, 50)), Draw(k_1, Binomial(10, theta)), Draw(k_2, Binomial(10, theta)))
    eight, nine = sp.Eq(k_1, 8), sp.Eq(k_2, 9)
    yield Part(
        "first",
        "From a prior of 50 good and 50 bad, find 8 good apples in 10:",
        solve(LawOf(theta, given=eight), box),
    )
    yield Part(
        "mean", "The mean is the share of good apples among all 110:", solve(Expect(theta, given=eight), box)
    )
    yield Part(
        "second", "Now find 9 good apples in the next 10:", solve(LawOf(theta, given=(eight, nine)), box)
    )


shares, weights, counts = (Column(Family(name)[k], k, 1, K) for name in ("mu", "alpha", "m"))
sizes_prior, sizes_count = Draw(shares, Dirichlet(weights)), Draw(counts, Multinomial(N, shares))
sizes = Model.of(sizes_prior, sizes_count, *integers(2).conditions(K))


@topic.result("dirichlet-posterior", "A Dirichlet prior and multinomial counts")
def dirichlet_posterior() -> Iterator[Part]:
    r"""The apples come in $K$ sizes, with shares $\mu_k$, and $m_k$ of the $N$ that we count have size
    $k$.
    """
    yield Part(
        "law",
        "As for two kinds, only the powers of the shares matter:",
        solve(posterior(sizes_prior, sizes_count), sizes),
    )
    yield Part(
        "density",
        "With its constant, the posterior density is:",
        solve(Density(shares, shares, given=counts), sizes),
    )


@topic.result("dirichlet-posterior-mean", "The means of the shares")
def dirichlet_posterior_mean() -> Iterator[Part]:
    """Each count is added to the prior's count of the same size."""
    model, share = sizes + Model.of(*integers(1, K).conditions(j)), Family("mu")[j]
    yield Part(
        "prior",
        r"Multiplying the prior density by $\mu_j$ gives a multiple of the one with $\alpha_j$ raised by 1:",
        solve(Expect(share), model),
    )
    yield Part(
        "posterior",
        "After the count, the same holds for the posterior:",
        solve(Expect(share, given=counts), model),
    )
