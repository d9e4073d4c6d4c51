"""The density, log density and distribution function of every law, made from its file on first use."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from derivations.laws import LAWS, Law

Functions = dict[str, tuple[type[Law], str]]


@cache
def offered() -> Functions:
    """For each function's name, its law and its kind: "logpdf", "pmf", "cdf" and so on."""
    table: Functions = {}
    for family in LAWS:
        package, _, file = family.__module__.rpartition(".")
        if package.startswith("derivations.laws."):
            support = family.general().support
            density = "pmf" if support.integer else "pdf"
            for kind in (density, f"log{density}", "cdf")[: 2 if support.rank else 3]:
                table[f"{file}_{kind}"] = family, kind
    return table


@cache
def function(family: Any, kind: str) -> Callable[..., Any]:
    """A function of a point and the law's own parameters. A law that a program defines has them too."""
    from numeric.codegen.compile import compiled
    from numeric.laws import formulas

    name = next((name for name, each in offered().items() if each == (family, kind)), kind)
    specification = formulas.specification(name, family, kind)
    support = family.general().support
    if specification and support.rank < 2:
        return compiled(specification)
    from numeric.laws import algorithms  # most functions need no SciPy

    if specification:
        return algorithms.on_matrices(name, family, compiled(specification), kind)
    logarithm = function(family, "logpmf" if support.integer else "logpdf")
    return algorithms.distribution_function(name, family, logarithm)
