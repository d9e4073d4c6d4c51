"""A law that is given for some members of a family, or in one case, says nothing of the others."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from derivations import terms as t
from derivations.typeset import plain
from lemmata.binding.givens.assumptions import unfolded
from lemmata.binding.notation import finishes
from lemmata.binding.notes import Cause, Doubt, doubt
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax import customs, trees
from lemmata.syntax.tree import Listing, Node, is_a, items


@finishes
def doubt_what_no_law_covers(scope: Scope, terms: list[Any]) -> list[Any]:
    model = scope.model
    parts = [x for each in terms for x in t.subterms(unfolded(model, each))] if model.draws else []
    operators = [each for each in parts if isinstance(each, t.Conditional)]
    laws = [each for each in scope.symbols.givens if c.classify(each) == "law"]
    for draw in model.draws if operators else ():
        own = [each for each in laws if c.subjects(each) & {name.name for name in draw.names}]
        if len(own) == 1:
            scope.notes += _members_outside(model, draw, own[0], operators)
            if (case := _sole_case(scope, own[0])) and any(
                x.has(*draw.names) and not x.given for x in operators
            ):
                scope.notes.append(doubt(Cause.ONE_CASE, plain(draw.variable), trees.shown(case)))
    return terms


def _members_outside(model: t.Model, draw: t.Draw, given: Node, operators: list[Any]) -> Iterator[Doubt]:
    """X_{n+1} beside X_1, ..., X_n is a further draw by custom, so only numbered members are doubted."""
    is_stated = c.qualifiers(given) or is_a(c.subject_of(given), Listing, ",")
    if not is_stated or len(draw.ranges) != 1 or not isinstance(draw.variable, t.Entry):
        return
    (_, lower, upper), family = draw.ranges[0], draw.variable.family
    if draw.law.has(family) or sum(family in each.names for each in model.draws) > 1:
        return
    members = {x for each in operators for x in each.atoms(t.Entry) if x.family == family}
    for member in sorted(members, key=str):
        (index, *others) = member.indices
        if not others and index.is_Integer and ((index - lower).is_negative or (index - upper).is_positive):
            yield doubt(Cause.OUT_OF_RANGE, plain(member))


def _sole_case(scope: Scope, given: Node) -> Node | None:
    """The Y > 0 of X | Y > 0 ~ ..., or an event A in its place."""
    for case in (each for part in items(c.left_of(given), "|")[1:] for each in c.conditions(part)):
        is_event = case.text in customs.EVENT and not (
            case.text in scope.symbols.drawn or case.text in c.names(c.value_of(given))
        )
        if is_event or c.signs(case) and set(c.signs(case)) <= set(c.ORDERS):
            return case
    return None
