"""Determinants, inverses and quadratic forms of matrices that are written out, a step at a time."""

from __future__ import annotations

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.algebraic import definition
from derivations.tactics import reasons
from derivations.tactics.chain import Chain
from derivations.tactics.engine import solves
from derivations.tactics.probability.gaussian import by_moments
from derivations.tactics.reasons import factorise
from derivations.terms import LawOf
from derivations.terms.matrices import invertible


def _is_written(matrix: sp.Basic, context: Context) -> bool:
    written = context.model.unfold(matrix)
    return isinstance(written, sp.MatrixBase) and written.rows <= 3


def _expanded(matrix: sp.MatrixBase) -> sp.Expr:
    """The determinant along the first row, with no entry multiplied out."""
    if matrix.rows == 1:
        return matrix[0]
    return sp.Add(
        *((-1) ** j * matrix[j] * _expanded(matrix.minor_submatrix(0, j)) for j in range(matrix.cols))
    )


@solves(sp.Determinant)
def by_cofactors(chain: Chain) -> bool:
    if not _is_written(matrix := chain.term.arg, chain.context):
        return False
    chain.apply(definition, at=matrix)
    return chain.apply(
        reasons.cofactor_expansion, _expanded(chain.context.model.unfold(matrix))
    ) and chain.tidy(factorise)


@solves(sp.Inverse)
def by_adjugate(chain: Chain) -> bool:
    matrix, context = chain.term.arg, chain.context
    if not _is_written(matrix, context) or matrix.rows < 2:
        return False
    if not (context.holds(fact := invertible(matrix)) or chain.assume(fact)):
        return False
    minor = context.model.unfold(matrix).minor_submatrix
    cofactors = sp.ImmutableMatrix(*matrix.shape, lambda i, j: (-1) ** (i + j) * _expanded(minor(j, i)))
    return chain.apply(reasons.adjugate, sp.MatMul(1 / sp.Determinant(matrix), cofactors))


@solves(sp.Trace)
def by_multiplying_out(chain: Chain) -> bool:
    """Multiply with each entry kept whole, so that a quadratic form stays in its differences."""
    term, context = chain.term, chain.context
    product = context.model.unfold(term.arg)
    if not isinstance(product, sp.MatMul) or product.atoms(sp.MatrixSymbol) or product.shape != (1, 1):
        return False
    scale, factors = product.as_coeff_matrices()
    written = [context.normal(each) for each in factors]
    if not all(isinstance(each, sp.MatrixBase) for each in written):
        return False
    wholes = {entry: sp.Dummy() for each in written for entry in each if entry.is_Add}
    value = sp.expand(sp.prod(each.applyfunc(lambda entry: wholes.get(entry, entry)) for each in written)[0])
    # The denominator that all terms share stays outside, and the rest goes back into them.
    shared = sp.Mul(*(each for each in sp.Mul.make_args(scale) if each.as_base_exp()[0].is_Add))
    inner = sp.Add(*(each * scale / shared for each in sp.Add.make_args(value)))
    return chain.apply(
        reasons.multiply_out, shared * inner.xreplace({dummy: entry for entry, dummy in wholes.items()})
    )


@solves(LawOf)
def law_of_normal_scalars(chain: Chain) -> bool:
    """The last resort for scalars, whose densities give derivations that cite less."""
    return by_moments(chain)
