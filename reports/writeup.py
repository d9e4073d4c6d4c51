"""The text of one result, in no particular format: givens, derivations and counterexamples."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sympy import Basic, Float

from derivations.results import CATALOGUE
from derivations.results.catalogue import NumericPart, Part, Result, Slip
from derivations.rules import Derivation
from derivations.terms import Claim, LawOf
from derivations.typeset import latex
from derivations.typeset.lines import Line, Page, chains, lemmas_of
from derivations.typeset.passage import (
    Block,
    abbreviations,
    conditions,
    displays,
    givens,
    needs,
    presuppositions,
    sentence,
    trusted,
)
from derivations.typeset.printer import RELATIONS, Printer

_MOST_CONCLUSIONS = 4
_IN_WORDS = "The next step is argued in words, and no rule checks it."


@dataclass
class Writeup:
    given: str = ""
    conclusions: list[str] = field(default_factory=list)  # in LaTeX: what holds under `given` alone
    blocks: list[Block] = field(default_factory=list)
    theorems: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()  # all that it needs beyond the givens, as phrases
    presupposed: str = ""  # a sentence on those of them that the question itself shows
    counterexamples: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def trusted(self) -> str:
        return f"{self.presupposed} {trusted(self.theorems)}".strip()


def write_up(result: Result, page: Page | None = None, sections: Mapping[str, str] | None = None) -> Writeup:
    """`page` holds the chapter so far. Other results are cited by their `sections`, or else by id."""
    parts = result.parts
    derivations = [part.derivation for part in parts if isinstance(part, Part)]
    stated = {part.name: _givens(part) for part in parts if not isinstance(part, NumericPart)}
    shared = _shared(stated, result.headline)
    writeup = Writeup(sentence("Given", shared), theorems=_theorems(result))

    lemmas = [lemma for each in derivations for lemma in lemmas_of(each)]
    page = page or Page()
    page.section = len(page.patterns)
    page.known += _borrowed(result, lemmas, sections or {})
    standing: list[str] = []
    is_opening = True  # until a part needs givens of its own, after which come examples and asides
    for part in parts:
        own = [each for each in stated.get(part.name, standing) if each not in shared]
        lead_in = _lead_in(part.text, *_change(shared, standing, own, stated.get(part.name, [])))
        standing, is_opening = own, is_opening and not own
        writeup.blocks.append(lead_in)
        if isinstance(part, Part):
            page.detail = part.detail
            shown = page.lines(part.derivation)
            writeup.blocks[-1:-1] = [sentence("Write", abbreviations(part.derivation, shown))]
            is_notable = (
                is_opening
                and max(len(shown), len(part.derivation.steps)) > 1
                and len(writeup.conclusions) < _MOST_CONCLUSIONS
            )
            if part.name in result.headline if result.headline else is_notable:
                writeup.conclusions.append(_conclusion(part.derivation, shown))
            if len(chains(shown)) > 1 and lead_in.endswith(":"):  # what it announces comes after the lemmas
                writeup.blocks[-1] = f"{lead_in[:-1]}. First"
            writeup.blocks += displays(shown)
            writeup.blocks.append(f"{conditions(part.derivation)} {presuppositions(part.derivation)}".strip())
            writeup.conditions += tuple(x for x in needs(part.derivation) if x not in writeup.conditions)
            writeup.blocks.append(part.argument and f"{_IN_WORDS} {part.argument}")
        elif isinstance(part, Slip):
            _refute(part, writeup)
        else:
            writeup.blocks.append("That part is numeric: it rests on the computation below, not on a proof.")
    if writeup.counterexamples:  # the wrong formula comes first, and the right one is its answer
        writeup.conclusions.clear()
    writeup.blocks = [block for block in writeup.blocks if block]
    return writeup


def _shared(stated: Mapping[str, list[str]], headline: tuple[str, ...]) -> list[str]:
    """The givens that open a result: all that its headline needs, or else those common to every part."""
    if headline:
        return list(dict.fromkeys(phrase for name in headline for phrase in stated[name]))
    return [each for each in next(iter(stated.values()), []) if all(each in own for own in stated.values())]


def _theorems(result: Result) -> tuple[str, ...]:
    parts = [part for part in result.parts if isinstance(part, Part)]
    names = (name for part in parts for name in (*part.derivation.theorems, part.theorem))
    return tuple(filter(None, dict.fromkeys(names)))


def _conclusion(derivation: Derivation, shown: list[Line]) -> str:
    chain = chains(shown)[-1]
    sign = chain[0].relation if derivation.relation == "=" else RELATIONS[derivation.relation]
    needed = r",\ ".join(map(latex, derivation.hypotheses))
    return f"{chain[0].left} {sign} {chain[-1].right}" + (rf" \quad \text{{if }} {needed}" * bool(needed))


def _change(
    shared: list[str], standing: list[str], own: list[str], whole: list[str]
) -> tuple[str, list[str]]:
    """How a part's setting differs from the one before. One that sets aside an opening given is stated
    whole.
    """
    if own and own != standing and not set(shared) <= set(whole):
        return "now given", whole
    return "given", [each for each in own if each not in standing] if set(standing) <= set(own) else own


def _lead_in(text: str, opening: str, setting: list[str]) -> str:
    """A part's text, with those of its givens that are new and that it does not state itself."""
    said = text.replace(" ", "")
    unsaid = [phrase for phrase in setting if phrase.replace(":=", "=").replace(" ", "") not in said]
    if unsaid and text.endswith(":"):
        return sentence(f"{text[:-1]} ({opening}", unsaid).removesuffix(".") + "):"
    return f"{text} {sentence('Here', unsaid)}".strip()


def _givens(part: Part | Slip) -> list[str]:
    if isinstance(part, Slip):
        return givens(part.model, part.claim.lhs, part.claim.rhs)
    return givens(part.derivation.model, part.derivation.start)


def _borrowed(
    result: Result, lemmas: list[Derivation], sections: Mapping[str, str]
) -> list[tuple[Derivation, str]]:
    """The lemmas that are derivations of other results, which have therefore run already."""
    own = {id(part.derivation) for part in result.parts if isinstance(part, Part)}
    wanted = set(map(id, lemmas)) - own
    return [
        (part.derivation, sections.get(other.id, other.id))
        for other in CATALOGUE.values()
        for part in vars(other).get("parts", ())
        if isinstance(part, Part) and id(part.derivation) in wanted
    ]


def _refute(slip: Slip, writeup: Writeup) -> None:
    from numeric.evidence import judge  # only a slip needs the judge, which is slow to import

    evidence = judge(slip.claim, slip.model)
    writeup.blocks.append([_doubted(slip.claim)])
    if evidence.counterexample is None:
        writeup.problems.append(f"no counterexample to the slip was found: {evidence.reason}")
        return
    writeup.counterexamples.append(_counterexample(evidence.counterexample))
    writeup.blocks.append(writeup.counterexamples[-1])


def _doubted(claim: Claim) -> Line:
    """A false claim, marked so that nobody copies it in passing."""
    left, sign = latex(claim.lhs), RELATIONS[claim.relation]
    if isinstance(claim.lhs, LawOf) and not isinstance(claim.rhs, LawOf):
        left, sign = Printer().subject(claim.lhs), r"\sim"
    return Line(left, rf"\overset{{?}}{{{sign}}}", latex(claim.rhs), "false")


def _counterexample(found: Any) -> str:
    clauses = [sentence("at", (f"${latex(name)} = {_value(value)}$" for name, value in found.point.items()))]
    if found.lhs is not None and found.rhs is not None:
        clauses.append(f"the left side is ${_value(found.lhs)}$ and the right side is ${_value(found.rhs)}$")
    text = ", ".join(clause.removesuffix(".") for clause in clauses if clause)
    note = found.note.rstrip(".").replace("$", r"\$")
    opening = "A counterexample:" if found.point else "In fact"
    return f"{opening} {'; '.join(filter(None, [text, note]))}."


def _value(value: Basic) -> str:
    """Exact where that is short, and otherwise to a few figures."""
    unwieldy = {each: Float(each) for each in value.atoms() if each.is_Rational and each.q > 1000}
    return latex(value.xreplace(unwieldy))
