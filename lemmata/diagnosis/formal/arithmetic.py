"""Numbers, vectors and matrices."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise

import numpy as np

from lemmata.diagnosis.formal.choices import Kind
from lemmata.diagnosis.formal.point import Clash, Irregular, NoValue, Scope, Value, rule
from lemmata.diagnosis.formal.survey import is_gap
from lemmata.syntax import clauses as c
from lemmata.syntax import tree as t
from lemmata.syntax.naming import is_transposition
from lemmata.syntax.tree import Node, is_a

_LONGEST = 60  # items that dots may stand for
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_ORDERS |= {"=": operator.eq, "!=": operator.ne}


def is_array(value: Value) -> bool:
    return type(value) is np.ndarray


def add(scope: Scope, one: Value, other: Value) -> Value:
    if is_array(one) and is_array(other):
        if one.shape != other.shape:
            # Books lay gradients out both ways.
            if not scope.survey.has_slope or one.shape != other.T.shape:
                raise Clash("terms of different shapes are added")
            return one + other.T
    elif is_array(one) and other != 0 or is_array(other) and one != 0:
        raise Clash("a number is added to a vector or a matrix")
    return one + other


def multiply(values: Sequence[Value]) -> Value:
    """A row and a column that meet make a number, wherever they stand."""
    scale, arrays = 1.0, list[np.ndarray]()
    for value in values:
        while is_array(value) and arrays and arrays[-1].shape[1] == value.shape[0]:
            value = arrays.pop() @ value
            value = value.item() if value.size == 1 else value
        if is_array(value):
            arrays.append(value)
        else:
            scale *= value
    if len(arrays) > 1:
        raise Clash("the factors' shapes do not fit")
    return scale * arrays[0] if arrays else scale


def square(value: Value) -> np.ndarray:
    if value.shape[0] != value.shape[1]:
        raise Clash("a square matrix is needed")
    return value


def written_out(scope: Scope, parts: Sequence[Node]) -> list[Node]:
    """The items of x_1, x_2, ..., x_n."""
    at = next((k for k, each in enumerate(parts) if is_gap(each)), None)
    if at is None:
        return list(parts)
    for start in range(at if at + 1 < len(parts) else 0):
        first, last = parts[start], parts[at + 1]
        if not all(_differences(each, last) for each in parts[start:at]):
            continue
        pairs = [(a, scope.whole(a), scope.whole(b)) for a, b in _differences(first, last) or ()]
        lengths = {abs(b - a) for _, a, b in pairs}
        if len(lengths) != 1 or (length := lengths.pop()) > _LONGEST:
            break
        is_literal = all(isinstance(new, t.Number) for _, new in _differences(first, last) or ())
        ways = [
            (a, 1 if b > a or isinstance(old, t.Number) and not is_literal else -1) for old, a, b in pairs
        ]
        run = [
            _between(first, last, iter(a + k * way for a, way in ways))
            for k in range(max(length + 1, at - start))
        ]
        # The items that are written must be the run's first, in value if not in spelling.
        if any(
            x != y and np.any(scope.value(x) != scope.value(y))
            for x, y in zip(parts[start:at], run, strict=False)
            if not isinstance(x, t.Row)
        ):
            break
        is_empty = any(isinstance(old, t.Number) and b < a for old, a, b in pairs)  # as x_1, ..., x_0 is
        if is_empty and not is_literal:
            return [*parts[:start], *written_out(scope, parts[at + 2 :])]
        return [*parts[:start], *run[: length + 1], *written_out(scope, parts[at + 2 :])]
    raise Irregular("the dots follow no plain pattern")


def _differences(first: Node, last: Node) -> list[tuple[Node, Node]] | None:
    if first == last:
        return []
    if isinstance(first, t.Number) or isinstance(last, t.Number):
        return [(first, last)]
    if not first.args or (type(first), first.text, len(first.args)) != (
        type(last),
        last.text,
        len(last.args),
    ):
        return None
    found = [_differences(*pair) for pair in zip(first.args, last.args, strict=True)]
    return None if None in found else [pair for each in found for pair in each or ()]


def _between(first: Node, last: Node, numbers: Iterator[int]) -> Node:
    if first == last:
        return first
    if isinstance(first, t.Number) or isinstance(last, t.Number):
        return t.Number(str(next(numbers)))
    return first.with_args(*(_between(a, b, numbers) for a, b in zip(first.args, last.args, strict=True)))


def truth(scope: Scope, node: Node) -> float:
    """1 or 0 for a comparison of numbers. Any other condition is taken as it stands."""
    if not isinstance(node, t.Relation) or not set(c.signs(node)) <= set(_ORDERS):
        return float(scope.opaque(node) > 0.5)
    values = pairwise(scope.scalar(each) for each in node.sides)
    return float(all(_ORDERS[sign](*pair) for sign, pair in zip(c.signs(node), values, strict=True)))


@rule(t.Number)
def _number(scope: Scope, node: t.Number) -> Value:
    return float(node.text)


@rule(t.Name)
def _constant(scope: Scope, node: t.Name) -> Value:
    if node.text == "top":  # an upright T
        return scope.value(t.Name("T"))
    if node.text != "infty":
        raise NoValue("a sign stands where a value should")
    return 1e3 * math.pi


@rule(t.Empty, t.Dots, t.Prose)
def _gap(scope: Scope, node: Node) -> Value:
    raise NoValue("a part is left out")


@rule(t.Sum)
def _sum(scope: Scope, node: t.Sum) -> Value:
    return reduce(lambda a, b: add(scope, a, b), map(scope.value, written_out(scope, node.terms)), 0.0)


@rule(t.Product)
def _product(scope: Scope, node: t.Product) -> Value:
    return multiply([scope.value(each) for each in written_out(scope, node.factors)])


@rule(t.Binary)
def _binary(scope: Scope, node: t.Binary) -> Value:
    if node.text not in ("cdot", "odot"):
        return scope.opaque(node)
    left, right = scope.value(node.left), scope.value(node.right)
    if node.text == "odot":
        return left * right
    are_columns = is_array(left) and is_array(right) and left.shape == right.shape and left.shape[1] == 1
    return multiply([left.T if are_columns else left, right])


@rule(t.Unary)
def _unary(scope: Scope, node: t.Unary) -> Value:
    if node.text == "pm":
        return (-1) ** (scope.point.seed // 2) * scope.value(node.operand)
    return -scope.value(node.operand) if node.text == "-" else scope.opaque(node)


@rule(t.Frac)
def _fraction(scope: Scope, node: t.Frac) -> Value:
    return scope.value(node.above) / scope.scalar(node.below)


@rule(t.Root)
def _root(scope: Scope, node: t.Root) -> Value:
    return math.pow(scope.scalar(node.body), 1 / scope.scalar(node.degree) if node.degree else 0.5)


@rule(t.Binom)
def _binomial(scope: Scope, node: t.Binom) -> Value:
    return binomial(scope.scalar(node.above), scope.scalar(node.below))


def binomial(n: float, k: float) -> float:
    if k == round(k):
        return math.prod((n - j) / (j + 1) for j in range(min(round(k), 10_000))) if k >= 0 else 0.0
    return math.gamma(n + 1) / math.gamma(k + 1) / math.gamma(n - k + 1)


@rule(t.Postfix)
def _postfix(scope: Scope, node: t.Postfix) -> Value:
    if node.text == "!":
        return math.gamma(scope.scalar(node.base) + 1)
    return scope.scalar(node.base) / 100 if node.text == "%" else scope.opaque(node)


@rule(t.Sup)
def _power(scope: Scope, node: t.Sup) -> Value:
    if isinstance(node.script, t.Label) or c.is_mark(node.script) and isinstance(node.base, t.Apply):
        return scope.opaque(node)
    base = scope.value(node.base)
    if is_transposition(node.script) and (
        is_array(base) or t.stem(node.script).text not in scope.point.whole
    ):
        base = base.T if is_array(base) else base
        if not isinstance(node.script, t.Unary):
            return base
        exponent = -1.0
    else:
        exponent = scope.scalar(node.script.body if is_a(node.script, t.Group, "()") else node.script)
    if not is_array(base):
        return math.pow(base, exponent)
    if exponent == round(exponent):
        return np.linalg.matrix_power(square(base), round(exponent))
    values, vectors = np.linalg.eig(square(base))
    return ((vectors * values.astype(complex) ** exponent) @ np.linalg.inv(vectors)).real


@rule(t.Sub)
def _entry(scope: Scope, node: t.Sub) -> Value:
    if is_a(node.base, t.Group, "‖‖"):
        entries = np.abs(scope.value(node.base.body))
        if node.script.text in ("2", "F", "1"):
            return float(np.sum(entries) if node.script.text == "1" else np.sqrt(np.sum(entries**2)))
        return scope.point.smooth(("norm", t.label(node.script)), [entries])
    base = scope.value(node.base)
    if is_a(node.script, t.Binary, "times"):  # a matrix with its shape
        return base
    indices = [scope.index(each) for part in t.items(node.script) for each in t.factors(part)]
    if is_array(base) and all(
        isinstance(each, int) and 0 < each <= scope.point.dimension for each in indices
    ):
        entries = base.squeeze()
        if entries.ndim == len(indices):
            return entries[tuple(each - 1 for each in indices)].item()
    return scope.point.smooth(("entry", *indices), [base])


@rule(t.Group)
def _bracketed(scope: Scope, node: t.Group) -> Value:
    if node.text == "⟨⟩" and len(pair := t.items(node.body)) == 2:
        return float(np.sum(scope.value(pair[0]) * scope.value(pair[1])))
    if node.text in ("()", "[]") and is_a(node.body, t.Listing, ",", ";"):
        entries = [scope.value(each) for each in written_out(scope, node.body.items)]
        if scope.take(Kind.NUMBERS):
            return scope.point.smooth("tuple", entries)
        is_stacked = node.body.text == ";" or not any(map(is_array, entries))
        return _blocks([[x] for x in entries] if is_stacked else [entries])
    if node.text not in ("||", "‖‖"):
        return scope.opaque(node)
    body = scope.value(node.body)
    if node.text == "||" and is_array(body) and body.shape[0] == body.shape[1]:
        return float(np.linalg.det(body))
    return float(np.linalg.norm(body)) if is_array(body) else abs(body)


@rule(t.Table)
def _table(scope: Scope, node: t.Table) -> Value:
    if "cases" in node.text:
        for value, *conditions in (row.cells for row in node.rows):
            tests = [each for cell in conditions for each in t.items(cell) if not isinstance(each, t.Label)]
            if all(truth(scope, each) for each in tests):
                return scope.value(t.items(value)[0])
        raise ArithmeticError("no case applies")
    try:
        rows = [written_out(scope, row.args) for row in written_out(scope, node.rows)]
    except NoValue:
        return scope.opaque(node)
    if any(isinstance(each, t.Relation | t.Word | t.Label) for row in rows for each in row):
        return scope.opaque(node)
    whole = _blocks([[scope.value(each) if each else 0.0 for each in row] for row in rows])
    return float(np.linalg.det(square(np.atleast_2d(whole)))) if node.text == "vmatrix" else whole


def _blocks(rows: list[list[Value]]) -> Value:
    try:
        whole: np.ndarray = np.block(rows)
    except ValueError:
        raise Clash("its blocks do not fit") from None
    return whole.item() if whole.size == 1 else whole
