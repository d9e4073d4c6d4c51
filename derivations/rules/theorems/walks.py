"""First-step analysis."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.guard import require_defined
from derivations.kernel.rule import need, rule
from derivations.terms import Formula, Whole, compared, instance, integers
from derivations.terms.walks import Stopped


@rule(
    "it solves the first-step equations, whose solution is unique",
    r"p\,(h_{k+1} - h_k) + q\,(h_{k-1} - h_k) + c = 0",
    theorem="first-step analysis",
    method=True,
)
def first_step(term: Stopped, context: Context, value: Formula) -> sp.Expr:
    """`value` is the mean from each starting place."""
    k, lower, upper = value.variable, term.lower, term.upper
    need(context.is_new(k, term))
    context.require(Whole(lower), Whole(upper), *integers(lower, upper).conditions(term.start))
    context.require(compared(upper, ">", lower), compared(term.up, ">", 0), compared(term.down, ">", 0))
    context.require(compared(term.up + term.down, "<=", 1))
    require_defined(value.body, inside := context.assuming(*integers(lower, upper).conditions(k)))
    need(context.equal(instance(value, lower), term.lower_prize))
    need(context.equal(instance(value, upper), term.upper_prize))
    above, below = (instance(value, k + step) - value.body for step in (1, -1))
    need(inside.equal(term.up * above + term.down * below + term.wage, sp.S.Zero))
    return instance(value, term.start)
