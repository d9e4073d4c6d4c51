"""Taking a statistic of normal draws apart into a normal variable and independent sums of squares."""

from __future__ import annotations

from typing import Any, NamedTuple

import sympy as sp

from derivations import laws
from derivations.algebra import Context
from derivations.algebra.forms import base_expr
from derivations.rules import Derivation
from derivations.rules.theorems import sampling_laws as rules
from derivations.tactics.chain import Chain
from derivations.tactics.engine import solved, solves
from derivations.tactics.matrices.gradients import quadratic_parts, rate_of
from derivations.tactics.presentation.tidy import tidy
from derivations.terms import LawOf, Norm, is_matrix, substitute, subterms
from derivations.terms.matrices import times
from derivations.theories.dependence import is_drawn, unknowns
from derivations.theories.derivatives import is_polynomial
from derivations.theories.normal_samples import scatter_of, summarised

_OF_NORMAL_THEORY = (laws.Normal, laws.MultivariateNormal, laws.ChiSquare, laws.Gamma, laws.Exponential)


class Ratio(NamedTuple):
    """A statistic with a t or an F law: `scale` times `bare`, which is made of the lemmas' variables."""

    rule: Any
    scale: sp.Expr
    bare: sp.Expr
    gradients: tuple[sp.Expr, ...]
    above: Derivation
    below: Derivation

    def show(self, chain: Chain, scale: sp.Expr) -> bool:
        return chain.apply(self.rule, scale, self.gradients, self.above, self.below)


def _is_of_normal_theory(term: LawOf, context: Context) -> bool:
    draws = [x for x in context.model.draws if x.names & context.model.mentions(term.body)]
    is_plain = not is_matrix(term.body) and is_drawn(term, context.model)
    return is_plain and all(isinstance(each.law, _OF_NORMAL_THEORY) for each in draws)


def _random_powers(term: LawOf, context: Context) -> dict[sp.Expr, sp.Expr]:
    """The random factors of the subject. Sums that are written as factors stay so, with their signs."""
    found: dict[sp.Expr, sp.Expr] = {}

    def visit(part: sp.Expr, power: sp.Expr) -> None:
        if not unknowns(part, term.given, context):
            return
        if part.is_Mul:
            for each in part.args:
                visit(each, power)
        elif isinstance(norm := part.args[0] if isinstance(part, sp.Abs) else part, Norm) and norm.order == 2:
            found[norm**2] = found.get(norm**2, 0) + power / 2
        elif part.is_Pow and part.exp.is_Rational:
            visit(part.base, power * part.exp)
        elif len(bases := _bases(part, term, context)) == 1 and bases[0][1] == 1 or not part.is_Add:
            found[part] = found.get(part, 0) + power
        else:
            for base, n in bases:
                found[base] = found.get(base, 0) + power * n

    visit(context.model.unfold(term.body), sp.S.One)
    return found


def _bases(part: sp.Expr, term: LawOf, context: Context) -> list[tuple[sp.Expr, Any]]:
    powers = ((base_expr(base), n) for base, n in context.form(part).factored()[1].items())
    return [(base, n) for base, n in powers if unknowns(base, term.given, context)]


def ratio_in(chain: Chain, term: LawOf, context: Context) -> Ratio | None:
    """The multiple of the subject that has a t or an F law, if there is one."""
    if not _is_of_normal_theory(term, context):
        return None
    inside = context.inside(term, 0)
    powers = sorted(_random_powers(term, inside).items(), key=lambda each: -each[1])
    if [n for _, n in powers] not in ([1, -sp.S.Half], [1, -1], [2, -1]):
        return None
    (U, up), (V, down) = powers
    below = solved(chain, LawOf(V, term.given), context)
    if below is None or (gamma := rules.as_gamma(below.result)) is None:
        return None
    if (above := solved(chain, LawOf(U, term.given), context) or _noncentral(chain, U, term)) is None:
        return None
    U, top, mean_square = above.start.body, above.result, gamma[0] / gamma[1]
    if isinstance(top, laws.Normal) and up == -2 * down:
        scale = (mean_square / top.args[1]) ** -down
    elif up == -down and isinstance(top, laws.NoncentralChiSquare):
        scale = mean_square / top.args[0]
    elif up == -down and (own := rules.as_gamma(top)):
        scale = mean_square * own[1] / own[0]
    else:
        return None
    x, *others = unknowns(term.body, term.given, inside)
    is_shared = not others and isinstance(x, sp.MatrixSymbol)
    gradients = tuple(rate_of(each, x, inside) for each in (U, V) if is_shared)
    rule = rules.variance_ratio if down == -1 else rules.student_ratio
    return Ratio(rule, tidy(scale, context), U**up * V**down, gradients, above, below)


def _noncentral(chain: Chain, square: sp.Expr, term: LawOf) -> Derivation | None:
    """A noncentral law has no scale among its parameters, so the square is divided by its own."""
    found = _quadratic_form(chain, LawOf(square, term.given))
    return found and solved(chain, LawOf(square / found[2], term.given))


@solves(LawOf)
def as_ratio(chain: Chain) -> bool:
    term, context = chain.term, chain.context
    if (found := ratio_in(chain, term, context)) is None:
        return False
    inside = context.inside(term, 0).assuming(found.below.start.body > 0)
    return found.show(chain, tidy((inside.form(term.body) / inside.form(found.bare)).expr, context))


@solves(LawOf)
def as_sum_of_squares(chain: Chain) -> bool:
    """A combination of the scatters of several samples, and of drawn χ² variables."""
    term, context = chain.term, chain.context
    if not _is_of_normal_theory(term, context):
        return False
    (body,), letters = summarised(sp.Tuple(term.body), term.given, inside := context.inside(term, 0))
    parts = {scatter: scatter_of(sample) for sample, (_, scatter) in letters.items()}
    parts |= {each: each for each in unknowns(body, term.given, inside) if each.is_Symbol}
    draws = (context.model.draw_of(each) for each in parts)
    is_of_squares = letters or all(each and isinstance(each.law, laws.ChiSquare) for each in draws)
    if len(parts) < 2 or not is_of_squares or not body.is_polynomial(*parts):
        return False
    weights = [tidy(body.coeff(each) or sp.diff(body, each), context) for each in parts]
    if any(each.has(*parts) or each == 0 for each in weights):
        return False
    lemmas = [solved(chain, LawOf(each, term.given)) for each in parts.values()]
    return all(lemmas) and chain.apply(rules.gamma_combination, weights, *lemmas)


def _quadratic_form(chain: Chain, term: LawOf) -> tuple[Any, Any, Any, Derivation] | None:
    """The A, the centre and the c of c (x - centre)ᵀ A (x - centre), and the law of x."""
    inside = chain.context.inside(term, 0)
    x, *others = unknowns(term.body, term.given, inside) or [None]
    body = inside.model.unfold(term.body)
    if others or not isinstance(x, sp.MatrixSymbol) or is_matrix(body) or not is_polynomial(body, x, inside):
        return None
    law = solved(chain, LawOf(x, term.given))
    if law is None or not isinstance(law.result, laws.MultivariateNormal):
        return None
    A = tidy(times(sp.S.Half, quadratic_parts(body, x, inside)[1]), inside)
    once, twice = (inside.form(sp.Trace(sp.MatMul(*[A, law.result.args[1]] * n))) for n in (1, 2))
    if not once:
        return None
    c, zero = tidy((twice / once).expr, inside), sp.ZeroMatrix(*x.shape)
    differences = (each for each in subterms(body) if isinstance(each, sp.MatAdd) and x in each.args)
    centres = [zero, law.result.args[0], *(-substitute(each, {x: zero}) for each in differences)]
    fitting = (each for each in centres if inside.equal(substitute(body, {x: each}), sp.S.Zero))
    centre = next(fitting, None)
    return None if centre is None else (tidy(times(1 / c, A), inside), centre, c, law)


@solves(LawOf)
def as_quadratic_form(chain: Chain) -> bool:
    found = _quadratic_form(chain, chain.term) if _is_of_normal_theory(chain.term, chain.context) else None
    return found is not None and chain.apply(rules.shifted_quadratic_form, *found)
