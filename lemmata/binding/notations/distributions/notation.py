"""The pass that applies this notation, where no plainer one would read the statements rightly."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

from lemmata.binding.declarations import Kind
from lemmata.binding.draft import Draft
from lemmata.binding.notation import Stage, restates
from lemmata.binding.notations.distributions import calls, nodes, preparing
from lemmata.binding.notations.distributions.calls import is_call
from lemmata.binding.notations.distributions.factors import Distribution
from lemmata.binding.notations.distributions.indices import Unfit, letters_of_indices, substituted
from lemmata.binding.notations.distributions.operators import Operators
from lemmata.binding.notations.distributions.restating import Restating
from lemmata.binding.notations.distributions.signatures import Signature
from lemmata.binding.notations.distributions.survey import Survey, distribution_letters
from lemmata.binding.notations.laws import tables
from lemmata.binding.notes import Cause, Guess, Idle, Note, Unused, doubt
from lemmata.binding.probability.laws import has_point
from lemmata.syntax import clauses as c
from lemmata.syntax import trees
from lemmata.syntax.naming import spelling
from lemmata.syntax.templates import filled, spare_letter
from lemmata.syntax.tree import (
    ONE,
    ZERO,
    Apply,
    Big,
    Frac,
    Hole,
    Integral,
    Node,
    Sub,
    is_a,
    joined,
    stem,
    walk,
)

_SPARE = "i j k l m s r ell n iota kappa"


@restates(Stage.PROCESSES)
def read_distributions(draft: Draft) -> None:
    names = distribution_letters(draft.statements)
    called = (each for tree in draft.statements for each in calls.calls_in(tree, names))
    # More is proved of a table than of a mass, as long as it is of one variable.
    if names and (any(len(c.parameters_of(each)) > 1 for each in called) or not tables.would_apply(draft)):
        with suppress(Unfit):
            _restate(draft, names)


def _restate(draft: Draft, names: set[str]) -> None:
    """Nothing is changed until all is known to fit."""
    prepared = preparing.Prepared(draft.givens, draft.claims, names, set(draft.taken))
    operators = Operators([*prepared.givens, *map(prepared.restated, draft.claims)], names, prepared.usual)

    def plain(claim: Node) -> Node:
        try:
            return operators.restated(prepared.restated(claim))
        except Unfit as unfit:
            return Hole(unfit.args[0]).at(claim)

    givens, claims = list(map(operators.restated, prepared.givens)), list(map(plain, draft.claims))
    survey = Survey(givens, claims, names)
    if not (prepared.is_needed or survey.is_needed):
        return
    running = spare_letter(givens[0] if givens else claims[0], prepared.taken, _SPARE)
    restating = Restating(survey, running)
    notes: list[Note] = list(prepared.notes)
    stated = [x for given in givens for x in _given(restating, given, notes)]
    asked = [restating.claim(each) for each in claims]
    if any(map(_has_hole, stated)) or asked and all(any(map(_has_hole, each)) for each in asked):
        raise Unfit("formulas that all fit")
    letters = {each.letter for each in survey.spaces.places}
    draft.givens = list(dict.fromkeys([*stated, *_implied(restating, givens)]))
    draft.change_claims(lambda each: restating.claim(plain(each)))
    draft.symbols = [
        x for x in draft.symbols if x.kind is not Kind.RANDOM or survey.slots.letter(x.name) not in letters
    ]
    draft.notes += [*notes, *_notes(restating)]
    draft.taken.update(prepared.taken)


def _has_hole(tree: Node) -> bool:
    return any(isinstance(each, Hole) for each in walk(tree))


def _given(restating: Restating, given: Node, notes: list[Note]) -> list[Node]:
    survey, statement = restating.survey, c.core(given)
    if given in survey.stating:
        ranged = letters_of_indices(statement) | set(c.variables(survey.stating[given][0]))
        return [x for x in c.qualifiers(given) if c.signs(x) and not _is_range(x, ranged)]
    if c.classify(given) in ("law", "independence"):
        letters = {each.letter for each in survey.spaces.places}
        if any(
            survey.slots.letter(each) in letters
            for each in c.variables(given)
            if each not in letters_of_indices(given)
        ):
            raise Unfit("laws that are all stated by densities")
    if _ends_recursion(statement, survey):
        notes.append(Unused(given.written, Idle.ASSUMED))
        return []
    changed = restating.restated(given)
    masses = [each for each in walk(changed) if isinstance(each, nodes.Mass)]
    if masses and _goes_without_saying(statement, survey.names):
        notes.append(Unused(given.written, Idle.ASSUMED))
        return []
    if masses and c.classify(changed) != "definition" and not _follows(statement, survey):
        notes.append(doubt(Cause.EVERY_VALUE, "the variables of a density"))
    return [_for_every_time(changed, restating)]


def _ends_recursion(statement: Node, survey: Survey) -> bool:
    """Whether it is the b_T(i) = 1 beside b_t(i) = p(x_{t+1:T} | ...), which is then a density of nothing."""
    side = c.defined_side(statement)
    if not isinstance(side, Apply) or not isinstance(side.head, Sub) or c.value_of(statement) != ONE:
        return False
    values = (c.value_of(x) for x in survey.givens if stem(c.head_of(c.left_of(x))) == stem(side.head))
    subjects = [survey.calls[each].subjects for each in values if each in survey.calls]
    return any(len(each) == 1 and each[0].run and each[0].run[1] == side.head.script for each in subjects)


def _is_range(condition: Node, variables: set[Node]) -> bool:
    """Whether it only says for which indices or values a density is stated."""
    return not c.is_link(condition, "in") and not variables.isdisjoint(condition.args[:3])


def _goes_without_saying(statement: Node, names: set[str]) -> bool:
    """That a density is positive, and that it adds up to 1."""
    if c.is_link(statement, ">", ">=") and statement.right == ZERO:
        return all(is_call(each, names) for each in c.leaves(statement.left))
    total = c.left_of(statement)
    if not c.is_link(statement, "=") or statement.right != ONE or not isinstance(total, Big | Integral):
        return False
    if not is_call(total.body, names) or total.text not in ("", "sum"):
        return False
    return {x.value for x in calls.parsed(total.body).subjects} == set(trees.bound_by(total))  # type: ignore[arg-type]


def _follows(statement: Node, survey: Survey) -> bool:
    """Whether it is a marginal or Bayes' rule, and so holds at every value."""
    left, right = c.left_of(statement), c.value_of(statement)
    found = [left, *calls.calls_in(right, survey.names)]
    if not isinstance(right, Frac | Big | Integral) or not all(each in survey.calls for each in found):
        return False
    own, *others = map(survey.signature, found)
    if any(each.name != own.name for each in others) or any(is_a(x, Big, "prod") for x in walk(right)):
        return False
    # With no independence in it, some density on the right has every variable on the left.
    slots = [{(x.name, x.indices) for x in (*each.subjects, *each.conditions)} for each in (own, *others)]
    return any(slots[0] <= each for each in slots[1:])


def _for_every_time(given: Node, restating: Restating) -> Node:
    """A bound on b_t holds at every t, even where t is also the end of a product."""
    if c.classify(given) not in ("constraint", "domain") or c.qualifiers(given):
        return given
    indices = letters_of_indices(given) & {
        x for each in restating.survey.spaces.places for i in each.indices for x in walk(i)
    }
    scripts = sum(
        each in indices for node in walk(given) if isinstance(node, Sub) for each in walk(node.script)
    )
    is_only_index = len(indices) == 1 and scripts == sum(each in indices for each in walk(given))
    return substituted(given, dict.fromkeys(indices, restating.running)) if is_only_index else given


def _implied(restating: Restating, givens: Sequence[Node]) -> list[Node]:
    """The ranges of families, the domains of named laws, and that a table of masses is one."""
    survey, running = restating.survey, restating.running
    found: list[Node] = []
    for place in survey.spaces.places:
        if len(place.indices) == 1 and survey.slots.letter(place.value) == place.letter and place.value.args:
            member = substituted(place.value, {place.indices[0]: running})
            found.append(nodes.indexed(member, running, survey.slots.ranges.get(place.letter)))
    for factor in survey.spaces.formulas:
        formula, subjects = factor.formula, factor.signature.subjects
        if calls.is_law(formula) and has_point(formula):
            found.append(joined(nodes.Supported, [restating.restated(formula)]))
        for letter in letters_of_indices(formula) & {
            y for x in factor.signature.places for z in (x.value, *x.indices) for y in walk(z)
        }:
            found += [nodes.indexed(x, letter) for x in c.variables(formula) if letter in spelling(x).indices]
        value = subjects[0].value
        is_table = (
            c.is_variable(formula) and value in spelling(formula).indices and not factor.is_proportional
        )
        if is_table and (ends := survey.spaces.ends(subjects[0].letter)):
            found += _of_table(formula, value, ends, givens)
        # That a given uses a function shows that any one is meant.
        found += [
            filled(r"f < \infty", x, f=x)
            for x in walk(formula)
            if survey.spaces.is_arbitrary(x, survey.names)
        ]
    return found


def _of_table(entry: Node, index: Node, ends: tuple[Node, Node], givens: Sequence[Node]) -> list[Node]:
    def is_stated(kind: Callable[[Node], bool]) -> bool:
        return any(kind(each) and stem(entry) in walk(each) for each in map(c.core, givens))

    found = [filled("a > 0", entry, a=entry)] * (
        not is_stated(lambda x: bool(set(c.signs(x)) & set(c.ORDERS)))
    )
    total = filled(r"\sum_{k=m}^{n} a = 1", entry, a=entry, k=index, m=ends[0], n=ends[1])
    return found + [total] * (not is_stated(lambda x: is_a(c.left_of(x), Big, "sum")))


def _notes(restating: Restating) -> list[Note]:
    survey = restating.survey
    found: list[Note] = []
    for name in sorted(restating.used):
        own, shown = survey.distribution(name), name.partition("#")[0]
        if any(not each.formula for each in own.factors()):
            found.append(
                Guess(
                    f"{shown} is any positive distribution{' that factorises as stated' * bool(own.products)}"
                )
            )
        if _is_loose(own) or name.endswith("#") and _is_also_labelled(own, survey):
            found.append(doubt(Cause.ONE_FUNCTION, shown))
    return list(dict.fromkeys(found))


def _is_also_labelled(own: Distribution, survey: Survey) -> bool:
    """Whether p(x) may be short for p_a(x), which occurs too."""
    others = (
        x
        for name, each in survey.distributions.items()
        if name.startswith(own.name) and each is not own
        for x in each.uses
    )
    return not set(map(_shape, own.uses)).isdisjoint(map(_shape, others))


def _shape(use: Signature) -> tuple[frozenset[str], ...]:
    return tuple(frozenset(x.name for x in side) for side in (use.subjects, use.conditions))


def _is_loose(own: Distribution) -> bool:
    """Whether q(z) may be short for q(z | x), or q(x | y) be q(y | x) with its arguments exchanged."""
    if own.products or own.formulas or own.name.partition("#")[0] == "p":
        return False
    shapes = set(map(_shape, own.uses))
    return any(x != y and (x[0] == y[0] or x == y[::-1]) for x in shapes for y in shapes)
