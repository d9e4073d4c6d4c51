"""Moments in an exponential family, from its normalising constant."""

import sympy as sp

from derivations.algebra import Context
from derivations.algebra.forms import ONE, ZERO, Form
from derivations.algebra.sums import separated
from derivations.kernel.rule import need, rule
from derivations.laws.written import Improper, Written
from derivations.terms import Deriv, ExpectUnder, compared
from derivations.theories.derivatives import derivative, is_smooth


def score_of(term: ExpectUnder, theta: sp.Symbol, context: Context) -> list[tuple[Form, Form]]:
    """The derivative of the log density, as constants times functions of the variable."""
    inside = context.inside(term, 0)
    density = context.model.unfold(term.law.density(term.variable))
    return separated(inside.form(derivative(density, theta, inside)) / inside.form(density), term.variable)


@rule(
    "differentiate the total mass under the integral sign",
    r"p(x) = h(x)\, e^{\eta T(x) - A(\eta)} \implies \mathbb{E}[T] = A'(\eta),"
    r"\ \operatorname{Var}(T) = A''(\eta)",
    theorem="the smoothness of an exponential family inside its parameter space",
    cites=True,
)
def natural_moments(term: ExpectUnder, context: Context, theta: sp.Symbol) -> sp.Expr:
    """The body is at most a quadratic in T, where the score is a T + b.

    The formula must be a density for all values of the parameter near this one.
    """
    law, x = term.law, term.variable
    need(isinstance(law, Written) and not isinstance(law, Improper) and not term.is_Matrix and theta != x)
    need(not context.depends(sp.Tuple(*law.args[1:]), theta) and context.model.meaning(theta) is None)
    about = (each for each in context.facts if context.depends(each, theta))
    need(set(about) <= set(context.inside(Deriv(law.density(x), theta), 0).facts))
    need(is_smooth(law.density(x), theta, context.inside(term, 0)))
    parts = {each: c for c, each in score_of(term, theta, context)}
    b = parts.pop(ONE, ZERO).expr
    need(len(parts) == 1)
    ((T, slope),) = parts.items()
    need(not context.depends(T.expr, theta))
    context.require(compared(a := slope.expr, "!=", 0))
    mean = -b / a
    variance = -(derivative(a, theta, context) * mean + derivative(b, theta, context)) / a**2
    moments = {ONE: sp.S.One, T: mean, T * T: variance + mean**2}
    body = separated(context.inside(term, 0).form(term.body), x)
    need(all(each in moments for _, each in body))
    return context.normal(sp.Add(*(c.expr * moments[each] for c, each in body)))
