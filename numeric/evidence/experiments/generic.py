"""Comparisons for a result that has no experiment of its own.

The judge finds a point that meets the givens, and evaluates the question there from the model alone: by
NumPy's samplers if it can, and otherwise by quadrature or exact arithmetic.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from flint import arb
from sympy import Basic, Le

from derivations.results.catalogue import Part, Result
from derivations.terms import Claim, ExpectUnder, Model, indicator, symbol
from derivations.typeset import latex
from numeric.evidence.evaluation import simulation
from numeric.evidence.experiments.lab import Comparison, Rows, written
from numeric.evidence.points.conversion import shown
from numeric.evidence.points.drawing import Style
from numeric.evidence.points.point import Point, Scope
from numeric.evidence.search.questions import Question, SameLaw, checked, question_for
from numeric.evidence.search.trials import Bench, Plan, Trial
from numeric.evidence.values.matrices import entries_of
from numeric.evidence.values.work import NoValue, OutOfWork, ShapeClash, Unevaluable, work

_STEPS = 400_000
_PLAN = Plan(0, 0, 0, 0, budget=_STEPS, per_point=_STEPS, simulates=True)
_STYLES = [Style(sizes, "round", sign) for sign in (1, 1, 0) for sizes in ((3, 2), (4, 3), (2, 3), (2,))]
_ROUNDING = 1e-9
_BLUNTEST = 0.2  # the largest tolerance worth showing, relative to the value
_MOST_ROWS, _MOST_SHOWN, _WIDEST_LABEL = 4, 7, 70
_NO_ANSWER = (NoValue, OutOfWork, ShapeClash, Unevaluable)


def compare_parts(result: Result) -> list[Comparison]:
    equations = [p for p in result.parts if isinstance(p, Part) and p.derivation.relation == "="]
    rows: list[Comparison] = []
    for part in equations[:_MOST_ROWS]:
        derivation = part.derivation
        model = derivation.model + Model.of(*derivation.hypotheses)
        with suppress(*_NO_ANSWER), work.session(8 * _STEPS):
            question = question_for(Claim(derivation.start, "=", derivation.result), model)
            rows += _telling(_distinct(_rows(question)), 2 if len(equations) <= 2 else 1)
    return rows


def _telling(rows: Rows, count: int) -> list[Comparison]:
    """A value of 0 mostly comes from equal parameters, so it is shown only for want of others."""
    zeros: list[Comparison] = []
    others: list[Comparison] = []
    for row in islice(rows, 3 * count):
        (zeros if row.agrees and abs(row.formula) < _ROUNDING else others).append(row)
        if len(others) == count:
            break
    return [*others, *zeros][:count]


def _distinct(rows: Rows) -> Rows:
    seen = set()
    for row in rows:
        if (row.quantity, row.setting) not in seen:
            seen.add((row.quantity, row.setting))
            yield row


def _trials(question: Question) -> Iterator[Trial]:
    bench = Bench(question, _PLAN)
    for seed, style in enumerate(_STYLES):
        if work.spent < 3 * _STEPS and (trial := bench.run(Point(question.setting, style, seed))).comparison:
            yield trial


def _rows(question: Question) -> Rows:
    """Only those that disagree, or are sharp enough for agreement to mean something."""
    for trial in _trials(question):
        with suppress(*_NO_ANSWER):
            row = _row(question, trial)
            in_a_tail = isinstance(question, SameLaw) and row.draws and row.simulated > 0.95
            is_sharp = row.tolerance < _BLUNTEST * (abs(row.formula) or 1) and not in_a_tail
            if is_sharp or not row.agrees:
                yield row


def _row(question: Question, trial: Trial) -> Comparison:
    """A matrix is shown by the entry that agrees least."""
    values = shown(trial.point, trial.cells)
    label, asked, derived = _sides(question, values)
    formulas, _ = _value(derived, trial.point, _STEPS)
    try:
        estimates, draws = _value(asked, trial.point, 0)
    except _NO_ANSWER:
        estimates, draws = _value(asked, trial.point, _STEPS)
    probe = question.probe if isinstance(question, SameLaw) else None
    setting = _described({name: value for name, value in values.items() if name != probe})
    label = label if len(formulas) == 1 else f"an entry of {label}"
    rows = []
    for formula, estimate in zip(formulas, estimates, strict=True):
        tolerance = float(estimate.rad() + formula.rad()) + _ROUNDING * max(abs(float(formula)), 1)
        rows.append(Comparison(label, setting, float(formula), float(estimate), tolerance, draws))
    return max(rows, key=lambda row: abs(row.formula - row.simulated) / row.tolerance)


def _sides(question: Question, values: dict[Basic, Any]) -> tuple[str, Basic, Basic]:
    """A label, what was asked and what was derived. Of a law, draws show the distribution function best."""
    asked, derived = question.claim.lhs, question.claim.rhs
    if not isinstance(question, SameLaw):
        label = latex(asked)
        return f"${label}$" if len(label) <= _WIDEST_LABEL else "the quantity", asked, derived
    if question.probe not in values:
        raise Unevaluable("the law was not tried at any one place")
    place = _written(values[question.probe])
    if question.probe.is_Matrix:
        return f"density at ${place}$", asked, derived
    x = symbol("probe@")
    below = indicator(Le(x, question.probe, evaluate=False))
    asked, derived = (ExpectUnder(below, x, law) for law in (question.left, question.right))
    return f"chance of ${place}$ or less", asked, derived


def _value(term: Basic, point: Point, exact_steps: int) -> tuple[list[arb], int]:
    """The entries, and the draws behind them. An expectation that costs over `exact_steps` is simulated."""
    work.start_afresh()
    work.may_simulate, work.exact_steps = True, exact_steps
    with work.allowance(_STEPS):
        entries = [arb(x) for x in entries_of(checked(Scope(point).bound(term)))]
    if not all(x.is_finite() for x in entries):
        raise Unevaluable("a value is not finite")
    return entries, simulation.DRAWS if "simulation" in work.methods else 0


def _written(value: Any) -> str:
    return written(list(value) if value.is_Matrix else value)


def _described(values: dict[Basic, Any]) -> str:
    phrases = [
        rf"${latex(name)}$ is ${value.rows} \times {value.cols}$"
        if value.is_Matrix and value.cols > 1
        else f"${latex(name)} = {_written(value)}$"
        for name, value in values.items()
    ]
    return ", ".join(phrases[:_MOST_SHOWN]) + r", $\dots$" * (len(phrases) > _MOST_SHOWN)
