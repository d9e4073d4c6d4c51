"""The classical inequalities. One that holds in both directions is a table, as in `jensen[">="]`."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.guard import require_defined
from derivations.kernel.rule import need, rule, rules
from derivations.kernel.totals import Nest
from derivations.terms import (
    SENSES,
    Domain,
    Each,
    Expect,
    Formula,
    MaxOver,
    MinOver,
    Order,
    Probability,
    ProductOver,
    SumOver,
    compared,
    indicator,
    instance,
    is_infinite,
    ordered,
    substitute,
)
from derivations.theories.dependence import has_known_range, unknowns
from derivations.theories.derivatives import derivative, is_smooth
from derivations.theories.limits import limit

_WEAK = (">=", "<=")


def union_of(event: sp.Basic) -> Each | None:
    """The events of which this says that at least one occurs."""
    if isinstance(event, Order):
        for side, kind in ((event.gts, MaxOver), (event.lts, MinOver)):
            if isinstance(side, kind) and side.variable not in event.free_symbols:
                return Each(event.func(*(x.body if x == side else x for x in event.args)), *side.args[1:])
    none = event.lhs if isinstance(event, sp.Eq) and event.rhs == 0 else None
    if isinstance(none, ProductOver) and isinstance(none.body, sp.Piecewise):
        misses = none.body.args[0].cond
        return Each(sp.Not(misses), *none.args[1:]) if none.body == indicator(misses) else None
    return None


@rule(
    "at least one must occur",
    r"P\Big(\bigcup_i A_i\Big) \le \sum_i P(A_i)",
    relation="<=",
    theorem="the union bound",
)
def union_bound(term: Probability, context: Context) -> sp.Expr:
    events = need(union_of(context.model.unfold(term.body)))
    total = SumOver(Probability(events.body, term.given), *events.args[1:])
    need(has_known_range(total, term.given, context))
    return total


def _rate(curve: sp.Expr, t: sp.Symbol, order: int, context: Context) -> sp.Expr:
    """A higher derivative, if all before it are smooth."""
    for _ in range(order):
        need(is_smooth(curve, t, context))
        curve = derivative(curve, t, context)
    return curve


@rules(
    SENSES,
    "by the sign of a derivative",
    r"f^{(n)}(t)\,(x - a)^n @ 0 \implies f(x) @ \sum_{k=0}^{n-1} \frac{f^{(k)}(a)}{k!} (x - a)^k",
    theorem="Taylor's theorem",
    method=True,
)
def taylor(
    relation: str,
    term: sp.Expr,
    context: Context,
    f: Formula,
    x: sp.Expr,
    a: sp.Expr,
    n: sp.Integer,
    ends: sp.Tuple,
) -> sp.Expr:
    """Order 2 gives a tangent line. `x` lies between the `ends`, one of which may be `a`."""
    need(n >= 1 and context.equal(term, instance(f, x)))
    t = context.fresh("t", f, x, a, ends)
    curve = instance(f, t)
    around = [each for each in Domain(*ends).conditions(t) if context.holds(substitute(each, {t: a}))]
    for side, end in zip((-1, 1), ends, strict=True):
        if end == a:
            context.require(compared(side * a, ">=", side * x))
            continue
        need(end != -side * sp.oo)
        before = [] if is_infinite(end) else [compared(side * t, "<", side * end)]
        context.require(*(substitute(each, {t: x}, evaluate=False) for each in before))
        stretch = context.assuming(*around, *before, compared(side * t, ">=", side * a))
        remainder = side**n * _rate(curve, t, n, stretch)
        need(stretch.assuming(compared(side * t, ">", side * a)).holds(compared(remainder, relation, 0)))
    if relation not in _WEAK:
        context.require(compared(x, "!=", a))
    result = sp.S.Zero
    for k in range(n):
        result += substitute(curve, {t: a}) * (x - a) ** k / sp.factorial(k)
        curve = derivative(curve, t, context)
    need(not result.has(sp.nan, sp.zoo))
    return result


@rules(
    (">=", ">"),
    "it falls all the way to its limit",
    r"0 @ f'(t) \text{ for } t \ge x \implies f(x) @ \lim_{t \to \infty} f(t)",
    theorem="the mean value theorem",
    method=True,
)
def towards_limit(relation: str, term: sp.Expr, context: Context, f: Formula, x: sp.Expr) -> sp.Expr:
    need(context.equal(term, instance(f, x)))
    t = context.fresh("t", f, x)
    beyond = context.assuming(compared(t, ">=", x))
    need(beyond.holds(compared(-_rate(instance(f, t), t, 1, beyond), relation, 0)))
    need(not is_infinite(last := limit(instance(f, t), t, sp.oo, 0, context)))
    return last


@rules(
    _WEAK,
    "Jensen's inequality",
    r"f'' @ 0 \implies \mathbb{E}[f(X)] @ f(\mathbb{E}[X])",
    theorem="Jensen's inequality",
    checks_witnesses=True,
)
def jensen(
    relation: str, term: sp.Expr, context: Context, f: Formula, x: sp.Expr, weight: sp.Expr, ends: sp.Tuple
) -> sp.Expr:
    """The body is `weight` times f(x). Where x reaches an end, f is defined and so continuous."""
    total, t = Nest(term, context), context.fresh("t", f, ends)
    bound, fixed = [x for layer in total.layers for x in getattr(layer, "bound", ())], sp.Tuple(f, ends)
    need(not total.inside.depends(fixed, *bound) and not unknowns(fixed, (), total.inside))
    need(total.inside.equal(total.body, weight * instance(f, x)))
    curve, between = instance(f, t), context.assuming(*Domain(*ends).conditions(t))
    is_corner = curve == SENSES[relation] * abs(t)
    need(is_corner or between.holds(compared(_rate(curve, t, 2, between), relation, 0)))
    total.inside.require(compared(weight, ">=", 0), ordered(ends[0], x), ordered(x, ends[1]))
    context.require(compared(mass := total.of(weight), ">", 0))
    require_defined(
        total.of(sp.Mul(weight, substitute(f.body, {f.variable: x}, evaluate=False), evaluate=False)), context
    )
    require_defined(ends, context)
    return mass * instance(f, total.of(weight * x) / mass)


@rule(
    "the Cauchy–Schwarz inequality",
    r"\mathbb{E}[XY]^2 \le \mathbb{E}[X^2]\,\mathbb{E}[Y^2]",
    relation="<=",
    theorem="the Cauchy–Schwarz inequality",
    checks_witnesses=True,  # they are in its result
)
def cauchy_schwarz(term: sp.Pow, context: Context, first: sp.Expr, second: sp.Expr) -> sp.Expr:
    total = Nest(term.base, context)
    need(term.exp == 2 and total.inside.equal(total.body**2, first * second))
    total.inside.require(compared(first, ">=", 0), compared(second, ">=", 0))
    return total.of(first) * total.of(second)


@rule(
    "Markov's inequality",
    r"g \ge 0,\ g \text{ rising} \implies P(X \ge a) \le \frac{\mathbb{E}[g(X)]}{g(a)}",
    relation="<=",
    theorem="Markov's inequality",
)
def markov_bound(term: Probability, context: Context, g: Formula, x: sp.Expr, a: sp.Expr) -> sp.Expr:
    need(not unknowns(sp.Tuple(g, a), (), context))
    inside, t = context.inside(term, 0), context.fresh("t", g, a)
    beyond = context.assuming(compared(t, ">=", a))
    need(beyond.holds(compared(_rate(instance(g, t), t, 1, beyond), ">=", 0)))
    need(inside.assuming(term.body).holds(compared(x, ">=", a)))
    inside.require(compared(instance(g, x), ">=", 0))
    context.require(compared(instance(g, a), ">", 0))
    return Expect(instance(g, x), term.given) / instance(g, a)


@rule(
    "Pinsker's inequality",
    r"\sum_k p_k \log \frac{p_k}{q_k} \ge \frac{1}{2} \Big(\sum_k |p_k - q_k|\Big)^2",
    relation=">=",
    theorem="Pinsker's inequality",
    checks_witnesses=True,  # they are in its result
)
def pinsker(term: sp.Expr, context: Context, p: sp.Expr, q: sp.Expr) -> sp.Expr:
    total = Nest(term, context)
    need(total.inside.equal(total.body, p * sp.log(p / q)))
    total.inside.require(compared(p, ">=", 0), compared(q, ">=", 0))
    context.require(compared(total.of(p), "=", 1), compared(total.of(q), "=", 1))
    return total.of(abs(p - q)) ** 2 / 2
