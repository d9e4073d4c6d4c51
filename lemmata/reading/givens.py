"""From each given to draws, definitions and facts."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import sympy as sp
from sympy import S
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations import terms as t
from derivations.laws import Law, Written
from lemmata.reading import arithmetic as a
from lemmata.reading import clauses as c
from lemmata.reading import conditions, laws, probability, variables
from lemmata.reading.ellipses import expanded
from lemmata.reading.scope import Scope, tidy
from lemmata.reading.survey import DENSITY_LETTERS, INDEX_LETTERS, key_of, spelling, twin
from lemmata.reading.syntax import Node, factors, items, stem, ungrouped

_EXACT_LAW_NOTES = ("", "iid", "i.i.d.", "i.i.d", "ind", "ind.", "indep", "independent", "independently", "perp")


def add_given(scope: Scope, given: Node) -> None:
    scope.statement = given
    kind, statement = c.classify(given), c.core(given)
    if scope.survey.described_variable(given):
        _add_density(scope, given)
    elif kind == "law":
        _add_law(scope, given)
    elif kind == "independence":
        _add_independence(scope, given)
    elif kind == "expression":
        _add_property(scope, statement)
    elif kind != "definition" or not _add_definition(scope, given):
        _add_facts(scope, given)


def declare_shapes(scope: Scope, given: Node) -> None:
    statement = c.core(given)
    if c.signs(statement) == ["in"]:
        shape = conditions.values(scope, statement.args[2]).shape
        for each in items(statement.args[0]):
            if c.is_variable(each):
                scope.declare(scope.survey.key(each), shape)


# Facts


def free_indices(scope: Scope, term: Any) -> list[Any]:
    """The indices for which a given holds at every value."""
    found = set()
    for each in t.subterms(term):
        if isinstance(each, t.Entry | MatrixElement):
            found |= sp.Tuple(*each.args[1:]).free_symbols
    survey = scope.survey
    free = (each for each in found & term.free_symbols if isinstance(each, sp.Symbol))
    fixed = survey.sizes | survey.defined | survey.drawn
    return sorted((each for each in free if each.name not in fixed), key=str)


def qualifying(scope: Scope, statement: Node) -> list[Any]:
    return [fact for each in c.qualifiers(statement) if c.signs(each) for fact in conditions.facts(scope, each)]


def _add_facts(scope: Scope, given: Node) -> None:
    statement = c.core(given)
    if c.signs(statement) == ["="] and _names_a_moment(scope, statement):
        return
    _add_general(scope, given, conditions.facts(scope, statement))


def _add_general(scope: Scope, given: Node, facts: list[Any]) -> None:
    extra = qualifying(scope, given)
    for fact in facts:
        indices = free_indices(scope, fact)
        unmet = [sp.Not(each) for each in extra if _narrows(scope, each, indices)]
        scope.facts.append(t.Every(sp.Or(*unmet, fact), *indices) if indices else fact)
        scope.facts += [each for each in extra if not each.free_symbols & set(indices)]


def _narrows(scope: Scope, condition: Any, indices: list[Any]) -> bool:
    """Whether a condition on an index says more than that it lies in its range."""
    if not condition.free_symbols & set(indices) or isinstance(condition, t.Whole):
        return False
    is_end = isinstance(condition, sp.Ge | sp.Le) and condition.lhs in indices
    return not (is_end and (condition.rhs == 1 or condition.rhs.is_Symbol and condition.rhs not in indices))


def _names_a_moment(scope: Scope, statement: Node) -> bool:
    """E[X] = mu defines mu, if nothing else does."""
    left, _, right = statement.args
    if left.kind != "apply" or not c.is_variable(right) or scope.survey.key(right) in scope.survey.defined:
        return False
    value, name = scope.read(left), scope.read(right)
    if not isinstance(value, t.Conditional) or free_indices(scope, value) or scope.draws or value.has(name):
        return False
    if not isinstance(name, sp.Symbol | sp.MatrixSymbol) or scope.model.meaning(name) is not None:
        return False
    value, name = a.alike(scope, statement, "compare", [value, name])
    scope.definitions.append(t.Definition(name, value))
    return True


def _add_property(scope: Scope, statement: Node) -> None:
    """A \\text{ is symmetric}, and the like."""
    *earlier, last = items(statement)
    *subject, word = factors(last)
    said = word.text.lower().removeprefix("is").removeprefix("are") if word.kind == "word" else ""
    known = [each for each in _PROPERTIES if each in said]
    for each in known:
        said = said.replace(each, "")
    if not known or len(subject) != 1 or said not in ("", "and"):
        raise statement.unreadable("a law, a definition, a domain, a constraint or an independence")
    for node in (*earlier, *subject):
        length = scope.shapes.unknown(node.source, node.start)
        matrix = a.widened(scope, scope.read(node), (length, length))
        if not t.is_matrix(matrix):
            raise node.unreadable("a matrix")
        scope.facts += [_PROPERTIES[each](a.square(scope, node, matrix, "say that of")) for each in known]


_PROPERTIES = {
    "symmetric": lambda m: sp.Eq(m, sp.Transpose(m), evaluate=False),
    "positivedefinite": t.PositiveDefinite,
    "positivesemidefinite": t.PositiveSemidefinite,
    "invertible": lambda m: sp.Ne(sp.Determinant(m), 0, evaluate=False),
    "nonsingular": lambda m: sp.Ne(sp.Determinant(m), 0, evaluate=False),
    "orthogonal": lambda m: sp.Eq(sp.MatMul(sp.Transpose(m), m), sp.Identity(m.shape[0]), evaluate=False),
    "idempotent": lambda m: sp.Eq(sp.MatMul(m, m), m, evaluate=False),
}


def _add_independence(scope: Scope, given: Node) -> None:
    statement = c.core(given)
    if set(c.signs(statement)) != {"perp"}:
        raise statement.unreadable(r"an independence such as X \perp Y \mid Z")
    *sides, last = statement.args[::2]
    last, *condition = items(last, "|") or [last]
    groups = [expanded(scope, items(ungrouped(each)), t.Each) for each in (*sides, last, *condition) if each]
    held = sp.Tuple(*groups.pop()) if condition else sp.Tuple()
    if not last:  # X, Y, Z independent
        groups = [[each] for each in groups[0]]
        if len(groups) < 2 or any(isinstance(each[0], t.Each) for each in groups):
            if all(scope.survey.key(each) in scope.survey.drawn for each in c.variables(sides[0]) if each.args):
                return
            raise statement.unreadable("two or more variables, or a sample with a law")
    rests = [[each for group in groups[at + 1 :] for each in group] for at in range(len(groups) - 1)]
    found = [t.Independent(sp.Tuple(*one), sp.Tuple(*rest), held) for one, rest in zip(groups, rests, strict=False)]
    keys = {a.key_of_term(each) for group in groups for each in group}
    if keys <= scope.survey.drawn and not held and not any(each.law.free_symbols & scope.model.random for each in scope.draws):
        if all(isinstance(each.variable, sp.Symbol | sp.MatrixSymbol | t.Entry) for each in scope.draws):
            return  # separate draws are independent already
    _add_general(scope, given, found)


# Definitions


def _add_definition(scope: Scope, given: Node) -> bool:
    """Add a definition, unless the name has a law or a meaning already, which makes it a constraint."""
    statement, survey = c.core(given), scope.survey
    side, _, right = statement.args[:3]
    if side.kind == "apply":
        if survey.functions.get(key_of(side.args[0])) != given:
            return False
        _add_function(scope, given)
    elif laws.is_law(scope, right) and not right.args[1].args[0].has("list", "|", ";"):
        scope.named_laws[key_of(side)] = t.symbol("x"), laws.law(scope, right)
    else:
        key = survey.key(side)
        if key not in survey.defined or key in survey.drawn:
            return False
        value = scope.read(right)
        if isinstance(value, t.ArgOptimum) and isinstance(value.variable, sp.Tuple):
            raise side.unreadable(r"one name for each variable, as in (a, b) = \arg\max")
        if key in survey.declared and key in scope.shapes.of and key not in scope.shapes.guessed:
            value = a.alike(scope, statement, "compare", [variables.named(scope, side), value])[1]
        else:
            scope.shapes.set(key, t.shape_of(value))
        name = variables.named(scope, side)
        if not _can_define(scope, name, value) or any(c.signs(each) and not c.is_range(each) and isinstance(name, t.Entry) and "!=" in c.signs(each) for each in c.qualifiers(given)):
            return False
        scope.definitions.append(t.Definition(name, value))
        indices = set(free_indices(scope, name))
        scope.facts += [each for each in qualifying(scope, given) if not each.free_symbols & indices]
    if len(statement.args) > 3:
        _add_general(scope, given, conditions.facts(scope, statement.with_args(*statement.args[2:])))
    return True


def _can_define(scope: Scope, name: Any, value: Any) -> bool:
    if not isinstance(name, sp.Symbol | sp.MatrixSymbol | t.Entry) or scope.model.meaning(name) is not None:
        return False
    if isinstance(name, t.Entry):
        letters = [each for each in name.indices if each.free_symbols]
        if not all(each.is_Symbol for each in letters) or len(set(letters)) < len(letters):
            return False
    own = name.family if isinstance(name, t.Entry) else name
    return own not in scope.model.unfold(value).free_symbols


def _add_function(scope: Scope, given: Node) -> None:
    side, _, right = c.core(given).args[:3]
    head, survey = side.args[0], scope.survey
    nodes = c.parameters_of(side)
    indices = spelling(head).indices if survey.indexed_function(head) else ()
    parameters = [*(variables.index(scope, each) for each in indices)]
    parameters += expanded(scope, nodes, t.Each, lambda node: variables.named(scope, node))
    if laws.is_law(scope, right):
        law, point = laws.law_and_point(scope, right)
        value = t.DensityOf(law, laws.fitted(scope, right, parameters[0], law) if point is None else point)
    else:
        value = scope.read(right)
    name = t.Call(survey.function_name(head), *parameters)
    if any(isinstance(each, t.Call) and each.name == name.name for each in t.subterms(scope.model.unfold(value))):
        raise right.unreadable("a definition that does not use itself")
    extra = qualifying(scope, given)
    first = parameters[len(indices)]
    own = [each for each in extra if first in each.free_symbols]
    scope.facts += [each for each in extra if each not in own]
    if isinstance(value, t.DensityOf) and value.point == first:
        scope.named_laws[key_of(head)] = first, value.law
    elif isinstance(first, sp.Symbol) and not t.is_matrix(value):
        scope.named_laws[key_of(head)] = first, _written(scope, first, value, own, False)
    is_density = stem(head).text in ("f", "p", "q", "g", "pi")
    if own and not t.is_matrix(value):
        value = sp.Piecewise((value, sp.And(*own)), *[(0, True)] * is_density, evaluate=False)
    scope.definitions.append(t.Definition(name, value))
    variable = twin(a.key_of_term(first))
    if stem(head).text in ("f", "p") and survey.has_no_law(variable) and key_of(head) in scope.named_laws:
        scope.guesses.append(f"{head.written} is the density of {variable}")
        scope.draws.append(t.Draw(t.symbol(variable), scope.named_laws[key_of(head)][1]))


# Laws


def _written(scope: Scope, point: Any, value: Any, stated: list[Any], whole: bool) -> Written:
    """A density on the interval that its conditions, its cases or an indicator in it give."""
    parts = list(value.args) if isinstance(value, sp.Mul) else [value]
    for at, part in enumerate(parts):
        if isinstance(part, sp.Piecewise) and len(part.args) == 2 and part.args[1].expr == 0:
            inside = sp.And.make_args(part.args[0].cond)
            if all(scope.bounds_in([each], point) != (-S.Infinity, S.Infinity) or isinstance(each, t.Whole) for each in inside):
                stated, parts[at] = [*stated, *inside], part.args[0].expr
    stated = stated or [each for each in scope.facts if point in each.free_symbols]
    whole = whole or t.Whole(point) in stated
    lower, upper = scope.bounds_in(stated, point, whole)
    return Written(t.Formula(a.times(*parts), point), lower, upper, whole)


def _add_density(scope: Scope, given: Node) -> None:
    """f_X(x) = ..., P(X = k) = ... or p(x | z) = N(x; z, 1): a law stated through its density."""
    side, _, right = c.core(given).args
    density = scope.read(side)
    if isinstance(density, t.Probability):
        (variable, point), held = density.body.args, density.given
    elif isinstance(density, t.Density) and len(density.variables) == 1:
        (variable,), (point,), held = density.args
    else:
        raise side.unreadable("the density of one variable")
    extra = qualifying(scope, given)
    if laws.is_law(scope, right):
        law, at = laws.law_and_point(scope, right)
        if at is not None and at != point:
            raise right.unreadable("a density at the same point as on the left")
        laws.fitted(scope, side, variable, law)
    elif isinstance(point, sp.Symbol):
        own = [each for each in extra if point in each.free_symbols]
        law = _written(scope, point, a.scalar(scope, right, scope.read(right)), own, isinstance(density, t.Probability))
        if not own and law.support == t.REALS and not t.contains(law, sp.Piecewise):
            scope.guesses.append(f"the density of {variable} holds on the whole line")
    else:
        raise side.unreadable("a density at a plain letter")
    scope.facts += [each for each in extra if point not in each.free_symbols]
    _add_draw(scope, given, variable, law, list(held))


def _add_law(scope: Scope, given: Node) -> None:
    statement = c.core(given)
    *_, left, sign, right = statement.args
    if c.signs(statement) not in (["~"], ["=", "~"]):
        raise statement.unreadable(r"one variable and its law, as in X \sim N(0, 1)")
    if len(statement.args) > 3:
        raise statement.args[1].unreadable("a definition and a law as two givens")
    exact(sign)
    subject, *condition = items(left, "|")
    held, _ = probability.given(scope, condition[0]) if condition else ([], [])

    def read_subject(node: Node) -> Any:
        return variables.named(scope, node) if c.is_variable(c.unsquared(node)) else scope.read(node)

    subjects = expanded(scope, items(subject), t.Each, read_subject)
    first = subjects[0].body if isinstance(subjects[0], t.Each) else subjects[0]
    law = named_law(scope, right, t.shape_of(first))
    if law.shape and len(items(subject)) > 1 and not t.is_matrix(first) and not sign.args and laws.is_vector_law(type(law)):
        if len(law.args) == 1 or not t.is_matrix(law.args[0]):  # counts or weights listed with no brackets
            subjects = [scope.read(Node("group", "()", (subject,), subject.start, subject.end, subject.source))]
    for each in subjects:
        _add_draw(scope, given, each, law, held)
    indices = {index for draw in scope.draws for index, _, _ in draw.ranges}
    scope.facts += [each for each in qualifying(scope, given) if not each.free_symbols & indices]


def exact(sign: Node) -> None:
    if sign.args and sign.args[0].text.lower() not in _EXACT_LAW_NOTES:
        raise sign.unreadable("an exact law; an approximate or limiting one cannot be judged")


def named_law(scope: Scope, node: Node, shape: t.Shape | None) -> Law:
    head = node.args[0] if node.kind == "apply" else node
    if c.is_variable(head) and (key_of(head) in scope.survey.functions or key_of(head) in scope.named_laws):
        return probability.law_of_function(scope, head)[1]
    return laws.law(scope, node, shape)


def _add_draw(scope: Scope, given: Node, subject: Any, law: Law, held: list[Any]) -> None:
    ranges = []
    if isinstance(subject, t.Each):
        letters = [each for each in free_indices(scope, law) if each.name in INDEX_LETTERS]
        index = letters[0] if len(letters) == 1 else subject.variable
        ranges.append((index, subject.lower, subject.upper))
        subject = t.instance(subject, index)
    if isinstance(subject, t.Entry):
        for position, index in enumerate(subject.indices):
            if index.is_Symbol and index not in [each[0] for each in ranges] and index.name in INDEX_LETTERS:
                stated = [each for each in qualifying(scope, given) if index in each.free_symbols]
                ends = scope.bounds_in(stated, index, True)
                usual = ends if ends[1].is_finite else variables.span(scope, subject.family.name, position, index.name)
                ranges.append((index, ends[0] if ends[0].is_finite else usual[0], usual[1]))
    parts = [subject.body] if isinstance(subject, t.Column) else _leaves(subject)
    if not all(isinstance(each, sp.Symbol | sp.MatrixSymbol | t.Entry) for each in parts):
        raise given.unreadable(r"a variable to the left of \sim; define a name for an expression first")
    laws.fitted(scope, given, subject, law)
    if len(parts) == 1 and law.shape and not any(a.key_of_term(x) in scope.shapes.guessed for x in t.subterms(law)):
        scope.shapes.guessed.discard(a.key_of_term(subject))
    cases = []
    for each in held:
        each = each.body if isinstance(each, t.Each) else each
        if isinstance(each, sp.Eq) and isinstance(each.rhs, sp.Symbol | sp.MatrixSymbol | t.Entry):
            law = t.substitute(law, {each.rhs: each.lhs}, evaluate=False)
        elif isinstance(each, sp.logic.boolalg.Boolean) and not each.is_Symbol:
            cases.append(each)
    _keep(scope, given, t.Draw(subject, law, tuple(ranges)), cases)


def _leaves(term: Any) -> list[Any]:
    if isinstance(term, sp.MatrixBase | sp.BlockMatrix):
        return [leaf for part in t.children(term) for leaf in _leaves(part)]
    return [term]


def _keep(scope: Scope, given: Node, draw: t.Draw, cases: list[Any]) -> None:
    """Add a draw. Laws of one family stated case by case become one law with cases in its parameters."""
    earlier = next((each for each in scope.draws if each.variable == draw.variable), None)
    if earlier == draw:
        return
    if cases and not any(map(t.is_matrix, draw.law.args)) and not isinstance(draw.law, Written):
        pieces = [[(each, sp.And(*cases))] for each in draw.law.args]
        if earlier and type(earlier.law) is type(draw.law) and all(isinstance(x, sp.Piecewise) for x in earlier.law.args):
            pieces = [[*old.args, *new] for old, new in zip(earlier.law.args, pieces, strict=True)]
            scope.draws.remove(earlier)
            earlier = None
        draw = replace(draw, law=draw.law.func(*(sp.Piecewise(*each, evaluate=False) for each in pieces)))
    elif cases:
        raise given.unreadable("a law given a variable, not given an event")
    if earlier:
        raise given.unreadable("one law for each variable")
    scope.draws.append(draw)
