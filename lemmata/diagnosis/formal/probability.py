"""Densities, probabilities and means under a generic joint law.

Each letter for a density has a law of its own: a mixture of laws under which the variables are independent.
Such a mixture has no independence, and its marginals are found by leaving factors out. So Bayes' rule,
the chain rule and summing a variable out all hold, without a list of the variables.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import reduce
from itertools import product

import numpy as np

from lemmata.diagnosis.formal.arithmetic import add, is_array, written_out
from lemmata.diagnosis.formal.binders import node_of, over
from lemmata.diagnosis.formal.choices import Kind
from lemmata.diagnosis.formal.explicit import MEANS, call
from lemmata.diagnosis.formal.point import Cell, NoValue, Scope, Value, uniform
from lemmata.diagnosis.formal.survey import (
    family,
    is_average,
    is_capital,
    is_density,
    plain,
    split_at_bar,
    variables,
)
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax import tree as t
from lemmata.syntax.naming import spelling
from lemmata.syntax.tree import Node, is_a, stem

_COMPONENTS = 2
_MOST_VARIABLES = 4  # in one mean under a joint law
_DRAWS = (0.4, 0.3, 0.2, 0.1)  # the weights of the joint values in a mean that needs no joint law
# A variable, its value, and the values that it may take. An event is a variable that is 1.
Outcome = tuple[Hashable, Value, Sequence[Value]]
Measure = tuple[str, tuple[Value, ...]]  # a name, and the values of its parameters
Body = Callable[[Scope], Value]


def density(scope: Scope, node: t.Apply) -> float:
    before, given, fixed = (written_out(scope, each) for each in split_at_bar(node.inner))
    script = next((each.script for each in t.walk(node.head) if isinstance(each, t.Sub)), t.EMPTY)
    named = [x for each in c.leaves(script) for x in t.factors(each)] if script else []
    if named and len(named) == len(before + given) and all(is_capital(stem(x).text or " ") for x in named):
        stated = [c.relation(name, "=", value) for name, value in zip(named, before + given, strict=True)]
        before, given, named = stated[: len(before)], stated[len(before) :], []
    name = stem(node.head).text
    name = "p" if name in customs.DENSITY | {"f"} else name
    name += "".join(t.label(x.script) for x in t.walk(node.head) if isinstance(x, t.Sup))
    parameters = [
        x for x in named if c.is_variable(x) and stem(x).text not in scope.point.whole and len(x.text) > 1
    ]
    name += "".join(str(scope.index(x)) for x in named if x not in parameters)
    implied = scope.survey.conditions_only
    if (parameters or fixed or implied) and scope.take(Kind.PARAMETERS_IMPLIED):
        given = [each for each in given if each not in implied]
        parameters, fixed = [each for each in implied if not spelling(each).indices], []
    values = tuple(scope.value(each) for each in (*parameters, *fixed))
    return _chance(scope, (name, values), before + given) / _chance(scope, (name, values), given)


def _chance(scope: Scope, measure: Measure, events: Sequence[Node], known: Sequence[Outcome] = ()) -> float:
    if not events:
        return _mass(scope, measure, known)
    event, *rest = events

    def given(*more: Node) -> float:
        return _chance(scope, measure, [*more, *rest], known)

    if event.text == "emptyset":
        return 0.0
    if is_a(event, t.Binary, "cap") or isinstance(event, t.Product) and all(map(_is_event, event.args)):
        return given(*event.args)
    if is_a(event, t.Binary, "cup"):
        return given(event.left) + given(event.right) - given(*event.args)
    if is_a(event, t.Unary, "not") or isinstance(event, t.Sup) and event.script.text in ("c", "C"):
        return given() - given(event.args[0])
    if isinstance(event, t.Name) and event.text.endswith("bar") and _is_event(event):
        return given() - given(event.with_text(event.text.removesuffix("bar")))
    if c.is_link(event, ">", ">=", "!=", "notin"):
        opposite = {">": "<=", ">=": "<", "!=": "=", "notin": "in"}[event.sign.text]
        return given() - given(c.relation(event.left, opposite, event.right))
    return _chance(scope, measure, rest, [*known, _outcome(scope, event)])


def _is_event(node: Node) -> bool:
    return c.is_variable(node) and is_capital(stem(node).text)


def _outcome(scope: Scope, event: Node) -> Outcome:
    name, value = (event.left, event.right) if c.is_link(event, "=") else (event, event)
    if isinstance(name, t.Word) or not c.is_variable(c.unsquared(name)):
        sides = event.sides if isinstance(event, t.Relation) and not c.is_link(event, "in") else ()
        place = [scope.scalar(each) for each in sides] or [scope.opaque(event)]
        return ("event", *c.signs(event), *(round(each, 9) for each in place)), 1.0, (0.0, 1.0)
    cells = scope.cells(c.unsquared(name))
    letter, indices = family(c.unsquared(name))[0], tuple(map(scope.index, spelling(name).indices))
    if len(indices) == 1 and family(name) in scope.survey.summed and scope.take(Kind.VALUES):
        nodes = range(1, scope.point.dimension + 1)
        domain = [scope.shaped([node_of(scope, (own, at[1:]), k) for own, at in cells]) for k in nodes]
        is_counted = value is event and isinstance(indices[0], int) and indices[0] in nodes
        return (letter.lower(), ()), domain[indices[0] - 1] if is_counted else scope.value(value), domain
    nodes = range(1, scope.point.dimension + 1)
    found = scope.value(value) if c.is_variable(value) or value is not event else scope.value(value.args[0])
    if isinstance(found, int) or isinstance(value, t.Number):
        return (letter.lower(), indices), found, (0, 1) if value.text in ("0", "1") else nodes
    domain = [scope.shaped([node_of(scope, cell, k) for cell in cells]) for k in nodes]
    return (letter.lower().replace("prime", "'"), indices), found, domain


def _mass(scope: Scope, measure: Measure, outcomes: Sequence[Outcome]) -> float:
    (name, parameters), smooth = measure, scope.point.smooth
    distinct = {variable: (value, domain) for variable, value, domain in outcomes}
    if len(distinct) < len(outcomes) and any(
        np.any(distinct[variable][0] != value) for variable, value, _ in outcomes
    ):
        return 0.0
    is_independent = (
        len(distinct) > 1
        and scope.take(Kind.INDEPENDENT)
        or (Kind.INDEPENDENT, "") in scope.point.choices.made
    )
    shares = [1.0] if is_independent else [uniform(name, k) + 0.3 for k in range(_COMPONENTS)]
    total, scope.point.work = 0.0, scope.point.work + 2 * len(shares) * len(distinct)
    for k, share in enumerate(shares):
        for variable, (value, domain) in distinct.items():
            # Independent members of one family are a sample, and share a law.
            key = name, k, variable[0] if is_independent and len(variable) == 2 else variable  # type: ignore[index,arg-type]
            own = smooth(key, parameters)
            share *= smooth(key, (4 * value, own)) ** 2 / sum(smooth(key, (4 * x, own)) ** 2 for x in domain)
        total += share
    return total / sum(shares)


def law_of(scope: Scope, node: Node, names: Sequence[Node] = ()) -> t.Apply | None:
    """The density that a part names: itself, or one with its letter that stands elsewhere in the step."""
    if isinstance(node, t.Apply):
        before, given, _ = split_at_bar(node.inner)
        if names and (before != list(names) and not isinstance(before[0], t.Relation)):
            rest = [t.gathered(t.Listing, given, ",")] if given else []
            return call(node.head, t.gathered(t.Listing, [t.gathered(t.Listing, names, ","), *rest], "|"))
        return node
    alike = [each for each in scope.survey.densities if stem(each.head) == stem(node)]
    alike = [each for each in alike if not names or split_at_bar(each.inner)[0] == list(names)]
    if (
        names and not alike and stem(node).text not in ("p", "q")
    ):  # a policy or a data set names a law loosely
        alike = [each for each in scope.survey.densities if split_at_bar(each.inner)[0] == list(names)]
    alike.sort(key=lambda each: each.head != node)
    return alike[0] if alike else call(node, t.gathered(t.Listing, names, ",")) if names else None


def weighted_by(scope: Scope, law: t.Apply) -> Iterator[tuple[Scope, float]]:
    names = written_out(scope, split_at_bar(law.inner)[0])
    if not all(c.is_variable(c.unsquared(each)) for each in names):
        raise NoValue("a mean is taken over something that is no variable")
    return (
        (
            inner,
            inner.scalar(law)
            if is_density(law) or stem(law.head).text in scope.survey.sources
            else density(inner, law),
        )
        for inner in over(scope, names)
    )


def average(scope: Scope, node: t.Apply) -> Value:
    """A mean, variance, covariance or correlation."""
    bodies, given, _ = split_at_bar(node.inner)
    name = stem(node.head).text
    script = next((each.script for each in t.walk(node.head) if isinstance(each, t.Sub)), t.EMPTY)
    if len(bodies) != (2 if name.lower() in ("cov", "corr") else 1) and name.lower() != "cov":
        return scope.opaque(node)
    weighted = list(_weighted(scope, script, bodies, given))

    def mean(body: Body) -> Value:
        return reduce(lambda a, b: add(scope, a, b), (weight * body(inner) for inner, weight in weighted))

    def spread(one: Node, other: Node) -> Value:
        first, second = mean(lambda at: at.value(one)), mean(lambda at: at.value(other))
        return mean(lambda at: (at.value(one) - first) * _transposed(at.value(other) - second))

    if name in MEANS:
        return mean(lambda at: at.value(bodies[0]))
    scale = (
        math.sqrt(spread(bodies[0], bodies[0]) * spread(bodies[1], bodies[1]))
        if name.lower() == "corr"
        else 1
    )
    return spread(bodies[0], bodies[-1]) / scale


def _transposed(value: Value) -> Value:
    return value.T if is_array(value) else value


def _weighted(
    scope: Scope, script: Node, bodies: list[Node], given: list[Node]
) -> Iterator[tuple[Scope, float]]:
    stated = c.conditions(script)
    if len(stated) == 1 and not given:
        drawn, source = (
            (stated[0].left, stated[0].right) if c.is_link(stated[0], "~") else (t.EMPTY, stated[0])
        )
        names = list(t.items(t.ungrouped(drawn)))
        is_law = (
            drawn or is_density(source) or isinstance(source, t.Apply) or stem(source).text in ("p", "q", "P")
        )
        if is_law and (law := law_of(scope, source, names)):
            return weighted_by(scope, law)
    label = t.label(script) if script and not scope.take(Kind.PARAMETERS_IMPLIED) else ""
    is_random = _named_by(scope, script, bodies) or _randomness(scope)
    is_joint = scope.survey.needs_joint_law or scope.take(Kind.INDEPENDENT)
    if is_joint:
        return _joint_values(scope, ("p" + label, ()), bodies, given, is_random)
    shares = [each + uniform(label, k) for k, each in enumerate(_DRAWS)]
    return ((scope.redrawing(is_random, k + 1), each / sum(shares)) for k, each in enumerate(shares))


def _named_by(scope: Scope, script: Node, bodies: list[Node]) -> Callable[[str], bool] | None:
    """In E_D the capital names what is averaged over, and y_D varies with it."""
    used = [each for part in scope.survey.parts if is_average(part) for each in variables(part)]
    if (
        not isinstance(script, t.Name)
        or not is_capital(script.text)
        or not any(script in t.walk(x) for x in used)
    ):
        return None
    return frozenset(family(each)[0] for each in used if script in t.walk(each)).__contains__


def _randomness(scope: Scope) -> Callable[[str], bool]:
    """A letter that stands outside every mean somewhere is a constant, unless it is plainly random."""
    point, survey = scope.point, scope.survey
    if point.is_random is None:
        inside = {family(x)[0] for part in survey.parts if isinstance(part, t.Apply) for x in variables(part)}
        marked = {
            each for each in inside if is_capital(each) and each not in point.whole
        } | survey.facts.random
        if marked & survey.outside_means - survey.facts.random and scope.take(Kind.NOT_RANDOM):
            marked -= survey.outside_means - survey.facts.random
        unmarked = inside - marked - survey.outside_means
        if unmarked and marked and scope.take(Kind.ONLY_CAPITALS_RANDOM):
            unmarked = set()
        matrices = {plain(each).lower() for each in marked | unmarked} & survey.matrices.keys()
        point.is_random = frozenset(
            {*marked, *unmarked, *map(plain, marked | unmarked), *matrices}
        ).__contains__
    return point.is_random


def _joint_values(
    scope: Scope, measure: Measure, bodies: list[Node], given: list[Node], is_random: Callable[[str], bool]
) -> Iterator[tuple[Scope, float]]:
    held: dict[Cell, float] = {}
    for each in given:
        name, value = (each.left, each.right) if c.is_link(each, "=") else (each, each)
        held |= scope.entries(name, scope.value(value)) if c.is_variable(name) else {}
    # A mean binds its variables afresh, even within another mean.
    free = Scope(
        scope.point, {x: y for x, y in scope.bound.items() if not is_random(x[0])} | held, scope.redrawn
    )
    cells = list(dict.fromkeys(x for body in bodies for x in free.cells_read(body) if is_random(x[0])))
    if len(cells) > _MOST_VARIABLES:
        raise NoValue("a mean is over too many variables")
    nodes = range(1, scope.point.dimension + 1)
    domains = [[node_of(scope, cell, k) for k in nodes] for cell in cells]
    known = [_outcome(scope, each) for each in given]
    whole = _mass(scope, measure, known)
    for values in product(*domains):
        outcomes = [((x[0].lower(), x[1]), v, d) for x, v, d in zip(cells, values, domains, strict=True)]
        yield (
            free.within(dict(zip(cells, values, strict=True))),
            _mass(scope, measure, [*known, *outcomes]) / whole,
        )


def divergence(scope: Scope, first: Node, second: Node) -> float | None:
    law = law_of(scope, first)
    other = law and law_of(scope, second, () if isinstance(second, t.Apply) else split_at_bar(law.inner)[0])
    if not law or not other or not is_density(law):
        return None
    return sum(share * math.log(share / inner.scalar(other)) for inner, share in weighted_by(scope, law))


def entropy(scope: Scope, inner: Node) -> float | None:
    """H(X, Y | Z), H(p) or the cross-entropy H(p, q)."""
    before, given, _ = split_at_bar(inner)
    if all(map(_is_event, before + given)) and not any(law_of(scope, each) for each in before):
        lower = [t.Name(x.text.lower()) if isinstance(x, t.Name) else x for x in before + given]
        joint, rest = (
            call(t.Name("p"), t.gathered(t.Listing, x, ",")) if x else t.ONE
            for x in (lower, lower[len(before) :])
        )
        assert isinstance(joint, t.Apply)
        return -sum(share * math.log(share / at.scalar(rest)) for at, share in weighted_by(scope, joint))
    law, other = law_of(scope, before[0]), law_of(scope, before[-1])
    if given or len(before) > 2 or not law or not other or not is_density(law):
        return None
    return -sum(share * math.log(at.scalar(other)) for at, share in weighted_by(scope, law))
