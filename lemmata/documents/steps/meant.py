"""Reasons why an edit that makes a step true may still undo something that its author meant."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from lemmata.diagnosis import repairs
from lemmata.diagnosis.formal import Bench, Choice, Kind, Result
from lemmata.diagnosis.formal.choices import Standing
from lemmata.diagnosis.formal.survey import family, is_average, is_density, plain
from lemmata.diagnosis.repairs import Edit, Slip
from lemmata.diagnosis.scope import binds, bound_variables, free_letters
from lemmata.documents.page import is_law
from lemmata.documents.steps.cases import Case
from lemmata.documents.steps.exact import ExactCase, with_setting
from lemmata.documents.steps.formal import FormalCase
from lemmata.documents.steps.roles import has_slope, is_short
from lemmata.documents.steps.step import Step
from lemmata.syntax import clauses as c
from lemmata.syntax import customs, trees
from lemmata.syntax import tree as t
from lemmata.syntax.double_signs import has_double_sign, signed
from lemmata.syntax.naming import is_transposition
from lemmata.syntax.trees import Pair

_LEAST_RENAMED = 20  # nodes of a step in which one letter is taken for another


def is_mirrored(pair: Pair) -> bool:
    """Whether an unknown function is taken at x and at -x, and so may be even or odd."""
    calls = {
        x
        for side in pair
        for x in t.walk(side)
        if isinstance(x, t.Apply) and trees.is_operator(x) and not is_average(x)
    }
    mirrored = ((x.head, x.inner.operand) for x in calls if t.is_a(x.inner, t.Unary, "-"))
    return not {(x.head, x.inner) for x in calls}.isdisjoint(mirrored)


def has_loose_words(pair: Pair) -> bool:
    """Whether one side alone has a phrase for a factor, which may stand for anything."""
    products = ([x for x in t.walk(side) if isinstance(x, t.Product)] for side in pair)
    left, right = ({x for each in side for x in each.args if isinstance(x, t.Word)} for side in products)
    return left != right


def only_drops(pair: Pair) -> bool:
    """Whether all that a step does is leave out terms or factors, which may be 0 or 1."""
    left, right = map(trees.bare, pair)
    if type(left) is type(right) and left.text == right.text and len(left.args) == len(right.args):
        unequal = [each for each in zip(left.args, right.args, strict=True) if each[0] != each[1]]
        return len(unequal) == 1 and only_drops(unequal[0])
    return set(trees.operands(right)) < set(trees.operands(left))


def is_all_it_does(edit: Edit, cases: Sequence[Case]) -> bool:
    """Whether the step is one edit from saying nothing new. Then its author meant it, as in P^2 = P."""
    said = (
        each for case in cases for each in (*case.givens, case.follows) if each and each.kind == "equation"
    )
    pairs = (order for each in said for order in ((each.subject, each.value), (each.value, each.subject)))
    return trees.are_same(*edit.mended) or any(all(map(trees.are_same, edit.mended, x)) for x in pairs)


def is_earnest(edit: Edit, case: Case) -> bool:
    """Whether an edit undoes a slip, and not the use of something that the page leaves unsaid."""
    if case.result is Result.CLASH and (
        edit.slip is not Slip.COPY or has_slope(t.joined(t.Listing, edit.pair))
    ):
        return False
    if _may_be_a_property(edit, case) or edit.slip is Slip.LETTER and is_law(edit.part):
        return False
    if (
        edit.slip is Slip.POWER
        and is_density(edit.part)
        or edit.slip is not Slip.SIGN
        and is_short(case.step)
        and not case.follows
        and not getattr(case, "answers_a_law", False)
    ):
        return False
    if (
        isinstance(case, FormalCase)
        and case.bench.survey.has_projection
        and not _holds_when_oblong(edit, case)
    ):
        return False
    # Any side that comes to 1 is mended by multiplying it by the other.
    if edit.slip is Slip.FACTOR and edit.pair[1 - edit.at] in t.walk(edit.new) and not edit.path:
        return False
    # A density that is altered escapes its definition, and is then free to be anything.
    if is_density(edit.part) and is_density(edit.new) and any(x.subject == edit.part for x in case.givens):
        return False
    # A side that has no value is mended by a mark, and not by cutting out what could not be evaluated.
    if case.result is Result.UNDEFINED and edit.slip in (Slip.FACTOR, Slip.COPY, Slip.BRACKETS, Slip.ORDER):
        return False
    if (t.Dots("dots") in t.walk(edit.part)) != (t.Dots("dots") in t.walk(edit.new)):
        return False
    # In 0 = a = b either side may have been scaled.
    is_scaled = (
        case.step.entry.subject == t.ZERO
        or edit.slip is Slip.FACTOR
        and t.ZERO in case.step.entry.statement.sides
    )
    if is_scaled and not case.step.is_first and not edit.path:
        return False
    is_renaming = edit.slip in (Slip.LETTER, Slip.INDEX)
    # Books lay gradients out both ways, and a sum that has lost its index is only a multiple.
    if (
        edit.slip is Slip.ORDER
        and has_slope(t.joined(t.Listing, edit.pair))
        or _idle_parts(edit.mended, is_renaming) > _idle_parts(edit.pair, is_renaming)
    ):
        return False
    if (
        is_density(edit.part)
        and edit.slip is not Slip.SIGN
        and edit.new.args[:1] == edit.part.args[:1]
        and _needs_independence(edit, case)
    ):
        return False
    if isinstance(case, FormalCase) and (has_loose_words(case.pair) or _primes_functions(case)):
        return False
    # A first sign may state a model, and a factor is easily found, so neither may lean on a guess as well.
    is_open = case.step.is_first or edit.slip is Slip.FACTOR
    if is_open and isinstance(case, FormalCase) and _leans_on_a_guess(edit, case):
        return False
    # If the place does not matter, the edit has emptied the step.
    return case.confirms(edit.mended) and case.glance(edit.control) is not Result.HOLDS


def _primes_functions(case: FormalCase) -> bool:
    """Whether a prime that was read as a transposition may be a derivative, as in (fg)'."""
    primed = [x.base for side in case.pair for x in t.walk(side) if t.is_a(x, t.Postfix, "'")]
    return any(isinstance(x, t.Group) for x in primed) and any(x.text in customs.FUNCTION for x in primed)


def _leans_on_a_guess(edit: Edit, case: FormalCase) -> bool:
    choices = case.least_for(edit.mended).choices
    is_stated = (
        edit.slip is not Slip.FACTOR
        and case.step.entry.cues.independence
        and not any(map(is_density, case.bench.survey.parts))
    )
    return any(
        x.kind.standing is Standing.SILENT and not (is_stated and x.kind is Kind.INDEPENDENT) for x in choices
    )


def _holds_when_oblong(edit: Edit, case: FormalCase) -> bool:
    exact = ExactCase(case.step, case.meter, with_setting(case.step, case.written))
    return edit.slip is not Slip.POWER and exact.glance(edit.mended) is Result.HOLDS


def _idle_parts(pair: Pair, with_terms: bool) -> int:
    """How many sums lack their index or hide an outer one, and how many parts cancel a neighbour."""
    totals = [each.terms for side in pair for each in t.walk(side) if isinstance(each, t.Sum)]
    cancelled = sum(t.Unary("-", (term,)) in terms for terms in totals for term in terms if with_terms)
    sums = (each for side in pair for each in t.walk(side) if t.is_a(each, t.Big, "sum", "prod"))
    products = [each.factors for side in pair for each in t.walk(side) if isinstance(each, t.Product)]
    inverted = (
        t.Sup("", (a, t.Unary("-", (t.ONE,)))) == b
        for x in products
        for y in pairwise(x)
        for a, b in (y, y[::-1])
    )
    cancelled += sum(inverted)
    binders = [each for side in pair for each in t.walk(side) if binds(each)]
    cancelled += sum(set(binds(x)) <= set(binds(y)) for x in binders for y in t.walk(x.args[2]))
    return cancelled + sum(free_letters(each.args[2]).isdisjoint(binds(each)) for each in sums)


def _needs_independence(edit: Edit, case: Case) -> bool:
    """Among independent variables one condition is as good as another."""
    is_formal = isinstance(case, FormalCase) and Choice(Kind.INDEPENDENT) in case.choices
    return is_formal and Choice(Kind.INDEPENDENT) in case.least_for(edit.mended).choices  # type: ignore[attr-defined]


def _may_be_a_property(edit: Edit, case: Case) -> bool:
    """Whether what is edited may be even, idempotent, orthogonal or 1, or one of two roots."""
    step, part, new = case.step, edit.part, trees.bare(edit.new)
    around = repairs.at_path(edit.pair[edit.at], edit.path[:-2])
    if isinstance(part, t.Unary) and trees.bare(part.operand) == new or isinstance(new, t.Unary):
        is_argument = (
            trees.is_operator(around) and len(edit.path) > 1 and isinstance(t.stem(around.args[0]), t.Name)
        )
        is_root = trees.is_name(edit.pair[0]) and any(isinstance(each, t.Root) for each in t.walk(part))
        reversed_signs = edit.pair[0], signed(edit.pair[1], "-", "pm")
        return (
            is_argument
            and not is_average(around)
            or is_root
            or has_double_sign(part)
            and case.glance(reversed_signs) is Result.HOLDS
        )
    is_total = (
        isinstance(trees.bare(part), t.Sum)
        and all(map(c.is_variable, trees.bare(part).args))
        or t.is_a(part, t.Big, "sum")
        and c.is_variable(part.body)
    )
    if (
        is_total
        and edit.slip in (Slip.POWER, Slip.BRACKETS)
        and part in map(trees.bare, step.pair)
        or isinstance(part, t.Number)
        and edit.slip is Slip.FACTOR
    ):
        return True
    changed = {x for x in _names(part) | _names(new) if _uses(part, x) != _uses(new, x)}
    ranks = (case.bench if isinstance(case, FormalCase) else Bench(step.pair, facts=step.facts)).survey.ranks
    matrices = {each for each in changed if ranks.get(family(each)) == 2}
    is_squared = isinstance(new, t.Sup) and t.is_a(new.script, t.Number, "2")
    is_repeated = (
        edit.slip in (Slip.FACTOR, Slip.COPY)
        and matrices <= _names(new) & _names(part)
        and len(t.factors(new)) != len(t.factors(part))
    )
    if (
        matrices
        and changed == matrices
        and (is_squared or len(matrices) == 1 and (step.entry.cues.special_matrices or is_repeated))
    ):
        return True
    return (
        bool(changed)
        and edit.slip is not Slip.LETTER
        and {trees.key(each) for each in changed} <= step.page.fixed_at_one(step.entry)
    )


def _uses(node: t.Node, name: t.Node) -> list[t.Node]:
    """Each occurrence of a name, with its power."""
    if node == name or isinstance(node, t.Sup) and node.base == name:
        return [node]
    return [each for part in node.args for each in _uses(part, name)]


def may_be_equal(edit: Edit, step: Step) -> bool:
    """Whether the step may be using that two things are equal, for a reason that is not stated.

    A name can be changed in so many ways that one of them often mends a step by chance.
    """
    old, new = map(_names, _difference(edit.part, edit.new))
    gone, come = old - new, new - old
    if not gone:
        return False
    if any(isinstance(t.stem(each), t.Word) for each in gone | come):
        return True
    if {plain(t.label(x)) for x in gone} == {plain(t.label(x)) for x in come}:
        return any(plain(t.label(x)) == t.label(x) for x in come)  # bold is lost, and not gained
    side, other = edit.pair[edit.at], _names(edit.pair[1 - edit.at])
    after = _names(step.following) if step.following and edit.at else None
    if after is not None and not gone & after and come <= after:  # the next side undoes it
        return False
    if not come or is_density(edit.part) != is_density(edit.new) or _is_averaged(edit):
        return True
    if all(step.page.mentions[trees.key(each)] == 1 for each in gone):  # it stands nowhere else on the page
        return False
    if edit.slip in (Slip.INDEX, Slip.RANGE):
        bound = {each for part in t.walk(side) for each in bound_variables(part)}
        parts = [part for each in gone | come for part in t.walk(each)]
        is_lagged = any(isinstance(each, t.Sum) for each in parts) and come <= other and not gone & other
        if is_lagged or not bound.isdisjoint(parts):
            return False
    if step.is_first or sum(map(trees.size, edit.pair)) < _LEAST_RENAMED or not gone <= other:
        return True
    # A step that uses n_1 = n_2 swaps them wherever they stand.
    return bool({trees.letter(x) for x in gone} & {trees.letter(x) for x in come}) and not come <= _names(
        side
    )


def _difference(old: t.Node, new: t.Node) -> Pair:
    """The smallest parts that hold all that differs."""
    if (type(old), old.text, len(old.args)) != (type(new), new.text, len(new.args)) or c.is_variable(old):
        return old, new
    unequal = [each for each in zip(old.args, new.args, strict=True) if each[0] != each[1]]
    return _difference(*unequal[0]) if len(unequal) == 1 else (old, new)


def _names(node: t.Node) -> set[t.Node]:
    found = {node} if c.is_variable(node) else set[t.Node]()
    is_transposed = isinstance(node, t.Sup) and is_transposition(node.script)
    return found or found.union(*map(_names, node.args[:1] if is_transposed else node.args))


def _is_averaged(edit: Edit) -> bool:
    """Members of a sequence may have one law."""
    around = (repairs.at_path(edit.pair[edit.at], edit.path[:k]) for k in range(len(edit.path)))
    is_member = (
        c.is_variable(edit.part)
        and c.is_variable(edit.new)
        and trees.letter(edit.part) == trees.letter(edit.new)
    )
    return is_member and any(map(trees.is_operator, around))
