"""A derivation as a passage of a book: what is given, the lines, and what they rest on."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import sympy as sp

from derivations.laws import Written
from derivations.rules import Derivation, Need, Theorem
from derivations.terms import (
    SIZES,
    At,
    Call,
    Defined,
    Definition,
    Density,
    Draw,
    Each,
    Entry,
    IntegralOver,
    LawOf,
    Model,
    SumOver,
    Variable,
    Whole,
    evaluated,
    rename,
    shape_of,
    subterms,
    symbol,
)
from derivations.typeset.lines import Detail, Line, chains, lemmas_of, lines
from derivations.typeset.ordering import is_negative
from derivations.typeset.polish import Polisher, put
from derivations.typeset.printer import latex

Block = str | list[Line]  # a paragraph of prose with `$math$`, or a display
THEN = "Then"


class Abbreviation(Definition):
    """A name that the answer brings in, and the question does not have."""


def passage(derivation: Derivation, detail: Detail = "normal") -> list[Block]:
    blocks: list[Block] = [
        sentence("Given", givens(derivation.model, derivation.start)),
        *working(derivation, detail),
        conditions(derivation),
        presuppositions(derivation),
        trusted(derivation.theorems),
    ]
    return [block for block in blocks if block]


def working(derivation: Derivation, detail: Detail = "normal") -> list[Block]:
    """The displays, after the abbreviations that they use."""
    shown = lines(derivation, detail)
    remarks = sentence("Write", abbreviations(derivation, shown)), _on_two_pis(derivation, shown)
    return [*filter(None, [" ".join(filter(None, remarks))]), *displays(shown)]


def _on_two_pis(derivation: Derivation, shown: Iterable[Line]) -> str:
    """A mixing weight is often called π, and a normal density then has the same letter for another thing."""
    terms = sp.Tuple(*(step.after for each in (derivation, *lemmas_of(derivation)) for step in each.steps))
    is_shared = terms.has(sp.pi) and any(latex(each) == latex(sp.pi) for each in terms.free_symbols)
    is_seen = is_shared and any(re.search(r"[{(]2?\\pi", line.right) for line in shown)
    return r"In the normalising constant of a density, $\pi$ is the number 3.14159." if is_seen else ""


def abbreviations(derivation: Derivation, shown: Iterable[Line]) -> list[str]:
    """The definitions of those that the lines use, as phrases."""
    text = " ".join(
        [*(part for line in shown for part in (line.left, line.right, line.reason)), *needs(derivation)]
    )
    offered = (each for each in derivation.model.definitions if isinstance(each, Abbreviation))
    return [f"${latex(each)}$" for each in offered if re.search(_use_of(each.name), text)]


def _use_of(name: sp.Basic) -> str:
    if isinstance(name, Call):
        return re.escape(latex(symbol(name.name))) + r"(\\left)?\("
    return re.escape(latex(name))


def needs(derivation: Derivation) -> list[str]:
    """All that a result needs beyond the givens, as phrases."""
    return [*_phrases(derivation, derivation.hypotheses), *_phrases(derivation, _presupposed(derivation))]


def conditions(derivation: Derivation) -> str:
    return sentence("This holds if", _phrases(derivation, derivation.hypotheses))


def presuppositions(derivation: Derivation) -> str:
    """What must hold for the question to have a value at all, such as that no denominator is 0."""
    facts = _presupposed(derivation)
    existing = [f"${latex(Polisher(derivation)(x.args[0]))}$" for x in facts if isinstance(x, Defined)]
    clause = sentence("", existing).strip(" .") + (" exist" if existing[1:] else " exists")
    others = _phrases(derivation, [each for each in facts if not isinstance(each, Defined)])
    return sentence("The question presupposes that", [*others, clause] if existing else others)


def _presupposed(derivation: Derivation) -> list[sp.Basic]:
    listed = derivation.conditions if isinstance(derivation, Theorem) else ()
    return [each.fact for each in listed if each.kind is not Need.ADDED]


def _phrases(derivation: Derivation, facts: Sequence[sp.Basic]) -> list[str]:
    """In the user's names and indices, and with n - 1 ≠ 0 as n ≠ 1."""
    model, polished, written = derivation.model, Polisher(derivation), []
    named = [each for each in model.definitions if each.name.is_Symbol and each.value.has(SumOver)]
    for fact in facts:
        for each in named if isinstance(fact, sp.Ne) else ():
            scale, total = evaluated(model.unfold(each.value)).as_independent(SumOver, as_Add=False)
            fact = put(fact, total, each.name / scale)
        if isinstance(fact, sp.Ne) and fact.rhs == 0 and fact.lhs.is_Add and len(fact.lhs.args) == 2:
            first, second = sorted(fact.lhs.args, key=lambda x: (x.is_number, is_negative(x)))
            fact = sp.Ne(*((-first, second) if is_negative(first) else (first, -second)), evaluate=False)
        fact = _with_stated_variables(fact, model)
        written.append(polished(fact) if fact.has(SumOver, At) else fact)
    return formulas(written, as_clauses=True)


def _with_stated_variables(fact: sp.Basic, model: Model) -> sp.Basic:
    """The normal form calls the variable of an integral i. The givens have a better name for it."""
    stated = {each.outer: each.variable for draw in model.draws for each in draw.law.atoms(IntegralOver)}
    for each in fact.atoms(IntegralOver):
        if (x := stated.get(each.outer)) is not None and not fact.has(x):
            fact = put(fact, each, rename(each, {each.variable: x}))
    return fact


def conclusion(derivation: Derivation, asked: str = "") -> str:
    """The result in LaTeX, with the question as it was `asked` for its left side if that is known."""
    start, result = derivation.start, Polisher(derivation)(derivation.result)
    if asked and derivation.relation == "=" and not isinstance(start, LawOf):
        return f"{asked} = {latex(result)}"
    return latex(replace(derivation.claim, rhs=result))


def displays(shown: Iterable[Line]) -> list[Block]:
    """The chains of one derivation, with a word that sets the last apart from its lemmas."""
    *lemmas, last = chains(shown)
    return [*lemmas, THEN, last] if lemmas else [last]


def givens(model: Model, *terms: sp.Basic) -> list[str]:
    """What a model says about some terms, as phrases. That a dimension is whole goes without saying."""
    drawn = (part for draw in model.draws for part in (draw.whole, draw.law))
    used = sp.Tuple(*terms, *drawn, *(definition.value for definition in model.definitions))
    sizes = {size for matrix in used.atoms(sp.MatrixSymbol, Entry) for size in shape_of(matrix) or ()}
    wholes = {fact.subject for fact in model.facts if isinstance(fact, Whole) and fact.subject.is_Symbol}
    silent = {
        fact for size in wholes if size in sizes or not used.has(size) for fact in SIZES.conditions(size)
    }
    bounded = {fact.args[0] for fact in model.facts if fact not in silent and fact.args}
    silent = {fact for fact in silent if fact.args[0] not in bounded}.union(model.implied_facts)
    definitions = (
        f"${latex(definition)}$"
        for definition in model.definitions
        if not isinstance(definition, Abbreviation)
    )
    return [
        *(_drawn(draw, model) for draw in model.draws),
        *definitions,
        *formulas([f for f in model.facts if f not in silent]),
    ]


def _drawn(draw: Draw, model: Model) -> str:
    indices = {index for index, _, _ in draw.ranges}
    varies = not indices.isdisjoint(draw.law.free_symbols)
    phrase = f"${latex(replace(draw, ranges=()) if varies else draw)}$"
    held = _parents(draw, model)
    if held and isinstance(draw.law, Written):
        subject = Density(draw.variable, draw.law.args[0].variable)
        phrase = phrase.replace(latex(subject), latex(Density(*subject.args[:2], held)), 1)
    elif held:
        phrase = re.sub(
            r" (?=\\overset|\\sim)", lambda _: rf" \mid {', '.join(map(latex, held))} ", phrase, count=1
        )
    if isinstance(draw.variable, sp.MatrixSymbol | Entry) and (shape := shape_of(draw.variable)):
        phrase += rf" in $\mathbb{{R}}^{{{latex(shape[0])}}}$"
    if not varies:
        return phrase
    ranges = ", ".join(
        f"${latex(index)} = {latex(Each(index, index, *ends))}$" for index, *ends in draw.ranges
    )
    return f"{phrase}{' independently' * draw.names.isdisjoint(draw.law.free_symbols)} for {ranges}"


def _parents(draw: Draw, model: Model) -> list[sp.Basic]:
    """The random variables that a law is conditional on."""
    parts = (each for each in subterms(model.unfold(draw.law)) if isinstance(each, Variable | Entry))
    named = (each for each in parts if getattr(each, "family", each) in model.random)
    running = {index for index, _, _ in draw.ranges} | draw.law.free_symbols | model.random
    return list(dict.fromkeys(each if each.free_symbols <= running else each.family for each in named))


def formulas(facts: Sequence[sp.Basic], as_clauses: bool = False) -> list[str]:
    """Facts as phrases, with those on one variable together: $0 < p < 1$, or a whole $N \\geq 2$."""
    bounds: dict[sp.Basic, list[sp.Basic]] = {}
    for fact in dict.fromkeys(facts):
        is_bound = isinstance(fact, sp.Lt | sp.Le | sp.Gt | sp.Ge)
        if is_bound and fact.lhs.is_Number:
            fact = type(fact.reversed)(fact.rhs, fact.lhs, evaluate=False)
        bounds.setdefault(fact.args[0] if is_bound or isinstance(fact, Whole) else fact, []).append(fact)
    phrases = []
    for subject, group in bounds.items():
        limits = [fact for fact in group if fact != Whole(subject)]
        lower = [fact for fact in limits if isinstance(fact, sp.Gt | sp.Ge) and fact.rhs.is_Rational]
        tightest = max(lower, key=lambda fact: (fact.rhs, isinstance(fact, sp.Gt)), default=None)
        limits = [fact for fact in limits if fact not in lower or fact == tightest]
        is_range = len(limits) == 2 and sum(isinstance(fact, sp.Gt | sp.Ge) for fact in limits) == 1
        texts = [latex(sp.Basic.__new__(sp.And, *limits))] if is_range else list(map(latex, limits))
        first, *rest = (f"${text}$" for text in texts or [latex(subject)])
        if Whole(subject) in group:
            first = f"{first} is an integer" if as_clauses else f"an integer {first}"
        phrases += [first, *rest]
    return phrases


def trusted(theorems: Sequence[str]) -> str:
    return f"Taken on trust: {'; '.join(theorems)}." if theorems else ""


def sentence(opening: str, phrases: Iterable[str]) -> str:
    """The opening and then a list in words, or nothing if the list is empty."""
    *others, last = list(phrases) or [""]
    if not last:
        return ""
    return f"{opening} {', '.join(others)} and {last}." if others else f"{opening} {last}."
