"""A graph turned into a straight-line Python function on balls, for evaluating it thousands of times."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from flint import arb, fmpq

from numeric.evidence.values.graph import Node, Routine, Value, walk
from numeric.evidence.values.scalars import HALF, NAN, ON_BALLS
from numeric.evidence.values.work import NoValue, Unevaluable, work

_CONDITION_OPS = ("and", "not", "require")
_POWERS = {fmpq(2): "{0} * {0}", fmpq(-1): "1 / {0}", HALF: "{0}.sqrt()", -HALF: "{0}.rsqrt()"}
_STEPS = {"add": 0.2, "mul": 0.2, "exp": 1.0, "log": 1.0, "pow": 1.5, "gamma": 4.0, "erf": 12.0, "erfc": 12.0}


class Tape:
    """`run` takes a ball for each input and gives a tuple of outputs, with NaN for one that has no value."""

    def __init__(self, outputs: Sequence[Value], inputs: Sequence[Node]) -> None:
        names = {node: f"v{n}" for n, node in enumerate(inputs)}
        constants: list[Any] = []

        def name(value: Any, condition: bool = False) -> str:
            if type(value) is Node and value.mask:
                return names[value]
            if type(value) is Node:
                value = None if condition else NAN
            constants.append(arb(value) if type(value) is fmpq else value)
            return f"c{len(constants) - 1}"

        lines, steps = [], 1.0
        for node in walk(outputs):
            if node in names:
                continue
            if node.op not in ON_BALLS and node.op not in ("add", "mul", "call"):
                raise Unevaluable("a density could not be integrated out")
            args = [name(arg, node.op in _CONDITION_OPS) for arg in node.args]
            if node.op in ("add", "mul"):
                text = (" + " if node.op == "add" else " * ").join(args)
            elif node.op == "pow" and type(node.args[1]) is fmpq and node.args[1] in _POWERS:
                text, steps = _POWERS[node.args[1]].format(args[0]), steps - 1.2
            else:
                function = _guarded(node.data) if node.op == "call" else ON_BALLS[node.op]
                text = f"{name(function)}({', '.join(args)})"
            names[node] = f"v{len(names)}"
            lines.append(f"  {names[node]} = {text}")
            steps += _STEPS.get(node.op, 1.5)
        lines.append(f"  return ({''.join(name(output) + ',' for output in outputs)})")
        head = f"def bind({', '.join(f'c{n}' for n in range(len(constants)))}):"
        signature = f" def run({', '.join(f'v{n}' for n in range(len(inputs)))}):"
        self.run = _compiled("\n".join([head, signature, *lines, " return run"]))(*constants)
        self.steps = int(steps) + 1
        work.spend(12 * len(lines))


@lru_cache(maxsize=512)
def _compiled(source: str) -> Callable[..., Any]:
    """The source holds only operators and names numbered above, and nothing that a user wrote."""
    namespace: dict[str, Any] = {}
    exec(source, namespace)
    return namespace["bind"]


def _guarded(routine: Routine) -> Callable[..., arb]:
    def run(*arguments: Any) -> arb:
        if not all(type(each) is float or each.is_finite() for each in arguments):
            return NAN
        try:
            return arb(routine.evaluate(arguments))
        except NoValue:
            return NAN

    return run
