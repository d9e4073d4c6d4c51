"""Telling which of probability's operators a name before a bracket is, if any."""

from __future__ import annotations

from typing import Any

from lemmata.binding.expressions import conditions
from lemmata.binding.probability import laws
from lemmata.binding.probability.conditioning import Reader, is_variable_like, names_variable
from lemmata.binding.probability.densities import OF_VARIABLE, read_density, read_likelihood, read_probability
from lemmata.binding.probability.information import (
    are_masses,
    read_divergence,
    read_entropy,
    read_information,
)
from lemmata.binding.probability.moments import (
    read_bias,
    read_correlation,
    read_covariance,
    read_deviation,
    read_kurtosis,
    read_mean,
    read_skewness,
    read_squared_error,
    read_variance,
)
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.naming import key_of, twin, unmarked
from lemmata.syntax.tree import (
    Apply,
    Binary,
    Listing,
    Name,
    Node,
    Number,
    Sub,
    Sum,
    Word,
    is_a,
    items,
    label,
    stem,
)
from lemmata.syntax.vocabulary import OPERATOR_NAMES

_LETTERS = ("V", "D", "rho", "H", "h", "Hcal", "Dcal", "Ecal", "I", "Ical", "Ibb")


def operator(scope: Scope, node: Apply) -> Reader | None:
    """The reader for a call, if its name is one of probability's."""
    head, group = node.head, node.argument
    symbols, name, inner = scope.symbols, stem(head).text, group.body
    is_taken = symbols.is_given(symbols.key(head)) or name in scope.bound
    is_taken = is_taken and not (name == "E" and group.text == "[]" and not scope.shapes.get(name))
    subject = items(inner, "|")[0]
    is_of_event = conditions.is_event(subject) or is_a(subject, Binary, "cap", "cup")
    if is_of_event and (name in customs.DENSITY or name == "Pbold"):
        return read_probability
    if is_taken and not (name in customs.DENSITY and _is_point(inner)):
        return None
    if is_a(inner, Listing, "||") and (name == "D" or OPERATOR_NAMES.get(name) == "divergence"):
        return read_divergence
    if name in OPERATOR_NAMES and (name not in _LETTERS or _is_about_variables(scope, name, head, inner)):
        return _READERS[OPERATOR_NAMES[name]] if name != "D" or isinstance(head, Name) else read_divergence
    if isinstance(head, Sub) and name in OF_VARIABLE and names_variable(scope, head.script):
        return OF_VARIABLE[name]
    is_one_of_many = isinstance(head, Sub) and not c.names(head.script) & symbols.in_givens - customs.INDEX
    is_complement = isinstance(inner, Sum) and is_a(inner.terms[0], Number, "1")
    is_factor = is_complement or key_of(head) in symbols.bare and not _is_point(inner)
    if name in customs.DENSITY and not is_one_of_many and not is_factor:
        return read_probability if name != "p" and _is_named_event(scope, inner) else read_density
    if isinstance(head, Name) and name not in symbols.bare and name in ("f", "pi", "F", "S", "M", "L", "ell"):
        return _unmarked(scope, name, inner)
    return None


def _is_point(inner: Node) -> bool:
    return isinstance(inner, Listing) or c.is_variable(c.unsquared(inner))


def _is_named_event(scope: Scope, inner: Node) -> bool:
    subject = c.leaves(inner)[0]
    if not c.is_variable(subject):
        return not isinstance(subject, Number)
    key = scope.symbols.key(subject)
    if isinstance(subject, Word):
        return key not in scope.symbols.drawn and key not in customs.DATA
    return key[0] in customs.EVENT and key not in scope.symbols.drawn or key == "emptyset"


def _is_about_variables(scope: Scope, name: str, head: Node, inner: Node) -> bool:
    """Whether a letter that has other uses, as H and V have, is an operator here."""
    if name == "D" and isinstance(head, Sub):
        return label(head.script) == "KL"
    if name[0] == "I":
        is_pair = (
            is_a(inner, Listing, ";", "|", ",") and not conditions.is_event(inner) and isinstance(head, Name)
        )
        return (
            is_pair
            and is_variable_like(scope, inner)
            or all(_is_parameter(scope, each) for each in items(inner))
        )
    if name in scope.symbols.bare or name == "rho" and len(items(inner)) != 2:
        return False
    has_law = inner.text in scope.symbols.drawn or scope.symbols.defines_random(inner.text)
    if name == "h" and (scope.averaging or isinstance(inner, Name) and inner.text.islower()):
        return has_law and not scope.averaging
    is_of_law = any(
        laws.is_law(each, scope) or key_of(each) in scope.symbols.functions for each in items(inner)
    )
    return (
        is_variable_like(scope, inner)
        or name in "Hh"
        and is_of_law
        or is_a(head, Name, "H")
        and are_masses(scope, items(inner))
    )


def _is_parameter(scope: Scope, node: Node) -> bool:
    is_name = bool(scope.symbols.drawn) and c.is_variable(c.unsquared(node))
    return is_name and bool({key_of(node), unmarked(key_of(node))} & scope.symbols.in_givens)


def _unmarked(scope: Scope, name: str, inner: Node) -> Reader | None:
    """f(x), F(x), M(t) and L(theta), which are about the model only if it leaves no doubt."""
    symbols, first = scope.symbols, c.leaves(inner)[0]
    if name in OF_VARIABLE and symbols.sole_subject(name):
        return OF_VARIABLE[name]
    if not c.is_variable(c.unsquared(first)):
        return None
    key = symbols.key(first)
    if name in ("L", "ell"):
        return read_likelihood if _is_parameter(scope, first) else None
    if name in ("f", "pi"):
        is_value = (
            key in symbols.drawn
            if name == "pi"
            else twin(key) in symbols.drawn and not symbols.averages(name)
        )
        has_parameters = is_a(inner, Listing, ";") and (key in symbols.drawn or twin(key) in symbols.drawn)
        return read_density if is_a(inner, Listing, "|") or has_parameters or is_value else None
    return OF_VARIABLE[name] if len(symbols.drawn) == 1 and not scope.averaging else None


def takes_bare_operand(scope: Scope, node: Node) -> bool:
    name = stem(node).text
    if not isinstance(node, Name | Word | Sub) or scope.symbols.is_given(name):
        return False
    below = c.names(node.script) if isinstance(node, Sub) else set()
    is_mean = isinstance(node, Name) or bool(below & (scope.symbols.in_givens - customs.INDEX))
    is_mean = is_mean and name == "E" and "E" not in scope.symbols.matrix_like
    return (
        is_mean
        or name in ("Ebb", "Var", "var", "Vbb")
        or name == "Ebold"
        and _is_only_an_operator(scope, node)
    )


def _is_only_an_operator(scope: Scope, node: Node) -> bool:
    """A bold E is a mean, unless there are bold matrices beside it."""
    others = {each for each in scope.symbols.bare if each.endswith("bold")} - {"Ebold", "Pbold"}
    return not others and not scope.symbols.is_given(node.text)


def read(scope: Scope, node: Apply, reader: Reader) -> Any:
    scope.averaging += 1
    try:
        return reader(scope, node)
    finally:
        scope.averaging -= 1


_READERS: dict[str, Reader] = {
    "mean": read_mean,
    "variance": read_variance,
    "covariance": read_covariance,
    "correlation": read_correlation,
    "deviation": read_deviation,
    "bias": read_bias,
    "error": read_squared_error,
    "skewness": read_skewness,
    "kurtosis": read_kurtosis,
    "entropy": read_entropy,
    "information": read_information,
    "divergence": read_divergence,
}
