"""The normal form of a term about arbitrary variables keeps its value under enumerated laws."""

import random
from itertools import product

import pytest
import sympy as sp

from derivations.algebra import Context
from derivations.terms import (
    Covariance,
    Entropy,
    Expect,
    Independent,
    Model,
    MutualInformation,
    Probability,
    Variance,
    indicator,
    symbols,
)

VARIABLES = X, Y, Z = symbols("X Y Z")
OUTCOMES = [
    dict(zip(VARIABLES, map(sp.S, values), strict=True)) for values in product((-1, 0, 2), (-1, 1), (0, 2))
]
SETTINGS = {
    "any law": (),
    "independent": (Independent(sp.Tuple(X), sp.Tuple(Y), sp.Tuple()),),
    "independent given a third": (Independent(sp.Tuple(X), sp.Tuple(Y), sp.Tuple(Z)),),
}


def masses(setting, rng):
    """A weight for each outcome, as a product of tables over the variables that may depend on each other."""
    groups = {
        "any law": [VARIABLES],
        "independent given a third": [(X, Z), (Y, Z)],
        "independent": [(X,), (Y,)],
    }
    tables = {}
    weights = [
        sp.prod(tables.setdefault((g, *map(at.get, g)), sp.S(rng.randint(1, 9))) for g in groups[setting])
        for at in OUTCOMES
    ]
    if setting == "independent":  # Z may then depend on both
        shares = [sp.Rational(rng.randint(1, 4), 5) for _ in OUTCOMES]
        weights = [w * (shares[k - 1] if k % 2 else 1 - shares[k]) for k, w in enumerate(weights)]
    return weights


def value(term, at, weights):
    def mean(function, given):
        tests = [sp.Eq(each, at[each]) if each in at else each for each in given]
        kept = [(w, each) for w, each in zip(weights, OUTCOMES, strict=True) if sp.And(*tests).xreplace(each)]
        return sum(w * function(each) for w, each in kept) / sum(w for w, _ in kept)

    def entropy(variables):
        def chance(at):
            return mean(lambda other: int(all(other[each] == at[each] for each in variables)), ())

        return -mean(lambda each: sp.log(chance(each)), ())

    match term:
        case Expect() | Probability():
            body = indicator(term.body) if isinstance(term, Probability) else term.body
            return mean(lambda each: value(body, each, weights), term.given)
        case Variance() | Covariance():
            first, second = (each - Expect(each, term.given) for each in (term.args[0], term.args[-2]))
            return value(Expect(first * second, term.given), at, weights)
        case Entropy():
            return entropy([*term.body, *term.given]) - entropy(term.given)
        case MutualInformation():
            first, second, given = term.args
            return (
                entropy([*first, *given])
                + entropy([*second, *given])
                - entropy([*first, *second, *given])
                - entropy(given)
            )
    return (
        at.get(term, term) if not term.args else term.func(*(value(each, at, weights) for each in term.args))
    )


def event(rng):
    tests = [X > 0, X <= 0, X < 2, sp.Eq(X, 0), Y >= 1, Y < X, sp.Eq(Z, 2), sp.Ne(Z, 2), Z > Y]
    return rng.choice([sp.And, sp.Or])(*rng.sample(tests, rng.randint(1, 2)))


def quantity(rng):
    inner = Expect(rng.choice([X, Y, X * Y]), rng.sample(VARIABLES, rng.randint(1, 2)))
    pieces = [X, Y, Z, X - Y, inner, inner, indicator(event(rng)), sp.exp(X + Y)]
    return sp.Mul(*rng.sample(pieces, rng.randint(1, 2)))


def question(rng):
    given = rng.choice([(), (), (Z,), (Y > 0,), (sp.Eq(Z, 2),)])
    first, second, third = rng.sample(VARIABLES, 3)
    return rng.choice(
        [
            Expect(quantity(rng), given),
            Expect(quantity(rng) + quantity(rng)),
            Variance(rng.choice([X + Y, X * Z, Expect(X, Z)])),
            Covariance(first, quantity(rng), given),
            Probability(event(rng) & event(rng) | event(rng), given),
            Entropy((first, second), rng.choice([(), (third,)])),
            MutualInformation(first, second, rng.choice([(), (third,)])),
        ]
    )


@pytest.mark.parametrize("setting", SETTINGS)
def test_the_normal_form_keeps_the_value(setting):
    rng, changed = random.Random(setting), 0
    context = Context.of(Model(facts=SETTINGS[setting], arbitrary=VARIABLES))
    for _ in range(30):
        term, weights, at = question(rng), masses(setting, rng), rng.choice(OUTCOMES)
        normal = context.normal(term)
        changed += normal != term
        assert abs(sp.N(value(term, at, weights) - value(normal, at, weights))) < 1e-10, (term, normal)
    assert changed > 15


def test_the_oracle_sees_an_independence_that_does_not_hold():
    context = Context.of(Model(facts=SETTINGS["independent"], arbitrary=VARIABLES))
    weights = masses("any law", random.Random(1))
    assert context.normal(Covariance(X, Y)) == 0 != value(Covariance(X, Y), OUTCOMES[0], weights)
