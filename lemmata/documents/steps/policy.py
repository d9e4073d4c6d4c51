"""From the cases of a step to its verdict. Every reason to refute it, or to hold back, is weighed here."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lemmata.diagnosis.formal import Choice, Kind, Result
from lemmata.diagnosis.formal.explicit import LOGS
from lemmata.diagnosis.formal.survey import family, is_density, variables
from lemmata.diagnosis.repairs import Edit, Slip
from lemmata.documents.findings import Outcome
from lemmata.documents.mending import mended, place
from lemmata.documents.steps import rounding, slips
from lemmata.documents.steps.cases import Case
from lemmata.documents.steps.exact import ExactCase, with_setting
from lemmata.documents.steps.examining import Examination, is_weak
from lemmata.documents.steps.formal import FormalCase
from lemmata.documents.steps.roles import Role, editable_sides
from lemmata.documents.steps.signs import DOUBTFUL, Sign
from lemmata.documents.steps.step import Step, unknowns
from lemmata.syntax import clauses as c
from lemmata.syntax import tree as t
from lemmata.syntax import trees
from lemmata.syntax.double_signs import has_double_sign

_NEAR = 3  # sentences between a law and a formula that is refuted by that law alone


def refutation(
    found: Examination, role: Role, sides: Sequence[int] | None = None, is_copy: bool = False
) -> Outcome | None:
    """The refutation of a step that is not confirmed, if it is surely a slip."""
    step, cues = found.step, found.step.entry.cues
    if (
        cues.denied
        or found.is_close
        or step.entry.statement.captioned
        or any(each.result is Result.MIXED and each.is_telling for each in found.cases[:1])
    ):
        return None
    if step.sign.text in c.ORDERS:
        return _reversal(found) if role is Role.CLAIM and not cues.rough else None
    sides = editable_sides(step, role) if sides is None else sides
    for sign, case, edit in _signs(found, role, sides, is_copy):
        if (cues.rough or step.entry.statement.is_worded) and (
            not edit or edit.slip in (Slip.FACTOR, Slip.NUMBER, Slip.COPY)
        ):
            continue
        if rounding.has_decimals(case) and (not edit or edit.slip is Slip.NUMBER) and rounding.rounded(case):
            continue
        if found.conditional and not (edit and slips.is_erased(slips.Repair(case, edit), found.conditional)):
            continue
        if step.page.names_a_variant(step.entry, t.walk(t.joined(t.Listing, step.pair))):
            return None
        if outcome := refuted(sign, case, edit):
            return outcome
    return None


def _signs(
    found: Examination, role: Role, sides: Sequence[int], is_copy: bool
) -> Iterator[tuple[Sign, Case, Edit | None]]:
    step, cues = found.step, found.step.entry.cues
    is_offered = (
        role in (Role.CLAIM, Role.RENAMING, Role.FORMULA) and not cues.cased and not step.entry.assumed
    )
    answers = [
        x
        for x in found.failures
        if isinstance(x, ExactCase) and is_offered and x.is_telling and x.answers_a_law and not x.variant
    ]
    # An equation that is being solved claims nothing, but each line must follow from the last.
    rearranged = [each for each in found.cases if each.follows and _is_rearranged(each)]
    others = [each for each in found.cases if not each.follows]
    for cases, where in ((others, sides), (answers, () if sides else (1,)), (rearranged, (1, 0))):
        if repair := slips.repair(step, cases, where, is_copy):
            is_unshapely = repair.case.result is Result.CLASH
            yield (
                Sign.INCONSEQUENT
                if repair.case.follows
                else Sign.UNSHAPELY
                if is_unshapely
                else Sign.DIFFERS,
                repair.case,
                repair.edit,
            )
    if role is Role.CLAIM and (case := _odd_one_out(found)):
        yield Sign.ODD_ONE_OUT, case, None
    for case in answers[:1]:
        laws = [each.entry for each in case.givens if each.kind == "law" and each.entry.kind != "given"]
        # The hypothesis of a theorem lasts to the end of its proof.
        is_near = all(each.cues.theorem or cues.sentence - each.cues.sentence <= _NEAR for each in laws)
        if is_near and not any(each.kind != "law" and each.kind != "condition" for each in case.givens):
            yield Sign.DIFFERS, case, None
    if role in (Role.CLAIM, Role.FORMULA) and not cues.conditional and _is_factorisation(step):
        lenient = (
            x for x in found.failures if isinstance(x, FormalCase) and Choice(Kind.INDEPENDENT) in x.choices
        )
        yield from ((Sign.DIFFERS, each, None) for each in lenient if not each.givens and not each.follows)
    for case in found.failures[:1] if role is Role.CLAIM else ():
        is_worked_out = not step.is_first or sum(map(trees.size, step.pair)) > 6
        if (
            _is_plain_algebra(case)
            or rounding.is_arithmetic(case)
            and not case.givens
            and is_worked_out
            and trees.size(step.pair[0]) > 2
        ):
            yield Sign.DIFFERS, case, None


def _is_factorisation(step: Step) -> bool:
    """Whether both sides are products and ratios of one law's densities, over the same variables."""

    def densities(node: t.Node) -> list[t.Node]:
        is_product = isinstance(node, t.Product | t.Frac) or t.is_a(node, t.Binary, "cdot", "times", "/")
        return [each for part in node.args for each in densities(trees.bare(part))] if is_product else [node]

    left, right = map(densities, step.pair)
    if step.sign.text != "=" or len(left + right) < 4 or not all(map(is_density, left + right)):
        return False
    names = [{x for each in side for x in c.leaves(each.args[1].args[0])} for side in (left, right)]
    is_plain = all(isinstance(each, t.Name) for each in names[0])
    return is_plain and names[0] == names[1] and len({each.args[0] for each in left + right}) == 1


def _is_rearranged(case: Case) -> bool:
    """Whether an equation is offered as the one above in another form. A factor may have been divided out."""
    step, earlier = case.step, case.follows
    assert earlier
    own, theirs = unknowns(*step.pair), unknowns(earlier.tree)
    defined = {trees.key(each.subject) for each in case.givens}
    new, lost = own - theirs - defined, theirs - own - defined
    cues, is_implied = step.entry.cues, step.entry.statement.joiner == "implies"
    is_beside = (
        earlier.entry.statement.formula == step.entry.statement.formula or cues.inferred or cues.zeroed
    )
    # With a letter of its own it is a new statement, such as a density in other parameters.
    counts = {x.above.text for x in t.walk(earlier.tree) if isinstance(x, t.Big)}
    return is_beside and not cues.cased and new <= counts and len(own) > 2 * len(lost) + (not is_implied)


def _odd_one_out(found: Examination) -> Case | None:
    """The failure of a side that agrees with neither neighbour, while they agree with each other."""
    step = found.step
    (before, side), after = step.pair, step.following
    if not after or step.sign.text != "=" or trees.are_same(before, after):
        return None
    said = [each.value for each in step.of_kind("definition", "equation") if each.subject == before]
    if not _vocabulary(side) <= set().union(*map(_vocabulary, (before, after, *said))):
        return None
    cases = [each for each in slips.suspects(found.cases) if each.result is Result.FAILS and not each.follows]
    # Formally the middle side may differ by what an integral is worth, so there the judge alone is heard.
    cases = [each for each in cases if not isinstance(each, FormalCase) or each.is_exact]
    return next(
        (x for x in cases if x.glance((before, after)) is Result.HOLDS and x.confirms((before, after))), None
    )


def _vocabulary(side: t.Node) -> set[str]:
    return trees.keys(side) | {each.text for each in t.walk(side) if isinstance(each, t.Name | t.Word)}


def _is_plain_algebra(case: Case) -> bool:
    """Whether it is a long step between the same numbers, which nothing else on the page ties together."""
    step = case.step
    if (
        not isinstance(case, FormalCase)
        or case.givens
        or case.follows
        or case.choices
        or step.sign.text != "="
    ):
        return False
    if any(map(has_double_sign, step.pair)):
        return False
    survey, kinds = (
        case.bench.survey,
        (t.Sum, t.Product, t.Frac, t.Sup, t.Unary, t.Binary, t.Number, t.Name, t.Empty, t.Root),
    )
    names = trees.keys(step.pair[0])
    if (
        names != trees.keys(step.pair[1])
        or not all(isinstance(each, kinds) for each in survey.parts)
        or any(survey.ranks.values())
    ):
        return False
    is_expansion = (
        isinstance(step.pair[0], t.Sup)
        and len(trees.operands(step.pair[1])) > 1
        and not (step.entry.cues.special_matrices or step.entry.cues.independence)
        and len(names) > 1
        and not step.entry.cues.conditional
    )
    if (
        step.is_first
        and not is_expansion
        or min(map(trees.size, step.pair)) < 7 - 2 * is_expansion
        or not all(
            each.isalpha() and each.islower() and "hat" not in each and "bar" not in each for each in names
        )
    ):
        return False
    said = (given for each in step.page.entries if each is not step.entry for given in each.givens)
    return not any(
        x.kind in ("definition", "equation")
        and not trees.is_call(x.subject)
        and set() < trees.keys(x.subject) <= names
        for x in said
    )


def _reversal(found: Examination) -> Outcome | None:
    """An inequality whose opposite always holds. It is of no use as a condition, so it is a slip."""
    step = found.step
    if step.entry.kind != "display" or step.entry.cues.conditional or not all(map(trees.keys, step.pair)):
        return None
    for case in (
        each for each in found.failures if each.is_telling and not each.imbalance and not each.conditions
    ):
        assert isinstance(case, ExactCase) and case.question
        sign = step.sign.with_text(">=" if "<" in step.sign.text else "<=")
        opposite = replace(case, step=replace(step, sign=sign))
        if not case.question.doubts and opposite.result is Result.HOLDS and opposite.confirms(step.pair):
            outcome = refuted(Sign.REVERSED, case, None)
            return outcome and replace(outcome, repair="reverse the inequality")
    return _reversal_in_laws(found)


def _reversal_in_laws(found: Examination) -> Outcome | None:
    """A bound between densities alone, such as Jensen's, leaves no range of a letter unsaid."""
    step = found.step
    if not all(
        any(map(is_density, t.walk(side))) and any(x.text in LOGS for x in t.walk(side)) for side in step.pair
    ):
        return None
    case = FormalCase(step, found.meter)
    is_balanced = (
        not case.imbalance
        and case.bench.survey.has_mean
        and not case.bench.survey.outside_means
        - set(case.bench.survey.sizes)
        - set(case.bench.survey.indices)
        - {family(x)[0] for each in case.bench.survey.densities for x in variables(each)}
    )
    if not is_balanced or case.bench.compare(enough=8) is not Result.FAILS:
        return None
    example = case.counterexample()
    sign = Sign.REVERSED
    return case.outcome(
        "refuted", sign.message, code=sign.code, counterexample=example, repair="reverse the inequality"
    )


def refuted(sign: Sign, case: Case, edit: Edit | None) -> Outcome | None:
    step = case.step
    if isinstance(case, FormalCase) and edit:
        case = case.least_for(edit.mended)
    example = case.counterexample()
    if not example and case.result is not Result.CLASH:
        return None
    if isinstance(case, FormalCase) and example and not case.follows:
        is_as_written = not case.choices and not case.constraints
        # A first sign may state something new about a name, so what was said of it before may not apply.
        needs_both = sign is Sign.DIFFERS and step.is_first and bool(case.written or case.ambiguous)
        if is_as_written or needs_both:
            # The judge has the last word on what it can read, and finds plainer numbers.
            exact = ExactCase(step, case.meter, with_setting(step, case.written))
            if is_as_written and exact.holds and exact.is_telling and exact.confirms(step.pair):
                return None
            if needs_both and not (exact.result is Result.FAILS and exact.is_telling):
                return None
            example = is_as_written and exact.result is Result.FAILS and exact.counterexample() or example
    outcome = case.outcome("refuted", sign.message, code=sign.code, counterexample=example)
    if edit:
        statement = step.entry.statement
        outcome.repair = f"{edit.wording}, on the {('left', 'right')[edit.at]}"
        outcome.mended = mended(step.page.passage.formulas[statement.formula].text, statement, edit)
        outcome.span = place(statement, edit.part)
    return outcome


def unsettled(found: Examination) -> Outcome:
    """What is said of a claim that is neither confirmed nor refuted."""
    if case := found.conditional:
        conditions = " and ".join(each.text for each in case.conditions)
        return case.outcome(
            "conditional",
            f"it holds if {conditions}",
            hint=f"state that {conditions}" if not is_weak(case) else None,
        )
    if hole := next((x for side in found.step.pair for x in t.walk(side) if isinstance(x, t.Hole)), None):
        return Outcome("unreadable", f"expected {hole.text}")
    if found.is_close:
        return Outcome("undecided", "its sides are close, and its numbers may be rounded")
    if any(each.result is Result.MIXED for each in found.cases):
        return Outcome(
            "undecided", "it holds for some values and not for others", hint="state the range that is meant"
        )
    failures = sorted(found.failures, key=lambda each: each.imbalance)
    if known := [each for each in failures if not isinstance(each, FormalCase) or each.is_exact]:
        left, right = known[0].letters
        names = sorted(left ^ right)
        hint = (
            f"say how {', '.join(names)} relate{'s' * (len(names) == 1)} to the rest"
            if names
            else "state the condition that it needs"
        )
        message = "it does not follow from what the page states, which may not be all that is meant"
        return Outcome(
            "undecided", message, hint=hint, code=DOUBTFUL if not names and known[0].is_telling else ""
        )
    if failures:
        return Outcome("undecided", "it does not follow by algebra and the rules of probability alone")
    read = [each for each in found.cases if not getattr(each, "is_unreadable", False)]
    return Outcome(
        "undecided" if read or not found.cases else "unreadable",
        next((x.reason for x in (*read, *found.cases) if x.reason), "nothing on the page bears on it"),
    )
