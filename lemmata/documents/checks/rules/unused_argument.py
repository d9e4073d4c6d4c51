r"""A formula that lacks its function's argument, and has a letter that its section mentions nowhere else,
or is given by cases.

Wrong: The tail is $$G(z) = \int_x^\infty e^{-t^2} dt$$
Right: The tail is $$G(z) = \int_z^\infty e^{-t^2} dt$$
"""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.diagnosis.formal.survey import is_average, plain, split_at_bar
from lemmata.diagnosis.scope import Fault, free_letters
from lemmata.documents.checks.site import Site
from lemmata.documents.findings import Outcome
from lemmata.syntax import clauses as c
from lemmata.syntax import customs, trees
from lemmata.syntax import tree as t
from lemmata.syntax.tree import is_a
from lemmata.syntax.trees import shown

_ARGUMENTS = customs.OBSERVED | customs.TIME


def findings(site: Site) -> Iterator[Outcome]:
    if not site.is_equation or not trees.is_call(subject := site.sides[0]) or is_average(subject):
        return
    value, arguments = site.sides[1], c.parameters_of(subject)
    if (
        site.statuses[0] != "assumed"
        or not all(isinstance(each, t.Name) for each in arguments)
        or trees.size(value) < 6
    ):
        return
    used = {plain(each).lower() for each in free_letters(value)}
    lost = [
        each
        for each in split_at_bar(subject.inner)[0]
        if plain(each.text).lower() not in used and each.text.islower()
    ]
    if (
        len(lost) == 1 == len(arguments)
        and is_a(value, t.Table, "cases")
        and not any(isinstance(x, t.Word | t.Prose | t.Sentence) for x in t.walk(value))
    ):
        others = [x for x in trees.variables(value) if x.text.islower() and not isinstance(x, t.Sub)]
        if (
            others
            and not any(
                each.subject in others
                for each in site.page.in_force(site.entry)
                if each.kind == "definition" and lost[0] in t.walk(each.value)
            )
            and all(isinstance(x, t.Name) for x in trees.variables(value))
        ):
            yield site.refuting(Fault(value, f"no case of {shown(subject)} mentions {shown(lost[0])}"))
    if len(lost) != 1 or any(
        trees.is_operator(each)
        or isinstance(each, t.Word | t.Sub)
        and not trees.is_call(each)
        and each.text not in trees.ELEMENTARY
        for each in t.walk(value)
    ):
        return
    said = {
        x for each in site.neighbours(12) for side in each.statement.sides if side for x in free_letters(side)
    }
    said |= free_letters(subject).union(*map(free_letters, site.entry.statement.qualifiers))
    strays = [each for each in trees.variables(value) if each.text not in said and each.text.islower()]
    # A function may be constant, so the stray letter must look like an argument and not like a parameter.
    is_alike = len(strays) == 1 and (strays[0].text in _ARGUMENTS) == (lost[0].text in _ARGUMENTS)
    if is_alike and site.entry.statement.sides[2:] == []:
        part = next(each for each in t.walk(value) if each == strays[0])
        yield site.refuting(
            Fault(
                part,
                f"{shown(subject)} does not use {shown(lost[0])}, and nothing says what {shown(part)} is",
                lost[0],
            )
        )
