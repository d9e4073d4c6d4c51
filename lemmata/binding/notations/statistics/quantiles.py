"""Quantiles as books write them: z_α, t_{n-1,α}, χ²_α(n), F_{m,n;1-α}, and names that a sentence defines."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import sympy as sp

from derivations.laws import ChiSquare, FisherF, Normal, StudentT
from derivations.terms.quantiles import Quantile
from lemmata.binding.declarations import Kind, Symbol
from lemmata.binding.draft import Draft
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions.calls import number
from lemmata.binding.notation import Stage, reads, restates
from lemmata.binding.notes import Choice
from lemmata.binding.phrases import Said, phrase
from lemmata.binding.probability import laws
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.naming import bound_names
from lemmata.syntax.templates import filled, replaced, rewritten
from lemmata.syntax.tree import (
    Apply,
    Big,
    Group,
    Label,
    Listing,
    Name,
    Node,
    Number,
    Postfix,
    Product,
    Relation,
    Sign,
    Sub,
    Sum,
    Sup,
    Unary,
    Word,
    bracketed,
    gathered,
    is_a,
    joined,
    label,
    stem,
    ungrouped,
    walk,
)

# By letter: how many degrees of freedom it takes, and its law.
_TABLED: dict[str, tuple[int, Any]] = {
    "z": (0, partial(Normal, 0, 1)),
    "t": (1, StudentT),
    "chi": (1, ChiSquare),
    "F": (2, FisherF),
}
_NAMED = {"normal": "z", "gaussian": "z", "t": "t", "student": "t", "chi": "chi", "f": "F"}
# A quantile is restated as a call: of its level, and of a tabled law's degrees of freedom or any other law.
# The word names the law, and the tail that is usually meant if no given says.
_HEADS = {
    f"{tail} quantile {letter}".strip(): (tail, letter)
    for tail in ("", "upper", "lower")
    for letter in (*_TABLED, "")
}
_DEFINING = "quantile"  # the note on the sign of a given that defines a notation


@dataclass(frozen=True)
class _Written:
    """A letter with slots around it. `layout` tells t_{a,b} from t_a(b)."""

    letter: str
    layout: tuple[int, ...]
    slots: tuple[Node, ...]


def _written(node: Node) -> _Written | None:
    called, rest = (c.parameters_of(node), node.head) if isinstance(node, Apply) else ([], node)
    raised: list[Node] = []
    if isinstance(rest, Sup) and isinstance(rest.script, Group):
        raised, rest = c.leaves(rest.script.body), rest.base
    elif stem(rest).text == "chi":
        if rest == c.unsquared(rest):
            return None
        rest = c.unsquared(rest)
    lowered, rest = (c.leaves(ungrouped(rest.script)), rest.base) if isinstance(rest, Sub) else ([], rest)
    if not isinstance(rest, Name) or not (lowered or called):
        return None
    return _Written(rest.text, (len(lowered), len(raised), len(called)), (*lowered, *raised, *called))


def _call(at: Node, letter: str, arguments: list[Node], tail: str = "") -> Node:
    head = Word(f"{tail} quantile {letter}".strip()).at(at)
    return Apply("", (head, bracketed(gathered(Listing, arguments, ",")))).at(at)


def _of_law(at: Node, level: Node, law: Node) -> Node:
    """The quantile below which a law, or a variable, has this much of its mass."""
    if _is_standard_normal(law):
        return _call(at, "z", [level])
    found = _written(law)
    if found and found.letter != "z" and len(found.slots) == _TABLED.get(found.letter, (None,))[0]:
        return _call(at, found.letter, [level, *found.slots])
    if laws.spells_law(law, surely=False) and isinstance(law, Apply):
        return _call(at, "", [level, law])
    return filled("F_X^{-1}(p)", at, X=law, p=level)


def _is_standard_normal(law: Node) -> bool:
    is_normal = isinstance(law, Apply) and law.head.text in ("N", "Ncal", "Normal")
    return is_normal and list(map(label, c.parameters_of(law))) == ["0", "1"]


def _defining(name: Node, value: Node) -> Node:
    return c.relation(name, Sign("=", (Label(_DEFINING),)).at(name), value)


@phrase(
    "((upper|lower|right|left)( tail)? )?$ (th )?((upper|lower)( tail)? )?"
    "(quantile|percentile|(percentage |percent )?point|critical (value|point)) (of|for) "
    "($|standard (normal|gaussian)|(student t|student|t|chi squared?|f))( distribution| law)?"
    "( with $( and $)? (degrees? of freedom|df))?"
)
def _quantile_of(said: Said) -> list[Node] | None:
    (level, *rest), words = said.formulas, said.words.split()
    if said.statement or not said.subject:
        return None
    level = _as_fraction(level, "percentile" in words or "percent" in words)
    is_upper = {"upper", "right", "critical"} & {*words} and not {"lower", "left"} & {*words}
    level = filled("1 - (p)", level, p=level) if is_upper else ungrouped(level)
    degrees = [leaf for each in rest for leaf in c.leaves(ungrouped(each))]
    letter = next((_NAMED[each] for each in words if each in _NAMED), "")
    if not letter and words.count("$") > 2:  # the $t$ distribution with so many degrees of freedom
        letter, degrees = stem(rest[0]).text, degrees[1:]
    elif not letter:
        return [_defining(said.subject, _of_law(said.subject, level, rest[0]))]
    if letter not in _TABLED or len(degrees) != _TABLED[letter][0]:
        return None
    return [_defining(said.subject, _call(said.subject, letter, [level, *degrees]))]


def _as_fraction(level: Node, is_in_percent: bool) -> Node:
    """The α of 100α%."""
    level = ungrouped(level)
    if isinstance(level, Product) and is_a(level.factors[0], Number, "100"):
        rest = [each.base if is_a(each, Postfix, "%") else each for each in level.factors[1:]]
        return gathered(Product, rest)
    is_bare = is_in_percent and isinstance(level, Number) and float(level.text) >= 1
    return filled(r"\frac{p}{100}", level, p=level) if is_bare else level


def _as_definition(draft: Draft, given: Node) -> list[Node] | None:
    """z_α = Φ⁻¹(1 - α), Φ(z_α) = 1 - α and P(T > t_{n,α}) = α say which tail a customary name means."""
    if not c.is_link(given, "=", ":=") or given.sign.notes:
        return None
    left, right = given.left, given.right
    if isinstance(right, Apply) and label(right.head) == "Phi^-1" and _written(left):
        return [_defining(left, _call(left, "z", [right.inner]))]
    if isinstance(left, Apply) and is_a(left.head, Name, "Phi") and _level_in(left.inner) == "z":
        return [_defining(left.inner, _call(left, "z", [right]))]
    if (event := _cut_off(given)) is None:
        return None
    stated = (
        each.last for each in map(c.core, draft.laws) if c.is_link(each, "~") and each.left == event.left
    )
    law = next(stated, event.left)
    value = _of_law(left, filled("1 - (p)", right, p=right) if ">" in event.sign.text else right, law)
    is_tabled = _HEADS.get(c.head_of(value).text, ("", ""))[1] == _level_in(event.right)
    return [_defining(event.right, value)] if is_tabled else None


def _cut_off(given: Node) -> Relation | None:
    """The event of a given such as P(X > z_α) = α."""
    left = c.subject_of(given)
    is_chance = isinstance(left, Apply) and stem(left.head).text in customs.DENSITY
    event = left.inner if isinstance(left, Apply) and is_chance else left
    return event if is_chance and c.is_link(event, "<", "<=", ">", ">=") and _level_in(event.right) else None


def _is_level(slot: Node) -> bool:
    numbers = [each.text for each in walk(slot) if isinstance(each, Number)]
    if names := c.names(slot):
        return names <= customs.LEVEL and not any(isinstance(each, Sup | Apply) for each in walk(slot))
    return any(each.startswith(("0.", ".")) for each in numbers)


def _level_in(node: Node) -> str:
    """The letter of a tabled law, if the node is that letter with one level and its degrees of freedom."""
    if (found := _written(node)) is None or (letter := found.letter) not in _TABLED:
        return ""
    fits = len(found.slots) == _TABLED[letter][0] + 1 and sum(map(_is_level, found.slots)) == 1
    if fits and found.layout[2] and _is_level(last := found.slots[-1]):  # t_n(δ) is a law, and z(α) a product
        fits = found.layout[0] > 0 and c.names(last) <= {"alpha"}
    return letter if fits else ""


def _instance(definition: Node, node: Node) -> Node | None:
    """What a node stands for, if it is the defined name with other things in its slots."""
    (name, _, value), found = definition.args, _written(node)
    if isinstance(node, Apply) and not isinstance(name, Apply):  # the bracket is a factor
        head = _instance(definition, node.head)
        return head and joined(Product, [head, node.argument])
    pattern = _written(name)
    if not pattern or not found or (pattern.letter, pattern.layout) != (found.letter, found.layout):
        return None
    pairs = dict(zip(pattern.slots, found.slots, strict=True))
    if any(mine != theirs and not _is_parameter(mine, value) for mine, theirs in pairs.items()):
        return None
    changes = {mine: bracketed(theirs) for mine, theirs in pairs.items() if mine != theirs}
    return value.with_args(value.args[0], replaced(value.args[1], changes)).at(node)


def _is_parameter(slot: Node, value: Node) -> bool:
    """Whether the value speaks of the slot, and of its letters in no other way."""
    others = c.names(replaced(value, {slot: Number("0")}))
    return bool(c.names(slot)) and slot in walk(value) and not others & c.names(slot)


def _values(node: Node) -> Iterator[Node]:
    """Every part of a statement that may be a number, which the law after a tilde is not."""
    yield node
    for part in node.args[-1].args + node.args[:-1] if "~" in c.signs(node) else node.args:
        yield from _values(part)


def _is_large(level: Node) -> bool:
    if isinstance(level, Number):
        return float(level.text) > 0.5
    return isinstance(level, Sum) and label(level.terms[0]) == "1" and is_a(level.terms[1], Unary, "-")


def _by_custom(statement: Node, letters: set[str]) -> Node:
    """Whichever way a book counts, the quantile that it quotes alone is the one in the right tail."""
    bound = {x.text for each in walk(statement) if isinstance(each, Big) for x in bound_names(each.below)}
    found: dict[Node, list[Node]] = {}
    for node in _values(statement):
        if _level_in(node) in letters and (written := _written(node)):
            slots = sorted(written.slots, key=lambda each: not _is_level(each))
            found |= {} if c.names(slots[0]) & bound else {node: slots}
    tail = "lower" if all(_is_large(slots[0]) for slots in found.values()) else "upper"
    calls = {node: _call(node, _level_in(node), slots, tail) for node, slots in found.items()}
    return _with_calls(statement, calls.get) if calls else statement


def _with_calls(statement: Node, change: Any) -> Node:
    def changed(node: Node) -> Node | None:
        if isinstance(node, Apply) and (head := change(node.head)) and not change(node):
            return joined(Product, [head, rewritten(node.argument, changed)])
        return change(node)

    return rewritten(statement, changed)


@restates(Stage.NAMES)
def name_quantiles(draft: Draft) -> None:
    draft.change_givens(partial(_as_definition, draft))
    for given in [each for each in draft.givens if c.is_marked(each, _DEFINING)]:
        definition = c.core(given)
        if _written(c.subject_of(given)):
            draft.givens = [*(each for each in draft.givens if each != given), *c.qualifiers(given)]
            draft.change_all(partial(_with_calls, change=partial(_instance, definition)))
    own = [*draft.known, *(event.right for each in draft.givens if (event := _cut_off(each)))]
    letters = set(_TABLED) - {stem(each).text for each in own if isinstance(each, Sub | Sup | Apply)}
    draft.change_all(partial(_by_custom, letters=letters))
    heads = {x for each in draft.statements for x in walk(each) if isinstance(x, Word) and x.text in _HEADS}
    draft.symbols += [Symbol(each, Kind.QUANTILE) for each in heads]


@reads(Apply)
def _quantile(scope: Scope, node: Apply) -> Any:
    if not isinstance(node.head, Word) or node.head.text not in _HEADS or node.head.text == node.head.written:
        return None
    (tail, letter), (first, *rest) = _HEADS[node.head.text], c.parameters_of(node)
    level = number(scope, first)
    law = _TABLED[letter][1](*(number(scope, x) for x in rest)) if letter else laws.law(scope, rest[0])
    for each in level.free_symbols if len(level.free_symbols) == 1 else ():
        if each.name in customs.LEVEL and each.name not in scope.symbols.defined:
            scope.assume(sp.Gt(each, 0, evaluate=False), f"0 < {each} < 1")
            scope.assume(sp.Lt(each, 1, evaluate=False), f"0 < {each} < 1")
    other = "lower" if tail == "upper" else "upper"
    choice = Choice(f"the level of {letter}", f"the area of the {tail} tail", f"that of the {other} tail")
    is_upper = tail and scope.chooses(choice) == (tail == "upper")
    return Quantile(law, a.minus(sp.S.One, level) if is_upper else level)
