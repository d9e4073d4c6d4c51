"""Recognising differentials in fractions and products."""

from __future__ import annotations

from lemmata.syntax.tree import (
    EMPTY,
    ONE,
    Apply,
    Derivative,
    Frac,
    Name,
    Node,
    Number,
    Postfix,
    Product,
    Sub,
    Sup,
    factors,
    gathered,
    is_a,
    items,
    joined,
    stem,
    walk,
)


def _flat(node: Node) -> list[Node]:
    """The factors, with d(...) taken apart."""
    parts: list[Node] = []
    for part in factors(node):
        inner = stem(part)
        if isinstance(inner, Apply) and _is_d(stem(inner.head)):
            parts += [inner.head, restemmed(part, inner.argument)]
        else:
            parts.append(part)
    return parts


def restemmed(node: Node, base: Node) -> Node:
    """The scripts of `node` on another base."""
    if isinstance(node, Sub | Sup | Postfix):
        return node.with_args(restemmed(node.base, base), *node.args[1:])
    return base


def _is_d(node: Node) -> bool:
    return is_a(node, Name, "d", "partial")


def as_derivative(fraction: Node) -> Node | None:
    """The derivative that a fraction spells. Its body is empty if the operand follows the fraction."""
    above, below = map(_flat, fraction.args)
    sign, order = above[0].args if isinstance(above[0], Sup) else (above[0], ONE)
    variables = below[1::2]
    if not _is_d(sign) or len(below) % 2 or any(part != sign for part in below[::2]):
        return None
    pairs: list[Node] = []
    is_first_order = order == ONE or order.text == str(
        len(variables)
    )  # in each, so that sigma^2 is a variable
    for variable in variables:
        raised = isinstance(variable, Sup) and (
            isinstance(variable.script, Number | Name) or variable.script == order
        )
        if raised and not is_first_order and not is_a(variable.args[1], Name, "T", "top"):
            pairs += variable.args
        else:
            pairs += [variable, ONE]
    orders = pairs[1::2]
    if all(each.text.isdigit() and len(each.text) < 3 for each in [order, *orders]):
        agrees = sum(int(each.text) for each in orders) == int(order.text)
    else:
        agrees = orders == [order]
    if not agrees:
        raise fraction.unreadable("the same order of derivative above and below")
    body = gathered(Product, above[1:]) if above[1:] else EMPTY
    return Derivative("", (body, *pairs), fraction.start, fraction.end, fraction.source)


def split_differentials(body: Node) -> tuple[Node, list[Node]]:
    """An integrand such as dx/x or {f(x) dx} without its differential, and the variable."""
    *before, last = factors(body)
    parts, variables = [*before, *factors(last)], list[Node]()
    while len(parts) > 2 and is_a(parts[-2], Name, "d") and isinstance(stem(parts[-1]), Name):
        parts, variables = parts[:-2], [parts[-1], *variables]
    if variables:
        return gathered(Product, parts), variables
    if not isinstance(last, Frac):
        return body, []
    above = factors(last.above)
    if len(above) < 2 or not is_a(above[-2], Name, "d"):
        return body, []
    numerator = gathered(Product, above[:-2]) if above[:-2] else ONE
    return gathered(Product, [*before, joined(Frac, [numerator, last.below])]), [above[-1]]


def named_below(below: Node, body: Node) -> list[Node]:
    """The variables of an integral with no differential that lists them under its sign, as a sum does."""
    used = set(walk(body))
    names = list(items(below))
    is_listed = all(isinstance(stem(each), Name) for each in names) and any(each in used for each in names)
    return names if is_listed else []
