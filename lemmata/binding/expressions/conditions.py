"""Relations, sets and events, as facts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import sympy as sp
from sympy import S

from derivations.terms import (
    Domain,
    Each,
    Entry,
    Every,
    LawOf,
    MaxOver,
    MinOver,
    PositiveDefinite,
    PositiveSemidefinite,
    Probability,
    ProductOver,
    Whole,
    component,
    contains,
    evaluated,
    fresh_index,
    indicator,
    instance,
    integers,
    is_matrix,
    subterms,
    symbol,
)
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions import variables
from lemmata.binding.expressions.ellipses import expanded
from lemmata.binding.notes import Convention
from lemmata.binding.scope import Scope, tidy
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.templates import barred_formula
from lemmata.syntax.tree import (
    EMPTY,
    Apply,
    Big,
    Binary,
    Dots,
    Group,
    Label,
    Listing,
    Name,
    Node,
    Number,
    Postfix,
    Product,
    Relation,
    Sub,
    Sup,
    Unary,
    bracketed,
    is_a,
    items,
    joined,
    label,
    stem,
    ungrouped,
)

RELATIONS = {
    "=": sp.Eq,
    ":=": sp.Eq,
    "=:": sp.Eq,
    "!=": sp.Ne,
    "<": sp.Lt,
    "<=": sp.Le,
    ">": sp.Gt,
    ">=": sp.Ge,
}
DEFINITE = {"succ": ">", "succeq": ">=", "prec": "<", "preceq": "<="}
_POSITIVE_MARKS = ("+", "++", ">0", "*", "+*")


@dataclass(frozen=True)
class Values:
    """A set that a variable may be in: an interval or a few `members`, for each entry of `shape`."""

    domain: Domain = Domain()
    members: tuple[Any, ...] = ()
    shape: tuple[Any, Any] | None = None
    definite: Any = None

    def conditions(self, value: Any) -> list[Any]:
        if self.definite:
            return [self.definite(value)]
        if is_matrix(value):
            return [_entrywise(value, self.conditions)] if self.members or self.domain != Domain() else []
        if self.members:
            return [sp.Or(*(sp.Eq(value, each, evaluate=False) for each in self.members))]
        return self.domain.conditions(value)


def _entrywise(matrix: Any, conditions: Any) -> Any:
    i = fresh_index(matrix)
    j = fresh_index(matrix, i)
    if 1 in matrix.shape:
        return Every(sp.And(*conditions(component(matrix, i))), i)
    return Every(
        sp.And(*conditions(sp.matrices.expressions.matexpr.MatrixElement(matrix, i - 1, j - 1))), i, j
    )


def values(scope: Scope, node: Node) -> Values:
    """The set that a tree names."""
    base = stem(node)
    if isinstance(base, Name) and base.text in (
        "Rbb",
        "R",
        "Rbold",
        "Rcal",
        "Nbb",
        "N",
        "Zbb",
        "Z",
        "Sbb",
        "S",
    ):
        return _number_set(scope, node)
    if isinstance(node, Sup):
        entries = values(scope, node.base)
        return Values(entries.domain, entries.members, _shape(scope, node.script))
    inner = node.body if isinstance(node, Group) else node
    if is_a(node, Group, "{}") or isinstance(node, Listing):
        return _listed(scope, inner)
    if is_a(node, Group, "()", "[]", "(]", "[)") and len(items(inner)) == 2:
        lower, upper = (tidy(a.scalar(scope, each, scope.read(each))) for each in inner.args)
        return Values(Domain(lower, upper, node.text[0] == "[", node.text[1] == "]"))
    if is_a(node, Group, "[]") and isinstance(inner, Name):
        return Values(integers(S.One, scope.read(inner)))
    raise node.unreadable(r"a set such as \mathbb{R}^n, (0, 1) or \{1, \dots, n\}")


def _shape(scope: Scope, script: Node) -> tuple[Any, Any]:
    sides = script.args if is_a(script, Binary, "times") else (script,)
    rows, columns = [*(variables.index(scope, each) for each in sides), S.One][:2]
    if any(each.is_number and not (each.is_Integer and each > 0) for each in (rows, columns)):
        raise script.unreadable("a dimension that is a positive whole number")
    return rows, columns


def _number_set(scope: Scope, node: Node) -> Values:
    letter, shape, mark = stem(node).text[0], None, ""
    while isinstance(node, Sub | Sup):
        node, script = node.base, node.args[1]
        if isinstance(script, Label) or is_a(script, Number, "0"):
            mark += label(script)
        else:
            shape = _shape(scope, script)
    if letter == "S" and shape and mark in ("+", "++"):
        return Values(
            shape=(shape[0], shape[0]), definite=PositiveSemidefinite if mark == "+" else PositiveDefinite
        )
    whole, from_zero = letter != "R", mark in ("0", ">=0", "+0", "0+")
    if letter == "S" or mark and not from_zero and mark not in _POSITIVE_MARKS:
        raise node.unreadable(r"a set such as \mathbb{R}_{>0}, \mathbb{N}_0 or \mathbb{S}^n_{++}")
    if letter == "N" and not mark or mark == "+":
        scope.notes.append(Convention(f"{node.written}{'^+' * bool(mark)} does not hold 0"))
    if letter != "N" and not mark:
        return Values(Domain(integer=whole), shape=shape)
    if whole:
        return Values(integers(S.Zero if from_zero else S.One), shape=shape)
    return Values(Domain(S.Zero, includes_lower=from_zero), shape=shape)


def _listed(scope: Scope, node: Node) -> Values:
    if is_a(node, Listing, ":") and len(node.args) == 2:
        return Values(integers(*(variables.index(scope, each) for each in node.args)))
    members = expanded(scope, items(node), Each)
    run = members[0]
    if len(members) == 1 and isinstance(run, Each):
        offset = tidy(run.body - run.variable)
        if not offset.has(run.variable):
            is_free = (
                run.upper.is_Symbol
                and run.upper.name not in scope.symbols.drawn | scope.symbols.defined | scope.bound.keys()
            )
            scope.facts += [Whole(run.upper)] * bool(is_free and offset.is_Integer)
            return Values(integers(run.lower + offset, run.upper + offset))
    if any(isinstance(each, Each) or is_matrix(each) for each in members):
        raise node.unreadable("consecutive whole numbers, or a list of numbers")
    if all(each.is_Integer for each in members) and len(set(members)) == max(members) - min(members) + 1:
        return Values(integers(min(members), max(members)))
    return Values(members=tuple(members))


def sides(scope: Scope, node: Node, sign: str, left: Any, right: Any) -> tuple[Any, Any]:
    """The two sides of a relation, brought to one shape."""
    if sign in DEFINITE:
        for side in (left, right):
            length = scope.shapes.unknown(node.source, node.start)
            a.widened(scope, side, (length, length)) if side != 0 else None
    left, right = a.alike(scope, node, "compare", [left, right])
    if sign in DEFINITE and is_matrix(left):
        a.square(scope, node, left, "order")
    return left, right


def compared(scope: Scope, sign: Node, left: Any, right: Any) -> Any:
    kind = DEFINITE.get(sign.text, sign.text)
    if kind == "=d" and a.key_of_term(left) and a.key_of_term(right):
        return sp.Eq(*map(LawOf, a.alike(scope, sign, "compare", [left, right])), evaluate=False)
    if kind not in RELATIONS:
        raise sign.unreadable(r"=, an inequality, \in, \sim or \perp")
    if isinstance(left, Each):
        return left.with_body(compared(scope, sign, left.body, right))
    if isinstance(right, Each):
        return right.with_body(compared(scope, sign, left, right.body))
    is_by_entry = is_matrix(left) and (1 in left.shape or scope.is_entrywise)
    if is_by_entry and not is_matrix(right) and right.is_number and kind[0] in "<>":
        return _entrywise(left, lambda entry: [RELATIONS[kind](entry, right, evaluate=False)])
    left, right = sides(scope, sign, sign.text, left, right)
    if not is_matrix(left) or kind[0] not in "<>":
        return RELATIONS[kind](left, right, evaluate=False)
    larger, smaller = (left, right) if kind[0] == ">" else (right, left)
    gap = larger if smaller.is_ZeroMatrix else a.minus(larger, smaller)
    if is_by_entry:
        return _entrywise(gap, lambda entry: [(sp.Ge if "=" in kind else sp.Gt)(entry, 0, evaluate=False)])
    return (PositiveSemidefinite if "=" in kind else PositiveDefinite)(a.square(scope, sign, gap, "order"))


def facts(scope: Scope, statement: Node) -> list[Any]:
    """What a chain of relations says. A side may be a list, as in a, b > 0."""
    return [_for_every(scope, each) if isinstance(each, Each) else each for each in _said(scope, statement)]


def _for_every(scope: Scope, run: Each) -> Any:
    ends = [sp.Ge(run.variable, run.lower, evaluate=False), sp.Le(run.variable, run.upper, evaluate=False)]
    is_step = any(run.variable + 1 in each.indices for each in run.body.atoms(Entry))
    ends = ends if run.upper.is_finite is not False and not is_step and not run.upper.is_Integer else ends[:1]
    outside = [sp.Not(each) for each in ends if narrows(scope, each, [run.variable], run.body)]
    return Every(sp.Or(*outside, run.body), run.variable)


def narrows(scope: Scope, condition: Any, indices: list[Any], term: Any) -> bool:
    """Whether a condition on an index says more than that it lies in its range."""
    if not condition.free_symbols & set(indices):
        return False
    if isinstance(condition, Whole):
        return condition.subject not in indices
    is_end = isinstance(condition, sp.Ge | sp.Le) and condition.lhs in indices
    if is_end and isinstance(condition, sp.Le) and _runs_past(scope, term, *condition.args):
        return True
    return not (is_end and (condition.rhs == 1 or condition.rhs.is_Symbol and condition.rhs not in indices))


def _runs_past(scope: Scope, term: Any, index: Any, end: Any) -> bool:
    """Whether a family that has this index in `term` is elsewhere run to an end known to be later."""
    entries = (each for each in subterms(term) if isinstance(each, Entry) and index in each.indices)
    spans = (scope.symbols.ranges.get((each.family.name, each.indices.index(index)), ()) for each in entries)
    ends = {variables.index(scope, upper) for found in spans for _, upper in found} - {end, sp.oo}
    stated = (each for each in scope.facts if isinstance(each, sp.Lt | sp.Le | sp.Gt | sp.Ge))
    later = {each.gts for each in stated if each.lts == end}
    return any(each in later or sp.posify(evaluated(each - end))[0].is_positive for each in ends)


def _said(scope: Scope, statement: Node) -> list[Any]:
    """The relations of a chain. One that is said of each member of a run is an `Each`."""
    if any(isinstance(each, Dots) for each in statement.args[::2]):
        return _steps(scope, statement)
    found = []
    for link in c.pairs(statement):
        left, sign, right = link.left, link.sign, link.right
        if sign.text == "subset" or sign.text == "=" and is_a(right, Name, "emptyset", "Omega"):
            found.append(_about_events(scope, left, right))
            continue
        subjects = expanded(scope, items(left), Each)
        if sign.text in ("in", "notin") or c.is_range(link):
            allowed = values(scope, right)
            if allowed.shape and any(isinstance(x, Apply) and isinstance(x.head, Name) for x in items(left)):
                raise left.unreadable("a given that defines this function")
            for subject in subjects:
                body = subject.body if isinstance(subject, Each) else subject
                held = allowed.conditions(body)
                held = [sp.Not(sp.And(*held))] if sign.text == "notin" else held
                found += held if subject is body else map(subject.with_body, held)
        else:
            others = expanded(scope, items(right), Each)
            found += [compared(scope, sign, one, other) for one in subjects for other in others]
    return found


def _steps(scope: Scope, statement: Node) -> list[Any]:
    """The links of a chain such as 0 < x_1 < x_2 < ... < x_n."""
    signs, terms = statement.args[1::2], expanded(scope, statement.args[::2], Each)
    at = next(at for at, each in enumerate(terms) if isinstance(each, Each))
    before, run, after = terms[:at], terms[at], terms[at + 1 :]
    inner = signs[at : len(signs) - len(after)]
    if len(set(inner)) != 1 or any(isinstance(each, Each) for each in after):
        raise statement.unreadable("one run of dots, with the same sign all along it")
    if inner[0].text == "=" and set(signs) == set(inner) and len(terms) == 2:
        return [compared(scope, inner[0], run, *before, *after)]
    link = compared(scope, inner[0], run.body, instance(run, run.variable + 1))
    before.append(instance(run, run.lower))
    after[:0] = [instance(run, run.upper)] if after else []
    pairs = [
        *zip(signs, pairwise(before), strict=False),
        *zip(signs[at + len(inner) :], pairwise(after), strict=False),
    ]
    return [
        Each(link, run.variable, run.lower, run.upper - 1),
        *(compared(scope, sign, *x) for sign, x in pairs),
    ]


def _about_events(scope: Scope, left: Node, right: Node) -> Any:
    """That one event lies in another, is empty or is sure, as a probability of 0."""
    inner, outer = event(scope, left), event(scope, right)
    return sp.Eq(Probability(~inner if outer is S.true else inner & ~outer), 0, evaluate=False)


def is_event(node: Node) -> bool:
    node = ungrouped(node)
    if is_a(node, Listing, ",") or is_a(node, Binary, "cap", "cup"):
        return any(map(is_event, node.args))
    return isinstance(node, Relation) or is_a(node, Big, "bigcap", "bigcup")


def event(scope: Scope, node: Node) -> Any:
    """A condition, or an event made of relations and named events."""
    node = ungrouped(node)
    if is_a(node, Listing, ","):
        return sp.And(*events(scope, node))
    if c.is_link(node, "event"):  # marks as an event what could be taken for a number
        return event(scope, node.right)
    if isinstance(node, Relation):
        return _all_of(node, _said(scope, node))
    if is_a(node, Binary, "cap", "cup", "setminus"):
        left, right = (event(scope, each) for each in node.args)
        return (
            sp.Or(left, right)
            if node.text == "cup"
            else sp.And(left, right if node.text == "cap" else ~right)
        )
    if is_a(node, Big, "bigcup", "bigcap"):
        below, above, body = node.below, node.above, node.body
        inner = joined(Unary, [body], "not") if node.text == "bigcup" else body
        bit = joined(Apply, [Name("Ibb"), bracketed(c.relation(EMPTY, "event", inner))])
        every = scope.read(node.with_text("prod").with_args(*(below, above, bit)))
        if isinstance(every.body, sp.Piecewise) and every.body == indicator(held := every.body.args[0].cond):
            everywhere = throughout(Each(held, *every.args[1:]))
        else:
            everywhere = sp.Eq(every, 1, evaluate=False)
        return everywhere if node.text == "bigcap" else _opposite(everywhere)
    if isinstance(node, Product):
        return sp.And(*(event(scope, each) for each in node.args))
    if is_a(node, Unary, "not", "bar") or isinstance(node, Sup) and label(node.script) in ("c", "C"):
        return sp.Not(event(scope, node.args[0]))
    if is_a(node, Postfix, "'"):
        return sp.Not(event(scope, node.base))
    if is_a(node, Name, "Omega", "emptyset"):
        return S.true if node.text == "Omega" else S.false
    if under := barred_formula(node):
        return sp.Not(event(scope, under))
    if isinstance(node, Name) and node.text.endswith("bar"):
        return sp.Not(event(scope, Name(node.text.removesuffix("bar"), source=node.source)))
    is_letter = c.is_variable(node) and scope.symbols.key(node) not in scope.symbols.drawn
    if is_letter and isinstance(named := variables.named(scope, node), sp.Symbol):
        scope.random.append(named)
        return named
    if is_letter and isinstance(named, Entry) and len(named.indices) == 1 and not is_matrix(named):
        i = symbol("i")  # a member of a family of events stands for its indicator
        scope.random.append(named.family)
        scope.facts += [Every(each, i) for each in integers(S.Zero, S.One).conditions(named.family[i])]
        return sp.Eq(named, 1, evaluate=False)
    raise node.unreadable("an event, such as X > 0 or A")


def _opposite(relation: Any) -> Any:
    if isinstance(relation, sp.Eq):
        return sp.Eq(relation.lhs, 0, evaluate=False)
    return relation.negated


def events(scope: Scope, node: Listing) -> list[Any]:
    parts = items(node)
    if is_event(node) and not all(
        is_event(each) or isinstance(each, Dots) or label(each)[0] in customs.EVENT for each in parts
    ):
        return [event(scope, each) for each in c.conditions(node)]
    return listed_events(scope, parts)


def listed_events(scope: Scope, parts: Sequence[Node]) -> list[Any]:
    found = expanded(scope, parts, Each, lambda each: event(scope, each))
    return [throughout(each) if isinstance(each, Each) else each for each in found]


def _all_of(node: Relation, found: list[Any]) -> Any:
    if any(contains(each, Every) for each in found):
        raise node.unreadable("an event about numbers, not about every entry of a vector")
    return sp.And(*(throughout(each) if isinstance(each, Each) else each for each in found))


def throughout(run: Each) -> Any:
    """The event that every one of a run of events happens."""
    relation = run.body
    if isinstance(relation, sp.Rel) and not relation.lhs.has(run.variable):
        relation = relation.reversed
    if isinstance(relation, sp.Lt | sp.Le | sp.Gt | sp.Ge) and not relation.rhs.has(run.variable):
        extreme = MaxOver if relation.lts == relation.lhs else MinOver
        return relation.func(extreme(relation.lhs, *run.args[1:]), relation.rhs, evaluate=False)
    return sp.Eq(ProductOver(indicator(relation), *run.args[1:]), 1, evaluate=False)
