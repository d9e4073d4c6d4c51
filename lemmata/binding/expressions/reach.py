"""How far a sum or a product reaches when no bracket says."""

from __future__ import annotations

from collections.abc import Sequence

from lemmata.binding.expressions import calls
from lemmata.binding.scope import Scope
from lemmata.syntax import customs
from lemmata.syntax.naming import bound_names
from lemmata.syntax.templates import replaced
from lemmata.syntax.tree import (
    Apply,
    Big,
    Binary,
    Derivative,
    Integral,
    Label,
    Node,
    Product,
    Sum,
    Unary,
    bracketed,
    gathered,
    is_a,
    joined,
    stem,
)

# Where the last operand of each kind of node stands, which is where a sum with no brackets could.
_OPEN_END = {Unary: 0, Derivative: 0, Product: -1, Binary: 1, Big: 2}


def without_last_factor(scope: Scope, node: Big, names: list[Node]) -> Node | None:
    """The product that is meant, if the last factors stand outside the operator, as a prior does."""
    below, above, body = node.below, node.above, node.body
    is_dotted = is_a(body, Binary, "cdot", "times")
    *inside, last = body.args if is_dotted else calls.factors_of(scope, body)
    is_apart = (
        isinstance(last, Big) or isinstance(last, Apply) and stem(last.head).text in customs.DENSITY | {"pi"}
    )
    if not (is_dotted or is_apart) or not any(_uses(each, names) for each in inside) or _uses(last, names):
        return None
    if not scope.takes(node, "ending before its last factor", "taking that in", is_apart):
        return None
    return joined(Product, [node.with_args(below, above, gathered(Product, inside)), bracketed(last)])


def with_trailing_terms(scope: Scope, node: Sum) -> Node | None:
    """The sum that is meant, if terms after a big sum go on using its index."""
    for at in reversed(range(len(node.args) - 1)):
        term, *rest = _absorbing(scope, node, node.args[at], node.args[at + 1 :])
        if at + len(rest) + 1 < len(node.args):
            return gathered(Sum, [*node.args[:at], term, *rest])
    return None


def _absorbing(scope: Scope, whole: Node, term: Node, rest: Sequence[Node]) -> list[Node]:
    if type(term) not in _OPEN_END or is_a(term, Binary, "/"):
        return [term, *rest]
    parts = list(term.args)
    end = _OPEN_END[type(term)]
    parts[end], *later = _absorbing(scope, whole, parts[end], rest)
    if is_a(term, Big, "sum"):
        names = [x for x in bound_names(parts[0]) if x.text not in scope.bound and not _uses(parts[1], [x])]
        count = max((k + 1 for k, each in enumerate(later) if _uses(each, names, labels=False)), default=0)
        readings = "taking in the terms that use its index", "ending before them"
        if count and scope.takes(term, *readings, not _mean_more(scope, names, whole, len(rest))):
            parts[2], later = bracketed(joined(Sum, [parts[2], *later[:count]])), later[count:]
    return [term.with_args(*parts), *later]


def _mean_more(scope: Scope, names: list[Node], whole: Node, trailing: int) -> bool:
    """Whether an index has a meaning anywhere but in the last terms of this sum."""
    symbols, kept = scope.symbols, whole.with_args(*whole.args[:-trailing])
    is_known = (x.text in symbols.sizes | symbols.varying or symbols.is_given(x.text) for x in names)
    return any(is_known) or _uses(replaced(scope.statement, {whole: kept}), names)


def _uses(node: Node, names: list[Node], labels: bool = True) -> bool:
    """Whether one of the names is free in the tree. A label, such as that of x_{-i}, may hide one."""
    if isinstance(node, Big) and (free := [x for x in names if x not in bound_names(node.below)]) != names:
        return _uses(node.above, names, labels) or any(_uses(each, free, labels) for each in node.args)
    if isinstance(node, Integral):
        names = [each for each in names if each not in node.variables]
    is_hidden = labels and isinstance(node, Label) and bool(names)
    return node in names or is_hidden or any(_uses(each, names, labels) for each in node.args)
