"""Arithmetic: authors write = before a rounded number, and go on to compute with it."""

from __future__ import annotations

from lemmata.diagnosis.formal import Bench
from lemmata.documents.findings import Outcome
from lemmata.documents.steps.cases import Case
from lemmata.documents.steps.formal import FormalCase
from lemmata.syntax import tree as t
from lemmata.syntax import trees
from lemmata.syntax.templates import replaced

_CLOSE = 0.05  # the relative gap that roundings may build up out of sight


def has_decimals(case: Case) -> bool:
    said = (*case.step.pair, *(each.tree for each in case.givens if each.kind != "condition"))
    return any(
        isinstance(x, t.Number) and "." in x.text or t.is_a(x, t.Postfix, "%")
        for tree in said
        for x in t.walk(tree)
    )


def is_arithmetic(case: Case) -> bool:
    return (
        isinstance(case, FormalCase)
        and case.is_exact
        and all(x.text in ("e", "pi") for x in case.bench.survey.variables)
    )


def rounded(case: Case) -> Outcome | None:
    """What is said of a step that fails, if rounding may be why."""
    values = _values(case)
    if values is None:
        return Outcome("undecided", "it has decimals, which may be rounded") if has_decimals(case) else None
    (left, right), stated = values, trees.bare(case.step.pair[1])
    gap = abs(left - right)
    if gap < _last_digit(stated) * (
        1 if "." in t.label(stated) else 0.5 * (abs(right) >= 10 and left != round(left))
    ):
        return case.outcome("supported", "it holds to the digits shown")
    if (
        isinstance(case, FormalCase)
        and has_decimals(case)
        and gap <= _play(case.pair[0]) + _play(case.pair[1])
    ):
        return case.outcome("conditional", "it holds if its decimals are rounded")
    if gap <= _CLOSE * max(abs(left), abs(right)) and (
        has_decimals(case) or left != round(left) and isinstance(stated, t.Number)
    ):
        return Outcome("undecided", "its sides are close, and its numbers may be rounded")
    return None


def _values(case: Case) -> tuple[float, float] | None:
    if isinstance(case, FormalCase):
        left, right = (
            (case.bench.values(side)[0] for side in case.pair) if is_arithmetic(case) else (None, None)
        )
        return (left, right) if isinstance(left, float) and isinstance(right, float) else None
    example = has_decimals(case) and case.counterexample()
    try:
        return (
            (_number(example["left"]), _number(example["right"]))
            if example and not example["values"]
            else None
        )
    except (TypeError, ValueError):
        return None


def _number(text: str) -> float:
    above, _, below = text.replace("−", "-").rstrip("…").partition("/")
    return float(above) / float(below or 1)


def _last_digit(node: t.Node) -> float:
    """The unit of the last digit of a number that stands alone."""
    if isinstance(node, t.Unary | t.Postfix):
        return _last_digit(node.args[0]) / (100 if node.text == "%" else 1)
    return (
        10.0 ** -len(node.text.partition(".")[2])
        if isinstance(node, t.Number) and "e" not in node.text
        else 0.0
    )


def _play(side: t.Node) -> float:
    """How far a side moves if each decimal of two or more figures moves by half of its last digit."""
    bench = Bench((side, side))
    numbers = {
        x
        for x in t.walk(side)
        if isinstance(x, t.Number) and "." in x.text and len(x.text.replace(".", "").lstrip("0")) > 1
    }
    moved = (replaced(side, {x: x.with_text(x.text + "5")}) for x in numbers if "e" not in x.text)
    own = bench.values(side)[0]
    return sum(abs((bench.values(each)[0] or own) - own) for each in moved)
