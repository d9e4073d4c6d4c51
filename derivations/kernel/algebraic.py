"""Rules that accept any proposal which the normal form shows equal, or the signs show in order."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.derivation import Derivation
from derivations.kernel.lemmas import conclusion
from derivations.kernel.rule import need, rule, rules
from derivations.terms import compared, evaluated, is_matrix


@rule("simplify", r"a(b + c) = ab + ac", minor=True, unfolds=True)
def simplify(term: sp.Basic, context: Context, proposal: sp.Basic) -> sp.Basic:
    need(context.equal(term, proposal))
    return proposal


@rule("arithmetic", r"2 \cdot 3 = 6", minor=True, unfolds=True)
def arithmetic(term: sp.Basic, context: Context) -> sp.Basic:
    need(not (result := evaluated(term)).has(sp.nan, sp.zoo, sp.I))
    return result


@rule("by definition", r"y = f(x)", defines=True)
def definition(term: sp.Basic, context: Context) -> sp.Basic:
    need((meaning := context.model.meaning(term)) is not None)
    return evaluated(meaning)


@rules(("<", "<=", ">", ">=", "!="), "by the sign of the difference", r"a - b @ 0 \implies a @ b")
def comparison(relation: str, term: sp.Expr, context: Context, other: sp.Expr) -> sp.Expr:
    need(not is_matrix(term) and not is_matrix(other))
    context.require(compared(term, relation, other))
    return other


@rule("drop the constant factor", r"c\, f(x) \propto f(x)", relation="propto")
def drop_constant(term: sp.Expr, context: Context, kernel: sp.Expr, variables: sp.Tuple) -> sp.Expr:
    ratio = (context.form(term) / context.form(kernel)).expr
    need(ratio != 0 and not context.depends(ratio, *variables.free_symbols))
    return kernel


@rule("solve the equation", r"c\,(x - r) = 0,\ c \neq 0 \implies x = r")
def solve_equation(
    term: sp.Expr, context: Context, equation: sp.Eq, side: Derivation, root: sp.Expr
) -> sp.Expr:
    """`side` works out the left side of a given equation, which then has only this root."""
    context.require(equation)
    gap = conclusion(side, equation.lhs, context) - equation.rhs
    need(0 not in context.signs.of_form(context.form(gap) / context.form(term - root)))
    return root
