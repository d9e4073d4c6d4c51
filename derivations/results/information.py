"""Entropy, divergence, and fitting one law to another."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from derivations.laws import Categorical, Normal, Written
from derivations.results.catalogue import NumericPart, Part, Topic
from derivations.results.routes import as_one_total, entropy_apart, one_at_a_time, shown
from derivations.tactics import solve
from derivations.tactics.exposition import explain
from derivations.terms import (
    ArgMin,
    Call,
    Column,
    CrossEntropy,
    Definition,
    Density,
    Divergence,
    Draw,
    Entropy,
    Every,
    Expect,
    Family,
    Formula,
    Independent,
    IntegralOver,
    LawOf,
    Model,
    Probability,
    SumOver,
    Variance,
    integers,
    substitute,
    symbols,
)

topic = Topic("Information")

A, B, X, Y, Z, x, y, i, j, k, K, m, n, mu, sigma = symbols("A B X Y Z x y i j k K m n mu sigma")
mu_1, mu_2, sigma_1, sigma_2 = symbols("mu_1 mu_2 sigma_1 sigma_2")
p, q = Family("p"), Family("q")
P, Q = (Categorical(Column(each[k], k, 1, K)) for each in (p, q))


def masses(*families: Family) -> Model:
    """Finite laws on the same values, each of which is possible."""
    facts = [(Every(f[k] > 0, k), sp.Eq(SumOver(f[j], j, 1, K), 1, evaluate=False)) for f in families]
    return Model.of(*integers(1).conditions(K), *(fact for pair in facts for fact in pair))


pair = Model(arbitrary=(X, Y))
finite_pair = pair + Model.of(*integers(1, m).conditions(X), *integers(1, n).conditions(Y))


@topic.result("self-information", "Self-information and entropy", ("additive", "entropy"))
def self_information() -> Iterator[Part]:
    r"""An event of probability $P$ carries the information $-\log P$: none if it is certain, and more the
    rarer it is. The entropy of a law is the mean information in one draw from it.
    """
    events = Model(facts=(Independent(sp.Tuple(A), sp.Tuple(B), sp.Tuple()),), arbitrary=(A, B))
    apart = -sp.log(Probability(A)) - sp.log(Probability(B))
    text = "The information in independent events adds up:"
    yield Part("additive", text, shown(-sp.log(Probability(A & B)), "=", apart, events))
    yield Part("entropy", "For the law $p$ on $K$ values, the mean is a sum:", solve(Entropy(P), masses(p)))
    letters = Categorical(sp.ImmutableMatrix([1, 1, 0, 0]) / 2)
    text = (
        r"Natural logarithms give nats, and dividing by $\log 2$ gives bits. Four letters, of which two"
        r" never occur, need one bit:"
    )
    yield Part("bit", text, solve(Entropy(letters) / sp.log(2), Model()))


@topic.result("entropy-bounds", "The least and the most entropy", ("lower", "upper"))
def entropy_bounds() -> Iterator[Part]:
    r"""A law $p$ on $K$ values has an entropy between 0 and $\log K$. A value of probability 0 adds
    nothing, so it can be left out.
    """
    yield Part(
        "lower", "No probability is above 1, so no term is negative:", shown(Entropy(P), ">=", 0, masses(p))
    )
    certain = Entropy(Categorical(sp.ImmutableMatrix([1, 0, 0])))
    yield Part("certain", "A certain outcome reaches that bound:", solve(certain, Model()))
    yield Part("upper", "The logarithm is concave:", shown(Entropy(P), "<=", sp.log(K), masses(p)))
    uniform = Entropy(Categorical(Column(1 / K, k, 1, K)))
    yield Part(
        "uniform", "The uniform law reaches that bound:", solve(uniform, Model.of(*integers(1).conditions(K)))
    )


@topic.result("conditional-entropy", "Conditional entropy", ("sum", "double sum"))
def conditional_entropy() -> Iterator[Part]:
    r"""$H(Y \mid X)$ is the uncertainty that is left in $Y$ once $X$ is known. It is the entropy of $Y$ given
    $X = x$, averaged over $x$, and it is also the mean of $-\log p(y \mid x)$ over both variables.
    """
    there = sp.Eq(X, x, evaluate=False)
    averaged = Density(X, x) * Entropy(Y, given=there)
    logged = Density((X, Y), (x, y)) * sp.log(Density(Y, y, given=there))
    text = "For variables with finitely many values, the first form is:"
    yield Part("sum", text, solve(SumOver(averaged, x, 1, m), finite_pair))
    both = -SumOver(SumOver(logged, y, 1, n), x, 1, m)
    yield Part(
        "double sum",
        "The second gives the same, once the joint law is written as $p(x)\\,p(y \\mid x)$:",
        solve(both, finite_pair),
    )
    line = (-sp.oo, sp.oo)
    yield Part(
        "integral",
        "If the variables have densities instead, the sums become integrals:",
        solve(IntegralOver(averaged, x, *line), pair),
    )
    both = -IntegralOver(IntegralOver(logged, y, *line), x, *line)
    yield Part("double integral", "Again the two forms agree:", solve(both, pair))
    rows = Family("a")
    table = Model.of(
        Definition(rows[i], SumOver(p[i, j], j, 1, n)),
        Draw(X, Categorical(Column(rows[i], i, 1, m))),
        Draw(Y, Categorical(Column(p[X, j] / rows[X], j, 1, n))),
        Every(p[i, j] > 0, i, j),
        *(fact for size in (m, n) for fact in integers(1).conditions(size)),
    )
    text = "For a table of joint probabilities $p_{ij}$, with a row for each value of $X$:"
    yield Part("table", text, as_one_total(SumOver(substitute(averaged, {x: i}), i, 1, m), table))


@topic.result("entropy-chain-rule", "The chain rule for entropy")
def chain_rule() -> Iterator[Part]:
    """To describe two variables, describe the first, and then what is left of the second."""
    text = "Factorise the joint law inside the logarithm:"
    yield Part("chain", text, one_at_a_time(Entropy((X, Y)), pair))
    text = r"Knowing $X$ cannot hurt, because $H(Y) - H(Y \mid X)$ is the mutual information $I(X; Y)$:"
    yield Part("conditioning", text, shown(Entropy(Y, given=X), "<=", Entropy(Y), pair))


@topic.result("kl-nonnegative", "The divergence is never negative", ("divergence", "bound"))
def kl_nonnegative() -> Iterator[Part]:
    """The Kullback–Leibler divergence measures how far one law is from another. It is zero only if they are
    equal.
    """
    divergence = solve(Divergence(P, Q), masses(p, q))
    yield Part("divergence", "For two laws $p$ and $q$ on the same $K$ values:", divergence)
    yield Part(
        "bound", "Gibbs' inequality follows from Jensen's:", shown(divergence.result, ">=", 0, masses(p, q))
    )
    distance = SumOver((sp.sqrt(p[k]) - sp.sqrt(q[k])) ** 2, k, 1, K)
    text = (
        "A tangent to the logarithm gives more: a sum of squares, which is zero only if $p_k = q_k$ for"
        " every $k$:"
    )
    yield Part("equality", text, shown(divergence.result, ">=", distance, masses(p, q)))
    f, g, line = Call("p", x), Call("q", x), (x, -sp.oo, sp.oo)
    facts = [fact for each in (f, g) for fact in (Every(each > 0, x), sp.Eq(IntegralOver(each, *line), 1))]
    text = "The same steps serve for densities, which must then be equal almost everywhere:"
    divergent, apart = (
        IntegralOver(each, *line) for each in (f * sp.log(f / g), (sp.sqrt(f) - sp.sqrt(g)) ** 2)
    )
    yield Part("densities", text, shown(divergent, ">=", apart, Model.of(*facts)))


@topic.result("kl-normal", "Entropy and divergence of normal laws", ("entropy", "divergence"))
def kl_normal() -> Iterator[Part]:
    """The logarithm of a normal density is a quadratic, so these need only two moments."""
    entropy = explain(Entropy(Normal(mu, sigma**2)), Model.of(sigma > 0))
    yield Part("entropy", "The entropy does not depend on the mean:", entropy)
    between = Divergence(Normal(mu_1, sigma_1**2), Normal(mu_2, sigma_2**2))
    yield Part(
        "divergence",
        "The divergence needs the mean squared distance from each centre:",
        explain(between, Model.of(sigma_1 > 0, sigma_2 > 0)),
    )
    narrow, wide = Normal(0, 1), Normal(0, 4)
    text = "It is not symmetric. A wide law is a fair guess at a narrow one:"
    yield Part("narrow from wide", text, explain(Divergence(narrow, wide), Model()))
    text = "The other way round, the divergence is more than twice as large:"
    yield Part("wide from narrow", text, explain(Divergence(wide, narrow), Model()))


@topic.result("cross-entropy", "Cross-entropy")
def cross_entropy() -> Iterator[Part]:
    """The cross-entropy is the mean length of a code that is built for the wrong law. The divergence is what
    that mistake costs.
    """
    yield Part(
        "cross-entropy",
        "Draw from the first law and code by the second:",
        solve(CrossEntropy(P, Q), masses(p, q)),
    )
    text = "The entropy and the divergence add up to the same:"
    yield Part(
        "decomposition", text, shown(Entropy(P) + Divergence(P, Q), "=", CrossEntropy(P, Q), masses(p, q))
    )


w, centres, scales = Family("w"), Family("m"), Family("s")
mixture = Model.of(
    Draw(Z, Categorical(Column(w[k], k, 1, K))),
    Draw(X, Normal(centres[Z], scales[Z] ** 2)),
    Every(scales[k] > 0, k),
    *integers(1).conditions(K),
)
fitted = Normal(mu, sigma**2)
HALF_PLANE = sp.Tuple(-sp.oo, 0), sp.Tuple(sp.oo, sp.oo)  # of a mean and a standard deviation
spread_out = Model(facts=(sp.Gt(Variance(X), 0),), arbitrary=(X,))


@topic.result("kl-forward-fit", r"Fitting a normal law by $\mathrm{KL}(P \,\|\, Q)$", ("fit",))
def forward_fit() -> Iterator[Part]:
    r"""Let $X$ have the law $P$. The normal law $Q$ that minimises $\mathrm{KL}(P \,\|\, Q)$ has the mean and
    the variance of $X$. If $P$ mixes two bumps, $Q$ covers both and peaks between their centres.
    """
    objective = solve(Divergence(LawOf(X), fitted), spread_out + Model.of(sigma > 0))
    yield Part(
        "objective", r"The divergence depends on $\mu$ and $\sigma$ through two moments of $X$:", objective
    )
    best = ArgMin(objective.start, sp.Tuple(mu, sigma), *HALF_PLANE)
    yield Part("fit", r"Minimise over $\mu$ and then over $\sigma$:", solve(best, spread_out))
    yield Part(
        "mean", "A mixture of normal laws has the weighted average of their means:", solve(Expect(X), mixture)
    )
    yield Part("variance", "The variance includes the spread between the modes:", solve(Variance(X), mixture))


@topic.result("kl-reverse-fit", r"Fitting a normal law by $\mathrm{KL}(Q \,\|\, P)$", ("objective",))
def reverse_fit() -> Iterator[Part | NumericPart]:
    r"""In the other direction the average is over $Q$, which pays heavily for mass where $P$ has little and
    pays little for a mode that it misses. Here $P$ is a mixture of normal laws, with the density $p$.
    """
    yield Part("density", "That density is a weighted sum:", solve(Density(X, x), mixture))
    target = Written(Formula(Call("p", x), x))
    text = "The divergence rewards a wide $Q$, and punishes one that reaches where $p$ is small:"
    yield Part(
        "objective",
        text,
        entropy_apart(Divergence(fitted, target), Model.of(sigma > 0, Every(Call("p", x) > 0, x))),
    )
    text = (
        r"As a heuristic, if the modes are far apart, $p$ is close to one term"
        r" $w\,\mathcal{N}(x \mid \mu_2, \sigma_2^2)$"
        r" near each. There the divergence is about $-\log w$ plus that between two normals, which is least"
        r" at the mode itself:"
    )
    best = ArgMin(kl_normal["divergence"].result, sp.Tuple(mu_1, sigma_1), *HALF_PLANE)
    yield Part("one mode", text, solve(best, Model.of(sigma_2 > 0)))
    yield NumericPart(
        "mixture",
        r"The divergence itself holds the mean of the logarithm of a sum, which has no closed form."
        r" Quadrature shows that for an even mixture of unit normals at $\pm 4$ the best $Q$ sits on one"
        r" mode. With the modes at $\pm 1$ it does not, and is centred between them.",
    )
