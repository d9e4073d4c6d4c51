"""Words under the facts of one context: their transposes, their inverses and their reduced forms."""

from __future__ import annotations

from contextlib import suppress
from functools import reduce
from operator import mul
from typing import TYPE_CHECKING, Any

import sympy as sp

from derivations.algebra.forms import ONE, ZERO, Form, NoForm
from derivations.algebra.scope import instances
from derivations.terms import (
    Entry,
    Expect,
    PositiveDefinite,
    PositiveSemidefinite,
    SumOver,
    contains,
    is_matrix,
    subterms,
)
from derivations.terms.matrices import transposed
from derivations.theories.matrices import definite, grids, invariants
from derivations.theories.matrices.words import Letter, Rewriter, Word, Words, gathered, pieces, spelling

if TYPE_CHECKING:
    from derivations.algebra.context import Context


class Algebra:
    """What one context knows about matrices. `Context.matrices` holds it."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.known: dict[Any, Any] = {}  # answers by question
        self._zeros: list[Words] | None = None
        self._regular: list[Words] = []

    def size(self, size: Any) -> sp.Expr:
        return self.context.form(sp.S(size)).expr

    def is_nonzero(self, c: Form) -> bool:
        return bool(c) and (c.number is not None or 0 not in self.context.signs.of_form(c))

    def words(self, term: Any) -> Words:
        """The normal form of a matrix, in one piece."""
        return grids.blocks(term, self).whole()

    def letter(self, expr: Any) -> Letter:
        return Letter.of(expr, *map(self.size, expr.shape))

    def facts_about(self, matrix: Any) -> list[sp.Basic]:
        facts = self.context.facts
        members = (
            x for x in subterms(matrix) if isinstance(x, Entry) and x.free_symbols <= matrix.free_symbols
        )
        is_plain = isinstance(matrix, Entry) or contains(matrix, SumOver)
        return [*facts, *(x for each in members if is_plain for x in instances(each, matrix, facts))]

    # The equations in force

    @property
    def zeros(self) -> list[Words]:
        """The sums that the facts make zero."""
        if self._zeros is None:
            self._zeros = []  # the facts are read without the help of one another's equations
            context, unread = self.context, list(self.context.facts)
            found: list[Words] = []
            if (parent := context.parent) and set(parent.facts) <= set(unread):
                self._zeros, self._regular = parent.matrices.zeros, list(parent.matrices._regular)
                unread = [fact for fact in unread if fact not in parent.facts]
            for fact in sorted(unread, key=spelling):
                with suppress(NoForm):
                    found += filter(None, self._read(fact))
            self._zeros = self._zeros + found
            self.known.clear()
            if found:
                context.forget()
        return self._zeros

    def _read(self, fact: Any) -> list[Words]:
        if isinstance(fact, PositiveDefinite | PositiveSemidefinite):
            grid = grids.blocks(fact.subject, self)
            return (grid - grid.transposed()).flat
        if isinstance(fact, sp.Ne | sp.Gt | sp.Lt) and fact.rhs == 0 and isinstance(fact.lhs, sp.Determinant):
            grid = grids.blocks(fact.lhs.arg, self)
            return self._note_regular(grid.whole()) if len(grid.flat) == 1 else []
        if not (isinstance(fact, sp.Eq) and all(map(is_matrix, fact.args))):
            return []
        gaps = (grids.blocks(fact.lhs, self) - grids.blocks(fact.rhs, self)).flat
        found = gaps + [self.transposed(each) for each in gaps]
        for gap in gaps:  # a one-sided inverse of a square matrix is its inverse
            if len(gap.terms) == 2 and self.is_nonzero(gap.terms.get((), ZERO)):
                found += self._note_regular(Words.of(*gap.words[1]))
        return found

    def _note_regular(self, matrix: Words) -> list[Words]:
        zeros: list[Words] = []
        for each in (matrix, self.transposed(matrix)):
            parts = (
                [Words.of(*part) for part in pieces(each.words[0], each.rows)]
                if len(each.terms) == 1
                else [each]
            )
            self._regular += parts
            letters = sorted(self.inverse(each).letters, key=lambda letter: letter.key)
            zeros += [zero for letter in letters for zero in letter.zeros]
        return zeros

    def rewriter(self, *matrices: Words) -> Rewriter:
        """The rules that hold wherever these matrices are defined."""
        letters = [each for matrix in matrices for each in matrix.letters if each.zeros]
        for letter in letters:
            letters += {each for zero in letter.zeros for each in zero.letters if each.zeros} - set(letters)
        zeros, key = self.zeros, frozenset(letters)
        if key not in self.known:
            own = [zero for each in sorted(key, key=lambda each: each.key) for zero in each.zeros]
            is_covered = zeros and all(any(zero is each for each in zeros) for zero in own) and key
            self.known[key] = self.rewriter() if is_covered else Rewriter(zeros + own, self.is_nonzero)
        return self.known[key]

    def reduced(self, matrix: Words) -> Words:
        """Rewritten as far as the rules go, and with each 1 x 1 product moved into the coefficient."""
        self.context.spend(len(matrix.terms))
        terms = self.rewriter(matrix).reduced(matrix.terms)
        pairs, joined = [], False
        for word, c in terms.items():
            kept: Word = ()
            for piece in pieces(word, sp.S.One):
                if piece[0].rows == piece[-1].cols == 1:
                    c, joined = c * invariants.trace_of_word(piece, self), True
                else:
                    kept += piece
            pairs.append((kept, c))
        return self.reduced(matrix.like(gathered(pairs))) if joined else matrix.like(terms)

    # Transposes

    def transposed(self, matrix: Words) -> Words:
        result = Words({}, matrix.cols, matrix.rows)
        for word, c in matrix.terms.items():
            result += reduce(mul, map(self._flipped, reversed(word)), Words.scalar(c, matrix.cols))
        return result

    def _flipped(self, letter: Letter) -> Words:
        if letter not in self.known:
            expr = letter.expr
            if letter.inverts:
                flipped = self.inverse(self.transposed(letter.inverts))
            elif self.is_symmetric(expr):
                flipped = Words.of(letter)
            elif isinstance(expr, sp.MatPow):
                flipped = self.words(sp.MatPow(sp.Transpose(expr.base), expr.exp))
            elif isinstance(expr, SumOver) and not self.context.conceals(expr):
                flipped = self.words(transposed(expr))
            elif isinstance(expr, Expect) and isinstance(expr.body, sp.MatMul):
                flipped = self.words(Expect(transposed(expr.body), expr.given))
            else:
                flipped = Words.of(self.letter(transposed(expr)))
            self.known[letter] = flipped
        return self.known[letter]

    def is_symmetric(self, expr: Any) -> bool:
        """Whether a letter is stated to be symmetric."""
        if isinstance(expr, sp.DiagMatrix):
            return True
        both = {expr, sp.Transpose(expr)}
        return any(
            (isinstance(fact, PositiveDefinite | PositiveSemidefinite) and fact.subject == expr)
            or (isinstance(fact, sp.Eq) and set(fact.args) == both)
            for fact in self.facts_about(expr)
        )

    # Inverses

    def is_stated_invertible(self, matrix: Words) -> bool:
        self.zeros  # noqa: B018  (reads the facts first)
        return any(each.terms == matrix.terms for each in self._regular)

    def is_invertible(self, matrix: Words) -> bool:
        if not matrix or matrix.rows != matrix.cols:
            return False
        if self.is_stated_invertible(matrix):
            return True
        if len(matrix.terms) == 1 and not matrix.letter:
            ((word, c),) = matrix.terms.items()
            if len(parts := pieces(word, matrix.rows)) != 1 or c != ONE:
                return self.is_nonzero(c) and all(self.is_invertible(Words.of(*each)) for each in parts)
        if matrix.letter and matrix.letter.inverts:
            return True
        return definite.definiteness(matrix.expr, self) == definite.DEFINITE

    def inverse(self, matrix: Words) -> Words:
        """The inverse, wherever there is one."""
        size = matrix.rows
        if not matrix or size != matrix.cols:
            raise NoForm("a singular matrix")
        if len(matrix.terms) == 1:  # square factors of an invertible product are invertible
            ((word, c),) = matrix.terms.items()
            parts = (self._inverse_letter(Words.of(*each)) for each in reversed(pieces(word, size)))
            return reduce(mul, parts, Words.scalar(c**-1, size))
        return self._by_rank_one(matrix) or self._inverse_letter(matrix)

    def _by_rank_one(self, matrix: Words) -> Words | None:
        """Sherman and Morrison's formula, since rewriting cannot see into a 1 x 1 product."""
        for word in reversed(matrix.words):
            rest = matrix.like({each: c for each, c in matrix.terms.items() if each != word})
            if len(halves := pieces(word, sp.S.One)) == 2 and self.is_invertible(rest):
                u, v, plain = (
                    Words.of(*halves[0]) * matrix.terms[word],
                    Words.of(*halves[1]),
                    self.inverse(rest),
                )
                pivot = invariants.trace(v * plain * u, self) + 1
                return self.reduced(plain - plain * u * v * plain * pivot**-1)
        return None

    def _inverse_letter(self, matrix: Words) -> Words:
        if matrix.letter and matrix.letter.inverts:
            return matrix.letter.inverts
        inner = [each.rows for each in matrix.word or ()]
        if any(each == 1 != matrix.rows or self.context.sign(matrix.rows - each) == {1} for each in inner):
            raise NoForm("a product through a smaller dimension is singular")
        letter = self.letter(sp.Inverse(matrix.expr))
        inverse, identity = Words.of(letter), Words.scalar(ONE, matrix.rows)
        if not letter.zeros:
            letter.inverts, letter.zeros = matrix, (matrix * inverse - identity, inverse * matrix - identity)
        return inverse
