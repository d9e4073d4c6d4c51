"""What a derivation rests on, as checks of a function's arguments and as the support of a density."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import sympy as sp
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations import terms as t
from derivations.laws import Law
from derivations.typeset import plain
from numeric.codegen.kernels import Support
from numeric.codegen.terms import Provided, Requirement, UnlessMissing

_TOLERANCE = sp.Float(1e-6)  # of an equation: probabilities that were stored in single precision must pass
_COMPUTABLE = (t.Entry, t.SumOver, t.ProductOver, t.MaxOver, t.MinOver, t.Column, t.Norm, t.OrderStatistic)


@dataclass
class Checks:
    """The fields of a `numeric.codegen.module.Function` that say where its formula holds."""

    requirements: list[Requirement] = field(default_factory=list)
    support: Support | None = None
    covariances: dict[Any, str] = field(default_factory=dict)
    semidefinite: dict[Any, str] = field(default_factory=dict)
    invertible: dict[Any, str] = field(default_factory=dict)


class Conditions:
    """The facts behind a result. With a `law`, the result is its density at the variable asked about."""

    def __init__(self, result: Any, derivation: Any, law: Law | None = None) -> None:
        self.result, model, question = result, derivation.model, derivation.start
        self._model = model
        self._elsewhere = -sp.oo if isinstance(question, sp.log) else sp.S.Zero
        question = question.args[0] if isinstance(question, sp.log) else question
        places = [(question.body, question.body)] if law else _places(question)
        self.points = sp.Tuple(*(point for _, point in places)).free_symbols - _limits(question)

        implied = list(map(model.unfold, model.implied_facts))
        self._support: list[sp.Basic] = []
        self._support += law.support.conditions(question.body) if law else []
        at = {variable: point for variable, point in places if variable.is_Symbol and point.is_Atom}
        for variable, point in places:
            for own in _laws_of(variable, derivation, question):  # a support may depend on another point
                self._support += (t.substitute(model.unfold(x), at) for x in own.support.conditions(point))
        # Whatever the draws imply of the point is needed for it to be possible at all.
        observed = self.points | sp.Tuple(*getattr(question, "given", ())).free_symbols
        drawn = {name for variable, point in places if variable == point for name in point.free_symbols}
        about_point = [fact for fact in implied if fact.free_symbols & drawn & model.random]
        self._support += about_point
        self._support = [fact for fact in self._support if fact.free_symbols & model.random <= observed]

        for variable, value in _equations(getattr(question, "given", ())):
            if draw := model.draw_of(variable):
                implied += draw.law_at(variable).support.conditions(value)
        # A theorem also lists what its question needs to have a value.
        needs = (condition.fact for condition in getattr(derivation, "conditions", ()))
        self.hypotheses = list(map(model.unfold, (*derivation.hypotheses, *needs)))
        facts = [*(x for x in implied if x not in about_point), *map(model.unfold, model.facts)]
        self._facts = [
            part
            for fact in (*facts, *self.hypotheses)
            for part in (fact.args if isinstance(fact, sp.And) else [fact])
            if part not in self._support
        ]

    @property
    def of_support(self) -> set[sp.Basic]:
        """The points that the support bounds, which a flat density's formula does not mention."""
        return self.points & {name for fact in self._support for name in fact.free_symbols}

    def checks(self, known: set[sp.Basic], sizes: set[sp.Basic]) -> tuple[Checks, list[sp.Basic]]:
        """All that can be checked given these variables, and the hypotheses that cannot."""

        def computed(fact: Any) -> Any:
            form = self._computed(fact) if fact.free_symbols <= known else None
            return form if form is not None and form.free_symbols <= known else None

        checks, unchecked = Checks(), []
        inside = [form for form in map(computed, dict.fromkeys(self._support)) if form is not None]
        if inside:
            checks.support = Support(sp.Tuple(*map(self._with_its_end, inside)), self._elsewhere)
        for fact in dict.fromkeys(self._facts):
            if not fact.free_symbols or (isinstance(fact, t.Whole) and fact.subject in sizes):
                continue
            if fact.free_symbols <= known and (matrix := _matrix_check(fact)):
                getattr(checks, matrix[0])[matrix[1]] = plain(matrix[1])
            elif (form := computed(fact)) is not None:
                if checks.support and fact.free_symbols & self.points:
                    form = Provided(form, sp.Tuple(*inside))
                message = f"the formula holds only if {plain(fact)}"
                checks.requirements.append(Requirement(UnlessMissing(form), message))
            elif fact in self.hypotheses:
                unchecked.append(fact)
        for matrix in (part.arg for part in t.subterms(self.result) if isinstance(part, sp.Inverse)):
            # Rounding can let a product such as XᵀX pass as definite when it is singular.
            checked = matrix.is_symbol and matrix in checks.covariances
            if matrix.free_symbols <= known and matrix.shape != (1, 1) and not checked:
                checks.invertible[matrix] = plain(matrix)
        return checks, unchecked

    def _with_its_end(self, bound: Any) -> Any:
        """A density has its limit at an end of its support, where its formula gives that as it stands."""
        if isinstance(bound, sp.Lt | sp.Gt) and not self.result.has(sp.Piecewise):
            for point, end in (bound.args, bound.args[::-1]):
                if point in self.points and t.Whole(point) not in self._support:
                    there = t.substitute(self.result, {point: end})
                    if not there.has(sp.nan, sp.zoo, sp.oo, -sp.oo):
                        return t.compared(bound.lts, "<=", bound.gts)
        return bound

    def _computed(self, fact: Any) -> Any:
        """The fact in the generator's terms, or None if numbers cannot decide it."""
        if isinstance(fact, t.Every):
            form = self._computed(fact.subject)
            for index in reversed(fact.indices):
                ranges = dict.fromkeys(self._ranges(index, fact.subject))
                if form is None or not ranges:
                    return None
                form = sp.Tuple(*(t.Each(form, index, *ends) for ends in ranges))
            return form
        if isinstance(fact, BooleanFunction):
            parts = list(map(self._computed, fact.args))
            return fact.func(*parts) if all(isinstance(x, sp.logic.boolalg.Boolean) for x in parts) else None
        if not isinstance(fact, Relational | t.Whole) or not all(map(_is_computable, fact.args)):
            return None
        if isinstance(fact, sp.Eq) and t.is_matrix(fact.lhs) == t.is_matrix(fact.rhs):
            size: Any = (lambda matrix: t.Norm(matrix, sp.oo)) if t.is_matrix(fact.lhs) else abs
            return t.compared(size(fact.lhs - fact.rhs), "<=", _TOLERANCE * sp.Max(1, size(fact.rhs)))
        return None if any(t.is_matrix(side) and side.shape != (1, 1) for side in fact.args) else fact

    def _ranges(self, index: sp.Symbol, fact: sp.Basic) -> Iterator[tuple[Any, Any]]:
        """Where an index of the fact runs: along a matrix, else as the result reads, else as it was drawn."""
        for part in t.subterms(fact):
            if isinstance(part, MatrixElement) and index - 1 in part.args[1:]:
                yield sp.S.One, part.parent.shape[part.args[1:].index(index - 1)]
                return
        for part in t.subterms(fact):
            if isinstance(part, t.Entry) and index in part.indices:
                axis = part.indices.index(index)
                read = list(_read(self.result, part.family, axis, ()))
                draw = self._model.draw_of(part)
                yield from read or [tuple(map(sp.S, x[1:])) for x in (draw.ranges if draw else ())[axis:][:1]]
                return


def _read(term: Any, family: Any, axis: int, loops: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
    """The first and last subscript of each use of a family, where that is an index plus a constant."""
    if isinstance(term, t.Entry) and term.family == family:
        ends = [term.indices[axis]] * 2
        for loop in reversed(loops):
            ends = [end.xreplace({loop.variable: limit}) for end, limit in zip(ends, loop.outer, strict=True)]
        if all(term.indices[axis].diff(loop.variable) in (0, 1) for loop in loops):
            yield ends[0], ends[1]
    for part in t.children(term):
        yield from _read(part, family, axis, [*loops, term] if isinstance(term, t.OverIndex) else loops)


def _is_computable(term: sp.Basic) -> bool:
    operators = (part for part in t.subterms(term) if isinstance(part, t.Operator | Law))
    return all(isinstance(part, (*_COMPUTABLE, t.Each)) and not part.has(sp.oo) for part in operators)


def _matrix_check(fact: Any) -> tuple[str, Any] | None:
    """The field of `Checks` that states this fact, and the matrix that it is about."""
    match fact:
        case t.PositiveDefinite(args=(matrix,)):
            kind = "covariances"
        case t.PositiveSemidefinite(args=(matrix,)):
            kind = "semidefinite"
        case sp.Ne(lhs=sp.Determinant(arg=matrix), rhs=0):
            kind = "invertible"
        case _:
            return None
    return (kind, matrix) if _is_computable(matrix) and t.is_matrix(matrix) and matrix.rows != 1 else None


def _equations(events: Sequence[Any]) -> list[tuple[Any, Any]]:
    parts = (part for event in events for part in (event.args if isinstance(event, sp.And) else [event]))
    return [part.args for part in parts if isinstance(part, sp.Eq)]


def _places(question: Any) -> list[tuple[Any, Any]]:
    """Each variable whose density or mass is asked for, with the point at which it is."""
    if isinstance(question, t.Density):
        return list(zip(question.variables, question.values, strict=True))
    return _equations([question.body]) if isinstance(question, t.Probability) else []


def _limits(question: Any) -> set[sp.Basic]:
    lists = (part for part in t.subterms(question) if isinstance(part, t.Each))
    return {name for each in lists for limit in each.outer for name in limit.free_symbols}


def _laws_of(variable: Any, derivation: Any, question: Any) -> Iterator[Law]:
    """Laws whose support holds the variable: that of its draw, and any that the derivation found for it."""
    model = derivation.model
    if (draw := model.draw_of(variable)) and (draw.ranges or draw.variable == variable):
        yield draw.law_at(variable)
    for lemma in (lemma for step in derivation.steps for lemma in step.lemmas):
        asked = lemma.start
        if not (isinstance(asked, t.LawOf) and isinstance(lemma.result, Law)):
            continue
        if model.unfold(asked.body) == model.unfold(variable) and set(asked.given) <= set(question.given):
            yield lemma.result
