"""Densities and laws: the product rule, Bayes' rule, marginals, and naming a law by its density."""

from collections.abc import Iterable

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.derivation import Derivation
from derivations.kernel.lemmas import conclusion, law_of
from derivations.kernel.rule import need, rule
from derivations.laws import Law, Written
from derivations.terms import (
    Column,
    Density,
    DensityOf,
    Each,
    Expect,
    ExpectUnder,
    LawOf,
    Probability,
    ProductOver,
    Variable,
    indicator,
    instance,
    zero_unless,
)
from derivations.terms.matrices import stacked
from derivations.theories.dependence import (
    are_independent,
    are_independent_across,
    as_condition,
    is_discrete,
    observed,
    parents,
    stated_law,
    unknowns,
    with_observed,
)


def _as_conditions(term: Density, positions: Iterable[int]) -> list[sp.Basic]:
    return [as_condition(term.variables[at], term.values[at]) for at in positions]


@rule("by the model", r"X \sim q", defines=True)
def model_law(term: LawOf, context: Context) -> Law:
    return need(stated_law(term.body, term.given, context))


@rule("by the model", r"X \sim q \implies p_X(x) = q(x)", minor=True, keeps_defined=True, defines=True)
def model_density(term: Density, context: Context) -> sp.Expr:
    """The list n_1, ..., n_K has the density of the vector that it makes."""
    variable, value = (
        Column(*each.args) if isinstance(each, Each) and not each.body.is_Matrix else each
        for each in need(term.single)
    )
    return DensityOf(need(stated_law(variable, term.given, context)), value)


@rule("by its law", r"X \sim q \implies p_X(x) = q(x)")
def density_by_law(term: Density, context: Context, lemma: Derivation) -> sp.Expr:
    variable, value = need(term.single)
    return DensityOf(law_of(variable, term.given, lemma, context), value)


@rule("write out the density", r"\mathcal{N}(x \mid 0, 1) = e^{-x^2 / 2} / \sqrt{2\pi}", defines=True)
def density_formula(term: DensityOf, context: Context) -> sp.Expr:
    need(isinstance(law := term.law, Law))
    context.require(*law.conditions(), *law.support.conditions(term.point))
    return law.density(term.point)


@rule("write out the density", r"q(x) = 0 \text{ outside the support of } q", defines=True)
def density_cases(term: DensityOf, context: Context) -> sp.Expr:
    need(isinstance(law := term.law, Law) and not law.support.rank)
    tests = law.support.conditions(term.point)
    context.require(*law.conditions(), *(each for each in tests if not each.is_Relational))
    return zero_unless(law.density(term.point), tests)


@rule("the mass at a point", r"P(X = x) = p_X(x)", minor=True, defines=True)
def point_mass(term: Probability, context: Context) -> sp.Expr:
    tests = sorted(sp.And.make_args(term.body), key=sp.default_sort_key)
    need(all(isinstance(each, sp.Eq) for each in tests))
    pairs = [need(observed(each, context.model) or observed(each.reversed, context.model)) for each in tests]
    need(all(is_discrete(variable, context) for variable, _ in pairs))
    return Density(*zip(*pairs, strict=True), term.given)


@rule("the mass at a point", r"p_X(x) = \mathbb{E}[\mathbf{1}\{X = x\}]", defines=True)
def mass_as_mean(term: Density, context: Context) -> sp.Expr:
    variable, value = need(term.single)
    need(not variable.is_Matrix and not isinstance(variable, Each))
    need(is_discrete(variable, context) and not context.model.is_random(value))
    return Expect(indicator(sp.Eq(variable, value)), term.given)


@rule("the draws are independent", r"p(x_1, \dots, x_N) = \prod_{i=1}^N p(x_i)")
def independent_draws(term: Density, context: Context) -> sp.Expr:
    sample, values = need(term.single)
    need(isinstance(sample, Each) and isinstance(values, Each) and sample.outer == values.outer)
    need(sample.variable not in values.free_symbols | term.given.free_symbols)
    need(not parents(sample, term.given, context) and are_independent_across(sample, term.given, context))
    return ProductOver(Density(sample.body, instance(values, sample.variable), term.given), *sample.args[1:])


@rule("the condition says nothing about it", r"X \perp Y \implies p(x \mid y) = p(x)", minor=True)
def forget_condition(term: Expect | LawOf | Density, context: Context, condition: sp.Basic) -> sp.Basic:
    need(condition in term.given)
    rest = [each for each in term.given if each != condition]
    need(are_independent(term.body, condition, rest, context))
    return term.func(*term.args[:-1], rest)


@rule("take away what is known", r"p_{X + Y \mid X}(s \mid x) = p_{Y \mid X}(s - x \mid x)")
def known_summand(term: Density, context: Context, known: sp.Expr, rest: sp.Expr) -> sp.Expr:
    variable, value = need(term.single)
    need(not variable.is_Matrix and not isinstance(variable, Each))
    need(context.inside(term, 0).equal(variable, known + rest))
    need(not unknowns(shift := with_observed(known, term.given, context), term.given, context))
    need(is_discrete(variable, context) == is_discrete(rest, context))  # a mass stays a mass
    return Density(rest, value - shift, term.given)


@rule(
    "stack the variables",
    r"p(x, y) = p\left(\begin{pmatrix} x \\ y \end{pmatrix}\right)",
    minor=True,
    defines=True,
)
def stack_variables(term: Density, context: Context) -> sp.Expr:
    need(len(term.variables) > 1 and not any(isinstance(each, Each) for each in term.variables))
    return Density([stacked(term.variables)], [stacked(term.values)], term.given)


@rule("product rule", r"p(x, y) = p(x \mid y)\, p(y)", defines=True)
def product_rule(term: Density, context: Context, position: sp.Integer) -> sp.Expr:
    variables, values, given = term.args
    need(position in range(len(variables)))
    others = need([at for at in range(len(variables)) if at != position])
    first = Density(variables[position], values[position], (*_as_conditions(term, others), *given))
    return first * Density([variables[at] for at in others], [values[at] for at in others], given)


@rule("Bayes' rule", r"p(\theta \mid x) = \frac{p(x \mid \theta)\, p(\theta)}{p(x)}", keeps_defined=True)
def bayes(term: Density, context: Context, data: sp.Tuple) -> sp.Expr:
    need(data and set(data) <= set(term.given))
    variables, values = zip(*(need(observed(each, context.model)) for each in data), strict=True)
    rest = [each for each in term.given if each not in data]
    likelihood = Density(variables, values, (*_as_conditions(term, range(len(term.variables))), *rest))
    return likelihood * Density(term.variables, term.values, rest) / Density(variables, values, rest)


@rule("total probability", r"p(x) = \int p(x \mid \theta)\, p(\theta)\,d\theta")
def marginalise(
    term: Density, context: Context, variable: sp.Basic, value: Variable, law: Derivation
) -> sp.Expr:
    need(context.is_new(value, term))
    prior = law_of(variable, term.given, law, context)
    if term.variables.has(variable) and not prior.support.integer:  # a mass does not average to a density
        need(not is_discrete(sp.Tuple(*unknowns(term.variables, (variable, *term.given), context)), context))
    given = (as_condition(variable, value), *term.given)
    return ExpectUnder(Density(term.variables, term.values, given), value, prior)


def _on_support(law: Law, x: Variable, term: LawOf, context: Context) -> Context:
    """The context in which a new variable lies in the support of a law that `term` might be."""
    need(context.is_new(x, term, law) and not isinstance(law, Written))
    need(not unknowns(law, term.given, context))
    context.require(*law.conditions())
    return context.assuming(*law.support.conditions(x))


@rule("the density names the law", r"p_X(x) = q(x) \implies X \sim q")
def same_density(term: LawOf, context: Context, x: Variable, lemma: Derivation, law: Law) -> Law:
    """A density that agrees with a law's on all of that law's support has no mass left for elsewhere."""
    need(law.support.integer == is_discrete(term.body, context))
    inside = _on_support(law, x, term, context)
    need(inside.equal(conclusion(lemma, Density(term.body, x, term.given), inside), law.density(x)))
    return law


@rule("the kernel names the law", r"p(\theta \mid x) \propto q(\theta) \implies \theta \mid x \sim q")
def same_kernel(term: LawOf, context: Context, x: Variable, lemma: Derivation, law: Law) -> Law:
    """Conditioning keeps a draw inside the support of its own law, so the constant is forced."""
    draw = need(next((each for each in context.model.draws if context.equal(each.variable, term.body)), None))
    need(draw.law.support.interior == law.support.interior)
    need(lemma.relation == "=" or x in lemma.claim.variables)
    inside = _on_support(law, x, term, context)
    kernel = conclusion(lemma, Density(term.body, x, term.given), inside, relation="propto")
    ratio = inside.form(kernel) / inside.form(law.density(x))
    need(ratio and not inside.depends(ratio.expr, x))
    return law


@rule("the same density", r"\mathrm{Gamma}(1, \lambda) = \mathrm{Exp}(\lambda)")
def same_law(term: Law, context: Context, other: Law) -> Law:
    need(not (term.shape or other.shape or isinstance(other, Written)))
    need(term.support.integer == other.support.integer)
    context.require(*term.conditions(), *other.conditions())
    x = context.fresh("x", term, other)
    inside = context.assuming(*other.support.interior.conditions(x))
    inside.require(*term.support.conditions(x))
    need(inside.equal(term.density(x), other.density(x)))
    return other
