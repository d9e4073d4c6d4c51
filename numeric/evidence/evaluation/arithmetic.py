"""The meaning of numbers, names, functions, matrices and conditions."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any

import sympy as sp
from flint import arb, fmpq
from sympy.core.relational import Relational
from sympy.logic.boolalg import ITE, BooleanAtom
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations import terms as t
from numeric.evidence.evaluation.made_up import made_up_function, observed_value
from numeric.evidence.points.drawing import Cell
from numeric.evidence.points.point import Scope, meaning
from numeric.evidence.points.setting import free_in
from numeric.evidence.values import graph as g
from numeric.evidence.values.graph import Node, Value, add, apply, div, mul, neg, power, sub
from numeric.evidence.values.matrices import Matrix, as_matrix, as_scalar, entries_of
from numeric.evidence.values.scalars import HALF, ON_BALLS, ONE, ZERO
from numeric.evidence.values.work import MAX_LENGTH, Undefined, Unevaluable


class Members(dict):
    """Values that stand in for some members of a family."""

    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__


@meaning(sp.Rational)
def _rational(term: sp.Rational, scope: Scope) -> Value:
    return fmpq(term.p, term.q)


@meaning(int)
def _length(term: int, scope: Scope) -> Value:
    """A matrix that is written out gives its shape in Python's integers."""
    return fmpq(term)


@meaning(sp.NumberSymbol)
def _constant(term: sp.Basic, scope: Scope) -> Value:
    constants = {sp.pi: arb.pi, sp.E: arb.const_e, sp.EulerGamma: arb.const_euler}
    if term not in constants:
        raise Unevaluable(f"the judge does not know the constant {term}")
    return constants[term]()


@meaning(type(sp.zoo), type(sp.nan))
def _nothing(term: sp.Basic, scope: Scope) -> Value:
    return g.failure(Undefined("division by zero"))


def _variable(cell: Cell, term: sp.Basic, scope: Scope) -> Value | Matrix:
    point, setting, shape = scope.point, scope.setting, scope.shape(term)
    if cell.indices:
        point.members.setdefault(cell.name, {})[cell.indices] = None
    if scope.space is not None and cell.name in setting.random:
        return scope.space.value(cell, shape)
    if setting.arbitrary and cell.name in setting.arbitrary:
        return observed_value(point, cell, shape)
    return point.value(cell, shape)


@meaning(sp.Symbol, sp.MatrixSymbol)
def _symbol(term: sp.Basic, scope: Scope) -> Value | Matrix:
    if scope.names and (value := scope.names.get(term)) is not None:
        return value
    if scope.setting.definitions and (definitions := scope.setting.definitions.get(term)):
        return scope.recall(term, lambda *_: scope.value(definitions[0].value))
    return _variable(Cell(term), term, scope)


def _defined_at(name: Any, arguments: list[Value], scope: Scope) -> Any:
    for definition in sorted(scope.setting.definitions.get(name, ()), key=lambda d: len(free_in(d.name))):
        parameters = definition.name.args[1:]
        if len(parameters) != len(arguments):
            continue
        pairs = list(zip(parameters, arguments, strict=True))
        bound = {mine: theirs for mine, theirs in pairs if isinstance(mine, sp.Symbol | sp.MatrixSymbol)}
        fixed = [
            (entries_of(scope.value(mine)), entries_of(theirs)) for mine, theirs in pairs if mine not in bound
        ]
        if all(len(a) == len(b) and g.number(g.every(*map(g.equal, a, b))) for a, b in fixed):
            return scope.bind(bound).value(definition.value)
    return None


def _by_recurrence(family: t.Family, place: Value, scope: Scope) -> Any:
    """A member from those before it, or None for one of the first, which are free."""
    index, value, lag = scope.setting.recurrences[family]
    stated = [each.name.indices[0] for each in scope.setting.definitions.get(family, ())]
    first, last = min((int(each) for each in stated if each.is_Integer), default=0), g.integer(place)
    if last < first:
        raise Undefined("a member comes before the start of its recurrence")
    if last > first + MAX_LENGTH:
        raise Unevaluable("a recurrence has too many steps")
    result = None
    for k in range(first + lag, last + 1):  # upwards, so that no step recurses far
        result = scope.recall(sp.Tuple(family, k), lambda *_, k=k: scope.bind({index: fmpq(k)}).value(value))
    return result


@meaning(t.Entry)
def _entry(term: t.Entry, scope: Scope) -> Value | Matrix:
    family, indices = term.args[0], [scope.scalar(index) for index in term.args[1:]]
    if family in scope.names:
        key = tuple(map(g.integer, indices))
        if key in scope.names[family]:
            return scope.names[family][key]
    if family in scope.setting.definitions and (value := _defined_at(family, indices, scope)) is not None:
        return value
    if (
        family in scope.setting.recurrences
        and (value := _by_recurrence(family, indices[0], scope)) is not None
    ):
        return value
    if len(indices) == 1 and g.mask_of(indices[0]) and scope.space is not None:
        return scope.space.by_cases(indices[0], lambda k: _variable(Cell(family, (k,)), term, scope))
    return _variable(Cell(family, tuple(map(g.integer, indices))), term, scope)


@meaning(t.Call)
def _call(term: t.Call, scope: Scope) -> Value | Matrix:
    name, arguments = term.args[0], [scope.bound(argument) for argument in term.arguments]
    if name not in scope.setting.definitions:
        return made_up_function(scope.point, name, [x for value in arguments for x in entries_of(value)])
    if (value := _defined_at(name, arguments, scope)) is None:
        raise Unevaluable(f"{term.name} is not defined for these arguments")
    return value


def _finite(value: Any) -> Any:
    if type(value) is float:
        raise Unevaluable("there is arithmetic on infinity")
    return value


def total(values: list[Any]) -> Value | Matrix:
    matrices = [value for value in values if type(value) is Matrix]
    if not matrices:
        if len(values) > 3000:  # the common denominator would be huge
            values = [arb(x) if type(x) is fmpq and x.q != 1 else x for x in values]
        return add(*map(_finite, values))
    others = [value for value in values if type(value) is not Matrix and not g.is_zero(value)]
    if others and matrices[0].rows != matrices[0].columns:
        raise Unevaluable("a number is added to a vector")
    return reduce(lambda a, b: a.zip(b, add), map(as_matrix, matrices + others))


def product(values: list[Any]) -> Value | Matrix:
    matrices = [value for value in values if type(value) is Matrix]
    scale = mul(*(_finite(value) for value in values if type(value) is not Matrix))
    if not matrices:
        return scale
    result = reduce(Matrix.__matmul__, matrices)
    return result if type(scale) is fmpq and scale == 1 else result.map(lambda x: mul(scale, x))


@meaning(sp.Add, sp.MatAdd)
def _add(term: sp.Basic, scope: Scope) -> Value | Matrix:
    return total([scope.value(arg) for arg in term.args])


def _has_weight(term: sp.Mul) -> bool:
    """A zero indicator excuses the other factors, and so does a zero probability, unless it is divided."""
    if any(isinstance(arg, sp.Piecewise) for arg in term.args):
        return True
    is_quotient = any(arg.is_Pow and arg.exp.is_Number and arg.exp < 0 for arg in term.args)
    return not is_quotient and any(isinstance(arg, t.Probability | t.Density) for arg in term.args)


@meaning(sp.Mul, sp.MatMul)
def _mul(term: sp.Basic, scope: Scope) -> Value | Matrix:
    values = [scope.value(arg) for arg in term.args]
    kinds = set(map(type, values))
    if kinds <= {fmpq, arb}:
        return mul(*values)
    if Matrix not in kinds and _has_weight(term):
        return g.weighted(*map(_finite, values))
    result: Value = product(values)
    logs = (arg.args[0] for arg in term.args if isinstance(arg, sp.log))
    if g.failed(result) and any(map(g.is_zero, values)) and any(g.is_zero(scope.value(x)) for x in logs):
        return g.failure(Undefined("0 log 0 has a value only by convention"))
    return result


@meaning(sp.Pow, sp.MatPow)
def _pow(term: sp.Basic, scope: Scope) -> Value | Matrix:
    exponent = _finite(scope.scalar(term.args[1]))
    if term.args[0] is sp.E:
        return apply("exp", exponent)
    if isinstance(norm := term.args[0], t.Norm) and norm.order == 2:  # with no root, it stays a polynomial
        squares = (power(x, 2) for x in entries_of(scope.value(norm.body)))
        return power(add(*squares), mul(HALF, exponent))
    base = _finite(scope.value(term.args[0]))
    if type(base) is Matrix:
        return base.map(lambda x: power(x, exponent)) if base.shape == (1, 1) else base.power(exponent)
    return power(base, exponent)


def _gamma(x: Value) -> Value:
    return apply("gamma", x)


def _normal_cdf(x: Value) -> Value:
    return mul(HALF, apply("erfc", mul(-arb(2).rsqrt(), x)))


_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "Abs": lambda x: apply("abs", x),
    "log": lambda x, *base: div(apply("log", x), apply("log", *base)) if base else apply("log", x),
    "ceiling": lambda x: neg(apply("floor", neg(x))),
    "frac": lambda x: sub(x, apply("floor", x)),
    "Mod": lambda x, m: sub(x, mul(m, apply("floor", div(x, m)))),
    "factorial": lambda x: _gamma(add(x, ONE)),
    "factorial2": lambda x: _double_factorial(g.integer(x)),
    "beta": lambda a, b: div(mul(_gamma(a), _gamma(b)), _gamma(add(a, b))),
    "digamma": lambda x: apply("polygamma", ZERO, x),
    "trigamma": lambda x: apply("polygamma", ONE, x),
    "harmonic": lambda x: add(apply("polygamma", ZERO, add(x, ONE)), arb.const_euler()),
    "RisingFactorial": lambda x, n: div(_gamma(add(x, n)), _gamma(x)),
    "FallingFactorial": lambda x, n: mul(apply("binomial", x, n), _gamma(add(n, ONE))),
    "KroneckerDelta": lambda i, j: g.choose(g.equal(i, j), ONE),
    "NormalCdf": _normal_cdf,
    "Max": g.largest,
    "Min": g.smallest,
}


def _double_factorial(n: int) -> Value:
    if not -1 <= n < 2000:
        raise Unevaluable("a double factorial is out of range")
    return mul(*map(fmpq, range(n, 0, -2)))


@meaning(sp.Function, sp.Max, sp.Min)
def _function(term: sp.Basic, scope: Scope) -> Value | Matrix:
    name, values = type(term).__name__, [_finite(scope.value(arg)) for arg in term.args]
    if len(values) == 1 and type(values[0]) is Matrix:
        if 1 in values[0].shape:
            return values[0].map(lambda x: _apply(name, [x]))
        if name == "exp":
            return values[0].exponential()
    return _apply(name, list(map(as_scalar, values)))


def _apply(name: str, arguments: list[Value]) -> Value:
    if name in _FUNCTIONS:
        return _FUNCTIONS[name](*arguments)
    if name not in ON_BALLS:
        raise Unevaluable(f"the judge does not know the function {name}")
    return apply(name, *arguments)


@meaning(sp.hyper)
def _hypergeometric(term: sp.hyper, scope: Scope) -> Value:
    if (len(term.ap), len(term.bq)) != (1, 1):
        raise Unevaluable("the judge knows no hypergeometric function but Kummer's")
    return apply("kummer", *map(scope.scalar, (*term.ap, *term.bq, term.argument)))


@meaning(sp.Piecewise)
def _piecewise(term: sp.Piecewise, scope: Scope) -> Value | Matrix:
    branches: list[tuple[Value, Any]] = []
    result = g.failure(Undefined("no case applies"))
    for value, condition in term.args:
        test = scope.truth(condition)
        if test is True:
            result = scope.value(value)
            break
        if test is not False:
            branches.append((test, scope.value(value)))
    for test, value in reversed(branches):
        result = g.choose(test, as_scalar(value), as_scalar(result))
    return result


@meaning(sp.MatrixBase, sp.ImmutableMatrix)
def _written_matrix(term: sp.MatrixBase, scope: Scope) -> Matrix:
    return Matrix(term.rows, term.cols, [scope.scalar(entry) for entry in term.flat()])


@meaning(sp.BlockMatrix)
def _blocks(term: sp.BlockMatrix, scope: Scope) -> Matrix:
    return Matrix.from_blocks([[scope.matrix(block) for block in row] for row in term.blocks.tolist()])


@meaning(sp.Identity)
def _identity(term: sp.Identity, scope: Scope) -> Matrix:
    return Matrix.identity(scope.length(term.rows))


@meaning(sp.ZeroMatrix, sp.OneMatrix)
def _filled(term: sp.Basic, scope: Scope) -> Matrix:
    entry = ONE if isinstance(term, sp.OneMatrix) else ZERO
    return Matrix.of(*scope.size(term), lambda i, j: entry)


@meaning(sp.Transpose, sp.Adjoint)
def _transpose(term: sp.Basic, scope: Scope) -> Matrix:
    return scope.matrix(term.args[0]).transposed()


@meaning(sp.Inverse, remember=True)
def _inverse(term: sp.Basic, scope: Scope) -> Matrix:
    return scope.matrix(term.args[0]).inverse()


@meaning(sp.Trace)
def _trace(term: sp.Basic, scope: Scope) -> Value:
    return scope.matrix(term.args[0]).trace()


@meaning(sp.Determinant)
def _determinant(term: sp.Basic, scope: Scope) -> Value:
    return scope.matrix(term.args[0]).determinant()


@meaning(sp.HadamardProduct)
def _hadamard(term: sp.Basic, scope: Scope) -> Matrix:
    return reduce(lambda a, b: a.zip(b, mul), map(scope.matrix, term.args))


@meaning(sp.KroneckerProduct)
def _kronecker(term: sp.Basic, scope: Scope) -> Matrix:
    def pair(a: Matrix, b: Matrix) -> Matrix:
        return Matrix.from_blocks([[product([x, b]) for x in a.row(i)] for i in range(a.rows)])

    return reduce(pair, map(scope.matrix, term.args))


@meaning(sp.DiagMatrix)
def _diagonal(term: sp.Basic, scope: Scope) -> Matrix:
    entries = scope.matrix(term.args[0]).entries
    return Matrix.of(len(entries), len(entries), lambda i, j: entries[i] if i == j else ZERO)


@meaning(MatrixElement)
def _element(term: MatrixElement, scope: Scope) -> Value:
    matrix, i, j = scope.matrix(term.parent), scope.scalar(term.i), scope.scalar(term.j)
    if type(i) is not Node and 0 <= g.integer(i) < matrix.rows:
        return g.select(j, *matrix.row(g.integer(i)))
    return g.select(i, *(g.select(j, *matrix.row(k)) for k in range(matrix.rows)))


@meaning(t.Norm)
def _norm(term: t.Norm, scope: Scope) -> Value:
    entries, order = entries_of(scope.value(term.body)), scope.bound(term.order)
    if type(order) is float:
        return g.largest(*(apply("abs", x) for x in entries))
    sizes = entries if order == 2 else [apply("abs", x) for x in entries]
    return power(add(*(power(x, order) for x in sizes)), power(order, -1))


@meaning(sp.Tuple)
def _tuple(term: sp.Tuple, scope: Scope) -> Matrix:
    return Matrix.column([x for arg in term for x in entries_of(scope.value(arg))])


def difference(left: Any, right: Any) -> Matrix:
    """A scalar zero stands for a zero matrix."""
    if type(left) is Matrix and g.is_zero(right):
        return left
    if type(right) is Matrix and g.is_zero(left):
        return right.map(neg)
    return as_matrix(left).zip(as_matrix(right), sub)


def semidefinite(matrix: Matrix) -> Value:
    if g.joint_mask(matrix.entries):
        return matrix.is_definite()
    signs = (g.less(ZERO, sign, strict=False) for sign in matrix.eigenvalue_signs())
    return matrix.is_symmetric() and g.every(*signs)


@meaning(Relational)
def _relation(term: Relational, scope: Scope) -> Value:
    left, right, op = scope.bound(term.lhs), scope.bound(term.rhs), term.rel_op
    if op in ("==", "!="):
        if float in (type(left), type(right)):
            return (left is right) == (op == "==")
        same = g.every(*(apply("zero", x) for x in difference(left, right).entries))
        return same if op == "==" else g.negation(same)
    low, high, strict = *((left, right) if "<" in op else (right, left)), "=" not in op
    if float in (type(low), type(high)) and (broken := next(filter(g.failed, (low, high)), None)):
        return broken  # a mean that does not exist is not below infinity
    if Matrix not in (type(low), type(high)):
        return g.less(low, high, strict)
    gap = difference(high, low)
    if gap.rows == gap.columns:
        return gap.is_definite() if strict else semidefinite(gap)
    return g.every(*(g.less(ZERO, x, strict) for x in gap.entries))


@meaning(BooleanAtom)
def _truth(term: sp.Basic, scope: Scope) -> bool:
    return bool(term)


@meaning(sp.And, sp.Or, sp.Not, sp.Implies, ITE)
def _logic(term: sp.Basic, scope: Scope) -> Value:
    tests = [scope.truth(arg) for arg in term.args]
    if isinstance(term, sp.And | sp.Or):
        return (g.every if isinstance(term, sp.And) else g.some)(*tests)
    if isinstance(term, ITE):
        return g.some(g.every(*tests[:2]), g.every(g.negation(tests[0]), tests[2]))
    return g.some(g.negation(tests[0]), *tests[1:])


@meaning(t.Whole)
def _whole(term: t.Whole, scope: Scope) -> Value:
    return g.every(*map(g.is_whole, entries_of(scope.value(term.subject))))


@meaning(t.PositiveDefinite, t.PositiveSemidefinite)
def _definite(term: t.Fact, scope: Scope) -> Value:
    matrix = scope.matrix(term.subject)
    return matrix.is_definite() if isinstance(term, t.PositiveDefinite) else semidefinite(matrix)
