"""What an experiment is, and what it has to work with."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from math import isfinite, prod
from typing import Any
from zlib import crc32

import numpy as np
from flint import arb
from numpy.polynomial.legendre import leggauss

from derivations.laws import Beta, Binomial, Categorical, Dirichlet, MultivariateNormal, Normal
from derivations.terms import Domain, symbol
from derivations.typeset import latex
from numeric.evidence.experiments.bounds import Estimator
from numeric.evidence.experiments.formulas import Formulas

DRAWS = 400_000
MEAN, SCALE = Normal.parameters.values()  # a standard deviation has the domain of a variance
MEANS, COVARIANCE = MultivariateNormal.parameters.values()
TRIALS, PROBABILITY = Binomial.parameters.values()
SHAPE, MASSES = Beta.parameters["a"], Categorical.parameters["p"]
POSITIVE_MASSES = Dirichlet.support
_PILOT = 1000
_NODES = {1: 6, 2: 4}  # of Gauss's rule along each side of a cell, by its dimension


@dataclass(frozen=True)
class Comparison:
    quantity: str  # this and `setting` are prose with `$math$`
    setting: str
    formula: float
    simulated: float
    tolerance: float  # the largest gap that passes, and so the smallest error that can be seen
    draws: int  # 0 for quadrature or exact arithmetic

    @property
    def agrees(self) -> bool:
        return isfinite(self.tolerance) and abs(self.formula - self.simulated) <= self.tolerance


Rows = Iterator[Comparison]


def written(value: Any) -> str:
    """A number or a vector, in LaTeX."""
    if np.ndim(value):
        return f"({', '.join(map(written, value))})"
    return f"{round(float(value), 10) + 0.0:.3g}"


def described(setting: Mapping[str, Any]) -> str:
    """Matrices are too wide for a table, so only their shapes are given."""
    return ", ".join(
        rf"${latex(symbol(name))}$ is ${len(value)} \times {len(value[0])}$"
        if np.ndim(value) == 2
        else f"${latex(symbol(name))} = {written(value)}$"
        for name, value in setting.items()
    )


class Lab(Estimator):
    """One run of an experiment. The seed depends on the name alone, so nothing can search over it."""

    def __init__(self, name: str, setting: Mapping[str, Any], draws: int = DRAWS) -> None:
        super().__init__()
        self.rng = np.random.default_rng(crc32(name.encode()))
        self.draws = draws
        self.setting = described(setting)

    def row(self, quantity: str, formula: float, estimate: arb, setting: str | None = None) -> Comparison:
        """Call it straight after making the estimate, whose number of draws it records."""
        setting = self.setting if setting is None else setting
        middle, radius = float(estimate.mid()), float(estimate.rad())
        return Comparison(quantity, setting, float(formula), middle, radius, self.sample_size)

    def counted(self, draws: Any, centre: Any, half: Any) -> arb:
        """The mean density in the cell that reaches `half` to each side of `centre`."""
        inside = (abs(draws - centre) < half).reshape(len(draws), np.size(centre)).all(axis=1)
        return self.chance(inside) / float(np.prod(2 * np.broadcast_to(half, np.shape(centre))))

    def cell(
        self,
        name: str,
        density: Callable[[Any], float],
        draws: Any,
        centre: Any,
        half: Any,
        setting: str | None = None,
    ) -> Comparison:
        """A density against a count. The cell must be narrow enough for the density to be smooth in it."""
        estimate = self.counted(draws, centre, half)
        return self.row(
            f"{name} near ${written(centre)}$", averaged(density, centre, half), estimate, setting
        )

    def normal_law(self, formulas: Formulas, part: str, name: str, draws: Any, **values: Any) -> Rows:
        """The mean and the variance of a derived normal law, and its shape."""
        (mean, variance), estimates = formulas(part, **values), self.normal(draws)
        yield self.row(f"mean of ${name}$", mean, estimates[0])
        yield self.row(f"variance of ${name}$", variance, estimates[1])
        law = formulas.term(part)
        yield self.normal_cell(f"density of ${name}$", lambda x: formulas.density(law, x, **values), draws)

    def normal_cell(self, name: str, density: Callable[[Any], float], draws: Any) -> Comparison:
        """A cell beside the peak of a normal law. The draws that place it are not counted."""
        pilot, rest = np.split(draws, [_PILOT])
        half = narrow(np.atleast_2d(np.cov(pilot.T))).reshape(draws.shape[1:])
        centre = np.round(pilot.mean(axis=0) + half, 1 - int(np.floor(np.log10(4 * half.min()))))
        return self.cell(name, density, rest, centre, half)


def narrow(covariance: Any) -> Any:
    """Half-widths of a cell in which a normal density with this covariance changes gently."""
    return np.diag(np.linalg.inv(covariance)) ** -0.5 / 2


def averaged(density: Callable[[Any], float], centre: Any, half: Any) -> float:
    rule = list(zip(*leggauss(_NODES.get(np.size(centre), 3)), strict=True))
    total = 0.0
    for corner in product(rule, repeat=np.size(centre)):
        nodes, weights = zip(*corner, strict=True)
        total += prod(weights) * density(centre + half * np.reshape(nodes, np.shape(centre)))
    return float(total / 2 ** np.size(centre))


@dataclass(frozen=True)
class Experiment:
    """`work(lab, formulas, **setting)` yields comparisons, at any setting that lies in `domains`."""

    work: Callable[..., Rows]
    domains: dict[str, Domain]
    setting: dict[str, Any]  # the one that a report shows

    def run(self, formulas: Formulas, draws: int = DRAWS) -> list[Comparison]:
        lab = Lab(formulas.result.id, formulas.setting, draws)
        return list(self.work(lab, formulas, **formulas.setting))


EXPERIMENTS: dict[str, Experiment] = {}


def experiment(id: str, **parameters: tuple[Domain, Any]) -> Callable[[Callable[..., Rows]], Experiment]:
    """Enter the experiment of a result, with the domain and the report's value of each parameter."""

    def enter(work: Callable[..., Rows]) -> Experiment:
        domains = {name: domain for name, (domain, _) in parameters.items()}
        setting = {name: np.array(x) if np.ndim(x) else x for name, (_, x) in parameters.items()}
        EXPERIMENTS[id] = Experiment(work, domains, setting)
        return EXPERIMENTS[id]

    return enter
