"""Densities and laws: the product rule, Bayes' rule, marginals, and naming a law by its density."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.algebra.dependence import (
    are_independent,
    are_independent_across,
    as_condition,
    observed,
    parents,
    stated_law,
    unknowns,
)
from derivations.laws import Law, Written
from derivations.rules.derivation import Derivation
from derivations.rules.lemmas import conclusion
from derivations.rules.rule import rule
from derivations.terms import (
    Column,
    Density,
    DensityOf,
    Domain,
    Each,
    Expect,
    ExpectUnder,
    LawOf,
    Probability,
    ProductOver,
    indicator,
    instance,
)


def is_discrete(variable: sp.Basic, context: Context) -> bool:
    """Whether `variable` is a whole number, or is made of draws that all are."""
    if isinstance(context.model.unfold(variable), sp.floor | sp.ceiling):
        return True
    names = context.model.unfold(variable).free_symbols & context.model.random
    supports = [draw.law.support for draw in context.model.draws if not draw.names.isdisjoint(names)]
    return (
        names.isdisjoint(context.model.arbitrary)
        and bool(supports)
        and all(each.integer for each in supports)
    )


def zero_unless(value: sp.Expr, facts: list[sp.Basic]) -> sp.Expr:
    """`value` where the inequalities among the facts hold. SymPy's cases break on an undecided 2 >= 0."""
    tests = (each.func(*each.args) for each in facts if each.is_Relational)
    return sp.Piecewise((value, sp.And(*tests)), (0, True))


def conditions_of(term: Density, positions: Any) -> list[sp.Basic]:
    return [as_condition(term.variables[at], term.values[at]) for at in positions]


@rule("by the model", r"X \sim q")
def model_law(term: Any, context: Context) -> Any:
    return stated_law(term.body, term.given, context) if isinstance(term, LawOf) else None


@rule("by the model", r"X \sim q \implies p_X(x) = q(x)", minor=True)
def model_density(term: Any, context: Context) -> Any:
    if not isinstance(term, Density) or len(term.variables) != 1:
        return None
    # The list n_1, ..., n_K has the density of the vector that it makes.
    variable, value = (
        Column(*each.args) if isinstance(each, Each) and not each.body.is_Matrix else each
        for each in (*term.variables, *term.values)
    )
    law = stated_law(variable, term.given, context)
    return None if law is None else DensityOf(law, value)


@rule("by its law", r"X \sim q \implies p_X(x) = q(x)")
def density_by_law(term: Any, context: Context, lemma: Derivation) -> Any:
    if not isinstance(term, Density) or len(term.variables) != 1:
        return None
    law = conclusion(lemma, LawOf(term.variables[0], term.given), context)
    return DensityOf(law, term.values[0]) if isinstance(law, Law) else None


@rule(
    "write out the density", r"\mathcal{N}(x \mid \mu, v) = \frac{1}{\sqrt{2\pi v}}\, e^{-(x - \mu)^2 / 2v}"
)
def density_formula(term: Any, context: Context) -> Any:
    if not isinstance(term, DensityOf) or not isinstance(term.law, Law):
        return None
    context.require(*term.law.conditions(), *term.law.support.conditions(term.point))
    return term.law.density(term.point)


@rule("write out the density", r"q(x) = 0 \text{ outside the support of } q")
def density_cases(term: Any, context: Context) -> Any:
    if not isinstance(term, DensityOf) or not isinstance(term.law, Law) or term.law.support.rank:
        return None
    tests = term.law.support.conditions(term.point)
    context.require(*term.law.conditions(), *(each for each in tests if not each.is_Relational))
    return zero_unless(term.law.density(term.point), tests)


@rule("the mass at a point", r"P(X = x) = p_X(x)", minor=True)
def point_mass(term: Any, context: Context) -> Any:
    if not isinstance(term, Probability) or not all(
        isinstance(each, sp.Eq) for each in sp.And.make_args(term.body)
    ):
        return None
    equations = sorted(sp.And.make_args(term.body), key=sp.default_sort_key)
    pairs = [observed(each, context.model) or observed(each.reversed, context.model) for each in equations]
    if not all(pair and is_discrete(pair[0], context) for pair in pairs):
        return None
    return Density(*zip(*pairs, strict=True), term.given)


@rule("the draws are independent", r"p(x_1, \dots, x_N) = \prod_{i=1}^N p(x_i)")
def independent_draws(term: Any, context: Context) -> Any:
    if not isinstance(term, Density) or len(term.variables) != 1:
        return None
    (sample,), (values,) = term.variables, term.values
    if not (isinstance(sample, Each) and isinstance(values, Each) and sample.outer == values.outer):
        return None
    index = sample.variable
    if index in values.free_symbols | term.given.free_symbols or parents(sample, term.given, context):
        return None
    if not are_independent_across(sample, term.given, context):
        return None
    return ProductOver(Density(sample.body, instance(values, index), term.given), *sample.args[1:])


@rule("product rule", r"p(x, y) = p(x \mid y)\, p(y)")
def product_rule(term: Any, context: Context, position: sp.Integer) -> Any:
    if not isinstance(term, Density) or len(term.variables) < 2:
        return None
    others = [at for at in range(len(term.variables)) if at != position]
    first = Density(
        term.variables[position], term.values[position], (*conditions_of(term, others), *term.given)
    )
    return first * Density(
        [term.variables[at] for at in others], [term.values[at] for at in others], term.given
    )


@rule("Bayes' rule", r"p(\theta \mid x) = \frac{p(x \mid \theta)\, p(\theta)}{p(x)}")
def bayes(term: Any, context: Context, data: sp.Tuple) -> Any:
    if not isinstance(term, Density) or not data or not set(data) <= set(term.given):
        return None
    pairs = [observed(each, context.model) for each in data]
    if None in pairs:
        return None
    variables, values = zip(*pairs, strict=True)
    rest = [each for each in term.given if each not in data]
    likelihood = Density(variables, values, (*conditions_of(term, range(len(term.variables))), *rest))
    return likelihood * Density(term.variables, term.values, rest) / Density(variables, values, rest)


@rule("total probability", r"p(x) = \int p(x \mid \theta)\, p(\theta)\,d\theta")
def marginalise(term: Any, context: Context, variable: sp.Basic, value: sp.Basic, law: Derivation) -> Any:
    if not isinstance(term, Density) or term.has(value) or value in context.variables:
        return None
    prior = conclusion(law, LawOf(variable, term.given), context)
    if not isinstance(prior, Law):
        return None
    left = unknowns(term.variables, (variable, *term.given), context)
    if term.variables.has(variable) and not prior.support.integer and is_discrete(sp.Tuple(*left), context):
        return None  # the inner term would be a mass and the outer a density
    return ExpectUnder(
        Density(term.variables, term.values, (as_condition(variable, value), *term.given)), value, prior
    )


def density_at(term: LawOf, law: Law, value: sp.Basic, context: Context) -> tuple[Density, Context]:
    """The density behind a `LawOf` at a new variable, and the context in which that lies in the support."""
    return Density(term.body, value, term.given), context.assuming(*law.support.conditions(value))


@rule("the density names the law", r"p_X(x) = q(x) \implies X \sim q")
def same_density(term: Any, context: Context, value: sp.Basic, lemma: Derivation, law: Law) -> Any:
    """A density that agrees with a law's on all of that law's support has no mass left for elsewhere."""
    if not isinstance(term, LawOf) or sp.Tuple(term, law).has(value) or value in context.variables:
        return None
    if isinstance(law, Written) or law.support.integer != is_discrete(term.body, context):
        return None
    context.require(*law.conditions())
    density, inside = density_at(term, law, value, context)
    found = conclusion(lemma, density, inside)
    return law if found is not None and inside.equal(found, law.density(value)) else None


@rule("the kernel names the law", r"p(\theta \mid x) \propto q(\theta) \implies \theta \mid x \sim q")
def same_kernel(term: Any, context: Context, value: sp.Basic, lemma: Derivation, law: Law) -> Any:
    """Conditioning keeps a draw inside the support of its own law, so the constant is forced."""
    if not isinstance(term, LawOf) or sp.Tuple(term, law).has(value) or value in context.variables:
        return None
    draw = next((each for each in context.model.draws if context.equal(each.variable, term.body)), None)
    if draw is None or isinstance(law, Written) or unknowns(law, term.given, context):
        return None
    own, named = draw.law.support, law.support
    if (own.integer, own.rank, own.total, own.lower, own.upper) != (
        named.integer, named.rank, named.total, named.lower, named.upper
    ):  # fmt: skip
        return None
    context.require(*law.conditions())
    density, inside = density_at(term, law, value, context)
    kernel = conclusion(lemma, density, inside, relation="propto")
    if kernel is None or (lemma.relation == "propto" and value not in lemma.claim.variables):
        return None
    ratio = inside.form(kernel) / inside.form(law.density(value))
    return law if ratio and not inside.depends(ratio.expr, value) else None


@rule(
    "the condition says nothing about it",
    r"X \perp Y \implies \mathbb{E}[X \mid Y] = \mathbb{E}[X]",
    minor=True,
)
def forget_condition(term: Any, context: Context, condition: sp.Basic) -> Any:
    if not isinstance(term, Expect | LawOf | Density) or condition not in term.given:
        return None
    rest = [each for each in term.given if each != condition]
    subject = term.variables if isinstance(term, Density) else sp.Tuple(*term.args[:-1])
    return term.func(*term.args[:-1], rest) if are_independent(subject, condition, rest, context) else None


@rule("the mass at a point", r"p_X(x) = \mathbb{E}[\mathbf{1}\{X = x\}]")
def mass_as_mean(term: Any, context: Context) -> Any:
    if not isinstance(term, Density) or len(term.variables) != 1 or context.model.is_random(term.values):
        return None
    (variable,), (value,) = term.variables, term.values
    is_scalar = not variable.is_Matrix and not isinstance(variable, Each)
    return (
        Expect(indicator(sp.Eq(variable, value)), term.given)
        if is_scalar and is_discrete(variable, context)
        else None
    )


@rule("the same density", r"\mathrm{Gamma}(1, \lambda) = \mathrm{Exp}(\lambda)")
def same_law(term: Any, context: Context, other: Law) -> Any:
    if not (isinstance(term, Law) and isinstance(other, Law)) or term.shape or other.shape:
        return None
    context.require(*term.conditions(), *other.conditions())
    x = context.fresh("x", term, other)
    support = other.support if other.support.integer else Domain(other.support.lower, other.support.upper)
    inside = context.assuming(*support.conditions(x))
    inside.require(*term.support.conditions(x))
    agrees = term.support.integer == other.support.integer and inside.equal(term.density(x), other.density(x))
    return other if agrees and not isinstance(other, Written) else None
