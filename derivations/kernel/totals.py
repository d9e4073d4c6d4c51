"""What the rules about sums, integrals and means have in common."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.rule import need
from derivations.terms import Domain, Expect, ExpectUnder, IntegralOver, SumOver, is_matrix, ordered

Total = IntegralOver | SumOver | ExpectUnder


def is_scalar(term: Total) -> bool:
    return not is_matrix(term) and not is_matrix(term.variable)


def range_of(term: Total) -> Domain:
    """Where the variable of a sum, an integral or a mean runs."""
    if isinstance(term, ExpectUnder):
        return term.law.support
    return Domain(
        term.lower, term.upper, integer=isinstance(term, SumOver), rank=int(is_matrix(term.variable))
    )


def integrand(term: Total) -> sp.Expr:
    return term.body * term.law.density(term.variable) if isinstance(term, ExpectUnder) else term.body


def vector_over_space(term: IntegralOver) -> sp.Expr:
    need(term.outer == (-sp.oo, sp.oo) and is_matrix(term.variable) and term.variable.cols == 1)
    return term.variable


class Nest:
    """A mean, or a nest of sums and integrals: something linear that keeps the order of its bodies."""

    def __init__(self, term: sp.Basic, context: Context) -> None:
        self.layers: list[sp.Expr] = []
        kinds: tuple[sp.Basic, ...] = (Expect, SumOver, IntegralOver)
        while isinstance(term, kinds) and not is_matrix(term) and not context.conceals(term):
            self.layers.append(term)
            if isinstance(term, IntegralOver):
                context.require(ordered(*term.outer))
            kinds = () if isinstance(term, Expect) else (SumOver, IntegralOver)
            term, context = term.body, context.inside(term, 0)
        need(self.layers)
        self.body, self.inside = term, context

    def of(self, body: sp.Expr) -> sp.Expr:
        for layer in reversed(self.layers):
            body = body if body == 1 and isinstance(layer, Expect) else layer.func(body, *layer.args[1:])
        return body
