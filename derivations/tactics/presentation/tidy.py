"""Choosing the plainest of several equal spellings. A rule checks the choice."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from typing import Any
from weakref import WeakKeyDictionary

import sympy as sp
from sympy.functions.elementary.piecewise import ExprCondPair

from derivations.algebra import Context, Form, NoForm
from derivations.algebra.forms import from_powers
from derivations.tactics.presentation.matrices import matrix_spellings
from derivations.tactics.presentation.pretty import MOST_REGROUPED, Pretty, cost
from derivations.terms import (
    Binder,
    Conditional,
    Entry,
    NormalCdf,
    Optimum,
    OverIndex,
    SumOver,
    children,
    contains,
    is_matrix,
    substitute,
    subterms,
    symbol,
    with_children,
)

LARGEST_KEPT = 150  # above this cost, only the normal form is worth spelling
# One line of a derivation repeats most of the parts of the line before.
_SPELLED: WeakKeyDictionary[Context, dict[Any, Any]] = WeakKeyDictionary()


def speller(term: sp.Basic, context: Context) -> Pretty:
    """Spells with the index names that the model and the term already use."""
    indices = {upper: index for draw in context.model.draws for index, _, upper in draw.ranges}
    written = [
        term,
        *(draw.variable for draw in context.model.draws),
        *(draw.law for draw in context.model.draws),
    ]
    for each in (part for whole in written for part in subterms(whole) if isinstance(part, OverIndex)):
        if not each.variable.name.startswith("_"):
            indices.setdefault(each.upper, each.variable)
    return Pretty(context, indices)


def names_in(context: Context) -> list[sp.Basic]:
    """The defined names that stand for statistics, such as a sample mean."""
    plain = (each.name for each in context.model.definitions if not children(each.name))
    values = ((name, context.model.unfold(name)) for name in plain)
    return [
        name
        for name, value in values
        if contains(value, SumOver) and not contains(value, Conditional, Optimum)
    ]


def in_terms_of(term: sp.Expr, wholes: Iterable[sp.Expr], context: Context, spell: Callable[..., Any]) -> Any:
    """What `spell(term, context)` gives when each of the wholes is kept in one piece."""
    stand_ins = {symbol(f"~{number}"): whole for number, whole in enumerate(wholes)}
    facts = [sp.Eq(name, whole, evaluate=False) for name, whole in stand_ins.items()]
    inside = context.assuming(
        *facts, *(name >= 0 for name, whole in stand_ins.items() if -1 not in context.sign(whole))
    )
    return substitute(spell(term, inside, tuple(stand_ins)), stand_ins)


def tidy(term: Any, context: Context, without: Iterable[sp.Basic] = ()) -> Any:
    """The plainest spelling found. It uses the model's names, except those `without`."""
    names = [name for name in names_in(context) if name not in without]
    pretty = speller(term, context)
    return _tidy(_readable(term, pretty), context, names, pretty.indices)


def _readable(term: Any, pretty: Pretty) -> Any:
    term = pretty.renamed(term)
    parts = [_readable(part, pretty) for part in children(term)]
    return term if parts == list(children(term)) else with_children(term, parts)


def _tidy(term: Any, context: Context, names: list[sp.Basic], indices: dict[Any, Any]) -> Any:
    if not children(term) or isinstance(term, Entry | Conditional):
        return term
    spelled, key = _SPELLED.setdefault(context, {}), (term, tuple(names), tuple(indices.items()))
    if key not in spelled:
        spelled[key] = _plainest(term, context, names, indices)
    return spelled[key]


def _plainest(term: Any, context: Context, names: list[sp.Basic], indices: dict[Any, Any]) -> Any:
    parts, options = children(term), []
    if isinstance(term, sp.Piecewise):  # each branch is spelled under its own condition
        insides = (context if test.has(sp.Eq) else context.assuming(test) for _, test in term.args)
        values = (
            _tidy(value, here, names, indices) for (value, _), here in zip(term.args, insides, strict=True)
        )
        pairs = zip(values, (test for _, test in term.args), strict=True)
        options.append(with_children(term, [ExprCondPair(*each) for each in pairs]))
    elif cost(term) < LARGEST_KEPT or is_matrix(term) or not isinstance(term, sp.Expr):
        # A name stays out of a binder whose variable it depends on.
        usable = [
            name for name in names if not (isinstance(term, Binder) and context.depends(name, *term.bound))
        ]
        changed = [_tidy(part, context.inside(term, at), usable, indices) for at, part in enumerate(parts)]
        options.append(with_children(term, changed))
    if isinstance(term, sp.Expr) and not is_matrix(term):
        with suppress(NoForm):
            options += _spellings(options[0] if options else term, context, names, indices)
    elif is_matrix(term):
        options = matrix_spellings(options[0], Pretty(context, indices), names) + options
    return min([*options, term], key=cost)


def _spellings(
    term: sp.Expr, context: Context, names: list[sp.Basic], indices: dict[Any, Any]
) -> list[sp.Expr]:
    def spell(term: sp.Expr, here: Context, stand_ins: tuple[sp.Symbol, ...] = ()) -> sp.Expr:
        return Pretty(here, indices).term(term)

    form, names = context.form(term), [name for name in names if not is_matrix(name)]
    options = [spell(term, context)]
    options += [in_terms_of(term, [each], context, spell) for each in _neighbours(form)]
    sums = [each for each in subterms(form.expr) if isinstance(each, SumOver)]
    is_algebraic = not any(isinstance(n, Form) for each in form.terms for _, n in each)
    if not sums or not is_algebraic or len(form.terms) > MOST_REGROUPED or cost(options[0]) < 8 and not names:
        return options
    names = [name for name in names if not context.form(name).expr.atoms(SumOver).isdisjoint(sums)]
    written = [
        each
        for each in subterms(term)
        if isinstance(each, SumOver) and each.free_symbols <= term.free_symbols
    ]
    written = [each for each in dict.fromkeys(written) if len(context.form(each).terms) > 1]
    choices = [names, written, names + written]
    choices += [
        [*names, each] for each in _centred(sums, names, term, indices, context) if each not in written
    ]
    return options + [
        in_terms_of(term, wholes, context, spell) for wholes in dict.fromkeys(map(tuple, choices)) if wholes
    ]


def _neighbours(form: Form) -> list[sp.Expr]:
    """Φ(-z) for Φ(z), and ψ(z + 1) for ψ(z), which the normal form never chooses."""
    atoms = [each for each in form.expr.atoms(NormalCdf, sp.polygamma) if each.free_symbols]
    if len(atoms) != 1 or len(form.terms) < 2:
        return []
    *order, z = atoms[0].args
    return [atoms[0].func(*order, z + 1 if order else -z)]


def _centred(
    sums: list[Any], names: list[Any], term: sp.Expr, indices: Any, context: Context
) -> list[sp.Expr]:
    """Sums of squares about a mean or a parameter, which expanding has taken apart."""
    found = []
    for each in dict.fromkeys(sums):
        squares = (x for x in sp.Mul.make_args(each.body) if x.is_Pow and x.exp == 2)
        for entry in (x.base for x in squares if isinstance(x.base, Entry | sp.log)):
            weight = each.body / entry**2
            if (plain := each.with_body(weight * entry)) not in sums:
                continue
            index = context.fresh(indices.get(each.upper, "i"), *each.free_symbols, spare="j k")
            other = context.fresh("j", index, *each.free_symbols, spare="k l")
            mean = SumOver(substitute(entry, {each.variable: other}), other, *each.outer) / (
                each.upper - each.lower + 1
            )
            scalars = sorted((x for x in term.free_symbols - plain.free_symbols if x.is_Symbol), key=str)
            centres = [*(names or [mean]), *scalars[:3]]
            weight, entry = (substitute(x, {each.variable: index}) for x in (weight, entry))
            found += [SumOver(weight * (entry - centre) ** 2, index, *each.outer) for centre in centres]
    return found


def tidy_fact(fact: Any, context: Context) -> sp.Basic:
    """An inequality as one would state it: no needless factors, and the negative terms on the other side."""
    if not isinstance(fact, sp.Lt | sp.Le | sp.Gt | sp.Ge | sp.Ne) or any(map(is_matrix, fact.args)):
        return fact
    # Spelling teaches a context signs, and replay could not check a step that leant on them.
    spend, context = context.spend, Context(context.model, context.facts)
    context.spend = spend
    is_order = not isinstance(fact, sp.Ne)
    kind = (sp.Ge if "=" in fact.rel_op else sp.Gt) if is_order else sp.Ne
    written = fact.gts - fact.lts if is_order else fact.lhs - fact.rhs
    with suppress(NoForm):
        scale, powers = context.form(written).factored()
        gap = sp.sign(scale)
        for base, n in powers.items():
            signs = context.signs.of_base(base)
            gap *= (
                min(signs) ** (abs(n) if isinstance(n, int) else 1)
                if 0 not in signs and len(signs) == 1
                else from_powers({base: 1 if n in (-1, Fraction(1, 2)) else n}).expr
            )
        gap = sp.Mul(*(each for each in sp.Mul.make_args(tidy(gap, context)) if context.sign(each) != {1}))
        small = -sp.Add(*(each for each in sp.Add.make_args(gap) if each.could_extract_minus_sign()))
        neat = kind(gap + small, small, evaluate=False)
        neat = neat.reversed if neat.lhs.is_number else neat
        if neat.free_symbols and context.assuming(neat).holds(fact):
            return neat
    return fact
