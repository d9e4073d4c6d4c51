"""Every rule, against the independent judge.

The claims in `claims/` are model-written pairs: a true formula and a false twin. Proving them and deriving
the catalogue exercises the rules, and the judge then evaluates both sides of what each rule did.
"""

import pytest
import sympy as sp

from derivations.rules import RULES, Kind
from derivations.tactics import questions
from derivations.terms import Claim
from numeric.evidence import Effort, judge
from tests.lies.witnesses import PAIRS, honest_uses, proofs


def verdict(step, model, after):
    variables = tuple(step.witness[-1]) if step.relation == "propto" else ()
    return judge(Claim(step.before, step.relation, after, variables), model, effort=Effort.QUICK).status


def test_true_claims_are_proved_and_every_rule_is_used():
    missed, uses = honest_uses()
    assert missed == []
    assert RULES.keys() - uses.keys() == set(), "no derivation uses these rules"


def test_theorems_and_only_theorems_are_kept_apart():
    for rule in RULES.values():
        module = getattr(rule.apply, "func", rule.apply).__module__
        assert (rule.kind is Kind.THEOREM) == module.startswith("derivations.rules.theorems"), rule


def test_every_rule_is_confirmed():
    unconfirmed = []
    for name, found in honest_uses()[1].items():
        for step, model in found:
            status = verdict(step, model, step.after)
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
    assert verdict(step, derivation.model, step.after) == "supported"
    assert verdict(step, derivation.model, step.after.func(*step.after.args[1:], sp.S.Zero)) == "refuted"
