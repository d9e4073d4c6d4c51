"""One problem of a sheet as an entry of a report. This runs in a worker."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from sympy import Expr

from derivations.results.catalogue import Part, Result
from derivations.rules import Derivation
from derivations.terms import is_matrix
from derivations.typeset import Detail, latex
from derivations.typeset.breaking import width
from derivations.typeset.notes import with_math
from derivations.typeset.passage import (
    conclusion,
    conditions,
    givens,
    needs,
    presuppositions,
    sentence,
    working,
)
from derivations.typeset.vetting import is_known_math
from lemmata.deciding import examine
from lemmata.deriving import answers
from lemmata.explaining import proofs_to_read
from lemmata.reading import Reading, ReadingError
from lemmata.sheets.sheet import Problem
from lemmata.stating import read
from lemmata.verdict import Status
from numeric.evidence.experiments import Comparison
from numeric.evidence.experiments.generic import compare_parts
from reports.entry import Entry, disagreement
from reports.figures.answers import figure_of
from reports.writeup import Writeup

_WIDEST_LABEL = 14  # ems


def posed(problem: Problem, reading: Reading | None = None) -> Entry:
    """The question, with its givens as they were read. It is unsolved until a solution replaces that."""
    formula, phrases = problem.formula.strip("$ "), [f"${each.strip('$ ')}$" for each in problem.given]
    if reading:
        sides = [side for claim in reading.claims for side in (claim.lhs, claim.rhs)]
        if not all(map(_is_printable, problem.given)):
            phrases = givens(reading.model, *(sides or [reading.term]))
        if not _is_printable(formula):
            subjects = reading.claims or [reading.term]
            formula = r", \quad ".join(latex(each, written=True) for each in subjects)
    task = f"{'show that' if problem.is_claim else 'find'} ${formula}$."
    setting = sentence("Given", phrases).removesuffix(".")
    question = f"{setting}, {task}" if setting else task[0].upper() + task[1:]
    return Entry(f"problem-{problem.number}", problem.title, problem.text, "unsolved", Writeup(question))


def _is_printable(typed: str) -> bool:
    """Whether TeX sets a formula as its author meant it. Unlike TeX, the reader takes bare words."""
    bare = re.sub(
        r"\\(text|math|operatorname|overset|stackrel|begin|end)\w*\*?\{[^{}]*\}|\\[A-Za-z]+", "", typed
    )
    return is_known_math(typed.strip("$ ")) and not re.search(r"[A-Za-z][a-z]{2}|[<>!]=|[~*]", bare)


def entries(problem: Problem, questions_only: bool, detail: Detail, seconds: float) -> Iterator[Entry]:
    """Ever fuller entries, in case the worker is killed before the next."""
    try:
        reading = read(problem.formula, problem.given, is_query=not problem.is_claim)
    except ReadingError as error:
        place = problem.given.index(error.text) if error.text in problem.given else None
        yield replace(posed(problem), status="unreadable", remark=with_math(error.reason), faulty_given=place)
        return
    entry = posed(problem, reading)
    if questions_only:
        yield replace(entry, status="posed")
        return
    yield entry
    solve = _verified if problem.is_claim else _derived
    entry, derivation = solve(entry, problem, detail, seconds / 2)
    yield entry
    if derivation is not None:
        comparisons = _compared(derivation, problem)
        if doubts := [disagreement(each) for each in comparisons if not each.agrees]:
            yield replace(posed(problem, reading), remark=doubts[0])
            return
        yield (entry := replace(entry, comparisons=comparisons))
        yield replace(entry, picture=figure_of(derivation))


def _compared(derivation: Derivation, problem: Problem) -> tuple[Comparison, ...]:
    """A number goes by the name that the question gives it."""
    rows = compare_parts(Result("answer", "", "", "", lambda: iter([Part("answer", "", derivation)])))
    if not isinstance(derivation.result, Expr) or is_matrix(derivation.result):
        return tuple(rows)
    asked = latex(derivation.start) if problem.is_claim else problem.formula.strip("$ ")
    label = f"${asked}$" if is_known_math(asked) and width(asked) <= _WIDEST_LABEL else "the quantity"
    return tuple(replace(each, quantity=label) for each in rows)


def _written(entry: Entry, proofs: list[Derivation], detail: Detail) -> Writeup:
    return replace(
        entry.writeup,
        blocks=[x for each in proofs for x in (*working(each, detail), conditions(each)) if x],
        theorems=tuple(dict.fromkeys(name for each in proofs for name in each.theorems)),
        conditions=tuple(dict.fromkeys(phrase for each in proofs for phrase in needs(each))),
        presupposed=" ".join(dict.fromkeys(map(presuppositions, proofs))),
    )


def _derived(
    entry: Entry, problem: Problem, detail: Detail, seconds: float
) -> tuple[Entry, Derivation | None]:
    *_, answer = answers(problem.formula, problem.given, seconds)
    if not (answer and (derivation := answer.derivation)):
        return replace(entry, remark=answer.reason), None
    writeup = replace(
        _written(entry, [derivation], detail), conclusions=[conclusion(derivation, answer.asked)]
    )
    return replace(
        entry, status="proved", writeup=writeup, notes=tuple(map(with_math, answer.notes))
    ), derivation


def _verified(
    entry: Entry, problem: Problem, detail: Detail, seconds: float
) -> tuple[Entry, Derivation | None]:
    *_, verdict = examine(problem.formula, problem.given, seconds)
    entry = replace(entry, notes=tuple(map(with_math, (*verdict.notes, *verdict.guesses))))
    if verdict.status in (Status.UNDECIDED, Status.UNREADABLE):
        return replace(entry, remark=verdict.reason), None
    proofs = (
        proofs_to_read(problem.formula, problem.given, seconds) if verdict.status == Status.PROVED else []
    )
    if not proofs:
        opening = "No proof was found, but the numbers agree" if verdict else "This does not hold as stated"
        remark = f"{opening}: {verdict.reason}"
        return replace(entry, status="supported" if verdict else str(verdict.status), remark=remark), None
    writeup = _written(entry, proofs, detail)
    return replace(entry, status="proved", writeup=writeup), proofs[0] if len(proofs) == 1 else None
