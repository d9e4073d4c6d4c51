"""Identities that the normal form leaves alone, since neither side is always plainer."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.rule import rule
from derivations.terms import compared


@rule(
    "the angle sum formula", r"\sin(a + b) = \sin a \cos b + \cos a \sin b", theorem="the angle sum formula"
)
def angle_sum(term: sp.sin | sp.cos, context: Context, a: sp.Expr) -> sp.Expr:
    b = context.normal(term.args[0] - a)
    if isinstance(term, sp.sin):
        return sp.sin(a) * sp.cos(b) + sp.cos(a) * sp.sin(b)
    return sp.cos(a) * sp.cos(b) - sp.sin(a) * sp.sin(b)


@rule(
    "the duplication formula",
    r"\Gamma(2z) = 2^{2z - 1}\, \Gamma(z)\, \Gamma(z + \tfrac12) / \sqrt{\pi}",
    theorem="Legendre's duplication formula",
)
def duplication(term: sp.gamma, context: Context) -> sp.Expr:
    (z,) = term.args
    return 2 ** (z - 1) * sp.gamma(z / 2) * sp.gamma((z + 1) / 2) / sp.sqrt(sp.pi)


@rule(
    "the reflection formula",
    r"\Gamma(z)\, \Gamma(1 - z) = \pi / \sin \pi z",
    theorem="Euler's reflection formula",
)
def reflection(term: sp.gamma, context: Context) -> sp.Expr:
    (z,) = term.args
    context.require(compared(sp.sin(sp.pi * z), "!=", 0))
    return sp.pi / (sp.sin(sp.pi * z) * sp.gamma(1 - z))
