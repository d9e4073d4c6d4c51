"""The nodes in which named distributions are restated, and their terms."""

from __future__ import annotations

from typing import Any

import sympy as sp
from sympy import S
from sympy.core.symbol import Str
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations import terms as t
from derivations.terms import distributions as d
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions import conditions, variables
from lemmata.binding.givens.assumptions import unfolded
from lemmata.binding.notation import asserts, reads, states
from lemmata.binding.probability import laws
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax.naming import key_of
from lemmata.syntax.tree import EMPTY, Apply, Big, Node, Relation, Sign, is_a, joined


class Parts(Node):
    """A list that no other notation looks into."""


class Indexed(Big):
    """Says only that a letter is an index of what the body holds, and perhaps what it runs over."""


class Run(Node):
    """The ends, and an `Indexed` member."""


class Space(Node):
    """Its `text` is its kind: set, law, line, any or discrete. It holds the set, the law or the variable."""


class Setting(Node):
    """Its `text` names a slot. It holds the space, the value and the indices."""


class Factor(Node):
    """Subjects, parents and a formula. Its `text` is the sign before that, or its name if it is unstated."""


class Mass(Node):
    """As the term of that name."""


class Over(Node):
    """Its `text` is sum, max or min. It holds a body, and settings whose values run."""


class Discounted(Node):
    """A reward, the density of a step, the settings of a state and of the next, a first state, a discount."""


class Under(Node):
    """A body, and the density of a named law at the variable that the mean is over."""


class Apart(Node):
    """The divergence of two named laws."""


class Supported(Node):
    """A given: the density of a named law, whose parameters and point lie in their domains."""


class Varying(Sign):
    """A proportionality, whose notes are its variables."""


def indexed(body: Node, letter: Node, ends: tuple[Node, Node] | None = None) -> Node:
    below = c.relation(letter, "=", ends[0]) if ends else letter
    return joined(Indexed, [below, ends[1] if ends else EMPTY, body], "prod")


@reads(Indexed)
def _indexed(scope: Scope, node: Indexed) -> Any:
    letter = c.left_of(node.below) or node.below
    with scope.binding({letter.text: scope.bound.get(letter.text) or t.symbol(letter.text)}):
        return scope.read(node.body)


@states
def _declared(scope: Scope, given: Node) -> bool:
    if isinstance(given, Supported):
        law, point = laws.law_and_point(scope, given.args[0])  # type: ignore[arg-type]
        is_plain = (sp.Symbol, sp.MatrixSymbol, t.Entry)
        for fact in (*law.conditions(), *law.support.conditions(point)):
            if any(isinstance(x, is_plain) and scope.model.meaning(x) is None for x in fact.args[:1]):
                entries = (x for x in t.subterms(fact) if isinstance(x, t.Entry))
                indices = sorted({i for x in entries for i in sp.Tuple(*x.indices).free_symbols}, key=str)
                scope.facts.append(t.Every(fact, *indices) if indices else fact)
    return isinstance(given, Indexed | Supported)


@reads(Run)
def _run(scope: Scope, node: Run) -> Any:
    lower, upper, member = node.args
    ends = [variables.index(scope, x) if x else end for x, end in ((lower, -sp.oo), (upper, sp.oo))]
    index = t.symbol(member.args[0].text)
    with scope.binding({index.name: index}):
        return t.Each(scope.read(member), index, *ends)


@reads(Space)
def _space(scope: Scope, node: Space) -> Any:
    (stated,) = node.args
    if isinstance(stated, Apply) and node.text == "law":
        law, point = laws.law_and_point(scope, stated)
        domain = law.support
        is_plain = domain.rank < 2 and not any(isinstance(x, sp.Eq) for x in domain.conditions(point))
        return (d.Space if not is_plain else d.Span if domain.integer else d.Line)(domain.lower, domain.upper)
    if node.text == "set":
        values = conditions.values(scope, stated)
        if values.members and all(each.is_Rational for each in values.members):
            return d.Listed(*sorted(set(values.members)))
        if not values.domain.integer or values.members:
            raise stated.unreadable("a set of numbers, or a run of whole ones")
        return d.Span(values.domain.lower, values.domain.upper)
    ends = scope.stated_bounds(t.symbol(stated.text))
    return (
        d.Line(*ends) if node.text == "line" else d.Unlisted(*ends, Str(stated.text), node.text == "discrete")
    )


@reads(Setting)
def _setting(scope: Scope, node: Setting) -> Any:
    space, value, *indices = node.args
    term, places = scope.read(value), [variables.index(scope, each) for each in indices]
    slot = d.Slot(Str(node.text), scope.read(space), sp.Tuple(*t.shape_of(term) or ()), *places)
    if isinstance(term, sp.Symbol) and key_of(value) not in scope.bound and scope.model.meaning(term) is None:
        scope.facts += _within(slot.space, term)
    return d.Takes(slot, term)


def _within(space: Any, value: Any) -> list[Any]:
    if isinstance(space, d.Listed):
        return conditions.Values(members=space.args).conditions(value)
    return t.integers(*space.args).conditions(value) if isinstance(space, d.Span) else []


@reads(Parts)
def _parts(scope: Scope, node: Parts) -> Any:
    return sp.Tuple(*map(scope.read, node.args))


def _slots(listed: Any) -> Any:
    return listed.with_body(_slots(listed.body)) if isinstance(listed, t.Each) else listed.slot


@reads(Factor)
def _factor(scope: Scope, node: Factor) -> Any:
    subjects, parents, stated = map(scope.read, node.args)
    if isinstance(node.args[2], Parts):
        formula = d.Unstated(Str(node.text), *stated)
    else:
        # A defined name may hide a variable that is to become a slot.
        formula = _in_slots(unfolded(scope.model, a.scalar(scope, node, stated)), [*subjects, *parents])
    listed = (sp.Tuple(*map(_slots, each)) for each in (subjects, parents))
    return d.Factor(*listed, formula, node.text == "propto")


def _in_slots(formula: Any, settings: list[Any]) -> Any:
    """The formula with a slot wherever it has the variable that is that slot's value."""
    values: dict[Any, Any] = {}
    for each in settings:
        slot, value = d.member(each).args
        if isinstance(value, MatrixElement) and isinstance(each, t.Each):
            values[value.parent] = t.Column(slot, *each.args[1:])
        elif isinstance(each, t.Each):
            values[value.family] = t.Formula(slot, each.variable)
        else:
            values[value] = slot
    wholes = [value for value in values if isinstance(value, sp.MatrixSymbol)]
    for part in t.subterms(formula):
        if (
            isinstance(part, MatrixElement)
            and part.parent in wholes
            and isinstance(values[part.parent], t.Column)
        ):
            values[part] = t.component(values[part.parent], part.i + 1)
    return _replaced(formula, values)


def _replaced(term: Any, values: dict[Any, Any]) -> Any:
    """As `substitute`, but also of components whose index is bound, and with no arithmetic done."""
    if term in values:
        return values[term]
    if isinstance(term, t.Entry) and isinstance(member := values.get(term.family), t.Formula):
        return t.instance(member, _replaced(term.indices[0], values))
    if isinstance(term, t.Binder):
        hidden = set(term.bound)
        inner = {old: new for old, new in values.items() if old not in hidden}
        inner = {
            x: y for x, y in inner.items() if isinstance(x, MatrixElement) or not x.free_symbols & hidden
        }
        return term.func(
            _replaced(term.body, inner), term.variable, *(_replaced(x, values) for x in term.outer)
        )
    parts = t.children(term)
    changed = [_replaced(each, values) for each in parts]
    return term if changed == list(parts) else t.with_children(term, changed, evaluate=False)


@reads(Mass)
def _mass(scope: Scope, node: Mass) -> Any:
    *settings, factors = node.args
    listed = list(map(scope.read, settings))
    facts, outer, scope.bound = list(scope.facts), scope.bound, {}
    try:
        joint = scope.read(factors)
    finally:
        scope.facts, scope.bound = facts, outer
    return d.Mass(Str(node.text), *listed, joint)


@reads(Over)
def _over(scope: Scope, node: Over) -> Any:
    body, *listed = node.args
    facts = list(scope.facts)
    settings = list(map(scope.read, listed))
    scope.facts = facts
    kind = {"sum": d.Total, "max": d.Largest, "min": d.Smallest}[node.text]
    slot, value = d.member(settings[0]).args
    if isinstance(value, t.Entry | MatrixElement):
        return kind(scope.read(body), value.args[0], sp.Tuple(*settings))
    if not isinstance(value, sp.Symbol | sp.MatrixSymbol):
        raise node.unreadable("a variable to sum over")
    variable = value if scope.model.meaning(value) is None else t.value_of(value)
    with scope.binding({key_of(listed[0].args[1]): variable}):
        term = scope.read(body)
    if isinstance(slot.space, d.Span) and not t.is_matrix(variable):
        over = {"sum": t.SumOver, "max": t.MaxOver, "min": t.MinOver}[node.text]
        return over(term, variable, *slot.space.args)
    if isinstance(slot.space, d.Line) and kind is d.Total:
        return t.IntegralOver(term, variable, *slot.space.args)
    return kind(term, variable, slot.func(*slot.args[:3]))


@reads(Discounted)
def _discounted(scope: Scope, node: Discounted) -> Any:
    reward, step, now, later, *outer = node.args
    facts = list(scope.facts)
    (slot, first), (_, second) = (scope.read(each).args for each in (now, later))
    scope.facts = facts
    with scope.binding({key_of(now.args[1]): first, key_of(later.args[1]): second}):
        body = sp.Tuple(scope.read(reward), scope.read(step))
    return d.Discounted(body, sp.Tuple(first, second), *map(scope.read, outer), slot)


@reads(Under)
def _under(scope: Scope, node: Under) -> Any:
    body, density = node.args
    law, point = laws.law_and_point(scope, density)  # type: ignore[arg-type]
    if isinstance(point, sp.Symbol | sp.MatrixSymbol):
        with scope.binding({point.name: point}):
            return t.ExpectUnder(scope.read(body), point, law)
    if not isinstance(point, t.Entry):
        raise density.unreadable("a variable to average over")
    term = scope.model.unfold(scope.read(body))
    if any(
        isinstance(x, t.Entry) and x.family == point.family and _may_be(x, point) for x in t.subterms(term)
    ):
        raise body.unreadable("members that are plainly this one or another")
    name = f"{point.family.name}_{''.join(map(str, point.indices)).replace(' ', '')}@"
    variable = sp.MatrixSymbol(name, *point.shape) if t.is_matrix(point) else t.symbol(name)
    return t.ExpectUnder(t.substitute(term, {point: variable}, evaluate=False), variable, law)


def _may_be(one: Any, other: Any) -> bool:
    """Whether two members that are written differently could be the same."""
    gaps = [S(x - y) for x, y in zip(one.indices, other.indices, strict=False)]
    return one != other and not any(gap.is_nonzero for gap in gaps) and S.Zero not in one.indices


@reads(Apart)
def _apart(scope: Scope, node: Apart) -> Any:
    return t.Divergence(*(laws.law_and_point(scope, each)[0] for each in node.args))  # type: ignore[arg-type]


@asserts
def _proportional(scope: Scope, link: Relation) -> list[t.Claim] | None:
    if not is_a(link.sign, Varying, "propto"):
        return None
    lhs, rhs = (a.scalar(scope, each, scope.read(each)) for each in link.sides)
    return [t.Claim(lhs, "propto", rhs, tuple(map(scope.read, link.sign.notes)))]
