"""Untrusted search. Tactics propose steps, and only what the rules accept ends up in a derivation."""

from importlib import import_module

from derivations.tactics.asking import iid, likelihood, mle, posterior, sample_mean
from derivations.tactics.chain import Chain
from derivations.tactics.engine import REWRITES, SOLVERS
from derivations.tactics.questions import NoClosedForm, find_proof, prove, solve, solve_for

# A module registers its tactics when it is imported, and they are tried in this order.
_MODULES = [
    "constraints",
    "matrix_calculus",
    "matrix_moments",
    "gaussian",
    "expectation",
    "density",
    "samples",
    "jacobians",
    "pushforward",
    "cases",
    "integration",
    "series",
    "optimise",
    "information",
    "calculus",
    "generic",
    "markov",
    "written_matrices",
]
for name in _MODULES:
    import_module(f"{__name__}.{name}")
for tactics in (REWRITES, SOLVERS):  # one module may have imported a later one
    tactics.sort(key=lambda entry: _MODULES.index(entry[1].__module__.rpartition(".")[2]))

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
