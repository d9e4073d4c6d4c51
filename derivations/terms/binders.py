"""Terms that bind a variable: sums, integrals, limits, extrema. Each is `(body, variable, *outer)`."""

from __future__ import annotations

from typing import Any

from sympy import Basic, Expr, S, Tuple

from derivations.terms.operator import Operator, Shape, argument, shape_of


class Binder(Operator):
    """`variable` is bound in `body` and not in the `outer` arguments."""

    body = argument(0)
    variable = argument(1)

    @property
    def outer(self) -> tuple[Basic, ...]:
        return self.args[2:]

    @property
    def bound(self) -> tuple[Basic, ...]:
        return tuple(self.variable) if isinstance(self.variable, Tuple) else (self.variable,)

    @property
    def free_symbols(self) -> set[Basic]:
        return (self.body.free_symbols - set(self.bound)).union(*(arg.free_symbols for arg in self.outer))

    def with_body(self, body: Basic) -> Any:
        return self.func(body, *self.args[1:])


class Ranged(Binder):
    """A binder whose variable runs from `lower` to `upper`."""

    lower = argument(2)
    upper = argument(3)


class OverIndex(Ranged):
    """The variable runs over the integers from `lower` to `upper`, and over none if `upper < lower`."""


class SumOver(OverIndex):
    pass


class ProductOver(OverIndex):
    pass


class MaxOver(OverIndex):
    pass


class MinOver(OverIndex):
    pass


class Each(OverIndex):
    """The list x_1, ..., x_N, as it stands in a condition or in the argument of a density."""

    @classmethod
    def value_shape(cls, *args: Any) -> Shape | None:
        return None


class Column(OverIndex):
    """The vector whose components are `body`."""

    @classmethod
    def value_shape(cls, *args: Any) -> Shape | None:
        return args[3] - args[2] + 1, S.One


class IntegralOver(Ranged):
    """A signed integral. A vector variable runs over all of its space, from -oo to oo."""


class Optimum(Ranged):
    """An extremum over real values between the bounds, where the body is defined.

    The variable may be a vector or matrix, or a `Tuple` of variables with a `Tuple` for each bound.
    """

    sense = 1  # 1 seeks the largest value, -1 the smallest

    @property
    def ranges(self) -> list[tuple[Basic, ...]]:
        """Each variable with its bounds."""
        is_joint = isinstance(self.variable, Tuple)
        return list(zip(*self.args[1:], strict=True)) if is_joint else [self.args[1:]]

    def over(self, ranges: list[tuple[Basic, ...]]) -> Any:
        columns = (Tuple(*each) if len(each) > 1 else each[0] for each in zip(*ranges, strict=True))
        return self.func(self.body, *columns)

    def only(self, position: int) -> Any:
        """The same search over one of the variables, with the others held."""
        return self.over([self.ranges[position]])

    def without(self, position: int) -> Any:
        return self.over(self.ranges[:position] + self.ranges[position + 1 :])


class Supremum(Optimum):
    pass


class Infimum(Optimum):
    sense = -1


class ArgOptimum(Optimum):
    """Where the extremum lies. For a tuple of variables this is a tuple, and `Select` picks from it."""

    @classmethod
    def value_shape(cls, *args: Any) -> Shape | None:
        return shape_of(args[1])


class ArgMax(ArgOptimum):
    pass


class ArgMin(ArgOptimum):
    sense = -1


class Select(Operator):
    """One variable's value in a joint arg max: `Select(ArgMax(f, (mu, v), ...), 1)` is the best v."""

    optimum = argument(0)
    position = argument(1)

    @classmethod
    def value_shape(cls, *args: Any) -> Shape | None:
        places = args[0].bound if isinstance(args[0], ArgOptimum) else args[0]
        return shape_of(places[int(args[1])])


class LimitOf(Binder):
    """The limit at `point`: from above if `side` is 1, from below if -1, from both sides if 0."""

    point = argument(2)
    side = argument(3)


class At(Binder):
    """`body` evaluated at `variable = value`, which is how a derivative is taken at a point."""

    value = argument(2)


class Formula(Binder):
    """The function that sends `variable` to `body`."""


class Deriv(Operator):
    """A first derivative. The variable is free, and may be a family's entry, a vector or a matrix.

    A scalar's gradient has the shape of the variable. A vector by a vector is the Jacobian, a row an output.
    """

    body = argument(0)
    variable = argument(1)

    @classmethod
    def value_shape(cls, *args: Any) -> Shape | None:
        body, variable = shape_of(args[0]), shape_of(args[1])
        return (body[0], variable[0]) if body and variable else body or variable


class Norm(Operator):
    """The entrywise norm of order 1, 2 or oo: Euclidean for a vector and Frobenius for a matrix at 2."""

    body = argument(0)
    order = argument(1)

    @classmethod
    def value_shape(cls, *args: Any) -> Shape | None:
        return None


class OrderStatistic(Operator):
    """The `rank`-th smallest of an `Each`."""

    sample = argument(0)
    rank = argument(1)


def is_infinite(bound: Expr) -> bool:
    return bound in (S.Infinity, S.NegativeInfinity)
