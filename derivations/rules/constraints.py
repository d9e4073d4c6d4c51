"""Extrema under an equation, and over a vector whose components do not interact."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.derivation import Derivation
from derivations.kernel.guard import require_defined_at, require_no_narrower
from derivations.kernel.lemmas import rewritten
from derivations.kernel.rule import need, rule
from derivations.laws import Law
from derivations.terms import (
    ArgOptimum,
    Column,
    DensityOf,
    ProductOver,
    SumOver,
    component,
    instance,
    is_matrix,
    substitute,
)


def constrained(term: ArgOptimum) -> tuple[sp.Expr, list[sp.Basic]]:
    """The objective, and the facts without which a point does not compete.

    They are written as its only case, or a likelihood needs them to be defined and not zero. As in every
    optimum, the search is over the inside of a range.
    """
    body, facts = term.body, []
    if isinstance(body, sp.Piecewise) and len(body.args) == 1:
        return body.args[0].expr, list(sp.And.make_args(body.args[0].cond))
    for factor in sp.Mul.make_args(body.args[0] if isinstance(body, sp.log) else body):
        density = factor.body if isinstance(factor, ProductOver) else factor
        if not (isinstance(density, DensityOf) and isinstance(law := density.law, Law) and term.sense > 0):
            return body, []
        domains = [*zip(law.parameters.values(), law.args, strict=True), (law.support, density.point)]
        own = (fact for domain, value in domains for fact in domain.interior.conditions(value))
        running = getattr(factor, "bound", ())
        facts += [fact for fact in own if fact.has(*term.bound) and fact.free_symbols.isdisjoint(running)]
    return body, facts


@rule(
    "a Lagrange multiplier",
    r"r = \arg\max_x \big(f(x) - \lambda g(x)\big),\ g(r) = 0 \implies r = \arg\max_{g(x) = 0} f(x)",
)
def lagrange(term: ArgOptimum, context: Context, objective: Derivation, best: Derivation) -> sp.Basic:
    """`objective` works out f or its logarithm. `best` searches freely, in what agrees with that."""
    (f, facts), free = constrained(term), best.start
    need(isinstance(free, term.head) and free.args[1:] == term.args[1:])
    feasible = context.inside(term, 0).assuming(*facts)
    if objective.start != f:
        need(feasible.sign(f) <= ({0, 1} if term.sense > 0 else {1}))
        f = sp.log(f, evaluate=False)
    need(feasible.equal(rewritten(objective, f, feasible), free.body))
    require_no_narrower(free.body, f, feasible)
    place = rewritten(best, free, context)
    values = dict(zip(term.bound, place if len(term.bound) > 1 else [place], strict=True))
    context.require(*(substitute(fact, values, evaluate=False) for fact in facts))
    require_defined_at(f, values, context)
    return place


@rule("one component at a time", r"\arg\max_x \sum_k f_k(x_k) = \big(\arg\max_u f_k(u)\big)_k")
def componentwise(term: ArgOptimum, context: Context, k: sp.Symbol, best: Derivation) -> sp.Expr:
    x, single, inside = term.variable, best.start, context.inside(term, 0)
    need(
        is_matrix(x)
        and x.cols == 1
        and term.outer == (-sp.oo, sp.oo)
        and context.is_new(k, *term.free_symbols)
    )
    need(isinstance(single, term.head) and single.outer == term.outer and not context.depends(single, x))
    total = SumOver(instance(single, component(x, k)), k, 1, x.rows)
    need(not inside.depends(inside.form(term.body - total).expr, x))
    require_no_narrower(total, term.body, inside)
    require_no_narrower(term.body, total, inside)
    return Column(rewritten(best, single, context.inside(total, 0)), k, 1, x.rows)
