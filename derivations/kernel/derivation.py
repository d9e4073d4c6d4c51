"""Steps, chains of steps, and the replay that checks a chain again."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import Any

from sympy import Basic

from derivations.algebra import Context, NoForm, Unmet
from derivations.kernel.rule import RULES, Misfit, Rule
from derivations.terms import Claim, Model, Relation, children, with_children

_IMPLIES = {"=": {"<=", ">="}, "<": {"<=", "!="}, ">": {">=", "!="}}


class ReplayError(Exception):
    """A derivation does not follow from the rules."""


@dataclass(frozen=True)
class Step:
    """`before relation after`, by applying `rule` wherever `target` occurs in `before`."""

    rule: Rule
    before: Basic
    after: Basic
    target: Basic
    witness: tuple[Any, ...] = ()
    conditions: tuple[Basic, ...] = ()  # the side conditions that the rule needed

    @property
    def relation(self) -> Relation:
        return self.rule.relation

    @property
    def lemmas(self) -> tuple[Derivation, ...]:
        """The side derivations that this step cites."""
        return tuple(each for each in self.witness if isinstance(each, Derivation))


@dataclass(frozen=True)
class Derivation:
    """A chain of steps from `start`, valid under the model and the further `hypotheses`."""

    model: Model
    start: Basic
    steps: tuple[Step, ...] = ()
    hypotheses: tuple[Basic, ...] = ()

    @property
    def result(self) -> Any:
        return self.steps[-1].after if self.steps else self.start

    @property
    def relation(self) -> Relation:
        """How `start` stands to `result`."""
        return reduce(_compose, (step.relation for step in self.steps), "=")

    @property
    def claim(self) -> Claim:
        """What the chain shows. A step that drops a constant names, last, the variables that it keeps."""
        kept = [set(step.witness[-1]) for step in self.steps if step.relation == "propto"]
        variables = tuple(sorted(set.intersection(*kept), key=str)) if kept else ()
        return Claim(self.start, self.relation, self.result, variables)

    @property
    def theorems(self) -> tuple[str, ...]:
        """The classical theorems that the chain and its lemmas rest on."""
        cited = (name for step in self.steps for lemma in step.lemmas for name in lemma.theorems)
        return tuple(filter(None, dict.fromkeys([*cited, *(step.rule.theorem for step in self.steps)])))

    def shows(self, claim: Claim) -> bool:
        shown = self.claim
        fits = claim.relation in {shown.relation, *_IMPLIES.get(shown.relation, ())}
        if claim.relation == "propto":
            fits = shown.relation == "=" or (fits and set(claim.variables) <= set(shown.variables))
        return fits and (shown.lhs, shown.rhs) == (claim.lhs, claim.rhs)

    def latex(self) -> str:
        from derivations.typeset import derivation_latex

        return derivation_latex(self)

    def _repr_markdown_(self) -> str:
        from derivations.typeset import derivation_markdown

        return derivation_markdown(self)


def _compose(first: Any, second: Any) -> Any:
    if "=" in (first, second):
        return second if first == "=" else first
    if first == second == "propto":
        return first
    if first[0] == second[0] and first[0] in "<>":
        return min(first, second, key=len)
    raise ReplayError(f"a chain cannot join {first} and {second}")


def take_step(
    rule: Rule, before: Basic, target: Basic, witness: tuple[Any, ...], context: Context
) -> Step | None:
    """Apply a rule at each occurrence of `target`. Raises `Unmet` if a side condition cannot be shown."""
    if (rule.relation != "=" or rule.alone) and target != before:
        return None  # only equals may be put for equals inside a larger term
    if not rule.fits(target, context, *witness):
        return None
    applied = False

    def visit(term: Basic, here: Context) -> Basic:
        nonlocal applied
        if term == target:
            with suppress(Misfit, NoForm):
                if rule.unfolds or not here.conceals(term):
                    term, applied = rule.apply(term, here, *witness), True
            return term
        parts = children(term)
        changed = [
            visit(part, here.inside(term, position)) if _occurs(target, part) else part
            for position, part in enumerate(parts)
        ]
        return term if changed == list(parts) else with_children(term, changed)

    with context.recording() as conditions:
        after = visit(before, context)
    return Step(rule, before, after, target, witness, tuple(conditions)) if applied else None


def _occurs(target: Basic, term: Basic) -> bool:
    return term == target or any(_occurs(target, part) for part in children(term))


def follow(derivation: Derivation, context: Context) -> Basic:
    """Check every step in `context`, which must supply the hypotheses, and give the result."""
    term = derivation.start
    for number, step in enumerate(derivation.steps, 1):
        trusted = RULES.get(step.rule.name)
        if trusted is None or vars(trusted.saying("")) != vars(step.rule.saying("")):
            raise ReplayError(f"step {number} uses {step.rule.name}, which is not a trusted rule")
        if step.before != term:
            raise ReplayError(f"step {number} does not begin where the one before it ends")
        again = take_step(step.rule, term, step.target, step.witness, context)
        if again is None or again.after != step.after:
            raise ReplayError(f"step {number} does not follow by the rule {step.rule.name}")
        term = step.after
    derivation.relation  # noqa: B018  (raises if the relations do not join)
    return term


def replay(derivation: Derivation) -> None:
    """Check a derivation from nothing but its model and hypotheses. Raises `ReplayError` if it fails."""
    try:
        follow(derivation, Context.of(derivation.model).assuming(*derivation.hypotheses))
    except Unmet as unmet:
        raise ReplayError(f"the side condition {unmet.fact} does not follow from the givens") from None
