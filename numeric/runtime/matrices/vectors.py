"""A SIMD register as a value in Numba code, and the tile of multiply-adds that `dense` is built on.

Where a function takes a count, only so many lanes touch memory, and the others read as 0.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import product
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from numeric.runtime.calls.machine import WORD, instruction
from numeric.runtime.processor import LANES
from numeric.runtime.simd import DOUBLE, INT64, Builder, lane_numbers, shaped

WIDTH = 3 * LANES  # columns of a panel; a tile of LANES rows then fills three quarters of the registers
ROW = 8 * WIDTH  # bytes
_REGISTER = shaped(DOUBLE, LANES)


class _Vector(types.Type):
    pass


register_model(_Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, _REGISTER))
_VECTOR, _REAL = _Vector("Vector"), types.float64


def _operation(result: Any, *arguments: Any) -> Callable[[Callable[..., Any]], Any]:
    def declare(emit: Callable[..., Any]) -> Any:
        def emit_in_lanes(outer: Any, *values: Any) -> Any:
            value = emit(builder := Builder(outer.block), *values)
            outer.position_at_end(builder.block)
            return value or INT64(0)

        return instruction(result(*arguments), emit_in_lanes)

    return declare


def _below(builder: Builder, count: Any) -> Any:
    return builder.icmp_signed("<", lane_numbers(INT64, LANES), builder.spread(count, LANES))


@_operation(_VECTOR, _REAL)
def spread(builder: Builder, value: Any) -> Any:
    return builder.spread(value, LANES)


@_operation(_VECTOR, WORD, WORD)
def load(builder: Builder, address: Any, count: Any) -> Any:
    return builder.read(address, DOUBLE, _below(builder, count))


@_operation(_VECTOR, WORD, WORD, WORD)
def load_column(builder: Builder, address: Any, stride: Any, count: Any) -> Any:
    value = cgutils.alloca_once(builder, _REGISTER)
    with builder.if_else(builder.icmp_signed(">=", count, INT64(LANES)), likely=True) as (whole, part):
        with whole:
            builder.store(builder.read_spaced(address, stride, DOUBLE, LANES), value)
        with part:
            offsets = builder.mul(lane_numbers(INT64, LANES), builder.spread(stride, LANES))
            addresses = builder.add(builder.spread(address, LANES), offsets)
            builder.store(builder.read(addresses, DOUBLE, _below(builder, count)), value)
    return builder.load(value)


@_operation(WORD, WORD, _VECTOR, WORD)
def store(builder: Builder, address: Any, value: Any, count: Any) -> None:
    builder.write(address, value, _below(builder, count))


@_operation(_VECTOR, _VECTOR, _VECTOR)
def minus(builder: Builder, a: Any, b: Any) -> Any:
    return builder.fsub(a, b)


@_operation(_VECTOR, _VECTOR, _VECTOR, _VECTOR)
def multiply_add(builder: Builder, a: Any, b: Any, c: Any) -> Any:
    return builder.intrinsic("fmuladd", _REGISTER, [a, b, c], [_REGISTER])


@_operation(types.boolean, _VECTOR, _VECTOR, _REAL)
def within(builder: Builder, gaps: Any, limits: Any, scale: Any) -> Any:
    """Whether |gaps| <= limits·scale in every lane, which a NaN is not."""
    sizes = builder.intrinsic("fabs", _REGISTER, [gaps], [_REGISTER])
    return builder.all(builder.fcmp_ordered("<=", sizes, builder.fmul(limits, builder.spread(scale, LANES))))


def tile(rows: int, vectors: int) -> Any:
    """C = (C - A B)·scale, where B is `depth` rows of a panel. Rows of A past `last` repeat that one."""

    @_operation(WORD, *[WORD] * 8, _REAL)
    def subtract(builder: Builder, c: Any, c_row: Any, a: Any, a_row: Any, a_step: Any, *rest: Any) -> None:
        last, b, depth, scale = rest

        def at(base: Any, stride: Any, count: Any, column: int = 0, kind: Any = _REGISTER) -> Any:
            address = builder.add(builder.add(base, builder.mul(stride, count)), INT64(8 * LANES * column))
            return builder.inttoptr(address, kind.as_pointer())

        places = {(i, j): at(c, c_row, INT64(i), j) for i, j in product(range(rows), range(vectors))}
        sums = {
            key: cgutils.alloca_once_value(builder, builder.load(p, align=8)) for key, p in places.items()
        }
        clamped = [builder.intrinsic("smin", INT64, [INT64(i), last], [INT64]) for i in range(rows)]
        starts = [builder.add(a, builder.mul(a_row, i)) for i in clamped]
        with cgutils.for_range(builder, depth) as loop:
            right = [builder.load(at(b, INT64(ROW), loop.index, j), align=8) for j in range(vectors)]
            for (i, j), total in sums.items():
                left = builder.fneg(builder.load(at(starts[i], a_step, loop.index, 0, DOUBLE)))
                terms = [builder.spread(left, LANES), right[j], builder.load(total)]
                builder.store(builder.intrinsic("fmuladd", _REGISTER, terms, [_REGISTER]), total)
        for key, place in places.items():
            builder.store(builder.fmul(builder.load(sums[key]), builder.spread(scale, LANES)), place, align=8)

    return subtract
