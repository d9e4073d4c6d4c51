"""Normal forms of finite sums and products: expand, pull out the constants, and keep the rest as atoms."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import sympy as sp

from derivations.algebra import functions
from derivations.algebra.forms import (
    ONE,
    UNIT,
    Form,
    Indicator,
    Logarithm,
    Monomial,
    NoForm,
    as_form,
    base_expr,
    exponent_expr,
    from_base,
    from_powers,
    product,
    total,
)
from derivations.algebra.signs import NONNEGATIVE
from derivations.terms import (
    Binder,
    Conditional,
    Entry,
    ProductOver,
    SumOver,
    contains,
    instance,
    integers,
    is_matrix,
    rename,
    substitute,
    subterms,
    symbol,
)

if TYPE_CHECKING:
    from derivations.algebra.context import Context

LONGEST_WRITTEN_OUT = 64


def opened(binder: Any, context: Context) -> Any:
    """The binder with a working variable that nothing else in scope uses."""
    level = context.depth
    while binder.has(working := symbol(f"_open{level}")) or working in context.variables:
        level += 1
    return binder.func(substitute(binder.body, {binder.variable: working}), working, *binder.outer)


def closed(binder: Any) -> Any:
    """The binder with its variable named after the number of binders inside, so equal sums look alike."""
    inner = [each.variable for each in subterms(binder.body) if isinstance(each, Binder)]
    level = 1
    while (name := symbol(f"_{level}")) in inner or name in binder.body.free_symbols:
        level += 1
    return binder.func(rename(binder.body, {binder.variable: name}), name, *binder.outer)


def separated(form: Form, *variables: sp.Basic) -> list[tuple[Form, Form]]:
    """Pairs (constant, varying) whose products add up to `form`. No two varying parts are alike."""

    def varies(expr: sp.Basic) -> bool:
        return not expr.free_symbols.isdisjoint(variables)

    moving = {factor: power for factor, power in form.below.items() if varies(factor.expr)}
    fixed = {factor: power for factor, power in form.below.items() if factor not in moving}
    groups: dict[Monomial, list[Form]] = {}
    for monomial, c in form.terms.items():
        constant, varying = {}, {}
        for base, power in monomial:
            if varies(base_expr(base)):
                varying[base] = power
            elif varies(exponent_expr(power)):
                parts = separated(power, *variables)
                varying[base] = total(a * b for a, b in parts if b != ONE).exponent
                constant[base] = total(a for a, b in parts if b == ONE).exponent
            else:
                constant[base] = power
        groups.setdefault(frozenset(varying.items()), []).append(from_powers(constant) * c)
    return [
        (total(constants) * Form({UNIT: 1}, fixed), Form({monomial: 1}, moving))
        for monomial, constants in groups.items()
    ]


def _written_out(term: Any, context: Context) -> list[Form] | None:
    span = (context.form(term.upper) - context.form(term.lower)).exponent
    if not isinstance(span, int) or span >= LONGEST_WRITTEN_OUT:
        return None
    return [context.form(instance(term, term.lower + step)) for step in range(span + 1)]


def summed(term: Any, context: Context, may_swap: bool = True) -> Form:
    if (terms := _written_out(term, context)) is not None:
        return total(terms)
    term = opened(term, context)
    with suppress(NoForm):
        if (corrected := _with_exception(term, context)) is not None:
            return corrected
    parts = separated(context.inside(term, 0).form(term.body), term.variable)
    return total(c * _of_monomial(term.with_body(each.expr), each, context, may_swap) for c, each in parts)


def _of_monomial(term: Any, body: Form, context: Context, may_swap: bool) -> Form:
    index, lower, upper = term.variable, context.form(term.lower), context.form(term.upper)
    powers = dict(next(iter(body.terms)))
    is_proper = context.holds(sp.Ge(upper.expr + 1, lower.expr, evaluate=False))
    degree = powers.get(index, 0)
    if is_proper and not body.below and powers.keys() <= {index} and isinstance(degree, int) and degree >= 0:
        primitive = sp.bernoulli(degree + 1, index) / (degree + 1)  # Faulhaber's formula
        ends = [context.form(substitute(primitive, {index: end.expr})) for end in (upper + 1, lower)]
        return ends[0] - ends[1]
    if (
        any(isinstance(base, Indicator) for base in powers)
        and (exact := _with_exception(term, context)) is not None
    ):
        return exact
    if is_proper and (moved := _at_standard_ends(term, body, lower, upper, context)) is not None:
        return moved
    atom = closed(term.func(term.body, index, lower.expr, upper.expr))
    if is_proper:
        _add_up_bounds(term, body, context.atom(atom), upper - lower + 1, context)
    inner = [each for each, power in powers.items() if isinstance(each, SumOver) and power == 1]
    swaps = [_swapped(term, each, context) for each in inner if may_swap]
    return min([context.atom(atom), *filter(None, swaps)], key=_plainness)


def _plainness(form: Form) -> tuple[int, Any]:
    return sum(isinstance(each, SumOver) for each in subterms(form.expr)), form.expr.sort_key()


def _add_up_bounds(term: Any, body: Form, atom: Form, count: Form, context: Context) -> None:
    """A bound on each term, such as x_i >= 1, bounds their sum."""
    for bound in list(context.inside(term, 0).signs.bounds):
        parts = {each: c for c, each in separated(bound, term.variable)}
        if parts.keys() == {ONE, body}:
            context.signs.add(parts[body] * atom + parts[ONE] * count, NONNEGATIVE)
    entries = [from_base(x) for x, power in next(iter(body.terms)) if isinstance(x, Entry) and power == 1]
    for entry in entries if len(entries) == len(next(iter(body.terms))) == 2 and not body.below else ():
        inside, weight = context.inside(term, 0), body / entry  # and so does x_i <= 1 a sum of w_i x_i
        for bound in list(inside.signs.bounds) if inside.signs.of_form(weight) <= NONNEGATIVE else ():
            parts = {each: c for c, each in separated(bound, term.variable)}
            if parts.keys() == {ONE, entry}:
                weights = context.form(term.with_body(weight.expr))
                context.signs.add(parts[entry] * atom + parts[ONE] * weights, NONNEGATIVE)


def _with_exception(term: Any, context: Context) -> Form | None:
    """A sum whose body singles out one index: the sum of the usual case, corrected at that index."""
    index = from_base(term.variable)
    for test in subterms(term.body):
        if not isinstance(test, sp.Eq | sp.Ne | sp.KroneckerDelta) or any(map(is_matrix, test.args)):
            continue
        if context.model.is_random(test) and contains(term.body, Conditional):
            continue  # in P(X = k), X is no one index
        gap = context.form(test.args[0] - test.args[1])
        for point in (each.expr for each in (index - gap, index + gap)):
            is_free = term.variable not in point.free_symbols and point.free_symbols <= term.body.free_symbols
            if is_free and all(map(context.holds, integers(term.lower, term.upper).conditions(point))):
                otherwise = 0 if isinstance(test, sp.KroneckerDelta) else isinstance(test, sp.Ne)
                usual = term.with_body(substitute(term.body, {test: otherwise}))
                if usual != term:
                    correction = context.form(instance(term, point)) - context.form(instance(usual, point))
                    return context.form(usual) + correction
    return None


def _at_standard_ends(term: Any, body: Form, lower: Form, upper: Form, context: Context) -> Form | None:
    """Move one end a step towards the range 1..N, where every sum of the same terms is kept."""
    # A term outside the range may be undefined, unless it is a product of entries.
    extends = not body.below and all(
        isinstance(base, Entry) and isinstance(power, int) and power > 0
        for base, power in next(iter(body.terms))
    )
    first, past = lower.exponent, upper.offset if upper.number is None else 0
    if isinstance(first, int) and 0 < abs(first - 1) <= 3:
        shrinks, ends, edge = first < 1, (lower + (1 if first < 1 else -1), upper), lower - int(first > 1)
    elif isinstance(past, int) and 0 < abs(past) <= 3:
        shrinks, ends, edge = past > 0, (lower, upper + (-1 if past > 0 else 1)), upper + int(past < 0)
    else:
        return None
    if isinstance(logarithm := term.body, sp.log) and not shrinks:  # as in a product of positive members
        inner = substitute(logarithm.args[0], {term.variable: edge.expr})
        extends = _is_affine_in_entry(inner) and context.sign(inner) == {1}
    if not (context.holds(sp.Ge(upper.expr, lower.expr, evaluate=False)) if shrinks else extends):
        return None
    rest = context.form(term.func(term.body, term.variable, ends[0].expr, ends[1].expr))
    return rest + context.form(instance(term, edge.expr)) * (1 if shrinks else -1)


def _is_affine_in_entry(term: sp.Expr) -> bool:
    return isinstance(term.as_coeff_Add()[1].as_coeff_Mul()[1], Entry)


def _swapped(term: Any, inner: Any, context: Context) -> Form | None:
    if any(term.variable in end.free_symbols or end.has(sp.oo, -sp.oo) for end in inner.outer):
        return None
    index = symbol(f"{term.variable.name}'")
    body = substitute(term.body, {inner: 1}) * instance(inner, index)
    if term.body.count(inner) != 1:
        return None
    return summed(inner.func(term.with_body(body), index, *inner.outer), context, may_swap=False)


def multiplied(term: Any, context: Context) -> Form:
    """A product of nonnegative factors is the exponential of a sum."""
    if (factors := _written_out(term, context)) is not None:
        return product(factors)
    term = opened(term, context)
    inside = context.inside(term, 0)
    powers, rest = functions.positive_powers(inside.form(term.body), inside)
    for mask in [base for base in powers if isinstance(base, Indicator)]:  # its zero has no logarithm
        rest *= from_powers({mask: powers.pop(mask)})
    logs = total((ONE if base is sp.E else from_base(Logarithm(base))) * n for base, n in powers.items())
    result = functions.exponential(context.form(SumOver(logs.expr, *term.args[1:])), context)
    scale, unknown = rest.factored()
    for base, power in [*unknown.items(), *([(as_form(scale), 1)] if scale != 1 else [])]:
        factor = base_expr(base)
        if term.variable not in factor.free_symbols:
            count = context.form(SumOver(exponent_expr(power), *term.args[1:]))
            result *= functions.power(context.form(factor), count, context)
        else:
            whole = power if isinstance(power, int) else 1
            body = factor if isinstance(power, int) else factor ** exponent_expr(power)
            ends = map(context.normal, term.outer)
            result *= context.atom(closed(ProductOver(body, term.variable, *ends))) ** whole
    return result
