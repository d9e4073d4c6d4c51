"""The judge's entry points."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sympy import Basic

from derivations.terms import Claim, Density, Entry, Family, Model
from numeric.evidence.asymptotics.questions import asymptotic_question
from numeric.evidence.points.conversion import from_python, to_sympy
from numeric.evidence.points.drawing import Cell, Style
from numeric.evidence.points.instances import instances
from numeric.evidence.points.point import Point, Scope
from numeric.evidence.points.setting import Setting
from numeric.evidence.search.loop import Search
from numeric.evidence.search.open_families import without_open_families
from numeric.evidence.search.questions import Question, checked, question_for
from numeric.evidence.search.trials import Plan
from numeric.evidence.search.unchecked import is_about_tails
from numeric.evidence.values import graph as g
from numeric.evidence.values.work import NoValue, OutOfWork, ShapeClash, Undefined, Unevaluable, work
from numeric.evidence.verdict import Effort, Evidence

_PLANS = {
    Effort.QUICK: Plan(
        least_points=3,
        most_points=9,
        cheap=4000,
        patient=30_000,
        budget=60_000,
        per_point=60_000,
        simulates=False,
    ),
    Effort.FULL: Plan(
        least_points=11,
        most_points=42,
        cheap=15_000,
        patient=400_000,
        budget=1_500_000,
        per_point=700_000,
        simulates=True,
    ),
}
_NOTHING_GIVEN = Model()


def judge(
    claim: Claim,
    model: Model = _NOTHING_GIVEN,
    *,
    effort: Effort = Effort.FULL,
    deadline: float | None = None,
) -> Evidence:
    """Look for a point at which the givens hold and the claim does not.

    The same input gives the same evidence, unless `time.monotonic()` passes `deadline` first.
    """
    plan = _PLANS[effort]
    try:
        with work.session(plan.budget + 6 * plan.per_point, deadline):
            model = without_open_families(claim, model)
            question = asymptotic_question(claim, model) or question_for(claim, model)
            if question.setting.transformed:
                return _for_both_kinds(question, question_for(claim, model), plan)
            return _with_other_laws(question, Search(question, plan).run(), plan)
    except Unevaluable as error:
        return Evidence("undecided", str(error), "unevaluable")
    except RecursionError:
        return Evidence("undecided", "the claim is nested too deeply, or defined in a circle", "unevaluable")


def _with_other_laws(question: Question, first: Evidence, plan: Plan) -> Evidence:
    """Finite laws come close to any other, but not in their tails or in the height of a density."""
    setting = question.setting
    is_heavy = is_about_tails(setting)
    is_high = setting.is_bound and setting.has_masses and not setting.has_entropies
    if first.status == "refuted" or not setting.arbitrary or not (is_heavy or is_high):
        return first
    other = asymptotic_question(question.claim, setting.model) or question_for(question.claim, setting.model)
    other.setting.smooth, other.setting.heavy = True, is_heavy
    if not is_heavy and other.setting.continuous <= setting.continuous:
        return first
    work.spent = 0
    second = Search(other, plan).run()
    if second.status != "refuted":
        return first
    if is_heavy or first.status != "supported":
        return second if is_heavy else first
    return Evidence("undecided", "it holds for discrete variables but not for continuous ones", "unevaluable")


def _for_both_kinds(discrete: Question, continuous: Question, plan: Plan) -> Evidence:
    """A transformed variable's density is first taken to be continuous, and its entropy to be discrete."""
    continuous.setting.smooth = True
    is_density = Density in discrete.setting.transformed
    likely, other = (continuous, discrete) if is_density else (discrete, continuous)
    first = Search(likely, plan).run()
    if first.status == "undecided" or (
        first.status == "supported" and (is_density or likely.claim.relation != "=")
    ):
        return first
    work.spent = 0
    second = Search(other, plan).run()
    if {first.status, second.status} != {"supported", "refuted"}:
        return first
    kinds = (
        ("continuous", "discrete")
        if is_density == (first.status == "supported")
        else ("discrete", "continuous")
    )
    return Evidence(
        "undecided", "it holds for {} variables but not for {} ones".format(*kinds), "unevaluable"
    )


def evaluate(term: Basic, point: Mapping[Any, Any], model: Model = _NOTHING_GIVEN, digits: int = 30) -> Any:
    """A term's value as a SymPy number or matrix, with at most `digits` digits and only those that are known.

    A `Family` takes a list of its members. Raises `Undefined` or `Unevaluable`.
    """
    steps = _PLANS[Effort.FULL].budget
    with work.session(2 * steps):
        work.may_simulate, work.exact_steps = True, steps
        place = _fixed(Setting(model, [term]), point)
        try:
            return to_sympy(checked(Scope(place).bound(term)), digits)
        except ShapeClash as clash:
            raise Undefined(str(clash)) from None
        except OutOfWork:
            raise Unevaluable("the term takes too long to evaluate") from None


def truths(
    facts: Sequence[Basic], points: Sequence[Mapping[Any, Any]], model: Model = _NOTHING_GIVEN
) -> list[list[bool | None]]:
    """For each fact, whether it holds at each point, or None where that cannot be told."""
    found: list[list[bool | None]] = [[] for _ in facts]
    with work.session(_PLANS[Effort.FULL].budget):
        setting = Setting(replace(model, arbitrary=()), facts)  # a made-up variable is just its value here
        for point in points:
            scope = Scope(_fixed(setting, point))
            for fact, row in zip(facts, found, strict=True):
                row.append(None)
                with suppress(NoValue, ShapeClash, OutOfWork):
                    cases = (inner.truth(case) for case, inner in instances(fact, scope))
                    row[-1] = bool(g.number(g.every(*cases)))
    return found


def _fixed(setting: Setting, values: Mapping[Any, Any]) -> Point:
    point = Point(setting, Style((1,)), 0)
    point.fixed = True
    for variable, value in values.items():
        if isinstance(variable, Family):
            point.cells |= {Cell(variable, (k,)): from_python(x) for k, x in enumerate(value, 1)}
        elif isinstance(variable, Entry):
            point.cells[Cell(variable.family, tuple(map(int, variable.indices)))] = from_python(value)
        else:
            point.cells[Cell(variable)] = from_python(value)
    for cell in (each for each in point.cells if each.indices):
        point.members.setdefault(cell.name, {})[cell.indices] = None
    return point
