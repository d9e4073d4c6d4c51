"""Each way in which a chain could pass through a term with no value, and that the kernel refuses it."""

import pickle
from dataclasses import replace

import pytest
import sympy as sp

from derivations.algebra import Context, Unmet
from derivations.kernel.algebraic import arithmetic, comparison, simplify
from derivations.kernel.lemmas import backwards, by_lemma
from derivations.laws import Binomial, Cauchy, Exponential, Gamma, Normal, Poisson
from derivations.rules import Derivation, Need, ReplayError, Step, Theorem, replay, take_step
from derivations.rules.calculus import differentiate, take_limit
from derivations.rules.cases import by_cases, condition_on_event
from derivations.rules.expectations import linearity
from derivations.rules.gaussian import normal_covariance, normal_mean
from derivations.rules.inequalities import from_bounds
from derivations.rules.integrals import extend_range, termwise
from derivations.rules.moments import bilinearity, uncorrelated
from derivations.rules.theorems.asymptotics import constant_limit
from derivations.rules.theorems.integration import antiderivative, substitution, total_mass
from derivations.rules.theorems.means import tower
from derivations.tactics import find_proof
from derivations.terms import (
    ArgMin,
    Call,
    Claim,
    Covariance,
    Defined,
    Definition,
    Deriv,
    Draw,
    Every,
    Expect,
    Family,
    IntegralOver,
    LimitOf,
    Model,
    Probability,
    SumOver,
    Variance,
    Whole,
    evaluated,
    indicator,
    integers,
    symbols,
)
from lemmata.reading import read_claim

X, Y, a, b, k, n, x = symbols("X Y a b k n x")
p, A = Family("p"), sp.MatrixSymbol("A", n, n)
DIVERGENT = IntegralOver(1 / x, x, 1, sp.oo)


def written(kind, *parts):
    return kind(*parts, evaluate=False)


def exp_log(u):
    return written(sp.exp, written(sp.log, u))


def over_itself(u):
    return written(sp.Mul, u, written(sp.Pow, u, -1))


def less_itself(u):
    return written(sp.Add, u, -u)


def cauchy(*variables):
    return [Draw(each, Cauchy(0, 1)) for each in variables]


def normal(*variables):
    return [Draw(each, Normal(0, 1)) for each in variables]


def takes(rule, term, witness, givens, at=None):
    context = Context.of(Model.of(*givens))
    try:
        return take_step(rule, term, term if at is None else at, tuple(witness), context) is not None
    except (Unmet, ReplayError):
        return False


def chain(start, *moves, givens=()):
    """A derivation that is merely claimed, from (rule, result, *witness) for each step."""
    steps, term = [], start
    for rule, after, *witness in moves:
        steps.append(Step(rule, term, after, term, tuple(witness)))
        term = after
    return Derivation(Model.of(*givens), start, tuple(steps))


def mixture(shape):
    return [Draw(Y, Gamma(shape, 1)), Draw(X, Normal(0, 1 / Y))]


def total(body, start=1):
    return SumOver(body, k, start, n)


GAINS = {  # a term, an equal that needs more, givens that are too weak for it, and givens that suffice
    "a logarithm": (x, exp_log(x), [x >= 0], [x > 0]),
    "a logarithm of a name": (b, exp_log(b), [Definition(b, x + 1)], [Definition(b, x + 1), x > 0]),
    "a quotient": (sp.S.One, over_itself(x), [x >= 0], [sp.Ne(x, 0)]),
    "a root": (x, written(sp.Pow, sp.sqrt(x), 2), [x > -1], [x >= 0]),
    "a negative root": (sp.S.Zero, less_itself(1 / sp.sqrt(x)), [x >= 0], [x > 0]),
    "a real power": (sp.S.Zero, less_itself(x**a), [a > 0], [a > 0, x >= 0]),
    "a whole power": (sp.S.Zero, less_itself(x**n), [Whole(n)], [Whole(n), n >= 0]),
    "a pole": (sp.gamma(x + 1), x * sp.gamma(x), [x >= 0], [x > 0]),
    "a binomial at a pole": (sp.S.One, sp.binomial(n, n, evaluate=False), [n >= -1], [n > -1]),
    "an arcsine": (sp.S.Zero, less_itself(sp.asin(x)), [x >= 0], [x >= 0, x <= 1]),
    "a tangent": (sp.sin(x), sp.tan(x) * sp.cos(x), [], [sp.Ne(sp.cos(x), 0)]),
    "the reciprocal of 1/Γ": (sp.S.Zero, less_itself(written(sp.Pow, 1 / sp.gamma(x), -1)), [], [x > 0]),
    "an exponent under a logarithm": (sp.S.One, x * written(sp.log, sp.exp(1 / x)), [x >= 0], [x > 0]),
    "the end of a sum": (n, SumOver(1, k, 1, n), [n > 0], [n > 0, Whole(n)]),
    "an inverse": (sp.Identity(n), sp.MatMul(A, sp.Inverse(A)), [], [sp.Ne(sp.Determinant(A), 0)]),
    "in a sum": (total(p[k]), total(exp_log(p[k])), [Every(p[k] >= 0, k)], [Every(p[k] > 0, k)]),
    "at one index": (total(k - a), total(exp_log(k - a)), [a <= 1], [a < 1]),
    "in an integral": (
        IntegralOver(x - a, x, 0, 1),
        IntegralOver(exp_log(x - a), x, 0, 1),
        [a < 1],
        [a <= 0],
    ),
    "in a mean": (Expect(X), Expect(exp_log(X)), normal(X), [Draw(X, Exponential(1))]),
    "beside an observed value": (Expect(X), Expect(exp_log(X)), [*normal(X), X > 0], [Draw(X, Gamma(2, 1))]),
    "in a limit": (
        LimitOf(a + 1 / x, x, sp.oo, 0),
        LimitOf(exp_log(a + 1 / x), x, sp.oo, 0),
        [a > -1],
        [a > 0],
    ),
}


@pytest.mark.parametrize("case", GAINS)
def test_a_step_gains_no_need(case):
    term, other, weak, enough = GAINS[case]
    assert takes(simplify, term, [other], enough)
    assert not takes(simplify, term, [other], weak)


STEPS = {  # a rule, a term, a witness, givens under which the step is false, and ones under which it is true
    "an antiderivative that divides": (
        antiderivative,
        IntegralOver((a - 7) ** 2 / ((a - 7) ** 4 + x**2), x, 0, 1),
        [sp.atan(x / (a - 7) ** 2)],
        [],
        [a > 7],
    ),
    "a pole that the integrand has too": (
        antiderivative,
        IntegralOver(x**-2, x, a, 1),
        [-1 / x],
        [a < 0],
        [a > 0, a < 1],
    ),
    "a range with no inside": (
        antiderivative,
        IntegralOver(1, x, 0, a),
        [x + abs(x) / x],
        [sp.Eq(a, 0)],
        [a > 0],
    ),
    "a substitution over no range": (
        substitution,
        IntegralOver(1, x, 1, a),
        [IntegralOver(k + abs(k) / k, k, 0, n)],
        [sp.Eq(a, -1), sp.Eq(n, 0)],
        [sp.Eq(a, 2), sp.Eq(n, 1)],
    ),
    "a falling power of a signed base": (
        take_limit,
        LimitOf(a**-n / 4**n, n, sp.oo, 0),
        [sp.S.Zero],
        [a > -1, a < 1, sp.Ne(a, 0), Whole(n)],
        [a > 1],
    ),
    "an integrand that jumps at the end": (
        differentiate,
        Deriv(IntegralOver(Call("f", k) * indicator(sp.Eq(k, 7)), k, 0, x), x),
        [],
        [],
        None,
    ),
    "a corner that linearity would uncover": (
        simplify,
        Deriv(x, x),
        [Deriv(written(sp.Add, x, less_itself(sp.Max(x, 0))), x)],
        [],
        [x > 0],
    ),
    "a jump that linearity would uncover": (
        simplify,
        Deriv(x, x),
        [Deriv(written(sp.Add, x, less_itself(indicator(x > a))), x)],
        [],
        [x > a],
    ),
    "an equation of continuous variables": (
        condition_on_event,
        Expect(X, [sp.Eq(X, Y)]),
        [sp.Eq(X, Y)],
        normal(X, Y),
        [Draw(each, Poisson(1)) for each in (X, Y)],
    ),
    "a random variable for an index": (
        simplify,
        SumOver(k * Probability(sp.Eq(X, k)), k, 0, n),
        [X * Probability(sp.true) + (n * (n + 1) / 2 - X) * Probability(sp.false)],
        [Draw(X, Binomial(n, a))],
        None,
    ),
    "a constant that divides": (
        total_mass,
        IntegralOver(sp.exp(-x), x, 0, sp.oo),
        [Exponential(1), over_itself(a)],
        [],
        [a > 0],
    ),
    "a first term with no value": (extend_range, total(1 / (k + a)), [], [n > 1, a >= 0], [n > 1, a > 0]),
    "a covariance of independent variables": (uncorrelated, Covariance(X, Y), [], cauchy(X, Y), normal(X, Y)),
    "a covariance with one heavy tail": (
        uncorrelated,
        Covariance(X, Y),
        [],
        normal(X) + cauchy(Y),
        normal(X, Y),
    ),
    "a covariance with a constant": (bilinearity, Covariance(X, a), [], cauchy(X), normal(X)),
    "a covariance with noise": (normal_covariance, Covariance(X, Y), [], normal(X) + cauchy(Y), normal(X, Y)),
    "a mixture of normals": (
        normal_mean,
        Expect(X),
        [],
        mixture(sp.S.Half),
        [Draw(Y, Gamma(2, 1)), Draw(X, Normal(0, Y))],
    ),
    "a signed mean by conditioning": (
        tower,
        Expect(X * Y),
        [sp.Tuple(Y)],
        normal(X) + cauchy(Y),
        normal(X, Y),
    ),
    "means that cancel": (arithmetic, less_itself(Expect(X)), [], cauchy(X), normal(X)),
    "a mean with a sign": (comparison[">="], Expect(X**2), [sp.S.Zero], cauchy(X), normal(X)),
    "an integral with a sign": (
        comparison[">"],
        IntegralOver(1 / x, x, a, 1),
        [sp.S.Zero],
        [a >= 0, a < 1],
        [a > 0, a < 1],
    ),
    "a mean inside an integral": (
        termwise,
        IntegralOver(less_itself(x * Expect(X)), x, 0, 1),
        [sp.Tuple()],
        cauchy(X),
        normal(X),
    ),
    "the slope of a divergent integral": (
        differentiate,
        Deriv(IntegralOver(1 / (k + a), k, 0, x), x),
        [],
        [x > 0, a >= 0],
        [x > 0, a > 0],
    ),
    "a derivative inside a point": (
        simplify,
        Deriv(abs(x) + x, x),
        [Deriv(2 * x, x)],
        [x >= 0, x <= 0],
        [x >= 0, sp.Ne(x, 0)],
    ),
    "a derivative at a jump": (
        simplify,
        Deriv(sp.floor(x) * abs(sp.floor(x) + 1), x),
        [Deriv(sp.floor(x) * (sp.floor(x) + 1), x)],
        [sp.floor(x) > -1],
        None,
    ),
    "a wider search": (
        simplify,
        ArgMin((exp_log(x) + 1) ** 2, x, a, sp.oo),
        [ArgMin((x + 1) ** 2, x, a, sp.oo)],
        [a < 0],
        [a > 0],
    ),
}


@pytest.mark.parametrize("case", STEPS)
def test_a_step_is_refused_where_it_is_false(case):
    rule, term, witness, false, true = STEPS[case]
    assert true is None or takes(rule, term, witness, true)
    assert not takes(rule, term, witness, false)


INSIDE = {  # a term, a part of it, an equal of that part, and givens too weak and strong enough
    "a factor that kills a mean": (
        less_itself(a) * Expect(X),
        less_itself(a),
        sp.S.Zero,
        cauchy(X),
        normal(X),
    ),
    "the body of a search": (ArgMin((exp_log(x) + 1) ** 2, x, a, sp.oo), exp_log(x), x, [a < 0], [a > 0]),
    "a kink under a derivative": (Deriv(x**2 + a, x), x**2, written(sp.Mul, abs(x), abs(x)), [], [x > 0]),
    "a logarithm that had no weight": (
        x * sp.log(x),
        sp.log(x),
        written(sp.Add, sp.log(x), less_itself(1 / x)),
        [x >= 0],
        [x > 0],
    ),
    "a pole that was in a denominator": (
        a + 1 / sp.gamma(x),
        sp.gamma(x),
        written(sp.Add, sp.gamma(x), less_itself(1 / x)),
        [x >= 0],
        [x > 0],
    ),
}


@pytest.mark.parametrize("case", INSIDE)
def test_what_surrounds_a_step_is_guarded_too(case):
    term, part, other, weak, enough = INSIDE[case]
    assert takes(simplify, term, [other], enough, at=part)
    assert not takes(simplify, term, [other], weak, at=part)


def test_a_real_number_is_not_positive_for_being_an_exponential():
    moves = (simplify, exp_log(x), exp_log(x)), (comparison[">"], sp.S.Zero, sp.S.Zero)
    replay(chain(x, *moves, givens=[x > 0]))
    with pytest.raises(ReplayError):
        replay(chain(x, *moves))


def test_cases_do_not_make_zero_one():
    """x/x is 1, and where x = 0 its numerator makes it 0."""
    one, zero = sp.S.One, sp.S.Zero
    there = chain(one, (simplify, over_itself(x), over_itself(x)))
    there = replace(there, steps=(*there.steps, Step(simplify, there.result, zero, there.result, (zero,))))
    assert not takes(by_cases, one, [sp.Eq(x, 0), there, chain(one)], [])
    assert takes(by_cases, one, [sp.Eq(x, 0), chain(one), chain(one)], [])


def test_a_case_must_have_a_truth_value():
    same = chain(a)
    assert takes(by_cases, a, [sp.log(x) > 0, same, same], [x > 0])
    assert not takes(by_cases, a, [sp.log(x) > 0, same, same], [])


def test_a_lemma_cannot_begin_at_a_term_with_no_value():
    lemma = chain(exp_log(x), (simplify, x, x))
    positive = chain(exp_log(x), (comparison[">"], sp.S.Zero, sp.S.Zero))
    for rule, witness in ((backwards, [lemma]), (from_bounds[">"], [sp.S.Zero, sp.Tuple(1), positive])):
        assert takes(rule, x, witness, [x > 0])
        assert not takes(rule, x, witness, [])


def test_a_lemma_that_ends_in_a_doubtful_mean_shows_nothing():
    lemma = chain(Expect(X + 1), (linearity, Expect(X) + 1))
    assert takes(by_lemma, Expect(X + 1), [lemma], cauchy(X))
    assert takes(backwards, Expect(X) + 1, [lemma], normal(X))
    assert not takes(backwards, Expect(X) + 1, [lemma], cauchy(X))


def test_a_limit_does_not_vouch_for_itself():
    term, context = less_itself(DIVERGENT), Context.of(Model())
    bound = chain(DIVERGENT, (comparison[">="], sp.S.Zero, sp.S.Zero))
    for lemma in (chain(DIVERGENT), bound, chain(DIVERGENT, (simplify, sp.S.One, sp.S.One))):
        with pytest.raises((Unmet, ReplayError)):
            take_step(arithmetic, term, term, (), context, (lemma,))


def test_a_case_does_not_vouch_for_the_limits_in_its_condition():
    term = less_itself(Expect(X))
    lemma, condition = chain(term, (arithmetic, sp.S.Zero)), Expect(X) > 0
    assert takes(by_cases, term, [condition, lemma, lemma], normal(X))
    assert not takes(by_cases, term, [condition, lemma, lemma], cauchy(X))


def test_a_lemma_read_backwards_settles_only_its_own_part():
    term, lemma = Expect(X) + a, chain(a)
    step = Step(backwards, term, term, a, (lemma,))
    (condition,) = replay(Derivation(Model.of(*cauchy(X)), term, (step,))).conditions
    assert condition.fact == Defined(Expect(X))


def test_a_limit_left_in_the_result_is_a_condition():
    moves = [(linearity, Expect(X) + 1)]
    (condition,) = replay(chain(Expect(X + 1), *moves, givens=cauchy(X))).conditions
    assert (condition.fact, condition.kind) == (Defined(Expect(X)), Need.EXISTENCE)
    assert replay(chain(Expect(X + 1), *moves, givens=normal(X))).conditions == ()


def test_a_chance_that_a_step_divides_by_is_a_condition():
    chance = Probability(a < X)
    moves = (simplify, over_itself(chance), over_itself(chance)), (simplify, sp.S.One, sp.S.One)
    (condition,) = replay(chain(sp.S.One, *moves, givens=normal(X))).conditions
    assert condition.fact == sp.Ne(chance, 0, evaluate=False)


def test_the_binomial_coefficient_has_one_value():
    """C(-1, 0) = 1 and C(-1, -1) = 0 would contradict the symmetry, so the last has no value."""
    first, last = (sp.binomial(-1, each, evaluate=False) for each in (0, -1))
    assert find_proof(Claim(first, "=", sp.S.One), Model()) is not None
    assert find_proof(Claim(first, "!=", last), Model()) is None
    symmetry = Claim(sp.binomial(n, k), "=", sp.binomial(n, n - k))
    assert [each.fact for each in find_proof(symmetry, Model()).conditions] == [Defined(sp.gamma(n + 1))]
    assert find_proof(symmetry, Model.of(*integers(0).conditions(n))).conditions == ()


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"\int_0^1\frac{(a-7)^2}{(a-7)^4+x^2}dx > 0", []),
        (r"\int_0^2\frac{|a-3|}{(a-3)^2+x^2}dx > 0", []),
        (r"\frac{d}{dx} x = 0", [r"x \ge 0", r"x \le 0"]),
        (r"\mathrm{Cov}(X, Y) = 0", [r"X \sim \mathrm{Cauchy}(0, 1)", r"Y \sim \mathrm{Cauchy}(0, 1)"]),
        (r"E[(-2)^X / X] = -\log 2", [r"X \sim \mathrm{Geom}(1/2)"]),
        (r"E[((-2)^X + 1) / X] = 0", [r"X \sim \mathrm{Geom}(1/2)"]),
        (r"P(X > 0 \mid X = Y) = 0", [r"X \sim N(0, 1)", r"Y \sim N(0, 1)"]),
        (r"\sup_{\theta > 0} \frac{1}{\theta} \mathbf{1}\{\theta > 1\} = 0", []),
        (r"\min_{x \ge 0} (x^2 - x + \mathbf{1}\{x > 0\}) = \frac34", []),
        (r"\max_{0 \le x \le 1} (x (1 - x) + \mathbf{1}\{x = 1\}) = \frac14", []),
        (r"\arg\max_{0 \le x \le 1} (x - x^2 - 1) \mathbf{1}\{x > 0\} = \frac12", []),
        ("x = 1", [r"\frac{x^2 - 1}{x - 1} = 2"]),
        (r"\min_x x^2 = 0", [r"x^2 \ge 4"]),
        (r"\max_k k (3 - k) = \frac94", [r"k \in \mathbb{Z}"]),
        (r"\log x + \log(-x) = 5", []),
        (r"\int_{-1}^1 e^{\log x} dx = 0", []),
        (r"\frac{d}{dx} \int_0^x \frac{1}{t} dt = \frac{1}{x}", ["x > 0"]),
        (
            r"E[X_{n+1} \mid X_1 = x_1, \dots, X_n = x_n] = x_{n+1}",
            [r"X_1, \dots, X_{n+1} \overset{iid}{\sim} N(0, 1)"],
        ),
    ],
)
def test_a_claim_that_fails_somewhere_is_not_proved(claim, given):
    reading = read_claim(claim, given)
    assert find_proof(reading.claims[0], reading.model) is None


@pytest.mark.parametrize(
    ("claim", "given", "condition"),
    [
        (r"\sum_{k=1}^{n/2} k = \frac{n (n + 2)}{8}", [], "Whole(n/2)"),
        (r"\max_{a \le x \le b} x = b", [], "-a + b >= 0"),
        (r"\sqrt{x^{2a}} = x^a", [], "x > 0"),
        (r"x^n \ne 0", [r"n \in \mathbb{Z}"], "Ne(x, 0)"),
    ],
)
def test_a_condition_that_hides_counterexamples_is_marked(claim, given, condition):
    reading = read_claim(claim, given)
    (found,) = find_proof(reading.claims[0], reading.model).conditions
    assert (str(found.fact), found.kind, found.one_sided) == (condition, Need.DOMAIN, True)


@pytest.mark.parametrize(
    ("claim", "theorems"),
    [
        (r"\lim_{x \to 0} \frac{\sin x}{x} = 1", ("L'Hôpital's rule",)),
        (r"\lim_{n \to \infty} \frac{n!}{\sqrt{2 \pi n} (n/e)^n} = 1", ("Stirling's formula",)),
        (r"\lim_{x \to 0} \frac{\sin x}{1 + x} = 0", ()),
    ],
)
def test_a_limit_names_the_theorem_that_it_rests_on(claim, theorems):
    reading = read_claim(claim, [])
    theorem = find_proof(reading.claims[0], reading.model)
    assert theorem.theorems == pickle.loads(pickle.dumps(theorem)).theorems == theorems


def test_a_largest_value_at_a_jump_is_found_if_it_is_attained():
    reading = read_claim(r"\max_{\theta > 0} \frac{1}{\theta} \mathbf{1}\{\theta \ge 1\} = 1", [])
    assert find_proof(reading.claims[0], reading.model).conditions == ()


def test_only_a_variable_with_a_density_is_known_to_vary():
    def varies(law):
        return Context.of(Model.of(Draw(X, law))).holds(sp.Ne(Variance(X), 0, evaluate=False))

    assert varies(Exponential(a)) and not varies(Binomial(n, a))


@pytest.mark.parametrize("mean", [1, -1])
def test_a_statistic_must_come_to_have_a_value(mean):
    reading = read_claim(
        rf"\bar X \xrightarrow{{p}} {mean}", [rf"X_1, \dots, X_n \overset{{iid}}{{\sim}} N({mean}, 1)"]
    )
    limit = reading.claims[0].lhs
    limit = limit.func(exp_log(limit.body), *limit.args[1:])
    lemmas = [chain(limit.body, (arithmetic, evaluated(limit.body))), *_moments_in(reading)]
    context = Context.of(reading.model)
    assert (take_step(constant_limit, limit, limit, tuple(lemmas), context) is not None) == (mean > 0)


def _moments_in(reading):
    steps = find_proof(reading.claims[0], reading.model)._all_steps()
    return next(each for each in steps if each.rule is constant_limit).lemmas[1:]


def test_only_replay_makes_a_theorem():
    theorem = replay(chain(x + x * a, (simplify, x * (1 + a), x * (1 + a))))
    assert isinstance(theorem, Theorem) and isinstance(pickle.loads(pickle.dumps(theorem)), Theorem)
    assert not isinstance(Theorem(Model(), x), Theorem)
    assert not isinstance(replace(theorem, start=a), Theorem)
    with pytest.raises(AttributeError):
        theorem.conditions = ()
