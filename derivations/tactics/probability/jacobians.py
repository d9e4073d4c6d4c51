"""Change of variables in several dimensions."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.rules.theorems.changes_of_variable import change_of_variables
from derivations.tactics.calculus.equations import roots_of
from derivations.tactics.chain import Chain
from derivations.tactics.engine import solves
from derivations.terms import Density, substitute
from derivations.theories.dependence import unknowns


def inverse_map(outputs: Any, sources: list[sp.Basic], point: Any, context: Context) -> list[sp.Expr] | None:
    """Solve `outputs = point` for the sources, by elimination.

    An angle says that its two arguments are r sin θ and r cos θ, for one more unknown r > 0.
    """
    gaps: list[sp.Expr] = []
    radii: list[sp.Symbol] = []
    for output, value in zip(outputs, point, strict=True):
        if isinstance(output, sp.atan2):
            radii.append(r := context.fresh("rho", outputs, point, *radii))
            gaps[:0] = [output.args[0] - r * sp.sin(value), output.args[1] - r * sp.cos(value)]
            context = context.assuming(r > 0)
        else:
            gaps.append(output - value)
    found: dict[sp.Basic, sp.Expr] = {}
    for unknown in (*sources, *radii):
        usable = ((gap, root) for gap in gaps for root in roots_of(gap, unknown, context))
        if (pair := next(usable, None)) is None:
            return None
        gaps = [substitute(gap, {unknown: pair[1]}) for gap in gaps if gap != pair[0]]
        gaps = list(map(context.normal, gaps)) if radii else gaps
        found = {old: substitute(new, {unknown: pair[1]}) for old, new in found.items()} | {unknown: pair[1]}
    return [context.normal(found[each]) for each in sources]


@solves(Density)
def by_jacobian(chain: Chain) -> bool:
    term, context = chain.term, chain.context
    outputs = context.model.unfold(term.variables)
    sources = sorted(unknowns(outputs, term.given, context), key=sp.default_sort_key)
    if len(outputs) < 2 or len(sources) != len(outputs) or not all(each.is_Symbol for each in sources):
        return False
    inverse = inverse_map(outputs, sources, term.values, context.with_facts(()))
    return inverse is not None and chain.apply(change_of_variables, sources, inverse)
