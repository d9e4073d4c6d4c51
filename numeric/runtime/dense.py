"""Cholesky factors, triangular solves and XᵀX, all on one tile of multiply-adds held in registers.

BLAS takes microseconds to enter, needs whole centred and transposed copies of the data, and leaves its
threads spinning against ours. These loops work on a panel of WIDTH columns at a time, which stays in cache.
"""

from __future__ import annotations

import math
from itertools import product
from typing import Any

from numba import types
from numba.core import cgutils

from numeric.runtime.arrays import Floats
from numeric.runtime.machine import WORD, c_function, doubles, instruction, subroutine
from numeric.runtime.routines import Job, routine
from numeric.runtime.simd import DOUBLE, INT64, LANES, Builder, lane_numbers, shaped
from numeric.runtime.threads import DONE, NO_MEMORY

ASYMMETRIC, INDEFINITE = math.inf, -math.inf  # in place of a log-determinant
WIDTH = 3 * LANES  # a tile of LANES rows then fills three quarters of the registers
_ROW = 8 * WIDTH  # bytes
_DEPTH = 96  # rows of a panel in XᵀX
_PER_PRODUCT = 0.16 / LANES  # nanoseconds

_allocate, _free = c_function("malloc", WORD, WORD), c_function("free", types.void, WORD)


def _tile(rows: int, vectors: int) -> Any:
    """C = (C - A B)·scale, where B is `depth` rows of a panel. Rows of A past `last` repeat that one."""

    def emit(outer: Any, c: Any, c_row: Any, a: Any, a_row: Any, a_step: Any, last: Any, *rest: Any) -> Any:
        (b, depth, scale), builder, vector = rest, Builder(outer.block), shaped(DOUBLE, LANES)

        def at(base: Any, stride: Any, count: Any, column: int = 0, kind: Any = vector) -> Any:
            address = builder.add(builder.add(base, builder.mul(stride, count)), INT64(8 * LANES * column))
            return builder.inttoptr(address, kind.as_pointer())

        places = {(i, j): at(c, c_row, INT64(i), j) for i, j in product(range(rows), range(vectors))}
        sums = {
            key: cgutils.alloca_once_value(builder, builder.load(p, align=8)) for key, p in places.items()
        }
        clamped = [builder.intrinsic("smin", INT64, [INT64(i), last], [INT64]) for i in range(rows)]
        starts = [builder.add(a, builder.mul(a_row, i)) for i in clamped]
        with cgutils.for_range(builder, depth) as loop:
            right = [builder.load(at(b, INT64(_ROW), loop.index, j), align=8) for j in range(vectors)]
            for (i, j), total in sums.items():
                left = builder.spread(
                    builder.fneg(builder.load(at(starts[i], a_step, loop.index, 0, DOUBLE))), LANES
                )
                builder.store(
                    builder.intrinsic("fmuladd", vector, [left, right[j], builder.load(total)], [vector]),
                    total,
                )
        for key, place in places.items():
            builder.store(builder.fmul(builder.load(sums[key]), builder.spread(scale, LANES)), place, align=8)
        outer.position_at_end(builder.block)
        return depth

    return instruction(WORD(*[WORD] * 8, types.float64), emit)


def _emit_difference(outer: Any, target: Any, source: Any, centre: Any, count: Any) -> Any:
    builder, pointer = Builder(outer.block), shaped(DOUBLE, LANES).as_pointer()
    mask = builder.icmp_signed("<", lane_numbers(INT64, LANES), builder.spread(count, LANES))
    gap = builder.fsub(
        builder.read(source, DOUBLE, mask), builder.load(builder.inttoptr(centre, pointer), align=8)
    )
    builder.store(gap, builder.inttoptr(target, pointer), align=8)
    outer.position_at_end(builder.block)
    return count


_full_tile, _one_row, _two_vectors, _one_vector = (
    _tile(LANES, 3),
    _tile(1, 3),
    _tile(LANES, 2),
    _tile(LANES, 1),
)
_difference = instruction(
    WORD(*[WORD] * 4), _emit_difference
)  # of one vector, whose entries past count are 0


@subroutine
def _aligned(memory: int) -> int:
    return memory + -memory % 64


@subroutine
def _whiten(lower: Floats, known: int, x: Floats, first: int, centre: Any, length: int, panel: int) -> None:
    """Make the panel's columns from rows of x, less the centre, and solve for their `known` first entries.

    Columns past the end of x repeat its last row, and the panel is padded to whole tiles with zeros.
    """
    z, last, factor, stride = doubles(panel), len(x) - 1, WORD(lower.ctypes.data), 8 * len(lower)
    for block in range(0, length, LANES):
        count = min(LANES, length - block)
        for r in range(WIDTH):
            row = doubles(x.ctypes.data + 8 * (min(first + r, last) * x.shape[1] + block))
            for j in range(count):
                z[(block + j) * WIDTH + r] = row[j]
    for j in range(length if centre else 0):
        shift = doubles(centre)[j]
        for r in range(WIDTH):
            z[j * WIDTH + r] -= shift
    for n in range(length * WIDTH, (length + -length % LANES) * WIDTH if length > LANES else 0):
        z[n] = 0.0
    for block in range(0, known, LANES):
        top, rows = panel + block * _ROW, factor + block * stride
        if block:
            _full_tile(top, _ROW, rows, stride, 8, known - block - 1, panel, block, 1.0)
        for i in range(min(LANES, known - block)):
            left = rows + i * stride + 8 * block
            _one_row(top + i * _ROW, 0, left, 0, 8, 0, top, i, 1 / doubles(left)[i])


@subroutine
def asymmetry(a: Floats, tolerance: float, roots: Any) -> float:
    """0 if the matrix is symmetric with a positive diagonal. `roots` is scratch."""
    n = len(a)
    for i in range(n):
        if not 0 < a[i, i] < math.inf:
            return INDEFINITE
        roots[i] = math.sqrt(a[i, i])
    sound = True
    for first in range(0, n, 16):  # a strip at a time, or reading down the columns would miss the cache
        for j in range(first, n):
            for i in range(first, min(first + 16, j + 1)):
                sound &= abs(a[i, j] - a[j, i]) <= tolerance * roots[j] * roots[i]
    return 0.0 if sound else ASYMMETRIC


@routine(lambda a, tolerance, factorise: Job([a, ()], a[0] ** 2 * (1 + a[0] * _PER_PRODUCT / 6)))
def cholesky(
    a: Floats, tolerance: float, factorise: float, lower: Floats, outcome: Floats, _: int, __: int
) -> int:
    """Check that `a` is symmetric and, if asked, make the lower triangle of L and the log-determinant."""
    n = len(a)
    outcome[0] = asymmetry(a, tolerance, doubles(lower.ctypes.data))
    if outcome[0] or not factorise:
        return DONE
    memory = _allocate((n + LANES + 1) * _ROW)
    if not memory:
        return NO_MEMORY
    panel = _aligned(memory)
    z = doubles(panel)
    for first in range(0, n, WIDTH):
        end = min(first + WIDTH, n)
        _whiten(lower, first, a, first, 0, end, panel)
        for block in range(first, end, LANES):  # these rows of L are the panel's own columns
            top, columns = panel + block * _ROW, panel + 8 * (block - first)
            if block:
                _full_tile(top, _ROW, columns, 8, _ROW, LANES, panel, block, 1.0)
            for j in range(block, min(block + LANES, end)):
                _one_row(panel + j * _ROW, 0, top + 8 * (j - first), 0, _ROW, 0, top, j - block, 1.0)
                pivot = z[j * WIDTH + j - first]
                # A smaller pivot is rounding error.
                outcome[0] += math.log(pivot) if pivot > a[j, j] * (n * 2.0**-52) else INDEFINITE
                _one_row(panel + j * _ROW, 0, top, 0, 0, 0, top, 0, 1 / math.sqrt(pivot))
        for block in range(0, end, LANES):
            for i in range(max(first, block), end):
                for j in range(block, min(block + LANES, i + 1)):
                    lower[i, j] = z[j * WIDTH + i - first]
        if outcome[0] == INDEFINITE:
            break
    _free(memory)
    return DONE


def _solving(rows: tuple[int, ...], *results: tuple[int, ...]) -> Job:
    count, n = rows
    return Job(results, count * (2 + n * (0.6 + n * _PER_PRODUCT / 2)), -(-count // WIDTH))


@routine(lambda lower, x, centre: _solving(x, x[:1]))
def distances(lower: Floats, x: Floats, centre: Floats, out: Floats, start: int, stop: int) -> int:
    """|L⁻¹(row - centre)|² for each row of x. An empty centre stands for 0."""
    n = len(lower)
    memory = _allocate((n + LANES + 2) * _ROW)
    if not memory:
        return NO_MEMORY
    totals, panel = doubles(_aligned(memory)), _aligned(memory) + _ROW
    z = doubles(panel)
    for first in range(start * WIDTH, stop * WIDTH, WIDTH):
        _whiten(lower, n, x, first, WORD(centre.ctypes.data) if len(centre) else 0, n, panel)
        for r in range(WIDTH):
            totals[r] = 0.0
        for j in range(n):
            for r in range(WIDTH):
                totals[r] += z[j * WIDTH + r] * z[j * WIDTH + r]
        for r in range(min(WIDTH, len(x) - first)):
            out[first + r] = totals[r]
            if totals[r] != totals[r]:  # infinities cancel on the way, though the form is positive definite
                missing = False
                for j in range(n):
                    missing |= x[first + r, j] != x[first + r, j]
                out[first + r] = math.nan if missing else math.inf
    _free(memory)
    return DONE


@routine(lambda lower, x: _solving(x, x[::-1]))
def whitened(lower: Floats, x: Floats, out: Floats, start: int, stop: int) -> int:
    """L⁻¹ xᵀ."""
    n = len(lower)
    memory = _allocate((n + LANES + 1) * _ROW)
    if not memory:
        return NO_MEMORY
    for first in range(start * WIDTH, stop * WIDTH, WIDTH):
        _whiten(lower, n, x, first, 0, n, _aligned(memory))
        for j in range(n):
            source, target = doubles(_aligned(memory) + j * _ROW), out[j, first:]
            for r in range(min(WIDTH, len(target))):
                target[r] = source[r]
    _free(memory)
    return DONE


@routine(lambda lower, b: Job([b], b[0] ** 2 * 0.2))
def solved(lower: Floats, b: Floats, out: Floats, _: int, __: int) -> int:
    """(L Lᵀ)⁻¹ b."""
    for j in range(len(b)):
        known, row = 0.0, lower[j]
        for k in range(j):
            known += row[k] * out[k]
        out[j] = (b[j] - known) / row[j]
    for j in range(len(b) - 1, -1, -1):
        row = lower[j]
        out[j] = value = out[j] / row[j]
        for k in range(j):
            out[k] -= row[k] * value
    return DONE


def _scattering(x: tuple[int, ...], centre: tuple[int, ...]) -> Job:
    """A part is a share of the rows and a group of the panels. Both depend on the shape alone."""
    count, padded = x[0], x[1] // LANES * LANES + LANES
    shares = max(1, min(count // max(8 * padded, 1024), 48))
    work = count * padded * (0.2 + padded * _PER_PRODUCT / 2)
    return Job([(shares, padded, padded)], work, shares * (1 + padded // (4 * WIDTH) // shares))


@routine(_scattering)
def products(x: Floats, centre: Floats, out: Floats, start: int, stop: int) -> int:
    """The upper triangle of -Σ v vᵀ over each share of the rows, where v is (row - centre, 1, 0, ...)."""
    (count, n), (shares, padded, _) = x.shape, out.shape
    groups, size = 1 + padded // (4 * WIDTH) // shares, _ROW * min(count, _DEPTH)
    memory = _allocate(8 * padded + (padded // WIDTH + 1) * size + 64)
    if not memory:
        return NO_MEMORY
    shifts = _aligned(memory)
    panels = shifts + 8 * padded
    for j in range(padded):
        doubles(shifts)[j] = centre[j] if j < len(centre) else -1.0 if j == n else 0.0
    for part in range(start, stop):
        share, lefts = part // groups, range(part % groups * WIDTH, padded, groups * WIDTH)
        for left in lefts:
            for i in range(min(left + WIDTH, padded)):
                for j in range(left, min(left + WIDTH, padded)):
                    out[share, i, j] = 0.0
        sums, end = WORD(out.ctypes.data) + 8 * share * padded * padded, count * (share + 1) // shares
        for first in range(count * share // shares, end, _DEPTH):
            depth = min(_DEPTH, end - first)
            for r in range(depth):
                row = WORD(x.ctypes.data) + 8 * (first + r) * n
                for left in range(0, padded, WIDTH):
                    target = panels + left // WIDTH * size + r * _ROW - 8 * left
                    for j in range(left, min(left + WIDTH, padded), LANES):
                        _difference(target + 8 * j, row + 8 * j, shifts + 8 * j, n - j)
            for left in lefts:
                right = min(left + WIDTH, padded)
                for i in range(0, right, LANES):
                    j = max(i, left)
                    a, b = (
                        panels + i // WIDTH * size + i % WIDTH * 8,
                        panels + j // WIDTH * size + j % WIDTH * 8,
                    )
                    c = sums + 8 * (i * padded + j)
                    if right - j == WIDTH:
                        _full_tile(c, 8 * padded, a, 8, _ROW, LANES, b, depth, 1.0)
                    elif right - j > LANES:
                        _two_vectors(c, 8 * padded, a, 8, _ROW, LANES, b, depth, 1.0)
                    else:
                        _one_vector(c, 8 * padded, a, 8, _ROW, LANES, b, depth, 1.0)
    _free(memory)
    return DONE


@routine(lambda sums, x, recentre: Job([x[1:] * 2]))
def merged(sums: Floats, x: Floats, recentre: float, out: Floats, _: int, __: int) -> int:
    """Σ (row - centre)(row - centre)ᵀ from its `products`, with the centre moved to the mean if asked."""
    (count, n), total = x.shape, sums[0]
    for share in range(1, len(sums)):
        for i in range(n):
            for j in range(i, n + 1):
                total[i, j] += sums[share, i, j]
    for i in range(n):
        total[i, n] = total[i, n] / math.sqrt(count) if recentre and count else 0.0
    for first in range(0, n, 16):
        for j in range(first, n):
            for i in range(first, min(first + 16, j + 1)):
                out[i, j] = out[j, i] = 0.0 - total[i, j] - total[i, n] * total[j, n]
    return DONE


@routine(lambda transposed, steps, v: Job([v], v[0] ** 2 * 10))
def power_applied(transposed: Floats, steps: float, v: Floats, out: Floats, _: int, __: int) -> int:
    """Aⁿ v for a small A, which is squared while that is cheaper than applying it again and again."""
    n, left = len(v), int(steps)
    stride = _ROW * -(-n // WIDTH)  # of a vector
    size = stride * n  # of a matrix, held as panels
    memory = _allocate(2 * size + 2 * stride + 64)
    if not memory:
        return NO_MEMORY
    matrix, square = _aligned(memory), _aligned(memory) + size
    vector, following = square + size, square + size + stride
    for j in range(stride // 8):
        doubles(vector)[j] = v[j] if j < n else 0.0
        for i in range(n):
            doubles(matrix)[(j // WIDTH * n + i) * WIDTH + j % WIDTH] = transposed[i, j] if j < n else 0.0
    while left:
        if left % 2 or left <= 2 * n:
            _times(vector, _ROW, matrix, n, following, _ROW)
            vector, following, left = following, vector, left - 1
        else:
            for i in range(n):
                _times(matrix + i * _ROW, n * _ROW, matrix, n, square + i * _ROW, n * _ROW)
            matrix, square, left = square, matrix, left // 2
    for j in range(n):
        out[j] = doubles(vector)[j]
    _free(memory)
    return DONE


@subroutine
def _times(row: int, row_step: int, matrix: int, n: int, out: int, out_step: int) -> None:
    """A row times a matrix of panels. The steps lead from one panel's part of a row to the next."""
    for panel in range(-(-n // WIDTH)):
        target = out + panel * out_step
        for j in range(WIDTH):
            doubles(target)[j] = 0.0
        for k in range(0, n, WIDTH):
            depth, scale = min(WIDTH, n - k), 1.0 if k + WIDTH < n else -1.0
            _one_row(
                target, 0, row + k // WIDTH * row_step, 0, 8, 0, matrix + (panel * n + k) * _ROW, depth, scale
            )
