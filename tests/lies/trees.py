"""Formulas as plain tuples, with a printer and an exact evaluator that share nothing with lemmata.

A tree is an int, a letter, or `(operation, *arguments)`.
"""

from fractions import Fraction
from itertools import product
from math import comb, prod

import numpy as np

_TEMPLATES = {
    "+": "{0} + {1}",
    "-": "{0} - {1}",
    "*": r"{0} \cdot {1}",
    "@": "{0} {1}",
    "/": r"\frac{{{0}}}{{{1}}}",
    "^": "{0}^{{{1}}}",
    "at": "{0}_{{{1}}}",
    "abs": r"\left|{0}\right|",
    "max": r"\max({0}, {1})",
    "min": r"\min({0}, {1})",
    "binom": r"\binom{{{0}}}{{{1}}}",
    "above": r"\mathbb{{1}}\{{{0} > {1}\}}",
    "sum": r"\sum_{{{0}={1}}}^{{{2}}} {3}",
    "prod": r"\prod_{{{0}={1}}}^{{{2}}} {3}",
    "E": r"\mathbb{{E}}\left[{0}\right]",
    "E|": r"\mathbb{{E}}\left[{0} \mid {1}\right]",
    "Var": r"\operatorname{{Var}}\left({0}\right)",
    "Var|": r"\operatorname{{Var}}\left({0} \mid {1}\right)",
    "Cov": r"\operatorname{{Cov}}\left({0}, {1}\right)",
    "P": r"P\left({0} > {1}\right)",
    "T": r"{0}^\top",
    "inv": "{0}^{{-1}}",
    "tr": r"\operatorname{{tr}}\left({0}\right)",
    "det": r"\det\left({0}\right)",
    "form": r"{0}^\top {1} {2}",
}
_LOOSE = {"+", "-", "sum", "prod"}
_PLAIN = {"abs", "binom", "E", "E|"}


def latex(tree):
    """Brackets are generous, so that the text has one reading."""
    if not isinstance(tree, tuple):
        return str(tree)
    operation, *parts = tree
    texts = [latex(part) for part in parts]
    for at, part in enumerate(parts):
        if isinstance(part, tuple) and _needs_brackets(operation, at, part[0]):
            texts[at] = rf"\left({texts[at]}\right)"
    return _TEMPLATES[operation].format(*texts)


def _needs_brackets(outer, at, inner):
    if outer in ("^", "T", "inv", "form"):
        return (at == 0 or outer == "form") and inner not in _PLAIN
    if outer in ("*", "@") or (outer, at) in (("-", 1), ("sum", 3), ("prod", 3)):
        return inner in _LOOSE or (outer == "@" and inner == "*")
    return False


def places(tree, path=()):
    """Each subtree with its path. A binder's index and a family's name are not subtrees."""
    yield path, tree
    if isinstance(tree, tuple):
        for at in range(2 if tree[0] in ("sum", "prod", "at") else 1, len(tree)):
            yield from places(tree[at], (*path, at))


def replaced(tree, path, new):
    if not path:
        return new
    return (*tree[: path[0]], replaced(tree[path[0]], path[1:], new), *tree[path[0] + 1 :])


def renamed(tree, old, new):
    if isinstance(tree, tuple):
        return (tree[0], *(renamed(part, old, new) for part in tree[1:]))
    return new if tree == old else tree


def value(tree, point):
    """The exact value. `point["outcomes"]` lists (probability, values). Raises ZeroDivisionError."""
    if not isinstance(tree, tuple):
        return Fraction(tree) if isinstance(tree, int) else point[tree]
    operation, *parts = tree
    if operation in ("sum", "prod"):
        index, lower, upper, body = parts
        indices = range(int(value(lower, point)), int(value(upper, point)) + 1)
        terms = [value(body, point | {index: Fraction(k)}) for k in indices]
        return sum(terms, Fraction(0)) if operation == "sum" else prod(terms, start=Fraction(1))
    if operation in _MOMENTS:
        return _MOMENTS[operation](point, *parts)
    return _OPERATIONS[operation](*(value(part, point) for part in parts))


def _mean(point, body, given=None):
    outcomes = [(p, values) for p, values in point["outcomes"] if not given or values[given] == point[given]]
    return sum(p * value(body, point | values) for p, values in outcomes) / sum(p for p, _ in outcomes)


def _covariance(point, a, b, given=None):
    return _mean(point, ("*", a, b), given) - _mean(point, a, given) * _mean(point, b, given)


def _determinant(matrix):
    if not len(matrix):
        return Fraction(1)
    return sum(matrix[0, j] * _cofactor(matrix, 0, j) for j in range(len(matrix)))


def _cofactor(matrix, i, j):
    return (-1) ** (i + j) * _determinant(np.delete(np.delete(matrix, i, 0), j, 1))


def _inverse(matrix):
    size, determinant = range(len(matrix)), _determinant(matrix)
    return np.array([[_cofactor(matrix, j, i) / determinant for j in size] for i in size])


def independent(**laws):
    """The joint outcomes of variables whose laws map a value to its probability."""
    rows = product(*(law.items() for law in laws.values()))
    return [
        (prod(p for _, p in row), {name: Fraction(x) for name, (x, _) in zip(laws, row, strict=True)})
        for row in rows
    ]


_MOMENTS = {
    "E": _mean,
    "E|": _mean,
    "Cov": _covariance,
    "Var": lambda point, a: _covariance(point, a, a),
    "Var|": lambda point, a, given: _covariance(point, a, a, given),
    "P": lambda point, a, b: _mean(point, ("above", a, b)),
}
_OPERATIONS = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "@": lambda a, b: a @ b,
    "/": lambda a, b: a / b,
    "^": lambda a, n: a ** int(n),
    "at": lambda family, index: family[int(index)],
    "abs": abs,
    "max": max,
    "min": min,
    "binom": lambda n, k: Fraction(comb(int(n), int(k))),
    "above": lambda a, b: Fraction(a > b),
    "T": lambda a: a.T,
    "inv": _inverse,
    "tr": np.trace,
    "det": _determinant,
    "form": lambda u, a, v: (u.T @ a @ v)[0, 0],
}
