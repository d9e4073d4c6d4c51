"""What books say in words about random variables: their laws, their moments and their independence."""

from __future__ import annotations

from itertools import combinations
from typing import Any

from derivations.laws import LAWS, mentions
from lemmata.binding.declarations import Kind
from lemmata.binding.notation import reads
from lemmata.binding.notations.said_of_numbers import declare
from lemmata.binding.phrases import Said, phrase
from lemmata.binding.probability import operators
from lemmata.binding.probability.densities import read_likelihood
from lemmata.binding.probability.laws import spells_law
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.templates import filled, replaced
from lemmata.syntax.tree import (
    EMPTY,
    Apply,
    Label,
    Listing,
    Node,
    Sign,
    Sub,
    Word,
    gathered,
    is_a,
    items,
    label,
    stem,
    ungrouped,
)

_SAMPLE = "(iid|independent (and )?identically distributed|(iid |random )sample)( random variables| draws)?"
_DRAWN = "from|follows?|distributed( as| according to)?|"
_DRAWN += "(with )?(common )?(law|distribution|density|pdf|pmf|mass function)"
_FROM = f"({_SAMPLE} )?(({_DRAWN}) )*"
_LAW_NAMES = "|".join(
    sorted({name.replace("'s", "") for law in LAWS for name in law.names if name.isascii()}, key=len)[::-1]
)
_PARAMETERS = "( (with |and )*([a-z]+ ){0,2}$( degrees of freedom)?)*"
_LABELS = {"deviation": "sd", "parameter": "", "parameters": "", "": ""}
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


@phrase("random( variables?| vectors?)?|noise|(random )?errors?( terms?)?")
def _random(said: Said) -> list[Node] | None:
    return declare(said, Kind.RANDOM)


@phrase("(continuous|discrete)( random variables?)?")
def _with_density(said: Said) -> list[Node] | None:
    if said.statement or not all(
        stem(each).text in customs.RANDOM or "discrete" in said.words for each in said.members
    ):
        return None
    total = r"\int_{-\infty}^{\infty} p_x(v) \, dv = 1" if "continuous" in said.words else r"x \in \mathbb{Z}"
    return None if declare(said, Kind.RANDOM) is None else said.of_each(total)


@phrase("(mutually )?independent(ly)?( random variables)?( given $)?")
def _independent(said: Said) -> list[Node] | None:
    if c.is_link(said.statement, "~"):
        return None if said.formulas else [c.marked(said.statement, "ind")]
    if said.formulas:
        return (
            said.state(r"x \perp y \mid a", x=said.members[0], y=said.members[1])
            if len(said.members) == 2
            else None
        )
    return [c.relation(said.subject, "perp", EMPTY)] if isinstance(said.subject, Listing | Sub) else None


@phrase("independent of $( given $)?")
def _independent_of(said: Said) -> list[Node] | None:
    return said.state(r"x \perp a \mid b" if said.formulas[1:] else r"x \perp a") if said.subject else None


@phrase("uncorrelated")
def _uncorrelated(said: Said) -> list[Node] | None:
    pairs = list(combinations(said.members, 2))
    return [each for x, y in pairs for each in said.state(r"\mathrm{Cov}(x, y) = 0", x=x, y=y)] or None


@phrase(_SAMPLE)
def _lawless_sample(said: Said) -> list[Node] | None:
    if c.is_link(said.statement, "~"):
        return [c.marked(said.statement, "iid")]
    return (
        [c.relation(said.subject, Sign("perp", (Label("iid"),)).at(said.sentence), EMPTY)]
        if said.subject
        else None
    )


@phrase(f"{_FROM}$( distribution| distributed)?")
def _drawn_from(said: Said) -> list[Node] | None:
    """A law, or a density that is written out in its place."""
    (law,) = said.formulas
    if said.statement or not said.subject:
        return None
    if c.is_link(law, "=") and isinstance(law.left, Apply):
        name = Word("law" + label(stem(said.members[0]))).at(law.left.head)
        density = replaced(law, {law.left.head: name}) if law.left.head.text in customs.DENSITY else law
        return [density, *said.state(r"x \sim f", f=c.head_of(c.subject_of(density)))]
    return said.state(r"x \sim a") if spells_law(law, surely=False) or said.words != "$" else None


@phrase(f"{_FROM}standard (normal|gaussian)( distribution| random variables?)?")
def _standard_normal(said: Said) -> list[Node] | None:
    return said.state(r"x \sim N(0, 1)") if said.subject and not said.statement else None


@phrase(f"{_FROM}({_LAW_NAMES})(ly)?( distributed| distribution| law| random variables?)?{_PARAMETERS}")
def _named_law(said: Said) -> list[Node] | None:
    family, _, end = next(mentions(said.words), (None, 0, 0))
    if family is None or not said.subject:
        return None
    name = Word((family.spellings or family.abbreviations)[0].capitalize()).at(said.sentence)
    if c.is_link(said.statement, "~"):  # it says which law an abbreviation stands for
        law = said.statement.right
        is_renamed = isinstance(law, Apply) and isinstance(law.head, Word)
        return (
            None
            if said.formulas
            else [replaced(said.statement, {c.head_of(law): name} if is_renamed else {})]
        )
    labels = [(each.split() or [""])[-1] for each in said.words[end:].split("$")[:-1]]
    labels = [
        "" if each in ("with", "and", "distribution", "distributed") else _LABELS.get(each, each)
        for each in labels
    ]
    values = [
        c.relation(Word(text).at(value), "=", value) if text else value
        for text, formula in zip(labels, said.formulas, strict=True)
        for value in items(formula)
    ]
    return said.state(r"x \sim f(v)", f=name, v=gathered(Listing, values, ",")) if values else None


@phrase("(density|pdf|pmf|mass function|(cumulative )?distribution function|cdf) of $")
def _density_of(said: Said) -> list[Node] | None:
    """From here on f stands for f_X."""
    name = c.head_of(said.subject)
    if said.draft is None or not c.is_variable(name) or not c.is_variable(said.formulas[0]):
        return None
    letter = "F" if "cdf" in said.words or "distribution" in said.words else "p"
    said.draft.renamed[name] = filled(f"{letter}_X", name, X=said.formulas[0])
    return []


@phrase("(mle|maximum likelihood estimat(e|or)s?) (of|for) $")
def _most_likely(said: Said) -> list[Node] | None:
    parameters = ungrouped(said.formulas[0])
    return None if said.statement else said.state(r"x = \arg\max_{p} \mathrm{likelihood}(p)", p=parameters)


@reads(Apply)
def _likelihood(scope: Scope, node: Apply) -> Any:
    is_likelihood = is_a(node.head, Word, "likelihood") and node.head.text not in scope.symbols.functions
    return operators.read(scope, node, read_likelihood) if is_likelihood else None


@phrase("sample (mean|average)|(unbiased )?sample variance")
def _statistic(said: Said) -> list[Node] | None:
    """Custom gives a bar, and the letter s, these meanings beside a sample."""
    letter = stem(said.subject).text
    is_customary = (
        letter in ("s", "S") and "unbiased" in said.words
        if "variance" in said.words
        else letter.endswith("bar")
    )
    return [] if is_customary or said.statement else None


@phrase("(observed|realised|realized) (values?|data|sample)|observations|data")
def _observed(said: Said) -> list[Node] | None:
    return [] if said.subject and not said.statement and stem(said.members[0]).text.islower() else None
