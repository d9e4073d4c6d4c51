"""Formulas that the prose offers as a named law's density, mean or variance, with no `~` to say whose."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

from lemmata.documents.cases import Step
from lemmata.documents.page import Given
from lemmata.documents.prose import law_named
from lemmata.reading import Node
from lemmata.syntax import clauses as c
from lemmata.syntax import trees
from lemmata.syntax.tree import Apply, Group, Listing, Number, Relation, Sup, Word, gathered, joined, stem

_DENSITY = re.compile(r"(?i)density|mass function|\bp\.?[dm]\.?f\b|密度|分布律|分布列")
_NOT_ITS_OWN = re.compile(
    r"(?i)multivariate|mixture|truncat|joint|conditional|marginal|多维|二维|多元|多个|混合|联合"
)
_MOMENTS = ("E", "Ebb", "Var", "var", "Vbb")


def as_named_law(step: Step) -> Iterator[Step]:
    """The step under each way of matching the formula's letters with the law's parameters."""
    (subject, formula), lead = step.pair, step.entry.cues.lead
    named = law_named(lead)
    if not named or not trees.is_call(subject) or step.sign.text != "=" or _NOT_ITS_OWN.search(lead):
        return
    head, point = stem(subject.head).text, c.parameters_of(subject)[0]
    is_density = head in ("f", "p", "P", "Pr") and bool(_DENSITY.search(lead))
    point = point.last if isinstance(point, Relation) and is_density else point
    if not c.is_variable(point) or not is_density and head not in _MOMENTS:
        return
    name, count = named
    letters = [each for each in trees.variables(formula) if each != point]
    for chosen in permutations(letters) if len(letters) == count else ():
        for parameters in _parametrisations(name, list(chosen)):
            listed = gathered(Listing, parameters, ",")
            if is_density:
                yield replace(
                    step, pair=(_law(name, joined(Listing, [point, listed], ";")), formula), context=()
                )
            else:
                law = Given("law", c.relation(point, "~", _law(name, listed)), step.entry)
                yield replace(step, context=(law,))


def _parametrisations(name: str, letters: list[Node]) -> Iterator[list[Node]]:
    if name in ("Normal", "Lognormal"):
        yield [letters[0], joined(Sup, [letters[1], trees.made(Number, "2", letters[1])])]
    yield letters


def _law(name: str, inner: Node) -> Node:
    return joined(Apply, [trees.made(Word, name, inner), joined(Group, [inner], "()")])
