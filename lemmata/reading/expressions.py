"""From the tree of an expression to its term."""

from __future__ import annotations

import re
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import Any

import sympy as sp
from sympy import S
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.terms import (
    Column,
    Each,
    Expect,
    Norm,
    ProductOver,
    SumOver,
    fresh_index,
    indicator,
    is_matrix,
    shape_of,
    symbol,
    total_of,
    vector_of,
)
from lemmata.reading import arithmetic as a
from lemmata.reading import binders, calls, conditions, differentiation, matrices, variables
from lemmata.reading import clauses as c
from lemmata.reading.ellipses import alternating, expanded
from lemmata.reading.naming import is_transposition, key_of
from lemmata.reading.parser import parse
from lemmata.reading.scope import Scope
from lemmata.reading.syntax import Node, factors, gathered, items, joined, label, stem
from lemmata.reading.templates import filled

_LONGEST_NUMBER = 1000


def expression(scope: Scope, node: Node) -> Any:
    if len(parts := calls.factors_of(scope, node)) > 1:
        return _product(scope, node, parts)
    node = parts[0]
    for special in (_transposed_list, _indicator_or_transpose, _marked_matrix):
        if (term := special(scope, node)) is not None:
            return term
    if c.is_variable(node):
        return variables.variable(scope, node)
    if node.kind not in _READERS:
        raise node.unreadable("a number, a vector or a matrix here")
    return _READERS[node.kind](scope, node)


def _indicator_or_transpose(scope: Scope, node: Node) -> Any:
    if node.kind == "sub" and node.args[0].text in calls.INDICATORS and conditions.is_event(node.args[1]):
        return indicator(conditions.event(scope, node.args[1]))
    if node.has("postfix", "'") and not scope.survey.is_given(scope.survey.key(node)):
        base = scope.read(node.args[0])
        return a.transposed(base) if is_matrix(base) else None
    return None


def _number(scope: Scope, node: Node) -> Any:
    if len(node.text) > _LONGEST_NUMBER:
        raise node.unreadable(f"a number of at most {_LONGEST_NUMBER} digits")
    value = Fraction(node.text)
    return sp.Rational(value.numerator, value.denominator)


def _infinity(scope: Scope, node: Node) -> Any:
    if node.text != "infty":
        raise node.unreadable("a variable or a number")
    return S.Infinity


def _sum(scope: Scope, node: Node) -> Any:
    terms = [
        each.args[0] if each.kind == "unary" and each.args[0].kind == "dots" else each for each in node.args
    ]
    for term, (signed, following) in zip(terms, pairwise(node.args), strict=False):
        if term.kind == "dots" and signed.has("unary", "-") != following.has("unary", "-"):
            raise term.unreadable("the same sign on both sides of the dots")
    if (series := alternating(scope, terms)) is not None:
        return series
    return a.added(scope, node, _broadcast(scope, expanded(scope, terms, SumOver)))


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
                not names or len(names) == 1 and names[0].endswith("bar") and names[0] in scope.survey.defined
            )
        )

    return [sp.MatMul(each, sp.OneMatrix(*shape)) if is_meant_for_each(each) else each for each in terms]


def _product(scope: Scope, node: Node, parts: list[Node]) -> Any:
    terms = expanded(scope, parts, ProductOver)
    is_mixed = [each.kind for each in parts] == ["number", "frac"] and all(x.is_Rational for x in terms)
    if is_mixed and 0 < terms[1] < 1 and not scope.prefers(node, "a product", "a mixed number"):
        return terms[0] + terms[1]
    return terms[0] if len(terms) == 1 else a.multiplied(scope, node, terms)


def _unary(scope: Scope, node: Node) -> Any:
    if node.text != "-":
        raise node.unreadable("one value: a plain sign, or an accent on a single letter")
    return a.negated(scope.read(node.args[0]))


def _binary(scope: Scope, node: Node) -> Any:
    left, right = node.args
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
    if node.has("binary", "cdot", "times", "*", "bullet"):
        return [*_dotted_factors(node.args[0]), *_dotted_factors(node.args[1])]
    if node.kind == "product" and any(each.kind == "dots" for each in node.args):
        return list(node.args)
    return [node]


def _slash(scope: Scope, node: Node) -> Any:
    """a/2b is by custom a/(2b), but a function, a sum or a matrix after the first factor is not below."""
    left, right = node.args
    if left.kind == "prefix" and not scope.prefers(node, "a function that is divided", "one of the quotient"):
        return scope.read(left.with_args(left.args[0], node.with_args(left.args[1], right)))
    if (leibniz := differentiation.slashed_derivative(node)) is not None:
        return scope.read(leibniz)
    first, *rest = calls.factors_of(scope, right)
    above, below, *others = (
        map(scope.read, (left, first, *rest)) if _has_no_dots(rest) else map(scope.read, node.args)
    )
    if others and not any(map(is_matrix, others)):
        readings = "a division by the whole product", "a division by its first factor alone"
        is_usual = all(
            stem(each).kind in ("name", "group", "root") and stem(each).text != "e" for each in rest
        )
        is_usual = is_usual and not (left.kind == first.kind == "number" and stem(rest[0]).kind == "group")
        if scope.takes(node, *readings, is_usual):
            below, others = a.multiplied(scope, node, [below, *others]), []
    quotient = a.divided(scope, node, above, below)
    return a.multiplied(scope, node, [quotient, *others]) if others else quotient


def _has_no_dots(parts: list[Node]) -> bool:
    return all(each.kind != "dots" for each in parts)


def _fraction(scope: Scope, node: Node) -> Any:
    return a.divided(scope, node, *map(scope.read, node.args))


def _binomial(scope: Scope, node: Node) -> Any:
    above, below = node.args
    total = calls.number(scope, above)
    if not below.has("list", ","):
        return sp.binomial(total, calls.number(scope, below), evaluate=False)
    parts = [joined("postfix", [each], "!") if each.kind != "dots" else each for each in below.args]
    return a.divided(scope, node, sp.factorial(total, evaluate=False), _product(scope, node, parts))


def _root(scope: Scope, node: Node) -> Any:
    body, degree = node.args
    exponent = a.divided(scope, node, S.One, calls.number(scope, degree)) if degree else S.Half
    if degree and exponent.is_Rational and exponent.q % 2:
        value = calls.number(scope, body)  # an odd root is real on both sides of zero
        return a.times(sp.sign(value, evaluate=False), a.raised(sp.Abs(value, evaluate=False), exponent))
    return a.power(scope, node, scope.read(body), exponent)


def _postfix(scope: Scope, node: Node) -> Any:
    if node.text == "'":
        raise node.unreadable("a function or a matrix before the prime")
    value = calls.number(scope, node.args[0])
    if node.text == "%":
        return a.divided(scope, node, value, S(100))
    return (sp.factorial if node.text == "!" else sp.factorial2)(value, evaluate=False)


def _superscript(scope: Scope, node: Node) -> Any:
    base, script = node.args
    if base.kind == "sub" and base.args[0].has("group", "[]") and not script.has("number", "2"):
        return binders.between_limits(scope, node, base.args[0], base.args[1], script)
    if (
        c.is_variable(base)
        and scope.survey.key(base) in scope.survey.squares
        and not is_transposition(script)
    ):
        square, exponent = variables.named(scope, base), calls.number(scope, script)
        half = exponent / 2 if exponent.is_Rational else a.divided(scope, node, exponent, S(2))
        return square if half == 1 else a.raised(square, half)
    if (entry := _entry_of_power(scope, node)) is not None:
        return entry
    if _is_choice(scope, base, script):
        return sp.binomial(calls.number(scope, base.args[1]), calls.number(scope, script), evaluate=False)
    if base.kind == "apply" and (moved := calls.with_power_inside(scope, node)) is not None:
        return scope.read(moved)
    if script.has("label", "+"):
        if is_matrix(term := scope.read(base)) and 1 not in term.shape:
            return matrices.pseudo_inverse(term)
        return sp.Max(a.scalar(scope, base, term), 0, evaluate=False)
    if _is_small_transpose(scope, node):
        return a.transposed(scope.read(base))
    if not is_transposition(script):
        return a.power(scope, node, scope.read(base), scope.read(script))
    term = variables.constant_matrix(scope, base) if base.has("number", "1") else scope.read(base)
    is_power = "T" in scope.survey.bare and label(script).endswith("T")
    if is_power and is_matrix(term):
        could_be = term.shape[0] == term.shape[1] and "T" in scope.survey.sizes
        is_power = could_be and not scope.prefers(node, "a transpose", "a power")
    if is_power or base.has("name", "e") and term is S.Exp1:
        return a.power(scope, node, term, scope.read(script))
    return a.transposed(a.power(scope, node, term, S.NegativeOne) if script.kind == "unary" else term)


def _is_small_transpose(scope: Scope, node: Node) -> bool:
    """Whether it is A^t, with a t of which nothing else is said."""
    survey, (base, script) = scope.survey, node.args
    if (
        not script.has("name", "t")
        or survey.is_ever_an_index("t")
        or "t" in survey.in_givens | scope.bound.keys()
    ):
        return False
    shape = shape_of(scope.read(base))
    return bool(shape and (shape[0] != shape[1] or not scope.prefers(node, "a power", "a transpose")))


def _entry_of_power(scope: Scope, node: Node) -> Any:
    """A^{-1}_{ij}, A^T_{ij} and P^n_{ij}, where the script may be on the matrix."""
    base, script = node.args
    if (
        base.kind != "sub"
        or not c.is_variable(base)
        or not isinstance(entry := scope.read(base), MatrixElement)
    ):
        return None
    rows, columns = entry.parent.shape
    if script.has("name", "T", "top") and 1 not in (rows, columns):
        return MatrixElement(a.transposed(entry.parent), entry.i, entry.j)
    is_first = script.start < base.args[1].start
    if rows != columns or not is_first and script.kind in ("number", "frac", "sub"):
        return None
    readings, is_usual = ("an entry of a power", "a power of the entry"), is_first and script.text != "2"
    if script.kind != "group" and not scope.takes(node, *readings, is_usual):
        return None
    return MatrixElement(a.power(scope, node, entry.parent, scope.read(script)), entry.i, entry.j)


def _marked_matrix(scope: Scope, node: Node) -> Any:
    """P^{(n)}_{ij}, a pseudo-inverse, and a row or a column, where no given says that they are names."""
    if (
        node.kind not in ("sub", "sup")
        or not c.is_variable(node)
        or scope.survey.is_given(scope.survey.key(node))
    ):
        return None
    base, script = node.args
    key = key_of(stem(node))
    if not (shape := scope.shapes.get(key)) or 1 in shape or key in scope.shapes.guessed:
        return None
    if node.kind == "sup" and script.kind == "group":
        return _entry_of_power(scope, node)
    if script.has("label", "dagger"):
        return matrices.pseudo_inverse(scope.read(base))
    if script.kind == "label" and (found := re.fullmatch(r"\.,?(\w)|(\w),?\.", script.text)):
        matrix, k = scope.read(base), fresh_index(*shape, symbol(found[1] or found[2]))
        at = (
            variables.index(
                scope, replace(parse(found[1] or found[2]), start=script.start, source=script.source)
            )
            - 1
        )
        if found[1]:
            return Column(MatrixElement(matrix, k - 1, at), k, 1, shape[0])
        return a.transposed(Column(MatrixElement(matrix, at, k - 1), k, 1, shape[1]))
    return None


def _is_choice(scope: Scope, base: Node, script: Node) -> bool:
    """Whether it is C_n^k, as the binomial coefficient is written in China, France and Russia."""
    if (
        base.kind != "sub"
        or not base.args[0].has("name", "C")
        or scope.survey.is_given(scope.survey.key(base))
    ):
        return False
    is_count = bool(c.names(base.args[1]) & set("nNmM")) and bool(c.names(script) - {"T", "top"})
    return is_count or base.args[1].kind == script.kind == "number" and float(base.args[1].text) > 3


def _subscript(scope: Scope, node: Node) -> Any:
    base, script = node.args
    if base.has("number", "0", "1"):
        return variables.constant_matrix(scope, node)
    if base.has("group", "‖‖"):
        return _norm(scope, base, script)
    if base.has("group", "⟨⟩") and len(items(base.args[0])) == 2:
        if label(script) in ("F", "2"):
            return scope.read(base)
        left, right = base.args[0].args
        if not is_matrix(scope.read(script)):
            raise script.unreadable("F, or the matrix of the inner product")
        return scope.read(filled(r"(a)^T \cdot M \cdot (b)", node, a=left, M=script, b=right))
    if base.has("group", "⟨⟩"):
        return scope.read(
            joined("apply", [node.with_args(Node("name", "Ebb"), script), replace(base, text="[]")])
        )
    if script.has("label", "+") and base.kind == "group":
        return sp.Max(calls.number(scope, base), 0, evaluate=False)
    if base.has("group", "[]") and script.kind == "relation":
        return binders.between_limits(scope, node, base, script, Node("empty"))
    places = items(script) if script.kind == "list" else factors(script)
    return variables.element(scope, node, scope.read(base), places)


def _norm(scope: Scope, group: Node, script: Node | None = None) -> Any:
    body, name = scope.read(group.args[0]), label(script) if script else "2"
    if not is_matrix(body):
        return sp.Abs(body, evaluate=False)
    if 1 not in body.shape and script and name in ("2", "op") and not scope.shapes.guessed:
        if name == "op" or scope.prefers(group, "the spectral norm", "the Frobenius norm"):
            return matrices.spectral_norm(scope, group, body)
        name = "F"
    if 1 not in body.shape and name not in ("F", "Fro", "Fcal") and not scope.agree(body.shape[1], S.One):
        raise group.unreadable(r"the Frobenius norm \|A\|_F or the spectral norm \|A\|_2")
    orders = {"1": S.One, "2": S(2), "F": S(2), "Fro": S(2), "Fcal": S(2), "infty": S.Infinity}
    if name in orders:
        return Norm(body, orders[name])
    weight = scope.read(script) if script else S.One
    if not is_matrix(weight):
        if name not in ("p", "q") and not (weight.is_Rational and weight > 1):
            raise group.unreadable("a norm of order p, or of 1 or more")
        return a.raised(total_of(vector_of(lambda x: a.raised(sp.Abs(x), weight), body)), 1 / weight)
    return a.raised(a.multiplied(scope, group, [a.transposed(body), weight, body]), S.Half)


def _group(scope: Scope, node: Node) -> Any:
    (inner,) = node.args
    match node.text:
        case "‖‖":
            return _norm(scope, node)
        case "||":
            return _bars(scope, node, scope.read(inner))
        case "⌊⌋" | "⌈⌉":
            return (sp.floor if node.text == "⌊⌋" else sp.ceiling)(calls.number(scope, inner), evaluate=False)
        case "⟨⟩" if len(items(inner)) == 2:
            return _inner_product(scope, node)
        case "⟨⟩":
            return Expect(scope.read(inner))
        case "[]" if conditions.is_event(inner):
            return indicator(conditions.event(scope, inner))
        case "()" | "[]" if inner.has("list", ","):
            scope.has_lists = True
            vector = stacked(scope, node, inner.args)
            return _as_row(vector) if scope.shapes.lists_are_rows and vector.shape[1] == 1 else vector
        case "()" | "[]" | "{}":
            return scope.read(inner)
    raise node.unreadable("a value here, not an interval")


def _as_row(vector: Any) -> Any:
    return vector.T if isinstance(vector, sp.MatrixBase) else a.transposed(vector)


def _bars(scope: Scope, node: Node, body: Any) -> Any:
    if not is_matrix(body):
        if a.key_of_term(body).startswith(("Sigma", "Lambda")) and a.is_open(scope, a.key_of_term(body)):
            a.guess_shape(scope, a.key_of_term(body))
        return sp.Abs(body, evaluate=False)
    if 1 in body.shape:
        scope.conventions.append(f"{node.written} is a Euclidean length")
        return Norm(body, 2)
    return sp.Determinant(a.square(scope, node, body, "take the determinant of"))


def _inner_product(scope: Scope, node: Node) -> Any:
    left, right = a.alike(scope, node, "take the inner product of", list(map(scope.read, node.args[0].args)))
    product = a.multiplied(scope, node, [a.transposed(left), right])
    return sp.Trace(product) if is_matrix(product) else product


def stacked(scope: Scope, node: Node, members: tuple[Node, ...], as_rows: bool = False) -> Any:
    """The column vector of these members. A run of vectors makes the columns of a matrix, or its rows."""
    terms = expanded(scope, members, Each)
    if any(isinstance(each, Each) and is_matrix(each.body) for each in terms):
        if len(terms) > 1 or 1 not in terms[0].body.shape or (terms[0].body.shape[0] == 1) != as_rows:
            raise node.unreadable("scalars around the dots, columns side by side, or rows one above another")
        run = terms[0].with_body(a.transposed(terms[0].body)) if as_rows else terms[0]
        return a.transposed(matrices.side_by_side(run)) if as_rows else matrices.side_by_side(run)
    if any(is_matrix(each) and 1 not in each.shape for each in terms) and node.kind != "table":
        raise node.unreadable("a block matrix in an environment such as bmatrix: a commutator is not known")
    terms = [Column(*each.args) if isinstance(each, Each) else each for each in terms]
    if all(is_matrix(each) and each.shape[0] == 1 for each in terms):
        return a.assembled(scope, node, [terms])
    return terms[0] if len(terms) == 1 else a.assembled(scope, node, [[each] for each in terms])


def _transposed_list(scope: Scope, node: Node) -> Any:
    """(a, b)^T is the column that (a, b) is too: books add the sign only to say so."""
    base = node.args[0] if node.args else node
    marks = node.has("postfix", "'") or node.kind == "sup" and node.args[1].has("name", "T", "top")
    if marks and base.has("group", "()", "[]") and base.args[0].has("list", ","):
        term = stacked(scope, base, base.args[0].args)
        return term if term.shape[1] == 1 else a.transposed(term)
    return None


def _table(scope: Scope, node: Node) -> Any:
    if node.text in ("cases", "dcases"):
        return _cases(scope, node)
    cells = [cell for row in node.args for cell in row.args]
    if any(cell.kind == "dots" for cell in cells):
        if len(cells) != len(node.args) and len(node.args) != 1:
            raise node.unreadable("a matrix written out in full, or dots in one row or column")
        whole = stacked(scope, node, tuple(cells), as_rows=len(node.args) > 1)
        return a.transposed(whole) if len(node.args) == 1 and whole.shape[1] == 1 else whole
    rows = [[scope.read(cell) if cell else S.Zero for cell in row.args] for row in node.args]
    matrix = a.assembled(scope, node, rows)
    return _bars(scope, node, matrix) if node.text == "vmatrix" else matrix


def _cases(scope: Scope, node: Node) -> Any:
    pieces = []
    for row in node.args:
        value, *rest = [part for cell in row.args for part in items(cell)]
        if not rest:
            raise row.unreadable("a value and then its condition")
        is_last = rest[0].has("label", "otherwise")
        condition = S.true if is_last else conditions.event(scope, gathered("list", rest, ","))
        pieces.append((calls.number(scope, value), condition))
    return sp.Piecewise(*pieces, evaluate=False)


_READERS = {
    "number": _number,
    "name": _infinity,
    "sum": _sum,
    "unary": _unary,
    "binary": _binary,
    "frac": _fraction,
    "binom": _binomial,
    "root": _root,
    "postfix": _postfix,
    "sup": _superscript,
    "sub": _subscript,
    "group": _group,
    "table": _table,
    "apply": calls.call,
    "prefix": calls.prefixed,
    "big": binders.big,
    "integral": binders.integral,
    "derivative": differentiation.derivative,
    "at": lambda scope, node: binders.between_limits(scope, node, *node.args),
}
