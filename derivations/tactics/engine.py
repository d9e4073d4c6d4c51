"""The loop that works a term out, from the inside, with whichever tactics are registered for its parts."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.algebraic import definition
from derivations.rules import Derivation
from derivations.rules.transforms import quantile_of
from derivations.tactics.chain import Chain, Search
from derivations.terms import (
    At,
    Call,
    Conditional,
    CrossEntropy,
    DensityOf,
    Deriv,
    Divergence,
    ExpectUnder,
    IntegralOver,
    LimitOf,
    Optimum,
    Probability,
    SumOver,
    children,
    is_infinite,
    subterms,
)
from derivations.terms.asymptotics import Asymptotic
from derivations.terms.distributions import Mass
from derivations.theories.dependence import is_drawn

Rewrite = Callable[[Chain, Any, Context], bool]
Solver = Callable[[Chain], bool]

REWRITES: list[tuple[Any, Rewrite]] = []
SOLVERS: list[tuple[Any, Solver]] = []
DEEPEST = 14
MOST_ROUNDS = 200


def rewrites(kind: Any) -> Callable[[Any], Any]:
    """Register `tactic(chain, subterm, its context)`: a step that always helps, taken in place."""
    return partial(_register, REWRITES, kind)


def solves(kind: Any) -> Callable[[Any], Any]:
    """Register `tactic(chain)`: an attack on the chain's whole term, kept only if a closed form follows."""
    return partial(_register, SOLVERS, kind)


def _register(tactics: list[Any], kind: Any, tactic: Any) -> Any:
    tactics.append((kind, tactic))
    _tactics_for.cache_clear()
    return tactic


@cache
def _tactics_for(head: Any) -> list[list[Any]]:
    """The rewrites and the solvers for one class of term."""
    return [[tactic for kind, tactic in each if issubclass(head, kind)] for each in (REWRITES, SOLVERS)]


def sites(term: sp.Basic, context: Context) -> Iterator[tuple[Any, Context]]:
    """Every subterm with its context, innermost first."""
    # A quantile is found from how it is written, so its probability is left as it stands.
    # So is a mass, from its factors.
    for position, part in enumerate(() if quantile_of(term) or isinstance(term, Mass) else children(term)):
        if children(part) or context.model.definitions:
            yield from sites(part, context.inside(term, position))
    yield term, context


def is_open(term: Any, context: Context) -> bool:
    """Whether a term still asks a question. One about arbitrary variables or functions does not."""
    if isinstance(term, Conditional):
        return is_drawn(term, context.model)
    if isinstance(term, Mass):
        return not term.is_a_factor
    is_series = isinstance(term, SumOver) and any(map(is_infinite, term.outer))
    if is_series or isinstance(term, Deriv | At | IntegralOver | ExpectUnder):
        arbitrary = (each for each in subterms(term) if isinstance(each, Call | Mass))
        return all(context.model.meaning(each) is not None for each in arbitrary)
    return isinstance(term, LimitOf | Optimum | DensityOf | Divergence | CrossEntropy)


def open_parts(term: sp.Basic, context: Context) -> list[sp.Basic]:
    return [each for each in subterms(context.model.unfold(term)) if is_open(each, context)]


def work_out(chain: Chain) -> bool:
    """Apply tactics until none helps. True if nothing is left open."""
    stuck: set[sp.Basic] = set()
    for _ in range(MOST_ROUNDS):
        preferred = chain.search.preferred
        if not (preferred and preferred(chain) or _rewrite(chain) or _solve(chain, stuck)):
            break
    return not open_parts(chain.term, chain.context)


def _rewrite(chain: Chain) -> bool:
    before = chain.term
    # A limit theorem fits the body as it is written, and not once it is worked on.
    is_limit = (
        isinstance(before, Asymptotic) or isinstance(before, LimitOf) and isinstance(before.body, Probability)
    )
    for term, context in itertools.chain([(before, chain.context)] * is_limit, sites(before, chain.context)):
        if _must_unfold(term, context) or context.conceals(term):
            names = (each for each in subterms(term) if context.model.meaning(each) is not None)
            if isinstance(term, Deriv) or hasattr(term, "bound"):
                moving = getattr(term, "bound", (term.variable,))
                names = (each for each in names if context.depends(context.model.meaning(each), *moving))
            if any(chain.apply(definition, at=each) for each in names):
                return True
        for tactic in _tactics_for(term.__class__)[0]:
            if chain.attempt(tactic, chain, term, context) and chain.term != before:
                return True
    return False


def _must_unfold(term: sp.Basic, context: Context) -> bool:
    return context.model.meaning(term) is not None and bool(open_parts(term, context))


def _solve(chain: Chain, stuck: set[sp.Basic]) -> bool:
    """Solve all the innermost goals, then cite each."""
    goals: dict[sp.Basic, Context] = {}
    for term, context in sites(chain.term, chain.context):
        is_goal = term not in stuck and _tactics_for(term.__class__)[1]
        if is_goal and not any(part in goals for part in subterms(term)):
            goals[term] = context
    if list(goals) == [chain.term]:
        return solve_here(chain) and chain.tidy() or _give_up(chain.term, stuck)
    lemmas = {term: solved(chain, term, context) for term, context in goals.items()}
    stuck.update(term for term, lemma in lemmas.items() if lemma is None or not chain.cite(lemma))
    return bool(goals)


def _give_up(term: sp.Basic, stuck: set[sp.Basic]) -> bool:
    stuck.add(term)
    return False


def solve_here(chain: Chain) -> bool:
    """Try each solver on the chain's whole term."""
    goal, pending = chain.term, chain.search.open_goals
    if goal in pending or len(pending) >= DEEPEST:
        return False

    def closes(tactic: Solver) -> bool:
        return tactic(chain) and chain.term != goal and work_out(chain)

    pending.append(goal)
    try:
        return any(chain.attempt(closes, tactic) for tactic in _tactics_for(goal.__class__)[1])
    finally:
        pending.pop()


def solved(chain: Chain, term: sp.Basic, context: Context | None = None) -> Derivation | None:
    """A lemma that takes `term` to a closed form, if one is found."""
    side = chain.lemma(term, context)
    key = (term, side.context.facts, chain.search.may_assume, chain.search.preferred)
    known = chain.search.solved
    if key not in known:
        is_done = work_out(side) and side.steps and side.tidy()
        known[key] = side.derivation() if is_done else None
    return known[key]


Search.solver = solved


def solved_assuming(
    chain: Chain, term: sp.Basic, context: Context, variables: set[sp.Basic]
) -> Derivation | None:
    """A lemma that may also take as hypotheses what it needs of these variables."""
    search, usual = chain.search, chain.search.may_assume
    search.may_assume = usual | variables
    try:
        return solved(chain, term, context)
    finally:
        search.may_assume = usual
