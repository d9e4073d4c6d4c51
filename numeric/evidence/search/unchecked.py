"""Why a claim that held at every point tried may yet be wrong."""

from __future__ import annotations

from itertools import combinations_with_replacement

from sympy import Basic, Mul, Symbol

from derivations import terms as t
from derivations.terms import subterms
from numeric.evidence.points.setting import Setting, core_of, free_in


def doubt(setting: Setting) -> str:
    """Why the points that satisfy the givens may be more special than the author meant, if they are."""
    if setting.shares_a_stated_law:
        return "a variable has the law of one with a stated law or a definition: state its own"
    if is_about_tails(setting):
        return "made-up laws and functions are too tame to show what happens far out"
    independent = [setting.mentions(fact) for fact in setting.independences]
    for pair in combinations_with_replacement(setting.originals, 2):
        owners = {setting.originals[name] for name in pair}
        is_coupled = len(owners) == 1 and all(isinstance(name, Symbol) for name in pair)
        if not is_coupled and not any(set(pair) <= names for names in independent):
            return "variables that share a law were tried only as independent ones, which no given says"
    for fact in setting.model.facts:
        for node in subterms(fact):
            if isinstance(node, t.Covariance) and 0 not in core_of(fact).args:
                first, second = (setting.mentions(arg) & setting.random for arg in node.args[:2])
                if first.isdisjoint(second) and setting.arbitrary.isdisjoint(first | second):
                    return "a covariance is given for variables that separate laws make independent"
    return ""


def is_about_tails(setting: Setting) -> bool:
    """Whether the claim turns on how a made-up law or function behaves far out."""
    made_up = setting.arbitrary | setting.calls - setting.definitions.keys()
    is_of_tails = any(map(t.is_infinite, setting.subjects)) or any(map(_weighs_a_tail, setting.nodes))
    return is_of_tails and any(setting.mentions(each) & made_up for each in setting.subjects)


def _weighs_a_tail(node: Basic) -> bool:
    """As in the limit of t P(X > t)."""
    if not isinstance(node, t.LimitOf):
        return False
    moving = [each for each in Mul.make_args(node.body) if node.variable in free_in(each)]
    return {each.has(t.Probability) for each in moving} == {True, False}
