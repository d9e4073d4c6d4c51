"""A quick look at a claim: how it fares at a few ordinary points.

The judge asks whether a claim fails anywhere. This tells one that fails everywhere, as a slip does,
from one that holds on part of its range, as one with an unstated condition does. It settles nothing.
"""

from __future__ import annotations

from dataclasses import dataclass

from derivations.terms import Claim, Model
from numeric.evidence.points.drawing import Style
from numeric.evidence.points.point import Point
from numeric.evidence.search.questions import question_for
from numeric.evidence.search.trials import Bench, Plan, Unsatisfied
from numeric.evidence.values.work import OutOfWork, Undefined, Unevaluable, work

_POSITIVE = [Style(sizes, sign=1) for sizes in ((3, 2), (2,), (2, 3), (4, 2, 3))]
_SIGNED = [Style((3, 2)), Style((2, 3), sign=-1), Style((2,)), Style((3, 2, 4))]
_STEPS = 40_000
_PLAN = Plan(0, 0, 0, 0, budget=_STEPS, per_point=_STEPS, simulates=False)


@dataclass
class QuickLook:
    holds: int = 0
    fails: int = 0
    zeros: int = 0  # points at which both sides are zero
    undefined: int = 0
    obstacle: str = ""  # why a point had no answer
    steps: int = 0  # what it cost


def quick_look(
    claim: Claim, model: Model, thorough: bool = False, deadline: float | None = None
) -> QuickLook:
    """Positive values come first. Unless `thorough`, it stops at one failure or two successes."""
    found = QuickLook()
    styles = (_POSITIVE + _SIGNED) * (3 if thorough else 2)
    budget = _STEPS * (6 if thorough else 1)
    try:
        with work.session(budget + 6 * _STEPS, deadline):
            question = question_for(claim, model)
            bench = Bench(question, _PLAN)
            for seed, style in enumerate(styles):
                trial = bench.run(Point(question.setting, style, seed))
                if trial.comparison:
                    found.zeros += trial.comparison.trivial
                    found.holds += not trial.fails and not trial.comparison.trivial
                    found.fails += trial.fails
                else:
                    found.undefined += isinstance(trial.problem, Undefined)
                    found.obstacle = _obstacle(trial.problem)
                found.steps = work.spent
                is_clear = found.fails or found.holds + found.zeros // 2 >= 2
                if is_clear and not thorough or work.spent > budget or work.late:
                    break
    except (Unevaluable, OutOfWork, RecursionError) as error:
        found.obstacle = _obstacle(error)
    return found


def _obstacle(problem: Exception | None) -> str:
    if isinstance(problem, Unsatisfied):
        return "no values were found that meet the givens"
    return str(problem) or "it takes too long to evaluate"
