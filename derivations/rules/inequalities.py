"""Inequalities. A rule that holds in both directions is a table by relation, as in `jensen[">="]`."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.derivation import Derivation
from derivations.kernel.guard import require_defined
from derivations.kernel.lemmas import conclusion, rewritten
from derivations.kernel.rule import need, rule, rules
from derivations.terms import (
    SENSES,
    Domain,
    Each,
    Expect,
    Formula,
    IntegralOver,
    MaxOver,
    MinOver,
    Order,
    Probability,
    ProductOver,
    SumOver,
    compared,
    indicator,
    instance,
    integers,
    is_infinite,
    is_matrix,
    ordered,
    substitute,
)
from derivations.theories.dependence import has_known_range, unknowns
from derivations.theories.derivatives import derivative, is_smooth
from derivations.theories.limits import limit

_WEAK = (">=", "<=")


def _shown(lemma: Derivation, context: Context) -> sp.Basic:
    """The inequality that a lemma shows."""
    need(lemma.relation in SENSES)
    return compared(lemma.start, lemma.relation, conclusion(lemma, lemma.start, context, lemma.relation))


class _Total:
    """A mean, or a nest of sums and integrals: something linear that keeps the order of its bodies."""

    def __init__(self, term: sp.Basic, context: Context) -> None:
        self.layers: list[sp.Expr] = []
        kinds: tuple[sp.Basic, ...] = (Expect, SumOver, IntegralOver)
        while isinstance(term, kinds) and not is_matrix(term) and not context.conceals(term):
            self.layers.append(term)
            if isinstance(term, IntegralOver):
                context.require(ordered(*term.outer))
            kinds = () if isinstance(term, Expect) else (SumOver, IntegralOver)
            term, context = term.body, context.inside(term, 0)
        need(self.layers)
        self.body, self.inside = term, context

    def of(self, body: sp.Expr) -> sp.Expr:
        for layer in reversed(self.layers):
            body = body if body == 1 and isinstance(layer, Expect) else layer.func(body, *layer.args[1:])
        return body

    def moves(self, term: sp.Basic) -> bool:
        """Whether `term` is not the same all through the total."""
        bound = [each for layer in self.layers for each in getattr(layer, "bound", ())]
        return self.inside.depends(term, *bound) or bool(unknowns(term, (), self.inside))


@rules(SENSES, "", r"a - b - c\,(u - v) @ 0,\ c \ge 0,\ u @ v \implies a @ b")
def from_bounds(
    relation: str, term: sp.Expr, context: Context, other: sp.Expr, weights: sp.Tuple, *lemmas: Derivation
) -> sp.Expr:
    """The gap is a sum of multiples of the lemmas' gaps, and a rest. A lemma of weight 0 is a given."""
    need(not is_matrix(term) and not is_matrix(other))
    rest, known, needed = SENSES[relation] * (term - other), context, ">" + relation[1:]
    for weight, lemma in zip(weights, lemmas, strict=True):
        fact = _shown(lemma, context)
        need(context.holds(compared(weight, ">=", 0)))
        rest -= weight * SENSES[lemma.relation] * (lemma.start - lemma.result)
        known = known if weight else known.assuming(fact)
        if lemma.relation not in _WEAK and context.sign(weight) == {1}:
            needed = ">="
    need(known.holds(compared(rest, needed, 0)))
    return other


@rules(_WEAK, "term by term", r"f @ g \implies \sum_k f(k) @ \sum_k g(k)")
def termwise_bound(relation: str, term: sp.Expr, context: Context, lemma: Derivation) -> sp.Expr:
    total = _Total(term, context)
    return total.of(rewritten(lemma, total.body, total.inside, relation))


@rules((*_WEAK, "="), "in each case", r"a @ b \text{ if } C, \text{ and also if not}")
def by_cases(
    relation: str, term: sp.Expr, context: Context, other: sp.Expr, conditions: sp.Tuple, *lemmas: Derivation
) -> sp.Expr:
    def holds(here: Context, rest: tuple[sp.Basic, ...]) -> bool:
        if not rest:
            return here.holds(compared(term, relation, other))
        cases = (case for case in (rest[0], sp.Not(rest[0])) if not here.holds(sp.Not(case)))
        return all(holds(here.assuming(case), rest[1:]) for case in cases)

    need(not is_matrix(term))
    need(holds(context.assuming(*(_shown(lemma, context) for lemma in lemmas)), conditions.args))
    return other


@rules(
    (">=", ">"), "a rising function keeps the order", r"g(a) - g(b) @ 0,\ g \text{ rising} \implies a - b @ 0"
)
def by_rising(
    relation: str, term: sp.Expr, context: Context, g: Formula, larger: sp.Expr, lemma: Derivation
) -> sp.Expr:
    """The function is a square, an exponential or a logarithm, and the term is `larger` less something."""
    t, smaller = g.variable, larger - term
    domains = {t**2: [(larger, ">=")], sp.exp(t): [], sp.log(t): [(larger, ">"), (smaller, ">")]}
    need(g.body in domains and context.equal(lemma.start, instance(g, larger) - instance(g, smaller)))
    context.require(*(compared(side, sign, 0) for side, sign in domains[g.body]))
    need(lemma.relation == relation and conclusion(lemma, lemma.start, context, relation) == 0)
    return sp.S.Zero


@rules(_WEAK, "keep one term", r"x_k @ 0 \implies \sum_k x_k @ x_j")
def one_term(relation: str, term: SumOver | MaxOver | MinOver, context: Context, j: sp.Expr) -> sp.Expr:
    """Of a sum whose terms all have one sign, or of a largest or smallest value."""
    need(not is_matrix(term) and not isinstance(term, MinOver if relation == ">=" else MaxOver))
    if isinstance(term, SumOver):
        context.inside(term, 0).require(compared(term.body, relation, 0))
    context.require(*integers(*term.outer).conditions(j))
    return instance(term, j)


@rules(_WEAK, "it holds for each of them", r"x_k @ c \text{ for all } k \implies x_j @ c")
def every_term(relation: str, term: MaxOver | MinOver, context: Context, lemma: Derivation) -> sp.Expr:
    bound = rewritten(lemma, term.body, context.inside(term, 0), relation)
    need(not context.depends(bound, term.variable))
    return bound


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


@rule("at least one must occur", r"P\Big(\bigcup_i A_i\Big) \le \sum_i P(A_i)", relation="<=")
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
    total, t = _Total(term, context), context.fresh("t", f, ends)
    need(not total.moves(sp.Tuple(f, ends)) and total.inside.equal(total.body, weight * instance(f, x)))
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
    total = _Total(term.base, context)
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
    total = _Total(term, context)
    need(total.inside.equal(total.body, p * sp.log(p / q)))
    total.inside.require(compared(p, ">=", 0), compared(q, ">=", 0))
    context.require(compared(total.of(p), "=", 1), compared(total.of(q), "=", 1))
    return total.of(abs(p - q)) ** 2 / 2
