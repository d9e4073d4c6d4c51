"""In P(χ²_n > c), the name of a law stands for a variable that has it. So does Z beside a quantile z."""

from __future__ import annotations

from functools import partial

from lemmata.binding.draft import Draft
from lemmata.binding.notation import Stage, restates
from lemmata.binding.notes import Cause, Guess, doubt
from lemmata.binding.probability.laws import spells_law
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.templates import filled, replaced, spare_letter
from lemmata.syntax.tree import Apply, Group, Name, Node, Relation, Sub, Word, is_a, stem, walk


def _is_law(side: Node, draft: Draft, has_quantiles: bool) -> bool:
    letter = stem(c.head_of(side))
    if any(stem(each) == letter for each in draft.known):
        return False
    is_tabled = isinstance(c.head_of(side), Sub) and is_a(letter, Name, "t", "F")
    is_pair = (
        letter.text != "F" or isinstance(head := c.head_of(side), Sub) and len(c.leaves(head.script)) == 2
    )
    return is_tabled and is_pair and has_quantiles or spells_law(side) and not is_tabled


def _is_quantile(node: Node) -> bool:
    return isinstance(node, Word) and "quantile " in node.text


@restates(Stage.RELEVANCE)
def draw_named_laws(draft: Draft) -> None:
    nodes = [each for claim in draft.claims for each in walk(claim)]
    has_quantiles = any(map(_is_quantile, nodes))
    chances = (x.inner for x in nodes if isinstance(x, Apply) and stem(x.head).text in customs.DENSITY)
    variables: dict[Node, Node] = {}
    for event in (each for each in chances if isinstance(each, Relation)):
        for side in (x.body if is_a(x, Group, "||") else x for x in event.sides):
            if side not in variables and _is_law(side, draft, has_quantiles):
                variables[side] = spare_letter(side, draft.taken, "W V U Q R T Y")
                draft.givens.append(c.relation(variables[side], "~", side))
                draft.notes.append(Guess(f"{variables[side].text} is a variable with the law {side.written}"))
            elif isinstance(side, Name) and side.text.isupper() and side not in draft.known:
                marks = [each for each in walk(event) if _is_quantile(each)]
                if side.text == "Z" and any(each.text.endswith(" z") for each in marks):
                    draft.givens.append(filled(r"Z \sim N(0, 1)", side))
                    draft.notes.append(Guess("Z is standard normal"))
                elif marks:
                    draft.notes.append(doubt(Cause.UNUSED_DENSITY, side.text, marks[0].written))
    if variables:
        draft.change_claims(partial(_within_chances, variables))


def _within_chances(variables: dict[Node, Node], claim: Node) -> list[Node]:
    chances = (x for x in walk(claim) if isinstance(x, Apply) and stem(x.head).text in customs.DENSITY)
    return [replaced(claim, {each: replaced(each, variables) for each in chances})]
