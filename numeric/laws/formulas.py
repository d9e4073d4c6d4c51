"""What to compile for a law: its formula in a stable form, its support, and the checks of its parameters."""

from __future__ import annotations

from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.laws import Law
from derivations.terms import POSITIVE, Domain, is_infinite, symbol
from numeric.codegen.contracts import public, support
from numeric.codegen.functions import with_scaled_functions
from numeric.codegen.kernels import Support
from numeric.codegen.module import Function
from numeric.codegen.stable import log_of
from numeric.codegen.terms import Finite, Requirement

_OVERFLOWING = (sp.gamma, sp.factorial, sp.binomial, sp.besseli)


def specification(name: str, family: type[Law], kind: str) -> Function | None:
    """None for a distribution function with no closed form."""
    general = family.general()
    domains = list(family.parameters.values())
    signed = (
        sp.Symbol(each.name, positive=True) if domain == POSITIVE else each
        for each, domain in zip(general.args, domains, strict=True)
    )
    law = family(*signed)
    x = sp.MatrixSymbol("x", *law.shape) if law.shape else symbol("x")
    title = f"the {law.title or family.__name__} law"
    where: Support | None
    if kind == "cdf":
        value, where = distribution_function(law, x), Support(Finite(x), sp.Piecewise((0, x < 0), (1, True)))
        summary = f"The probability that a draw from {title} is at most x."
    else:
        elsewhere = -sp.oo if kind.startswith("log") else sp.S.Zero
        value, where = density(law, x, kind.startswith("log")), _support(law, x, elsewhere)
        noun = "log " * kind.startswith("log") + ("probability" if law.support.integer else "density")
        summary = f"The {noun} of {title} at x, and {float(elsewhere):g} outside its support."
    if value is None:
        return None
    own = Law.conditions(law)
    further = [Requirement(fact, f"it must hold that {fact}") for fact in law.conditions() if fact not in own]
    checked = {each: None if _takes_infinity(d) else d for each, d in zip(law.args, domains, strict=True)}
    return public(
        name,
        summary,
        value,
        {x: law.support if law.support.rank == 2 else None, **checked},
        further=further,
        support=where,
        floor=int(kind.startswith("log")),
    )


def _takes_infinity(domain: Domain) -> bool:
    return is_infinite(domain.upper) and domain.includes_upper and not domain.integer


def density(law: Law, x: Any, logarithmic: bool) -> sp.Expr:
    """The formula on the support."""
    value = law.density(x)
    if value.has(MatrixElement) and not law.shape:
        inside = sp.And(*(fact for fact in law.support.conditions(x) if fact.is_Relational))
        value = sp.Piecewise((value, inside & sp.Eq(x, sp.floor(x))), (0, True))  # x is a subscript
    if logarithmic:
        return _logarithm(value)
    return sp.exp(_logarithm(value), evaluate=False) if value.has(*_OVERFLOWING) else value


def _logarithm(value: sp.Expr) -> sp.Expr:
    if isinstance(value, sp.Piecewise):
        return sp.Piecewise(*((_logarithm(case), test) for case, test in value.args))
    return -sp.oo if value == 0 else log_of(with_scaled_functions(value), positive=True)


def _support(law: Law, x: Any, elsewhere: sp.Expr) -> Support | None:
    """With its ends, where the formula gives the density's limit, and without infinity, where it may not."""
    if law.support.rank == 2:
        return None
    closed = support({x: law.support}, elsewhere)
    if law.shape:
        return closed
    facts = [*closed.fact] if closed else []
    ends = [end for end in (law.support.lower, law.support.upper) if not is_infinite(end)]
    facts += [sp.Ne(x, end, evaluate=False) for end in ends if _vanishes_fast(law, x, end)]
    return Support(sp.Tuple(*facts, *[Finite(x)] * (not law.support.integer)), elsewhere)


def _vanishes_fast(law: Law, x: Any, end: sp.Expr) -> bool:
    """Whether a factor such as exp(-1/x) wins at this end against a power, which doubles see as 0 · inf."""
    exponents = (each.args[0] for each in sp.Mul.make_args(law.density(x)) if isinstance(each, sp.exp))
    return any(each.xreplace({x: end}).has(sp.zoo, sp.oo, -sp.oo, sp.nan) for each in exponents)


def distribution_function(law: Law, x: Any) -> sp.Expr | None:
    """The formula at any finite x."""
    lower, upper, whole = law.support.lower, law.support.upper, law.support.integer
    inside = law.cdf(sp.floor(x, evaluate=False) if whole else x)
    if inside is None:
        return None
    return sp.Piecewise(
        (0, x < lower if whole else x <= lower), (1, x >= upper), (with_scaled_functions(inside), True)
    )
