"""What books say in words about random variables: their moments and their independence."""

from __future__ import annotations

from dataclasses import replace
from itertools import combinations

from lemmata.binding.declarations import Kind
from lemmata.binding.notations.sentences.said_of_numbers import declare
from lemmata.binding.phrases import Said, phrase
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.templates import filled
from lemmata.syntax.tree import EMPTY, Apply, Listing, Name, Node, Sub, Word, stem

_MOMENTS = {
    "(mean|expectation|expected value)( vector)? $": "E[x] = a",
    "(variance|covariance( matrix)?) $": r"\mathrm{Var}(x) = a",
    "standard deviation $": r"\mathrm{Var}(x) = (a)^2, \quad a > 0",
    "zero mean|mean zero|cent(er|r)ed": "E[x] = 0",
    "unit variance": r"\mathrm{Var}(x) = 1",
    "uncorrelated with $": r"\mathrm{Cov}(x, a) = 0",
}

for _pattern, _template in _MOMENTS.items():
    phrase(_pattern)(lambda said, template=_template: _moment(said, template))  # type: ignore[misc]


def _moment(said: Said, template: str) -> list[Node] | None:
    is_plain = said.subject and all(c.is_variable(each) for each in said.members)
    return said.of_each(template) if is_plain and not any(c.signs(each) for each in said.formulas) else None


@phrase("random( variables?| vectors?)?|(measurement |observation |random )?(noise|errors?)( terms?)?")
def _random(said: Said) -> list[Node] | None:
    return declare(said, Kind.RANDOM)


@phrase("function of( (?!random)[a-z]+){0,3} $|function of random( [a-z]+){0,3} $")
def _function_of(said: Said) -> list[Node] | None:
    """A call that shows the argument says so already."""
    (argument,) = said.formulas
    if (
        said.statement
        or not isinstance(said.subject, Apply)
        or argument not in c.variables(said.subject.inner)
    ):
        return None
    return declare(replace(said, subject=argument), Kind.RANDOM) if "random" in said.words else []


@phrase("(continuous|discrete)( random variables?)?")
def _with_density(said: Said) -> list[Node] | None:
    if said.statement or not all(
        stem(each).text in customs.RANDOM or "discrete" in said.words for each in said.members
    ):
        return None
    total = r"\int_{-\infty}^{\infty} p_x(v) \, dv = 1" if "continuous" in said.words else r"x \in \mathbb{Z}"
    return None if declare(said, Kind.RANDOM) is None else said.of_each(total)


@phrase("(mutually |conditionally )?independent(ly)?( random variables)?( given $)?")
def _independent(said: Said) -> list[Node] | None:
    if c.is_link(said.statement, "~"):
        return None if said.formulas else [c.marked(said.statement, "ind")]
    if "conditionally" in said.words and not said.formulas:
        return None
    if said.formulas:
        return (
            said.state(r"x \perp y \mid a", x=said.members[0], y=said.members[1])
            if len(said.members) == 2
            else None
        )
    return [c.relation(said.subject, "perp", EMPTY)] if isinstance(said.subject, Listing | Sub) else None


@phrase("(conditionally )?independent of $( given $)?")
def _independent_of(said: Said) -> list[Node] | None:
    return said.state(r"x \perp a \mid b" if said.formulas[1:] else r"x \perp a") if said.subject else None


@phrase("pairwise independent")
def _independent_in_pairs(said: Said) -> list[Node] | None:
    return _of_pairs(said, r"x \perp y")


@phrase("identically distributed|same (law|distribution)")
def _alike(said: Said) -> list[Node] | None:
    return _of_pairs(said, r"x \overset{d}{=} y")


@phrase("(equal )?in (distribution|law)")
def _equal_in_law(said: Said) -> list[Node] | None:
    if c.is_link(said.statement, "="):
        return said.state(r"x \overset{d}{=} y", x=said.statement.left, y=said.statement.right)
    return _alike(said) if "equal" in said.words else None


@phrase("(mutually |pairwise )?(exclusive|disjoint)( events)?")
def _disjoint(said: Said) -> list[Node] | None:
    return _of_pairs(said, r"x \cap y = \emptyset")


@phrase("uncorrelated")
def _uncorrelated(said: Said) -> list[Node] | None:
    return _of_pairs(said, r"\mathrm{Cov}(x, y) = 0")


def _of_pairs(said: Said, template: str) -> list[Node] | None:
    if said.statement or not said.subject:
        return None
    if len(said.members) == 1 and isinstance(member := said.members[0], Sub):
        first, second = (filled(each, member, X=member.base) for each in ("X_i", "X_j"))
        return said.state(template + r", \quad i \ne j", x=first, y=second)
    pairs = combinations(said.members, 2)
    return [each for x, y in pairs for each in said.state(template, x=x, y=y)] or None


@phrase("(median|mode|mean|expectation|variance|standard deviation) of $")
def _summary_of(said: Said) -> list[Node] | None:
    name = {"mean": "E", "expectation": "E", "variance": "Var", "standard": "sd"}.get(
        word := said.words.split()[0], word
    )
    is_name = (
        not said.statement
        and c.is_variable(c.unsquared(said.subject))
        and not isinstance(said.formulas[0], Listing)
    )
    return (
        said.state("x = f(a)", f=(Name if name == "E" else Word)(name).at(said.sentence)) if is_name else None
    )
