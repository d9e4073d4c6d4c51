"""That a rule's witness is defined wherever the term is.

A sign holds where its term is defined, so 1/a > 0 allows a = 0, and cosh √y ≥ 1 allows y < 0. A witness with
a narrower domain would carry such a sign back to points where it is false.
"""

import sympy as sp

from derivations.algebra.context import Context
from derivations.terms import compared, is_matrix, subterms


def _conditions(term: sp.Basic) -> list[sp.Basic]:
    """What the quotients and roots in `term` need, save those that vary with a variable that it binds."""
    facts = []
    for power in (each for each in subterms(term) if each.is_Pow and not is_matrix(each.base)):
        if power.base.free_symbols <= term.free_symbols and not power.base.is_positive:
            facts += [compared(power.base, "!=", 0)] * bool(power.exp.is_negative)
            facts += [compared(power.base, ">=", 0)] * bool(power.exp.is_Rational and power.exp.q > 1)
    return list(dict.fromkeys(facts))


def require_defined(witness: sp.Basic, term: sp.Basic, context: Context) -> None:
    own = _conditions(term)
    for fact in _conditions(witness):
        is_known = fact in own or context.holds(fact) or context.assuming(*own).holds(fact)
        if not is_known and fact.free_symbols <= term.free_symbols:
            context.require(fact)
