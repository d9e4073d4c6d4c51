"""Every rule, against the independent judge.

The claims in `claims/` are model-written pairs: a true formula and a false twin. Proving them and deriving
the catalogue exercises the rules, and the judge then evaluates both sides of what each rule did.
"""

import json
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import pytest
import sympy as sp

from derivations.algebra import Context
from derivations.definedness import Throughout
from derivations.kernel import derivation as kernel
from derivations.laws import Exponential, Normal
from derivations.results import CATALOGUE, Part
from derivations.results.routes import through_monotone_map
from derivations.rules import RULES, replay
from derivations.tactics import find_proof, questions, solve
from derivations.terms import Claim, Defined, Definition, Density, Draw, Formula, Model, subterms, symbols
from lemmata.reading import ShapeMismatch, read_claim
from numeric.evidence import Effort, judge

PAIRS = [
    json.loads(line)
    for path in sorted(Path(__file__).with_name("claims").glob("*.jsonl"))
    for line in path.read_text("utf-8").splitlines()
]
TRIES_A_RULE = 8


def proofs(claim, given):
    try:
        reading = read_claim(claim, given)
    except ShapeMismatch:
        return [None]
    return [find_proof(each, reading.model) for each in reading.claims]


def concrete_maps():
    """The catalogue changes variables by an arbitrary function, which the judge cannot evaluate."""
    X, Y, U, V, x, u, v = symbols("X Y U V x u v")
    normal = Model.of(Draw(X, Normal(1, 4)))
    for body in (2 * x + 1, sp.exp(-x)):
        model = normal + Model.of(Definition(Y, body.subs(x, X)))
        yield through_monotone_map(Density(X, x), Formula(body, x), model)
    sheared = Model.of(Draw(Y, Exponential(1)), Definition(U, X + 2 * Y), Definition(V, 3 * Y), v > 0)
    yield solve(Density((U, V), (u, v)), normal + sheared)


@pytest.fixture
def uses(monkeypatch):
    """Each rule's replayed steps with the facts in force, which for a lemma depend on where it is used."""
    noted, take_step = defaultdict(dict), kernel.take_step

    def noting(rule, before, target, witness, context, existence):
        if step := take_step(rule, before, target, witness, context, existence):
            noted[rule.name].setdefault((before, context.model), (step, context))
        return step

    monkeypatch.setattr(kernel, "take_step", noting)
    return noted


def verdict(step, context, after):
    variables = tuple(step.witness[-1]) if step.relation == "propto" else ()
    model = replace(
        context.model, facts=tuple(x for x in context.facts if not isinstance(x, Throughout | Defined))
    )
    return judge(Claim(step.before, step.relation, after, variables), model, effort=Effort.QUICK).status


def test_true_claims_are_proved_and_every_rule_is_confirmed(uses):
    derivations = [
        part.derivation for result in CATALOGUE.values() for part in result.parts if isinstance(part, Part)
    ]
    for derivation in (*derivations, *concrete_maps()):
        replay(derivation)
    for pair in (each for each in PAIRS if each["proved"]):
        assert all(proofs(pair["true"], pair["given"])), pair["true"]
    assert RULES.keys() - uses.keys() == set(), "no derivation uses these rules"

    unconfirmed = []
    for name, found in uses.items():
        simplest = sorted(found.values(), key=lambda use: len(list(subterms(use[0].before))))[:TRIES_A_RULE]
        for step, context in simplest:
            status = verdict(step, context, step.after)
            assert status != "refuted", (name, step.before, step.after)
            if status == "supported":
                break
        else:
            unconfirmed.append(name)
    assert unconfirmed == []


@pytest.mark.parametrize("share", range(4))
def test_false_twins_are_never_proved(share, monkeypatch):
    monkeypatch.setattr(questions, "WORK_OF_A_PROOF", 2000)  # enough for nine in ten of the true claims
    for pair in PAIRS[share::4]:
        assert not all(proofs(pair["false"], pair.get("false_given", pair["given"]))), pair["false"]


def test_the_judge_would_catch_a_wrong_rule():
    (derivation,) = proofs(r"\frac{d}{dx} x^2 e^x = (2x + x^2) e^x", [])
    step = next(each for each in derivation.steps if each.rule.name == "differentiate")
    context = Context.of(derivation.model)
    assert verdict(step, context, step.after) == "supported"
    assert verdict(step, context, step.after.func(*step.after.args[1:], sp.S.Zero)) == "refuted"
