"""Derivatives of a graph by the chain rule, and by differences where a routine offers nothing better."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from flint import arb, fmpq

from numeric.evidence.values import graph as g
from numeric.evidence.values.graph import Node, Routine, Value, add, apply, mul, neg, power, sqrt, sub
from numeric.evidence.values.scalars import ONE, ZERO, Number, blurred, rational
from numeric.evidence.values.work import Unevaluable, work

_CORNER = "a derivative is taken at a corner or a jump"


def _bell(x: Value) -> Value:
    return mul(2 / arb.pi().sqrt(), apply("exp", neg(power(x, 2))))


# The slope of a function of one argument, from that argument x and the function's value y.
_SLOPES: dict[str, Callable[[Value, Value], Value]] = {
    "exp": lambda x, y: y,
    "log": lambda x, y: power(x, -1),
    "sin": lambda x, y: apply("cos", x),
    "cos": lambda x, y: neg(apply("sin", x)),
    "tan": lambda x, y: add(ONE, power(y, 2)),
    "cot": lambda x, y: neg(add(ONE, power(y, 2))),
    "sec": lambda x, y: mul(y, apply("tan", x)),
    "csc": lambda x, y: neg(mul(y, apply("cot", x))),
    "asin": lambda x, y: power(apply("cos", y), -1),
    "acos": lambda x, y: neg(power(apply("sin", y), -1)),
    "atan": lambda x, y: power(add(ONE, power(x, 2)), -1),
    "sinh": lambda x, y: apply("cosh", x),
    "cosh": lambda x, y: apply("sinh", x),
    "tanh": lambda x, y: power(apply("cosh", x), -2),
    "coth": lambda x, y: neg(power(apply("sinh", x), -2)),
    "sech": lambda x, y: neg(mul(y, apply("tanh", x))),
    "asinh": lambda x, y: power(sqrt(add(power(x, 2), ONE)), -1),
    "acosh": lambda x, y: power(apply("sinh", y), -1),
    "atanh": lambda x, y: power(sub(ONE, power(x, 2)), -1),
    "gamma": lambda x, y: mul(y, apply("polygamma", ZERO, x)),
    "loggamma": lambda x, y: apply("polygamma", ZERO, x),
    "erf": lambda x, y: _bell(x),
    "erfc": lambda x, y: neg(_bell(x)),
    "erfinv": lambda x, y: power(_bell(y), -1),
    "abs": lambda x, y: mul(apply("sign", x), _away_from(x)),
    "sign": lambda x, y: mul(ZERO, _away_from(x)),
    "floor": lambda x, y: mul(ZERO, _away_from(sub(x, y))),
}


def _away_from(switch: Value) -> Value:
    return g.require(g.negation(apply("zero", switch)), _CORNER)


class _Builtin(Routine):
    def __init__(self, name: str) -> None:
        self.name = name

    def evaluate(self, arguments: Sequence[Number]) -> Number:
        return g.number(apply(self.name, *arguments))


class Difference(Routine):
    """A partial derivative from differences, as a ball that allows for the length of the step."""

    def __init__(self, routine: Routine, position: int) -> None:
        self.routine, self.position, self.depth = routine, position, routine.depth

    def evaluate(self, arguments: Sequence[Number]) -> Number:
        x = arguments[self.position]

        def at(offset: Number) -> arb:
            moved = [*arguments[: self.position], x + offset, *arguments[self.position + 1 :]]
            return arb(self.routine.evaluate(moved))

        middle = at(ZERO)
        bits = min(middle.rel_accuracy_bits(), 150) if middle != 0 else 75
        step = fmpq(1, 3 if work.careful else 2) ** max(bits // 3, 4) * (abs(rational(x)) or ONE)
        ahead, behind, far_ahead, far_behind = at(step), at(-step), at(2 * step), at(-2 * step)
        slope, coarse = (ahead - behind) / (2 * step), (far_ahead - far_behind) / (4 * step)
        corner = (4 * (ahead + behind) - far_ahead - far_behind - 6 * middle) / step  # tiny if smooth
        work.methods.add("differences")
        return blurred(slope, 2 * abs(slope - coarse) + abs(corner))

    def kinks(self, arguments: Sequence[Value]) -> list[Value]:
        return self.routine.kinks(arguments)


def _partial(node: Node, args: Sequence[Value], result: Value, position: int) -> Value:
    op, x = node.op, args[position]
    if op == "add":
        return ONE
    if op in ("mul", "product"):
        return (mul if op == "mul" else g.weighted)(*args[:position], *args[position + 1 :])
    if op == "pow":
        if position == 0 and g.is_zero(x) and type(args[1]) is fmpq and 0 < args[1] < 1:
            return _away_from(x)
        if position == 0:
            return g.weighted(args[1], power(x, sub(args[1], ONE)))
        return g.weighted(result, apply("log", args[0]))
    if op in _SLOPES:
        return _SLOPES[op](x, result)
    if op == "polygamma" and position == 1:
        return apply(op, add(args[0], ONE), x)
    if op == "order":
        gaps = [sub(other, x) for k, other in enumerate(args) if k not in (0, position)]
        rank = add(ONE, *(g.choose(apply("negative", gap), ONE) for gap in gaps))
        return mul(g.choose(g.equal(rank, args[0]), ONE), *map(_away_from, gaps))
    if op == "delta":
        return g.failure(Unevaluable("a density could not be differentiated"))
    routine = node.data if op == "call" else _Builtin(op)
    known = routine.partial(args, position)
    return g.call(Difference(routine, position), *args) if known is None else known


def gradients(
    outputs: Sequence[Value], variables: Sequence[Node], at: Mapping[Node, Value] | None = None
) -> list[list[Value]]:
    """A row of partial derivatives for each output: formulas, or their values where `at` says."""
    mask = g.joint_mask(variables)
    values = g.images(outputs, at) if at else {}

    def value(arg: Value) -> Value:
        return values.get(arg, arg) if type(arg) is Node else arg

    slopes: dict[Node, dict[int, Value]] = {each: {k: ONE} for k, each in enumerate(variables)}
    for node in g.walk(outputs, mask):
        if node in slopes or node.op in (*g.TRUTHS, "require"):
            continue
        args = [value(arg) for arg in node.args]
        moving = [(k, slopes[a]) for k, a in enumerate(node.args) if type(a) is Node and a in slopes]
        if node.op in ("choose", "select"):
            switches = [n.args[0] for n in g.walk(node.args[:1], mask) if n.op in g.CONDITIONS]
            smooth = mul(*(_away_from(value(switch)) for switch in switches))
            branches = dict(moving)
            slopes[node] = {}
            for k in sorted({k for _, row in moving for k in row} | ({0} if switches else set())):
                parts = [branches.get(n, {}).get(k, ZERO) for n in range(1, len(args))]
                slopes[node][k] = mul(smooth, g.rebuilt(node, [args[0], *parts]))
            continue
        terms: dict[int, list[Value]] = {}
        for position, row in moving:
            partial = _partial(node, args, value(node), position)
            work.spend(2 * len(row))
            for k, slope in row.items():
                terms.setdefault(k, []).append(mul(partial, slope))
        slopes[node] = {k: add(*parts) for k, parts in terms.items()}

    def row_of(output: Value) -> list[Value]:
        if g.failed(value(output)):
            return [value(output)] * len(variables)
        row = slopes.get(output, {}) if type(output) is Node else {}
        return [row.get(k, ZERO) for k in range(len(variables))]

    return [row_of(output) for output in outputs]


def derivative(output: Value, variable: Node) -> Value:
    return gradients([output], [variable])[0][0]
