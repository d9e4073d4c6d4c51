"""An arg max over one member of a family, as in an M step, where the objective sums over them all."""

from __future__ import annotations

from typing import Any

import sympy as sp
from sympy import S
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations import terms as t
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions import binders, conditions, variables
from lemmata.binding.givens.assumptions import unfolded
from lemmata.binding.notation import reads
from lemmata.binding.notes import Convention
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax import trees
from lemmata.syntax.naming import key_of, spelling
from lemmata.syntax.tree import Big, Relation

_KINDS = {"argmax": t.ArgMax, "argmin": t.ArgMin}


class _Entangled(Exception):
    """The objective is no sum of terms that each have one member."""


@reads(Big)
def _best_member(scope: Scope, node: Big) -> Any:
    names = trees.bound_by(node) if node.text in _KINDS else []
    if names == [node.below] and (found := _with_stated_total(scope, node)) is not None:
        return found
    if len(names) != 1 or not scope.symbols.is_member(spelling(c.unsquared(name := names[0]))):
        return None
    if not isinstance(member := variables.named(scope, name), t.Entry) or scope.model.is_random(member):
        return None
    written = scope.read(node.body)
    body = unfolded(scope.model, a.scalar(scope, node.body, written))
    is_plain = (
        body == written and member.family not in t.substitute(body, {member: _like(member, "#")}).free_symbols
    )
    if is_plain or member.family not in body.free_symbols:
        return None
    try:
        if simplex := _simplex(scope, member):
            return _on_simplex(scope, node, body, member, *simplex)
        part = _terms_with(body, member.family, dict(enumerate(member.indices)), scope)
    except _Entangled:
        raise node.body.unreadable(
            f"a sum of terms that each have one member of {member.family.name}"
        ) from None
    is_squared = name != c.unsquared(name)
    variable = _like(member, key_of(name) + "^2" * is_squared)
    stated = [
        t.substitute(each, {member: variable}, evaluate=False) for each in _facts_at(scope, node, member)
    ]
    lower, upper = (S.Zero, sp.oo) if is_squared else scope.bounds_in(stated, variable)
    part = t.substitute(part, {member: sp.sqrt(variable) if is_squared else variable})
    stated += [fact for x in t.subterms(part) if isinstance(x, t.DensityOf) for fact in x.law.conditions()]
    scope.notes.append(
        Convention(f"only the terms that have {trees.shown(name)} are kept in its arg {node.text[3:]}")
    )
    return _KINDS[node.text](
        part, variable, S.Zero if t.PositiveDefinite(variable) in stated else lower, upper
    )


def _with_stated_total(scope: Scope, node: Big) -> Any:
    """A vector whose components are given to add up to something is sought among such vectors."""
    key = key_of(node.below)
    equations = (each for each in scope.facts if isinstance(each, sp.Eq) and isinstance(each.lhs, t.SumOver))
    own = [x for x in equations if isinstance(x.lhs.body, MatrixElement) and str(x.lhs.body.parent) == key]
    if len(own) != 1 or not isinstance(optimum := binders.big(scope, node), t.ArgOptimum):
        return None
    if optimum.variable != own[0].lhs.body.parent or isinstance(optimum.body, sp.Piecewise):
        return None
    return optimum.with_body(sp.Piecewise((optimum.body, own[0]), evaluate=False))


def _like(member: Any, name: str) -> Any:
    return sp.MatrixSymbol(name, *member.shape) if t.is_matrix(member) else t.symbol(name)


def _facts_at(scope: Scope, node: Big, member: Any) -> list[Any]:
    """What stands under the operator, and what is given of every member, said of this one."""
    found = [
        x
        for each in c.conditions(node.below)
        if isinstance(each, Relation)
        for x in conditions.facts(scope, each)
    ]
    for fact in (each for each in scope.facts if isinstance(each, t.Every)):
        entries = {x for x in t.subterms(fact.subject) if isinstance(x, t.Entry)}
        if len(entries) == 1 and (entry := entries.pop()).family == member.family:
            found.append(t.substitute(fact.subject, {entry: member}, evaluate=False))
    return found


def _terms_with(term: Any, family: Any, fixed: dict[int, Any], scope: Scope) -> Any:
    """The terms of a sum that have a member with these indices, by position."""
    entries = [each for each in t.subterms(term) if isinstance(each, t.Entry) and each.family == family]
    if not entries:
        return S.Zero
    if term.is_Add:
        return sp.Add(*(_terms_with(each, family, fixed, scope) for each in term.args))
    if term.is_Mul and len(moving := [each for each in term.args if each.has(family)]) == 1:
        inner = _terms_with(moving[0], family, fixed, scope)
        return sp.Mul(*(inner if each is moving[0] else each for each in term.args))
    if isinstance(term, t.SumOver):
        for position, index in fixed.items():
            if all(each.indices[position] == term.variable for each in entries):
                scope.facts += [x for x in t.integers(*term.outer).conditions(index) if index.is_Symbol]
                return _terms_with(t.instance(term, index), family, fixed, scope)
        if sp.Tuple(*fixed.values()).has(term.variable):
            term = t.rename(term, {term.variable: t.fresh_index(term, *fixed.values())})
        return term.with_body(_terms_with(term.body, family, fixed, scope))
    bound = {x for each in t.subterms(term) if isinstance(each, t.Binder) for x in each.bound}
    if any(each.indices[at] != index or index in bound for each in entries for at, index in fixed.items()):
        raise _Entangled
    return term


def _simplex(scope: Scope, member: Any) -> tuple[int, Any, Any] | None:
    """If the members add up to something along one index: its position, their count and their total."""
    for fact in (each.subject if isinstance(each, t.Every) else each for each in scope.facts):
        total = fact.lhs if isinstance(fact, sp.Eq) else None
        if isinstance(total, t.SumOver) and isinstance(entry := total.body, t.Entry) and total.lower == 1:
            is_own = entry.family == member.family and total.variable in entry.indices
            if is_own and not t.is_matrix(entry) and not t.contains(fact.rhs, t.Entry):
                return entry.indices.index(total.variable), total.upper, fact.rhs
    return None


def _on_simplex(
    scope: Scope, node: Big, body: Any, member: Any, position: int, count: Any, total: Any
) -> Any:
    """Such members can only move together."""
    fixed = {at: index for at, index in enumerate(member.indices) if at != position}
    vector = sp.MatrixSymbol(member.family.name + "bold@", count, 1)
    indices = [t.symbol(f"#{at}") for at in range(len(member.indices))]
    component = t.Formula(MatrixElement(vector, indices[position] - 1, 0), sp.Tuple(*indices))
    part = t.substitute(_terms_with(body, member.family, fixed, scope), {member.family: component})
    constrained = sp.Piecewise((part, sp.Eq(t.total_of(vector), total, evaluate=False)), evaluate=False)
    lower = scope.bounds_in(_facts_at(scope, node, member), member)[0]
    scope.facts += t.integers(1, count).conditions(member.indices[position])
    scope.notes.append(Convention(f"the members of {member.family.name} move together, and keep their total"))
    return t.component(_KINDS[node.text](constrained, vector, lower, sp.oo), member.indices[position])
