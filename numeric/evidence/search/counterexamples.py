"""A point as a reader needs it, to redo the sums by hand: numbers, tables and formulas."""

from __future__ import annotations

import math
from itertools import product
from typing import Any

import sympy as sp
from flint import fmpq

from derivations import terms as t
from numeric.evidence.evaluation.factorised.shown import masses_at
from numeric.evidence.evaluation.factorised.spaces import FACTOR
from numeric.evidence.evaluation.made_up import made_up_function
from numeric.evidence.evaluation.space import Space
from numeric.evidence.points.conversion import to_sympy
from numeric.evidence.points.drawing import Cell
from numeric.evidence.points.point import Point, Scope
from numeric.evidence.points.setting import core_of
from numeric.evidence.search.trials import Trial
from numeric.evidence.values import graph as g
from numeric.evidence.values.graph import Node, Value
from numeric.evidence.values.matrices import Matrix
from numeric.evidence.values.work import NoValue, OutOfWork

_MOST_ROWS = 40
_BUILDERS = {"add": sp.Add, "mul": sp.Mul, "product": sp.Mul, "pow": sp.Pow, "abs": sp.Abs}
_BUILDERS |= {"exp": sp.exp, "sin": sp.sin, "tanh": sp.tanh}


def with_tied(trial: Trial) -> list[Cell]:
    """The cells that the claim read, and those that an equation ties to them: ab = ac needs its a = 0."""
    setting, read = trial.point.setting, {cell.name for cell in trial.cells}
    equations = (setting.mentions(fact) for fact in setting.facts if isinstance(core_of(fact), sp.Eq))
    tied = {name for names in equations if names & read for name in names} - read - setting.random
    return [*trial.cells, *(cell for cell in trial.point.cells if cell.name in tied and not cell.part)]


def described(point: Point) -> tuple[dict[Any, Any], str]:
    """The formulas of the made-up functions and densities, and the rest of what was made up in words."""
    setting, formulas, notes = point.setting, dict[Any, Any](), []
    parts = [cell for cell in point.cells if cell.part[:1] not in ((), (FACTOR,))]
    if any(cell.part[:1] == (FACTOR,) for cell in point.cells):
        formulas |= masses_at(point)
        notes.append("the densities that no given states are made up")
    owners = list(dict.fromkeys(cell._replace(part=()) for cell in parts))
    tabled = [cell for cell in owners if cell.name in setting.arbitrary - setting.continuous]
    for cell in (each for each in owners if each not in tabled):
        try:
            formulas |= _density(point, cell) if cell.name in setting.arbitrary else _function(point, cell)
        except (NoValue, OutOfWork, KeyError):
            kind = (
                "has a made-up density" if cell.name in setting.arbitrary else "is a made-up smooth function"
            )
            notes.append(f"{cell.name.name} {kind}")
    if point.copies > 1:
        notes.append(f"each variable is a list of {point.copies} independent copies")
    if point.parity:
        first, second, third = map(_label, point.parity)
        notes.append(
            f"{first} and {second} are fair coins, and {third} takes its first value with chance 1/6 if they"
            " agree and 5/6 if not"
        )
    elif table := _joint_table(point):
        notes.append(table)
    else:
        notes += [f"{name.name} has a made-up law" for name in dict.fromkeys(cell.name for cell in tabled)]
    return formulas, "; ".join(notes)


def _function(point: Point, cell: Cell) -> dict[Any, Any]:
    (count,) = cell.indices
    letters = t.symbols("x y z")[:count] if count <= 3 else [t.symbol(f"x_{k + 1}") for k in range(count)]
    names = {g.variable(): letter for letter in letters}
    formula = _formula(made_up_function(point, cell.name, list(names)), names)
    return {t.Call(cell.name, *letters): formula.expand() if formula.is_polynomial() else formula}


def _density(point: Point, cell: Cell) -> dict[Any, Any]:
    """Given the variables that it leans on. Only a scalar's is written out."""
    if not isinstance(cell.name, sp.Symbol):
        raise NoValue
    space = Space(Scope(point))
    space.value(cell, None)
    density = space.site_of[cell].density
    names = {site.axes[0].variable: each.name for each, site in space.site_of.items()}
    given = tuple(name for x, name in names.items() if x.mask & g.mask_of(density) and name != cell.name)
    return {t.Density(cell.name, cell.name, given=given): _formula(density, names)}


def _formula(value: Value, names: dict[Node, Any]) -> Any:
    if type(value) is not Node:
        return to_sympy(value, 6)
    return names[value] if value in names else _BUILDERS[value.op](*(_formula(x, names) for x in value.args))


def _label(cell: Cell) -> str:
    return cell.name.name + (f"_{','.join(map(str, cell.indices))}" if cell.indices else "")


def _joint_table(point: Point) -> str:
    """A small made-up law in full. An event is 1 where it happens."""
    weights = {cell: value for cell, value in point.cells.items() if cell.part[:1] == ("weight",)}
    counts: dict[Cell, int] = {}
    for cell in weights:
        variable = cell._replace(part=())
        counts[variable] = max(counts.get(variable, 0), cell.part[-1] + 1)
    is_closed = all(parent in counts for variable in counts for parent in point.parents.get(variable, ()))
    if not counts or not is_closed or math.prod(counts.values()) > 8 * _MOST_ROWS:
        return ""
    rows = []
    for chosen in product(*map(range, counts.values())):
        states, chance, values = dict(zip(counts, chosen, strict=True)), fmpq(1), []
        for variable, state in states.items():
            above = [states[parent] for parent in point.parents.get(variable, ())]
            keys = [variable._replace(part=("weight", *above, k)) for k in range(counts[variable])]
            if not weights.keys() >= set(keys):
                return ""
            chance *= weights[keys[state]] / sum(weights[key] for key in keys)
            values.append(_text(point.cells.get(variable._replace(part=("value", state)), fmpq(state))))
        rows += [f"{_bracketed(values)} with chance {to_sympy(chance, 6)}"] * (chance != 0)
    return f"{_bracketed(list(map(_label, counts)))} is {', '.join(rows)}" if len(rows) <= _MOST_ROWS else ""


def _text(value: Value | Matrix) -> str:
    return f"[{', '.join(map(_text, value.entries))}]" if type(value) is Matrix else str(to_sympy(value, 6))


def _bracketed(parts: list[str]) -> str:
    return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"
