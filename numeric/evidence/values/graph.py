"""Scalar formulas in which all but a few variables have been given numbers.

A `Value` is a number, a truth value or a `Node`. Building a node computes whatever can be computed.
A computation that fails gives a node too, which raises only if its value turns out to be needed.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any

from flint import arb, ctx, fmpq

from numeric.evidence.values.scalars import EXACT_BITS, HALF, ONE, ZERO, Number, compute, whole
from numeric.evidence.values.work import NeedsNumber, NoValue, OutsideDomain, Undefined, Unevaluable, work

Value = Any
MINUS_ONE = fmpq(-1)
CONDITIONS = ("negative", "nonpositive", "zero")
TRUTHS = (*CONDITIONS, "and", "not", "defined")


class Node:
    """`mask` has a bit for each variable that the node depends on. Equal nodes are the same object."""

    __slots__ = ("op", "args", "data", "mask", "serial")

    def __init__(self, op: str, args: tuple[Value, ...], data: Any, mask: int) -> None:
        self.op, self.args, self.data, self.mask = op, args, data, mask
        work.serial += 1
        self.serial = work.serial


class Routine:
    """A function that takes an algorithm to evaluate, such as an integral with parameters."""

    depth = 0.0  # how many quadratures are nested in it

    def evaluate(self, arguments: Sequence[Number]) -> Number:
        raise NotImplementedError

    def partial(self, arguments: Sequence[Value], position: int) -> Value | None:
        """The derivative by one argument, or None if it must be found from differences."""
        return None

    def kinks(self, arguments: Sequence[Value]) -> list[Value]:
        """Formulas at whose zeros the function may fail to be smooth."""
        return []


def variable(positive: bool = False) -> Node:
    work.variables += 1
    return Node("variable", (), positive, 1 << (work.variables - 1))


def failure(error: NoValue) -> Node:
    return Node("failure", (), error, 0)


def failed(value: Value) -> bool:
    return type(value) is Node and not value.mask


def mask_of(value: Value) -> int:
    return value.mask if type(value) is Node else 0


def joint_mask(values: Iterable[Value]) -> int:
    mask = 0
    for value in values:
        if type(value) is Node:
            mask |= value.mask
    return mask


def is_op(value: Value, *ops: str) -> bool:
    return type(value) is Node and value.op in ops


def is_zero(value: Value) -> bool:
    return type(value) is not Node and value == ZERO


def number(value: Value) -> Number:
    """`value`, which must have been computed by now."""
    if type(value) is not Node:
        return value
    raise NeedsNumber("a size or index is not a fixed number") if value.mask else value.data


def integer(value: Value) -> int:
    result = whole(number(value) if type(value) is Node else value)
    if result is None:
        raise Undefined("a size or index is not a whole number")
    return result


def identity(value: Value) -> Any:
    """A key that is equal for equal values."""
    kind = type(value)
    if kind is fmpq:
        return value.p, value.q
    return (*value.mid().man_exp(), *value.rad().man_exp()) if kind is arb else value


def _node(op: str, args: tuple[Value, ...], data: Any = None) -> Node:
    key = (op, data, *map(identity, args))
    node = work.known.get(key)
    if node is None:
        node = work.known[key] = Node(op, args, data, joint_mask(args))
    work.spend(3)
    return node


_serial = attrgetter("serial")


def add(*terms: Value) -> Value:
    constant, nodes = ZERO, []
    for term in terms:
        if type(term) is not Node:
            constant = term if constant is ZERO else constant + term
        elif term.mask:
            nodes.append(term)
        else:
            return term
    if not nodes:
        return constant
    if constant is ZERO or constant == ZERO:
        return nodes[0] if len(nodes) == 1 else _node("add", tuple(sorted(nodes, key=_serial)))
    return _node("add", (constant, *sorted(nodes, key=_serial)))


def mul(*factors: Value) -> Value:
    constant, nodes = ONE, []
    for factor in factors:
        if type(factor) is not Node:
            constant = factor if constant is ONE else constant * factor
        elif factor.op == "mul" and len(factor.args) == 2 and type(factor.args[0]) is not Node:
            constant = constant * factor.args[0]
            nodes.append(factor.args[1])
        elif factor.mask:
            nodes.append(factor)
        else:
            return factor
    if type(constant) is fmpq and constant.height_bits() > EXACT_BITS:
        constant = arb(constant)
    if not nodes:
        return constant
    if constant is ONE or constant == ONE:
        return nodes[0] if len(nodes) == 1 else _node("mul", tuple(sorted(nodes, key=_serial)))
    if constant == ZERO:
        return ZERO
    return _node("mul", (constant, *sorted(nodes, key=_serial)))


def weighted(*factors: Value) -> Value:
    """A product in which zero beats a factor with no value, as a zero probability does."""
    if any(map(is_zero, factors)):
        return ZERO
    nodes = [factor for factor in factors if type(factor) is Node]
    if len(nodes) < 2 or not joint_mask(nodes):
        return mul(*factors)
    constant = mul(*(factor for factor in factors if type(factor) is not Node))
    return mul(constant, _node("product", tuple(sorted(nodes, key=_serial))))


def neg(x: Value) -> Value:
    return mul(MINUS_ONE, x) if type(x) is Node else -x


def sub(x: Value, y: Value) -> Value:
    if x is y and not failed(x):
        return ZERO
    return add(x, neg(y)) if type(x) is Node or type(y) is Node else x - y


def div(x: Value, y: Value) -> Value:
    return mul(x, power(y, MINUS_ONE))


def power(base: Value, exponent: Value) -> Value:
    if type(exponent) is int:
        exponent = fmpq(exponent)
    if type(exponent) is fmpq and mask_of(base) and exponent in (0, 1):
        return base if exponent == 1 else ONE
    return apply("pow", base, exponent)


def sqrt(x: Value) -> Value:
    return power(x, HALF)


def apply(name: str, *args: Value) -> Value:
    """One of the functions in `scalars`."""
    symbolic = False
    for arg in args:
        if type(arg) is Node:
            if not arg.mask:
                return arg
            symbolic = True
    if symbolic:
        return _node(name, args)
    work.spend(3)
    try:
        return compute(name, args)
    except NoValue as error:
        return failure(error)


def call(routine: Routine, *args: Value) -> Value:
    if (broken := next(filter(failed, args), None)) is not None:
        return broken
    if joint_mask(args):
        return _node("call", args, routine)
    key = (routine, ctx.prec, *map(identity, args))
    if key not in work.known:
        try:
            work.known[key] = routine.evaluate(args)
        except NoValue as error:
            work.known[key] = failure(error)
    return work.known[key]


def less(x: Value, y: Value, strict: bool = True) -> Value:
    """Either side may be an infinite float."""
    if type(x) is type(y) is fmpq:
        return x < y if strict else x <= y
    if type(x) is float or type(y) is float:
        low, high = (end if type(end) is float else 0.0 for end in (x, y))
        return low < high if strict else low <= high
    return apply("negative" if strict else "nonpositive", sub(x, y))


def equal(x: Value, y: Value) -> Value:
    return x == y if type(x) is type(y) is fmpq else apply("zero", sub(x, y))


def is_whole(x: Value) -> Value:
    return x.q == 1 if type(x) is fmpq else equal(x, apply("floor", x))


def negation(condition: Value) -> Value:
    if type(condition) is bool:
        return not condition
    if condition.op == "not":
        return condition.args[0]
    if condition.op in ("negative", "nonpositive"):
        return apply("negative" if condition.op == "nonpositive" else "nonpositive", neg(condition.args[0]))
    return apply("not", condition)


def every(*conditions: Value) -> Value:
    if any(condition is False for condition in conditions):
        return False
    open_ones = sorted({condition for condition in conditions if condition is not True}, key=_serial)
    if len(open_ones) > 1 and joint_mask(open_ones):
        return _node("and", tuple(open_ones))
    return open_ones[0] if open_ones else True


def some(*conditions: Value) -> Value:
    return negation(every(*map(negation, conditions)))


def defined(value: Value) -> Value:
    if failed(value):
        return False if isinstance(value.data, Undefined) else value
    return _node("defined", (value,)) if type(value) is Node else True


def choose(condition: Value, yes: Value, no: Value = ZERO) -> Value:
    if type(condition) is bool:
        return yes if condition else no
    if failed(condition):
        return condition
    return ZERO if is_zero(yes) and is_zero(no) else _node("choose", (condition, yes, no))


def require(
    condition: Value,
    reason: str = "a parameter lies outside its domain",
    error: type[Undefined] = OutsideDomain,
) -> Value:
    """A factor of one, which has no value if the condition fails."""
    if type(condition) is bool:
        return ONE if condition else failure(error(reason))
    return condition if failed(condition) else _node("require", (condition,), (reason, error))


def select(index: Value, *values: Value) -> Value:
    """The value at a position counted from 0."""
    if type(index) is Node:
        return _node("select", (index, *values)) if index.mask else index
    k = whole(index)
    return values[k] if k is not None and 0 <= k < len(values) else failure(Undefined("no such entry"))


def delta(value: Value) -> Value:
    """Dirac's, which only an integral over a variable of `value` can remove."""
    if type(value) is Node:
        return apply("delta", value)
    return ZERO if value != 0 else failure(Unevaluable("a density is taken where there is a point mass"))


def largest(*values: Value) -> Value:
    return values[0] if len(values) == 1 else apply("order", fmpq(len(values)), *values)


def smallest(*values: Value) -> Value:
    return values[0] if len(values) == 1 else apply("order", ONE, *values)


_BUILDERS: dict[str, Any] = {
    "add": add,
    "mul": mul,
    "product": weighted,
    "pow": power,
    "not": negation,
    "and": every,
    "defined": defined,
    "choose": choose,
    "select": select,
    "delta": delta,
}


def rebuilt(node: Node, args: Sequence[Value]) -> Value:
    if builder := _BUILDERS.get(node.op):
        return builder(*args)
    if node.op == "call":
        return call(node.data, *args)
    return require(args[0], *node.data) if node.op == "require" else apply(node.op, *args)


def walk(roots: Iterable[Value], mask: int = -1) -> list[Node]:
    """The nodes under `roots` that depend on the variables in `mask`, each after its arguments."""
    stack = [root for root in roots if type(root) is Node and root.mask & mask]
    seen = set(stack)
    while stack:
        for arg in stack.pop().args:
            if type(arg) is Node and arg.mask & mask and arg not in seen:
                seen.add(arg)
                stack.append(arg)
    work.spend(len(seen))
    return sorted(seen, key=_serial)


def images(roots: Iterable[Value], values: Mapping[Node, Value]) -> dict[Node, Value]:
    """What becomes of each node under `roots` when some nodes are replaced, all at once."""
    new = dict(values)
    for node in walk(roots, joint_mask(values)):
        if node.args and node not in new:
            new[node] = rebuilt(node, [new.get(a, a) if type(a) is Node else a for a in node.args])
    work.spend(len(new))
    return new


def replaced_all(roots: Sequence[Value], values: Mapping[Node, Value]) -> list[Value]:
    new = images(roots, values)
    return [new.get(root, root) if type(root) is Node else root for root in roots]


def replaced(root: Value, values: Mapping[Node, Value]) -> Value:
    return replaced_all([root], values)[0]


def is_positive(value: Value) -> bool:
    """Whether a value's form shows that, but for isolated zeros, it is positive wherever it is defined."""
    if type(value) is not Node:
        return bool(value > 0)
    if value.op == "variable":
        return bool(value.data)
    if value.op in ("add", "mul", "product"):
        return all(map(is_positive, value.args))
    return value.op in ("exp", "require", "abs") or (value.op == "pow" and is_positive(value.args[0]))
