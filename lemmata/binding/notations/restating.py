"""Whole givens and claims, restated in the few forms that the later stages know."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from lemmata.binding.notations.aliases import is_sample
from lemmata.binding.notations.compounds import by_distribution, mixture, wishart
from lemmata.binding.notations.customs import customary_law, customary_set
from lemmata.binding.notations.transformed import claim_of_function, given_of_function
from lemmata.binding.probability.laws import spells_law
from lemmata.syntax import clauses as c
from lemmata.syntax.naming import spelling
from lemmata.syntax.templates import filled, replaced
from lemmata.syntax.tree import (
    EMPTY,
    ONE,
    Apply,
    Dots,
    Group,
    Integral,
    Label,
    Listing,
    Name,
    Node,
    Prefix,
    Qualified,
    Relation,
    Sum,
    Word,
    gathered,
    is_a,
    items,
    joined,
    stem,
    walk,
)

_NAMES_OF_LAWS = ("F", "G", "P", "Q", "f", "p", "Dcal", "Pcal", "Pbb")

_Rule = Callable[[Node], list[Node] | None]


def restated(givens: Sequence[Node], claims: Sequence[Node]) -> tuple[list[Node], list[Node]]:
    known = {x for each in givens if c.classify(each) != "domain" for x in c.introduced_variables(each)}
    taken = set().union(*map(c.names, (*givens, *claims)))
    givens, claims = ([_with_plain_law(each, known) for each in group] for group in (givens, claims))
    laws = [each for each in givens if "~" in c.signs(c.core(each))]
    if len(laws) == 1 and (lawless := _of_any_law(laws[0], known)) is not None:
        givens = [*(each for each in givens if each not in laws), *lawless]
        givens, claims = _with_law_named(laws[0], givens), _with_law_named(laws[0], claims)
    approaches = [each for each in givens if c.is_link(each, "to")]
    asked = _applied(
        (partial(_limit, approaches, bool(laws)), claim_of_function, _antiderivative, _up_to_a_constant),
        claims,
    )
    if asked != list(claims):
        givens = [each for each in givens if each not in approaches]
    compound: list[_Rule] = [mixture, partial(wishart, taken), partial(by_distribution, known, taken)]
    compound.append(partial(given_of_function, known, taken))
    return _applied((_pairs, _markov_chain, *compound, customary_set, _signature), givens), asked


def _applied(rules: Sequence[_Rule], statements: Sequence[Node]) -> list[Node]:
    """Each statement after the first rule that fits it."""
    found = (next((x for rule in rules if (x := rule(each)) is not None), [each]) for each in statements)
    return [part for parts in found for part in parts]


def _with_plain_law(statement: Node, known: set[Node]) -> Node:
    chain = c.core(statement)
    if not c.is_link(chain, "~"):
        return statement
    left, sign, law = chain.args
    left = left.body if is_a(left, Group, "()") and is_a(left.body, Listing, "|") else left
    subject = items(left, "|")[0]
    left = replaced(left, {subject: subject.args[0]}) if is_sample(subject) else left
    plain = chain.with_args(left, sign, customary_law(law, known))
    return gathered(Qualified, [plain, *c.qualifiers(statement)])


def _of_any_law(given: Node, known: set[Node]) -> list[Node] | None:
    """X_1, ..., X_n ~ F where F is not defined, and ~ (mu, sigma^2), which states two moments."""
    statement = c.core(given)
    if not c.is_link(statement, "~") or is_a(statement.left, Listing, "|"):
        return None
    subject, sign, law = statement.args
    first, moments = items(subject)[0], items(law.body) if is_a(law, Group, "()") else ()
    is_named = is_a(law, Name, *_NAMES_OF_LAWS) and law not in known
    if not c.is_variable(first) or not is_named and len(moments) != 2:
        return None
    is_several = isinstance(subject, Listing) or any(
        isinstance(each, Name) for each in spelling(first).indices
    )
    stated = [c.relation(subject, sign.with_text("perp").with_args(*(Label("iid"),)), EMPTY)] * is_several
    members = [each for each in items(subject) if not isinstance(each, Dots)]
    if len(members) < len(items(subject)):
        members = [filled("X_i", first, X=stem(first))]
    for member in members if moments else ():
        stated.append(filled("E[X] = m", given, X=member, m=moments[0]))
        stated.append(filled("Var(X) = v", given, X=member, v=moments[1]))
    return stated


def _with_law_named(given: Node, statements: Sequence[Node]) -> list[Node]:
    """After X_1, ..., X_n ~ F, an F elsewhere is the distribution function of X_1."""
    subject, _, law = c.core(given).args
    first = items(subject)[0]
    if not isinstance(law, Name) or not any(law in walk(each) for each in statements):
        return list(statements)
    if law.text not in "FG" or any(isinstance(each, Name) for each in spelling(first).indices):
        raise law.unreadable("a known law, or a given that defines this density")
    return [replaced(each, {law: filled("F_X", law, X=first)}) for each in statements]


def _pairs(given: Node) -> list[Node] | None:
    """(X_1, Y_1), ..., (X_n, Y_n) ~ law."""
    members = items(given.left) if c.is_link(given, "~") else ()
    if len(members) < 3 or not isinstance(members[-2], Dots) or not is_a(members[-1], Group, "()"):
        return None
    ends = {index for each in c.variables(members[-1]) for index in spelling(each).indices}
    if len(ends) != 1 or replaced(members[-1], dict.fromkeys(ends, ONE)) != members[0]:
        return None
    member = replaced(members[-1], dict.fromkeys(ends, filled("i", given)))
    span = c.conditions(filled(r"\{i = 1, \dots, n\}", given, n=ends.pop()).args[0])
    return [joined(Qualified, [given.with_args(member, *given.args[1:]), *span])]


def _markov_chain(given: Node) -> list[Node] | None:
    signs, states = c.signs(given), given.args[::2]
    if len(signs) < 2 or set(signs) != {"to"} or not all(map(c.is_variable, states)):
        return None
    pasts = (gathered(Listing, states[:at], ",") for at in range(1, len(states) - 1))
    return [
        c.relation(past, "perp", joined(Listing, [future, present], "|"))
        for past, present, future in zip(pasts, states[1:], states[2:], strict=False)
    ]


def _signature(given: Node) -> list[Node] | None:
    """g: R -> R says nothing that is not assumed."""
    arrow = given.args[-1] if is_a(given, Listing, ":") else EMPTY
    return [] if c.is_link(arrow, "to") and is_a(arrow.right, Name, "Rbb") else None


def _limit(stated: Sequence[Node], has_laws: bool, claim: Node) -> list[Node] | None:
    """a_n -> L as n -> oo, and a_n ~ b_n, which says that their ratio tends to 1."""
    if not c.is_link(claim, "to", "~"):
        return None
    left, sign, right = claim.args
    approaches = [each for each in sign.args if isinstance(each, Relation)] or stated
    if sign.text == "~" and (has_laws or any(map(spells_law, walk(right)))):
        return None
    if not approaches and sign.text == "~" and c.names(claim) - {"e", "pi", "Gamma", "ln", "log"} == {"n"}:
        approaches = [filled(r"n \to \infty", sign)]
    if len(approaches) != 1 or any(not isinstance(each, Relation) for each in sign.args):
        return None
    template = r"\lim_{s} (a) = b" if sign.text == "to" else r"\lim_{s} \frac{a}{b} = 1"
    limit = filled(template, sign, s=approaches[0], a=left, b=right)
    return [limit.spanning(claim.start, claim.end)]


def _up_to_a_constant(claim: Node) -> list[Node] | None:
    """log p(x) = ... + const says that p(x) is proportional to the exponential of the rest."""
    if not c.is_link(claim, "=") or not isinstance(claim.left, Prefix) or not isinstance(claim.right, Sum):
        return None
    (log, density), (*terms, constant) = claim.left.args, claim.right.args
    is_density = isinstance(density, Apply) and is_a(density.head, Name, "p", "q", "f", "pi", "L")
    if not is_a(log, Word, "log", "ln") or not is_density or not is_a(constant, Word, "const", "constant"):
        return None
    power = filled("e^{a}", claim.right, a=gathered(Sum, terms))
    return [claim.with_args(density, claim.sign.with_text("propto"), power)]


def _antiderivative(claim: Node) -> list[Node] | None:
    """An integral with no limits that equals something plus C is checked by differentiating."""
    if not c.is_link(claim, "=") or not isinstance(claim.left, Integral) or not isinstance(claim.right, Sum):
        return None
    (below, above, body, *names), (*terms, constant) = claim.left.args, claim.right.args
    if (
        below
        or above
        or len(names) > 1
        or not is_a(constant, Name, "C")
        or list(walk(claim)).count(constant) > 1
    ):
        return None
    slope = filled(r"\frac{d}{dx} [a]", claim.right, x=names[0], a=gathered(Sum, terms))
    return [claim.with_args(body, claim.sign, slope)]
