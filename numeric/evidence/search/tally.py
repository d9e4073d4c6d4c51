"""What the trials add up to when none of them refutes the claim."""

from __future__ import annotations

import math
from collections import Counter

from numeric.evidence.points.conversion import shown
from numeric.evidence.search.questions import Question
from numeric.evidence.search.trials import Trial, Unsatisfied
from numeric.evidence.search.unchecked import doubt
from numeric.evidence.values.work import NoValue, OutOfWork, ShapeClash, Undefined, Unsettled
from numeric.evidence.verdict import Counterexample, Evidence

EXACT_ERROR = 1e-7  # a point counts as evidence if a relative gap of this size would have shown
SIMULATED_ERROR = 0.04
TIE = "the relation is strict, but at some points the sides cannot be told apart"


class Tally:
    def __init__(self, question: Question) -> None:
        self.question, self.setting = question, question.setting
        self.held: list[Trial] = []
        self.missed: list[Trial] = []
        self.is_constant = False  # whether nothing is free to vary
        self.reached_large_samples = False
        self.telling = 0  # how many of those that held had a side other than zero
        self.doubt = doubt(self.setting)  # why the claim cannot be called supported

    def record(self, trial: Trial) -> None:
        comparison = trial.comparison
        if isinstance(trial.problem, Undefined | None) and not trial.cells and not trial.point.parity:
            self.is_constant = True
        tolerance = SIMULATED_ERROR if "simulation" in trial.methods else EXACT_ERROR
        if comparison and comparison.finding == "holds" and comparison.error <= tolerance:
            self.held.append(trial)
            self.telling += not comparison.trivial
            return
        if trial.ties and trial.point.style.is_ordinary:
            self.doubt = TIE
        self.missed.append(trial)

    @property
    def is_mostly_valueless(self) -> bool:
        quick = (each for each in self.missed if each.cost < 20_000)
        return sum(isinstance(each.problem, NoValue) for each in quick) > len(self.held)

    def conclusion(self) -> Evidence:
        clash = next((each for each in self.missed if isinstance(each.problem, ShapeClash)), None)
        if clash:
            cells = [cell for cell in clash.cells if self.setting.traits[cell.name].size]
            example = Counterexample(shown(clash.point, cells), None, None, str(clash.problem))
            return Evidence("refuted", f"the shapes cannot match: {clash.problem}", counterexample=example)
        tame = [each for each in self.held + self.missed if each.point.style.numbers == "tame"]
        diverges = all(each.diverges or isinstance(each.problem, Unsatisfied) for each in tame)
        if not self.held or (
            diverges and all(each.comparison and each.comparison.trivial for each in self.held)
        ):
            return self._obstacle()
        sizes: dict[str, set[int]] = {}
        for trial in self.held:
            for name, size in trial.sizes.items():
                sizes.setdefault(name, set()).add(size)
        errors = {
            simulated: [
                t.comparison.error
                for t in self.held
                if t.comparison and ("simulation" in t.methods) == simulated
            ]
            for simulated in (False, True)
        }
        digits = int(-math.log10(max([*errors[False], 1e-60]))) if errors[False] else 0
        resolution = min(filter(None, errors[True]), default=None)  # an inequality that clearly holds has 0
        tried = f"{len(self.held)} point{'s' * (len(self.held) > 1)}"
        tried += f", to {digits} digits or more" if digits else ""
        if resolution is not None:
            tried += (
                f", {len(errors[True])} by a simulation that would see a relative error of {resolution:.2g}"
            )
        weakness = self.doubt or self._weakness(sizes)
        return Evidence(
            "undecided" if weakness else "supported",
            f"{weakness}; it holds at {tried}" if weakness else f"it holds at {tried}",
            "unevaluable" if weakness else None,
            points=len(self.held),
            sizes={name: tuple(sorted(values)) for name, values in sorted(sizes.items())},
            digits=digits,
            resolution=resolution,
            methods=tuple(sorted(set().union(*(trial.methods for trial in self.held)) - {"densities"})),
        )

    def _weakness(self, sizes: dict[str, set[int]]) -> str:
        """Why the points at which the claim holds are too few or too special, if they are."""
        unknown = [each for each in self.missed if not isinstance(each.problem, Undefined | Unsatisfied)]
        if all("simulation" in each.methods for each in self.held) and (
            len(self.held) == 1 or not self.setting.is_bound
        ):
            return "a simulation cannot tell it from a formula that is only close"
        if len(self.held) < 3 and self.held[0].cells:
            return _why(unknown) or "too few points satisfy the givens and give both sides a value"
        error = min(each.comparison.error for each in self.held if each.comparison)
        if any(number.q > 10**4 and error * number.q > 1 for number in self.setting.literals):
            return "a number in it has more digits than could be checked"
        typical = [each for each in self.held + self.missed if each.is_typical]
        if typical and all(each.diverges for each in typical):
            return f"it has a value only at special points: {_why(typical)}"
        if unsettled := [x for x in unknown if x.point.style.is_plain and isinstance(x.problem, Unsettled)]:
            return f"at some points {_why(unsettled)}"
        ordinary = [t for t in unknown if t.point.style.is_plain]
        if len(ordinary) > len(self.held):
            return _why(ordinary)
        if len(self.held) < 6 and self.question.claim.relation[0] in "<>" and self.held[0].cells:
            return "an inequality needs more points than could be tried"
        for name, values in sizes.items():
            if max(values) < 2 and any(isinstance(each.problem, Unsatisfied) for each in self.missed):
                return f"the givens could not be satisfied with {name} above 1"
            if max(values) < 3 and (larger := [each for each in unknown if each.sizes.get(name, 0) >= 3]):
                return f"it could not be tried with {name} above {max(values)}: {_why(larger)}"
        return ""

    def _obstacle(self) -> Evidence:
        missed, certain = self.missed, not self.setting.is_generic and len(self.missed) > 0
        reached = [each for each in missed if not isinstance(each.problem, Unsatisfied)]
        if not reached and missed:
            reason = "no point was found that satisfies the givens"
            return Evidence("undecided", reason, "unsatisfiable" if certain else "unevaluable")
        undefined = [each for each in reached if isinstance(each.problem, Undefined)]
        tame = [each for each in reached if each.point.style.is_plain]
        if undefined and all(each in undefined for each in tame):
            reason = f"a side has no value at any point tried: {_why(undefined)}"
            return Evidence("undecided", reason, "undefined" if certain else "unevaluable")
        reason = (
            _why([each for each in reached if each not in undefined]) or "there was no time to evaluate it"
        )
        return Evidence("undecided", self.doubt or reason, "unevaluable")


def _why(trials: list[Trial]) -> str:
    def reason(trial: Trial) -> str:
        if isinstance(trial.problem, OutOfWork):
            return "it takes too long to evaluate"
        return str(trial.problem or "the sides could not be computed accurately enough")

    return Counter(map(reason, trials)).most_common(1)[0][0] if trials else ""
