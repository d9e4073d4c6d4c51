"""From the shapes and strides of a call's arguments to the loops that cover them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from numeric.runtime.arithmetic.fast import SHORT_SUM
from numeric.runtime.loops.flatten import LONGEST_ROW


class Formula(NamedTuple):
    function: Callable[..., Any]
    names: tuple[str, ...]
    sizes: tuple[tuple[str, ...], ...]  # the names of each argument's own axes
    outputs: int
    output_sizes: tuple[str, ...]  # the results' own axes; the function takes an index for each
    floor: float  # errors are measured against max(floor, |value|)
    stack: tuple[int, ...] = ()  # the shape that its results fill, as the first axes of its one output
    sparse: bool = False  # whether that output starts as zeros


class Storage(NamedTuple):
    """How an array argument lies in memory."""

    dtype: str
    dense: int | None  # the axis along which entries lie side by side
    varies: tuple[bool, ...]  # along which axes of the batch


class Layout(NamedTuple):
    """All that compiled code assumes of the arguments. None stands for a scalar."""

    arguments: tuple[Storage | None, ...]
    batch_axes: int = 0
    across: bool = True  # whether lanes run across the batch, not along each item's sums
    short: bool = False  # whether every sum has at most `fast.SHORT_SUM` terms
    flat: bool = False  # whether there are many short rows, to be run as a few long ones


class Arrangement(NamedTuple):
    layout: Layout
    extents: tuple[int, ...]  # of the loops over the results
    shape: tuple[int, ...]  # of each result
    views: list[Any]  # of the arguments, with an axis for each loop that they vary along; None for a scalar
    item_size: int  # about how many numbers are read for each result


def arrange(formula: Formula, args: Sequence[Any]) -> Arrangement:
    shapes = [getattr(arg, "shape", ()) for arg in args]
    batches, lengths = _batch_shapes(formula, shapes)
    shape = _broadcast(formula, batches)
    extents, varying = _loops(args, batches, shape)
    views = []
    storages: list[Storage | None] = []
    for position, (arg, varies) in enumerate(zip(args, varying, strict=True)):
        needed = (*compress(extents, varies), *shapes[position][len(batches[position]) :])
        views.append(view := arg.reshape(needed) if needed else None)
        storages.append(Storage(arg.dtype.char, _dense_axis(view), varies) if needed else None)

    own_shape = tuple(lengths[size] for size in formula.output_sizes)
    extents, shape = extents + own_shape, shape + own_shape
    summed = {size: length for size, length in lengths.items() if size not in formula.output_sizes}
    longest = max(summed.values(), default=0)
    by_columns = all(each.dense == sum(each.varies) - 1 for each in storages if each and any(each.varies))
    across = bool(extents) and (by_columns or longest <= min(SHORT_SUM, extents[-1]))
    flat = len(extents) == 2 and not (summed or formula.stack) and _has_short_rows(extents, views, varying)
    layout = Layout(tuple(storages), len(extents), across, across and longest <= SHORT_SUM, flat)
    item_size = max([1, *(math.prod(summed.get(size, 1) for size in sizes) for sizes in formula.sizes)])
    return Arrangement(layout, extents, shape, views, item_size)


def _has_short_rows(
    extents: tuple[int, ...], views: Sequence[Any], varying: Sequence[tuple[bool, ...]]
) -> bool:
    arrays = [(view, varies) for view, varies in zip(views, varying, strict=True) if view is not None]
    # An array with one number to a row has to be gathered, which pays only if rows are very short.
    gathers = any(view.ndim == 1 and any(varies[:1]) for view, varies in arrays)
    short = 0 < extents[1] <= (6 if gathers else LONGEST_ROW) and extents[0] >= 64
    return short and all(view.flags.c_contiguous for view, _ in arrays if view.ndim > 1)


def _batch_shapes(
    formula: Formula, shapes: Sequence[tuple[int, ...]]
) -> tuple[list[tuple[int, ...]], dict[str, int]]:
    """Each shape without the argument's own axes, and the lengths of those axes."""
    batches = []
    seen: dict[str, tuple[str, int]] = {}
    for name, sizes, shape in zip(formula.names, formula.sizes, shapes, strict=True):
        split = len(shape) - len(sizes)
        if split < 0:
            raise ValueError(
                f"{name} must be an array of {len(sizes)} or more dimensions, not of shape {shape}"
            )
        batches.append(shape[:split])
        for size, length in zip(sizes, shape[split:], strict=True):
            other, expected = seen.setdefault(size, (name, length))
            if length != expected:
                raise ValueError(f"{name} has length {length} where {other} has length {expected}")
    return batches, {size: length for size, (_, length) in seen.items()}


def _broadcast(formula: Formula, batches: Sequence[tuple[int, ...]]) -> tuple[int, ...]:
    if len(distinct := set(batches) - {()}) < 2:
        return distinct.pop() if distinct else ()
    try:
        return np.broadcast_shapes(*distinct)
    except ValueError:
        listed = ", ".join(
            f"{name} {batch}" for name, batch in zip(formula.names, batches, strict=True) if batch
        )
        raise ValueError(f"these shapes do not broadcast together: {listed}") from None


def _dense_axis(array: Any) -> int | None:
    """An axis of length 1 counts too, so that such arrays need no code of their own."""
    axes = range(array.ndim - 1, -1, -1)
    proper = (axis for axis in axes if array.strides[axis] == array.itemsize and array.shape[axis] > 1)
    return next(proper, array.ndim - 1 if array.shape[-1] < 2 else None)


def _loops(
    args: Sequence[Any], batches: Sequence[tuple[int, ...]], shape: tuple[int, ...]
) -> tuple[tuple[int, ...], list[tuple[bool, ...]]]:
    """The extents of the loops that cover `shape`, and along which of them each argument varies.

    Axes of length 1 are dropped, and neighbours are merged if no array need be copied for that.
    """
    extents: list[int] = []
    patterns: list[list[bool]] = []
    mergeable = len(shape) > 1 and all(arg.flags.c_contiguous for arg in args if isinstance(arg, np.ndarray))
    for axis, extent in enumerate(shape, -len(shape)):
        if extent == 1:
            continue
        pattern = [len(batch) >= -axis and batch[axis] != 1 for batch in batches]
        if mergeable and patterns and pattern == patterns[-1]:
            extents[-1] *= extent
        else:
            extents.append(extent)
            patterns.append(pattern)
    return tuple(extents), list(zip(*patterns, strict=True)) or [()] * len(args)
