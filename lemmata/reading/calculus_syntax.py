"""Recognising differentials in fractions and products."""

from __future__ import annotations

from lemmata.reading.syntax import EMPTY, ONE, Node, factors, gathered, joined, stem


def _flat(node: Node) -> list[Node]:
    """The factors, with d(...) taken apart."""
    parts: list[Node] = []
    for part in factors(node):
        inner = stem(part)
        if inner.kind == "apply" and _is_d(stem(inner.args[0])):
            parts += [inner.args[0], restemmed(part, inner.args[1])]
        else:
            parts.append(part)
    return parts


def restemmed(node: Node, base: Node) -> Node:
    """The scripts of `node` on another base."""
    if node.kind in ("sub", "sup", "postfix"):
        return node.with_args(restemmed(node.args[0], base), *node.args[1:])
    return base


def _is_d(node: Node) -> bool:
    return node.has("name", "d", "partial")


def as_derivative(fraction: Node) -> Node | None:
    """The derivative that a fraction spells. Its body is empty if the operand follows the fraction."""
    above, below = map(_flat, fraction.args)
    sign, order = above[0].args if above[0].kind == "sup" else (above[0], ONE)
    variables = below[1::2]
    if not _is_d(sign) or len(below) % 2 or any(part != sign for part in below[::2]):
        return None
    pairs: list[Node] = []
    is_first_order = order == ONE or order.text == str(
        len(variables)
    )  # in each, so that sigma^2 is a variable
    for variable in variables:
        raised = variable.kind == "sup" and variable.args[1].kind in ("number", "name")
        if raised and not is_first_order and not variable.args[1].has("name", "T", "top"):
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
    body = gathered("product", above[1:]) if above[1:] else EMPTY
    return Node("derivative", "", (body, *pairs), fraction.start, fraction.end, fraction.source)


def split_differentials(body: Node) -> tuple[Node, list[Node]]:
    """An integrand such as dx/x without its differential, and the variable."""
    *before, last = factors(body)
    if last.kind != "frac":
        return body, []
    above = factors(last.args[0])
    if len(above) < 2 or not above[-2].has("name", "d"):
        return body, []
    numerator = gathered("product", above[:-2]) if above[:-2] else ONE
    return gathered("product", [*before, joined("frac", [numerator, last.args[1]])]), [above[-1]]
