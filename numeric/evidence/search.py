"""Trying a claim at one point after another, and weighing what is found."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, count, pairwise
from random import Random

from flint import arb, fmpq
from sympy import Abs, KroneckerDelta, Max, Min, Piecewise, sign

from numeric.evidence import graph as g
from numeric.evidence.arbitrary import describe
from numeric.evidence.comparison import Comparison
from numeric.evidence.conversion import shown, to_sympy
from numeric.evidence.givens import holds, settle
from numeric.evidence.graph import Node, Value
from numeric.evidence.matrices import Matrix, entries_of, shaped_like
from numeric.evidence.points import Point, Style
from numeric.evidence.questions import Question
from numeric.evidence.roots import solutions, switches
from numeric.evidence.scalars import rational, whole
from numeric.evidence.scope import MAX_LENGTH, Cell, Scope
from numeric.evidence.verdict import Counterexample, Evidence
from numeric.evidence.work import NoValue, OutOfWork, ShapeClash, Undefined, work

EXACT_ERROR = 1e-7  # a point counts as evidence if a relative gap of this size would have shown
SIMULATED_ERROR = 0.04

_CORNERS = (Piecewise, Abs, Max, Min, sign, KroneckerDelta)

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


@dataclass(frozen=True)
class Plan:
    """How hard to look. Costs are in steps of work."""

    least_points: int  # go on until this many hold, while the budget lasts
    most_points: int
    cheap: int  # below this cost, go on to the most points
    patient: int  # below this cost, go on to the least points
    budget: int
    per_point: int


@dataclass(eq=False)
class Trial:
    point: Point
    cells: list[Cell] = field(default_factory=list)  # those that the claim read
    comparison: Comparison | None = None
    problem: Exception | None = None
    methods: frozenset[str] = frozenset()

    @property
    def fails(self) -> bool:
        return self.comparison is not None and self.comparison.finding == "fails"

    @property
    def sizes(self) -> dict[str, int]:
        traits, values = self.point.setting.traits, self.point.cells
        sizes = {c.name.name: whole(values.get(c)) for c in self.cells if traits[c.name].size and not c.part}
        return {name: size for name, size in sizes.items() if size is not None}


class Unsatisfied(Exception):
    pass


class Search:
    def __init__(self, question: Question, plan: Plan) -> None:
        self.question, self.setting, self.plan = question, question.setting, plan
        self.held: list[Trial] = []
        self.missed: list[Trial] = []
        self.doubt = (
            self.setting.doubt
        )  # why the claim cannot be called supported, although nothing refutes it

    def run(self) -> Evidence:
        for seed in count():
            if self._is_enough(seed):
                break
            trial = self._try(Point(self.setting, self._style(seed), seed))
            if trial.fails and (refutation := self._refutation(trial)):
                return refutation
            self._record(trial)
        for trial in chain(self._across_corners(), self._descent()):
            if refutation := self._refutation(trial):
                return refutation
        return self._conclusion()

    def _style(self, seed: int) -> Style:
        lap, style = seed // len(_STYLES), _STYLES[seed % len(_STYLES)]
        counts = [int(x) for x in self.setting.literals if x.q == 1 and x < MAX_LENGTH]
        if style.numbers == "written" and counts:
            size = counts[-1 - seed // 11 % len(counts)]
            style = Style((size + 1, size, 2), "written")
        turn = lap % len(style.sizes)
        return replace(style, sizes=style.sizes[turn:] + style.sizes[:turn])

    def _is_enough(self, tried: int) -> bool:
        plan, spent = self.plan, work.spent
        if spent > plan.budget or work.late or tried >= 2 * plan.most_points:
            return True
        if self.held and not self.held[0].point.cells:  # nothing is free to vary
            return True
        telling = sum(not trial.comparison.trivial for trial in self.held if trial.comparison)
        if telling < 3:
            return tried >= plan.most_points and spent > plan.patient
        if len(self.held) < plan.least_points:
            return spent > plan.patient
        return spent > plan.cheap or tried >= plan.most_points

    def _try(self, point: Point, repair: bool = True) -> Trial:
        trial, tame = Trial(point), point.style.numbers in ("tame", "round")
        essential = tame and max(point.style.sizes) <= 4
        allowance = self.plan.per_point if essential or work.careful else self.plan.per_point // 4
        work.start_afresh()
        work.may_simulate, work.exact_steps = tame, allowance * (4 if work.careful else 1) // 3
        if self._needed_simulation(point):
            work.exact_steps //= 10
        try:
            with work.allowance(allowance * (4 if work.careful else 1)):
                self._evaluate(trial, repair)
        except (NoValue, ShapeClash, OutOfWork, Unsatisfied) as problem:
            trial.comparison, trial.problem = None, problem
        trial.methods = frozenset(work.methods)
        return trial

    def _needed_simulation(self, point: Point) -> bool:
        """Whether an exact value was out of reach at sizes that were no larger."""
        simulated = (each for each in self.held + self.missed if "simulation" in each.methods)
        return not work.careful and any(
            max(each.point.style.sizes) <= max(point.style.sizes) for each in simulated
        )

    def _evaluate(self, trial: Trial, repair: bool) -> None:
        point = trial.point
        for _ in range(4):
            if not (settle(point) if repair else holds(point)):
                raise Unsatisfied
            known, point.read = (len(point.cells), sum(map(len, point.members.values()))), {}
            problem = None
            try:
                trial.comparison = self.question.ask(point)
            except (Undefined, ShapeClash) as error:
                problem = error
            finally:
                trial.cells = list(point.read)
            # The claim may have used members of a family that the givens had not yet been applied to.
            if known == (len(point.cells), sum(map(len, point.members.values()))) or holds(point):
                if problem:
                    raise problem
                return
        raise Unsatisfied

    def _record(self, trial: Trial) -> None:
        comparison = trial.comparison
        tolerance = SIMULATED_ERROR if "simulation" in trial.methods else EXACT_ERROR
        if comparison and comparison.finding == "holds" and comparison.error <= tolerance:
            self.held.append(trial)
            return
        if comparison and comparison.finding == "tie" and trial.point.style.numbers in ("tame", "round"):
            self.doubt = "the relation is strict, but at some points the sides cannot be told apart"
        self.missed.append(trial)

    def _confirmed(self, trial: Trial) -> Trial | None:
        """The same failure with more bits, other grids and other seeds. Else `trial` is corrected."""
        assert trial.comparison
        first = trial.comparison
        is_extreme = trial.point.style.numbers in ("huge", "tiny", "mixed")
        if is_extreme and trial.methods & {"nested quadrature", "extrapolation"}:
            return None  # neither would notice what happens at a far larger or smaller scale
        guesses = [side for side in (first.lhs, first.rhs) if type(side) is not float]
        with work.second_opinion(guesses):
            second = self._try(trial.point.copy(), repair=False)
        if not second.fails:
            trial.comparison, trial.problem = second.comparison, second.problem
            if second.comparison is None and trial.point.style.numbers == "tame":
                self.doubt = "a gap was seen at one point, but could not be confirmed"
            return None
        assert second.comparison
        pairs = [(first.lhs, second.comparison.lhs), (first.rhs, second.comparison.rhs)]
        if first.note == second.comparison.note and not all(_overlap(*pair) for pair in pairs):
            self.doubt = "a gap was seen at one point, but two methods disagree about its size"
            return None
        if "densities" in second.methods and not self._fails_nearby(trial):
            return None
        return second

    def _fails_nearby(self, trial: Trial) -> bool:
        """A density may be given any value at a single point, such as the edge of its support."""
        if trial.point.style.numbers == "tame" and "simulation" in trial.methods:
            return True
        point, nearby = trial.point, trial.point.copy()
        for k, cell in enumerate(trial.cells):
            if cell in point.cells and not cell.part and not point.is_whole(cell):
                value, nudge = point.cells[cell], fmpq(k + 1, 10**9)
                if type(value) is not Matrix:
                    step = nudge * (abs(value) if value != 0 else 1)
                    nearby.cells[cell] = value + (step if point.interval(cell).holds(value + step) else -step)
        other = self._try(nearby, repair=False)
        return other.fails or isinstance(other.problem, Unsatisfied)

    def _refutation(self, trial: Trial) -> Evidence | None:
        confirmed = self._confirmed(trial)
        if confirmed is None:
            return None
        simpler = self._simplified(trial)
        best = (simpler is not trial and self._confirmed(simpler)) or confirmed
        assert best.comparison
        lhs, rhs = best.comparison.lhs, best.comparison.rhs
        digits = next((n for n in (15, 40, 120) if to_sympy(lhs, n) != to_sympy(rhs, n)), 15)
        note = "; ".join(filter(None, [best.comparison.note, *describe(best.point)]))
        example = Counterexample(
            shown(best.point, best.cells), to_sympy(lhs, digits), to_sympy(rhs, digits), note
        )
        reason = "the claim fails at a point where every given holds"
        return Evidence("refuted", reason, counterexample=example, methods=tuple(sorted(best.methods)))

    def _simplified(self, trial: Trial) -> Trial:
        """Greedily put small whole numbers in place of the others, while the claim still fails."""
        if "simulation" in trial.methods:
            return trial
        start = work.spent
        with suppress(OutOfWork), work.allowance(self.plan.cheap):
            for cell in sorted(trial.cells, key=lambda cell: not self.setting.traits[cell.name].size):
                for value in _simpler(trial.point, cell):
                    if work.spent > start + self.plan.cheap:
                        return trial
                    other = self._try(trial.point.copy({cell: value}), self.setting.traits[cell.name].size)
                    if other.fails and "simulation" not in other.methods:
                        trial = other
                        break
        return trial

    def _across_corners(self) -> Iterator[Trial]:
        """Failures at or between the places where a case changes, as one variable moves and the rest stay."""
        if not self.held or not any(isinstance(node, _CORNERS) for node in self.setting.nodes):
            return
        point, stop = self.held[0].point, work.spent + self.plan.cheap
        for cell in self.held[0].cells:
            if cell.part or type(point.cells.get(cell)) is not fmpq or self.setting.traits[cell.name].size:
                continue
            roots: list[fmpq] = []
            work.start_afresh()
            with suppress(NoValue, ShapeClash, OutOfWork), work.allowance(stop - work.spent):
                x, claim = g.variable(), self.question.claim
                sides = map(Scope(point.copy({cell: x})).value, (claim.lhs, claim.rhs))
                found = [s for side in sides for each in entries_of(side) for s in switches(each, x.mask)]
                roots = sorted(
                    {rational(r) for s in found for r in solutions(s, x) or () if type(r) is not Node}
                )
            for value in [
                *((a + b) / 2 for a, b in pairwise(roots)),
                *roots,
                *(r + d for r in roots for d in (-1, 1)),
            ]:
                if work.spent < stop and point.interval(cell).holds(value) and value.height_bits() < 64:
                    trial = self._try(point.copy({cell: value}), repair=False)
                    if trial.fails:
                        yield trial

    def _descent(self) -> Iterator[Trial]:
        """Failures of an inequality, sought by walking downhill from the points where it barely holds."""

        def margin(trial: Trial) -> float:
            return trial.comparison.margin if trial.comparison else math.inf

        starts = sorted((each for each in self.held if 1e-9 < margin(each) < math.inf), key=margin)[:3]
        for best in starts:
            stop, rng = work.spent + self.plan.cheap // 2, best.point.rng
            cells = [
                cell for cell in best.cells if cell in best.point.cells and not best.point.is_whole(cell)
            ]
            for _ in range(150 if cells else 0):
                if work.spent > stop or work.late:
                    break
                changes = {}
                for cell in rng.sample(cells, rng.choice((1, 1, len(cells)))):
                    value, spread = best.point.cells[cell], rng.choice((8, 32, 128))
                    factor = fmpq(128 + rng.randint(-spread + 1, 2 * spread), 128) * rng.choice(
                        (1,) * 9 + (-1,)
                    )
                    changes[cell] = self._jiggled(cell, value, factor, rng)
                trial = self._try(best.point.copy(changes))
                if trial.fails:
                    yield trial
                    break
                best = min(best, trial, key=margin)

    def _jiggled(self, cell: Cell, value: Value, factor: fmpq, rng: Random) -> Value:
        """Times `factor`: all of it, or one row and column, which keeps a matrix definite."""
        if type(value) is not Matrix or rng.random() < 0.3:
            return shaped_like(value, [x * factor for x in entries_of(value)])
        k, both = rng.randrange(value.rows), value.rows == value.columns
        return Matrix.of(*value.shape, lambda i, j: value[i, j] * factor ** ((i == k) + (both and j == k)))

    def _conclusion(self) -> Evidence:
        clash = next((each for each in self.missed if isinstance(each.problem, ShapeClash)), None)
        if clash:
            cells = [cell for cell in clash.cells if self.setting.traits[cell.name].size]
            example = Counterexample(shown(clash.point, cells), None, None, str(clash.problem))
            return Evidence("refuted", f"the shapes cannot match: {clash.problem}", counterexample=example)
        if not self.held:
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
        resolution = min(errors[True]) if errors[True] else None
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
        if len(self.held) == 1 and "simulation" in self.held[0].methods:
            return "a single simulation is too rough to check a number"
        if len(self.held) < 3 and self.held[0].point.cells:
            return _why(unknown) or "too few points satisfy the givens and give both sides a value"
        ordinary = [t for t in unknown if t.point.style.numbers == "tame" and max(t.point.style.sizes) <= 4]
        if len(ordinary) > len(self.held):
            return _why(ordinary)
        if len(self.held) < 6 and self.question.claim.relation[0] in "<>" and self.held[0].point.cells:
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
        tame = [
            each
            for each in reached
            if each.point.style.numbers == "tame" and max(each.point.style.sizes) <= 4
        ]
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


def _overlap(first: object, second: object) -> bool:
    pairs = zip(entries_of(first), entries_of(second), strict=True)
    return all(arb(a).overlaps(arb(b)) or a == b for a, b in pairs)


def _simpler(point: Point, cell: Cell) -> list[object]:
    value = point.cells.get(cell)
    if value is None or cell.part:
        return []
    if type(value) is Matrix:
        rounded = value.map(lambda x: g.apply("floor", x + fmpq(1, 2)))
        small = Matrix.of(*value.shape, lambda i, j: fmpq(2 if i == j else int(i < j or i == j + 1)))
        options = [Matrix.of(*value.shape, lambda i, j: fmpq(i == j)), small, rounded]
        return [each for each in options if not any(map(g.failed, each.entries))]
    order = (
        (2, 3, 4, 5, 6)
        if point.setting.traits[cell.name].size
        else (1, 0, 2, -1, fmpq(1, 2), 3, -2, fmpq(1, 4))
    )
    if point.setting.traits[cell.name].size:
        return [fmpq(size) for size in order if size < value]
    options = [fmpq(x) for x in order]
    interval = point.interval(cell)
    return [x for x in options[: options.index(value) if value in options else None] if interval.holds(x)]
