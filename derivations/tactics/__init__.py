"""Untrusted search. Tactics propose steps, and only what the rules accept ends up in a derivation."""

from importlib import import_module

from derivations.tactics.asking import iid, likelihood, mle, posterior, sample_mean
from derivations.tactics.chain import Chain
from derivations.tactics.engine import REWRITES, SOLVERS
from derivations.tactics.questions import NoClosedForm, find_proof, prove, solve, solve_for

# A module registers its tactics when it is imported, and they are tried in this order.
_MODULES = [
    "models.waves",
    "models.chains",
    "models.factors",
    "statistics.pivots",
    "statistics.solving",
    "statistics.sufficiency",
    "statistics.sampling_laws",
    "calculus.constraints",
    "matrices.calculus",
    "matrices.moments",
    "probability.gaussian",
    "probability.expectation",
    "probability.density",
    "probability.samples",
    "probability.jacobians",
    "probability.pushforward",
    "calculus.cases",
    "calculus.integration",
    "calculus.series",
    "calculus.optimise",
    "probability.information",
    "calculus.derivatives",
    "probability.generic",
    "probability.markov",
    "matrices.written",
    "models.weights",
    "models.layers",
    "models.walks",
    "statistics.asymptotics",
    "statistics.exponential_families",
]
for name in _MODULES:
    import_module(f"{__name__}.{name}")
for tactics in (REWRITES, SOLVERS):  # one module may have imported a later one
    tactics.sort(key=lambda entry: _MODULES.index(entry[1].__module__.removeprefix(f"{__name__}.")))

__all__ = [
    "Chain",
    "NoClosedForm",
    "find_proof",
    "iid",
    "likelihood",
    "mle",
    "posterior",
    "prove",
    "sample_mean",
    "solve",
    "solve_for",
]
