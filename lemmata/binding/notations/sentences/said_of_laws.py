"""What books say in words about the law of a variable."""

from __future__ import annotations

from derivations.laws import LAWS, mentions
from lemmata.binding.phrases import Said, phrase
from lemmata.binding.probability.laws import spells_law
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.templates import filled, replaced
from lemmata.syntax.tree import EMPTY, Apply, Label, Listing, Node, Sign, Word, gathered, items, label, stem

_SAMPLE = "(iid|independent (and )?identically distributed|(iid |random )?sample)( random variables| draws)?"
_DRAWN = (
    "from|follows?|distributed( as| according to)?"
    "|(with )?(common )?(law|distribution|density|pdf|pmf|mass function)"
)
_FROM = f"({_SAMPLE} )?(({_DRAWN}) )*"
_LAW_NAMES = "|".join(
    sorted({name.replace("'s", "") for law in LAWS for name in law.names if name.isascii()}, key=len)[::-1]
)
_PARAMETERS = "( (with |and )*([a-z]+ ){0,2}$( degrees of freedom)?)*"
_LABELS = {"deviation": "sd", "parameter": "", "parameters": "", "": ""}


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


_PARAMETER_LABELS = {name for law in LAWS for name in law.parameters if len(name) > 3}
_PARAMETER_LABELS |= {
    name for law in LAWS for rival in law.rivals for name in rival.parameters if len(name) > 3
}


@phrase(f"({'|'.join(sorted(_PARAMETER_LABELS))}|standard deviation)( parameter)?( $)?")
def _labelled_parameter(said: Said) -> list[Node] | None:
    """Both "b is the scale" and a law "with scale b" label that parameter."""
    word = said.words.removeprefix("standard ").split()[0]
    value = said.formulas[0] if said.formulas else said.subject
    labelled = c.relation(Word(_LABELS.get(word, word)).at(value), "=", value)

    def relabelled(law: Node) -> Node:
        call = c.value_of(law)
        if c.classify(law) != "law" or not isinstance(call, Apply) or value not in items(call.inner):
            return law
        inner = gathered(Listing, [labelled if each == value else each for each in items(call.inner)], ",")
        return replaced(law, {call: call.with_args(call.head, call.argument.with_args(inner))})

    if said.statement:
        return [new] if said.formulas and (new := relabelled(said.statement)) is not said.statement else None
    if said.formulas or said.draft is None:
        return None
    changed = {each: new for each in said.draft.laws if (new := relabelled(each)) is not each}
    said.draft.renamed |= changed
    return [] if changed else None


@phrase(
    "(number of|counts( number of)?) (failures( before first success)?|trials( (until|to) first success)?)"
)
def _counted(said: Said) -> list[Node] | None:
    """A waiting time starts at 0 if it counts failures, and at 1 if it counts trials to one success."""
    if not said.subject or said.draft is None:
        return None
    if "failures" in said.words:
        return said.of_each(r"x \in \{0, 1, \dots\}")
    laws = [each for each in (said.statement, *said.draft.laws) if c.subject_of(each) == said.subject]
    is_plain = all(len(c.parameters_of(c.value_of(each))) == 1 for each in laws)
    return said.of_each(r"x \in \{1, 2, \dots\}") if is_plain else None


@phrase("(truncated|restricted|conditioned) (to|on) $")
def _truncated(said: Said) -> list[Node] | None:
    if not c.is_link(said.statement, "~") or not c.is_variable(said.subject):
        return None
    return list(said.formulas) if c.signs(said.formulas[0]) else said.state(r"x \in a")
