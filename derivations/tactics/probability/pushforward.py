"""The density, and then the name, of the law of a function of random variables."""

from __future__ import annotations

from itertools import pairwise

import sympy as sp

from derivations.algebra import Context, ancestry
from derivations.laws import Law
from derivations.rules import Derivation, densities, transforms
from derivations.rules.theorems.changes_of_variable import change_of_variable, integral_transform
from derivations.tactics.calculus.equations import roots_of
from derivations.tactics.chain import Chain
from derivations.tactics.engine import solved, solves, work_out
from derivations.tactics.presentation.tidy import tidy
from derivations.tactics.probability.density import sum_out
from derivations.tactics.probability.expectation import value_for
from derivations.tactics.probability.kernels import recognise
from derivations.terms import (
    COUNTS,
    Density,
    Domain,
    Each,
    Formula,
    Infimum,
    IntegralOver,
    LawOf,
    NormalCdf,
    Operator,
    Probability,
    SumOver,
    is_matrix,
    ordered,
    substitute,
    subterms,
)
from derivations.theories.dependence import is_discrete, stated_law, unknowns, with_observed
from derivations.theories.derivatives import derivative


@solves(Density)
def by_change_of_variable(chain: Chain) -> bool:
    term, context = chain.term, chain.context
    if len(term.variables) != 1 or is_matrix(term.variables[0]):
        return False
    subject = with_observed(term.variables[0], term.given, context)
    sources = unknowns(subject, term.given, context)
    if any(map(is_matrix, sources)):
        return False
    if len(sources) == 1 and not isinstance(sources[0], Each):
        law = sources != [subject] and stated_law(sources[0], term.given, context)
        return law and _through_inverses(chain, subject, sources[0], law)
    if chain.attempt(_of_a_statistic, chain, subject):
        return True
    draws = [context.model.draw_of(each) for each in sources]
    if all(draw and draw.law.support.integer and draw.law.support.upper == 1 for draw in draws):
        return False  # their outcomes are better listed
    return len(sources) > 1 and any(chain.attempt(sum_out, chain, each) for each in reversed(sources))


def _of_a_statistic(chain: Chain, subject: sp.Expr) -> bool:
    """A function of one sum of several draws, such as its root, goes through the law of that sum."""
    given, context, inner = chain.term.given, chain.context, subject
    while (
        not isinstance(inner, Operator)
        and len(parts := [x for x in inner.args if unknowns(x, given, context)]) == 1
    ):
        (inner,) = parts
    if inner == subject or not isinstance(inner, sp.Add | SumOver) or is_discrete(inner, context):
        return False
    lemma = solved(chain, LawOf(inner, given))
    return lemma is not None and _through_inverses(chain, subject, inner, lemma.result, lemma)


def _through_inverses(chain: Chain, subject: sp.Expr, source: sp.Expr, law: Law, *found: Derivation) -> bool:
    term, context = chain.term, chain.context
    x, y = context.fresh("x", term, spare="u v"), context.fresh("y", term, spare="z w")
    function, support = Formula(substitute(subject, {source: x}), x), law.support
    inside = context.inside(IntegralOver(0, x, support.lower, support.upper), 0)
    turns = roots_of(derivative(function.body, x, inside), x, inside)
    turns += [root for each in function.body.atoms(sp.Abs) for root in roots_of(each.args[0], x, inside)]
    turns += [
        root
        for each in function.body.atoms(sp.Pow)
        if each.exp.is_negative
        for root in roots_of(each.base, x, inside)
    ]
    cuts = [
        each
        for each in dict.fromkeys(turns)
        if all(map(context.holds, Domain(support.lower, support.upper).conditions(each)))
    ]
    cuts.sort(key=lambda cut: sum(context.holds(ordered(other, cut)) for other in turns))
    candidates, inverses = roots_of(function.body - y, x, context), []
    for lower, upper in pairwise([support.lower, *cuts, support.upper]):
        piece = context.inside(IntegralOver(0, x, lower, upper), 0)
        fitting = (each for each in candidates if piece.equal(substitute(each, {y: function.body}), x))
        if (inverse := next(fitting, None)) is None:
            return False
        inverses.append(Formula(tidy(inverse, context), y))
    return chain.apply(change_of_variable, source, function, cuts, inverses, *found)


def support_of(density: sp.Expr, y: sp.Symbol, context: Context) -> list[Domain]:
    """Intervals between the points at which a density's cases switch, widest first."""
    gaps = (each.lhs - each.rhs for each in subterms(density) if each.is_Relational and each.has(y))
    points = list(dict.fromkeys(root for gap in gaps for root in roots_of(gap, y, context)))
    points.sort(key=lambda point: sum(context.holds(ordered(other, point)) for other in tuple(points)))
    return [Domain(lower, upper) for lower, upper in pairwise([-sp.oo, *points, sp.oo])]


@solves(LawOf)
def by_density(chain: Chain) -> bool:
    """Find the density, and see whether it has a name."""
    term, context = chain.term, chain.context
    if is_matrix(term.body):
        return False
    y = value_for(term.body, context, term, *chain.search.may_assume)
    density = Density(term.body, y, term.given)
    if is_discrete(term.body, context):
        draws = ancestry(term.body, context.model)
        supports = [
            COUNTS,
            *(draw.law.support for draw in draws if draw.law.support.integer and not draw.law.shape),
        ]
        if (own := context.model.draw_of(term.body)) and not own.law.shape:
            supports = [own.law_at(term.body).support, *[COUNTS] * context.model.is_random(own.law)]
    else:
        found = solved(chain, density)
        supports = (
            [Domain(sp.S.Zero), Domain(sp.S.Zero, sp.S.One)]
            if found is None
            else support_of(found.result, y, context)
        )
    wanted = [law for law in chain.search.wanted if not law.shape]
    for support in dict.fromkeys([*(law.support for law in wanted), *supports]):
        inside = context.assuming(*support.conditions(y))
        if (lemma := solved(chain, density, inside)) is None or not (form := inside.form(lemma.result)):
            continue
        for law in (*wanted, *(law for law, _ in recognise(form, y, support, inside))):
            if chain.apply(densities.same_density, y, lemma, tidy(law, context)):
                return True
    return False


@solves(Density)
def by_counting(chain: Chain) -> bool:
    """Not for a sum over a sample, where the mean of the indicator would only ask for its law again."""
    model, subject = chain.context.model, chain.term.variables[0]
    is_of_sample = any(isinstance(each, Each) for each in unknowns(subject, chain.term.given, chain.context))
    return model.draw_of(subject) is None and not is_of_sample and chain.apply(densities.mass_as_mean)


@solves(LawOf | Density)
def by_own_distribution_function(chain: Chain) -> bool:
    """Φ has no inverse among the terms, so a change of variables does not reach Φ(X)."""
    term, context = chain.term, chain.context
    subject = context.model.unfold(term.variables[0] if isinstance(term, Density) else term.body)
    if not subject.has(NormalCdf) or len(sources := unknowns(subject, term.given, context)) != 1:
        return False
    side = chain.lemma(LawOf(term.variables[0], term.given)) if isinstance(term, Density) else chain
    x = context.fresh("x", term, spare="u v")
    if not side.apply(integral_transform, *sources, Formula(substitute(subject, {sources[0]: x}), x)):
        return False
    return side is chain or chain.apply(densities.density_by_law, side)


@solves(Infimum)
def by_inverting(chain: Chain) -> bool:
    context, found = chain.context, transforms.quantile_of(chain.term)
    if found is None or (lemma := solved(chain, LawOf(*found[:2]))) is None:
        return False
    (X, given, level), law, x = found, lemma.result, context.fresh("x", chain.term, spare="u v")
    inside = context.assuming(*law.support.interior.conditions(x))
    if law.support.integer or (below := solved(chain, Probability(x >= X, given), inside)) is None:
        return False
    branches = [each.expr for each in below.result.args] if below.result.is_Piecewise else [below.result]
    roots = [root for each in branches for root in roots_of(each - level, x, inside)]
    for root in (tidy(each, context) for each in [*roots, law.args[0]]):  # a centre, if Φ is in the way
        side = chain.lemma(Probability(root >= X, given))
        is_within = all(
            side.context.holds(x) or side.assume(x) for x in law.support.interior.conditions(root)
        )
        if is_within and work_out(side) and chain.apply(transforms.quantile, root, lemma, side):
            return True
    return False
