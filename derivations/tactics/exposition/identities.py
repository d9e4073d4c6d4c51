"""Working for an identity that the normal form settles in one step, which would show a reader nothing."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.algebra import Context
from derivations.kernel.algebraic import simplify
from derivations.rules import Derivation, replay
from derivations.tactics.chain import Chain, OutOfEffort
from derivations.tactics.presentation.tidy import in_terms_of, names_in, speller
from derivations.tactics.questions import DEAD_ENDS
from derivations.terms.matrices import plus, summands


def with_working(proof: Derivation) -> Derivation:
    """Both sides with their names written out and their terms expanded, until they meet."""
    if proof.relation != "=" or not _is_algebra(proof):
        return proof
    with suppress(OutOfEffort, *DEAD_ENDS):
        chain = Chain.begin(proof.start, proof.model, assumes=False, goal=proof.result)
        left, right = (_stages(side, chain.context) for side in (proof.start, proof.result))
        for term, reason in left:
            chain.apply(simplify.saying(reason), term)
        back = [proof.result, *(term for term, _ in right)]
        reasons = [*(f"{reason} on the right" for _, reason in right), "rearrange"]
        for term, reason in zip(back[::-1], reasons[::-1], strict=True):
            chain.apply(simplify.saying(reason), term)
        if chain.term == proof.result and chain.settle():
            return replay(chain.derivation())
    return proof


def _is_algebra(proof: Derivation) -> bool:
    is_plain = all(step.rule.name in ("simplify", "arithmetic", "backwards") for step in proof.steps)
    return is_plain and all(_is_algebra(lemma) for step in proof.steps for lemma in step.lemmas)


def _stages(side: Any, context: Context) -> list[tuple[Any, str]]:
    """A statistic such as a sample mean keeps its name."""
    kept = names_in(context)
    names = [x for x in t.subterms(side) if context.model.meaning(x) is not None and x not in kept]
    written = t.substitute(side, {name: context.model.unfold(name) for name in names})
    written = t.bottom_up(written, _as_product) if names else written
    stages = [(written, "put in the definitions")] if names else []
    if not isinstance(side, sp.Expr):
        return stages
    written = t.evaluated(written)
    if t.is_matrix(side):
        return [*stages, (plus(*map(context.normal, summands(written))), "multiply out")]
    if (inside := t.bottom_up(written, _expanded_inside)) != written:
        stages.append((inside, "expand each term"))
    whole = sp.Add(*(_expanded(each, kept, context) for each in sp.Add.make_args(written)), evaluate=False)
    return [*stages, (whole, "add up term by term" if inside != written else "expand")]


def _expanded_inside(term: Any) -> Any:
    return (
        term.with_body(sp.expand(term.body))
        if isinstance(term, t.SumOver) and not t.is_matrix(term)
        else term
    )


def _as_product(term: Any) -> Any:
    return sp.MatMul(term.base, term.base) if isinstance(term, sp.MatPow) and term.exp == 2 else term


def _expanded(term: Any, kept: list[Any], context: Context) -> Any:
    def spell(part: Any, here: Context, _: Any) -> Any:
        return sp.Add(*(speller(part, here).form(each, 0) for each in here.form(part).summands()))

    return in_terms_of(term, kept, context, spell)
