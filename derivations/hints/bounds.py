"""The search for multiples of known inequalities that show another to hold."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING

from derivations.algebra.forms import UNIT, Exponent, Form, add, base_expr, from_powers, order
from derivations.hints.sampling import can_be_negative
from derivations.terms import SumOver

if TYPE_CHECKING:
    from derivations.algebra.signs import Signs

MOST_CANDIDATES = 120
Parts = tuple[tuple[Form, Form], ...]  # each a scale and a bound


def parts_of(goal: Form, signs: Signs) -> Parts | None:
    """Multiples of the bounds to take from `goal`, so that what is left is evidently at least zero."""
    # A bound on one factor alone is already in that factor's sign.
    bounds = _connected(goal, [each for each in signs.bounds if len(goal.terms) == 1 or not _is_lone(each)])
    signs.context.spend(1)
    if _is_hopeless(goal, bounds, signs):
        return None
    queue = deque[tuple[Form, Parts, bool]]([(goal, (), False)])
    seen, found, room = {goal}, None, MOST_CANDIDATES
    while queue and len(seen) < room:
        form, parts, is_strict = queue.popleft()
        signs.context.spend(1)
        if -1 not in (left := signs.evident(form)):
            if is_strict or left == {1}:
                return parts
            found, room = parts, min(room, len(seen) + MOST_CANDIDATES // 4)
        for scale, bound in _multiples(form, bounds, signs):
            rest = form - scale * bound
            if rest not in seen and not rest.below and len(rest.terms) <= len(goal.terms) + 2:
                seen.add(rest)
                adds = signs.bounds[bound] and signs.evident(scale) == {1}
                queue.append((rest, (*parts, (scale, bound)), is_strict or adds))
    return found


def _is_hopeless(goal: Form, bounds: list[Form], signs: Signs) -> bool:
    bounded = set().union(*(each.bases for each in bounds))
    for monomial, c in goal.terms.items():
        is_loose = monomial and bounded.isdisjoint(base for base, _ in monomial)
        if is_loose and -1 in signs.evident(Form({monomial: c})):
            return True
    if -1 not in signs.evident(goal):
        return False
    # Asking for a sum's sign opens a new context, whose own facts would ask for it again.
    may_sample = all(signs.is_known(base) for base in bounded if base_expr(base).has(SumOver))
    if not any(_multiples(goal, bounds, signs)):
        return True
    return may_sample and can_be_negative(goal, bounds, signs.of_power)


def _multiples(form: Form, bounds: list[Form], signs: Signs) -> Iterator[tuple[Form, Form]]:
    """Each nonnegative monomial multiple of a bound that cancels a term of `form`."""
    for monomial in sorted(form.terms.keys() - {UNIT}, key=order):
        powers = dict(monomial)
        for bound in bounds:
            for part, c in bound.terms.items():
                if part and all(_divides(n, powers.get(base, 0)) for base, n in part):
                    left = powers | {base: add(powers[base], -n) for base, n in part}
                    scale = from_powers(left) * (Fraction(form.terms[monomial]) / c)
                    if -1 not in signs.evident(scale):
                        yield scale, bound


def _divides(part: Exponent, whole: Exponent) -> bool:
    return part == whole or not (isinstance(part, Form) or isinstance(whole, Form)) and 0 < part <= whole


def _is_lone(form: Form) -> bool:
    return list(map(len, form.terms)) == [1]


def _connected(goal: Form, bounds: list[Form]) -> list[Form]:
    """The bounds that share a base with the goal, or with another that does. No others can be used."""
    reached = set(goal.bases)
    while new := {base for each in bounds if reached & each.bases for base in each.bases} - reached:
        reached |= new
    return [each for each in bounds if reached & each.bases]
