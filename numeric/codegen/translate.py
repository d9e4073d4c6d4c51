"""Bring a user's arguments and expression into the generator's own form.

Afterwards every variable is a real symbol with a safe name, subscripts count from 0, sums are our inert
binders with indices named by depth, and each array knows the lengths of its axes.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any

import sympy as sp
from sympy.codegen import cfunctions
from sympy.core.relational import Relational
from sympy.core.symbol import Str
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations import terms as ours
from derivations.terms import children, is_matrix, with_children
from derivations.terms.quantiles import OfLaw
from numeric.codegen.functions import of_law
from numeric.codegen.names import CompileError, Namer, python_name
from numeric.codegen.outlines import free_in, holds
from numeric.codegen.terms import Element, Infinity, MatrixFunction, Member, Variable, own_axes, size_solved

_BINDERS = {sp.Sum: ours.SumOver, sp.Product: ours.ProductOver}
_MATRIX_FUNCTIONS = {sp.exp: "expm", sp.log: "logm", sp.sin: "sinm", sp.cos: "cosm"}
_KEPT_ASSUMPTIONS = ("positive", "negative", "nonnegative", "nonpositive", "integer")
_UNWORKED = (sp.Integral, sp.Derivative, sp.Limit, sp.Subs, ours.Binder, ours.Call, ours.Deriv)
Ranges = Mapping[sp.Basic, tuple[Any, Any]]


class Translator:
    """Call it on each expression; then `variables()` describes the arguments."""

    def __init__(self, args: Sequence[Any], expressions: Sequence[sp.Basic], origin: int | None) -> None:
        self.namer = Namer()
        self._asked_origin = origin
        self.indexed: dict[sp.Symbol, Any] = {}  # the arrays that are SymPy's, and no terms of ours
        self._done: dict[sp.Basic, Any] = {}
        self.symbols = {arg: _real_symbol(self.namer(python_name(arg)), arg) for arg in args}
        self.arguments = list(self.symbols.values())
        self._arrays: set[sp.Symbol] = set()
        self._index_names: list[str] = []
        self._shapes: dict[sp.Symbol, tuple[Any, ...]] = {}
        self._declared: dict[sp.Symbol, tuple[Any, ...]] = {}
        self._reach: dict[tuple[sp.Symbol, int], list[tuple[Any, Any]]] = {}
        for arg in args:
            if isinstance(arg, sp.MatrixSymbol | sp.IndexedBase | ours.Family):
                self._declare(arg)
            elif isinstance(arg, sp.DeferredVector):
                self._declare(base := sp.IndexedBase(sp.Symbol(arg.name)))
                self._declare_entries(base, expressions)
        for expression in expressions:
            for base, subscripts, ranges, guarded in _subscripted(expression, {}, False, self.symbols):
                self._note(base, subscripts, ranges, guarded)

    def _declare_entries(self, base: sp.IndexedBase, expressions: Sequence[sp.Basic]) -> None:
        """Those of a `DeferredVector` are symbols with names such as x[0]."""
        for symbol in free_in(*expressions):
            if found := re.fullmatch(rf"{re.escape(base.name)}\[(\d+)\]", getattr(symbol, "name", "")):
                self._done[symbol] = Element(self._symbol(base), int(found[1]))

    def _symbol(self, variable: Any) -> sp.Symbol:
        """Arguments match by name too, so that assumptions on one copy of a symbol do no harm."""
        if variable not in self.symbols:
            name = getattr(variable, "name", None)
            alike = [
                symbol
                for known, symbol in self.symbols.items()
                if getattr(known, "name", "") == name and not (known.is_Dummy or variable.is_Dummy)
            ]
            self.symbols[variable] = (
                alike[0] if len(alike) == 1 else _real_symbol(self.namer(python_name(variable)), variable)
            )
        return self.symbols[variable]

    def _declare(self, base: Any) -> sp.Symbol:
        array = self._symbol(base)
        self._arrays.add(array)
        if isinstance(base, sp.IndexedBase):
            self.indexed[array] = base
        shape = base.member_shape if isinstance(base, ours.Family) else base.shape
        if shape is not None:
            (self._declared if isinstance(base, sp.IndexedBase) else self._shapes)[array] = tuple(
                map(self, shape)
            )
        return array

    def _note(self, base: Any, subscripts: Sequence[Any], ranges: Ranges, guarded: bool) -> None:
        array = self._declare(base)
        if (array, 0) in self._reach and sum(known is array for known, _ in self._reach) != len(subscripts):
            raise CompileError(f"{base} is used with different numbers of subscripts")
        for axis, subscript in enumerate(subscripts):
            reach = self._reach.setdefault((array, axis), [])
            # A branch may well be what keeps x[i - 1] in range, so it says nothing about the ends.
            if not (guarded and subscript.is_Add) and not subscript.has(sp.Indexed, ours.Entry):
                reach.append((_extreme(subscript, ranges, 0), _extreme(subscript, ranges, 1)))

    def _origin(self, array: sp.Symbol, axis: int) -> int:
        """A family counts from 1, unless it has a member 0, as a process that starts from x_0 has."""
        if array in self.indexed:
            return self._asked_origin or 0
        return 0 if self._reaches_zero(array, axis) else 1

    def _reaches_zero(self, array: sp.Symbol, axis: int) -> bool:
        return any(least == 0 for least, _ in self._reach.get((array, axis), ()))

    def open_ended(self) -> list[tuple[sp.Symbol, int]]:
        """The axes of SymPy's arrays along which a subscript runs to a size that is no argument."""
        return [
            (array, axis)
            for (array, axis), reach in self._reach.items()
            if array in self.indexed and free_in(*(self(most) for _, most in reach)) - set(self.arguments)
        ]

    def variables(self) -> list[Variable]:
        """The arguments. Any other symbol must be a length of one of them."""
        variables = [self._variable(array) for array in self.arguments]
        unknown = set(self.symbols.values()) - set(self.arguments)
        solved = {found[0] for v in variables for size in v.sizes if (found := size_solved(size, unknown))}
        if missing := sorted(
            {str(known) for known, symbol in self.symbols.items() if symbol in unknown - solved}
        ):
            raise CompileError(f"{', '.join(missing)} must be among the arguments")
        for array, axis in self.open_ended() if self._asked_origin is None else ():
            if not self._reaches_zero(array, axis):
                raise CompileError(
                    f"the subscripts of {self.indexed[array]} count from 0, but these never reach 0 and "
                    "their end is read from the array: pass origin=1 to count from 1, or origin=0 not to"
                )
        return variables

    def _variable(self, array: sp.Symbol) -> Variable:
        rank = sum(known is array for known, _ in self._reach)
        leading = self._declared.get(array) or tuple(self._length(array, axis) for axis in range(rank))
        shape = self._shapes.get(array, ())
        if not leading and not shape and array in self._arrays:
            leading = (None,)
        flat_axes = tuple(axis for axis, length in enumerate(shape, -2) if length == 1)
        return Variable(array, leading + own_axes(shape), flat_axes)

    def _length(self, array: sp.Symbol, axis: int) -> sp.Expr | None:
        """If a sum runs to an N that is no argument, the length is N, or as far as a subscript goes."""
        ends = [self(most) + 1 - self._origin(array, axis) for _, most in self._reach[array, axis]]
        unknown = set(self.symbols.values()) - set(self.arguments)
        solved = [found for end in ends if (found := size_solved(end, unknown))]
        if not solved:
            return None
        return solved[0][0] + max(0, *(offset for size, offset in solved if size == solved[0][0]))

    def __call__(self, term: Any, bound: Mapping[sp.Basic, sp.Expr] | None = None) -> Any:
        term = sp.sympify(term, strict=True)
        if bound:
            return bound[term] if term in bound else self._translated(term, bound)
        if (done := self._done.get(term)) is None:
            done = self._done[term] = self._translated(term, {})
        return done

    def _translated(self, term: Any, bound: Mapping[sp.Basic, sp.Expr]) -> Any:
        if isinstance(term, sp.Symbol) and term in self._done:
            return self._done[term]
        if isinstance(term, sp.MatrixSymbol):
            return Member(self._declare(term), *map(self, term.shape))
        if isinstance(term, sp.IndexedBase):
            raise CompileError(f"cannot compile {term}: an array needs subscripts")
        if isinstance(term, sp.Idx):
            return self(term.label, bound)
        if isinstance(term, sp.Symbol) or (term in self.symbols and not term.free_symbols & set(bound)):
            return self._symbol(term)
        if isinstance(term, sp.Indexed | ours.Entry):
            array = self._symbol(term.args[0])
            subscripts = [self(s, bound) - self._origin(array, axis) for axis, s in enumerate(term.indices)]
            if array in self.indexed and any(place.is_number and place.is_negative for place in term.indices):
                raise CompileError(f"cannot compile {term}: its subscript counts from the end")
            return (
                Member(array, *self._shapes[array], *subscripts)
                if is_matrix(term)
                else Element(array, *subscripts)
            )
        if (binder := _as_binder(term)) is not None:
            return self._binder(binder, bound)
        if (simpler := _spelled_out(term)) is not None:
            return self(simpler, bound)
        if isinstance(term, sp.FunctionMatrix):
            rows, columns = (self(length, bound) for length in term.shape)
            i, j = (self._index(len(bound) + n, nonnegative=True) for n in (0, 1))
            body = self(term.lamda.expr, {**bound, **dict(zip(term.lamda.variables, (i, j), strict=True))})
            return sp.FunctionMatrix(rows, columns, sp.Lambda((i, j), body))
        if isinstance(term, cfunctions.isinf | cfunctions.isnan):  # real symbols would decide these at once
            raise CompileError(f"cannot compile the condition {term}")
        if isinstance(term, _UNWORKED):
            raise CompileError(f"cannot compile {term}: it has to be worked out first")
        return _rebuilt(term, [self(part, bound) for part in children(term)])

    def _index(self, depth: int, nonnegative: bool) -> sp.Symbol:
        while len(self._index_names) <= depth:
            wishes = (f"{letter}{n or ''}" for n in count() for letter in "ijkm")
            self._index_names.append(
                self.namer(next(wish for wish in wishes if wish not in self.namer.taken))
            )
        return sp.Symbol(self._index_names[depth], integer=True, nonnegative=nonnegative or None)

    def _binder(self, term: ours.OverIndex, bound: Mapping[sp.Basic, sp.Expr]) -> Any:
        if ours.is_infinite(term.lower) or ours.is_infinite(term.upper):
            raise CompileError(f"cannot compile {ours.to_sympy(term)}: it has infinitely many terms")
        lower, upper = self(term.lower, bound), self(term.upper, bound)
        if any(limit.is_number and not (limit % 1).is_zero for limit in (lower, upper)):
            raise CompileError(f"cannot compile {ours.to_sympy(term)}: its limits are not whole numbers")
        shift = 1 if lower.is_Integer and lower > 0 else 0
        index = self._index(len(bound), nonnegative=bool((lower - shift).is_nonnegative))
        # The key that is no symbol keeps the depth growing when an inner sum reuses a name.
        inner = {**bound, Str(index.name): index} if term.variable in bound else dict(bound)
        body = self(term.body, {**inner, term.variable: index + shift})
        return term.head(body, index, lower - shift, upper - shift)


def _real_symbol(name: str, like: Any) -> sp.Symbol:
    scalar = isinstance(like, sp.Symbol | sp.IndexedBase)
    kept = {fact: True for fact in _KEPT_ASSUMPTIONS if scalar and getattr(like, f"is_{fact}")}
    return sp.Symbol(name, real=True, **kept)


def _as_binder(term: Any) -> Any:
    """A finite sum, product or the like as one of our binders, and anything else as None."""
    if isinstance(term, ours.OverIndex):
        return term
    if type(term) not in _BINDERS:
        return None
    body = term.function
    for variable, lower, upper in term.limits:
        body = _BINDERS[type(term)](body, variable, lower, upper)
    return body


def _subscripted(term: Any, ranges: Ranges, guarded: bool, arguments: Mapping[Any, Any]) -> Iterator[Any]:
    """Each use of an array, with the ranges of the indices around it and whether it stands in a branch."""
    if not holds(term, sp.Indexed, ours.Entry) or (term in arguments and not term.free_symbols & set(ranges)):
        return
    parts = children(term)
    if isinstance(term, sp.Indexed | ours.Entry):
        yield term.args[0], term.indices, ranges, guarded
        parts = term.indices
    elif (binder := _as_binder(term)) is not None:
        limits = _extreme(binder.lower, ranges, 0), _extreme(binder.upper, ranges, 1)
        yield from _subscripted(binder.body, {**ranges, binder.variable: limits}, guarded, arguments)
        parts = binder.outer
    elif isinstance(term, sp.FunctionMatrix):
        ranges = {
            **ranges,
            **{v: (sp.S.Zero, n - 1) for v, n in zip(term.lamda.variables, term.shape, strict=True)},
        }
    for part in parts:
        yield from _subscripted(part, ranges, guarded or isinstance(term, sp.Piecewise), arguments)


def _extreme(subscript: sp.Expr, ranges: Ranges, side: int) -> sp.Expr:
    """The least (side 0) or greatest (side 1) value of a subscript that is linear in the indices."""
    falling = {index: bool(subscript.coeff(index).is_negative) for index in ranges}
    return subscript.xreplace({index: limits[side ^ falling[index]] for index, limits in ranges.items()})


def _spelled_out(term: Any) -> Any:
    """The same value in terms that the generator knows, or None if the term needs no such help."""
    if isinstance(term, sp.Derivative) and not term.has(sp.MatrixExpr, sp.Indexed):
        # SymPy's derivatives by matrices and by entries can be silently wrong, so those are refused.
        return None if (done := term.doit(deep=False)).has(sp.Derivative) else done
    if isinstance(term, ours.At):
        return ours.instance(term, term.value)
    if isinstance(term, sp.UnevaluatedExpr):
        return term.args[0]
    if isinstance(term, OfLaw):
        return of_law(term)
    if isinstance(term, ours.NormalCdf):
        return sp.erfc(-term.args[0] / sp.sqrt(2)) / 2
    if isinstance(term, ours.Norm) and term.order in (1, 2) and term.body.shape[1] == 1:
        k = sp.Dummy("k", integer=True)
        entry = ours.component(term.body, k)
        size = abs(entry) if term.order == 1 else entry**2
        return ours.SumOver(size, k, 1, term.body.shape[0]) ** (1 / term.order)
    if isinstance(term, ElementwiseApplyFunction):
        i, j = sp.symbols("i j", cls=sp.Dummy, integer=True)
        return sp.FunctionMatrix(
            *term.shape, sp.Lambda((i, j), term.function(MatrixElement(term.expr, i, j)))
        )
    return None


def _rebuilt(term: Any, parts: list[Any]) -> Any:
    if not parts:
        return term
    if isinstance(term, sp.exp) and not is_matrix(parts[0]) and not holds(parts[0], sp.log):
        return sp.exp(parts[0], evaluate=False)  # which SymPy is slow to find that it cannot simplify
    if isinstance(term, sp.Function | sp.Add | sp.Mul | sp.Pow | Relational) and not is_matrix(term):
        parts = [sp.Trace(part) if is_matrix(part) and part.shape == (1, 1) else part for part in parts]
        if term.func in _MATRIX_FUNCTIONS and is_matrix(parts[0]):
            return MatrixFunction(parts[0], Str(_MATRIX_FUNCTIONS[term.func]))
        if isinstance(term, sp.Add | sp.Mul) and any(map(is_matrix, parts)):
            return (sp.MatAdd if term.is_Add else sp.MatMul)(*parts)
    if isinstance(term, Relational):
        parts = [Infinity(sp.sign(part)) if ours.is_infinite(part) else part for part in parts]
    if isinstance(term, sp.MatrixSlice):
        return sp.MatrixSlice(parts[0], *map(tuple, parts[1:]))
    if isinstance(term, sp.Piecewise):  # SymPy takes a comparison that it was not let decide for false
        return sp.Piecewise(*parts, evaluate=False)
    # A requirement such as sigma > 0 must survive the assumption that it holds.
    return with_children(
        term, parts, evaluate=not isinstance(term, Relational) or all(x.is_Number for x in parts)
    )
