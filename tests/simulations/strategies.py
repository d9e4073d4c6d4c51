"""Settings drawn from declared domains, within the moderate sizes at which a simulation has any power."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

STEP = 20  # values are multiples of 1/20, which keeps them that far from an open end
WIDTH = 3


def scalars(domain):
    if domain.integer:
        return st.integers(int(domain.lower), int(min(domain.upper, domain.lower + 4)))
    margin = (
        1 if domain.upper.is_finite else 5
    )  # a scale or a shape stays within a factor of 12 of the others
    low = (
        -WIDTH * STEP
        if domain.lower.is_infinite
        else domain.lower * STEP + margin * (not domain.includes_lower)
    )
    high = WIDTH * STEP if domain.upper.is_infinite else domain.upper * STEP - (not domain.includes_upper)
    return st.integers(int(low), int(high)).map(lambda steps: steps / STEP)


def filled(shape, elements, dtype=float):
    return arrays(dtype, shape, elements=elements, fill=st.nothing())


def values(domain, axes, size):
    if domain.rank == 2:
        roots = filled((size, size), st.integers(-6, 6))
        return roots.map(lambda root: root @ root.T / 16 + np.eye(size) / 4)
    if not axes:
        return scalars(domain)
    if domain.total is None:
        return filled((size,) * axes, scalars(domain), int if domain.integer else float)
    weights = filled((size,) * axes, st.integers(0 if domain.includes_lower else 1, 9))
    return weights.filter(lambda w: w.sum(axis=-1).all()).map(lambda w: w / w.sum(axis=-1, keepdims=True))


@st.composite
def settings_of(draw, experiment):
    """Every vector and matrix of a setting has the same size."""
    size = draw(st.integers(2, 4))
    return {
        name: draw(values(domain, np.ndim(experiment.setting[name]), size))
        for name, domain in experiment.domains.items()
    }
