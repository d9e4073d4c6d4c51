"""Probabilities, densities, distribution functions and generating functions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import sympy as sp
from sympy import S

from derivations import terms as t
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions import conditions
from lemmata.binding.notes import Guess
from lemmata.binding.probability.conditioning import (
    Reader,
    as_setting,
    conditioned,
    is_variable_like,
    names_variable,
    pass_over,
    split_at_bar,
    subscripted_settings,
    unbound,
    variables_and_values,
)
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax.naming import key_of, twin
from lemmata.syntax.templates import filled
from lemmata.syntax.tree import (
    EMPTY,
    Apply,
    Dots,
    Listing,
    Name,
    Node,
    Product,
    Relation,
    Sub,
    gathered,
    is_a,
    items,
    stem,
)


def read_probability(scope: Scope, node: Apply) -> Any:
    subject, condition = split_at_bar(node)
    subject, *parameters = items(subject, ";")
    if any(isinstance(each, Dots) for each in items(subject)) and c.is_link(items(subject)[0], "="):
        return read_density(scope, node)
    event = conditions.event(scope, subject)
    head = node.head
    parameters += (settings := subscripted_settings(scope, head))
    if isinstance(head, Sub) and not settings and not is_variable_like(scope, head.script):
        pass_over(scope, head.script)
    condition = gathered(Listing, [*parameters, *items(condition)], ",") if parameters else condition
    return conditioned(scope, lambda found: t.Probability(event, given=found), condition)


def read_density(scope: Scope, node: Apply) -> Any:
    head = _labelled_head(scope, node.head) if scope.symbols.sole_subject(node.head.text) else node.head
    subject, condition = split_at_bar(node)
    subject, *parameters = items(subject, ";")
    after = [*(c.leaves(condition) if condition else [])]
    fixed = [each for part in parameters for each in c.leaves(part)]
    if is_a(condition, Listing, ";"):
        after, fixed = (
            list(items(condition.items[0])),
            [each for x in condition.items[1:] for each in c.leaves(x)],
        )
    points = list(items(subject))
    if isinstance(head, Sub) and names_variable(scope, head.script):
        points, after = _labelled(head.script, points, after)
    else:
        after += subscripted_settings(scope, head)
    after += _settings(scope, fixed)
    pairs = variables_and_values(scope, points)
    if any(not variable.free_symbols for variable, _ in pairs):
        raise subject.unreadable("a variable, as in p(x) or p_X(1)")
    subjects, values = zip(*pairs, strict=True)
    if isinstance(head, Sub) and head.base.text == "f":
        scope.facts += [
            has_density(x)
            for x in subjects
            if x.is_Symbol and x.name not in scope.symbols.drawn | scope.symbols.defined
        ]

    def density(found: list[Any]) -> Any:
        if (
            set(subjects) & {each.lhs if isinstance(each, sp.Eq) else each for each in found}
            and subjects != values
        ):
            raise subject.unreadable("a given that states the law of this new variable")
        return t.Density(subjects, values, given=found)

    return conditioned(scope, density, gathered(Listing, after, ",") if after else EMPTY)


def _labelled_head(scope: Scope, head: Node) -> Node:
    """f or F with the model's one variable as its subscript."""
    (key,) = scope.symbols.drawn
    name = head.with_text(key.removesuffix("[]"))
    scope.notes.append(Guess(f"{head.written} belongs to {name.text}"))
    return filled("f_{X_1}" if key.endswith("[]") else "f_X", head, f=head, X=name)


def _settings(scope: Scope, parameters: Sequence[Node]) -> list[Node]:
    """Those of the parameters after a semicolon that say something: a value, or a variable to be given."""
    stated = (as_setting(scope, each) for each in parameters)
    return [
        x
        for x in stated
        if isinstance(x, Relation) or scope.symbols.is_random(key_of(x)) or scope.symbols.owner(key_of(x))
    ]


def _labelled(script: Node, points: list[Node], after: list[Node]) -> tuple[list[Node], list[Node]]:
    """The arguments of f_{X|Y}(x|y), as X = x and Y = y."""
    subjects, *held = items(script, "|")
    names = list(subjects.args if isinstance(subjects, Product) and len(points) > 1 else items(subjects))
    held = list(items(held[0])) if held else []
    if len(names) != len(points) or after and len(held) not in (0, len(after)):
        raise script.unreadable("as many variables as the density has arguments")

    def paired(name: Node, value: Node) -> Node:
        return value if isinstance(value, Dots | Relation) else c.relation(name, "=", value)

    return list(map(paired, names, points)), list(
        map(paired, held, after)
    ) if held and after else held or after


def _of_variable(build: Callable[[Scope, Any, Any, list[Any]], Any]) -> Reader:
    """The reader of F_X(x), M_X(t) and their like."""

    def reader(scope: Scope, node: Apply) -> Any:
        head = node.head
        point, condition = split_at_bar(node)
        script = (head if isinstance(head, Sub) else _labelled_head(scope, head)).args[1]
        points, after = _labelled(script, list(items(items(point, ";")[0])), list(items(condition)))
        pairs = variables_and_values(scope, points)
        after += _settings(scope, [leaf for each in items(point, ";")[1:] for leaf in c.leaves(each)])
        if len(pairs) != 1 and stem(head).text != "F":
            raise point.unreadable("one argument")
        subjects, values = zip(*(a.alike(scope, node, "pair", pair) for pair in pairs), strict=True)
        condition = gathered(Listing, after, ",") if after else EMPTY
        return conditioned(scope, lambda found: build(scope, subjects, values, found), condition)

    return reader


def _cdf(scope: Scope, subjects: Any, values: Any, found: list[Any]) -> Any:
    below = (sp.Le(x, value, evaluate=False) for x, value in zip(subjects, values, strict=True))
    return t.Probability(sp.And(*below), given=found)


def _mgf(scope: Scope, subjects: Any, values: Any, found: list[Any]) -> Any:
    exponent = a.multiplied(scope, EMPTY, [a.transposed(values[0]), subjects[0]])
    return t.Expect(a.raised(S.Exp1, exponent), given=found)


def _characteristic(scope: Scope, subjects: Any, values: Any, found: list[Any]) -> Any:
    if not scope.prefers(Name("phi", (), 0, 1, "φ"), "a characteristic function", "a generating one"):
        return _mgf(scope, subjects, values, found)
    exponent = a.multiplied(scope, EMPTY, [scope.imaginary_unit(), a.transposed(values[0]), subjects[0]])
    return t.Expect(a.raised(S.Exp1, exponent), given=found)


def read_likelihood(scope: Scope, node: Apply) -> Any:
    """L(theta) and its logarithm, for the one variable or sample whose law mentions theta."""
    head = node.head
    nodes = items(items(split_at_bar(node)[0], ";")[0])
    nodes = tuple(as_setting(scope, each) for each in nodes)
    parameters = [unbound(scope, each.left if isinstance(each, Relation) else each) for each in nodes]
    draws = [each for each in scope.draws if each.law.free_symbols & sp.Tuple(*parameters).free_symbols]
    if len(draws) != 1:
        raise head.unreadable("a given that defines this function")
    scope.notes.append(Guess(f"{head.written} is the {'log-' * (head.text == 'ell')}likelihood"))
    whole = draws[0].whole
    listed = gathered(Listing, nodes, ",")
    names = {
        x: each
        for each in (scope.symbols.families if draws[0].ranges else scope.symbols.mentioned)
        for x in draws[0].names
        if twin(each) == x.name
    }
    values = t.rename(
        whole, {x: x.func(each, *x.args[1:]) if x.args else t.symbol(each) for x, each in names.items()}
    )
    term = conditioned(scope, lambda found: t.Density(whole, values, given=found), listed)
    return sp.log(term, evaluate=False) if head.text == "ell" else term


OF_VARIABLE: dict[str, Reader] = {
    "f": read_density,
    "p": read_density,
    "P": read_density,
    "F": _of_variable(_cdf),
    "S": _of_variable(
        lambda scope, x, at, found: t.Probability(sp.Gt(x[0], at[0], evaluate=False), given=found)
    ),
    "M": _of_variable(_mgf),
    "phi": _of_variable(_characteristic),
    "K": _of_variable(lambda *parts: sp.log(_mgf(*parts), evaluate=False)),
    "G": _of_variable(lambda scope, x, at, found: t.Expect(a.raised(at[0], x[0]), given=found)),
}


def has_density(variable: Any) -> Any:
    """Without this, a discrete law would refute what is true of densities and of differential entropy."""
    value = t.value_of(variable)
    return sp.Eq(t.IntegralOver(t.Density(variable, value), value, -sp.oo, sp.oo), 1, evaluate=False)
