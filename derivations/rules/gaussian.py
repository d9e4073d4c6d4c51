"""The means and covariances that a model states for its normal variables."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.derivation import Derivation
from derivations.kernel.guard import require_existence
from derivations.kernel.lemmas import law_of
from derivations.kernel.rule import need, rule
from derivations.laws import MultivariateNormal, Normal
from derivations.terms import Covariance, Expect, Variance
from derivations.terms.matrices import covariance, extent, like, pair_in, plus, times, zero
from derivations.theories.dependence import is_drawn, is_informed, unknowns, with_observed
from derivations.theories.normal_vectors import place_of


def _averaged(value: sp.Expr, given: sp.Tuple, context: Context) -> sp.Expr:
    value = with_observed(value, given, context)
    return Expect(value, given) if unknowns(value, given, context) else value


@rule("by the model", r"x \mid z \sim \mathcal{N}(m, C) \implies \mathbb{E}[x] = \mathbb{E}[m]")
def normal_mean(term: Expect, context: Context) -> sp.Expr:
    inside = context.inside(term, 0)
    place = need(place_of(term.body, term.given, inside))
    if unknowns(place.covariance(place), term.given, inside):  # a mixture of normals can have no mean
        require_existence(Variance(term.body, term.given), context)
    return like(_averaged(place.mean, term.given, inside), term)


@rule(
    "by the model",
    r"x \mid z \sim \mathcal{N}(m, C) \implies \operatorname{Cov}(x) = C + \operatorname{Cov}(m)",
)
def normal_covariance(term: Variance | Covariance, context: Context) -> sp.Expr:
    """A normal draw is its mean plus noise, which is uncorrelated with all that does not descend from it."""
    (u, v), given, inside = need(pair_in(term)), term.given, context.inside(term, 0)

    def between(first: sp.Expr, second: sp.Expr) -> sp.Expr:
        is_random = all(unknowns(each, given, inside) for each in (first, second))
        return covariance(first, second, given) if is_random else zero(*extent(term))

    first, second = (place_of(each, given, inside) for each in (u, v))
    if u != v:
        require_existence(sp.Tuple(Variance(u, given), Variance(v, given)), context)
    if first and second and first.draw == second.draw:
        same = map(sp.KroneckerDelta, u.indices, v.indices) if first.draw.ranges else ()
        noise = times(*same, _averaged(first.covariance(second), given, inside))
        return like(plus(noise, between(first.mean, second.mean)), term)
    need(is_drawn(term, context.model))
    if first and not is_informed(unknowns(u, (), inside), [v], inside):
        return like(between(first.mean, v), term)
    need(second and not is_informed(unknowns(v, (), inside), [u], inside))
    return like(between(u, need(second).mean), term)


@rule("by its law", r"x \sim \mathcal{N}(m, C) \implies \mathbb{E}[x] = m,\ \operatorname{Cov}(x) = C")
def normal_parameter(term: Expect | Variance, context: Context, lemma: Derivation) -> sp.Expr:
    need(isinstance(law := law_of(term.body, term.given, lemma, context), Normal | MultivariateNormal))
    return law.args[isinstance(term, Variance)]
