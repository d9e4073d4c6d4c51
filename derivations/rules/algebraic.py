"""Rules that accept any proposal which the normal form shows equal, or the signs show in order."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.rules.rule import Rule, rule
from derivations.terms import Relation, evaluated, is_matrix


def by_algebra(name: str, reason: str, identity: str, minor: bool = False) -> Rule:
    """These rules differ only in the reason that a reader is given."""

    def check(term: sp.Basic, context: Context, proposal: sp.Basic) -> Any:
        return proposal if context.equal(term, proposal) else None

    check.__name__ = name
    return rule(reason, identity, minor=minor)(check)


simplify = by_algebra("simplify", "simplify", r"a(b + c) = ab + ac", minor=True)
expand = by_algebra("expand", "expand", r"(a + b)^2 = a^2 + 2ab + b^2")
collect = by_algebra("collect", "collect terms", r"\sum_{i=1}^N (a x_i + b) = a \sum_{i=1}^N x_i + N b")
factorise = by_algebra("factorise", "factorise", r"ab + ac = a(b + c)")
logarithms = by_algebra(
    "logarithms", "the logarithm of a product is a sum", r"\log \prod_i a_i = \sum_i \log a_i"
)


@rule("arithmetic", r"2 \cdot 3 = 6", minor=True)
def arithmetic(term: sp.Basic, context: Context) -> Any:
    result = evaluated(term)
    return None if result.has(sp.nan, sp.zoo, sp.I) else result


@rule("by definition", r"y = f(x)")
def definition(term: sp.Basic, context: Context) -> Any:
    meaning = context.model.meaning(term)
    return None if meaning is None else evaluated(meaning)


def _comparison(name: str, relation: Relation, kind: Any) -> Rule:
    def check(term: sp.Expr, context: Context, other: sp.Expr) -> Any:
        if is_matrix(term) or is_matrix(other):
            return None
        context.require(kind(term, other, evaluate=False))
        return other

    check.__name__ = name
    sign = sp.latex(kind(sp.Symbol("a - b"), 0, evaluate=False))
    return rule("by the sign of the difference", sign, relation=relation)(check)


COMPARISONS = {
    "<": _comparison("is_below", "<", sp.Lt),
    "<=": _comparison("is_at_most", "<=", sp.Le),
    ">": _comparison("is_above", ">", sp.Gt),
    ">=": _comparison("is_at_least", ">=", sp.Ge),
    "!=": _comparison("differs", "!=", sp.Ne),
}


@rule("drop the constant factor", r"c\, f(x) \propto f(x)", relation="propto")
def drop_constant(term: sp.Expr, context: Context, kernel: sp.Expr, variables: sp.Tuple) -> Any:
    ratio = (context.form(term) / context.form(kernel)).expr
    return kernel if ratio != 0 and not context.depends(ratio, *variables.free_symbols) else None
