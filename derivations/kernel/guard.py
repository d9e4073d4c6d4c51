"""What the kernel asks of every step, so that a chain never passes through a term with no value.

Two things are kept true along a chain, and they run in opposite directions:

- If the operations of `before` have values (its quotients, roots, logarithms, inverses), so have those of
  `after`. So a step may lose such a need, as x/x = 1 does, but may gain none.
- If the limits in `after` exist (its integrals, series, means, optima), so do those in `before`. So a step
  may bring in such a term, as linearity does, but may lose none unless it is shown to exist.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.algebra.scope import Facts
from derivations.definedness import Site, Throughout, core, is_existence, needs
from derivations.definedness.needs import within
from derivations.kernel.rule import Rule
from derivations.terms import Binder, Conditional, Defined, Deriv, Formula, Optimum, evaluated, substitute


def of_operations(term: sp.Basic, context: Context) -> Facts:
    return tuple(fact for fact in needs(term, context) if not is_existence(fact))


def of_limits(term: sp.Basic, context: Context) -> Facts:
    return tuple(filter(is_existence, needs(term, context)))


def restricts_a_search(fact: sp.Basic) -> bool:
    """An optimum is sought where its body has a value, so such a fact is part of the question."""
    return isinstance(fact, Throughout) and (
        isinstance(fact.place, Optimum) or restricts_a_search(fact.subject)
    )


def require_defined(term: sp.Basic, context: Context) -> None:
    """For a rule: the operations in a term that it builds along the way must have values."""
    context.defer(*of_operations(term, context))


def require_defined_at(term: sp.Basic, values: dict[Any, Any], context: Context) -> None:
    require_defined(substitute(context.model.unfold(term), values, evaluate=False), context)


def require_no_narrower(body: sp.Basic, other: sp.Basic, context: Context) -> None:
    """For a rule that trades one search for another: this body has a value wherever the other has."""
    Site(context, of_operations(other, context)).require(of_operations(body, context))


def require_existence(term: sp.Basic, context: Context) -> None:
    """For a rule: the limits in a term must exist, though its result may not show it."""
    context.defer(*of_limits(term, context))


class Guard:
    """The checks of one step. `worked_out` says whether a lemma of the step finds the value of a limit."""

    def __init__(self, rule: Rule, worked_out: Callable[[Any, Site], bool]) -> None:
        self.rule, self.worked_out = rule, worked_out

    def _require(self, facts: Iterable[sp.Basic], known: Facts, context: Context) -> None:
        if missing := [fact for fact in facts if fact not in known]:
            Site(context, known, self.worked_out).require(missing)

    def use_of_rule(
        self,
        term: Any,
        result: Any,
        witness: Sequence[Any],
        deferred: list[tuple[Any, Context]],
        here: Context,
    ) -> None:
        rule, before, after = self.rule, of_operations(term, here), of_limits(result, here)
        for fact, context in deferred:
            self._require([fact], before if context is here else (), context)
        offered = [
            fact for each in witness if each is not result for fact in _of_witness(each, term, rule, here)
        ]
        if rule.cites:
            self._require(filter(is_existence, offered), of_limits(term, here), here)
            return
        gained = [] if rule.keeps_defined else of_operations(result, here)
        is_about_search = rule.works_out(term) and isinstance(term, Optimum)
        wanted = (x for x in (*offered, *gained) if not (is_about_search and restricts_a_search(x)))
        self._require((x for x in wanted if not is_existence(x)), before, here)
        if not is_about_search:
            self._require(filter(restricts_a_search, before), of_operations(result, here), here)
        lost = of_limits(term, here)
        settled = (Defined(evaluated(here.model.unfold(term))),) if lost and rule.works_out(term) else ()
        self._require(
            (*lost, *(x for x in offered if is_existence(x) and x not in lost)), after + settled, here
        )

    def rebuilding(self, term: Any, parts: Sequence[Any], result: Any, here: Context) -> None:
        """Putting equals for equals keeps a value, but SymPy's arithmetic may cancel a limit on the way."""
        if isinstance(term, Optimum):
            self._require(
                filter(restricts_a_search, of_operations(term, here)), of_operations(result, here), here
            )
        elif _needs_follow_spelling(term, here):
            self._require(of_operations(result, here), of_operations(term, here), here)
        if sp.false in needs(result, here):
            self._require([sp.false], needs(term, here), here)
        if not isinstance(term, Binder | Conditional | sp.Piecewise):
            kept = of_limits(result, here)
            self._require((fact for part in parts for fact in of_limits(part, here)), kept, here)


def _needs_follow_spelling(term: Any, context: Context) -> bool:
    """Whether equal parts may leave this term with other needs, as x for |x| sign x does in a derivative."""
    if term.is_Pow:
        return (
            term.base.has(sp.gamma, sp.factorial) and term.exp.is_negative and _has_pole(term.base, context)
        )
    if term.is_Mul:
        return any(isinstance(getattr(x, "place", None), sp.Tuple) for x in needs(term, context))
    return isinstance(term, Deriv | sp.binomial)


def _has_pole(term: sp.Basic, context: Context) -> bool:
    poles = (x for x in needs(term, context) if isinstance(core(x), Defined) and not is_existence(x))
    return not all(map(Site(context).shows, poles))


def _of_witness(witness: Any, term: Any, rule: Rule, context: Context) -> Iterator[sp.Basic]:
    """What a witness needs. In a rule about a binder or a mean, it may speak of what that runs over."""
    is_template = isinstance(witness, Binder) and not isinstance(witness, Formula)
    if not isinstance(witness, sp.Basic) or rule.checks_witnesses and is_template:
        return
    if isinstance(witness, sp.Tuple):
        for each in witness:
            yield from _of_witness(each, term, rule, context)
        return
    facts = (of_limits if rule.checks_witnesses else needs)(witness, context)
    yield from (
        within(term, facts, context)
        if rule.is_about(term) and isinstance(term, Binder | Conditional)
        else facts
    )
