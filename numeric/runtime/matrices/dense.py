"""Cholesky factors, triangular solves, XᵀX and small powers, all on one tile of multiply-adds.

BLAS takes microseconds to enter, needs whole centred and transposed copies of the data, and leaves its
threads spinning against ours. These loops copy one panel of WIDTH columns at a time, which stays in cache.
Each is a `routine`, so its last parameters are its results and the range of its parts.
"""

from __future__ import annotations

import math
from typing import Any

from numeric.runtime.arrays import Floats
from numeric.runtime.calls.machine import doubles, subroutine
from numeric.runtime.calls.routines import Job, Part, routine, start_of
from numeric.runtime.matrices import plain
from numeric.runtime.matrices.plain import ASYMMETRIC, INDEFINITE
from numeric.runtime.matrices.vectors import (
    ROW,
    WIDTH,
    load,
    load_column,
    minus,
    multiply_add,
    spread,
    store,
    tile,
    within,
)
from numeric.runtime.processor import LANES

_DEPTH = 96  # rows of a panel in XᵀX
_PER_PRODUCT = 0.16 / LANES  # nanoseconds

_full_tile, _one_row, _two_vectors, _one_vector = tile(LANES, 3), tile(1, 3), tile(LANES, 2), tile(LANES, 1)


def _panel(rows: int) -> int:
    """The doubles in a panel that is padded to whole tiles."""
    return (rows + LANES) * WIDTH


@subroutine
def _whiten(lower: Floats, known: int, x: Floats, first: int, centre: int, length: int, panel: int) -> None:
    """Make the panel's columns from rows of x, less the centre if any, and solve for their first entries."""
    stride = 8 * x.shape[1]
    for lane in range(0, WIDTH, LANES):
        source, count = start_of(x) + (first + lane) * stride, len(x) - first - lane
        for j in range(length):
            column = load_column(source + 8 * j, stride, count) if count > 0 else spread(0.0)
            store(
                panel + j * ROW + 8 * lane,
                minus(column, spread(doubles(centre)[j] if centre else 0.0)),
                LANES,
            )
        for j in range(length, length + (-length & (LANES - 1)) if length > LANES else 0):
            store(panel + j * ROW + 8 * lane, spread(0.0), LANES)
    stride = 8 * len(lower)
    for block in range(0, known, LANES):
        top, rows = panel + block * ROW, start_of(lower) + block * stride
        if block:
            _full_tile(top, ROW, rows, stride, 8, known - block - 1, panel, block, 1.0)
        for i in range(min(LANES, known - block)):
            left = rows + i * stride + 8 * block
            _one_row(top + i * ROW, 0, left, 0, 8, 0, top, i, 1 / doubles(left)[i])


@subroutine
def asymmetry(a: Floats, tolerance: float, roots: int) -> float:
    """0 if the matrix is symmetric with a positive diagonal. `roots` is room for a vector."""
    n, sound = len(a), True
    for i in range(n):
        if not 0 < a[i, i] < math.inf:
            return INDEFINITE
        doubles(roots)[i] = math.sqrt(a[i, i])
    for i in range(0, n, LANES):
        limits = load(roots + 8 * i, n - i)
        for j in range(min(i + LANES, n)):
            mirrored = load_column(start_of(a) + 8 * (i * n + j), 8 * n, n - i)
            gaps = minus(load(start_of(a) + 8 * (j * n + i), n - i), mirrored)
            sound &= within(gaps, limits, tolerance * doubles(roots)[j])
    return 0.0 if sound else ASYMMETRIC


@routine(
    lambda a, *_: Job([a, ()], a[0] ** 2 * (1 + a[0] * _PER_PRODUCT / 6), room=_panel(a[0])), plain.cholesky
)
def cholesky(
    a: Floats, tolerance: float, factorise: float, lower: Floats, outcome: Floats, part: Part
) -> None:
    """Check that `a` is symmetric and, if asked, make the lower triangle of L and the log-determinant."""
    n, panel = len(a), part.room
    outcome[0] = asymmetry(a, tolerance, panel)
    for first in range(0, n if factorise and outcome[0] == 0 else 0, WIDTH):
        end = min(first + WIDTH, n)
        _whiten(lower, first, a, first, 0, end, panel)
        for block in range(first, end, LANES):  # these rows of L are the panel's own columns
            top, columns = panel + block * ROW, panel + 8 * (block - first)
            if block:
                _full_tile(top, ROW, columns, 8, ROW, LANES, panel, block, 1.0)
            for j in range(block, min(block + LANES, end)):
                _one_row(panel + j * ROW, 0, top + 8 * (j - first), 0, ROW, 0, top, j - block, 1.0)
                pivot = doubles(panel + j * ROW)[j - first]
                if not pivot > a[j, j] * (n * 2.0**-52):  # a smaller one is rounding error
                    outcome[0] = INDEFINITE
                    return
                outcome[0] += math.log(pivot)
                _one_row(panel + j * ROW, 0, top, 0, 0, 0, top, 0, 1 / math.sqrt(pivot))
        for j in range(0, end, LANES):
            for i in range(max(first, j), end):
                row = load_column(panel + j * ROW + 8 * (i - first), ROW, LANES)
                store(start_of(lower) + 8 * (i * n + j), row, i + 1 - j)


def _solving(rows: tuple[int, ...], result: tuple[int, ...]) -> Job:
    count, n = rows
    return Job([result], count * (1 + n * (0.4 + n * _PER_PRODUCT / 2)), -(-count // WIDTH), _panel(n))


@routine(lambda lower, x, centre: _solving(x, x[:1]), plain.distances)
def distances(lower: Floats, x: Floats, centre: Floats, out: Floats, part: Part) -> None:
    """|L⁻¹(row - centre)|² for each row of x. An empty centre stands for 0."""
    n, sound = len(lower), True
    for first in range(part.start * WIDTH, part.stop * WIDTH, WIDTH):
        _whiten(lower, n, x, first, start_of(centre) if len(centre) else 0, n, part.room)
        for lane in range(0, WIDTH, LANES):
            total = spread(0.0)
            for j in range(n):
                z = load(part.room + j * ROW + 8 * lane, LANES)
                total = multiply_add(z, z, total)
            store(start_of(out) + 8 * (first + lane), total, len(x) - first - lane)
            sound &= within(total, total, 1.0)
    # Infinities cancel on the way, though the form is positive definite.
    for i in range(part.start * WIDTH, 0 if sound else min(part.stop * WIDTH, len(x))):
        missing = False
        for j in range(n):
            missing |= x[i, j] != x[i, j]
        if out[i] != out[i] and not missing:
            out[i] = math.inf


@routine(lambda lower, x: _solving(x, x[::-1]), plain.whitened)
def whitened(lower: Floats, x: Floats, out: Floats, part: Part) -> None:
    """L⁻¹ xᵀ."""
    count, n = x.shape
    for first in range(part.start * WIDTH, part.stop * WIDTH, WIDTH):
        _whiten(lower, n, x, first, 0, n, part.room)
        for j in range(n):
            for lane in range(0, WIDTH, LANES):
                z = load(part.room + j * ROW + 8 * lane, LANES)
                store(start_of(out) + 8 * (j * count + first + lane), z, count - first - lane)


@routine(lambda lower, b: Job([b], b[0] ** 2 * 0.1), plain.solved)
def solved(lower: Floats, b: Floats, out: Floats, _: Part) -> None:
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


@subroutine
def _groups(padded: Any, shares: Any) -> Any:
    return 1 + padded // (8 * WIDTH) * 2 // shares


def _scattering(x: tuple[int, ...], centre: tuple[int, ...]) -> Job:
    """A part is a share of the rows and a group of the panels. Both depend on the shape alone."""
    count, padded = x[0], x[1] // LANES * LANES + LANES
    shares = max(1, min(count // max(8 * padded, 512), 48))
    work = count * padded * (0.15 + padded * _PER_PRODUCT / 2)
    room = (padded // WIDTH + 1) * WIDTH * min(count, _DEPTH)
    return Job([(shares, padded, padded)], work, shares * _groups(padded, shares), room)


@routine(_scattering, plain.products)
def products(x: Floats, centre: Floats, out: Floats, part: Part) -> None:
    """The upper triangle of -Σ v vᵀ over each share of the rows, where v is (row - centre, 1, 0, ...)."""
    (count, n), (shares, padded, _) = x.shape, out.shape
    groups, size = _groups(padded, shares), ROW * min(count, _DEPTH)
    for number in range(part.start, part.stop):
        share, lefts = number // groups, range(number % groups * WIDTH, padded, groups * WIDTH)
        sums, end = start_of(out) + 8 * share * padded * padded, count * (share + 1) // shares
        for left in lefts:
            for i in range(min(left + WIDTH, padded)):
                for j in range(left, left + WIDTH, LANES):
                    store(sums + 8 * (i * padded + j), spread(0.0), padded - j)
        for first in range(count * share // shares, end, _DEPTH):
            depth = min(_DEPTH, end - first)
            for j in range(0, padded, LANES):
                source, target = (
                    start_of(x) + 8 * (first * n + j),
                    part.room + j // WIDTH * size + j % WIDTH * 8,
                )
                store(target, load(start_of(centre) + 8 * j, len(centre) - j), LANES)
                if n < j + LANES:
                    doubles(target)[n - j] = -1.0
                shift = load(target, LANES)
                for r in range(depth):
                    store(target + r * ROW, minus(load(source + 8 * n * r, n - j), shift), LANES)
            for left in lefts:
                right = min(left + WIDTH, padded)
                for i in range(0, right, LANES):
                    j = max(i, left)
                    a = part.room + i // WIDTH * size + i % WIDTH * 8
                    b, c = part.room + j // WIDTH * size + j % WIDTH * 8, sums + 8 * (i * padded + j)
                    if right - j == WIDTH:
                        _full_tile(c, 8 * padded, a, 8, ROW, LANES, b, depth, 1.0)
                    elif right - j > LANES:
                        _two_vectors(c, 8 * padded, a, 8, ROW, LANES, b, depth, 1.0)
                    else:
                        _one_vector(c, 8 * padded, a, 8, ROW, LANES, b, depth, 1.0)


@routine(lambda sums, x, recentre: Job([x[1:] * 2], room=x[1]), plain.merged)
def merged(sums: Floats, x: Floats, recentre: float, out: Floats, part: Part) -> None:
    """Σ (row - centre)(row - centre)ᵀ from its `products`, with the centre moved to the mean if asked."""
    (count, n), (shares, padded, _), excess = x.shape, sums.shape, doubles(part.room)
    for i in range(n):
        total = 0.0
        for share in range(shares):
            total += sums[share, i, n]
        excess[i] = total / math.sqrt(count) if recentre and count else 0.0
    for i in range(n):
        for j in range(i, n, LANES):
            row = multiply_add(spread(-excess[i]), load(part.room + 8 * j, n - j), spread(0.0))
            for share in range(shares):
                row = minus(row, load(start_of(sums) + 8 * ((share * padded + i) * padded + j), n - j))
            store(start_of(out) + 8 * (i * n + j), row, n - j)
    for j in range(0, n, LANES):
        for i in range(j + 1, n):
            mirrored = load_column(start_of(out) + 8 * (j * n + i), 8 * n, i - j)
            store(start_of(out) + 8 * (i * n + j), mirrored, i - j)


@routine(
    lambda transposed, steps, v: Job([v], v[0] ** 2 * 5, room=2 * (v[0] + WIDTH) * (v[0] + 1)),
    plain.power_applied,
)
def power_applied(transposed: Floats, steps: float, v: Floats, out: Floats, part: Part) -> None:
    """Aⁿ v for a small A, which is squared while that is cheaper than applying it again and again."""
    n, left = len(v), int(steps)
    stride = ROW * -(-n // WIDTH)  # of a vector, and n times that of a matrix, which is held as panels
    matrix, square = part.room, part.room + n * stride
    vector, following = square + n * stride, square + (n + 1) * stride
    for j in range(0, stride // 8, LANES):
        store(vector + 8 * j, load(start_of(v) + 8 * j, n - j), LANES)
        for i in range(n):
            row = load(start_of(transposed) + 8 * (i * n + j), n - j)
            store(matrix + (j // WIDTH * n + i) * ROW + j % WIDTH * 8, row, LANES)
    while left:
        if left % 2 or left <= 2 * n:
            _times(vector, following, ROW, matrix, n)
            vector, following, left = following, vector, left - 1
        else:
            for i in range(n):
                _times(matrix + i * ROW, square + i * ROW, n * ROW, matrix, n)
            matrix, square, left = square, matrix, left // 2
    for j in range(n):
        out[j] = doubles(vector)[j] + 0.0


@subroutine
def _times(row: int, out: int, step: int, matrix: int, n: int) -> None:
    """A row times a matrix of panels. `step` leads from one panel's part of a row to the next."""
    for panel in range(-(-n // WIDTH)):
        target = out + panel * step
        for lane in range(0, WIDTH, LANES):
            store(target + 8 * lane, spread(0.0), LANES)
        for k in range(0, n, WIDTH):
            sign, rows = 1.0 if k + WIDTH < n else -1.0, matrix + (panel * n + k) * ROW
            _one_row(target, 0, row + k // WIDTH * step, 0, 8, 0, rows, min(WIDTH, n - k), sign)
