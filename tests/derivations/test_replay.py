import pickle
from dataclasses import replace

import pytest
import sympy as sp

from derivations.kernel.algebraic import comparison, simplify
from derivations.kernel.lemmas import by_lemma
from derivations.laws import Beta, Gamma, Normal
from derivations.results import CATALOGUE, Part
from derivations.rules import RULES, Derivation, ReplayError, Step, replay
from derivations.rules.densities import same_density
from derivations.rules.theorems.integration import substitution, total_mass
from derivations.rules.transforms import monotone_event
from derivations.tactics import Chain, NoClosedForm, find_proof, solve
from derivations.tactics.reasons import write_out
from derivations.terms import (
    Claim,
    Definition,
    Density,
    Draw,
    Expect,
    Formula,
    IntegralOver,
    LawOf,
    Model,
    Probability,
    SumOver,
    is_matrix,
    symbols,
)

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
    assert not chain.apply(comparison["<"], a + 1, at=a)


def test_a_wrong_witness_is_not_believed():
    chain = Chain.begin(IntegralOver(sp.exp(-2 * x), x, 0, sp.oo), Model())
    assert not chain.apply(total_mass, Gamma(1, 2), 1)
    assert not chain.apply(total_mass, Normal(0, 1), sp.S.Half)
    assert chain.apply(total_mass, Gamma(1, 2), sp.S.Half)


def test_divergent_integrals_cannot_be_made_to_cancel():
    first, second = IntegralOver(sp.exp(-2 * x) / x, x, 0, sp.oo), IntegralOver(sp.exp(-u) / u, u, 0, sp.oo)
    chain = Chain.begin(first - second, Model())
    change = IntegralOver(u / 2, u, 0, sp.oo)
    side = chain.lemma(first)
    assert side.apply(substitution, change) and side.term == second
    assert not chain.apply(substitution, change, at=first)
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
    assert find_proof(Claim(term, "=", sp.S.Zero), Model.of(*draws)) is None
    with pytest.raises(NoClosedForm):
        solve(term, Model.of(*draws))


def test_a_derivation_survives_pickling():
    (derivation,) = derivations("bivariate-determinant")
    copy = pickle.loads(pickle.dumps(derivation))
    replay(copy)
    assert all(step.rule.apply is RULES[step.rule.name].apply for step in copy.steps)


def test_replay_rejects_a_trusted_rule_that_claims_another_relation():
    forged = replace(comparison["<"], relation="=")
    with pytest.raises(ReplayError, match="not a trusted rule"):
        replay(Derivation(Model(), a, (Step(forged, a, a + 1, a, (a + 1,)),)))


def test_one_point_does_not_name_a_law():
    """These two densities agree at 0, which is no new variable."""
    chain = Chain.begin(LawOf(X), Model.of(Draw(X, Normal(1, 1))))
    at_zero = solve(Density(X, 0), chain.context.model)
    assert not chain.apply(same_density, 0, at_zero, Normal(-1, 1))


def test_a_minor_rule_does_not_overlook_a_name_that_varies():
    chain = Chain.begin(SumOver(a, u, 1, 2), Model.of(Definition(a, u**2)))
    assert not chain.apply(write_out, 2 * a)
    assert chain.apply(write_out, 5)


def test_an_observed_sign_does_not_make_a_map_monotone_at_every_outcome():
    chain = Chain.begin(Probability(X <= 1), Model.of(Draw(X, Normal(0, 1)), Draw(Y, Normal(0, 1)), Y > 0))
    assert not chain.apply(monotone_event, Formula(Y * x, x))
    assert chain.apply(monotone_event, Formula(2 * x, x))
