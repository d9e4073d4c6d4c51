"""Derivatives of totals over named distributions, Gibbs' inequality, and chains of normal steps."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.guard import require_defined, require_no_narrower
from derivations.kernel.rule import need, rule, rules
from derivations.terms import (
    SENSES,
    ArgMax,
    Column,
    Formula,
    SumOver,
    compared,
    component,
    contains,
    instance,
    integers,
    is_matrix,
)
from derivations.terms.distributions import Mass, Slot
from derivations.theories.distributions import Expansion
from derivations.theories.distributions.normal_chains import normal_chain
from derivations.theories.distributions.totals import opened


@rule(
    "differentiate under the sum, and use the sum and product rules",
    r"\nabla \sum_x p(x) f(x) = \sum_x \nabla \big(p(x) f(x)\big)",
    theorem="differentiation under the integral sign",
    method=True,
    unfolds=True,
)
def by_derivatives_of_factors(term: sp.Basic, context: Context, other: sp.Basic) -> sp.Basic:
    """An unstated factor is taken to be regular: smooth in its parameters, and dominated."""
    need(contains(context.model.unfold(sp.Tuple(term, other)), Mass))
    need(Expansion([term, other], context).are_equal(term, other))
    return other


@rules(
    ("<=", ">="),
    "Gibbs' inequality",
    r"\sum_x q(x) \log \frac{q(x)}{p(x)} \ge 0",
    theorem="Gibbs' inequality",
    unfolds=True,
)
def by_divergence(
    relation: str, term: sp.Expr, context: Context, other: sp.Expr, q: sp.Expr, p: sp.Expr
) -> sp.Expr:
    """The gap is a divergence. `q` and `p` are totals, over one variable, of what it is between."""
    need(not is_matrix(term) and opened(q) and q.with_body(0) == p.with_body(0))
    expansion = Expansion([term, other, q, p], context)
    need(all(expansion.totals.is_positive(expansion.of(each.body)) for each in (q, p)))
    need(expansion.are_equal(q, sp.S.One))
    divergence = q.with_body(q.body * sp.log(q.body / p.body)) + sp.log(p)
    need(expansion.are_equal(SENSES[relation] * (term - other), divergence) and not expansion.has_derivatives)
    return other


@rule(
    "Gibbs' inequality",
    r"\arg\max_{\sum_k x_k = 1} \sum_k c_k \log x_k = c / \sum_k c_k",
    theorem="Gibbs' inequality",
    method=True,
)
def best_weights(term: ArgMax, context: Context, weight: Formula) -> sp.Expr:
    """Over the positive vectors with a given total. The objective is linear in their logarithms."""
    x, (k,) = term.variable, weight.bound
    need(is_matrix(x) and x.cols == 1 and term.lower in (0, -sp.oo) and term.upper == sp.oo)
    need(isinstance(term.body, sp.Piecewise) and len(term.body.args) == 1 and context.is_new(k, term))
    (objective, equation), inside = term.body.args[0].args, context.inside(term, 0)
    need(isinstance(equation, sp.Eq) and not context.depends(sp.Tuple(weight, equation.rhs), x))
    need(inside.equal(equation.lhs, SumOver(component(x, k), k, 1, x.rows)))
    linear, expansion = SumOver(weight.body * sp.log(component(x, k)), k, 1, x.rows), Expansion([], inside)
    need(not inside.depends(inside.form(expansion.of(objective) - expansion.of(linear)).expr, x))
    require_no_narrower(objective, linear, inside)
    context.require(compared(equation.rhs, ">", 0))
    context.inside(linear, 0).require(compared(weight.body, ">", 0))
    j = context.fresh("j", term, weight, spare="l m")
    return Column(equation.rhs * weight.body / SumOver(instance(weight, j), j, 1, x.rows), k, 1, x.rows)


@rule(
    "normal steps compose to a normal law, by induction",
    r"x_t \mid x_{t-1} \sim N(a_t x_{t-1}, v_t) \implies m_t = a_t m_{t-1},\ V_t = a_t^2 V_{t-1} + v_t",
    theorem="a linear function of normal variables is normal",
    method=True,
)
def along_normal_chain(term: Mass, context: Context, scale: Formula, variance: Formula) -> sp.Expr:
    """The witnesses are the factor on the first member, and the variance given it, at each time."""
    chain = need(normal_chain(term))
    start, end, (time,) = chain.start, chain.end, scale.bound
    need(variance.variable == time and context.is_new(time, term))
    need(not contains(sp.Tuple(scale, variance), Slot))
    context.require(compared(end, ">", start), *chain.reaches(start + 1), *chain.reaches(end))
    later = context.assuming(*integers(start + 1, end - 1).conditions(time))
    known = [instance(each, time) for each in (scale, variance)]
    for here, at, before in ((context, start + 1, [1, 0]), (later, time + 1, known)):
        slope, noise = instance(chain.slope, at), instance(chain.variance, at)
        here.require(compared(noise, ">", 0))
        require_defined(sp.Tuple(instance(scale, at), instance(variance, at)), here)
        need(here.equal(instance(scale, at), slope * before[0]))
        need(here.equal(instance(variance, at), slope**2 * before[1] + noise))
    return chain.density(instance(scale, end), instance(variance, end))
