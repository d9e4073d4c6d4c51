"""Means of sines and cosines."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.rule import need, rule
from derivations.terms import Expect, Variance, is_matrix
from derivations.theories.dependence import are_independent
from derivations.theories.normal_vectors import are_jointly_normal


@rule(
    "the characteristic function of a normal",
    r"Z \sim \mathcal{N}(m, v) \implies \mathbb{E}[\cos(Z + c)] = e^{-v/2} \cos(m + c)",
    theorem="the characteristic function of a normal law",
    method=True,
)
def normal_wave(term: Expect, context: Context, z: sp.Expr) -> sp.Expr:
    """`z` is the normal part of the angle. The rest is independent of it."""
    wave, given, inside = term.body, term.given, context.inside(term, 0)
    need(isinstance(wave, sp.sin | sp.cos) and not is_matrix(z) and not is_matrix(wave.args[0]))
    rest = inside.normal(wave.args[0] - z)
    need(are_jointly_normal([z], given, inside) and are_independent(z, rest, given, inside))
    return sp.exp(-Variance(z, given) / 2) * Expect(wave.func(Expect(z, given) + rest), given)


@rule(
    "a product of waves is a sum",
    r"2 \cos a \cos b = \cos(a - b) + \cos(a + b)",
    theorem="the angle sum formula",
    method=True,
)
def product_of_waves(
    term: sp.Mul | sp.Pow, context: Context, one: sp.sin | sp.cos, other: sp.sin | sp.cos
) -> sp.Expr:
    rest = term / (one * other)
    need(not is_matrix(term) and not {one, other} & set(sp.Mul.make_args(sp.denom(rest))))
    if isinstance(one, sp.cos) and isinstance(other, sp.sin):
        one, other = other, one
    a, b = one.args[0], other.args[0]
    if one.func is not other.func:
        return rest * (sp.sin(a + b) + sp.sin(a - b)) / 2
    return rest * (sp.cos(a - b) + sp.cos(a + b) * (1 if isinstance(one, sp.cos) else -1)) / 2
