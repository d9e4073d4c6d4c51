"""Signs that a counterexample rests on a name which its author meant in a way that no given states."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product

from sympy import Basic, MatrixSymbol, Symbol, preorder_traversal

from derivations.terms import Call, Family, subterms
from numeric.evidence.points.setting import Setting, free_in
from numeric.evidence.search.unchecked import doubt

_ANY_FUNCTION = {"f", "g", "h", "u", "v", "w", "p", "q", "r", "F", "G", "L", "Lcal", "ell", "phi", "psi"}
_CUSTOMARY = re.compile(r"(z|t|chi|F|q)_.*alpha.*|H_n")  # quantiles and harmonic numbers
_MARKED = re.compile(r"hat|tilde|bar|prime|dot|_[A-Z]{1,3}$")  # as an estimator, a derivative or σ_X is


def excuse(setting: Setting) -> str:
    """Why a claim that fails as read may yet be right, if it may."""
    return next(_excuses(setting), "")


def _excuses(setting: Setting) -> Iterator[str]:
    if setting.has_functional_equation or setting.observes_in_a_given:
        yield "a given may be meant for every value of a variable, and could be met at one only"
    if setting.shares_a_stated_law:
        yield doubt(setting)
    model = setting.model
    givens = [*model.facts, *(each.value for each in model.definitions), *(x.law for x in model.draws)]
    for name in _particular_functions(setting, givens):
        yield f"it fails if {name} is an arbitrary function, but a particular one may be meant: define it"
    for definition in model.definitions:
        name = definition.name
        is_idle = isinstance(name, Call) and name.args[0] not in setting.calls
        if is_idle and free_in(name).isdisjoint(setting.mentions(definition.value)):
            yield f"the given for {name.name} was read as a definition, but may be an equation"
    left, right = (
        setting.mentions(side) & _variables(setting) - {*setting.definitions, *setting.draws}
        for side in (setting.subjects[0], setting.subjects[-1])
    )
    described = set().union(*map(free_in, givens))
    for name in sorted((left ^ right) - described, key=str):
        is_alone = {name} in [setting.mentions(side) for side in setting.subjects]
        is_marked = _MARKED.search(name.name) or name in setting.arbitrary and model.draws
        if _is_customary(name) or is_alone and is_marked:
            yield f"it fails if {name.name} is arbitrary, but something particular may be meant: define it"
    used = set().union(*map(setting.mentions, setting.subjects))
    idle = {_stem(name): name for name in setting.definitions if name not in used and isinstance(name, Basic)}
    for name in sorted((left ^ right) - described, key=str):
        if (other := idle.get(_stem(name))) is not None:
            yield f"it fails if {name.name} is any number, but it may be meant as the {other.name} of a given"
    for pair in product(sorted(left - right, key=str), sorted(right - left, key=str)):
        is_linked = any(set(pair) <= setting.mentions(each) for each in model.facts)
        if not is_linked and (_may_be_part(*pair) or _may_be_part(*pair[::-1])):
            yield "it fails if {} and {} are unrelated, but one may be part of the other".format(*pair)


def _is_customary(name: Basic) -> bool:
    is_vector = isinstance(name, MatrixSymbol) or isinstance(name, Family) and name.member_shape
    is_unit_vector = is_vector and _stem(name) == "e" and (isinstance(name, Family) or "_" in name.name)
    return bool(is_unit_vector or _CUSTOMARY.fullmatch(name.name))


def _stem(name: Basic) -> str:
    return re.split(r"[_^]", name.name)[0].replace("bold", "")


def _variables(setting: Setting) -> set[Basic]:
    return {node for node in setting.nodes if isinstance(node, Symbol | MatrixSymbol | Family)}


def _particular_functions(setting: Setting, givens: list[Basic]) -> list[str]:
    """The undefined functions that are used just once, or whose letter is not one for any function."""
    described = {node.name for each in givens for node in subterms(each) if isinstance(node, Call)}
    calls = [node for side in setting.subjects for node in preorder_traversal(side) if isinstance(node, Call)]
    names = [node.name for node in calls if node.args[0] not in setting.definitions]
    averaged = {node.name for node in calls if not setting.random.isdisjoint(free_in(node))}
    return [
        name
        for name in sorted(set(names) - described)
        if names.count(name) == 1 and name not in averaged or name.partition("_")[0] not in _ANY_FUNCTION
    ]


def _may_be_part(part: Basic, whole: Basic) -> bool:
    """Whether they are like the rows x_i and the matrix X."""
    letters = {_stem(each).lower() for each in (part, whole)}
    is_indexed = isinstance(part, Family) or "_" in part.name and "_" not in whole.name
    return is_indexed and isinstance(whole, MatrixSymbol) and len(letters) == 1
