"""Moments in an exponential family, from its normalising constant."""

import sympy as sp

from derivations.algebra import Context
from derivations.algebra.forms import ONE, ZERO, Form
from derivations.algebra.sums import separated
from derivations.kernel.derivation import Derivation
from derivations.kernel.lemmas import conclusion
from derivations.kernel.rule import need, rule
from derivations.laws.written import Improper, Written
from derivations.terms import Call, Deriv, ExpectUnder, IntegralOver, SumOver, compared
from derivations.theories.derivatives import derivative, is_smooth


def score_of(term: ExpectUnder, theta: sp.Symbol, context: Context) -> list[tuple[Form, Form]]:
    """The derivative of the log density, as constants times functions of the variable."""
    inside = context.inside(term, 0)
    density = context.model.unfold(term.law.density(term.variable))
    return separated(inside.form(derivative(density, theta, inside)) / inside.form(density), term.variable)


def total_mass_of(term: ExpectUnder) -> sp.Expr:
    formula, lower, upper, is_whole = term.law.args
    return (SumOver if is_whole else IntegralOver)(*formula.args, lower, upper)


@rule(
    "differentiate the total mass under the integral sign",
    r"p(x) = h(x)\, e^{\eta T(x) - A(\eta)} \implies \mathbb{E}[T] = A'(\eta),"
    r"\ \operatorname{Var}(T) = A''(\eta)",
    theorem="the smoothness of an exponential family inside its parameter space",
    cites=True,
)
def natural_moments(term: ExpectUnder, context: Context, theta: sp.Symbol, *mass: Derivation) -> sp.Expr:
    """The body is at most a quadratic in T, where the score is a T + b.

    The formula must be a density for all values of the parameter near this one. An arbitrary function of
    the parameter alone, such as A(θ), is there to make it so. Otherwise a lemma works out the `mass`.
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
    if not any(each.has(theta) for each in b.atoms(Call)):
        need(not any(each.has(theta) for lemma in mass for each in lemma.hypotheses))
        need(context.equal(conclusion(need(mass)[0], total_mass_of(term), context), sp.S.One))
    ((T, slope),) = parts.items()
    need(not context.depends(T.expr, theta))
    context.require(compared(a := slope.expr, "!=", 0))
    mean = -b / a
    variance = -(derivative(a, theta, context) * mean + derivative(b, theta, context)) / a**2
    moments = {ONE: sp.S.One, T: mean, T * T: variance + mean**2}
    body = separated(context.inside(term, 0).form(term.body), x)
    need(all(each in moments for _, each in body))
    return context.normal(sp.Add(*(c.expr * moments[each] for c, each in body)))
