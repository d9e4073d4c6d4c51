"""Gradients through layers that act on each entry, by the chain rule from the loss back to the variable."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations import terms as t
from derivations.algebra import Context, NoForm
from derivations.kernel.lemmas import backwards
from derivations.rules.entries import by_entries
from derivations.tactics.chain import Chain
from derivations.tactics.engine import solves
from derivations.tactics.presentation.tidy import tidy
from derivations.terms.matrices import as_matrix, plus, times, transposed
from derivations.theories.derivatives import derivative

_BACKWARDS = by_entries.saying("the chain rule, a layer at a time")


def by_index_notation(left: Chain, right: Chain, claim: t.Claim) -> bool:
    """Join the sides of a claim as they stand, if they have a layer."""
    whole = left.context.model.unfold(sp.Tuple(left.term, right.term))
    if (
        claim.relation != "="
        or not t.is_matrix(left.term)
        or not t.contains(whole, t.Column, sp.HadamardProduct)
    ):
        return False
    rule = _BACKWARDS if isinstance(left.term, t.Deriv) else by_entries
    return (
        left.apply(rule, right.term) and (not right.steps or left.apply(backwards, right)) and left.settle()
    )


@solves(t.Deriv)
def by_backpropagation(chain: Chain) -> bool:
    body, x = chain.term.args
    if t.is_matrix(body) or not isinstance(x, sp.MatrixSymbol):
        return False
    return chain.apply(_BACKWARDS, plus(*_Backward(x, chain.context).of(body, sp.S.One)))


class _Backward:
    def __init__(self, x: Any, context: Context) -> None:
        self.x, self.context = x, context

    def of(self, term: Any, seed: Any) -> Iterator[Any]:
        """The terms of the gradient, where `seed` is the gradient by this term."""
        context = self.context
        if term == self.x:
            yield seed
        elif not context.depends(term, self.x):
            return
        elif (meaning := context.model.meaning(term)) is not None:
            yield from self.of(t.evaluated(meaning), seed)
        elif isinstance(term, sp.Add):
            yield from (each for part in term.args for each in self.of(part, seed))
        elif isinstance(term, sp.Transpose):
            yield from self.of(term.arg, transposed(seed))
        elif isinstance(term, sp.Trace):
            yield from self.of(term.arg, times(seed, sp.Identity(term.arg.rows)))
        elif isinstance(term, sp.MatMul | sp.HadamardProduct):
            yield from (y for at, x in enumerate(term.args) for y in self.of(x, _by_factor(term, at, seed)))
        elif term.is_Pow and isinstance(term.base, t.Norm) and (term.exp, term.base.order) == (2, 2):
            yield from self.of(term.base.body, times(2 * seed, term.base.body))
        elif isinstance(term, t.Column | t.SumOver) and term.lower == 1 and not t.is_matrix(term.body):
            yield from self._of_layer(term, seed)
        elif isinstance(term, sp.Mul | sp.Pow | sp.Function):
            for at, part in enumerate(term.args):
                u = context.fresh("u", term)
                slope = derivative(term.func(*term.args[:at], u, *term.args[at + 1 :]), u, context)
                yield from self.of(part, seed * t.substitute(slope, {u: part}))
        else:
            raise NoForm("no layer of a known kind")

    def _of_layer(self, term: Any, seed: Any) -> Iterator[Any]:
        layers = {x: self.context.model.unfold(x.parent) for x in _outermost_elements(term.body)}
        if isinstance(term, t.SumOver):  # a loss and its last layer simplify each other
            own = {x: t.component(y, x.i + 1) for x, y in layers.items() if isinstance(y, t.Column)}
            term = term.with_body(t.substitute(term.body, own))
        elements = _outermost_elements(term.body)
        for element in (each for each in dict.fromkeys(elements) if self.context.depends(each, self.x)):
            if (element.i + 1, element.parent.cols) != (term.variable, 1):
                raise NoForm("a layer mixes its components")
            u = self.context.fresh("u", term)
            slope = derivative(t.substitute(term.body, {element: u}), u, self.context)
            slope = t.substitute(
                tidy(slope, self.context) if isinstance(term, t.SumOver) else slope, {u: element}
            )
            slopes = t.Column(slope, *term.args[1:])
            yield from self.of(
                element.parent, sp.HadamardProduct(seed, slopes) if t.is_matrix(term) else times(seed, slopes)
            )


def _outermost_elements(term: Any) -> list[Any]:
    return (
        [term]
        if isinstance(term, MatrixElement)
        else [x for each in t.children(term) for x in _outermost_elements(each)]
    )


def _by_factor(product: Any, at: int, seed: Any) -> Any:
    before, after = product.args[:at], product.args[at + 1 :]
    if isinstance(product, sp.HadamardProduct):
        return sp.HadamardProduct(seed, *before, *after)
    if not t.is_matrix(product.args[at]):
        return sp.Trace(as_matrix(times(transposed(seed), *before, *after)))
    return times(*map(transposed, before[::-1]), seed, *map(transposed, after[::-1]))
