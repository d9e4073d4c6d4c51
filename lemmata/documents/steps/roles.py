"""What a relation is there for: to claim something, or to define, assume or ask."""

from __future__ import annotations

from enum import Enum

from lemmata.diagnosis.formal.survey import is_average, is_density
from lemmata.documents.page import EQUAL, Entry, is_law, is_own_function
from lemmata.documents.steps.rewriting import applicable
from lemmata.documents.steps.step import Step
from lemmata.syntax import clauses as c
from lemmata.syntax import trees
from lemmata.syntax.tree import Big, Derivative, Frac, Integral, Listing, Node, Number, Sum, is_a, stem, walk
from lemmata.syntax.trees import Pair


class Role(Enum):
    """The value says why a relation is assumed if it does not follow from the page."""

    CLAIM = ""
    NAMING = "a definition"
    RENAMING = "a new definition"
    FORMULA = "a definition or a model"  # of a function, a density or a mean
    DECREE = "a definition or a requirement"
    MODEL = "a model"
    CONDITION = "a definition or a condition"
    TO_SOLVE = "an equation to be solved"


def is_plain_condition(entry: Entry, pair: Pair, sign: Node) -> bool:
    """Whether it is a range or a setting, such as 0 < p or i = 1, ..., n, that needs no second look."""
    if any(is_a(each, Listing, ",", ":") for each in pair) and sign.text != "~":
        return True
    is_small = all(trees.size(each) < 6 and not any(map(trees.is_call, walk(each))) for each in pair)
    if sign.text in c.ORDERS:
        is_between_formulas = trees.keys(pair[0]) & trees.keys(pair[1]) and entry.kind == "display"
        return is_small and bool(trees.keys(*pair)) and not is_between_formulas
    return entry.kind == "inline" and trees.is_name(pair[0]) and not trees.keys(pair[1]) and sign.text != "~"


def role_of(step: Step) -> Role:
    entry, (lhs, rhs), is_first = step.entry, step.pair, step.is_first
    defined = {trees.key(each.subject) for each in step.of_kind("definition")}
    if is_first and trees.is_name(lhs) and step.sign.text in EQUAL:
        return Role.RENAMING if trees.key(lhs) in defined else Role.NAMING
    is_decreed = step.sign.text == ":=" or is_first and "equiv" in step.sign.written
    if is_decreed or step.sign.args and step.sign.args[0].text == "!":
        return Role.DECREE
    if step.sign.text == "~" and is_first:
        drawn = {trees.letter(name) for each in step.of_kind("law") for name in each.introduced}
        sources = [x.value for x in step.of_kind("definition") if trees.key(x.subject) in trees.keys(lhs)]
        is_derived = (trees.letters(*sources) - trees.letters(lhs)) & drawn or isinstance(lhs, Frac | Sum)
        return Role.CLAIM if is_derived and not entry.assumed else Role.MODEL
    if is_first and (entry.assumed or entry.cues.conditional) or entry.statement.captioned:
        return Role.CONDITION
    if is_a(rhs, Number, "0") and (entry.cues.conditional or any(map(has_slope, entry.statement.sides))):
        return Role.TO_SOLVE
    if not is_first and is_a(lhs, Number, "0") and entry.cues.conditional:
        return Role.TO_SOLVE
    if not is_first and trees.is_name(rhs) and trees.key(rhs) not in defined | trees.keys(lhs):
        return Role.NAMING
    if (
        (is_first and trees.is_call(lhs) or is_own_function(lhs))
        and step.sign.text in (*EQUAL, "propto")
        and not is_law(lhs)
    ):
        is_known = any(
            applicable((lhs, rhs), [x for x in step.of_kind("equation") if x.stem == stem(lhs.args[0]).text])
        )
        has_law = (is_density(lhs) or is_average(lhs)) and bool(step.of_kind("law")) and not is_law(rhs)
        is_fixed = (
            has_law
            or stem(lhs.args[0]).text in trees.ELEMENTARY
            or is_average(lhs)
            and any(map(is_average, walk(rhs)))
        )
        return Role.CLAIM if is_known or is_fixed else Role.FORMULA
    return Role.CLAIM


def has_slope(side: Node | None) -> bool:
    return side is not None and any(
        isinstance(each, Derivative) or each.text in ("nabla", "'") for each in walk(side)
    )


def is_short(step: Step) -> bool:
    """A short equation in passing, or in one unknown, is there to be solved, unless it works a thing out."""
    lhs, rhs = step.pair
    least = 16 if step.entry.kind == "inline" else 12 if len(trees.keys(lhs, rhs)) == 1 else 0
    is_worked_out = (has_slope(lhs) or isinstance(lhs, Integral | Big)) and bool(trees.keys(rhs))
    return step.is_first and trees.size(lhs) + trees.size(rhs) < least and not is_worked_out


def editable_sides(step: Step, role: Role) -> tuple[int, ...]:
    """The sides in which a slip is looked for."""
    entry, (lhs, rhs) = step.entry, step.pair
    if not step.is_first:
        return (1, 0) if role is Role.CLAIM or role is Role.NAMING else ()
    size = sum(map(trees.size, step.pair))
    if is_short(step) and entry.kind == "inline":
        return ()
    earlier = [
        each for each in step.of_kind("definition", "equation") if each.subject == lhs and each.is_near(entry)
    ]
    if earlier:
        # A name is often given a second, similar meaning. Only one in the next display is surely a step.
        said = earlier[0].entry
        is_apart = any(each.cues.cased or each.statement.qualifiers for each in (entry, said))
        is_next = entry.previous is said or not trees.is_name(lhs)
        is_another_value = not trees.keys(earlier[0].value, rhs)
        return (1,) * (
            is_next and not is_apart and not is_another_value and not entry.assumed and trees.size(rhs) > 8
        )
    if trees.is_name(lhs) or role in (Role.DECREE, Role.MODEL, Role.TO_SOLVE):
        return ()
    # "With" and "if" often govern other words. A formula one edit from an identity is no condition.
    if role is Role.CONDITION and (entry.cues.conditional or entry.statement.captioned or size < 12):
        return ()
    return (1,) if is_law(lhs) or trees.is_call(lhs) and not is_density(lhs) else (1, 0)
