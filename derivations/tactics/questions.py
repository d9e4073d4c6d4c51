"""The two things that are asked of the engine: to find what a term is, and to prove a claim."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import sympy as sp

from derivations.algebra import Context, NoForm
from derivations.definedness import Undefined
from derivations.kernel.algebraic import arithmetic, definition, drop_constant, simplify, solve_equation
from derivations.kernel.lemmas import backwards
from derivations.laws import Law
from derivations.rules import Derivation, ReplayError, Theorem, inequalities, replay
from derivations.rules.cases import by_cases
from derivations.rules.densities import same_law
from derivations.tactics.calculus.cases import gather_cases
from derivations.tactics.calculus.equations import roots_of
from derivations.tactics.calculus.identities import by_identities
from derivations.tactics.chain import MOST_ATTEMPTS, Chain, OutOfEffort
from derivations.tactics.engine import Solver, open_parts, solved, work_out
from derivations.tactics.inequalities.comparing import compare, equal_by_cases
from derivations.tactics.inequalities.matrices import by_definiteness
from derivations.tactics.models.factors import by_factorisation
from derivations.tactics.models.layers import by_index_notation
from derivations.tactics.presentation.pretty import cost
from derivations.tactics.presentation.tidy import in_terms_of, speller, tidy
from derivations.tactics.probability.generic import by_name
from derivations.tactics.statistics.solving import by_given_equations
from derivations.terms import (
    SENSES,
    Claim,
    Conditional,
    Density,
    Divergence,
    Model,
    Probability,
    ProductOver,
    SumOver,
    contains,
    evaluated,
    indicator,
)

WORK_OF_A_PROOF = 20_000  # about three seconds, and twice what the longest proof in the tests takes
WORK_OF_AN_ANSWER = 60_000
# SymPy refuses to build some terms, in each of these ways. For a search that is a proof not found.
DEAD_ENDS = (ReplayError, ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError)


class NoClosedForm(Exception):
    """The search ended with something still open. `partial` shows how far it got.

    For an extremum, `slope` works out the derivative that must be zero there.
    """

    def __init__(
        self, partial: Derivation, open_parts: list[sp.Basic], slope: Derivation | None = None
    ) -> None:
        super().__init__("no closed form was found")
        self.partial, self.open_parts, self.slope = partial, open_parts, slope


def solve(
    term: sp.Basic, model: Model, deadline: float | None = None, preferred: Solver | None = None
) -> Theorem:
    """Derive a closed form. A side condition that the model does not give is listed as a hypothesis."""
    try:
        chain = Chain.begin(term, model, preferred=preferred)
    except Undefined:
        raise NoClosedForm(Derivation(model, term), [term]) from None
    chain.search.deadline, chain.search.work_left = deadline, WORK_OF_AN_ANSWER
    is_solved = False
    with suppress(OutOfEffort, NoForm):
        if not preferred:
            chain.apply(definition)
        if by_given_equations(chain):
            chain.search.preferred = None  # respelling under the equations would undo the solving
        if is_solved := work_out(chain) and chain.settle():  # the rest is spelling
            gather_cases(chain)
            chain.tidy()
            _with_own_names(chain)
            _with_support(chain)
            _with_removable_cases(chain)
    if is_solved:
        return replay(_with_fewest_hypotheses(chain.derivation()))
    raise NoClosedForm(chain.derivation(), open_parts(chain.term, chain.context), *chain.search.slopes[:1])


def _with_removable_cases(chain: Chain) -> None:
    """Where the answer needs t ≠ 0 and the question has a value at t = 0 too, give that as a case."""
    for fact in [
        each for each in chain.hypotheses if isinstance(each, sp.Ne) and not each.has(sp.Determinant)
    ]:
        others = [each for each in chain.hypotheses if each != fact]
        usual = replace(chain.derivation(), hypotheses=(), existence=())
        whole = chain.restarted(others)
        special = whole.lemma(chain.start, whole.context.assuming(fact.negated))
        is_found = work_out(special) and special.tidy() and not special.hypotheses
        is_found = is_found and contains(special.term, SumOver) <= contains(usual.result, SumOver)
        if is_found and whole.apply(by_cases, fact, usual, special, assume=False) and whole.settle():
            whole.apply(inequalities.by_cases["="], usual.result, [fact], assume=False)  # if it fits both
            chain.steps, chain.hypotheses, chain.existence = whole.steps, whole.hypotheses, whole.existence


def _with_own_names(chain: Chain) -> None:
    """An answer to a question about S = X + Y speaks of S, and not of X and Y."""
    context, model = chain.context, chain.context.model
    names = [x for x in chain.start.free_symbols if x.is_Symbol and model.meaning(x) is not None]
    names = sorted(filter(model.is_random, names), key=str)
    if names and model.is_random(chain.term):
        named = in_terms_of(chain.term, names, context, lambda term, here, _: speller(term, here).term(term))
        if named.free_symbols.isdisjoint(model.random) or cost(named) < cost(chain.term):
            chain.apply(simplify, named)


def _with_support(chain: Chain) -> None:
    """In p(θ | x) the model grants that x lies in its support. Where θ moves that, the answer must say so."""
    if not isinstance(start := chain.start, Density):
        return
    own, factors = [*start.values, *start.given], []
    for draw in chain.context.model.draws:
        if draw.whole in own and not (draw.law.support.integer or draw.law.support.rank):
            tests = (
                x
                for x in draw.law.support.conditions(draw.variable)
                if not (x.lts.is_number or x.gts.is_number)
            )
            if (inside := sp.And(*tests)) is not sp.true:
                factor = indicator(inside)
                for index, *ends in draw.ranges:
                    factor = ProductOver(factor, index, *ends)
                factors.append(factor)
    if factors:
        chain.apply(simplify, sp.Mul(chain.term, *factors))


def _with_fewest_hypotheses(derivation: Derivation) -> Derivation:
    context = Context.of(derivation.model)
    for fact in derivation.hypotheses if len(derivation.hypotheses) > 1 else ():
        others = tuple(each for each in derivation.hypotheses if each != fact)
        if context.assuming(*others).holds(fact):
            with suppress(ReplayError):
                replay(shorter := replace(derivation, hypotheses=others))
                derivation = shorter
    return derivation


def solve_for(unknown: sp.Symbol, equation: sp.Eq, model: Model) -> Theorem:
    """Derive the one value of `unknown` at which an equation holds. Its left side is worked out first."""
    chain = Chain.begin(unknown, model + Model.of(equation))
    if (side := solved(chain, equation.lhs)) is not None:
        for root in roots_of(side.result - equation.rhs, unknown, Context.of(model)):
            if chain.apply(solve_equation, equation, side, tidy(root, Context.of(model))):
                return replay(chain.derivation())
    raise NoClosedForm(chain.derivation(), [equation])


def prove(
    claim: Claim,
    model: Model,
    deadline: float | None = None,
    attempts: int = MOST_ATTEMPTS,
    may_assume: bool = False,
    preferred: Solver | None = None,
) -> Theorem | None:
    """A theorem that shows the claim, or None.

    Its conditions say that what the claim writes is defined, and only if it `may_assume` anything further.
    It gives up after a fixed amount of work, or after trying `attempts` rules.
    """
    with suppress(*DEAD_ENDS):
        return find_proof(claim, model, deadline, attempts, may_assume, preferred)
    return None


def find_proof(
    claim: Claim,
    model: Model,
    deadline: float | None = None,
    attempts: int = MOST_ATTEMPTS,
    may_assume: bool = False,
    preferred: Solver | None = None,
) -> Theorem | None:
    """`prove`, for tests that should see where a search breaks down."""
    wanted = tuple(evaluated(each) for each in (claim.lhs, claim.rhs) if isinstance(each, Law))
    model = model.with_events(claim.lhs, claim.rhs) if model.arbitrary else model
    limits = {"deadline": deadline, "most_attempts": attempts, "work_left": WORK_OF_A_PROOF}
    with suppress(OutOfEffort, NoForm, Undefined):
        left = Chain.begin(
            claim.lhs, model, may_assume, claim.rhs, wanted=wanted, preferred=preferred, **limits
        )
        right = left.lemma(claim.rhs)
        right.apply(arithmetic)
        is_joined = any(left.attempt(x, left, right, claim) for x in (by_factorisation, by_index_notation))
        if is_joined or _as_written(left, right, claim) or _worked_out(left, right, claim):
            theorem = replay(_with_fewest_hypotheses(left.derivation()))
            return theorem if theorem.shows(claim) else None
    return None


def _worked_out(left: Chain, right: Chain, claim: Claim) -> bool:
    for side in (left, right):
        work_out(side)
    if left.attempt(_is_joined, left, right, claim):
        return True
    left.apply(definition)
    return by_given_equations(left) and _is_joined(left, right, claim)


def _is_joined(left: Chain, right: Chain, claim: Claim) -> bool:
    is_granted = all(left.context.holds(fact) or left.assume(fact) for fact in right.hypotheses)
    usual, left.search.may_assume = left.search.may_assume, frozenset()  # or it might assume the claim itself
    try:
        is_joined = is_granted and join(left, right, claim)
    finally:
        left.search.may_assume = usual
    return is_joined and left.settle()


def _as_written(left: Chain, right: Chain, claim: Claim) -> bool:
    """A theorem about a variance or a divergence fits before that is worked out, and often not after."""
    if claim.relation not in SENSES or not contains(sp.Tuple(left.term, right.term), Conditional, Divergence):
        return False
    for side in (left, right):
        if not contains(side.term, Probability, Divergence) and open_parts(side.term, side.context):
            work_out(side)
    return left.attempt(_is_joined, left, right, claim)


def join(left: Chain, right: Chain, claim: Claim) -> bool:
    """Carry the left chain across to where the right one ends, and back along it."""
    if claim.relation == "=":
        is_joined = (
            by_name(left, right) or left.apply(simplify, right.term) or left.apply(same_law, right.term)
        )
        is_joined = is_joined or equal_by_cases(left, right) or by_identities(left, right)
    elif claim.relation == "propto":
        is_joined = left.apply(drop_constant, right.term, claim.variables)
    else:
        is_joined = by_definiteness(left, claim.relation, right.term)
        is_joined = is_joined or compare(left, right.term, claim.relation)
    return is_joined and (not right.steps or left.apply(backwards, right))
