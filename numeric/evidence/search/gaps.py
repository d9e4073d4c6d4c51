"""Points that the givens allow, at which one side of a claim has a value and the other has none."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import sympy as sp
from flint import fmpq

from derivations import terms as t
from numeric.evidence.points.conversion import shown
from numeric.evidence.points.drawing import Cell, Interval, Style
from numeric.evidence.points.point import Point
from numeric.evidence.points.setting import Setting, free_in
from numeric.evidence.search.counterexamples import described
from numeric.evidence.search.neighbours import short, simplified, zeros_along
from numeric.evidence.search.questions import OneSided
from numeric.evidence.search.tally import Tally
from numeric.evidence.search.trials import Bench, Trial
from numeric.evidence.values.scalars import ONE, ZERO, Number
from numeric.evidence.values.work import RIGOROUS, work
from numeric.evidence.verdict import Cause, Gap

_MOST_KEPT = 12
_MOST_CONFIRMED = 3
_SMALL = fmpq(1, 5)
_NEAR = fmpq(1, 32)  # closer to the end of a range, sums and integrals converge too slowly to tell


def across_poles(bench: Bench, held: list[Trial]) -> Iterator[Trial]:
    """Trials on each side of a pole or a branch point, on it, and at the stated ends of each range.

    Where a side stops having a value, the other usually shows it by a denominator, a root or a logarithm.
    """
    setting = bench.setting
    start = next((each for each in held if each.point.style.numbers == "tame"), held[0])
    point, stop = start.point, work.spent + bench.plan.cheap + 6 * start.cost
    critical = _critical_terms(setting, bench.question.claim.relation in ("<", ">", "!="))
    zeros: dict[Cell, Number] = {}
    for cell in list(start.numbers)[:8]:
        if point.is_whole(cell):
            continue
        terms = [each for each in critical if cell.name in setting.mentions(each)]
        interval = point.interval(cell)
        found = (root for each in terms for root in zeros_along(each, point, cell, stop))
        roots = {short(root): root for root in found if interval.holds(root)}
        zeros |= {cell: roots[min(roots)]} if roots else {}
        values = _between(sorted(roots), interval, point.cells[cell]) + _ends(setting, cell, interval)
        for value in [*(each for each in values if each not in roots), *roots.values()]:
            if work.spent < stop and interval.holds(value):
                yield bench.run(point.copy({cell: value}), repair=False)
    together = [zeros] * (len(zeros) > 1) + [_heaviest_tails(start)] * setting.has_limits
    for changes in filter(None, together):
        yield bench.run(point.copy(changes), repair=False)


def _heaviest_tails(start: Trial) -> dict[Cell, Number]:
    """Small values for the positive parameters of the laws, which is where moments are lost."""
    point, laws = start.point, [draw.law for draw in start.point.setting.model.draws]
    cells = (
        x for x in start.numbers if not point.is_whole(x) and any(x.name in free_in(law) for law in laws)
    )
    return {cell: _SMALL for cell in cells if point.interval(cell)[:2] == (ZERO, None)}


def _critical_terms(setting: Setting, is_strict: bool) -> list[sp.Basic]:
    """The plain formulas at whose zeros the claim may change its behaviour."""
    found: list[sp.Basic] = []
    every_factor = setting.has_limits or is_strict  # a zero may then make an exception without being a pole
    for node in setting.nodes:
        if isinstance(node, sp.Pow) and (every_factor or not (node.exp.is_Integer and node.exp > 0)):
            found.append(node.base)
        elif isinstance(node, sp.log | sp.gamma | sp.loggamma):
            found.append(node.args[0])
        elif isinstance(node, sp.Mul | sp.Abs) and every_factor:
            found += node.args
        if isinstance(node, sp.Pow) and not setting.summed.isdisjoint(free_in(node.exp)):
            found += [node.base - 1, node.base + 1]  # the ratio of a geometric series
        elif isinstance(node, t.LimitOf):
            ratios = (x.base for x in t.subterms(node.body) if x.is_Pow and node.variable in free_in(x.exp))
            found += [ratio + step for ratio in ratios for step in (-1, 1)]
    bound = {each for node in setting.nodes if isinstance(node, t.Binder) for each in node.bound}
    plain = (
        each for each in found if not t.is_matrix(each) and not t.contains(each, t.Binder, t.Conditional)
    )
    return list(dict.fromkeys(each for each in plain if free_in(each) and bound.isdisjoint(free_in(each))))


def _between(roots: list[fmpq], interval: Interval, tried: fmpq) -> list[fmpq]:
    """A value in each stretch between the roots, but for the one that has been tried."""
    if not roots:
        return []
    lower: fmpq = interval.lower if type(interval.lower) is fmpq else min(roots[0], tried) - 2
    upper: fmpq = interval.upper if type(interval.upper) is fmpq else max(roots[-1], tried) + 2
    stretches = pairwise([lower, *roots, upper])
    return [(a + b) / 2 for a, b in stretches if not a < tried < b]


def _ends(setting: Setting, cell: Cell, interval: Interval) -> list[fmpq]:
    """A closed end itself. Close to an open one, only a limit, a sum or an integral can be lost unseen."""
    if not any(cell.name in free_in(fact) for fact in setting.model.facts):
        return []
    lower, upper = interval[:2]
    width = ONE if lower is None or upper is None else min(ONE, upper - lower)
    ends: list[Any] = [(lower, interval.open_below, 1), (upper, interval.open_above, -1)]
    return [
        end + (way * _NEAR * width if is_open else ZERO)
        for end, is_open, way in ends
        if type(end) is type(width) is fmpq and (setting.has_limits or not is_open)
    ]


def beyond_supports(bench: Bench) -> Iterator[Trial]:
    """Gaps in a formula for a density, where a support moves with a parameter as that of U(0, θ) does."""
    if question := bench.question.beyond_supports():
        wider, stop = Bench(question, bench.plan), work.spent + 2 * bench.plan.cheap
        for seed in range(12):
            if work.spent < stop:
                trial = wider.run(Point(question.setting, Style((2,), sign=1 if seed % 3 else 0), seed))
                if trial.gap and trial.gap.cause is Cause.SUPPORT:
                    yield trial


def as_edge(bench: Bench, trial: Trial) -> Trial | None:
    """A failure as a gap, if it lies just between values at which the claim holds and ones that diverge.

    So it is with r = 1 for the limit of rⁿ: one condition on r excludes it along with all beyond it.
    """
    point = trial.point
    for cell, value in trial.numbers.items() if bench.setting.has_limits else ():
        if not point.is_whole(cell) and value.height_bits() < 8:
            around = [value + step for step in (-_NEAR, _NEAR) if point.interval(cell).holds(value + step)]
            trials: list[Trial] = []
            for each in around if len(around) == 2 else ():
                trials.append(bench.run(point.copy({cell: each}), repair=False))
                if trials[-1].fails:
                    return None
            gaps = [each.gap for each in trials if each.gap and each.gap.cause is Cause.DIVERGENCE]
            if gaps and any(each.comparison for each in trials):
                return Trial(
                    point, trial.cells, problem=OneSided(gaps[0].side, Cause.EDGE), methods=trial.methods
                )
    return None


def reported(bench: Bench, tally: Tally, missed: list[Trial]) -> tuple[Gap, ...]:
    """The gaps among these trials, if one is found again with more care. That one comes first."""
    found = [x for x in missed if x.gap and (x.methods <= RIGOROUS or not x.point.style.is_extreme)]
    found.sort(key=lambda each: (not each.point.style.is_ordinary, each.gap and each.gap.cause is Cause.EDGE))
    for trial in found[:_MOST_CONFIRMED]:
        simplest = trial
        if trial.point.setting is bench.setting and trial.gap and trial.gap.cause is not Cause.EDGE:
            simplest = _simplest(bench, trial, trial.gap)
            if trial.gap.cause is not Cause.DOMAIN and not simplest.methods <= RIGOROUS:
                with work.second_opinion([]):
                    again = bench.run(simplest.point.copy(), repair=False)
                if not again.gap:
                    if not again.comparison and trial.point.style.is_plain:
                        tally.doubt = "a side seems to diverge at one point, but that could not be confirmed"
                    continue
        first, *others = map(_gap, dict.fromkeys([simplest, *found[found.index(trial) :][:_MOST_KEPT]]))
        formulas, note = described(simplest.point)
        return replace(first, formulas=formulas, note=note), *others
    return ()


def _simplest(bench: Bench, trial: Trial, gap: OneSided) -> Trial:
    return simplified(bench, trial, lambda other: other.gap is not None and other.gap.args == gap.args)


def _gap(trial: Trial) -> Gap:
    assert trial.gap
    return Gap(shown(trial.point, trial.cells), trial.gap.side, trial.gap.cause)
