"""Named laws in their many notations."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import sympy as sp
from sympy import S

from derivations.laws import LAWS, Categorical, Law, Multinomial, MultivariateNormal, Normal, Written
from derivations.terms import Formula, Shape, fresh_index, is_matrix, shape_of
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions import conditions, variables
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax.tree import (
    EMPTY,
    Apply,
    Group,
    Listing,
    Name,
    Node,
    Number,
    Prefix,
    Sub,
    Sup,
    Word,
    bracketed,
    is_a,
    items,
    stem,
    ungrouped,
    walk,
)

_SCRIPT_LETTERS = {"Pcal": "poisson", "Ecal": "exp", "Gcal": "gamma", "Ccal": "cauchy"}
_RECIPROCALS = {"rate": ("scale", "mean"), "scale": ("rate",), "variance": ("precision",)}


def _candidates(head: Node) -> list[type[Law]]:
    base = stem(head)
    name = _SCRIPT_LETTERS.get(base.text) or base.text.removesuffix("cal").removesuffix("bold").lower()
    if base.text == "chi" and isinstance(head, Sup) and is_a(head.script, Number, "2"):
        name = "chi2"
    elif base.text == "Gamma" and isinstance(head, Sup) and head.script.written.strip("{}") == "-1":
        name = "invgamma"
    elif not isinstance(head, Name | Word | Sub):
        return []
    return [law for law in LAWS if name in law.spellings]


def spells_law(node: Node, surely: bool = True) -> bool:
    """Whether a tree is written as a law is, whatever the givens say. An unsure one may be a value too."""
    head, group = node.args if isinstance(node, Apply) else (node, EMPTY)
    if not _candidates(head) or not surely:
        return bool(_candidates(head)) or _is_lognormal(node)
    base, has_two = stem(head), bool(group) and isinstance(group.args[0], Listing)
    if base.text in ("chi", "t"):
        return any(isinstance(each, Sub) for each in walk(head)) or bool(group) and base.text == "chi"
    if isinstance(base, Word):
        return bool(group) and base.text not in ("exp", "ln", "norm")
    return has_two and base.text in ("N", "Ncal", "U", "Ucal")


def _is_lognormal(node: Node) -> bool:
    is_logged = (
        isinstance(node, Prefix) and node.head.text in ("ln", "log") and isinstance(node.argument, Apply)
    )
    return is_logged and stem(node.args[1].args[0]).text in ("N", "Ncal")


def is_law(scope: Scope, node: Node) -> bool:
    """Whether a tree is surely a law or its density, even where a value could stand."""
    head, group = node.args if isinstance(node, Apply) else (node, EMPTY)
    base = stem(head)
    if (
        not _candidates(head)
        or scope.survey.key(head) in scope.survey.functions
        or base.text in ("exp", "ln")
    ):
        return False
    if not group or scope.survey.is_given(scope.survey.key(head)):
        return False
    has_point = is_a(group.args[0], Listing, "|", ";")
    if base.text in ("Beta", "Gamma", "Exp") and isinstance(base, Word):
        return has_point or base.text != "Gamma" or isinstance(group.args[0], Listing)
    if isinstance(base, Word) or base.text.endswith("cal") and base.text not in _SCRIPT_LETTERS:
        return base.text != "norm"
    return (
        base.text == "N"
        and isinstance(group.args[0], Listing)
        or has_point
        and base.text in ("U", "t", "chi", "Gamma")
    )


def law_and_point(scope: Scope, node: Node) -> tuple[Law, Any]:
    """N(x; m, v) as the law and x. The point is None if there is none."""
    head, group = node.args
    inner = group.args[0]
    if not is_a(inner, Listing, "|", ";"):
        return law(scope, node), None
    point = scope.read(c.leaves(inner)[0] if len(items(inner.args[0])) == 1 else bracketed(inner.args[0]))
    parameters = [leaf for part in inner.args[1:] for leaf in c.leaves(part)]
    found = _built(scope, node, head, parameters, shape_of(point))
    return found, fitted(scope, node, point, found)


def fitted(scope: Scope, node: Node, value: Any, found: Law) -> Any:
    """A value of the law, which must have its shape."""
    value = a.widened(scope, value, found.shape, guess=False) if found.shape else value
    if not scope.same_shape(shape_of(value), found.shape):
        raise scope.mismatch(node, "match a value and a law of the shapes", shape_of(value), found.shape)
    return value


def law(scope: Scope, node: Node, shape: Shape | None = None) -> Law:
    """The law that stands where one must. `shape` is that of a draw, if it is known."""
    node = ungrouped(node)
    if _is_lognormal(node):
        return _built(scope, node, Word("lognormal"), c.parameters_of(node.args[1]), shape)
    head, group = node.args if isinstance(node, Apply) else (node, EMPTY)
    if group and stem(head).text[0] == "U" and isinstance(group.args[0], Group):
        group = group.args[0]  # U([a, b])
    if is_a(group, Group, "{}") and stem(head).text[0] == "U":
        return _discrete_uniform(scope, group)
    parameters = c.leaves(group.args[0]) if group else []
    return _built(scope, node, head, parameters, shape)


def _discrete_uniform(scope: Scope, group: Node) -> Law:
    allowed = conditions.values(scope, group)
    if allowed.members and all(each.is_Integer for each in allowed.members):
        members, k = set(allowed.members), fresh_index()
        mass = sp.Piecewise((S.One / len(members), sp.Or(*(sp.Eq(k, each) for each in members))), (0, True))
        return Written(Formula(mass, k), min(members), max(members), True)
    if not allowed.domain.integer:
        raise group.unreadable("a set of whole numbers")
    lower, upper = allowed.domain.lower, allowed.domain.upper
    return Written(Formula(1 / (upper - lower + 1), fresh_index(lower, upper)), lower, upper, True)


def _built(scope: Scope, node: Node, head: Node, parameters: Sequence[Node], shape: Shape | None) -> Law:
    candidates = _candidates(head)
    if not candidates:
        raise node.unreadable("a known law, such as N(m, v), Beta(a, b) or Poisson(r)")
    scripted = head.base if isinstance(head, Sup) else head
    if isinstance(scripted, Sub) and Normal in candidates:
        length = variables.index(scope, scripted.script)
        if shape:
            scope.agree(shape[0], length)
        shape = length, S.One
    elif isinstance(scripted, Sub) and not is_vector_law(candidates[0]):
        parameters = [*items(ungrouped(scripted.script)), *parameters]
    kind = candidates[0] if len(candidates) == 1 else Normal
    values = _parameters(scope, node, kind, parameters)
    if kind is Normal and (shape or any(map(is_matrix, values))) and shape != (1, 1):
        return _multivariate_normal(scope, node, values, shape)
    for domain, value in zip(kind.parameters.values(), values, strict=True):
        a.column(scope, node, value) if domain.rank else a.scalar(scope, node, value)
    found = Multinomial(1, *values) if kind is Categorical and shape else kind(*values)  # one-hot
    _note_conventions(scope, found)
    return found


def is_vector_law(kind: type[Law]) -> bool:
    return any(domain.rank for domain in kind.parameters.values())


def _parameters(scope: Scope, node: Node, kind: type[Law], nodes: Sequence[Node]) -> list[Any]:
    names = list(kind.parameters)
    if (
        names == ["n", "p"]
        and len(nodes) == 2
        and nodes[1].text in ("n", "N")
        and nodes[0].text not in "mMnN"
    ):
        nodes = nodes[::-1]  # Bin(k | p, N): the number of trials is known by its letter
    if is_vector_law(kind) and len(nodes) >= len(names):
        scalars, members = nodes[: len(names) - 1], tuple(nodes[len(names) - 1 :])
        listed = Listing(",", members, members[0].start, members[-1].end, node.source)
        vector = scope.read(bracketed(listed) if len(members) > 1 else members[0])
        if not is_matrix(vector):
            a.widened(scope, vector, (scope.shapes.unknown(node.source, node.start), S.One), guess=False)
            raise members[0].unreadable("a vector of parameters")
        return [*map(scope.read, scalars), vector]
    if len(nodes) != len(names):
        raise node.unreadable(f"the {kind.title} law with its parameters: {', '.join(names)}")
    return [_parameter(scope, name, each) for name, each in zip(names, nodes, strict=True)]


def _parameter(scope: Scope, name: str, node: Node) -> Any:
    if not c.is_link(node, "="):
        return scope.read(node)
    keyword, _, value = node.args
    if keyword.text in _RECIPROCALS.get(name, ()):
        return a.divided(scope, node, S.One, scope.read(value))
    if keyword.text == "sd" and name == "variance":
        return a.raised(scope.read(value), S(2))
    if keyword.text != name:
        raise keyword.unreadable(f"the parameter {name}")
    return scope.read(value)


def _multivariate_normal(scope: Scope, node: Node, values: list[Any], shape: Shape | None) -> Law:
    mean, covariance = values
    length = next(each[0] for each in (shape_of(mean), shape_of(covariance), shape) if each)
    mean = a.widened(scope, mean, (length, S.One), guess=False)
    covariance = a.widened(scope, covariance, (length, length), guess=False)
    fits = scope.same_shape(shape_of(mean), (length, S.One))
    fits = fits and is_matrix(mean) and is_matrix(covariance)
    if not fits or not scope.same_shape(shape_of(covariance), (length, length)):
        raise scope.mismatch(node, "form a normal law from", shape_of(mean), shape_of(covariance))
    if shape:
        scope.agree(shape[0], length)
    _assume_positive_roots(scope, covariance)
    return MultivariateNormal(mean, covariance)


def _note_conventions(scope: Scope, found: Law) -> None:
    if found.conventions():
        scope.conventions.append(f"the {found.title} law takes {' and '.join(found.parameters)}")
    if "variance" in found.parameters:
        _assume_positive_roots(scope, found.args[1])


def _assume_positive_roots(scope: Scope, variance: Any) -> None:
    """In N(m, s^2) the letter s is a standard deviation."""
    parts = variance.args if isinstance(variance, sp.MatMul | sp.Mul) else [variance]
    if isinstance(variance, sp.MatrixBase):
        parts = list(variance.diagonal())
    for part in parts:
        key = a.key_of_term(part.base) if part.is_Pow and part.exp == 2 else ""
        is_deviation = part is variance or key.startswith(("sigma", "tau", "s_")) or key == "s"
        if key and is_deviation and key not in scope.survey.drawn | scope.survey.defined:
            scope.assume(sp.Gt(part.base, 0, evaluate=False), f"{key.removesuffix('[]')} > 0")
