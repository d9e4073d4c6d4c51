"""One draw of a sample, given a total that is sufficient. This is the step of Rao and Blackwell."""

from typing import Any

import sympy as sp

from derivations import laws
from derivations.algebra import Context
from derivations.kernel.rule import need, rule
from derivations.terms import (
    Conditional,
    Each,
    Entry,
    Expect,
    ExpectUnder,
    LawOf,
    SumOver,
    compared,
    contains,
    instance,
    integers,
    substitute,
)
from derivations.theories.dependence import observed, unknowns
from derivations.theories.normal_samples import common_law


def _share(term: Any, member: Entry, context: Context) -> tuple[laws.Law, sp.Expr]:
    """The member is a scale times a variable with this law."""
    need(len(term.given) == 1 and not context.model.is_random(member.indices[0]))
    statistic, value = need(observed(term.given[0], context.model))
    inside = context.inside(term, 0)
    sample, *others = need(unknowns(statistic, (), inside))
    need(not others and isinstance(sample, Each) and instance(sample, member.indices[0]) == member)
    law, n = need(common_law(sample, sp.Tuple(), inside)), sample.upper - sample.lower + 1
    c = (inside.form(statistic) / inside.form(SumOver(*sample.args))).expr
    need(not context.model.is_random(c))
    context.require(
        *integers(*sample.outer).conditions(member.indices[0]), compared(n, ">", 1), compared(c, "!=", 0)
    )
    total = context.normal(value / c) if c != 1 else value
    match law:
        case laws.Poisson():
            found = laws.Binomial(total, 1 / n), sp.S.One
        case laws.Bernoulli():
            found = laws.Bernoulli(total / n), sp.S.One
        case laws.Exponential() | laws.Gamma():
            shape = law.args[0] if isinstance(law, laws.Gamma) else sp.S.One
            context.require(compared(total, ">", 0))
            found = laws.Beta(shape, (n - 1) * shape), total
        case _:
            found = need(None)
    context.require(*found[0].conditions())
    return found


@rule(
    "given the total, the parameter drops out",
    r"X_i \sim \mathrm{Poisson}(\lambda) \implies X_1 \mid \sum_i X_i = t \sim \mathrm{Bin}(t, 1 / n)",
    theorem="the law of one draw given a sufficient total",
    keeps_defined=True,
)
def given_the_total(term: Expect | LawOf, context: Context, member: Entry, x: sp.Symbol) -> Any:
    need(len(member.indices) == 1 and context.is_new(x, term) and not contains(term.body, Conditional))
    law, scale = _share(term, member, context)
    if isinstance(term, LawOf):
        need(term.body == member and scale == 1)
        return law
    body = substitute(context.model.unfold(term.body), {member: scale * x})
    need(not context.model.is_random(substitute(context.model.unfold(term.body), {member: x})))
    return ExpectUnder(body, x, law)
