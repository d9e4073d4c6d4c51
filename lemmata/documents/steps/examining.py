"""Trying a step in each of its cases: formally first, and before the judge where that is not enough."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from lemmata.diagnosis.formal import Result
from lemmata.diagnosis.formal.choices import Standing
from lemmata.diagnosis.formal.survey import is_average, is_density
from lemmata.documents.findings import Outcome
from lemmata.documents.page import EQUAL, is_law
from lemmata.documents.steps import rounding
from lemmata.documents.steps.cases import Case, Meter
from lemmata.documents.steps.exact import ExactCase, exact_cases, with_setting
from lemmata.documents.steps.formal import FormalCase, formal_cases
from lemmata.documents.steps.rewriting import applicable
from lemmata.documents.steps.roles import Role
from lemmata.documents.steps.step import Step
from lemmata.syntax import tree as t
from lemmata.syntax import trees
from lemmata.syntax.double_signs import has_double_sign
from lemmata.syntax.vocabulary import words

_LARGEST_PROVED = 45  # nodes


_KNOWN_TO_THE_JUDGE = words("Phi phi psi gamma zeta Gamma F I H h")  # and unknown functions formally


@dataclass
class Examination:
    """How a step fares in each case that was tried."""

    step: Step
    meter: Meter
    cases: list[Case] = field(default_factory=list)
    confirmation: Outcome | None = None
    conditional: Case | None = None  # the least lenient case in which it holds
    is_close: bool = False  # rounding may be why it fails

    @property
    def failures(self) -> list[Case]:
        return [each for each in self.cases if each.result is Result.FAILS]


def examined(step: Step, meter: Meter, role: Role = Role.CLAIM, proving: bool = True) -> Examination:
    found = Examination(step, meter)
    is_named = role in (Role.NAMING, Role.RENAMING) and step.is_first
    is_open = is_named or role is Role.FORMULA and not _has_meaning(step.pair[0]) and not step.of_kind("law")
    if (
        is_open
        and not step.equation_before
        and not any(applicable((step.pair[0], t.ZERO), step.of_kind("definition", "equation")))
    ):
        return found  # A name's value can only follow from an earlier one, or from the equation before it.
    formal: list[FormalCase] = []
    if step.sign.text in (*EQUAL, "=:", "propto") or step.sign.text == "~" and is_law(step.pair[0]):
        formal = formal_cases(step, meter, needs_a_given=is_open)
        if formal[0].holds and not formal[0].conditions:
            found.confirmation = (
                proving and _proved(formal[0]) or formal[0].outcome("supported", _support(formal[0]))
            )
            return found
        found.conditional = formal[0] if formal[0].holds else None
        found.cases += [each for each in formal if not each.holds]
    if _needs_the_judge(step, formal, role):
        hints = [each.written for each in formal[:1] if each.written and not each.follows]
        for case in exact_cases(step, meter, hints):
            if is_open and not any(each.kind in ("definition", "equation") for each in case.givens):
                continue
            if case.holds and (outcome := case.confirmation()):
                if not case.conditions:
                    found.confirmation = outcome
                    break
                found.conditional = (
                    case if not found.conditional or is_weak(found.conditional) else found.conditional
                )
            else:
                found.cases.append(case)
    numeric = (
        x
        for x in found.failures
        if (rounding.is_arithmetic(x) or not isinstance(x, FormalCase))
        and not x.conditions
        and not any(x.letters)
    )
    for outcome in filter(None, map(rounding.rounded, numeric)) if not found.confirmation else ():
        found.is_close = True
        if outcome.status != "undecided":
            found.confirmation = outcome
            break
    return found


def _has_meaning(node: t.Node) -> bool:
    return (
        is_average(node)
        or is_density(node)
        or isinstance(node, t.Apply)
        and (
            t.is_a(node.inner, t.Listing, "||")
            or t.stem(node.head).text in trees.OPERATORS - set("fFGMD")
            or is_law(node)
        )
    )


def is_weak(case: Case) -> bool:
    return any(each.standing is Standing.WEAK for each in case.conditions)


def _support(case: FormalCase) -> str:
    if trees.are_same(*case.step.pair):
        return "its sides are the same"
    return "its sides agree at every point tried, whatever its unknown functions, laws and ranges are"


def _proved(case: FormalCase) -> Outcome | None:
    """The prover is asked only of a short step that the binder will read as it was evaluated."""
    if any(map(has_double_sign, case.pair)):
        return None
    if case.follows or case.constraints or case.choices or sum(map(trees.size, case.pair)) > _LARGEST_PROVED:
        return None
    exact = ExactCase(case.step, case.meter, with_setting(case.step, case.written))
    return exact.proved() if exact.result is Result.HOLDS else None


def _needs_the_judge(step: Step, formal: Sequence[FormalCase], role: Role) -> bool:
    """Whether the step has something whose value the formal evaluation does not know."""
    if any(isinstance(each, t.Hole) or each.text == "pm" for side in step.pair for each in t.walk(side)):
        return False
    if not formal:
        is_derived = trees.keys(step.pair[0]) & {
            trees.key(each.subject) for each in step.of_kind("definition")
        }
        return role is Role.CLAIM or role is Role.MODEL and bool(is_derived and step.of_kind("law"))
    if formal[0].imbalance > 3 and not step.of_kind("law"):
        return False
    if formal[0].result is Result.MIXED or formal[0].holds and is_weak(formal[0]):
        return True
    has_law = any(
        each.is_near(step.entry) or each.letters & trees.letters(*step.pair) for each in step.of_kind("law")
    )
    return any(
        isinstance(each, t.Integral | t.Evaluated | t.Table)
        or isinstance(each, t.Big)
        and (each.text not in ("sum", "prod", "nabla") or "infty" in t.label(each.above))
        or trees.is_call(each)
        and (
            has_law
            or is_law(each)
            or t.stem(each.head).text in _KNOWN_TO_THE_JUDGE
            or isinstance(each.head, t.Word)
            and trees.is_operator(each)
        )
        for each in (*t.walk(formal[0].pair[0]), *t.walk(formal[0].pair[1]))
    )
