"""Print a product of matrices in a cheap order, with solves in place of inverses."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import sympy as sp

from numeric.codegen.terms import own_axes
from numeric.codegen.words import difference, junction, mirrored, transposed

if TYPE_CHECKING:
    from numeric.codegen.matrices import Body


def multiplied(body: Body, word: Sequence[Any]) -> str:
    """A product, from the right, so that a vector at that end is all that gets multiplied."""
    first, last = word[0], word[-1]
    rank = len(own_axes((first.shape[0], last.shape[1])))
    if len(word) == 1:
        if not isinstance(first, sp.Inverse):
            return body.matrix(first)
        if not rank:
            return body.scalar(1 / sp.Trace(first.arg))
        return body.assign("inverse", f"{body.factor(first.arg)}.solve(np.eye({body.size(first.rows)}))")
    return body.assign(("scalar", "vector", "matrix")[rank], _product(body, word, rank))


def _product(body: Body, word: Sequence[Any], rank: int) -> str:
    first, last = word[0], word[-1]
    if cut := junction(word):
        left, right = multiplied(body, word[:cut]), multiplied(body, word[cut:])
        if rank == 2:
            return f"la.outer({left}, {right})"
        return (
            f"la.scaled({left}, {right}, {rank})"
            if first.shape[0] == 1
            else f"la.scaled({right}, {left}, {rank})"
        )
    middle = len(word) // 2
    if len(word) % 2 and isinstance(word[middle], sp.Inverse) and mirrored(word[:middle], word[middle + 1 :]):
        gap = difference(last) if middle == 1 and not rank else None
        points = ", ".join(map(body.matrix, gap)) if gap else multiplied(body, word[middle + 1 :])
        return f"{body.factor(word[middle].arg)}.{'sandwich' if rank else 'distance'}({points})"
    if not rank:
        return f"la.dot({multiplied(body, word[:1])}, {multiplied(body, word[1:])})"
    if first.shape[0] == 1:
        return multiplied(body, transposed(word, body.covariances))
    if rank == 2 and isinstance(last, sp.Inverse) and not isinstance(first, sp.Inverse):
        return f"{multiplied(body, transposed(word, body.covariances))}.mT"
    rest = multiplied(body, word[1:])
    if isinstance(first, sp.Inverse):
        return f"{body.factor(first.arg)}.{'solve' if rank == 2 else 'solve_vector'}({rest})"
    if rank == 2:
        return f"{body.matrix(first)} @ {rest}"
    if isinstance(first, sp.MatPow):
        return f"la.apply_power({body.matrix(first.base)}, {body.scalar(first.exp)}, {rest})"
    return f"la.apply({body.matrix(first)}, {rest})"
