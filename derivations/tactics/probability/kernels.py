"""Recognising a law from a multiple of its density."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.algebra import Context, Form, NoForm
from derivations.algebra.forms import ONE, ZERO, Radical
from derivations.algebra.sums import separated
from derivations.laws import LAWS, Law
from derivations.tactics.matrices.gradients import quadratic_parts
from derivations.tactics.presentation.pretty import varying_part
from derivations.terms import REALS, Column, Domain, SumOver
from derivations.theories.derivatives import derivative


class Kernel:
    """An unnormalised density in x, read as the `Weights` that a law guesses its parameters from."""

    def __init__(self, form: Form, x: sp.Basic, context: Context, support: Domain = REALS) -> None:
        self.x, self.context, self.support = x, context, support
        self.form = varying_part(form, context, x)

    @cached_property
    def _logarithm(self) -> Form:
        return self.context.form(sp.log(self.form.expr, evaluate=False))

    def __call__(self, statistic: sp.Expr) -> sp.Expr:
        context, x = self.context, self.x
        if x.is_Matrix:  # a statistic of one component: differentiate by that component
            if len(elements := statistic.atoms(MatrixElement)) != 1:
                raise NoForm("not a statistic of one component")
            (element,) = elements
            index = next(iter(element.i.free_symbols), None)
            inside = context.inside(Column(element, index, 1, x.shape[0]), 0) if index else context
            rates = (derivative(each, element, inside) for each in (self._logarithm.expr, statistic))
            weight = inside.normal(next(rates) / next(rates))
            return weight.xreplace({each: 1 for each in weight.atoms(MatrixElement) if each.parent == x})
        parts = [part for part in separated(context.form(statistic), x) if part[1] != ONE]
        if len(parts) != 1:
            raise NoForm("not a statistic")
        weights = {each: c for c, each in separated(self._logarithm, x)}
        return (weights.get(parts[0][1], ZERO) / parts[0][0]).expr

    @cached_property
    def _inner_sum(self) -> Form:
        for base in self.form.factored()[1]:
            if isinstance(base, Form) and base.expr.has(self.x):
                return base
        radicals = [base for each in self._logarithm.terms for base, _ in each if isinstance(base, Radical)]
        if not radicals:
            raise NoForm("no sum in the kernel")
        return radicals[0].square

    def offset(self, statistic: sp.Expr) -> sp.Expr:
        rates = (derivative(each, self.x, self.context) for each in (statistic, self._inner_sum.expr))
        return self.context.normal(self._inner_sum.expr * next(rates) / next(rates) - statistic)

    @property
    def centre(self) -> sp.Expr:
        slope = derivative(self._inner_sum.expr, self.x, self.context)
        return self.context.normal(self.x - slope / derivative(slope, self.x, self.context))

    @property
    def quadratic(self) -> tuple[sp.Expr, sp.Expr]:
        return quadratic_parts(self._logarithm.expr, self.x, self.context, sign=-1)

    @property
    def rising(self) -> sp.Expr:
        # Successive terms are in the ratio c (x + r) / (x + 1).
        x = self.x
        ratio = self.ratio(1 / (x + 1))
        return self.context.normal(ratio / derivative(ratio, x, self.context) - x)

    def ratio(self, known: sp.Expr) -> sp.Expr:
        form, x = self.context.form, self.x
        return (form(self.form.expr.xreplace({x: x + 1})) / self.form / form(known)).expr


def recognise(form: Form, x: sp.Basic, support: Domain, context: Context) -> Iterator[tuple[Law, sp.Expr]]:
    """Each law on `support` whose density `form` is a constant multiple of, with that constant."""
    kernel = Kernel(form, x, context, support)
    sums = (base.expr for base in kernel.form.factored()[1] if isinstance(base, Form))
    if any(part.has(x) for each in sums for part in each.atoms(sp.log, SumOver)):
        return
    for family in sorted(LAWS, key=lambda each: (not each.is_usual, len(each.parameters))):
        with suppress(NoForm):
            if (law := _guess(family, kernel, context)) is not None:
                inside = context.granting(*law.conditions(), *(support.conditions(x) if support.rank else ()))
                constant = (inside.form(form.expr) / inside.form(law.density(x))).expr
                if not context.depends(constant, x):
                    yield law, constant


def _guess(family: Any, kernel: Kernel, context: Context) -> Law | None:
    """The family's own guess, unless it is plainly no law on the kernel's support."""
    support = kernel.support
    if isinstance(family.support, Domain) and not context.same_domain(family.support, support):
        return None
    if any(each.rank for each in family.parameters.values()) != bool(support.rank):
        return None
    if support.rank and (support.total is None) != (family.support == REALS.vectors()):
        return None
    guess = family.guess(kernel.x, kernel)
    if guess is None or (law := context.normal(guess)).has(sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I):
        return None
    is_refuted = (each.is_Relational and context.holds(each.negated) for each in law.conditions())
    if context.depends(law, kernel.x) or any(is_refuted) or not context.same_domain(law.support, support):
        return None
    # As guessed, a vector of shares shows that it is nonnegative and sums to 1.
    return guess if support.total is not None and not context.depends(guess, kernel.x) else law
