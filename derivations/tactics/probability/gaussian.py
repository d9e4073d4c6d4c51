"""Laws, conditionals and integrals of jointly normal variables."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.laws import MultivariateNormal, Normal
from derivations.rules import Derivation, densities, matrix_integrals
from derivations.rules import gaussian as rules
from derivations.rules.expectations import average, mean_as_integral
from derivations.rules.theorems.changes_of_variable import affine_change
from derivations.rules.theorems.integration import affine_substitution, by_coordinates, total_mass
from derivations.rules.theorems.normal import (
    affine_normal,
    normal_cdf_mean,
    normal_conditioning,
    normal_generating_function,
    normal_law,
)
from derivations.tactics import reasons
from derivations.tactics.chain import Chain
from derivations.tactics.engine import open_parts, rewrites, solved, solves, work_out
from derivations.tactics.matrices.calculus import split_logarithms
from derivations.tactics.matrices.gradients import quadratic_parts, rate_of
from derivations.tactics.matrices.moments import is_vectorial
from derivations.tactics.presentation.pretty import cost
from derivations.tactics.presentation.tidy import tidy
from derivations.tactics.presentation.woodbury import in_covariance_form, in_precision_form
from derivations.tactics.probability.kernels import recognise
from derivations.tactics.questions import NoClosedForm
from derivations.tactics.reasons import logarithms
from derivations.terms import (
    REALS,
    Covariance,
    Density,
    DensityOf,
    Expect,
    ExpectUnder,
    Formula,
    IntegralOver,
    LawOf,
    Model,
    NormalCdf,
    Order,
    SumOver,
    Variance,
    is_matrix,
    substitute,
    subterms,
    symbol,
    value_of,
)
from derivations.terms.matrices import (
    covariance,
    factors_of,
    inverted,
    minus,
    stacked,
    summands,
    times,
    transposed,
)
from derivations.theories.dependence import ancestry, is_drawn, is_informed, observed, roots, unknowns
from derivations.theories.derivatives import is_polynomial
from derivations.theories.normal_vectors import are_jointly_normal


def _data(term: Any, context: Context) -> tuple[list[sp.Basic], sp.Tuple] | None:
    """The conditions that are jointly normal with the subject and bear on it, and the other conditions."""
    inside, subjects = context.inside(term, 0), term.args[:-1]
    line = roots(unknowns(sp.Tuple(*subjects), (), inside), (), inside) or []
    bearing = [each for each in term.given if is_informed(line, [each], inside)]
    for data in (bearing, list(term.given)):
        variables = [pair[0] for each in data if (pair := observed(each, context.model))]
        rest = sp.Tuple(*(each for each in term.given if each not in data))
        if 0 < len(data) == len(variables) and are_jointly_normal([*subjects, *variables], rest, inside):
            return data, rest
    return None


def condition(chain: Chain) -> bool:
    """Find the gain K that leaves z - Ky uncorrelated with y."""
    term, context = chain.term, chain.context
    if not term.given or are_jointly_normal(term.args[:-1], term.given, context.inside(term, 0)):
        return False
    if (found := _data(term, context)) is None:
        return False
    (data, rest), z = found, term.args[0]
    y = stacked(value[0] for each in data if (value := observed(each, context.model)))
    cross, own = (solved(chain, covariance(each, y, rest)) for each in (z, y))
    if cross is None or own is None:
        return False
    gain = tidy(times(cross.result, inverted(own.result)), context)
    residual = solved(chain, covariance(minus(z, times(gain, y)), y, rest))
    if residual is None:
        return False
    if not chain.apply(normal_conditioning, data, gain, residual):
        spread = solved(chain, Variance(z, term.given)) if isinstance(term, LawOf) else None
        if not spread or not chain.apply(normal_conditioning, data, gain, residual, spread, assume=False):
            return False
    if (
        work_out(chain)
        and chain.tidy()
        and cost(other := in_precision_form(chain.term, chain.context)) < cost(chain.term)
    ):
        chain.apply(reasons.woodbury, other)
    return True


@rewrites(Expect | Variance | Covariance)
def conditional_moment(chain: Chain, term: Any, context: Context) -> bool:
    if not term.given or not is_vectorial(term, context):
        return False
    side = chain.lemma(term, context)
    return condition(side) and chain.cite(side.derivation())


@solves(Expect | Variance)
def moment_of_posterior(chain: Chain) -> bool:
    term = chain.term
    if not term.given or not isinstance(term.body, sp.MatrixSymbol) or not is_vectorial(term, chain.context):
        return False
    law = solved(chain, LawOf(term.body, term.given))
    return law is not None and chain.apply(rules.normal_parameter, law)


@solves(Expect)
def over_one_combination(chain: Chain) -> bool:
    """What depends on normal variables through one linear combination is a question in one dimension."""
    term, inside = chain.term, chain.context.inside(chain.term, 0)
    if is_matrix(term) or isinstance(term.body, sp.exp):
        return False
    if not is_vectorial(term, inside) and not _are_several_normals(term, inside):
        return False
    x, body = inside.fresh(value_of(symbol("z")), term), inside.model.unfold(term.body)
    for written in list(subterms(body))[1:]:
        part, put = (written.lhs - written.rhs, written.func(x, 0)) if _compares(written) else (written, x)
        if not isinstance(part, sp.Expr) or is_matrix(part):
            continue
        rest = substitute(body, {written: put})
        if not unknowns(rest, term.given, inside) and are_jointly_normal([part], term.given, inside):
            law = solved(chain, LawOf(part, term.given))
            return law is not None and chain.apply(average, ExpectUnder(rest, x, law.result), part, law)
    return False


def _compares(term: Any) -> bool:
    return isinstance(term, Order) and not any(map(is_matrix, term.args)) and not term.rhs.is_number


def _are_several_normals(term: Any, context: Context) -> bool:
    laws = [draw.law for draw in ancestry(term, context.model)]
    is_normal = all(isinstance(law, Normal) for law in laws) and is_drawn(term, context.model)
    is_bent = not all(is_polynomial(term.body, x, context) for x in context.model.random)
    return is_normal and is_bent and len(unknowns(term.body, term.given, context)) > 1


@solves(ExpectUnder)
def mean_of_probit(chain: Chain) -> bool:
    return isinstance(chain.term.body, NormalCdf) and chain.apply(normal_cdf_mean)


def by_moments(chain: Chain) -> bool:
    term, context = chain.term, chain.context
    if not are_jointly_normal([term.body], term.given, context.inside(term, 0)):
        return condition(chain)
    spread = solved(chain, Variance(term.body, term.given))
    return spread is not None and chain.apply(affine_normal, spread)


@solves(LawOf)
def law_of_vectors(chain: Chain) -> bool:
    return is_vectorial(chain.term, chain.context) and by_moments(chain)


@solves(LawOf)
def given_a_combination(chain: Chain) -> bool:
    """A condition on a draw goes by Bayes' rule. One on a sum of normal draws goes by covariances."""
    model = chain.context.model
    known = (pair[0] for each in chain.term.given if (pair := observed(each, model)))
    return any(isinstance(model.unfold(x), sp.Add | sp.Mul | SumOver) for x in known) and condition(chain)


@solves(Density)
def density_of_vectors(chain: Chain) -> bool:
    term = chain.term
    if not is_vectorial(term, chain.context):
        return False
    if len(term.variables) > 1:
        is_normal = are_jointly_normal(term.variables, term.given, chain.context.inside(term, 0))
        return is_normal and chain.apply(densities.stack_variables)
    law = solved(chain, LawOf(term.variables[0], term.given))
    return law is not None and chain.apply(densities.density_by_law, law)


@solves(ExpectUnder)
def mean_of_quadratic(chain: Chain) -> bool:
    if not isinstance(chain.term.law, MultivariateNormal) or is_matrix(chain.term):
        return False
    chain.apply(logarithms, chain.term.with_body(split_logarithms(chain.term.body)))
    term = chain.term
    x, inside = term.variable, chain.context.inside(term, 0)
    _, curvature = quadratic_parts(term.body, x, inside)
    slope = substitute(rate_of(term.body, x, inside), {x: term.law.args[0]})
    return chain.apply(matrix_integrals.quadratic_mean, slope, tidy(times(sp.S.Half, curvature), inside))


def complete_square(chain: Chain) -> bool:
    """Write the integrand as a constant times a normal density, which then integrates to that constant."""
    term = chain.term
    x, inside = term.variable, chain.context.inside(term, 0)
    support = REALS.vectors() if is_matrix(x) else REALS
    for found, constant in recognise(inside.form(term.body), x, support, inside):
        law, c = tidy(found, inside), tidy(constant, inside)
        if isinstance(law, Normal | MultivariateNormal):
            chain.apply(reasons.complete_the_square, term.with_body(c * law.density(x)), assume=False)
            if not chain.apply(total_mass, law, c):
                return False
            if cost(other := in_covariance_form(c, chain.context)) < cost(c):
                chain.apply(reasons.woodbury, other)
            return True
    return False


@solves(ExpectUnder)
def mean_of_outer_products(chain: Chain) -> bool:
    term = chain.term
    if not isinstance(term.law, MultivariateNormal) or not is_matrix(term):
        return False
    x, pairs = term.variable, []
    for c, factors in map(factors_of, summands(chain.context.inside(term, 0).normal(term.body))):
        for at in range(len(factors) - 1):
            if factors[at : at + 2] == [x, sp.Transpose(x)]:
                identity = sp.Identity(x.rows)
                pairs.append((times(c, *factors[:at], identity), times(identity, *factors[at + 2 :])))
    return chain.apply(matrix_integrals.outer_mean, pairs)


def _around_density(chain: Chain) -> bool:
    """A polynomial times a multiple of a normal density has a mean for its integral."""
    term = chain.term
    x, inside = term.variable, chain.context.inside(term, 0)
    c, matrices = factors_of(term.body)
    moving = [
        each for each in sp.Mul.make_args(c) if inside.depends(each, x) and is_polynomial(each, x, inside)
    ]
    for law, constant in recognise(inside.form(c / sp.Mul(*moving)), x, REALS.vectors(), inside):
        return chain.apply(
            matrix_integrals.as_normal_mean,
            tidy(law, inside),
            tidy(constant, inside),
            times(*moving, *matrices),
        )
    return False


@solves(IntegralOver | ExpectUnder)
def gaussian_integral(chain: Chain) -> bool:
    term = chain.term
    if not is_matrix(term.variable) or open_parts(term.body, chain.context):
        return False
    if isinstance(term, ExpectUnder) and not (term.body.has(sp.exp) and chain.apply(mean_as_integral)):
        return False
    return (not is_matrix(term) and complete_square(chain)) or _around_density(chain)


def through_completed_square(term: IntegralOver, model: Model) -> Derivation:
    """An integral over the line or the whole space, with the square that it completes shown."""
    chain = Chain.begin(term, model)
    if complete_square(chain):
        return chain.derivation()
    raise NoClosedForm(chain.derivation(), [term])


def through_standard_coordinates(term: IntegralOver, matrix: Any, shift: Any, model: Model) -> Derivation:
    """An integral over the whole space, which x = Az + b turns into a product of equal integrals."""
    chain, x = Chain.begin(term, model), term.variable
    z, u = chain.context.fresh(sp.MatrixSymbol("z", *x.shape), term), chain.context.fresh("u", term)
    for density in term.atoms(DensityOf):
        chain.apply(densities.density_formula, at=density)
    if chain.apply(affine_substitution, z, matrix, shift) and chain.tidy():
        factor = substitute(chain.context.normal(chain.term.body), {times(z.T, z): u**2, z.rows: 1})
        if chain.apply(by_coordinates, Formula(factor, u)) and work_out(chain):
            return chain.derivation()
    raise NoClosedForm(chain.derivation(), [term])


def through_generating_function(term: LawOf, model: Model) -> Derivation:
    """The law of an affine function of a normal vector, from its generating function alone."""
    chain, z = Chain.begin(term, model), term.body
    t = chain.context.fresh(
        sp.MatrixSymbol("t", *z.shape) if is_matrix(z) else symbol("t"), term, spare="s u"
    )
    lemma = solved(chain, Expect(sp.exp(times(transposed(t), z)), term.given))
    moments = [solved(chain, kind(z, term.given)) for kind in (Expect, Variance)]
    if lemma and all(moments):
        law = normal_law(z, *(each.result for each in moments if each))
        if chain.apply(normal_generating_function, t, lemma, law):
            return chain.derivation()
    raise NoClosedForm(chain.derivation(), [term])


def through_affine_map(term: Density, model: Model) -> Derivation:
    """The density of an affine function of one drawn vector, by the change of variables."""
    chain = Chain.begin(term, model)
    context, (image,) = chain.context, model.unfold(term.variables)
    for x in unknowns(image, term.given, context):
        shift = tidy(substitute(image, {x: sp.ZeroMatrix(*x.shape)}), context)
        if chain.apply(affine_change, x, tidy(rate_of(image, x, context), context), shift) and work_out(
            chain
        ):
            chain.tidy()
            return chain.derivation()
    raise NoClosedForm(chain.derivation(), [term])
