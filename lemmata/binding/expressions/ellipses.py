"""Finding the rule behind x_1, ..., x_n from the members on both sides of the dots."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import sympy as sp
from sympy import S
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.terms import Each, Entry, SumOver, children, fresh_index, substitute, with_children
from lemmata.binding.scope import Scope, tidy
from lemmata.syntax.tree import Dots, Node, Unary, is_a

_Hole = Callable[[Any, Any], Any]


def expanded(
    scope: Scope, nodes: Sequence[Node], binder: Any, read: Callable[[Node], Any] | None = None
) -> list[Any]:
    """The terms of a list, sum or product, where each run with dots in it is one `binder`."""
    read = read or scope.read
    terms: list[Any] = []
    at = 0
    while at < len(nodes):
        if not isinstance(nodes[at], Dots):
            terms.append(read(nodes[at]))
            at += 1
            continue
        after = [read(each) for each in _until_dots(nodes[at + 1 :])]
        run = _run(terms, after, binder) if terms else None
        if run and len(after) == 1 and (last := [read(each) for each in _until_dots(nodes[at + 3 :])]):
            # In x_1, ..., x_i, ..., x_n the middle member only shows the pattern.
            whole = _run(terms, last, binder)
            if whole and _is_typical(run[-1], whole[len(run) - 1 : len(run)]):
                run, after = whole, [*after, nodes[at + 2], *last]
        if run is None:
            raise nodes[at].unreadable("members around the dots that show one pattern")
        at += 1 + len(after)
        terms = run
    return terms


def _is_typical(part: Any, whole: list[Any]) -> bool:
    """Whether a run that stops at a letter is the start of a longer one."""
    if not whole or type(part) is not type(whole[0]) or len(part.upper.free_symbols) != 1:
        return False
    return part.lower == whole[0].lower and _is_member(
        part.body, whole[0].body, whole[0].variable, part.variable
    )


def _until_dots(nodes: Sequence[Node]) -> Sequence[Node]:
    return nodes[: next((at for at, each in enumerate(nodes) if isinstance(each, Dots)), len(nodes))]


def _run(before: list[Any], after: list[Any], binder: Any) -> list[Any] | None:
    k = fresh_index(*before, *after)
    if not after and len(before) < 2:
        return None
    first, last = (before[-1], after[0]) if after else before[-2:]
    pairs: list[tuple[Any, Any]] = []
    _merged(first, last, lambda a, b: pairs.append((tidy(a), tidy(b))))
    if not pairs or not all(
        isinstance(each, sp.Expr) and not each.is_Matrix for pair in pairs for each in pair
    ):
        return None
    lower, upper = pairs[0]
    slopes = {(a, b): _slope(b - a, upper - lower) for a, b in pairs}
    if not all(slopes.values()) or any(a.has(Entry) for a, _ in pairs):
        return None
    body = _merged(first, last, lambda a, b: tidy(a) + slopes[tidy(a), tidy(b)] * (k - lower))
    shown, is_endless = len(before), not after
    if not after:
        step, lower, upper = upper - lower, upper, S.Infinity
    else:
        step = _step(body, k, lower, upper, before[:-1])
    if step is None or not step.is_number or step == 0:
        return None
    if step != 1 or not lower.is_Integer and not _indexes(body, k):
        body = substitute(body, {k: lower + step * k}, evaluate=False)
        lower, upper = S.Zero, S.Infinity if not after else ((upper - lower) / step).expand()
    before, after = before[:-1], after[1:]
    while before and _is_member(before[-1], body, k, lower - 1):
        before, lower = before[:-1], lower - 1
    while after and _is_member(after[0], body, k, upper + 1):
        after, upper = after[1:], upper + 1
    is_guess = before and before[-1].is_number and first.is_number or is_endless and shown - len(before) < 3
    if is_guess and binder is not Each and not _indexes(body, k):
        return None  # 1 + 2 + 4 + ... does not go on with 6
    if lower.is_negative and not _indexes(body, k):
        body, lower, upper = tidy(substitute(body, {k: k + lower}, evaluate=False)), S.Zero, upper - lower
    return [*before, binder(body, k, lower, upper), *after]


def _slope(change: Any, span: Any) -> int:
    """1 if a part moves with the first one that differs, -1 if against it, and else 0."""
    return next((sign for sign in (1, -1) if (change - sign * span).expand() == 0), 0)


def alternating(scope: Scope, nodes: Sequence[Node]) -> Any:
    """The series a - b + c - ..., if the terms of a sum are that."""
    *members, last = nodes
    signs = [is_a(each, Unary, "-") for each in members]
    if not isinstance(last, Dots) or len(members) < 3 or any(a == b for a, b in pairwise(signs[-3:])):
        return None
    sizes = [each.args[0] if is_negative else each for each, is_negative in zip(members, signs, strict=True)]
    run, *others = expanded(scope, [*sizes, last], SumOver)
    if others or any(a == b for a, b in pairwise(signs)):
        raise last.unreadable("members before the dots that show one pattern")
    return run.with_body(
        sp.Mul(sp.Pow(-1, run.variable - run.lower + int(signs[0])), run.body, evaluate=False)
    )


def _indexes(body: Any, k: Any) -> bool:
    return any(each.has(k) for each in body.atoms(Entry, MatrixElement))


def _step(body: Any, k: Any, lower: Any, upper: Any, earlier: list[Any]) -> Any:
    """How far apart the members are, as the one before the first shows."""
    if _indexes(body, k):
        return S.NegativeOne if upper.is_Integer and not (upper - lower).is_positive else S.One
    steps = [S(each) for each in (1, -1, 2, -2, 3, 4, 5)]
    if shown := [step for step in steps if earlier and _is_member(earlier[-1], body, k, lower - step)]:
        return shown[0]
    if upper.is_Integer and not lower.is_Integer:
        return S.NegativeOne
    parts = (upper - lower).expand().as_coefficients_dict()
    slopes = {
        slope if isinstance(x, sp.Symbol | Entry) else 0 for x, slope in parts.items() if x.free_symbols
    }
    return S.One if slopes <= {1} else S.NegativeOne if slopes == {-1} else None


def _is_member(term: Any, body: Any, k: Any, at: Any) -> bool:
    return bool(tidy(term) == tidy(substitute(body, {k: at}, evaluate=False)))


def _merged(first: Any, last: Any, hole: _Hole) -> Any:
    """What two terms have in common, with `hole` applied wherever they differ."""
    if first == last:
        return first
    if last.is_Rational and last.p == 1 and last.q > 1:
        last = sp.Pow(last.q, -1, evaluate=False)
    if first.is_Rational and first.p == 1 and last.is_Pow and last.exp == -1:
        first = sp.Pow(first.q, -1, evaluate=False)
    elif last.is_Pow and first == last.base:
        first = sp.Pow(first, 1, evaluate=False)
    ours, theirs = children(first), children(last)
    if type(first) is not type(last) or len(ours) != len(theirs) or not ours:
        return hole(first, last) or first
    if isinstance(first, Entry) and first.family != last.family:
        return hole(first, last) or first
    if isinstance(first, Entry | MatrixElement):
        parts = [a if a == b else hole(a, b) or a for a, b in zip(ours[1:], theirs[1:], strict=True)]
        return with_children(first, [ours[0], *parts])
    parts = [_merged(a, b, hole) for a, b in zip(ours, theirs, strict=True)]
    return with_children(first, parts, evaluate=False)
