"""Expectations, probabilities, densities and measures of information."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import sympy as sp
from sympy import S

from derivations import terms as t
from lemmata.reading import arithmetic as a
from lemmata.reading import clauses as c
from lemmata.reading import conditions, laws, variables
from lemmata.reading.ellipses import expanded
from lemmata.reading.scope import Scope
from lemmata.reading.survey import DENSITY_LETTERS, key_of, twin
from lemmata.reading.syntax import EMPTY, Node, gathered, items, label, stem, ungrouped
from lemmata.reading.vocabulary import spelled

Reader = Callable[[Scope, Node], Any]

_NAMES = spelled(
    {
        "mean": "E Ebb Ebold Ecal",
        "variance": "Var var VAR Vbb Variance V D Dbb",
        "covariance": "Cov cov COV Cbb",
        "correlation": "Corr corr Cor cor rho",
        "deviation": "sd SD Sd std Std se SE",
        "bias": "Bias bias",
        "error": "MSE mse",
        "skewness": "Skew skew",
        "entropy": "H Hbb Hcal h",
        "information": "I Ibb Ical MI",
        "divergence": "KL KLD Dcal DKL",
    }
)
_LETTERS = ("V", "D", "rho", "H", "h", "Hcal", "Dcal", "Ecal", "I", "Ical", "Ibb")


def operator(scope: Scope, node: Node) -> Reader | None:
    """The reader for a call, if its name is one of probability's."""
    head, group = node.args
    survey, name, inner = scope.survey, stem(head).text, group.args[0]
    is_taken = survey.is_given(survey.key(head)) or name in scope.bound
    if name in DENSITY_LETTERS and conditions.is_event(items(inner, "|")[0]):
        return _probability
    if is_taken and not (name in DENSITY_LETTERS and _is_point(inner)):
        return None
    if inner.has("list", "||") and (name == "D" or _NAMES.get(name) == "divergence"):
        return _divergence
    if name in _NAMES and (name not in _LETTERS or _is_about_variables(scope, name, head, inner)):
        return _READERS[_NAMES[name]] if name != "D" or head.kind == "name" else _divergence
    if head.kind == "sub" and name in _OF_VARIABLE and _names_variable(scope, head.args[1]):
        return _OF_VARIABLE[name]
    if name in DENSITY_LETTERS and (name not in survey.bare or _is_point(inner)):
        return _probability if name != "p" and _is_named_event(scope, inner) else _density
    if head.kind == "name" and name not in survey.bare and name in ("f", "pi", "F", "M", "L", "ell"):
        return _unmarked(scope, name, inner)
    return None


def _is_point(inner: Node) -> bool:
    return inner.kind == "list" or c.is_variable(c.unsquared(inner))


def _is_named_event(scope: Scope, inner: Node) -> bool:
    subject = c.leaves(inner)[0]
    if not c.is_variable(subject):
        return subject.kind != "number"
    key = scope.survey.key(subject)
    return key[0] in "ABCDEFGHO" and key not in scope.survey.drawn or key == "emptyset"


def _is_variable_like(scope: Scope, node: Node) -> bool:
    survey = scope.survey
    keys = {survey.key(each) for each in c.variables(node)}
    return any(survey.is_random(key) or key[0] in "UVWXYZ" or survey.defines_random(key) for key in keys)


def _is_about_variables(scope: Scope, name: str, head: Node, inner: Node) -> bool:
    """Whether a letter that has other uses, as H and V have, is an operator here."""
    if name == "D" and head.kind == "sub":
        return label(head.args[1]) == "KL"
    if name[0] == "I":
        is_pair = inner.has("list", ";", "|", ",") and not conditions.is_event(inner) and head.kind == "name"
        return is_pair and _is_variable_like(scope, inner) or _is_parameter(scope, inner)
    if name in scope.survey.bare or name == "rho" and len(items(inner)) != 2:
        return False
    if name == "h" and (scope.averaging or inner.kind == "name" and inner.text.islower()):
        return False
    is_of_law = any(laws.is_law(scope, each) or key_of(each) in scope.survey.functions for each in items(inner))
    return _is_variable_like(scope, inner) or name in "Hh" and is_of_law


def _is_parameter(scope: Scope, node: Node) -> bool:
    return bool(scope.survey.drawn) and c.is_variable(c.unsquared(node)) and key_of(node) in scope.survey.in_givens


def _names_variable(scope: Scope, script: Node) -> bool:
    first = c.leaves(script)[0]
    return _is_variable_like(scope, first) or first.kind != "word" and label(first)[:1] in "TSMRQ"


def _unmarked(scope: Scope, name: str, inner: Node) -> Reader | None:
    """f(x), F(x), M(t) and L(theta), which are about the model only if it leaves no doubt."""
    survey, first = scope.survey, c.leaves(inner)[0]
    if not c.is_variable(c.unsquared(first)):
        return None
    key = survey.key(first)
    if name in ("L", "ell"):
        return _likelihood if _is_parameter(scope, first) else None
    if name in ("f", "pi"):
        is_value = twin(key) in survey.drawn or name == "pi" and key in survey.drawn
        return _density if inner.has("list", "|") or is_value and not survey.averages(name) else None
    return _OF_VARIABLE[name] if len(survey.drawn) == 1 and not scope.averaging else None


def takes_bare_operand(scope: Scope, node: Node) -> bool:
    name = stem(node).text
    if node.kind not in ("name", "word", "sub") or scope.survey.is_given(name):
        return False
    return name in ("Ebb", "Var", "var", "Vbb") or node.has("name", "E") and "E" not in scope.survey.matrix_like


def read(scope: Scope, node: Node, reader: Reader) -> Any:
    scope.averaging += 1
    try:
        return reader(scope, node)
    finally:
        scope.averaging -= 1


# Conditions


def _split(node: Node) -> tuple[Node, Node]:
    """What stands before the bar of a call, and after it. Parameters after a semicolon count as after."""
    first, *rest = items(node.args[1].args[0], "|")
    if len(rest) > 1:
        raise rest[1].unreadable("one bar before the conditions")
    return first, rest[0] if rest else EMPTY


def _random_and_value(scope: Scope, node: Node) -> tuple[Any, Any]:
    """The variable that an argument of a density names, and the value that it gives it."""
    if c.signs(node) == ["="]:
        return _unbound(scope, node.args[0]), scope.read(node.args[2])
    if not c.is_variable(c.unsquared(node)):
        return (term := scope.read(node)), term
    if (sample := variables.sample_named(scope, node)) is not None:
        return sample, sample
    survey, key = scope.survey, scope.survey.key(node)
    averaging, scope.averaging = scope.averaging, 0
    value = scope.read(node)
    scope.averaging = averaging
    other = twin(key)
    is_known = other in survey.drawn or other in survey.mentioned and not scope.shapes.get(other)
    if other and is_known and not survey.is_random(key) and key not in survey.defined:
        return _unbound(scope, _renamed(node, other[0])), value
    return _unbound(scope, node), value


def _renamed(node: Node, letter: str) -> Node:
    if node.args:
        return node.with_args(_renamed(node.args[0], letter), *node.args[1:])
    return replace(node, text=letter + node.text[1:])


def _unbound(scope: Scope, node: Node) -> Any:
    with scope.binding({key: None for key, term in scope.bound.items() if str(term).endswith("@")}):
        return scope.read(node)


def _pairs(scope: Scope, nodes: Sequence[Node]) -> list[tuple[Any, Any]]:
    def read_pair(node: Node) -> Any:
        return sp.Tuple(*_random_and_value(scope, node))

    pairs = []
    for each in expanded(scope, nodes, t.Each, read_pair):
        pairs.append(tuple(map(each.with_body, each.body)) if isinstance(each, t.Each) else tuple(each))
    return pairs


def given(scope: Scope, node: Node) -> tuple[list[Any], list[tuple[Any, Any]]]:
    """The conditions, and apart from them the values given to parameters that have no law."""
    found, settings = [], []
    parts = c.leaves(node) if node else []
    is_event = [
        conditions.is_event(each) and c.signs(each) != ["="] or _is_event_name(scope, each) for each in parts
    ]
    found += [conditions.event(scope, each) for each, flag in zip(parts, is_event, strict=True) if flag]
    for variable, value in _pairs(scope, [each for each, flag in zip(parts, is_event, strict=True) if not flag]):
        if _is_fixed(scope, variable):
            settings += [(variable, value)] * (variable != value)
        elif variable == value:
            found.append(variable)
        elif isinstance(variable, t.Each):
            found.append(variable.with_body(sp.Eq(variable.body, value.body, evaluate=False)))
        else:
            found.append(sp.Eq(*a.alike(scope, node, "compare", [variable, value]), evaluate=False))
    return found, settings


def _is_event_name(scope: Scope, node: Node) -> bool:
    if node.has("binary", "cap", "cup") or node.has("unary", "not", "bar"):
        return True
    return node.kind == "sup" and label(node.args[1]) in ("c", "C") or node.text in ("Abar", "Bbar", "Cbar")


def _is_fixed(scope: Scope, term: Any) -> bool:
    """Whether it is a parameter of the model's laws that has no law of its own."""
    survey = scope.survey
    key = a.key_of_term(term.body if isinstance(term, t.Each) else term).removesuffix("^2")
    if term.is_Pow and term.exp == 2:
        key = a.key_of_term(term.base)
    if not survey.drawn or survey.is_random(key) or survey.defines_random(key):
        return False
    return key in survey.in_givens and (key[0] not in "UVWXYZN" or t.is_matrix(term))


def _conditional(scope: Scope, node: Node, build: Callable[[list[Any]], Any], condition: Node) -> Any:
    conditions_, settings = given(scope, condition)
    term = build(conditions_)
    for parameter, value in settings:
        term = t.At(term, parameter, value)
    return term


# Moments


def _averaged(scope: Scope, node: Node, build: Callable[..., Any], count: int) -> Any:
    """A moment of `count` arguments, under the conditions after its bar and in its subscript."""
    head = node.args[0]
    subject, condition = _split(node)
    nodes = items(subject) if count > 1 or subject.kind != "list" else [node.args[1].with_args(subject)]
    if len(nodes) != count:
        raise subject.unreadable(f"{count} arguments")
    script = head.args[1] if head.kind == "sub" else EMPTY
    if (under := _stated_law(scope, script, subject)) is not None:
        variable, law = under
        bound = t.value_of(variable) if scope.survey.is_random(variable.name) else variable
        if build is not t.Expect or condition:
            raise node.unreadable("a plain expectation under a law in a subscript")
        with scope.binding({variable.name: bound}):
            return t.ExpectUnder(scope.read(nodes[0]), bound, law)
    terms = [scope.read(each) for each in nodes]
    held = _held_fixed(scope, script, terms) if script else []
    return _conditional(scope, node, lambda found: build(*terms, given=list(dict.fromkeys(held + found))), condition)


def _stated_law(scope: Scope, script: Node, body: Node) -> tuple[Any, Any] | None:
    """The variable and law in E_{z ~ N(0, 1)}, E_{z ~ q} or E_{q(z)}."""
    variable, source = (script.args[0], script.args[2]) if c.signs(script) == ["~"] else (EMPTY, script)
    head = source.args[0] if source.kind == "apply" else source
    if c.is_variable(head) and key_of(head) in scope.survey.functions:
        parameter, law = law_of_function(scope, head)
        named = variable or (c.parameters_of(source)[0] if source.kind == "apply" else EMPTY)
        if not named and twin(parameter.name) in c.names(body):
            return t.symbol(twin(parameter.name)), law
        return (_unbound(scope, named) if named else parameter), law
    if stem(head).text in ("q", "Q"):
        raise source.unreadable("a given that says which law this is, as in q(z) = N(z; m, v)")
    if variable and stem(head).text not in DENSITY_LETTERS:
        law = laws.law(scope, source, t.shape_of(_unbound(scope, variable)))
        term = laws.fitted(scope, script, _unbound(scope, variable), law)
        if not isinstance(term, sp.Symbol | sp.MatrixSymbol):
            raise variable.unreadable("a single variable")
        return term, law
    return None


def law_of_function(scope: Scope, head: Node) -> tuple[Any, Any]:
    if (found := scope.named_laws.get(key_of(head))) is None:
        raise head.unreadable("a function that a given defines as a density")
    return found


def _held_fixed(scope: Scope, script: Node, terms: list[Any]) -> list[Any]:
    """The conditions that a subscript implies: E_X averages over X alone, and E_{X|Y} is given Y."""
    if c.signs(script) == ["~"]:
        script = script.args[2] if script.args[2].kind == "apply" else script.args[0]
    if script.kind == "apply":
        script = script.args[1].args[0]
    if script.has("list", "|"):
        return given(scope, script.args[1])[0]
    if not all(c.is_variable(c.unsquared(each)) for each in c.leaves(script)):
        raise script.unreadable("the variables to average over, a parameter, or a law")
    named = [_random_and_value(scope, each)[0] for each in c.leaves(script)]
    over = [each for each in named if _is_variable_like(scope, Node("name", a.key_of_term(each) or "c"))]
    over += [each for each in named if scope.survey.is_random(a.key_of_term(each))]
    if not over:
        return []
    body = sp.Tuple(*(scope.model.unfold(each) for each in terms))
    inside = [each for each in _outside_operators(body) if isinstance(each, sp.Symbol | sp.MatrixSymbol)]
    others = [each for each in inside if each not in over and scope.survey.is_random(each.name)]
    if not body.has(*over):
        is_held = scope.prefers(script, "a value that is given", "a variable that is averaged over")
        return list(dict.fromkeys(over)) if is_held else []
    return others if others and scope.prefers(script, "all that is averaged over", "a mere reminder") else []


def _outside_operators(term: Any) -> list[Any]:
    if isinstance(term, t.Conditional):
        return []
    return [term, *(each for part in t.children(term) for each in _outside_operators(part))]


def _mean(scope: Scope, node: Node) -> Any:
    return _averaged(scope, node, t.Expect, 1)


def _variance(scope: Scope, node: Node) -> Any:
    return _averaged(scope, node, lambda x, given: t.Variance(a.column(scope, node, x), given=given), 1)


def _covariance(scope: Scope, node: Node) -> Any:
    if len(items(_split(node)[0])) == 1:
        return _variance(scope, node)

    def build(x: Any, y: Any, given: list[Any]) -> Any:
        return t.Covariance(a.column(scope, node, x), a.column(scope, node, y), given=given)

    return _averaged(scope, node, build, 2)


def _deviation(scope: Scope, node: Node) -> Any:
    return a.raised(a.scalar(scope, node, _variance(scope, node)), S.Half)


def _correlation(scope: Scope, node: Node) -> Any:
    def build(x: Any, y: Any, given: list[Any]) -> Any:
        x, y = a.scalar(scope, node, x), a.scalar(scope, node, y)
        spread = a.times(t.Variance(x, given=given), t.Variance(y, given=given))
        return a.divided(scope, node, t.Covariance(x, y, given=given), a.raised(spread, S.Half))

    return _averaged(scope, node, build, 2)


def _skewness(scope: Scope, node: Node) -> Any:
    def build(x: Any, given: list[Any]) -> Any:
        third = t.Expect(a.raised(a.minus(a.scalar(scope, node, x), t.Expect(x, given=given)), S(3)), given=given)
        return a.divided(scope, node, third, a.raised(t.Variance(x, given=given), S(3) / 2))

    return _averaged(scope, node, build, 1)


def _estimation_error(scope: Scope, node: Node) -> Any:
    """An estimator less its target, which is stated or is the estimator's letter without its accent."""
    estimator, *stated = c.parameters_of(node)
    head, letter = node.args[0], stem(c.unsquared(estimator))
    if not stated and head.kind == "sub":
        stated = [head.args[1]]
    if not stated and letter.kind == "name" and letter.text.endswith(("hat", "tilde")):
        target = replace(letter, text=letter.text.removesuffix("hat").removesuffix("tilde"))
        scripted = c.unsquared(estimator)
        if scripted.kind == "sub" and key_of(scripted.with_args(target, scripted.args[1])) in scope.survey.mentioned:
            target = scripted.with_args(target, scripted.args[1])
        stated = [estimator.with_args(target, estimator.args[1]) if scripted is not estimator else target]
    if len(stated) != 1:
        raise estimator.unreadable(r"an estimator with a hat, or its target as in Bias(T, \theta)")
    return a.minus(*a.alike(scope, node, "subtract", [scope.read(estimator), scope.read(stated[0])]))


def _bias(scope: Scope, node: Node) -> Any:
    return t.Expect(_estimation_error(scope, node))


def _squared_error(scope: Scope, node: Node) -> Any:
    error = _estimation_error(scope, node)
    return t.Expect(a.raised(t.Norm(error, 2) if t.is_matrix(error) else error, S(2)))


# Probabilities and densities


def _probability(scope: Scope, node: Node) -> Any:
    subject, condition = _split(node)
    subject, *parameters = items(subject, ";")
    if any(each.kind == "dots" for each in items(subject)) and c.signs(items(subject)[0]) == ["="]:
        return _density(scope, node)
    event = conditions.event(scope, subject)
    condition = gathered("list", [*parameters, *items(condition)], ",") if parameters else condition
    return _conditional(scope, node, lambda found: t.Probability(event, given=found), condition)


def _density(scope: Scope, node: Node) -> Any:
    head = node.args[0]
    subject, condition = _split(node)
    subject, *parameters = items(subject, ";")
    after = [*(c.leaves(condition) if condition else [])]
    fixed = [each for part in parameters for each in c.leaves(part)]
    if condition.has("list", ";"):
        after, fixed = list(items(condition.args[0])), [each for x in condition.args[1:] for each in c.leaves(x)]
    after += [each for each in fixed if each.kind == "relation" or scope.survey.is_random(key_of(each))]
    points = list(items(subject))
    if head.kind == "sub" and _names_variable(scope, head.args[1]):
        points, after = _labelled(head.args[1], points, after)
    pairs = _pairs(scope, points)
    if any(not variable.free_symbols for variable, _ in pairs):
        raise subject.unreadable("a variable, as in p(x) or p_X(1)")
    subjects, values = zip(*pairs, strict=True)
    condition = gathered("list", after, ",") if after else EMPTY
    return _conditional(scope, node, lambda found: t.Density(subjects, values, given=found), condition)


def _labelled(script: Node, points: list[Node], after: list[Node]) -> tuple[list[Node], list[Node]]:
    """The arguments of f_{X|Y}(x|y), as X = x and Y = y."""
    subjects, *held = items(script, "|")
    names = list(subjects.args if subjects.kind == "product" and len(points) > 1 else items(subjects))
    held = list(items(held[0])) if held else []
    if len(names) != len(points) or after and len(held) not in (0, len(after)):
        raise script.unreadable("as many variables as the density has arguments")

    def paired(name: Node, value: Node) -> Node:
        return value if value.kind in ("dots", "relation") else c.relation(name, "=", value)

    return list(map(paired, names, points)), list(map(paired, held, after)) if held and after else held or after


def _of_variable(build: Callable[[Scope, Any, Any, list[Any]], Any]) -> Reader:
    """The reader of F_X(x), M_X(t) and their like."""

    def reader(scope: Scope, node: Node) -> Any:
        head = node.args[0]
        point, condition = _split(node)
        if head.kind == "sub":
            points, after = _labelled(head.args[1], list(items(items(point, ";")[0])), list(items(condition)))
            pairs = _pairs(scope, points)
        else:
            (key,) = scope.survey.drawn
            variable = variables.family(scope, key[:-2])[1] if key.endswith("[]") else scope.read(Node("name", key))
            pairs, after = [(variable, scope.read(items(point, ";")[0]))], list(items(condition))
            scope.guesses.append(f"{head.written} belongs to {variable}")
        if len(pairs) != 1 and stem(head).text != "F":
            raise point.unreadable("one argument")
        subjects, values = zip(*(a.alike(scope, node, "pair", pair) for pair in pairs), strict=True)
        condition = gathered("list", after, ",") if after else EMPTY
        return _conditional(scope, node, lambda found: build(scope, subjects, values, found), condition)

    return reader


def _cdf(scope: Scope, subjects: Any, values: Any, found: list[Any]) -> Any:
    below = (sp.Le(x, value, evaluate=False) for x, value in zip(subjects, values, strict=True))
    return t.Probability(sp.And(*below), given=found)


def _mgf(scope: Scope, subjects: Any, values: Any, found: list[Any]) -> Any:
    exponent = a.multiplied(scope, EMPTY, [a.transposed(values[0]), subjects[0]])
    return t.Expect(a.raised(S.Exp1, exponent), given=found)


def _likelihood(scope: Scope, node: Node) -> Any:
    """L(theta) and its logarithm, for the one variable or sample whose law mentions theta."""
    head = node.args[0]
    nodes = items(items(_split(node)[0], ";")[0])
    parameters = [_unbound(scope, each) for each in nodes]
    draws = [each for each in scope.draws if each.law.free_symbols & sp.Tuple(*parameters).free_symbols]
    if len(draws) != 1:
        raise head.unreadable("a given that defines this function")
    scope.guesses.append(f"{head.written} is the {'log-' * (head.text == 'ell')}likelihood")
    whole = draws[0].whole
    listed = gathered("list", nodes, ",")
    term = _conditional(scope, node, lambda found: t.Density(whole, whole, given=found), listed)
    return sp.log(term, evaluate=False) if head.text == "ell" else term


# Information


def _law_argument(scope: Scope, node: Node) -> Any:
    """An argument of KL or of a cross-entropy: a law, a density's name, or a variable."""
    node = ungrouped(node)
    head = node.args[0] if node.kind == "apply" else node
    if c.is_variable(head) and key_of(head) in scope.survey.functions:
        return law_of_function(scope, head)[1]
    if laws.is_law(scope, node):
        return laws.law_and_point(scope, node)[0]
    if node.kind == "apply" and operator(scope, node) is _density:
        if isinstance(density := _density(scope, node), t.Density) and len(density.variables) == 1:
            return t.LawOf(density.variables[0], given=density.given)
    if node.kind == "sub" and node.args[0].text in ("p", "P", "f") and _names_variable(scope, node.args[1]):
        subject, *condition = items(node.args[1], "|")
        return t.LawOf(scope.read(subject), given=given(scope, condition[0] if condition else EMPTY)[0])
    if c.is_variable(node) and _is_variable_like(scope, node):
        return t.LawOf(scope.read(node))
    if c.is_variable(node) and key_of(node) in scope.named_laws:
        return scope.named_laws[key_of(node)][1]
    if node.kind in ("apply", "sub", "sup") and stem(head).text in ("U", "t", "chi", "F", "Gamma", "exp"):
        return laws.law(scope, node)
    raise node.unreadable("a law, or a name that a given ties to one")


def _divergence(scope: Scope, node: Node) -> Any:
    inner = node.args[1].args[0]
    if not inner.has("list", "||", ",", "|", ";") or len(inner.args) != 2:
        raise inner.unreadable(r"two laws, as in KL(p \| q)")
    return t.Divergence(*(_law_argument(scope, each) for each in inner.args))


def _is_law_argument(scope: Scope, node: Node) -> bool:
    is_density = node.kind == "sub" and node.args[0].text == "p"
    return is_density or laws.is_law(scope, node) or c.is_variable(node) and key_of(node) in scope.named_laws


def _in_base(scope: Scope, head: Node, term: Any) -> Any:
    if head.kind == "sub":
        raise head.unreadable("an entropy with no subscript; it is in nats")
    return term


def _entropy(scope: Scope, node: Node) -> Any:
    subject, condition = _split(node)
    nodes = items(subject)
    if all(_is_law_argument(scope, each) for each in nodes) and len(nodes) <= 2 and not condition:
        found = [_law_argument(scope, each) for each in nodes]
        return _in_base(scope, node.args[0], (t.Entropy if len(found) == 1 else t.CrossEntropy)(*found))
    terms = expanded(scope, nodes, t.Each)
    return _in_base(scope, node.args[0], _conditional(scope, node, lambda x: t.Entropy(terms, given=x), condition))


def _information(scope: Scope, node: Node) -> Any:
    subject, condition = _split(node)
    if subject.kind != "list" and not condition:
        return _fisher_information(scope, node)
    groups = subject.args if subject.kind == "list" else ()
    if len(groups) != 2:
        raise subject.unreadable("two variables, as in I(X; Y)")
    left, right = (expanded(scope, items(ungrouped(each)), t.Each) for each in groups)
    return _conditional(scope, node, lambda found: t.MutualInformation(left, right, given=found), condition)


def _fisher_information(scope: Scope, node: Node) -> Any:
    head, group = node.args
    parameter = a.scalar(scope, group, variables.named(scope, group.args[0]))
    draws = [each for each in scope.draws if parameter in each.law.free_symbols]
    if len(draws) != 1 or scope.survey.is_random(key_of(group.args[0])):
        raise group.unreadable("a fixed parameter of exactly one law")
    (draw,) = draws
    data = draw.whole
    if draw.ranges and head.kind == "name":
        of_one = scope.prefers(node, "the information in one observation", "in the whole sample")
    else:
        of_one = bool(draw.ranges) and head.args[1].has("number", "1")
    if of_one:
        data = t.substitute(draw.variable, {index: lower for index, lower, _ in draw.ranges})
    scope.conventions.append(f"{head.written} is the Fisher information")
    score = t.Deriv(sp.log(t.Density(data, data), evaluate=False), parameter)
    return t.Expect(a.raised(score, S(2)))


_READERS: dict[str, Reader] = {
    "mean": _mean,
    "variance": _variance,
    "covariance": _covariance,
    "correlation": _correlation,
    "deviation": _deviation,
    "bias": _bias,
    "error": _squared_error,
    "skewness": _skewness,
    "entropy": _entropy,
    "information": _information,
    "divergence": _divergence,
}
_OF_VARIABLE: dict[str, Reader] = {
    "f": _density,
    "p": _density,
    "P": _density,
    "F": _of_variable(_cdf),
    "S": _of_variable(lambda scope, x, at, found: t.Probability(sp.Gt(x[0], at[0], evaluate=False), given=found)),
    "M": _of_variable(_mgf),
    "K": _of_variable(lambda *parts: sp.log(_mgf(*parts), evaluate=False)),
    "G": _of_variable(lambda scope, x, at, found: t.Expect(a.raised(at[0], x[0]), given=found)),
}
