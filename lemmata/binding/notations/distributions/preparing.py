"""Givens that only introduce a way of writing: a name for a trajectory, a one-hot vector, an abbreviation."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeGuard

from lemmata.binding.notations.distributions import calls, decisions, one_hot
from lemmata.binding.notations.distributions.calls import is_call, letter_of, name_of
from lemmata.binding.notations.distributions.indices import Unfit, letters_of_indices, matched, substituted
from lemmata.binding.notations.distributions.operators import MEANS
from lemmata.binding.notations.distributions.survey import BY_CUSTOM, stated_density
from lemmata.binding.notes import Note
from lemmata.binding.phrases import Said, phrase
from lemmata.syntax import clauses as c
from lemmata.syntax import customs, trees
from lemmata.syntax.naming import spelling
from lemmata.syntax.templates import replaced, rewritten
from lemmata.syntax.tree import (
    EMPTY,
    Apply,
    Frac,
    Group,
    Integral,
    Listing,
    Name,
    Node,
    Product,
    Sub,
    gathered,
    is_a,
    items,
    joined,
    stem,
    ungrouped,
    walk,
)

Change = Callable[[Node], Node]


class Prepared:
    def __init__(
        self, givens: Sequence[Node], claims: Sequence[Node], names: set[str], taken: set[str]
    ) -> None:
        self.givens, self.claims, self.names, self.taken = list(givens), list(claims), names, taken
        self.changes: list[Change] = []
        self.notes: list[Note] = []
        self.usual = ""  # the distribution that a given says its variable is drawn from
        stated = filter(None, (stated_density(each, names) for each in givens))
        self.is_needed = any(
            is_proportional and name_of(call.head) == "q" for call, _, is_proportional in stated
        )
        stated_laws = list(self.givens)
        self._read_laws()
        self._name_functions()
        self.changes.append(_independence)
        if process := decisions.process(self.givens, stated_laws, self.claims, names):
            self.givens, self.is_needed = process.other_givens, True
            self.notes.append(process.note)
            self._apply(process.restated)
        for given in list(self.givens):
            if change := self._tuple(given) or self._abbreviation(given):
                self.givens = [each for each in self.givens if each != self.restated(given)]
                self._apply(change)
        for coding in one_hot.codings(self.givens, self.claims, names):
            self.givens = coding.givens(self.givens, self.claims)
            self._apply(coding.restated)
            self.notes.append(coding.note)
            self.is_needed = True
        self.givens = [part for each in self.givens for part in self._with_normaliser(each)]

    def _apply(self, change: Change) -> None:
        self.changes.append(change)
        self.givens, self.claims = list(map(change, self.givens)), list(map(change, self.claims))

    def restated(self, claim: Node) -> Node:
        for change in self.changes:
            claim = change(claim)
        return claim

    def _read_laws(self) -> None:
        """z ~ q(z) only says which distribution is meant. Beside an update of q, a law is a density of p."""
        laws = [each for each in self.givens if c.is_link(c.core(each), "~")]
        drawn = {_kind(x) for each in laws for x in items(c.subject_of(each))}
        for given in laws:
            law, subject = c.value_of(given), c.subject_of(given)
            if name_of(c.head_of(law)) in self.names and not calls.is_law(law):
                self.usual = self.usual or name_of(c.head_of(law))
                self.givens.remove(given)
            elif self.is_needed and calls.is_law(law) and c.is_variable(subject):
                parents = [x for x in dict.fromkeys(c.variables(law.args[1])) if _kind(x) in drawn]
                density = calls.called(Name("p").at(subject), [subject], parents)
                self.givens[self.givens.index(given)] = c.qualified(
                    c.relation(density, "=", law), c.qualifiers(given)
                )

    def _name_functions(self) -> None:
        """An E in the formula of a density is an energy, and a parameter in a subscript an argument."""
        stated = filter(None, (stated_density(each, self.names) for each in self.givens))
        inside = [x for _, formula, _ in stated for x in walk(formula) if _is_plain_call(x)]
        has_energy = any(stem(each.head).text == "E" for each in inside)
        nodes = [each for tree in (*self.givens, *self.claims) for each in walk(tree)]
        heads = (x.args[0] for x in nodes if is_call(x, self.names) and isinstance(x.args[0], Sub))
        parameters = {
            letter_of(x) for each in heads for x in items(each.args[1]) if isinstance(stem(x), Name)
        }
        parameters = {each for each in parameters if len(each) > 1} - self.names

        def change(node: Node) -> Node | None:
            if not _is_plain_call(node) or is_call(node, self.names):
                return None
            head, arguments = node.head, c.parameters_of(node)
            is_energy = has_energy and stem(head).text == "E"
            is_function = is_energy or stem(head).text not in (*MEANS, "H", "Hbb")
            if (
                is_function
                and isinstance(head, Sub)
                and set(map(letter_of, items(head.script))) <= parameters
            ):
                head, arguments = head.args[0], [*arguments, *items(head.args[1])]
            head = replaced(head, {Name("E"): Name("E@").at(head)}) if is_energy else head
            return None if head == node.head else calls.called(head, arguments)

        self._apply(partial(rewritten, change=change))

    def _tuple(self, given: Node) -> Change | None:
        """tau = (s_0, a_0, ..., s_T), which stands for its members in a bracket and under an operator."""
        name, value = c.left_of(given), c.value_of(given)
        if (
            not c.is_link(c.core(given), "=", ":=")
            or not isinstance(name, Name)
            or not isinstance(value, Group)
        ):
            return None
        used = (x for tree in (*self.givens, *self.claims) for x in calls.calls_in(tree, self.names))
        if len(items(value.body)) < 2 or not any(name in c.parameters_of(each) for each in used):
            return None
        members = [_written(each) for each in calls.arguments(items(value.body))]
        sides = (c.defined_side(each) for each in self.givens)
        defined = {
            x.head for x in sides if isinstance(x, Apply) and x.inner == name and not is_call(x, self.names)
        }

        def change(node: Node) -> Node | None:
            if isinstance(node, Apply) and node.head in defined and node.inner == name:
                return node.head
            if is_a(node, Listing, ",") and name in node.args:
                return node.with_args(
                    *(x for each in node.args for x in (members if each == name else [each]))
                )
            if isinstance(node, Integral) and name in node.variables:
                return node.with_args(*node.args[:2], rewritten(node.body, change), *members)
            return joined(Listing, members, ",") if node == name else None

        self.givens = [each for each in self.givens if not _only_says_real(each, name)]
        return partial(rewritten, change=change)

    def _abbreviation(self, given: Node) -> Change | None:
        """A name such as alpha(z_t) or L(q), whose argument says which density it is short for."""
        side, value = c.defined_side(given), c.value_of(given)
        if not isinstance(side, Apply) or is_call(side, self.names) or c.classify(given) != "definition":
            return None
        parameters = c.parameters_of(side)
        is_functional = any(isinstance(x, Name) and x.text in self.names for x in parameters)
        if not is_functional and not (
            calls.calls_in(value, self.names)
            and any(isinstance(x, Sub) and letters_of_indices(x) for x in parameters)
        ):
            return None

        def change(node: Node) -> Node | None:
            if not isinstance(node, Apply) or stem(node.head) != stem(side.head):
                return None
            found: dict[Node, Node] = {}
            if not _fits(side, node, found):
                raise Unfit("arguments like those in the definition")
            return trees.grouped(substituted(value, {old: new for old, new in found.items() if old != new}))

        return partial(rewritten, change=change)

    def _with_normaliser(self, given: Node) -> list[Node]:
        """In p(x) = f(x) / Z, a Z that no given defines is the total of f."""
        stated = stated_density(given, self.names)
        if not stated or stated[2]:
            return [given]
        density, value, _ = stated
        first, *rest = trees.factors(value)
        divisor = first.below if isinstance(first, Frac) else EMPTY
        if stem(c.head_of(divisor)).text != "Z" or not c.is_variable(c.head_of(divisor)):
            return [given]
        top = gathered(type(value) if rest else Group, [first.args[0], *rest], value.text * bool(rest))
        self.is_needed = True
        subjects = gathered(Listing, calls.sides(density)[0], ",")
        total = joined(Integral, [EMPTY, EMPTY, top, *items(subjects)])
        others = [each for each in (*self.givens, *self.claims) if each != given]
        is_open = not any(c.defined_side(each) == divisor for each in self.givens)
        is_used = any(stem(c.head_of(divisor)) in walk(each) for each in others)
        return [
            c.relation(density, "propto", top),
            *[c.relation(divisor, "=", total)] * (is_open and is_used),
        ]


def _is_plain_call(node: Node) -> TypeGuard[Apply]:
    is_named = isinstance(node, Apply) and isinstance(stem(node.head), Name) and node.argument.text == "()"
    return is_named and not calls.is_law(node) and all(map(c.is_variable, items(node.args[1].args[0])))


def _kind(variable: Node) -> tuple[str, int]:
    """It tells mu from mu_0."""
    return letter_of(variable), len(spelling(variable).indices)


def _independence(claim: Node) -> Node:
    if not c.is_link(claim, "perp") or not claim.right:
        return claim
    other, *given = items(claim.right, "|")
    first, second = (c.leaves(ungrouped(each)) for each in (claim.left, other))
    held, p = [x for each in given for x in c.leaves(ungrouped(each))], Name("p").at(claim.sign)
    both, *each = (calls.called(p, subjects, held) for subjects in (first + second, first, second))
    return c.relation(both, claim.sign.with_text("="), joined(Product, each))


def _written(argument: calls.Argument) -> Node:
    run = joined(Listing, argument.run, ":") if argument.run else EMPTY
    return replaced(argument.variable, {calls.RUNNING: run})


def _only_says_real(given: Node, name: Node) -> bool:
    return c.is_link(given, "in") and given.right.text == "Rbb" and name in c.parameters_of(given.left)


def _fits(pattern: Node, node: Node, found: dict[Node, Node], in_script: bool = False) -> bool:
    if in_script and not isinstance(pattern, Listing) and len(trees.factors(pattern)) == 1:
        return matched(pattern, node, found)
    if isinstance(pattern, Sub) and isinstance(node, Sub):
        return pattern.base == node.base and _fits(pattern.script, node.script, found, True)
    if isinstance(pattern, Apply) and isinstance(node, Apply):
        is_named = pattern.head == node.head and not pattern.head.args
        return (is_named or _fits(pattern.head, node.head, found)) and _fits(pattern.inner, node.inner, found)
    if isinstance(pattern, Name):
        return found.setdefault(pattern, node) == node
    pairs = zip(pattern.args, node.args, strict=False)
    is_alike = len(pattern.args) == len(node.args) and (
        in_script or (type(pattern), pattern.text) == (type(node), node.text)
    )
    return is_alike and all(_fits(x, y, found, in_script) for x, y in pairs)


@phrase(
    "(continuously )?(differentiable|smooth)( (in|with respect to) $)?"
    "|(expectations|means|integrals) (exist|finite)"
)
def _regular(said: Said) -> list[Node] | None:
    """Whatever is made up for a name is smooth, and a mean that is written is taken to exist."""
    return []


@phrase("finite(ly many| number of)? (states?|actions?|values)( and (states?|actions?))?( spaces?)?")
def _finite(said: Said) -> list[Node] | None:
    return []


@phrase("(do|does) not depend on $")
def _free_of(said: Said) -> list[Node] | None:
    """A function depends only on the arguments that it is written with."""
    members = said.members
    if (
        said.statement
        or said.formulas[0] in walk(said.subject)
        or not all(isinstance(x, Apply | Name) for x in members)
    ):
        return None
    return (
        [y for x in members if isinstance(x, Apply) for y in said.state(r"x < \infty", x=x)]
        if all(isinstance(x, Apply) or x.text in customs.FUNCTION for x in members)
        else None
    )


@phrase("(probability )?(density|distribution|mass function|pdf|pmf)|(stochastic )?policy")
def _density(said: Said) -> list[Node] | None:
    is_generic = all(is_call(each, BY_CUSTOM) for each in said.members) and said.draft is not None
    return (
        []
        if said.subject and is_generic and not said.statement and stem(c.head_of(said.members[0])).text != "p"
        else None
    )


@phrase("(random )?variables (discrete|binary|finite)")
def _all_discrete(said: Said) -> list[Node] | None:
    """Of every variable of a joint density that a given is about."""
    sides = [c.left_of(each) for each in said.draft.givens] if said.draft and not said.subject else []
    variables = dict.fromkeys(x for each in sides if is_call(each, BY_CUSTOM) for x in c.parameters_of(each))
    if not variables or not all(isinstance(each, Name) for each in variables):
        return None
    values = r"\{0, 1\}" if "binary" in said.words else r"\mathbb{Z}"
    return [y for x in variables for y in said.state(rf"x \in {values}", x=x)]
