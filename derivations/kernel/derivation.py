"""Steps, chains of steps, and how a chain is checked."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import Any

from sympy import Basic, oo

from derivations.algebra import Context, NoForm
from derivations.definedness import Site
from derivations.kernel.guard import Guard, of_limits
from derivations.kernel.rule import RULES, Kind, Misfit, Rule
from derivations.laws import Law
from derivations.terms import Claim, Model, Relation, children, subterms, with_children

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
    existence: tuple[Derivation, ...] = ()  # these work out the limits that the step needs to exist

    @property
    def theorem(self) -> str:
        """The classical theorem that this step cites. One about any law is named for the law in hand."""
        titles = (each.title for each in self.witness if isinstance(each, Law))
        return self.rule.theorem.replace("@", next(titles, ""))

    @property
    def relation(self) -> Relation:
        return self.rule.relation

    @property
    def lemmas(self) -> tuple[Derivation, ...]:
        """The side derivations that this step cites."""
        return tuple(each for each in self.witness if isinstance(each, Derivation))


@dataclass(frozen=True)
class Derivation:
    """A proposed chain of steps from `start`, under the model and the further `hypotheses`."""

    model: Model
    start: Basic
    steps: tuple[Step, ...] = ()
    hypotheses: tuple[Basic, ...] = ()
    goal: Basic | None = None  # the other side of a claim, which like `start` is taken to be defined
    existence: tuple[Derivation, ...] = ()  # these work out the limits that are left in the result

    @property
    def sides(self) -> tuple[Basic, ...]:
        """The terms that were asked about."""
        return (self.start,) if self.goal is None else (self.start, self.goal)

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
        return tuple(filter(None, dict.fromkeys(step.theorem for step in self._all_steps())))

    @property
    def known_result(self) -> str:
        """The theorem that the chain only restates, if it does no more than that."""
        work = [
            step
            for step in self._all_steps()
            if step.rule.theorem
            or not (step.lemmas or step.rule.kind is Kind.DEFINITION or RULES[step.rule.name].minor)
        ]
        if len(work) != 1 or work[0].rule.method:
            return ""
        asked = {type(each) for side in self.sides for each in subterms(self.model.unfold(side))}
        return work[0].theorem if type(work[0].target) in asked else ""

    def _all_steps(self) -> Iterator[Step]:
        for step in self.steps:
            for lemma in (*step.lemmas, *step.existence):
                yield from lemma._all_steps()
            yield step
        for lemma in self.existence:
            yield from lemma._all_steps()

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
    rule: Rule,
    before: Basic,
    target: Basic,
    witness: tuple[Any, ...],
    context: Context,
    existence: tuple[Derivation, ...] = (),
) -> Step | None:
    """Apply a rule at each occurrence of `target`, in a term whose operations have values.

    Raises `Unmet` if a side condition cannot be shown, and its kind `Undefined` if a term may have no value.
    """
    if rule.relation != "=" and target != before:
        return None  # only equals may be put for equals inside a larger term
    if not rule.fits(target, context, *witness):
        return None
    applied, guard = False, Guard(rule, worked_out_by(existence))

    def visit(term: Basic, here: Context) -> Basic:
        nonlocal applied
        if term == target:
            with suppress(Misfit, NoForm), here.deferring() as deferred:
                if rule.unfolds or not here.conceals(term):
                    result = rule.apply(term, here, *witness)
                    guard.use_of_rule(term, result, witness, deferred, here)
                    term, applied = result, True
            return term
        parts = children(term)
        changed = [
            visit(part, here.inside(term, position)) if _occurs(target, part) else part
            for position, part in enumerate(parts)
        ]
        if changed == list(parts):
            return term
        guard.rebuilding(term, changed, result := with_children(term, changed), here)
        return result

    with context.recording() as conditions:
        after = visit(before, context)
    return Step(rule, before, after, target, witness, tuple(conditions), existence) if applied else None


def worked_out_by(lemmas: tuple[Derivation, ...]) -> Callable[[Any, Site], bool]:
    """The test that a limit exists because one of these lemmas finds its value."""

    def is_worked_out(term: Basic, site: Site) -> bool:
        unfold = site.context.model.unfold
        lemma = next((each for each in lemmas if unfold(each.start) == term and each.relation == "="), None)
        if lemma is None or lemma.result in (oo, -oo):
            return False
        site.context.require(*lemma.hypotheses)
        with site.context.recording():
            follow(lemma, site.context)
        others = worked_out_by(tuple(each for each in lemmas if each is not lemma))  # none vouches for itself
        Site(site.context, worked_out=others).require(open_limits(lemma, site.context))
        return True

    return is_worked_out


def open_limits(derivation: Derivation, context: Context) -> tuple[Basic, ...]:
    """What must exist for a chain to mean anything: the limits in its result, from which the rest follow."""
    is_settled = any(step.rule.settles and step.target == step.before for step in derivation.steps[-1:])
    return () if is_settled else of_limits(derivation.result, context)


def _occurs(target: Basic, term: Basic) -> bool:
    return term == target or any(_occurs(target, part) for part in children(term))


def follow(derivation: Derivation, context: Context) -> Basic:
    """Check every step in `context`, which must supply the hypotheses, and give the result."""
    if context.followed.get(id(derivation)) is derivation:
        return derivation.result
    term = derivation.start
    for number, step in enumerate(derivation.steps, 1):
        trusted = RULES.get(step.rule.name)
        if trusted is None or vars(trusted.saying("")) != vars(step.rule.saying("")):
            raise ReplayError(f"step {number} uses {step.rule.name}, which is not a trusted rule")
        if step.before != term:
            raise ReplayError(f"step {number} does not begin where the one before it ends")
        again = take_step(step.rule, term, step.target, step.witness, context, step.existence)
        if again is None or again.after != step.after:
            raise ReplayError(f"step {number} does not follow by the rule {step.rule.name}")
        term = step.after
    derivation.relation  # noqa: B018  (raises if the relations do not join)
    context.followed[id(derivation)] = derivation
    return term
