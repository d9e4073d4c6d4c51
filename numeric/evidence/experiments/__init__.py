"""Derived formulas beside simulations that use none of them."""

from __future__ import annotations

from derivations.results.catalogue import Result
from numeric.evidence.experiments import (  # noqa: F401  (importing a chapter enters its experiments)
    bivariate,
    conjugate,
    information,
    markov,
    multivariate,
    normal,
    processes,
    transformations,
)
from numeric.evidence.experiments.bounds import FALSE_ALARM
from numeric.evidence.experiments.formulas import Formulas
from numeric.evidence.experiments.generic import compare_parts
from numeric.evidence.experiments.lab import EXPERIMENTS, Comparison

__all__ = ["EXPERIMENTS", "FALSE_ALARM", "Comparison", "compare"]


def compare(result: Result) -> list[Comparison]:
    """The same rows on every call. A true formula fails a row with probability `FALSE_ALARM` at most."""
    if (experiment := EXPERIMENTS.get(result.id)) is None:
        return compare_parts(result)
    return experiment.run(Formulas(result, experiment.setting))
