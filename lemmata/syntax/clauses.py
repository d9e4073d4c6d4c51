"""Taking a formula apart into statements and telling their kinds, with no need of SymPy or of givens."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, TypeGuard

from lemmata.syntax import customs
from lemmata.syntax.tree import (
    EMPTY,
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
    Prose,
    Qualified,
    Relation,
    Row,
    Sentence,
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
from lemmata.syntax.vocabulary import OPERATOR_NAMES, PREFIXES

Role = Literal["law", "definition", "domain", "independence", "constraint", "expression"]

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


def qualified(statement: Node, conditions: Sequence[Node]) -> Node:
    """The statement under further conditions."""
    return gathered(Qualified, [core(statement), *qualifiers(statement), *conditions])


def only_runs(qualifier: Node, statement: Node) -> bool:
    """Whether it is like the i of "for all i", which only names letters that the statement uses."""
    return all(isinstance(each, Dots) or each in variables(statement) for each in items(qualifier))


def pairs(chain: Node) -> list[Relation]:
    """Each sign of a chain with its two neighbours."""
    if not isinstance(chain, Relation):
        return []
    return [joined(Relation, each) for each in zip(chain.sides, chain.signs, chain.sides[1:], strict=False)]


def links(statement: Node) -> list[Node]:
    """The pairs of a chain, each under the chain's qualifiers."""
    return [qualified(pair, qualifiers(statement)) for pair in pairs(core(statement))]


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
            extra = conditions(ungrouped(statement)) if isinstance(statement, Group) else [statement]
            found.append((before, qualified(last, extra)))
        else:
            found.append((sign, statement))
    return found


def _clauses(tree: Clauses) -> list[tuple[str, list[Node]]]:
    first, *others = tree.clauses
    runs: list[tuple[str, list[Node]]] = [("", [first])]
    for sign, clause in zip(tree.signs, others, strict=True):
        is_listed = sign.text == "," or sign.text == "and" and is_variable(head_of(runs[-1][1][-1]))
        if is_listed and not (isinstance(clause, Group) and _is_stated(ungrouped(clause))):
            runs[-1][1].append(clause)
        else:
            runs.append((sign.text, [clause]))
    return [("," if at else sign, part) for sign, run in runs for at, part in enumerate(regrouped(run))]


def _is_stated(node: Node) -> bool:
    return (
        isinstance(node, Relation | Sentence)
        or isinstance(node, Listing)
        and any(map(_is_stated, node.items))
    )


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
    part = part.parts[0] if isinstance(part, Sentence) else part
    return [sign for each in items(part, "|") for sign in signs(each)]


def _reshaped(parts: Sequence[Node]) -> Node:
    """One statement from its items, with lists and conditions moved inside the sides of its relation."""
    for at, part in enumerate(parts):
        if isinstance(part, Sentence):
            return _whole_sentence(parts[:at], part, parts[at + 1 :])
    for at, part in enumerate(parts):
        if is_a(part, Listing, "|"):
            if len(part.items) != 2:
                break
            return _across_bar([*parts[:at], part.items[0]], [part.items[1], *parts[at + 1 :]])
    for at, part in enumerate(parts if len(parts) > 1 else ()):
        if isinstance(part, Relation):
            first, last = [*parts[:at], part.left], [part.last, *parts[at + 1 :]]
            return joined(
                Relation, [gathered(Listing, first, ","), *part.args[1:-1], gathered(Listing, last, ",")]
            )
    return gathered(Listing, parts, ",")


def _whole_sentence(before: Sequence[Node], sentence: Sentence, after: Sequence[Node]) -> Node:
    """Items before and after a sentence belong to its first and its last formula."""
    runs = [[each] for each in sentence.parts]
    runs[:1] = [list(before), runs[0]] if isinstance(runs[0][0], Prose) else [[*before, *runs[0]]]
    runs[-1:] = [runs[-1], list(after)] if isinstance(runs[-1][0], Prose) else [[*runs[-1], *after]]
    return joined(Sentence, [_reshaped(each) for each in runs if each])


def _across_bar(left: list[Node], right: list[Node]) -> Node:
    """A conditional law or independence, whose relation sign binds more loosely than its bar."""
    if "~" in signs(last := right[-1]):
        cut = 2 * signs(last).index("~") + 1
        condition = gathered(Listing, [*right[:-1], gathered(Relation, last.args[:cut])], ",")
        subject = joined(Listing, [gathered(Listing, left, ","), condition], "|")
        return joined(Relation, [subject, *last.args[cut:]])
    stated, condition = _reshaped(left), gathered(Listing, right, ",")
    if is_link(stated, "perp"):
        return relation(stated.left, stated.sign, joined(Listing, [stated.right, condition], "|"))
    return joined(Listing, [stated, condition], "|")


def conditions(node: Node) -> list[Node]:
    """The statements in a list of conditions, such as the one under a summation sign."""
    return [_reshaped(group) for group in regrouped(items(node))] if node else []


def is_range(statement: Node) -> TypeGuard[Relation]:
    """Whether it reads `i = 1, ..., n`."""
    return is_link(statement, "=") and is_a(statement.right, Listing, ",", ":")


def _qualifies(sign: str, clause: Node, before: Node) -> bool:
    if sign == "for":
        return True
    if sign not in (",", "gap", ";", "and") or not isinstance(core(before), Relation | Sentence):
        return False
    if is_a(clause, Listing, ","):
        clause = conditions(clause)[0]
    if is_range(clause):
        return True
    if isinstance(clause, Sentence):
        return clause.parts[0] in running_letters(before)
    if not isinstance(clause, Relation) or not set(signs(clause)) <= {*ORDERS, "in"}:
        return False
    if isinstance(before, Qualified | Sentence) or not set(signs(before)) <= {*ORDERS, "in", "succ"}:
        return any(is_variable(x) or is_a(x, Group, "||") for side in clause.sides for x in items(side))
    indices = {each for node in walk(before) if isinstance(node, Sub) for each in names(node.script)}
    # Another family that has the same index, as in a_k > 0, b_k > 0, says nothing of that index.
    return any(isinstance(each, Name) and each.text in indices for each in _outside_scripts(clause.left))


def running_letters(statement: Node) -> list[Node]:
    """The indices or the arguments for all of whose values a statement may speak."""
    subject = subject_of(statement)
    return variables(subject)[1:] if isinstance(subject, Apply) or is_variable(subject) else []


def _outside_scripts(node: Node) -> list[Node]:
    parts = [] if isinstance(node, Sub) else [each for part in node.args for each in _outside_scripts(part)]
    return [node, *parts]


def simple_givens(statement: Node) -> list[Node]:
    """A given as one or more that each say one thing: a = b = 1 is two definitions."""
    chain, found = core(statement), signs(core(statement))
    if not isinstance(chain, Relation):
        return [statement]
    if not chain.left:
        raise chain.sign.unreadable("a left side")
    if found == ["=:"]:
        parts = [relation(chain.right, ":=", chain.left)]
    elif len(found) > 1 and found[0] in ("=", ":=") and found[-1] == "in":
        parts = [chain.with_args(*chain.args[:-2]), relation(chain.left, chain.signs[-1], chain.last)]
    elif len(found) > 1 and set(found) == {"="} and all(map(is_variable, chain.sides[:-1])):
        parts = [relation(side, chain.sign, chain.last) for side in chain.sides[:-1]]
    else:
        return [statement]
    return [qualified(each, qualifiers(statement)) for each in parts]


def is_variable(node: Node) -> bool:
    """Whether it is a letter with nothing on it but what may be part of a name."""
    while isinstance(node, Sub) or is_a(node, Postfix, "'") or isinstance(node, Sup) and is_mark(node.script):
        node = node.base
    return isinstance(node, Name | Word) and node.text not in _CONSTANTS


def is_mark(script: Node) -> bool:
    """Whether a superscript names a variable and is no power: x^*, x^{(i)}, w^{new}."""
    if is_a(script, Group, "()", "[]"):
        inner = script.body
        if is_a(inner, Unary, "-") and inner.operand.text in customs.RUNNING:
            return True
        return isinstance(inner, Name | Number) or isinstance(inner, Sum) and len(label(inner)) == 3
    return isinstance(script, Word) or isinstance(script, Label) and script.text not in "+-"


def defined_side(statement: Node) -> Node | None:
    """The left side, if it has the form of something being defined: a name, its square, or f(x)."""
    statement = core(statement)
    if not isinstance(statement, Relation) or statement.sign.text not in ("=", ":=") or is_range(statement):
        return None
    side = statement.left
    if isinstance(side, Apply) and is_variable(side.head):
        is_function = all(isinstance(x, Dots) or is_variable(unsquared(x)) for x in parameters_of(side))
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
    """The arguments of f(x, y; a | b), whatever separates them. A name with no bracket has none."""
    return leaves(call.inner) if isinstance(call, Apply) else []


def head_of(node: Node) -> Node:
    """The name of a call, or the node itself."""
    return node.head if isinstance(node, Apply) else node


def leaves(node: Node) -> list[Node]:
    return [leaf for part in node.args for leaf in leaves(part)] if isinstance(node, Listing) else [node]


@lru_cache(maxsize=4096)
def classify(statement: Node) -> Role:
    """What a statement would be as a given, from its form alone."""
    chain = core(statement)
    if not isinstance(chain, Relation):
        return "expression"
    found = signs(chain)
    if "~" in found:
        return "law"
    if "perp" in found:
        return "independence"
    if found == ["in"] or is_range(chain):
        return "domain"
    if names_optimum(chain):
        return "definition"
    match defined_side(chain):
        case None:
            return "constraint"
        case Apply() as call:
            states_a_value = _is_operator(call) or _is_about_values(call, chain.right, qualifiers(statement))
            return (
                "constraint" if states_a_value and not _is_error_function(call, chain.right) else "definition"
            )
        case name:
            return "constraint" if unsquared(name) in variables(chain.right) else "definition"


def _is_operator(call: Apply) -> bool:
    """Whether f(x) = ... states a value, as E(X) = 0 and P(A) = 1/2 do, and defines no function."""
    name, first = stem(call.head).text, stem(parameters_of(call)[0]).text
    return name in _OPERATORS or name in ("P", "Pr", "Pbb", "H", "I") and first.isupper()


def _is_error_function(call: Apply, value: Node) -> bool:
    """Whether it is the E(w) of a network's weights, and no expectation."""
    is_of_weights = is_a(call.head, Name, "E") and names(call.inner) <= {"w", "wbold"}
    return is_of_weights and any(is_a(each, Big, "sum") or each == call.inner for each in walk(value))


def _is_about_values(call: Apply, value: Node, ranges: Sequence[Node]) -> bool:
    """Whether it is like F(m) = 1/2, which fixes m, or p(x, y) = p(x) p(y), which constrains a law."""
    if is_a(call.head, Name, "p", "P"):
        return any(isinstance(each, Apply) and each.head == call.head for each in walk(value))
    is_constant = not names(call.inner) & names(value) and not ranges
    return is_constant and (stem(call.head).text in _KNOWN_FUNCTIONS or _is_summary(call, value))


def _is_summary(call: Apply, value: Node) -> bool:
    """Whether it is like sd(X) = 2 or V(X) = v. A sum may define MSE(w) through names that depend on w."""
    name = stem(call.head)
    is_of_variable = isinstance(name, Word) or stem(parameters_of(call)[0]).text in customs.RANDOM
    is_known = name.text in OPERATOR_NAMES or name.text.lower() in ("median", "mode", "prob")
    return is_known and is_of_variable and not any(isinstance(each, Big) for each in walk(value))


_KNOWN_FUNCTIONS = PREFIXES | {"Phi", "F", "S", "psi", "Gamma", "sigma", "erf"}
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


def left_of(statement: Node) -> Node:
    chain = core(statement)
    return chain.left if isinstance(chain, Relation) else EMPTY


def subject_of(statement: Node) -> Node:
    """What a relation is about: its left side, without the conditions after a bar."""
    return items(left, "|")[0] if (left := left_of(statement)) else EMPTY


def is_marked(statement: Node, note: str) -> bool:
    """Whether its first sign bears this note, as the tilde of a sample bears "iid"."""
    chain = core(statement)
    return isinstance(chain, Relation) and any(
        each.text.replace(".", "") == note for each in chain.sign.notes
    )


def marked(link: Relation, note: str) -> Relation:
    return link.with_args(link.left, link.sign.with_args(Label(note)), *link.args[2:])


def value_of(statement: Node) -> Node:
    """What stands after the first sign of a relation."""
    chain = core(statement)
    return chain.right if isinstance(chain, Relation) else EMPTY


def introduced_variables(statement: Node) -> list[Node]:
    """The variables or functions to which a statement gives a law, a meaning or a domain."""
    if classify(statement) not in ("law", "definition", "domain"):
        return []
    side = subject_of(statement)
    if isinstance(side, Apply):
        return [side.head]
    stack, found = [side], []
    while stack:
        node = stack.pop()
        if is_variable(node):
            found.append(node)
        elif isinstance(node, Sup | Sub | Postfix):
            stack.append(node.base)
        elif isinstance(node, Listing | Group | Table | Row):
            stack += reversed(node.args)
    return found


def subjects(statement: Node) -> set[str]:
    """The letters of `introduced_variables`."""
    return {stem(each).text for each in introduced_variables(statement)}
