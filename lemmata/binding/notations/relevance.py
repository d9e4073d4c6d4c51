"""Givens about other letters are set aside, so that they cannot change how the rest is read."""

from __future__ import annotations

import re
from functools import partial

from lemmata.binding.draft import Draft
from lemmata.binding.notation import Stage, restates
from lemmata.binding.notations.sentences import words
from lemmata.binding.notes import Idle, Unused
from lemmata.syntax import clauses as c
from lemmata.syntax import customs, trees
from lemmata.syntax.tree import Apply, Listing, Name, Node, Prefix, Relation, Word, stem, ungrouped, walk

_MARKS = re.compile("(?<=.)(bold|cal|bb|vec|bar|hat|tilde|dot|ddot|check|breve)+$")
_NO_VARIABLES = ("Rbb", "Nbb", "Zbb", "infty", "top", "partial", "e", "1bold", "0bold")
_OPERATORS = ("E", "Ebb", "P", "Pbb", "N", "Ncal", "U", "Ucal", "Gamma")


@restates(Stage.RELEVANCE)
def set_unrelated_givens_aside(draft: Draft) -> None:
    if draft.claims and draft.givens:
        related = _related(draft)
        draft.notes += [Unused(each.written, Idle.UNRELATED) for each in draft.givens if each not in related]
        draft.givens = [each for each in draft.givens if each in related]
    draft.change_givens(partial(words.set_aside_if_not_understood, draft))


def _related(draft: Draft) -> set[Node]:
    own = {stem(name).text for each in draft.givens for name in c.introduced_variables(each)}
    letters = {each: _letters(each, own) for each in draft.givens}
    reached = set().union(*(_letters(each, own) for each in draft.claims))
    related: set[Node] = set()
    while more := {
        each for each, used in letters.items() if each not in related and (used & reached or not used)
    }:
        related |= more
        reached = reached.union(*(letters[each] for each in more))
    if any(c.classify(each) == "law" for each in related):
        return related
    explained = set().union(*map(c.names, related))
    return set(draft.givens) if any(_is_tied_by_custom(each, explained) for each in draft.claims) else related


def _is_tied_by_custom(claim: Node, explained: set[str]) -> bool:
    """Whether it is like M(t) = e^t or mu = 0, which can only be about some variable of the givens."""
    called = {
        stem(each.head).text for each in walk(claim) if trees.is_call(each) and isinstance(each.head, Name)
    }
    values = {stem(each).text.replace("bold", "") for each in trees.variables(claim)} - explained
    return (
        not (called - explained).isdisjoint(customs.OF_THE_MODEL)
        or bool(values)
        and values <= customs.OF_THE_MODEL
    )


def _letters(node: Node, own: set[str]) -> set[str]:
    """The letters of its variables, without case, font or accent: X, x and a bold x may all be one's."""
    if isinstance(node, Name | Word):
        plain = _MARKS.sub("", node.text).lower()
        return (
            set()
            if node.text in _NO_VARIABLES and node.text not in own
            else set(plain)
            if plain[0] == "("
            else {plain}
        )
    found = set().union(*(_letters(each, own) for each in node.args))
    if isinstance(node, Apply | Prefix) and (name := stem(node.head)).text not in own:
        is_operator = isinstance(name, Word) or name.text in _OPERATORS and _is_operand(node)
        if is_operator and name not in walk(node.argument):
            return found - _letters(name, own)
    return found


def _is_operand(call: Apply | Prefix) -> bool:
    """Whether the bracket could not be a factor, as it is in N(N - 1)."""
    inner = ungrouped(call.argument)
    return isinstance(inner, Listing | Relation) or call.argument.text == "[]" or c.is_variable(inner)
