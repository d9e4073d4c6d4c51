"""A function of one draw, given the total of its sample."""

from __future__ import annotations

from derivations.rules.theorems.sufficiency import given_the_total
from derivations.tactics.chain import Chain
from derivations.tactics.engine import solves
from derivations.terms import Entry, Expect, LawOf
from derivations.theories.dependence import unknowns


@solves(Expect | LawOf)
def by_sufficiency(chain: Chain) -> bool:
    term, context = chain.term, chain.context
    if len(term.given) != 1 or term.body.is_Matrix:
        return False
    member, *others = unknowns(term.body, (), context) or [None]
    x = context.fresh("u", term, spare="k v")
    return isinstance(member, Entry) and not others and chain.apply(given_the_total, member, x)
