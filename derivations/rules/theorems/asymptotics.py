"""Limits by expansions, and the limit theorems of probability."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.derivation import Derivation, open_limits
from derivations.kernel.guard import of_operations, require_defined
from derivations.kernel.lemmas import conclusion, rewritten
from derivations.kernel.rule import need, rule
from derivations.laws import Law, Written
from derivations.terms import (
    Binder,
    Conditional,
    Density,
    Infimum,
    LimitOf,
    Optimum,
    Order,
    contains,
    is_infinite,
    substitute,
)
from derivations.terms.asymptotics import AlmostSureLimit, Asymptotic, LimitInProbability, LimitLaw, Tightness
from derivations.theories.dependence import is_discrete
from derivations.theories.expansions import Expansion, approaching, deepening, holds_for_large
from derivations.theories.large_samples import LargeSample


def _worked_out(term: Any, lemma: Derivation, context: Context) -> sp.Expr:
    """The body in closed form, where the lemma's hypotheses hold. The rule must show that they come to."""
    inside = context.inside(term, 0).assuming(*lemma.hypotheses)
    body = rewritten(lemma, term.body, inside)
    inside.defer(*open_limits(lemma, inside))
    return context.model.unfold(body)


def limit_of(body: sp.Expr, facts: Sequence[Any], term: LimitOf, context: Context) -> sp.Expr:
    """The limit of a closed form, if the facts hold near enough to the point."""
    inside, x = context.inside(term, 0), term.variable
    whole = context.model.unfold(sp.Tuple(body, *facts))
    need(not contains(whole, Conditional) and not context.model.is_random(whole) and not term.point.has(x))
    need(not body.is_Matrix and not any(each.has(x) for each in whole.atoms(Binder)))
    need(x not in context.model.behind_recurrences(whole))
    t, values = context.fresh("t", whole, term), []
    for side in [int(term.side)] if term.side or is_infinite(term.point) else [1, -1]:
        near, *conditions = substitute(whole, {x: approaching(t, term.point, side)}, evaluate=False)

        def attempt(depth: Any, near: sp.Expr = near, conditions: Any = conditions) -> sp.Expr:
            expansion = Expansion(t, inside, depth)
            inside.require(*(each for each in conditions if not each.has(t)))
            need(all(map(expansion.eventually, conditions)))
            return expansion.limit(near)

        values.append(deepening(attempt))
    need(context.equal(values[0], values[-1]))
    return values[0]


@rule(
    "expand, and keep the leading term",
    r"f(a + h) = f(a) + f'(a)\, h + O(h^2), \quad n! = \sqrt{2\pi n}\, (n / e)^n \big(1 + O(1 / n)\big)",
    theorem="Taylor's theorem",
    method=True,
    cites=True,
    unfolds=True,
)
def leading_term(term: LimitOf, context: Context, lemma: Derivation) -> sp.Expr:
    return limit_of(_worked_out(term, lemma, context), lemma.hypotheses, term, context)


def _shown(lemmas: Sequence[Derivation], question: sp.Basic, context: Context) -> sp.Expr:
    lemma = need(next((each for each in lemmas if each.start == question), None))
    use = rewritten if isinstance(question, Infimum) else conclusion  # a quantile always has a value
    need(not is_infinite(result := use(lemma, question, context)))
    return context.normal(result)


def _sample(
    term: Asymptotic, context: Context, body: Derivation, lemmas: Sequence[Derivation]
) -> LargeSample:
    """`body` writes out any estimator. The other lemmas find moments and quantiles of one draw."""
    need(not term.given)
    statistic, inside = _worked_out(term, body, context), context.inside(term, 0)
    # The lemma may have cancelled a root or a logarithm, whose argument must still come to be in range.
    ranges = (
        x for x in of_operations(term.body, inside) if isinstance(x, Order) and not contains(x, Optimum)
    )
    facts = (*body.hypotheses, *(each for each in ranges if not inside.holds(each)))
    return LargeSample(statistic, term.size, facts, inside, partial(_shown, lemmas))


@rule(
    "expand about the means",
    r"\sqrt{n} \big(g(\bar{X}_n) - g(\mu)\big) \xrightarrow{d} \mathcal{N}\big(0, g'(\mu)^2 \sigma^2\big)",
    theorem="the central limit theorem, the delta method and Slutsky's theorem",
    method=True,
    cites=True,
)
def limit_in_law(term: LimitLaw, context: Context, body: Derivation, *lemmas: Derivation) -> Law:
    return _sample(term, context, body, lemmas).law()


@rule(
    "each average tends to its mean",
    r"g(\bar{X}_n) \to g(\mu)",
    theorem="the law of large numbers and the continuous mapping theorem",
    method=True,
    cites=True,
)
def constant_limit(
    term: LimitInProbability | AlmostSureLimit | Tightness,
    context: Context,
    body: Derivation,
    *lemmas: Derivation,
) -> sp.Expr:
    need(not term.body.is_Matrix)
    sample = _sample(term, context, body, lemmas)
    if isinstance(term, AlmostSureLimit):
        return sample.by_large_numbers()
    found = sample.leading()
    if sample.uses_spread:
        context.cite("the central limit theorem")
    need(isinstance(term, Tightness) or not sample.noises_in(found))
    return sp.S.One if isinstance(term, Tightness) else found[0]


@rule(
    "the densities converge",
    r"p_n(x) \to q(x) \implies X_n \xrightarrow{d} q",
    theorem="Scheffé's theorem",
    cites=True,
)
def limit_of_densities(term: LimitLaw, context: Context, x: sp.Symbol, law: Law, lemma: Derivation) -> Law:
    """Densities that tend to a law's on all of its support have no mass left for elsewhere."""
    need(not term.given and context.is_new(x, term, law) and not isinstance(law, Written) and not law.shape)
    need(not context.model.is_random(law) and not context.depends(law, term.size))
    need(law.support.integer == is_discrete(term.body, context) and holds_for_large(term.size, context))
    require_defined(law, context)
    context.require(*law.conditions())
    inside = context.assuming(*law.support.interior.conditions(x))
    found = rewritten(lemma, LimitOf(Density(term.body, x), term.size, sp.oo, 0), inside)
    need(inside.equal(found, law.density(x)))
    return law
