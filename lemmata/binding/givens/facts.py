"""From a constraint to its facts. One with a free index holds for every index."""

from __future__ import annotations

from itertools import combinations
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations import terms as t
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions import conditions
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax.tree import Apply, Node, Relation


def add_facts(scope: Scope, given: Node, statement: Relation) -> None:
    if c.is_link(statement, "=") and _names_a_moment(scope, statement):
        return
    add_general(scope, given, conditions.facts(scope, statement))


def add_general(scope: Scope, given: Node, facts: list[Any]) -> None:
    extra = qualifying(scope, given)
    for fact in facts:
        indices = free_indices(scope, fact)
        unmet = [sp.Not(each) for each in extra if conditions.narrows(scope, each, indices, fact)]
        for first, second in combinations(indices, 2):
            is_stated = frozenset([first.name, second.name]) in scope.symbols.unequal
            if is_stated or _would_be_self_independent(fact, first, second):
                unmet.append(sp.Eq(first, second, evaluate=False))
        scope.facts.append(t.Every(sp.Or(*unmet, fact), *indices) if indices else fact)
        scope.facts += [each for each in extra if not each.free_symbols & set(indices)]


def _would_be_self_independent(fact: Any, first: Any, second: Any) -> bool:
    """X_i independent of X_j is meant for unequal i and j."""
    merged = t.substitute(fact, {second: first}) if isinstance(fact, t.Independent) else None
    return merged is not None and merged.args[0] == merged.args[1]


def _names_a_moment(scope: Scope, statement: Relation) -> bool:
    """E[X] = mu defines mu, if nothing else does."""
    left, right = statement.left, statement.right
    if (
        not isinstance(left, Apply)
        or not c.is_variable(right)
        or scope.symbols.key(right) in scope.symbols.defined
    ):
        return False
    value, name = scope.read(left), scope.read(right)
    if not isinstance(value, t.Conditional) or free_indices(scope, value) or scope.draws or value.has(name):
        return False
    if not isinstance(name, sp.Symbol | sp.MatrixSymbol) or scope.model.meaning(name) is not None:
        return False
    value, name = a.alike(scope, statement, "compare", [value, name])
    scope.definitions.append(t.Definition(name, value))
    return True


def free_indices(scope: Scope, term: Any) -> list[Any]:
    """The indices for which a given holds at every value."""
    found = set()
    for each in t.subterms(term):
        if isinstance(each, t.Entry | MatrixElement):
            found |= sp.Tuple(*each.args[1:]).free_symbols
    symbols = scope.symbols
    free = (each for each in found & term.free_symbols if isinstance(each, sp.Symbol))
    fixed = symbols.sizes - symbols.running - _stepping(term) | symbols.defined | symbols.drawn
    return sorted((each for each in free if each.name not in fixed), key=str)


def qualifying(scope: Scope, statement: Node) -> list[Any]:
    return [
        fact for each in c.qualifiers(statement) if c.signs(each) for fact in conditions.facts(scope, each)
    ]


def _stepping(fact: Any) -> set[str]:
    """The index of a recurrence, which holds at every step even if a sum elsewhere runs to that letter."""
    is_step = isinstance(fact, sp.Eq) and isinstance(fact.lhs, t.Entry) and fact.rhs.has(fact.lhs.family)
    if not is_step or t.contains(fact.rhs, t.OverIndex):
        return set()
    return {each.name for each in sp.Tuple(*fact.lhs.indices).free_symbols}
