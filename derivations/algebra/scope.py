"""Which facts survive on the way into a term, and what a term depends on out of sight."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.terms import (
    Binder,
    Call,
    Conditional,
    Deriv,
    Domain,
    Draw,
    Entry,
    Every,
    ExpectUnder,
    Independent,
    IntegralOver,
    LimitOf,
    MaxOver,
    MinOver,
    Model,
    Moment,
    Optimum,
    Order,
    OverIndex,
    PositiveDefinite,
    PositiveSemidefinite,
    Probability,
    ProductOver,
    Whole,
    children,
    instance,
    integers,
    is_matrix,
    substitute,
    subterms,
)

if TYPE_CHECKING:
    from derivations.algebra.context import Context

Facts = tuple[sp.Basic, ...]

_STEPS = (sp.Piecewise, sp.floor, sp.ceiling, sp.sign, sp.KroneckerDelta)


def facts_inside(term: Any, position: int, context: Context) -> tuple[Facts, list[sp.Basic]]:
    """The facts that still hold in one child of `term`, and those that begin to."""
    facts, model = context.facts, context.model

    def without(names: set[sp.Basic], keep: Any) -> Facts:
        return tuple(fact for fact in facts if keep(fact) or names.isdisjoint(model.mentions(fact)))

    if isinstance(term, Conditional):  # a fact about an observed value says nothing of the other outcomes
        drawn, root = set(model.random) - set(model.arbitrary), context
        while root.parent:
            root = root.parent

        def is_always_true(fact: sp.Basic) -> bool:
            """What a model says of an arbitrary variable holds at every outcome. A passing case does not."""
            is_stated = fact in root.facts or isinstance(fact, Independent) or is_about_averages(fact, model)
            return fact in model.implied_facts or is_stated and drawn.isdisjoint(model.mentions(fact))

        return without(set(model.random), is_always_true), []
    if isinstance(term, Deriv):  # the variable must be free to move a little
        variable = term.variable
        names = {variable.family} if isinstance(variable, Entry) else variable.free_symbols
        # Symmetry is an equation too, and the entries of a matrix move independently.
        is_matrix_moved = any(isinstance(each, sp.MatrixSymbol) for each in names) or is_matrix(variable)
        closed = (PositiveDefinite, PositiveSemidefinite) if is_matrix_moved else ()
        kept = without(names, lambda fact: _is_open(fact) and not fact.has(*closed))
        strict = (
            sp.Gt(x.gts, x.lts, evaluate=False) for x in facts if x not in kept and isinstance(x, Order)
        )
        return kept, [fact for fact in strict if _is_open(fact) and context.holds(fact)]
    if isinstance(term, Binder) and position == 0:
        # A parameter of the model stays in its domain for as long as the body speaks of that model.
        # An optimum must state that domain in its bounds, or it would widen once the body is written out.
        implied = model.implied_facts if context.conceals(term) and not isinstance(term, Optimum) else ()
        kept = without(set(term.bound), lambda fact: fact in implied)
        if any(set(term.bound) & each.free_symbols for each in term.outer):
            return kept, []
        return kept, _of_search(term, kept, context) if isinstance(term, Optimum) else _ranges(term, context)
    return facts, []


def is_about_averages(term: sp.Basic, model: Model) -> bool:
    """Whether a term is the same at every outcome."""
    if isinstance(term, Moment | Probability) and not term.given:
        return True
    parts = children(term)
    return all(is_about_averages(part, model) for part in parts) if parts else not model.is_random(term)


def _is_open(fact: sp.Basic) -> bool:
    """Whether a fact that holds at a point holds around it. 0 ≤ x ≤ 0 does not."""
    if isinstance(fact, Every | sp.And | sp.Or):
        return all(map(_is_open, [fact.subject] if isinstance(fact, Every) else fact.args))
    is_strict = isinstance(fact, sp.Lt | sp.Gt | sp.Ne | PositiveDefinite | Independent)
    return is_strict and not fact.has(*_STEPS)


def may_jump(term: sp.Basic, variables: Iterable[sp.Basic], context: Context) -> bool:
    """Whether a term has a step function of the variables in it. A lone case is only a constraint."""
    steps = (each for each in subterms(context.model.unfold(term)) if isinstance(each, _STEPS))
    switches = (
        switch
        for step in steps
        for switch in ([case.cond for case in step.args[:-1]] if isinstance(step, sp.Piecewise) else [step])
    )
    return any(context.depends(switch, *variables) for switch in switches)


def without_masks(term: Any) -> sp.Basic:
    """A product without the tests that can only make it zero, such as that data lie in a support."""
    if isinstance(term, sp.Piecewise) and len(term.args) == 2 and term.args[1].expr == 0:
        return without_masks(term.args[0].expr)
    if isinstance(term, ProductOver):
        return term.with_body(without_masks(term.body))
    return sp.Mul(*map(without_masks, term.args)) if term.is_Mul and not is_matrix(term) else term


def _of_search(term: Optimum, kept: Facts, context: Context) -> list[sp.Basic]:
    """A search is over the inside of its range, unless a jump may give an end a better value of its own.

    A jump to zero cannot do that for the largest value of something that is never negative.
    """
    inside = [fact for x, *ends in term.ranges for fact in _between(x, *ends)]
    if not may_jump(term.body, term.bound, context):
        return inside
    body = context.model.unfold(term.body)
    rest = without_masks(body.args[0] if isinstance(body, sp.log) else body)
    is_harmless = term.sense > 0 and not may_jump(rest, term.bound, context)
    if is_harmless and (
        isinstance(body, sp.log) or -1 not in context.with_facts((*kept, *inside)).sign(rest)
    ):
        return inside
    return [sp.Ge(x.gts, x.lts, evaluate=False) if isinstance(x, Order) else x for x in inside]


def _ranges(term: Any, context: Context) -> list[sp.Basic]:
    if isinstance(term, OverIndex):
        least = (each for each in context.facts if isinstance(each, sp.Gt) and isinstance(each.lhs, MinOver))
        each_one = [
            sp.Gt(instance(fact.lhs, term.variable), fact.rhs, evaluate=False)
            for fact in least
            if fact.lhs.outer == term.outer and term.variable not in fact.free_symbols
        ]
        extremes = (x for x in subterms(context.model.unfold(term.body)) if isinstance(x, MinOver | MaxOver))
        each_one += [
            (sp.Ge if isinstance(x, MinOver) else sp.Le)(instance(x, term.variable), x, evaluate=False)
            for x in extremes
            if x.outer == term.outer and term.variable not in x.free_symbols
        ]
        return integers(term.lower, term.upper).conditions(term.variable) + each_one
    if isinstance(term, LimitOf) and term.point is sp.oo:  # a whole number grows through whole numbers
        n, powers = term.variable, (each for each in subterms(term.body) if isinstance(each, sp.MatPow))
        is_whole = context.holds(Whole(n)) or any(each.exp == n for each in powers)
        return [n > 1, *[Whole(n)] * is_whole]
    if isinstance(term, ExpectUnder) and hasattr(term.law, "support"):
        return term.law.support.conditions(term.variable)
    if isinstance(term, IntegralOver) and not context.holds(sp.Le(term.lower, term.upper, evaluate=False)):
        return [term.variable > 0] if all(context.sign(end) == {1} for end in term.outer) else []
    if isinstance(term, IntegralOver):
        ends = term.outer if isinstance(term.variable, sp.Tuple) else [[each] for each in term.outer]
        triples = zip(term.bound, *ends, strict=True)
        return [fact for x, *bounds in triples for fact in _between(x, *bounds)]
    return []


def _between(x: Any, lower: sp.Expr, upper: sp.Expr) -> list[sp.Basic]:
    """A square matrix that is bounded below by 0 is positive definite."""
    if is_matrix(x):
        return [PositiveDefinite(x)] if lower == 0 and x.rows == x.cols else []
    return Domain(lower, upper).conditions(x)


def ancestry(term: sp.Basic, model: Model) -> list[Draw]:
    """The draws that `term` rests on, each after its parents."""
    found: list[Draw] = []

    def visit(names: set[sp.Basic], path: tuple[Draw, ...]) -> None:
        for draw in model.draws:
            if not draw.names.isdisjoint(names) and draw not in found and draw not in path:
                visit(model.mentions(draw.law), (*path, draw))
                found.append(draw)

    visit(model.mentions(term), ())
    return found


def concealed(term: sp.Basic, model: Model) -> set[sp.Basic]:
    """What `term` varies with through defined names, recurrences and the laws of its random variables."""
    found = model.behind_recurrences(term)
    for part in subterms(term):
        if model.definitions and model.meaning(part) is not None:
            own = (each.name for each in model.definitions if each.value_at(part) is not None)
            name = next(own)
            written = model.unfold(name)
            found |= (written.free_symbols - name.free_symbols) | concealed(written, model)
        elif isinstance(part, Conditional):
            for draw in ancestry(part, model):
                running = {index for index, _, _ in draw.ranges}
                found |= model.mentions(draw.law) - running - model.random
    return found


def instances(entry: Any, atom: sp.Basic, facts: Facts) -> Iterator[sp.Basic]:
    """What the facts about every index say of an entry that occurs in `atom`."""
    for fact in facts:
        if not isinstance(fact, Every):
            continue
        for pattern in subterms(fact.subject):
            if isinstance(pattern, Entry | MatrixElement | Call) and pattern.args[0] == entry.args[0]:
                values = {}
                for mine, theirs in zip(pattern.args[1:], entry.args[1:], strict=False):
                    shift, index = mine.as_coeff_Add()
                    if index in fact.indices and theirs.free_symbols <= atom.free_symbols:
                        values[index] = theirs - shift
                if len(values) == len(fact.indices):
                    yield substitute(fact.subject, values)
