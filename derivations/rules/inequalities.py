"""Inequalities. A rule that holds in both directions is a table by relation, as in `jensen[">="]`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.algebra.dependence import unknowns
from derivations.algebra.derivatives import derivative, is_smooth
from derivations.algebra.matrix_terms import as_matrix, times, transposed
from derivations.rules.derivation import Derivation
from derivations.rules.integrals import ordered
from derivations.rules.lemmas import conclusion
from derivations.rules.rule import Rule, rule
from derivations.terms import (
    Domain,
    Expect,
    Formula,
    IntegralOver,
    MaxOver,
    MinOver,
    Probability,
    SumOver,
    instance,
    integers,
    is_infinite,
    is_matrix,
    substitute,
)

SENSES = {">=": 1, ">": 1, "<=": -1, "<": -1}
_SUFFIXES = {">=": "at_least", ">": "above", "<=": "at_most", "<": "below", "=": "equal"}
_SIGNS = {">=": r"\ge", ">": ">", "<=": r"\le", "<": "<", "=": "="}
_WEAK = (">=", "<=")


def _for_each(relations: Any, reason: str, identity: str, **traits: Any) -> Callable[[Any], dict[str, Rule]]:
    """One rule for each relation, which the function takes first and which stands for @ in the identity."""

    def register(function: Any, relation: str) -> Rule:
        def check(*arguments: Any) -> Any:
            return function(relation, *arguments)

        check.__name__ = f"{function.__name__}_{_SUFFIXES[relation]}"
        return rule(reason, identity.replace("@", _SIGNS[relation]), relation=relation, **traits)(check)

    return lambda function: {relation: register(function, relation) for relation in relations}


def compared(left: Any, relation: str, right: Any) -> sp.Basic:
    return sp.Rel(left, right, "==" if relation == "=" else relation, evaluate=False)


def _shown(lemma: Derivation, context: Context) -> Any:
    """The inequality that a lemma shows, if it holds here."""
    holds = lemma.relation in SENSES and conclusion(lemma, lemma.start, context, lemma.relation) is not None
    return compared(lemma.start, lemma.relation, lemma.result) if holds else None


class Total:
    """A mean, or a nest of sums and integrals: something linear that keeps the order of its bodies."""

    def __init__(self, term: Any, context: Context) -> None:
        self.layers: list[Any] = []
        kinds: Any = Expect | SumOver | IntegralOver
        while isinstance(term, kinds) and not is_matrix(term) and not context.conceals(term):
            if isinstance(term, IntegralOver):
                context.require(ordered(*term.outer))
            self.layers.append(term)
            kinds = () if isinstance(term, Expect) else SumOver | IntegralOver
            term, context = term.body, context.inside(term, 0)
        self.body, self.inside = term, context

    def of(self, body: sp.Expr) -> sp.Expr:
        for layer in reversed(self.layers):
            body = body if body == 1 and isinstance(layer, Expect) else layer.func(body, *layer.args[1:])
        return body

    def moves(self, term: sp.Basic) -> bool:
        """Whether `term` is not the same all through the total."""
        bound = [each for layer in self.layers for each in getattr(layer, "bound", ())]
        return self.inside.depends(term, *bound) or bool(unknowns(term, (), self.inside))


@_for_each(SENSES, "", r"a - b - c\,(u - v) @ 0,\ c \ge 0,\ u @ v \implies a @ b")
def from_bounds(
    relation: str, term: Any, context: Context, other: sp.Expr, weights: sp.Tuple, *lemmas: Derivation
) -> Any:
    """The gap is a sum of multiples of the lemmas' gaps, and a rest. A lemma of weight 0 is a given."""
    if is_matrix(term) or is_matrix(other):
        return None
    rest, known, needed = SENSES[relation] * (term - other), context, ">" + relation[1:]
    for weight, lemma in zip(weights, lemmas, strict=True):
        if (fact := _shown(lemma, context)) is None or not context.holds(sp.Ge(weight, 0, evaluate=False)):
            return None
        rest -= weight * SENSES[lemma.relation] * (lemma.start - lemma.result)
        known = known if weight else known.assuming(fact)
        if lemma.relation not in _WEAK and context.sign(weight) == {1}:
            needed = ">="
    return other if known.holds(compared(rest, needed, 0)) else None


@_for_each(_WEAK, "term by term", r"f @ g \implies \sum_k f(k) @ \sum_k g(k)")
def termwise_bound(relation: str, term: Any, context: Context, lemma: Derivation) -> Any:
    total = Total(term, context)
    bound = conclusion(lemma, total.body, total.inside, relation) if total.layers else None
    return None if bound is None else total.of(bound)


@_for_each((*_WEAK, "="), "in each case", r"a @ b \text{ if } C, \text{ and also if not}")
def by_cases(
    relation: str, term: Any, context: Context, other: sp.Expr, conditions: sp.Tuple, *lemmas: Derivation
) -> Any:
    def holds(here: Context, rest: tuple[Any, ...]) -> bool:
        if not rest:
            return here.holds(compared(term, relation, other))
        cases = (case for case in (rest[0], sp.Not(rest[0])) if not here.holds(sp.Not(case)))
        return all(holds(here.assuming(case), rest[1:]) for case in cases)

    if is_matrix(term) or None in (known := [_shown(lemma, context) for lemma in lemmas]):
        return None
    return other if holds(context.assuming(*known), conditions.args) else None


@_for_each(
    (">=", ">"), "a rising function keeps the order", r"g(a) - g(b) @ 0,\ g \text{ rising} \implies a - b @ 0"
)
def by_rising(
    relation: str, term: Any, context: Context, g: Formula, larger: sp.Expr, lemma: Derivation
) -> Any:
    """The function is a square, an exponential or a logarithm, and the term is `larger` less something."""
    t, smaller = g.variable, larger - term
    domains = {t**2: [(sp.Ge, larger)], sp.exp(t): [], sp.log(t): [(sp.Gt, larger), (sp.Gt, smaller)]}
    if g.body not in domains or not context.equal(lemma.start, instance(g, larger) - instance(g, smaller)):
        return None
    context.require(*(kind(side, 0, evaluate=False) for kind, side in domains[g.body]))
    is_shown = lemma.relation == relation and conclusion(lemma, lemma.start, context, relation) == 0
    return sp.S.Zero if is_shown else None


@_for_each(_WEAK, "keep one term", r"x_k @ 0 \implies \sum_k x_k @ x_j")
def one_term(relation: str, term: Any, context: Context, j: sp.Expr) -> Any:
    """Of a sum whose terms all have one sign, or of a largest or smallest value."""
    if not isinstance(term, SumOver | (MaxOver if relation == ">=" else MinOver)) or is_matrix(term):
        return None
    if isinstance(term, SumOver):
        context.inside(term, 0).require(compared(term.body, relation, 0))
    context.require(*integers(*term.outer).conditions(j))
    return instance(term, j)


def _rate(curve: sp.Expr, t: sp.Symbol, order: int, context: Context) -> Any:
    """A higher derivative, or None unless all before it are smooth."""
    for _ in range(order):
        if not is_smooth(curve, t, context):
            return None
        curve = derivative(curve, t, context)
    return curve


@_for_each(
    SENSES,
    "by the sign of a derivative",
    r"f^{(n)}(t)\,(x - a)^n @ 0 \implies f(x) @ \sum_{k=0}^{n-1} \frac{f^{(k)}(a)}{k!} (x - a)^k",
    theorem="Taylor's theorem",
)
def taylor(
    relation: str, term: Any, context: Context, f: Formula, x: sp.Expr, a: sp.Expr, order: int, ends: sp.Tuple
) -> Any:
    """Order 2 gives a tangent line. `x` lies between the `ends`, one of which may be `a`."""
    if order < 1 or not context.equal(term, instance(f, x)):
        return None
    t = context.fresh("t", f, x, a, ends)
    curve = instance(f, t)
    around = [each for each in Domain(*ends).conditions(t) if context.holds(substitute(each, {t: a}))]
    for side, end in zip((-1, 1), ends, strict=True):
        if end == a:
            context.require(sp.Ge(side * a, side * x, evaluate=False))
            continue
        if is_infinite(end) and end != side * sp.oo:
            return None
        before = [] if is_infinite(end) else [sp.Lt(side * t, side * end, evaluate=False)]
        context.require(*(substitute(each, {t: x}, evaluate=False) for each in before))
        stretch = context.assuming(*around, *before, sp.Ge(side * t, side * a, evaluate=False))
        rate = _rate(curve, t, order, stretch)
        beyond = stretch.assuming(sp.Gt(side * t, side * a, evaluate=False))
        if rate is None or not beyond.holds(compared(side**order * rate, relation, 0)):
            return None
    if relation not in _WEAK:
        context.require(sp.Ne(x, a, evaluate=False))
    result = sp.S.Zero
    for k in range(order):
        result += substitute(curve, {t: a}) * (x - a) ** k / sp.factorial(k)
        curve = derivative(curve, t, context)
    return None if result.has(sp.nan, sp.zoo) else result


@_for_each(
    _WEAK,
    "Jensen's inequality",
    r"f'' @ 0 \implies \mathbb{E}[f(X)] @ f(\mathbb{E}[X])",
    theorem="Jensen's inequality",
)
def jensen(
    relation: str, term: Any, context: Context, f: Formula, x: sp.Expr, weight: sp.Expr, ends: sp.Tuple
) -> Any:
    """The body is `weight` times f(x). Where x reaches an end, f is defined and so continuous."""
    total = Total(term, context)
    if not total.layers or total.moves(sp.Tuple(f, ends)):
        return None
    if not total.inside.equal(total.body, weight * instance(f, x)):
        return None
    t = context.fresh("t", f, ends)
    curve, between = instance(f, t), context.assuming(*Domain(*ends).conditions(t))
    bend = sp.S(SENSES[relation]) if curve == SENSES[relation] * abs(t) else _rate(curve, t, 2, between)
    if bend is None or not between.holds(compared(bend, relation, 0)):
        return None
    total.inside.require(sp.Ge(weight, 0, evaluate=False), ordered(ends[0], x), ordered(x, ends[1]))
    context.require(sp.Gt(mass := total.of(weight), 0, evaluate=False))
    return mass * instance(f, total.of(weight * x) / mass)


@rule(
    "the Cauchy–Schwarz inequality",
    r"\mathbb{E}[XY]^2 \le \mathbb{E}[X^2]\,\mathbb{E}[Y^2]",
    relation="<=",
    theorem="the Cauchy–Schwarz inequality",
)
def cauchy_schwarz(term: Any, context: Context, first: sp.Expr, second: sp.Expr) -> Any:
    if not (term.is_Pow and term.exp == 2 and (total := Total(term.base, context)).layers):
        return None
    if not total.inside.equal(total.body**2, first * second):
        return None
    total.inside.require(*(sp.Ge(each, 0, evaluate=False) for each in (first, second)))
    return total.of(first) * total.of(second)


@rule(
    "the Cauchy–Schwarz inequality",
    r"(x^\top y)^2 \le (x^\top x)(y^\top y)",
    relation="<=",
    theorem="the Cauchy–Schwarz inequality",
)
def inner_products(term: Any, context: Context, x: sp.Basic, y: sp.Basic) -> Any:
    if not (is_matrix(x) and is_matrix(y) and x.shape == y.shape):
        return None
    across, first, second = (
        sp.Trace(as_matrix(times(transposed(a), b))) for a, b in ((x, y), (x, x), (y, y))
    )
    return first * second if context.equal(term, across**2) else None


@rule(
    "Markov's inequality",
    r"g \ge 0,\ g \text{ rising} \implies P(X \ge a) \le \frac{\mathbb{E}[g(X)]}{g(a)}",
    relation="<=",
    theorem="Markov's inequality",
)
def markov_bound(term: Any, context: Context, g: Formula, x: sp.Expr, a: sp.Expr) -> Any:
    if not isinstance(term, Probability) or unknowns(sp.Tuple(g, a), (), context):
        return None
    inside, t = context.inside(term, 0), context.fresh("t", g, a)
    beyond = context.assuming(sp.Ge(t, a, evaluate=False))
    slope = _rate(instance(g, t), t, 1, beyond)
    if slope is None or not beyond.holds(sp.Ge(slope, 0, evaluate=False)):
        return None
    if not inside.assuming(term.body).holds(sp.Ge(x, a, evaluate=False)):
        return None
    inside.require(sp.Ge(instance(g, x), 0, evaluate=False))
    context.require(sp.Gt(instance(g, a), 0, evaluate=False))
    return Expect(instance(g, x), term.given) / instance(g, a)


@rule(
    "Pinsker's inequality",
    r"\sum_k p_k \log \frac{p_k}{q_k} \ge \frac{1}{2} \Big(\sum_k |p_k - q_k|\Big)^2",
    relation=">=",
    theorem="Pinsker's inequality",
)
def pinsker(term: Any, context: Context, p: sp.Expr, q: sp.Expr) -> Any:
    total = Total(term, context)
    if not total.layers or not total.inside.equal(total.body, p * sp.log(p / q)):
        return None
    total.inside.require(*(sp.Ge(each, 0, evaluate=False) for each in (p, q)))
    context.require(*(compared(total.of(each), "=", 1) for each in (p, q)))
    return total.of(abs(p - q)) ** 2 / 2
