"""What else the author of some code may have meant by a formula."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.laws import Law, Rival
from lemmata.testing.inputs import Values

_RESCALINGS: dict[str, Callable[[float], float]] = {
    "1/{}": lambda x: 1 / x,
    "{}**2": lambda x: x * x,
    "sqrt({})": math.sqrt,
    "1 - {}": lambda x: 1 - x,
    "-{}": lambda x: -x,
    "{} - 1": lambda x: x - 1,
    "{} + 1": lambda x: x + 1,
}


@dataclass(frozen=True)
class Meaning:
    says: str
    term: Any
    model: t.Model
    values: Callable[[Values], Values] = dict  # the formula's values, from those that the code was given


def other_meanings(stated: Meaning, keywords: Mapping[Any, str]) -> Iterator[Meaning]:
    """The laws' own rivals first, since they say most. Then slips that need no law."""
    parts = (
        part for term in (stated.term, *(d.law for d in stated.model.draws)) for part in t.subterms(term)
    )
    for law in dict.fromkeys(part for part in parts if isinstance(part, Law)):
        for rival in law.rivals:
            swap = {law: rival.law(*law.args)}
            draws = tuple(replace(draw, law=t.rename(draw.law, swap)) for draw in stated.model.draws)
            says = _described(law, rival, keywords)
            yield Meaning(says, t.rename(stated.term, swap), replace(stated.model, draws=draws))
        for name, value in zip(law.parameters, law.args, strict=True):
            if name == "variance" and value.is_Pow and value.exp == 2 and value.base in keywords:
                says = f"your {keywords[value.base]} is a variance, not a standard deviation"
                yield replace(stated, says=says, values=_changing(value.base, math.sqrt))
    numbers = [x for x in keywords if x.is_Symbol]
    for x in numbers:
        for text, change in _RESCALINGS.items():
            says = f"your code has {text.format(keywords[x])} where the formula has {keywords[x]}"
            yield replace(stated, says=says, values=_changing(x, change))
    for x, y in combinations(numbers, 2):
        yield replace(
            stated, says=f"your {keywords[x]} and {keywords[y]} are swapped", values=_swapping(x, y)
        )


def other_results(stated: Meaning, sizes: set[Any]) -> Iterator[Meaning]:
    """Functions of the formula's value that libraries return under the same name."""
    term = stated.term
    results = {
        f"it returns the value times {n}/({n} - 1)": term * n / (n - 1) for n in sorted(sizes, key=str)
    }
    results |= {
        f"it returns the value times ({n} - 1)/{n}": term * (n - 1) / n for n in sorted(sizes, key=str)
    }
    if not t.is_matrix(term):
        results |= {
            "it returns the logarithm of the value": sp.log(term),
            "it returns the exponential of the value": sp.exp(term),
            "it returns 1 less the value": 1 - term,
            "it returns the negative of the value": -term,
            "it returns the square root of the value": sp.sqrt(term),
            "it returns the square of the value": term**2,
            "its logarithms are to base 2": term / sp.log(2),
        }
    return (replace(stated, says=says, term=value) for says, value in results.items())


def _described(law: Law, rival: Rival, keywords: Mapping[Any, str]) -> str:
    places = zip(law.args, law.parameters, rival.parameters, strict=True)
    changed = [place for place in places if place[1] != place[2]]
    if (
        len(changed) == 1
        and changed[0][0] in keywords
        and changed[0][2] == rival.key
        and len(changed[0][1]) > 2
    ):
        value, ours, theirs = changed[0]
        return f"your {keywords[value]} is a {theirs.replace('sd', 'standard deviation')}, not a {ours}"
    return f"{rival.says} ({law.title} law)"


def _changing(x: Any, change: Callable[[float], float]) -> Callable[[Values], Values]:
    return lambda values: {**values, x: change(values[x])}


def _swapping(x: Any, y: Any) -> Callable[[Values], Values]:
    return lambda values: {**values, x: values[y], y: values[x]}
