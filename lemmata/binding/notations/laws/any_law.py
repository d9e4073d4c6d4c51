"""Laws in their plain form, and samples from a law that has only a name or two moments."""

from __future__ import annotations

from functools import partial

from lemmata.binding.draft import Draft
from lemmata.binding.notation import Stage, restates
from lemmata.binding.notations.spellings.aliases import is_sample
from lemmata.binding.notations.spellings.other_names import customary_law
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.naming import spelling
from lemmata.syntax.templates import filled, replaced
from lemmata.syntax.tree import (
    EMPTY,
    Dots,
    Group,
    Label,
    Listing,
    Name,
    Node,
    Qualified,
    gathered,
    is_a,
    items,
    stem,
    walk,
)


@restates(Stage.LAWS)
def restate_laws(draft: Draft) -> None:
    draft.change_all(partial(_with_plain_law, known=draft.known))
    if len(draft.laws) == 1 and (lawless := _of_any_law(law := draft.laws[0], draft.known)) is not None:
        draft.givens = [*(each for each in draft.givens if each != law), *lawless]
        draft.change_all(partial(_with_law_named, law))


def _with_plain_law(statement: Node, known: set[Node]) -> Node:
    chain = c.core(statement)
    if not c.is_link(chain, "~"):
        return statement
    left, sign, law = chain.left, chain.sign, chain.right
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
    subject, sign, law = statement.left, statement.sign, statement.right
    first, moments = items(subject)[0], items(law.body) if is_a(law, Group, "()") else ()
    is_named = is_a(law, Name, *customs.ANY_LAW) and law not in known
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


def _with_law_named(given: Node, statement: Node) -> Node:
    """After X_1, ..., X_n ~ F, an F elsewhere is the distribution function of X_1."""
    first, law = items(c.subject_of(given))[0], c.value_of(given)
    if not isinstance(law, Name) or law not in walk(statement):
        return statement
    if law.text not in "FG" or any(isinstance(each, Name) for each in spelling(first).indices):
        raise law.unreadable("a known law, or a given that defines this density")
    return replaced(statement, {law: filled("F_X", law, X=first)})
