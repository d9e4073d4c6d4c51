"""Print one scalar expression or condition as Python over `numeric.runtime.vocabulary`."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cmp_to_key
from typing import Any, NamedTuple

import sympy as sp
from sympy.core.relational import Relational
from sympy.functions.elementary.hyperbolic import HyperbolicFunction
from sympy.functions.elementary.trigonometric import InverseTrigonometricFunction, TrigonometricFunction
from sympy.logic.boolalg import Boolean, BooleanAtom

from derivations.terms import Binder, Each, ProductOver, SumOver, Whole, children, is_matrix, to_sympy
from numeric.codegen import functions
from numeric.codegen.names import CompileError, Namer
from numeric.codegen.outlines import free_in, holds, outline
from numeric.codegen.stable import without_cancellation
from numeric.codegen.terms import (
    Element,
    Finite,
    Infinity,
    Log1p,
    Pivot,
    Provided,
    RoughSum,
    UnlessMissing,
    Variable,
    size_solved,
)
from numeric.runtime import vocabulary

KERNEL_NAMES = frozenset([*vars(vocabulary), "abs", *functions.FOREIGN_NAMES])
_COMPARISON, _SUM, _PRODUCT, _POWER, _ATOM = range(5)
_LOOPS = {SumOver: "total", RoughSum: "rough_total", ProductOver: "product", Each: "every"}
_SMOOTH = (
    sp.exp,
    sp.log,
    sp.erf,
    sp.erfc,
    TrigonometricFunction,
    InverseTrigonometricFunction,
    HyperbolicFunction,
)
_LONGEST_POWER = 64  # by repeated squaring; a higher one goes through logarithms
_LONGEST_INLINE = 70  # characters
_LONGEST_CHAIN = 8  # terms


class Code(NamedTuple):
    text: str
    precedence: int = _ATOM

    def within(self, precedence: int) -> str:
        return self.text if self.precedence >= precedence else f"({self.text})"


def axis_keys(variable: Variable) -> list[Any]:
    """Axes with the same key must have the same length."""
    return [(variable.symbol, axis) if size is None else size for axis, size in enumerate(variable.sizes)]


def call(function: str, *args: Code) -> Code:
    return Code(f"{function}({', '.join(arg.text for arg in args)})")


class Printer:
    def __init__(
        self, inputs: Sequence[Variable], indices: Sequence[sp.Symbol], results: Sequence[Any]
    ) -> None:
        self.inputs = inputs
        self.lines: list[str] = []
        self.declarations: set[str] = set()
        self.namer = Namer(KERNEL_NAMES)
        self._names: dict[sp.Basic, str] = {}
        self._printed: dict[tuple[sp.Basic, bool], Code] = {}
        self._open: list[sp.Symbol] = []  # the indices of the loops being printed
        self._guarded = False
        self._standardised: list[tuple[sp.Expr, sp.Expr]] = []  # each a and b of which (a / b)² is printed
        # Earlier arguments and inner indices vary fastest, so they come last and the rest is hoisted.
        self._pace = {
            symbol: n for n, symbol in enumerate([*(v.symbol for v in reversed(inputs)), *indices], 1)
        }
        for symbol in reversed(self._pace):
            self.name(symbol)
        self._uses: Counter[sp.Basic] = Counter()
        self._multiples: Counter[sp.Basic] = Counter()  # of each product, by different numbers
        self._count(results)

    def _count(self, terms: Iterable[sp.Basic]) -> None:
        for term in terms:
            self._uses[term] += 1
            if (exponent := _exponent(term)).is_negative and exponent != -1:  # it is printed as a divisor
                self._count([term.base**-exponent])
            if self._uses[term] == 1:
                if isinstance(term, sp.Mul) and len(term.args) > 2 and term.args[0].is_Number:
                    self._multiples[term.as_coeff_Mul()[1]] += 1
                self._count(children(term))

    def name(self, symbol: sp.Basic) -> str:
        if symbol not in self._names:
            self._names[symbol] = self.namer(symbol.name)
        return self._names[symbol]

    def named(self, wish: str, code: Code) -> Code:
        if code.text.isidentifier():
            return code
        self.lines.append(f"{(name := self.namer(wish))} = {code.text}")
        return Code(name)

    def read_sizes(self, terms: Sequence[sp.Basic]) -> dict[Any, str]:
        """Define the sizes that the terms use, check the others, and name every axis."""
        first: dict[Any, str] = {}
        for variable in self.inputs:
            for axis, key in enumerate(axis_keys(variable)):
                reading = f"{self.name(variable.symbol)}.size({axis or ''})"
                first.setdefault(key, reading)
        sizes = [size for size in first if isinstance(size, sp.Basic)]
        used = free_in(*terms, *(size for size in sizes if not size.is_Symbol))
        unknown = sp.Tuple(*sizes).free_symbols - set(self._pace)
        unchecked = []
        for size in sorted(sizes, key=lambda size: not size.is_Symbol):
            if found := size_solved(size, unknown):
                symbol, offset = found
                unknown.remove(symbol)
                if symbol in used:
                    self.lines.append(
                        f"{self.name(symbol)} = {first[size]}{f' - {offset}' if offset else ''}"
                    )
            else:
                unchecked.append(size)
        for size in unchecked:
            message = f"{first[size].partition('.')[0]} must have length {size}"
            self.lines.append(f"require(equal({first[size]}, {self.code(size).text}), {message!r})")
        axis_namer = Namer()
        return {size: axis_namer(size.name if isinstance(size, sp.Symbol) else "n") for size in first}

    def code(self, term: Any) -> Code:
        shareable = not term.is_Atom and outline(term).free.isdisjoint(self._open)
        key = (term, self._guarded and holds(term, Element))
        if shareable and key in self._printed:
            return self._printed[key]
        code = self._number(term)
        if shareable:
            if isinstance(term, SumOver | ProductOver | Pivot):
                code = self.named(
                    {SumOver: "summed", RoughSum: "mass", ProductOver: "multiplied", Pivot: "centre"}[
                        type(term)
                    ],
                    code,
                )
            elif self._deserves_a_name(term, len(code.text)):
                code = self.named("t", code)
            self._printed[key] = code
        return code

    def _deserves_a_name(self, term: sp.Basic, length: int) -> bool:
        if self._uses[term] > 1:
            return length > 12 or self._uses[term] > 4
        return length > _LONGEST_INLINE and not isinstance(term, sp.Add | sp.Mul)

    def _number(self, term: Any) -> Code:
        if is_matrix(term):
            raise CompileError(f"cannot compile {term}: a matrix stands where a number is needed")
        if isinstance(term, sp.Symbol):
            return Code(self.name(term))
        if isinstance(term, Boolean):
            return call("where", self.condition(term), Code("1"), Code("0"))
        if term.is_Atom:
            return _constant(term)
        if isinstance(term, Element):
            subscripts = ", ".join(self.code(subscript).text for subscript in term.subscripts)
            return Code(
                self.name(term.array) + (f".get({subscripts})" if self._guarded else f"[{subscripts}]")
            )
        if isinstance(term, Infinity):
            return _constant(sp.oo * term.args[0])
        if isinstance(term, Pivot):
            return self._loop("pivot", term.args[0])
        if type(term) in _LOOPS:
            return self._loop(_LOOPS[type(term)], term)
        if isinstance(term, sp.Piecewise):
            return self._branches(term.args)
        if (simpler := without_cancellation(term)) is not term:
            return self.code(simpler)
        if isinstance(term, sp.Add):
            return self._sum(term)
        coefficient, rest = term.as_coeff_Mul() if isinstance(term, sp.Mul) else (1, term)
        if coefficient not in (1, -1) and self._multiples[rest] > 2:
            self._uses[rest] += self._multiples[rest]
            return Code(f"{self.code(coefficient).text} * {self.code(rest).within(_POWER)}", _PRODUCT)
        if isinstance(term, sp.Mul) or (isinstance(term, sp.Pow) and term.exp.is_Number and term.exp < 0):
            return self._product(sp.Mul.make_args(term))
        if isinstance(term, sp.Pow):
            return self._power(term.base, term.exp)
        return self._function(term)

    def _function(self, term: Any) -> Code:
        if (spelled := functions.spelled_out(term)) is not None:
            return self.code(spelled)
        if (found := functions.call_of(term)) is None:
            raise CompileError(f"cannot compile {to_sympy(term)}: {type(term).__name__} has no numeric form")
        name, args, declaration = found
        if declaration:
            self.declarations.add(declaration)
        codes = [self.code(arg) for arg in args]
        if name == "abs" and args[0].is_number:
            codes = [call("number", *codes)]
        return call(name, *codes)

    def _loop(self, function: str, term: Binder) -> Code:
        start, stop = self.code(term.lower), self.code(term.upper + 1)
        self._open.append(term.variable)
        body = self.condition(term.body) if function == "every" else self.code(term.body)
        self._open.pop()
        return call(function, start, stop, Code(f"lambda {self.name(term.variable)}: {body.text}"))

    def _branches(self, pairs: Sequence[Any]) -> Code:
        outside, cases = self._guarded, []
        for value, condition in pairs:
            cases += [] if condition is sp.true else [self.condition(condition)]
            self._guarded = True
            cases.append(self.code(value))
            if condition is sp.true:
                break
        self._guarded = outside
        return call("where", *cases, *[Code("nan")] * (len(cases) % 2 == 0))

    def _order(self, term: sp.Basic) -> Any:
        paces = [
            len(self._pace) + 1 + self._open.index(s) if s in self._open else self._pace.get(s, 0)
            for s in outline(term).free
        ]
        return sorted(paces, reverse=True), _in_sympys_order(term)

    def _traced(self, term: sp.Basic) -> Code:
        """A number that is not a Python constant, so that arithmetic on it is the runtime's."""
        code = self.code(term)
        return call("number", code) if term.is_Number and not code.text.endswith(")") else code

    def _sum(self, term: sp.Add) -> Code:
        return self._added(sorted(term.args, key=self._order))

    def _added(self, parts: list[sp.Expr]) -> Code:
        if len(parts) > _LONGEST_CHAIN:  # in halves, so that a term passes through fewer roundings
            first, second = self._added(parts[: len(parts) // 2]), self._added(parts[len(parts) // 2 :])
            return Code(f"({first.text}) + ({second.text})", _SUM)
        negative = [part.as_coeff_Mul()[0].is_negative for part in parts]
        if negative[0] and not negative[1]:  # the first two commute exactly
            parts[:2], negative[:2] = parts[1::-1], negative[1::-1]
        text = self.code(parts[0]).within(_SUM)
        for part, minus in zip(parts[1:], negative[1:], strict=True):
            text += (
                f" - {self.code(-part).within(_PRODUCT)}"
                if minus
                else f" + {self.code(part).within(_PRODUCT)}"
            )
        return Code(text, _SUM)

    def _product(self, factors: Sequence[sp.Expr]) -> Code:
        coefficient = factors[0] if factors[0].is_Number else sp.S.One
        rest = [factor for factor in factors if factor is not coefficient]
        if coefficient.is_negative:
            return Code(f"-{self._product([-coefficient, *rest]).within(_PRODUCT)}", _PRODUCT)
        logarithms = [factor for factor in rest if _is_logarithm(factor) and not factor.is_number]
        weights = [factor for factor in rest if factor not in logarithms]
        if logarithms and not all(weight.is_number or _exponent(weight).is_negative for weight in weights):
            unseen = _inputs_of(sp.Tuple(*logarithms)) - _inputs_of(sp.Tuple(*weights))
            watched = map(self.code, sorted(unseen - set(self._open), key=str))
            return call(
                "weighted", self._product([coefficient, *weights]), self._product(logarithms), *watched
            )

        top, bottom = (coefficient.p, coefficient.q) if coefficient.is_Rational else (coefficient, 1)
        above = [sp.S(top)] * (top != 1) + [factor for factor in rest if not _exponent(factor).is_negative]
        below = [sp.S(bottom)] * (bottom != 1) + [
            1 / factor for factor in rest if _exponent(factor).is_negative
        ]
        above, below = (sorted(side, key=self._order) for side in (above, below))
        squares = [[factor for factor in side if _exponent(factor) == 2] for side in (above, below)]
        ratio = []
        if all(squares):  # (a / b)² overflows only if the result does, unlike a² / b²
            ratio = [
                self._quotient([square.base for square in squares[0]], [square.base for square in squares[1]])
            ]
            above, below = ([f for f in side if _exponent(f) != 2] for side in (above, below))
            self._standardised += [(a.base, b.base) for a, b in zip(*squares, strict=False)]
        extra = [Code(f"({code.text}) ** 2", _POWER) for code in ratio]
        for a, b in self._standardised:  # a cross term then needs no division of its own
            if a in above and b in below:
                above.remove(a)
                below.remove(b)
                extra.append(Code(f"({self._quotient([a], [b]).text})"))
        return self._quotient(above, below, extra)

    def _quotient(self, above: Sequence[Any], below: Sequence[Any], extra: Sequence[Code] = ()) -> Code:
        def joined(codes: Sequence[Code]) -> Code:
            return (
                codes[0]
                if len(codes) == 1
                else Code(" * ".join(code.within(_POWER) for code in codes), _PRODUCT)
            )

        numerator = joined([*map(self.code, above), *extra] or [Code("1")])
        if not below:
            return numerator
        return Code(
            f"{numerator.within(_PRODUCT)} / {joined(list(map(self.code, below))).within(_POWER)}", _PRODUCT
        )

    def _power(self, base: sp.Expr, exponent: sp.Expr) -> Code:
        if base.is_negative and exponent.is_integer is False:
            raise CompileError(f"cannot compile {base**exponent}: it is not real")
        doubled = 2 * exponent
        if not (doubled.is_Number and doubled <= 2 * _LONGEST_POWER and (doubled % 1).is_zero):
            return call("power", self.code(base), self.code(exponent))
        times, root = (
            (int(doubled), call("sqrt", self.code(base)))
            if int(doubled) % 2
            else (int(exponent), self._traced(base))
        )
        return root if times == 1 else Code(f"{root.within(_ATOM)} ** {times}", _POWER)

    def condition(self, fact: Any) -> Code:
        if isinstance(fact, sp.And | sp.Or | sp.Tuple):
            parts = [self.condition(part) for part in fact.args]
            joint = " | " if isinstance(fact, sp.Or) else " & "
            return (
                parts[0]
                if len(parts) == 1
                else Code(joint.join(part.within(_ATOM) for part in parts), _COMPARISON)
            )
        if isinstance(fact, sp.Not):
            return Code(f"~{self.condition(fact.args[0]).within(_ATOM)}")
        if isinstance(fact, sp.Eq | sp.Ne):
            return call("equal" if isinstance(fact, sp.Eq) else "~equal", *map(self.code, fact.args))
        if isinstance(fact, Relational) and _is_close_call(fact):
            gap = call("denoised", self.code(fact.lhs - fact.rhs))
            return Code(f"{gap.text} {fact.rel_op} 0", _COMPARISON)
        if isinstance(fact, Relational):
            left = self._traced(fact.lhs) if fact.rhs.is_Number else self.code(fact.lhs)
            return Code(f"{left.text} {fact.rel_op} {self.code(fact.rhs).text}", _COMPARISON)
        if isinstance(fact, Whole | Finite):
            return call("whole" if isinstance(fact, Whole) else "finite", self.code(fact.subject))
        if isinstance(fact, UnlessMissing):
            return call("unless_missing", self.condition(fact.subject))
        if isinstance(fact, Provided):
            claim, premise = (self.condition(part).within(_ATOM) for part in fact.args)
            return Code(f"{claim} | ~{premise}", _COMPARISON)
        if isinstance(fact, Each):
            return self._loop("every", fact)
        if isinstance(fact, BooleanAtom | sp.Symbol):
            return call(
                "~equal", self.code(fact) if fact.is_Symbol else Code(str(int(bool(fact)))), Code("0")
            )
        if isinstance(fact, sp.Contains) and isinstance(fact.args[1], sp.Interval | sp.FiniteSet | sp.Union):
            return self.condition(fact.args[1].as_relational(fact.args[0]))
        chooses_numbers = isinstance(fact, sp.ITE) and any(part.is_Symbol for part in fact.args[1:])
        if isinstance(fact, sp.Xor | sp.ITE | sp.Implies | sp.Equivalent) and not chooses_numbers:
            return self.condition(fact.to_nnf(simplify=False))
        raise CompileError(f"cannot compile the condition {fact}")


@cmp_to_key
def _in_sympys_order(a: sp.Basic, b: sp.Basic) -> int:
    """Its keys are slow to make, so only a tie makes them."""
    first, second = sp.default_sort_key(a), sp.default_sort_key(b)
    return -1 if first < second else int(first != second)


def _exponent(factor: sp.Expr) -> sp.Expr:
    return factor.exp if isinstance(factor, sp.Pow) and factor.exp.is_Number else sp.S.One


def _is_close_call(order: Relational) -> bool:
    """Whether its sides can round to one double over a whole range, as cos(x) and 1 do near 0.

    Others are compared as doubles, so that 10 * x > 1 fails at 0.1, which stands for a tenth.
    """
    if 0 in order.args or holds(order, Infinity):
        return False
    shared = set(sp.Add.make_args(order.lhs)) & set(sp.Add.make_args(order.rhs))
    return bool(shared) or any(holds(side, *_SMOOTH) and not side.is_number for side in order.args)


def _is_logarithm(factor: sp.Expr) -> bool:
    """Whether it grows only as a power of a logarithm does, so that a vanishing weight wins against it."""
    if isinstance(factor, sp.Add):
        return any(_is_logarithm(part.as_coeff_Mul()[1]) for part in factor.args)
    if isinstance(factor, sp.Pow):
        return factor.exp.is_Integer and factor.exp > 0 and _is_logarithm(factor.base)
    return isinstance(factor, sp.log | Log1p)


def _inputs_of(term: sp.Basic) -> set[sp.Basic]:
    """The scalars that a term reads, each sum counting as one."""
    if isinstance(term, sp.Symbol | Element | Binder | Pivot | sp.Piecewise):
        return {term}
    return set().union(*map(_inputs_of, term.args))


def _constant(value: sp.Basic) -> Code:
    if value is sp.pi:
        return Code("pi()")
    if value is sp.nan or value is sp.zoo:
        return Code("nan")
    if isinstance(value, sp.NumberSymbol):
        value = sp.Rational(str(value.evalf(36)))
    if not value.is_Number:
        raise CompileError(f"cannot compile {value}: it is not a real number")
    if value.is_Float and (value._prec > 53 or not 0 < abs(float(value)) < math.inf):
        value = sp.Rational(value)
    if value.is_Rational and not value.is_Integer:
        if value.q in (2, 4, 8) and abs(value.p) < 1000:
            return _constant(sp.Float(value))
        return Code(f"ratio({_digits(value.p)}, {_digits(value.q)})")
    text = _digits(value.p) if value.is_Integer else repr(float(value))
    return Code(text, _PRODUCT if text.startswith("-") else _ATOM)


def _digits(integer: int) -> str:
    """Python refuses to read decimal integers of thousands of digits."""
    return str(integer) if abs(integer) < 10**100 else hex(integer)
