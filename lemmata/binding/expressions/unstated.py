"""Letters that books use without defining them, such as the q of npq."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.terms import Definition, shape_of, symbol
from lemmata.binding.declarations import Kind
from lemmata.binding.notes import Guess
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax.naming import key_of
from lemmata.syntax.templates import filled
from lemmata.syntax.tree import Name, Node, Number, Relation, Sub, Sum, Sup, is_a, label, stem, walk

Custom = tuple[str, Node] | None  # a meaning in words, and its formula

_TRIALS = ("ber", "bin", "geo", "negbin", "nb")
_SAMPLE_DEVIATION = r"\sqrt{\frac{1}{n - 1} \sum_{r=1}^n (x_r - \frac{1}{n} \sum_{l=1}^n x_l)^2}"


def customary_name(scope: Scope, node: Node) -> Any:
    """The letter, now defined. A letter on both sides of a claim is more likely to be any number."""
    symbols, key = scope.symbols, key_of(node)
    is_open = key not in symbols.in_givens | symbols.varying | symbols.indices | symbols.sizes
    found = _CUSTOMS[key](scope, node) if key in _CUSTOMS and is_open else None
    if not found or not isinstance(scope.statement, Relation) and key in ("mu", "sigma", "rho"):
        return None
    meaning, formula = found
    sides = sum(node in walk(each) for each in scope.statement.args[::2])
    is_settled = symbols.is_kind(node, Kind.DEFINED)  # a given states its law as a statistic
    if not is_settled and not scope.takes(node, meaning, "any number", sides < 2 or key in ("s", "S")):
        return None
    averaging, scope.averaging = scope.averaging, 0
    with scope.binding(dict.fromkeys(scope.bound)):
        value = scope.read(formula)
    scope.averaging = averaging
    name = sp.MatrixSymbol(key, *shape) if (shape := shape_of(value)) else symbol(key)
    if scope.model.meaning(name) is None:
        scope.definitions.append(Definition(name, value))
        scope.notes.append(Guess(f"{node.written} is {meaning}"))
    return name


def _letter(at: Node, text: str) -> Node:
    return Name(text, (), at.start, at.end, at.source)


def _laws(scope: Scope, *names: str) -> list[Node]:
    return [each for each in scope.symbols.laws if stem(each.head).text.lower().startswith(names)]


def _failure(scope: Scope, node: Node) -> Custom:
    chances = {c.parameters_of(each)[-1] for each in _laws(scope, *_TRIALS)}
    is_own_chance = any(label(each) == "1-q" for each in walk(scope.statement) if isinstance(each, Sum))
    is_usual = (
        [each.text for each in chances] == ["p"] and not is_own_chance and not scope.symbols.calls[node]
    )
    return ("1 - p", filled("1 - p", node)) if is_usual else None


def _concentration(scope: Scope, node: Sub) -> Custom:
    if len(laws := _laws(scope, "dir")) != 1 or "alpha" not in "".join(c.names(laws[0])):
        return None
    return "the sum of the concentrations", filled(r"\mathbf{1}^T a", node, a=laws[0].args[1])


def _sample_deviation(scope: Scope, node: Node) -> Custom:
    symbols = scope.symbols
    samples = [key[:-2] for key in symbols.drawn if key.endswith("[]")]
    samples = samples or [each for each in symbols.families if each + "bar" in symbols.mentioned]
    spans = symbols.ranges.get((samples[0], 0)) if len(samples) == 1 else None
    is_spread = any(isinstance(each, Sup) and c.unsquared(each) == node for each in walk(scope.statement))
    is_studentised = node.text + "/sqrt" in label(scope.statement) or "t" in c.names(scope.statement.args[-1])
    if not spans or not is_a(spans[0][0], Number, "1") or not (is_spread or is_studentised):
        return None
    letter = _letter(node, samples[0])
    return "the sample's standard deviation", filled(_SAMPLE_DEVIATION, node, x=letter, n=spans[0][1])


def _variables(scope: Scope, node: Node) -> list[Node]:
    """The variables with a law, a sample by its first member, or else the capitals that are averaged."""
    symbols = scope.symbols
    keys = sorted(symbols.drawn or {each for each in symbols.averaged if each in tuple("XYZ")})
    letters = [_letter(node, key.removesuffix("[]")) for key in keys]
    return [filled("X_1", node, X=x) if key != x.text else x for key, x in zip(keys, letters, strict=True)]


def _moment(meaning: str, template: str, count: int) -> Any:
    def custom(scope: Scope, node: Node) -> Custom:
        found = _variables(scope, node)
        is_plain = len(found) == count and not scope.symbols.defined and not scope.shapes.of
        return (meaning, filled(template, node, X=found[0], Y=found[-1])) if is_plain else None

    return custom


def _precision(scope: Scope, node: Node) -> Custom:
    letter = _letter(node, node.text.replace("Lambda", "Sigma"))
    is_covariance = any(c.parameters_of(each)[-1] == letter for each in _laws(scope, "n"))
    return ("the precision", filled("S^{-1}", node, S=letter)) if is_covariance else None


_CUSTOMS = {
    "q": _failure,
    "alpha_0": _concentration,
    "s": _sample_deviation,
    "S": _sample_deviation,
    "mu": _moment("the mean", "E[X]", 1),
    "sigma": _moment("the standard deviation", "sd(X)", 1),
    "rho": _moment("the correlation", "Corr(X, Y)", 2),
    "Lambda": _precision,
    "Lambdabold": _precision,
}
