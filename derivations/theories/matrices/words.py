"""Sums of products of matrices, and the rewriting that equations between them give rise to.

An inverse is a letter like any other, with the equations S S⁻¹ = I = S⁻¹ S. Where the left sides of two
equations overlap, multiplying out both ways gives a third (Buchberger's procedure). That finds the Woodbury
and push-through identities. Every equation found follows from the given ones, so stopping early is safe.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from heapq import heappop, heappush
from itertools import count, pairwise
from typing import Any
from weakref import WeakValueDictionary

import sympy as sp

from derivations.algebra.forms import ONE, Form, NoForm, total
from derivations.terms import children

MOST_WORDS = 5_000
MOST_OVERLAPS = 250
LONGEST_OVERLAP = 12


@lru_cache(maxsize=16384)
def spelling(term: Any) -> tuple[int, str]:
    """A term's size and its text, as a sort key that is the same in every process. `str` is far slower."""
    if not (parts := list(map(spelling, children(term)))):
        return 1, getattr(term, "name", None) or str(term)
    return 1 + sum(size for size, _ in parts), f"{type(term).__name__}({','.join(text for _, text in parts)})"


class Letter:
    """A matrix that is not taken apart. There is one object for each, so letters compare by identity."""

    _made: WeakValueDictionary[Any, Letter] = WeakValueDictionary()

    def __init__(self, expr: Any, rows: sp.Expr, cols: sp.Expr) -> None:
        self.expr, self.rows, self.cols = expr, rows, cols
        self.key = spelling(expr)
        self.inverts: Words | None = None
        self.zeros: tuple[Words, ...] = ()  # what vanishes wherever this letter is defined

    @classmethod
    def of(cls, expr: Any, rows: sp.Expr, cols: sp.Expr) -> Letter:
        letter = cls._made.get((expr, rows, cols))
        return letter or cls._made.setdefault((expr, rows, cols), cls(expr, rows, cols))

    def __repr__(self) -> str:
        return self.key[1]


Word = tuple[Letter, ...]
Terms = dict[Word, Form]


@lru_cache(maxsize=16384)
def order(word: Word) -> Any:
    """An order that multiplication keeps. Rewriting descends it, and so removes involved inverses first."""
    heavy = sorted((each.key for each in word if each.inverts and each.inverts.letter is None), reverse=True)
    return heavy, len(word), [each.key for each in word]


def gathered(pairs: Iterable[tuple[Word, Form]]) -> Terms:
    groups: dict[Word, list[Form]] = {}
    for word, c in pairs:
        groups.setdefault(word, []).append(c)
    if len(groups) > MOST_WORDS:
        raise NoForm("too many products")
    return {word: c for word, parts in groups.items() if (c := total(parts))}


def pieces(word: Word, size: sp.Expr) -> list[Word]:
    """A word cut wherever its inner dimension is `size`."""
    cuts = [0, *(at for at in range(1, len(word)) if word[at].rows == size), len(word)]
    return [word[start:end] for start, end in pairwise(cuts) if end > start]


def scaled(a: Form, b: Form) -> Form:
    return b if a is ONE else a if b is ONE else a * b


def word_expr(word: Word, c: sp.Expr = sp.S.One) -> Any:
    factors = [c] * (c != 1) + [each.expr for each in word]
    return factors[0] if len(factors) == 1 else sp.MatMul(*factors)


class Words:
    """A sum of words with scalar coefficients. The empty word is the identity."""

    def __init__(self, terms: Terms, rows: sp.Expr, cols: sp.Expr) -> None:
        self.terms, self.rows, self.cols = terms, rows, cols

    @classmethod
    def of(cls, *word: Letter) -> Words:
        return cls({word: ONE}, word[0].rows, word[-1].cols)

    @classmethod
    def scalar(cls, c: Form, size: sp.Expr = sp.S.One) -> Words:
        return cls({(): c} if c else {}, size, size)

    def like(self, terms: Terms) -> Words:
        return Words(terms, self.rows, self.cols)

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __repr__(self) -> str:
        return f"Words({self.expr})"

    def __add__(self, other: Words) -> Words:
        if (self.rows, self.cols) != (other.rows, other.cols):
            raise NoForm("a sum of matrices of different shapes")
        return self.like(gathered([*self.terms.items(), *other.terms.items()]))

    def __neg__(self) -> Words:
        return self.like({word: -c for word, c in self.terms.items()})

    def __sub__(self, other: Words) -> Words:
        return self + -other

    def __mul__(self, other: Words | Form) -> Words:
        if isinstance(other, Form):
            return self.like(gathered((word, scaled(c, other)) for word, c in self.terms.items()))
        if self.cols != other.rows or len(self.terms) * len(other.terms) > MOST_WORDS:
            raise NoForm("a product of matrices whose shapes do not fit, or too large a one")
        pairs = ((u + v, scaled(a, b)) for u, a in self.terms.items() for v, b in other.terms.items())
        return Words(gathered(pairs), self.rows, other.cols)

    @property
    def words(self) -> list[Word]:
        return sorted(self.terms, key=order)

    @property
    def letters(self) -> set[Letter]:
        return {letter for word in self.terms for letter in word}

    @cached_property
    def word(self) -> Word | None:
        """The one word that this is, if it is one."""
        return next(iter(self.terms)) if list(self.terms.values()) == [ONE] else None

    @property
    def letter(self) -> Letter | None:
        return self.word[0] if self.word and len(self.word) == 1 else None

    @cached_property
    def expr(self) -> Any:
        identity = (Letter.of(sp.Identity(self.rows), self.rows, self.rows),)
        parts = [word_expr(word or identity, self.terms[word].expr) for word in self.words]
        return (
            sp.MatAdd(*parts)
            if len(parts) > 1
            else parts[0]
            if parts
            else sp.ZeroMatrix(self.rows, self.cols)
        )


def _put(word: Word, start: int, length: int, terms: Terms) -> Iterator[tuple[Word, Form]]:
    return ((word[:start] + inner + word[start + length :], c) for inner, c in terms.items())


class Rewriter:
    """Rules `word -> smaller words` that follow from some sums being zero."""

    def __init__(self, zeros: Iterable[Words], is_nonzero: Callable[[Form], bool]) -> None:
        self.rules: dict[Word, Terms] = {}
        self.doubtful: list[Form] = []  # coefficients that would give a further rule, were they not zero
        self._is_nonzero = is_nonzero
        self._overlaps: list[Any] = []
        self._ticket = count()
        for each in zeros:
            self._learn(each.terms)
        for _ in range(MOST_OVERLAPS):
            if not self._overlaps:
                break
            *_, word, left, right = heappop(self._overlaps)
            if left in self.rules and right in self.rules:
                first = _put(word, 0, len(left), self.rules[left])
                second = _put(word, len(word) - len(right), len(right), self.rules[right])
                self._learn(gathered([*first, *((each, -c) for each, c in second)]))

    def _learn(self, zero: Terms) -> None:
        pending = [zero]
        while pending:
            if not (zero := self.reduced(pending.pop())):
                continue
            lead = max(zero, key=order)
            if not self._is_nonzero(zero[lead]):
                self.doubtful.append(zero[lead])
                continue
            if not lead:
                raise NoForm("no matrices satisfy these equations")
            for old in [old for old in self.rules if _position(lead, old) is not None]:
                pending.append({**self.rules.pop(old), old: -ONE})
            scale = -(zero[lead] ** -1)
            self.rules[lead] = {word: scaled(c, scale) for word, c in zero.items() if word != lead}
            for other in self.rules:
                for left, right in dict.fromkeys([(lead, other), (other, lead)]):
                    for shared in range(1, min(len(left), len(right))):
                        word = left + right[shared:]
                        if left[-shared:] == right[:shared] and len(word) <= LONGEST_OVERLAP:
                            heappush(self._overlaps, (len(word), next(self._ticket), word, left, right))

    def step(self, word: Word) -> Terms | None:
        """What one rule makes of a word, if any applies."""
        for lead, terms in self.rules.items():
            if lead[0] in word and (start := _position(lead, word)) is not None:
                return dict(_put(word, start, len(lead), terms))
        return None

    def reduced(self, terms: Terms) -> Terms:
        if not self.rules:
            return terms
        left = dict(terms)
        done: Terms = {}
        for _ in range(4 * MOST_WORDS):
            if not left:
                return done
            c = left.pop(word := max(left, key=order))
            if (smaller := self.step(word)) is None:
                done[word] = done[word] + c if word in done else c
                continue
            for each, factor in smaller.items():
                if summed := (left.pop(each) + scaled(c, factor) if each in left else scaled(c, factor)):
                    left[each] = summed
        raise NoForm("too many products")


def _position(part: Word, word: Word) -> int | None:
    size = len(part)
    return next((at for at in range(len(word) - size + 1) if word[at : at + size] == part), None)
