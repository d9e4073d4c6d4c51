"""The normal law nearest to a mixture in reverse KL, which has no closed form."""

from __future__ import annotations

import math
from functools import cache
from typing import Any

import numpy as np
from numpy.polynomial.hermite_e import hermevander
from numpy.typing import ArrayLike

from numeric.generated.information import forward_kl_fit, mixture_logpdf
from numeric.runtime import linalg as la

_COARSE, _FINE = 257, 4097  # quadrature nodes, to compare the local minima and then to polish the best
_MOST_STEPS = 200


def reverse_kl_fit(weights: ArrayLike, means: ArrayLike, sigmas: ArrayLike) -> tuple[float, float]:
    """The mean and variance of the normal Q that minimises KL(Q ‖ P), for the normal mixture P.

        KL(Q ‖ P) = -H(Q) - E_Q[log P(X)]

    The expectation is taken by quadrature. Newton's method starts from each component and from the
    moment-matched normal, and the best local minimum is returned: the first of them, if several tie.
    """
    arrays = {"weights": weights, "means": means, "sigmas": sigmas}
    shares, centres, scales = (
        la.argument(value, name, (None,), batch=False) for name, value in arrays.items()
    )
    mean, variance = forward_kl_fit(shares, centres, scales)
    starts = [*zip(centres.tolist(), scales.tolist(), strict=True), (float(mean), math.sqrt(variance))]
    fits = [
        _descend(*start, (shares, centres, scales), _COARSE) for start in starts if 0 < start[1] < math.inf
    ]
    least = min(divergence for divergence, _, _ in fits)
    _, centre, scale = next(fit for fit in fits if fit[0] <= least + 1e-9)
    _, centre, scale = _descend(centre, scale, (shares, centres, scales), _FINE)
    return centre, scale * scale


@cache
def _rule(count: int) -> tuple[Any, Any]:
    """Nodes z, and weights that give E[He_n(z) f(z)] for n = 0..4.

    By Stein's identity those are the derivatives of E f in the mean and scale. Equal spacing suits log P
    better than Gauss's nodes do, because it bends sharply between modes.
    """
    nodes = np.linspace(-9.5, 9.5, count)
    weights = np.exp(-nodes * nodes / 2)
    return nodes, np.ascontiguousarray(hermevander(nodes, 4).T * (weights / weights.sum()))


def _descend(
    centre: float, scale: float, mixture: tuple[Any, Any, Any], count: int
) -> tuple[float, float, float]:
    """A local minimum, as the divergence (up to a constant), the mean and the standard deviation."""
    (nodes, weights), (shares, centres, scales) = _rule(count), mixture
    best, shift, stretch = (math.inf, centre, scale), 0.0, 0.0
    for _ in range(_MOST_STEPS):
        centre, scale = best[1] + best[2] * shift, best[2] * math.exp(stretch)
        # Measured from the centre, so that an offset in the data costs the nodes no digits.
        h0, h1, h2, h3, h4 = (
            weights @ mixture_logpdf(scale * nodes, shares, centres - centre, scales)
        ).tolist()
        divergence = -math.log(scale) - h0
        if divergence <= best[0] + 1e-12:
            best = divergence, centre, scale
            shift, stretch = _newton_step((-h1, -1 - h2), (-h2, -h3, -h4 - 2 * h2))
        else:
            shift, stretch = shift / 2, stretch / 2
        if max(abs(shift), abs(stretch)) < 1e-6:  # convergence is quadratic, so this last step is enough
            return best[0], best[1] + best[2] * shift, best[2] * math.exp(stretch)
    return best


def _newton_step(gradient: tuple[float, float], hessian: tuple[float, float, float]) -> tuple[float, float]:
    """In units of the current scale: always downhill, and never further than 2."""
    (g, h), (a, b, c) = gradient, hessian
    lowest = (a + c) / 2 - math.hypot((a - c) / 2, b)
    if lowest < 1e-6:
        a, c = a + (1e-3 - 2 * lowest), c + (1e-3 - 2 * lowest)
    shift, stretch = (b * h - c * g) / (a * c - b * b), (b * g - a * h) / (a * c - b * b)
    excess = max(1, math.hypot(shift, stretch) / 2)
    return shift / excess, stretch / excess
