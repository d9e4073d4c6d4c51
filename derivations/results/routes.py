"""The routes that a book takes, for entries where the search would find a shorter and less telling one.

A route chooses rules and their order. It is given no answer, and the engine never calls it.
"""

from __future__ import annotations

from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.kernel.algebraic import comparison, definition, simplify
from derivations.kernel.lemmas import backwards
from derivations.rules import Derivation, Rule
from derivations.rules.densities import density_formula, product_rule
from derivations.rules.expectations import linearity, mean_as_integral
from derivations.rules.information import entropy_as_mean, information_as_mean
from derivations.rules.integrals import exchange, termwise
from derivations.rules.moments import product_mean
from derivations.rules.theorems.integration import substitution
from derivations.rules.transforms import density_as_slope, monotone_event, slope_as_density
from derivations.tactics.calculus.derivatives import as_mean_of_logarithm
from derivations.tactics.chain import Chain
from derivations.tactics.engine import Solver, sites, work_out
from derivations.tactics.inequalities.totals import Totals
from derivations.tactics.matrices.moments import drop_zero_mean
from derivations.tactics.presentation.tidy import speller
from derivations.tactics.probability.expectation import over_one_variable
from derivations.tactics.probability.gaussian import density_of_vectors
from derivations.tactics.questions import NoClosedForm, prove
from derivations.tactics.reasons import as_magnitude, collect, logarithms, multiply_out
from derivations.terms import (
    Claim,
    Density,
    DensityOf,
    Deriv,
    Divergence,
    Entropy,
    Expect,
    ExpectUnder,
    Formula,
    IntegralOver,
    Model,
    Relation,
    SumOver,
    component,
    instance,
    subterms,
)


def _finished(chain: Chain, is_done: Any) -> Derivation:
    if not is_done:
        raise NoClosedForm(chain.derivation(), [chain.term])
    return chain.derivation()


def _write_out(chain: Chain, kind: type, rule: Rule) -> None:
    for each in [each for each in subterms(chain.term) if isinstance(each, kind)]:
        chain.apply(rule, at=each)


def shown(lhs: sp.Basic, relation: Relation, rhs: Any, model: Model) -> Derivation:
    """The proof of a statement that has no answer to find: a bound, or that two forms agree."""
    if (proof := prove(Claim(lhs, relation, sp.S(rhs)), model)) is None:
        raise NoClosedForm(Derivation(model, lhs), [lhs])
    return proof


def using(solver: Solver, term: sp.Basic, model: Model) -> Derivation:
    """Work out a term by one solver, though another might get there first by citing a stronger theorem."""
    chain = Chain.begin(term, model)
    return _finished(chain, solver(chain) and work_out(chain) and chain.tidy())


def substituting(term: sp.Expr, change: IntegralOver, model: Model) -> Derivation:
    """Write a term as an integral, and work that out after putting the body of `change` for its variable."""
    chain = Chain.begin(term, model)
    if isinstance(term, Expect):
        over_one_variable(chain)
    _write_out(chain, ExpectUnder, mean_as_integral)
    _write_out(chain, DensityOf, density_formula)
    side = chain.lemma(next(each for each in subterms(chain.term) if isinstance(each, IntegralOver)))
    if not side.apply(substitution, change):
        return _finished(chain, False)
    inside = side.context.inside(side.term, 0)
    side.apply(simplify, side.term.with_body(speller(side.term, inside).term(side.term.body)))
    return _finished(chain, work_out(side) and chain.cite(side.derivation()) and chain.tidy())


def by_deviations(mean: Expect, model: Model) -> Derivation:
    """The mean of a sum of outer products, each of a deviation with itself, through its covariance."""
    chain = Chain.begin(mean, model)
    chain.apply(definition, at=mean.body)
    chain.apply(linearity)
    square = next(each for each in subterms(chain.term) if isinstance(each, Expect))
    deviation = square.body.args[0]
    here = next(context for each, context in sites(chain.term, chain.context) if each == square)
    side = chain.lemma(square, here)
    if side.apply(product_mean, deviation, deviation):
        drop_zero_mean(side, Expect(deviation), here)
    return _finished(chain, work_out(side) and side.tidy() and chain.cite(side.derivation()) and chain.tidy())


def by_their_laws(term: sp.Expr, model: Model) -> Derivation:
    """A formula in densities of normal vectors, with each named by its law before any is written out."""
    chain = Chain.begin(term, model)
    for density in [each for each in subterms(term) if isinstance(each, Density)]:
        side = chain.lemma(density)
        while isinstance(side.term, Density) and density_of_vectors(side):
            pass
        chain.cite(side.derivation())
    return _finished(chain, work_out(chain) and chain.tidy())


def entropy_apart(divergence: Divergence, model: Model) -> Derivation:
    """KL(q || p) as far as it can be worked out for any p: the entropy of q, and a mean of log p."""
    chain = Chain.begin(divergence, model)
    if not as_mean_of_logarithm(chain):
        return _finished(chain, False)
    mean = chain.term
    own, other = (sp.log(DensityOf(law, mean.variable)) for law in divergence.args)
    entropy = chain.lemma(-Entropy(divergence.p))
    entropy.apply(information_as_mean, mean.variable, at=Entropy(divergence.p))
    is_apart = chain.apply(termwise, [(1, own), (-1, other)]) and chain.apply(
        backwards, entropy, at=entropy.term
    )
    chain.apply(density_formula, at=other.args[0])
    return _finished(chain, is_apart)


def as_one_total(term: sp.Expr, model: Model) -> Derivation:
    """Work out a sum of sums, and leave all its factors inside the innermost."""
    chain = Chain.begin(term, model)
    if not work_out(chain) or (split := Totals(chain.context, chain.term).split(chain.term)) is None:
        return _finished(chain, False)
    frame, body = split
    sign, body = body.as_coeff_Mul()
    logs = sp.Mul(*(each for each in body.args if each.is_Function))
    rest = frame.inside(chain.context).normal(sp.Mul(*(each for each in body.args if not each.is_Function)))
    return _finished(chain, chain.apply(collect, sign * frame.of(rest * logs)))


def multiplying(product: Any, model: Model) -> Derivation:
    """A matrix times a column, or one entry of that, first as sums of products and then simplified."""
    chain = Chain.begin(product, model)
    matrix, column = (product.parent if isinstance(product, MatrixElement) else product).args
    if isinstance(product, MatrixElement):
        j = chain.context.fresh("j", product, spare="k l")
        entry = chain.context.normal(component(column, j))
        written = SumOver(MatrixElement(matrix, product.i, j - 1) * entry, j, 1, matrix.cols)
    else:
        matrix = chain.context.normal(matrix)
        chain.apply(
            definition, at=next(each for each in subterms(product) if isinstance(each, sp.MatrixSymbol))
        )
        written = matrix * column
    return _finished(chain, chain.apply(multiply_out, written) and chain.tidy())


def one_at_a_time(entropy: Entropy, model: Model) -> Derivation:
    """A joint entropy, with the last variable split off by the product rule."""
    chain = Chain.begin(entropy, model)
    joint = Density(entropy.body, entropy.body, entropy.given)
    if not (chain.apply(entropy_as_mean) and chain.apply(product_rule, len(entropy.body) - 1, at=joint)):
        return _finished(chain, False)
    mean = next(each for each in subterms(chain.term) if isinstance(each, Expect))
    factors = mean.body.args[0].args
    apart = Expect(sp.Add(*map(sp.log, factors)))
    chain.apply(logarithms, apart, at=mean)
    chain.apply(linearity, at=apart)
    for factor in factors:
        part = chain.lemma(Entropy(factor.variables, factor.given))
        part.apply(entropy_as_mean)
        chain.apply(backwards, part, at=part.term)
    return _finished(chain, not chain.term.has(Expect))


def squared_out(integral: IntegralOver, model: Model) -> Derivation:
    """The integral of the square of a finite sum, as a double sum of integrals."""
    chain, total = Chain.begin(integral, model), integral.body.base
    j = chain.context.fresh("j", integral, spare="k l")
    row = SumOver(total.body * instance(total, j), j, *total.outer)
    is_apart = chain.apply(exchange, total.with_body(row)) and chain.apply(
        exchange, row, at=integral.with_body(row)
    )
    return _finished(chain, is_apart and work_out(chain) and chain.tidy())


def by_its_sign(relation: Relation, value: Derivation) -> Derivation:
    """How a term stands to zero, which is plain as it is written. Its `value` shows that it has one."""
    chain = Chain.begin(value.start, value.model)
    chain.existence = (value,)
    return _finished(chain, chain.apply(comparison[relation], 0, assume=False))


def through_monotone_map(density: Density, function: Formula, model: Model) -> Derivation:
    """A density in terms of the density of `function` of the same variable, by way of their two cdfs."""
    chain = Chain.begin(density, model)
    if chain.apply(density_as_slope) and chain.apply(monotone_event, function, at=chain.term.body):
        event = chain.term.body.body
        name = next(
            (each.name for each in model.definitions if chain.context.equal(each.name, event.lhs)), event.lhs
        )
        chain.apply(simplify, name, at=event.lhs)
        if chain.apply(slope_as_density):
            rate = Deriv(function.body, function.variable)
            chain.apply(as_magnitude, chain.term.atoms(Density).pop() * sp.Abs(rate))
            return chain.derivation()
    raise NoClosedForm(chain.derivation(), [chain.term])
