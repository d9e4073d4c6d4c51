"""An answer as a function of keywords, which refuses what its derivation does not cover."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import sympy as sp

from derivations import terms as t
from derivations.laws import Law
from derivations.typeset import plain
from lemmata.function_conditions import Conditions
from numeric.codegen import module
from numeric.codegen.compile import compiled
from numeric.codegen.names import python_name


def specification(
    term: Any, derivation: Any, *, density: bool = False, passed: Collection[str] | None = None
) -> module.Function:
    """What to generate for a result, with its conditions. A law gives its parameters, or its `density`.

    The arguments are the variables of the formula and of its support. If a call `passed` others, the
    conditions on those are checked too.
    """
    law = term if isinstance(term, Law) else None
    value = term if law is None else law.density(derivation.start.body) if density else law.args
    whole = sp.Tuple(*value) if isinstance(value, tuple) else value
    conditions = Conditions(whole, derivation, law if density else None)
    others = _variables(term, derivation)
    extra = conditions.of_support if passed is None else {x for x in others if python_name(x) in passed}
    known = whole.free_symbols | extra
    sizes = _sizes(sp.Tuple(whole, *(x for x in extra if isinstance(x, sp.MatrixSymbol))))
    drawn = {size for family, size in _lengths(derivation.model).items() if family in extra} - known
    checks, unchecked = conditions.checks(known | sizes | drawn, sizes | drawn)

    facts = [each.fact for each in checks.requirements] + list(checks.support or ())
    used = sp.Tuple(whole, *facts, *checks.covariances, *checks.semidefinite, *checks.invertible)
    arguments = sorted(used.free_symbols - _sizes(used), key=python_name)
    doc = plain(derivation.claim)
    if unchecked:
        doc += f"\n\nThis assumes, and cannot check from its arguments: {'; '.join(map(plain, unchecked))}"
    return module.Function("f", arguments, value, doc, takes_columns=True, **vars(checks))


class Function:
    """Takes any symbol of the model. A law gives its parameters, or its density if passed its variable."""

    def __init__(self, term: Any, derivation: Any) -> None:
        self._term, self._derivation = term, derivation
        plain_function = specification(term, derivation)
        self.parameters = tuple(map(python_name, plain_function.args))
        self.source: str = compiled(plain_function).source
        variable = derivation.start.args[0] if isinstance(term, Law) else None
        self._variable = python_name(variable) if isinstance(variable, sp.Symbol | sp.MatrixSymbol) else None
        self._lengths = {python_name(x): python_name(n) for x, n in _lengths(derivation.model).items()}
        self._known = set(map(python_name, _variables(term, derivation)))
        self._variants: dict[frozenset[str], tuple[Any, list[str]]] = {}  # by the keywords of a call

    def __call__(self, **values: Any) -> Any:
        values = {self._keyword(name): value for name, value in values.items()}
        for sample, size in self._lengths.items():
            if sample in values and np.ndim(values[sample]):
                length = np.shape(values[sample])[-1]
                if np.any(values.setdefault(size, length) != length):
                    raise ValueError(f"{size} is {values[size]}, but {sample} has {length} values")
        if (passed := frozenset(values)) not in self._variants:
            wanted = specification(
                self._term, self._derivation, density=self._variable in passed, passed=passed
            )
            self._variants[passed] = compiled(wanted), list(map(python_name, wanted.args))
        function, parameters = self._variants[passed]
        if missing := [name for name in parameters if name not in values]:
            raise TypeError(f"missing the keyword arguments {', '.join(missing)}")
        return function(*(values[name] for name in parameters))

    def _keyword(self, name: str) -> str:
        if name in self._known:
            return name
        keyword = python_name("lambda" + name[3:] if name.partition("_")[0] == "lam" else name)
        if keyword not in self._known:  # the font is no part of a keyword, unless two names differ only by it
            styled = [each for each in self._known if re.sub("(?<=.)(bold|vec)", "", each) == keyword]
            keyword = styled[0] if len(styled) == 1 else keyword
        if keyword not in self._known:
            raise TypeError(f"unexpected argument {name!r}: the function takes {', '.join(self.parameters)}")
        return keyword

    def __repr__(self) -> str:
        return f"<function of {', '.join(self.parameters)}>"


def _variables(term: Any, derivation: Any) -> set[sp.Basic]:
    model = derivation.model
    stated = [term, derivation.start, *model.facts, *model.implied_facts, *model.random]
    return {each for part in (*stated, *derivation.hypotheses) for each in sp.S(part).free_symbols}


def _lengths(model: t.Model) -> dict[sp.Basic, sp.Basic]:
    """Each sample of numbers, with the symbol that counts it."""
    return {
        draw.variable.family: draw.ranges[0][2]
        for draw in model.draws
        if len(draw.ranges) == 1 and draw.ranges[0][1] == 1 and sp.S(draw.ranges[0][2]).is_Symbol
        if isinstance(draw.variable, t.Entry) and not t.is_matrix(draw.variable)
    }


def _sizes(term: sp.Basic) -> set[sp.Basic]:
    """A size that an array shows is read from it, and is no argument."""
    sizes = {size for each in term.free_symbols if t.is_matrix(each) for size in each.shape}
    for each in t.subterms(term):
        if isinstance(each, t.Entry) and t.is_matrix(each):
            sizes |= set(each.shape)
        if isinstance(each, t.OverIndex):
            entries = (entry for entry in t.subterms(each.body) if isinstance(entry, t.Entry))
            if any(each.variable in entry.indices for entry in entries) and each.upper != each.lower:
                sizes.add(each.upper)
    return sizes
