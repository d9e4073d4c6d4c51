"""Functions: those with a fixed meaning, the densities of named laws, and unknown ones."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np
import sympy as sp

from derivations.laws import Normal
from derivations.laws.lookup import spelled
from lemmata.diagnosis.formal import probability
from lemmata.diagnosis.formal.arithmetic import binomial, is_array, square, truth, written_out
from lemmata.diagnosis.formal.binders import STEP
from lemmata.diagnosis.formal.choices import Kind
from lemmata.diagnosis.formal.explicit import LOGS
from lemmata.diagnosis.formal.point import Clash, NoValue, Scope, Value, rule
from lemmata.diagnosis.formal.survey import OF_MATRICES, family, is_average, is_density, plain, split_at_bar
from lemmata.syntax import clauses as c
from lemmata.syntax import tree as t
from lemmata.syntax.naming import spelling
from lemmata.syntax.tree import Node, is_a, stem
from lemmata.syntax.vocabulary import words

_INDICATORS = words("1 1bold I Ibb Ibold")
_SMALL = words("O Ocal o")
_ONE_PLACE: dict[str, Callable[[float], float]] = {
    name: getattr(math, name) for name in words("exp sin cos tan sinh cosh tanh erf erfc")
} | {
    "arcsin": math.asin,
    "arccos": math.acos,
    "arctan": math.atan,
    "cot": lambda x: 1 / math.tan(x),
    "sec": lambda x: 1 / math.cos(x),
    "abs": abs,
    "Gamma": math.gamma,
    "logit": lambda x: math.log(x / (1 - x)),
    "sigmoid": lambda x: 1 / (1 + math.exp(-x)),
    "sign": lambda x: math.copysign(1, x),
    "sgn": lambda x: math.copysign(1, x),
}


@rule(t.Apply)
def _call(scope: Scope, node: t.Apply) -> Value:
    head, inner = node.head, node.inner
    name = stem(head).text
    if name in _SMALL and c.is_variable(head):
        raise NoValue("it has a term of unstated size")
    if is_average(node):
        return probability.average(scope, node)
    if name in _INDICATORS and isinstance(inner, t.Relation):
        is_counted = all(
            each in scope.point.whole or each in scope.survey.facts.values for each in c.names(inner)
        )
        return truth(scope, inner) if is_counted else _indicator(scope, inner)
    if (found := _law_density(scope, node)) is not None:
        return found
    may_be_density = name in ("f", "pi") and (scope.survey.needs_joint_law or scope.survey.has_mean)
    if (
        is_density(node)
        or name in scope.survey.sources
        or (may_be_density or name == "f" and isinstance(head, t.Sub))
        and scope.take(Kind.DENSITY, name)
    ) and (not isinstance(head, t.Sup) or c.is_variable(head)):
        return probability.density(scope, node)
    if is_a(inner, t.Listing, "||") and len(inner.items) == 2:
        return probability.divergence(scope, *inner.items) or scope.opaque(node)
    if name in ("H", "Hbb") and c.is_variable(head) and (found := probability.entropy(scope, inner)):
        return found
    arguments = [scope.value(each) for each in written_out(scope, c.leaves(inner))]
    return _applied(scope, head, arguments)


def _indicator(scope: Scope, event: Node) -> float:
    """Any number will do where a step is linear in it, and a number that is never 0 hides no slip."""
    if c.is_link(event, "!=", ">", ">="):
        opposite = {"!=": "=", ">": "<=", ">=": "<"}[event.sign.text]
        return 1 - _indicator(scope, c.relation(event.left, opposite, event.right))
    if c.is_link(event, "="):
        return scope.point.smooth("equal", [(scope.value(event.left) - scope.value(event.right)) ** 2])
    return scope.opaque(event)


def _applied(scope: Scope, head: Node, arguments: list[Value]) -> Value:
    name, first = stem(head).text, arguments[0]
    if isinstance(head, t.Sup) and isinstance(head.script, t.Number):
        return _applied(scope, head.base, arguments) ** int(float(head.script.text))
    if is_a(head, t.Postfix, "'") and len(arguments) == 1 and not is_array(first):
        after, before = (_applied(scope, head.base, [first + step]) for step in (STEP, -STEP))
        return (after - before) / (2 * STEP)
    if name in LOGS and not isinstance(head, t.Sup) and len(arguments) == 1:
        return _each(math.log, first) / math.log(_base(scope, head))
    if not head.args and head not in scope.survey.facts.functions:
        name = "sigmoid" if name == "sigma" and scope.take(Kind.LOGISTIC) else name
        if name in _ONE_PLACE and len(arguments) == 1:
            return _each(_ONE_PLACE[name], first)
        if name in OF_MATRICES and len(arguments) == 1:
            return (
                float((np.linalg.det if name == "det" else np.trace)(square(first)))
                if is_array(first)
                else first
            )
        if name == "diag" and len(arguments) == 1:
            return np.diagflat(first) if is_array(first) and min(first.shape) == 1 else first
        if not any(map(is_array, arguments)):
            if name in ("max", "min") and len(arguments) > 1:
                return (max if name == "max" else min)(arguments)
            if name in ("B", "Beta") and len(arguments) == 2:
                return math.gamma(first) * math.gamma(arguments[1]) / math.gamma(first + arguments[1])
            if name == "C" and len(arguments) == 2:
                return binomial(*arguments)
    return _unknown(scope, head, arguments)


def _each(function: Callable[[float], float], value: Value) -> Value:
    return np.vectorize(function)(value) if is_array(value) else function(value)


def _base(scope: Scope, head: Node) -> float:
    if isinstance(head, t.Sub):
        return scope.scalar(head.script)
    fixed = scope.survey.facts.conventions.get("log")
    if head.text == "ln" or fixed == "e":
        return math.e
    is_open = not fixed and not scope.survey.variables
    return next(
        (int(b) for b in ("2", "10") if b == fixed or is_open and scope.take(Kind.LOG_BASE, b)), math.e
    )


def _unknown(scope: Scope, head: Node, arguments: list[Value]) -> Value:
    if not c.is_variable(head):
        return scope.point.smooth(repr(head), arguments)
    # A subscript that is no index, as in f_theta, is a parameter.
    indices = [scope.index(each) for each in spelling(head).indices]
    parameters = [
        x
        for each, index in zip(spelling(head).indices, indices, strict=True)
        if isinstance(index, str)
        for x in c.variables(each)
    ]
    arguments = [*arguments, *map(scope.value, parameters)]
    if not scope.rank(head):
        return scope.point.smooth((family(head)[0], *indices), arguments)
    return scope.shaped([scope.point.smooth((plain(name), *at), arguments) for name, at in scope.cells(head)])


@lru_cache(maxsize=1024)
def law_spelled(head: Node) -> Any:
    """The law of one variable that a function's name spells, or None."""
    if not isinstance(head, t.Word | t.Name) or head.text in LOGS | {"exp"}:
        return None
    laws = spelled(plain(head.text).removesuffix("cal").lower())
    return next((each for each in laws if all(x.rank == 0 for x in each.parameters.values())), None)


def _law_density(scope: Scope, node: t.Apply) -> Value | None:
    if not (law := law_spelled(node.head)):
        return None
    before, given, fixed = split_at_bar(node.inner)
    if len(before) != 1 or len(parameters := given + fixed) != len(law.parameters):
        return None
    values = [scope.value(each) for each in (*before, *parameters)]
    if any(map(is_array, values)):
        if law is not Normal:
            raise Clash("a law of one variable is given a vector")
        point, mean, spread = values
        spread = square(spread) if is_array(spread) else spread * np.eye(scope.point.dimension)
        gap = np.broadcast_to(point - mean, (len(spread), 1))
        return math.exp(-(gap.T @ np.linalg.solve(spread, gap)).item() / 2) / math.sqrt(
            np.linalg.det(2 * math.pi * spread)
        )
    chosen = scope.survey.facts.conventions.get(law.title.lower())
    is_variance = law is Normal and any(isinstance(each, t.Sup | t.Frac) for each in t.walk(parameters[1]))
    rivals = [each.key for each in law.rivals if each.unlabelled and not is_variance]
    rival = next(
        (key for key in rivals if key == chosen or not chosen and scope.take(Kind.RIVAL_LAW, key)), ""
    )
    function = compiled_density(law, rival)
    return function(*values) if function else None


@cache
def compiled_density(law: Any, rival: str = "") -> Callable[..., float] | None:
    """A law's density as a function of the point and the parameters, if it is elementary."""
    make: Any = next((each.law for each in law.rivals if each.key == rival), law)
    point, *parameters = letters = sp.symbols(f"a:{len(law.parameters) + 1}", real=True)
    formula = make(*parameters).density(point)
    names = {"binomial": binomial, "factorial": lambda x: math.gamma(x + 1), "Abs": abs}
    names |= {"beta": lambda a, b: math.gamma(a) * math.gamma(b) / math.gamma(a + b)}
    used = {type(each).__name__ for each in sp.preorder_traversal(formula) if each.args}
    if not used <= {"Add", "Mul", "Pow", *names, *dir(math)}:
        return None
    return sp.lambdify(letters, formula, [names, "math"])
