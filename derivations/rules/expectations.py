"""Means and probabilities of the random variables of a model."""

from itertools import product
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.algebra import Context
from derivations.kernel.derivation import Derivation
from derivations.kernel.guard import require_defined, require_existence
from derivations.kernel.lemmas import law_of
from derivations.kernel.rule import need, rule
from derivations.laws import Law, MultivariateNormal
from derivations.terms import (
    Conditional,
    Expect,
    ExpectUnder,
    IntegralOver,
    LawOf,
    Probability,
    ProductOver,
    SumOver,
    contains,
    indicator,
    is_matrix,
    substitute,
    subterms,
)
from derivations.terms.matrices import (
    as_matrix,
    as_value,
    cells,
    factors_of,
    from_cells,
    like,
    plus,
    times,
    traced,
    transposed,
)
from derivations.theories.dependence import (
    are_independent,
    are_independent_across,
    has_known_range,
    unknowns,
    with_observed,
)


@rule(
    "a probability is the mean of an indicator", r"P(A) = \mathbb{E}[\mathbf{1}_A]", minor=True, defines=True
)
def as_mean(term: Probability, context: Context) -> sp.Expr:
    return Expect(indicator(term.body), term.given)


@rule("linearity of expectation", r"\mathbb{E}[AXB + C] = A\,\mathbb{E}[X]\,B + C")
def linearity(term: Expect, context: Context) -> sp.Expr:
    need((result := like(_mean(term.body, term.given, context.inside(term, 0)), term)) != term)
    return result


def _mean(body: sp.Expr, given: sp.Tuple, context: Context) -> sp.Expr:
    def mean(part: sp.Expr) -> sp.Expr:
        return _mean(part, given, context)

    if not unknowns(body, given, context):
        return body
    if (rows := cells(body)) is not None:
        return from_cells([list(map(mean, row)) for row in rows])
    match body:
        case sp.Add():
            return plus(*map(mean, body.args))
        case SumOver() if has_known_range(body, given, context):
            return body.with_body(_mean(body.body, given, context.inside(body, 0)))
        case sp.Transpose():
            return transposed(mean(body.arg))
        case MatrixElement() if not (
            unknowns(sp.Tuple(body.i, body.j), given, context) or _is_share(body, context)
        ):
            return MatrixElement(as_matrix(mean(body.parent)), body.i, body.j)
        case sp.Trace() if isinstance(body.arg, sp.MatMul | sp.MatAdd) or body.arg.rows != 1:
            return traced(mean(body.arg))
        case sp.Mul():
            c, matrices = factors_of(body)
            moving = [each for each in sp.Mul.make_args(c) if unknowns(each, given, context)]
            places = [at for at, each in enumerate(matrices) if unknowns(each, given, context)]
            start, end = (places[0], places[-1] + 1) if places else (0, 0)
            middle = times(*moving, *matrices[start:end])
            is_single = len(moving) + end - start == 1 and (moving or is_matrix(middle))
            inner = mean(middle) if is_single else Expect(middle, given)
            fixed = (each for each in sp.Mul.make_args(c) if each not in moving)
            return times(*fixed, *matrices[:start], inner, *matrices[end:])
    return Expect(as_value(body), given)


def _is_share(entry: MatrixElement, context: Context) -> bool:
    """Counts and shares are averaged a component at a time, so the mean stays outside."""
    draw = context.model.draw_of(entry.parent)
    return draw is not None and draw.law.support.total is not None


@rule(
    "put in the observed value",
    r"\mathbb{E}[f(X, Y) \mid Y = y] = \mathbb{E}[f(X, y) \mid Y = y]",
    minor=True,
)
def use_condition(term: Expect | LawOf, context: Context) -> sp.Basic:
    need((body := with_observed(term.body, term.given, context)) != context.model.unfold(term.body))
    return term.func(body, term.given)


@rule("independence", r"X \perp Y \implies \mathbb{E}[f(X)\, g(Y)] = \mathbb{E}[f(X)]\,\mathbb{E}[g(Y)]")
def independence(term: Expect, context: Context, first: sp.Expr, second: sp.Expr) -> sp.Expr:
    inside, given = context.inside(term, 0), term.given
    need(not is_matrix(term) and inside.equal(term.body, first * second))
    need(are_independent(first, second, given, inside))
    return Expect(first, given) * Expect(second, given)


@rule("the factors are independent", r"\mathbb{E}\Big[\prod_i f(X_i)\Big] = \prod_i \mathbb{E}[f(X_i)]")
def independent_factors(term: Expect, context: Context, factors: ProductOver) -> sp.Expr:
    inside, given = context.inside(term, 0), term.given
    need(not is_matrix(term) and inside.equal(term.body, factors))
    need(has_known_range(factors, given, inside) and are_independent_across(factors, given, inside))
    return factors.with_body(Expect(factors.body, given))


@rule(
    "average over the law",
    r"X \sim q \implies \mathbb{E}[f(X)] = \mathbb{E}_{x \sim q}[f(x)]",
    minor=True,
    keeps_defined=True,
    checks_witnesses=True,
)
def average(
    term: Expect, context: Context, mean: ExpectUnder, variable: sp.Basic, law: Derivation
) -> sp.Expr:
    """`mean` is the same average over a bound variable, and the lemma `law` finds the law of `variable`."""
    inside, x = context.inside(term, 0), mean.variable
    need(not (context.conceals(mean) or unknowns(mean.body, term.given, inside) or x in context.model.random))
    need(not any(isinstance(each, Conditional) and each.has(x) for each in subterms(mean.body)))
    need(law_of(variable, term.given, law, context) == mean.law)
    need(inside.equal(term.body, body := substitute(mean.body, {x: variable}, evaluate=False)))
    require_defined(Expect(body, term.given), context)
    return mean


def _envelopes(body: Any, x: sp.Basic, context: Context) -> list[sp.Expr]:
    """Terms that do not oscillate. If each has a mean, then `body` has one that converges absolutely."""

    def is_wave(part: Any) -> bool:
        if isinstance(part, sp.sin | sp.cos):
            return part.has(x)
        return part.is_Pow and part.exp.has(x) and -1 in context.sign(part.base)

    if is_matrix(body) or not any(map(is_wave, subterms(body))):
        return [body]
    if is_wave(body):
        return [abs(body.base) ** body.exp if body.is_Pow else sp.S.One]
    if body.is_Add:
        return [each for part in body.args for each in _envelopes(part, x, context)]
    if body.is_Pow and body.exp.is_Integer and body.exp > 0:
        return [each**body.exp for each in _envelopes(body.base, x, context)]  # up to a constant factor
    if body.is_Mul:
        return [sp.Mul(*each) for each in product(*(_envelopes(part, x, context) for part in body.args))]
    return [abs(body)]


@rule(
    "definition of the mean",
    r"\mathbb{E}_{x \sim q}[f(x)] = \int f(x)\, q(x)\,dx",
    defines=True,
    keeps_defined=True,
)
def mean_as_integral(term: ExpectUnder, context: Context) -> sp.Expr:
    law, x = term.law, term.variable
    need(isinstance(law, Law) and not contains(law, Conditional) and not context.depends(law, x))
    if law.support.rank:
        need(isinstance(law, MultivariateNormal))
        context.require(*law.conditions())
    for size in _envelopes(term.body, x, context.inside(term, 0)):
        if size != term.body:  # an alternating series may converge, and the mean not
            require_existence(term.with_body(size), context)
    total = SumOver if law.support.integer else IntegralOver
    result = total(like(times(term.body, law.density(x)), term), x, law.support.lower, law.support.upper)
    if law.support.integer:  # a point of no mass adds nothing to a mean, but a sum needs its term there
        require_defined(result, context)
    return result
