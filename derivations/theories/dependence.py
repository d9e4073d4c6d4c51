"""What a condition makes known, and which random variables are independent given it."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product
from typing import Any

import sympy as sp

from derivations.algebra.context import Context
from derivations.algebra.forms import NoForm
from derivations.algebra.scope import ancestry
from derivations.terms import (
    Column,
    Conditional,
    Density,
    Draw,
    Each,
    Entry,
    Expect,
    Family,
    Formula,
    Independent,
    Model,
    OverIndex,
    Whole,
    children,
    component,
    contains,
    evaluated,
    instance,
    integers,
    is_infinite,
    substitute,
    subterms,
)


def is_event(condition: sp.Basic, context: Context) -> bool:
    condition = condition.body if isinstance(condition, Each) else condition
    return not isinstance(condition, sp.Expr) or condition in context.model.events


def observed(condition: Any, model: Model) -> tuple[Any, Any] | None:
    """The variable that a condition fixes and the value it gives it, or None for any other event."""
    if isinstance(condition, Each):
        pair = observed(condition.body, model)
        return pair and (condition.with_body(pair[0]), condition.with_body(pair[1]))
    if not isinstance(condition, sp.Eq):
        return (condition, condition) if isinstance(condition, sp.Expr) else None
    variable, value = condition.args
    return None if model.is_random(value) and not isinstance(value, Each | Column) else (variable, value)


def as_condition(variable: sp.Basic, value: sp.Basic) -> sp.Basic:
    return variable if variable == value else sp.Eq(variable, value, evaluate=False)


def assignments(variable: Any, value: Any) -> dict[sp.Basic, sp.Basic]:
    """The substitution that gives a variable, a vector or a list of them a value."""
    if isinstance(variable, Column | Each) and isinstance(entry := variable.body, Entry):
        index = variable.variable
        if entry.indices == (index,) and (isinstance(value, Each) or value.is_Matrix):
            member = (
                instance(value, index)
                if isinstance(value, Each)
                else component(value, index - variable.lower + 1)
            )
            return {entry.family: Formula(member, index)}
    if isinstance(variable, sp.MatrixBase):
        return {each: component(value, at) for at, each in enumerate(variable, 1)}
    return {variable: value}


def with_observed(term: sp.Basic, given: Iterable[sp.Basic], context: Context) -> Any:
    """`term` with the values that the conditions state put in."""
    term = context.model.unfold(term)
    pairs = filter(None, (observed(each, context.model) for each in given))
    values: dict[sp.Basic, sp.Basic] = {}
    for variable, value in (pair for pair in pairs if pair[0] != pair[1]):
        for old, new in assignments(variable, value).items():
            if isinstance(old, Family) and not _lists_every(variable, term, context):
                listed = (x for x in subterms(term) if isinstance(x, Entry) and _lists(variable, x, context))
                values |= {x: substitute(x, {old: new}) for x in listed}
            else:
                values[old] = new
    return substitute(term, values) if values and not contains(term, Conditional) else term


def _lists_every(listed: Any, term: Any, context: Context) -> bool:
    """Whether a term has no member of a family but those listed: X_1, ..., X_n says nothing of X_{n+1}."""
    if listed.body.family not in term.free_symbols:
        return True
    if isinstance(term, Entry) and term.family == listed.body.family:
        return _lists(listed, term, context)
    if not set(getattr(term, "bound", ())).isdisjoint(listed.free_symbols):
        return False
    return all(_lists_every(listed, part, context.inside(term, at)) for at, part in enumerate(children(term)))


def unknowns(term: sp.Basic, given: Iterable[sp.Basic], context: Context) -> list[sp.Basic]:
    """The random variables in `term` that the conditions leave open. A sum's entries come as an `Each`."""
    model = context.model
    if model.recurrences and model.random and model.later_members(model.unfold(sp.Tuple(term, *given))):
        raise NoForm("what a member of a recurrence depends on is seen only once it is unrolled")
    known = [model.unfold(each) for each in given if isinstance(each, sp.Expr) and each not in model.events]
    known += [part for each in known if isinstance(each, sp.MatrixBase) for part in each]

    def visit(part: Any, here: Context) -> list[sp.Basic]:
        if model.random.isdisjoint(part.free_symbols) or any(_lists(each, part, here) for each in known):
            return []
        if part in model.random:
            return [part]
        if isinstance(part, Entry) and part.family in model.random:
            return [part, *(inner for index in part.indices for inner in visit(index, here))]
        if isinstance(part, Conditional):  # an average is random only through the values that it is given
            values = [_value_in(each) for each in part.given]
            values += part.values if isinstance(part, Density) else ()
            return [inner for each in values if isinstance(each, sp.Expr) for inner in visit(each, here)]
        found = [
            inner for at, each in enumerate(children(part)) for inner in visit(each, here.inside(part, at))
        ]
        if isinstance(part, OverIndex):
            return [
                Each(each, *part.args[1:]) if part.variable in each.free_symbols else each for each in found
            ]
        return found

    return list(dict.fromkeys(visit(model.unfold(term), context)))


def _value_in(condition: sp.Basic) -> sp.Basic:
    if isinstance(condition, Each):
        return condition.with_body(_value_in(condition.body))
    return condition.rhs if isinstance(condition, sp.Eq) else condition


def _lists(listed: Any, part: Any, context: Context) -> bool:
    if listed == part:
        return True
    if isinstance(listed, Each | Column) and isinstance(part, Entry) and isinstance(listed.body, Entry):
        if listed.body.family != part.family or listed.body.indices != (listed.variable,):
            return False
        return all(map(context.holds, integers(listed.lower, listed.upper).conditions(part.indices[0])))
    return False


def span(variable: Any) -> tuple[sp.Expr, sp.Expr] | None:
    """The first and last index of an entry, or of a list of entries, of a family with one index."""
    if isinstance(variable, Entry) and len(variable.indices) == 1:
        return variable.indices[0], variable.indices[0]
    if isinstance(variable, Each) and isinstance(variable.body, Entry):
        return (variable.lower, variable.upper) if variable.body.indices == (variable.variable,) else None
    return None


def _names(variable: sp.Basic, model: Model) -> set[sp.Basic]:
    return variable.free_symbols & model.random


def overlap(first: sp.Basic, second: sp.Basic, context: Context) -> bool:
    """Whether two variables may come from one and the same draw."""
    model = context.model
    owners = [
        {draw for draw in model.draws if not draw.names.isdisjoint(_names(each, model))}
        for each in (first, second)
    ]
    if owners[0].isdisjoint(owners[1]) and _names(first, model).isdisjoint(_names(second, model)):
        return False
    a, b = span(first), span(second)
    if a is None or b is None or not all(isinstance(draw.variable, Entry) for draw in owners[0] | owners[1]):
        return True
    if a[0] == a[1] and b[0] == b[1] and 0 not in context.sign(a[0] - b[0]):
        return False
    return not (context.sign(b[0] - a[1]) == {1} or context.sign(a[0] - b[1]) == {1})


def draws_of(variable: Any, context: Context) -> list[Draw]:
    """The draws that a variable may come from. The members of a family can have several."""
    draws = [each for each in context.model.draws if not each.names.isdisjoint(variable.free_symbols)]
    if exact := [each for each in draws if each.variable == variable and not each.ranges]:
        return exact
    if isinstance(variable, Entry):
        draws = [each for each in draws if variable.family in each.names]
        return [each for each in draws if overlap(variable, each.whole, context)]
    return draws


def own_draw(variable: Any, context: Context) -> Draw | None:
    """The one draw that a variable comes from. An index must not be known to run past that draw's range."""
    draws = draws_of(variable, context)
    if len(draws) == 1 and draws[0].ranges and span(variable) and isinstance(variable, Entry):
        if all(map(context.holds, draws[0].conditions_at(variable))):
            return draws[0]
        bounds = (each for each in context.facts if isinstance(each, sp.Le | sp.Ge))
        for end in (each.rhs for each in bounds if each.lhs == variable.indices[0]):
            if not overlap(variable.family[end], draws[0].whole, context):
                return None
    return draws[0] if len(draws) == 1 else None


def parents(variable: Any, given: Iterable[sp.Basic], context: Context) -> list[sp.Basic]:
    """The open random variables that the law of a variable, or of a list of them, mentions."""
    if isinstance(variable, Each):
        found = parents(variable.body, given, context.inside(variable, 0))
        return [
            variable.with_body(each) if variable.variable in each.free_symbols else each for each in found
        ]
    laws = [draw.law_at(variable) for draw in draws_of(variable, context)]
    return unknowns(with_observed(sp.Tuple(*laws), given, context), given, context)


def roots(
    variables: Iterable[sp.Basic], given: Iterable[sp.Basic], context: Context
) -> list[sp.Basic] | None:
    """The variables with all their open ancestors, or None if the line of descent has no end."""
    found = list(variables)
    for variable in found:
        found += [each for each in parents(variable, given, context) if each not in found]
        if len(found) > 64:
            return None
    return found


def is_informed(variables: Iterable[sp.Basic], given: Iterable[sp.Basic], context: Context) -> bool:
    """Whether a condition bears on any of the variables, or on something that descends from one.

    A variable with no law may bear on any draw but those that descend from it.
    """
    model, mentioned = (
        context.model,
        [each for condition in given for each in unknowns(condition, (), context)],
    )
    if (line := roots(mentioned, (), context)) is None:
        return True
    if lawless := sp.Tuple(*line).free_symbols.intersection(model.arbitrary):
        for variable in variables:
            laws = sp.Tuple(*(draw.law for draw in ancestry(variable, model)))
            if laws and not lawless <= model.unfold(laws).free_symbols:
                return True
    return any(overlap(a, b, context) for a, b in product(variables, line))


def are_independent(first: sp.Basic, second: sp.Basic, given: Any, context: Context) -> bool:
    """Whether two terms are independent given the conditions."""
    model = context.model
    groups = [unknowns(each, given, context) for each in (first, second)]
    if not all(groups):
        return True
    stated = (
        fact for fact in context.facts if isinstance(fact, Independent) and set(fact.args[2]) == set(given)
    )
    for fact in stated:
        if any(
            set(a) <= set(fact.args[0]) and set(b) <= set(fact.args[1]) for a, b in (groups, groups[::-1])
        ):
            return True
    lines = [roots(group, given, context) for group in groups]
    if lines[0] is None or lines[1] is None:
        return False
    everything = lines[0] + lines[1]
    if any(not each.free_symbols.isdisjoint(model.arbitrary) for each in everything):
        return False
    return not is_informed(everything, given, context) and not any(
        overlap(a, b, context) for a, b in product(lines[0], lines[1])
    )


def are_independent_across(binder: Any, given: Any, context: Context) -> bool:
    """Whether the values of a binder's body at different indices are mutually independent."""
    inside = context.inside(binder, 0)
    line = roots(unknowns(binder.body, given, inside), given, inside)
    if line is None or is_informed(line, given, inside):
        return False
    draws = [context.model.draw_of(each) for each in line]
    has_own_draw = all(draw is not None and isinstance(draw.variable, Entry) for draw in draws)
    return has_own_draw and all(
        isinstance(each, Entry) and each.indices == (binder.variable,) for each in line
    )


def stated_law(variable: sp.Basic, given: Any, context: Context) -> Any:
    """The law that the model states, if the conditions fix its parents and say nothing more about it."""
    model = context.model
    if (
        draw := own_draw(variable if isinstance(variable, Entry) else model.unfold(variable), context)
    ) is None:
        return None
    if not (isinstance(variable, Entry) if draw.ranges else context.equal(draw.variable, variable)):
        return None
    if parents(variable, given, context) or is_informed([variable], given, context):
        return None
    law = evaluated(draw.law_at(variable))
    return with_observed(law, given, context) if model.is_random(law) else law


def continuous_law(variable: sp.Basic, given: Any, context: Context) -> Any:
    """The stated law of a scalar, if it has a density."""
    law = stated_law(variable, given, context)
    return law if law and not law.support.integer and not law.support.rank else None


def is_discrete(variable: sp.Basic, context: Context) -> bool:
    """Whether `variable` is a whole number, or is made of draws that all are."""
    model = context.model
    if isinstance(variable := model.unfold(variable), sp.floor | sp.ceiling):
        return True
    kinds = {draw.law.support.integer for draw in model.draws if draw.names & variable.free_symbols}
    return kinds == {True} and variable.free_symbols.isdisjoint(model.arbitrary)


def is_counted(variable: sp.Basic, context: Context) -> bool:
    """Whether the values of a variable can be counted, by its law or by the facts."""
    return is_discrete(variable, context) or context.inside(Expect(variable), 0).holds(Whole(variable))


def has_known_range(binder: Any, given: Any, context: Context) -> bool:
    """Whether a sum or product has a known, finite range, so that its index can pass out of a mean."""
    is_finite = not any(is_infinite(end) or unknowns(end, given, context) for end in binder.outer)
    return is_finite and not context.conceals(binder) and binder.variable not in given.free_symbols


def is_drawn(term: sp.Basic, model: Model) -> bool:
    """Whether every random variable behind `term` has a stated law."""
    if not model.arbitrary:
        return True
    behind = model.unfold(sp.Tuple(term, *(draw.law for draw in ancestry(term, model))))
    return {*subterms(behind), *behind.free_symbols}.isdisjoint(model.arbitrary)
