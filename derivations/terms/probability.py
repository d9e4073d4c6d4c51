"""Expectations, probabilities and information, as terms about the random variables of a model.

`given` lists what is conditioned on: an event, `Eq(X, x)`, or a variable (or an `Each`), which then
stands for its own observed value. A random variable outside every such term is a value too.
"""

from __future__ import annotations

from typing import Any

from sympy import And, Basic, Expr, Function, Piecewise, S, Tuple, erf, exp, pi, sqrt

from derivations.terms.binders import Binder
from derivations.terms.operator import Operator, Shape, argument, shape_of


def _as_tuple(items: Any) -> Tuple:
    return Tuple(*items) if isinstance(items, tuple | list | Tuple) else Tuple(items)


class Conditional(Operator):
    """A term that averages over random variables. The last argument is `given`, and may be left out."""

    arity = 1
    listed = False  # whether each argument is a tuple of variables, as in H(X, Y)

    body = argument(0)
    given = argument(-1)

    def __new__(cls, *arguments: Any, given: Any = ()) -> Any:
        subjects, (conditions,) = arguments[: cls.arity], arguments[cls.arity :] or (given,)
        if cls.listed:
            subjects = tuple(map(_as_tuple, subjects))
        return super().__new__(cls, *subjects, _as_tuple(conditions))

    @classmethod
    def value_shape(cls, *args: Any) -> Shape | None:
        return None


class Moment(Conditional):
    """A mean of some function of its arguments. It may not exist."""


class Expect(Moment):
    @classmethod
    def value_shape(cls, *args: Any) -> Shape | None:
        return shape_of(args[0])


class Variance(Moment):
    """Of a vector, its covariance matrix."""

    @classmethod
    def value_shape(cls, *args: Any) -> Shape | None:
        shape = shape_of(args[0])
        return shape and (shape[0], shape[0])


class Covariance(Moment):
    arity = 2

    @classmethod
    def value_shape(cls, *args: Any) -> Shape | None:
        left, right = shape_of(args[0]), shape_of(args[1])
        return (left[0] if left else S.One, right[0] if right else S.One) if left or right else None


class Skewness(Moment):
    """The third standardised moment of a scalar."""


class Probability(Conditional):
    """Of an event: relations joined by And, Or and Not. A bare symbol there is an arbitrary event."""


class Density(Conditional):
    """The joint density or mass of `variables` at `values`: p(x | y) is `Density(x, x, given=y)`."""

    arity, listed = 2, True
    variables = argument(0)
    values = argument(1)

    @property
    def single(self) -> tuple[Basic, Basic] | None:
        """The variable and its value, unless the density is a joint one."""
        return (self.variables[0], self.values[0]) if len(self.variables) == 1 else None


class LawOf(Conditional):
    """The law of `body`. The claim `X ~ N(0, 1)` is `LawOf(X) = Normal(0, 1)`."""


class Entropy(Conditional):
    """Of a tuple of variables, or of one law, in nats.

    A variable in `given` is averaged over, as in H(Y | X). Only `Eq(X, x)` or an event fixes a value.
    """

    listed = True

    @property
    def single(self) -> Basic | None:
        """The variable, unless the entropy is a joint one or that of a law."""
        return self.body[0] if len(self.body) == 1 and isinstance(self.body[0], Expr) else None


class MutualInformation(Conditional):
    """Between two tuples of variables. `given` is read as for `Entropy`."""

    arity, listed = 2, True


class Divergence(Operator):
    """KL(p || q), where each is a law or a `LawOf`."""

    p = argument(0)
    q = argument(1)


class CrossEntropy(Operator):
    """H(p, q), where each is a law or a `LawOf`."""

    p = argument(0)
    q = argument(1)


class DensityOf(Operator):
    """A law's density or mass at a point, as in N(x; m, v). It is zero outside the support."""

    law = argument(0)
    point = argument(1)


class ExpectUnder(Binder):
    """The mean of `body` when the bound variable follows `law`, as in E_{z ~ q}[f(z)]."""

    law = argument(2)


class NormalCdf(Function):
    """The standard normal distribution function, written with a capital phi."""

    nargs = 1

    def fdiff(self, argindex: int = 1) -> Expr:
        return exp(-(self.args[0] ** 2) / 2) / sqrt(2 * pi)

    def _eval_rewrite_as_erf(self, z: Expr, **_: Any) -> Expr:
        return (1 + erf(z / sqrt(2))) / 2

    def _eval_is_real(self) -> bool:
        return True


def indicator(event: Basic) -> Expr:
    return Piecewise((1, event), (0, True))


def zero_unless(value: Expr, facts: list[Basic]) -> Expr:
    """`value` where the inequalities among the facts hold. SymPy's cases break on an undecided 2 >= 0."""
    tests = (each.func(*each.args) for each in facts if each.is_Relational)
    return Piecewise((value, And(*tests)), (0, True))
