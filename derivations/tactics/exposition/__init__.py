"""The search for a proof that reads well. It is run only when a proof is to be shown.

A move proposes the line that a book would write next. The ordinary search then proves that line, out of
sight, so a move can be wrong without harm and needs no rule of its own.
"""

from __future__ import annotations

from contextlib import suppress

import sympy as sp

from derivations.algebra import Context
from derivations.rules import Derivation
from derivations.tactics.exposition import (
    answers,
    laws,
    means,
    probabilities,
    slopes,
    statistics,
    totals,
    variances,
)
from derivations.tactics.exposition.identities import with_working
from derivations.tactics.exposition.writer import Writer
from derivations.tactics.questions import DEAD_ENDS, NoClosedForm, find_proof, prove, solve
from derivations.terms import Claim, Model, Optimum, contains, evaluated
from derivations.typeset.effort import A_PAGE, cost_of_reading

# Each move is tried all over a term before the next is tried anywhere.
_MOVES = (
    means.entry_by_entry,
    means.part_by_part,
    slopes.by_curvature,
    slopes.on_its_own,
    slopes.logarithm_apart,
    slopes.by_chain_rule,
    slopes.of_expanded_norm,
    slopes.term_by_term,
    laws.of_statistic,
    laws.by_completing_the_square,
    laws.through_inverse,
    laws.of_normal_variable,
    laws.of_sum,
    laws.of_extreme,
    laws.of_two_causes,
    laws.entropy_of_law,
    probabilities.of_independent_parts,
    probabilities.conditional,
    probabilities.of_interval,
    probabilities.quantile,
    statistics.of_normal_posterior,
    laws.of_shifted_variable,
    laws.mode_of_posterior,
    laws.mode_of_law,
    means.count_terms,
    statistics.over_joint_density,
    statistics.of_named_order_statistic,
    statistics.through_known_law,
    statistics.without_idle_mean,
    means.of_square,
    variances.by_linearity,
    variances.by_conditioning,
    means.by_linearity,
    statistics.of_statistic,
    means.of_polynomial,
    means.under_a_law,
    means.by_conditioning,
    means.quoted,
    means.by_factorial_moment,
    statistics.variance_of_posterior,
    variances.from_second_moment,
    totals.by_shifting,
    totals.by_kernel,
    totals.by_generating_function,
    totals.by_antiderivative,
    totals.by_linearity,
)


def explain(term: sp.Basic, model: Model, deadline: float | None = None) -> Derivation:
    """`solve`, by the proof that costs a reader least. Raises `NoClosedForm`."""
    written = None
    with suppress(NoClosedForm, *DEAD_ENDS):
        named = model + answers.abbreviations(term, model)
        written = solve(term, named, deadline, Writer(term, named, _MOVES, answers.finish))
    if written and not _may_assume_too_much(written) and cost_of_reading(written) <= A_PAGE:
        return written
    try:
        first = solve(term, model, deadline)
    except NoClosedForm:
        if written is None:
            raise
        return written
    return _better(written, first)


def explain_claim(claim: Claim, model: Model, deadline: float | None = None) -> Derivation | None:
    """`prove`, by the proof that costs a reader least."""
    written = None
    with suppress(*DEAD_ENDS):
        written = find_proof(
            claim, model, deadline, preferred=Writer(claim.lhs, model, _MOVES, answers.finish_lemma)
        )
    if written and cost_of_reading(written) <= A_PAGE:
        return with_working(written)
    first = prove(claim, model, deadline)
    return first and _better(written, first) or written


def _may_assume_too_much(written: Derivation) -> bool:
    """Whether it assumes more than that nothing is divided by 0. An optimum assumes the same by any route."""
    sides = evaluated(written.model.unfold(sp.Tuple(written.start, written.result)))
    if not written.hypotheses or contains(sides, Optimum):
        return False
    below = [x.base for x in sides.atoms(sp.Pow) if x.exp.is_negative and x.base.is_polynomial()]
    context = Context.of(written.model)
    facts = [
        (x > 0 if -1 not in context.sign(x) else sp.Ne(x, 0))
        for x in below
        if x.free_symbols <= context.variables
    ]
    return not all(map(context.assuming(*facts).holds, written.hypotheses))


def _better(written: Derivation | None, first: Derivation) -> Derivation:
    """No proof is worth an assumption that another does without."""
    if written is None or _may_assume_too_much(written) and len(written.hypotheses) > len(first.hypotheses):
        return first
    cost = cost_of_reading(written)
    return written if cost <= A_PAGE or cost <= cost_of_reading(first) else first
