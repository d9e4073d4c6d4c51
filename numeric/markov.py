"""The stationary law of a Markov chain, by elimination without subtraction (Grassmann, Taksar and Heyman).

Solving π = Mᵀπ by LU loses the small probabilities of a chain that is nearly reducible. Censoring one
state after another only adds and multiplies, and so keeps every probability to full relative accuracy.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric.generated.chains import check_transition
from numeric.runtime import linalg as la
from numeric.runtime.arrays import Floats
from numeric.runtime.calls.routines import Job, Part, routine

_BLOCK = 48  # states censored at once, so that most of the work is one matrix product
_CERTAIN = 2e-12  # the total error that ends an iteration
_MOST_ITERATIONS = 40


def stationary_distribution(transition: ArrayLike) -> Floats:
    """The law π with π = πM, where M[i, j] is the probability of a step from i to j.

    Leading axes are a batch. Raises ValueError if a row does not sum to 1, or if the chain has more than
    one closed class of states and so no unique stationary law. A periodic chain has one.
    """
    matrix = la.argument(transition, "transition", (None, None))
    check_transition(matrix)
    if matrix.ndim > 2:
        return np.vectorize(_stationary, signature="(n,n)->(n)", otypes=[float])(matrix)
    return _stationary(matrix)


def _stationary(matrix: Floats) -> Floats:
    count = len(matrix)
    if count > 4 * _BLOCK and (settled := _iterated(matrix)) is not None:
        return settled
    work, _, found = _rooted(matrix)
    root = int(found)
    if root < 0:
        raise ValueError("the chain has no unique stationary law: no state can be reached from every other")
    if count > 2 * _BLOCK and np.isfinite(in_blocks := _in_blocks(work.copy())).all():
        law = in_blocks
    else:
        law = _censor(work)
    if root:
        law[0], law[root] = law[root], law[0]
    return law


def _iterated(matrix: Floats) -> Floats | None:
    """The law of a chain that mixes fast, by plain steps, or None if that cannot be certified.

    If all rows share a mass δ, each step shrinks distances by 1 - δ (Doeblin). The law is then unique, and
    within |π - πM| / δ of any π.
    """
    shared = matrix.min(axis=0).sum()
    law = matrix[0]
    for _ in range(_MOST_ITERATIONS if shared * _CERTAIN > 2.0**-52 else 0):
        following = law @ matrix
        change, law = np.abs(following - law), following / following.sum()
        if change.sum() <= shared * _CERTAIN and (change <= law * _CERTAIN).all():
            return law
    return None


def _in_blocks(work: Floats) -> Floats:
    """`_censor`, with each block of states eliminated against all earlier ones lumped into one."""
    from scipy.linalg import blas  # slow to import, and needed only for large chains

    visits: list[Any] = []
    with np.errstate(all="ignore"):  # on overflow the caller censors singly, which can rescale
        while (kept := len(work) - _BLOCK) > _BLOCK:
            lumped = np.zeros((_BLOCK + 1, _BLOCK + 1))
            lumped[1:, 0], lumped[1:, 1:] = work[kept:, :kept].sum(axis=1), work[kept:, kept:]
            _censor(lumped)
            factors = -lumped[1:, 1:]  # I - M of the block is the unit upper triangle times the lower one
            np.fill_diagonal(factors, -factors.diagonal())
            entering = blas.dtrsm(1.0, factors, work[:kept, kept:], side=1, lower=1)
            visits.append(blas.dtrsm(1.0, factors, entering, side=1, diag=1, overwrite_b=1))
            work = blas.dgemm(1.0, work[kept:, :kept].T, visits[-1], 1.0, work[:kept, :kept].T, trans_b=1).T
        law = _censor(work)
        for block in reversed(visits):
            law = np.concatenate([law, law @ block])
            law /= law.sum()
    return law


@routine(lambda matrix: Job([matrix, matrix[:1], ()], matrix[0] ** 2))
def _rooted(matrix: Floats, work: Floats, seen: Floats, found: Floats, _: Part) -> None:
    """Find a state that all can reach, or -1. `work` is the matrix with that state and state 0 swapped."""
    count, root = len(matrix), -1
    # Searching backwards from each unseen state, only the last start can be such a state. Try it afresh.
    for attempt in range(2):
        for state in range(count):
            seen[state] = 0
        unseen = count
        for offset in range(1 if attempt and count else count):
            start = root if attempt else offset
            if not seen[start]:
                root, seen[start], work[0, 0], depth, unseen = start, 1, start, 1, unseen - 1
                while depth and unseen:
                    depth -= 1
                    target = int(work[0, depth])
                    for state in range(count):
                        if not seen[state] and matrix[state, target] > 0:
                            seen[state], work[0, depth], depth, unseen = 1, state, depth + 1, unseen - 1
        if unseen:
            found[0] = -1
            return
    for i in range(count):
        source = matrix[root if i == 0 else 0 if i == root else i]
        for j in range(count):
            work[i, j] = source[j]
        work[i, 0], work[i, root] = source[root], source[0]
    found[0] = root


@routine(lambda work: Job([work[:1]], work[0] ** 3 * 0.05))
def _censor(work: Floats, law: Floats, _: Part) -> None:
    """The stationary law of a chain whose states all reach state 0. `work` is left holding the factors."""
    for k in range(len(work) - 1, 0, -1):
        leaving, last = 0.0, work[k]
        for j in range(k):
            leaving += last[j]
        last[k] = leaving
        for i in range(k):
            row = work[i]
            row[k] = share = row[k] / leaving
            for j in range(k if share else 0):
                row[j] += share * last[j]
    law[0] = total = 1.0
    for k in range(1, len(work)):
        mass = 0.0
        for i in range(k):
            mass += law[i] * work[i, k]
        law[k], total = mass, total + mass
        if total > 2.0**100 or k == len(work) - 1:
            for i in range(k + 1):
                law[i] /= total
            total = 1.0
