"""The laws that statistics of normal draws have: χ², Student's t and Fisher's F."""

from itertools import combinations
from typing import Any

import sympy as sp

from derivations import laws
from derivations.algebra import Context
from derivations.kernel.derivation import Derivation
from derivations.kernel.guard import require_defined
from derivations.kernel.lemmas import law_of
from derivations.kernel.rule import need, rule
from derivations.laws import Law
from derivations.terms import LawOf, compared
from derivations.terms.matrices import minus, times, transposed
from derivations.theories.dependence import unknowns
from derivations.theories.normal_samples import are_separate, move_apart


def as_gamma(law: Law) -> tuple[sp.Expr, sp.Expr] | None:
    """The shape and the rate."""
    match law:
        case laws.Gamma():
            return law.args[0], law.args[1]
        case laws.ChiSquare():
            return law.args[0] / 2, sp.S.Half
        case laws.Exponential():
            return sp.S.One, law.args[0]
    return None


def _found(lemma: Derivation, term: LawOf, context: Context) -> tuple[Any, Any]:
    """The variable that a lemma is about, and its law."""
    need(isinstance(lemma.start, LawOf))
    require_defined(lemma.start, context)
    return lemma.start.body, law_of(lemma.start.body, term.given, lemma, context)


def _require_independence(pair: tuple[Any, Any], gradients: sp.Tuple, term: LawOf, context: Context) -> None:
    inside = context.inside(term, 0)
    need(
        move_apart(pair, gradients, term.given, inside)
        if gradients
        else are_separate(*pair, term.given, inside)
    )


@rule(
    "independent gamma variables with one rate add their shapes",
    r"U \sim \chi^2_m,\ V \sim \chi^2_n,\ U \perp V \implies U + V \sim \chi^2_{m + n}",
    theorem="the uniqueness of moment generating functions",
    keeps_defined=True,
)
def gamma_combination(term: LawOf, context: Context, weights: sp.Tuple, *lemmas: Derivation) -> Law:
    need(0 < len(weights) == len(lemmas) and not unknowns(weights, term.given, context))
    parts, found = zip(*(_found(each, term, context) for each in lemmas), strict=True)
    shapes, rates = zip(*(need(as_gamma(each)) for each in found), strict=True)
    inside = context.inside(term, 0)
    need(inside.equal(term.body, sp.Add(*(c * part for c, part in zip(weights, parts, strict=True)))))
    need(all(are_separate(part, sp.Add(*parts[:at]), term.given, inside) for at, part in enumerate(parts)))
    context.require(*(compared(each, ">", 0) for each in weights))
    scaled = [context.normal(rate / c) for rate, c in zip(rates, weights, strict=True)]
    need(all(context.equal(*pair) for pair in combinations(scaled, 2)))
    shape = context.normal(sp.Add(*shapes))
    return laws.ChiSquare(2 * shape) if scaled[0] == sp.S.Half else laws.Gamma(shape, scaled[0])


@rule(
    "a normal variable over the root of an independent mean square",
    r"Z \sim \mathcal{N}(0, 1),\ V \sim \chi^2_k,\ Z \perp V \implies Z / \sqrt{V / k} \sim t_k",
    theorem="Student's theorem",
    keeps_defined=True,
)
def student_ratio(
    term: LawOf, context: Context, c: sp.Expr, gradients: sp.Tuple, above: Derivation, below: Derivation
) -> Law:
    """The subject is c Z / √V."""
    (Z, normal), (V, spread) = _found(above, term, context), _found(below, term, context)
    (shape, rate), inside = need(as_gamma(spread)), context.inside(term, 0).assuming(compared(V, ">", 0))
    need(isinstance(normal, laws.Normal) and not unknowns(c, term.given, context))
    need(inside.equal(term.body, c * Z / sp.sqrt(V)) and context.equal(c**2 * normal.args[1] * rate, shape))
    _require_independence((Z, V), gradients, term, context)
    shift, degrees = context.normal(c * normal.args[0] * sp.sqrt(rate / shape)), context.normal(2 * shape)
    return laws.StudentT(degrees) if shift == 0 else laws.NoncentralT(degrees, shift)


@rule(
    "a ratio of independent mean squares",
    r"U \sim \chi^2_m,\ V \sim \chi^2_n,\ U \perp V \implies \frac{U / m}{V / n} \sim F_{m, n}",
    theorem="the law of the variance ratio",
    keeps_defined=True,
)
def variance_ratio(
    term: LawOf, context: Context, c: sp.Expr, gradients: sp.Tuple, above: Derivation, below: Derivation
) -> Law:
    """The subject is c U / V, or c U² / V if U is normal."""
    (U, top), (V, bottom) = _found(above, term, context), _found(below, term, context)
    _require_independence((U, V), gradients, term, context)
    shift, (shape, rate) = sp.S.Zero, need(as_gamma(bottom))
    if isinstance(top, laws.Normal):
        U, degrees, unit, shift = U**2, sp.S.One, top.args[1], top.args[0] ** 2 / top.args[1]
    elif isinstance(top, laws.NoncentralChiSquare):
        (degrees, shift), unit = top.args, sp.S.One
    else:
        degrees, unit = 2 * need(as_gamma(top))[0], 1 / (2 * need(as_gamma(top))[1])
    need(not unknowns(c, term.given, context) and context.equal(c * degrees * unit * rate, shape))
    need(context.inside(term, 0).equal(term.body, c * U / V))
    both, shift = context.normal(sp.Tuple(degrees, 2 * shape)), context.normal(shift)
    return laws.FisherF(*both) if shift == 0 else laws.NoncentralF(*both, shift)


@rule(
    "a sum of squares of independent normals with unit variance",
    r"x \sim \mathcal{N}(m, C),\ ACA = A = A^\top"
    r" \implies x^\top A x \sim \chi'^2_{\operatorname{tr} AC}(m^\top A m)",
    theorem="Cochran's theorem",
    keeps_defined=True,
)
def shifted_quadratic_form(
    term: LawOf, context: Context, A: sp.MatrixExpr, centre: sp.MatrixExpr, c: sp.Expr, lemma: Derivation
) -> Law:
    """The subject is c (x - centre)ᵀ A (x - centre)."""
    (x, law), inside = _found(lemma, term, context), context.inside(term, 0)
    need(
        isinstance(law, laws.MultivariateNormal) and not unknowns(sp.Tuple(A, centre, c), term.given, context)
    )
    (mean, spread), gap = law.args, minus(x, centre)
    need(inside.equal(A, sp.Transpose(A)) and inside.equal(A, sp.MatMul(A, spread, A)))
    need(inside.equal(term.body, c * times(transposed(gap), A, gap)))
    degrees = inside.normal(sp.Trace(sp.MatMul(A, spread)))
    shift = inside.normal(times(transposed(minus(mean, centre)), A, minus(mean, centre)))
    context.require(compared(degrees, ">", 0), compared(c, ">", 0))
    if shift != 0:
        need(c == 1)
        return laws.NoncentralChiSquare(degrees, shift)
    return laws.ChiSquare(degrees) if c == 1 else laws.Gamma(degrees / 2, 1 / (2 * c))
