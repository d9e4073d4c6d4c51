"""A name before a bracket: a call or a product, and which function it calls."""

from __future__ import annotations

from typing import Any

import sympy as sp
from sympy import S

from derivations import terms as t
from derivations.laws import Normal
from lemmata.binding.declarations import Kind
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions import conditions, matrices, variables
from lemmata.binding.expressions.ellipses import expanded
from lemmata.binding.notes import Convention, Guess
from lemmata.binding.probability import laws
from lemmata.binding.probability import operators as probability
from lemmata.binding.scope import Scope
from lemmata.binding.shapes import is_unknown
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.differentials import restemmed
from lemmata.syntax.naming import is_transposition, key_of, spelling
from lemmata.syntax.tree import (
    EMPTY,
    Apply,
    Big,
    Dots,
    Group,
    Label,
    Listing,
    Name,
    Node,
    Number,
    Postfix,
    Prefix,
    Product,
    Sub,
    Sum,
    Sup,
    Table,
    Word,
    bracketed,
    factors,
    gathered,
    is_a,
    joined,
    label,
    stem,
    ungrouped,
)
from lemmata.syntax.vocabulary import spelled, words

INDICATORS = words("1 1bold I Ibb Ibold chi")
_ELEMENTARY = {
    name: getattr(sp, name)
    for name in words("log exp sin cos tan cot sec csc sinh cosh tanh coth sech erf erfc")
}
_ELEMENTARY |= {
    name: getattr(sp, meaning)
    for name, meaning in spelled(
        {
            "log": "ln",
            "asin": "arcsin",
            "acos": "arccos",
            "atan": "arctan",
            "atanh": "artanh arctanh atanh",
            "asinh": "arsinh arcsinh asinh",
            "acosh": "arcosh arccosh acosh",
            "sign": "sgn sign",
            "Abs": "abs",
            "gamma": "Gamma",
            "zeta": "zeta",
            "floor": "floor",
            "ceiling": "ceil",
        }
    ).items()
} | {"Phi": t.NormalCdf}
_TWO_PLACE = {"B": sp.beta, "beta": sp.beta, "Bcal": sp.beta, "Gamma": sp.uppergamma, "gamma": sp.lowergamma}
_TWO_PLACE |= {"C": sp.binomial, "delta": sp.KroneckerDelta}
_BESSEL = {"I": sp.besseli, "J": sp.besselj, "K": sp.besselk}
_SPECIAL_LETTERS = words("Gamma Phi psi Psi phi zeta sigma")


def number(scope: Scope, node: Node) -> Any:
    return a.scalar(scope, node, scope.read(node))


def factors_of(scope: Scope, node: Node) -> list[Node]:
    """The factors of a product, with p(1-p) taken apart and E X put together."""
    parts: list[Node] = []
    for part in factors(node):
        inner = stem(part)
        if isinstance(inner, Apply) and not is_call(scope, inner):
            group = restemmed(part, inner.argument).spanning(
                inner.argument.start, restemmed(part, inner.argument).end
            )
            parts += [inner.head, group]
        else:
            parts.append(part)
    for at in reversed(range(len(parts) - 1)):
        if probability.takes_bare_operand(scope, parts[at]):
            later = enumerate(map(stem, parts[at + 2 :]), 1)
            count = next(
                (n for n, x in later if isinstance(x, Apply) and probability.operator(scope, x)), len(parts)
            )
            operand = gathered(Product, parts[at + 1 : at + 1 + count])
            parts[at : at + 1 + count] = [joined(Apply, [parts[at], joined(Group, [operand], "[]")])]
    return parts


def _without_marks(head: Node) -> tuple[Node, list[Node]]:
    """A function's name without its primes and powers, and the nodes that held them."""
    marks: list[Node] = []
    while isinstance(head, Sup | Postfix) and not (
        isinstance(head, Sup) and isinstance(head.script, Label | Word)
    ):
        marks.append(head)
        head = head.base
    return head, marks


def is_call(scope: Scope, node: Apply) -> bool:
    head, group = node.head, node.argument
    symbols, inner = scope.symbols, group.body
    name, marks = _without_marks(head)
    key = key_of(name)
    if isinstance(inner, Sum) and is_a(inner.terms[0], Number, "1") and name in c.variables(inner):
        return False  # p^k (1 - p), even where p is a density too
    if key in symbols.functions or key_of(head) in symbols.functions or symbols.indexed_function(name):
        return True
    if any(isinstance(mark, Sup) and is_transposition(mark.script) for mark in marks):
        return False
    if isinstance(name, Number):
        return conditions.is_event(inner)
    if probability.operator(scope, node) or laws.is_law(node, scope) or conditions.is_event(inner):
        return True
    if stem(name).text in INDICATORS and isinstance(name, Sub) and isinstance(name.script, Group):
        return True
    if symbols.is_given(symbols.key(name)) or key in scope.bound:
        return isinstance(inner, Listing) and not scope.shapes.get(key)
    if isinstance(stem(name), Word) or isinstance(inner, Listing) and "bold" not in key:
        return True
    if _is_bessel(name) and key not in symbols.bare:
        is_usual = not isinstance(inner, Sum) or not isinstance(inner.terms[0], Number)
        return scope.takes(name, "a Bessel function", "a factor", is_usual)
    if key == "Gamma" and key not in symbols.matrix_like or key in {"O", "o", "Ocal", "delta"} - symbols.bare:
        return True
    if key in symbols.bare or group.text != "()" or "bold" in key:
        return False
    if marks and isinstance(marks[0], Sup) and not is_a(marks[0].script, Group, "()"):
        if label(marks[0].script) == "-1" and (key == "sigma" or stem(name).text == "F"):
            return True
        return key in customs.FUNCTION or key in _SPECIAL_LETTERS - {"sigma"}
    is_member = any(isinstance(x, Sup) and label(x.script)[1:-1] in customs.RUNNING for x in marks)
    if is_member and isinstance(inner, Sum) and stem(name).text not in customs.FUNCTION:
        return False  # w^{(i)} (a + b) is no derivative
    if key == "sigma" and isinstance(inner, Sum):
        return scope.prefers(node, "the logistic function", "a product")
    if stem(name).text in customs.FUNCTION or key in _SPECIAL_LETTERS or marks:
        return not (key in ("q", "h", "L") and isinstance(inner, Sum) and isinstance(inner.terms[0], Number))
    return (c.is_variable(inner) or isinstance(inner, Number)) and key not in ("e", "I")


def call(scope: Scope, node: Apply) -> Any:
    head = node.head
    name, marks = _without_marks(head)
    if key_of(head) in scope.symbols.functions and c.is_variable(head):
        name, marks = head, []
    if marks:
        return _marked(scope, node, name, marks)
    if key_of(name) in scope.symbols.functions or scope.symbols.indexed_function(name):
        return _defined(scope, node)
    if isinstance(name, Sup) and not laws.is_law(node, scope):  # another function, as log^+ is
        return _arbitrary(scope, node, name)
    if reader := probability.operator(scope, node):
        return probability.read(scope, node, reader)
    if laws.is_law(node, scope):
        law, point = laws.law_and_point(scope, node)
        if point is None:
            raise node.unreadable(r"a point for the density, as in N(x \mid m, v)")
        return t.DensityOf(law, point)
    if stem(name).text in INDICATORS and (found := _indicator(scope, node)) is not None:
        return found
    if (found := _known(scope, node)) is not None:
        return found
    return _arbitrary(scope, node, name)


def _arbitrary(scope: Scope, node: Apply, name: Node) -> Any:
    head = node.head
    if name.text in ("O", "o", "Ocal") or isinstance(name, Sub) and stem(name).text in ("O", "o"):
        raise head.unreadable("an exact term; an order of growth cannot be judged")
    if isinstance(stem(name), Word) or isinstance(name, Sup) and probability.operator(scope, node):
        raise head.unreadable("a known function, or one that a given defines")
    if scope.symbols.is_kind(name, Kind.PROCESS):
        raise node.unreadable("this process at a fixed time")
    scope.notes.append(Guess(f"{name.written} is an arbitrary function"))
    return t.Call(scope.symbols.function_name(name), *_arguments(scope, node))


def _arguments(scope: Scope, node: Apply) -> list[Any]:
    spelled = spelling(node.head)
    indices = spelled.indices if scope.symbols.is_member(spelled) else ()
    return [
        *(variables.index(scope, each) for each in indices),
        *expanded(scope, c.parameters_of(node), t.Each),
    ]


def _defined(scope: Scope, node: Apply) -> Any:
    term = t.Call(scope.symbols.function_name(node.head), *_arguments(scope, node))
    for definition in scope.definitions:
        if isinstance(definition.name, t.Call) and definition.name.name == term.name:
            extra = definition.name.arguments[len(term.arguments) :]
            if len(term.arguments) > len(definition.name.arguments):
                raise node.unreadable(f"{len(definition.name.arguments)} arguments, as in the definition")
            term = t.Call(term.name, *term.arguments, *extra)
            for parameter, argument in zip(definition.name.arguments, term.arguments, strict=True):
                if t.is_matrix(argument) and not t.is_matrix(parameter):
                    a.widened(scope, parameter, argument.shape)
                a.alike(scope, node, "pass for one another", [parameter, argument])
            if t.is_matrix(definition.value):
                return definition.value_at(term)
    return term


def _marked(scope: Scope, node: Apply, name: Node, marks: list[Node]) -> Any:
    """f'(x), f^{(n)}(x) and f^2(x)."""
    plain = node.with_args(name, node.argument)
    script = marks[0].script if isinstance(marks[0], Sup) else None
    if script is not None and not is_a(script, Group, "()"):
        if label(script) == "-1" and name.text in ("sin", "cos", "tan", "sinh", "cosh", "tanh"):
            return call(scope, node.with_args(name.with_text("arc" + name.text), node.argument))
        if (
            label(script) == "-1"
            and len(marks) == 1
            and (inverse := _inverse(scope, node, plain)) is not None
        ):
            return inverse
        if label(script) == "-1" or len(marks) > 1:
            raise script.unreadable("a power of a function; inverse functions are not known")
        return a.power(scope, node, call(scope, plain), scope.read(script))
    order = number(scope, script) if script else S(len(marks))
    first, *others = c.parameters_of(node)
    point = number(scope, first)
    if name.text in ("psi", "Psi") and name.text not in scope.symbols.functions:
        return sp.polygamma(order, point, evaluate=False)
    if not order.is_Integer or not 0 <= order <= 12:
        raise node.unreadable("a derivative whose order is a small whole number")
    x = t.fresh(t.symbol("x"), *map(t.symbol, scope.symbols.mentioned), point, spare="u v t s")
    stand_in = Name(x.name).at(first)
    with scope.binding({x.name: x}):
        body = call(
            scope, plain.with_args(name, node.argument.with_args(gathered(Listing, [stand_in, *others], ",")))
        )
    for _ in range(order):
        body = t.Deriv(body, x)
    is_free = isinstance(point, sp.Symbol) and not scope.model.unfold(body).has(point)
    return (
        t.rename(body, {x: point}) if is_free and scope.model.meaning(point) is None else t.At(body, x, point)
    )


def _spare_letter(scope: Scope) -> Any:
    return t.fresh(t.symbol("x"), *map(t.symbol, scope.symbols.mentioned), spare="u v t s")


def _inverse(scope: Scope, node: Apply, plain: Apply) -> Any:
    """The inverse of a function that is known to have one, or of a distribution function."""
    name, nodes = plain.head, c.parameters_of(node)
    if len(nodes) != 1:
        return None
    level = number(scope, nodes[0])
    if name.text in _INVERSES and key_of(name) not in scope.symbols.functions:
        return _INVERSES[name.text](level)
    x = _spare_letter(scope)
    with scope.binding({x.name: x}):
        stand_in = Name(x.name).at(nodes[0])
        value = call(scope, plain.with_args(name, node.argument.with_args(stand_in)))
    return _quantile(value, x, level) if isinstance(value, t.Probability) and stem(name).text == "F" else None


def _quantile(below: Any, x: Any, level: Any) -> Any:
    return t.Infimum(
        sp.Piecewise((x, sp.Ge(below, level, evaluate=False)), evaluate=False), x, -S.Infinity, S.Infinity
    )


def _indicator(scope: Scope, node: Apply) -> Any:
    head, group = node.head, node.argument
    if conditions.is_event(group):
        return t.indicator(conditions.event(scope, group))
    if isinstance(head, Sub) and isinstance(head.script, Group) and not isinstance(group.body, Listing):
        return t.indicator(sp.And(*conditions.values(scope, head.script).conditions(scope.read(group))))
    return None


def _known(scope: Scope, node: Apply) -> Any:
    head, group = node.head, node.argument
    name, nodes = stem(head).text, c.parameters_of(node)
    if name in ("max", "min"):
        return _extreme(scope, name, nodes)
    if name in matrices.FUNCTIONS:
        return matrices.function_of(scope, node, name)
    if label(head) in ("lambda_max", "lambda_min") and t.is_matrix(matrix := scope.read(group)):
        return matrices.extreme_eigenvalue(scope, node, matrix, label(head.args[1]))
    if isinstance(head, Sub):
        return _subscripted(scope, node, name, nodes)
    if len(nodes) == 2 and name in _TWO_PLACE:
        return _TWO_PLACE[name](*(number(scope, each) for each in nodes), evaluate=False)
    if name == "B" and len(nodes) == 3 and is_a(group.body, Listing, ";"):
        return sp.betainc(*(number(scope, each) for each in nodes[1:]), 0, number(scope, nodes[0]))
    if name == "B" and any(isinstance(each, Dots) for each in nodes) or name == "B" and len(nodes) > 2:
        vector = scope.read(group)
        return a.divided(scope, node, t.product_of(sp.gamma, vector), sp.gamma(t.total_of(vector)))
    if name == "phi" and len(nodes) == 3:
        return t.DensityOf(Normal(*(number(scope, each) for each in nodes[1:])), number(scope, nodes[0]))
    if len(nodes) != 1:
        return None
    if name == "exp" and t.is_matrix(power := scope.read(nodes[0])) and 1 not in power.shape:
        return a.power(scope, node, S.Exp1, power)
    if name in _ELEMENTARY:
        return _entrywise(scope, nodes[0], lambda x: _ELEMENTARY[name](x, evaluate=False))
    if name in _COMPOSED:
        meaning, formula = _COMPOSED[name]
        scope.notes += [Convention(f"{head.written} is {meaning}")] * bool(meaning)
        return _entrywise(scope, nodes[0], formula)
    if name.lower() in ("softmax", "logsumexp", "lse") and t.is_matrix(vector := scope.read(group)):
        powers = t.vector_of(sp.exp, a.column(scope, node, vector))
        total = t.total_of(powers)
        return a.divided(scope, node, powers, total) if name.lower() == "softmax" else sp.log(total)
    if name.lower() in ("median", "med", "mode"):
        x, variable = _spare_letter(scope), number(scope, nodes[0])
        is_lawless = name.lower() != "mode" and variable.is_Symbol and variable.name in tuple("XYZ")
        if (is_lawless or scope.model.is_random(variable)) and not isinstance(variable, t.Entry):
            if name.lower() == "mode":
                return t.ArgMax(t.Density(variable, x), x, -S.Infinity, S.Infinity)
            return _quantile(t.Probability(sp.Le(variable, x, evaluate=False)), x, S.Half)
    return None


def _entrywise(scope: Scope, node: Node, function: Any) -> Any:
    """A function of a number, or of each entry of a vector whose shape is stated."""
    value = scope.read(node)
    is_stated = t.is_matrix(value) and value.shape[1] == 1 and not scope.shapes.guessed
    is_asked = t.is_matrix(value) and scope.is_entrywise and scope.agree(value.shape[1], S.One)
    if is_asked or is_stated and not any(map(is_unknown, value.shape[0].free_symbols)):
        return t.vector_of(function, value)
    return function(a.scalar(scope, node, value))


def _logistic(x: Any) -> Any:
    return a.raised(sp.Add(1, a.raised(S.Exp1, a.negated(x)), evaluate=False), -1)


_COMPOSED = {
    "psi": ("the digamma function", lambda x: sp.polygamma(0, x, evaluate=False)),
    "Psi": ("the digamma function", lambda x: sp.polygamma(0, x, evaluate=False)),
    "phi": ("the standard normal density", lambda x: t.DensityOf(Normal(0, 1), x)),
    "sigma": ("the logistic function", _logistic),
    "sigmoid": ("", _logistic),
    "sigm": ("", _logistic),
    "expit": ("", _logistic),
    "logistic": ("", _logistic),
    "logit": ("", lambda p: sp.log(a.times(p, a.raised(a.minus(S.One, p), -1)), evaluate=False)),
    "softplus": ("", lambda x: sp.log(sp.Add(1, a.raised(S.Exp1, x), evaluate=False), evaluate=False)),
    "ReLU": ("", lambda x: sp.Max(x, 0, evaluate=False)),
    "relu": ("", lambda x: sp.Max(x, 0, evaluate=False)),
}


_INVERSES = {
    "Phi": lambda p: a.times(sp.sqrt(2), sp.erfinv(a.minus(a.times(S(2), p), S.One), evaluate=False)),
    "erf": lambda y: sp.erfinv(y, evaluate=False),
    "sigma": _COMPOSED["logit"][1],
    "logit": _logistic,
}


def _subscripted(scope: Scope, node: Apply, name: str, nodes: list[Node]) -> Any:
    script = node.head.args[1]
    if name == "log" and len(nodes) == 1:
        above, below = (sp.log(number(scope, each), evaluate=False) for each in (nodes[0], script))
        return a.divided(scope, node, above, below)
    if name == "psi" and len(nodes) == 1 and isinstance(script, Number):
        return sp.polygamma(number(scope, script), number(scope, nodes[0]), evaluate=False)
    if len(nodes) == 1 and _is_bessel(node.head):
        return _BESSEL[name](number(scope, script), number(scope, nodes[0]), evaluate=False)
    if name in ("I", "B") and len(nodes) == 2:
        incomplete = sp.betainc_regularized if name == "I" else sp.betainc
        return incomplete(*(number(scope, each) for each in nodes), 0, number(scope, script))
    return None


def _is_bessel(head: Node) -> bool:
    """I_n(x) and K_h(x) have other uses, so the order must be written as Bessel's is."""
    if not isinstance(head, Sub) or not is_a(head.base, Name, *_BESSEL):
        return False
    return label(head.script) in ("0", "1") or c.names(head.script) == {"nu"}


def _extreme(scope: Scope, name: str, nodes: list[Node]) -> Any:
    over, of = (t.MaxOver, sp.Max) if name == "max" else (t.MinOver, sp.Min)
    terms = expanded(scope, nodes, over)
    if len(terms) == 1 and t.is_matrix(vector := terms[0]) and vector.shape[1] == 1:
        k = t.fresh_index(vector)
        return over(t.component(vector, k), k, 1, vector.shape[0])
    terms = [a.scalar(scope, nodes[0], each) for each in terms]
    if len(nodes) == 1:
        return scope.read(joined(Big, [EMPTY, EMPTY, nodes[0]], name))
    return terms[0] if len(terms) == 1 else of(*terms, evaluate=False)


def prefixed(scope: Scope, node: Prefix) -> Any:
    """A function with no brackets, which takes the product after it: log 2 pi sigma^2."""
    head, argument = node.head, node.argument
    first, *rest = factors_of(scope, argument)
    is_whole = all(isinstance(stem(each), Name | Number) for each in (first, *rest))
    if rest and not is_whole:
        readings = "a function of the whole product", "a function of its first factor alone"
        is_usual = not isinstance(stem(first), Group | Table) and head.text != "det"
        if not scope.takes(node, *readings, is_usual):
            return scope.read(joined(Product, [node.with_args(head, first), *rest]))
    return call(scope, joined(Apply, [head, bracketed(argument)]))


def with_power_inside(scope: Scope, node: Sup) -> Node | None:
    """E(X - m)^2 and log(1 - p)^n, read with the power inside the function, where that is the custom."""
    applied, script = node.base, node.script
    head, group = applied.args
    name, inner = stem(head).text, ungrouped(group)
    if group.text != "()" or isinstance(inner, Listing) or key_of(head) in scope.symbols.functions:
        return None
    if name in ("E", "Ebb") and isinstance(inner, Sum) and not is_transposition(script):
        is_usual = True
    elif name in ("log", "ln"):
        is_usual = not is_a(script, Number, "2") or isinstance(inner, Sum)
    else:
        return None
    if not scope.takes(node, "having its power inside", "having it outside", is_usual):
        return None
    return applied.with_args(head, group.with_args(node.with_args(group, script)))
