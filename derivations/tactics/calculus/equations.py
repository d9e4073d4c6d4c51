"""Proposing roots of equations. Whoever uses one has a rule check it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp

from derivations.algebra import Context, Form, NoForm
from derivations.algebra.forms import ONE, ZERO, from_base
from derivations.algebra.sums import separated

_INVERSES = {
    sp.log: sp.exp,
    sp.exp: sp.log,
    sp.atan: sp.tan,
    sp.tan: sp.atan,
    sp.sin: sp.asin,
    sp.cos: sp.acos,
}


def roots_of(gap: sp.Expr, x: sp.Symbol, context: Context) -> list[sp.Expr]:
    """Values of x at which `gap` may be zero. Sums that do not hold x count as constants."""
    found: list[sp.Expr] = []
    with suppress(NoForm):
        found += _peeled(gap, sp.S.Zero, x, context)
    with suppress(NoForm):
        for base, power in context.form(gap).factored()[1].items():
            if (
                not isinstance(power, Form)
                and power > 0
                and context.depends((form := from_base(base)).expr, x)
            ):
                found += _of_factor(form, x, context)
    usable = (each for each in found if not each.has(sp.nan, sp.zoo, sp.I, sp.oo, -sp.oo))
    return list(dict.fromkeys(map(context.normal, usable)))


def _of_factor(form: Form, x: sp.Symbol, context: Context) -> Iterator[sp.Expr]:
    parts = {each: c for c, each in separated(form, x)}
    level = parts.pop(ONE, ZERO)
    if len(parts) == 1:
        ((shape, slope),) = parts.items()
        yield from _peeled(shape.expr, (-level / slope).expr, x, context)
    elif len(parts) == 2:
        for low, high in (tuple(parts), tuple(parts)[::-1]):
            a, b, c = parts[high].expr, parts[low].expr, level.expr
            if not level:
                yield from _peeled((high / low).expr, -b / a, x, context)
            elif low * low == high:
                for sense in (1, -1):
                    yield from _peeled(
                        low.expr, (-b + sense * sp.sqrt(b**2 - 4 * a * c)) / (2 * a), x, context
                    )
        logs = [each.expr for each in parts]
        if all(isinstance(each, sp.log) for each in logs) and not sum(parts.values()):
            first, second = (each.args[0] for each in logs)
            yield from roots_of(
                first - second * sp.exp((-level / next(iter(parts.values()))).expr), x, context
            )


def _peeled(term: sp.Expr, value: sp.Expr, x: sp.Symbol, context: Context) -> Iterator[sp.Expr]:
    """Solve `term = value` by undoing the outermost operation, if x stands in one place."""
    if term == x:
        yield value
        return
    moving = [each for each in term.args if x in each.free_symbols]
    if len(moving) != 1:
        if value != 0 and term.is_rational_function(x):
            yield from _of_factor(Form(context.form(term - value).terms), x, context)
        return
    (inner,), rest = moving, [each for each in term.args if x not in each.free_symbols]
    if term.is_Add:
        values = [value - sp.Add(*rest)]
    elif term.is_Mul:
        values = [value / sp.Mul(*rest)]
    elif term.is_Pow and inner is term.base:
        values = [sense * value ** (1 / term.exp) for sense in ((1, -1) if term.exp.is_even else (1,))]
    elif term.is_Pow:
        values = [sp.log(value) / sp.log(term.base)]
    elif isinstance(term, sp.Abs):
        values = [value, -value]
    else:
        values = [_INVERSES[term.func](value)] if term.func in _INVERSES else []
    for each in values:
        yield from _peeled(inner, each, x, context)
