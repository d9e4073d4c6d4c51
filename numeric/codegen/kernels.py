"""Assemble scalar formulas, their checks and their support into the source of a kernel."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import sympy as sp

from numeric.codegen.centring import centred
from numeric.codegen.printer import Printer, axis_keys, call
from numeric.codegen.stable import stabilised
from numeric.codegen.terms import Requirement, Variable


class Support(NamedTuple):
    """Where a formula applies, and the value elsewhere."""

    fact: sp.Basic
    elsewhere: sp.Expr


class Formula(NamedTuple):
    results: Sequence[sp.Expr]
    requirements: Sequence[Requirement] = ()
    support: Support | None = None
    floor: float = 0
    axes: Sequence[tuple[sp.Symbol, sp.Expr]] = ()  # the results' own: an index and a length for each
    stack: tuple[int, ...] = ()  # the shape of the one array that the results fill, if they do


def kernel_source(name: str, inputs: Sequence[Variable], formula: Formula) -> tuple[str, set[str]]:
    """The kernel's definition, and the lines that declare the foreign functions it uses."""
    results = [centred(stabilised(result)) for result in formula.results]
    printer = Printer(inputs, [index for index, _ in formula.axes], results)
    axis_names = printer.read_sizes(
        [*results, *(r.fact for r in formula.requirements), *(formula.support or ())]
    )
    for fact, message in formula.requirements:
        printer.lines.append(f"require({printer.condition(fact).text}, {message!r})")
    values = [printer.code(result) for result in results]
    if formula.support:
        inside = printer.named("inside", printer.condition(formula.support.fact))
        elsewhere = printer.code(formula.support.elsewhere)
        values = [call("where", inside, printer.named("value", value), elsewhere) for value in values]

    def axes(keys: Iterable[Any]) -> str:
        return f"({','.join(axis_names[key] for key in keys)})"

    shapes = ",".join(axes(axis_keys(variable)) for variable in inputs)
    outputs = ",".join([axes(length for _, length in formula.axes)] * len(values))
    outputs = str(list(formula.stack)).replace(" ", "") if formula.stack else outputs
    parameters = [f"{printer.name(v.symbol)}: {'Array' if v.sizes else 'Real'}" for v in inputs]
    parameters += [f"{printer.name(index)}: Real" for index, _ in formula.axes]
    options = f", floor={formula.floor}" if formula.floor else ""
    options += ", sparse=True" if formula.stack and 3 * results.count(sp.S.Zero) > len(results) else ""
    lines = [
        f'@kernel("{shapes}->{outputs}"{options})',
        f"def {name}({', '.join(parameters)}) -> Real:",
        *(f"    {line}" for line in printer.lines),
        f"    return {', '.join(value.text for value in values)}",
    ]
    return "\n".join(lines), printer.declarations
