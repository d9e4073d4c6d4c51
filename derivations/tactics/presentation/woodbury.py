"""The two ways to write the inverse of a sum, by the Woodbury identity. Nothing here is trusted."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.tactics.presentation.tidy import tidy
from derivations.terms import PositiveDefinite, substitute
from derivations.terms.matrices import factors_of, inverted, minus, plus, summands, times


def in_precision_form(term: Any, context: Context) -> Any:
    """With spherical noise, a book inverts a matrix of the size of the weights and not one of the data."""
    swaps = {}
    for inverse in term.atoms(sp.Inverse):
        parts = sorted(map(factors_of, summands(inverse.arg)), key=lambda each: len(each[1]))
        if len(parts) == 2 and isinstance(parts[0][1][0], sp.Identity) and len(parts[1][1]) in (2, 3):
            (noise, (identity,)), (c, (left, *middle, right)) = parts
            prior = times(c, *middle, sp.Identity(left.cols))
            if left.cols not in (1, left.rows) and context.holds(PositiveDefinite(prior)):
                scale = noise if c == 1 and not middle else sp.S.One
                precision = plus(times(scale, inverted(prior)), times(scale / noise, right, left))
                taken = times(scale / noise**2, left, sp.Inverse(precision), right)
                swaps[inverse] = minus(times(1 / noise, identity), taken)
    return tidy(context.normal(substitute(term, swaps)), context) if swaps else term


def in_covariance_form(term: Any, context: Context) -> Any:
    """Once the weights are integrated out, a book adds covariances and not precisions."""
    swaps = {}
    for inverse in term.atoms(sp.Inverse):
        parts = sorted(map(factors_of, summands(inverse.arg)), key=lambda each: len(each[1]))
        if len(parts) == 2 and len(parts[0][1]) == 1:
            (a, (first,)), (b, factors) = parts
            ends = [sp.Identity(inverse.rows)] * 2 if len(factors) == 1 else [factors.pop(0), factors.pop()]
            prior, noise = inverted(times(a, first)), inverted(times(b, *factors, sp.Identity(ends[0].cols)))
            if all(context.holds(PositiveDefinite(each)) for each in (prior, noise)):
                total = plus(noise, times(ends[1], prior, ends[0]))
                swaps[inverse] = minus(prior, times(prior, ends[0], sp.Inverse(total), ends[1], prior))
    return tidy(context.normal(substitute(term, swaps)), context) if swaps else term
