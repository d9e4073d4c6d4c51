"""The values of derived formulas, at points that are given by the names of their variables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from sympy import Basic, ImmutableMatrix, MatrixBase, MatrixSymbol, Rational, Symbol, Tuple

from derivations.laws.law import Law
from derivations.results.catalogue import Result
from derivations.terms import Family, Model, subterms, symbol, vector
from numeric.evidence.judging import evaluate

_NOTHING_GIVEN = Model()


def value(term: Basic, values: Mapping[str, Any], model: Model = _NOTHING_GIVEN) -> Any:
    """A float, or an array with one axis for a vector. A law gives the list of its parameters."""
    if isinstance(term, Law | Tuple):
        return [value(part, values, model) for part in term.args]
    found = evaluate(term, _point(term, values), model, digits=17)
    if not isinstance(found, MatrixBase):
        return float(found)
    array = np.array(found.tolist(), dtype=float)
    return array[:, 0] if found.cols == 1 else array


def _point(term: Basic, values: Mapping[str, Any]) -> dict[Basic, Any]:
    point: dict[Basic, Any] = {}
    shapes = (each.member_shape or () for each in term.free_symbols if isinstance(each, Family))
    for variable in term.free_symbols.union(*(size.free_symbols for shape in shapes for size in shape)):
        if variable.name not in values:
            continue
        given = values[variable.name]
        if isinstance(variable, Family) and isinstance(given, dict):
            point |= {variable[index]: entry for index, entry in given.items()}
        else:
            point[variable] = np.asarray(given).tolist()
    for matrix in subterms(term):  # a matrix's value settles its sizes
        if isinstance(matrix, MatrixSymbol) and matrix in point:
            point[matrix] = np.atleast_1d(point[matrix]).tolist()
            sizes = zip(matrix.shape, np.shape(point[matrix]), strict=False)
            point |= {size: length for size, length in sizes if isinstance(size, Symbol)}
    return point


def masses(weights: Any) -> ImmutableMatrix:
    """Fractions that sum to exactly 1 in each row, as the judge asks of a law. A vector gives a column."""
    rows = [[Rational(float(x)).limit_denominator(10**9) for x in row] for row in np.atleast_2d(weights)]
    matrix = ImmutableMatrix([[x / sum(row) for x in row] for row in rows])
    return matrix.T if np.ndim(weights) == 1 else matrix


class Formulas:
    """What the parts of one result derive. Variables that a call does not name take the setting's values."""

    def __init__(self, result: Result, setting: Mapping[str, Any]) -> None:
        self.result, self.setting = result, setting

    def term(self, part: str) -> Basic:
        derivation = self.result[part]
        return derivation.model.unfold(derivation.result)

    def __call__(self, part: str, /, **values: Any) -> Any:
        return self.of(self.term(part), **values)

    def of(self, term: Basic, model: Model = _NOTHING_GIVEN, /, **values: Any) -> Any:
        """`model` makes an instance of a formula that holds for every law or function."""
        return value(term, {**self.setting, **values}, model)

    def density(self, law: Law, at: Any, /, **values: Any) -> float:
        place = symbol("at") if law.shape is None else vector("at", law.shape[0])
        return float(self.of(law.density(place), at=at, **values))
