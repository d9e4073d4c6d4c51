"""When a mass is of all the variables of its distribution, and so is just the product of the factors."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.terms import distributions as d
from derivations.theories.distributions.networks import span_of

Span = tuple[Any, Any] | None


def _tiled(spans: Sequence[Span]) -> Any:
    """The one span that these make up end to end, or False."""
    if None in spans:
        return None if len(spans) == 1 else False
    stops = dict(filter(None, spans))
    starts = set(stops) - set(stops.values())
    if len(stops) != len(spans) or len(starts) != 1:
        return False
    first = last = starts.pop()
    while last in stops:
        last = stops.pop(last)
    return not stops and (first, last)


def _owned(listed: Any, slot: Any) -> Span:
    span = span_of(slot)
    if span is None or not isinstance(listed, t.Each):
        return span
    shift = sp.expand(span[0] - listed.variable)
    return sp.expand(listed.lower + shift), sp.expand(listed.upper + shift + 1)


def whole_values(mass: Any) -> dict[str, Any] | None:
    """If it is: for each slot its value, and for each family of them the family of their values."""
    owned, asked, values = defaultdict(list), defaultdict(list), dict[str, Any]()
    for listed in mass.factors:
        factor = d.member(listed)
        if t.contains(sp.Tuple(*factor.args[:2]), t.Each) or len(list(d.runs_of(listed))) > 1:
            return None
        for slot in factor.subjects:
            if isinstance(listed, t.Each) and not (
                slot.indices and (slot.indices[0] - listed.variable).is_Integer
            ):
                return None
            owned[slot.label.name].append(_owned(listed, slot))
    for listed in (*mass.subjects, *mass.given):
        slot, value = d.member(listed).args
        if slot.indices and (
            listed in mass.given or not isinstance(value, t.Entry) or value.indices != slot.indices
        ):
            return None
        own = value.family if slot.indices else value
        if values.setdefault(slot.label.name, own) != own:
            return None
        if listed in mass.subjects:
            asked[slot.label.name].append(span_of(listed))
    tiles = {name: _tiled(spans) for name, spans in asked.items()}
    is_whole = False not in tiles.values() and tiles == {name: _tiled(spans) for name, spans in owned.items()}
    parents = {x.label.name for each in mass.factors for x in d.member(each).parents}
    return values if is_whole and parents <= values.keys() else None
