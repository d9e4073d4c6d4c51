"""Trying a claim at one point after another, and confirming any failure."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain, count
from random import Random

from flint import arb, fmpq

from numeric.evidence.points.conversion import shown, to_sympy
from numeric.evidence.points.drawing import Style
from numeric.evidence.points.point import Point
from numeric.evidence.search.counterexamples import described, with_tied
from numeric.evidence.search.crossings import crossings
from numeric.evidence.search.gaps import across_poles, as_edge, beyond_supports, reported
from numeric.evidence.search.large_counts import large_counts
from numeric.evidence.search.large_deviations import large_deviations
from numeric.evidence.search.neighbours import across_corners, at_extremes, simplified, where_equal
from numeric.evidence.search.questions import Question
from numeric.evidence.search.smoothness import is_analytic
from numeric.evidence.search.special_cases import longer_sums, many_values, singular_matrices
from numeric.evidence.search.tally import TIE, Tally
from numeric.evidence.search.tightening import downhill, outwards, to_zero
from numeric.evidence.search.trials import Bench, Plan, Trial, Unsatisfied
from numeric.evidence.search.undefined_names import excuse
from numeric.evidence.search.whole_numbers import along_whole_numbers
from numeric.evidence.values.matrices import Matrix, entries_of
from numeric.evidence.values.work import RIGOROUS, OutOfWork, work
from numeric.evidence.verdict import Counterexample, Evidence, Gap

# The first few are what a costly claim gets, so they differ most.
_STYLES = (
    Style((2,), sign=1),
    Style((3, 2)),
    Style((2, 3, 4), sign=-1),
    Style((1, 2)),
    Style((7, 2, 6)),
    Style((2, 3), "huge", sign=1),
    Style((3, 2), "tiny"),
    Style((4, 6, 3)),
    Style((2, 3), "round"),
    Style((3, 2), "huge", sign=-1),
    Style((3, 2), "written"),
    Style((2, 4), "mixed"),
    Style((12, 5)),
    Style((1,), "round"),
    Style((2, 3), "huge"),
    Style((2, 1, 3), "mixed"),
    Style((3,), "round"),
    Style((25, 2, 3)),
    Style((2, 2, 3), "written"),
    Style((3, 4)),
    Style((101, 2, 3)),
)
_MOST_SHOWN = 16


class Search:
    def __init__(self, question: Question, plan: Plan) -> None:
        self.setting, self.plan = question.setting, plan
        self.bench, self.tally = Bench(question, plan), Tally(question)
        self.gaps: list[Trial] = []
        self.near_poles: list[Trial] = []  # which held, and so show how tight a condition can be

    def run(self) -> Evidence:
        gaps: tuple[Gap, ...] = ()
        try:
            for trial in chain(self._at_random(), self._further()):
                if trial.gap:
                    self.gaps.append(trial)
                elif (trial.fails or trial.ties or trial.crosses) and (refutation := self._refutation(trial)):
                    return refutation
            gaps = reported(self.bench, self.tally, self.gaps)
            if work.late:
                raise OutOfWork
        except OutOfWork:
            self.tally.doubt = self.tally.doubt or "time ran out before the search was finished"
        evidence = self.tally.conclusion()
        if not gaps or evidence.status == "refuted":
            return evidence
        held = [each for each in self.tally.held + self.near_poles if not each.point.style.is_extreme]
        points = (shown(each.point, each.cells) for each in held[:_MOST_SHOWN] + held[_MOST_SHOWN:][-6:])
        return replace(evidence, gaps=gaps, held=tuple(points))

    def _at_random(self) -> Iterator[Trial]:
        """The failures and gaps among points of every style."""
        for seed in count():
            if self._is_enough(seed):
                break
            style = self._style(seed)
            if self._is_settled_but_for_sizes() and not self._has_new_sizes(style):
                continue
            if len(self.tally.held) > self.plan.least_points and self._is_too_costly(style):
                continue
            trial = self.bench.run(Point(self.setting, style, seed))
            if "simulation" in trial.methods and not trial.cells:  # the only point, so worth more effort
                with work.second_opinion([]):
                    trial = self.bench.run(trial.point)
            if trial.fails or trial.ties or trial.gap:
                yield trial
            self.tally.record(trial)

    def _further(self) -> Iterator[Trial]:
        if not self.tally.held:
            return
        yield from self._on_second_thoughts()
        for trial in across_poles(self.bench, self.tally.held):
            yield trial
            self.near_poles += [trial] * bool(trial.comparison and trial.comparison.finding == "holds")
        yield from beyond_supports(self.bench)
        if not self._is_settled_but_for_sizes():
            yield from across_corners(self.bench, self.tally.held)
        for near in (where_equal, crossings, at_extremes):
            yield from near(self.bench, self.tally.held)
        searches = [longer_sums, many_values, to_zero]
        if not self._is_analytic:
            searches += [singular_matrices, along_whole_numbers]
        if self.bench.question.claim.relation != "!=":
            searches += [downhill, outwards, large_deviations, large_counts]
        for search in searches:
            yield from search(self.bench, self.tally)

    def _on_second_thoughts(self) -> Iterator[Trial]:
        """An unusual number may put a second peak where only a second opinion looks."""
        first = self.tally.held[0]
        if (
            self.setting.literals
            and first.methods & {"quadrature", "series"}
            and first.cost < self.plan.cheap * 3
        ):
            with work.second_opinion([]):
                second = self.bench.run(first.point.copy(), repair=False)
            if second.fails:
                yield second

    def _style(self, seed: int) -> Style:
        lap, style = seed // len(_STYLES), _STYLES[seed % len(_STYLES)]
        counts = [int(x) for x in self.setting.literals if x.q == 1 and x < 3000]
        if style.numbers == "written" and counts:
            size = counts[-1 - seed // 11 % len(counts)]
            style = Style((size + 1, size, 2), "written")
        held = self.tally.held
        if 2 < seed < 11 and len(held) < 3 and self.tally.is_mostly_valueless:
            ahead = tuple(4 if k == (seed - 3) % 4 else 2 for k in range(4))  # as an inverse may need
            if not held or held[0].sizes:
                return Style(held[-1].point.style.sizes if held else ahead, sign=1, dominant=True)
        if lap > 1:
            rng = Random(seed)
            sizes = tuple(rng.randint(1, rng.choice((4, 10))) for _ in range(3))
            return Style(sizes, "wide" if seed % 2 else style.numbers)
        turn = lap % len(style.sizes)
        return replace(style, sizes=style.sizes[turn:] + style.sizes[:turn])

    @cached_property
    def _is_analytic(self) -> bool:
        return self.bench.question.claim.relation == "=" and is_analytic(self.setting)

    def _is_settled_but_for_sizes(self) -> bool:
        return self.tally.telling >= 4 and self._is_analytic

    def _is_too_costly(self, style: Style) -> bool:
        """Whether sizes no larger have taken much work, which is better spent on many small points."""
        if style.numbers == "tame" and max(style.sizes) <= 10:
            return False
        costly = (each for each in self.tally.held + self.tally.missed if each.cost > 2 * self.plan.cheap)
        return any(3 < max(each.sizes.values(), default=0) <= max(style.sizes) for each in costly)

    def _has_new_sizes(self, style: Style) -> bool:
        count = max(len(each.sizes) for each in self.tally.held)
        seen = {(each.point.style.sizes * count)[:count] for each in self.tally.held}
        return style.is_ordinary and (style.sizes * count)[:count] not in seen

    def _is_enough(self, tried: int) -> bool:
        plan, spent = self.plan, work.spent
        is_order = self.bench.question.claim.relation[0] in "<>"  # a false one may hold almost everywhere
        laps = 8 if is_order and self.tally.held else 2
        if spent > plan.budget or work.late or tried >= laps * plan.most_points:
            return True
        if self.tally.is_constant:
            return True
        if self._is_settled_but_for_sizes():
            return tried >= len(_STYLES) or spent > (
                plan.patient if tried < plan.least_points else plan.cheap // 3
            )
        if self.tally.telling < 3:
            return tried >= plan.most_points and spent > plan.patient
        if len(self.tally.held) < plan.least_points + 2 * is_order:
            return spent > plan.patient * (1 + is_order)
        if is_order:
            counted = sum(min(each.cost, plan.cheap // 6) for each in self.tally.held + self.tally.missed)
            return counted > 8 * plan.cheap or spent > 3 * plan.patient // 2
        return spent > plan.cheap // 3 or tried >= plan.most_points

    def _confirmed(self, trial: Trial) -> Trial | None:
        """The same failure with more bits, other grids and other seeds. Else `trial` is corrected."""
        assert trial.comparison
        first = trial.comparison
        is_extreme = trial.point.style.is_extreme
        if is_extreme and (
            trial.methods & {"nested quadrature", "extrapolation"} or self.setting.sampled_facts
        ):
            return None  # none of these would notice what happens at a far larger or smaller scale
        if trial.methods <= RIGOROUS:
            return trial if "densities" not in trial.methods or self._fails_nearby(trial) else None
        guesses = [side for side in (first.lhs, first.rhs) if type(side) is not float]
        with work.second_opinion(guesses):
            second = self.bench.run(trial.point.copy(), repair=False)
        if not second.fails:
            trial.comparison, trial.problem = second.comparison, second.problem
            if second.comparison is None and not is_extreme:
                self.tally.doubt = "a gap was seen at one point, but could not be confirmed"
            return None
        assert second.comparison
        pairs = [(first.lhs, second.comparison.lhs), (first.rhs, second.comparison.rhs)]
        if first.note == second.comparison.note and not all(_overlap(*pair) for pair in pairs):
            self.tally.doubt = "a gap was seen at one point, but two methods disagree about its size"
            return None
        if "densities" in second.methods and not self._fails_nearby(trial):
            return None
        return second

    def _nudged(self, trial: Trial, share: fmpq) -> Trial:
        point, nearby = trial.point, trial.point.copy()
        for k, cell in enumerate(trial.cells, 1):
            if cell in point.cells and cell.part[:1] in ((), ("weight",)) and not point.is_whole(cell):
                value, nudge = point.cells[cell], share * k * k / (k + 1)
                if type(value) is not Matrix:
                    step = nudge * (abs(value) if value != 0 else 1)
                    nearby.cells[cell] = value + (step if point.interval(cell).holds(value + step) else -step)
                else:
                    nearby.cells[cell] = Matrix(*value.shape, [x * (1 + nudge) for x in value.entries])
        return self.bench.run(nearby, repair=False)

    def _fails_nearby(self, trial: Trial) -> bool:
        """A density may be given any value at a single point, such as the edge of its support."""
        other = self._nudged(trial, fmpq(1, 10**9))
        return other.fails or isinstance(other.problem, Unsatisfied)

    def _touching(self, trial: Trial) -> Trial | None:
        """Sides that agree to twenty digits at a simple point, and far less close by, are equal there.

        Saturation, as of tanh x < 1, would be as close at the points around.
        """
        if not trial.point.style.is_ordinary or "simulation" in trial.methods:
            return None
        self.tally.doubt = TIE
        with work.second_opinion([]):
            second = self.bench.run(trial.point.copy(), repair=False)
        close = self._nudged(trial, fmpq(1, 1000)).comparison
        if self.setting.literals or not second.ties or not close or not 1e-12 < close.margin < math.inf:
            return None
        assert second.comparison
        second.comparison.note = "the sides agree in every digit that was computed"
        return second if second.comparison.error < 1e-20 else None

    def _refutation(self, trial: Trial) -> Evidence | None:
        best: Trial | None
        if trial.crosses:
            best = trial
        elif trial.ties:
            best = self._touching(trial)
        else:
            if edge := as_edge(self.bench, trial):
                self.gaps.append(edge)
                return None
            simpler = simplified(self.bench, trial, lambda other: other.fails)
            best = (simpler is not trial and self._confirmed(simpler)) or self._confirmed(trial)
        if best is None:
            return None
        if reason := excuse(self.setting):
            return Evidence("undecided", reason, "unevaluable")
        assert best.comparison
        lhs, rhs = best.comparison.lhs, best.comparison.rhs
        for digits in (15,) if best.crosses else (15, 40, 120, 15):
            if (left := to_sympy(lhs, digits)) != (right := to_sympy(rhs, digits)):
                break
        formulas, made_up = described(best.point)
        note = "; ".join(filter(None, [best.comparison.note, made_up]))
        example = Counterexample(shown(best.point, with_tied(best)), left, right, note, formulas)
        reason = "the claim fails at a point where every given holds"
        return Evidence("refuted", reason, counterexample=example, methods=tuple(sorted(best.methods)))


def _overlap(first: object, second: object) -> bool:
    pairs = zip(entries_of(first), entries_of(second), strict=True)
    return all(arb(a).overlaps(arb(b)) or a == b for a, b in pairs)
