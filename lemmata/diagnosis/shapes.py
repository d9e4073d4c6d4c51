"""The shapes of a formula's parts, from stated shapes alone. What is not stated fits anything."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lemmata.syntax import clauses as c
from lemmata.syntax import tree as t
from lemmata.syntax import trees
from lemmata.syntax.naming import is_transposition
from lemmata.syntax.tree import Node, is_a
from lemmata.syntax.trees import shown


class Shape(NamedTuple):
    rows: Node
    columns: Node
    is_upright: bool = True  # false for a vector stated by its length, which authors use as a row too

    def __str__(self) -> str:
        return f"{t.label(self.rows)} × {t.label(self.columns)}"

    @property
    def transposed(self) -> Shape:
        return Shape(self.columns, self.rows, self.is_upright)


NUMBER = Shape(t.ONE, t.ONE)


class Mismatch(Exception):
    def __init__(self, part: Node, message: str) -> None:
        super().__init__(message)
        self.part = part


def stated_shape(space: Node) -> Shape | None:
    """The shape of the members of a set such as R^{n x p}."""
    if (
        not isinstance(space, t.Sup)
        or space.base.text not in ("Rbb", "Rbold")
        or isinstance(space.script, t.Label)
    ):
        return None
    if not is_a(space.script, t.Binary, "times"):
        return Shape(trees.bare(space.script), t.ONE, is_upright=False)
    return None if is_a(space.script.left, t.Binary, "times") else Shape(*map(trees.bare, space.script.args))  # type: ignore[arg-type]


def _differ(one: Node, other: Node) -> bool:
    """A length such as p + 1 may be another's value, and a letter a number's."""
    return one != other and (
        c.is_variable(one) and c.is_variable(other) or {type(one), type(other)} == {t.Number}
    )


class Shapes:
    def __init__(self, stated: Mapping[Node, Shape]) -> None:
        self.stated = stated

    def fit(self, node: Node) -> bool:
        try:
            self.of(node)
        except Mismatch:
            return False
        return True

    def of(self, node: Node) -> Shape | None:
        """None if it is unknown. Raises `Mismatch`."""
        if node in self.stated or c.is_variable(node):
            return self.stated.get(node)
        match node:
            case t.Number():
                return NUMBER
            case t.Group(text="()" | "[]" | "{}") | t.Unary(text="-"):
                return self.of(node.args[0])
            case t.Sup() if is_transposition(node.script) and not isinstance(node.script, t.Unary):
                return (shape := self.of(node.base)) and shape.transposed
            case t.Sup() if node.script == t.Unary("-", (t.ONE,)):
                shape = self.of(node.base)
                if shape and t.ONE not in shape[:2] and _differ(shape.rows, shape.columns):
                    raise Mismatch(node, f"{shown(node.base)} is {shape}, and has no inverse")
                return shape
            case t.Product():
                return self._product(node, node.factors)
            case t.Apply() if node.head in self.stated:
                return self._product(node, node.args)
            case t.Sum():
                return self._sum(node)
            case t.Derivative() | t.Big(text="nabla"):
                return None
        for part in node.args:
            self.of(part)
        return None

    def _product(self, node: Node, factors: Sequence[Node]) -> Shape | None:
        shapes = [self.of(each) for each in factors]
        whole: Shape | None = NUMBER
        for at, shape in enumerate(shapes):
            if whole and shape and NUMBER[:2] not in (whole[:2], shape[:2]):
                lefts = [whole, *[whole.transposed] * (not whole.is_upright)]
                rights = [shape, *[shape.transposed] * (not shape.is_upright and shape.rows == t.ONE)]
                fitting = [
                    (a, b)
                    for a in lefts
                    for b in rights
                    if not _differ(a.columns, b.rows) and (a.columns == t.ONE) == (b.rows == t.ONE)
                ]
                if not fitting and t.ONE not in (whole.columns, shape.rows):
                    raise Mismatch(
                        node,
                        f"a factor that is {whole} is multiplied by {shown(factors[at])}, which is {shape}",
                    )
                is_upright = whole.is_upright and shape.is_upright
                whole = Shape(fitting[0][0].rows, fitting[0][1].columns, is_upright) if fitting else None
            elif shape is None or shape[:2] != NUMBER[:2]:
                whole = shape
        return None if None in shapes else whole

    def _sum(self, node: t.Sum) -> Shape | None:
        # A row or a column that is added to a matrix may be broadcast.
        known = [each for each in map(self.of, node.terms) if each]
        for shape in known[1:]:
            first = known[0]
            are_matrices = t.ONE not in (*first[:2], *shape[:2])
            are_columns = first.columns == shape.columns == t.ONE and t.ONE not in (first.rows, shape.rows)
            if (are_matrices or are_columns) and (
                _differ(first.rows, shape.rows) or _differ(first.columns, shape.columns)
            ):
                raise Mismatch(node, f"a term that is {first} is added to one that is {shape}")
        return known[0] if len(known) == len(node.terms) and len({each[:2] for each in known}) == 1 else None
