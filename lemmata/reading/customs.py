"""Customary names for laws and sets, as the laws and conditions that they stand for."""

from __future__ import annotations

from lemmata.reading import clauses as c
from lemmata.reading.syntax import Node, items, label, stem
from lemmata.reading.templates import filled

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
    prefix, call = law.args if law.kind == "product" and len(law.args) == 2 else (None, law)
    head, parameters = (call.args[0], c.parameters_of(call)) if call.kind == "apply" else (call, [])
    if head in defined:
        return law
    name = (prefix.text if prefix else "") + label(head).removesuffix("cal")
    if template := _LAWS.get((name, len(parameters))):
        return filled(template, law, **dict(zip("ab", parameters, strict=False)))
    if name == "B" and len(parameters) == 2 and stem(parameters[0]).text in ("a", "alpha"):
        return filled(r"\mathrm{Beta}(a, b)", law, a=parameters[0], b=parameters[1])
    if name == "N" and len(parameters) == 5 and all(each != c.unsquared(each) for each in parameters[2:4]):
        return filled(_BIVARIATE, law, **dict(zip("abcsr", map(c.unsquared, parameters), strict=True)))
    return law


def customary_set(given: Node) -> list[Node] | None:
    """The givens that membership of a simplex, a group of matrices or a set with holes amounts to."""
    if c.signs(given) != ["in"]:
        return None
    subject, _, space = given.args
    if space.has("binary", "setminus") and space.args[1].has("group", "{}"):
        holes = items(space.args[1].args[0])
        return [
            given.with_args(*given.args[:2], space.args[0]),
            *(c.relation(subject, "!=", x) for x in holes),
        ]
    head = space.args[0] if space.args else space
    if space.kind == "sup" and head.has("name", "Delta") and label(space.args[1]).endswith("-1"):
        size, stated = space.args[1].args[0], [r"x \in \mathbb{R}^n", r"x \ge 0", r"\mathbf{1}^T x = 1"]
    elif space.kind == "apply" and head.has("name", "O"):
        size, stated = space.args[1].args[0], [r"x \in \mathbb{R}^{n \times n}", "x^T x = I"]
    elif space.kind == "apply" and head.kind == "sub" and head.args[0].has("name", "M", "Mcal"):
        size, stated = head.args[1], [r"x \in \mathbb{R}^{n \times n}"] * (head.args[1].kind != "list")
    else:
        return None
    return [filled(each, given, x=member, n=size) for member in items(subject) for each in stated] or None
