"""Names of several plain letters, such as the SSR of SSR(b) = ..., which TeX sets as a product."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from lemmata.binding.draft import Draft
from lemmata.binding.notation import Stage, reads, restates
from lemmata.binding.notations.dynamics.gaussian_processes import as_name
from lemmata.binding.notes import Cause, Choice, doubt
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.templates import replaced, rewritten
from lemmata.syntax.tree import EMPTY, Apply, Name, Node, Product, Word, factors, gathered, label, stem, walk

_USUAL_FACTORS = customs.RANDOM | customs.FACTOR


@restates(Stage.NAMES)
def join_long_names(draft: Draft) -> None:
    """A run of letters is one name if a given states it, and some of its letters have no life apart."""
    stated = {
        text for each in draft.givens if c.classify(each) != "expression" and (text := _stated_run(each))
    }
    if stated:
        alone = set().union(*(c.names(_joined(each, stated)) for each in draft.statements))
        names = {each for each in stated if not set(each) <= alone or len(set(each)) < len(each) > 2}
        draft.change_all(lambda each: _joined(each, names))
    products = [node for each in draft.claims for node in walk(each) if isinstance(node, Product)]
    given_whole = set(filter(None, map(_whole_run, draft.givens)))
    apart = set().union(*(c.names(_joined(each, given_whole)) for each in draft.statements if given_whole))
    for product, (_, end, text) in ((each, run) for each in products for run in _runs(each)):
        if text in given_whole and product.factors[end - 1].args and not set(text) <= apart:  # as se^2 is
            draft.notes.append(doubt(Cause.SEVERAL_LETTERS, text))
    for text in {text for each in products for _, _, text in _runs(each) if len(text) > 2 and text.isupper()}:
        alone = set().union(*(c.names(_joined(each, {text})) for each in draft.statements))
        if not set(text) - _USUAL_FACTORS <= alone:
            draft.notes.append(doubt(Cause.SEVERAL_LETTERS, text))


@reads(Product)
def _as_names(scope: Scope, node: Product) -> Any:
    """Capitals that are never seen apart, as in TP + FN, may be one name. Both readings must agree."""
    if not any(_abbreviations(node)):
        return None
    products = (each for each in walk(scope.statement) if isinstance(each, Product))
    runs = {text for each in products for text in _abbreviations(each)}
    apart = c.names(_joined(scope.statement, runs)) | scope.symbols.in_givens | _USUAL_FACTORS
    names = {each for each in runs if not set(each) <= apart}
    if (whole := _joined(node, names)) == node:
        return None
    listed = "each of " * (len(names) > 1) + ", ".join(sorted(names))
    choice = Choice(listed, "a product", "one name", r"the letters are real, or write a name in \mathrm")
    return None if scope.chooses(choice) else scope.read(whole)


def _abbreviations(product: Product) -> Iterator[str]:
    return (text for _, end, text in _runs(product) if text.isupper() and not product.factors[end - 1].args)


@restates(Stage.NAMES)
def join_what_a_given_defines_whole(draft: Draft) -> None:
    """The Δx of Δx = ..., and the ρ(1) of ρ(1) = ... if ρ is used nowhere else."""
    for given in draft.givens:
        side = c.left_of(given) if c.is_link(c.core(given), "=", ":=") else EMPTY
        if isinstance(side, Product) and len(side.factors) == 2 and side.factors[0].text in customs.CHANGE:
            head, change = side.factors[0], partial(_with_change_named, side)
        elif isinstance(side, Apply) and _is_plain_letter(side.head) and not c.names(side.inner):
            head, change = side.head, partial(replaced, parts={side: as_name(side)})
        else:
            continue
        if not any(head in walk(change(each)) for each in draft.statements):
            draft.change_all(change)


def _with_change_named(pair: Product, statement: Node) -> Node:
    name = Name(f"{pair.factors[0].text}_{label(pair.factors[1]).replace('_', '')}").at(pair)

    def change(node: Node) -> Node | None:
        parts = list(factors(node))
        for at in (at for at in range(len(parts) - 1) if parts[at] == pair.factors[0]):
            if pair.factors[1] in (parts[at + 1], c.unsquared(parts[at + 1])):
                parts[at : at + 2] = [replaced(parts[at + 1], {pair.factors[1]: name})]
                return rewritten(gathered(Product, parts), change)
        return None

    return rewritten(statement, change)


def _stated_run(given: Node) -> str:
    """Two small letters are as often a product, and so are two capitals that make the identity."""
    text = _whole_run(given)
    return text if len(text) > 2 or text.isupper() and c.names(c.value_of(given)) - {"I", "Ibold"} else ""


def _whole_run(given: Node) -> str:
    link, side = c.core(given), c.subject_of(given)
    if not isinstance(side, Product) or not c.is_link(link, "=", ":=", "~"):
        return ""
    return next((text for start, end, text in _runs(side) if end - start == len(side.factors)), "")


def _first_letter(factor: Node) -> Node:
    return stem(c.head_of(stem(factor)))


def _runs(product: Product) -> Iterator[tuple[int, int, str]]:
    """Each run of letters that touch in the source: its place among the factors, and its text."""
    parts, start = product.factors, 0
    for at, part in enumerate(parts):
        letter = _first_letter(part)
        if not isinstance(letter, Name) or letter.written != letter.text:
            start = at + 1
            continue
        following = _first_letter(parts[at + 1]) if at + 1 < len(parts) else EMPTY
        if (
            part is not letter
            or following.start != letter.end
            or following.written != following.text
            or not isinstance(following, Name)
        ):
            if at > start:
                yield start, at + 1, "".join(_first_letter(each).text for each in parts[start : at + 1])
            start = at + 1


def _joined(tree: Node, names: set[str]) -> Node:
    def change(node: Node) -> Node | None:
        if not isinstance(node, Product):
            return None
        parts = [_joined(each, names) for each in node.factors]
        for start, end, text in reversed([each for each in _runs(node) if each[2] in names]):
            first, last = node.factors[start], parts[end - 1]
            word = Word(text, (), first.start, _first_letter(last).end, first.source)
            parts[start:end] = [_renamed(last, word)]
        return parts[0] if len(parts) == 1 else node.with_args(*parts)

    return rewritten(tree, change) if names else tree


def _renamed(factor: Node, word: Node) -> Node:
    if not factor.args:
        return word
    return factor.with_args(_renamed(factor.args[0], word), *factor.args[1:]).spanning(word.start, factor.end)


def _is_plain_letter(head: Node) -> bool:
    """Whether it names no function by custom, so that its value says nothing of the model."""
    return (
        isinstance(head, Name) and head.text.islower() and head.text not in customs.FUNCTION | customs.DENSITY
    )
