"""Entropy and divergence, as means of logarithms of densities."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.derivation import Derivation
from derivations.kernel.lemmas import law_of
from derivations.kernel.rule import need, rule
from derivations.laws import Categorical, Law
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
    Variable,
    instance,
)
from derivations.theories.dependence import is_counted, is_event


@rule("by its law", r"X \sim q \implies H(X) = H(q)", minor=True, defines=True)
def entropy_by_law(term: Entropy, context: Context, lemma: Derivation) -> sp.Expr:
    need(not any(isinstance(each, sp.Expr) for each in term.given))
    return Entropy(law_of(need(term.single), term.given, lemma, context))


@rule(
    "by definition",
    r"H(p, q) = -\mathbb{E}_p[\log q], \quad \mathrm{KL}(p \,\|\, q) = H(p, q) - H(p, p)",
    defines=True,
)
def information_as_mean(term: Entropy | Divergence | CrossEntropy, context: Context, x: Variable) -> sp.Expr:
    laws = tuple(term.body) * 2 if isinstance(term, Entropy) and not term.given else term.args
    need(len(laws) == 2 and all(isinstance(each, Law) for each in laws) and context.is_new(x, term))
    p, q = laws
    need(p.support.integer == q.support.integer)
    context.require(*p.conditions(), *q.conditions())
    if isinstance(term, Divergence):
        return ExpectUnder(sp.log(DensityOf(p, x) / DensityOf(q, x)), x, p)
    return -ExpectUnder(sp.log(DensityOf(q, x)), x, p)


@rule("by definition", r"H(Y \mid X) = -\mathbb{E}[\log p(Y \mid X)]", defines=True)
def entropy_as_mean(term: Entropy, context: Context) -> sp.Expr:
    need(all(isinstance(each, sp.Expr) for each in term.body))
    events = [each for each in term.given if is_event(each, context)]
    return -Expect(sp.log(Density(term.body, term.body, term.given)), events)


@rule("by definition", r"I(X; Y) = H(Y) - H(Y \mid X)", defines=True)
def information_as_entropies(term: MutualInformation, context: Context, position: sp.Integer) -> sp.Expr:
    need(position in (0, 1))
    own, other = term.args[position], term.args[1 - position]
    return Entropy(own, term.given) - Entropy(own, (*other, *term.given))


@rule("by definition", r"\mathrm{KL}(p_X \,\|\, q) = -H(X) - \mathbb{E}[\log q(X)]", defines=True)
def divergence_of_variable(term: Divergence | CrossEntropy, context: Context) -> sp.Expr:
    need(isinstance(term.p, LawOf) and not term.p.given and isinstance(term.q, Law))
    x, q = term.p.body, term.q
    need(not context.model.is_random(q) and q.support.integer == is_counted(x, context))
    cross = -Expect(sp.log(DensityOf(q, x)))
    return cross - Entropy(x) if isinstance(term, Divergence) else cross


@rule("an impossible value adds nothing", r"\mathbb{E}[f(X)] = \sum_{k :\, p_k \neq 0} p_k f(k)")
def over_possible_values(term: ExpectUnder, context: Context) -> sp.Expr:
    need(isinstance(term.law, Categorical))
    need(isinstance(masses := term.law.args[0], sp.MatrixBase) and 0 in list(masses))
    context.require(*term.law.conditions())
    return sp.Add(*(mass * instance(term, k) for k, mass in enumerate(masses, 1) if mass != 0))
