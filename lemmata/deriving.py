"""From a question to a checked answer. This runs in a worker."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.algebra import Context
from derivations.laws import Law, Written
from derivations.rules import Derivation, Need, ReplayError, Theorem, replay
from derivations.rules.theorems.samples import ranked
from derivations.tactics import NoClosedForm, solve
from derivations.tactics.exposition import explain
from derivations.typeset.vetting import is_known_math
from lemmata.answer import Answer
from lemmata.diagnosis.conditions import assess
from lemmata.diagnosis.rivals import answer_doubt
from lemmata.reading import Reading, ReadingError
from lemmata.stating import Unsuitable, read
from lemmata.verdict import Status
from numeric.evidence import Cause, Effort, judge


def answers(query: Any, givens: tuple[Any, ...], seconds: float) -> Iterator[Answer]:
    deadline = time.monotonic() + 0.9 * seconds
    try:
        reading = read(query, givens, is_query=True)
    except (ReadingError, Unsuitable) as error:
        reason, caret = (error.reason, error.caret()) if isinstance(error, ReadingError) else (str(error), "")
        yield Answer(Status.UNREADABLE, reason, caret=caret)
        return
    notes = (*reading.conventions, *reading.guesses, *reading.ambiguities, *reading.doubts)
    for answer in _as_read(query, reading, deadline):
        if answer and answer.derivation and (doubt := _doubt(reading, answer.derivation, deadline)):
            answer = Answer(Status.UNDECIDED, doubt)
        yield replace(answer, notes=notes)


def _doubt(reading: Reading, derivation: Derivation, deadline: float) -> str:
    if not derivation.steps or derivation.result == reading.term:
        return "there is nothing to derive: the givens say no more of it than the question does"
    return answer_doubt(reading, derivation.claim, deadline)


def _as_read(query: Any, reading: Reading, deadline: float) -> Iterator[Answer]:
    term: Any = reading.term
    asked = query.strip("$ ") if isinstance(query, str) and is_known_math(query.strip("$ ")) else ""
    if (question := question_in(term, reading.model)) != term:
        named = checked_answer(question, reading.model, deadline, explain)
        law = named.derivation and named.derivation.result
        if named.status == Status.PROVED and isinstance(law, Law) and not isinstance(law, Written):
            yield named
            return
    if (density := at_a_point(term, reading.model)) != term:
        term, asked = density, ""
    yield (answer := replace(checked_answer(term, reading.model, deadline, explain), asked=asked))
    if not answer and isinstance(term, t.ArgOptimum):
        yield replace(answer, slopes=_slopes(term, reading.model, deadline))


def question_in(term: Any, model: t.Model) -> Any:
    """The term, or the law if it is p(X | ...) or p(U) of a defined variable, which a name answers best."""
    is_own = isinstance(term, t.Density) and term.variables == term.values and len(term.values) == 1
    if is_own and (term.given or model.meaning(term.values[0]) is not None or ranked(term.values[0])):
        return t.LawOf(term.variables[0], given=term.given)
    return term


def at_a_point(term: Any, model: t.Model) -> Any:
    """The density of S = X + Y at a point s. At S itself it would be a formula in X and Y."""
    if not isinstance(term, t.Density) or term.variables != term.values or not term.single:
        return term
    name = term.values[0]
    if ranked(name):
        return t.Density(name, Context.of(model).fresh("x", term, spare="y u v"), term.given)
    if (
        not name.is_Symbol
        or (meaning := model.meaning(name)) is None
        or len(model.mentions(meaning) & model.random) < 2
    ):
        return term
    point = Context.of(model).fresh(name.name.lower(), term, spare="s u v")
    return t.Density(name, point, term.given)


def _slopes(optimum: Any, model: t.Model, deadline: float) -> tuple[Derivation, ...]:
    """The objective's derivatives, or its logarithm's if it is a likelihood."""
    is_likelihood = isinstance(optimum.body, t.Density | t.ProductOver)
    objective = sp.log(optimum.body) if is_likelihood else optimum.body
    found = (checked_answer(t.Deriv(objective, each), model, deadline) for each in optimum.bound)
    return tuple(answer.derivation for answer in found if answer and answer.derivation)


def checked_answer(term: Any, model: t.Model, deadline: float, search: Any = solve) -> Answer:
    """A closed form that replays and that the judge does not object to, or the reason why there is none."""
    try:
        derivation = search(term, model, deadline)
    except NoClosedForm as failure:
        reason = "the time limit was reached" if time.monotonic() > deadline else str(failure)
        with suppress(ReplayError):
            replay(failure.partial)
            return Answer(Status.UNDECIDED, reason, failure.partial)
        return Answer(Status.UNDECIDED, reason)
    except OverflowError as error:
        return Answer(Status.UNDECIDED, str(error))
    except ReplayError as error:
        return _faulty(str(error))
    assumed = derivation.model + t.Model.of(*derivation.hypotheses, *_ranges(derivation))
    evidence = judge(derivation.claim, assumed, effort=Effort.QUICK, deadline=deadline)
    if evidence.status == "undecided":
        evidence = judge(derivation.claim, assumed, deadline=deadline)
    if evidence.status == "refuted":
        return _faulty("the judge rejects the formula that was derived")
    if evidence.vetoes_proof:
        return Answer(Status.UNDECIDED, evidence.reason)
    if any(gap.cause is Cause.SUPPORT for gap in evidence.gaps):
        # The prover takes a drawn value to lie in its support, but a likelihood is wanted for every θ.
        found = assess(derivation.claim, assumed, evidence, deadline)
        if not found.facts:
            return Answer(Status.UNDECIDED, "the formula that was derived holds only on a density's support")
        derivation = replay(replace(derivation, hypotheses=(*derivation.hypotheses, *found.facts)))
    check = "as a check," if evidence.status == "supported" else "not confirmed by numbers:"
    return Answer(Status.PROVED, f"every step follows by a rule; {check} {evidence.reason}", derivation)


def _ranges(theorem: Theorem) -> list[sp.Basic]:
    """What the question presupposes of its plain numbers, such as that the end of a sum is whole."""
    facts = (each.fact for each in theorem.conditions if each.kind is Need.DOMAIN)
    return [x for x in facts if isinstance(x, t.Whole | t.Order) and not theorem.model.is_random(x)]


def _faulty(problem: str) -> Answer:
    reason = f"internal error: {problem}"
    return Answer(Status.UNDECIDED, reason, faults=(reason,))
