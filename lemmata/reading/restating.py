"""Whole givens and claims, restated in the few forms that the later stages know."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from lemmata.reading import clauses as c
from lemmata.reading.customs import customary_law, customary_set
from lemmata.reading.laws import spells_law
from lemmata.reading.naming import INDEX_LETTERS, spelling
from lemmata.reading.syntax import EMPTY, ONE, Node, gathered, items, joined, stem, ungrouped, walk
from lemmata.reading.templates import filled, replaced, rewritten, spare_letter

_NAMES_OF_LAWS = ("F", "G", "P", "Q", "f", "p", "Dcal", "Pcal", "Pbb")


class Restating:
    def __init__(self, givens: Sequence[Node], claims: Sequence[Node]) -> None:
        self.nodes = [each for tree in (*givens, *claims) for each in walk(tree)]
        self.taken = {each.text for each in self.nodes if each.kind == "name"}
        subjects = [(c.classify(given), each) for given in givens for each in c.introduced_variables(given)]
        self.known = {each for kind, each in subjects if kind != "domain"}
        self.has_laws = any("~" in c.signs(c.core(each)) for each in givens)
        self.approaches = [each for each in givens if c.signs(each) == ["to"]]
        self.aliases: dict[Node, Node] = {}
        givens, claims = ([self.with_plain_law(each) for each in group] for group in (givens, claims))
        rules = (
            self.data_set,
            self.pairs,
            self.markov_chain,
            self.sample_of_any_law,
            self.law_of_function,
            customary_set,
            _signature,
        )
        givens = [part for each in givens for part in _first(rules, each)]
        claims = [
            part for each in claims for part in _first((self.limit, self.scaled, _antiderivative), each)
        ]
        self.functions = {head.args[0] for each in givens if (head := self.parametrised(each, givens))}
        stating = (each for each in map(c.core, givens) if c.signs(each) != ["to"])
        sides = (side for each in stating for side in each.args[: 1 if "in" in c.signs(each) else None])
        self.signed = {(stem(each), each.args[1]) for each in sides if _is_signed(each)}
        self.givens = [self.aliased(each) for each in givens]
        self.claims = [self.aliased(each) for each in claims]

    def aliased(self, tree: Node) -> Node:
        def change(node: Node) -> Node | None:
            if node.has("list", ","):
                parts = [self.aliases.get(each) or self.aliased(each) for each in node.args]
                return node.with_args(*(member for each in parts for member in items(each)))
            if node.kind == "apply" and (call := self.with_parameter_inside(node)):
                return call.with_args(call.args[0], self.aliased(call.args[1]))
            if (
                _is_signed(node) and (stem(node), node.args[1]) in self.signed
            ):  # a name, as in a Kalman filter
                return node.with_args(node.args[0], replace(node.args[1], text=f"({node.args[1].text})"))
            return self.aliases.get(node)

        return rewritten(tree, change) if self.aliases or self.functions or self.signed else tree

    def with_plain_law(self, statement: Node) -> Node:
        chain = c.core(statement)
        if c.signs(chain) != ["~"]:
            return statement
        left, sign, law = chain.args
        left = left.args[0] if left.has("group", "()") and left.args[0].has("list", "|") else left
        plain = chain.with_args(left, sign, customary_law(law, self.known))
        return gathered("qualified", [plain, *c.qualifiers(statement)])

    def parametrised(self, given: Node, givens: Sequence[Node]) -> Node | None:
        """The f_a of a definition f_a(x) = ..., if f is used with other subscripts, which are values of a."""
        side = c.defined_side(given)
        if side is None or side.kind != "apply" or (head := side.args[0]).kind != "sub":
            return None
        letter, script = head.args
        names = c.variables(c.core(given).args[2])
        is_parameter = all(
            c.unsquared(each) in names and each.text not in INDEX_LETTERS for each in items(script)
        )
        heads = {each.args[0] for each in self.nodes if each.kind == "apply" and stem(each.args[0]) == letter}
        defined = [each for other in givens for each in c.introduced_variables(other) if stem(each) == letter]
        return head if is_parameter and len(heads) > 1 and letter not in heads and len(defined) == 1 else None

    def with_parameter_inside(self, call: Node) -> Node | None:
        head, group = call.args
        marked = next((each for each in walk(head) if each.kind == "sub"), None)
        if marked is None or marked.args[0] not in self.functions:
            return None
        arguments = gathered("list", [*c.parameters_of(call), *items(marked.args[1])], ",")
        return call.with_args(replaced(head, {marked: marked.args[0]}), group.with_args(arguments))

    # Givens

    def data_set(self, given: Node) -> list[Node] | None:
        r"""Braces around a sample mean its members, so D = \{x_1, ..., x_n\} names that list."""
        signs = c.signs(given)
        if signs == ["~"] and (members := _listed(items(given.args[0], "|")[0])):
            subject = replaced(given.args[0], {items(given.args[0], "|")[0]: members})
            return _first((self.sample_of_any_law,), given.with_args(subject, *given.args[1:]))
        if signs in (["="], [":="]) and c.is_variable(given.args[0]) and (members := _listed(given.args[2])):
            if given.args[0].text not in ("D", "Dcal"):
                return [given.with_args(*given.args[:2], filled("(a)", members, a=members))]
            self.aliases[given.args[0]] = members
            return []
        return None

    def pairs(self, given: Node) -> list[Node] | None:
        """(X_1, Y_1), ..., (X_n, Y_n) ~ law."""
        members = items(given.args[0]) if c.signs(given) == ["~"] else ()
        if len(members) < 3 or members[-2].kind != "dots" or not members[-1].has("group", "()"):
            return None
        ends = {index for each in c.variables(members[-1]) for index in spelling(each).indices}
        if len(ends) != 1 or replaced(members[-1], dict.fromkeys(ends, ONE)) != members[0]:
            return None
        member = replaced(members[-1], dict.fromkeys(ends, filled("i", given)))
        span = c.conditions(filled(r"\{i = 1, \dots, n\}", given, n=ends.pop()).args[0])
        return [joined("qualified", [given.with_args(member, *given.args[1:]), *span])]

    def markov_chain(self, given: Node) -> list[Node] | None:
        signs, states = c.signs(given), given.args[::2]
        if len(signs) < 2 or set(signs) != {"to"} or not all(map(c.is_variable, states)):
            return None
        pasts = (gathered("list", states[:at], ",") for at in range(1, len(states) - 1))
        return [
            c.relation(past, "perp", joined("list", [future, present], "|"))
            for past, present, future in zip(pasts, states[1:], states[2:], strict=False)
        ]

    def sample_of_any_law(self, given: Node) -> list[Node] | None:
        """X_1, ..., X_n ~ F where F is not defined, and ~ (mu, sigma^2), which states two moments."""
        statement = c.core(given)
        if c.signs(statement) != ["~"] or statement.args[0].has("list", "|"):
            return None
        subject, _, law = statement.args
        first, moments = items(subject)[0], items(law.args[0]) if law.has("group", "()") else ()
        is_named = law.has("name", *_NAMES_OF_LAWS) and law not in self.known
        if not c.is_variable(first) or not is_named and len(moments) != 2:
            return None
        is_sample = subject.kind == "list" or bool(c.qualifiers(given))
        if is_named and self.nodes.count(law) > 1:
            if law.text not in "FG" or subject is first and is_sample:
                raise law.unreadable("a known law, or a given that defines this density")
            self.aliases[law] = filled("F_X", law, X=first)
        iid = replace(statement.args[1], text="perp", args=(Node("label", "iid"),))
        stated = [c.relation(subject, iid, EMPTY)] * is_sample
        members = [each for each in items(subject) if each.kind != "dots"]
        if len(members) < len(items(subject)):
            members = [filled("X_i", first, X=stem(first))]
        for member in members if moments else ():
            stated.append(filled("E[X] = m", given, X=member, m=moments[0]))
            stated.append(filled("Var(X) = v", given, X=member, v=moments[1]))
        return stated

    def law_of_function(self, given: Node) -> list[Node] | None:
        """log X ~ N(m, v) and W ~ c chi^2_k: a new name gets the law, and the old one is defined by it."""
        statement = c.core(given)
        if c.signs(statement) not in (["~"], ["=", "~"]):
            return None
        *named, left, sign, right = statement.args
        subject, *condition = items(left, "|")
        law = _law_inside(right)
        if named or subject.kind in ("frac", "sum", "product", "prefix", "apply", "binary", "root", "sup"):
            unknown = self.unknown_in(subject, right)
        else:
            unknown = subject if c.is_variable(subject) else None
        if law is None or unknown is None or law is right and unknown == subject and not named:
            return None
        if named and (law is not right or not c.is_variable(named[0])):
            return None
        letter = named[0] if named else spare_letter(given, self.taken, "Z U V W xi eta zeta")
        is_member = not named and unknown.kind == "sub" and spelling(unknown).indices
        name = unknown.with_args(letter, unknown.args[1]) if is_member else letter
        if (value := _solved(subject, unknown, replaced(right, {law: name}))) is None:
            return None
        parts = (
            c.relation(gathered("list", [name, *condition], "|"), sign, law),
            c.relation(unknown, "=", value),
        )
        return [gathered("qualified", [each, *c.qualifiers(given)]) for each in parts]

    def unknown_in(self, side: Node, law: Node) -> Node | None:
        """The variable that a law of this expression is about: its only one, or its only capital."""
        names = [each for each in dict.fromkeys(_outer_variables(side)) if each.kind != "word"]
        if any(c.unsquared(each) in self.known for each in names if each != side):
            return None
        names = [each for each in names if c.unsquared(each) not in c.variables(law) and each.text != "e"]
        if len(names) > 1:
            names = [each for each in names if stem(each).text[0] in "STUVWXYZ"]
        return names[0] if len(names) == 1 else None

    # Claims

    def scaled(self, claim: Node) -> list[Node] | None:
        """X ~ c chi^2_k says that X/c ~ chi^2_k."""
        if c.signs(claim) != ["~"] or (law := _law_inside(claim.args[2])) in (None, claim.args[2]):
            return None
        subject, *condition = items(claim.args[0], "|")
        if law is None or (value := _solved(claim.args[2], law, subject)) is None:
            return None
        return [claim.with_args(gathered("list", [value, *condition], "|"), claim.args[1], law)]

    def limit(self, claim: Node) -> list[Node] | None:
        """a_n -> L as n -> oo, and a_n ~ b_n, which says that their ratio tends to 1."""
        if c.signs(claim) not in (["to"], ["~"]):
            return None
        left, sign, right = claim.args
        approaches = [each for each in sign.args if each.kind == "relation"] or self.approaches
        if sign.text == "~" and (self.has_laws or any(map(spells_law, walk(right)))):
            return None
        if (
            not approaches
            and sign.text == "~"
            and c.names(claim) - {"e", "pi", "Gamma", "ln", "log"} == {"n"}
        ):
            approaches = [filled(r"n \to \infty", sign)]
        if len(approaches) != 1 or any(each.kind != "relation" for each in sign.args):
            return None
        template = r"\lim_{s} (a) = b" if sign.text == "to" else r"\lim_{s} \frac{a}{b} = 1"
        limit = filled(template, sign, s=approaches[0], a=left, b=right)
        return [replace(limit, start=claim.start, end=claim.end)]


def restated(givens: Sequence[Node], claims: Sequence[Node]) -> tuple[list[Node], list[Node]]:
    done = Restating(givens, claims)
    is_used = any(each.has("big", "lim") for claim in done.claims for each in walk(claim))
    return [each for each in done.givens if not (is_used and each in done.approaches)], done.claims


def _first(rules: Sequence[Callable[[Node], list[Node] | None]], statement: Node) -> list[Node]:
    return next((found for rule in rules if (found := rule(statement)) is not None), [statement])


def _is_signed(node: Node) -> bool:
    return node.kind == "sup" and node.args[1].has("label", "+", "-") and c.is_variable(node.args[0])


def _listed(node: Node) -> Node | None:
    """The members of a sample between braces."""
    members = items(node.args[0]) if node.has("group", "{}") else ()
    is_sample = len(members) > 1 and all(each.kind in ("sub", "sup", "dots") for each in members)
    return node.args[0] if is_sample else None


def _signature(given: Node) -> list[Node] | None:
    """g: R -> R says nothing that is not assumed."""
    arrow = given.args[-1] if given.has("list", ":") else EMPTY
    return [] if c.signs(arrow) == ["to"] and arrow.args[2].has("name", "Rbb") else None


def _antiderivative(claim: Node) -> list[Node] | None:
    """An integral with no limits that equals something plus C is checked by differentiating."""
    if c.signs(claim) != ["="] or claim.args[0].kind != "integral" or claim.args[2].kind != "sum":
        return None
    (below, above, body, *names), (*terms, constant) = claim.args[0].args, claim.args[2].args
    if (
        below
        or above
        or len(names) > 1
        or not constant.has("name", "C")
        or list(walk(claim)).count(constant) > 1
    ):
        return None
    slope = filled(r"\frac{d}{dx} [a]", claim.args[2], x=names[0], a=gathered("sum", terms))
    return [claim.with_args(body, claim.args[1], slope)]


def _outer_variables(node: Node) -> list[Node]:
    if c.is_variable(c.unsquared(node)):
        return [node]
    return [each for part in node.args for each in _outer_variables(part)]


def _law_inside(node: Node) -> Node | None:
    """The one law in an expression such as m + s t_k."""
    if spells_law(node, surely=False):
        return node
    found = list(_laws_in(node))
    is_alone = len(found) == 1 and all(x.kind != "word" or x in walk(found[0]) for x in walk(node))
    return found[0] if is_alone else None


def _laws_in(node: Node) -> list[Node]:
    return [node] if spells_law(node) else [each for part in node.args for each in _laws_in(part)]


def _solved(side: Node, unknown: Node, value: Node) -> Node | None:
    """The unknown, if `side` has this value and is built around it by steps that can be undone."""
    side = ungrouped(side)
    if side == unknown:
        return value
    holders = [at for at, part in enumerate(side.args) if unknown in walk(part)]
    if len(holders) != 1:
        return None
    (at,), kind = holders, "frac" if side.has("binary", "/") else side.kind
    others = [*side.args[:at], *side.args[at + 1 :]]
    if kind in ("prefix", "apply") and others[0].has("word", "log", "ln"):
        undo = "e^{v}"
    elif kind == "frac":
        undo = r"\frac{a}{v}" if at else r"(a) \cdot (v)"
    elif kind == "product" or side.has("binary", "cdot"):
        undo = r"\frac{v}{a}"
    elif (
        kind == "sup"
        and not at
        and [(each.text, *each.args) for each in others] == [("-", Node("number", "1"))]
    ):
        undo = r"\frac{1}{v}"
    elif kind == "sum" or side.has("unary", "-"):
        undo = "v - (a)" if others else "-(v)"
    else:
        return None
    other = gathered("sum" if kind == "sum" else "product", others) if others else EMPTY
    return _solved(side.args[at], unknown, filled(undo, side, v=value, a=other))
