"""Change of variables in general: for an arbitrary monotone map, and in several dimensions."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.algebra.dependence import unknowns
from derivations.rules import Derivation, transforms
from derivations.rules.algebraic import simplify
from derivations.tactics.chain import Chain
from derivations.tactics.engine import solves
from derivations.tactics.equations import roots_of
from derivations.tactics.questions import NoClosedForm
from derivations.terms import Density, Deriv, Formula, Model, substitute


def through_monotone_map(density: Density, function: Formula, model: Model) -> Derivation:
    """A density in terms of the density of `function` of the same variable, by way of their two cdfs."""
    chain = Chain.begin(density, model)
    if chain.apply(transforms.density_as_slope) and chain.apply(
        transforms.monotone_event, function, at=chain.term.body
    ):
        event = chain.term.body.body
        name = next(
            (each.name for each in model.definitions if chain.context.equal(each.name, event.lhs)), event.lhs
        )
        chain.apply(simplify, name, at=event.lhs)
        if chain.apply(transforms.slope_as_density):
            rate = Deriv(function.body, function.variable)
            chain.apply(transforms.as_magnitude, chain.term.atoms(Density).pop() * sp.Abs(rate))
            return chain.derivation()
    raise NoClosedForm(chain.derivation(), [chain.term])


def inverse_map(outputs: Any, sources: list[sp.Basic], point: Any, context: Context) -> list[sp.Expr] | None:
    """Solve `outputs = point` for the sources: by elimination, or as polar coordinates."""
    for angle, theta in zip(outputs, point, strict=True):
        if isinstance(angle, sp.atan2) and len(sources) == 2 and set(angle.args) == set(sources):
            (radial, value), r = (
                next(each for each in zip(outputs, point, strict=True) if each[0] != angle),
                context.fresh("rho"),
            )
            polar = dict(zip(angle.args, (r * sp.sin(theta), r * sp.cos(theta)), strict=True))
            radii = roots_of(context.assuming(r > 0).normal(substitute(radial, polar)) - value, r, context)
            return next(
                ([substitute(polar[each], {r: radius}) for each in sources] for radius in radii), None
            )
    gaps = [a - b for a, b in zip(outputs, point, strict=True)]
    found: dict[sp.Basic, sp.Expr] = {}
    for source in sources:
        usable = ((gap, root) for gap in gaps for root in roots_of(gap, source, context))
        if (pair := next(usable, None)) is None:
            return None
        gaps = [substitute(gap, {source: pair[1]}) for gap in gaps if gap != pair[0]]
        found = {old: substitute(new, {source: pair[1]}) for old, new in found.items()} | {source: pair[1]}
    return [context.normal(found[each]) for each in sources]


@solves(Density)
def by_jacobian(chain: Chain) -> bool:
    term, context = chain.term, chain.context
    outputs = context.model.unfold(term.variables)
    sources = sorted(unknowns(outputs, term.given, context), key=sp.default_sort_key)
    if len(outputs) < 2 or len(sources) != len(outputs) or not all(each.is_Symbol for each in sources):
        return False
    inverse = inverse_map(outputs, sources, term.values, context.with_facts(()))
    return inverse is not None and chain.apply(transforms.change_of_variables, sources, inverse)
