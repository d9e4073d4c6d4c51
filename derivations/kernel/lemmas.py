"""Using one derivation inside another."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.derivation import Derivation, follow, open_limits
from derivations.kernel.guard import require_defined, require_existence
from derivations.kernel.rule import need, rule
from derivations.laws import Law
from derivations.terms import LawOf


def rewritten(lemma: Derivation, part: sp.Basic, context: Context, relation: str = "=") -> sp.Basic:
    """What a lemma makes of a part of the rule's own term, for a rule that keeps all of it in its result."""
    need(lemma.start == part and lemma.relation in ("=", relation))
    context.require(*lemma.hypotheses)
    with context.recording():  # its own steps list their conditions
        return follow(lemma, context)


def conclusion(lemma: Derivation, start: sp.Basic, context: Context, relation: str = "=") -> sp.Basic:
    """What a lemma shows about `start`, checked where it is used. Both its sides must have values there."""
    result = rewritten(lemma, start, context, relation)
    require_defined(start, context)
    context.defer(*open_limits(lemma, context))
    return result


def law_of(variable: sp.Basic, given: sp.Tuple, lemma: Derivation, context: Context) -> Law:
    """The law that a lemma finds for a variable."""
    need(isinstance(law := rewritten(lemma, LawOf(variable, given), context), Law))
    return law


@rule("as shown above", r"a = b \implies f(a) = f(b)", cites=True, unfolds=True)
def by_lemma(term: sp.Basic, context: Context, lemma: Derivation) -> sp.Basic:
    return rewritten(lemma, term, context)


@rule("read backwards", r"b = a \implies a = b", cites=True, unfolds=True, settles=True)
def backwards(term: sp.Basic, context: Context, lemma: Derivation) -> sp.Basic:
    need(conclusion(lemma, lemma.start, context) == term)
    require_existence(term, context)
    return lemma.start
