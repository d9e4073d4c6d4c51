"""Small tools for the syntax trees of formulas."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from lemmata.reading import Node
from lemmata.reading import clauses as c
from lemmata.reading.naming import bound_names, is_transposition, spelling
from lemmata.reading.syntax import joined, stem, walk

Pair = tuple[Node, Node]

ELEMENTARY = frozenset(
    """
    log ln lg exp sin cos tan sinh cosh tanh arctan arcsin arccos det tr Tr trace diag Gamma B erf
    erfc psi Phi max min sgn abs logit
    """.split()  # noqa: SIM905
)
OPERATORS = frozenset(
    """
    E Ebb Ebold Var var Vbb V D Cov cov Corr corr P Pr Pbb p q f F M G H h I KL MSE Bias Skew Kurt
    sd
    """.split()  # noqa: SIM905
)
_SQUARED = ("sigma", "s", "S", "tau", "chi", "omega")
_IN_BRACES = re.compile(r"\{(?:[^{}]|\{[^{}]*\})*\}")
_CONSTANTS = ("e", "pi", "infty", "top", "partial")


def made(kind: str, text: str, like: Node, *parts: Node) -> Node:
    """A new node that answers for the place of another."""
    return Node(kind, text, parts, like.start, like.end, like.source)


def grouped(node: Node) -> Node:
    return node if c.is_variable(node) or node.kind == "number" else joined("group", [node], "()")


def bare(node: Node) -> Node:
    while node.has("group", "()", "[]", "{}") and node.args[0].kind not in ("list", "table", "empty"):
        node = node.args[0]
    return node


def operands(node: Node) -> tuple[Node, ...]:
    """The terms of a sum, the factors of a product, or else the node alone."""
    node = bare(node)
    return tuple(map(bare, node.args)) if node.kind == "sum" else tuple(map(bare, factors(node)))


def factors(node: Node) -> list[Node]:
    is_product = node.kind == "product" or node.has("binary", "cdot", "times")
    return [each for part in node.args for each in factors(part)] if is_product else [node]


def are_same(one: Node, other: Node) -> bool:
    """Whether two trees differ in nothing but brackets and multiplication signs."""
    one, other = bare(one), bare(other)
    first, second = factors(one), factors(other)
    if len(first) == 1:
        if (one.kind, one.text) != (other.kind, other.text):
            return False
        first, second = list(one.args), list(other.args)
    return len(first) == len(second) and all(map(are_same, first, second))


def size(node: Node) -> int:
    return sum(1 for _ in walk(node))


def is_name(node: Node) -> bool:
    """Whether it is a variable or the square of one, and so can be defined."""
    base = c.unsquared(node)
    is_variance = base is node or stem(base).text.startswith(_SQUARED)
    return c.is_variable(base) and is_variance and node.text not in ("e", "const")


def key(variable: Node) -> str:
    """What a variable is known by: x_i and x_j are the same, and x_0 is another."""
    spelled = spelling(c.unsquared(variable))
    runs = any(c.names(index) & set("ijklt") for index in spelled.indices)
    return f"{spelled.family}[{len(spelled.indices)}]" if runs else spelled.plain


def letter(variable: Node) -> str:
    """What x, x_i and a bold x have in common."""
    return stem(variable).text.replace("bold", "").replace("vec", "")


def is_call(node: Node) -> bool:
    """Whether a name before a bracket is plainly a function, and not a factor."""
    if node.kind != "apply":
        return False
    head, inner = node.args[0], node.args[1].args[0]
    if any(each.kind == "sup" and is_transposition(each.args[1]) for each in walk(head)):
        return False
    name = stem(head)
    if name.kind == "word" or inner.kind in ("list", "relation") or name.text in ELEMENTARY - {"B"}:
        return True
    is_complement = inner.kind == "sum" and inner.args[0].kind == "number" and head.kind == "name"
    if name.text in OPERATORS - {"V", "D", "P", "M", "I", "H", "G"} or name.text in ("g", "L", "ell", "phi"):
        return not is_complement
    is_about_variable = head.kind == "sub" and name.text in OPERATORS
    return is_about_variable or (is_name(inner) or inner.kind == "number") and node.args[1].text == "()"


def is_operator(node: Node) -> bool:
    """Whether it is a call of anything but an elementary function, or an average in angle brackets."""
    is_average = stem(node).has("group", "⟨⟩") and stem(node).args[0].kind != "list"
    return is_call(node) and stem(node.args[0]).text not in ELEMENTARY or is_average and node.kind != "sup"


def bound_by(node: Node) -> list[Node]:
    if node.kind == "big":
        return bound_names(node.args[0])
    return list(node.args[3:]) if node.kind == "integral" else []


@lru_cache(maxsize=4096)
def variables(node: Node) -> tuple[Node, ...]:
    """The variables that a tree uses, without the names of functions and the variables that it binds."""
    return tuple(dict.fromkeys(_variables(node)))


def _variables(node: Node) -> Iterator[Node]:
    if c.is_variable(node):
        yield from [node] * (node.text not in _CONSTANTS)
    elif node.kind == "sup" and is_transposition(node.args[1]):
        yield from _variables(node.args[0])
    elif node.kind == "prefix" or is_call(node):
        head = node.args[0]
        if head.kind == "sub":
            yield from _variables(head.args[1])
        yield from _variables(node.args[1])
    else:
        bound = [] if node.text == "nabla" else bound_by(node)
        yield from (each for part in node.args for each in _variables(part) if each not in bound)


def free_letters(node: Node) -> set[str]:
    """The letters that no sum or integral within it binds, those of subscripts among them."""
    found = {node.text} if node.kind == "name" else set[str]()
    return found.union(*map(free_letters, node.args)) - {each.text for each in bound_by(node)}


def keys(*nodes: Node) -> set[str]:
    return {key(each) for node in nodes for each in variables(node)}


def letters(*nodes: Node) -> set[str]:
    return {letter(each) for node in nodes for each in variables(node)}


def shown(node: Node) -> str:
    """A part as it was written. A font's command and closing brace lie just outside its letter."""
    node = node.args[0] if node.has("group", "{}") and node.written[0] == "{" else node
    source, start, end = node.source, node.start, node.end
    if _IN_BRACES.fullmatch(node.written):  # as a lone argument is
        start, end = start + 1, end - 1
    depth = lowest = 0
    for character in source[start:end].replace(r"\{", "").replace(r"\}", ""):
        depth += (character == "{") - (character == "}")
        lowest = min(lowest, depth)
    for _ in range(-lowest):
        start = max(0, source.rfind("{", 0, start))
        before = source[:start].rstrip("abcdefghijklmnopqrstuvwxyz")
        start = len(before) - 1 if before.endswith("\\") else start
    return " ".join((source[start:end] + "}" * (depth - lowest)).replace("&", "").split())
