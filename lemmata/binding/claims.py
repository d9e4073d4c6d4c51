"""From a stated chain to its claims, and from a query to its term."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.laws import Law
from lemmata.binding import notation
from lemmata.binding.expressions import conditions
from lemmata.binding.expressions.imaginary import is_complex, parts
from lemmata.binding.givens import draws
from lemmata.binding.givens.assumptions import unfolded
from lemmata.binding.notes import Convention, Guess
from lemmata.binding.probability import conditioning, laws
from lemmata.binding.reading import Link
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.errors import Unreadable
from lemmata.syntax.tree import (
    Apply,
    Label,
    Listing,
    Node,
    Prose,
    Relation,
    Sentence,
    Sign,
    bracketed,
    is_a,
    items,
)

_SIGNS: dict[str, Any] = {"=": "=", ":=": "=", "=:": "=", "propto": "propto"} | {
    each: each for each in c.ORDERS
}
_SIGNS |= conditions.DEFINITE


def split_premises(tree: Node, givens: Sequence[Node]) -> tuple[list[Node], list[Node]]:
    """The statements that a formula asserts, and those that it assumes."""
    stated: list[Node] = []
    premises: list[Node] = []
    assuming = False
    for sign, statement in _with_weak_limits(c.introduced(tree)):
        if sign == "iff":
            raise statement.unreadable("one direction of the equivalence at a time")
        if sign == "implies":
            if assuming or premises:
                raise statement.unreadable("at most one implication")
            premises, stated = stated, []
        assuming = assuming or sign == "where"
        (premises if assuming or stated and _sets_a_parameter(statement, stated, givens) else stated).append(
            statement
        )
    for statement, condition in ((x, each) for x in stated for each in c.qualifiers(x)):
        if isinstance(condition, Relation | Sentence):
            premises.append(condition)
        elif not c.only_runs(condition, c.core(statement)):
            raise condition.unreadable("a condition, such as x > 0")
    return list(map(c.core, stated)), [each for premise in premises for each in c.simple_givens(premise)]


def _with_weak_limits(parts: list[tuple[str, Node]]) -> list[tuple[str, Node]]:
    """A double arrow between two things that state nothing is convergence in law, and no implication."""
    if len(parts) < 2 or parts[1][0] != "implies":
        return parts
    (before, first), (_, second), *rest = parts
    if any(isinstance(c.core(each), Relation | Sentence) for each in (first, second)):
        return parts
    limit = c.relation(
        first, Sign("to", (Label("d"),), first.end, second.start, first.source), c.core(second)
    )
    return [(before, c.qualified(limit, c.qualifiers(second))), *rest]


def _sets_a_parameter(statement: Node, claims: Sequence[Node], givens: Sequence[Node]) -> bool:
    """Whether it is like the p = 1/2 after a claim: a number for a letter that is in use, and free."""
    if not c.is_link(statement, "=") or not c.is_variable(statement.left) or c.names(statement.right):
        return False
    stating = (each for each in givens if c.classify(each) != "domain")
    is_free = not any(statement.left in c.introduced_variables(each) for each in stating)
    return is_free and any(statement.left in c.variables(each) for each in (*claims, *givens))


def require_form(statement: Node, is_query: bool) -> None:
    if is_query and isinstance(statement, Relation):
        raise statement.sign.unreadable("an expression with no relation in it")
    if is_query and isinstance(statement, Sentence):
        raise next(x for x in statement.parts if isinstance(x, Prose)).unreadable(
            "a formula; put words in a given"
        )
    if not is_query and not isinstance(statement, Relation | Sentence):
        raise Unreadable(statement.source, statement.end, r"a relation such as =, \le, \propto or \sim")


def read(scope: Scope, statement: Node) -> list[Any]:
    """The links of a chain, or the term of anything else."""
    scope.statement = statement
    if not isinstance(statement, Relation):
        return [law_of(scope, statement) if is_a(statement, Listing, "|") else scope.read(statement)]
    if not statement.left:
        raise statement.sign.unreadable("a left side")
    return [
        Link(claim, link.sign.start)
        for link in c.pairs(statement)
        for claim in _claims(scope, statement, link)
    ]


def _claims(scope: Scope, statement: Relation, link: Relation) -> list[t.Claim]:
    for notation_of_its_own in notation.ASSERTERS:
        if (found := notation_of_its_own(scope, link)) is not None:
            return found
    left, sign, right = link.left, link.sign, link.right
    if sign.text == "~":
        draws.exact(sign)
        subject = law_of(scope, left)
        law = draws.named_law(scope, right, t.shape_of(subject.body))
        laws.fitted(scope, sign, subject.body, law)
        return [t.Claim(subject, "=", law)]
    if sign.text == "in":
        return _memberships(scope, sign, scope.read(left), right)
    if sign.text == "=d":
        return [t.Claim(law_of(scope, left), "=", law_of(scope, right))]
    if sign.text not in _SIGNS:
        raise sign.unreadable(r"=, an inequality, \propto or \sim: nothing else can be judged")
    lhs, rhs = _side(scope, left), _side(scope, right)
    if scope.is_entrywise and sign.text != "=":
        raise sign.unreadable("an inequality between entries, as in A_{ij} \\ge 0")
    if isinstance(lhs, Law) or isinstance(rhs, Law):
        lhs, rhs = _at_same_point(scope, sign, lhs, rhs), _at_same_point(scope, sign, rhs, lhs)
        return [
            t.Claim(lhs, _SIGNS[sign.text], rhs, _varying(scope, statement) if sign.text == "propto" else ())
        ]
    lhs, rhs = conditions.sides(scope, sign, sign.text, lhs, rhs)
    if scope.is_complex and (found := _by_parts(scope, sign, lhs, rhs)):
        return found
    if t.is_matrix(lhs) and _SIGNS[sign.text][0] in "<>" and lhs.shape[0] != lhs.shape[1]:
        raise sign.unreadable("scalars or square matrices around an inequality")
    return [t.Claim(lhs, _SIGNS[sign.text], rhs, _varying(scope, statement) if sign.text == "propto" else ())]


def _by_parts(scope: Scope, sign: Node, lhs: Any, rhs: Any) -> list[t.Claim]:
    """The claims about real numbers that one about complex numbers amounts to."""
    sides = [unfolded(scope.model, each) for each in (lhs, rhs)]
    if not any(map(is_complex, sides)):
        return []
    real, imaginary = zip(*(parts(sign, each) for each in sides), strict=True)
    if imaginary == (0, 0) and sign.text != "propto":
        return [t.Claim(real[0], _SIGNS[sign.text], real[1])]
    if _SIGNS[sign.text] != "=":
        raise sign.unreadable("an equation between complex numbers")
    scope.notes.append(Convention("real parts are compared, and then imaginary parts"))
    return [t.Claim(left, "=", right) for left, right in (real, imaginary) if (left, right) != (0, 0)]


def _side(scope: Scope, node: Node) -> Any:
    if laws.is_law(node, scope) and not laws.has_point(node):
        return laws.law(scope, node)
    term = scope.read(node)
    if isinstance(term, t.ArgOptimum) and isinstance(term.variable, sp.Tuple):
        return sp.ImmutableMatrix([t.Select(term, at) for at in range(len(term.variable))])
    return term


def _at_same_point(scope: Scope, sign: Node, side: Any, other: Any) -> Any:
    """In p(x) = N(m, v), the law stands for its density at x."""
    if not isinstance(side, Law) or isinstance(other, Law):
        return side
    points = _points(other)
    if len(points) != 1:
        raise sign.unreadable("a density on the other side of a law")
    return t.DensityOf(side, laws.fitted(scope, sign, points[0], side))


def law_of(scope: Scope, node: Node) -> t.LawOf:
    subject, *condition = items(node, "|")
    if isinstance(subject, Listing):
        subject = bracketed(subject)
    body = scope.read(subject)
    if isinstance(body, t.Density) and len(body.variables) == 1:
        return t.LawOf(body.variables[0], given=body.given)
    held, settings = conditioning.given(scope, condition[0]) if condition else ([], [])
    if settings or len(condition) > 1:
        raise condition[-1].unreadable("random variables or events after one bar")
    return t.LawOf(body, given=held)


def _memberships(scope: Scope, sign: Node, value: Any, allowed: Node) -> list[t.Claim]:
    facts = conditions.values(scope, allowed).conditions(value)
    if not facts or not all(isinstance(each, sp.Rel) for each in facts):
        raise sign.unreadable("membership of an interval; no other can be judged")
    return [t.Claim(each.lhs, each.rel_op.replace("==", "="), each.rhs) for each in facts]


def _points(term: Any) -> list[Any]:
    if isinstance(term, t.Density):
        return list(term.values)
    if isinstance(term, t.Probability) and isinstance(term.body, sp.Eq):
        return [term.body.rhs]
    return (
        [term.point]
        if isinstance(term, t.DensityOf)
        else list(term.arguments)
        if isinstance(term, t.Call)
        else []
    )


def _varying(scope: Scope, statement: Relation) -> tuple[Any, ...]:
    """The variables of a proportionality: those left of the bar, or a function's arguments."""
    nodes = statement.sides
    notes = {each.text for sign in statement.signs if sign.text == "propto" for each in sign.args}
    if stated := [each for each in c.variables(statement) if each.text in notes]:
        return _symbols([scope.read(stated[0])])
    sides = [_side(scope, each) for each in nodes]
    for node, side in zip(nodes, sides, strict=True):
        if isinstance(side, t.Call) and isinstance(node, Apply) and is_a(node.inner, Listing, "|", ";"):
            return _symbols(side.arguments[: len(items(items(node.inner.items[0], ";")[0]))])
        if _points(side) and (found := _symbols(_points(side))):
            return found
    densities = [each for side in sides for each in _outside_means(side) if _points(each)]
    candidates = _symbols([point for each in densities for point in _points(each)])
    shared = [each for each in candidates if all(each in density.free_symbols for density in densities)]
    if len(shared) == 1:
        return tuple(shared)
    common = sorted(set.intersection(*(side.free_symbols for side in sides)), key=str)
    likely = [each for name in customs.UNKNOWN.listed for each in common if each.name == name]
    if len(common) != 1 and not likely:
        raise statement.sign.unreadable(r"a density or f(x) on one side, or \propto_x, to show the variable")
    variable, *others = dict.fromkeys([*likely, *common])
    if others and not scope.prefers(statement.sign, f"being in {variable}", f"in {others[0]}"):
        variable = others[0]
    scope.notes.append(Guess(f"the proportionality is in {variable}"))
    return (variable,)


def _outside_means(term: Any) -> list[Any]:
    inner = () if isinstance(term, t.Moment) else t.children(term)
    return [term, *(each for part in inner for each in _outside_means(part))]


def _symbols(terms: Sequence[Any]) -> tuple[Any, ...]:
    bodies = [each.body.family if isinstance(each, t.Each) else each for each in terms]
    return tuple(dict.fromkeys(x for each in bodies for x in sorted(each.free_symbols, key=str)))
