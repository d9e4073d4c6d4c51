"""A variable that is given case by case, each "with probability" something."""

from __future__ import annotations

from functools import partial

from lemmata.binding.draft import Draft
from lemmata.binding.notation import Stage, restates
from lemmata.syntax import clauses as c
from lemmata.syntax.naming import spelling
from lemmata.syntax.templates import filled, spare_letter
from lemmata.syntax.tree import (
    EMPTY,
    Apply,
    Binary,
    Label,
    Listing,
    Node,
    Number,
    Product,
    Sub,
    Sum,
    Table,
    Word,
    gathered,
    is_a,
    joined,
)

_CHANCE = ("withprobability", "withprob", "wp")


@restates(Stage.NAMES)
def draw_the_case(draft: Draft) -> None:
    draft.change_givens(partial(_by_a_drawn_case, draft))


def _by_a_drawn_case(draft: Draft, given: Node) -> list[Node] | None:
    """A new variable picks the case, which is then an event like any other."""
    if not c.is_link(link := c.core(given), "=", ":=") or not is_a(
        table := link.right, Table, "cases", "dcases"
    ):
        return None
    chances = [_chance(row.cells[-1]) for row in table.rows]
    if (
        len(chances) < 2
        or not all(chances[:-1])
        or not (chances[-1] or is_a(table.rows[-1].cells[-1], Label, "otherwise"))
    ):
        return None
    chances[-1] = chances[-1] or filled("1 - (p)", given, p=gathered(Sum, chances[:-1]))
    case = spare_letter(given, draft.taken, "K J U V W")
    indices = spelling(link.left).indices
    case = joined(Sub, [case, gathered(Listing, indices, ",")]) if any(map(c.names, indices)) else case
    rows = (
        row.with_args(row.cells[0], c.relation(case, "=", Number(str(at))))
        for at, row in enumerate(table.rows, 1)
    )
    law = filled(r"x \sim \mathrm{Cat}(p)", given, x=case, p=joined(Listing, chances, ","))
    definition = c.relation(link.left, link.sign, table.with_args(*rows))
    possible = [filled("p > 0", given, p=each) for each in chances if c.names(each)]
    return [c.qualified(each, c.qualifiers(given)) for each in (law, definition, *possible)]


def _chance(cell: Node) -> Node:
    """What follows the words, which the parser has taken for a first factor."""
    if isinstance(cell, Product) and is_a(cell.factors[0], Word, *_CHANCE):
        return gathered(Product, cell.factors[1:])
    if isinstance(cell, Apply) and is_a(cell.head, Word, *_CHANCE):
        return cell.argument
    if isinstance(cell, Sum | Binary) and (first := _chance(cell.args[0])):
        return cell.with_args(first, *cell.args[1:])
    return EMPTY
