"""A law or a value that is stated for a function of other variables is a fact about it, and no new draw."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from lemmata.binding.declarations import Kind, Symbol
from lemmata.binding.draft import Draft
from lemmata.binding.notation import Stage, restates
from lemmata.binding.notations.laws.transformed import claim_of_function
from lemmata.syntax import clauses as c
from lemmata.syntax import customs, trees
from lemmata.syntax.naming import spelling
from lemmata.syntax.templates import filled
from lemmata.syntax.tree import (
    EMPTY,
    Apply,
    Group,
    Listing,
    Name,
    Node,
    Sub,
    Table,
    bracketed,
    factors,
    is_a,
    items,
    stem,
    ungrouped,
)


@restates(Stage.CONSEQUENCES)
def set_consequences_apart(draft: Draft) -> None:
    draft.change_givens(partial(_definition_and_law, draft))
    draft.change_givens(partial(_joint_moment, draft))
    draft.change_givens(partial(_distribution_function, draft))
    for law in reversed(draft.laws):
        others = [each for each in draft.givens if each is not law]
        if c.is_link(c.core(law), "~") and _is_determined(law, others):
            draft.givens = others
            draft.symbols += [
                Symbol(x, Kind.DEFINED, law) for x in c.variables(c.subject_of(law)) if x.text in ("s", "S")
            ]
            draft.consequences += claim_of_function(draft, c.core(law)) or [law]
    draft.change_givens(partial(_observed_value, list(draft.givens)))


def _definition_and_law(draft: Draft, given: Node) -> list[Node] | None:
    """U = X + Y ~ N(0, 2), where X and Y have laws, says two things."""
    chain = c.core(given)
    if not c.is_chain(chain, "=", "~") or not c.is_variable(chain.left):
        return None
    others = [each for each in draft.givens if each is not given]
    if not any(_is_drawn(x, others) or _is_function_of_draws(x, others) for x in c.variables(chain.right)):
        return None
    parts = (
        c.relation(chain.left, chain.sign, chain.right),
        c.relation(chain.left, chain.signs[-1], chain.last),
    )
    return [c.qualified(each, c.qualifiers(given)) for each in parts]


def _distribution_function(draft: Draft, given: Node) -> list[Node] | None:
    """Beside a named law for X, P(X <= z) = ... over a stated range of z only says that law again."""
    link, ranges = c.core(given), list(c.qualifiers(given))
    chance = link.left if ranges and c.is_link(link, "=") else EMPTY
    if not isinstance(chance, Apply) or chance.head.text not in customs.DENSITY:
        return None
    if not c.is_link(chance.inner, *c.ORDERS):
        return None
    others = [each for each in draft.statements if each is not given]
    named = _drawn([each for each in draft.givens if c.is_link(c.core(each), "~")])
    asked = set(c.variables(chance.inner))
    points = asked.difference(*map(c.variables, others))
    if (
        not points
        or not points <= set(c.variables(c.value_of(link)))
        or not set() < asked - points <= set(named)
    ):
        return None
    draft.consequences.append(link)
    return ranges


def _joint_moment(draft: Draft, given: Node) -> list[Node] | None:
    """A value for rho_{XY} or sigma_{XY} is one for the correlation or the covariance."""
    if not c.is_link(given, "=") or not isinstance(name := given.left, Sub):
        return None
    pair = [each for part in items(name.script) for each in factors(part)]
    operator = {"rho": "Corr", "sigma": "Cov"}.get(name.base.text)
    if not operator or len(pair) != 2 or not set(pair) <= set(_drawn(draft.givens)):
        return None
    return [given, filled(operator + "(X, Y) = v", given, X=pair[0], Y=pair[1], v=given.right)]


@restates(Stage.NAMES)
def name_the_correlated_pair(draft: Draft) -> None:
    """Beside just two variables, a value for a rho that nothing else uses is their correlation."""
    uses = [each for each in draft.givens if "rho" in c.names(each)]
    pair = _drawn(draft.givens) if len(uses) == 1 else []
    if len(pair) != 2 or not c.is_link(given := uses[0], "="):
        return
    is_about_pair = c.names(given.left) - c.names(pair[0]) - c.names(pair[1]) == {"rho"}
    if is_about_pair and stem(c.head_of(given.left)).text == "rho":
        draft.givens.append(filled("Corr(X, Y) = v", given, X=pair[0], Y=pair[1], v=given.right))


def _is_determined(law: Node, others: Sequence[Node]) -> bool:
    subject = c.subject_of(law)
    if subject != c.unsquared(subject) and _is_drawn(c.unsquared(subject), others):
        return True
    if c.is_variable(c.unsquared(subject)):
        return _is_function_of_draws(subject, others) or _is_marginal(law, others)
    if isinstance(subject, Listing | Apply) or isinstance(ungrouped(subject), Listing | Table):
        return False
    names = [each for each in trees.variables(subject) if each not in c.variables(c.value_of(law))]
    random = [each for each in names if _is_drawn(each, others) or _is_function_of_draws(each, others)]
    return bool(random) and not any(stem(x).text[0] in customs.RANDOM for x in names if x not in random)


def _drawn(givens: Sequence[Node]) -> list[Node]:
    return [name for each in givens if c.classify(each) == "law" for name in c.introduced_variables(each)]


def _samples(givens: Sequence[Node]) -> set[str]:
    return {x.family for x in map(spelling, _drawn(givens)) if any(map(c.names, x.indices))}


def _is_drawn(name: Node, givens: Sequence[Node]) -> bool:
    return (
        name in _drawn(givens) or bool(spelling(name).indices) and spelling(name).family in _samples(givens)
    )


def _is_function_of_draws(name: Node, givens: Sequence[Node]) -> bool:
    """Whether a given defines it through draws, or custom makes it a statistic of a sample."""
    for given in (each for each in givens if c.classify(each) == "definition"):
        if c.unsquared(c.subject_of(given)) == c.unsquared(name):
            rest = [each for each in givens if each is not given]
            used = (x for x in c.variables(c.value_of(given)) if stem(x) != stem(name) or _is_ranked(name))
            if any(_is_drawn(each, rest) or _is_function_of_draws(each, rest) for each in used):
                return True
    letter, samples = stem(name).text, _samples(givens)
    if letter.endswith("bar") or _is_ranked(name):
        return letter.removesuffix("bar") in samples
    is_defined = any(
        c.unsquared(name) in c.introduced_variables(x) for x in givens if c.classify(x) != "domain"
    )
    return letter in ("s", "S") and len(samples) == 1 and not is_defined and not isinstance(name, Sub)


def _is_ranked(name: Node) -> bool:
    return isinstance(name, Sub) and is_a(name.script, Group, "()")


def _is_marginal(law: Node, others: Sequence[Node]) -> bool:
    """Whether another given states its law jointly with other variables, or given them."""
    subject = c.subject_of(law)
    if subject != c.left_of(law):
        return False
    vectors = {each.text for each in _drawn(others) if isinstance(each, Name) and "bold" in each.text}
    if isinstance(subject, Sub) and subject.base.text + "bold" in vectors:
        return True
    for other in (each for each in others if c.classify(each) == "law"):
        left = c.left_of(other)
        is_richer = isinstance(ungrouped(left), Table) or isinstance(left, Group) or is_a(left, Listing, "|")
        if is_richer and subject in c.introduced_variables(other):
            return True
    return False


def _observed_value(givens: Sequence[Node], given: Node) -> list[Node] | None:
    """Beside a sample, or a definition through draws, a value for the name is a constraint on it."""
    if not c.is_link(given, "=") or not c.is_variable(c.unsquared(given.left)):
        return None
    others = [each for each in givens if each is not given]
    letters = {stem(each).text.lower() for each in _drawn(others)}
    if (
        letters.intersection(x.lower() for x in c.names(given.right))
        or stem(given.left).text in ("s", "S")
        and c.names(given.right)
    ):
        return None
    if any(_is_function_of_draws(each, others) for each in c.variables(given.right)):
        return None
    is_observed = _is_function_of_draws(given.left, others)
    return [c.relation(bracketed(given.left), given.sign, given.right)] if is_observed else None
