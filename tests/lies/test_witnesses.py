"""Hostile witnesses are offered to every rule, and the judge checks whatever replays."""

import random

import sympy as sp

from derivations.kernel import guard
from derivations.kernel.algebraic import simplify
from derivations.rules import Step
from derivations.terms import Model, symbols
from tests.lies.witnesses import (
    accepted,
    attacks,
    hides_a_need,
    honest_uses,
    hunt,
    objection,
    without_a_value,
)


def test_no_rule_takes_a_witness_that_may_have_no_value():
    taken = []
    for name, ((step, model), *_) in sorted(honest_uses()[1].items()):
        offers = list(without_a_value(step))
        for spoiler, witness in random.Random(name).sample(offers, min(10, len(offers))):
            taken += [(name, spoiler, witness)] if hides_a_need(step, witness, model) else []
    assert [(name, spoiler) for name, spoiler, _ in taken] == []


def test_the_judge_finds_nothing_against_what_replays():
    found = list(hunt(seed=0, tries=4, uses_a_rule=3))
    assert len(found) > 40, "too few got through for the judge to have been asked"
    assert [(name, attack, theorem.claim, x) for name, attack, theorem, x in found if x] == []


def test_the_hunt_would_catch_a_kernel_with_no_guard(monkeypatch):
    (x,) = symbols("x")
    step = Step(simplify, x, x, x, (x,))
    ((_, witness, model),) = (each for each in attacks(step, Model()) if each[0] == "exp log")
    assert accepted(step, witness, model) is None
    monkeypatch.setattr(guard.Guard, "use_of_rule", lambda *_: None)
    assert witness[0].has(sp.log) and objection(accepted(step, witness, model))
