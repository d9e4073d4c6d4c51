"""Bringing two sides to the same angles, Gamma functions and traces, where they differ in no more."""

from __future__ import annotations

from itertools import permutations

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.kernel.algebraic import simplify
from derivations.rules.matrix_order import diagonal_sum
from derivations.rules.theorems.special_functions import angle_sum, duplication, reflection
from derivations.tactics.chain import Chain
from derivations.terms import SumOver, subterms

MOST_ANGLES = 12
_WAVES = (sp.sin, sp.cos, sp.tan)


def expand_waves(chain: Chain) -> bool:
    """Take every sum and whole multiple of angles apart."""
    before = chain.term

    def split(wave: sp.Expr) -> bool:
        first, *rest = sp.Add.make_args(chain.context.normal(wave.args[0]))
        count = abs(first.as_coeff_Mul()[0].p)
        return bool(rest or count > 1) and chain.apply(angle_sum, first if rest else first / count, at=wave)

    for _ in range(MOST_ANGLES):
        if not any(split(each) for each in subterms(chain.term) if isinstance(each, sp.sin | sp.cos)):
            break
    return chain.term != before


def by_identities(left: Chain, right: Chain) -> bool:
    context, sides = left.context, (left, right)
    written = context.model.unfold(sp.Tuple(left.term, right.term))
    if not all(isinstance(x, sp.Expr) and not x.is_Matrix for x in written):
        return False
    sums = [(side, each) for side in sides for each in subterms(side.term) if isinstance(each, SumOver)]
    traces = [side.apply(diagonal_sum, at=each) for side, each in sums if each.has(MatrixElement)]
    if not any(traces) and not written.has(*_WAVES, sp.gamma, sp.factorial, sp.binomial, sp.beta):
        return False
    gammas = sorted(context.normal(written).atoms(sp.gamma), key=sp.default_sort_key)
    moves = []
    for own, other in permutations(gammas, 2):
        (z,), (w,) = own.args, other.args
        if z.free_symbols and context.form(z - 2 * w).number is not None:
            moves.append((duplication, own))
        elif written.has(sp.sin) and context.form(z + w).number and z.could_extract_minus_sign():
            moves.append((reflection, own))
    for side in sides:
        if moves or written.has(sp.tan):
            side.apply(simplify, context.normal(side.term))
        for rule, at in dict.fromkeys(moves):
            side.apply(rule, at=at)
        expand_waves(side)
    return left.apply(simplify, right.term)
