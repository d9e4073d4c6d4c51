"""LaTeX mathematics as a tree, for turning it into text and for measuring it."""

from __future__ import annotations

import re
from typing import NamedTuple

_TOKEN = re.compile(r"\\(?:begin|end)\{[A-Za-z*]+\}|\\operatorname\*|\\[A-Za-z]+|\\.|\s+|.", re.DOTALL)
_INSIDE = r"((?:\\.|[^$\\])+?)"
# Prices stay text: "$5 or $x$" has one formula, and "$5-$6" has none.
_MATH = re.compile(
    rf"(?<!\\)(?:\$\${_INSIDE}\$\$|\$(?!\d[^$]*\s\$){_INSIDE}\$(?!\d)|\\\({_INSIDE}\\\)|\\\[{_INSIDE}\\\])",
    re.DOTALL,
)
FRACTIONS = {r"\frac", r"\tfrac", r"\dfrac"}
WORDS = {r"\mathrm", r"\text", r"\textrm", r"\operatorname", r"\operatorname*"}
FONTS = {r"\mathbf", r"\boldsymbol", r"\mathcal", r"\mathbb", r"\mathsf", r"\mathit"}
ACCENTS = {
    r"\bar": "\u0304",
    r"\overline": "\u0304",
    r"\hat": "\u0302",
    r"\widehat": "\u0302",
    r"\tilde": "\u0303",
    r"\vec": "\u20d7",
    r"\dot": "\u0307",
    r"\ddot": "\u0308",
    r"\check": "\u030c",
    r"\breve": "\u0306",
}
_ARITY = dict.fromkeys([*FRACTIONS, r"\binom", r"\overset", r"\stackrel"], 2) | dict.fromkeys(
    [*WORDS, *FONTS, *ACCENTS, r"\sqrt", r"\left", r"\right", "^", "_"], 1
)


class Node(NamedTuple):
    """A token with its arguments. A group has the head `{`, and an environment its `\\begin`."""

    head: str
    arguments: tuple[list[Node], ...]
    start: int
    end: int
    is_bare: bool = False  # it is an argument with no braces round it


def parse(tex: str) -> list[Node]:
    return _sequence([(found.group(), found.start()) for found in _TOKEN.finditer(tex)][::-1])[0]


def _sequence(tokens: list[tuple[str, int]]) -> tuple[list[Node], int]:
    nodes: list[Node] = []
    while tokens:
        token, start = tokens[-1]
        if token == "}" or token.startswith(r"\end{"):
            tokens.pop()
            return nodes, start + len(token)
        nodes.append(_node(tokens))
    return nodes, nodes[-1].end if nodes else 0


def _node(tokens: list[tuple[str, int]]) -> Node:
    token, start = tokens.pop()
    if token == "{" or token.startswith(r"\begin{"):
        inside, end = _sequence(tokens)
        return Node(token, (inside,), start, end)
    arguments, end = [], start + len(token)
    for _ in range(_ARITY.get(token, 0)):
        while tokens and tokens[-1][0].isspace():
            tokens.pop()
        argument = _node(tokens) if tokens else Node("", (), end, end)
        arguments.append(argument.arguments[0] if argument.head == "{" else [argument._replace(is_bare=True)])
        end = argument.end
    return Node(" " if token.isspace() else token, tuple(arguments), start, end)


def cells(nodes: list[Node]) -> list[list[list[Node]]]:
    """The rows of an environment, each a list of cells."""
    rows: list[list[list[Node]]] = [[[]]]
    for node in nodes:
        if node.head == "\\\\":
            rows.append([[]])
        elif node.head == "&":
            rows[-1].append([])
        else:
            rows[-1][-1].append(node)
    return rows


def split_prose(prose: str) -> list[tuple[str, bool]]:
    """The stretches of a text with `$math$` in it, each with whether it is mathematics."""
    stride = _MATH.groups + 1
    return [
        (part, True) if at % stride else (part.replace(r"\$", "$"), False)
        for at, part in enumerate(_MATH.split(prose))
        if part
    ]
