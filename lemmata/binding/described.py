"""Telling which givens state a law through its density, as f_X(x) = ... and P(X = k) = ... do."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from lemmata.binding.families import Families
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.naming import key_of, twin
from lemmata.syntax.tree import EMPTY, Apply, Name, Node, Relation, Sub, Sup, Word, factors, items, stem, walk


def described_laws(table: Families, givens: Sequence[Node]) -> dict[Node, list[str]]:
    """Each such given, with the keys of the one or two variables whose law it states."""
    stating = (each for each in givens if c.classify(each) != "domain")
    subjects = {key_of(each) for given in stating for each in c.introduced_variables(given)}
    calls = {side for side in map(c.defined_side, givens) if isinstance(side, Apply)}
    definitions = Counter(each.head for each in calls if c.is_variable(c.unsquared(c.parameters_of(each)[0])))
    found: dict[Node, list[str]] = {}
    for given in givens:
        link = c.core(given)
        if c.is_link(link, "=", ":=", "~", "propto") and isinstance(call := link.left, Apply):
            is_redefined = definitions[call.head] > 1
            keys = _pair(table, link, call, subjects) or _single(table, link, call, subjects, is_redefined)
            found |= {given: keys} if keys else {}
    return found


def _pair(table: Families, link: Relation, call: Apply, subjects: set[str]) -> list[str]:
    """f_{X,Y}(x, y) = ..., and f(x, y) = ... beside an X and a Y."""
    head, points = call.head, items(call.inner)
    if link.sign.text not in ("=", ":=") or stem(head).text not in ("f", "p") or isinstance(head, Sup):
        return []
    if len(points) != 2 or not all(isinstance(each, Name) for each in points):
        return []
    twins = [twin(each.text) for each in points]
    if isinstance(head, Sub):
        is_labelled = [each.text for part in items(head.script) for each in factors(part)] == twins
    else:
        is_applied = any(each.text in twins for each in table.arguments[head.text])
        is_labelled = set(twins) <= table.mentioned and not is_applied
    is_formula = not any(isinstance(x, Apply) and stem(x.head).text in ("f", "p") for x in walk(link.right))
    return twins if is_labelled and is_formula and not set(twins) & subjects else []


def _single(
    table: Families, link: Relation, call: Apply, subjects: set[str], is_redefined: bool
) -> list[str]:
    head, point = call.head, items(items(call.inner, "|")[0], ";")[0]
    if head.text in customs.DENSITY and c.is_link(point, "=") and c.is_variable(point.left):
        return [table.key(point.left)] * isinstance(point.right, Name)
    if not c.is_variable(c.unsquared(point)):
        return []
    if isinstance(head, Sub) and head.base.text in ("f", "p"):
        variable = items(head.script, "|")[0]
        return [key_of(variable)] if c.is_variable(variable) and key_of(variable)[0].isupper() else []
    is_formula = not any(isinstance(each, Apply) and each.head == head for each in walk(link.right))
    is_averaged = key_of(point) in table.averaged - subjects and head.text not in table.averaged
    is_density = head.text == "p" and (is_redefined or is_averaged)
    if is_formula and (link.sign.text == "propto" or is_density):
        table.note_variables([point])
        return [table.key(point)] * (head.text in customs.DENSITY | {"pi"})
    name = link.right.head if isinstance(link.right, Apply) else EMPTY
    is_law = isinstance(name, Word) and name.text not in ("exp", "log", "ln") or name.text in ("N", "Ncal")
    is_reused = len({each.argument for each in table.densities if each.head == head}) > 1
    if head.text in customs.DENSITY and is_law and (is_reused or link.sign.text == "~"):
        table.note_variables([point])
        return [table.key(point)]
    return []
