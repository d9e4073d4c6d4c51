"""Derivatives, gradients and Hessians."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import sympy as sp
from sympy import S
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations import terms as t
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions import calls, variables
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax.differentials import as_derivative
from lemmata.syntax.naming import key_of
from lemmata.syntax.tree import (
    Apply,
    Big,
    Binary,
    Derivative,
    Group,
    Listing,
    Name,
    Node,
    Number,
    Prefix,
    Product,
    Sup,
    Word,
    factors,
    is_a,
    label,
    stem,
    ungrouped,
    walk,
)


def _differentiated(scope: Scope, node: Node, body: Any, name: Node) -> Any:
    name = ungrouped(name)
    if (changed := _by_function_of_name(scope, node, body, name)) is not None:
        return changed
    is_row = isinstance(name, Sup) and is_a(name.script, Name, "T", "top")
    name = name.args[0] if is_row else name
    variable = variables.named(scope, name) if c.is_variable(c.unsquared(name)) else None
    if not isinstance(variable, sp.Symbol | sp.MatrixSymbol | t.Entry | MatrixElement):
        raise name.unreadable("a variable to differentiate by")
    if scope.model.meaning(variable) is not None:
        return _by_defined_name(scope, node, body, name, variable)
    if t.is_matrix(body) and t.is_matrix(variable):
        if body.shape[1] != 1 or variable.shape[1] != 1:
            raise node.unreadable("a scalar to differentiate by a matrix, or a column by a column")
        jacobian = t.Deriv(body, variable)
        if is_row or isinstance(body, t.Deriv) or scope.prefers(node, "a Jacobian", "its transpose"):
            return jacobian
        return sp.Transpose(jacobian)
    return a.transposed(t.Deriv(body, variable)) if is_row else t.Deriv(body, variable)


def _by_function_of_name(scope: Scope, node: Node, body: Any, name: Node) -> Any:
    """A derivative by log s or by S^{-1}, for which a new variable stands."""
    is_log = isinstance(name, Prefix | Apply) and is_a(name.head, Word, "log", "ln")
    if not is_log and not (isinstance(name, Sup) and label(name.script) == "-1"):
        return None
    old, body = scope.read(name.args[is_log]), scope.model.unfold(body)
    if (
        not isinstance(old, sp.Symbol | sp.MatrixSymbol)
        or old not in body.free_symbols
        or t.contains(body, t.Conditional)
    ):
        raise name.unreadable("a variable that the expression is written in")
    new = t.fresh(sp.MatrixSymbol("U", *old.shape) if t.is_matrix(old) else t.symbol("u"), body, spare="v w")
    undone = a.power(scope, node, *((S.Exp1, new) if is_log else (new, S.NegativeOne)))
    return t.At(t.Deriv(t.substitute(body, {old: undone}, evaluate=False), new), new, scope.read(name))


def _by_defined_name(scope: Scope, node: Node, body: Any, name: Node, variable: Any) -> Any:
    """dL/dz where z = wx + b: z varies freely, and only then takes its value."""
    if not isinstance(variable, sp.Symbol | sp.MatrixSymbol):
        raise name.unreadable("a variable that is not defined member by member")
    others = t.Model(definitions=tuple(each for each in scope.definitions if each.name != variable))
    free = t.value_of(variable)
    body = t.substitute(others.unfold(body), {variable: free}, evaluate=False)
    if free not in body.free_symbols:
        raise name.unreadable("a variable that the expression is written in")
    with scope.binding({key_of(name): free}):
        return t.At(_differentiated(scope, node, body, name), free, variable)


def _operand(scope: Scope, node: Node, body: Node, differentiate: Any) -> Any:
    """A derivative takes the product after it, unless that opens with a closed bracket of its own."""
    first, *rest = calls.factors_of(scope, body)
    if rest and body.start > node.start and body.end == node.end and isinstance(stem(first), Group | Apply):
        is_usual = not is_a(first, Group, "[]", "{}") and not (
            isinstance(node, Big) and isinstance(stem(first), Apply)
        )
        readings = "a derivative of the whole product", "a derivative of its first factor alone"
        if not scope.takes(node, *readings, is_usual):
            return a.multiplied(
                scope, node, [_of_factor(scope, first, differentiate), *map(scope.read, rest)]
            )
    return _of_factor(scope, body, differentiate)


def _of_factor(scope: Scope, body: Node, differentiate: Any) -> Any:
    if isinstance(body, Sup) and is_a(body.script, Name, "T", "top") and isinstance(body.base, Apply):
        return a.transposed(_of_factor(scope, body.base, differentiate))
    if c.is_variable(body) and (given := scope.symbols.functions.get(key_of(body))):
        body = c.left_of(given)  # df/dx, where f(x) is defined
    return differentiate(scope.read(body))


def derivative(scope: Scope, node: Derivative) -> Any:
    body, *pairs = node.args
    if len(pairs) == 2 and is_a(ungrouped(pairs[0]), Listing, ",") and is_a(ungrouped(body), Listing, ","):
        return _jacobian(scope, node, ungrouped(body).args, ungrouped(pairs[0]).args)
    steps: list[Node] = []
    for name, order in zip(pairs[::2], pairs[1::2], strict=True):
        if not order.text.isdigit():
            raise order.unreadable("a derivative whose order is a number")
        steps += [name] * int(order.text)
    if not any(isinstance(each, Sup) and is_a(each.script, Name, "T", "top") for each in steps[1:]):
        steps.reverse()

    def differentiate(term: Any) -> Any:
        if c.is_variable(body) and isinstance(term, sp.Symbol | sp.MatrixSymbol | t.Entry):
            key = scope.symbols.key(body)
            if key not in scope.symbols.defined and key not in map(scope.symbols.key, steps):
                raise body.unreadable("a given that says how this depends on the variable")
        for name in steps:
            term = _differentiated(scope, node, term, name)
        return term

    return _operand(scope, node, body, differentiate)


def _jacobian(scope: Scope, node: Derivative, outputs: Sequence[Node], inputs: Sequence[Node]) -> Any:
    """d(x, y)/d(u, v), which is a determinant in most books and the matrix in some."""
    rows = [
        [derivative(scope, node.with_args(each, name, node.args[2])) for name in inputs] for each in outputs
    ]
    matrix = a.assembled(scope, node, rows)
    is_number = len(outputs) == len(inputs) and scope.prefers(node, "a determinant", "a matrix")
    return sp.Determinant(matrix) if is_number else matrix


def slashed_derivative(node: Binary) -> Node | None:
    """dy/dx written on one line."""
    if all(
        len(factors(side)) > 1 and is_a(stem(factors(side)[0]), Name, "d", "partial") for side in node.args
    ):
        return as_derivative(node)
    return None


def gradient(scope: Scope, node: Big) -> Any:
    below, above, body = node.below, node.above, node.body
    if above and not is_a(above, Number, "2"):
        raise above.unreadable("a gradient or a Hessian")
    if not below and not above and is_a(body, Big, "nabla") and not any(body.args[:2]):
        above, body = Number("2"), body.body
    if not below:
        call: Node | None = next(
            (each for each in walk(body) if isinstance(each, Apply) and calls.is_call(scope, each)), None
        )
        given = scope.symbols.functions.get(key_of(body)) if c.is_variable(body) else None
        call = c.left_of(given) if given else call
        if call is None or len(c.parameters_of(call)) != 1 or not isinstance(stem(c.head_of(call)), Name):
            raise node.unreadable(r"the variable of the gradient, as in \nabla_x")
        (below,) = c.parameters_of(call)
    names = list(factors(below)) if not above or isinstance(below, Product) else [below, below]

    def differentiate(term: Any) -> Any:
        for name in names:
            term = _differentiated(scope, node, term, name)
        is_laplacian = above and t.is_matrix(term) and not scope.prefers(node, "a Hessian", "a Laplacian")
        return sp.Trace(a.square(scope, node, term, "take the trace of")) if is_laplacian else term

    return _operand(scope, node, body, differentiate)
