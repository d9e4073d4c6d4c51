"""What the moves share: the loop that tries them, and the ways to have a proposed line proved."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.algebraic import simplify
from derivations.kernel.lemmas import backwards, by_lemma
from derivations.rules import Derivation, Rule
from derivations.rules.expectations import as_mean
from derivations.tactics.chain import Chain
from derivations.tactics.engine import open_parts, sites, solved, work_out
from derivations.tactics.matrices.moments import is_vectorial
from derivations.terms import Conditional, Model, Probability, contains, is_matrix, subterms
from derivations.theories.dependence import unknowns

_MOST_VISITS = 3


@dataclass(frozen=True)
class Move:
    kind: Any  # of the terms that it acts on
    is_whole: bool  # it acts only on the whole term of a chain
    act: Callable[[Chain, Any, Context], bool]


def move(kind: Any, whole: bool = False) -> Callable[[Any], Move]:
    return lambda act: Move(kind, whole, act)


@dataclass(eq=False)
class Writer:
    """The `preferred` steps of one search."""

    question: Any
    model: Model
    moves: Sequence[Move]
    finish: Callable[[Chain], bool]  # spells a term that has nothing left open
    failed: set[Any] = field(default_factory=set)
    by_moments: set[sp.Basic] = field(default_factory=set)  # variances that must not be gone back to
    last: tuple[sp.Basic, Move] | None = None  # the latest move, and where it arrived

    def __call__(self, chain: Chain) -> bool:
        before = chain.term
        if not open_parts(before, chain.context):
            return self.finish(chain) and chain.term != before
        places = list(sites(before, chain.context))[::-1]
        # A move is finished all over the term before another begins, so that it takes one line.
        again = [self.last[1]] if self.last and self.last[0] == before else []
        for each in (*again, *self.moves):
            for term, context in places[:1] if each.is_whole else places:
                key = each, term, context.facts, term == before
                if isinstance(term, each.kind) and key not in self.failed and not _is_circling(chain, term):
                    self.failed.add(key)  # and so it is not tried within itself
                    if tried(chain, _changes, each, chain, term, context):
                        self.failed.remove(key)
                        self.last = None if each.is_whole else (chain.term, each)
                        return True
        return False


def _changes(move: Move, chain: Chain, term: sp.Basic, context: Context) -> bool:
    before = chain.term
    return move.act(chain, term, context) and chain.term != before


def tried(chain: Chain, action: Callable[..., bool], *arguments: Any) -> bool:
    """`chain.attempt`, which also survives a condition that SymPy's `Piecewise` turns round without end."""

    def guarded() -> bool:
        with suppress(RecursionError):
            return action(*arguments)
        return False

    return chain.attempt(guarded)


def _is_circling(chain: Chain, term: sp.Basic) -> bool:
    """A move and an ordinary tactic may undo each other. The ordinary one then has the last word."""
    return sum(step.target == term for step in chain.steps) >= _MOST_VISITS


def writer_of(chain: Chain) -> Writer:
    assert isinstance(writer := chain.search.preferred, Writer)
    return writer


@contextmanager
def out_of_sight(chain: Chain) -> Iterator[None]:
    """Search for proofs that nobody will read. They may be of the very goals that are open."""
    search = chain.search
    usual, search.preferred, search.open_goals = (search.preferred, search.open_goals), None, []
    try:
        yield
    finally:
        search.preferred, search.open_goals = usual


def known(chain: Chain, term: sp.Basic, context: Context) -> Derivation | None:
    with out_of_sight(chain):
        return solved(chain, term, context)


def cite_as(chain: Chain, lemma: Derivation | None, reason: str) -> bool:
    """Use a lemma as a fact that the reader knows."""
    if lemma is None or any(contains(fact, Conditional) for fact in lemma.hypotheses):
        return False  # a line is not worth an assumption about the very things that are being worked out
    return chain.apply(by_lemma.saying(reason), lemma, at=lemma.start)


def restate(
    chain: Chain, term: Any, context: Context, proposal: Any, reason: str, by: Rule | None = None
) -> bool:
    """Put `proposal` for `term`, if they come to the same: by one rule, or else when both are worked out."""
    if proposal == term:
        return False
    by = as_mean if isinstance(term, Probability) and isinstance(proposal, Probability) else by
    for way in (_by_rule, _worked_out) if by else (_worked_out,):
        left, right = (chain.lemma(each, context) for each in (term, proposal))
        if way(left, by) and way(right, by) and joined(left, right):
            return cite_as(chain, left.derivation(), reason)
    return False


def _by_rule(side: Chain, rule: Any) -> bool:
    for each in [each for each in subterms(side.term) if isinstance(each, rule.kinds[0])]:
        side.apply(rule, at=each, assume=False)
    return True


def _worked_out(side: Chain, _: Any) -> bool:
    """The result is left as it comes, since only the normal form will look at it."""
    with out_of_sight(side):
        return work_out(side)


def joined(left: Chain, right: Chain) -> bool:
    return left.apply(simplify, right.term) and (not right.steps or left.apply(backwards, right))


def is_ready(term: Any, context: Context) -> bool:
    """Whether a mean, a variance or a probability is one of scalars, with nothing open inside it."""
    subjects = sp.Tuple(*term.args[:-1])
    has_vectors = any(map(is_matrix, subterms(context.model.unfold(subjects))))
    return not has_vectors and not is_vectorial(term, context) and not open_parts(subjects, context)


def affine(term: Any, given: Any, context: Context) -> tuple[Any, Any, Any]:
    """The c, T and b for which the term is written c T + b, where only T is random."""

    def parts(pieces: Sequence[Any]) -> tuple[list[Any], list[Any]]:
        moving = [each for each in pieces if unknowns(each, given, context)]
        return moving, [each for each in pieces if each not in moving]

    moving, fixed = parts(sp.Add.make_args(term))
    if len(moving) != 1:
        return sp.S.One, sp.Add(*moving), sp.Add(*fixed)
    factors, constants = parts(sp.Mul.make_args(moving[0]))
    scale, inner = sp.Mul(*constants), sp.Mul(*factors)
    if inner.is_Add:
        c, inner, b = affine(inner, given, context)
        return scale * c, inner, scale * b + sp.Add(*fixed)
    return scale, inner, sp.Add(*fixed)
