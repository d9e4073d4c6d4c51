"""A derivation under construction."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import sympy as sp
from sympy.core.sympify import _sympify as strict_sympify

from derivations.algebra import Context, NoForm, Unmet
from derivations.kernel.algebraic import arithmetic, simplify
from derivations.kernel.lemmas import by_lemma
from derivations.rules import Derivation, ReplayError, Rule, Step, take_step
from derivations.tactics.tidy import tidy, tidy_fact
from derivations.terms import Model, PositiveDefinite, PositiveSemidefinite, Whole, evaluated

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
    preferred: Callable[[Chain], bool] | None = None  # steps that a reader expects, tried before all others
    most_attempts: int = MOST_ATTEMPTS
    attempts: int = 0
    work_left: float = math.inf  # counted, not timed, so that the outcome does not depend on the machine
    open_goals: list[sp.Basic] = field(default_factory=list)
    slopes: list[Derivation] = field(default_factory=list)  # derivatives whose root was not found
    tidied: set[Any] = field(default_factory=set)
    solved: dict[Any, Derivation | None] = field(default_factory=dict)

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

    @classmethod
    def begin(cls, start: sp.Basic, model: Model, assumes: bool = True, **options: Any) -> Chain:
        """A chain about a model. If it `assumes`, a side condition that is not given becomes a hypothesis."""
        context = Context.of(model)
        variables = context.variables | start.free_symbols if assumes else frozenset()
        chain = cls(start, context, Search(variables, **options))
        context.spend = chain.search.spend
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
        return Derivation(self._outer.model, self.start, tuple(self.steps), tuple(self.hypotheses))

    def lemma(self, start: sp.Basic, context: Context | None = None) -> Chain:
        """A side chain, in the context of the place where it will be used."""
        return Chain(start, context or self.context, self.search)

    def apply(self, rule: Rule, *witness: Any, at: sp.Basic | None = None, assume: bool = True) -> bool:
        """Try a rule on the whole term, or wherever `at` occurs. Nothing changes if it fails."""
        witness = tuple(map(_as_witness, witness))

        def attempt() -> bool:
            while True:
                self.search.attempts += 1
                self.search.spend(WORK_OF_A_RULE)
                try:
                    step = take_step(rule, self.term, self.term if at is None else at, witness, self.context)
                except Unmet as unmet:
                    if (
                        assume
                        and self.search.may_assume
                        and self.assume(tidy_fact(unmet.fact, unmet.context))
                    ):
                        continue
                    return False
                except ReplayError:  # a lemma that does not hold in this place
                    return False
                if step is not None and step.after != step.before:
                    self.steps.append(step)
                return step is not None

        return self.attempt(attempt)

    def attempt(self, action: Callable[..., Any], *arguments: Any) -> bool:
        """Run an action, and undo all that it did unless it reports success."""
        steps, hypotheses = len(self.steps), len(self.hypotheses)
        try:
            if action(*arguments):
                return True
        except (NoForm, Unmet):
            pass
        del self.steps[steps:], self.hypotheses[hypotheses:]
        return False

    def assume(self, fact: sp.Basic) -> bool:
        context, allowed = self.context, self.search.may_assume
        if not fact.free_symbols or not fact.free_symbols <= allowed or context.holds(fact):
            return False
        if isinstance(fact, sp.Eq) or (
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


def _as_witness(value: Any) -> Any:
    if isinstance(value, Chain):
        return value.derivation()
    if isinstance(value, tuple | list):
        return sp.Tuple(*map(_as_witness, value))
    return value if isinstance(value, Derivation) else strict_sympify(value)
