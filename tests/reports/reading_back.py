"""Reads each printed line of a solution as a user's claim, and has the judge try it.

`python -m tests.reports.reading_back` does so for every exercise, and the tests for a sample.
"""

import re
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

from sympy import MatrixSymbol, Tuple

from derivations.tactics import NoClosedForm
from derivations.tactics.exposition import explain
from derivations.terms import Conditional, Defined, contains
from derivations.typeset import latex
from derivations.typeset.lines import chains, lines
from derivations.typeset.passage import abbreviations, formulas
from lemmata.deriving import at_a_point, question_in
from lemmata.reading import ReadingError, read_claim, read_query
from numeric.evidence import Effort, judge

_ROWS = Path(__file__).with_name("exercises.txt").read_text("utf-8").splitlines()
EXERCISES = [(query, tuple(given)) for query, *given in (row.split(" | ") for row in _ROWS[1:])]


def solution(query, given):
    reading = read_query(query, given)
    with suppress(NoClosedForm):
        return explain(question_in(reading.term, reading.model), reading.model)
    return explain(at_a_point(reading.term, reading.model), reading.model)


def printed_claims(derivation):
    """Each line against the one above it, with the givens that the page has added by then."""
    shown = lines(derivation)
    added = [
        math
        for each in (*abbreviations(derivation, shown), *formulas(_plain_conditions(derivation)))
        for math in _maths(each)
    ]
    matrices = derivation.model.unfold(
        Tuple(derivation.start, *(x.law for x in derivation.model.draws))
    ).atoms(MatrixSymbol) - {x.name for x in derivation.model.definitions}
    added += [
        rf"{latex(x)} \in \mathbb{{R}}^{{{latex(x.rows)} \times {latex(x.cols)}}}"
        for x in matrices
        if x.cols != 1
    ]
    for chain in chains(shown):
        name, is_definition, before = chain[0].left.rpartition(" := ")
        if is_definition or chain[0].relation == ":=":
            added.append(f"{name or before} = {before if is_definition else chain[0].right}")
        where = re.findall(r"(?:^|; )(?:for|if) \$(.*?)\$", chain[0].reason)
        for line in chain:
            if line.relation != ":=":
                left = chain[0].left if line.relation in (r"\sim", r"\propto") else before
                yield f"{left} {line.relation} {line.right}", (*added, *where)
            before = line.right


def _plain_conditions(derivation):
    """With the signs and whole numbers that the reading of the question took for granted."""
    taken = (fact for fact in derivation.model.facts if fact.args[:1] and fact.args[0].is_Symbol)
    facts = (*taken, *(each.fact for each in derivation.conditions))
    return [fact for fact in facts if not contains(fact, Conditional, Defined)]


def _maths(phrase):
    maths = phrase.split("$")[1::2]
    return [*maths, rf"{maths[0].split()[0]} \in \mathbb{{Z}}"] if phrase.startswith("an integer") else maths


def status_of(claim, given):
    try:
        reading = read_claim(claim, given)
    except ReadingError:
        return "unreadable"
    statuses = {judge(each, reading.model, effort=Effort.QUICK).status for each in reading.claims}
    return min(statuses, key=["refuted", "undecided", "supported"].index)


def read_back(query, given):
    claims = printed_claims(solution(query, given))
    return [(status_of(claim, (*given, *added)), claim) for claim, added in claims]


if __name__ == "__main__":
    counts = Counter()
    for exercise in EXERCISES[slice(*map(int, sys.argv[1:]))] if sys.argv[1:] else EXERCISES:
        for status, claim in read_back(*exercise):
            counts[status] += 1
            if status != "supported":
                print(f"{status}: {claim}", flush=True)
    print(dict(counts))
    sys.exit(bool(counts["refuted"]))
