"""Derivatives as a book takes them: of a logarithm that is already apart, and through the user's names."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.algebra import Context
from derivations.kernel.algebraic import definition
from derivations.rules.calculus import gradient
from derivations.tactics.calculus.optimise import split_logarithm, spread_sums
from derivations.tactics.chain import Chain
from derivations.tactics.engine import open_parts, solved
from derivations.tactics.exposition.means import degree
from derivations.tactics.exposition.writer import known, move, restate
from derivations.tactics.matrices.gradients import rate_of
from derivations.tactics.presentation.tidy import tidy
from derivations.tactics.reasons import collect, logarithms, multiply_out
from derivations.terms.matrices import plus, times
from derivations.theories.dependence import unknowns
from derivations.theories.derivatives import derivative


@move(t.Deriv)
def on_its_own(chain: Chain, term: Any, context: Context) -> bool:
    """A derivative inside something else is worked out and simplified before it is used."""
    around = (each for each in t.subterms(chain.term) if isinstance(each, t.Deriv) and each != chain.term)
    if term == chain.term or any(each != term and each.has(term) for each in around):
        return False
    # The logarithm of a product of densities is known to have a value only once they are written out.
    joint = next((x for x in t.subterms(term.body) if isinstance(x, t.Density) and x.has(t.Each)), None)
    if joint is not None and (written := solved(chain, joint, context)) is not None:
        return chain.cite(written)
    return (lemma := solved(chain, term, context)) is not None and chain.cite(lemma)


@move(sp.log)
def logarithm_apart(chain: Chain, term: Any, context: Context) -> bool:
    (inner,) = term.args
    is_product = inner.is_Mul or isinstance(inner, t.ProductOver | sp.exp)
    if not is_product or inner.is_number or open_parts(inner, context):
        return False
    if not any(
        isinstance(x, t.ProductOver | sp.exp) or x.is_Pow and not x.exp.is_number
        for x in sp.Mul.make_args(inner)
    ):
        return False
    apart = split_logarithm(inner)
    if not chain.apply(logarithms, apart, at=term, assume=False):
        return False
    if (spread := spread_sums(apart)) != apart:
        chain.apply(collect, spread, at=apart)
    return True


@move(t.Deriv, whole=True)
def by_chain_rule(chain: Chain, term: Any, context: Context) -> bool:
    model = context.model
    if model.meaning(term.body) is not None:
        return chain.apply(definition, at=term.body)
    names = [
        x for x in t.subterms(term.body) if model.meaning(x) is not None and context.depends(x, term.variable)
    ]
    names = names or _linear_forms(term, context)
    if not names or any(map(t.is_matrix, (*names, term.body))) or open_parts(term.body, context):
        return False
    proposal = _rate(term.body, term.variable, names, context)
    return proposal is not None and restate(chain, term, context, proposal, "the chain rule")


def _linear_forms(term: Any, context: Context) -> list[Any]:
    """The products such as wᵀx through which a vector enters a function that is not linear."""
    x = term.variable
    forms = [each for each in term.body.atoms(sp.Trace) if each.has(x)] if t.is_matrix(x) else []
    is_linear = all(each.arg.shape == (1, 1) and each.count(x) == 1 for each in forms)
    bent = (each for each in t.subterms(term.body) if each.is_Function or each.is_Pow)
    return sorted(forms, key=str) if is_linear and any(each.has(*forms) for each in bent) else []


def _rate(body: Any, x: Any, names: list[Any], context: Context, scale: Any = 1) -> Any:
    """The derivative in terms of those of the names, if the variable enters only through them."""
    if isinstance(body, t.SumOver):
        inner = _rate(body.body, x, names, context.inside(body, 0), scale)
        return None if inner is None else body.with_body(inner)
    factors = sp.Mul.make_args(body)
    moving = [each for each in factors if context.depends(each, x)]
    if len(moving) == 1 < len(factors) and t.contains(moving[0], t.SumOver):
        constant = scale * sp.Mul(*(each for each in factors if each not in moving))
        if constant.is_Rational and constant.q > 1:  # a half is there to cancel inside the sum
            return _rate(moving[0], x, names, context, constant)
        inner = _rate(moving[0], x, names, context)
        return None if inner is None else times(constant, inner)
    if t.contains(body, t.SumOver):
        parts = (
            [_rate(each, x, names, context, scale) for each in body.args if context.depends(each, x)]
            if body.is_Add
            else [None]
        )
        return None if None in parts else plus(*parts)
    stand_ins = {name: t.symbol(f"~{at}") for at, name in enumerate(dict.fromkeys(names)) if body.has(name)}
    opaque, back = t.substitute(body, stand_ins), {new: old for old, new in stand_ins.items()}
    if not stand_ins:
        return t.Deriv(scale * body, x)
    if context.depends(opaque, x):
        return None
    return plus(
        *(
            times(
                t.substitute(sp.factor_terms(scale * derivative(opaque, u, context)), back),
                t.Deriv(back[u], x),
            )
            for u in back
        )
    )


@move(t.Deriv, whole=True)
def of_expanded_norm(chain: Chain, term: Any, context: Context) -> bool:
    """A squared length is multiplied out, and its gradient taken a term at a time."""
    x = term.variable
    if not t.is_matrix(x) or x.cols != 1 or t.is_matrix(term.body) or term.body.has(t.SumOver):
        return False
    if not any(isinstance(each, t.Norm) and each.has(x) for each in t.subterms(term.body)):
        return False
    parts = [
        tidy(each, context) for each in sp.Add.make_args(sp.expand(context.normal(term.body), deep=False))
    ]
    rate = plus(*(tidy(rate_of(each, x, context), context) for each in parts if each.has(x)))
    is_expanded = restate(chain, term, context, t.Deriv(sp.Add(*parts), x), multiply_out.reason)
    return is_expanded and chain.apply(gradient, rate)


@move(t.Deriv, whole=True)
def term_by_term(chain: Chain, term: Any, context: Context) -> bool:
    """The derivative of a sum by a matrix, whose terms each have their own known derivative."""
    x = term.variable
    parts = (
        [each for each in sp.Add.make_args(term.body) if each.has(x)]
        if t.is_matrix(x) and x.cols != 1
        else []
    )
    if len(parts) < 2 or t.is_matrix(term.body) or open_parts(term.body, context):
        return False
    return restate(chain, term, context, plus(*(t.Deriv(each, x) for each in parts)), "term by term")


@move(t.Expect)
def by_curvature(chain: Chain, term: Any, context: Context) -> bool:
    """Fisher information by second derivatives, unless the score is linear and so gives a known variance."""
    powers = [each.as_base_exp() for each in sp.Mul.make_args(term.body)]
    scores = [base for base, power in powers for _ in range(power if power in (1, 2) else 3)]
    if len(scores) != 2 or not all(isinstance(x, t.Deriv) and x.body == scores[0].body for x in scores):
        return False
    first, second = scores
    if not isinstance(first.body, sp.log) or not isinstance(first.body.args[0], t.Density):
        return False
    inside = context.inside(term, 0)
    worked = [known(chain, each, inside) for each in scores]
    if not all(worked) or all(_is_linear(x.result, inside) for x in worked if x):
        return False
    curvature = -t.Expect(t.Deriv(first, second.variable), term.given)
    return restate(chain, term, context, curvature, "the information identity")


def _is_linear(term: Any, context: Context) -> bool:
    return all(degree(term, x) == 1 for x in unknowns(term, (), context) if not isinstance(x, t.Each))
