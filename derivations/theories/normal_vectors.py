"""Random vectors that are affine in the drawn ones, and what the model says of those that are normal."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.algebra.context import Context
from derivations.algebra.forms import NoForm
from derivations.laws import MultivariateNormal, Normal
from derivations.terms import Column, Draw, Entry, SumOver, component, instance, integers, is_matrix
from derivations.terms.matrices import (
    SCALAR,
    as_matrix,
    as_value,
    cells,
    extent,
    factors_of,
    from_cells,
    is_zero,
    plus,
    summands,
    times,
    transposed,
    zero,
)
from derivations.theories.dependence import (
    has_known_range,
    is_drawn,
    is_informed,
    own_draw,
    unknowns,
    with_observed,
)
from derivations.theories.matrices.grids import blocks

Leaf = Callable[[Any, Context], Any]


def linear_image(z: Any, leaf: Leaf, width: Any, given: Any, context: Context, avoid: sp.Basic) -> Any:
    """The image of a column or a scalar under a linear map that sends constants to zero.

    `leaf` gives the image, `width` columns wide, of whatever cannot be taken apart. It may mention `avoid`.
    """

    def image(part: Any, here: Context = context) -> Any:
        return linear_image(part, leaf, width, given, here, sp.Tuple(avoid, *z.free_symbols))

    def is_random(part: Any) -> bool:
        return bool(unknowns(part, given, context))

    if not is_random(z):
        return zero(extent(z)[0], width)
    if isinstance(z, sp.Add):
        return plus(*map(image, z.args))
    if (rows := cells(z)) is not None:
        return from_cells([[image(each)] for (each,) in rows])
    if isinstance(z, SumOver) and has_known_range(z, sp.Tuple(*given), context):
        index = context.fresh(
            z.variable, *(z.free_symbols | avoid.free_symbols | given.free_symbols), spare="j k l"
        )
        z = SumOver(instance(z, index), index, *z.outer)
        body = linear_image(z.body, leaf, width, given, context.inside(z, 0), sp.Tuple(avoid, index))
        return body if is_zero(body) else z.with_body(body)
    if isinstance(z, MatrixElement) and z.parent.cols == 1 and not is_random(z.i):
        return row_of(as_matrix(image(z.parent)), z.i, context)
    if isinstance(z, sp.Transpose) and isinstance(z.arg, sp.Transpose | sp.MatMul):
        return image(transposed(z.arg))
    if isinstance(z, sp.Trace) and z.arg.shape == SCALAR and isinstance(z.arg, sp.MatAdd):
        return image(as_value(z.arg))
    c, matrices = factors_of(z.arg if isinstance(z, sp.Trace) and z.arg.shape == SCALAR else z)
    factors = [*sp.Mul.make_args(c), *matrices]
    moving = [at for at, each in enumerate(factors) if is_random(each)]
    if len(moving) == 1 and (part := factors.pop(moving[0])) != z:
        if not is_matrix(part) or (moving[0] == len(factors) and part.cols == 1):
            return times(times(*factors), image(part))
        if extent(z) == SCALAR and part is matrices[0]:  # a number is its own transpose
            return times(transposed(times(*factors)), image(transposed(part)))
    return leaf(z, context)


def row_of(matrix: Any, i: sp.Expr, context: Context) -> Any:
    """A row of a matrix, counted from 0."""
    if matrix.cols == 1:
        return component(matrix, i + 1)
    k = context.fresh("k", matrix, i, spare="j l")
    return sp.Transpose(Column(MatrixElement(matrix, i, k - 1), k, 1, matrix.cols))


class Place:
    """Where a variable stands in a draw from a normal law: as all of it, as a block or as a component."""

    def __init__(self, draw: Draw, member: Any, position: Any, context: Context) -> None:
        self.draw, self.member, self.position, self.context = draw, member, position, context
        self.law = context.model.unfold(draw.law_at(member))

    @property
    def mean(self) -> Any:
        return self._part(self.law.args[0], None)

    def covariance(self, other: Place) -> Any:
        return self._part(self.law.args[1], other)

    def _part(self, matrix: Any, other: Place | None) -> Any:
        i, j = self.position, other.position if other else 0
        if i is None and (j is None or other is None):
            return as_value(matrix)
        if (listed := cells(self.draw.variable)) is None or i is None or j is None:
            if i is None:
                return transposed(row_of(matrix, j, self.context))
            return row_of(matrix, i, self.context) if j is None else MatrixElement(matrix, i, j)
        algebra = self.context.matrices
        heights = tuple(algebra.size(extent(each)[0]) for (each,) in listed)
        if (grid := blocks(matrix, algebra).cut(heights, heights if other else (sp.S.One,))) is None:
            raise NoForm("the law is not cut into blocks as its variable is")
        written = cells(matrix)
        if (
            written
            and (len(written), len(written[0])) == (len(grid.rows), len(grid.rows[0]))
            and blocks(matrix, algebra) is grid
        ):
            return written[i][j]
        return as_value(grid.rows[i][j].expr)


def place_of(variable: Any, given: Any, context: Context) -> Place | None:
    """The place of a normally drawn variable, if no condition bears on it or on what descends from it."""
    model = context.model
    if (draw := own_draw(variable, context)) is None or not isinstance(draw.law, Normal | MultivariateNormal):
        return None
    if not draw.names.isdisjoint(model.unfold(draw.law).free_symbols) or not is_drawn(
        sp.Tuple(*given), model
    ):
        return None
    if is_informed(unknowns(variable, (), context), given, context):
        return None
    whole, listed = draw.variable, [each for (each,) in cells(draw.variable) or ()]
    if draw.ranges:
        is_member = isinstance(whole, Entry) and whole.indices == tuple(index for index, _, _ in draw.ranges)
        is_member = is_member and not model.is_random(sp.Tuple(*variable.args[1:]))
        return Place(draw, variable, None, context) if is_member and isinstance(variable, Entry) else None
    if variable in listed or variable == whole:
        return Place(draw, whole, None if variable == whole else listed.index(variable), context)
    if (
        isinstance(whole, Column)
        and isinstance(variable, Entry)
        and instance(whole, variable.indices[0]) == variable
    ):
        is_within = all(
            map(context.holds, integers(whole.lower, whole.upper).conditions(variable.indices[0]))
        )
        return Place(draw, whole, variable.indices[0] - whole.lower, context) if is_within else None
    return None


def are_jointly_normal(quantities: Sequence[Any], given: Any, context: Context) -> bool:
    """Whether each is affine in normal draws, whose means are so too and whose covariances are fixed."""

    def leaf(variable: Any, here: Context) -> Any:
        place = place_of(variable, given, here)
        if place is None or unknowns(with_observed(place.law.args[1], given, here), given, here):
            raise NoForm("not a normal variable")
        visit(place.law.args[0], here)
        return variable

    def visit(z: Any, here: Context) -> None:
        if extent(z)[1] != 1:
            raise NoForm("not a vector")
        linear_image(with_observed(z, given, here), leaf, sp.S.One, given, here, sp.Tuple())

    try:
        for each in quantities:
            visit(each, context)
    except NoForm:
        return False
    return True


def have_joint_density(quantities: Sequence[Any], given: Any, context: Context) -> bool:
    """For jointly normal quantities: whether, in some order, each adds a draw that those before it lack."""
    written = map(context.model.unfold, quantities)
    left = [each for z in written for (each,) in cells(z) or [[z]]]
    if len(left) == 1 and isinstance(only := left[0], MatrixElement | Entry):
        return place_of(only.parent if isinstance(only, MatrixElement) else only, given, context) is not None

    def has_own(at: int) -> bool:
        parts = summands(left[at])
        for place, scaled in enumerate(parts):
            part = scaled if is_matrix(scaled) else scaled.as_coeff_Mul()[1]
            others = sp.Tuple(*left[:at], *left[at + 1 :], *parts[:place], *parts[place + 1 :])
            if (
                part in context.model.random
                and part not in others.free_symbols
                and place_of(part, given, context)
            ):
                return True
        return False

    while (last := next(filter(has_own, range(len(left))), None)) is not None:
        del left[last]
    return not left
