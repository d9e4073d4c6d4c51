"""What a relation is there for: to claim something, or to define, assume or ask."""

from __future__ import annotations

from lemmata.documents.cases import Step
from lemmata.documents.page import EQUAL, Entry, is_law, is_own_function
from lemmata.documents.rewriting import substituted
from lemmata.reading import Node
from lemmata.syntax import clauses as c
from lemmata.syntax import trees
from lemmata.syntax.tree import Big, Derivative, Frac, Integral, Listing, Number, Sum, is_a, stem, walk
from lemmata.syntax.trees import Pair

_ASSUMED = "a definition or a condition"
_STANDARD = ("Var", "var", "Cov", "cov", "Corr", "corr")  # Every page defines these alike.


def is_plain_condition(entry: Entry, pair: Pair, sign: Node) -> bool:
    """Whether it is a range or a setting, such as 0 < p or i = 1, ..., n, that needs no second look."""
    if any(is_a(each, Listing, ",", ":") for each in pair) and sign.text != "~":
        return True
    is_small = all(trees.size(each) < 6 and not any(map(trees.is_call, walk(each))) for each in pair)
    if sign.text in c.ORDERS:
        is_between_formulas = trees.keys(pair[0]) & trees.keys(pair[1]) and entry.kind == "display"
        return is_small and bool(trees.keys(*pair)) and not is_between_formulas
    return entry.kind == "inline" and trees.is_name(pair[0]) and not trees.keys(pair[1]) and sign.text != "~"


def role_of(step: Step, is_first: bool, at: int) -> str:
    """Why a relation would be assumed if it does not follow from the page, or nothing if it is a claim."""
    entry, (lhs, rhs) = step.entry, step.pair
    defined = {trees.key(each.subject) for each in step.of_kind("definition")}
    drawn = {trees.letter(name) for each in step.of_kind("law") for name in each.introduced}
    if is_first and trees.is_name(lhs) and step.sign.text in EQUAL:
        return "a new definition" if trees.key(lhs) in defined else "a definition"
    is_decreed = step.sign.text == ":=" or is_first and "equiv" in step.sign.written
    if is_decreed or step.sign.args and step.sign.args[0].text == "!":
        return "a definition or a requirement"
    if step.sign.text == "~" and is_first and entry.assumed:
        return "a model"
    if step.sign.text == "~" and is_first:
        sources = [
            each.value for each in step.of_kind("definition") if trees.key(each.subject) in trees.keys(lhs)
        ]
        is_derived = (trees.letters(*sources) - trees.letters(lhs)) & drawn or isinstance(lhs, Frac | Sum)
        return "" if is_derived else "a model"
    if is_first and (entry.assumed or entry.cues.conditional) or entry.statement.captioned:
        return _ASSUMED
    if is_a(rhs, Number, "0") and (
        entry.cues.conditional or any(map(_has_slope, entry.statement.sides[: at + 1]))
    ):
        return "an equation to be solved"
    if at and is_a(lhs, Number, "0") and entry.cues.conditional:
        return "an equation to be solved"
    if not is_first and trees.is_name(rhs) and trees.key(rhs) not in defined | trees.keys(lhs):
        return "a definition"
    if (
        (is_first and trees.is_call(lhs) or is_own_function(lhs))
        and step.sign.text in EQUAL
        and not is_law(lhs)
    ):
        is_known = substituted((lhs, lhs), step.of_kind("equation"), everywhere=True)[0][0] != lhs
        is_open = stem(lhs.args[0]).text not in trees.OPERATORS | trees.ELEMENTARY or is_law(rhs)
        is_explicit = not step.of_kind("law") and not any(map(trees.is_operator, walk(rhs)))
        is_open |= is_explicit and stem(lhs.args[0]).text in tuple("fghpqFG")
        return "a definition" if is_open and not is_known else ""
    return ""


def is_claimed_bound(step: Step, role: str) -> bool:
    """Whether an inequality is offered as true. One against a number, as in v <= 0, often forces equality."""
    is_offered = not role and step.entry.kind == "display" and not step.entry.cues.conditional
    return is_offered and all(map(trees.keys, step.pair))


def _has_slope(side: Node | None) -> bool:
    return side is not None and any(
        isinstance(each, Derivative) or each.text in ("nabla", "'") for each in walk(side)
    )


def editable_sides(step: Step, is_first: bool, role: str) -> tuple[int, ...]:
    """The sides in which a slip is looked for. With none, only a closed claim about a law can be refuted."""
    entry, lhs = step.entry, step.pair[0]
    size = sum(map(trees.size, step.pair))
    if step.sign.text not in (*EQUAL, "~", "propto"):
        return ()
    # A short equation in passing, or in one unknown, is there to be solved, unless it works something out.
    is_short = size < (16 if entry.kind == "inline" else 12 if len(trees.keys(*step.pair)) == 1 else 0)
    is_worked_out = (_has_slope(lhs) or isinstance(lhs, Integral | Big)) and bool(trees.keys(step.pair[1]))
    if is_first and is_short and not is_worked_out:
        return ()
    # An expression that is set to one number and then to another gives two conditions.
    values = [each.value for each in step.of_kind("equation") if each.subject == lhs]
    if (
        is_first
        and isinstance(lhs, Sum)
        and values
        and trees.keys(lhs)
        and not trees.keys(*values, step.pair[1])
    ):
        return ()
    if is_law(lhs) and not is_law(step.pair[1]):
        return (1,)
    is_derivative = trees.is_call(lhs) and _has_slope(lhs.head)
    if role == "a new definition" or is_first and trees.is_call(lhs) and not is_derivative:
        earlier = [each.entry for each in step.context if each.kind != "condition" and each.subject == lhs]
        is_general = not earlier and trees.is_call(lhs) and isinstance(lhs.inner, Sum)
        is_apart = not is_general and any(
            each.cues.cased or each.statement.qualifiers for each in (entry, *earlier)
        )
        # A name is often given a second, similar meaning. Only one in the next display is surely a step.
        is_next = role != "a new definition" or entry.previous in earlier
        is_standard = trees.is_call(lhs) and stem(lhs.head).text in _STANDARD and "defin" in entry.cues.lead
        is_offered = is_standard or not entry.assumed and trees.size(step.pair[1]) > 8
        is_continued = is_next and not is_apart and is_offered
        return (1,) * is_continued
    # "With" and "if" often govern other words. A formula one edit from an identity is no condition.
    is_loosely_assumed = (
        role == _ASSUMED and not entry.cues.conditional and entry.kind == "display" and size >= 12
    )
    return (1, 0) if role in ("", "a definition") or is_loosely_assumed and not trees.is_name(lhs) else ()
