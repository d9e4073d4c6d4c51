"""An optimum as a book sets it: what is optimised is worked out once, under a name such as ℓ(θ)."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import replace
from itertools import takewhile
from typing import TYPE_CHECKING, Any

import sympy as sp
from sympy import Basic

from derivations import terms as t
from derivations.typeset.moves import MOST_LINES, Line, Move
from derivations.typeset.ordering import size
from derivations.typeset.polish import Polisher
from derivations.typeset.printer import Printer, latex
from derivations.typeset.steps import reason_of

if TYPE_CHECKING:
    from derivations.rules import Step

_WORTH_A_NAME = 12  # the size of an objective


class Objectives(ABC):
    """The part of a draft that names objectives."""

    lines: list[Line]
    polished: Polisher
    letters: set[str]  # the names that are taken

    @abstractmethod
    def step_moves(self, step: Step, depth: int) -> list[Move]: ...

    @abstractmethod
    def edited(self, start: Basic, moves: list[Move], most: int) -> list[Move]: ...

    def objective(self, start: Any, steps: list[Step], depth: int) -> tuple[list[Step], list[Move]]:
        """Work out what is optimised under a name, and give the steps that are left and the way to them."""
        own = list(takewhile(lambda step: _keeps_optimum(step, start), steps))
        names, last = self.polished.objectives, own[-1].after if own else start
        if not own and start.body in names or size(last.body) < _WORTH_A_NAME and len(own) < 2:
            return steps, []
        has_logarithm = any(step.rule.name == "take_logarithm" for step in own)
        is_named = start.body in names or size(start.body) == 1
        name = names.get(start.body, start.body)
        if not is_named:
            name = self.new_name("L g h" if has_logarithm else "f J g" if start.sense < 0 else "f g h", start)
        opening, moves, way = None if is_named else start.body, list[Move](), list[Move]()
        for step in own:
            if step.rule.name == "take_logarithm" or step.after.outer != step.before.outer:
                restricts = step.before.body.has(sp.Piecewise)  # and does not only keep it defined
                if moves or step.rule.name == "take_logarithm":
                    self.function(name, opening, moves)
                    names[step.before.body], opening, moves = name, None, []
                if step.rule.name == "take_logarithm":
                    opening, name = sp.log(name, evaluate=False), self.new_name("ell l h", start)
                way.append(
                    Move(
                        step.after.with_body(name),
                        "=",
                        (reason_of(step),),
                        minor=step.rule.minor and not restricts,
                    )
                )
            else:
                within = (
                    "" if step.before.outer == start.outer or moves else _within(self.polished(step.before))
                )
                for move in self.step_moves(step, depth):
                    reasons = (within, *move.reasons) if within else move.reasons
                    moves.append(replace(move, term=move.term.body, reasons=reasons))
        self.function(name, opening, moves)
        names[last.body] = name
        if not has_logarithm:
            names[start.body] = name
        return steps[len(own) :], way

    def new_name(self, letters: str, optimum: Any) -> Basic:
        spare = (*letters.split(), *(f"f_{n}" for n in range(1, len(self.letters) + 2)))
        self.letters.add(letter := next(each for each in spare if each not in self.letters))
        return t.Call(letter, *optimum.bound)

    def function(self, name: Basic, definition: Basic | None, moves: list[Move]) -> None:
        """A chain about a named function. It is cited by that name, and needs no label."""
        moves = moves if definition is None or not all(move.minor for move in moves) else []
        shown = self.edited(name if definition is None else definition, moves, MOST_LINES)
        chain, left = [Line("", "=", latex(move.term), move.reason) for move in shown], latex(name)
        if definition is not None and chain and size(definition) < _WORTH_A_NAME + 8:
            left = f"{left} := {latex(self.polished(definition))}"
        elif definition is not None:
            chain.insert(0, Line("", ":=", latex(self.polished(definition))))
        self.lines += [replace(line, left="" if at else left) for at, line in enumerate(chain)]

    def name_profile(self, step: Any) -> None:
        """The objective with one variable at its best value is the same function, taken there."""
        names, (position, best) = self.polished.objectives, step.witness
        if isinstance(name := names.get(step.target.body), t.Call):
            value = {step.target.bound[position]: best.result}
            names[t.substitute(step.target.body, value)] = t.substitute(name, value)


def _keeps_optimum(step: Step, start: Any) -> bool:
    """Whether a step leaves the same variables to be optimised, and changes only the objective or range."""
    if type(step.after) is not type(start) or step.after.variable != start.variable:
        return False
    is_whole = step.target == step.before and step.rule.name not in ("simplify", "take_logarithm", "narrow")
    return not is_whole or step.rule.name == "arithmetic"


def _within(optimum: Any) -> str:
    ranges = (Printer().between(*each) for each in optimum.ranges)
    return f"for ${', '.join(ranges)}$"
