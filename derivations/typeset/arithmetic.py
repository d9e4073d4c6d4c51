"""Sums, products, fractions and powers: where the brackets go and what goes over the line."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import sympy as sp
from sympy import Basic, S

from derivations.terms import (
    Binder,
    Conditional,
    DensityOf,
    Deriv,
    Entry,
    Operator,
    contains,
    is_matrix,
    subterms,
)
from derivations.typeset.names import parse_name, script
from derivations.typeset.ordering import (
    SIZES,
    is_canonical,
    is_negative,
    ordered_factors,
    ordered_terms,
    size,
    term_key,
)

_TALL = re.compile(r"\\(frac|sum|prod|int|binom|begin|left)(?![a-z])")
_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+$")
_FUNCTION_NAME = re.compile(r"([fghBEFGHLP]|\\(Gamma|Phi|Psi|phi|psi|ell|zeta))(_.*)?|\\sigma|\\mathrm.*")
_WORD = re.compile(r"\\(mathrm|operatorname|mathbb|mathcal|mathbf\{1|Gamma\b|Phi\b)|[A-Za-z](\(|\\left\()")


class Level(IntEnum):
    """How tightly a piece of a formula holds together."""

    RELATION = 0
    SUM = 1
    OPEN = 2  # ends in an operator that would swallow a further factor
    PRODUCT = 3
    POWER = 4
    ATOM = 5


class Piece(NamedTuple):
    text: str
    level: Level = Level.ATOM


def fenced(text: str, left: str = "(", right: str = ")") -> str:
    if _TALL.search(text):
        return rf"\left{joined(left, text)}\right{right}"
    return joined(left, text) + right


def joined(left: str, right: str) -> str:
    return f"{left} {right}" if right[:1].isalpha() and _ENDS_IN_COMMAND.search(left) else left + right


def bracketed(piece: Piece, least: Level) -> str:
    """The piece, in brackets if it holds together less tightly than `least`."""
    if piece.level >= least:
        return piece.text
    return fenced(piece.text, "[", "]") if r"\left(" in piece.text else fenced(piece.text)


def is_tall(text: str) -> bool:
    return bool(_TALL.search(text))


class Arithmetic:
    """The part of the printer that knows arithmetic. A term of class C is set by the method `set_C`."""

    def __init__(self, written: bool = False, small: bool = False) -> None:
        self.written = written  # keep every order as it is
        self.small = small  # in a script, where a fraction takes a slash

    def piece(self, term: Any) -> Piece:
        for kind in type(term).__mro__:
            if method := getattr(self, f"set_{kind.__name__}", None):
                piece = method(term)
                return piece if isinstance(piece, Piece) else Piece(piece)
        raise TypeError(f"cannot typeset a {type(term).__name__}")

    def text(self, term: Any, least: Level = Level.RELATION) -> str:
        return bracketed(self.piece(term), least)

    def in_script(self, term: Any) -> str:
        return type(self)(self.written, small=True).text(term)

    def keeps_order(self, term: Basic) -> bool:
        return self.written or not is_canonical(term)

    def set_Rational(self, number: sp.Rational) -> Piece:
        if number < 0:
            return Piece("-" + self.text(-number), Level.SUM)
        if number.is_Integer:
            return Piece(_digits(number.p))
        if self.written and (decimal := _decimal(number)):
            return Piece(decimal)
        return self.fraction(Piece(_digits(number.p)), Piece(_digits(number.q)))

    def fraction(self, top: Piece, bottom: Piece) -> Piece:
        if self.small and not is_tall(top.text + bottom.text):
            return Piece(f"{bracketed(top, Level.PRODUCT)}/{bracketed(bottom, Level.POWER)}", Level.OPEN)
        return Piece(rf"\frac{{{top.text}}}{{{bottom.text}}}", Level.PRODUCT)

    def set_Add(self, term: Basic) -> Piece:
        if self.keeps_order(term):
            return self.sum_of(term.args)
        divisors = {each.as_coeff_Mul()[0].q for each in term.args if each.as_coeff_Mul()[0].is_Rational}
        if len(divisors) == 1 and (divisor := divisors.pop()) > 1 and _is_linear(term):
            sign = -1 if all(map(is_negative, term.args)) else 1  # SymPy spreads the 2 of (n + 1)/2
            top = self.sum_of(ordered_terms([each * divisor * sign for each in term.args]))
            return _signed(self.fraction(top, Piece(str(divisor))), sign < 0)
        return self.sum_of(ordered_terms(term.args))

    def sum_of(self, terms: Sequence[Basic]) -> Piece:
        text = ""
        for term in terms:
            if text and isinstance(term, sp.MatrixBase) and all(map(is_negative, term)):
                text += f" - {self.text(-term)}"
                continue
            piece = self.piece(term)
            negative = is_negative(term) and piece.text.startswith("-")
            if not text:
                text = piece.text
            elif negative:
                text += f" - {piece.text[1:]}"
            else:
                text += f" + {bracketed(piece, Level.OPEN)}"
        return Piece(text, Level.SUM)

    def set_Mul(self, term: Basic) -> Piece:
        if self.keeps_order(term):
            return self.written_product(term.args)
        return self.arranged_product(term.args)

    def set_MatMul(self, term: Basic) -> Piece:
        if self.written:
            return self.written_product(term.args)
        factors = _flat(term)
        scalars = [each for each in factors if not is_matrix(each)]
        matrices = [each for each in factors if is_matrix(each)]
        if any(each.is_Number for each in scalars[1:]):
            number = sp.Mul(*(each for each in scalars if each.is_Number))
            scalars = [number, *(each for each in scalars if not each.is_Number)]
        return self.arranged_product(scalars, matrices)

    def written_product(self, factors: Sequence[Basic]) -> Piece:
        """Factors in their order. A divisor goes under everything since the last fraction."""
        negative = is_negative(factors[0]) and factors[0].is_Number
        if negative:
            factors = factors[1:] if factors[0] == -1 and len(factors) > 1 else [-factors[0], *factors[1:]]
        done: list[Piece] = []
        run: list[Piece] = []
        for at, factor in enumerate(factors):
            if isinstance(factor, sp.Pow) and factor.exp == -1 and not is_matrix(factor):
                done.append(self.fraction(_product(run), self.piece(factor.base)))
                run = []
            else:
                piece = self.factor(factor, last=at == len(factors) - 1)
                if at == 0 and not negative and len(factors) > 1 and is_negative(factor):
                    negative, piece = True, Piece(piece.text[1:], Level.PRODUCT)
                run.append(piece)
        return _signed(_product(done + run), negative)

    def arranged_product(self, factors: Sequence[Basic], matrices: Sequence[Basic] = ()) -> Piece:
        products = [each for each in factors if isinstance(each, sp.Trace) and _is_scaled_number(each.arg)]
        if len(products) == 1 and not matrices:
            scalar, matrices = products[0].arg.as_coeff_matrices()
            factors = _flat(sp.Mul(scalar, *(each for each in factors if each != products[0])))
        negative, top, bottom = _over_and_under(factors)
        if negative and (turned := _turned([*top, *bottom])):
            negative, top, bottom = (
                False,
                *([turned.get(each, each) for each in side] for side in (top, bottom)),
            )
        top, bottom = ordered_factors(top), ordered_factors(bottom)
        if not bottom:
            return _signed(self.product_of([*top, *matrices]), negative)
        ahead = [each for each in top if isinstance(each, sp.binomial) and len(top) > 1]
        top = [each for each in top if each not in ahead]
        after = [] if self.small else _after_fraction(top, bottom)
        inside = [each for each in top if each not in after]
        pieces = [*map(self.piece, ahead), self.fraction(self.product_of(inside), self.product_of(bottom))]
        return _signed(_product(pieces + self.factors([*after, *matrices])), negative)

    def product_of(self, factors: Sequence[Basic]) -> Piece:
        return _product(self.factors(factors))

    def factors(self, factors: Sequence[Basic]) -> list[Piece]:
        among_matrices = any(map(is_matrix, factors))
        return [
            Piece(fenced(self.text(each)))
            if isinstance(each, sp.Trace)
            and each.arg.shape == (1, 1)
            and (among_matrices or at < len(factors) - 1)
            else self.factor(each, last=at == len(factors) - 1)
            for at, each in enumerate(factors)
        ]

    def factor(self, term: Basic, last: bool) -> Piece:
        return self.piece(term)

    def set_Pow(self, term: Basic) -> Piece:
        base, exponent = term.args
        if exponent.is_Rational and exponent < 0 and (exponent == -1 or not self.written):
            below = base if exponent == -1 else sp.Pow(base, -exponent, evaluate=False)
            return self.fraction(Piece("1"), self.piece(below))
        if exponent == S.Half:
            return Piece(rf"\sqrt{{{self.text(base)}}}", Level.POWER)
        if isinstance(base, sp.Symbol) and exponent.is_Integer and not self.written:
            name = parse_name(base.name)
            if name.sup == "2" and not name.primes:  # the square of a variance is written sigma^4
                return Piece(name.base + script("_", name.sub) + script("^", str(2 * exponent)), Level.POWER)
        return self.raised(
            self.unsigned(base) if exponent.is_Integer and exponent.is_even else base,
            self.in_script(exponent),
        )

    def unsigned(self, term: Basic) -> Basic:
        """A term whose sign does not matter, the way round that people write it: (x - mu)^2."""
        is_difference = term.is_Add and len(term.args) == 2 and not any(each.is_Number for each in term.args)
        return _turned([term]).get(term, term) if is_difference and not self.written else term

    def raised(self, base: Basic, exponent: str) -> Piece:
        return Piece(self.text(base, Level.ATOM) + script("^", exponent), Level.POWER)


def _digits(number: int) -> str:
    """Python refuses to print a huge integer, and nobody would read it."""
    return (
        str(number)
        if number.bit_length() < 10_000
        else str(sp.Float(number, 15)).replace("e+", r"\cdot 10^{") + "}"
    )


def _decimal(number: sp.Rational) -> str:
    """The decimal that was surely typed for a fraction such as 49/25, or nothing."""
    places = next((places for places in range(1, 20) if 10**places % number.q == 0), 0)
    if not places or number.q < 10:
        return ""
    whole, part = divmod(number.p * 10**places // number.q, 10**places)
    return f"{_digits(whole)}.{part:0{places}}"


def _is_scaled_number(matrix: Basic) -> bool:
    return isinstance(matrix, sp.MatMul) and matrix.shape == (1, 1) and not all(map(is_matrix, matrix.args))


def _turned(factors: Sequence[Basic]) -> dict[Basic, Basic]:
    """A difference that can take up a product's minus sign, with its negative: -(mu - x) is x - mu."""
    for factor in factors:
        if (
            factor.is_Add
            and not is_matrix(factor)
            and is_canonical(factor)
            and sum(map(is_negative, factor.args)) == 1
        ):
            leader = min(factor.args, key=term_key)
            is_remainder = any(each.is_Number and each > 0 for each in factor.args)  # 1 - p, or 2 - 2p
            backwards = S.NegativeOne in factor.args or is_negative(leader) and not is_remainder
            if backwards and not _is_count(leader):
                return {factor: -factor}
    return {}


def _is_count(term: Basic) -> bool:
    return term.is_Symbol and parse_name(term.name).letter in SIZES


def _is_linear(term: Basic) -> bool:
    return all(size(each.as_coeff_Mul()[1]) == 1 for each in term.args) and not term.is_number


def _flat(term: Basic) -> list[Basic]:
    return [each for part in term.args for each in _flat(part)] if isinstance(term, sp.Mul) else [term]


def _signed(piece: Piece, negative: bool) -> Piece:
    return Piece("-" + bracketed(piece, Level.OPEN), Level.SUM) if negative else piece


def _product(pieces: Sequence[Piece]) -> Piece:
    if len(pieces) < 2:
        return pieces[0] if pieces else Piece("1")
    texts = [bracketed(piece, Level.PRODUCT) for piece in pieces[:-1]] + [bracketed(pieces[-1], Level.OPEN)]
    text = texts[0]
    for before, after in zip(texts, texts[1:], strict=False):
        text += _gap(before, after) + after
    return Piece(text, Level.OPEN if pieces[-1].level == Level.OPEN else Level.PRODUCT)


def _gap(before: str, after: str) -> str:
    if (
        after[0].isdigit()
        or before[-1].isalpha()
        and after.startswith(before + "^")
        and not after.startswith(before + r"^{\top")
        or before.isdigit()
        and re.match(r"\\frac\{\d+\}\{\d+\}", after)
        or before.startswith(r"\frac")
        and after.startswith(r"\frac")
        and not after.startswith((r"\frac{\partial", r"\frac{d"))
        and not before.startswith((r"\frac{\partial", r"\frac{d"))
    ):
        return r" \cdot "
    if after.startswith(("(", "[", r"\left")):
        like_function = _FUNCTION_NAME.fullmatch(before) or before in ("p", "q") and before not in after
        return r" \cdot " if like_function else ""
    if (
        _WORD.match(after)
        and not after.startswith(r"\operatorname")
        or before.startswith((r"\sqrt", r"\mathrm"))
    ):
        return r"\,"
    if before.endswith("!") or before == "d":
        return r"\,"
    return " " * bool(after[0].isalpha() and re.search(r"(\\[A-Za-z]+|[_^].)$", before))


def _over_and_under(factors: Sequence[Basic]) -> tuple[bool, list[Basic], list[Basic]]:
    """The sign, the numerator and the denominator, with the roots that SymPy scatters gathered again."""
    coefficient, rest = (factors[0], factors[1:]) if factors and factors[0].is_Rational else (S.One, factors)
    above, below = abs(coefficient.p), coefficient.q
    divides = below > 1 or any(each.is_Pow and each.exp.is_Rational and each.exp < 0 for each in rest)
    top, bottom = [], []
    for factor in rest:
        base, exponent = factor.args if factor.is_Pow else (factor, S.One)
        if base.is_Integer and exponent == S.Half and below % base.p == 0 and len(rest) > 1:
            below //= base.p
            bottom.append(factor)
        elif divides and all(map(is_negative, sp.Add.make_args(exponent))):
            bottom.append(base if exponent == -1 else sp.Pow(base, -exponent, evaluate=False))
        else:
            top.append(factor)
    top = [sp.Integer(above)] * (above != 1) + _shared_powers(top)
    return bool(coefficient < 0), top, [sp.Integer(below)] * (below != 1) + _shared_powers(bottom)


def _shared_powers(factors: list[Basic]) -> list[Basic]:
    """Powers of positive constants under one exponent, and one more base with them: (2 pi v)^(N/2)."""
    for exponent in dict.fromkeys(each.exp for each in factors if each.is_Pow and not each.exp.is_Integer):
        powers = [each for each in factors if each.is_Pow and each.exp == exponent]
        constants = [each for each in powers if each.base is sp.pi or each.base.is_Integer and each.base > 0]
        others = [each for each in powers if each not in constants]
        group = constants + (others if len(others) == 1 and not others[0].base.is_number else [])
        if len(group) > 1:
            bases = ordered_factors([part for each in group for part in _flat(each.base)])
            merged = sp.Pow(sp.Mul(*bases, evaluate=False), exponent, evaluate=False)
            factors = [each for each in factors if each not in group] + [merged]
    return factors


def _after_fraction(top: list[Basic], bottom: list[Basic]) -> list[Basic]:
    """The factors that read better after the fraction than on top of it."""
    if any(map(_is_bulky, bottom)):
        binders = [each for each in top if isinstance(each, Binder)]
        if binders and any(contains(each, Binder) for each in top if each not in binders):
            return binders
        return [each for each in top if isinstance(each, sp.exp) and not contains(sp.Tuple(*bottom), sp.exp)]
    letters = set().union(*(each.free_symbols for each in bottom))
    light = [each for each in top if not _is_bulky(each)]
    related = [each for each in light if (each.base if each.is_Pow else each).free_symbols & letters]
    in_sums = set().union(*(each.free_symbols for each in related if each.is_Add))
    related += [each for each in light if each in in_sums]  # k (n - k) stays together
    is_ratio = related and all(map(_is_count, letters))  # as in (n - 1)/n times a variance
    inside = related + [each for each in light if each.is_number] if is_ratio else light
    if (
        len(top) == 1
        and top[0].is_Add
        and not contains(top[0], sp.exp)
        and any(each.is_Add for each in bottom)
    ):
        return []
    return [each for each in top if each not in inside]


def _is_bulky(factor: Basic) -> bool:
    base = factor.base if factor.is_Pow else factor
    if isinstance(base, sp.Abs):
        return size(base) > 6
    if isinstance(base, sp.Add | sp.Mul):
        fractions = (each.is_Pow and is_negative(each.exp) for each in subterms(base))
        return any(fractions) or contains(
            base, Binder, Conditional, DensityOf, Deriv, sp.log, sp.exp, sp.Trace
        )
    kinds = (Operator, sp.exp, sp.log, sp.Trace, sp.Piecewise)
    return isinstance(base, kinds) and not isinstance(base, Entry)
