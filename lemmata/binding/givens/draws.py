"""From a given that states a law to its draws."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import sympy as sp
from sympy import S

from derivations import terms as t
from derivations.algebra import Context
from derivations.laws import Law, Written
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions import variables
from lemmata.binding.expressions.ellipses import expanded
from lemmata.binding.givens.facts import free_indices, qualifying
from lemmata.binding.notes import Convention, Guess
from lemmata.binding.probability import conditioning, laws
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax import vocabulary as v
from lemmata.syntax.naming import key_of
from lemmata.syntax.tree import Apply, Listing, Node, Relation, Sign, Table, bracketed, items, ungrouped


def written(scope: Scope, point: Any, value: Any, stated: list[Any], whole: bool) -> Written:
    """A density on the interval that its conditions, its cases or an indicator in it give."""
    value, inside = _within_bounds(scope, value, [point])
    stated = [*stated, *inside] or [each for each in scope.facts if point in each.free_symbols]
    whole = whole or t.Whole(point) in stated
    value, stated, whole = _on_listed_values(value, point, stated, whole)
    lower, upper = scope.bounds_in(stated, point, whole)
    bound = t.value_of(point) if scope.symbols.is_random(point.name) else point
    return Written(t.Formula(t.rename(value, {point: bound}), bound), lower, upper, whole)


def _on_listed_values(value: Any, point: Any, stated: list[Any], whole: bool) -> tuple[Any, list[Any], bool]:
    """A point that is one of a few whole numbers, as in x in {-1, 1}, has a mass at each and none between."""
    for fact in (each for each in stated if isinstance(each, sp.Or)):
        if all(isinstance(x, sp.Eq) and x.lhs == point and x.rhs.is_Integer for x in fact.args):
            values = [each.rhs for each in fact.args]
            mass = sp.Piecewise((value, fact), (0, True), evaluate=False)
            return mass, t.integers(min(values), max(values)).conditions(point), True
    return value, stated, whole


def _within_bounds(scope: Scope, value: Any, points: list[Any]) -> tuple[Any, list[Any]]:
    """A density without the cases and indicators that only bound its points, and those bounds."""
    parts = list(value.args) if isinstance(value, sp.Mul) else [value]
    found: list[Any] = []
    for at, part in enumerate(parts):
        if isinstance(part, sp.Piecewise) and len(part.args) == 2 and part.args[1].expr == 0:
            inside = sp.And.make_args(part.args[0].cond)
            if all(_bounds(scope, each, points) for each in inside):
                found, parts[at] = [*found, *inside], part.args[0].expr
    return a.times(*parts), found


def _bounds(scope: Scope, fact: Any, points: list[Any]) -> bool:
    ends = (scope.bounds_in([fact], each) for each in points)
    return isinstance(fact, t.Whole) or any(each != (-S.Infinity, S.Infinity) for each in ends)


def add_joint_density(scope: Scope, given: Node, link: Relation) -> None:
    """f(x, y) = ... gives X its marginal density, and Y the density that is left."""
    side, right = link.left, link.right
    (x, y), (first, second) = (
        map(scope.read, c.parameters_of(side)),
        map(t.symbol, scope.symbols.described[given]),
    )
    joint, stated = _within_bounds(scope, a.scalar(scope, right, scope.read(right)), [x, y])
    stated += qualifying(scope, given)
    scope.facts += [each for each in stated if not each.has(x, y)]
    stated = [each for each in stated if each.has(x, y)]
    whole = t.Whole(x) in stated
    if not stated and not t.contains(joint, sp.Piecewise) or whole != (t.Whole(y) in stated):
        raise side.unreadable("the region of the density beside it, as in 0 < x < y < 1")
    inner = scope.bounds_in(sorted(stated, key=lambda each: not each.has(x)), y, whole)
    own = scope.bounds_in([each for each in stated if not each.has(y)], x, whole)
    alone = scope.bounds_in([each for each in stated if not each.has(x)], y, whole)
    outer = [  # in 0 < x < y < 1, the bounds on y are bounds on x too
        end if not t.is_infinite(end) or inner[1 - at] != x else alone[at] for at, end in enumerate(own)
    ]
    kept = [each for each in stated if not _is_in_range(scope, each, {x: outer, y: inner}, whole)]
    if kept:
        joint = sp.Piecewise((joint, sp.And(*kept)), (0, True), evaluate=False)
    marginal = (t.SumOver if whole else t.IntegralOver)(joint, y, *inner)
    rest = Written(t.Formula(a.divided(scope, right, joint, marginal), y), *inner, whole)
    _add_draw(scope, given, first, Written(t.Formula(marginal, x), outer[0], outer[1], whole), [])
    _add_draw(scope, given, second, t.substitute(rest, {x: first}, evaluate=False), [])


def _is_in_range(scope: Scope, fact: Any, ranges: dict[Any, Any], whole: bool) -> bool:
    """Whether the range of a point says all that a condition does."""
    pairs = (zip(scope.bounds_in([fact], x, whole), ends, strict=True) for x, ends in ranges.items())
    return isinstance(fact, t.Whole) or any(
        end == kept and not t.is_infinite(end) for each in pairs for end, kept in each
    )


def add_density(scope: Scope, given: Node, link: Relation) -> None:
    """f_X(x) = ..., P(X = k) = ... or p(x | z) = N(x; z, 1): a law stated through its density."""
    side, right = link.left, link.right
    density = scope.read(side)
    if isinstance(density, t.Probability):
        (variable, point), held = density.body.args, density.given
    elif isinstance(density, t.Density) and len(density.variables) == 1:
        (variable,), (point,), held = density.args
    else:
        raise side.unreadable("the density of one variable")
    extra = qualifying(scope, given)
    if laws.is_law(right, scope):
        law, at = laws.law_and_point(scope, right)
        if at is not None and at != point:
            raise right.unreadable("a density at the same point as on the left")
        laws.fitted(scope, side, variable, law)
    elif isinstance(point, sp.Symbol):
        own = [each for each in extra if point in each.free_symbols]
        law = written(
            scope, point, a.scalar(scope, right, scope.read(right)), own, isinstance(density, t.Probability)
        )
        if link.sign.text == "propto":
            formula, lower, upper, whole = law.args
            total = (t.SumOver if whole else t.IntegralOver)(formula.body, formula.variable, lower, upper)
            law = Written(
                formula.with_body(a.divided(scope, right, formula.body, total)), lower, upper, whole
            )
        if not own and law.support == t.REALS and not t.contains(law, sp.Piecewise):
            if t.contains(law, sp.factorial, sp.binomial):
                raise side.unreadable(r"the values of this variable, as in k = 0, 1, \dots")
            scope.notes.append(Guess(f"the density of {variable} holds on the whole line"))
    else:
        raise side.unreadable("a density at a plain letter")
    scope.facts += [each for each in extra if point not in each.free_symbols]
    _add_draw(scope, given, variable, law, list(held))


def add_law(scope: Scope, given: Node, statement: Relation) -> None:
    left, sign, right = statement.left, statement.sign, statement.right
    if c.signs(statement) not in (["~"], ["=", "~"]):
        raise statement.unreadable(r"one variable and its law, as in X \sim N(0, 1)")
    if len(statement.args) > 3:
        raise statement.sign.unreadable("a definition and a law as two givens")
    exact(sign)
    subject, *condition = items(left, "|")
    held, settings = conditioning.given(scope, condition[0]) if condition else ([], [])
    if settings:
        raise condition[0].unreadable("a law for every value of this parameter, or a law for the parameter")
    scope.conditioners += [each for each in held if isinstance(each, sp.Symbol)]

    def read_subject(node: Node) -> Any:
        return variables.named(scope, node) if c.is_variable(c.unsquared(node)) else scope.read(node)

    subjects = expanded(scope, items(subject), t.Each, read_subject)
    first = subjects[0].body if isinstance(subjects[0], t.Each) else subjects[0]
    if isinstance(first, sp.BlockMatrix) and isinstance(right, Apply):
        _shape_blocks(scope, first, right)
    law = named_law(scope, right, t.shape_of(first))
    if law.shape and law.support.total is not None and isinstance(subject, Listing) and not sign.args:
        is_scalar = not t.is_matrix(first)  # counts or weights, listed with no brackets
        subjects = [scope.read(bracketed(subject))] if is_scalar else subjects
    for each in subjects:
        _add_draw(scope, given, each, law, held)
    indices = {index for draw in scope.draws for index, _, _ in draw.ranges}
    for fact in qualifying(scope, given):
        if not (own := fact.free_symbols & indices):
            scope.facts.append(fact)
        elif (
            not any(_bounds(scope, fact, [index]) for index in own)
            or isinstance(fact, t.Whole)
            and fact.subject not in own
        ):
            raise c.qualifiers(given)[-1].unreadable("a run of indices for which the law holds")


def _shape_blocks(scope: Scope, vector: Any, law: Node) -> None:
    """The blocks of a mean and a covariance are cut as the vector is."""
    heights = vector.rowblocksizes
    for table in (each for each in map(ungrouped, c.parameters_of(law)) if isinstance(each, Table)):
        for height, row in zip(heights, table.args, strict=False):
            for width, cell in zip(heights if len(row.args) > 1 else [S.One], row.args, strict=False):
                key = scope.symbols.key(cell) if c.is_variable(cell) else ""
                if a.is_open(scope, key) or key in scope.shapes.guessed:
                    scope.declare(key, (height, width))


def exact(sign: Sign) -> None:
    if any(each.text.lower().replace(".", "") not in v.SAMPLING | {"", "perp"} for each in sign.notes):
        raise sign.unreadable("an exact law; an approximate or limiting one cannot be judged")


def named_law(scope: Scope, node: Node, shape: t.Shape | None) -> Law:
    head = node.head if isinstance(node, Apply) else node
    if c.is_variable(head) and (key_of(head) in scope.symbols.functions or key_of(head) in scope.named_laws):
        return conditioning.law_of_function(scope, node, after_tilde=True)[1]
    return laws.law(scope, node, shape)


def _add_draw(scope: Scope, given: Node, subject: Any, law: Law, held: list[Any]) -> None:
    ranges = []
    if isinstance(subject, t.Each):
        letters = [each for each in free_indices(scope, law) if each.name in customs.INDEX]
        index = letters[0] if len(letters) == 1 else subject.variable
        ranges.append((index, subject.lower, subject.upper))
        subject = t.instance(subject, index)
    shift = _step_ahead(scope, subject, law)
    if shift:
        (time,) = subject.indices[0].free_symbols
        law, *held = (t.substitute(each, {time: time - shift}, evaluate=False) for each in (law, *held))
        subject = subject.family[time]
    if isinstance(subject, t.Entry):
        for position, index in enumerate(subject.indices):
            if index.is_Symbol and index not in [each[0] for each in ranges] and index.name in customs.INDEX:
                stated = [each for each in qualifying(scope, given) if index in each.free_symbols]
                ends = tuple(each + shift for each in scope.bounds_in(stated, index, True))
                usual = (
                    ends
                    if ends[1].is_finite
                    else variables.span(scope, subject.family.name, position, index.name)
                )
                ranges.append((index, ends[0] if ends[0].is_finite else usual[0], usual[1]))
    parts = [subject.body] if isinstance(subject, t.Column) else _leaves(subject)
    if not all(isinstance(each, sp.Symbol | sp.MatrixSymbol | t.Entry) for each in parts):
        raise given.unreadable(r"a variable to the left of \sim; define a name for an expression first")
    laws.fitted(scope, given, subject, law)
    law = _on_stated_support(scope, subject, law)
    if (
        len(parts) == 1
        and law.shape
        and not any(a.key_of_term(x) in scope.shapes.guessed for x in t.subterms(law))
    ):
        scope.shapes.guessed.discard(a.key_of_term(subject))
    cases = []
    for each in held:
        each = each.body if isinstance(each, t.Each) else each
        if isinstance(each, sp.Eq) and isinstance(each.rhs, sp.Symbol | sp.MatrixSymbol | t.Entry):
            law = t.substitute(law, {each.rhs: each.lhs}, evaluate=False)
        elif isinstance(each, sp.logic.boolalg.Boolean) and not each.is_Symbol:
            cases.append(each)
    _keep(scope, given, t.Draw(subject, law, tuple(ranges)), cases)


def _step_ahead(scope: Scope, subject: Any, law: Law) -> Any:
    """The 1 of X_{t+1} ~ N(X_t, 1), if the chain has a first member: the law is then that of every step."""
    if not isinstance(subject, t.Entry) or len(subject.indices) != 1 or not law.has(subject.family):
        return 0
    shift, time = subject.indices[0].as_coeff_Add()
    is_step = time.is_Symbol and time.name in customs.INDEX and subject.family.name in scope.symbols.started
    return shift if is_step else 0


def _on_stated_support(scope: Scope, subject: Any, law: Law) -> Law:
    """A count whose values are listed, such as a geometric one from 0, has the convention that fits."""
    facts = [each.subject if isinstance(each, t.Every) else each for each in scope.facts]
    own = [each.subject for each in facts if isinstance(each, t.Whole)]
    listed = next((each for each in own if a.key_of_term(each) == a.key_of_term(subject)), None)
    if (
        listed is None
        or not law.support.integer
        or (first := scope.bounds_in(facts, listed, True)[0]) == law.support.lower
    ):
        return law
    for says, rival in law.conventions().items():
        if rival.support.integer and rival.support.lower == first:
            scope.notes.append(
                Convention(f"{says}, as the values of {a.key_of_term(subject).removesuffix('[]')} show")
            )
            return rival
    return law


def _leaves(term: Any) -> list[Any]:
    if isinstance(term, sp.MatrixBase | sp.BlockMatrix):
        return [leaf for part in t.children(term) for leaf in _leaves(part)]
    return [term]


def _keep(scope: Scope, given: Node, draw: t.Draw, cases: list[Any]) -> None:
    """Add a draw. Laws of one family stated case by case become one law with cases in its parameters."""
    earlier = next((each for each in scope.draws if each.variable == draw.variable), None)
    if earlier == draw:
        return
    if earlier and not cases and isinstance(earlier.law, Written) != isinstance(draw.law, Written):
        named, stated = (draw, earlier) if isinstance(earlier.law, Written) else (earlier, draw)
        meant = with_density(scope, named, stated.law) or _as_written(scope, named, stated.law)
        scope.draws[scope.draws.index(earlier)] = meant
        return
    if cases and not any(map(t.is_matrix, draw.law.args)) and not isinstance(draw.law, Written):
        pieces = [[(each, sp.And(*cases))] for each in draw.law.args]
        if (
            earlier
            and type(earlier.law) is type(draw.law)
            and all(isinstance(x, sp.Piecewise) for x in earlier.law.args)
        ):
            pieces = [[*old.args, *new] for old, new in zip(earlier.law.args, pieces, strict=True)]
            scope.draws.remove(earlier)
            earlier = None
        draw = replace(draw, law=draw.law.func(*(sp.Piecewise(*each, evaluate=False) for each in pieces)))
    elif cases:
        raise given.unreadable("a law given a variable, not given an event")
    if earlier:
        raise given.unreadable("one law for each variable")
    scope.draws.append(draw)


def with_density(scope: Scope, named: t.Draw, stated: Law) -> t.Draw | None:
    """The draw under that convention of its law which has this density, if one has."""
    x = t.value_of(t.symbol("x"))
    for law in (named.law, *named.law.conventions().values()) if not named.law.shape else ():
        context = Context.of(t.Model.of(*scope.facts, *law.conditions(), *law.support.interior.conditions(x)))
        if context.equal(law.density(x), stated.density(x)):
            return replace(named, law=law)
    return None


def _as_written(scope: Scope, named: t.Draw, stated: Law) -> t.Draw:
    scope.facts += named.law.conditions()
    scope.notes.append(Convention(f"{named.variable} has the density that is written out"))
    return replace(named, law=stated)
