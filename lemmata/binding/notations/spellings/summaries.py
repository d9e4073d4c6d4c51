"""The odds of an event, and the coefficient of variation and the interquartile range of a variable."""

from __future__ import annotations

from functools import partial

from lemmata.binding.draft import Draft
from lemmata.binding.notation import Stage, restates
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.templates import filled, rewritten
from lemmata.syntax.tree import Apply, Name, Node, Relation, Word, items, walk

_ODDS = r"\frac{\Pr(a)}{1 - \Pr(a)}"
_VARIATION = r"\frac{\operatorname{sd}(a)}{\mathbb{E}[a]}"
_QUARTILES = r"(F_a^{-1}(\frac{3}{4}) - F_a^{-1}(\frac{1}{4}))"
_MEANINGS = {"odds": _ODDS, "Odds": _ODDS, "CV": _VARIATION, "cv": _VARIATION, "IQR": _QUARTILES}


@restates(Stage.SHORTHAND)
def spell_out_summaries(draft: Draft) -> None:
    if not any(_name(each) for tree in draft.statements for each in walk(tree)):
        return
    equations = [each for each in map(c.core, draft.givens) if c.is_link(each, "=", ":=")]
    defined = {_name(each.left) for each in equations if c.names(each.left) & c.names(each.right)}
    laws = [each for each in map(c.core, draft.laws) if c.is_link(each, "~")]
    drawn = {name for each in laws for name in c.names(items(each.left, "|")[0])}
    draft.change_all(partial(_spelled_out, defined=defined, random=drawn | customs.RANDOM))


def _name(node: Node) -> str:
    is_call = isinstance(node, Apply) and isinstance(node.head, Word)
    return node.args[0].text if is_call and node.args[0].text in _MEANINGS else ""


def _spelled_out(tree: Node, defined: set[str], random: set[str]) -> Node:
    def change(node: Node) -> Node | None:
        if not isinstance(node, Apply) or not (name := _name(node)) or name in defined or not node.inner:
            return None
        meaning, subject = _MEANINGS[name], items(node.inner, "|")[0]
        letters = c.names(subject)
        # odds(p) is of a number, and CV(λ) is the error of a cross-validation.
        if meaning == _ODDS:
            fits = isinstance(subject, Relation) or bool(letters) and letters <= customs.EVENT
        else:
            fits = bool(letters & random) and (meaning == _VARIATION or isinstance(node.inner, Name))
        return filled(meaning, node, a=node.inner) if fits else None

    return rewritten(tree, change)
