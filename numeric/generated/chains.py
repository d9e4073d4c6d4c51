"""Markov chains.

Written by `python -m numeric.codegen` from the laws and the catalogue. Do not edit.
"""

from __future__ import annotations

from numpy.typing import ArrayLike

from numeric.runtime import linalg as la
from numeric.runtime.arrays import Floats, Values
from numeric.runtime.kernel import kernel
from numeric.runtime.vocabulary import Array, Real, every, require, rough_total, total, whole


@kernel("()->()")
def _n_step_distribution(n: Real) -> Real:
    require(whole(n) & (n >= 0), "n must be a whole number and at least 0")
    return 0


@kernel("(K),(K,K),(K)->(K)")
def _n_step_distribution_2(initial: Array, transition: Array, vector: Array, i: Real) -> Real:
    K = initial.size()
    require(initial[i] >= 0, "every entry of initial must be at least 0")
    mass = rough_total(0, K, lambda i: initial[i])
    require(abs(mass - 1) <= 1e-06, "initial must sum to 1")
    require(
        every(0, K, lambda i: every(0, K, lambda j: transition[i, j] >= 0)),
        "every entry of transition must be at least 0",
    )
    require(
        every(0, K, lambda i: abs(rough_total(0, K, lambda j: transition[i, j]) - 1) <= 1e-06),
        "each row of transition must sum to 1",
    )
    summed = total(0, K, lambda j: vector[j])
    return vector[i] / summed


def n_step_distribution(initial: ArrayLike, transition: ArrayLike, n: ArrayLike) -> Floats:
    """The law of a chain's state after n steps, where transition[i, j] is the probability of a step from i
    to j. It is rescaled to sum to 1, since a shortfall in the rows compounds with every step.

        [(transition.T**n*initial)[k]/sum((transition.T**n*initial)[j] for j = 1..K) for k = 1..K]

    Raises ValueError if one of these fails:
        every entry of initial must be at least 0
        initial must sum to 1
        n must be a whole number and at least 0
        every entry of transition must be at least 0
        each row of transition must sum to 1
    """
    n = la.argument(n, "n", ())
    initial = la.argument(initial, "initial", (None,))
    K = initial.shape[-1]
    transition = la.argument(transition, "transition", (K, K))
    _n_step_distribution(n)
    matrix = transition.mT
    vector = la.apply_power(matrix, n, initial)
    return _n_step_distribution_2(initial, transition, vector)


@kernel("(K,K)->()")
def _check_transition(transition: Array) -> Real:
    K = transition.size()
    require(
        every(0, K, lambda i: every(0, K, lambda j: transition[i, j] >= 0)),
        "every entry of transition must be at least 0",
    )
    require(
        every(0, K, lambda i: abs(rough_total(0, K, lambda j: transition[i, j]) - 1) <= 1e-06),
        "each row of transition must sum to 1",
    )
    return 0


@_check_transition.shortcut
def check_transition(transition: ArrayLike) -> Values:
    """Zero, if this is a transition matrix.

        0

    Raises ValueError if one of these fails:
        every entry of transition must be at least 0
        each row of transition must sum to 1
    """
    return _check_transition(transition)
