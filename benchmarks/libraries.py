"""`lemmata.testing` on scipy.stats and numpy.random: `python -m benchmarks.libraries [WORD ...]`.

Each law is tried with the library's parameters converted, which should pass, and passed straight through in
the law's own order, which should fail wherever the conventions differ.
"""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Iterator
from math import exp, sqrt
from typing import Any

from scipy import stats

from lemmata.testing import Untestable, assert_computes, assert_samples

# The law, SciPy's distribution, and NumPy's sampler, for parameters a, b and c.
CONVERTED: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {
    "Normal(a, b)": (lambda a, b: stats.norm(a, sqrt(b)), lambda r, n, a, b: r.normal(a, sqrt(b), n)),
    "Lognormal(a, b)": (
        lambda a, b: stats.lognorm(sqrt(b), 0, exp(a)),
        lambda r, n, a, b: r.lognormal(a, sqrt(b), n),
    ),
    "Gamma(a, b)": (lambda a, b: stats.gamma(a, 0, 1 / b), lambda r, n, a, b: r.gamma(a, 1 / b, n)),
    "Beta(a, b)": (stats.beta, lambda r, n, a, b: r.beta(a, b, n)),
    "Weibull(a, b)": (lambda a, b: stats.weibull_min(a, 0, b), lambda r, n, a, b: b * r.weibull(a, n)),
    "Pareto(a, b)": (lambda a, b: stats.pareto(b, 0, a), lambda r, n, a, b: a + a * r.pareto(b, n)),
    "Student(a)": (lambda a: stats.t(a), lambda r, n, a: r.standard_t(a, n)),
    "F(a, b)": (stats.f, lambda r, n, a, b: r.f(a, b, n)),
    "Gumbel(a, b)": (stats.gumbel_r, lambda r, n, a, b: r.gumbel(a, b, n)),
    "InvGaussian(a, b)": (lambda a, b: stats.invgauss(a / b, 0, b), lambda r, n, a, b: r.wald(a, b, n)),
    "Triangular(a, b, c)": (
        lambda a, b, c: stats.triang((c - a) / (b - a), a, b - a),
        lambda r, n, a, b, c: r.triangular(a, c, b, n),
    ),
    "Binomial(a, b)": (stats.binom, lambda r, n, a, b: r.binomial(a, b, n)),
    "Poisson(a)": (stats.poisson, lambda r, n, a: r.poisson(a, n)),
    "Geom(a)": (stats.geom, lambda r, n, a: r.geometric(a, n)),
    "NegBin(a, b)": (stats.nbinom, lambda r, n, a, b: r.negative_binomial(a, b, n)),
    "Hypergeom(a, b, c)": (stats.hypergeom, lambda r, n, a, b, c: r.hypergeometric(b, a - b, c, n)),
    "Zipf(a)": (stats.zipf, lambda r, n, a: r.zipf(a, n)),
    "LogSeries(a)": (stats.logser, lambda r, n, a: r.logseries(a, n)),
}
STRAIGHT: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {
    "Normal(a, b)": (stats.norm, lambda r, n, a, b: r.normal(a, b, n)),
    "Exp(a)": (lambda a: stats.expon(scale=a), lambda r, n, a: r.exponential(a, n)),
    "Gamma(a, b)": (lambda a, b: stats.gamma(a, scale=b), lambda r, n, a, b: r.gamma(a, b, n)),
    "Lognormal(a, b)": (lambda a, b: stats.lognorm(a, scale=b), lambda r, n, a, b: r.lognormal(a, b, n)),
    "Pareto(a, b)": (lambda a, b: stats.pareto(a, scale=b), lambda r, n, a, b: b * r.pareto(a, n)),
    "Uniform(a, b)": (stats.uniform, lambda r, n, a, b: r.uniform(a, b, n)),
    "Hypergeom(a, b, c)": (stats.hypergeom, lambda r, n, a, b, c: r.hypergeometric(a, b, c, n)),
    "DUnif(a, b)": (stats.randint, lambda r, n, a, b: r.integers(a, b, n)),
    "Pascal(a, b)": (stats.nbinom, lambda r, n, a, b: r.negative_binomial(a, b, n)),
}


def checks(law: str, frozen: Any, sampler: Any) -> Iterator[tuple[str, Callable[[], None]]]:
    name, _, parameters = law.partition("(")
    given = rf"X \sim \mathrm{{{name}}}({parameters}"

    def of(method: str) -> Callable[..., Any]:
        def scipy(**values: Any) -> Any:
            point = [values.pop("x")] if "x" in values else []
            return getattr(frozen(*(values[name] for name in sorted(values))), method)(*point)

        return scipy

    yield "scipy cdf", lambda: assert_computes(of("cdf"), r"P(X \le x)", given, examples=40)
    yield "scipy var", lambda: assert_computes(of("var"), r"\mathrm{Var}(X)", given, examples=25)
    yield "numpy", lambda: assert_samples(sampler, given, examples=15)


def main(words: list[str]) -> None:
    warnings.simplefilter("ignore")
    for title, table in (("converted", CONVERTED), ("straight", STRAIGHT)):
        for law, libraries in table.items():
            for what, check in checks(law, *libraries):
                label = f"{title} {law} {what}"
                if all(word in label for word in words):
                    try:
                        check()
                        print(f"{label}: passes", flush=True)
                    except (AssertionError, Untestable) as error:
                        print(f"{label}: {error}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
