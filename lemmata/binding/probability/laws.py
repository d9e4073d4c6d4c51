"""Named laws in their many notations."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeGuard

import sympy as sp
from sympy import S

from derivations.laws import (
    Categorical,
    Law,
    Multinomial,
    MultivariateNormal,
    MultivariateT,
    Normal,
    StudentT,
    Uniform,
    Written,
    spelled,
)
from derivations.terms import Formula, Shape, fresh_index, is_matrix, shape_of, symbol
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions import conditions, variables
from lemmata.binding.notes import Convention
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.naming import unmarked
from lemmata.syntax.tree import (
    Apply,
    Group,
    Listing,
    Name,
    Node,
    Prefix,
    Sub,
    Sup,
    Word,
    bracketed,
    is_a,
    items,
    joined,
    label,
    stem,
    ungrouped,
    walk,
)

_SCRIPT_LETTERS = {"Pcal": "poisson", "Ecal": "exp", "Gcal": "gamma", "Ccal": "cauchy"}


_OTHER_LABELS = {"size": "n", "prob": "p", "var": "variance", "min": "a", "max": "b"}
_NONCENTRAL = {"chi2": "noncentralchi2", "t": "noncentralt", "f": "noncentralf"}


def _spelling(head: Node) -> str:
    base = stem(head)
    if base.text == "chi" and isinstance(head, Sup) and label(head.script) in ("2", "(2)"):
        return "chi2"
    if base.text == "Gamma" and isinstance(head, Sup) and label(head.script) == "-1":
        return "invgamma"
    if not isinstance(head, Name | Word | Sub):
        return ""
    plain = base.text.removesuffix("cal") if isinstance(base, Name) else base.text
    return _SCRIPT_LETTERS.get(base.text) or plain.removesuffix("bold").lower()


def _candidates(head: Node, after_tilde: bool = False) -> list[type[Law]]:
    return spelled(_spelling(head), after_tilde)


def spells_law(node: Node, surely: bool = True) -> bool:
    """Whether a tree is written as a law is, whatever the givens say. An unsure one may be a value too."""
    head, parameters = c.head_of(node), c.parameters_of(node)
    if not surely or not _candidates(head):
        return bool(_candidates(head, not surely)) or _lognormal(node) is not None
    base = stem(head)
    if base.text in ("chi", "t"):
        return any(isinstance(each, Sub) for each in walk(head)) or bool(parameters) and base.text == "chi"
    if isinstance(base, Word):
        return bool(parameters) and base.text not in ("exp", "ln", "norm")
    return len(parameters) > 1 and base.text in ("N", "Ncal", "U", "Ucal")


def _lognormal(node: Node) -> Apply | None:
    """The normal law in log N(m, v)."""
    if (
        isinstance(node, Prefix)
        and node.head.text in ("ln", "log")
        and isinstance(normal := node.argument, Apply)
    ):
        return normal if stem(normal.head).text in ("N", "Ncal") else None
    return None


def has_point(node: Node) -> bool:
    """Whether it is like N(x; m, v), and not N(m, v)."""
    return isinstance(node, Apply) and is_a(node.inner, Listing, "|", ";")


def is_law(node: Node, scope: Scope) -> TypeGuard[Apply]:
    """Whether a tree is surely a law or its density, even where a value could stand."""
    if not isinstance(node, Apply) or not _candidates(node.head):
        return False
    base, key = stem(node.head), scope.symbols.key(node.head)
    if key in scope.symbols.functions or scope.symbols.is_given(key) or base.text in ("exp", "ln", "norm"):
        return False
    if isinstance(base, Word):
        return base.text != "Gamma" or isinstance(node.inner, Listing)
    if base.text.endswith("cal") and base.text not in _SCRIPT_LETTERS:
        return True
    if base.text == "N":
        return isinstance(node.inner, Listing)
    return has_point(node) and base.text in ("U", "t", "chi", "Gamma")


def law_and_point(scope: Scope, node: Apply) -> tuple[Law, Any]:
    """N(x; m, v) as the law and x. The point is None if there is none."""
    if not is_a(node.inner, Listing, "|", ";"):
        return law(scope, node), None
    at, *rest = node.inner.items
    point = scope.read(c.leaves(at)[0] if len(items(at)) == 1 else bracketed(at))
    found = _built(
        scope, node, node.head, [leaf for part in rest for leaf in c.leaves(part)], shape_of(point)
    )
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
    if (normal := _lognormal(node)) is not None:
        return _built(scope, node, Word("lognormal"), c.parameters_of(normal), shape)
    if isinstance(node, Apply) and _spelling(node.head) in Uniform.spellings:
        group = node.inner if isinstance(node.inner, Group) else node.argument  # as in U([a, b])
        if group.text == "{}":
            return _discrete_uniform(scope, group)
        return _built(scope, node, node.head, c.leaves(group.body), shape)
    return _built(scope, node, c.head_of(node), c.parameters_of(node), shape)


def _discrete_uniform(scope: Scope, group: Group) -> Law:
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
    candidates = _candidates(head, after_tilde=True)
    if not candidates:
        raise node.unreadable("a known law, such as N(m, v), or a given that defines this one by its density")
    kind = Normal if Normal in candidates else candidates[0]
    scripted = head.base if isinstance(head, Sup) else head
    if isinstance(scripted, Sub) and kind is Normal:
        length = variables.index(scope, scripted.script)
        if shape:
            scope.agree(shape[0], length)
        shape = length, S.One
    elif isinstance(scripted, Sub) and not _has_arrays(kind):
        parameters = [*items(ungrouped(scripted.script)), *parameters]
    if len(parameters) == len(kind.parameters) + 1 and _spelling(head) in _NONCENTRAL:
        (kind,) = spelled(_NONCENTRAL[_spelling(head)])
    if len(parameters) == 3 and kind is StudentT:
        kind = MultivariateT
    values, make = _parameters(scope, node, kind, parameters)
    if kind is Normal and (shape or any(map(is_matrix, values))) and shape != (1, 1):
        if make(*map(symbol, "ab")).args != tuple(map(symbol, "ab")):
            raise node.unreadable("a mean and then a covariance matrix")
        return _multivariate_normal(scope, node, values, shape)
    if kind is Categorical and shape:
        return Multinomial(1, a.column(scope, node, *values))  # one-hot
    pairs = zip(kind.parameters.values(), values, strict=True)
    found = make(*(_of_rank(scope, node, domain.rank, value) for domain, value in pairs))
    _note_conventions(scope, found)
    return found


def _has_arrays(kind: type[Law]) -> bool:
    return any(domain.rank for domain in kind.parameters.values())


def _of_rank(scope: Scope, node: Node, rank: int, value: Any) -> Any:
    if not rank:
        return a.scalar(scope, node, value)
    length = scope.shapes.unknown(node.source, node.start)
    if not is_matrix(value):
        a.widened(scope, value, (length, length if rank == 2 else S.One), guess=False)
        raise node.unreadable("a vector of parameters" if rank == 1 else "a matrix among the parameters")
    if not scope.same_shape(value.shape, (length, length if rank == 2 else S.One)):
        raise node.unreadable("a column, or a square matrix of its length, among the parameters")
    return value


def _parameters(scope: Scope, node: Node, kind: type[Law], nodes: Sequence[Node]) -> tuple[list[Any], Any]:
    """Their values, and what makes the law of them. A parameter may be labelled, as in scale = b."""
    ranks = [domain.rank for domain in kind.parameters.values()]
    is_counted = list(kind.parameters) == ["n", "p"] and not ranks[1] or ranks == [0, 2]
    if (
        is_counted
        and len(nodes) == 2
        and label(nodes[1]) in customs.DEGREES
        and label(nodes[0]) not in customs.DEGREES | customs.SIZE
    ):
        nodes = nodes[::-1]  # Bin(k | p, N)
    if ranks[-1] == 1 and len(nodes) > len(ranks):  # the components of a vector, listed
        nodes = [*nodes[: len(ranks) - 1], bracketed(joined(Listing, nodes[len(ranks) - 1 :], ","))]
    make = kind.labelled([_label(kind, each) for each in nodes])
    if make is None:
        raise node.unreadable(f"the {kind.title} law with its parameters: {', '.join(kind.parameters)}")
    return [scope.read(each.right if c.is_link(each, "=") else each) for each in nodes], make


def _label(kind: type[Law], parameter: Node) -> str | None:
    """A letter in the place of a label, as in Poisson(r = 2), only names the value."""
    if not c.is_link(parameter, "="):
        return None
    text = label(parameter.left)
    if text == "sigma":
        return "sd" if "variance" in kind.parameters else None
    return (
        _OTHER_LABELS.get(text, text) if isinstance(parameter.left, Word) or text in kind.parameters else None
    )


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
        scope.notes.append(Convention(f"the {found.title} law takes {' and '.join(found.parameters)}"))
    if "variance" in found.parameters:
        _assume_positive_roots(scope, found.args[1])


def _assume_positive_roots(scope: Scope, variance: Any) -> None:
    """In N(m, s^2) the letter s is a standard deviation."""
    parts = variance.args if isinstance(variance, sp.MatMul | sp.Mul) else [variance]
    if isinstance(variance, sp.MatrixBase):
        parts = list(variance.diagonal())
    for part in parts:
        key = a.key_of_term(part.base) if part.is_Pow and part.exp == 2 else ""
        is_deviation = part is variance or unmarked(key) in customs.SPREAD
        if key and is_deviation and key not in scope.symbols.drawn | scope.symbols.defined:
            scope.assume(sp.Gt(part.base, 0, evaluate=False), f"{key.removesuffix('[]')} > 0")
