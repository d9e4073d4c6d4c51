"""exp, log and erfcx on doubles, without branches or calls, so that they vectorise.

Each reduces its argument to a short interval and evaluates a polynomial there. The coefficients are
`mpmath.chebyfit` of the function and interval named beside them.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from numeric.runtime.graph import Node, clamp, fma, integer, real, select
from numeric.runtime.processor import AVX512

TINY = 2.0**-1022  # the smallest double with all 53 bits
LN2 = (0.6931471805599453, 2.3190468138462996e-17, 5.707708438416212e-34)
HALF_PI = (1.5707963267948966, 6.123233995736766e-17, -1.4973849048591698e-33)
SIXTEENTHS = [n / (16 if n < 23 else 32) for n in range(16, 32)]  # by the first four bits of the mantissa
_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest integer in the low bits

# fmt: off
# (exp(r) - 1 - r) / r² for |r| <= log(2) / 2
_EXP = (
    0.5000000000000001, 0.16666666666666669, 0.041666666666623824, 0.008333333333330039,
    0.0013888888917367081, 0.00019841269863171557, 2.4801521057868204e-05, 2.7557268276905696e-06,
    2.7620201591031547e-07, 2.5100472505694996e-08,
)
# the same for |r| <= log(2) / 32
_EXP_NEAR_0 = (
    0.5, 0.16666666665296223, 0.04166666666495362, 0.008333449934107185, 0.0013889034639665864,
)
# (2 atanh(s) / s - 2) / s² as a function of s², for |s| <= 3 - 2√2
_LOG = (
    0.666666666666667, 0.3999999999989889, 0.28571428626253836, 0.22222211089379496,
    0.1818289243253687, 0.15331611722055008, 0.14617807153417325,
)
# (x + 4) erfcx(x) as a function of (x - 4) / (x + 4), for x >= 0
_ERFCX = (
    1.095995661000491, -0.9765487290808824, 0.7732087022652361, -0.5408538313131965,
    0.33085158787810337, -0.17401093724091568, 0.07638151490700863, -0.026370053328949945,
    0.0061120556821152045, -0.0002809589371945609, -0.0004550528495048933, 0.00017681308475719695,
    -3.634558037436345e-06, -1.8861481777975764e-05, 4.693043799316667e-06, 1.42495728038385e-06,
    -8.444415138513227e-07, -7.597760874906101e-08, 1.231160742255897e-07, 8.276487613621898e-10,
    -1.5522062791612513e-08, 2.6471770049944693e-10, 1.252169228211782e-09,
)
# fmt: on


def _bits(x: Node | float) -> Node:
    return Node("cast", real(x), kind="bits")


def _on_bits(op: str, a: Node, b: Node | int) -> Node:
    return Node(op, a, b if isinstance(b, Node) else integer(b), kind="bits")


def look_up(table: Sequence[float], index: Node) -> Node:
    """The entry, of sixteen, that the low four bits of `index` name."""
    return Node("look_up", index, tag=tuple(table))


def polynomial(x: Node, coefficients: Sequence[float]) -> Node:
    """Lowest degree first. Even and odd terms run side by side, which halves the latency."""

    def horner(point: Node, part: Sequence[float]) -> Node:
        return fma(horner(point, part[1:]), point, part[0]) if len(part) > 1 else real(part[0])

    if len(coefficients) < 8:
        return horner(x, coefficients)
    return fma(horner(x * x, coefficients[1::2]), x, horner(x * x, coefficients[::2]))


def power_of_two(k: Node) -> Node:
    """2**k for a whole k from -1022 to 1023."""
    return Node("cast", _on_bits("shl", _bits(k + (_ROUNDER + 1023)), 52))


def ldexp(x: Node, k: Node) -> Node:
    """x·2**k for a whole k up to ±2044, in two steps so that subnormal results are right."""
    half = Node("floor", k * 0.5)
    return x * power_of_two(half) * power_of_two(k - half)


def binary_exponent(x: Node) -> Node:
    """The k for which 1 <= x / 2**k < 2, for a positive x."""
    return Node("cast", _on_bits("lshr", _bits(x), 52) | _bits(2.0**52)) - (2.0**52 + 1023)


def _reduced(x: Node, rounder: float) -> tuple[Node, Node, Node]:
    """k + rounder, k and r, where x = k log(2) + r and k is as coarse as the rounder's last bit."""
    biased = fma(x, 1 / LN2[0], rounder)
    k = biased - rounder
    return biased, k, fma(k, -LN2[1], fma(k, -LN2[0], x))


def _exp_parts(x: Node, lift: int) -> tuple[Node, Node]:
    """2**(k + lift) and p, where exp(x) = 2**k (1 + p)."""
    biased, _, r = _reduced(x, _ROUNDER + 1023 + lift)
    return Node("cast", _on_bits("shl", _bits(biased), 52)), fma(r * r, polynomial(r, _EXP), r)


def floored_for_exp(x: Node) -> Node:
    return select(x < -746, -746, x)


def exp(x: Node) -> Node:
    """For a floored x. It may be infinite or NaN from 670.6 on: the top of the range is traded for speed."""
    if AVX512:  # which looks up sixteenths, and multiplies by 2**floor(k), in one instruction each
        biased, k, r = _reduced(x, _ROUNDER / 16)
        entry = look_up([2 ** (n / 16) for n in range(16)], _bits(biased))
        return Node("scale", fma(entry * r, polynomial(r, (1, *_EXP_NEAR_0)), entry), k)
    scale, p = _exp_parts(select(x > 671, 671, x), lift=56)
    return fma(scale, p, scale) * 2.0**-56


def expm1(x: Node) -> Node:
    """Not finite from 709.4 on, a little before the true value overflows."""
    scale, p = _exp_parts(clamp(x, -60, 710), lift=0)
    return fma(scale, p, scale - 1)


def _log_parts(k: Node, f: Node) -> Node:
    """log(2**k (1 + f)), where 1 + f lies between √½ and √2."""
    s = f / (f + 2)
    # log(1 + f) = 2s + s³P(s²) and 2s = f - sf, so the exact f leads and rounding touches only the rest.
    return fma(k, LN2[0], fma(s, fma(s * s, polynomial(s * s, _LOG), -f), f))


def _excess(x: Node, least: float = math.sqrt(0.5)) -> tuple[Node, Node]:
    """k·2**52 as bits, and k, for the k that brings x / 2**k between `least` and twice that."""
    gap = _on_bits("sub", _bits(x), _bits(least))
    excess = gap & integer(-(2**52))
    if AVX512:
        return excess, Node("converted", excess) * 2.0**-52
    # The twelve bits of k become the last of 2**52 + 2048 + k.
    return excess, Node("cast", _on_bits("xor", _on_bits("lshr", gap, 52), _bits(2.0**52 + 2048))) - (
        2.0**52 + 2048
    )


def _lowered(x: Node | float, excess: Node) -> Node:
    return Node("cast", _on_bits("sub", _bits(x), excess))


def log(x: Node) -> Node:
    """For TINY <= x < inf only. Elsewhere it is some finite number."""
    excess, k = _excess(x)
    return _log_parts(k, _lowered(x, excess) - 1)


def log1p(x: Node) -> Node:
    """For -1 < x < 1 / TINY only."""
    excess, k = _excess(x + 1)
    scale = _lowered(1, excess)
    return _log_parts(k, fma(x, scale, scale - 1))


def sixteenths(x: Node) -> tuple[Node, Node, Node, Node, Node]:
    """k, x / 2**k, 2**-k, the nearest of SIXTEENTHS to x / 2**k, and its index."""
    excess, k = _excess(x, 22.5 / 32)
    mantissa = _lowered(x, excess)
    centre = _on_bits("add", _bits(mantissa), 2**47) & integer(-(2**48))
    return k, mantissa, _lowered(1, excess), Node("cast", centre), _on_bits("lshr", centre, 48)


def erfcx(x: Node) -> Node:
    """exp(x²) erfc(x) for x >= 0."""
    inverse = 1 / (x + 4)
    return polynomial(fma(inverse, -8, 1), _ERFCX) * inverse


def two_sum(a: Node, b: Node) -> tuple[Node, Node]:
    """The rounded sum, and exactly what the rounding lost."""
    total = a + b
    share = total - a
    return total, (a - (total - share)) + (b - share)


def is_odd(k: Node) -> Node:
    return Node("floor", k * 0.5) < k * 0.5


def sign_if(mask: Node) -> Node:
    return select(mask, -1, 1)
