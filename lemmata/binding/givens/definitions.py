"""From a given that defines a name or a function to its definition."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations import terms as t
from lemmata.binding.declarations import Kind
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions import conditions, variables
from lemmata.binding.expressions.ellipses import expanded
from lemmata.binding.givens.draws import written
from lemmata.binding.givens.facts import add_general, free_indices, qualifying
from lemmata.binding.notes import Guess
from lemmata.binding.probability import laws
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.naming import key_of, spelling, twin
from lemmata.syntax.tree import Apply, Name, Node, Relation, Sub, items, stem, ungrouped


def add_definition(scope: Scope, given: Node, statement: Relation) -> bool:
    """Add a definition, unless the name has a law or a meaning already, which makes it a constraint."""
    symbols, side, right = scope.symbols, statement.left, statement.right
    if isinstance(side, Apply):
        if symbols.functions.get(key_of(side.head)) != given:
            return False
        _add_function(scope, given, side, right)
    elif laws.is_law(right, scope) and not laws.has_point(right):
        scope.named_laws[key_of(side)] = [t.symbol("x")], laws.law(scope, right)
    else:
        key = symbols.key(side)
        if key not in symbols.defined or key in symbols.drawn:
            return False
        value = scope.read(right)
        if isinstance(value, t.ArgOptimum) and isinstance(value.variable, sp.Tuple):
            raise side.unreadable(r"one name for each variable, as in (a, b) = \arg\max")
        if key in symbols.declared and key in scope.shapes.of and key not in scope.shapes.guessed:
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
        add_general(scope, given, conditions.facts(scope, statement.with_args(*statement.args[2:])))
    return True


def _is_started(scope: Scope, name: Any, value: Any) -> bool:
    """Whether it is a step of a recurrence whose first member has a value or a law."""
    if not isinstance(name, t.Entry) or len(name.indices) != 1 or not name.indices[0].free_symbols:
        return False
    earlier = [x for x in t.subterms(value) if isinstance(x, t.Entry) and x.family == name.family]
    steps_back = bool(earlier) and all(name.indices[0] - x.indices[0] == 1 for x in earlier)
    return steps_back and name.family.name in scope.symbols.started


def add_optimum(scope: Scope, statement: Relation) -> None:
    names, optimum = items(ungrouped(statement.left)), scope.read(statement.right)
    if len(names) != len(optimum.bound):
        raise statement.unreadable("one name for each variable of the extremum")
    for position, name in enumerate(names):
        value = t.Select(optimum, position)
        scope.shapes.set(scope.symbols.key(name), t.shape_of(value))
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


def _add_function(scope: Scope, given: Node, side: Apply, right: Node) -> None:
    head, symbols = side.head, scope.symbols
    nodes = c.parameters_of(side)
    indices = spelling(head).indices if symbols.indexed_function(head) else ()
    parameters = [*(variables.index(scope, each) for each in indices)]
    parameters += expanded(scope, nodes, t.Each, lambda node: variables.named(scope, node))
    if laws.is_law(right, scope):
        law, point = laws.law_and_point(scope, right)
        value = t.DensityOf(law, laws.fitted(scope, right, parameters[0], law) if point is None else point)
    else:
        value = scope.read(right)
    name = t.Call(symbols.function_name(head), *parameters)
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
    is_density = stem(head).text in customs.WRITTEN_DENSITY or scope.symbols.lookup(head).kind is Kind.LAW
    if own and not t.is_matrix(value):
        value = sp.Piecewise((value, sp.And(*own)), *[(0, True)] * is_density, evaluate=False)
    scope.definitions.append(t.Definition(name, value))
    _describe_twin(scope, head, parameters[len(indices) :])


def _describe_twin(scope: Scope, head: Node, parameters: list[Any]) -> None:
    """Beside an X with no law, f(x) = ... is its density. Leaving X arbitrary would misread the givens."""
    twins = [twin(a.key_of_term(each)) for each in parameters]
    lawless = [each for each in twins if scope.symbols.has_no_law(each)]
    letter = stem(head).text
    if (
        letter in ("f", "p")
        and lawless == twins[:1]
        and isinstance(head, Name)
        and letter in scope.named_laws
    ):
        if not scope.symbols.is_applied_to(letter, lawless[0]):
            scope.notes.append(Guess(f"{letter} is the density of {lawless[0]}"))
            scope.draws.append(t.Draw(t.symbol(lawless[0]), scope.named_laws[letter][1]))
        return
    named = [each for each in c.names(head.script) if each.isupper()] if isinstance(head, Sub) else []
    is_about_law = letter in "fpFSMG" and any(map(scope.symbols.has_no_law, named or lawless))
    if is_about_law and not any(scope.symbols.is_applied_to(letter, each) for each in lawless):
        raise head.unreadable("a named law or the density of one variable; nothing else gives a law")
