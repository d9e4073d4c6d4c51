"""Markov chains: paths, single steps, recurrences, induction on time, and the powers of a matrix."""

from itertools import permutations

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.algebra import Context
from derivations.kernel.derivation import Derivation
from derivations.kernel.lemmas import conclusion
from derivations.kernel.rule import need, rule
from derivations.terms import (
    Density,
    Domain,
    Each,
    Entry,
    Expect,
    Formula,
    LimitOf,
    ProductOver,
    SumOver,
    children,
    evaluated,
    instance,
    integers,
    is_matrix,
    ordered,
    substitute,
    with_children,
)
from derivations.theories.dependence import as_condition, observed, span, unknowns, with_observed

LARGEST_SQUARINGS = 10


@rule("condition on the past", r"p(x_0, \dots, x_n) = p(x_0) \prod_{t=1}^n p(x_t \mid x_0, \dots, x_{t-1})")
def one_after_another(term: Density, context: Context, t: sp.Symbol) -> sp.Expr:
    states, values = need(term.single)
    need(isinstance(states, Each) and isinstance(values, Each) and states.outer == values.outer)
    need(context.is_new(t, term))
    first, last = states.outer
    context.require(ordered(first, last))
    past = as_condition(*(Each(*each.args[:3], t - 1) for each in (states, values)))
    start = Density(instance(states, first), instance(values, first), term.given)
    step = Density(instance(states, t), instance(values, t), (past, *term.given))
    return start * ProductOver(step, t, first + 1, last)


def previous_state(state: sp.Basic, context: Context) -> Entry | None:
    """X_{t-1}, if that is the one random variable in the law of X_t."""
    draw = context.model.draw_of(state) if isinstance(state, Entry) else None
    if draw is None or not draw.ranges or len(state.indices) != 1 or not isinstance(draw.variable, Entry):
        return None
    before = state.family[state.indices[0] - 1]
    return before if unknowns(draw.law_at(state), (), context) == [before] else None


@rule("the Markov property", r"p(x_t \mid x_0, \dots, x_{t-1}) = p(x_t \mid x_{t-1})")
def markov_property(term: Density, context: Context) -> sp.Expr:
    state, value = need(len(term.given) == 1 and term.single)
    before, (past, _) = need(previous_state(state, context)), need(observed(term.given[0], context.model))
    first, last = need(span(past))
    need(past.has(state.family) and context.equal(last, before.indices[0]))
    draw = need(context.model.draw_of(state))
    law = with_observed(draw.law_at(state), term.given, context)
    context.require(ordered(first, last), *draw.conditions_at(state), *law.support.conditions(value))
    return law.density(value)


@rule("total probability", r"p(x) = \sum_{y} p(x \mid y)\, p(y)")
def over_states(term: Density, context: Context, state: sp.Expr, k: sp.Symbol, ends: sp.Tuple) -> sp.Expr:
    need(context.is_new(k, term, state, ends) and not context.model.is_random(ends))
    need(state not in term.variables)
    context.inside(Expect(state), 0).require(*integers(*ends).conditions(state))
    there = Density(term.variables, term.values, (as_condition(state, k), *term.given))
    return SumOver(there * Density(state, k, term.given), k, *ends)


@rule("induction", r"v_0 = u_0,\ (v_k = u_k \implies v_{k+1} = u_{k+1}) \implies v_n = u_n")
def induction(
    term: sp.Expr,
    context: Context,
    own: Formula,
    closed: Formula,
    n: sp.Expr,
    base: Derivation,
    step: Derivation,
) -> sp.Expr:
    """`base` works out own(0), and `step` gives own(k + 1) in terms of own(k)."""
    need(instance(own, n) == term and context.is_new(k := own.variable, term, instance(closed, n)))
    context.require(*integers(0).conditions(n))
    need(context.equal(conclusion(base, instance(own, 0), context), instance(closed, 0)))
    inside = context.assuming(*integers(0, n - 1).conditions(k))
    following = conclusion(step, instance(own, k + 1), inside)
    need(inside.equal(substitute(following, {own.body: instance(closed, k)}), instance(closed, k + 1)))
    return instance(closed, n)


@rule(
    "the cross terms vanish",
    r"E_j E_k = \delta_{jk} E_k \implies \Big(\sum_k \lambda_k E_k\Big)^n = \sum_k \lambda_k^n E_k",
)
def powers_apart(term: sp.MatPow, context: Context, parts: sp.Tuple) -> sp.Expr:
    """The base is a sum of parts λE whose products are zero. A part that is no projection keeps its power."""
    need(context.equal(term.base, sp.MatAdd(*(c * E for c, E in parts))))
    n, nothing, matrices = term.exp, sp.ImmutableMatrix.zeros(*term.shape), [E for _, E in parts]
    need(all(context.equal(first * second, nothing) for first, second in permutations(matrices, 2)))
    projects = [context.equal(E * E, E) for E in matrices]
    is_complete = all(projects) and context.equal(sum(matrices, nothing), nothing + sp.eye(term.rows))
    context.require(*integers(0 if is_complete else 1).conditions(n))
    powers = []
    for (c, E), is_projection in zip(parts, projects, strict=True):
        scale = c**n if c != 0 else 0 if context.holds(n > 0) else sp.KroneckerDelta(n, 0)
        power = E if is_projection else sp.MatPow(E, n)
        if scale != 0:
            powers.append(power if scale == 1 else sp.MatMul(scale, *sp.MatMul.make_args(power)))
    return sp.MatAdd(*powers) if len(powers) > 1 else [*powers, nothing][0]


def _shrinks(matrix: sp.Expr) -> bool:
    """Whether some power of a matrix of rational numbers has a norm below 1."""
    need(isinstance(matrix, sp.MatrixBase) and all(each.is_Rational for each in matrix))
    for _ in range(LARGEST_SQUARINGS):
        if matrix.norm(sp.oo) < 1:
            return True
        matrix = matrix * matrix
    return False


@rule("the powers tend to zero", r"|\lambda| < 1 \implies \lim_{n \to \infty} \lambda^n = 0")
def vanishing_powers(term: LimitOf, context: Context) -> sp.Expr:
    need(term.point is sp.oo)
    n = term.variable

    def at_limit(part: sp.Expr) -> sp.Expr:
        if not context.depends(part, n):
            return part
        if isinstance(part, sp.Add | sp.Mul | sp.Transpose | MatrixElement | sp.MatrixBase):
            parts = list(map(at_limit, children(part)))
            kept = [each for each in parts if not isinstance(each, sp.ZeroMatrix)]
            if isinstance(part, sp.MatMul) and 0 in parts:
                return sp.ZeroMatrix(*part.shape)
            return kept[0] if isinstance(part, sp.MatAdd) and len(kept) == 1 else with_children(part, parts)
        need(isinstance(part, sp.Pow | sp.MatPow) and not context.depends(part.base, n))
        rate = part.exp.coeff(n)
        need(rate.is_Integer and rate and not context.depends(part.exp - rate * n, n))
        if is_matrix(part):
            need(rate > 0 and _shrinks(context.normal(part.base)))
            return sp.ZeroMatrix(*part.shape)
        context.require(*Domain(-1, 1).conditions(part.base**rate))
        return sp.S.Zero

    return at_limit(term.body)


@rule("unroll the recurrence", r"x_t = a x_{t-1} + b_t \implies x_n = a^n x_0 + \sum_{t=1}^n a^{n-t} b_t")
def unroll(term: Entry, context: Context) -> sp.Expr:
    model, family = context.model, term.family
    need(family in model.recurrences)
    step, first = model.recurrences[family], need(model.first_member(family))
    need(len(term.indices) == 1 and not is_matrix(term) and not model.is_random(term.indices[0]))
    (n,), (start,), (shift, index) = term.indices, first.indices, step.lhs.indices[0].as_coeff_Add()
    stated = (*(each.name for each in model.definitions), *(each.variable for each in model.draws))
    need(index.is_Symbol and [each for each in stated if family in each.free_symbols] == [first])
    t = context.fresh("k", term, step, spare="s j")
    value, before = evaluated(substitute(step.rhs, {index: t - shift})), context.fresh("u", term, step, t)
    value = substitute(value, {family[t - 1]: before})
    b = substitute(value, {before: 0})
    a = context.normal(substitute(value, {before: 1}) - b)
    need(not model.later_members(model.unfold(value)) and not context.depends(a, t))
    need(context.equal(value, a * before + b))
    context.require(*integers(start).conditions(n))
    return a ** (n - start) * first + SumOver(a ** (n - t) * b, t, start + 1, n)
