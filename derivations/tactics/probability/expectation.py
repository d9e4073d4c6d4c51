"""Means: expand, use linearity and independence, and average over one variable at a time."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.algebra.forms import ONE, as_form, base_expr
from derivations.algebra.sums import separated
from derivations.kernel.algebraic import definition
from derivations.rules import expectations as rules
from derivations.rules.densities import forget_condition, point_mass
from derivations.rules.moments import from_moments, standardised
from derivations.rules.theorems.means import coinciding_indices, collapse_tower, tower
from derivations.tactics.chain import Chain
from derivations.tactics.engine import rewrites, solved, solves
from derivations.tactics.presentation.tidy import in_terms_of, names_in, speller
from derivations.tactics.reasons import expand
from derivations.terms import (
    Covariance,
    Each,
    Entry,
    Expect,
    ExpectUnder,
    LawOf,
    Probability,
    ProductOver,
    Skewness,
    SumOver,
    Variance,
    instance,
    is_matrix,
    substitute,
    subterms,
    symbol,
    value_of,
)
from derivations.theories.dependence import assignments, is_drawn, overlap, parents, roots, unknowns


@rewrites(Variance | Covariance)
def to_moments(chain: Chain, term: Any, context: Context) -> bool:
    return chain.apply(from_moments, at=term)


@rewrites(Skewness)
def to_third_moment(chain: Chain, term: Any, context: Context) -> bool:
    return chain.apply(standardised, at=term)


@rewrites(Probability)
def to_mean(chain: Chain, term: Any, context: Context) -> bool:
    return is_drawn(term, context.model) and (
        chain.apply(point_mass, at=term) or chain.apply(rules.as_mean, at=term)
    )


@rewrites(Expect)
def simplify_mean(chain: Chain, term: Any, context: Context) -> bool:
    if chain.apply(rules.use_condition, at=term):
        return True
    # A sum of deviations from a statistic is best expanded before the mean goes inside it.
    sums = (each for each in subterms(term.body) if isinstance(each, SumOver))
    if any(each.has(*names_in(context)) for each in sums) and chain.attempt(
        expand_body, chain, term, context
    ):
        return True
    if chain.apply(rules.linearity, at=term):
        return True
    if not is_drawn(term, context.model) and undo_tower(chain, term):
        return True
    return any(chain.apply(forget_condition, each, at=term) for each in term.given)


def undo_tower(chain: Chain, term: Any) -> bool:
    inner = (each for each in sp.Mul.make_args(term.body) if isinstance(each, Expect))
    return any(chain.apply(collapse_tower, each, at=term) for each in inner)


def _open_names(term: Any, context: Context) -> set[sp.Basic]:
    found = unknowns(term.body, term.given, context)
    return {name for each in found for name in each.free_symbols & context.model.random}


@rewrites(Expect)
def expand_body(chain: Chain, term: Any, context: Context) -> bool:
    """Multiply out, unless one drawn variable is left: its integral may converge only as a whole."""
    inside = context.inside(term, 0)
    variables = unknowns(term.body, term.given, inside)
    if is_matrix(term) or (
        len(variables) == 1 and not isinstance(variables[0], Each) and is_drawn(term, context.model)
    ):
        return False
    moving = _open_names(term, inside)

    def spell(body: sp.Expr, here: Context, stand_ins: tuple[sp.Symbol, ...]) -> sp.Expr:
        pretty = speller(term, here).form
        return sp.Add(
            *(pretty(c) * pretty(each, 0) for c, each in separated(here.form(body), *moving, *stand_ins))
        )

    names = [name for name in names_in(inside) if term.body.has(name) and inside.model.is_random(name)]
    if any(map(is_matrix, names)):
        return False
    if len(names) != 1 or term.body.as_base_exp()[0] == names[0]:
        if any(
            inside.model.meaning(each) is not None and inside.model.is_random(each)
            for each in subterms(term.body)
        ):
            return False
        names = []
    if [c for c, _ in separated(inside.form(term.body), *moving)] == [ONE] and not names:
        return False
    expanded = Expect(in_terms_of(term.body, names, inside, spell), term.given)
    return chain.apply(expand, expanded, at=term) and chain.apply(rules.linearity, at=expanded)


@solves(Expect)
def unfold_statistic(chain: Chain) -> bool:
    model = chain.context.model
    names = (
        each
        for each in subterms(chain.term.body)
        if model.meaning(each) is not None and model.is_random(each)
    )
    return any(chain.apply(definition, at=each) for each in names)


def _factors(term: Any, context: Context) -> list[sp.Expr]:
    """The body as a product, split as finely as its normal form allows."""
    scale, powers = context.form(term.body).factored()
    factors = [as_form(scale).expr]
    for base, n in powers.items():
        factors += [base_expr(base) ** each.expr for each in as_form(n).summands()]
    return sorted((each for each in factors if each != 1), key=sp.default_sort_key)


@rewrites(Expect)
def split_independent(chain: Chain, term: Any, context: Context) -> bool:
    inside = context.inside(term, 0)
    if (
        is_matrix(term)
        or inside.model.unfold(term) != term
        or len(unknowns(term.body, term.given, inside)) < 2
    ):
        return False
    factors, spell = _factors(term, inside), speller(term, inside).term
    sources = [set(unknowns(each, term.given, inside)) for each in factors]
    for seed in filter(None, sources):
        first = [each for each, own in zip(factors, sources, strict=True) if own & seed]
        second = [each for each in factors if each not in first]
        is_split = any(own and not own & seed for own in sources)
        if is_split and chain.apply(
            rules.independence, spell(sp.Mul(*first)), spell(sp.Mul(*second)), at=term
        ):
            return True
    return False


@solves(Expect)
def over_one_variable(chain: Chain) -> bool:
    term, context = chain.term, chain.context
    inside = context.inside(term, 0)
    variables = unknowns(term.body, term.given, inside)
    draws = {context.model.draw_of(each.body if isinstance(each, Each) else each) for each in variables}
    if len(draws) == 1 and (draw := draws.pop()) is not None and not draw.ranges and is_matrix(draw.variable):
        variables = [draw.variable]
    if len(variables) != 1 or isinstance(variables[0], Each) or parents(variables[0], term.given, inside):
        return False
    return average_over(chain, variables[0])


def value_for(variable: Any, context: Context, *avoid: sp.Basic) -> Any:
    """A variable to bind in place of a random one, with a name that a reader will connect with it."""
    names = sorted(variable.free_symbols & (context.model.random | {variable}), key=str)
    name = names[0].name if len(names) == 1 else "y"
    name = name.lower() if len(name.split("_")[0]) == 1 and getattr(variable, "cols", 1) == 1 else name
    like = sp.MatrixSymbol(name, *variable.shape) if is_matrix(variable) else symbol(name)
    return context.fresh(value_of(like), *avoid, spare="u@ v@ w@")


def average_over(chain: Chain, variable: Any) -> bool:
    """Average over the law of a variable, or of a statistic that the body is a function of."""
    term, context = chain.term, chain.context
    if (law := solved(chain, LawOf(variable, term.given))) is None:
        return False
    x = value_for(variable, context, term)
    body = substitute(context.model.unfold(term.body), assignments(variable, x))
    return chain.apply(rules.average, ExpectUnder(body, x, law.result), variable, law)


@solves(Expect)
def by_coinciding_indices(chain: Chain) -> bool:
    term = chain.term
    if is_matrix(term):
        return False
    inside = chain.context.inside(term, 0)
    index = inside.fresh("i", *term.free_symbols, spare="j k l")
    sums = []
    for factor in _factors(term, inside):
        base, n = factor.as_base_exp()
        if isinstance(base, SumOver) and n.is_Integer and n > 0:
            sums += [SumOver(instance(base, index), index, *base.outer)] * n
            continue
        entries = unknowns(factor, term.given, inside)
        places = {each.indices if isinstance(each, Entry) else None for each in entries}
        if len(places) != 1 or (place := places.pop()) is None or len(place) != 1:
            return False
        body = substitute(factor, {each: each.family[index] for each in entries})
        sums.append(SumOver(body, index, place[0], place[0]))
    return chain.apply(coinciding_indices, sums)


def _is_multiple_of_a_sum(term: sp.Expr) -> bool:
    return [isinstance(each, SumOver) for each in sp.Mul.make_args(term) if each.has(SumOver)] == [True]


@solves(Expect)
def by_independent_factors(chain: Chain) -> bool:
    """A product over a sample, which the normal form holds as the exponential of a sum."""
    term = chain.term
    if is_matrix(term):
        return False
    inside = chain.context.inside(term, 0)
    index, factors, ranges = inside.fresh("i", *term.free_symbols, spare="j k l"), [], set()
    # The normal form would turn a sum from 2 into one from 1, less its first term.
    is_plain = isinstance(term.body, sp.exp) and _is_multiple_of_a_sum(term.body.exp)
    for factor in [term.body] if is_plain else _factors(term, inside):
        base, power = factor.as_base_exp()
        binder = base if isinstance(base, ProductOver) else next(iter(power.atoms(SumOver)), None)
        if binder is None:
            return False
        ranges.add(binder.outer)
        factors.append(substitute(factor, {binder: instance(binder, index)}))
    if len(ranges) != 1:
        return False
    product = ProductOver(sp.Mul(*factors), index, *ranges.pop())
    return chain.apply(
        rules.independent_factors,
        product.with_body(speller(term, inside).inside(product, 0).term(product.body)),
    )


@solves(Expect)
def over_a_sum(chain: Chain) -> bool:
    """A function of one sum of draws, such as the reciprocal of a mean, is averaged over that sum's law."""
    term, context = chain.term, chain.context
    sums = {
        each for each in subterms(term.body) if isinstance(each, SumOver) and context.model.is_random(each)
    }
    if (
        len(sums) != 1
        or is_matrix(total := sums.pop())
        or unknowns(sp.Tuple(*total.outer), term.given, context)
    ):
        return False
    return average_over(chain, total)


@solves(Expect)
def by_conditioning(chain: Chain) -> bool:
    """Average over the latest variables first, holding the ones that they may depend on."""
    term = chain.term
    inside = chain.context.inside(term, 0)
    variables = unknowns(term.body, term.given, inside)
    line = roots(variables, term.given, inside)
    if not line or not is_drawn(term, inside.model):
        return False
    elders = [each for child in line for each in parents(child, term.given, inside)]
    latest = [each for each in variables if not any(overlap(each, elder, inside) for elder in elders)]
    held = [each for each in line if each not in latest] or variables[1:]
    return bool(held) and chain.apply(tower, held)
