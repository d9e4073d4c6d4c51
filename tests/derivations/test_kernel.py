"""The kernel's own checks, each against a forged step or lemma that only it would stop."""

from dataclasses import replace

import pytest
import sympy as sp

from derivations.algebra import Context, Unmet
from derivations.definedness import Site, Undefined, needs
from derivations.kernel.algebraic import arithmetic, comparison, drop_constant, simplify, solve_equation
from derivations.kernel.guard import Guard
from derivations.kernel.lemmas import by_lemma
from derivations.laws import Bernoulli, Cauchy, Normal
from derivations.rules import Derivation, ReplayError, Step, replay, take_step
from derivations.rules.calculus import take_limit
from derivations.rules.inequalities import from_bounds
from derivations.rules.theorems.information import never_negative
from derivations.tactics import solve
from derivations.terms import (
    Claim,
    Defined,
    Deriv,
    Divergence,
    Draw,
    Expect,
    Family,
    IntegralOver,
    LimitOf,
    Model,
    SumOver,
    Whole,
    symbols,
)

X, a, b, k, n, x = symbols("X a b k n x")
ZERO, p = sp.S.Zero, Family("p")


def step(rule, before, after, *witness):
    return Step(rule, before, after, before, witness)


def chain(*steps, givens=(), hypotheses=()):
    return Derivation(Model.of(*givens), steps[0].before, steps, hypotheses)


def towards(relation, before, after):
    return step(comparison[relation], before, after, after)


def outcome(rule, term, *witness, givens=(), at=None, existence=()):
    try:
        taken = take_step(
            rule, term, term if at is None else at, witness, Context.of(Model.of(*givens)), existence
        )
    except (Unmet, ReplayError):
        return None
    return taken and taken.after


def test_a_step_must_begin_where_the_last_one_ended():
    square = a * (a + 1)
    honest = step(simplify, square, a**2 + a, a**2 + a)
    replay(chain(honest))
    with pytest.raises(ReplayError):
        replay(Derivation(Model(), square, (replace(honest, before=b),)))


@pytest.mark.parametrize(
    ("first", "second", "joined"),
    [("<=", "<=", "<="), ("<=", "<", "<"), (">", ">=", ">"), ("!=", "!=", None), ("<", ">", None)],
)
def test_relations_join_only_as_orders_do(first, second, joined):
    both = chain(towards(first, a, b), towards(second, b, x))
    if joined:
        assert both.relation == joined
    else:
        with pytest.raises(ReplayError):
            both.relation  # noqa: B018


def test_a_chain_shows_only_what_its_relation_implies():
    relations = ("=", "!=", "<", "<=", ">", ">=")
    for taken, shown in (
        (step(simplify, a, b, b), {"=", "<=", ">="}),
        (towards("<", a, b), {"<", "<=", "!="}),
    ):
        assert {each for each in relations if chain(taken).shows(Claim(a, each, b))} == shown


def test_a_constant_is_dropped_only_in_the_variables_named():
    assert outcome(drop_constant, a * x, x, sp.Tuple(x)) == x
    assert outcome(drop_constant, a * x, x, sp.Tuple(x, a)) is None
    dropped = chain(step(drop_constant, a * x, x, x, sp.Tuple(x)))
    assert dropped.shows(Claim(a * x, "propto", x, (x,)))
    assert not dropped.shows(Claim(a * x, "propto", x, (x, a)))


def test_only_a_given_equation_is_solved():
    slope = Deriv(x**2 - 2 * x, x)
    equation, side = sp.Eq(slope, 0), solve(slope, Model())
    inside = Context.of(Model(facts=(equation,)))
    assert take_step(solve_equation, x, x, (equation, side, sp.S.One), inside).after == 1
    assert outcome(solve_equation, x, equation, side, sp.S.One) is None


def test_a_lemma_must_be_an_equation_about_the_term():
    assert outcome(by_lemma, 2 * (a + 1), chain(step(simplify, 2 * a + 2, a + a + 2, a + a + 2))) is not None
    assert outcome(by_lemma, a, chain(towards("<", a, a + 1))) is None
    assert outcome(by_lemma, a, Derivation(Model(), b)) is None


def test_a_lemma_is_checked_in_each_place_and_for_its_hypotheses():
    positive = chain(step(simplify, abs(x), x, x))
    assert outcome(by_lemma, abs(x), positive, givens=[x > 0]) == x
    assert outcome(by_lemma, abs(x), replace(positive, hypotheses=(x > 0,))) is None
    both = sp.Tuple(abs(x), IntegralOver(abs(x), x, -1, 1))
    assert outcome(by_lemma, both, positive, givens=[x > 0], at=abs(x)) is None


def test_a_lemma_that_ends_in_a_divergent_integral_bounds_nothing():
    def bounded(end):
        area = IntegralOver(1 / x, x, 1, end)
        lemma = Derivation(Model(), area, (step(simplify, area, area, area), towards(">=", area, area)))
        return outcome(from_bounds[">="], a, a, sp.Tuple(1), lemma)

    assert bounded(2) == a and bounded(sp.oo) is None


def test_an_infinite_limit_is_no_value_to_cancel():
    for body, value, result in ((1 / x, ZERO, ZERO), (x, sp.oo, None)):
        limit = LimitOf(body, x, sp.oo, 0)
        lemma = chain(step(take_limit, limit, value, value))
        assert outcome(arithmetic, sp.Add(limit, -limit, evaluate=False), existence=(lemma,)) == result


def test_a_limit_exists_only_under_the_hypotheses_of_its_lemma():
    area = IntegralOver(sp.exp(-x), x, 0, sp.oo)
    lemma, term = solve(area, Model()), sp.Add(area, -area, evaluate=False)
    assert outcome(arithmetic, term, existence=(lemma,)) == 0
    assert outcome(arithmetic, term, existence=(replace(lemma, hypotheses=(a > 0,)),)) is None


def test_a_bound_on_a_mean_does_not_show_that_it_exists():
    """A rule for one kind of term may still be only an inequality."""
    far = Divergence(Cauchy(0, 1), Normal(0, 1))
    assert outcome(never_negative, far) is None
    assert (
        outcome(
            never_negative,
            Divergence(Normal(0, 1), Normal(1, 1)),
            existence=(solve(Divergence(Normal(0, 1), Normal(1, 1)), Model()),),
        )
        == 0
    )


def test_a_step_may_not_make_a_denominator_zero():
    gap = a * (a + 1) - a**2 - a
    assert outcome(simplify, b + sp.exp(gap), ZERO, at=gap) == b + 1
    assert outcome(simplify, b + 1 / gap, ZERO, at=gap) is None


def total(body, lower=1):
    return SumOver(body, k, lower, n)


KNOWN = {  # a term that is known to have a value, one that therefore has, and one that may not
    "a wider range": (total(sp.log(p[k])), total(1 / p[k], 2), total(1 / p[k], 0)),
    "an index that hides a variable": (
        sp.log(k - a),
        total(sp.log(k - a)).with_body(b),
        total(sp.log(k - a)),
    ),
    "an observed value": (sp.log(X), 1 / X, Expect(sp.log(X))),
}


@pytest.mark.parametrize("case", KNOWN)
def test_what_is_known_in_one_place_is_not_known_in_another(case):
    known, safe, unsafe = KNOWN[case]
    context = Context.of(Model.of(Draw(X, Normal(0, 1)), Whole(n)))

    def follows(term):
        operations = (fact for fact in needs(term, context) if not isinstance(fact, Defined))
        return all(map(Site(context, needs(known, context)).shows, operations))

    assert follows(safe) and not follows(unsafe)


def test_a_rule_cannot_carry_what_its_term_needs_into_another_context():
    here = Context.of(Model())
    fact, elsewhere = needs(sp.log(x), here)[0], here.assuming(a > 0)
    guard = Guard(by_lemma, lambda *_: False)
    guard.use_of_rule(sp.log(x), x, (), [(fact, here)], here)
    with pytest.raises(Undefined):
        guard.use_of_rule(sp.log(x), x, (), [(fact, elsewhere)], here)


def test_a_single_point_counts_under_a_law_of_whole_numbers():
    ratio = Expect(sp.Mul(X, 1 / X, evaluate=False))
    assert outcome(simplify, Expect(X**0), ratio, givens=[Draw(X, Normal(0, 1))]) == ratio
    assert outcome(simplify, Expect(X**0), ratio, givens=[Draw(X, Bernoulli(sp.S.Half))]) is None


def test_a_condition_is_left_out_only_if_the_others_imply_it():
    def facts(*parts):
        start = sp.Add(*parts, *(-each for each in parts), evaluate=False)
        return {each.fact for each in replay(chain(step(simplify, start, ZERO, ZERO))).conditions}

    assert facts(sp.log(x), sp.log(x - 1)) == {x - 1 > 0}
    assert facts(sp.log(x), sp.log(a - 1)) == {x > 0, a - 1 > 0}
