"""From each given to draws, definitions and facts."""

from __future__ import annotations

from itertools import combinations
from typing import Any

import sympy as sp

from derivations import terms as t
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions import conditions, matrices, variables
from lemmata.binding.expressions.ellipses import expanded
from lemmata.binding.givens.coupling import stands_alone
from lemmata.binding.givens.draws import (
    add_density,
    add_joint_density,
    add_law,
    free_indices,
    qualifying,
    written,
)
from lemmata.binding.probability import laws
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax.naming import key_of, spelling, twin
from lemmata.syntax.tree import Apply, Listing, Name, Node, Sub, is_a, items, stem, ungrouped


def add_given(scope: Scope, given: Node) -> None:
    scope.statement = given
    kind, statement = c.classify(given), c.core(given)
    if described := scope.survey.described_variables(given):
        (add_density if len(described) == 1 else add_joint_density)(scope, given)
    elif kind == "law":
        add_law(scope, given)
    elif kind == "independence":
        _add_independence(scope, given)
    elif kind == "expression":
        scope.facts += matrices.properties(scope, statement)
    elif (facts := matrices.full_rank(scope, statement)) is not None:
        scope.facts += facts
    elif c.names_optimum(statement):
        _add_optimum(scope, statement)
    elif kind != "definition" or not _add_definition(scope, given):
        _add_facts(scope, given)


def declare_shapes(scope: Scope, given: Node) -> None:
    statement = c.core(given)
    if c.is_link(statement, "in"):
        shape = conditions.values(scope, statement.right).shape
        for each in items(statement.left):
            if c.is_variable(each):
                scope.declare(scope.survey.key(each), shape)


# Facts


def _add_facts(scope: Scope, given: Node) -> None:
    statement = c.core(given)
    if c.is_link(statement, "=") and _names_a_moment(scope, statement):
        return
    _add_general(scope, given, conditions.facts(scope, statement))


def _add_general(scope: Scope, given: Node, facts: list[Any]) -> None:
    extra = qualifying(scope, given)
    for fact in facts:
        indices = free_indices(scope, fact)
        unmet = [sp.Not(each) for each in extra if conditions.narrows(scope, each, indices, fact)]
        for first, second in combinations(indices, 2):
            is_stated = frozenset([first.name, second.name]) in scope.survey.unequal
            if is_stated or _would_be_self_independent(fact, first, second):
                unmet.append(sp.Eq(first, second, evaluate=False))
        scope.facts.append(t.Every(sp.Or(*unmet, fact), *indices) if indices else fact)
        scope.facts += [each for each in extra if not each.free_symbols & set(indices)]


def _would_be_self_independent(fact: Any, first: Any, second: Any) -> bool:
    """X_i independent of X_j is meant for unequal i and j."""
    merged = t.substitute(fact, {second: first}) if isinstance(fact, t.Independent) else None
    return merged is not None and merged.args[0] == merged.args[1]


def _names_a_moment(scope: Scope, statement: Node) -> bool:
    """E[X] = mu defines mu, if nothing else does."""
    left, _, right = statement.args
    if (
        not isinstance(left, Apply)
        or not c.is_variable(right)
        or scope.survey.key(right) in scope.survey.defined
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


def _add_independence(scope: Scope, given: Node) -> None:
    statement = c.core(given)
    if set(c.signs(statement)) != {"perp"}:
        raise statement.unreadable(r"an independence such as X \perp Y \mid Z")
    *sides, last = statement.args[::2]
    last, *condition = items(last, "|") or [last]
    groups = [expanded(scope, items(ungrouped(each)), t.Each) for each in (*sides, last, *condition) if each]
    held = sp.Tuple(*groups.pop()) if condition else sp.Tuple()
    if not last:  # X, Y, Z independent
        groups, is_iid = [[each] for each in groups[0]], bool(statement.args[1].args)
        if len(groups) < 2 or any(isinstance(each[0], t.Each) for each in groups):
            if all(
                scope.survey.key(each) in scope.survey.drawn for each in c.variables(sides[0]) if each.args
            ):
                return
            if len(groups) > 1 or condition:
                raise statement.unreadable("two or more variables, or one sample")
            _add_lawless_sample(scope, statement, groups[0][0], is_iid)
            return
        if is_iid:
            if any(a.key_of_term(each) in scope.survey.drawn for (each,) in groups):
                raise statement.unreadable(r"one law for them all, as in X, Y \overset{iid}{\sim} N(0, 1)")
            scope.facts += [_same_law(groups[0][0], each) for (each,) in groups[1:]]
    rests = [[each for group in groups[at + 1 :] for each in group] for at in range(len(groups) - 1)]
    found = [
        t.Independent(sp.Tuple(*one), sp.Tuple(*rest), held) for one, rest in zip(groups, rests, strict=False)
    ]
    keys = {a.key_of_term(each) for group in groups for each in group}
    is_implied = keys <= scope.survey.drawn and all(stands_alone(each, scope.model) for each in scope.draws)
    if held or not is_implied:
        _add_general(scope, given, found)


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


# Definitions


def _add_definition(scope: Scope, given: Node) -> bool:
    """Add a definition, unless the name has a law or a meaning already, which makes it a constraint."""
    statement, survey = c.core(given), scope.survey
    side, _, right = statement.args[:3]
    if isinstance(side, Apply):
        if survey.functions.get(key_of(side.head)) != given:
            return False
        _add_function(scope, given)
    elif laws.is_law(scope, right) and not is_a(right.args[1].args[0], Listing, "|", ";"):
        scope.named_laws[key_of(side)] = [t.symbol("x")], laws.law(scope, right)
    else:
        key = survey.key(side)
        if key not in survey.defined or key in survey.drawn:
            return False
        value = scope.read(right)
        if isinstance(value, t.ArgOptimum) and isinstance(value.variable, sp.Tuple):
            raise side.unreadable(r"one name for each variable, as in (a, b) = \arg\max")
        if key in survey.declared and key in scope.shapes.of and key not in scope.shapes.guessed:
            value = a.alike(scope, statement, "compare", [variables.named(scope, side), value])[1]
        else:
            scope.shapes.set(key, t.shape_of(value))
        name = variables.named(scope, side)
        indices, extra = free_indices(scope, name), qualifying(scope, given)
        if not _can_define(scope, name, value) or any(
            conditions.narrows(scope, each, indices, name) for each in extra
        ):
            if scope.model.is_random(value) and not _is_started(scope, name, value):
                raise side.unreadable("one definition of a random variable, or a recurrence and its start")
            return False
        scope.definitions.append(t.Definition(name, value))
        scope.facts += [each for each in extra if not each.free_symbols & set(indices)]
    if len(statement.args) > 3:
        _add_general(scope, given, conditions.facts(scope, statement.with_args(*statement.args[2:])))
    return True


def _is_started(scope: Scope, name: Any, value: Any) -> bool:
    """Whether it is a step of a recurrence whose first member has a value or a law."""
    if not isinstance(name, t.Entry) or len(name.indices) != 1 or not name.indices[0].free_symbols:
        return False
    earlier = [x for x in t.subterms(value) if isinstance(x, t.Entry) and x.family == name.family]
    steps_back = bool(earlier) and all(name.indices[0] - x.indices[0] == 1 for x in earlier)
    return steps_back and name.family.name in scope.survey.started


def _add_optimum(scope: Scope, statement: Node) -> None:
    names, optimum = items(ungrouped(statement.args[0])), scope.read(statement.args[2])
    if len(names) != len(optimum.bound):
        raise statement.unreadable("one name for each variable of the extremum")
    for position, name in enumerate(names):
        value = t.Select(optimum, position)
        scope.shapes.set(scope.survey.key(name), t.shape_of(value))
        scope.definitions.append(t.Definition(variables.named(scope, name), value))


def _can_define(scope: Scope, name: Any, value: Any) -> bool:
    if not isinstance(name, sp.Symbol | sp.MatrixSymbol | t.Entry) or scope.model.meaning(name) is not None:
        return False
    if isinstance(name, t.Entry):
        letters = [each for each in name.indices if each.free_symbols]
        if not all(each.is_Symbol for each in letters) or len(set(letters)) < len(letters):
            return False
    own = name.family if isinstance(name, t.Entry) else name
    return own not in scope.model.unfold(value).free_symbols


def _add_function(scope: Scope, given: Node) -> None:
    side, _, right = c.core(given).args[:3]
    head, survey = side.args[0], scope.survey
    nodes = c.parameters_of(side)
    indices = spelling(head).indices if survey.indexed_function(head) else ()
    parameters = [*(variables.index(scope, each) for each in indices)]
    parameters += expanded(scope, nodes, t.Each, lambda node: variables.named(scope, node))
    if laws.is_law(scope, right):
        law, point = laws.law_and_point(scope, right)
        value = t.DensityOf(law, laws.fitted(scope, right, parameters[0], law) if point is None else point)
    else:
        value = scope.read(right)
    name = t.Call(survey.function_name(head), *parameters)
    if any(
        isinstance(each, t.Call) and each.name == name.name for each in t.subterms(scope.model.unfold(value))
    ):
        raise right.unreadable("a definition that does not use itself")
    extra = qualifying(scope, given)
    first = parameters[len(indices)]
    own = [each for each in extra if first in each.free_symbols]
    scope.facts += [each for each in extra if each not in own]
    if isinstance(value, t.DensityOf) and value.point == first:
        scope.named_laws[key_of(head)] = parameters[len(indices) :], value.law
    elif isinstance(first, sp.Symbol) and not t.is_matrix(value):
        scope.named_laws[key_of(head)] = parameters[len(indices) :], written(scope, first, value, own, False)
    is_density = stem(head).text in ("f", "p", "q", "g", "pi")
    if own and not t.is_matrix(value):
        value = sp.Piecewise((value, sp.And(*own)), *[(0, True)] * is_density, evaluate=False)
    scope.definitions.append(t.Definition(name, value))
    _describe_twin(scope, head, parameters[len(indices) :])


def _describe_twin(scope: Scope, head: Node, parameters: list[Any]) -> None:
    """Beside an X with no law, f(x) = ... is its density. Leaving X arbitrary would misread the givens."""
    twins = [twin(a.key_of_term(each)) for each in parameters]
    lawless = [each for each in twins if scope.survey.has_no_law(each)]
    letter = stem(head).text
    if (
        letter in ("f", "p")
        and lawless == twins[:1]
        and isinstance(head, Name)
        and letter in scope.named_laws
    ):
        if not scope.survey.is_applied_to(letter, lawless[0]):
            scope.guesses.append(f"{letter} is the density of {lawless[0]}")
            scope.draws.append(t.Draw(t.symbol(lawless[0]), scope.named_laws[letter][1]))
        return
    named = [each for each in c.names(head.script) if each.isupper()] if isinstance(head, Sub) else []
    is_about_law = letter in "fpFSMG" and any(map(scope.survey.has_no_law, named or lawless))
    if is_about_law and not any(scope.survey.is_applied_to(letter, each) for each in lawless):
        raise head.unreadable("a named law or the density of one variable; nothing else gives a law")
