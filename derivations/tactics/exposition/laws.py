"""Laws and densities by the route that a book takes to each kind."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.algebra import Context, ancestry
from derivations.kernel.algebraic import drop_constant, simplify
from derivations.kernel.derivation import follow
from derivations.laws import Bernoulli, Law, MultivariateNormal, Normal
from derivations.rules import densities
from derivations.rules.theorems import samples
from derivations.rules.theorems.changes_of_variable import change_of_variable
from derivations.tactics.chain import Chain
from derivations.tactics.engine import solved, work_out
from derivations.tactics.exposition.means import named_law
from derivations.tactics.exposition.writer import (
    affine,
    cite_as,
    known,
    move,
    out_of_sight,
    restate,
    writer_of,
)
from derivations.tactics.presentation.pretty import cost
from derivations.tactics.presentation.tidy import tidy
from derivations.tactics.probability import density, pushforward
from derivations.tactics.probability.samples import is_sum, of_scatter
from derivations.terms.matrices import factors_of, inverted, plus, times, transposed
from derivations.theories.dependence import observed, parents, stated_law, unknowns, with_observed
from derivations.theories.derivatives import derivative
from derivations.theories.normal_vectors import are_jointly_normal
from derivations.typeset import latex


def _is_asked(chain: Chain, subject: Any) -> bool:
    writer = writer_of(chain)
    question, unfold = writer.question, writer.model.unfold
    asked = question.variables[0] if isinstance(question, t.Density) else getattr(question, "body", None)
    return isinstance(question, t.LawOf | t.Density) and unfold(asked) == unfold(subject)


@move(t.LawOf, whole=True)
def of_statistic(chain: Chain, term: Any, context: Context) -> bool:
    """The law of a sum is quoted, unless it is what was asked for."""
    if t.is_matrix(term.body) or of_scatter(chain):
        return chain.term != term
    if samples.ranked(context.model.unfold(term.body)):
        return pushforward.by_density(chain)
    if _is_asked(chain, term.body) or term.given or not is_sum(term, context):
        return False
    titles = {draw.law.title for draw in ancestry(term.body, context.model)}
    reason = f"a sum of independent {min(titles)} variables"
    return len(titles) == 1 and all(titles) and cite_as(chain, known(chain, term, context), reason)


@move(t.Density, whole=True)
def of_sum(chain: Chain, term: Any, context: Context) -> bool:
    if (
        not term.single
        or term.given
        or isinstance(term.single[0], t.Each)
        or not is_sum(t.LawOf(term.single[0]), context)
    ):
        return False
    law = solved(chain, t.LawOf(term.single[0]))
    return law is not None and chain.apply(densities.density_by_law, law)


@move(t.LawOf, whole=True)
def by_completing_the_square(chain: Chain, term: Any, context: Context) -> bool:
    """A posterior, whose exponent is collected in powers of the variable if it is normal."""
    if (found := density.posterior_kernel(chain)) is None:
        return False
    side, x, laws = found
    for law in laws:
        if isinstance(law, Normal | MultivariateNormal):
            precision = tidy(inverted(law.args[1]), context)
            shift = tidy(times(precision, law.args[0]), context)
            square, line = times(transposed(x), precision, x), times(transposed(x), shift)
            reason = f"collect the terms in ${latex(x)}$, and drop the rest"
            collected = sp.exp(sp.Add(times(-sp.S.Half, square), line))
            if t.is_matrix(x):
                law = t.bottom_up(law, _without_fractions)
            if side.steps[-1].relation == "propto":
                side.steps.pop()
            if not side.apply(drop_constant.saying(reason), collected, [x]):
                return False
        if chain.apply(densities.same_kernel, x, side, law):
            return True
    return False


def _without_fractions(term: Any) -> Any:
    """(A/s + I)⁻¹ as s (A + s I)⁻¹, with the scalars of a product gathered."""
    if isinstance(term, sp.MatMul):
        scalar, matrices = factors_of(times(*term.args))
        return times(scalar, *matrices)
    if not isinstance(term, sp.Inverse) or not isinstance(term.arg, sp.MatAdd):
        return term
    scale = sp.denom(factors_of(max(term.arg.args, key=cost))[0])
    return times(scale, inverted(plus(*(times(scale, each) for each in term.arg.args))))


@move(t.LawOf | t.Density, whole=True)
def of_normal_variable(chain: Chain, term: Any, context: Context) -> bool:
    """What is linear in normal variables is known by its mean and variance, even under a condition."""
    if isinstance(term, t.Density) and not term.single:
        return False
    subject, inside = term.variables[0] if isinstance(term, t.Density) else term.body, context.inside(term, 0)
    if isinstance(subject, t.Each) or stated_law(subject, term.given, inside) is not None:
        return False
    if are_jointly_normal([subject], term.given, inside):
        if isinstance(term, t.Density):
            law = solved(chain, t.LawOf(subject, term.given))
            return law is not None and chain.apply(densities.density_by_law, law)
        return _by_its_moments(chain, term, "linear in jointly normal variables, so normal")
    pairs = [pair for each in term.given if (pair := observed(each, context.model))]
    if isinstance(term, t.Density) or not pairs or len(pairs) != len(term.given):
        return False
    if not are_jointly_normal([subject, *(x for x, _ in pairs)], sp.Tuple(), inside):
        return False
    if not t.is_matrix(subject) and parents(subject, term.given, inside):  # a prediction
        return _by_its_moments(chain, term, "all are jointly normal, so this is normal")
    return False


def _by_its_moments(chain: Chain, term: Any, reason: str) -> bool:
    """Quote the law, with lemmas that work out its mean and its variance for the reader."""
    side, law = chain.lemma(term), known(chain, term, chain.context)
    moments = [solved(chain, kind(term.body, term.given)) for kind in (t.Expect, t.Variance)]
    if law is None or not side.cite(law) or not (moments[0] and moments[1]):
        return False
    for each in moments[0], moments[1]:  # no replay of the quoted step goes through these
        side.context.require(*each.hypotheses)
        follow(each, side.context)
    side.apply(simplify, type(law.result)(moments[0].result, moments[1].result))
    side.keep_spelling()
    return cite_as(chain, replace(side.derivation(), existence=(moments[0], moments[1])), reason)


@move(t.Density)
def of_extreme(chain: Chain, term: Any, context: Context) -> bool:
    """The density of a maximum or a minimum is the slope of its distribution function."""
    if not term.single or not (found := samples.ranked(context.model.unfold(term.single[0]))):
        return False
    if term != chain.term:
        return (lemma := solved(chain, term, context)) is not None and chain.cite(lemma)
    (statistic, x), (sample, rank) = term.single, found
    count, one = sample.upper - sample.lower + 1, t.instance(sample, sample.lower)
    law = stated_law(one, term.given, context)
    if (
        law is None
        or rank not in (1, count)
        or not all(map(context.holds, law.support.interior.conditions(x)))
    ):
        return False
    below = (
        t.Probability(one <= x, term.given) ** count
        if rank == count
        else 1 - t.Probability(one > x, term.given) ** count
    )
    side = "below" if rank == count else "above"
    slope, reason = t.Deriv(below, x), f"all ${latex(count)}$ independent draws must lie {side}"
    direct = t.Deriv(t.Probability(statistic <= x, term.given), x)
    if restate(chain, term, context, direct, "a density is the slope of the distribution function"):
        term = direct
    return restate(chain, term, context, slope, reason) and work_out(chain)


@move(t.Density, whole=True)
def through_inverse(chain: Chain, term: Any, context: Context) -> bool:
    """A change of variables, with its formula shown before anything in it is worked out."""
    if not term.single or t.is_matrix(subject := term.single[0]) or isinstance(subject, t.Each):
        return False
    if len(
        unknowns(with_observed(subject, term.given, context), term.given, context)
    ) != 1 or context.model.draw_of(subject):
        return False
    side = chain.lemma(term)
    with out_of_sight(chain):
        if not pushforward.by_change_of_variable(side) or side.steps[0].rule is not change_of_variable:
            return False
    (source, _, _, inverses, *_), y = side.steps[0].witness, term.single[1]
    points = [tidy(t.instance(each, y), context) for each in inverses]
    if not y.is_Symbol or y in context.model.random:
        return False
    terms = (t.Density(source, x, term.given) * sp.Abs(t.Deriv(x, y), evaluate=False) for x in points)
    reason = f"change of variables, with ${latex(source)} = {', '.join(map(latex, points))}$"
    formula = sp.Add(*terms)
    if not context.normal(side.term).has(sp.Piecewise):
        return restate(chain, term, context, formula, reason)
    for support in pushforward.support_of(side.term, y, context):
        inside = support.conditions(y)
        if restate(chain, term, context, t.zero_unless(formula, inside), reason):
            if (law := stated_law(source, term.given, context)) is not None:
                here = context.assuming(*inside)
                slopes = (tidy(abs(derivative(x, y, here)), here) for x in points)
                parts = (
                    sp.Mul(law.density(x), dx, evaluate=False) for x, dx in zip(points, slopes, strict=True)
                )
                written = t.zero_unless(sp.Add(*parts), inside)
                restate(chain, chain.term, context, written, "write out the density, and differentiate")
            return True
    return False


@move(t.Density, whole=True)
def of_two_causes(chain: Chain, term: Any, context: Context) -> bool:
    """Bayes' rule for a variable with two values, with the evidence written out."""
    if not term.single or (draw := context.model.draw_of(term.single[0])) is None or draw.ranges:
        return False
    (cause, value), pairs = term.single, [observed(each, context.model) for each in term.given]
    if not isinstance(draw.law, Bernoulli) or value not in (0, 1) or not pairs or None in pairs:
        return False
    if density.data_about(cause, term.given, context) != list(term.given):
        return False
    variables, values = zip(*pairs, strict=True)  # type: ignore[misc]
    own, other = (
        t.Density(variables, values, sp.Eq(cause, k)) * t.Density(cause, k) for k in (value, 1 - value)
    )
    found = {each: known(chain, each, context) for each in (*own.args, *other.args)}
    side = chain.lemma(term)
    if not all(found.values()) or not side.apply(densities.bayes, term.given):
        return False
    ratio = sp.Mul(own, sp.Pow(sp.Add(own, other, evaluate=False), -1, evaluate=False), evaluate=False)
    numbers = t.substitute(ratio, {x: lemma.result for x, lemma in found.items() if lemma}, evaluate=False)
    reason = "by the model, with total probability below"
    return cite_as(chain, side.derivation(), "Bayes' rule") and restate(
        chain, side.term, context, numbers, reason
    )


@move(t.Density)
def of_shifted_variable(chain: Chain, term: Any, context: Context) -> bool:
    """The density of a sum, when all its terms but one are known."""
    if not term.single or not term.given or t.is_matrix(term.single[0]) or isinstance(term.single[0], t.Each):
        return False
    c, rest, shift = affine(with_observed(term.single[0], term.given, context), term.given, context)
    if c != 1 or shift == 0 or stated_law(rest, (), context) is None:
        return False
    side = chain.lemma(term, context)
    if not side.apply(densities.known_summand, context.model.unfold(term.single[0]) - rest, rest):
        return False
    is_alone = all(side.apply(densities.forget_condition, each) for each in term.given)
    return is_alone and cite_as(chain, side.derivation(), "take away what is known, and use independence")


@move(t.ArgMax, whole=True)
def mode_of_law(chain: Chain, term: Any, context: Context) -> bool:
    """The mode of a named law is quoted, unless it is what was asked for."""
    body = term.body
    if not isinstance(body, t.DensityOf) or body.point != term.variable or body.law.has(term.variable):
        return False
    if isinstance(body.law, Normal | MultivariateNormal):
        return restate(chain, term, context, body.law.args[0], "a normal density is largest at its mean")
    is_posterior = any(step.rule is densities.density_by_law for step in chain.steps)
    return is_posterior and cite_as(
        chain, known(chain, term, context), f"the mode of the {body.law.title} law"
    )


@move(t.ArgMax, whole=True)
def mode_of_posterior(chain: Chain, term: Any, context: Context) -> bool:
    """Name the posterior first, so that its mode can be quoted."""
    body = term.body
    if (
        not isinstance(body, t.Density)
        or not body.single
        or not body.given
        or body.single[1] != term.variable
    ):
        return False
    law = solved(chain, t.LawOf(body.single[0], body.given), context.inside(term, 0))
    is_named = law is not None and bool(law.result.title)
    return is_named and chain.apply(densities.density_by_law, law, at=body)


@move(t.Entropy)
def entropy_of_law(chain: Chain, term: Any, context: Context) -> bool:
    """The entropy of a named law is quoted on the way to something else."""
    if isinstance(writer_of(chain).question, t.Entropy) or len(term.body) != 1:
        return False
    law = term.body[0]
    if not isinstance(law, Law):
        if not term.given or t.is_matrix(law) or isinstance(law, t.Each):
            return False
        c, noise, _ = affine(context.model.unfold(law), term.given, context)  # the Z of H(X + Z | X)
        law = named_law(noise, term.given, context) if c == 1 else None
    if law is None or not law.title or (lemma := known(chain, term, context)) is None:
        return False
    # Under a condition it is a table's entry only if there is nothing left to average over.
    if term.given and (
        (entry := known(chain, t.Entropy((law,)), context)) is None
        or not context.equal(entry.result, lemma.result)
    ):
        return False
    return cite_as(chain, lemma, f"the entropy of the {law.title} law")
