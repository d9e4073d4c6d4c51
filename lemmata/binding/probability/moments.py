"""Expectations, variances, covariances and the errors of estimators."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy as sp
from sympy import S

from derivations import terms as t
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.givens.randomness import name_of
from lemmata.binding.probability import laws
from lemmata.binding.probability.conditioning import (
    conditioned,
    given,
    is_variable_like,
    law_of_function,
    pass_over,
    random_and_value,
    split_at_bar,
    subscripted_settings,
    unbound,
)
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.naming import key_of, twin
from lemmata.syntax.tree import EMPTY, Apply, Listing, Name, Node, Sub, gathered, is_a, items, stem


def _averaged(scope: Scope, node: Apply, build: Callable[..., Any], count: int) -> Any:
    """A moment of `count` arguments, under the conditions after its bar and in its subscript."""
    head = node.head
    subject, condition = split_at_bar(node)
    nodes = (
        items(subject)
        if count > 1 or not isinstance(subject, Listing)
        else [node.argument.with_args(subject)]
    )
    if len(nodes) != count:
        raise subject.unreadable(f"{count} arguments")
    script = head.script if isinstance(head, Sub) else EMPTY
    if (under := _stated_law(scope, script, subject)) is not None:
        variable, law = under
        bound = t.value_of(variable) if scope.symbols.is_random(variable.name) else variable
        if build is not t.Expect or condition:
            raise node.unreadable("a plain expectation under a law in a subscript")
        with scope.binding({variable.name: bound}):
            return t.ExpectUnder(scope.read(nodes[0]), bound, law)
    terms = [scope.read(each) for each in nodes]
    if any(isinstance(each, t.Each) for each in terms):
        raise subject.unreadable(r"one variable or a vector; an order statistic is written X_{(k)}")
    if settings := subscripted_settings(scope, head):
        script, condition = EMPTY, gathered(Listing, [*items(condition), *settings], ",")
    held = _held_fixed(scope, script, terms) if script else []
    if script:
        _note_subscript(scope, script)
    return conditioned(scope, lambda found: build(*terms, given=list(dict.fromkeys(held + found))), condition)


def _stated_law(scope: Scope, script: Node, body: Node) -> tuple[Any, Any] | None:
    """The variable and law in E_{z ~ N(0, 1)}, E_{z ~ q} or E_{q(z)}."""
    variable, source = (script.left, script.right) if c.is_link(script, "~") else (EMPTY, script)
    head = source.head if isinstance(source, Apply) else source
    if c.is_variable(head) and key_of(head) in scope.symbols.functions:
        parameter, law = law_of_function(scope, source)
        named = variable or (c.parameters_of(source)[0] if isinstance(source, Apply) else EMPTY)
        if not named and twin(parameter.name) in c.names(body):
            return t.symbol(twin(parameter.name)), law
        return (unbound(scope, named) if named else parameter), law
    if stem(head).text in ("q", "Q"):
        raise source.unreadable("a given that says which law this is, as in q(z) = N(z; m, v)")
    if variable and stem(head).text not in customs.DENSITY:
        law = laws.law(scope, source, t.shape_of(unbound(scope, variable)))
        term = laws.fitted(scope, script, unbound(scope, variable), law)
        if not isinstance(term, sp.Symbol | sp.MatrixSymbol):
            raise variable.unreadable("a single variable")
        return term, law
    return None


def _note_subscript(scope: Scope, script: Node) -> None:
    """E_{s ~ p} and E_{p(s)} average over s. A bare E_s may too, or s may be a parameter."""
    has_law = c.is_link(script, "~") or isinstance(script, Apply)
    script = script.left if c.is_link(script, "~") else script.inner if isinstance(script, Apply) else script
    for each in filter(c.is_variable, c.leaves(items(items(script, "|")[0], ";")[0])):
        scope.subscripts = {name_of(unbound(scope, each)): has_law} | scope.subscripts


def _held_fixed(scope: Scope, script: Node, terms: list[Any]) -> list[Any]:
    """The conditions that a subscript implies: E_X averages over X alone, and E_{X|Y} is given Y."""
    source = script.right if c.is_link(script, "~") else script
    if c.is_link(script, "~") or isinstance(script, Apply):
        pass_over(scope, source.head if isinstance(source, Apply) else source)
    if c.is_link(script, "~"):
        script = script.right if isinstance(script.right, Apply) else script.left
    if isinstance(script, Apply):
        script = script.inner
    if is_a(script, Listing, "|"):
        return given(scope, script.items[1])[0]
    if not all(c.is_variable(c.unsquared(each)) for each in c.leaves(script)):
        raise script.unreadable("the variables to average over, a parameter, or a law")
    named = [random_and_value(scope, each)[0] for each in c.leaves(script)]
    over = [each for each in named if is_variable_like(scope, Name(a.key_of_term(each) or "c"))]
    over += [each for each in named if scope.symbols.is_random(a.key_of_term(each))]
    if not over:
        if script is source:
            pass_over(scope, script)
        return []
    body = sp.Tuple(*(scope.model.unfold(each) for each in terms))
    inside = [each for each in _outside_operators(body) if isinstance(each, sp.Symbol | sp.MatrixSymbol)]
    others = [each for each in inside if each not in over and scope.symbols.is_random(each.name)]
    if not body.has(*over):
        is_held = scope.prefers(script, "a value that is given", "a variable that is averaged over")
        return list(dict.fromkeys(over)) if is_held else []
    return others if others and scope.prefers(script, "all that is averaged over", "a mere reminder") else []


def _outside_operators(term: Any) -> list[Any]:
    if isinstance(term, t.Conditional):
        return []
    return [term, *(each for part in t.children(term) for each in _outside_operators(part))]


def read_mean(scope: Scope, node: Apply) -> Any:
    return _averaged(scope, node, t.Expect, 1)


def read_variance(scope: Scope, node: Apply) -> Any:
    return _averaged(scope, node, lambda x, given: t.Variance(a.column(scope, node, x), given=given), 1)


def read_covariance(scope: Scope, node: Apply) -> Any:
    if len(items(split_at_bar(node)[0])) == 1:
        return read_variance(scope, node)

    def build(x: Any, y: Any, given: list[Any]) -> Any:
        return t.Covariance(a.column(scope, node, x), a.column(scope, node, y), given=given)

    return _averaged(scope, node, build, 2)


def read_deviation(scope: Scope, node: Apply) -> Any:
    return a.raised(a.scalar(scope, node, read_variance(scope, node)), S.Half)


def read_correlation(scope: Scope, node: Apply) -> Any:
    def build(x: Any, y: Any, given: list[Any]) -> Any:
        x, y = a.scalar(scope, node, x), a.scalar(scope, node, y)
        spread = a.times(t.Variance(x, given=given), t.Variance(y, given=given))
        return a.divided(scope, node, t.Covariance(x, y, given=given), a.raised(spread, S.Half))

    return _averaged(scope, node, build, 2)


def _standardised(scope: Scope, node: Apply, order: int) -> Any:
    def build(x: Any, given: list[Any]) -> Any:
        centred = a.minus(a.scalar(scope, node, x), t.Expect(x, given=given))
        moment = t.Expect(a.raised(centred, S(order)), given=given)
        return a.divided(scope, node, moment, a.raised(t.Variance(x, given=given), S(order) / 2))

    return _averaged(scope, node, build, 1)


def read_skewness(scope: Scope, node: Apply) -> Any:
    return _averaged(scope, node, lambda x, given: t.Skewness(a.scalar(scope, node, x), given=given), 1)


def read_kurtosis(scope: Scope, node: Apply) -> Any:
    moment = _standardised(scope, node, 4)
    return moment if scope.prefers(node, "the kurtosis", "its excess over 3") else a.minus(moment, S(3))


def _estimation_error(scope: Scope, node: Apply) -> Any:
    """An estimator less its target, which is stated or is the estimator's letter without its accent."""
    estimator, *stated = c.parameters_of(node)
    head, letter = node.head, stem(c.unsquared(estimator))
    if not stated and isinstance(head, Sub):
        stated = [head.script]
    if not stated and isinstance(letter, Name) and letter.text.endswith(("hat", "tilde")):
        target: Node = letter.with_text(letter.text.removesuffix("hat").removesuffix("tilde"))
        scripted = c.unsquared(estimator)
        if (
            isinstance(scripted, Sub)
            and key_of(scripted.with_args(target, scripted.script)) in scope.symbols.mentioned
        ):
            target = scripted.with_args(target, scripted.script)
        stated = [estimator.with_args(target, estimator.args[1]) if scripted is not estimator else target]
    if len(stated) != 1:
        raise estimator.unreadable(r"an estimator with a hat, or its target as in Bias(T, \theta)")
    return a.minus(*a.alike(scope, node, "subtract", [scope.read(estimator), scope.read(stated[0])]))


def read_bias(scope: Scope, node: Apply) -> Any:
    return t.Expect(_estimation_error(scope, node))


def read_squared_error(scope: Scope, node: Apply) -> Any:
    error = _estimation_error(scope, node)
    return t.Expect(a.raised(t.Norm(error, 2) if t.is_matrix(error) else error, S(2)))
