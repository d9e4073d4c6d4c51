"""Q_{n+1} = ... defines every member, as Q_n = ... does."""

from __future__ import annotations

from functools import partial

from lemmata.binding.draft import Draft
from lemmata.binding.notation import Stage, restates
from lemmata.syntax import clauses as c
from lemmata.syntax.templates import filled, replaced
from lemmata.syntax.tree import Name, Node, Sub, Sum, bracketed, gathered, stem, walk


@restates(Stage.ALIASES)
def define_the_plain_member(draft: Draft) -> None:
    draft.change_givens(partial(_unshifted, draft))


def _unshifted(draft: Draft, given: Node) -> list[Node] | None:
    side = c.subject_of(given)
    if c.classify(given) != "definition" or not isinstance(side, Sub) or not isinstance(side.script, Sum):
        return None
    index, *shift = side.script.terms
    if (
        not isinstance(index, Name)
        or c.names(side.script) != {index.text}
        or side.base in walk(c.value_of(given))
    ):
        return None
    members = {
        x
        for each in draft.statements
        for x in c.variables(each)
        if isinstance(x, Sub) and x.base == side.base
    }
    stating = [each for each in draft.givens if side.base in map(stem, c.introduced_variables(each))]
    if len(members) < 2 or len(stating) > 1 or index not in walk(c.value_of(given)):
        return None
    earlier = filled("n - (k)", side, n=index, k=gathered(Sum, shift))
    # A subscript in brackets would be a rank.
    moved: dict[Node, Node] = {
        x: x.with_args(x.base, earlier) for x in walk(given) if isinstance(x, Sub) and x.script == index
    }
    return [replaced(given, {**moved, side: side.with_args(side.base, index), index: bracketed(earlier)})]
