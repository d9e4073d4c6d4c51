"""One variable of a sum or an integral, with its range."""

from __future__ import annotations

import math
from dataclasses import dataclass

from numeric.evidence.values import graph as g
from numeric.evidence.values.graph import Node, Value


@dataclass(frozen=True, eq=False)
class Axis:
    """A variable to integrate out, or to sum over if `whole`. Its bounds involve no other axis."""

    variable: Node
    lower: Value = -math.inf
    upper: Value = math.inf
    whole: bool = False

    @property
    def is_line(self) -> bool:
        return not self.whole and type(self.lower) is float and type(self.upper) is float

    def contains(self, x: Value) -> Value:
        inside = g.every(g.less(self.lower, x, strict=False), g.less(x, self.upper, strict=False))
        return g.every(inside, g.is_whole(x)) if self.whole else inside
