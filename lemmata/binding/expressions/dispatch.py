"""From the tree of an expression to its term."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any

import sympy as sp
from sympy import S

from derivations.terms import Expect, ProductOver, SumOver, indicator, is_matrix, shape_of
from lemmata.binding import notation
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions import (
    arrays,
    binders,
    calls,
    conditions,
    differentiation,
    holes,
    scripts,
    variables,
)
from lemmata.binding.expressions.ellipses import alternating, expanded
from lemmata.binding.expressions.reach import with_trailing_terms
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax.errors import Unreadable
from lemmata.syntax.tree import (
    Apply,
    Big,
    Binary,
    Binom,
    Derivative,
    Dots,
    Evaluated,
    Frac,
    Group,
    Hole,
    Integral,
    Listing,
    Name,
    Node,
    Number,
    Postfix,
    Prefix,
    Product,
    Root,
    Sub,
    Sum,
    Sup,
    Table,
    Unary,
    is_a,
    items,
    joined,
    stem,
    walk,
)

_LONGEST_NUMBER = 1000


def expression(scope: Scope, node: Node) -> Any:
    try:
        return _term(scope, node)
    except Unreadable:
        if (hole := holes.hole_for(scope, node)) is None:
            raise
        return hole


def _term(scope: Scope, node: Node) -> Any:
    for notation_of_its_own in notation.READERS.get(type(node), ()):
        if (term := notation_of_its_own(scope, node)) is not None:
            return term
    if len(parts := calls.factors_of(scope, node)) > 1:
        return _product(scope, node, parts)
    node = parts[0]
    if isinstance(node, Hole):
        raise node.unreadable(node.text)
    for special in (arrays.transposed_list, scripts.indicator_or_transpose, scripts.marked_matrix):
        if (term := special(scope, node)) is not None:
            return term
    if c.is_variable(node):
        return variables.variable(scope, node)
    if type(node) not in _READERS:
        raise node.unreadable("a number, a vector or a matrix here")
    return _READERS[type(node)](scope, node)


def _number(scope: Scope, node: Node) -> Any:
    if len(node.text) > _LONGEST_NUMBER:
        raise node.unreadable(f"a number of at most {_LONGEST_NUMBER} digits")
    value = Fraction(node.text)
    return sp.Rational(value.numerator, value.denominator)


def _infinity(scope: Scope, node: Node) -> Any:
    if node.text != "infty":
        raise node.unreadable("a variable or a number")
    return S.Infinity


def _sum(scope: Scope, node: Sum) -> Any:
    terms = [
        each.operand if isinstance(each, Unary) and isinstance(each.operand, Dots) else each
        for each in node.args
    ]
    for term, (signed, following) in zip(terms, pairwise(node.args), strict=False):
        if isinstance(term, Dots) and is_a(signed, Unary, "-") != is_a(following, Unary, "-"):
            raise term.unreadable("the same sign on both sides of the dots")
    if (whole := with_trailing_terms(scope, node) or _evaluated_whole(scope, node)) is not None:
        return scope.read(whole)
    if (series := alternating(scope, terms)) is not None:
        return series
    return a.added(scope, node, _broadcast(scope, expanded(scope, terms, SumOver)))


def _evaluated_whole(scope: Scope, node: Sum) -> Node | None:
    """In x^2 + x |_0^1, the bar is after the whole sum."""
    *earlier, signed = node.args
    last = signed.operand if isinstance(signed, Unary) else signed
    if not isinstance(last, Evaluated) or any(
        isinstance(each, Evaluated | Integral) for term in earlier for each in walk(term)
    ):
        return None
    body, below, above = last.body, last.below, last.above
    names = c.names(below.args[0] if c.signs(below) else body).intersection(*map(c.names, earlier))
    if not names or not scope.prefers(node, "evaluated as a whole", "only in its last term"):
        return None
    return last.with_args(
        node.with_args(*earlier, signed.with_args(body) if signed is not last else body), below, above
    )


def _broadcast(scope: Scope, terms: list[Any]) -> list[Any]:
    """A number or a mean that is added to a vector is added to each of its components."""
    shape = next(filter(None, map(shape_of, terms)), None)
    if shape is None or shape[1] != 1:
        return terms

    def is_meant_for_each(term: Any) -> bool:
        names = [each.name for each in term.free_symbols]
        return (
            not is_matrix(term)
            and term != 0
            and (
                not names
                or len(names) == 1
                and names[0].endswith("bar")
                and names[0] in scope.symbols.defined
            )
        )

    return [sp.MatMul(each, sp.OneMatrix(*shape)) if is_meant_for_each(each) else each for each in terms]


def _product(scope: Scope, node: Node, parts: Sequence[Node]) -> Any:
    terms = expanded(scope, parts, ProductOver)
    is_mixed = list(map(type, parts)) == [Number, Frac] and all(x.is_Rational for x in terms)
    if is_mixed and 0 < terms[1] < 1 and not scope.prefers(node, "a product", "a mixed number"):
        return terms[0] + terms[1]
    return terms[0] if len(terms) == 1 else a.multiplied(scope, node, terms)


def _unary(scope: Scope, node: Unary) -> Any:
    if node.text != "-":
        raise node.unreadable("one value: a plain sign, or an accent on a single letter")
    return a.negated(scope.read(node.operand))


def _binary(scope: Scope, node: Binary) -> Any:
    left, right = node.left, node.right
    if node.text == "/":
        return _slash(scope, node)
    if node.text in ("cdot", "times", "*", "bullet"):
        parts = _dotted_factors(node)
        terms = expanded(scope, parts, ProductOver)
        if node.text == "times" and all(is_matrix(x) and x.shape[1] == 1 for x in terms):
            raise node.unreadable("a product of matrices: cross products are not known")
        if len(terms) == 2 and node.text == "cdot" and all(is_matrix(x) and x.shape[1] == 1 for x in terms):
            terms[0] = a.transposed(terms[0])
        return terms[0] if len(terms) == 1 else a.multiplied(scope, node, terms)
    if node.text in ("cap", "cup") and re.search(r"\\wedge|\\vee|[∧∨]", node.source[left.end : right.start]):
        extreme = sp.Min if node.text == "cap" else sp.Max
        return extreme(calls.number(scope, left), calls.number(scope, right), evaluate=False)
    if node.text in ("odot", "otimes"):
        terms = [scope.read(left), scope.read(right)]
        if all(map(is_matrix, terms)) and node.text == "odot":
            return sp.HadamardProduct(*a.alike(scope, node, "multiply entry by entry", terms))
        if all(map(is_matrix, terms)):
            return sp.KroneckerProduct(*terms)
    raise node.unreadable("an operation on numbers, or on matrices of stated shape")


def _dotted_factors(node: Node) -> list[Node]:
    if is_a(node, Binary, "cdot", "times", "*", "bullet"):
        return [*_dotted_factors(node.left), *_dotted_factors(node.right)]
    if isinstance(node, Product) and any(isinstance(each, Dots) for each in node.args):
        return list(node.args)
    return [node]


def _slash(scope: Scope, node: Binary) -> Any:
    """a/2b is by custom a/(2b), but a function, a sum or a matrix after the first factor is not below."""
    left, right = node.left, node.right
    if isinstance(left, Prefix) and not scope.prefers(
        node, "a function that is divided", "one of the quotient"
    ):
        return scope.read(left.with_args(left.head, node.with_args(left.argument, right)))
    if (leibniz := differentiation.slashed_derivative(node)) is not None:
        return scope.read(leibniz)
    first, *rest = calls.factors_of(scope, right)
    above, below, *others = (
        map(scope.read, (left, first, *rest)) if _has_no_dots(rest) else map(scope.read, node.args)
    )
    if others and not any(map(is_matrix, others)):
        readings = "a division by the whole product", "a division by its first factor alone"
        is_usual = all(
            isinstance(stem(each), Name | Group | Root) and stem(each).text != "e" for each in rest
        )
        is_usual = is_usual and not (type(left) is type(first) is Number and isinstance(stem(rest[0]), Group))
        if scope.takes(node, *readings, is_usual):
            below, others = a.multiplied(scope, node, [below, *others]), []
    quotient = a.divided(scope, node, above, below)
    return a.multiplied(scope, node, [quotient, *others]) if others else quotient


def _has_no_dots(parts: list[Node]) -> bool:
    return all(not isinstance(each, Dots) for each in parts)


def _fraction(scope: Scope, node: Frac) -> Any:
    return a.divided(scope, node, *map(scope.read, node.args))


def _binomial(scope: Scope, node: Binom) -> Any:
    above, below = node.above, node.below
    total = calls.number(scope, above)
    if not is_a(below, Listing, ","):
        return sp.binomial(total, calls.number(scope, below), evaluate=False)
    parts = [joined(Postfix, [each], "!") if not isinstance(each, Dots) else each for each in below.args]
    return a.divided(scope, node, sp.factorial(total, evaluate=False), _product(scope, node, parts))


def _root(scope: Scope, node: Root) -> Any:
    body, degree = node.body, node.degree
    exponent = a.divided(scope, node, S.One, calls.number(scope, degree)) if degree else S.Half
    if degree and exponent.is_Rational and exponent.q % 2:
        value = calls.number(scope, body)  # an odd root is real on both sides of zero
        return a.times(sp.sign(value, evaluate=False), a.raised(sp.Abs(value, evaluate=False), exponent))
    return a.power(scope, node, scope.read(body), exponent)


def _postfix(scope: Scope, node: Postfix) -> Any:
    if node.text == "'":
        raise node.unreadable("a function or a matrix before the prime")
    value = calls.number(scope, node.base)
    if node.text == "%":
        return a.divided(scope, node, value, S(100))
    return (sp.factorial if node.text == "!" else sp.factorial2)(value, evaluate=False)


def _group(scope: Scope, node: Group) -> Any:
    inner = node.body
    match node.text:
        case "‖‖":
            return scripts.norm(scope, node)
        case "||":
            return arrays.between_bars(scope, node, scope.read(inner))
        case "⌊⌋" | "⌈⌉":
            return (sp.floor if node.text == "⌊⌋" else sp.ceiling)(calls.number(scope, inner), evaluate=False)
        case "⟨⟩" if len(items(inner)) == 2:
            return _inner_product(scope, node)
        case "⟨⟩":
            return Expect(scope.read(inner))
        case "[]" if conditions.is_event(inner):
            return indicator(conditions.event(scope, inner))
        case "()" | "[]" if is_a(inner, Listing, ","):
            scope.has_lists = True
            vector = arrays.stacked(scope, node, inner.args)
            return arrays.as_row(vector) if scope.shapes.lists_are_rows and vector.shape[1] == 1 else vector
        case "()" | "[]" | "{}":
            return scope.read(inner)
    raise node.unreadable("a value here, not an interval")


def _inner_product(scope: Scope, node: Group) -> Any:
    left, right = a.alike(scope, node, "take the inner product of", list(map(scope.read, node.body.args)))
    product = a.multiplied(scope, node, [a.transposed(left), right])
    return sp.Trace(product) if is_matrix(product) else product


_READERS: dict[type[Node], Any] = {
    Number: _number,
    Name: _infinity,
    Sum: _sum,
    Unary: _unary,
    Binary: _binary,
    Frac: _fraction,
    Binom: _binomial,
    Root: _root,
    Postfix: _postfix,
    Sup: scripts.superscript,
    Sub: scripts.subscript,
    Group: _group,
    Table: arrays.table,
    Apply: calls.call,
    Prefix: calls.prefixed,
    Big: binders.big,
    Integral: binders.integral,
    Derivative: differentiation.derivative,
    Evaluated: lambda scope, node: binders.between_limits(scope, node, *node.args),
}
