"""Laws that are stated through something else: mixtures, Wishart's, and distribution functions."""

from __future__ import annotations

from fractions import Fraction

from lemmata.binding.draft import Draft
from lemmata.binding.notation import restates_given
from lemmata.binding.probability.laws import spells_law
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.templates import filled, replaced, spare_letter
from lemmata.syntax.tree import (
    Apply,
    Big,
    Frac,
    Listing,
    Name,
    Node,
    Number,
    Qualified,
    Sub,
    Sum,
    factors,
    gathered,
    is_a,
    label,
    stem,
    ungrouped,
    walk,
)

_ON_THE_LINE = ("N", "Ncal", "Normal", "Laplace", "Cauchy")
_WISHART = ("W", "Wcal", "Wishart", "Wish", "Wi")


@restates_given
def _mixture(draft: Draft, given: Node) -> list[Node] | None:
    """X ~ w N(a, 1) + (1 - w) N(b, 1) gives X that density. With other weights it could be a sum of draws."""
    if not c.is_link(given, "~") or not isinstance(given.left, Name) or not given.left.text.isupper():
        return None
    subject, whole = given.left, given.right
    is_indexed = is_a(whole, Big, "sum")
    terms = [factors(each) for each in (whole.args[2:] if is_indexed else whole.args)]
    if (
        not is_indexed
        and not isinstance(whole, Sum)
        or not all(len(x) == 2 and _is_part(x[1]) for x in terms)
    ):
        return None
    weights = [ungrouped(each[0]) for each in terms]
    if is_indexed and stem(weights[0]).text in customs.WEIGHT:
        total = whole.with_args(*whole.args[:2], weights[0])
        facts = [filled(r"w \ge 0", given, w=weights[0]), filled("w = 1", given, w=total)]
    elif len(weights) == 2 and (alone := _complemented(weights)):
        facts = [filled("0 < w < 1", given, w=alone)]
    elif sum(map(_value, weights)) == 1 and all(map(_value, weights)):
        facts = []
    else:
        return None
    point = Name(subject.text.lower(), (), subject.start, subject.end, subject.source)
    densities = {
        law: filled("f(x; a)", law, f=c.head_of(law), x=point, a=gathered(Listing, c.parameters_of(law), ","))
        for _, law in terms
    }
    return [filled("f_X(x) = d", given, X=subject, x=point, d=replaced(whole, densities)), *facts]


def _is_part(node: Node) -> bool:
    return isinstance(node, Apply) and spells_law(node) and node.head.text in _ON_THE_LINE


def _complemented(weights: list[Node]) -> Node | None:
    pairs = weights, weights[::-1]
    return next((w for w, rest in pairs if c.is_variable(w) and rest == filled("1 - w", w, w=w)), None)


def _value(weight: Node) -> Fraction:
    """A weight that is a short number, or else 0."""
    parts = weight.args if isinstance(weight, Frac) else (weight,)
    if not all(isinstance(each, Number) and len(each.text) < 20 and Fraction(each.text) for each in parts):
        return Fraction(0)
    return Fraction(parts[0].text) / (Fraction(parts[1].text) if parts[1:] else 1)


@restates_given
def _by_distribution(draft: Draft, given: Node) -> list[Node] | None:
    """F_X(x) = ... on an interval, or S_X(x) = ..., gives X the density that is its slope."""
    side = c.defined_side(given)
    if side is None or not isinstance(side, Apply) or stem(head := side.head).text not in ("F", "S"):
        return None
    (point, *others), (*_, value) = c.parameters_of(side), c.core(given).args
    variable = head.script if isinstance(head, Sub) else point.with_text(point.text.upper())
    signs = {sign for each in c.qualifiers(given) if point in walk(each) for sign in c.signs(each)}
    is_lawless = isinstance(variable, Name) and variable.text.isupper() and variable not in draft.known
    if others or not isinstance(point, Name) or not is_lawless or variable.text not in draft.taken:
        return None
    if not signs <= set(c.ORDERS) or not isinstance(head, Sub) and not signs or variable in walk(value):
        return None
    template = r"f_X(x) = \frac{d}{dx} [a]" if stem(head).text == "F" else r"f_X(x) = -\frac{d}{dx} [a]"
    density = filled(template, given, X=variable, x=point, a=value)
    return [gathered(Qualified, [density, *c.qualifiers(given)])]


@restates_given
def _wishart(draft: Draft, given: Node) -> list[Node] | None:
    """W ~ Wishart(V, n) is a sum of n outer products, so n is taken to be whole."""
    if not c.is_link(given, "~") or not isinstance(given.right, Apply) or not c.is_variable(given.left):
        return None
    subject, law = given.left, given.right
    head, parameters = law.head, c.parameters_of(law)
    counts = [each for each in parameters if isinstance(each, Number) or label(each) in customs.DEGREES]
    if stem(head).text not in _WISHART or len(parameters) != 2 or len(counts) != 1:
        return None
    (scale,) = (each for each in parameters if each not in counts)
    parts = {"W": subject, "V": scale, "n": counts[0], "z": spare_letter(given, draft.taken, "z u xi eta")}
    stated = [r"z_1, \dots, z_n \overset{iid}{\sim} N(0, V)", r"W = \sum_{r=1}^n z_r z_r^T"]
    if isinstance(head, Sub):
        parts["p"] = head.script
        stated += [r"z_r \in \mathbb{R}^p", r"n \ge p"]
    return [c.statements(filled(each, given, **parts))[0] for each in stated]
