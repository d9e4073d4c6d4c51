"""Telling cases apart: cutting a range where a condition switches, and conditioning on an event."""

from __future__ import annotations

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.algebraic import simplify
from derivations.rules import cases as rules
from derivations.rules.integrals import split_range
from derivations.tactics import reasons
from derivations.tactics.calculus.equations import roots_of
from derivations.tactics.chain import Chain
from derivations.tactics.engine import open_parts, solved, solves, work_out
from derivations.tactics.presentation.tidy import speller, tidy_fact
from derivations.terms import (
    Density,
    Expect,
    IntegralOver,
    SumOver,
    contains,
    instance,
    is_data_sum,
    is_infinite,
    is_matrix,
    ordered,
    subterms,
)
from derivations.theories.dependence import is_drawn

MOST_WRITTEN_OUT = 12
MOST_CASES = 4  # nested in one another


@solves(Expect)
def given_an_event(chain: Chain) -> bool:
    term = chain.term
    events = (each for each in term.given if not isinstance(each, sp.Expr))
    is_scalar = not is_matrix(term) and is_drawn(term, chain.context.model)
    return is_scalar and any(chain.apply(rules.condition_on_event, each) for each in events)


def _switches(expr: sp.Expr, x: sp.Basic) -> list[sp.Expr]:
    gaps = [each.lhs - each.rhs for each in subterms(expr) if each.is_Relational]
    gaps += [each.args[0] for each in subterms(expr) if isinstance(each, sp.Abs | sp.sign)]
    gaps += [each.args[0] - each.args[1] for each in subterms(expr) if isinstance(each, sp.Max | sp.Min)]
    return [gap for gap in dict.fromkeys(gaps) if x in gap.free_symbols]


def _undecided(term: sp.Basic, variables: set[sp.Basic], context: Context) -> list[sp.Rel]:
    """The conditions in `term` that speak of these variables alone and that the facts leave open."""
    tests = (each for each in subterms(term) if each.is_Relational and each.free_symbols <= variables)
    return [each for each in tests if not (context.holds(each) or context.holds(each.negated))]


@solves(IntegralOver | SumOver)
def by_cutting(chain: Chain) -> bool:
    """Cut the range at the first place where a condition or an absolute value changes."""
    term, context = chain.term, chain.context
    if is_matrix(term) or is_matrix(term.variable) or is_data_sum(term):
        return False
    inside = context.inside(term, 0)
    is_short = isinstance(term, SumOver) and (term.upper - term.lower) in range(MOST_WRITTEN_OUT)
    has_free_cases = any(gap.free_symbols - {term.variable} for gap in _switches(term.body, term.variable))
    if is_short and term.lower.is_Integer and (open_parts(term.body, inside) or has_free_cases):
        return chain.apply(
            reasons.write_out, sp.Add(*(instance(term, k) for k in range(term.lower, term.upper + 1)))
        )
    if open_parts(term.body, inside):  # the density of a ratio, say, may come out once a sign is known
        return contains(term.body, Density) and term.outer == (-sp.oo, sp.oo) and chain.apply(split_range, 0)
    if tests := _undecided(term.body, term.free_symbols, context):
        return distinguish(chain, tests[0])
    for gap in _switches(inside.normal(term.body), term.variable):
        for root in roots_of(gap, term.variable, inside):
            if isinstance(term, SumOver) and chain.apply(rules.single_term, root):
                return True
            if _is_partial_binomial(term, root, context):
                continue
            # A sum is cut before the root or after it, whichever settles the condition.
            points = [root, root - 1] if isinstance(term, SumOver) else {root} - set(term.outer)
            if any(chain.attempt(_cut, chain, point, gap) for point in points):
                return True
            ends = (ordered(term.lower, root), ordered(root, term.upper))
            unknown = [each for each in ends if not (context.holds(each) or context.holds(sp.Not(each)))]
            if unknown:
                return distinguish(chain, tidy_fact(unknown[0], context))
    return False


def _is_partial_binomial(term: SumOver | IntegralOver, root: sp.Expr, context: Context) -> bool:
    """Whether a cut would leave some of a row of binomial coefficients, which have no sum in closed form."""
    is_row = (
        isinstance(term, SumOver) and not is_infinite(term.upper) and not (term.upper - term.lower).is_Integer
    )
    has_coefficients = any(
        each.has(term.variable) for each in term.body.atoms(sp.binomial, sp.gamma, sp.factorial)
    )
    return is_row and has_coefficients and all(context.form(root - end).number is None for end in term.outer)


def _cut(chain: Chain, point: sp.Expr, gap: sp.Expr) -> bool:
    x = chain.term.variable
    if not chain.apply(split_range, point, assume=False):
        return False
    for piece in sp.Add.make_args(chain.term):
        inside = chain.context.inside(piece, 0)
        body = speller(piece, inside).term(piece.body)
        if gap in _switches(inside.normal(body), x):
            return False
        chain.apply(simplify, piece.with_body(body), at=piece)
    return work_out(chain)


def distinguish(chain: Chain, condition: sp.Rel) -> bool:
    """Work the term out where a condition holds and where it does not."""
    term, context, pending = chain.term, chain.context, chain.search.open_goals
    if sum(each.is_Relational for each in pending) >= MOST_CASES:
        return False
    at = pending.index(term) if term in pending else len(pending)
    pending[at : at + 1], goal = [condition], pending[at : at + 1]  # the same goal is new under a new fact
    try:
        yes = solved(chain, term, context.assuming(condition))
        no = yes and solved(chain, term, context.assuming(condition.negated))
    finally:
        pending[at : at + 1] = goal
    return no is not None and chain.apply(rules.by_cases, condition, yes, no)


def gather_cases(chain: Chain, depth: int = MOST_CASES) -> None:
    """Turn cases that are scattered through a result into one list of cases."""
    term = chain.term
    tests = _undecided(term, term.free_symbols, chain.context)
    if not tests or not depth or (depth == MOST_CASES and isinstance(term, sp.Piecewise)):
        return
    test = tidy_fact(tests[0], chain.context)
    sides = [chain.lemma(term, chain.context.assuming(each)) for each in (test, test.negated)]
    for side in sides:
        work_out(side)
        gather_cases(side, depth - 1)
        side.tidy()
    chain.apply(rules.by_cases, test, *sides)
