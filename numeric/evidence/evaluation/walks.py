"""A stopped walk, by solving its first-step equations from one barrier to the other."""

from __future__ import annotations

from derivations.terms.walks import Stopped
from numeric.evidence.points.point import Scope, meaning
from numeric.evidence.values import graph as g
from numeric.evidence.values.graph import Value
from numeric.evidence.values.scalars import ZERO
from numeric.evidence.values.work import Undefined, Unevaluable, work

_WIDEST = 400


@meaning(Stopped, remember=True)
def _stopped(term: Stopped, scope: Scope) -> Value:
    start, lower, upper = map(scope.integer, term.args[:3])
    up, down, wage, first, last = map(scope.scalar, term.args[3:])
    if not lower <= start <= upper or lower == upper:
        raise Undefined("a walk starts outside its barriers")
    if upper - lower > _WIDEST:
        raise Unevaluable("the barriers of a walk are too far apart")
    work.spend(20 * (upper - lower))
    # The value at each place is a share of that at the next, and a rest.
    rows = [(ZERO, first)]
    for _ in range(lower + 1, upper):
        share, rest = rows[-1]
        scale = g.sub(g.add(up, down), g.mul(down, share))
        rows.append((g.div(up, scale), g.div(g.add(wage, g.mul(down, rest)), scale)))
    value = last
    for share, rest in reversed(rows[start - lower :]):
        value = g.add(g.mul(share, value), rest)
    return value
