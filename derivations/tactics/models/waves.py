"""Means of sines and cosines of normal variables, as random features have."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.rules.theorems.waves import normal_wave, product_of_waves
from derivations.tactics.chain import Chain
from derivations.tactics.engine import rewrites
from derivations.terms import Expect
from derivations.theories.dependence import unknowns
from derivations.theories.normal_vectors import are_jointly_normal


@rewrites(Expect)
def by_characteristic_function(chain: Chain, term: Any, context: Context) -> bool:
    if not term.body.has(sp.sin, sp.cos):
        return False
    inside = context.inside(term, 0)

    def normal_part(wave: Any) -> Any:
        parts = (
            x
            for x in sp.Add.make_args(sp.expand(wave.args[0], deep=False))
            if unknowns(x, term.given, inside)
        )
        return sp.Add(*(each for each in parts if are_jointly_normal([each], term.given, inside)))

    powers = (each.as_base_exp() for each in sp.Mul.make_args(term.body))
    waves = [x for x, n in powers if isinstance(x, sp.sin | sp.cos) and n in (1, 2, 3, 4) for _ in range(n)]
    waves = [each for each in waves if normal_part(each) != 0]
    if len(waves) > 1:
        return chain.apply(product_of_waves, *waves[:2], at=term.body)
    return waves == [term.body] and chain.apply(normal_wave, normal_part(term.body), at=term)
