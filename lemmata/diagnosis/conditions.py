"""Finding and naming the condition that a claim needs and its givens lack."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.typeset import latex
from derivations.typeset.passage import formulas
from lemmata.diagnosis.candidates import domains, supports, thresholds, tidied
from lemmata.verdict import Status
from numeric.evidence import Cause, Evidence, Gap, judge, truths

_MOST_ROUNDS = 6
_MOST_FACTS = 4
_SIDES = ("the left side", "the right side")


@dataclass(frozen=True)
class Assessment:
    """What the judge finds once the missing conditions, if there are any, are added to the givens."""

    claim: t.Claim
    model: t.Model  # with the `facts`
    evidence: Evidence  # under that model
    gap: Gap | None = None  # where the claim does not hold under the givens alone
    facts: tuple[Any, ...] = ()  # which close every gap; none if they could not be named

    @property
    def status(self) -> Status:
        status = Status(self.evidence.status)
        return Status.CONDITIONAL if self.is_conditional and status == Status.SUPPORTED else status

    @property
    def is_conditional(self) -> bool:
        return bool(self.gap or self.facts)

    @property
    def is_unnamed(self) -> bool:
        return bool(self.gap and not self.facts)

    @property
    def conditions(self) -> tuple[str, ...]:
        """As phrases with `$math$`."""
        if self.facts or not self.gap:
            return tuple(formulas(self.facts))
        if self.gap.cause is Cause.SUPPORT:
            return ("the density is not zero",)
        return (f"{_SIDES[self.gap.side]} has a finite value",)

    @property
    def sentence(self) -> str:
        """Such as "it holds if $|r| < 1$; at $r = 2$ the left side diverges"."""
        holds = f"it holds if {' and '.join(self.conditions)}" * self.is_conditional
        return f"{holds}; {self.example}" if self.gap else holds

    @property
    def example(self) -> str:
        assert self.gap
        gap, term = self.gap, self.model.unfold((self.claim.lhs, self.claim.rhs)[self.gap.side])
        finding = {
            Cause.DOMAIN: "has no value",
            Cause.DIVERGENCE: "has no finite optimum" if t.contains(term, t.Optimum) else "diverges",
            Cause.SUPPORT: "takes a density outside its support",
            Cause.EDGE: "has another value",
        }[gap.cause]
        place = ", ".join(
            f"${latex(name)} = {latex(value)}$" for name, value in (gap.point | gap.formulas).items()
        )
        text = f"{_SIDES[gap.side]} {finding}" + (f" ({gap.note})" if gap.note else "")
        return f"at {place} {text}" if place else text


def assess(
    claim: t.Claim,
    model: t.Model,
    evidence: Evidence,
    deadline: float | None = None,
    is_formula: bool = False,
) -> Assessment:
    """Close the gaps in the judge's evidence, if it has any.

    Candidates are screened at the points already tried, and only the best are given to the judge. A gap that
    it finds joins those points. So a condition that is named is sufficient, as far as the judge can see.
    `is_formula` says that an inequality stands for an equation, so need hold only on a density's support.
    """
    if evidence.status == "refuted" and (is_formula or claim.relation == "="):
        return _within_supports(claim, model, evidence, deadline)
    if not evidence.gaps:
        return Assessment(claim, model, evidence)
    table = _Table(domains(claim, model), thresholds(claim, model), model)
    latest = evidence
    for _ in range(_MOST_ROUNDS):
        table.add(latest)
        if not (facts := table.best()):
            break
        narrower = replace(model, facts=(*model.facts, *facts))
        latest = judge(claim, narrower, deadline=deadline)
        if latest.status == "refuted":
            return Assessment(claim, model, latest)
        if not latest.gaps and (latest.points or not evidence.points and not latest.vetoes_proof):
            return Assessment(claim, narrower, latest, evidence.gaps[0], tidied(facts, model) or facts)
        if not latest.gaps:
            table.drop(facts)
    return Assessment(claim, model, evidence, evidence.gaps[0])


def _within_supports(
    claim: t.Claim, model: t.Model, evidence: Evidence, deadline: float | None
) -> Assessment:
    """A counterexample inside every support, if there is one. A density's formula need hold only there."""
    example, facts = evidence.counterexample, supports(claim, model)
    rows = truths(facts, [example.point], model) if example and facts else []
    if not example or [False] not in rows:
        return Assessment(claim, model, evidence)
    narrower = replace(model, facts=(*model.facts, *facts))
    inside = judge(claim, narrower, deadline=deadline)
    if inside.status == "refuted":
        return Assessment(claim, model, inside)
    if inside.status != "supported" or t.contains(
        sp.Tuple(claim.lhs, claim.rhs), t.Probability, sp.Piecewise
    ):
        return Assessment(claim, model, evidence)
    further, side = (
        assess(claim, narrower, inside, deadline),
        int(not t.contains(claim.lhs, t.Density, t.DensityOf)),
    )
    return replace(further, gap=Gap(example.point, side, Cause.SUPPORT), facts=(*facts, *further.facts))


class _Table:
    """Which candidates hold at the gaps, and which at the points where the claim does."""

    def __init__(self, needed: Sequence[Any], others: Sequence[Any], model: t.Model) -> None:
        self.needed, self.model = needed, model
        self.excludes: dict[Any, set[int]] = {fact: set() for fact in (*needed, *others)}
        self.losses = dict.fromkeys(self.excludes, 0.0)
        self.gaps, self.diverges = 0, False

    def add(self, evidence: Evidence) -> None:
        facts, count = list(self.excludes), len(evidence.gaps)
        points = [*(gap.point for gap in evidence.gaps), *evidence.held]
        for fact, row in zip(facts, truths(facts, points, self.model), strict=True):
            # What is asked of a made-up law or function cannot be told from a point, so is left to the judge.
            is_made_up = t.contains(fact, t.Call) or not fact.free_symbols.isdisjoint(self.model.arbitrary)
            is_blind = is_made_up and fact in self.needed and all(each is None for each in row)
            self.excludes[fact] |= {self.gaps + k for k in range(count) if row[k] is False or is_blind}
            self.losses[fact] += row[count:].count(False) + is_blind / 2
        self.gaps += count
        self.diverges |= any(gap.cause is Cause.DIVERGENCE for gap in evidence.gaps)

    def drop(self, facts: Sequence[Any]) -> None:
        del self.excludes[facts[-1]]

    def best(self) -> tuple[Any, ...]:
        """Few facts that exclude every gap, and as little else as they can."""
        useful = [fact for fact, gaps in self.excludes.items() if gaps]
        needed = [fact for fact in useful if fact in self.needed]
        if self.diverges:  # a root has a value at 0, but that is just where an integral may be lost
            useful = [x for x in useful if not (x in needed and isinstance(x, sp.Ge | sp.Le) and x.lhs.args)]
        chosen = [fact for fact in needed if self.losses[fact] < 1 and not self.diverges]
        if not self.diverges and len(set().union(*(self.excludes[fact] for fact in needed))) == self.gaps:
            useful = needed  # a book says x > 0 for Γ(x), although most negative x would do
        kept, left = len(chosen), set(range(self.gaps)).difference(*(self.excludes[x] for x in chosen))
        while left:
            options = [fact for fact in useful if self.excludes[fact] & left]
            if not options or len(chosen) - kept >= _MOST_FACTS:
                return ()
            chosen.append(min(options, key=lambda x: (self.losses[x], -len(self.excludes[x] & left))))
            left -= self.excludes[chosen[-1]]
        for fact in chosen[:-1] if len(chosen) > kept else ():
            if self.excludes[fact] <= set().union(*(self.excludes[x] for x in chosen if x != fact)):
                chosen.remove(fact)
        return tuple(chosen)
