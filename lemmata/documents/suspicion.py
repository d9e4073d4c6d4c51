"""Which failures are worth a closer look: those in which every letter is accounted for."""

from __future__ import annotations

import re

import sympy as sp

from derivations import terms as t
from derivations.laws import Law
from lemmata.documents import rewriting
from lemmata.documents.examining import Look
from lemmata.documents.page import is_law
from lemmata.documents.readings import Question
from lemmata.documents.staleness import is_stale
from lemmata.syntax import trees
from lemmata.syntax.tree import Apply, Group, Unary, is_a, walk

_OPEN_GUESSES = ("arbitrary function", "neither a law", "belongs to", "likelihood", "first of", "density of")


_NEAR = 3  # sentences between a law and a formula that is refuted by that law alone
_IDENTITY = {"I", "Ibold"}
_UNSTATED_LAW = "a law"
_OVERLOADED = ("phi", "Phi", "psi", "Psi", "sigma", "zeta", "B", "beta", "gamma", "delta", "C")
# Not logarithms: a constant is often dropped from a log-likelihood without a word.
_ALGEBRA = (sp.Add, sp.Mul, sp.Pow, sp.exp, sp.gamma, sp.factorial, sp.binomial, sp.beta)
_MARKED = re.compile(
    r"hat|bar|tilde|\*|^[A-Z]$|^(?:Sigma|Lambda|epsilon|delta|Delta|h|d)$"
)  # estimates, matrices and small steps


def suspects(looks: list[Look], may_repair: bool) -> list[Look]:
    """The two likeliest to show a slip."""
    if any(each.result == "unfinished" for each in looks):
        return []
    failing = [each for each in looks if each.result in ("fails", "undefined") and is_telling(each)]
    return sorted(
        (each for each in failing if is_closed(each) or may_repair and _is_balanced(each)), key=_distance
    )[:2]


def nearest(looks: list[Look]) -> list[Look]:
    """The two failures that leave least unexplained."""
    return sorted((each for each in looks if each.result == "fails" and is_telling(each)), key=_distance)[:2]


def is_telling(look: Look) -> bool:
    """Whether its givens and its letters can be taken at their word."""
    return not look.question.reading.doubts and _is_current(look) and not _is_overloaded(look)


def _is_current(look: Look) -> bool:
    case = look.case
    page, entry = case.step.page, case.step.entry
    is_random = any(isinstance(each, t.Conditional) for each in look.question.parts)
    # A shape or a range, and a law that gives no more than that, cannot turn a true step false.
    kinds = ("definition", "equation", "law")[: 2 + is_random]
    if any(is_stale(page, each, entry) for each in (*case.givens, *case.equations) if each.kind in kinds):
        return False
    if not all(each.is_near(entry) for each in case.givens):
        return False
    if case.follows:  # With a letter of its own it is a new statement, such as a density in other parameters.
        return trees.keys(*case.step.pair) - _IDENTITY <= trees.keys(case.follows.tree)
    return not any(each.kind == "equation" and each.entry is entry.previous for each in case.givens)


def _is_overloaded(look: Look) -> bool:
    """Whether a name means more than is read: Var(p) of a number, or an f(-x) that may well be even."""
    question, step = look.question, look.case.step
    averages = (each for each in question.parts if isinstance(each, t.Conditional))
    if any(not question.model.is_random(each.args[0]) for each in averages):
        return True
    subjects = (each.statement.sides[0] for each in step.page.entries)
    heads = {each.head for each in subjects if each and isinstance(each, Apply) and trees.is_name(each.inner)}
    own = {each for each in heads if each.text in _OVERLOADED}
    calls = [
        each
        for pair in look.case.pairs(step.pair)
        for side in pair
        for each in walk(side)
        if isinstance(each, Apply)
    ]
    is_mirrored = any(each.head.text in tuple("fgpqF") and isinstance(each.inner, Unary) for each in calls)
    return is_mirrored or any(each.head in own for each in calls)


def _letters(question: Question) -> tuple[set[str], set[str]]:
    """What each side depends on, through its definitions and the laws of its variables."""
    model, found = question.model, []
    for side in question.sides:
        names = set(side.free_symbols)
        for _ in model.draws if t.contains(side, t.Conditional) else ():
            laws = [model.unfold(draw.law) for draw in model.draws if draw.names & names]
            names = names.union(*(law.free_symbols for law in laws))
        parts = list(t.subterms(side))
        functions = {each.name for each in parts if isinstance(each, t.Call)}
        # A law that is never stated is as open as a letter.
        is_generic = any(
            isinstance(each, t.Conditional) and each.free_symbols & set(model.arbitrary) for each in parts
        )
        found.append({each.name for each in names} | functions | ({_UNSTATED_LAW} if is_generic else set()))
    # The size of a matrix belongs to each side that holds the matrix.
    sizes = [_sizes(side) for side in question.sides]
    return found[0] | sizes[0] & found[1], found[1] | sizes[1] & found[0]


def _sizes(side: sp.Basic) -> set[str]:
    matrices = (each for each in t.subterms(side) if isinstance(each, sp.MatrixSymbol))
    return {size.name for each in matrices for size in each.shape if size.is_Symbol}


def _distance(look: Look) -> tuple[int, ...]:
    left, right = _letters(look.question)
    return (
        len(left ^ right),
        len(look.question.dropped),
        look.case.form == "masked",
        len(look.case.givens),
        len(look.question.parts),
    )


def is_even(look: Look) -> bool:
    fewer, more = _by_count(look.question)
    return fewer == more or bool(look.case.follows)


def _by_count(question: Question) -> tuple[set[str], set[str]]:
    """The letters of each side, fewest first, without the variables that are averaged out."""
    fewer, more = sorted(_letters(question), key=len)
    if any(isinstance(each, t.Conditional) for each in question.parts):
        more -= {name.name for draw in question.model.draws for name in draw.names} - fewer
    return fewer, more


def _is_balanced(look: Look) -> bool:
    """Whether its sides speak of the same things. If each has a letter of its own, a relation is unstated."""
    step, earlier = look.case.step, look.case.follows
    if earlier:
        own = trees.keys(*step.pair) - _IDENTITY
        is_beside = (
            earlier.entry.statement.formula == step.entry.statement.formula or step.entry.cues.inferred
        )
        theirs = trees.keys(earlier.tree) - _IDENTITY
        # A factor may have been divided out.
        return is_beside and len(own) > 1 + 2 * len(theirs - own)
    fewer, more = _by_count(look.question)
    # Letters may cancel, but a side with almost none is the value in a condition.
    return fewer <= more and _UNSTATED_LAW not in more - fewer and 2 * len(fewer) >= len(more)


def is_closed(look: Look) -> bool:
    """Whether nothing is left open: it is arithmetic, or a law's density or moment in its own letters."""
    case, question = look.case, look.question
    if look.result != "fails" or case.form != "whole" or case.equations or case.follows:
        return False
    if question.dropped or question.masks.names or question.model.arbitrary:
        return False
    if any(word in guess for guess in question.reading.guesses for word in _OPEN_GUESSES):
        return False
    lhs, rhs = question.sides
    is_formula = isinstance(rhs, Law) or not t.contains(rhs, t.Conditional, t.Call)
    if case.step.sign.text not in ("=", ":=", "~") or not is_formula:
        return False
    if isinstance(lhs, t.DensityOf):
        left, right = _letters(question)
        return left == right and is_law(case.step.pair[0])
    entry = case.step.entry
    if entry.assumed or entry.cues.cased or entry.statement.qualifiers and not isinstance(lhs, t.Density):
        return False
    if isinstance(lhs, t.Conditional):
        # The hypothesis of a theorem lasts to the end of its proof.
        stated = [each.entry for each in case.givens if each.kind == "law" and each.entry.kind != "given"]
        is_near = all(
            each.cues.theorem or entry.cues.sentence - each.cues.sentence <= _NEAR for each in stated
        )
        return is_near and answers_a_law(look)
    is_arithmetic = all(each.is_Rational or isinstance(each, _ALGEBRA) for each in question.parts)
    is_within = case.step.pair[0] is not case.step.entry.statement.sides[0] and len(list(t.subterms(lhs))) > 2
    is_written_out = not trees.keys(*case.step.pair) and (len(question.parts) > 6 or is_within)
    return is_arithmetic and is_written_out or _is_plain_algebra(look)


def _is_plain_algebra(look: Look) -> bool:
    """Whether it is a step within a chain, between scalar letters that the page ties to nothing else."""
    step, question = look.case.step, look.question
    left, right = _letters(question)
    taken, put = rewriting.changed_letters(step.pair)
    # Terms that are struck out, or replaced by fewer letters, are small, constant or known.
    if left != right or taken - put:
        return False
    if step.pair[0] is step.entry.statement.sides[0]:
        if not _has_lost_a_term(look):  # or else it may be an equation to be solved
            return False
    elif min(map(trees.size, step.pair)) < 7:
        return False
    if not all(each.is_Atom or isinstance(each, _ALGEBRA) for each in question.parts) or {"p", "q"} <= left:
        return False
    if any(_MARKED.search(name) for name in left) or any(
        is_a(each, Group, "||") for each in walk(step.pair[0])
    ):
        return False
    said = (given for each in step.page.entries if each is not step.entry for given in each.givens)
    tied = [
        each for each in said if each.kind in ("definition", "equation") and not trees.is_call(each.subject)
    ]
    return not any(trees.keys(each.subject) and trees.keys(each.subject) <= left for each in tied)


def _has_lost_a_term(look: Look) -> bool:
    """Whether it expands a bracket in several letters and is out by one term, so that only 0 solves it."""
    step, question = look.case.step, look.question
    if step.entry.cues.conditional or "vanishing" in step.page.prose.topics or len(question.free) < 2:
        return False
    powers = [each.exp for each in question.parts if each.is_Pow]
    if len(question.parts) > 60 or len(powers) > 8 or not all(each in range(5) for each in powers):
        return False
    lhs, rhs = map(t.evaluated, question.sides)
    return not lhs.is_Add and rhs.is_Add and not sp.expand(lhs - rhs).is_Add


def answers_a_law(look: Look) -> bool:
    """Whether it offers a formula for a density or a moment in the letters of the stated law."""
    if look.result != "fails" or look.case.form != "whole" or look.case.follows:
        return False
    question = look.question
    model, (lhs, rhs) = question.model, question.sides
    if not isinstance(lhs, t.Conditional) or model.arbitrary or question.masks.names or question.dropped:
        return False
    averaged = {each for each in t.subterms(lhs) if each in model.random and each.is_Symbol}
    if len(averaged) > 1 and not look.case.step.entry.cues.independence:
        return False  # Marginal laws say nothing of the joint one.
    has_definitions = any(each.kind == "definition" for each in look.case.givens)
    is_density = isinstance(lhs, t.Density)
    if is_density and not {each.variable for each in model.draws}.issuperset(lhs.variables):
        return False
    fixed = sp.Tuple(*lhs.given, *(lhs.values if is_density else ())).free_symbols
    if not rhs.free_symbols & model.random <= fixed or any(map(t.is_matrix, question.parts)):
        return False
    left, right = _letters(question)
    lost = left - right - {each.name for each in model.random}
    return right <= left and not (lost and (has_definitions or not right))
