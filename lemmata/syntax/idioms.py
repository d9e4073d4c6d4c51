"""Ways of drawing a formula that have a plainer spelling."""

from __future__ import annotations

from lemmata.syntax.layout import Token
from lemmata.syntax.tree import (
    Binary,
    Binom,
    Dots,
    Group,
    Name,
    Node,
    Number,
    Product,
    Sum,
    Sup,
    Table,
    bracketed,
    is_a,
    joined,
    walk,
)


def repeated(body: Node, caption: list[Token]) -> Node:
    """Under a brace that counts them, a + ... + a is a multiple and A ... A is a power. Else it is `body`."""
    counts = [each for each in caption if each.kind not in ("{", "}", "word", "prose")]
    parts = body.terms if isinstance(body, Sum) else _multiplied(body)
    members = [each for each in parts if not isinstance(each, Dots)]
    is_number = bool(counts) and all(each.kind == "digit" for each in counts)
    is_count = is_number or len(counts) == 1 and counts[0].kind == "name"
    if not is_count or len(set(members)) != 1 or not 1 < len(members) < len(parts):
        return body
    text = "".join(each.text for each in counts)
    count = (Number if is_number else Name)(text, (), counts[0].start, counts[-1].end, body.source)
    member = bracketed(members[0])
    return (Product("", (count, member)) if isinstance(body, Sum) else Sup("", (member, count))).at(body)


def _multiplied(node: Node) -> list[Node]:
    found, waiting = list[Node](), [node]
    while waiting:
        part = waiting.pop()
        is_product = isinstance(part, Product) or is_a(part, Binary, "cdot", "times")
        (waiting if is_product else found).extend(part.args if is_product else [part])
    return found


def with_binomials(factors: list[Node]) -> list[Node]:
    """A column of two in parentheses is a binomial if its lower entry is a later factor's power."""
    for at, factor in enumerate(factors[:-1]):
        table = factor.body if is_a(factor, Group, "()") else factor
        is_stacked = is_a(table, Table, *(("pmatrix",) if table is factor else ("array", "matrix")))
        if is_stacked and [len(row.args) for row in table.args] == [1, 1]:
            above, below = (row.args[0] for row in table.args)
            powers = (each.script for each in factors[at + 1 :] if isinstance(each, Sup))
            if isinstance(below, Name) and any(below in walk(each) for each in powers):
                factors[at] = joined(Binom, [above, below]).at(factor)
    return factors
