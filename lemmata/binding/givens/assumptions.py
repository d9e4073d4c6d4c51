"""What the notation takes for granted: that sizes and indices are whole."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations import terms as t
from derivations.laws import Law
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions import variables
from lemmata.binding.notes import Convention
from lemmata.binding.scope import Scope


def unfolded(model: t.Model, term: Any) -> Any:
    """As `Model.unfold`, but with no arithmetic done, which could take for ever."""
    if (meaning := model.meaning(term)) is not None:
        return unfolded(model, meaning)
    parts = t.children(term) if model.definitions else ()
    changed = [unfolded(model, part) for part in parts]
    is_same = all(new is old for new, old in zip(changed, parts, strict=True))
    return term if is_same else t.with_children(term, changed, evaluate=False)


def whole_numbers(scope: Scope, terms: Sequence[Any]) -> list[Any]:
    """That bounds and dimensions are positive integers, and that a free index lies in its range."""
    model = scope.model
    facts: list[Any] = []
    terms = [*terms, *(unfolded(model, each) for each in terms)]
    general = [each.value for each in model.definitions] + [each.law for each in model.draws]
    general += [each.whole for each in model.draws] + list(model.facts)
    for term in dict.fromkeys((*terms, *general)):
        is_asked = term in terms
        free = {each for each in term.free_symbols if isinstance(each, sp.Symbol)} - model.random
        free = {each for each in free if model.meaning(each) is None}
        for each in t.subterms(term):
            facts += _about_sizes(scope, each, free) + _about_counts(scope, each, free)
            if isinstance(each, t.Entry | MatrixElement | t.OrderStatistic) and is_asked:
                facts += _about_indices(scope, each, free)
    return facts


def law_domains(scope: Scope, terms: Sequence[Any]) -> list[Any]:
    """That the parameters of a law named in a density or a divergence lie in their domains."""
    facts = []
    for term in terms:
        free = term.free_symbols - scope.model.random
        if t.contains(term, sp.Piecewise, t.Deriv, t.LimitOf, t.At):
            continue  # the law may be needed for only some values, or for other values than these
        users = (
            each for each in t.subterms(term) if isinstance(each, t.DensityOf | t.Divergence | t.CrossEntropy)
        )
        for law in (part for each in users for part in each.args if isinstance(part, Law)):
            bare = [
                each for each in law.args if isinstance(each, sp.Symbol | sp.MatrixSymbol) and each in free
            ]
            facts += [each for each in law.conditions() if each.args[0] in bare and each.free_symbols <= free]
    return facts


def _about_sizes(scope: Scope, term: Any, free: set[Any]) -> list[Any]:
    sizes: set[Any] = set()
    wholes: set[Any] = set()
    if isinstance(term, t.OverIndex):
        sizes, wholes = term.upper.free_symbols & free, term.lower.free_symbols & free
        if t.contains(term.upper, sp.floor, sp.ceiling):
            sizes = set()
    elif isinstance(
        term, sp.MatrixSymbol | sp.Identity | sp.ZeroMatrix | sp.OneMatrix | t.Entry
    ) and t.is_matrix(term):
        sizes = sp.Tuple(*term.shape).free_symbols - scope.model.random
    elif isinstance(term, sp.MatPow) and term.exp.is_Symbol:
        wholes = {term.exp} & free
    elif isinstance(term, sp.KroneckerDelta):
        wholes = term.free_symbols & free
    else:
        return []
    facts = [t.Whole(each) for each in sorted(wholes, key=str)]
    if isinstance(term, t.OverIndex) and not t.contains(term.upper, sp.floor, sp.ceiling):
        for size in (
            x for x in t.subterms(term.upper) if isinstance(x, t.Entry) and not scope.model.is_random(x)
        ):
            indices = sp.Tuple(*size.indices).free_symbols
            facts += [t.Every(each, *indices) if indices else each for each in t.SIZES.conditions(size)]
    for size in sorted(sizes, key=str):
        is_from_zero = sp.Ge(size, 0, evaluate=False) in scope.facts and t.Whole(size) in scope.facts
        facts += [] if is_from_zero or scope.model.meaning(size) is not None else t.SIZES.conditions(size)
    return facts


def _about_counts(scope: Scope, term: Any, free: set[Any]) -> list[Any]:
    """In P(X = k), a k of which nothing is said is one of the values that X can take."""
    if not isinstance(term, t.Conditional):
        return []
    pairs = [each.args for each in (term.body, *term.given) if isinstance(each, sp.Eq)]
    if isinstance(term, t.Density) and len(term.values) == 1:
        pairs.append((term.variables[0], term.values[0]))
    held = [each.args for each in term.given]
    facts = [fact for pair in pairs for fact in _about_value(scope, pair[0], pair[1], free, pair in held)]
    runs = [
        each.body.args for each in term.given if isinstance(each, t.Each) and isinstance(each.body, sp.Eq)
    ]
    if isinstance(term, t.Density):
        pairs = list(zip(term.variables, term.values, strict=True))
        runs += [(x.body, value.body) for x, value in pairs if isinstance(x, t.Each) and x != value]
    return facts + [fact for run in runs for fact in _about_sample(scope, run[0], run[1])]


def _about_sample(scope: Scope, member: Any, value: Any) -> list[Any]:
    """Beside X_i = x_i, an x_i of which nothing is said is a value that X_i can take."""
    draw = scope.model.draw_of(member)
    if (
        draw is None
        or not isinstance(value, t.Entry)
        or not isinstance(member, t.Entry)
        or a.key_of_term(value) in scope.symbols.in_givens
    ):
        return []
    scope.notes.append(Convention(f"{value.family.name} holds values that {member.family.name} can take"))
    held = (each for each in draw.law_at(member).support.conditions(value) if not scope.model.is_random(each))
    return [t.Every(each, *sp.Tuple(*value.indices).free_symbols) for each in held]


def _about_value(scope: Scope, variable: Any, value: Any, free: set[Any], is_held: bool) -> list[Any]:
    """A density may be asked for off its support, but nothing can be given a value that it cannot take."""
    draw = next((each for each in scope.draws if each.variable == variable), None)
    if (
        draw is None
        or value not in free
        or value.name in scope.symbols.in_givens
        or not (is_held or draw.law.support.integer)
    ):
        return []
    scope.notes.append(Convention(f"{value} is a value that {variable} can take"))
    return [each for each in draw.law.support.conditions(value) if not scope.model.is_random(each)]


def _about_indices(scope: Scope, term: Any, free: set[Any]) -> list[Any]:
    if isinstance(term, t.OrderStatistic):
        places = [(term.rank, sp.S.One, term.sample.upper - term.sample.lower + 1)]
    elif isinstance(term, MatrixElement):
        places = [(each + 1, sp.S.One, n) for each, n in zip(term.args[1:], term.parent.shape, strict=True)]
    else:
        places = [(each, *_ends(scope, term, at)) for at, each in enumerate(term.indices)]
    facts = []
    for index, lower, upper in places:
        is_parameter = isinstance(term, t.Entry) and term.family.name in scope.symbols.parametrised
        if not index.free_symbols <= free or is_parameter:
            continue
        facts += [t.Whole(each) for each in sorted(index.free_symbols, key=str)]
        for smaller, larger in ((lower, index), (index, upper)):
            gap = sp.S(larger - smaller)
            if gap.free_symbols and gap.free_symbols <= free | upper.free_symbols and not gap.has(sp.oo):
                facts.append(
                    sp.Le(smaller, larger, evaluate=False)
                    if smaller.free_symbols
                    else sp.Ge(larger, smaller, evaluate=False)
                )
    return facts


def _ends(scope: Scope, entry: t.Entry, position: int) -> tuple[Any, Any]:
    draw = next((each for each in scope.draws if each.ranges and entry.family in each.names), None)
    if draw and position < len(draw.ranges):
        ends = {index: (lower, upper) for index, lower, upper in draw.ranges}
        lower, upper = ends.get(draw.variable.indices[position], (sp.S.One, sp.oo))
        return (sp.S.Zero if entry.family.name in scope.symbols.from_zero and lower == 1 else lower), upper
    if (entry.family.name, position) in scope.symbols.ranges:
        return variables.span(scope, entry.family.name, position)
    return sp.S.One, sp.oo
