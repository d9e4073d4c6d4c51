"""Entropy and divergence, as means of logarithms of densities."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.laws import Law
from derivations.rules.derivation import Derivation
from derivations.rules.lemmas import conclusion
from derivations.rules.rule import rule
from derivations.terms import CrossEntropy, DensityOf, Divergence, Entropy, ExpectUnder, LawOf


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
