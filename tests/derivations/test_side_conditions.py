"""Each rule accepts a good witness, and refuses it once one side condition is taken away."""

import pytest
import sympy as sp

from derivations.algebra import Context, Unmet
from derivations.laws import Exponential, Normal, Poisson
from derivations.rules import take_step
from derivations.rules.densities import known_summand
from derivations.rules.generic import total_as_mean
from derivations.rules.inequalities import one_term
from derivations.rules.integrals import telescope, telescope_product
from derivations.rules.markov import powers_apart, vanishing_powers
from derivations.rules.matrix_order import diagonal_sum
from derivations.rules.theorems.changes_of_variable import integral_transform
from derivations.rules.theorems.inequalities import (
    cauchy_schwarz,
    jensen,
    markov_bound,
    pinsker,
    taylor,
    towards_limit,
    union_bound,
)
from derivations.rules.theorems.information import most_entropy, never_negative
from derivations.rules.theorems.integration import total_of_chances
from derivations.rules.theorems.normal import normal_cdf_mean
from derivations.rules.theorems.samples import normal_scatter
from derivations.rules.theorems.series import (
    binomial_series,
    binomial_theorem,
    exponential_series,
    hyperbolic_series,
    logarithmic_series,
    vandermonde,
)
from derivations.rules.theorems.special_functions import reflection
from derivations.terms import (
    Definition,
    Density,
    Draw,
    Each,
    Entropy,
    Every,
    Expect,
    ExpectUnder,
    Family,
    Formula,
    IntegralOver,
    LawOf,
    LimitOf,
    MaxOver,
    Model,
    NormalCdf,
    Probability,
    ProductOver,
    SumOver,
    Whole,
    integers,
    symbols,
)

U, V, X, Y, a, j, k, n, t, x = symbols("U V X Y a j k n t x")
p, q, Matrix = Family("p"), Family("q"), sp.ImmutableMatrix
LINE, RAY, size = sp.Tuple(-sp.oo, sp.oo), sp.Tuple(0, sp.oo), integers(1).conditions(n)
FIRST, SECOND, SHEAR = Matrix([[1, 0], [0, 0]]), Matrix([[0, 0], [0, 1]]), Matrix([[1, 1], [0, 1]])


def total(body):
    return SumOver(body, k, 1, n)


def series(body, start=0):
    return SumOver(body, k, start, sp.oo)


def drawn(*laws):
    return [Draw(variable, law) for variable, law in zip((U, V), laws, strict=False)]


def sample(law):
    return Draw(p[k], law, ((k, 1, n),))


def applies(rule, term, witness, givens):
    context = Context.of(Model.of(*givens) + Model(arbitrary=(X, Y)))
    try:
        return take_step(rule, term, term, tuple(map(sp.S, witness)), context) is not None
    except Unmet:
        return False


SAMPLE, SCATTER = Each(p[k], k, 1, n), total(p[k] ** 2) - total(p[k]) ** 2 / n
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
    "the root of a negative number": (
        hyperbolic_series,
        series(x**k / sp.factorial(2 * k)),
        (0, sp.sqrt(x), 0),
        [x >= 0],
    ),
    "a series divided by zero": (logarithmic_series, series(x**k / (k + 1)), (x,), [sp.Ne(x, 0), x**2 < 1]),
    "a logarithmic series that diverges": (logarithmic_series, series(x**k / k, 1), (x,), [x >= -1, x < 1]),
    "a start between or before the terms": (
        exponential_series,
        series(2**k / sp.factorial(k - j)),
        (j, 2),
        [Whole(j), j >= 0],
    ),
    "a binomial sum cut short": (
        binomial_theorem,
        SumOver(sp.binomial(j, k), k, 0, n),
        (0, j, 1, 1),
        integers(0, n).conditions(j),
    ),
    "a binomial series that diverges or has a pole": (
        binomial_series,
        series(sp.gamma(a + k) / sp.factorial(k) * x**k),
        (0, a, x),
        [a > 0, x > -1, x < 1],
    ),
    "a convolution cut short, or times a pole": (
        vandermonde,
        SumOver(sp.factorial(j) * sp.binomial(a**2, k) * sp.binomial(x**2, j - k), k, 0, n),
        (0, a**2, x**2, j),
        integers(0, n).conditions(j),
    ),
    "a product reversed or through zero": (
        telescope_product,
        ProductOver((k + a + 1) / (k + a), k, 1, n),
        (k + a,),
        [n >= 0, a > -1],
    ),
    "a reflection at a whole number": (reflection, sp.gamma(a), (), [a > 0, a < 1]),
    "a pole before the limit": (towards_limit[">"], 1 / x, (Formula(1 / t, t), x), [x > 0]),
    "a weight of either sign": (
        total_of_chances,
        IntegralOver(a * Probability(t < X), t, *RAY),
        (Probability(t < X),),
        [a >= 0],
    ),
    "one draw, or a negative multiple": (
        normal_scatter,
        LawOf(a * SCATTER),
        (SAMPLE, a),
        [sample(Normal(0, 1)), n > 1, a > 0],
    ),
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
    "a finite exponential sum": (exponential_series, SumOver(1 / sp.factorial(k), k, 0, n), (0, 1)),
    "a column for a diagonal": (diagonal_sum, SumOver(sp.MatrixSymbol("A", n, n)[k - 1, 0], k, 1, n), ()),
    "part of a diagonal": (diagonal_sum, SumOver(sp.MatrixSymbol("A", j, j)[k - 1, k - 1], k, 1, n), ()),
    "a chance that is no factor": (total_of_chances, IntegralOver(1, t, *RAY), (Probability(t < 1),)),
    "a union that is an intersection": (union_bound, Probability(MaxOver(p[k] * X, k, 1, n) < a), ()),
    "a summand that is not known": (known_summand, Density(X + Y, x), (X, Y)),
    "a rise taken for a fall": (towards_limit[">"], sp.atan(x), (Formula(sp.atan(t), t), x)),
}
ONE_MODEL_ONLY = {  # a rule, a term, a witness, givens that it fits, and each set of givens that it does not
    "a sample that is not normal, or not alike": (
        (normal_scatter, LawOf(SCATTER), (SAMPLE, 1)),
        [sample(Normal(0, 1)), n > 1],
        [[sample(law), n > 1] for law in (Exponential(1), Normal(k, 1), Normal(p[k - 1], 1))],
    ),
    "another variable's distribution function": (
        (integral_transform, LawOf(NormalCdf(U)), (U, Formula(NormalCdf(t), t))),
        drawn(Normal(0, 1)),
        [drawn(Normal(1, 1)), drawn(Exponential(1)), drawn(Normal(V, 1), Normal(0, 1))],
    ),
    "a mass taken for a density": (
        (known_summand, Density(U + V, x, (U,)), (U, V)),
        drawn(Poisson(1), Poisson(1)),
        [drawn(Normal(0, 1), Poisson(1))],
    ),
    "a slope that hides the variable": (
        (normal_cdf_mean, ExpectUnder(NormalCdf(a * x), x, Normal(0, 1)), ()),
        [],
        [[Definition(a, x)]],
    ),
    "an index that is also a parameter": (
        (union_bound, Probability(MaxOver(p[k] * U, k, 1, n) > a), ()),
        drawn(Normal(0, 1)),
        [drawn(Normal(k, 1))],
    ),
    "a level that is also a parameter": (
        (total_of_chances, IntegralOver(Probability(t < U), t, *RAY), (Probability(t < U),)),
        drawn(Exponential(1)),
        [drawn(Exponential(t))],
    ),
    "a running total that hides the index": (
        (telescope, total(1), (k + a,)),
        size,
        [[*size, Definition(a, k)]],
    ),
    "a running product that hides the index": (
        (telescope_product, ProductOver((k + a + 1) / (k + a), k, 1, n), (k + a,)),
        [*size, Definition(a, sp.S.One)],
        [[*size, Definition(a, k)]],
    ),
}


@pytest.mark.parametrize("case", WRONG)
def test_a_wrong_witness_is_refused(case):
    assert not applies(*WRONG[case], size)


@pytest.mark.parametrize("case", ONE_MODEL_ONLY)
def test_the_model_must_fit(case):
    use, fitting, others = ONE_MODEL_ONLY[case]
    assert applies(*use, fitting)
    assert [givens for givens in others if applies(*use, givens)] == []


def test_a_case_about_one_outcome_does_not_reach_inside_a_mean():
    context = Context.of(Model(arbitrary=(X,)))
    assert not context.assuming(X > 0).equal(Expect(abs(X)), Expect(X))
    assert Context.of(Model(facts=(X > 0,), arbitrary=(X,))).equal(Expect(abs(X)), Expect(X))


def test_the_entropy_of_a_law_is_not_that_of_a_list_of_variables():
    assert not Context.of(Model(arbitrary=(X,))).equal(Entropy(Normal(X, 1)), sp.S.Zero)
