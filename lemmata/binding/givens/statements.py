"""Handing each given to the code for its kind."""

from __future__ import annotations

from lemmata.binding import claims, notation
from lemmata.binding.expressions import conditions
from lemmata.binding.givens.definitions import add_definition, add_optimum
from lemmata.binding.givens.draws import add_density, add_joint_density, add_law
from lemmata.binding.givens.facts import add_facts
from lemmata.binding.givens.independence import add_independence
from lemmata.binding.notes import Consequence
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax.tree import Node, Relation, items


def declare_shapes(scope: Scope, given: Node) -> None:
    if c.is_link(statement := c.core(given), "in"):
        shape = conditions.values(scope, statement.right).shape
        for each in filter(c.is_variable, items(statement.left)):
            scope.declare(scope.symbols.key(each), shape)


def add_given(scope: Scope, given: Node) -> None:
    scope.statement, statement = given, c.core(given)
    if any(rule(scope, given) for rule in notation.STATERS):
        return
    if not isinstance(statement, Relation):
        raise statement.unreadable("a law, a definition, a domain, a constraint or an independence")
    kind = c.classify(given)
    if described := scope.symbols.described.get(given):
        (add_density if len(described) == 1 else add_joint_density)(scope, given, statement)
    elif kind == "law":
        add_law(scope, given, statement)
    elif kind == "independence":
        add_independence(scope, given, statement)
    elif c.names_optimum(statement):
        add_optimum(scope, statement)
    elif kind != "definition" or not add_definition(scope, given, statement):
        add_facts(scope, given, statement)


def add_consequence(scope: Scope, given: Node) -> None:
    scope.notes += [Consequence(given.written, each.claim) for each in claims.read(scope, c.core(given))]
