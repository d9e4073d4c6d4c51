"""From a given that states an independence to its facts."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations import terms as t
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions.ellipses import expanded
from lemmata.binding.givens.coupling import stands_alone
from lemmata.binding.givens.facts import add_general
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax.tree import Node, Relation, items, ungrouped


def add_independence(scope: Scope, given: Node, statement: Relation) -> None:
    if set(c.signs(statement)) != {"perp"}:
        raise statement.unreadable(r"an independence such as X \perp Y \mid Z")
    *sides, last = statement.sides
    last, *condition = items(last, "|") or [last]
    groups = [expanded(scope, items(ungrouped(each)), t.Each) for each in (*sides, last, *condition) if each]
    held = sp.Tuple(*groups.pop()) if condition else sp.Tuple()
    if not last:  # X, Y, Z independent
        groups, is_iid = [[each] for each in groups[0]], c.is_marked(statement, "iid")
        if len(groups) < 2 or any(isinstance(each[0], t.Each) for each in groups):
            if all(
                scope.symbols.key(each) in scope.symbols.drawn for each in c.variables(sides[0]) if each.args
            ):
                return
            if len(groups) > 1 or condition:
                raise statement.unreadable("two or more variables, or one sample")
            _add_lawless_sample(scope, statement, groups[0][0], is_iid)
            return
        if is_iid:
            if any(a.key_of_term(each) in scope.symbols.drawn for (each,) in groups):
                raise statement.unreadable(r"one law for them all, as in X, Y \overset{iid}{\sim} N(0, 1)")
            scope.facts += [_same_law(groups[0][0], each) for (each,) in groups[1:]]
    rests = [[each for group in groups[at + 1 :] for each in group] for at in range(len(groups) - 1)]
    found = [
        t.Independent(sp.Tuple(*one), sp.Tuple(*rest), held) for one, rest in zip(groups, rests, strict=False)
    ]
    keys = {a.key_of_term(each) for group in groups for each in group}
    is_implied = keys <= scope.symbols.drawn and all(stands_alone(each, scope.model) for each in scope.draws)
    if held or not is_implied:
        add_general(scope, given, found)


def _same_law(first: Any, second: Any) -> Any:
    return sp.Eq(t.LawOf(first), t.LawOf(second), evaluate=False)


def _add_lawless_sample(scope: Scope, statement: Node, sample: Any, is_iid: bool) -> None:
    member = sample.body if isinstance(sample, t.Each) else sample
    if not isinstance(member, t.Entry) or len(member.indices) != 1:
        raise statement.unreadable("two or more variables, or a sample with one index")
    x, (i, j) = member.family, map(t.symbol, "ij")
    pair = t.Independent(sp.Tuple(x[i]), sp.Tuple(x[j]), sp.Tuple())
    earlier = t.Independent(sp.Tuple(x[i + 1]), sp.Tuple(t.Each(x[j], j, 1, i)), sp.Tuple())
    scope.facts += [t.Every(sp.Or(sp.Eq(i, j, evaluate=False), pair), i, j), t.Every(earlier, i)]
    scope.facts += [t.Every(_same_law(x[1], x[i]), i)] * is_iid
