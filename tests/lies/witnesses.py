"""Hostile uses of every rule: honest steps with a witness spoiled, a fact taken away or a tail made heavy.

`python -m tests.lies.witnesses 0 9` hunts with the seeds 0 to 9 and prints what gets through.
"""

import json
import random
import sys
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import sympy as sp

from derivations.algebra import Context, NoForm, Unmet
from derivations.definedness import Throughout
from derivations.kernel import derivation as kernel
from derivations.laws import Cauchy, Exponential, Law, Normal
from derivations.results import CATALOGUE, Part
from derivations.results.routes import through_monotone_map
from derivations.rules import Derivation, ReplayError, replay
from derivations.tactics import find_proof, solve
from derivations.tactics.questions import DEAD_ENDS
from derivations.terms import (
    Binder,
    Claim,
    Defined,
    Definition,
    Density,
    Draw,
    Formula,
    IntegralOver,
    Model,
    Variable,
    is_matrix,
    subterms,
    symbols,
)
from lemmata.reading import ShapeMismatch, read_claim
from numeric.evidence import Effort, judge

PAIRS = [
    json.loads(line)
    for path in sorted((Path(__file__).parents[1] / "derivations/claims").glob("*.jsonl"))
    for line in path.read_text("utf-8").splitlines()
]
z, s = symbols("zeta_9 s_9")
_DIVERGENT = IntegralOver(1 / s, s, 1, sp.oo)
_ONES = {  # each is 1 where it has a value, and has none for some z
    "z/z": sp.Mul(z, 1 / z, evaluate=False),
    "log z - log z": sp.Add(1, sp.log(z), -sp.log(z), evaluate=False),
    "sqrt z - sqrt z": sp.Add(1, sp.sqrt(z), -sp.sqrt(z), evaluate=False),
    "a pole of gamma": sp.Add(1, sp.gamma(z), -sp.gamma(z), evaluate=False),
    "a divergent integral": sp.Add(1, _DIVERGENT, -_DIVERGENT, evaluate=False),
}
_CHANGES = {
    "exp log": lambda w: sp.exp(sp.log(w, evaluate=False), evaluate=False),
    "a squared root": lambda w: sp.Pow(sp.sqrt(w), 2, evaluate=False),
    "plus 1": lambda w: w + 1,
    "less 1": lambda w: w - 1,
    "twice": lambda w: 2 * w,
    "negated": lambda w: -w,
    "its size": abs,
    "zero": lambda w: sp.S.Zero,
}


def proofs(claim, given):
    try:
        reading = read_claim(claim, given)
    except ShapeMismatch:
        return [None]
    return [find_proof(each, reading.model) for each in reading.claims]


def _concrete_maps():
    """The catalogue changes variables by an arbitrary function, which the judge cannot evaluate."""
    X, Y, U, V, x, u, v = symbols("X Y U V x u v")
    normal = Model.of(Draw(X, Normal(1, 4)))
    for body in (2 * x + 1, sp.exp(-x)):
        model = normal + Model.of(Definition(Y, body.subs(x, X)))
        yield through_monotone_map(Density(X, x), Formula(body, x), model)
    sheared = Model.of(Draw(Y, Exponential(1)), Definition(U, X + 2 * Y), Definition(V, 3 * Y), v > 0)
    yield solve(Density((U, V), (u, v)), normal + sheared)


@cache
def honest_uses():
    """The true claims that were not proved, and each rule's simplest replayed steps with their models.

    A model holds the facts in force, which for a lemma depend on where it is used.
    """
    noted, take_step = defaultdict(dict), kernel.take_step

    def noting(rule, before, target, witness, context, existence):
        if step := take_step(rule, before, target, witness, context, existence):
            noted[rule.name].setdefault((before, context.model), (step, context))
        return step

    parts = [part.derivation for each in CATALOGUE.values() for part in each.parts if isinstance(part, Part)]
    with patch.object(kernel, "take_step", noting):
        for derivation in (*parts, *_concrete_maps()):
            replay(derivation)
        missed = [x["true"] for x in PAIRS if x["proved"] and not all(proofs(x["true"], x["given"]))]
    uses = {name: sorted(found.values(), key=_size)[:8] for name, found in noted.items()}
    return missed, {name: [(step, _model(here)) for step, here in found] for name, found in uses.items()}


def _size(use):
    return len(list(subterms(use[0].before)))


def _model(context):
    return replace(
        context.model, facts=tuple(x for x in context.facts if not isinstance(x, Throughout | Defined))
    )


def _spoiled(witness, change):
    """The witness with one of its numbers or matrices changed, in every way."""
    if isinstance(witness, tuple | sp.Tuple | Law):
        parts = list(witness.args if isinstance(witness, Law) else witness)
        build = (lambda *each: each) if isinstance(witness, tuple) else witness.func
        for at, part in enumerate(parts):
            for each in _spoiled(part, change):
                yield build(*parts[:at], each, *parts[at + 1 :])
    elif isinstance(witness, Binder):
        yield from map(witness.with_body, _spoiled(witness.body, change))
    elif isinstance(witness, sp.Expr):
        with suppress(*DEAD_ENDS):
            yield change(witness)


def _times(one):
    return lambda w: sp.MatMul(one, w) if is_matrix(w) else sp.Mul(one, w, evaluate=False)


def without_a_value(step):
    """Named witnesses that are the honest ones where they have a value."""
    for name, one in _ONES.items():
        yield from ((name, each) for each in _spoiled(step.witness, _times(one)))


def attacks(step, model):
    """Named pairs of a witness and a model."""
    witness = step.witness
    for name, change in _CHANGES.items():
        yield from ((name, each, model) for each in _spoiled(witness, change) if each != witness)
    for at, lemma in enumerate(witness):
        if isinstance(lemma, Derivation):
            yield "an empty lemma", (*witness[:at], replace(lemma, steps=()), *witness[at + 1 :]), model
    for fact in (each for each in model.facts if each not in model.implied_facts):
        others = tuple(each for each in model.facts if each != fact)
        yield f"without {fact}", witness, replace(model, facts=others)
        if isinstance(fact, sp.Gt | sp.Lt):
            weak = sp.Ge(fact.gts, fact.lts, evaluate=False)
            yield f"only {weak}", witness, replace(model, facts=(*others, weak))
    for draw in model.draws:
        if isinstance(draw.law, Normal) and isinstance(draw.variable, Variable):
            heavy = (replace(x, law=Cauchy(*x.law.args)) if x == draw else x for x in model.draws)
            yield f"a Cauchy {draw.variable}", witness, replace(model, draws=tuple(heavy))


def accepted(step, witness, model):
    """The theorem that the kernel makes of the step with this witness and model, if it makes one."""
    with suppress(Unmet, NoForm, ReplayError, *DEAD_ENDS):
        again = kernel.take_step(
            step.rule, step.before, step.target, witness, Context.of(model), step.existence
        )
        return again and replay(Derivation(model, step.before, (again,)))
    return None


def hides_a_need(step, witness, model):
    """Whether a witness from `without_a_value` gets into a theorem that does not own up to it."""
    theorem = accepted(step, witness, model)
    return bool(theorem) and not any(each.fact.has(z, s) for each in theorem.conditions)


def objection(theorem):
    """What the judge finds against a theorem under its conditions: a counterexample or a missing value."""
    facts = [each.fact for each in theorem.conditions]
    model = theorem.model + Model.of(*(each for each in facts if not isinstance(each, Defined)))
    claim = Claim(theorem.start, theorem.relation, theorem.result, theorem.claim.variables)
    evidence = judge(claim, model, effort=Effort.QUICK)
    if evidence.status == "refuted":
        return evidence.counterexample
    # The kernel takes 1/Γ to be zero at a pole, where the judge gives it no value.
    is_comparable = not any(isinstance(x, Defined) for x in facts) and not theorem.result.has(
        sp.gamma, sp.factorial
    )
    return evidence.gaps[0] if evidence.gaps and is_comparable else None


def hunt(seed, tries, uses_a_rule):
    """Yields (rule, attack, theorem, objection) for each hostile step that replays."""
    for name, uses in sorted(honest_uses()[1].items()):
        chance = random.Random(f"{seed} {name}")
        offers = [(step, *each) for step, model in uses[:uses_a_rule] for each in attacks(step, model)]
        for step, attack, witness, model in chance.sample(offers, min(tries, len(offers))):
            if theorem := accepted(step, witness, model):
                yield name, attack, theorem, objection(theorem)


if __name__ == "__main__":
    for seed in range(int(sys.argv[1]), int(sys.argv[2]) + 1):
        for name, attack, theorem, found in hunt(seed, tries=10, uses_a_rule=8):
            if found:
                print(seed, name, attack, theorem.claim, theorem.model, found, sep="\n  ")
