"""The mass of h(x) exp(θx - b(θ)) is 1 at every θ. Made-up functions could meet that at one only."""

from __future__ import annotations

from dataclasses import replace

from sympy import Tuple

from derivations import terms as t
from derivations.laws import Written
from numeric.evidence.values.work import Unevaluable


def without_open_families(claim: t.Claim, model: t.Model) -> t.Model:
    """An equation between derivatives of b needs no such family, since some h gives b any values."""
    sides = model.unfold(Tuple(claim.lhs, claim.rhs))
    for draw in (each for each in model.draws if type(each.law) is Written):
        law = model.unfold(draw.law)
        of_point = {x.name for x in law.atoms(t.Call) if x.has(law.args[0].variable)}
        of_parameters = {x.name for x in law.atoms(t.Call)} - of_point
        if not of_parameters:
            continue
        named = {each.name for each in sides.atoms(t.Call)}
        is_open = of_point and named & of_parameters and claim.relation != "="
        has_moments = t.contains(sides, t.Moment)
        if is_open or has_moments and model.is_random(sides):
            raise Unevaluable("the judge cannot make up functions that keep a family of densities normalised")
        if of_point and not named & of_point and not model.is_random(sides) and len(model.draws) == 1:
            return replace(model, draws=())
    return model
