"""Using one derivation inside another."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.derivation import Derivation, follow
from derivations.kernel.rule import need, rule
from derivations.laws import Law
from derivations.terms import Conditional, ExpectUnder, IntegralOver, LawOf, SumOver, is_infinite, subterms


def may_diverge(term: sp.Basic) -> bool:
    is_series = isinstance(term, SumOver) and any(map(is_infinite, term.outer))
    return is_series or isinstance(term, IntegralOver | ExpectUnder | Conditional)


def is_closed(term: sp.Basic) -> bool:
    return not any(map(may_diverge, subterms(term)))


def conclusion(lemma: Derivation, start: sp.Basic, context: Context, relation: str = "=") -> sp.Basic:
    """What a lemma shows about `start`, checked where it is used."""
    need(lemma.start == start and lemma.relation in ("=", relation))
    context.require(*lemma.hypotheses)
    with context.recording():  # its own steps list their conditions
        return follow(lemma, context)


def law_of(variable: sp.Basic, given: sp.Tuple, lemma: Derivation, context: Context) -> Law:
    """The law that a lemma finds for a variable."""
    need(isinstance(law := conclusion(lemma, LawOf(variable, given), context), Law))
    return law


def _is_safe_inside(lemma: Derivation) -> bool:
    """Two divergent integrals can be made to look alike by moving their variables, and then cancel."""
    return not any(step.rule.alone for step in lemma.steps) or is_closed(lemma.result)


@rule("as shown above", r"a = b \implies f(a) = f(b)", unfolds=True)
def by_lemma(term: sp.Basic, context: Context, lemma: Derivation) -> sp.Basic:
    need(_is_safe_inside(lemma))
    return conclusion(lemma, term, context)


@rule("read backwards", r"b = a \implies a = b", unfolds=True)
def backwards(term: sp.Basic, context: Context, lemma: Derivation) -> sp.Basic:
    need(_is_safe_inside(lemma) and conclusion(lemma, lemma.start, context) == term)
    return lemma.start
