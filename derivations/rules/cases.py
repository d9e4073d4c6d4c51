"""Rules that tell cases apart."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.derivation import Derivation
from derivations.kernel.guard import require_defined, require_existence
from derivations.kernel.lemmas import rewritten
from derivations.kernel.rule import need, rule
from derivations.terms import Expect, Probability, SumOver, Whole, indicator, instance, integers, zero_unless
from derivations.theories.dependence import is_discrete


@rule("in each case", r"a = \begin{cases} a & \text{if } C \\ a & \text{otherwise} \end{cases}", cites=True)
def by_cases(term: sp.Expr, context: Context, condition: sp.Rel, yes: Derivation, no: Derivation) -> sp.Expr:
    sides = ((yes, condition), (no, condition.negated))
    values = [rewritten(lemma, term, context.assuming(fact)) for lemma, fact in sides]
    require_defined(condition, context)
    require_existence(condition, context)  # inside each case it is a fact, and would vouch for its own limits
    first, second = (each.args if isinstance(each, sp.Piecewise) else [(each, True)] for each in values)
    if len(first) > len(second):
        first, second, condition = second, first, condition.negated
    return sp.Piecewise(*((value, sp.And(condition, test)) for value, test in first), *second)


@rule(
    "condition on the event",
    r"\mathbb{E}[X \mid A] = \frac{\mathbb{E}[X\,\mathbf{1}_A]}{P(A)}",
    defines=True,
    keeps_defined=True,
)
def condition_on_event(term: Expect, context: Context, event: sp.Basic) -> sp.Expr:
    """The term has a value only if the event can happen. An equation of continuous variables cannot."""
    need(event in term.given and not isinstance(event, sp.Expr))
    sides = (side for test in event.atoms(sp.Eq) for side in test.args if context.model.is_random(side))
    need(all(is_discrete(side, context) for side in sides))
    rest = [each for each in term.given if each != event]
    return Expect(term.body * indicator(event), rest) / Probability(event, rest)


@rule("only one term is not zero", r"\sum_k f(k)\,\mathbf{1}\{k = j\} = f(j)")
def single_term(term: SumOver, context: Context, point: sp.Expr) -> sp.Expr:
    need(not context.depends(point, term.variable))
    need(not context.inside(term, 0).assuming(sp.Ne(term.variable, point, evaluate=False)).form(term.body))
    context.require(Whole(point))
    return zero_unless(instance(term, point), integers(term.lower, term.upper).conditions(point))
