"""Taking a formula apart into statements and telling their kinds, with no need of SymPy or of givens."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, TypeGuard

from lemmata.syntax.tree import (
    Apply,
    Big,
    Clauses,
    Dots,
    Group,
    Label,
    Listing,
    Name,
    Node,
    Number,
    Postfix,
    Qualified,
    Relation,
    Row,
    Sign,
    Sub,
    Sum,
    Sup,
    Table,
    Unary,
    Word,
    gathered,
    is_a,
    items,
    joined,
    label,
    stem,
    ungrouped,
    walk,
)
from lemmata.syntax.vocabulary import PREFIXES

Kind = Literal["law", "definition", "domain", "independence", "constraint", "expression"]

ORDERS = ("<", "<=", ">", ">=", "!=")
_CONSTANTS = ("partial", "infty", "top")


def relation(lhs: Node, sign: Node | str, rhs: Node) -> Node:
    if isinstance(sign, str):
        sign = Sign(sign, (), lhs.end, lhs.end, lhs.source)
    return joined(Relation, [lhs, sign, rhs])


def signs(statement: Node) -> list[str]:
    return [sign.text for sign in statement.signs] if isinstance(statement, Relation) else []


def is_link(node: Node, *choices: str) -> TypeGuard[Relation]:
    """Whether it is two sides with one of these signs between them."""
    return type(node) is Relation and len(node.args) == 3 and node.sign.text in choices


def is_chain(node: Node, *in_order: str) -> TypeGuard[Relation]:
    return tuple(signs(node)) == in_order


def core(statement: Node) -> Node:
    """A statement without its qualifiers."""
    return statement.statement if isinstance(statement, Qualified) else statement


def qualifiers(statement: Node) -> tuple[Node, ...]:
    return statement.conditions if isinstance(statement, Qualified) else ()


def links(statement: Node) -> list[Node]:
    """Each relation of a chain with its two neighbours, under the chain's qualifiers."""
    chain = core(statement)
    if not isinstance(chain, Relation):
        return []
    pairs = (relation(*chain.args[at : at + 3]) for at in range(0, len(chain.args) - 1, 2))
    return [gathered(Qualified, [pair, *qualifiers(statement)]) for pair in pairs]


def statements(tree: Node) -> list[Node]:
    """The statements of a formula. One followed by a range or condition is `qualified` by it."""
    return [statement for _, statement in introduced(tree)]


def introduced(tree: Node) -> list[tuple[str, Node]]:
    """Each statement with the sign or word before it."""
    if not isinstance(tree, Clauses):
        return [("", _reshaped([tree]))]
    found: list[tuple[str, Node]] = []
    for sign, clause in _clauses(tree):
        statement = _reshaped(clause)
        if found and _qualifies(sign, ungrouped(statement), found[-1][1]):
            before, last = found.pop()
            extra = [_reshaped(each) for each in regrouped(items(ungrouped(statement)))]
            extra = extra if isinstance(statement, Group) else [statement]
            found.append((before, joined(Qualified, [core(last), *qualifiers(last), *extra])))
        else:
            found.append((sign, statement))
    return found


def _clauses(tree: Node) -> list[tuple[str, list[Node]]]:
    runs: list[tuple[str, list[Node]]] = [("", [tree.args[0]])]
    for sign, clause in zip(tree.args[1::2], tree.args[2::2], strict=True):
        if sign.text == "," and not (isinstance(clause, Group) and _is_stated(ungrouped(clause))):
            runs[-1][1].append(clause)
        else:
            runs.append((sign.text, [clause]))
    return [("," if at else sign, part) for sign, run in runs for at, part in enumerate(regrouped(run))]


def _is_stated(node: Node) -> bool:
    return isinstance(node, Relation) or isinstance(node, Listing) and any(map(_is_stated, node.args))


def regrouped(parts: Sequence[Node]) -> list[list[Node]]:
    """Items between commas, sorted into statements: `a, b > 0` is one, and so is `i = 1, ..., n`."""
    last_stated = max((at for at, part in enumerate(parts) if _is_stated(part)), default=-1)
    last_law = max((at for at, part in enumerate(parts) if "~" in _all_signs(part)), default=-1)
    groups: list[list[Node]] = [[]]
    has_relation = has_open_bar = False
    for at, part in enumerate(parts):
        is_stated = _is_stated(part)
        is_condition = has_open_bar and (at <= last_law or not is_stated)
        is_counted = isinstance(part, Dots | Number) or at > 0 and isinstance(parts[at - 1], Dots)
        if has_relation and at <= last_stated and not is_condition and (is_stated or not is_counted):
            groups.append([])
            has_relation = has_open_bar = False
        groups[-1].append(part)
        has_relation |= is_stated
        has_open_bar = (has_open_bar or is_a(part, Listing, "|")) and "~" not in _all_signs(part)
    return groups


def _all_signs(part: Node) -> list[str]:
    return [sign for each in items(part, "|") for sign in signs(each)]


def _reshaped(parts: Sequence[Node]) -> Node:
    """One statement from its items, with lists and conditions moved inside the sides of its relation."""
    barred = next((at for at, part in enumerate(parts) if is_a(part, Listing, "|")), None)
    if barred is not None and len(parts[barred].args) == 2:
        before, after = parts[barred].args
        left, right = [*parts[:barred], before], [after, *parts[barred + 1 :]]
        if "~" in signs(last := right[-1]):
            cut = 2 * signs(last).index("~") + 1
            condition = gathered(Listing, [*right[:-1], gathered(Relation, last.args[:cut])], ",")
            subject = joined(Listing, [gathered(Listing, left, ","), condition], "|")
            return joined(Relation, [subject, *last.args[cut:]])
        stated, condition = _reshaped(left), gathered(Listing, right, ",")
        if is_link(stated, "perp"):
            return relation(stated.left, stated.sign, joined(Listing, [stated.right, condition], "|"))
        return joined(Listing, [stated, condition], "|")
    at = next((at for at, part in enumerate(parts) if isinstance(part, Relation)), None)
    if at is None or len(parts) == 1:
        return gathered(Listing, parts, ",")
    first, *middle, last = parts[at].args
    sides = gathered(Listing, [*parts[:at], first], ","), gathered(Listing, [last, *parts[at + 1 :]], ",")
    return joined(Relation, [sides[0], *middle, sides[1]])


def conditions(node: Node) -> list[Node]:
    """The statements in a list of conditions, such as the one under a summation sign."""
    return [_reshaped(group) for group in regrouped(items(node))] if node else []


def is_range(statement: Node) -> TypeGuard[Relation]:
    """Whether it reads `i = 1, ..., n`."""
    return is_link(statement, "=") and is_a(statement.right, Listing, ",", ":")


def _qualifies(sign: str, clause: Node, before: Node) -> bool:
    if sign == "for":
        return True
    if sign not in (",", "gap", ";", "and") or not isinstance(core(before), Relation):
        return False
    if is_a(clause, Listing, ","):
        clause = conditions(clause)[0]
    if is_range(clause):
        return True
    restricts = bool(signs(clause)) and set(signs(clause)) <= {*ORDERS, "in"}
    bounded = any(
        is_variable(each) or is_a(each, Group, "||") for side in clause.args[::2] for each in items(side)
    )
    if isinstance(before, Qualified) or not set(signs(before)) <= {*ORDERS, "in", "succ"}:
        return restricts and bounded
    indices = {each for node in walk(before) if isinstance(node, Sub) for each in names(node.script)}
    return restricts and bool(indices & names(clause.args[0]))


def simple_givens(statement: Node) -> list[Node]:
    """A given as one or more that each say one thing: a = b = 1 is two definitions."""
    chain, extra = core(statement), qualifiers(statement)
    found = signs(chain)
    if found and not chain.args[0]:
        raise chain.args[1].unreadable("a left side")
    if found == ["=:"]:
        parts = [relation(chain.args[2], ":=", chain.args[0])]
    elif len(found) > 1 and found[0] in ("=", ":=") and found[-1] == "in":
        parts = [chain.with_args(*chain.args[:-2]), relation(chain.args[0], *chain.args[-2:])]
    elif len(found) > 1 and set(found) == {"="} and all(map(is_variable, chain.args[:-1:2])):
        parts = [relation(side, chain.args[1], chain.args[-1]) for side in chain.args[:-1:2]]
    else:
        return [statement]
    return [gathered(Qualified, [each, *extra]) for each in parts]


def is_variable(node: Node) -> bool:
    """Whether it is a letter with nothing on it but what may be part of a name."""
    while isinstance(node, Sub) or is_a(node, Postfix, "'") or isinstance(node, Sup) and is_mark(node.script):
        node = node.base
    return isinstance(node, Name | Word) and node.text not in _CONSTANTS


def is_mark(script: Node) -> bool:
    """Whether a superscript names a variable and is no power: x^*, x^{(i)}, w^{new}."""
    if is_a(script, Group, "()", "[]"):
        inner = script.body
        inner = inner.operand if is_a(inner, Unary, "-") and inner.operand.text in ("i", "j", "k") else inner
        return isinstance(inner, Name | Number) or isinstance(inner, Sum) and len(label(inner)) == 3
    return isinstance(script, Word) or isinstance(script, Label) and script.text not in "+-"


def defined_side(statement: Node) -> Node | None:
    """The left side, if it has the form of something being defined: a name, its square, or f(x)."""
    statement = core(statement)
    if not signs(statement) or signs(statement)[0] not in ("=", ":=") or is_range(statement):
        return None
    side = statement.args[0]
    if isinstance(side, Apply) and is_variable(side.head):
        parameters = parameters_of(side)
        is_function = all(isinstance(each, Dots) or is_variable(unsquared(each)) for each in parameters)
        is_function = is_function and not is_a(side.head, Postfix, "'")  # that states a derivative
        return side if is_function and side.argument.text == "()" else None
    return side if is_variable(unsquared(side)) else None


def names_optimum(statement: Node) -> TypeGuard[Relation]:
    """Whether it reads (a, b) = argmax ..."""
    if not is_link(statement, "=", ":=") or not is_a(statement.right, Big, "argmax", "argmin"):
        return False
    parts = items(ungrouped(statement.left))
    return len(parts) > 1 and all(is_variable(unsquared(each)) for each in parts)


def unsquared(node: Node) -> Node:
    return node.base if isinstance(node, Sup) and is_a(node.script, Number, "2") else node


def parameters_of(call: Node) -> list[Node]:
    """The arguments of f(x, y; a | b), whatever separates them."""
    return leaves(call.args[1].args[0])


def leaves(node: Node) -> list[Node]:
    return [leaf for part in node.args for leaf in leaves(part)] if isinstance(node, Listing) else [node]


def classify(statement: Node) -> Kind:
    """What a statement would be as a given, from its form alone."""
    found = signs(core(statement))
    if not found:
        return "expression"
    if "~" in found:
        return "law"
    if "perp" in found:
        return "independence"
    if found == ["in"] or is_range(core(statement)):
        return "domain"
    side = defined_side(statement)
    if names_optimum(core(statement)):
        return "definition"
    if side is not None and _is_error_function(side, core(statement).args[2]):
        return "definition"
    if side is None or isinstance(side, Apply) and (_is_operator(side) or _is_about_values(statement)):
        return "constraint"
    own = side.head if isinstance(side, Apply) else unsquared(side)
    recurs = own in variables(core(statement).args[2])
    return "constraint" if recurs and not isinstance(side, Apply) else "definition"


def _is_operator(call: Node) -> bool:
    """Whether f(x) = ... states a value, as E(X) = 0 and P(A) = 1/2 do, and defines no function."""
    name, first = stem(call.args[0]).text, stem(parameters_of(call)[0]).text
    return name in _OPERATORS or name in ("P", "Pr", "Pbb", "H", "I") and first.isupper()


def _is_error_function(side: Node, value: Node) -> bool:
    """Whether it is the E(w) of a network's weights, and no expectation."""
    is_of_weights = (
        isinstance(side, Apply) and is_a(side.head, Name, "E") and names(side.argument) <= {"w", "wbold"}
    )
    return is_of_weights and any(is_a(each, Big, "sum") or each in side.args[1].args for each in walk(value))


def _is_about_values(statement: Node) -> bool:
    """Whether it is like F(m) = 1/2, which fixes m, or p(x, y) = p(x) p(y), which constrains a law."""
    side, _, value = core(statement).args[:3]
    head = side.args[0]
    if is_a(head, Name, "p", "P"):
        return any(isinstance(each, Apply) and each.head == head for each in walk(value))
    is_constant = not names(side.args[1]) & names(value) and not qualifiers(statement)
    return is_constant and stem(head).text in ("Phi", "F", "S", "psi", "Gamma", "sigma", "erf", *PREFIXES)


_OPERATORS = ("E", "Ebb", "Var", "var", "Vbb", "Cov", "cov", "Corr", "det", "tr", "log", "ln", "exp")


def variables(node: Node) -> list[Node]:
    """Every variable in a tree, whole with its subscript, and those inside the subscripts."""
    if not is_variable(node):
        return [each for part in node.args for each in variables(part)]
    scripts = [each.script for each in walk(node) if isinstance(each, Sub | Sup)]
    return [node, *(each for script in scripts for each in walk(script) if isinstance(each, Name))]


def names(tree: Node) -> set[str]:
    """The letters that a tree mentions, with their fonts and accents and without their scripts."""
    return {node.text for node in walk(tree) if isinstance(node, Name | Word)} - set(_CONSTANTS)


def introduced_variables(statement: Node) -> list[Node]:
    """The variables or functions to which a statement gives a law, a meaning or a domain."""
    kind, statement = classify(statement), core(statement)
    if kind not in ("law", "definition", "domain"):
        return []
    side = (items(statement.args[0], "|") or statement.args)[0]
    if isinstance(side, Apply):
        return [side.head]
    stack, found = [side], []
    while stack:
        node = stack.pop()
        if is_variable(node):
            found.append(node)
        elif isinstance(node, Listing | Group | Table | Row | Sup | Sub | Postfix):
            stack += node.args[:1] if isinstance(node, Sup | Sub) else reversed(node.args)
    return found


def subjects(statement: Node) -> set[str]:
    """The letters of `introduced_variables`."""
    return {stem(each).text for each in introduced_variables(statement)}
