"""Small tools for the syntax trees of formulas."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TypeGuard

from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.naming import bound_names, is_transposition, spelling
from lemmata.syntax.tree import (
    Apply,
    Big,
    Binary,
    Empty,
    Group,
    Integral,
    Listing,
    Name,
    Node,
    Number,
    Prefix,
    Product,
    Relation,
    Sub,
    Sum,
    Sup,
    Table,
    Unary,
    Word,
    is_a,
    joined,
    stem,
    walk,
)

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


def made(kind: type[Node], text: str, like: Node, *parts: Node) -> Node:
    """A new node that answers for the place of another."""
    return kind(text, parts, like.start, like.end, like.source)


def grouped(node: Node) -> Node:
    return node if c.is_variable(node) or isinstance(node, Number) else joined(Group, [node], "()")


def bare(node: Node) -> Node:
    while is_a(node, Group, "()", "[]", "{}") and not isinstance(node.body, Listing | Table | Empty):
        node = node.body
    return node


def operands(node: Node) -> tuple[Node, ...]:
    """The terms of a sum, the factors of a product, or else the node alone."""
    node = bare(node)
    return tuple(map(bare, node.args)) if isinstance(node, Sum) else tuple(map(bare, factors(node)))


def factors(node: Node) -> list[Node]:
    is_product = isinstance(node, Product) or is_a(node, Binary, "cdot", "times")
    return [each for part in node.args for each in factors(part)] if is_product else [node]


def are_same(one: Node, other: Node) -> bool:
    """Whether two trees differ in nothing but brackets and multiplication signs."""
    one, other = bare(one), bare(other)
    first, second = factors(one), factors(other)
    if len(first) == 1:
        if (type(one), one.text) != (type(other), other.text):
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


def is_call(node: Node) -> TypeGuard[Apply]:
    """Whether a name before a bracket is plainly a function, and not a factor."""
    if not isinstance(node, Apply):
        return False
    head, inner = node.head, node.inner
    if any(isinstance(each, Sup) and is_transposition(each.script) for each in walk(head)):
        return False
    name = stem(head)
    if isinstance(name, Word) or isinstance(inner, Listing | Relation) or name.text in ELEMENTARY - {"B"}:
        return True
    if name.text in customs.DENSITY and is_a(inner, Binary, "cap", "cup", "setminus"):
        return True
    if isinstance(head, Sub) and isinstance(inner, Sum) and _is_coefficient(head, inner):
        return False
    is_complement = isinstance(inner, Sum) and isinstance(inner.terms[0], Number) and isinstance(head, Name)
    if name.text in OPERATORS - {"V", "D", "P", "M", "I", "H", "G"} or name.text in ("g", "L", "ell", "phi"):
        return not is_complement
    is_about_variable = isinstance(head, Sub) and name.text in OPERATORS
    return is_about_variable or (is_name(inner) or isinstance(inner, Number)) and node.argument.text == "()"


def _is_coefficient(head: Sub, inner: Sum) -> bool:
    """Whether it is like the p_i of p_i(1 - p_i), or the weight g_{nk} of g_{nk}(x_n - m_k)."""
    terms = [each.operand if isinstance(each, Unary) else each for each in inner.terms]
    indices = c.names(head.script)
    return head in terms or len(indices) > 1 and indices <= customs.INDEX & c.names(inner)


def is_operator(node: Node) -> bool:
    """Whether it is a call of anything but an elementary function, or an average in angle brackets."""
    is_average = is_a(stem(node), Group, "⟨⟩") and not isinstance(stem(node).args[0], Listing)
    return (
        is_call(node) and stem(node.head).text not in ELEMENTARY or is_average and not isinstance(node, Sup)
    )


def bound_by(node: Node) -> list[Node]:
    if isinstance(node, Big):
        return bound_names(node.below)
    return list(node.variables) if isinstance(node, Integral) else []


@lru_cache(maxsize=4096)
def variables(node: Node) -> tuple[Node, ...]:
    """The variables that a tree uses, without the names of functions and the variables that it binds."""
    return tuple(dict.fromkeys(_variables(node)))


def _variables(node: Node) -> Iterator[Node]:
    if c.is_variable(node):
        yield from [node] * (node.text not in _CONSTANTS)
    elif isinstance(node, Sup) and is_transposition(node.script):
        yield from _variables(node.base)
    elif isinstance(node, Prefix) or is_call(node):
        head = node.head
        if isinstance(head, Sub):
            yield from _variables(head.script)
        yield from _variables(node.argument)
    else:
        bound = [] if node.text == "nabla" else bound_by(node)
        yield from (each for part in node.args for each in _variables(part) if each not in bound)


def free_letters(node: Node) -> set[str]:
    """The letters that no sum or integral within it binds, those of subscripts among them."""
    found = {node.text} if isinstance(node, Name) else set[str]()
    return found.union(*map(free_letters, node.args)) - {each.text for each in bound_by(node)}


def keys(*nodes: Node) -> set[str]:
    return {key(each) for node in nodes for each in variables(node)}


def letters(*nodes: Node) -> set[str]:
    return {letter(each) for node in nodes for each in variables(node)}


def shown(node: Node) -> str:
    """A part as it was written. A font's command and closing brace lie just outside its letter."""
    node = node.body if is_a(node, Group, "{}") and node.written[0] == "{" else node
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
