"""Superscripts and subscripts that are no part of a name: powers, transposes, entries and norms."""

from __future__ import annotations

import re
from typing import Any

import sympy as sp
from sympy import S
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.terms import (
    Column,
    Norm,
    fresh_index,
    indicator,
    is_matrix,
    shape_of,
    symbol,
    total_of,
    vector_of,
)
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions import binders, calls, conditions, matrices, variables
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax.naming import is_transposition, key_of
from lemmata.syntax.parser import parse
from lemmata.syntax.templates import filled
from lemmata.syntax.tree import (
    Apply,
    Empty,
    Frac,
    Group,
    Label,
    Listing,
    Name,
    Node,
    Number,
    Postfix,
    Relation,
    Sub,
    Sup,
    Unary,
    factors,
    is_a,
    items,
    joined,
    label,
    stem,
    walk,
)


def superscript(scope: Scope, node: Sup) -> Any:
    base, script = node.base, node.script
    if isinstance(base, Sub) and is_a(base.base, Group, "[]") and not is_a(script, Number, "2"):
        return binders.between_limits(scope, node, base.base, base.script, script)
    if (
        c.is_variable(base)
        and scope.symbols.key(base) in scope.symbols.squares
        and not is_transposition(script)
    ):
        square, exponent = variables.named(scope, base), calls.number(scope, script)
        half = exponent / 2 if exponent.is_Rational else a.divided(scope, node, exponent, S(2))
        return square if half == 1 else a.raised(square, half)
    if (entry := _entry_of_power(scope, node)) is not None:
        return entry
    if _is_choice(scope, base, script):
        return sp.binomial(calls.number(scope, base.args[1]), calls.number(scope, script), evaluate=False)
    if isinstance(base, Apply) and (moved := calls.with_power_inside(scope, node)) is not None:
        return scope.read(moved)
    if is_a(script, Label, "+"):
        if is_matrix(term := scope.read(base)) and 1 not in term.shape:
            return matrices.pseudo_inverse(term)
        return sp.Max(a.scalar(scope, base, term), 0, evaluate=False)
    if _is_small_transpose(scope, node):
        return a.transposed(scope.read(base))
    if not is_transposition(script):
        return a.power(scope, node, scope.read(base), scope.read(script))
    term = variables.constant_matrix(scope, base) if is_a(base, Number, "1") else scope.read(base)
    is_power = "T" in scope.symbols.bare and label(script).endswith("T")
    if is_power and is_matrix(term):
        could_be = term.shape[0] == term.shape[1] and "T" in scope.symbols.sizes
        is_power = could_be and not scope.prefers(node, "a transpose", "a power")
    if is_power or is_a(base, Name, "e") and term is S.Exp1:
        return a.power(scope, node, term, scope.read(script))
    return a.transposed(a.power(scope, node, term, S.NegativeOne) if isinstance(script, Unary) else term)


def _is_small_transpose(scope: Scope, node: Sup) -> bool:
    """Whether it is A^t, with a t of which nothing else is said."""
    symbols, (base, script) = scope.symbols, node.args
    if (
        not is_a(script, Name, "t")
        or symbols.is_ever_an_index("t")
        or "t" in symbols.in_givens | scope.bound.keys()
    ):
        return False
    shape = shape_of(scope.read(base))
    return bool(shape and (shape[0] != shape[1] or not scope.prefers(node, "a power", "a transpose")))


def _entry_of_power(scope: Scope, node: Sup) -> Any:
    """A^{-1}_{ij}, A^T_{ij} and P^n_{ij}, where the script may be on the matrix."""
    base, script = node.base, node.script
    if (
        not isinstance(base, Sub)
        or not c.is_variable(base)
        or not isinstance(entry := scope.read(base), MatrixElement)
    ):
        return None
    rows, columns = entry.parent.shape
    if is_a(script, Name, "T", "top") and 1 not in (rows, columns):
        return MatrixElement(a.transposed(entry.parent), entry.i, entry.j)
    is_first = script.start < base.script.start
    if rows != columns or not is_first and isinstance(script, Number | Frac | Sub):
        return None
    readings, is_usual = ("an entry of a power", "a power of the entry"), is_first and script.text != "2"
    if not isinstance(script, Group) and not scope.takes(node, *readings, is_usual):
        return None
    return MatrixElement(a.power(scope, node, entry.parent, scope.read(script)), entry.i, entry.j)


def marked_matrix(scope: Scope, node: Node) -> Any:
    """P^{(n)}_{ij}, a pseudo-inverse, and a row or a column, where no given says that they are names."""
    if (
        not isinstance(node, Sub | Sup)
        or not c.is_variable(node)
        or scope.symbols.is_given(scope.symbols.key(node))
    ):
        return None
    base, script = node.base, node.script
    key = key_of(stem(node))
    if not (shape := scope.shapes.get(key)) or 1 in shape or key in scope.shapes.guessed:
        return None
    if isinstance(node, Sup) and isinstance(script, Group):
        return _entry_of_power(scope, node)
    if is_a(script, Label, "dagger"):
        return matrices.pseudo_inverse(scope.read(base))
    if isinstance(script, Label) and (found := re.fullmatch(r"\.,?(\w)|(\w),?\.", script.text)):
        matrix, k = scope.read(base), fresh_index(*shape, symbol(found[1] or found[2]))
        at = variables.index(scope, parse(found[1] or found[2]).at(script)) - 1
        if found[1]:
            return Column(MatrixElement(matrix, k - 1, at), k, 1, shape[0])
        return a.transposed(Column(MatrixElement(matrix, at, k - 1), k, 1, shape[1]))
    return None


def _is_choice(scope: Scope, base: Node, script: Node) -> bool:
    """Whether it is C_n^k, as the binomial coefficient is written in China, France and Russia."""
    if (
        not isinstance(base, Sub)
        or not is_a(base.base, Name, "C")
        or scope.symbols.is_given(scope.symbols.key(base))
    ):
        return False
    is_count = bool(c.names(base.script) & set("nNmM")) and bool(c.names(script) - {"T", "top"})
    return is_count or type(base.script) is type(script) is Number and float(base.script.text) > 3


def subscript(scope: Scope, node: Sub) -> Any:
    base, script = node.base, node.script
    if is_a(base, Number, "0", "1"):
        return variables.constant_matrix(scope, node)
    if is_a(base, Group, "‖‖"):
        return norm(scope, base, script)
    if is_a(base, Group, "⟨⟩") and len(items(base.args[0])) == 2:
        if label(script) in ("F", "2"):
            return scope.read(base)
        left, right = base.body.args
        if not is_matrix(scope.read(script)):
            raise script.unreadable("F, or the matrix of the inner product")
        return scope.read(filled(r"(a)^T \cdot M \cdot (b)", node, a=left, M=script, b=right))
    if is_a(base, Group, "⟨⟩"):
        return scope.read(joined(Apply, [node.with_args(Name("Ebb"), script), base.with_text("[]")]))
    if is_a(script, Label, "+") and isinstance(base, Group):
        return sp.Max(calls.number(scope, base), 0, evaluate=False)
    if is_a(base, Group, "[]") and isinstance(script, Relation):
        return binders.between_limits(scope, node, base, script, Empty())
    places = items(script) if isinstance(script, Listing) else factors(script)
    return variables.element(scope, node, scope.read(base), places)


def norm(scope: Scope, group: Group, script: Node | None = None) -> Any:
    body, name = scope.read(group.body), label(script) if script else "2"
    if not is_matrix(body):
        is_unstated = c.is_variable(group.body) and a.key_of_term(body) not in scope.symbols.in_givens
        if is_unstated and scope.shapes.guessed:  # it is a number only to fit a guess
            raise group.unreadable("a given that says which letters are vectors and which are matrices")
        return sp.Abs(body, evaluate=False)
    if 1 not in body.shape and script and name in ("2", "op") and not scope.shapes.guessed:
        is_told_apart = any(isinstance(x, Sub) and x.script.text == "F" for x in walk(scope.statement))
        if name == "op" or is_told_apart or scope.prefers(group, "the spectral norm", "the Frobenius norm"):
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


def indicator_or_transpose(scope: Scope, node: Node) -> Any:
    if isinstance(node, Sub) and node.base.text in calls.INDICATORS and conditions.is_event(node.script):
        return indicator(conditions.event(scope, node.script))
    if is_a(node, Postfix, "'") and not scope.symbols.is_given(scope.symbols.key(node)):
        base = scope.read(node.base)
        return a.transposed(base) if is_matrix(base) else None
    return None
