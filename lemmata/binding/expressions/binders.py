"""Sums, products, integrals, limits and extrema."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import sympy as sp
from sympy import S
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations import terms as t
from derivations.laws import MultivariateNormal
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions import calls, conditions, variables
from lemmata.binding.expressions.differentiation import gradient
from lemmata.binding.expressions.reach import without_last_factor
from lemmata.binding.notes import Guess
from lemmata.binding.scope import Scope, tidy
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.naming import bound_names, conditions_under, key_of, spelling, twin
from lemmata.syntax.templates import filled
from lemmata.syntax.tree import (
    Big,
    Integral,
    Label,
    Name,
    Node,
    Relation,
    Sub,
    Sup,
    Word,
    factors,
    is_a,
    items,
    label,
    stem,
    ungrouped,
    walk,
)

_OVER_INDEX = {"sum": t.SumOver, "prod": t.ProductOver, "max": t.MaxOver, "min": t.MinOver}
_OPTIMA = {"max": t.Supremum, "sup": t.Supremum, "min": t.Infimum, "inf": t.Infimum}
_OPTIMA |= {"argmax": t.ArgMax, "argmin": t.ArgMin}
_FLIPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


@dataclass
class _Range:
    """What the text under an operator says of one variable. A bound that it leaves out is None."""

    node: Node
    variable: Any
    lower: Any = None
    upper: Any = None
    whole: bool = False
    restrictions: list[Any] = field(default_factory=list)


def _bound_variable(scope: Scope, node: Node) -> Any:
    """The term to bind for a name: a stand-in if it is random or defined, as those are never bound."""
    node = ungrouped(node)
    if not c.is_variable(c.unsquared(node)):
        raise node.unreadable("a variable")
    symbols, key = scope.symbols, scope.symbols.key(node)
    with scope.binding({key_of(node): None}):
        averaging, scope.averaging = scope.averaging, 0
        term = variables.named(scope, node)
        scope.averaging = averaging
    if not isinstance(term, sp.Symbol | sp.MatrixSymbol):
        shape, name = t.shape_of(term), key_of(node)
        return sp.MatrixSymbol(name, *shape) if shape else t.symbol(name)
    return t.value_of(term) if symbols.is_random(key) or key in symbols.defined else term


def big(scope: Scope, node: Big) -> Any:
    below, body = node.below, node.body
    if node.text == "lim":
        return _limit(scope, node)
    if node.text == "nabla":
        return gradient(scope, node)
    if node.text not in _OVER_INDEX and node.text not in _OPTIMA:
        raise node.unreadable("a sum, a product or an extremum")
    names = _names_to_bind(scope, node)
    if node.text not in ("sum", "argmax", "argmin") and (parted := without_last_factor(scope, node, names)):
        return scope.read(parted)
    over_index = node.text in ("sum", "prod") or all(_indexes(body, each) for each in names)
    if over_index and node.text not in _OVER_INDEX:
        raise node.unreadable("an extremum over real values, or max or min over an index")
    if not over_index:
        _declare_shapes(scope, below)
    ranges = [_Range(each, _bound_variable(scope, each), whole=over_index) for each in names]
    outer = dict(scope.bound)
    with scope.binding({key_of(each.node): each.variable for each in ranges}):
        _restrict(scope, node, ranges, outer)
        term = scope.read(body)
        if over_index:
            return _over_indices(scope, node, ranges, term)
    return _optimum(scope, node, ranges, a.scalar(scope, body, term))


def _indexes(body: Node, name: Node) -> bool:
    return any(name in spelling(each).indices for each in c.variables(body))


def _names_to_bind(scope: Scope, node: Big) -> list[Node]:
    below, body = node.below, node.body
    names = bound_names(below)
    if c.is_link(below, "<", ">", "<=", ">=", "!=") and node.text in ("sum", "prod"):
        sides: list[Node] = [
            each for each in below.sides if isinstance(each, Name) and each.text not in scope.bound
        ]
        symbols = scope.symbols
        is_pair = len(sides) == 2 and sides[1].text in customs.RUNNING and sides[1].text not in symbols.sizes
        is_pair = (
            is_pair and not symbols.is_given(sides[1].text) and not scope.is_free_in_statement(sides[1], node)
        )
        names = sides if is_pair else sides[:1] or names
    if not names:
        used = [index for each in c.variables(body) for index in spelling(each).indices]
        names = [each for each in dict.fromkeys(used) if each.text in customs.INDEX - scope.bound.keys()]
        names = [each for each in names if each.text not in scope.symbols.sizes]
        if len(names) != 1:
            raise node.unreadable("a variable under the operator")
    return names


def _declare_shapes(scope: Scope, below: Node) -> None:
    for condition in conditions_under(below):
        if c.is_link(condition, "in") and (shape := conditions.values(scope, condition.right).shape):
            for each in items(condition.left):
                scope.declare(key_of(each), shape)


def _restrict(scope: Scope, node: Big, ranges: list[_Range], outer: dict[str, Any]) -> None:
    """Fill in the bounds and restrictions that are written under and over an operator."""
    below, above = node.below, node.above
    by_node = {each.node: each for each in ranges}
    for condition in conditions_under(below):
        if not isinstance(condition, Relation) and not all(
            each in by_node for x in items(ungrouped(condition)) for each in factors(x)
        ):
            if not above or len(ranges) != 1:
                raise condition.unreadable("a variable or a condition on one")
            ranges[0].lower = variables.index(scope, condition)
        for link in c.pairs(condition):
            _apply_link(scope, link, ranges, by_node, bool(above))
    if above:
        with scope.binding({key_of(each.node): outer.get(key_of(each.node)) for each in ranges}):
            upper = tidy(calls.number(scope, above.right if c.is_link(above, "=") else above))
        for each in ranges:
            each.upper = upper if each.upper is None else each.upper
            each.lower = S.One if each.lower is None else each.lower


def _apply_link(
    scope: Scope, link: Relation, ranges: list[_Range], by_node: dict[Node, _Range], topped: bool
) -> None:
    left, sign, right = link.left, link.sign, link.right
    kind = sign.text
    mine, theirs = ([by_node[each] for each in items(side) if each in by_node] for side in (left, right))
    if kind in _FLIPPED and theirs and (not mine or ranges.index(theirs[0]) > ranges.index(mine[0])):
        mine, kind, right = theirs, _FLIPPED[kind], left
    if mine and kind == "in" and _is_whole_space(right):
        return
    if mine and (kind == "in" or c.is_range(link)):
        allowed = conditions.values(scope, right)
        if allowed.shape and (mine[0].whole or allowed.domain.integer or allowed.members):
            raise right.unreadable("a run of whole numbers; a set of vectors cannot be listed")
        if allowed.members and all(each.is_Integer for each in allowed.members):
            for each in mine:
                each.restrictions += allowed.conditions(each.variable)
            allowed = conditions.Values(t.integers(min(allowed.members), max(allowed.members)))
        if allowed.domain.integer and not mine[0].whole:
            ranges[-1].restrictions += [t.Whole(each.variable) for each in mine]
        elif allowed.members or allowed.definite or allowed.domain.integer != mine[0].whole:
            raise right.unreadable("a run of whole numbers" if mine[0].whole else "an interval")
        for each in mine:
            each.lower, each.upper = allowed.domain.lower, allowed.domain.upper
    elif mine and kind == "=" and topped:
        for each in mine:
            each.lower = tidy(calls.number(scope, right))
    elif mine and kind in _FLIPPED:
        side = "upper" if kind[0] == "<" else "lower"
        for each in mine:
            if getattr(each, side) is not None:
                each.restrictions += conditions.facts(scope, link)
                continue
            shift = (-1 if side == "upper" else 1) * (each.whole and "=" not in kind)
            setattr(each, side, tidy(calls.number(scope, right)) + shift)
    else:
        ranges[-1].restrictions += conditions.facts(scope, link)


def _is_whole_space(node: Node) -> bool:
    """Whether a set is one of those that stand for all the values of a variable."""
    return is_a(node, Name, *customs.SPACE)


def _over_indices(scope: Scope, node: Big, ranges: list[_Range], term: Any) -> Any:
    body = term
    for each, inner in reversed(list(zip(ranges, ranges[1:], strict=False))):
        if each.upper is None and inner.lower is not None and inner.lower.has(each.variable):
            each.upper = inner.upper  # as in 1 <= i < j <= n
    for each in reversed(ranges):
        if each.lower is None or each.upper is None:
            lower, upper = _implied_range(scope, node, each, body)
            each.lower = lower if each.lower is None else each.lower
            each.upper = upper if each.upper is None else each.upper
        if each.upper in (0, 1) and each.lower.is_Symbol and each.lower.name in customs.SIZE:
            raise node.unreadable("an index that runs upwards")
        if each.restrictions:
            term = _restricted(node, term, sp.And(*each.restrictions))
        term = _OVER_INDEX[node.text](term, each.variable, each.lower, each.upper)
    return term


def _restricted(node: Big, term: Any, condition: Any) -> Any:
    if node.text == "sum" and t.is_matrix(term):
        return sp.MatMul(t.indicator(condition), term)
    if node.text not in ("sum", "prod") or t.is_matrix(term):
        raise node.below.unreadable("plain bounds under this operator")
    return sp.Piecewise((term, condition), (int(node.text == "prod"), True), evaluate=False)


def _implied_range(scope: Scope, node: Big, given: _Range, body: Any) -> tuple[Any, Any]:
    """The values of an index whose bounds are left out: all at which the body's entries exist."""
    variable, letter = given.variable, given.node.text
    for each in t.subterms(body):
        if isinstance(each, MatrixElement):
            for place, length in zip(each.args[1:], each.parent.shape, strict=True):
                if place == variable - 1:
                    return S.One, length
    entries = [each for each in t.subterms(body) if isinstance(each, t.Entry) and variable in each.indices]
    places = [(each.family.name, each.indices.index(variable)) for each in entries]
    if places:
        name, position = next((each for each in places if each in scope.symbols.ranges), places[0])
        return variables.span(scope, name, position, letter)
    if (support := _support(scope, given.node, body, variable)) is not None:
        if support.integer:
            return support.lower, support.upper
        raise given.node.unreadable("a variable with whole values to sum over")
    if any(isinstance(each, t.Conditional) and each.has(variable) for each in t.subterms(body)):
        return S.NegativeInfinity, S.Infinity
    if given.lower is not None:
        return given.lower, S.Infinity
    if letter in scope.symbols.letter_ranges:
        return variables.span(scope, "", 0, letter)
    raise node.unreadable("bounds for this operator")


def _support(scope: Scope, name: Node, body: Any, variable: Any) -> t.Domain | None:
    """The support of the law whose values a bound variable runs over."""
    owners = {key_of(name), twin(key_of(name))}
    for each in t.subterms(body):
        if isinstance(each, sp.Eq) and each.rhs == variable:
            owners.add(a.key_of_term(each.lhs))
        if isinstance(each, t.DensityOf) and each.point == variable:
            return each.law.support
    draws = [each for each in scope.draws if a.key_of_term(each.variable) in owners]
    if draws and not (draws[0].law.support.upper.free_symbols & scope.model.random):
        return draws[0].law.support
    return None


def _optimum(scope: Scope, node: Big, ranges: list[_Range], body: Any) -> Any:
    for each in ranges:  # a square matrix above 0 is positive definite
        for other in ranges:
            if (definite := t.PositiveDefinite(each.variable)) in other.restrictions:
                other.restrictions.remove(definite)
                each.lower = S.Zero
    if restrictions := [fact for each in ranges for fact in each.restrictions]:
        body = sp.Piecewise((body, sp.And(*restrictions)), evaluate=False)
    laws = (part.law for part in t.subterms(body) if isinstance(part, t.DensityOf))
    known = [*scope.facts, *scope.model.implied_facts]
    known += [fact for law in laws if isinstance(law, MultivariateNormal) for fact in law.conditions()]
    for each in ranges:
        if each.lower is None and each.upper is None:
            is_covariance = t.PositiveDefinite(each.variable) in known
            each.lower, each.upper = (S.Zero, None) if is_covariance else scope.stated_bounds(each.variable)
    columns = [
        [each.variable for each in ranges],
        [S.NegativeInfinity if each.lower is None else each.lower for each in ranges],
        [S.Infinity if each.upper is None else each.upper for each in ranges],
    ]
    return _OPTIMA[node.text](body, *(each[0] if len(each) == 1 else sp.Tuple(*each) for each in columns))


def _limit(scope: Scope, node: Big) -> Any:
    below, body = node.below, node.body
    if is_a(below, Name, "n"):
        below = filled(r"n \to \infty", below)
    if not c.is_link(below, "to", "up", "down"):
        raise (below or node).unreadable(r"a variable and its limit, as in n \to \infty")
    name, sign, point = below.left, below.sign, below.right
    side = {"to": 0, "down": 1, "up": -1}[sign.text]
    if isinstance(point, Sup | Sub) and is_a(point.script, Label, "+", "-"):
        point, side = point.base, 1 if point.args[1].text == "+" else -1
    variable = _bound_variable(scope, name)
    with scope.binding({key_of(name): variable}):
        term = scope.read(body)
    return t.LimitOf(term, variable, calls.number(scope, point), side)


def integral(scope: Scope, node: Integral) -> Any:
    below, above, body, names = node.below, node.above, node.body, node.variables
    lower = upper = None
    if c.is_link(below, "="):
        below, above = below.right, above.right if c.is_link(above, "=") else above
    if above and below and len(names) == 1:
        lower, upper = calls.number(scope, below), calls.number(scope, above)
    elif above:
        raise above.unreadable("both limits and one differential")
    elif below and not _is_whole_space(below) and label(below).lower() not in map(label, names):
        allowed = conditions.values(scope, below.right if c.is_link(below, "in") else below)
        lower, upper = allowed.domain.lower, allowed.domain.upper
        if allowed.shape and len(names) == 1:
            scope.declare(key_of(names[0]), allowed.shape)
    for each in names:
        if stem(each).text in customs.MEASURE and each not in c.variables(body):
            raise each.unreadable("an integral over a variable, not against a measure or a process")
    bound = [_bound_variable(scope, each) for each in names]
    with scope.binding(dict(zip(map(key_of, names), bound, strict=True))):
        term = scope.read(body)
    for name, variable in zip(names, bound, strict=True):
        ends = (lower, upper) if lower is not None else _implied_ends(scope, node, name, term, variable)
        term = t.IntegralOver(term, variable, *ends)
    return term


def _implied_ends(scope: Scope, node: Integral, name: Node, body: Any, variable: Any) -> tuple[Any, Any]:
    support = _support(scope, name, body, variable)
    if support is not None and (support.integer or support.total is not None):
        raise node.unreadable("an integral over an interval or over all of space")
    if support is not None and not support.rank:
        return support.lower, support.upper
    if not t.contains(scope.model.unfold(body), t.Density, t.DensityOf):
        if scope.is_free_in_statement(name, node):
            raise node.unreadable("limits: an indefinite integral has no one value")
        scope.notes.append(Guess(f"an integral with no limits runs over all values of {name.written}"))
        return scope.stated_bounds(variable)
    return S.NegativeInfinity, S.Infinity


def between_limits(scope: Scope, node: Node, body: Node, below: Node, above: Node) -> Any:
    """f|_{x = a}, and the difference f|_a^b."""
    settings = [each for condition in c.conditions(below) for each in c.simple_givens(condition)]
    if any(y.args[0] in c.variables(x.args[-1]) for x, y in combinations(settings, 2) if x.args and y.args):
        raise below.unreadable("values that do not depend on one another")
    if not above and settings and all(c.is_link(each, "=") for each in settings):
        term = scope.read(body)
        for setting in settings:
            variable = (
                variables.named(scope, c.left_of(setting))
                if c.is_variable(c.unsquared(c.left_of(setting)))
                else None
            )
            if not isinstance(variable, sp.Symbol | sp.MatrixSymbol):
                raise setting.unreadable("a variable and its value")
            term = t.At(
                term, *a.alike(scope, setting, "compare", [variable, scope.read(c.value_of(setting))])
            )
        return term
    if not above or not below:
        raise node.unreadable("a variable and its value, as in |_{x = 0}")
    name = below.left if c.is_link(below, "=") else _variable_of_antiderivative(scope, node, body)
    variable = _bound_variable(scope, name)
    with scope.binding({key_of(name): variable}):
        term = scope.read(body)
    ends = [calls.number(scope, each.right if c.is_link(each, "=") else each) for each in (above, below)]
    at_ends = [
        t.LimitOf(term, variable, end, 0) if t.is_infinite(end) else t.At(term, variable, end) for end in ends
    ]
    return a.minus(*at_ends)


def _variable_of_antiderivative(scope: Scope, node: Node, body: Node) -> Node:
    inside = [
        each
        for each in dict.fromkeys(c.variables(body))
        if each.text not in ("e", "pi") and not isinstance(each, Word)
    ]
    integrated = [
        each for part in walk(scope.statement) if isinstance(part, Integral) for each in part.variables
    ]
    for candidates in (
        [each for each in inside if each in integrated],
        inside,
        [x for x in inside if x.text == "x"],
    ):
        if len(candidates) == 1:
            return candidates[0]
    raise node.unreadable("the variable with its lower limit, as in |_{x = 0}^{1}")
