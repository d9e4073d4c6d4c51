"""What a proof assumes beyond the givens, and what becomes of the claim where that fails."""

from __future__ import annotations

from dataclasses import replace

import sympy as sp

from derivations import terms as t
from derivations.algebra import Context
from derivations.rules import Condition, Need, Theorem
from lemmata.diagnosis.candidates import denominators, tidied
from lemmata.diagnosis.conditions import Assessment
from numeric.evidence import judge


def beyond_the_proof(found: Assessment, proof: Theorem, deadline: float) -> tuple[Assessment, Theorem | None]:
    """Have the judge try the claim where each condition of the proof fails, as at the zero of a denominator.

    Gives what is then known, and the proof if it covers all that is claimed or the condition is named.
    """
    for each in proof.conditions:
        if not each.one_sided or each.kind not in (Need.DOMAIN, Need.ADDED):
            continue
        outside = None
        if isinstance(each.fact, t.Order | sp.Ne) and not t.is_matrix(each.fact.lhs):
            others = replace(found.model, facts=(*found.model.facts, each.fact.negated))
            outside = judge(found.claim, others, deadline=deadline)
        if outside and outside.status == "refuted":
            return Assessment(found.claim, found.model, outside), None
        if outside and outside.gaps:
            found = replace(found, gap=found.gap or outside.gaps[0], facts=(*found.facts, each.fact))
        elif outside and outside.obstacle == "undefined":
            continue  # without it, neither side has a value
        elif found.is_unnamed:
            found = replace(found, facts=(each.fact,))
        elif each.kind is Need.ADDED:
            return found, None  # for all that is known, only the proof needs it
        elif not (outside.obstacle != "unevaluable" if outside else found.evidence.status == "supported"):
            found = replace(found, facts=(*found.facts, each.fact))
    return found, proof


def provisos(found: Assessment, proof: Theorem | None) -> list[sp.Basic]:
    """What else an accepted claim takes for granted: that it divides by no zero, and that its means exist."""
    if proof:
        facts = [each.fact for each in proof.conditions if not _is_seen_to_exist(each, found)]
    else:
        facts = denominators(found.claim, found.model)
    if not (found.facts and facts):
        return facts
    bars = [each for each in found.facts if isinstance(each, sp.Lt) and isinstance(each.lhs, sp.Abs)]
    ends = [t.compared(sign * each.lhs.args[0], "<", each.rhs) for each in bars for sign in (1, -1)]
    context = Context.of(found.model).assuming(*found.facts, *ends)
    return [fact for fact in tidied(facts, found.model) if not context.holds(fact)]


def _is_seen_to_exist(condition: Condition, found: Assessment) -> bool:
    """The judge finds where a particular limit or integral has no value, but cannot for an arbitrary one."""
    term = found.model.unfold(condition.fact)
    is_arbitrary = t.contains(term, t.Call) or not term.free_symbols.isdisjoint(found.model.arbitrary)
    is_limit = isinstance(term, t.Defined) and isinstance(term.subject, t.Binder | t.Conditional)
    return is_limit and found.evidence.status == "supported" and not is_arbitrary
