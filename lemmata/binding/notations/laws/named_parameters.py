"""In Poisson(r = 2) the letter has that value everywhere."""

from __future__ import annotations

from lemmata.binding.draft import Draft
from lemmata.binding.notation import restates_given
from lemmata.syntax import clauses as c
from lemmata.syntax.tree import Name, Node


@restates_given
def _with_letters_defined(draft: Draft, given: Node) -> list[Node] | None:
    named = (each for each in c.parameters_of(c.value_of(given)) if c.is_link(each, "="))
    letters = [each for each in named if isinstance(c.unsquared(each.left), Name)]
    return [given, *letters] if c.classify(given) == "law" and letters else None
