"""Entropy, divergence, mutual information and Fisher information."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import sympy as sp
from sympy import S

from derivations import terms as t
from derivations.laws import Bernoulli, Categorical
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions import variables
from lemmata.binding.expressions.ellipses import expanded
from lemmata.binding.notes import Convention
from lemmata.binding.probability import laws
from lemmata.binding.probability.conditioning import (
    as_setting,
    conditioned,
    given,
    is_variable_like,
    law_of_function,
    names_variable,
    split_at_bar,
)
from lemmata.binding.probability.densities import has_density, read_density
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.naming import key_of, unmarked
from lemmata.syntax.tree import (
    EMPTY,
    Apply,
    Listing,
    Name,
    Node,
    Number,
    Sub,
    Sup,
    bracketed,
    gathered,
    is_a,
    items,
    stem,
    ungrouped,
)


def _law_argument(scope: Scope, node: Node) -> Any:
    """An argument of KL or of a cross-entropy: a law, a density's name, or a variable."""
    node = ungrouped(node)
    head = node.head if isinstance(node, Apply) else node
    if c.is_variable(head) and key_of(head) in scope.symbols.functions:
        return law_of_function(scope, node)[1]
    if laws.is_law(node, scope):
        return laws.law_and_point(scope, node)[0]
    is_density = stem(head).text in customs.DENSITY | {"f"}
    density = read_density(scope, node) if isinstance(node, Apply) and is_density else None
    if isinstance(density, t.At) and isinstance(inner := density.body, t.Density) and not inner.given:
        draw = scope.model.draw_of(inner.variables[0])
        if draw and len(inner.variables) == 1 and not scope.model.is_random(draw.law):
            return t.substitute(draw.law_at(inner.variables[0]), {density.variable: density.value})
    if isinstance(density, t.Density) and len(density.variables) == 1:
        return t.LawOf(density.variables[0], given=density.given)
    if isinstance(node, Sub) and node.base.text in ("p", "P", "f") and names_variable(scope, node.script):
        subject, *condition = items(node.script, "|")
        return t.LawOf(scope.read(subject), given=given(scope, condition[0] if condition else EMPTY)[0])
    if (law := _law_of_masses(scope, [node])) is not None:
        return law
    if c.is_variable(node) and is_variable_like(scope, node):
        return t.LawOf(scope.read(node))
    if c.is_variable(node) and key_of(node) in scope.named_laws:
        return scope.named_laws[key_of(node)][1]
    if isinstance(node, Apply | Sub | Sup) and stem(head).text in ("U", "t", "chi", "F", "Gamma", "exp"):
        return laws.law(scope, node)
    raise node.unreadable("a law, or a name that a given ties to one")


def are_masses(scope: Scope, nodes: Sequence[Node]) -> bool:
    """Whether the arguments are like p or p_1, ..., p_K, which list probabilities and name no variable."""
    symbols, names = (
        scope.symbols,
        [
            each
            for node in nodes
            for each in c.variables(node)
            if stem(each).text not in customs.INDEX | scope.symbols.sizes
        ],
    )
    keys = {symbols.key(each) for each in names}
    is_fixed = not any(
        symbols.is_random(key) or key in symbols.functions or key in scope.named_laws for key in keys
    )
    return is_fixed and bool(keys) and all(unmarked(key).removesuffix("bold") in ("p", "q") for key in keys)


def _law_of_masses(scope: Scope, nodes: Sequence[Node]) -> Any:
    if not are_masses(scope, nodes):
        return None
    first = nodes[0]
    if len(nodes) == 1 and c.is_variable(first) and (key_of(first), 0) in scope.symbols.ranges:
        value = scope.read(first)
        value = value if t.is_matrix(value) else t.Column(*variables.sample(scope, key_of(first)).args)
    else:
        value = scope.read(bracketed(gathered(Listing, nodes, ",")))
    return Categorical(a.column(scope, first, value)) if t.is_matrix(value) else Bernoulli(value)


def read_divergence(scope: Scope, node: Apply) -> Any:
    inner = node.inner
    if not is_a(inner, Listing, "||", ",", "|", ";") or len(inner.args) != 2:
        raise inner.unreadable(r"two laws, as in KL(p \| q)")
    return t.Divergence(*_on_one_space(scope, node, inner.args))


def _on_one_space(scope: Scope, node: Apply, nodes: tuple[Node, ...]) -> list[Any]:
    found = [_law_argument(scope, each) for each in nodes]
    shapes = [t.shape_of(each.body) if isinstance(each, t.LawOf) else each.shape for each in found]
    if not scope.same_shape(shapes[0], shapes[-1]):
        raise node.unreadable("two laws of variables of one shape")
    return found


def _is_law_argument(scope: Scope, node: Node) -> bool:
    is_density = isinstance(node, Sub) and node.base.text == "p"
    return is_density or laws.is_law(node, scope) or c.is_variable(node) and key_of(node) in scope.named_laws


def read_entropy(scope: Scope, node: Apply) -> Any:
    subject, condition = split_at_bar(node)
    nodes = items(subject)
    if isinstance(node.head, Sub):
        raise node.unreadable("an entropy with no subscript; it is in nats")
    if all(_is_law_argument(scope, each) for each in nodes) and len(nodes) <= 2 and not condition:
        found = _on_one_space(scope, node, nodes)
        return (t.Entropy if len(found) == 1 else t.CrossEntropy)(*found)
    if are_masses(scope, nodes) and not condition:
        is_pair = len(nodes) == 2 and all(isinstance(each, Name) for each in nodes)
        return (
            t.CrossEntropy(*_on_one_space(scope, node, nodes))
            if is_pair
            else t.Entropy(_law_of_masses(scope, nodes))
        )
    terms = expanded(scope, nodes, t.Each)
    if node.head.text == "h":
        scope.facts += [has_density(x) for x in terms if x.is_Symbol and scope.symbols.has_no_law(x.name)]
    return conditioned(scope, lambda x: t.Entropy(terms, given=x), condition)


def read_information(scope: Scope, node: Apply) -> Any:
    subject, condition = split_at_bar(node)
    if not condition and not is_a(subject, Listing, ";") and not is_variable_like(scope, subject):
        return _fisher_information(scope, node)
    groups = subject.args if isinstance(subject, Listing) else ()
    if len(groups) != 2:
        raise subject.unreadable("two variables, as in I(X; Y)")
    left, right = (expanded(scope, items(ungrouped(each)), t.Each) for each in groups)
    return conditioned(scope, lambda found: t.MutualInformation(left, right, given=found), condition)


def _fisher_information(scope: Scope, node: Apply) -> Any:
    head, group = node.head, node.argument
    settings = [as_setting(scope, each) for each in items(group.body)]
    names = [c.left_of(each) or each for each in settings]
    parameters = [a.scalar(scope, group, variables.named(scope, each)) for each in names]
    draws = [each for each in scope.draws if each.law.free_symbols.intersection(parameters)]
    if len(draws) != 1 or not draws[0].law.free_symbols.issuperset(parameters):
        raise group.unreadable("fixed parameters of exactly one law")
    (draw,) = draws
    data = draw.whole
    if draw.ranges and _is_of_one(scope, node, draw):
        data = t.substitute(draw.variable, {index: lower for index, lower, _ in draw.ranges})
    scope.notes.append(Convention(f"{head.written} is the Fisher information"))
    scores = [t.Deriv(sp.log(t.Density(data, data), evaluate=False), each) for each in parameters]
    rows = [[t.Expect(a.raised(x, S(2)) if x == y else a.times(x, y)) for y in scores] for x in scores]
    information = a.assembled(scope, node, rows)
    for parameter, setting in zip(parameters, settings, strict=True):
        if c.signs(setting):
            information = t.At(information, parameter, scope.read(c.value_of(setting)))
    return information


def _is_of_one(scope: Scope, node: Node, sample: t.Draw) -> bool:
    script = node.args[0].script if isinstance(node.args[0], Sub) else EMPTY
    if isinstance(script, Number) and script.text != "1":
        raise script.unreadable("1, or the size of the sample")
    if isinstance(script, Number) or script.text in {str(upper) for _, _, upper in sample.ranges}:
        return isinstance(script, Number)
    return scope.prefers(node, "the information in one observation", "in the whole sample")
