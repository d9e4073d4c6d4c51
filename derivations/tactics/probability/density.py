"""Densities of drawn variables: likelihoods, marginals and posteriors."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.algebraic import drop_constant
from derivations.laws import Law
from derivations.rules import densities as rules
from derivations.rules.expectations import use_condition
from derivations.tactics.chain import Chain
from derivations.tactics.engine import rewrites, solved, solves, work_out
from derivations.tactics.presentation.pretty import varying_part
from derivations.tactics.presentation.tidy import speller, tidy
from derivations.tactics.probability.expectation import value_for
from derivations.tactics.probability.kernels import recognise
from derivations.terms import Density, DensityOf, Each, LawOf, value_of
from derivations.theories.dependence import is_drawn, is_informed, parents, unknowns


@rewrites(DensityOf)
def write_density(chain: Chain, term: Any, context: Context) -> bool:
    return (
        (
            chain.apply(rules.density_formula, at=term, assume=False)
            or (not term.law.support.integer and chain.apply(rules.density_cases, at=term))
            or chain.apply(rules.density_formula, at=term)
            or chain.apply(rules.density_cases, at=term)
        )
        if hasattr(term.law, "support")
        else False
    )


@rewrites(LawOf)
def read_law(chain: Chain, term: Any, context: Context) -> bool:
    return chain.apply(rules.model_law, at=term) or chain.apply(use_condition, at=term)


@rewrites(Density)
def factorise_density(chain: Chain, term: Any, context: Context) -> bool:
    if not is_drawn(term, context.model):
        return False
    if len(term.variables) == 1:
        return chain.apply(rules.model_density, at=term) or chain.apply(rules.independent_draws, at=term)
    if any(
        draw.law.support.total is not None and tuple(draw.variable) == term.variables.args
        for draw in context.model.draws
        if isinstance(draw.variable, sp.MatrixBase)
    ):
        return chain.apply(rules.stack_variables, at=term)
    for position, variable in enumerate(term.variables):
        others = [each for each in term.variables if each != variable]
        if not is_informed(unknowns(variable, (), context), others, context):
            return chain.apply(rules.product_rule, position, at=term)
    return False


def data_about(variable: sp.Basic, given: sp.Tuple, context: Context) -> list[sp.Basic]:
    """The conditions that descend from a variable."""
    return [each for each in given if is_informed(unknowns(variable, (), context), [each], context)]


def posterior_kernel(chain: Chain) -> tuple[Chain, Any, list[Law]] | None:
    """Likelihood times prior without its constants, its variable, and the laws whose kernel it may be."""
    term, context = chain.term, chain.context
    draw = next((each for each in context.model.draws if context.equal(each.variable, term.body)), None)
    if draw is None or not (data := data_about(term.body, term.given, context)):
        return None
    x = value_for(term.body, context, term)
    if (
        term.body.is_Symbol
        and x.name.rstrip("@") != term.body.name
        and value_of(term.body) not in term.free_symbols
    ):
        x = context.fresh(value_of(value_of(term.body)), term)  # an optimum around this has bound the first
    side = chain.lemma(Density(term.body, x, term.given), context.assuming(*draw.law.support.conditions(x)))
    if not side.apply(rules.bayes, data):
        return None
    joint = sp.Mul(*(each for each in side.term.args if each.has(x)))
    if not (side.apply(drop_constant, joint, [x]) and work_out(side)):
        return None
    form = varying_part(side.context.form(side.term), side.context, x)
    side.apply(drop_constant, tidy(speller(term, side.context).form(form), side.context), [x])
    laws = (tidy(law, side.context) for law, _ in recognise(form, x, draw.law.support, side.context))
    return side, x, sorted(laws, key=lambda law: type(law) is not type(draw.law))


@solves(LawOf)
def by_kernel(chain: Chain) -> bool:
    if (found := posterior_kernel(chain)) is None:
        return False
    side, x, laws = found
    return any(chain.apply(rules.same_kernel, x, side, law) for law in laws)


@solves(Density)
def by_posterior(chain: Chain) -> bool:
    term, context = chain.term, chain.context
    subject = term.variables[0]
    is_draw = context.model.draw_of(subject) or any(
        context.equal(draw.variable, subject) for draw in context.model.draws
    )
    if len(term.variables) != 1 or not is_draw or not (data := data_about(subject, term.given, context)):
        return False
    law = solved(chain, LawOf(term.variables[0], term.given))
    return chain.apply(rules.bayes, data) if law is None else chain.apply(rules.density_by_law, law)


@solves(Density)
def by_marginalising(chain: Chain) -> bool:
    term, context = chain.term, chain.context
    sources = unknowns(term.variables, term.given, context)
    hidden = [
        each for source in sources for each in parents(source, term.given, context) if each not in sources
    ]
    return any(chain.attempt(sum_out, chain, each) for each in dict.fromkeys(hidden))


def sum_out(chain: Chain, variable: sp.Basic) -> bool:
    """Average the density over the values of another variable."""
    term, context = chain.term, chain.context
    if isinstance(variable, Each) and (draw := context.model.draw_of(variable.body)):
        variable = draw.variable
    law = solved(chain, LawOf(variable, term.given))
    x = value_for(variable, context, term)
    return law is not None and chain.apply(rules.marginalise, variable, x, law) and work_out(chain)
