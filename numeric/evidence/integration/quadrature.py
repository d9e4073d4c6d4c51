"""The integral of a smooth function over one interval, by a double-exponential rule fitted to its peak.

The interval is charted onto the whole line, where any power-law end decays exponentially. The
trapezoid rule is then centred on the largest value and scaled to its width. Balls never underflow,
so the search can climb towards a peak from any distance.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from flint import arb, ctx

from numeric.evidence.values.scalars import NAN, blurred, log_size
from numeric.evidence.values.work import Divergent, NoValue, Unevaluable, Unsettled, work

_PROBES = (1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0)
_STRETCH = 3  # the rule is evenly spaced for this many widths about the peak
_GRIDS: dict[tuple[float, int], tuple[arb, arb]] = {}


class Hole(NoValue):
    """The function has no finite value at a place that matters."""

    def __init__(self, place: arb) -> None:
        super().__init__()
        self.place = place


class Chart:
    """A smooth map from the whole line onto an interval. An infinite end is a float."""

    def __init__(self, lower: arb | float, upper: arb | float) -> None:
        self.lower, self.upper = lower, upper
        self.open_below, self.open_above = type(lower) is float, type(upper) is float
        self.length = None if self.open_below or self.open_above else upper - lower

    def at(self, place: arb | float) -> tuple[arb, arb]:
        """The point, and the derivative of the map."""
        grown = arb(place).exp()
        if self.length is not None:
            share = 1 / (1 + grown)
            gap = self.length * share
            return (self.upper - gap if place > 0 else self.lower + gap * grown), gap * grown * share
        if self.open_below and self.open_above:
            return (grown - 1 / grown) / 2, (grown + 1 / grown) / 2
        return (self.upper - grown if self.open_below else self.lower + grown), grown


def _grid(t: float) -> tuple[arb, arb]:
    key = (t, ctx.prec)
    if key not in _GRIDS:
        sinh, cosh = (arb(t) / _STRETCH).sinh_cosh()
        _GRIDS[key] = _STRETCH * sinh, cosh
    return _GRIDS[key]


def summits(function: Callable[[arb], arb], chart: Chart) -> list[arb]:
    """The local peaks that a fine logarithmic grid reveals, each climbed to its top, if there are several."""

    def size(place: float) -> float:
        x, slope = chart.at(place)
        return log_size(function(x) * slope)

    places = [k / 4 + 0.03 for k in range(-140, 141)]
    sizes = list(map(size, places))
    found = [k for k in range(1, len(places) - 1) if -math.inf < sizes[k - 1] < sizes[k] > sizes[k + 1]]
    tops = []
    for k in sorted(found, key=lambda k: -sizes[k])[:8] if len(found) > 1 else ():
        best, height = places[k], sizes[k]
        for step in (2.0**-n for n in range(3, 45)):
            height, best = max((height, best), *((size(p), p) for p in (best - step, best + step)))
        tops.append(chart.at(best)[0].mid())
    return tops


class Quadrature:
    def __init__(self, function: Callable[[arb], arb], chart: Chart, digits: int, thorough: bool) -> None:
        self.function, self.chart, self.thorough = function, chart, thorough
        self.tolerance = 10.0**-digits
        self.samples: dict[float, arb] = {}
        self.sizes: dict[float, float] = {}

    def _charted(self, place: arb | float) -> arb:
        x, slope = self.chart.at(place)
        return self.function(x) * slope

    def _probe(self, place: float) -> float:
        if place not in self.sizes:
            value = self.samples[place] = self._charted(place + 0.0137)  # off the round numbers
            self.sizes[place] = log_size(value) if value.is_finite() else -math.inf
        return self.sizes[place]

    def integral(self) -> arb:
        if max(self._probe(place) for place in (0.0, -1.0, 1.0)) == -math.inf:
            if work.nesting == 1 or work.careful:  # in case a jump went unnoticed
                for k in range(-11, 12):
                    self._probe(k * abs(k) / 12)
            if all(value.is_zero() for value in self.samples.values()):
                return arb(0)
            if not any(value.is_finite() for value in self.samples.values()):
                raise Hole(self.chart.at(0.0137)[0])
        for side in (-1, 1):
            self._explore(side)
        centre, width = self._peak()
        return self._trapezoids(centre, width)

    def _explore(self, side: int) -> None:
        """Look outwards, and raise if the function is still not falling as far out as can be seen."""
        seen: list[float] = []
        for distance in (*_PROBES, 512.0, 2048.0):
            if distance > _PROBES[-1] and not self._is_rising(seen):
                break
            size = self._probe(side * distance)
            if not self.samples[side * distance].is_finite():
                break
            if size > -math.inf:
                seen.append(side * distance)
            if not self.thorough and size < max(self.sizes.values()) - 12:
                return
        if self._is_rising(seen):
            signs = {self.samples[place] > 0 for place in seen[-3:]}
            further = [self._charted(seen[-1] * share) for share in (0.61, 0.73, 0.87, 0.93)]
            sizes = [log_size(value) for value in further]
            if len(signs | {value > 0 for value in further}) == 1 and all(
                later >= earlier - 1e-6 for earlier, later in zip(sizes, sizes[1:], strict=False)
            ):
                raise Divergent("an integral diverges", 1 if signs.pop() else -1)
            raise Unsettled("an integral does not settle at one end")

    def _is_rising(self, places: list[float]) -> bool:
        return len(places) >= 3 and self.sizes[places[-1]] >= self.sizes[places[-2]] - 1e-9

    def _peak(self) -> tuple[float, float]:
        for _ in range(60):
            places = sorted(self.sizes)
            k = max(range(len(places)), key=lambda k: (self.sizes[places[k]], -abs(places[k])))
            best = places[k]
            if self.sizes[best] == -math.inf:
                return 0.0, 1.0
            sides = [places[n] for n in (k - 1, k + 1) if 0 <= n < len(places)]
            drops = [self.sizes[best] - self.sizes[place] for place in sides]
            steep = [place for place, drop in zip(sides, drops, strict=True) if drop > 3]
            if not steep:
                widths = (abs(p - best) / math.sqrt(2 * d + 1e-9) for p, d in zip(sides, drops, strict=True))
                return best, min(1.5, *widths)
            for place in steep:
                self._probe((place + best) / 2)
        raise Unevaluable("an integrand has a peak too sharp to resolve")

    def _trapezoids(self, centre: float, width: float) -> arb:
        if work.careful:
            centre, width = centre + 0.21 * width, 0.87 * width
        top = max(self.sizes.values())
        matter = [p for p, size in self.sizes.items() if size > top + math.log(self.tolerance)] or [centre]
        middle, scale = arb(centre), arb(width)

        def term(t: float) -> arb:
            offset, slope = _grid(t)
            return self._charted(middle + scale * offset) * slope

        terms = {0: term(0.0)}
        if not terms[0].is_finite():
            raise Hole(self.chart.at(middle)[0])
        lost = arb(0)
        for side, reach in ((-1, min(matter)), (1, max(matter))):
            lost += self._extend(terms, term, side, abs(reach - centre) / width, middle, scale)
        size = sum(map(abs, terms.values()), arb(0)).abs_upper()
        if size == 0:
            return size
        first, last = min(terms), max(terms)
        total, step, changes = sum(terms.values(), arb(0)), 1.0, [1.0, 1.0]
        for level in range(1, 9 if self.thorough else 6):
            step /= 2
            places = [first + step * k for k in range(1, (last - first) * 2**level, 2)]
            values = [term(t) for t in places]
            finer = total / 2 + sum(values, arb(0)) * step
            if not finer.is_finite():
                t = next(t for t, value in zip(places, values, strict=True) if not value.is_finite())
                raise Hole(self.chart.at(middle + scale * _grid(t)[0])[0])
            changes.append(float(abs(finer.mid() - total.mid()) / size))
            total, error = finer, self._error(changes)
            if level >= 2 and error < max(self.tolerance, float(4 * (total.rad() + lost) / size)):
                break
        else:
            if error > 1e-3:
                raise Unevaluable("an integral does not converge on any grid tried")
        return blurred(total, size * max(error, self.tolerance) + lost) * scale

    def _extend(
        self, terms: dict[int, arb], term: Callable[[float], arb], side: int, reach: float, *place: arb
    ) -> arb:
        """Add whole steps outwards until they no longer count. Gives a bound on what lies beyond."""
        largest, quiet, t = max(value.abs_upper() for value in terms.values()), 0, 0
        while quiet < 2 or float(_grid(abs(t))[0]) < reach:
            value = term(t + side) if abs(t) < 90 else NAN
            if not value.is_finite():
                # Under a power of a logarithm, even these terms fall only geometrically, or not at all.
                ratios = (
                    [terms[k] / terms[k - side] for k in range(t, t - 6 * side, -side)] if abs(t) > 20 else []
                )
                if ratios and all(each > 1 - 1e-9 for each in ratios):
                    raise Divergent("an integral diverges", 1 if terms[t] > 0 else -1)
                is_slow = bool(ratios) and abs(ratios[0]) > 0.5
                if quiet or abs(terms[t]) < 1e-4 * largest and not (is_slow and not abs(ratios[0]) < 1):
                    return 4 * terms[t].abs_upper() / (1 - abs(ratios[0]) if is_slow and not quiet else 1)
                raise Hole(self.chart.at(place[0] + place[1] * _grid(t + side)[0])[0])
            t += side
            terms[t] = value
            largest = max(largest, value.abs_lower())
            quiet = quiet + 1 if value.abs_lower() <= largest * (self.tolerance / 100) else 0
        del terms[t]
        return value.abs_upper()

    @staticmethod
    def _error(changes: list[float]) -> float:
        """Halving the step squares the error of a smooth integrand. Only a first opinion counts on that."""
        before, latest = changes[-2:]
        if before < 0.05 and latest <= before**1.5:
            return 10 * latest ** (1.25 if work.careful else 1.6)
        return 10 * max(latest, before**2 if latest < 1e-12 else before / 4)
