"""Taking a formula apart into statements and telling their kinds, with no need of SymPy or of givens."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from lemmata.reading.syntax import Node, gathered, items, joined, label, stem, ungrouped, walk
from lemmata.reading.vocabulary import PREFIXES

Kind = Literal["law", "definition", "domain", "independence", "constraint", "expression"]

ORDERS = ("<", "<=", ">", ">=", "!=")
_CONSTANTS = ("partial", "infty", "top")


def relation(lhs: Node, sign: Node | str, rhs: Node) -> Node:
    if isinstance(sign, str):
        sign = Node("sign", sign, (), lhs.end, lhs.end, lhs.source)
    return joined("relation", [lhs, sign, rhs])


def signs(statement: Node) -> list[str]:
    return [sign.text for sign in statement.args[1::2]] if statement.kind == "relation" else []


def core(statement: Node) -> Node:
    """A statement without its qualifiers."""
    return statement.args[0] if statement.kind == "qualified" else statement


def qualifiers(statement: Node) -> tuple[Node, ...]:
    return statement.args[1:] if statement.kind == "qualified" else ()


def links(statement: Node) -> list[Node]:
    """Each relation of a chain with its two neighbours, under the chain's qualifiers."""
    chain = core(statement)
    if chain.kind != "relation":
        return []
    pairs = (relation(*chain.args[at : at + 3]) for at in range(0, len(chain.args) - 1, 2))
    return [gathered("qualified", [pair, *qualifiers(statement)]) for pair in pairs]


def statements(tree: Node) -> list[Node]:
    """The statements of a formula. One followed by a range or condition is `qualified` by it."""
    return [statement for _, statement in introduced(tree)]


def introduced(tree: Node) -> list[tuple[str, Node]]:
    """Each statement with the sign or word before it."""
    if tree.kind != "clauses":
        return [("", _reshaped([tree]))]
    found: list[tuple[str, Node]] = []
    for sign, clause in _clauses(tree):
        statement = _reshaped(clause)
        if found and _qualifies(sign, ungrouped(statement), found[-1][1]):
            before, last = found.pop()
            extra = [_reshaped(each) for each in regrouped(items(ungrouped(statement)))]
            extra = extra if statement.kind == "group" else [statement]
            found.append((before, joined("qualified", [core(last), *qualifiers(last), *extra])))
        else:
            found.append((sign, statement))
    return found


def _clauses(tree: Node) -> list[tuple[str, list[Node]]]:
    runs: list[tuple[str, list[Node]]] = [("", [tree.args[0]])]
    for sign, clause in zip(tree.args[1::2], tree.args[2::2], strict=True):
        if sign.text == "," and not (clause.kind == "group" and _is_stated(ungrouped(clause))):
            runs[-1][1].append(clause)
        else:
            runs.append((sign.text, [clause]))
    return [("," if at else sign, part) for sign, run in runs for at, part in enumerate(regrouped(run))]


def _is_stated(node: Node) -> bool:
    return node.kind == "relation" or node.kind == "list" and any(map(_is_stated, node.args))


def regrouped(parts: Sequence[Node]) -> list[list[Node]]:
    """Items between commas, sorted into statements: `a, b > 0` is one, and so is `i = 1, ..., n`."""
    last_stated = max((at for at, part in enumerate(parts) if _is_stated(part)), default=-1)
    last_law = max((at for at, part in enumerate(parts) if "~" in _all_signs(part)), default=-1)
    groups: list[list[Node]] = [[]]
    has_relation = has_open_bar = False
    for at, part in enumerate(parts):
        is_stated = _is_stated(part)
        is_condition = has_open_bar and (at <= last_law or not is_stated)
        is_counted = part.kind in ("dots", "number") or at > 0 and parts[at - 1].kind == "dots"
        if has_relation and at <= last_stated and not is_condition and (is_stated or not is_counted):
            groups.append([])
            has_relation = has_open_bar = False
        groups[-1].append(part)
        has_relation |= is_stated
        has_open_bar = (has_open_bar or part.has("list", "|")) and "~" not in _all_signs(part)
    return groups


def _all_signs(part: Node) -> list[str]:
    return [sign for each in items(part, "|") for sign in signs(each)]


def _reshaped(parts: Sequence[Node]) -> Node:
    """One statement from its items, with lists and conditions moved inside the sides of its relation."""
    barred = next((at for at, part in enumerate(parts) if part.has("list", "|")), None)
    if barred is not None and len(parts[barred].args) == 2:
        before, after = parts[barred].args
        left, right = [*parts[:barred], before], [after, *parts[barred + 1 :]]
        if "~" in signs(last := right[-1]):
            cut = 2 * signs(last).index("~") + 1
            condition = gathered("list", [*right[:-1], gathered("relation", last.args[:cut])], ",")
            subject = joined("list", [gathered("list", left, ","), condition], "|")
            return joined("relation", [subject, *last.args[cut:]])
        subject, condition = _reshaped(left), gathered("list", right, ",")
        if signs(subject) == ["perp"]:
            return subject.with_args(*subject.args[:2], joined("list", [subject.args[2], condition], "|"))
        return joined("list", [subject, condition], "|")
    at = next((at for at, part in enumerate(parts) if part.kind == "relation"), None)
    if at is None or len(parts) == 1:
        return gathered("list", parts, ",")
    first, *middle, last = parts[at].args
    sides = gathered("list", [*parts[:at], first], ","), gathered("list", [last, *parts[at + 1 :]], ",")
    return joined("relation", [sides[0], *middle, sides[1]])


def conditions(node: Node) -> list[Node]:
    """The statements in a list of conditions, such as the one under a summation sign."""
    return [_reshaped(group) for group in regrouped(items(node))] if node else []


def is_range(statement: Node) -> bool:
    """Whether it reads `i = 1, ..., n`."""
    return signs(statement) == ["="] and statement.args[2].has("list", ",", ":")


def _qualifies(sign: str, clause: Node, before: Node) -> bool:
    if sign == "for":
        return True
    if sign not in (",", "gap", ";", "and") or core(before).kind != "relation":
        return False
    clause = conditions(clause)[0] if clause.has("list", ",") else clause
    if is_range(clause):
        return True
    restricts = bool(signs(clause)) and set(signs(clause)) <= {*ORDERS, "in"}
    bounded = any(
        is_variable(each) or each.has("group", "||") for side in clause.args[::2] for each in items(side)
    )
    if before.kind == "qualified" or not set(signs(before)) <= {*ORDERS, "in", "succ"}:
        return restricts and bounded
    indices = {each for node in walk(before) if node.kind == "sub" for each in names(node.args[1])}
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
    return [gathered("qualified", [each, *extra]) for each in parts]


def is_variable(node: Node) -> bool:
    """Whether it is a letter with nothing on it but what may be part of a name."""
    while node.kind == "sub" or node.has("postfix", "'") or node.kind == "sup" and is_mark(node.args[1]):
        node = node.args[0]
    return node.kind in ("name", "word") and node.text not in _CONSTANTS


def is_mark(script: Node) -> bool:
    """Whether a superscript names a variable and is no power: x^*, x^{(i)}, w^{new}."""
    if script.has("group", "()", "[]"):
        inner = script.args[0]
        inner = inner.args[0] if inner.has("unary", "-") and inner.args[0].text in ("i", "j", "k") else inner
        return inner.kind in ("name", "number") or inner.kind == "sum" and len(label(inner)) == 3
    return script.kind == "word" or script.kind == "label" and script.text not in "+-"


def defined_side(statement: Node) -> Node | None:
    """The left side, if it has the form of something being defined: a name, its square, or f(x)."""
    statement = core(statement)
    if not signs(statement) or signs(statement)[0] not in ("=", ":=") or is_range(statement):
        return None
    side = statement.args[0]
    if side.kind == "apply" and is_variable(side.args[0]):
        parameters = parameters_of(side)
        is_function = all(each.kind == "dots" or is_variable(unsquared(each)) for each in parameters)
        is_function = is_function and not side.args[0].has("postfix", "'")  # that states a derivative
        return side if is_function and side.args[1].text == "()" else None
    return side if is_variable(unsquared(side)) else None


def names_optimum(statement: Node) -> bool:
    """Whether it reads (a, b) = argmax ..."""
    if signs(statement) not in (["="], [":="]) or not statement.args[2].has("big", "argmax", "argmin"):
        return False
    parts = items(ungrouped(statement.args[0]))
    return len(parts) > 1 and all(is_variable(unsquared(each)) for each in parts)


def unsquared(node: Node) -> Node:
    return node.args[0] if node.kind == "sup" and node.args[1].has("number", "2") else node


def parameters_of(call: Node) -> list[Node]:
    """The arguments of f(x, y; a | b), whatever separates them."""
    return leaves(call.args[1].args[0])


def leaves(node: Node) -> list[Node]:
    return [leaf for part in node.args for leaf in leaves(part)] if node.kind == "list" else [node]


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
    if side is None or side.has("apply") and (_is_operator(side) or _is_about_values(statement)):
        return "constraint"
    own = side.args[0] if side.kind == "apply" else unsquared(side)
    recurs = own in variables(core(statement).args[2])
    return "constraint" if recurs and side.kind != "apply" else "definition"


def _is_operator(call: Node) -> bool:
    """Whether f(x) = ... states a value, as E(X) = 0 and P(A) = 1/2 do, and defines no function."""
    name, first = stem(call.args[0]).text, stem(parameters_of(call)[0]).text
    return name in _OPERATORS or name in ("P", "Pr", "Pbb", "H", "I") and first.isupper()


def _is_error_function(side: Node, value: Node) -> bool:
    """Whether it is the E(w) of a network's weights, and no expectation."""
    is_of_weights = (
        side.has("apply") and side.args[0].has("name", "E") and names(side.args[1]) <= {"w", "wbold"}
    )
    return is_of_weights and any(each.has("big", "sum") or each in side.args[1].args for each in walk(value))


def _is_about_values(statement: Node) -> bool:
    """Whether it is like F(m) = 1/2, which fixes m, or p(x, y) = p(x) p(y), which constrains a law."""
    side, _, value = core(statement).args[:3]
    head = side.args[0]
    if head.has("name", "p", "P"):
        return any(each.kind == "apply" and each.args[0] == head for each in walk(value))
    is_constant = not names(side.args[1]) & names(value) and not qualifiers(statement)
    return is_constant and stem(head).text in ("Phi", "F", "S", "psi", "Gamma", "sigma", "erf", *PREFIXES)


_OPERATORS = ("E", "Ebb", "Var", "var", "Vbb", "Cov", "cov", "Corr", "det", "tr", "log", "ln", "exp")


def variables(node: Node) -> list[Node]:
    """Every variable in a tree, whole with its subscript, and those inside the subscripts."""
    if not is_variable(node):
        return [each for part in node.args for each in variables(part)]
    scripts = [each.args[1] for each in walk(node) if each.kind in ("sub", "sup")]
    return [node, *(each for script in scripts for each in walk(script) if each.kind == "name")]


def names(tree: Node) -> set[str]:
    """The letters that a tree mentions, with their fonts and accents and without their scripts."""
    return {node.text for node in walk(tree) if node.kind in ("name", "word")} - set(_CONSTANTS)


def introduced_variables(statement: Node) -> list[Node]:
    """The variables or functions to which a statement gives a law, a meaning or a domain."""
    kind, statement = classify(statement), core(statement)
    if kind not in ("law", "definition", "domain"):
        return []
    side = (items(statement.args[0], "|") or statement.args)[0]
    if side.kind == "apply":
        return [side.args[0]]
    stack, found = [side], []
    while stack:
        node = stack.pop()
        if is_variable(node):
            found.append(node)
        elif node.kind in ("list", "group", "table", "row", "sup", "sub", "postfix"):
            stack += node.args[:1] if node.kind in ("sup", "sub") else reversed(node.args)
    return found


def subjects(statement: Node) -> set[str]:
    """The letters of `introduced_variables`."""
    return {stem(each).text for each in introduced_variables(statement)}
