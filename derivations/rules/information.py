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
    Whole,
    compared,
    instance,
    integers,
    is_matrix,
)
from derivations.theories.dependence import continuous_law, is_discrete, is_event


def _subject(term: Entropy) -> sp.Expr:
    need(len(term.body) == 1 and isinstance(term.body[0], sp.Expr))
    return term.body[0]


def _is_counted(variable: sp.Basic, context: Context) -> bool:
    return is_discrete(variable, context) or context.inside(Expect(variable), 0).holds(Whole(variable))


@rule("by its law", r"X \sim q \implies H(X) = H(q)", minor=True)
def entropy_by_law(term: Entropy, context: Context, lemma: Derivation) -> sp.Expr:
    need(not any(isinstance(each, sp.Expr) for each in term.given))
    return Entropy(law_of(_subject(term), term.given, lemma, context))


@rule("by definition", r"H(p, q) = -\mathbb{E}_p[\log q], \quad \mathrm{KL}(p \,\|\, q) = H(p, q) - H(p, p)")
def information_as_mean(term: Entropy | Divergence | CrossEntropy, context: Context, x: Variable) -> sp.Expr:
    laws = tuple(term.body) * 2 if isinstance(term, Entropy) and not term.given else term.args
    need(len(laws) == 2 and all(isinstance(each, Law) for each in laws) and context.is_new(x, term))
    p, q = laws
    need(p.support.integer == q.support.integer)
    context.require(*p.conditions(), *q.conditions())
    if isinstance(term, Divergence):
        return ExpectUnder(sp.log(DensityOf(p, x) / DensityOf(q, x)), x, p)
    return -ExpectUnder(sp.log(DensityOf(q, x)), x, p)


@rule("by definition", r"H(Y \mid X) = -\mathbb{E}[\log p(Y \mid X)]")
def entropy_as_mean(term: Entropy, context: Context) -> sp.Expr:
    need(all(isinstance(each, sp.Expr) for each in term.body))
    events = [each for each in term.given if is_event(each, context)]
    return -Expect(sp.log(Density(term.body, term.body, term.given)), events)


@rule("stretching spreads the density", r"H(aX + c) = H(X) + \log |a|", theorem="the substitution rule")
def affine_entropy(term: Entropy, context: Context, x: sp.Expr, a: sp.Expr) -> sp.Expr:
    """Only of a variable that is known to have a density: a discrete entropy would not change."""
    need(not is_matrix(image := _subject(term)) and not term.given and continuous_law(x, (), context))
    need(not context.model.is_random(sp.Tuple(a, context.inside(term, 0).normal(image - a * x))))
    context.require(compared(a, "!=", 0))
    return Entropy(x) + sp.log(abs(a))


@rule("by definition", r"I(X; Y) = H(Y) - H(Y \mid X)")
def information_as_entropies(term: MutualInformation, context: Context, position: sp.Integer) -> sp.Expr:
    need(position in (0, 1))
    own, other = term.args[position], term.args[1 - position]
    return Entropy(own, term.given) - Entropy(own, (*other, *term.given))


@rule("by definition", r"\mathrm{KL}(p_X \,\|\, q) = -H(X) - \mathbb{E}[\log q(X)]")
def divergence_of_variable(term: Divergence | CrossEntropy, context: Context) -> sp.Expr:
    need(isinstance(term.p, LawOf) and not term.p.given and isinstance(term.q, Law))
    x, q = term.p.body, term.q
    need(not context.model.is_random(q) and q.support.integer == _is_counted(x, context))
    cross = -Expect(sp.log(DensityOf(q, x)))
    return cross - Entropy(x) if isinstance(term, Divergence) else cross


@rule("an impossible value adds nothing", r"\mathbb{E}[f(X)] = \sum_{k :\, p_k \neq 0} p_k f(k)")
def over_possible_values(term: ExpectUnder, context: Context) -> sp.Expr:
    need(isinstance(term.law, Categorical))
    need(isinstance(masses := term.law.args[0], sp.MatrixBase) and 0 in list(masses))
    context.require(*term.law.conditions())
    return sp.Add(*(mass * instance(term, k) for k, mass in enumerate(masses, 1) if mass != 0))


@rule("Gibbs' inequality", r"I(X; Y \mid Z) \ge 0", relation=">=", theorem="Gibbs' inequality")
def never_negative(term: Entropy | MutualInformation | Divergence, context: Context) -> sp.Expr:
    """A divergence, a mutual information, or the entropy of variables whose values can be counted."""
    if isinstance(term, Entropy):
        need(all(isinstance(x, sp.Expr) and _is_counted(x, context) for x in term.body))
    context.require(*(fact for each in term.args if isinstance(each, Law) for fact in each.conditions()))
    return sp.S.Zero


@rule("the uniform law has most entropy", r"H(X) \le \log K", relation="<=", theorem="Gibbs' inequality")
def most_entropy(term: Entropy, context: Context, lower: sp.Expr, upper: sp.Expr) -> sp.Expr:
    need(not context.model.is_random(sp.Tuple(lower, upper)))
    context.inside(term, 0).require(*integers(lower, upper).conditions(_subject(term)))
    return sp.log(upper - lower + 1)
