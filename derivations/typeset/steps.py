"""What a reader is told of one checked step: its reason, and any working that its witnesses hold."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import sympy as sp
from sympy import Basic

from derivations import terms as t
from derivations.kernel.lemmas import by_lemma
from derivations.laws import Law, MultivariateNormal, Normal, Written
from derivations.rules.theorems.samples import ranked
from derivations.typeset.moves import Move
from derivations.typeset.operators import Between
from derivations.typeset.ordering import size
from derivations.typeset.polish import put, unadded
from derivations.typeset.printer import latex

if TYPE_CHECKING:
    from derivations.rules import Derivation, Step

LEMMA = "\0"  # stands in a reason for the label of the lemma that it speaks of
_LARGEST_NAMED = 14  # a law with parameters of more than this size goes by its family's name


def is_quoted(step: Step) -> bool:
    """Whether a step cites a lemma under a reason of its own, as a fact that the reader knows."""
    return step.rule.name == by_lemma.name and step.rule is not by_lemma


def asides_of(step: Step) -> list[Derivation]:
    """What a quoted step rests on that the reader does not know: a derived law, or its moments."""
    (lemma,) = step.lemmas
    if isinstance(lemma.start, t.LawOf):
        return [each for each in lemma.existence if each.start.args == lemma.start.args]
    laws = (x for each in lemma.steps if each.rule.name == "average" for x in each.lemmas)
    return [x for x in laws if x.start.given or ranked(x.start.body)]


def asks_for_moment(term: Basic, model: t.Model) -> bool:
    """Whether a question is for a moment of one draw, which its answer must then not take as known."""
    if not isinstance(term, t.Expect | t.Variance) or term.given or len(term.body.free_symbols) != 1:
        return False
    (x,), body = term.body.free_symbols, t.evaluated(term.body)
    if not x.is_Symbol:
        return False
    is_moment = (
        body == x
        or isinstance(term, t.Expect)
        and (body == sp.log(x) or not body.is_Add and body.is_polynomial(x))
    )
    draw = model.draw_of(x)
    return bool(is_moment and draw and not model.is_random(draw.law))


def reason_of(step: Step) -> str:
    """A rule's reason, made particular by its witnesses."""
    name, reason = step.rule.name, step.rule.reason
    laws = [each for each in step.witness if isinstance(each, Law) and not isinstance(each, Written)]
    if name == "total_mass" and laws:
        law = f"${latex(laws[0])}$" if size(laws[0]) <= _LARGEST_NAMED else laws[0].title
        is_sum = laws[0].support.integer
        return f"the {law} probabilities sum to 1" if is_sum else f"the {law} density integrates to 1"
    if name == "first_derivative_test":
        signs = "$+$ to $-$" if step.target.sense > 0 else "$-$ to $+$"
        return f"{LEMMA} is 0 there, and goes from {signs}"
    if name == "at_the_edge":
        return f"{LEMMA} keeps one sign, so the best point is at the edge"
    if name == "same_kernel" and laws and isinstance(laws[0], Normal | MultivariateNormal):
        return f"complete the square in {LEMMA}"
    if name == "same_kernel" and laws:
        article = "an" if laws[0].title[0] in "aeiAEI" else "a"
        return f"{LEMMA} is the kernel of {article} {laws[0].title} density"
    if name == "same_density" and laws:
        return f"{LEMMA} is its density"
    if name == "same_generating_function":
        return "the generating functions agree"
    if name == "quadratic_optimum":
        return f"{LEMMA} is 0 there, and the function is {'concave' if step.target.sense > 0 else 'convex'}"
    if name == "normal_conditioning" and (residual := step.lemmas[0].start).args[1].is_Atom:
        z, y = step.target.args[0], residual.args[1]
        slope = rf"{latex(t.Covariance(z, y))}\,{latex(t.Variance(y))}^{{-1}} = {latex(step.witness[1])}"
        return f"conditioning in a joint normal law, with ${slope}$"
    if name == "normal_conditioning":
        return "conditioning in a joint normal law"
    if name == "substitution":
        return f"substitute ${latex(step.target.variable)} = {latex(step.witness[0].body)}$"
    if name == "differentiate_normaliser":
        return "differentiate the generating function"
    if name == "termwise" and step.after == 0:
        return "every term is 0" if isinstance(step.target, t.SumOver) else "the integrand is 0"
    if name == "lagrange":
        return "a Lagrangian whose best point meets the constraint"
    if name == "from_moments" and isinstance(step.target, t.Covariance):
        return "covariance from moments"
    if name == "telescope" and _is_geometric(step.target):
        return "a geometric series"
    if name == "normal_scatter":
        return step.rule.theorem
    return "differentiate" if name == "gradient" else reason


def _is_geometric(total: Any) -> bool:
    powers = (each.as_base_exp() for each in sp.Mul.make_args(total.body) if each.has(total.variable))
    return all(
        not base.has(total.variable) and not power.diff(total.variable).has(total.variable)
        for base, power in powers
    )


def workings(step: Step) -> list[Move]:
    """The lines that lead up to a step's result, which its rule checked on the way."""
    if (difference := _uncancelled(step)) is not None:
        return _then_simplified(difference, step)
    if step.rule.name == "total_mass" and step.before.is_Mul and step.target in step.before.args:
        ahead, constant = step.before / step.target, step.witness[1]
        if ahead.has(sp.gamma) and constant.has(sp.gamma):  # the two constants, before they cancel
            return _then_simplified(sp.Mul(ahead, constant, evaluate=False), step)
    if step.rule.name == "antiderivative" and size(step.witness[0]) <= 3 * _LARGEST_NAMED:
        ends = put(step.before, step.target, Between(step.witness[0], *step.target.args[1:]))
        return [Move(ends, "=", (reason_of(step),)), Move(step.after, "=", ("put in the limits",))]
    if step.rule.name != "differentiate_normaliser" or len(step.witness[0]) != 1:
        return []
    ((s, statistic, order),), law, constant = step.witness[:3]
    if isinstance(total := step.target, t.ExpectUnder) or size(constant) > 4 * _LARGEST_NAMED:
        return []
    tilt = statistic.args[0] ** s if isinstance(statistic, sp.log) else sp.exp(s * statistic)
    tilted = total.with_body(total.body * tilt / statistic**order)
    terms = []
    for body in (tilted, constant):
        for _ in range(order):
            body = t.Deriv(body, s)
        terms.append(put(step.before, total, t.At(body, s, 0)))
    kind = "sum" if law.support.integer else "integral"
    reasons = [
        f"each derivative brings down a factor ${latex(statistic)}$",
        f"the {kind} of a {law.title} kernel",
    ]
    reasons.append(f"differentiate, and put ${latex(s)} = 0$")
    return [Move(term, "=", (reason,)) for term, reason in zip([*terms, step.after], reasons, strict=True)]


def _then_simplified(term: Basic, step: Step) -> list[Move]:
    return [Move(term, step.relation, (reason_of(step),)), Move(step.after, "=", ("simplify",), minor=True)]


def _uncancelled(step: Step) -> Basic | None:
    """The a - a that SymPy turns to 0 unasked, when a step rewrites the b of a - b as a."""
    if step.after != 0 or not step.before.is_Add or len(step.before.args) != 2 or step.rule.minor:
        return None
    for part, other in (step.before.args, step.before.args[::-1]):
        if step.target in (part, -part) and not other.has(step.target) and not step.lemmas:
            return unadded([other, -other])
    return None


def range_of(step: Step, lemma: Derivation) -> str:
    """Where the formula of a density holds, if its lemma was worked out for only some of the values."""
    start = lemma.start
    if not isinstance(start, t.Density | t.Probability):
        return ""
    facts: list[Any] = []
    if step.rule.name == "same_density":
        facts = step.after.support.conditions(step.witness[0]) if isinstance(step.after, Law) else []
    for each in t.subterms(step.before):
        if isinstance(each, t.IntegralOver) and each.variable in start.free_symbols and each.body.has(start):
            facts = t.Domain(*each.outer).conditions(each.variable)
    bounds = [each for each in facts if each.is_Relational]
    if not bounds:
        return ""
    return f"for ${latex(sp.Basic.__new__(sp.And, *bounds) if bounds[1:] else bounds[0])}$"
