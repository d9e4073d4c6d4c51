"""What all targets share: the statements of a function, over SymPy's printer for the arithmetic.

A sum is computed for all values of its index at once, along an axis of its own, where the target can do
that. Otherwise its body becomes a local function of the index.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import sympy as sp
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean, BooleanAtom
from sympy.matrices.expressions.matexpr import MatrixElement
from sympy.printing.codeprinter import CodePrinter
from sympy.printing.precedence import PRECEDENCE

from derivations import terms as t
from numeric.codegen import functions
from numeric.codegen.module import Function, leaves
from numeric.codegen.names import CompileError, Namer
from numeric.codegen.terms import Element, Finite, Member, Pivot, Provided, UnlessMissing, size_solved
from numeric.codegen.translate import Translator
from numeric.exports.stable import Named, Stabiliser, named

_REDUCTIONS = {t.SumOver: "sum", t.ProductOver: "prod", t.MaxOver: "max", t.MinOver: "min"}
_MATRIX_FAULTS = {
    "covariances": ("not_definite", "symmetric and positive definite"),
    "semidefinite": ("not_semidefinite", "symmetric and positive semidefinite"),
    "invertible": ("singular", "invertible, and it is singular to working precision"),
}
_LONGEST_REPEATED = 12  # characters of a part that is written out again, and not named


@dataclass(frozen=True)
class Place:
    """Where a term is being printed."""

    axes: tuple[sp.Symbol, ...] = ()  # the indices that run along an axis each
    guard: tuple[str, int] | None = None  # the name of the test that selects this branch, and its axes
    whole: bool = False  # a subscript, a limit or a size is wanted, so integers stay integers
    known: dict[Any, str] = field(default_factory=dict)


class Writer(CodePrinter):
    """A target adds a printer of SymPy's, its spellings, and how it writes what has no spelling."""

    TITLE: ClassVar[str]
    SPELLINGS: ClassVar[Mapping[str, str]]  # templates for `str.format`, whose values need no brackets
    HELPERS: ClassVar[Mapping[str, str]]  # definitions that a module has if it uses them
    RESERVED: ClassVar[Sequence[str]]

    def __init__(self, function: Function) -> None:
        super().__init__()
        self.function, self.lines, self.place = function, list[str](), Place()
        facts, support = [fact for fact, _ in function.requirements], function.support or ()
        values = [sp.sympify(leaf, strict=True) for leaf in leaves(function.result)]
        matrices = [matrix for kind in _MATRIX_FAULTS for matrix in getattr(function, kind)]
        translate = Translator(function.args, [*values, *facts, *support, *matrices], function.origin)
        self.facts, self.support = list(map(translate, facts)), list(map(translate, support))
        self.matrices = {matrix: translate(matrix) for matrix in matrices}
        self.values = list(map(Stabiliser([*self.facts, *self.support[:1]]), map(translate, values)))
        self.variables = {variable.symbol: variable for variable in translate.variables()}
        self.namer = Namer(self.RESERVED)
        self.names = {symbol: self.namer(symbol.name) for symbol in self.variables}
        self._ranges: dict[sp.Symbol, tuple[Any, Any]] = {}
        self._uses = Counter(part for value in self.values for part in t.subterms(value))

    # What a target defines.

    def module(self) -> str:
        raise NotImplementedError

    def spread(self, code: str, axes: int, is_matrix: bool = False) -> str:
        """A value that does not vary with these many indices, made ready to meet values that do."""
        raise NotImplementedError

    def along(self, index: str, position: int, axes: int) -> str:
        raise NotImplementedError

    def element(self, array: str, places: Sequence[str], own: int = 0) -> str:
        """An entry, or with `own` more axes a member, by subscripts from 0."""
        raise NotImplementedError

    def local_function(self, name: str, index: str, lines: Sequence[str], value: str) -> list[str]:
        raise NotImplementedError

    def can_run_along(self, index: sp.Symbol, parts: Sequence[Any]) -> bool:
        """Whether an index can have an axis, given the parts of the body that mention it."""
        raise NotImplementedError

    # Statements.

    def spell(self, name: str, *codes: Any) -> str:
        if name not in self.SPELLINGS:
            raise CompileError(f"cannot export {name}: {self.TITLE} has no such function")
        return self.SPELLINGS[name].format(*codes)

    def name(self, symbol: sp.Symbol) -> str:
        return self.names.get(symbol) or self.names.setdefault(symbol, self.namer(symbol.name))

    def assigned(self, wish: str, code: str) -> str:
        if code.isidentifier():
            return code
        self.lines.append(self.spell("assign", name := self.namer(wish), code))
        return name

    @contextmanager
    def _at(self, **changes: Any) -> Iterator[None]:
        outer, self.place = self.place, replace(self.place, **changes)
        yield
        self.place = outer

    def body(self) -> list[str]:
        """Write the function's statements, and give the code of each result."""
        self._read_arguments()
        for fact, (_, message) in zip(self.facts, self.function.requirements, strict=True):
            self._refuse(self.test(fact, holds=False), message)
        for kind, (fault, wanted) in _MATRIX_FAULTS.items():
            for matrix, name in getattr(self.function, kind).items():
                code = self.spell(fault, self._shared(self.matrices[matrix]))
                self._refuse(code, f"{name} must be {wanted}")
        if self.support:
            outside = self.assigned("outside", self.test(self.support[0], holds=False))
            return [self._choice(outside, self.support[1], value) for value in self.values]
        return [self._result(value) for value in self.values]

    def _result(self, value: Any) -> str:
        flat = [axis for axis, length in enumerate(t.shape_of(value) or (), -2) if length == 1]
        return self.spell("flat", self._print(value), tuple(flat)) if flat else self._print(value)

    def _refuse(self, fault: str, message: str) -> None:
        self.lines.append(self.spell("refuse", fault, self.text(message)))

    def text(self, words: str) -> str:
        return repr(words)

    def _read_arguments(self) -> None:
        checks, sizes = [], [size for v in self.variables.values() for size in v.sizes if size is not None]
        unknown = sp.Tuple(*sizes).free_symbols - set(self.variables)
        for symbol, variable in self.variables.items():
            name, rank = self.name(symbol), len(variable.sizes)
            read = self.spell("array", name, self.text(name), rank, variable.flat_axes) if rank else None
            self.lines.append(self.spell("assign", name, read or self.spell("argument", name)))
            for axis, size in enumerate(variable.sizes):
                if found := size_solved(size, unknown):
                    unknown.remove(found[0])
                    length = self._length(symbol, axis) + f" - {found[1]}" * bool(found[1])
                    self.lines.append(self.spell("assign", self.name(found[0]), length))
                elif size is not None:
                    checks.append((symbol, axis, size))
        for symbol, axis, size in checks:
            message = self.text(f"axis {axis + 1} of {symbol} must have length {size}")
            self.lines.append(self.spell("fit", self._length(symbol, axis), self.whole(size), message))

    def _length(self, array: sp.Symbol, axis: int) -> str:
        return self.spell("length", self.name(array), axis - len(self.variables[array].sizes), axis + 1)

    # Conditions.

    def test(self, fact: Any, holds: bool = True) -> str:
        """Code that is true where the fact holds, or else where it fails. With a NaN it does neither."""
        if isinstance(fact, sp.And | sp.Or | sp.Tuple):
            joint = " & " if isinstance(fact, sp.Or) != holds else " | "
            parts = [self.test(part, holds) for part in fact.args]
            return joint.join(f"({part})" for part in parts) if len(parts) > 1 else parts[0]
        if isinstance(fact, sp.Not | UnlessMissing):
            return self.test(fact.args[0], holds != isinstance(fact, sp.Not))
        if isinstance(fact, Provided):
            return f"({self.test(fact.args[0], False)}) & ({self.test(fact.args[1])})"
        if isinstance(fact, t.Each):
            if not fact.body.has(fact.variable):
                return self.test(fact.body, holds)
            return self._over("all" if holds else "any", fact, lambda: self.test(fact.body, holds))
        if isinstance(fact, t.Whole):
            value = self._shared(fact.subject)
            return f"{self.spell('floor', value)} {'==' if holds else '<'} {value}"
        if isinstance(fact, Finite):
            return f"{self._print(abs(fact.subject))} {'<' if holds else '=='} {self.spell('inf')}"
        if isinstance(fact, BooleanAtom):
            return f"{self._argument(sp.S.One)} == {int(bool(fact) == holds)}"
        if isinstance(fact, Relational):
            sign = fact.rel_op if holds else _OPPOSITE[fact.rel_op]
            return f"{self._print(fact.lhs)} {sign} {self._print(fact.rhs)}"
        raise CompileError(f"cannot export the condition {fact}")

    def _choice(self, test: str, yes: Any, no: Any) -> str:
        codes, axes = [], len(self.place.axes)
        for taken, value in ((test, yes), (self.spell("not", test), no)):
            guard = (taken, axes)
            if self.place.guard:
                guard = (f"{self._guard()} & {taken}", axes)
            with self._at(guard=guard, known={}):
                codes.append(self._argument(value))
        if t.is_matrix(yes) or t.is_matrix(no):
            test = self.spell("scale", test)
        return self.spell("where", test, *codes)

    def _guard(self) -> str:
        assert self.place.guard
        test, axes = self.place.guard
        return (
            self.spread(test if test.isidentifier() else f"({test})", more)
            if (more := len(self.place.axes) - axes)
            else test
        )

    def _input(self, code: str) -> str:
        """Where a branch is not taken it may be NaN, which must not reach the derivative of its inputs."""
        if not self.place.guard or "live" not in self.SPELLINGS:
            return code
        key = (code, self.place.axes)
        if key not in self.place.known:
            wish = code if code.isidentifier() else "part"
            self.place.known[key] = self.assigned(wish, self.spell("live", self._guard(), code))
        return self.place.known[key]

    # Terms.

    def whole(self, term: Any) -> str:
        is_data = bool(sp.S(term).free_symbols & set(self.variables))
        with self._at(whole=not is_data, guard=None, known={}):
            return self.spell("integer", self._print(term)) if is_data else self._print(sp.S(term))

    def _argument(self, term: Any) -> str:
        code = self._print(term)
        return self.spell("constant", code) if term.is_number else code

    def _shared(self, term: Any, wish: str = "part") -> str:
        key = (term, self.place.axes)
        self.place.known[key] = self.assigned(wish, self._print(term))
        return self.place.known[key]

    def _print(self, term: Any, **settings: Any) -> str:
        if not isinstance(term, sp.Basic):
            return str(term)
        key, axes = (term, self.place.axes), self.place.axes
        if key in self.place.known and not self.place.whole:
            return self.place.known[key]
        if axes and _has_own_axes(term) and term.free_symbols.isdisjoint(axes):
            guard = self.place.guard
            with self._at(axes=(), guard=guard if guard and not guard[1] else None):
                return self.spread(self._shared(term), len(axes), t.is_matrix(term))
        code = self._matrix(term) if t.is_matrix(term) else self._scalar(term)
        is_repeated = self._uses[term] > 1 and len(code) > _LONGEST_REPEATED and not term.is_number
        if (is_repeated or code.isidentifier()) and not self.place.whole:
            code = self.place.known[key] = self.assigned("part", code)
        return code

    def _scalar(self, term: Any) -> str:
        if isinstance(term, sp.Symbol):
            return self._symbol(term)
        if term.is_Atom and not isinstance(term, Boolean):
            return self._number(term)
        if isinstance(term, sp.Add | sp.Mul):
            return str(super()._print(term))
        if isinstance(term, sp.Pow):
            return self._power(term.base, term.exp)
        if isinstance(term, sp.Piecewise):
            return self._cases(term)
        if isinstance(term, Boolean):
            return self._choice(self.assigned("test", self.test(term)), sp.S.One, sp.S.Zero)
        if isinstance(term, Element | MatrixElement):
            return self._input(self._entry(term))
        if isinstance(term, Pivot):
            total = term.args[0]
            return f"({self._print(total / (total.upper - total.lower + 1))})"
        if isinstance(term, t.OrderStatistic):
            return self.spell("ranked", self._print(term.sample), self.whole(term.rank - 1))
        if isinstance(term, t.OverIndex) and (kind := _kind_of(term)):
            return self._over(kind, term, lambda: self._print(term.body))
        return self._function(term)

    def _symbol(self, symbol: sp.Symbol) -> str:
        name, axes = self.name(symbol), self.place.axes
        if symbol in self.variables:
            return self._input(self.spread(name, len(axes)))
        code = self.along(name, axes.index(symbol), len(axes)) if symbol in axes else name
        return code if self.place.whole else self.spell("real" if symbol in axes else "constant", code)

    def _number(self, value: Any) -> str:
        if value in (sp.oo, -sp.oo, sp.nan, sp.pi):
            return "-" * (value == -sp.oo) + self.spell({sp.nan: "nan", sp.pi: "pi"}.get(value, "inf"))
        if not value.is_real:
            raise CompileError(f"cannot export {value}: it is not a real number")
        if value.is_Rational and max(abs(value.p), value.q) < 2**31:
            return str(value)
        return repr(float(value))

    def _power(self, base: sp.Expr, exponent: sp.Expr) -> str:
        if exponent == sp.S.Half:
            return self.spell("sqrt", self._argument(base))
        if exponent.is_Number and exponent < 0:
            return f"(1/{self.parenthesize(base**-exponent, PRECEDENCE['Mul'])})"
        return self.spell("power", *(self.parenthesize(part, PRECEDENCE["Pow"]) for part in (base, exponent)))

    def _cases(self, term: sp.Piecewise) -> str:
        (value, test), *rest = term.args
        if test is sp.true:
            return f"({self._argument(value)})"
        otherwise = sp.Piecewise(*rest) if rest else sp.nan
        return self._choice(self.assigned("test", self.test(test)), value, otherwise)

    def _function(self, term: Any) -> str:
        name, args = type(term).__name__, term.args
        if isinstance(term, Named):
            name, args = args[0].name, args[1:]
        elif isinstance(term, sp.polygamma) and args[0].is_Integer:
            return self.spell("polygamma", args[0], self._argument(args[1]))
        elif isinstance(term, t.Norm):
            return self.spell("norm", self._print(term.body), self._print(term.order))
        elif name not in self.SPELLINGS:
            if (spelled := functions.spelled_out(term)) is not None:
                return f"({self._print(spelled)})"
            name, args, _ = functions.call_of(term) or (name, args, "")
        if name == "erf_difference":
            return f"({self._print(_difference_of_tails(*args))})"
        code = self.spell(name, *map(self._argument, args))
        return self._input(code) if any(map(t.is_matrix, args)) else code

    def _entry(self, term: Any) -> str:
        if isinstance(term, Element):
            return self._member(term.array, term.subscripts)
        parent, places = term.parent, term.args[1:]
        if isinstance(parent, Member):
            own = [place for place, length in zip(places, parent.shape, strict=True) if length != 1]
            return self._member(parent.array, [*parent.subscripts, *own])
        with self._at(axes=(), guard=None):
            matrix = self._shared(parent)
        lengths = map(self.whole, parent.shape)
        return self.element(matrix, list(map(self._subscript, places, parent.shape, lengths)))

    def _member(self, array: sp.Symbol, places: Sequence[Any]) -> str:
        sizes = self.variables[array].sizes
        codes = [self._subscript(x, sizes[k], self._length(array, k)) for k, x in enumerate(places)]
        return self.element(self.name(array), codes, len(sizes) - len(codes)) if codes else self.name(array)

    def _subscript(self, place: Any, size: Any, length: str) -> str:
        if size is not None and self._ranges.get(place) == (0, size - 1):
            return self.whole(place)
        return self.spell("clipped" if self.place.guard else "checked", self.whole(place), length)

    def _over(self, kind: str, term: Any, body: Callable[[], str]) -> str:
        """The reduction `kind` of a body, over the index and the limits of a binder."""
        index, axes = term.variable, self.place.axes
        with self._at(axes=()):
            values = self.spell("range", self.whole(term.lower), self.whole(term.upper + 1))
        outer, self._ranges = self._ranges, {**self._ranges, index: (term.lower, term.upper)}
        varying = [part for part in t.subterms(term.body) if index in part.free_symbols]
        known = {key: code for key, code in self.place.known.items() if index not in _symbols(key)}
        if self.can_run_along(index, varying):
            line, start = (self.spell("assign", self.name(index), each) for each in (values, ""))
            if line != next((each for each in reversed(self.lines) if each.startswith(start)), ""):
                self.lines.append(line)
            with self._at(axes=(*axes, index), known=known):
                zeros = "0*" + self._symbol(index)  # a constant body has as many terms as any other
                zeros = self.spell("scale", f"({zeros})") if t.is_matrix(term.body) else zeros
                code = self.spell(kind, body() if varying else f"{body()} + {zeros}")
        else:
            for part in _constant_sums(term.body, set(self._ranges) - set(outer) | {index}):
                known[part, axes] = self._shared(part)
            lines, self.lines = self.lines, []
            with self._at(known=known):
                value = body()
            name = self.namer("term")
            self.lines = [*lines, *self.local_function(name, self.name(index), self.lines, value)]
            code = self.spell(f"{kind} of", name, values)
        self._ranges = outer
        return self.assigned(_WISHES.get(kind, "terms"), code)  # the index may be used again

    def _matrix(self, term: Any) -> str:
        if isinstance(term, Member):
            code = self._member(term.array, term.subscripts)
            flat = tuple(axis for axis, length in enumerate(term.shape, -2) if length == 1)
            return self.spell("unflat", code, flat, self.whole(term.rows)) if flat else code
        if isinstance(term, sp.MatMul):
            return self._product(term)
        if isinstance(term, sp.MatAdd | sp.HadamardProduct):
            return f"({(' + ' if isinstance(term, sp.MatAdd) else '*').join(map(self._print, term.args))})"
        if isinstance(term, sp.Transpose | sp.Inverse):
            return self.spell(type(term).__name__, self._print(term.arg))
        if isinstance(term, sp.MatPow):
            return self.spell("MatPow", self._print(term.base), self.whole(term.exp))
        if isinstance(term, sp.Identity | sp.ZeroMatrix | sp.OneMatrix):
            return self.spell(type(term).__name__, *map(self.whole, term.shape))
        if isinstance(term, sp.MatrixBase):
            return self.spell("matrix", ", ".join(map(self._argument, term)), *term.shape)
        if isinstance(term, sp.BlockMatrix):
            rows = (self.spell("beside", ", ".join(map(self._print, row))) for row in term.blocks.tolist())
            return self.spell("above", ", ".join(rows))
        if isinstance(term, t.Column):
            return self.spell("unflat", self._print(t.Each(*term.args)), (-1,), self.whole(term.shape[0]))
        if isinstance(term, sp.FunctionMatrix):
            (i, j), (rows, columns) = term.lamda.variables, term.shape
            table = t.Each(t.Each(term.lamda.expr, j, 0, columns - 1), i, 0, rows - 1)
            return self.spell("table", self._print(table), self.whole(rows))
        if isinstance(term, t.SumOver):
            return self._over("matrix_sum", term, lambda: self._print(term.body))
        raise CompileError(f"cannot export {term}: {type(term).__name__} has no form in {self.TITLE}")

    def _product(self, term: sp.MatMul) -> str:
        """From the right, where a vector usually is, and with a solve for each inverse."""
        coefficient, (*others, last) = term.as_coeff_matrices()
        with self._at(guard=None):
            code = self._print(last)
            for factor in reversed(others):
                is_inverse = isinstance(factor, sp.Inverse)
                left = self._print(factor.arg if is_inverse else factor)
                code = self.spell("solve" if is_inverse else "matmul", left, code)
            if coefficient == 1:
                return code
            scale = f"({self._print(coefficient)})"
            return f"({scale if coefficient.is_number else self.spell('scale', scale)}*{code})"


_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_UNITS = (t.Binder, t.OrderStatistic, t.Norm, Element, MatrixElement, sp.Trace, sp.Determinant)
_WISHES = {"sum": "total", "matrix_sum": "total", "prod": "product", "any": "some", "all": "every"}


def _has_own_axes(term: Any) -> bool:
    """Whether computing it takes subscripts or axes, which are simplest outside any sum."""
    if isinstance(term, Named):
        return isinstance(term.args[-1], t.Each)
    return t.is_matrix(term) or isinstance(term, _UNITS) and not isinstance(term, t.Each)


def _kind_of(term: Any) -> str | None:
    kinds = (kind for binder, kind in _REDUCTIONS.items() if isinstance(term, binder))
    return "list" if isinstance(term, t.Each) else next(kinds, None)


def _symbols(key: Any) -> set[sp.Basic]:
    """What a remembered value depends on."""
    return {*getattr(key[0], "free_symbols", ()), *key[1]}


def _constant_sums(term: Any, indices: set[sp.Symbol]) -> Iterator[Any]:
    """The sums in a loop's body that need computing only once."""
    if isinstance(term, t.SumOver | t.ProductOver) and term.free_symbols.isdisjoint(indices):
        yield term
    elif not isinstance(term, t.Binder):
        for part in t.children(term):
            yield from _constant_sums(part, indices)


def _difference_of_tails(a: sp.Expr, b: sp.Expr) -> sp.Expr:
    """erf(a) - erf(b), from the side on which the tails are small."""
    left, right = named("erfc", -a) - named("erfc", -b), named("erfc", b) - named("erfc", a)
    return sp.Piecewise((left, a + b < 0), (right, True))


def used_helpers(helpers: Mapping[str, str], statements: Sequence[str]) -> list[str]:
    """The definitions that the statements call, and those that these call."""
    code, used = "\n".join(statements), dict[str, str]()
    while new := {name: each for name, each in helpers.items() if name not in used and name in code}:
        used |= new
        code += "".join(new.values())
    return list(used.values())
