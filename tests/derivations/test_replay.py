import pickle
from dataclasses import replace

import pytest
import sympy as sp

from derivations.laws import Beta, Gamma, Normal
from derivations.results import CATALOGUE, Part
from derivations.rules import RULES, Derivation, ReplayError, Step, replay
from derivations.rules.algebraic import COMPARISONS, simplify
from derivations.rules.integrals import substitution, total_mass
from derivations.rules.lemmas import by_lemma
from derivations.tactics import Chain, NoClosedForm, prove, solve
from derivations.terms import Claim, Draw, Expect, IntegralOver, Model, is_matrix, symbols

a, b, x, u, X, Y = symbols("a b x u X Y")
SAMPLED = ["normal-mle-mean", "normal-variance-bias", "beta-posterior", "bivariate-inverse"]


def derivations(*ids):
    return [part.derivation for id in ids for part in CATALOGUE[id].parts if isinstance(part, Part)]


def altered(term):
    if isinstance(term, Beta):
        return Beta(term.args[0] + 1, term.args[1])
    return 2 * term if is_matrix(term) else term + x


def with_step(derivation, at, step):
    """The chain with one step changed, and the next one made to start where that now ends."""
    steps = list(derivation.steps)
    steps[at] = step
    if at + 1 < len(steps):
        steps[at + 1] = replace(steps[at + 1], before=step.after)
    return replace(derivation, steps=tuple(steps))


@pytest.mark.parametrize("id", SAMPLED)
def test_replay_rejects_any_altered_step(id):
    for derivation in derivations(id):
        replay(derivation)
        for at, step in enumerate(derivation.steps):
            with pytest.raises(ReplayError):
                replay(with_step(derivation, at, replace(step, after=altered(step.after))))


@pytest.mark.parametrize("id", SAMPLED)
def test_replay_rejects_a_missing_step(id):
    for derivation in derivations(id):
        for at in range(len(derivation.steps) - 1):
            with pytest.raises(ReplayError):
                replay(replace(derivation, steps=derivation.steps[:at] + derivation.steps[at + 1 :]))


def test_replay_looks_inside_lemmas():
    derivation = CATALOGUE["normal-mle-mean"]["mean"]
    at, step = next((at, step) for at, step in enumerate(derivation.steps) if step.lemmas)
    (lemma,) = step.lemmas
    forged = with_step(lemma, 0, replace(lemma.steps[0], after=2 * lemma.steps[0].after))
    witness = tuple(forged if each is lemma else each for each in step.witness)
    with pytest.raises(ReplayError):
        replay(with_step(derivation, at, replace(step, witness=witness)))


def test_replay_needs_the_hypotheses():
    derivation = solve(Expect(1 / X), Model.of(Draw(X, Gamma(a, b))))
    assert derivation.hypotheses == (sp.Gt(a, 1),)
    replay(derivation)
    with pytest.raises(ReplayError):
        replay(replace(derivation, hypotheses=()))


def test_replay_rejects_a_rule_from_outside():
    anything = replace(simplify, apply=lambda term, context, proposal: proposal)
    with pytest.raises(ReplayError, match="not a trusted rule"):
        replay(Derivation(Model(), a, (Step(anything, a, b, a, (b,)),)))


def test_an_inequality_is_not_applied_inside_a_term():
    chain = Chain.begin(-a, Model())
    assert not chain.apply(COMPARISONS["<"], a + 1, at=a)


def test_a_wrong_witness_is_not_believed():
    chain = Chain.begin(IntegralOver(sp.exp(-2 * x), x, 0, sp.oo), Model())
    assert not chain.apply(total_mass, Gamma(1, 2), 1)
    assert not chain.apply(total_mass, Normal(0, 1), sp.S.Half)
    assert chain.apply(total_mass, Gamma(1, 2), sp.S.Half)


def test_divergent_integrals_cannot_be_made_to_cancel():
    first, second = (IntegralOver(sp.exp(-c * x) / x, x, 0, sp.oo) for c in (2, 1))
    chain = Chain.begin(first - second, Model())
    change = IntegralOver(u / 2, u, 0, sp.oo)
    assert not chain.apply(substitution, change, at=first)
    side = chain.lemma(first)
    assert side.apply(substitution, change)
    assert not chain.apply(by_lemma, side, at=first)


@pytest.mark.parametrize(
    ("term", "draws"),
    [
        (Expect(1 / X), [Draw(X, Normal(0, 1))]),
        (Expect(X / Y), [Draw(X, Normal(0, 1)), Draw(Y, Normal(0, 1))]),
        (Expect(X), [Draw(Y, Gamma(sp.S.Half, sp.S.Half)), Draw(X, Normal(0, 1 / Y))]),
        (sp.Add(Expect(1 / X), -Expect(1 / X), evaluate=False), [Draw(X, Normal(0, 1))]),
    ],
    ids=str,
)
def test_a_mean_that_does_not_exist_is_not_zero(term, draws):
    assert prove(Claim(term, "=", sp.S.Zero), Model.of(*draws)) is None
    with pytest.raises(NoClosedForm):
        solve(term, Model.of(*draws))


def test_a_derivation_survives_pickling():
    (derivation,) = derivations("bivariate-determinant")
    copy = pickle.loads(pickle.dumps(derivation))
    replay(copy)
    assert all(step.rule is RULES[step.rule.name] for step in copy.steps)
