"""Each rule accepts a good witness, and refuses it once one side condition is taken away."""

import pytest
import sympy as sp

from derivations.algebra import Context, Unmet
from derivations.laws import Normal
from derivations.rules import take_step
from derivations.rules.generic import total_as_mean
from derivations.rules.inequalities import cauchy_schwarz, jensen, markov_bound, one_term, pinsker, taylor
from derivations.rules.information import most_entropy, never_negative
from derivations.rules.markov import powers_apart, vanishing_powers
from derivations.terms import (
    Density,
    Entropy,
    Every,
    Expect,
    Family,
    Formula,
    IntegralOver,
    LimitOf,
    Model,
    Probability,
    SumOver,
    Whole,
    integers,
    symbols,
)

X, Y, a, j, k, n, t, x = symbols("X Y a j k n t x")
p, q, Matrix = Family("p"), Family("q"), sp.ImmutableMatrix
LINE, RAY, size = sp.Tuple(-sp.oo, sp.oo), sp.Tuple(0, sp.oo), integers(1).conditions(n)
FIRST, SECOND, SHEAR = Matrix([[1, 0], [0, 0]]), Matrix([[0, 0], [0, 1]]), Matrix([[1, 1], [0, 1]])


def total(body):
    return SumOver(body, k, 1, n)


def applies(rule, term, witness, facts):
    context = Context.of(Model(facts=tuple(facts), arbitrary=(X, Y)))
    try:
        return take_step(rule, term, term, tuple(map(sp.S, witness)), context) is not None
    except Unmet:
        return False


NEEDS = {  # a rule, a term, a witness, and facts of which every one is needed
    "convex only on one side": (jensen[">="], Expect(X**3), (Formula(t**3, t), X, 1, RAY), [X >= 0]),
    "weights of either sign": (
        jensen[">="],
        SumOver(p[k] * q[k] ** 2, k, 1, 3),
        (Formula(t**2, t), q[k], p[k], LINE),
        [Every(p[k] > 0, k)],
    ),
    "a remainder that changes sign": (
        taylor[">="],
        sp.exp(x),
        (Formula(sp.exp(t), t), x, 0, 3, RAY),
        [x >= 0],
    ),
    "a tangent that touches": (taylor[">"], sp.exp(x), (Formula(sp.exp(t), t), x, 0, 2, LINE), [sp.Ne(x, 0)]),
    "a pole on the way": (taylor[">="], 1 / x, (Formula(1 / t, t), x, 1, 2, RAY), [x > 0]),
    "two negative factors": (cauchy_schwarz, Expect(X) ** 2, (X**2 / Y, Y), [Y > 0]),
    "a negative variable or level": (
        markov_bound,
        Probability(a <= X),
        (Formula(t, t), X, a),
        [X >= 0, a > 0],
    ),
    "a square that falls": (markov_bound, Probability(a <= X), (Formula(t**2, t), X, a), [a > 0]),
    "a term from outside": (
        one_term[">="],
        total(p[k]),
        (j,),
        [Every(p[k] >= 0, k), *integers(1, n).conditions(j)],
    ),
    "masses that are no law": (
        pinsker,
        total(p[k] * sp.log(p[k] / q[k])),
        (p[k], q[k]),
        [Every(p[k] > 0, k), Every(q[k] > 0, k), sp.Eq(total(p[k]), 1), sp.Eq(total(q[k]), 1)],
    ),
    "a differential entropy": (never_negative, Entropy(X), (), [Whole(X)]),
    "more values than counted": (most_entropy, Entropy(X), (1, n), integers(1, n).conditions(X)),
    "a sum that misses values": (
        total_as_mean,
        total(k * Density(X, k)),
        (k, X, ()),
        integers(1, n).conditions(X),
    ),
    "a power that does not shrink": (vanishing_powers, LimitOf(a**n, n, sp.oo, 0), (), [a < 1, a > -1]),
    "a power of zero": (powers_apart, sp.MatPow(FIRST, n), (((1, FIRST),),), size),
}


@pytest.mark.parametrize("case", NEEDS)
def test_every_side_condition_is_checked(case):
    rule, term, witness, facts = NEEDS[case]
    assert applies(rule, term, witness, facts)
    for missing in facts:
        assert not applies(rule, term, witness, [each for each in facts if each != missing]), missing


WRONG = {
    "concave taken for convex": (jensen[">="], Expect(-(X**2)), (Formula(-(t**2), t), X, 1, LINE)),
    "a function that is itself random": (
        jensen[">="],
        Expect((X - Y) ** 2),
        (Formula((t - Y) ** 2, t), X, 1, LINE),
    ),
    "another event": (markov_bound, Probability(X <= 1), (Formula(t**2, t), X, 1)),
    "a mass cancelled": (total_as_mean, IntegralOver(1, x, *LINE), (1 / Density(X, x), X, ())),
    "a level made random": (
        total_as_mean,
        IntegralOver(Probability(x > Y) * Density(X, x), x, *LINE),
        (Probability(x > Y), X, ()),
    ),
    "parts that do not annihilate": (
        powers_apart,
        sp.MatPow(SHEAR, n),
        (((1, SHEAR - SECOND), (1, SECOND)),),
    ),
    "a periodic chain": (vanishing_powers, LimitOf(sp.MatPow(Matrix([[0, 1], [1, 0]]), n), n, sp.oo, 0), ()),
}


@pytest.mark.parametrize("case", WRONG)
def test_a_wrong_witness_is_refused(case):
    assert not applies(*WRONG[case], size)


def test_a_case_about_one_outcome_does_not_reach_inside_a_mean():
    context = Context.of(Model(arbitrary=(X,)))
    assert not context.assuming(X > 0).equal(Expect(abs(X)), Expect(X))
    assert Context.of(Model(facts=(X > 0,), arbitrary=(X,))).equal(Expect(abs(X)), Expect(X))


def test_the_entropy_of_a_law_is_not_that_of_a_list_of_variables():
    assert not Context.of(Model(arbitrary=(X,))).equal(Entropy(Normal(X, 1)), sp.S.Zero)
