"""Customary names for laws and sets, as the laws and conditions that they stand for."""

from __future__ import annotations

from lemmata.binding.draft import Draft
from lemmata.binding.notation import restates_given
from lemmata.syntax import clauses as c
from lemmata.syntax.templates import filled
from lemmata.syntax.tree import (
    Apply,
    Binary,
    Group,
    Listing,
    Name,
    Node,
    Product,
    Sub,
    Sup,
    Word,
    is_a,
    items,
    label,
    stem,
)

# By name and number of parameters, which fill a, b, c, ...
_LAWS = {
    ("Cauchy", 0): r"\mathrm{Cauchy}(0, 1)",
    ("Rademacher", 0): r"\mathrm{Unif}\{-1, 1\}",
    ("B", 1): r"\mathrm{Bernoulli}(a)",
    ("Be", 1): r"\mathrm{Bernoulli}(a)",
    ("G", 1): r"\mathrm{Geom}(a)",
    ("P", 1): r"\mathrm{Poisson}(a)",
    ("Erlang", 2): r"\mathrm{Gamma}(a, b)",
    ("Invchi^2", 1): r"\mathrm{InvGamma}(\frac{a}{2}, \frac{1}{2})",
    ("Invchi^2", 2): r"\mathrm{InvGamma}(\frac{a}{2}, \frac{a \cdot b}{2})",
}
_BIVARIATE = r"N((a, b)^T, \begin{pmatrix} c^2 & r \cdot c \cdot s \\ r \cdot c \cdot s & s^2 \end{pmatrix})"


def customary_law(law: Node, defined: set[Node]) -> Node:
    """What stands to the right of a tilde, under the name that the table of laws knows."""
    prefix, call = law.args if isinstance(law, Product) and len(law.args) == 2 else (None, law)
    head, parameters = (call.head, c.parameters_of(call)) if isinstance(call, Apply) else (call, [])
    if head in defined:
        return law
    if isinstance(head, Sup) and is_a(stem(head), Name, "chi") and label(head.script) == "-2":
        prefix, head = Word("Inv"), head.with_args(head.base, head.script.args[0])
    if prefix and isinstance(head, Sup) and isinstance(degrees := head.base, Sub):
        head, parameters = head.with_args(degrees.base, head.script), [degrees.script, *parameters]
    name = (prefix.text if prefix else "") + label(head).removesuffix("cal")
    if template := _LAWS.get((name, len(parameters))):
        return filled(template, law, **dict(zip("ab", parameters, strict=False)))
    if name == "B" and len(parameters) == 2 and stem(parameters[0]).text in ("a", "alpha"):
        return filled(r"\mathrm{Beta}(a, b)", law, a=parameters[0], b=parameters[1])
    if name == "N" and len(parameters) == 5 and all(each != c.unsquared(each) for each in parameters[2:4]):
        return filled(_BIVARIATE, law, **dict(zip("abcsr", map(c.unsquared, parameters), strict=True)))
    return law


@restates_given
def _customary_set(draft: Draft, given: Node) -> list[Node] | None:
    """The givens that membership of a simplex, a group of matrices or a set with holes amounts to."""
    if not c.is_link(given, "in"):
        return None
    subject, space = given.left, given.right
    if is_a(space, Binary, "setminus") and is_a(space.right, Group, "{}"):
        holes = items(space.right.body)
        return [given.with_args(*given.args[:2], space.left), *(c.relation(subject, "!=", x) for x in holes)]
    head = space.args[0] if space.args else space
    if isinstance(space, Sup) and is_a(head, Name, "Delta") and label(space.script).endswith("-1"):
        size, stated = space.script.args[0], [r"x \in \mathbb{R}^n", r"x \ge 0", r"\mathbf{1}^T x = 1"]
    elif isinstance(space, Apply) and is_a(head, Name, "O"):
        size, stated = space.inner, [r"x \in \mathbb{R}^{n \times n}", "x^T x = I"]
    elif isinstance(space, Apply) and isinstance(head, Sub) and is_a(head.base, Name, "M", "Mcal"):
        size, stated = (
            head.script,
            [r"x \in \mathbb{R}^{n \times n}"] * (not isinstance(head.script, Listing)),
        )
    else:
        return None
    return [filled(each, given, x=member, n=size) for member in items(subject) for each in stated] or None
