"""The classical series. Each rule finds a constant multiple of its general term, counted from a `start`.

Where the general term holds 1/j!, the terms before the start are zero, so the sum may begin earlier.
"""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.guard import require_defined
from derivations.kernel.rule import need, rule
from derivations.terms import Domain, SumOver, Whole, compared, is_matrix, ordered


def _multiple(term: SumOver, general: sp.Expr, context: Context, start: sp.Expr, *fixed: sp.Expr) -> sp.Expr:
    k, inside = term.variable, context.inside(term, 0)
    need(not is_matrix(term) and not context.depends(sp.Tuple(start, *fixed), k))
    need(not context.depends(c := (inside.form(term.body) / inside.form(general)).expr, k))
    context.require(Whole(start), ordered(term.lower, start))
    require_defined(c, context)
    return c


def _reaches(term: SumOver, start: sp.Expr, count: sp.Expr, context: Context) -> None:
    context.require(Whole(count))
    if term.upper is not sp.oo:
        context.require(ordered(start + count, term.upper))


@rule("the exponential series", r"\sum_{j=0}^\infty \frac{x^j}{j!} = e^x", theorem="the exponential series")
def exponential_series(term: SumOver, context: Context, start: sp.Expr, x: sp.Expr) -> sp.Expr:
    need(term.upper is sp.oo)
    j = term.variable - start
    return _multiple(term, x**j / sp.factorial(j), context, start, x) * sp.exp(x)


@rule(
    "every other term of the exponential series",
    r"\sum_{j=0}^\infty \frac{x^{2j}}{(2j)!} = \cosh x,"
    r" \quad \sum_{j=0}^\infty \frac{x^{2j+1}}{(2j+1)!} = \sinh x",
    theorem="the exponential series",
)
def hyperbolic_series(
    term: SumOver, context: Context, start: sp.Expr, x: sp.Expr, odd: sp.Integer
) -> sp.Expr:
    need(term.upper is sp.oo and odd in (0, 1))
    j = 2 * (term.variable - start) + odd
    return _multiple(term, x**j / sp.factorial(j), context, start, x) * (sp.sinh if odd else sp.cosh)(x)


@rule(
    "the binomial theorem",
    r"\sum_{j=0}^n \binom{n}{j} x^j y^{n-j} = (x + y)^n",
    theorem="the binomial theorem",
)
def binomial_theorem(
    term: SumOver, context: Context, start: sp.Expr, n: sp.Expr, x: sp.Expr, y: sp.Expr
) -> sp.Expr:
    j = term.variable - start
    c = _multiple(term, sp.binomial(n, j) * x**j * y ** (n - j), context, start, n, x, y)
    _reaches(term, start, n, context)
    context.require(compared(n, ">=", 0))
    return c * (x + y) ** n


@rule(
    "the binomial series",
    r"|x| < 1 \implies \sum_{j=0}^\infty \frac{\Gamma(r + j)}{\Gamma(r)\, j!} x^j = (1 - x)^{-r}",
    theorem="the binomial series",
)
def binomial_series(term: SumOver, context: Context, start: sp.Expr, r: sp.Expr, x: sp.Expr) -> sp.Expr:
    """A pole of Γ(r + j) could cancel the zero of 1/j!, so the sum must not begin at one."""
    need(term.upper is sp.oo)
    j = term.variable - start
    c = _multiple(term, sp.gamma(r + j) / sp.gamma(r) / sp.factorial(j) * x**j, context, start, r, x)
    context.require(compared(r + term.lower - start, ">", 0), *Domain(-1, 1).conditions(x))
    return c * (1 - x) ** -r


@rule(
    "the logarithmic series",
    r"-1 \le x < 1 \implies \sum_{j=1}^\infty \frac{x^j}{j} = -\log(1 - x)",
    theorem="the logarithmic series",
)
def logarithmic_series(term: SumOver, context: Context, x: sp.Expr) -> sp.Expr:
    need(term.upper is sp.oo)
    j = term.variable - term.lower + 1
    c = _multiple(term, x**j / j, context, term.lower, x)
    context.require(*Domain(-1, 1, includes_lower=True).conditions(x))
    return -c * sp.log(1 - x)


@rule(
    "Vandermonde's identity",
    r"\sum_{j=0}^r \binom{m}{j} \binom{n}{r - j} = \binom{m + n}{r}",
    theorem="Vandermonde's identity",
)
def vandermonde(
    term: SumOver, context: Context, start: sp.Expr, m: sp.Expr, n: sp.Expr, r: sp.Expr
) -> sp.Expr:
    j = term.variable - start
    c = _multiple(term, sp.binomial(m, j) * sp.binomial(n, r - j), context, start, m, n, r)
    _reaches(term, start, r, context)
    if any(context.sign(each.args[0]) != {1} for each in c.atoms(sp.gamma)):
        context.require(compared(r, ">=", 0))  # below that each term is c times zero, and c may have a pole
    return c * sp.binomial(m + n, r)
