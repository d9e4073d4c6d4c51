"""A derivation under construction."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar

import sympy as sp
from sympy.core.sympify import _sympify as strict_sympify

from derivations.algebra import Context, NoForm, Unmet
from derivations.definedness import Site, Undefined, is_existence, sufficient
from derivations.kernel.algebraic import arithmetic, simplify
from derivations.kernel.conditions import begin
from derivations.kernel.derivation import open_limits, worked_out_by
from derivations.kernel.lemmas import by_lemma
from derivations.laws import Law
from derivations.rules import Derivation, ReplayError, Rule, Step, take_step
from derivations.tactics.presentation.tidy import tidy, tidy_fact
from derivations.tactics.reasons import expand
from derivations.terms import (
    Defined,
    DensityOf,
    Model,
    PositiveDefinite,
    PositiveSemidefinite,
    Whole,
    evaluated,
)

MOST_ATTEMPTS = 4000
WORK_OF_A_RULE = 4  # in the units of `Context.spend`


class OutOfEffort(Exception):
    """The search has done as much work as it may, or its time is up."""


@dataclass
class Search:
    """What all the chains of one question share."""

    may_assume: frozenset[sp.Basic] = frozenset()  # a side condition on these variables becomes a hypothesis
    deadline: float | None = None  # on time.monotonic()
    wanted: tuple[Any, ...] = ()  # the laws that a claim names, which are the first to try
    preferred: Callable[[Chain], bool] | None = None  # steps that a reader would expect, tried first
    most_attempts: int = MOST_ATTEMPTS
    attempts: int = 0
    work_left: float = math.inf  # counted, not timed, so that the outcome does not depend on the machine
    open_goals: list[sp.Basic] = field(default_factory=list)
    doubted: list[sp.Basic] = field(default_factory=list)  # limits whose existence is being looked into
    slopes: list[Derivation] = field(default_factory=list)  # derivatives whose root was not found
    tidied: set[Any] = field(default_factory=set)
    solved: dict[Any, Derivation | None] = field(default_factory=dict)

    solver: ClassVar[Callable[..., Derivation | None]]  # the engine sets this: it works a term out as a lemma

    def spend(self, work: int) -> None:
        self.work_left -= work
        is_late = self.deadline is not None and time.monotonic() > self.deadline
        if self.work_left < 0 or self.attempts > self.most_attempts or is_late:
            raise OutOfEffort


class Chain:
    """Tactics propose steps to a chain, and it keeps those that the rules accept."""

    def __init__(self, start: sp.Basic, context: Context, search: Search) -> None:
        self.start, self.search, self._outer = start, search, context
        self.steps: list[Step] = []
        self.hypotheses: list[sp.Basic] = []
        self._taken: list[Step] = []  # the steps that were checked here, and not spliced in
        self.goal: sp.Basic | None = None
        self.existence: tuple[Derivation, ...] = ()  # lemmas that work out limits, for any step to draw on

    @classmethod
    def begin(
        cls, start: sp.Basic, model: Model, assumes: bool = True, goal: sp.Basic | None = None, **options: Any
    ) -> Chain:
        """A chain about a model. If it `assumes`, a side condition that is not given becomes a hypothesis."""
        search = Search(
            Context.of(model).variables | start.free_symbols if assumes else frozenset(), **options
        )
        chain = cls(start, begin(model, (start,) if goal is None else (start, goal), search.spend), search)
        chain.goal = goal
        if evaluated(start) != start:
            chain.apply(arithmetic)
        return chain

    @property
    def term(self) -> Any:
        return self.steps[-1].after if self.steps else self.start

    @property
    def context(self) -> Context:
        return self._outer.assuming(*self.hypotheses)

    def derivation(self) -> Derivation:
        steps, hypotheses = tuple(self.steps), tuple(self.hypotheses)
        made = Derivation(self._outer.model, self.start, steps, hypotheses, self.goal, self.existence)
        if not hypotheses and self._taken == self.steps:  # so citing it here need not check it again
            self._outer.followed[id(made)] = made
        return made

    def lemma(self, start: sp.Basic, context: Context | None = None) -> Chain:
        """A side chain, in the context of the place where it will be used."""
        return Chain(start, context or self.context, self.search)

    def restarted(self, hypotheses: list[sp.Basic]) -> Chain:
        """A chain from the same start, with no steps yet."""
        chain = Chain(self.start, self._outer, self.search)
        chain.hypotheses += hypotheses
        return chain

    def apply(self, rule: Rule, *witness: Any, at: sp.Basic | None = None, assume: bool = True) -> bool:
        """Try a rule on the whole term, or wherever `at` occurs. Nothing changes if it fails."""
        witness, target = tuple(map(_as_witness, witness)), self.term if at is None else at

        def take(existence: tuple[Derivation, ...]) -> bool:
            step = take_step(rule, self.term, target, witness, self.context, existence)
            if step is not None and step.after != step.before:
                self.steps.append(step)
                self._taken.append(step)
            return step is not None

        # A neater spelling is not worth a hypothesis, though an expansion that the work waits on is.
        may_restrict = rule.name != simplify.name or rule is expand
        return self.attempt(self._meeting_demands, take, assume, may_restrict)

    def settle(self) -> bool:
        """Show that the limits left in the term exist, and with them those that the chain began with."""

        def check(existence: tuple[Derivation, ...]) -> bool:
            site = Site(self.context, worked_out=worked_out_by(existence))
            site.require(open_limits(self.derivation(), self.context))
            self.existence = existence
            return True

        return self.attempt(self._meeting_demands, check, True, False)

    def _meeting_demands(self, action: Callable[[Any], bool], assume: bool, may_restrict: bool) -> bool:
        """Try again while the kernel asks for what can be had: a limit worked out, or a hypothesis."""
        existence = self.existence
        while True:
            self.search.attempts += 1
            self.search.spend(WORK_OF_A_RULE)
            try:
                return action(existence)
            except Unmet as unmet:
                fact, context = unmet.fact, unmet.context
                if is_existence(fact):
                    if (lemma := self._value_of(fact.subject, context)) is None or lemma in existence:
                        return False
                    existence += (lemma,)
                    continue
                is_allowed = (
                    assume and self.search.may_assume and (may_restrict or not isinstance(unmet, Undefined))
                )
                if not (is_allowed and self.assume(tidy_fact(_plain(fact, context), context))):
                    return False
            except ReplayError:  # a lemma that does not hold in this place
                return False

    def _value_of(self, term: sp.Basic, context: Context) -> Derivation | None:
        if term in self.search.open_goals or term in self.search.doubted:
            return None
        self.search.doubted.append(term)
        try:
            return Search.solver(self, term, context)
        finally:
            self.search.doubted.pop()

    def attempt(self, action: Callable[..., Any], *arguments: Any) -> bool:
        """Run an action, and undo all that it did unless it reports success."""
        steps, hypotheses = len(self.steps), len(self.hypotheses)
        try:
            if action(*arguments):
                return True
        except (NoForm, Unmet):
            pass
        del self.steps[steps:], self._taken[steps:], self.hypotheses[hypotheses:]
        return False

    def assume(self, fact: sp.Basic) -> bool:
        context, allowed = self.context, self.search.may_assume
        if not fact.free_symbols or not fact.free_symbols <= allowed or context.holds(fact):
            return False
        if isinstance(fact, sp.Eq | Defined) or (
            fact.is_Relational and not fact.lhs.is_Matrix and context.holds(fact.negated)
        ):
            return False
        if isinstance(fact, Whole) and not fact.subject.is_polynomial():  # true only by accident
            return False
        if isinstance(fact, PositiveDefinite) and context.holds(PositiveSemidefinite(-fact.subject)):
            return False
        neat = tidy_fact(fact, context)
        if neat in self.hypotheses:
            return False
        self.hypotheses.append(neat)
        return True

    def cite(self, lemma: Derivation) -> bool:
        """Use a finished derivation wherever its start occurs."""
        return self.apply(by_lemma, lemma, at=lemma.start)

    def tidy(self, rule: Rule = simplify) -> bool:
        """Respell the term, giving the reader this rule's reason."""
        if (self.term, self.context.facts) not in self.search.tidied:
            self.attempt(lambda: self.apply(rule, tidy(self.term, self.context, without=[self.start])))
            self.keep_spelling()
        return True

    def keep_spelling(self) -> None:
        self.search.tidied.add((self.term, self.context.facts))


def _plain(fact: sp.Basic, context: Context) -> sp.Basic:
    """A need as a hypothesis that a reader can check."""
    fact = sufficient(fact, context)
    if isinstance(fact, Defined) and isinstance(fact.subject, sp.gamma):
        return sp.Gt(fact.subject.args[0], 0, evaluate=False)
    for law in (each.law for each in fact.atoms(DensityOf) if isinstance(each.law, Law)):
        pairs = zip(law.parameters.values(), law.args, strict=True)  # on their edge a mass may be zero
        inner = (each for domain, value in pairs for each in domain.interior.conditions(value))
        return next((each for each in inner if not context.holds(each)), fact)
    return fact


def _as_witness(value: Any) -> Any:
    if isinstance(value, Chain):
        return value.derivation()
    if isinstance(value, tuple | list):
        return sp.Tuple(*map(_as_witness, value))
    return value if isinstance(value, Derivation) else strict_sympify(value)
