"""Argument checks, supports and docstrings, all read from the `Domain` objects of the laws."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement
from sympy.printing.str import StrPrinter

from derivations.terms import (
    Binder,
    Column,
    Domain,
    Each,
    Family,
    ProductOver,
    SumOver,
    component,
    is_infinite,
    is_matrix,
    symbol,
    total_of,
)
from numeric.codegen.kernels import Support
from numeric.codegen.module import Function, leaves
from numeric.codegen.terms import Finite, Requirement, RoughSum, UnlessMissing

_SUM_TOLERANCE = sp.Float(1e-6)  # probabilities that were stored in single precision must pass


def _scalar_facts(value: Any, domain: Domain, *, finite: bool) -> list[sp.Basic]:
    facts = replace(domain, rank=0, total=None).conditions(value)
    unbounded = is_infinite(domain.upper) and not domain.integer and domain.total is None
    return facts + [Finite(value)] * (finite and unbounded)


def _entries(array: Any) -> tuple[Any, list[tuple[Any, Any, Any]]]:
    """A typical entry of a vector or matrix, and the ranges of its indices."""
    i, j = symbol("i"), symbol("j")
    if not is_matrix(array):
        return array, []
    if array.shape[1] == 1:
        return component(array, i), [(i, 1, array.shape[0])]
    return MatrixElement(array, i - 1, j - 1), [(j, 1, array.shape[1]), (i, 1, array.shape[0])]


def _facts(
    value: Any, domain: Domain, *, finite: bool, each_row: bool = False
) -> tuple[list[sp.Basic], list[sp.Basic]]:
    """What must hold of each entry, and of their total."""
    entry, ranges = _entries(value)
    facts, total = _scalar_facts(entry, domain, finite=finite), entry
    for limits in ranges:
        facts, total = [Each(sp.Tuple(*facts), *limits)] if facts else [], RoughSum(total, *limits)
    if domain.total is None or (value.shape[1] == 1 and domain.total == total_of(value)):
        return facts, []
    close = sp.Le(abs((total.body if each_row else total) - domain.total), _SUM_TOLERANCE, evaluate=False)
    return facts, [Each(close, *ranges[-1]) if each_row else close]


def _described(domain: Domain) -> str:
    if is_infinite(domain.lower) and is_infinite(domain.upper):
        return "finite"
    kind = "a whole number" if domain.integer else "finite" if domain.total is None else ""
    if is_infinite(domain.upper):
        bound = f"{'at least' if domain.includes_lower else 'greater than'} {domain.lower}"
        return f"{kind} and {bound}" if kind else bound
    opening, closing = "[" if domain.includes_lower else "(", "]" if domain.includes_upper else ")"
    return f"{'a whole number ' * domain.integer}in {opening}{domain.lower}, {domain.upper}{closing}"


def requirements(
    value: Any, domain: Domain, *, data: bool = False, each_row: bool = False
) -> list[Requirement]:
    """The checks that `value` lies in the domain. In `data`, NaN passes, and gives a NaN result."""
    subject = f"every entry of {value.name}" if is_matrix(value) else value.name
    messages = (
        f"{subject} must be {_described(domain)}",
        f"{'each row of ' * each_row}{value.name} must sum to {domain.total}",
    )
    return [
        Requirement(UnlessMissing(sp.Tuple(*facts)) if data else sp.Tuple(*facts), message)
        for facts, message in zip(
            _facts(value, domain, finite=True, each_row=each_row), messages, strict=True
        )
        if facts
    ]


def support(points: Mapping[Any, Domain], elsewhere: sp.Expr) -> Support | None:
    """The ends of an interval count as inside it, so that a density takes its limit there."""
    facts = []
    for point, domain in points.items():
        closed = replace(domain, includes_lower=True, includes_upper=True)
        # Infinite coordinates could cancel into NaN; a single one takes the formula's own limit.
        entries, total = _facts(point, closed, finite=len(points) > 1)
        facts += entries + total
    return Support(sp.Tuple(*facts), elsewhere) if facts else None


def public(
    name: str,
    summary: str,
    result: Any,
    parameters: Mapping[Any, Domain | None],
    *,
    data: Sequence[Any] = (),
    further: Sequence[Requirement] = (),
    **options: Any,
) -> Function:
    """A function of `parameters`, each checked against its domain if it has one."""
    domains = {value: domain for value, domain in parameters.items() if domain}
    covariances = {value: value.name for value, domain in domains.items() if domain.rank == 2}
    checks = [
        requirement
        for value, domain in domains.items()
        if value not in covariances
        for requirement in requirements(value, domain, data=value in data)
    ]
    checks += further
    covariances |= options.pop("covariances", {})
    rules = [check.message for check in checks]
    rules += [f"{name} must be symmetric and positive definite" for name in covariances.values()]
    formulas = [_FormulaPrinter().doprint(leaf) for leaf in leaves(result)]
    paragraphs = [
        textwrap.fill(summary, 100),
        "\n".join(
            textwrap.fill(f, 100, initial_indent="    ", subsequent_indent="        ") for f in formulas
        ),
        "\n    ".join(["Raises ValueError if one of these fails:", *rules]) if rules else "",
    ]
    doc = "\n\n".join(filter(None, paragraphs))
    return Function(name, list(parameters), result, doc, checks, covariances=covariances, **options)


class _FormulaPrinter(StrPrinter):
    """Plain text in the manner of Python, with subscripts from 1."""

    def _print(self, term: Any, **options: Any) -> str:
        if isinstance(term, SumOver | ProductOver | Column):
            return self._loop(term)
        return (
            term.name.rstrip("@") if isinstance(term, Family | sp.Symbol) else super()._print(term, **options)
        )

    def _loop(self, term: Binder) -> str:
        body, index, lower, upper = map(self._print, term.args)
        loop = f"{body} for {index} = {lower}..{upper}"
        return (
            f"[{loop}]"
            if isinstance(term, Column)
            else f"{'sum' if isinstance(term, SumOver) else 'prod'}({loop})"
        )

    def _print_FunctionMatrix(self, term: Any) -> str:
        entry = term.lamda(*(index - 1 for index in term.lamda.variables))
        return f"entry [{', '.join(map(str, term.lamda.variables))}] = {self._print(entry)}"

    def _print_MatrixElement(self, term: Any) -> str:
        places = [
            self._print(place + 1)
            for place, n in zip(term.args[1:], term.parent.shape, strict=True)
            if n != 1
        ]
        return f"{self.parenthesize(term.parent, 1000, strict=True)}[{', '.join(places)}]"

    def _print_Trace(self, term: Any) -> str:
        return f"{'' if term.arg.shape == (1, 1) else 'trace'}({self._print(term.arg)})"
