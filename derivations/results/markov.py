"""Markov chains with finitely many states, and the random walk."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.laws import Bernoulli, Categorical
from derivations.results.catalogue import Part, Topic
from derivations.results.routes import multiplying
from derivations.tactics import iid, solve, solve_for
from derivations.tactics.exposition import explain
from derivations.tactics.probability.markov import law_after_steps
from derivations.terms import (
    OPEN_UNIT,
    Column,
    Covariance,
    Definition,
    Density,
    Draw,
    Each,
    Every,
    Expect,
    Family,
    LimitOf,
    Model,
    SumOver,
    integers,
    symbols,
    vector,
)

topic = Topic("Markov chains")

t, i, j, m, n, K, a, b, r, s, p = symbols("t i j m n K a b r s p")
X = Family("X")
M, initial = sp.MatrixSymbol("M", K, K), vector("v", K)
steps = Draw(X[t], Categorical(Column(MatrixElement(M, X[t - 1] - 1, j - 1), j, 1, K)), ((t, sp.S.One, n),))
chain = Model.of(Draw(X[0], Categorical(initial)), steps)

T = sp.MatrixSymbol("M", 2, 2)


def written(*rows: list[sp.Expr | int]) -> Model:
    return Model.of(Definition(T, sp.ImmutableMatrix(rows)))


rates = Model.of(*OPEN_UNIT.conditions(a), *OPEN_UNIT.conditions(b))
two_states = written([1 - a, a], [b, 1 - b]) + rates


@topic.result("markov-n-step", "The law of a path, and of the state after $n$ steps")
def n_step() -> Iterator[Part]:
    r"""A chain starts in state $i$ with probability $v_i$ and steps from $i$ to $j$ with probability
    $M_{ij}$, whatever came before. So row $i$ of $M^n$ holds the law of where it is $n$ steps after
    leaving $i$.
    """
    path = Each(X[s], s, 0, n)
    yield Part(
        "path",
        "The probability of a whole path has one factor for each step:",
        solve(Density(path, path), chain),
    )
    text = r"Each step multiplies the column of the states' probabilities by $M^\top$:"
    yield Part("law", text, law_after_steps(Column(Density(X[n], j), j, 1, K), chain))


@topic.result("markov-stationary", "The stationary law", ("law",))
def stationary() -> Iterator[Part]:
    r"""A law $\pi$ is stationary if a step leaves it unchanged: $\pi = M^\top \pi$. It is an eigenvector of
    $M^\top$ for the eigenvalue 1, scaled so that its entries sum to 1. With two states it has a closed form.
    """
    rows = Every(sp.Eq(SumOver(MatrixElement(M, i - 1, j - 1), j, 1, K), 1, evaluate=False), i)
    ones, stochastic = (
        sp.OneMatrix(K, 1),
        Model.of(rows, *integers(1).conditions(K), *integers(1, K).conditions(i)),
    )
    yield Part(
        "eigenvalue",
        "For any number $K$ of states, every row of $M$ sums to 1, so 1 is an eigenvalue of $M$:",
        multiplying(MatrixElement(M * ones, i - 1, 0), stochastic),
        r"A matrix and its transpose have the same eigenvalues, so $M^\top$ has an eigenvector for 1. It can"
        r" be chosen with no negative entry, by the Perron–Frobenius theorem.",
        "the Perron–Frobenius theorem",
    )
    now, later = symbols("X_0 X_1")
    step = Model.of(Draw(now, Bernoulli(s)), Draw(later, Bernoulli(a * (1 - now) + (1 - b) * now)), rates)
    text = (
        "Take two states, 0 and 1, which are left with probabilities $a$ and $b$. Ask that a step keep the"
        " probability $s$ of state 1:"
    )
    share = solve_for(s, sp.Eq(Expect(later), s, evaluate=False), step)
    yield Part("share", text, share)
    law = sp.ImmutableMatrix([sp.factor(1 - share.result), share.result])
    yield Part("law", "That law is indeed an eigenvector:", multiplying(sp.MatMul(T.T, law), two_states))


@topic.result("markov-convergence", "Convergence to the stationary law", ("power", "limit"))
def convergence() -> Iterator[Part]:
    r"""If each of two states may be kept or left, the chain forgets where it began, and the distance that
    remains shrinks like the powers of its second eigenvalue. Periodic and reducible chains need not forget.
    """
    power, counted = sp.MatPow(T, n), Model.of(*integers(0).conditions(n))
    text = "The eigenvalues are 1 and $1 - a - b$, and each has a projection of its own:"
    yield Part("power", text, solve(power, two_states + counted))
    text = "From any starting law $(r, 1 - r)$, the limit is the stationary law:"
    later = sp.MatMul(sp.ImmutableMatrix([[r, 1 - r]]), power)
    argument = (
        "By the Perron–Frobenius theorem, every finite chain converges like this if each state can reach"
        " every other and it does not cycle."
    )
    limit = solve(LimitOf(later, n, sp.oo, 0), two_states)
    yield Part("limit", text, limit, argument, "the Perron–Frobenius theorem")
    text = "A periodic chain has the eigenvalue $-1$, and its powers alternate for ever:"
    yield Part("periodic", text, solve(power, written([0, 1], [1, 0]) + counted))
    text = (
        "In a reducible chain the limit depends on the start. Here the first and last states are never left:"
    )
    R, half = sp.MatrixSymbol("M", 3, 3), sp.S.Half
    ruin = Model.of(Definition(R, sp.ImmutableMatrix([[1, 0, 0], [half / 2, half, half / 2], [0, 0, 1]])))
    yield Part("reducible", text, solve(LimitOf(sp.MatPow(R, n), n, sp.oo, 0), ruin))


@topic.result("random-walk", "The Bernoulli process and the random walk")
def random_walk() -> Iterator[Part]:
    r"""Count the successes among independent trials, or step up at each success and down at each failure. Two
    times are correlated only through the steps that they share.
    """
    B = Family("B")
    model = Model.of(iid(B, Bernoulli(p), n), *integers(1, n).conditions(m))
    for name, step, mean, covariance in (
        ("count", B[i], "The mean number of successes:", "The covariance of the counts at two times:"),
        ("walk", 2 * B[i] - 1, "The walk drifts unless $p = 1/2$:", "Its covariance is four times as large:"),
    ):  # fmt: skip
        early, late = (SumOver(step, i, 1, end) for end in (m, n))
        yield Part(f"{name} mean", mean, solve(Expect(late), model))
        yield Part(f"{name} covariance", covariance, explain(Covariance(early, late), model))
