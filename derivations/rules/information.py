"""Entropy and divergence, as means of logarithms of densities."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.algebra.dependence import stated_law
from derivations.algebra.generic import is_event
from derivations.laws import Categorical, Law
from derivations.rules.densities import is_discrete
from derivations.rules.derivation import Derivation
from derivations.rules.lemmas import conclusion
from derivations.rules.rule import rule
from derivations.terms import (
    CrossEntropy,
    Density,
    DensityOf,
    Divergence,
    Entropy,
    Expect,
    ExpectUnder,
    LawOf,
    MutualInformation,
    Whole,
    instance,
    integers,
    is_matrix,
)


@rule("by its law", r"X \sim q \implies H(X) = H(q)", minor=True)
def entropy_by_law(term: Any, context: Context, lemma: Derivation) -> Any:
    if (
        not isinstance(term, Entropy)
        or len(term.body) != 1
        or any(isinstance(each, sp.Expr) for each in term.given)
    ):
        return None
    law = conclusion(lemma, LawOf(term.body[0], term.given), context)
    return Entropy(law) if isinstance(law, Law) else None


@rule(
    "by definition",
    r"H(p, q) = -\mathbb{E}_{x \sim p}[\log q(x)], \quad \mathrm{KL}(p \,\|\, q) = H(p, q) - H(p, p)",
)
def information_as_mean(term: Any, context: Context, x: sp.Basic) -> Any:
    laws = tuple(term.body) * 2 if isinstance(term, Entropy) and not term.given else term.args
    if not isinstance(term, Entropy | Divergence | CrossEntropy) or term.has(x) or x in context.variables:
        return None
    if len(laws) != 2 or not all(isinstance(each, Law) for each in laws):
        return None
    p, q = laws
    if p.support.integer != q.support.integer:
        return None
    context.require(*p.conditions(), *q.conditions())
    if isinstance(term, Divergence):
        return ExpectUnder(sp.log(DensityOf(p, x) / DensityOf(q, x)), x, p)
    return -ExpectUnder(sp.log(DensityOf(q, x)), x, p)


@rule("by definition", r"H(Y \mid X) = -\mathbb{E}[\log p(Y \mid X)]")
def entropy_as_mean(term: Any, context: Context) -> Any:
    if not isinstance(term, Entropy) or not all(isinstance(each, sp.Expr) for each in term.body):
        return None
    events = [each for each in term.given if is_event(each, context)]
    return -Expect(sp.log(Density(term.body, term.body, term.given)), events)


@rule("stretching spreads the density", r"H(aX + c) = H(X) + \log |a|", theorem="the substitution rule")
def affine_entropy(term: Any, context: Context, x: sp.Basic, a: sp.Expr) -> Any:
    """Only of a variable that is known to have a density: a discrete entropy would not change."""
    if (
        not isinstance(term, Entropy)
        or len(term.body) != 1
        or term.given
        or not isinstance(term.body[0], sp.Expr)
    ):
        return None
    law = stated_law(x, (), context)
    if law is None or law.support.integer or law.support.rank or is_matrix(term.body[0]):
        return None
    if context.model.is_random(sp.Tuple(a, context.inside(term, 0).normal(term.body[0] - a * x))):
        return None
    context.require(sp.Ne(a, 0, evaluate=False))
    return Entropy(x) + sp.log(abs(a))


@rule("by definition", r"I(X; Y) = H(Y) - H(Y \mid X)")
def information_as_entropies(term: Any, context: Context, position: sp.Integer) -> Any:
    if not isinstance(term, MutualInformation) or position not in (0, 1):
        return None
    own, other = term.args[position], term.args[1 - position]
    return Entropy(own, term.given) - Entropy(own, (*other, *term.given))


def _is_counted(variable: sp.Basic, context: Context) -> bool:
    return is_discrete(variable, context) or context.inside(Expect(variable), 0).holds(Whole(variable))


@rule("by definition", r"\mathrm{KL}(p_X \,\|\, q) = -H(X) - \mathbb{E}[\log q(X)]")
def divergence_of_variable(term: Any, context: Context) -> Any:
    if not isinstance(term, Divergence | CrossEntropy) or not isinstance(term.p, LawOf) or term.p.given:
        return None
    x, q = term.p.body, term.q
    if not isinstance(q, Law) or context.model.is_random(q) or q.support.integer != _is_counted(x, context):
        return None
    cross = -Expect(sp.log(DensityOf(q, x)))
    return cross - Entropy(x) if isinstance(term, Divergence) else cross


@rule("an impossible value adds nothing", r"\mathbb{E}[f(X)] = \sum_{k :\, p_k \neq 0} p_k f(k)")
def over_possible_values(term: Any, context: Context) -> Any:
    if not isinstance(term, ExpectUnder) or not isinstance(term.law, Categorical):
        return None
    (masses,) = term.law.args
    if not isinstance(masses, sp.MatrixBase) or 0 not in list(masses):
        return None
    context.require(*term.law.conditions())
    return sp.Add(*(mass * instance(term, k) for k, mass in enumerate(masses, 1) if mass != 0))


@rule("Gibbs' inequality", r"I(X; Y \mid Z) \ge 0", relation=">=", theorem="Gibbs' inequality")
def never_negative(term: Any, context: Context) -> Any:
    """A divergence, a mutual information, or the entropy of variables whose values can be counted."""
    if isinstance(term, Entropy):
        is_counted = all(isinstance(x, sp.Expr) and _is_counted(x, context) for x in term.body)
        return sp.S.Zero if is_counted else None
    laws = [each for each in term.args if isinstance(each, Law)]
    context.require(*(fact for law in laws for fact in law.conditions()))
    return sp.S.Zero if isinstance(term, MutualInformation | Divergence) else None


@rule("the uniform law has most entropy", r"H(X) \le \log K", relation="<=", theorem="Gibbs' inequality")
def most_entropy(term: Any, context: Context, lower: sp.Expr, upper: sp.Expr) -> Any:
    if not isinstance(term, Entropy) or len(term.body) != 1 or not isinstance(x := term.body[0], sp.Expr):
        return None
    if context.model.is_random(sp.Tuple(lower, upper)):
        return None
    context.inside(term, 0).require(*integers(lower, upper).conditions(x))
    return sp.log(upper - lower + 1)
