"""The order in which people write terms and factors, which is not the order that SymPy keeps."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cmp_to_key, lru_cache
from typing import Any

import sympy as sp
from sympy import Basic
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.terms import (
    At,
    Binder,
    Call,
    Conditional,
    Density,
    DensityOf,
    Deriv,
    Entry,
    OverIndex,
    children,
    contains,
    is_matrix,
    subterms,
)
from derivations.typeset.names import GREEK, parse_name

_LETTERS = (sp.Symbol, sp.MatrixSymbol, Entry, MatrixElement)
_UNKNOWNS = ["x", "X", "y", "Y", "z", "Z", "u", "U", "v", "V", "w", "W", "t"]
SIZES = ["N", "n", "K", "M", "k", "m", "i", "j"]
_CONSTANTS = ["a", "A", "b", "B", "c", "C", "d", "D"]
# A sum leads with its unknowns (x - mu) and ends with its counts (beta + N - k).
_IN_SUMS = [*_UNKNOWNS, *GREEK, *_CONSTANTS, "p", "q", "", *SIZES]
# A product goes the other way (N mu, a x).
_IN_PRODUCTS = [*SIZES, *_CONSTANTS, *GREEK, "p", "q", "", "t", "w", "W", *_UNKNOWNS]

Place = tuple[int, str]


def is_canonical(term: Basic) -> bool:
    """Whether SymPy chose the order of a sum or product, so that the order means nothing."""
    if isinstance(term, sp.MatAdd):
        return list(term.args) == sorted(term.args, key=sp.default_sort_key)
    rest = list(term.args[1:] if term.args[0].is_Number else term.args)
    if any(each.is_Number or type(each) is type(term) for each in rest):
        return False
    return rest == sorted(rest, key=cmp_to_key(Basic.compare))


def is_negative(term: Basic) -> bool:
    """Whether a term is written with a minus sign in front."""
    if isinstance(term, sp.Mul):
        return is_negative(term.args[0])
    return bool(term.is_Number and term.is_extended_negative)


def size(term: Basic) -> int:
    return 1 if isinstance(term, _LETTERS) else 1 + sum(map(size, children(term)))


def ordered_terms(terms: Sequence[Basic]) -> list[Basic]:
    """By falling degree in the leading variable, and never opening with a minus sign that can be avoided."""
    numbers = [term for term in terms if term.is_Number]
    others = sorted((term for term in terms if not term.is_Number), key=term_key)
    leads = [term for term in others if _is_offset(term, others)]
    ordered = leads + [term for term in others if term not in leads]
    # Corrections come last: m + k' (K + s I)^-1 y.
    ordered.sort(key=lambda term: (term.has(sp.Inverse), term.has(sp.Identity)))
    one_first = (
        numbers == [1]
        and bool(ordered)
        and (is_negative(ordered[0]) and not any(map(_is_size, ordered)) or _is_correction(ordered[0]))
    )
    ordered = numbers + ordered if one_first else ordered + numbers
    first = next((at for at, term in enumerate(ordered) if not is_negative(term)), 0)
    return [ordered[first], *ordered[:first], *ordered[first + 1 :]]


def _is_size(term: Basic) -> bool:
    """People write n - y + 1, though 1 - p + ps."""
    return isinstance(term, sp.Symbol) and _name(term) in SIZES


def _is_offset(term: Basic, terms: Sequence[Basic]) -> bool:
    """Whether a lone parameter is what the rest is added to, as in mu + sigma z or a + sum x_i."""
    if not isinstance(term, _LETTERS):
        return False
    rest = [other for other in terms if other != term]
    if any(other.has(term) or is_negative(other) and isinstance(-other, _LETTERS) for other in rest):
        return False
    return _name(term).partition("_")[0] in GREEK or any(contains(each, OverIndex) for each in rest)


def _is_correction(term: Basic) -> bool:
    """Whether people write 1 + term rather than term + 1."""
    return any(each.is_Function or each.is_Pow and is_negative(each.exp) for each in subterms(term))


@lru_cache(maxsize=4096)
def term_key(term: Basic) -> Any:
    degrees = sorted((place, -degree) for place, degree in _degrees(term).items())
    return degrees[:1] or [((len(_IN_SUMS), ""), 0.0)], size(term), degrees, sp.default_sort_key(term)


def _degrees(term: Basic) -> dict[Place, float]:
    if isinstance(term, _LETTERS):
        return {_place(term, _IN_SUMS): 1}
    if isinstance(term, sp.Pow) and term.exp.is_Rational and abs(term.exp) < 1000:
        power = float(term.exp) if term.exp > 0 else 0.25
        return {place: degree * power for place, degree in _degrees(term.base).items()}
    degrees: dict[Place, float] = {}
    for part in [term.body] if isinstance(term, Binder) else children(term):
        for place, degree in _degrees(part).items():
            known = degrees.get(place, 0)
            degrees[place] = known + degree if isinstance(term, sp.Mul) else max(known, degree)
    return dict.fromkeys(degrees, 0.5) if term.is_Function else degrees


def _name(letter: Basic) -> str:
    if isinstance(letter, MatrixElement):
        return _name(letter.parent) if isinstance(letter.parent, _LETTERS) else ""
    return str(letter.family.name if isinstance(letter, Entry) else letter.name)


def _place(letter: Basic, order: list[str]) -> Place:
    name = _name(letter)
    bare = parse_name(name).letter
    indices = letter.args[1:] if isinstance(letter, Entry | MatrixElement) else ()
    return order.index(bare if bare in order else ""), f"{name} {indices}"


def ordered_factors(factors: Sequence[Basic]) -> list[Basic]:
    """Numbers, letters, brackets, functions, and last the operators that reach to the right."""
    return sorted(factors, key=_factor_key)


def _factor_key(factor: Basic) -> Any:
    base = factor.base if isinstance(factor, sp.Pow) else factor
    is_root = isinstance(factor, sp.Pow) and factor.exp == sp.S.Half
    if isinstance(base, _LETTERS) and not is_root:
        return 3, _place(base, _IN_PRODUCTS), (factor.is_Pow, term_key(factor))
    conditions = -len(base.given) if isinstance(base, Conditional) else 0  # p(x | y) p(y)
    if isinstance(base, sp.gamma | sp.factorial):
        conditions = size(base)
    return _factor_rank(base, is_root), (conditions, ""), (term_key(base), term_key(factor))


def _factor_rank(base: Basic, is_root: bool) -> float:
    if base.is_number and not base.is_Function:
        return 1 + is_root / 2 if not base.is_Rational or is_root else 0
    if is_root:
        return 1.5 if base.has(sp.pi) else 5
    ranks: list[tuple[Any, float]] = [
        ((sp.binomial, sp.gamma, sp.factorial, sp.beta), 2),
        (sp.Abs, 3.5 if isinstance(base, sp.Abs) and isinstance(base.args[0], _LETTERS) else 9),
        ((sp.Add, sp.Mul), 10 if contains(base, Binder) else 4),
        (Call, 6),
        ((Density, DensityOf), 7),
        (sp.log, 11),
        ((Binder, Deriv), 8 if isinstance(base, At) else 12),
    ]
    return next((rank for kind, rank in ranks if isinstance(base, kind)), 13 if is_matrix(base) else 8)
