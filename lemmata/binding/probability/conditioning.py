"""What stands after the bar of an expectation or a density, and which variable an argument names."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations import terms as t
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions import conditions, variables
from lemmata.binding.expressions.ellipses import expanded
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.naming import key_of, twin, unmarked
from lemmata.syntax.templates import filled
from lemmata.syntax.tree import (
    EMPTY,
    Apply,
    Binary,
    Dots,
    Label,
    Listing,
    Name,
    Node,
    Relation,
    Sub,
    Sup,
    Unary,
    Word,
    is_a,
    items,
    label,
)

Reader = Callable[[Scope, Apply], Any]


def split_at_bar(node: Apply) -> tuple[Node, Node]:
    """What stands before the bar of a call, and after it. Parameters after a semicolon count as after."""
    first, *rest = items(node.inner, "|")
    if len(rest) > 1:
        raise rest[1].unreadable("one bar before the conditions")
    return first, rest[0] if rest else EMPTY


def random_and_value(scope: Scope, node: Node) -> tuple[Any, ...]:
    """The variable that an argument of a density names, and the value that it gives it."""
    if c.is_link(node, "="):
        pair = unbound(scope, node.left), scope.read(node.right)
        return tuple(a.alike(scope, node, "compare", pair)) if all(map(t.is_matrix, pair)) else pair
    if not c.is_variable(c.unsquared(node)):
        return (term := scope.read(node)), term
    if (sample := variables.sample_named(scope, node)) is not None:
        return sample, sample
    symbols, key = scope.symbols, scope.symbols.key(node)
    averaging, scope.averaging = scope.averaging, 0
    value = scope.read(node)
    scope.averaging = averaging
    owner = symbols.owner(key)
    if owner and not scope.model.is_random(value) and twin(key) not in symbols.mentioned - {owner}:
        name = _renamed(node, owner[0]) if owner.endswith("[]") else Name(owner).at(node)
        return tuple(a.alike(scope, node, "compare", [unbound(scope, name), value]))
    other = twin(key)
    is_known = other in symbols.drawn or other in symbols.mentioned and not scope.shapes.get(other)
    if other and is_known and not symbols.is_random(key) and key not in symbols.defined:
        return unbound(scope, _renamed(node, other[0])), value
    return unbound(scope, node), value


def _renamed(node: Node, letter: str) -> Node:
    if node.args:
        return node.with_args(_renamed(node.args[0], letter), *node.args[1:])
    return node.with_text(letter + node.text[1:])


def unbound(scope: Scope, node: Node) -> Any:
    with scope.binding({key: None for key, term in scope.bound.items() if str(term).endswith("@")}):
        return scope.read(node)


def variables_and_values(scope: Scope, nodes: Sequence[Node]) -> list[tuple[Any, ...]]:
    def read_pair(node: Node) -> Any:
        return sp.Tuple(*random_and_value(scope, node))

    pairs = []
    for each in expanded(scope, nodes, t.Each, read_pair):
        pairs.append(tuple(map(each.with_body, each.body)) if isinstance(each, t.Each) else tuple(each))
    return pairs


def given(scope: Scope, node: Node) -> tuple[list[Any], list[tuple[Any, ...]]]:
    """The conditions, and apart from them the values given to parameters that have no law."""
    found, settings = [], []
    parts = [as_setting(scope, each) for each in c.leaves(node)] if node else []
    is_event = [
        conditions.is_event(each) and not c.is_link(each, "=") or _is_event_name(scope, each)
        for each in parts
    ]
    is_event = [
        flag or isinstance(each, Dots) and is_event[at - 1]
        for at, (each, flag) in enumerate(zip(parts, is_event, strict=True))
    ]
    found += conditions.listed_events(
        scope, [each for each, flag in zip(parts, is_event, strict=True) if flag]
    )
    for variable, value in variables_and_values(
        scope, [each for each, flag in zip(parts, is_event, strict=True) if not flag]
    ):
        if _is_fixed(scope, variable):
            settings += [tuple(a.alike(scope, node, "compare", [variable, value]))] * (variable != value)
        elif variable == value:
            found.append(variable)
        elif isinstance(variable, t.Each):
            found.append(variable.with_body(sp.Eq(variable.body, value.body, evaluate=False)))
        else:
            found.append(sp.Eq(*a.alike(scope, node, "compare", [variable, value]), evaluate=False))
    return found, settings


def as_setting(scope: Scope, node: Node) -> Node:
    """Among conditions, theta_0 or a number says which value a parameter of the laws has."""
    symbols, names = scope.symbols, [scope.symbols.key(each) for each in c.variables(node)]
    is_random = any(symbols.is_random(x) or symbols.defines_random(x) or symbols.owner(x) for x in names)
    if not scope.draws or is_random or isinstance(node, Relation | Dots) or conditions.is_event(node):
        return node
    parameters = {x.name: x for each in scope.draws for x in each.law.free_symbols - scope.model.random}
    parameters = {name: x for name, x in parameters.items() if not isinstance(x, t.Family)}
    if c.is_variable(c.unsquared(node)):
        if names[0] in parameters or names[0] + "^2" in parameters:
            return node
        owners = [name for name in parameters if name.removesuffix("^2") == unmarked(names[0])]
        if not owners or isinstance(scope.read(node), MatrixElement):
            return node
        node = c.unsquared(node) if not owners[0].endswith("^2") else node
    elif _is_event_name(scope, node) or set(names) & parameters.keys() and len(parameters) > 1:
        return node
    else:
        owners = [name for name in parameters if name in map(unmarked, names)] or list(parameters)
    if len(owners) != 1:
        raise node.unreadable(r"the parameter that has this value, as in \theta = 0")
    owner = Name(owners[0].removesuffix("^2")).at(node)
    return c.relation(filled("a^2", node, a=owner) if owners[0].endswith("^2") else owner, "=", node)


def subscripted_settings(scope: Scope, head: Node) -> list[Node]:
    """The values of parameters in the subscript of P, p, E or Var."""
    parts = c.leaves(head.script) if isinstance(head, Sub) else []
    stated = [as_setting(scope, each) for each in parts if not isinstance(each, Apply | Label | Word)]
    return [each for each in stated if c.is_link(each, "=")]


def pass_over(scope: Scope, script: Node) -> None:
    """Take a subscript of P or E for a reminder. Two that differ would stand for different laws."""
    scope.reminders.add(frozenset(map(label, items(script))))
    if any(not (x <= y or y <= x) for x in scope.reminders for y in scope.reminders):
        raise script.unreadable("a given that says which law this subscript stands for")


def _is_event_name(scope: Scope, node: Node) -> bool:
    if is_a(node, Binary, "cap", "cup") or is_a(node, Unary, "not", "bar"):
        return True
    return isinstance(node, Sup) and label(node.script) in ("c", "C") or node.text in ("Abar", "Bbar", "Cbar")


def _is_fixed(scope: Scope, term: Any) -> bool:
    """Whether it is a parameter of the model's laws that has no law of its own."""
    symbols = scope.symbols
    key = a.key_of_term(term.body if isinstance(term, t.Each) else term).removesuffix("^2")
    if term.is_Pow and term.exp == 2:
        key = a.key_of_term(term.base)
    if not symbols.drawn or symbols.is_random(key) or symbols.defines_random(key):
        return False
    return key in symbols.in_givens and (key[0] not in customs.RANDOM | {"N"} or t.is_matrix(term))


def conditioned(scope: Scope, build: Callable[[list[Any]], Any], condition: Node) -> Any:
    conditions_, settings = given(scope, condition)
    term = build(conditions_)
    for parameter, value in settings:
        term = t.At(term, parameter, value)
    return term


def is_variable_like(scope: Scope, node: Node) -> bool:
    symbols = scope.symbols
    keys = {symbols.key(each) for each in c.variables(node)}
    return any(
        symbols.is_random(key) or key[0] in customs.RANDOM or symbols.defines_random(key) for key in keys
    )


def names_variable(scope: Scope, script: Node) -> bool:
    first = c.leaves(script)[0]
    return (
        is_variable_like(scope, first)
        or not isinstance(first, Word)
        and label(first)[:1] in customs.STATISTIC
    )


def law_of_function(scope: Scope, node: Node, after_tilde: bool = False) -> tuple[Any, Any]:
    """The variable and the law of q, or of q(z | y), where a given defines q(z | x) as a density.

    After a tilde the point may be left out, as in X ~ Pow(a, b).
    """
    head, arguments = c.head_of(node), c.parameters_of(node)
    if (found := scope.named_laws.get(key_of(head))) is None:
        raise head.unreadable("a function that a given defines as a density")
    (variable, *parameters), law = found
    has_bar = isinstance(node, Apply) and is_a(node.inner, Listing, "|", ";")
    if (
        has_bar
        or not after_tilde
        or len(arguments) != len(parameters)
        or label(arguments[0] if arguments else EMPTY) == str(variable)
    ):
        arguments = arguments[1:]
    if len(arguments) > len(parameters):
        raise node.unreadable(f"{1 + len(parameters)} arguments, as in the definition")
    values = [scope.read(each.right if c.is_link(each, "=") else each) for each in arguments]
    changed = {old: new for old, new in zip(parameters, values, strict=False) if old != new}
    if not all(isinstance(each, sp.Symbol | sp.MatrixSymbol) for each in changed):
        raise node.unreadable("the parameters as in the definition")
    return variable, t.substitute(law, changed, evaluate=False)
