"""Whether a claim is analytic in its real variables. A false equation then fails almost everywhere."""

from __future__ import annotations

import sympy as sp
from sympy.core.relational import Relational
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations import terms as t
from derivations.laws import Law, Written
from numeric.evidence.points.setting import Setting

_ANALYTIC = (
    *(sp.Atom, sp.Tuple, sp.Add, sp.Mul, sp.MatrixExpr, sp.Trace, sp.Determinant, MatrixElement),
    *(sp.exp, sp.log, sp.sin, sp.cos, sp.tan, sp.sinh, sp.cosh, sp.tanh, sp.gamma, sp.beta, sp.polygamma),
    *(sp.factorial, t.Family, t.Fact, Relational),
)
_ANALYTIC_OPERATORS = (
    *(t.Entry, t.Call, t.Deriv, t.At, t.SumOver, t.ProductOver, t.Each, t.Column),
    *(t.Expect, t.Variance, t.Covariance),
)


def is_analytic(setting: Setting) -> bool:
    """A size may be among the variables, but no other whole number, and no number that is unusual."""
    counts = (name for name, traits in setting.traits.items() if traits.whole and not traits.size)
    if setting.is_generic or setting.literals or not setting.random.issuperset(counts):
        return False
    return all(_is_analytic(node, setting) for node in setting.nodes)


def _is_analytic(node: sp.Basic, setting: Setting) -> bool:
    if isinstance(node, sp.Pow | sp.MatPow):  # the root of a square has a corner
        base, exponent = node.args
        return bool(
            exponent.is_Integer or not base.args or exponent.is_Symbol and setting.traits[exponent].whole
        )
    if isinstance(node, t.Conditional) and node.given or isinstance(node, Written) or node is sp.oo:
        return False
    if isinstance(node, sp.Eq):  # the solutions of any other may lie in several pieces, as those of AB = 0 do
        return any(isinstance(a, sp.Transpose) and a.arg == b for a, b in (node.args, node.args[::-1]))
    kinds = _ANALYTIC_OPERATORS if isinstance(node, t.Operator) else _ANALYTIC
    return isinstance(node, (Law, *kinds))
