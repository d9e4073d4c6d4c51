"""Substitution that respects bound variables, and other walks over terms."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any

from sympy import (
    Add,
    Basic,
    Function,
    ImmutableMatrix,
    MatrixBase,
    Mul,
    Piecewise,
    Pow,
    S,
    Symbol,
    Tuple,
    factorial,
    gamma,
)
from sympy.core.relational import Relational
from sympy.core.symbol import Str
from sympy.core.sympify import _sympify as strict_sympify
from sympy.matrices.expressions import BlockMatrix, MatAdd, MatMul, MatrixSymbol, Transpose
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.terms.binders import At, Binder, Column, Deriv, Formula, SumOver, is_infinite
from derivations.terms.facts import Every
from derivations.terms.operator import is_matrix
from derivations.terms.symbols import Entry, Family, fresh

MOST_BITS = 10**6  # in a number that arithmetic may produce
_LEAVES = (Symbol, Str, Family, MatrixSymbol)


def children(term: Basic) -> tuple[Basic, ...]:
    """The arguments of a term. A written-out matrix has its entries, and a variable has none."""
    return _children_of(term.__class__)(term)


@cache
def _children_of(kind: type) -> Callable[[Any], tuple[Basic, ...]]:
    if issubclass(kind, MatrixBase):
        return tuple
    if issubclass(kind, BlockMatrix):
        return lambda term: tuple(term.blocks)
    return (lambda term: ()) if issubclass(kind, _LEAVES) else attrgetter("args")


def with_children(term: Basic, parts: Sequence[Basic], evaluate: bool = True) -> Any:
    """`term` rebuilt from new children. Unless `evaluate` is set, SymPy does no arithmetic on them."""
    if isinstance(term, MatrixBase):
        return ImmutableMatrix(*term.shape, list(parts))
    if isinstance(term, BlockMatrix):
        width = term.blockshape[1]
        return BlockMatrix([list(parts[at : at + width]) for at in range(0, len(parts), width)])
    if isinstance(term, Relational) and any(
        is_matrix(part) or part.has(S.NaN, S.ComplexInfinity) for part in parts
    ):
        evaluate = False
    if isinstance(term, Piecewise) and any(
        is_matrix(each.lhs) for part in parts for each in part.cond.atoms(Relational)
    ):
        return Piecewise(*parts, evaluate=False)  # SymPy would subtract a number from the matrices
    if not evaluate and isinstance(term, Add | Mul | Pow | Function | Relational) and not is_matrix(term):
        return term.func(*parts, evaluate=False)
    if (
        term.is_Pow
        and all(part.is_Rational for part in parts)
        and abs(parts[1]) * _bits(parts[0]) > MOST_BITS
    ):
        raise OverflowError("a power is too large to work out")
    if isinstance(term, factorial | gamma) and parts[0].is_Rational and abs(parts[0]) > MOST_BITS // 16:
        raise OverflowError("a factorial is too large to work out")
    if evaluate and isinstance(term, MatMul | MatAdd):  # flatten, which these two never do by themselves
        parts = [inner for part in parts for inner in (part.args if type(part) is type(term) else [part])]
    return term.func(*parts)


def _bits(number: Any) -> int:
    return int(max(abs(number.p), number.q)).bit_length() - 1


def subterms(term: Basic) -> Iterator[Basic]:
    """Every subterm, outermost first."""
    stack = [term]
    while stack:
        yield (top := stack.pop())
        stack.extend(reversed(children(top)))


def contains(term: Basic, *kinds: type) -> bool:
    return any(isinstance(each, kinds) for each in subterms(term))


def bottom_up(term: Basic, change: Callable[[Any], Basic]) -> Any:
    parts = children(term)
    return change(with_children(term, [bottom_up(part, change) for part in parts]) if parts else term)


@lru_cache(maxsize=4096, typed=True)
def evaluated(term: Basic) -> Any:
    """A term that was built as written, after the arithmetic that SymPy does on construction."""
    return bottom_up(term, lambda each: each)


def substitute(term: Basic, values: Mapping[Any, Any], evaluate: bool = True) -> Any:
    """Replace free subterms all at once, renaming a bound variable that would capture a value.

    A `Family` may be replaced by a `Formula` of its indices, which replaces every one of its entries.
    """
    return _substitute(term, {old: strict_sympify(new) for old, new in values.items()}, evaluate)


def _substitute(term: Basic, values: dict[Basic, Basic], evaluate: bool) -> Any:
    if term in values:
        return values[term]
    parts = children(term)
    if not parts or not values:
        return term
    if isinstance(term, Entry) and isinstance(formula := values.get(term.family), Formula):
        indices = [_substitute(index, values, evaluate) for index in term.indices]
        return _substitute(formula.body, dict(zip(formula.bound, indices, strict=True)), evaluate)
    if isinstance(term, Binder):
        body, bound = _under(term.body, term.bound, values, evaluate)
        variable = Tuple(*bound) if isinstance(term.variable, Tuple) else bound[0]
        return term.func(body, variable, *(_substitute(arg, values, evaluate) for arg in term.outer))
    if isinstance(term, Every):
        body, bound = _under(term.subject, term.indices, values, evaluate)
        return Every(body, *bound)
    if isinstance(term, Deriv) and isinstance(variable := term.variable, Symbol | MatrixSymbol):
        # The variable is differentiated first and given its value afterwards.
        touched = {old: new for old, new in values.items() if old.free_symbols <= term.free_symbols}
        if variable in touched or any(variable in new.free_symbols for new in touched.values()):
            return _substitute_in_derivative(term, touched, evaluate)
    changed = [_substitute(part, values, evaluate) for part in parts]
    if all(new is old for new, old in zip(changed, parts, strict=True)):
        return term
    return with_children(term, changed, evaluate)


def _under(body: Basic, bound: Sequence[Basic], values: dict[Basic, Basic], evaluate: bool) -> Any:
    free = body.free_symbols
    live = {
        old: new
        for old, new in values.items()
        if old.free_symbols <= free and old.free_symbols.isdisjoint(bound)
    }
    renamed: dict[Basic, Basic] = {}
    for variable in bound:
        if any(variable in new.free_symbols for new in live.values()):
            renamed[variable] = fresh(
                variable, body, *bound, *live.values(), *renamed.values(), spare="j k l"
            )
    body = rename(body, renamed) if renamed else body
    return _substitute(body, live, evaluate), [renamed.get(each, each) for each in bound]


def _substitute_in_derivative(term: Deriv, values: dict[Basic, Basic], evaluate: bool) -> Basic:
    point = values.get(term.variable, term.variable)
    body, (variable,) = _under(term.body, [term.variable], values, evaluate)
    inner = Deriv(body, variable)
    if isinstance(point, Symbol | MatrixSymbol) and point not in inner.free_symbols:
        return rename(inner, {variable: point})
    return At(inner, variable, point)


def rename(term: Basic, names: Mapping[Basic, Basic]) -> Any:
    """Swap variables, bound or free, for ones that do not occur in the term."""
    if term in names:
        return names[term]
    parts = children(term)
    changed = [rename(part, names) for part in parts]
    if all(new is old for new, old in zip(changed, parts, strict=True)):
        return term
    return with_children(term, changed, evaluate=False) if _as_written(term) else with_children(term, changed)


def _as_written(term: Basic) -> bool:
    """Whether arithmetic was held back on this term, in which case renaming must not do it."""
    if not isinstance(term, Add | Mul) or is_matrix(term):
        return True
    return term.func(*term.args) != term


def instance(binder: Binder, value: Any) -> Any:
    """The body of a binder with its variable set to `value`."""
    return substitute(binder.body, {binder.variable: value})


def component(column: Basic, position: Any) -> Any:
    """The component of a vector at a position counted from 1."""
    if isinstance(column, Column):
        return instance(column, column.lower + position - 1)
    if isinstance(column, MatAdd):
        return Add(*(component(part, position) for part in column.args))
    if isinstance(column, MatMul) and len((split := column.as_coeff_matrices())[1]) == 1:
        return split[0] * component(split[1][0], position)
    if isinstance(column, MatrixBase) and strict_sympify(position).is_Integer:
        return column[position - 1]
    if column.shape[0] == 1 and column.shape[1] != 1:
        return component(Transpose(column).doit(deep=False), position)
    return MatrixElement(column, position - 1, 0)


def is_data_sum(term: Any) -> bool:
    """Whether `term` is a finite sum over the entries of a family or a vector, which has no plainer form."""
    is_finite = isinstance(term, SumOver) and not any(map(is_infinite, term.outer))
    entries = (each for each in subterms(term) if isinstance(each, Entry | MatrixElement))
    return is_finite and any(term.variable in each.free_symbols for each in entries)
