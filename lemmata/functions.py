"""An answer as a function of keywords."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
import sympy as sp

from derivations import terms as t
from derivations.laws import Law
from derivations.typeset import plain
from numeric import lambdify
from numeric.codegen.names import python_name


class Function:
    """Takes any symbol of the model. A law gives its parameters, or its density if passed its variable."""

    def __init__(self, term: Any, derivation: Any, point: Any = None) -> None:
        model, variable = derivation.model, derivation.start.args[0] if isinstance(term, Law) else None
        self._compiled, self.parameters = _compiled(term.args if variable is not None else term, derivation)
        self.source: str = self._compiled.source
        self._variable = python_name(variable) if isinstance(variable, sp.Symbol | sp.MatrixSymbol) else None
        self._term, self._derivation = term, derivation
        self._density: Function | None = None
        self._lengths = {
            python_name(draw.variable.family): python_name(draw.ranges[0][2])
            for draw in model.draws
            if len(draw.ranges) == 1 and draw.ranges[0][1] == 1 and draw.ranges[0][2].is_Symbol
            if isinstance(draw.variable, t.Entry) and not t.is_matrix(draw.variable)
        }
        stated = [term, derivation.start, *model.facts, *model.implied_facts, *model.random]
        # A density is zero outside the support, so its own argument may be anything.
        checked = tuple(name for name in self.parameters if point is None or name != python_name(point))
        facts = map(model.unfold, (*model.facts, *model.implied_facts, *derivation.hypotheses))
        self._bounds = [each for each in dict.fromkeys(facts) if _is_bound_on(each, checked)]
        bounded = sorted(sp.Tuple(*self._bounds).free_symbols, key=python_name)
        self._bounded = list(map(python_name, bounded))
        self._margins: Any = bounded and lambdify(bounded, [each.gts - each.lts for each in self._bounds])
        self._known = {python_name(each) for part in stated for each in part.free_symbols}

    def __call__(self, **values: Any) -> Any:
        values = {self._keyword(name): value for name, value in values.items()}
        if self._variable in values:
            if self._density is None:
                law, x = self._term, self._derivation.start.args[0]
                inside = sp.true if t.is_matrix(x) else sp.And(*filter(_is_bound, law.support.conditions(x)))
                self._density = Function(
                    sp.Piecewise((law.density(x), inside), (0, True)), self._derivation, x
                )
            return self._density(**values)
        for sample, size in self._lengths.items():
            if sample in values and np.ndim(values[sample]):
                length = np.shape(values[sample])[-1]
                if np.any(values.setdefault(size, length) != length):
                    raise ValueError(f"{size} is {values[size]}, but {sample} has {length} values")
        if missing := [name for name in self.parameters if name not in values]:
            raise TypeError(f"missing the keyword arguments {', '.join(missing)}")
        self._check(values)
        return self._compiled(*(values[name] for name in self.parameters))

    def _check(self, values: dict[str, Any]) -> None:
        """Beyond a bound that the derivation rests on, the formula would give a number that means nothing."""
        margins = self._margins(*(values[name] for name in self._bounded)) if self._bounds else ()
        for bound, margin in zip(self._bounds, margins, strict=True):
            if np.any(np.less(margin, 0)):
                raise ValueError(f"the formula holds only if {plain(bound)}")

    def _keyword(self, name: str) -> str:
        keyword = python_name("lambda" + name[3:] if name.partition("_")[0] == "lam" else name)
        if keyword not in self._known:  # the font is no part of a keyword, unless two names differ only by it
            styled = [each for each in self._known if re.sub("(?<=.)(bold|vec)", "", each) == keyword]
            keyword = styled[0] if len(styled) == 1 else keyword
        if keyword not in self._known:
            raise TypeError(f"unexpected argument {name!r}: the function takes {', '.join(self.parameters)}")
        return keyword

    def __repr__(self) -> str:
        return f"<function of {', '.join(self.parameters)}>"


def _is_bound_on(fact: sp.Basic, names: tuple[str, ...]) -> bool:
    """Whether a fact is an inequality between plain numbers that are all among the arguments."""
    if not isinstance(fact, sp.Lt | sp.Le | sp.Gt | sp.Ge) or t.contains(fact, t.Operator):
        return False
    return bool(fact.free_symbols) and all(x.is_Symbol and python_name(x) in names for x in fact.free_symbols)


def _is_bound(fact: sp.Basic) -> bool:
    return isinstance(fact, sp.Rel)


def _compiled(value: Any, derivation: Any) -> tuple[Any, tuple[str, ...]]:
    """A size that an array shows is read from it, and is no argument."""
    whole = sp.Tuple(*value) if isinstance(value, tuple) else value
    free = whole.free_symbols
    sizes = {size for each in free if t.is_matrix(each) for size in each.shape}
    for each in t.subterms(whole):
        if isinstance(each, t.Entry) and t.is_matrix(each):
            sizes |= set(each.shape)
        if isinstance(each, t.OverIndex):
            entries = (entry for entry in t.subterms(each.body) if isinstance(entry, t.Entry))
            if any(each.variable in entry.indices for entry in entries):
                sizes.add(each.upper)
    arguments = sorted(free - sizes, key=python_name)
    compiled = lambdify(arguments, value, name="f", doc=plain(derivation.claim))
    return compiled, tuple(map(python_name, arguments))
