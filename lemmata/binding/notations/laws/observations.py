"""A condition on a variable that has a law, such as k = 9 or X > 0, is something that was observed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.algebra import Context
from derivations.laws import Written
from derivations.typeset import plain
from lemmata.binding.expressions import conditions
from lemmata.binding.givens.assumptions import unfolded
from lemmata.binding.givens.randomness import name_of, values_in
from lemmata.binding.notation import finishes
from lemmata.binding.notes import Cause, Choice, Convention, doubt
from lemmata.binding.scope import Scope
from lemmata.syntax import customs
from lemmata.syntax.naming import twin, unmarked


@finishes
def conditioned_on_observations(scope: Scope, terms: list[Any]) -> list[Any]:
    """Every mean and probability is taken given it, unless the formula shows the variable's value itself.

    Beside E[theta | k] or p(k), the given k = 9 only says which value that is.
    """
    model = scope.model
    stated = [(fact, names) for fact in model.facts if (names := _observed_in(model, fact))]
    if not stated:
        return terms
    whole = [unfolded(model, each) for each in terms]
    if not any(t.contains(each, t.Conditional) for each in whole):
        return terms
    shown = {name for each in whole for name in _shown(each)}
    context = Context.of(replace(model, facts=tuple(x for x in model.facts if x not in dict(stated))))
    for fact, names in stated:
        if names <= shown or _is_sure(context, model, fact) or _couples(model, fact, names):
            continue
        if letters := _determined_by(model, fact):
            is_asked = any(each.free_symbols & letters for each in whole)
            scope.notes += [doubt(Cause.OBSERVATION, plain(fact))] * is_asked
            continue
        is_beside_the_point = isinstance(fact, sp.Eq) and not _asks_for_a_posterior(model, whole, names)
        if is_beside_the_point and not scope.chooses(
            Choice(plain(fact), "a condition", "a value that was seen")
        ):
            continue
        if (change := _by_rank(model, fact)) is None and (event := _event(model, fact)) is not None:
            change = partial(_given, event)
        written = plain(fact)
        if change is None:
            scope.notes.append(doubt(Cause.OBSERVATION, written))
            continue
        scope.facts = [each for each in scope.facts if each != fact]
        scope.notes.append(Convention(f"means and probabilities are taken given {written}"))
        terms = [_in_operators(model, each, change) for each in terms]
    return terms


@finishes
def doubt_values_that_nothing_uses(scope: Scope, terms: list[Any]) -> list[Any]:
    """Beside X | theta ~ ..., a given x = 2 that has no other use may be meant as what was seen of X."""
    model = scope.model
    uses = [*terms, *model.facts, *(x.value for x in model.definitions), *(x.law for x in model.draws)]
    for definition in (x for x in model.definitions if isinstance(x.name, sp.Symbol)):
        variable = twin(unmarked(definition.name.name).removesuffix("bar"))
        observed = {each for each in model.random if each.name == variable}
        if observed and not any(each.has(definition.name) for each in uses):
            whole = [unfolded(model, each) for each in terms]
            is_asked = any(t.contains(each, t.Conditional) for each in whole)
            if is_asked and _asks_for_a_posterior(model, whole, observed):
                stated = sp.Eq(definition.name, definition.value, evaluate=False)
                scope.notes.append(doubt(Cause.OBSERVATION, plain(stated)))
    return terms


def _observed_in(model: t.Model, fact: Any) -> set[Any]:
    """The variables with laws whose values a fact is about. A moment or a recurrence is about none."""
    subject = fact.subject if isinstance(fact, t.Every) else fact
    if not model.draws or isinstance(subject, sp.Eq) and name_of(subject.lhs) in model.recurrences:
        return set()
    whole = unfolded(model, fact)
    if t.contains(whole, t.Conditional) or _is_about_a_start(model, whole):
        return set()
    return set(values_in(whole)) & model.random


def _is_about_a_start(model: t.Model, fact: Any) -> bool:
    """Whether it is like X_0 = 2 for a chain whose laws begin at X_1, so that nothing was drawn."""
    members = fact.atoms(t.Entry)
    if not members or fact.free_symbols & model.random != {each.family for each in members}:
        return False
    draws = ((each, model.draw_of(each)) for each in members)
    return all(
        x and len(x.ranges) == 1 and (each.indices[0] - x.ranges[0][1]).is_negative for each, x in draws
    )


def _shown(term: Any) -> Iterator[Any]:
    """The variables that stand for their own values: outside every operator, in a density or after a bar."""
    yield from values_in(term)
    for operator in (each for each in t.subterms(term) if isinstance(each, t.Conditional)):
        held = [each.body if isinstance(each, t.Each) else each for each in operator.given]
        held = [each.lhs if isinstance(each, sp.Eq) else each for each in held]
        for each in (*held, *(operator.values if isinstance(operator, t.Density) else ())):
            yield from () if each.is_Relational else values_in(each)


def _is_sure(context: Context, model: t.Model, fact: Any) -> bool:
    """Whether the laws say as much, but for what has no probability."""
    subject = unfolded(model, fact.subject if isinstance(fact, t.Every) else fact)
    names = _observed_in(model, fact)
    draws = [each for each in model.draws if each.names & names]
    if isinstance(subject, sp.And):
        return all(_is_sure(context, model, each) for each in subject.args)
    if isinstance(subject, sp.Or) and all(
        isinstance(each.law, Written) and each.law.has(sp.Or) for each in draws
    ):
        return True  # it lists the values on which the law was written
    if not any(each.law.support.integer for each in draws):
        if isinstance(subject, sp.Ne):
            return True
        subject = subject.weak if isinstance(subject, sp.Lt | sp.Gt) else subject
    return context.holds(subject)


def _determined_by(model: t.Model, fact: Any) -> set[Any]:
    """The letters that an equation such as p + q = 1 makes functions of a random variable."""
    if not isinstance(fact, sp.Eq):
        return set()
    known = model.random.union(*(x.free_symbols for each in model.draws for x in (each.law, each.whole)))
    sides = [unfolded(model, each).free_symbols for each in fact.args]
    beside = (each for each in sides if each & model.random)
    capitals = {each for side in sides for each in side if each.name in customs.RANDOM | customs.STATISTIC}
    return capitals.union(*beside) - known


def _asks_for_a_posterior(model: t.Model, terms: Sequence[Any], observed: set[Any]) -> bool:
    """Whether it is the mean, the law or a probability of what the observed variables were drawn from."""
    parents = set().union(*(model.mentions(x.law) for x in model.draws if x.names & observed)) & model.random
    operators = [x for each in terms for x in t.subterms(each) if isinstance(x, t.Conditional)]
    return all(x.free_symbols & parents and not isinstance(x, t.Density) for x in operators)


def _couples(model: t.Model, fact: Any, names: set[Any]) -> bool:
    """Whether it is like X + Y = 0 for continuous X and Y, which ties them rather than observes them."""
    draws = [each for each in model.draws if each.names & names]
    return isinstance(fact, sp.Eq) and len(draws) > 1 and not any(x.law.support.integer for x in draws)


def _by_rank(model: t.Model, fact: Any) -> Callable[[Any], Any] | None:
    """Given X_1 <= ... <= X_n, the members of a sample are its order statistics."""
    if not isinstance(fact, t.Every) or not isinstance(order := fact.subject, sp.Le | sp.Lt):
        return None
    draw = model.draw_of(order.lhs) if isinstance(order.lhs, t.Entry) else None
    if draw is None or len(draw.ranges) != 1 or draw.law.support.integer or draw.law.has(draw.ranges[0][0]):
        return None
    family = order.lhs.family
    if order.rhs != family[order.lhs.indices[0] + 1]:
        return None

    def ranked(term: Any) -> Any:
        if isinstance(term, t.Entry) and term.family == family:
            return t.OrderStatistic(draw.whole, *term.indices)
        if isinstance(term, t.OrderStatistic) or not term.has(family):
            return term
        return t.with_children(term, list(map(ranked, t.children(term))), evaluate=False)

    return lambda operator: ranked(unfolded(model, operator))


def _event(model: t.Model, fact: Any) -> Any:
    if not isinstance(fact, t.Every):
        return None if isinstance(fact, t.Whole | t.PositiveDefinite | t.PositiveSemidefinite) else fact
    draws = [each for each in model.draws if each.ranges and each.names & fact.free_symbols]
    is_plain = (
        fact.subject.is_Relational and len(fact.indices) == len(draws) == 1 and len(draws[0].ranges) == 1
    )
    if not is_plain or any(x.indices != fact.indices for x in fact.subject.atoms(t.Entry)):
        return None
    run = t.Each(fact.subject, *fact.indices, *draws[0].ranges[0][1:])
    return run if isinstance(fact.subject, sp.Eq) else conditions.throughout(run)


def _given(event: Any, operator: Any) -> Any:
    return operator.func(*operator.args[:-1], sp.Tuple(*dict.fromkeys([*operator.given, event])))


def _in_operators(model: t.Model, term: Any, change: Callable[[Any], Any]) -> Any:
    """The term with each operator changed, those in the names that it uses too."""
    if (meaning := model.meaning(term)) is not None and t.contains(unfolded(model, meaning), t.Conditional):
        return _in_operators(model, meaning, change)
    parts = t.children(term)
    changed = [_in_operators(model, each, change) for each in parts]
    if any(new is not old for new, old in zip(changed, parts, strict=True)):
        term = t.with_children(term, changed, evaluate=False)
    return change(term) if isinstance(term, t.Conditional) else term
