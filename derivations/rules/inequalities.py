"""Putting inequalities together. A rule that holds in both directions is a table by relation."""

import sympy as sp

from derivations.algebra import Context
from derivations.kernel.derivation import Derivation
from derivations.kernel.lemmas import conclusion, rewritten
from derivations.kernel.rule import need, rules
from derivations.kernel.totals import Nest
from derivations.terms import (
    SENSES,
    Formula,
    MaxOver,
    MinOver,
    SumOver,
    compared,
    instance,
    integers,
    is_matrix,
)

_WEAK = (">=", "<=")


def _shown(lemma: Derivation, context: Context) -> sp.Basic:
    """The inequality that a lemma shows."""
    need(lemma.relation in SENSES)
    return compared(lemma.start, lemma.relation, conclusion(lemma, lemma.start, context, lemma.relation))


@rules(SENSES, "", r"a - b - c\,(u - v) @ 0,\ c \ge 0,\ u @ v \implies a @ b")
def from_bounds(
    relation: str, term: sp.Expr, context: Context, other: sp.Expr, weights: sp.Tuple, *lemmas: Derivation
) -> sp.Expr:
    """The gap is a sum of multiples of the lemmas' gaps, and a rest. A lemma of weight 0 is a given."""
    need(not is_matrix(term) and not is_matrix(other))
    rest, known, needed = SENSES[relation] * (term - other), context, ">" + relation[1:]
    for weight, lemma in zip(weights, lemmas, strict=True):
        fact = _shown(lemma, context)
        need(context.holds(compared(weight, ">=", 0)))
        rest -= weight * SENSES[lemma.relation] * (lemma.start - lemma.result)
        known = known if weight else known.assuming(fact)
        if lemma.relation not in _WEAK and context.sign(weight) == {1}:
            needed = ">="
    need(known.holds(compared(rest, needed, 0)))
    return other


@rules(_WEAK, "term by term", r"f @ g \implies \sum_k f(k) @ \sum_k g(k)")
def termwise_bound(relation: str, term: sp.Expr, context: Context, lemma: Derivation) -> sp.Expr:
    total = Nest(term, context)
    return total.of(rewritten(lemma, total.body, total.inside, relation))


@rules((*_WEAK, "="), "in each case", r"a @ b \text{ if } C, \text{ and also if not}")
def by_cases(
    relation: str, term: sp.Expr, context: Context, other: sp.Expr, conditions: sp.Tuple, *lemmas: Derivation
) -> sp.Expr:
    def holds(here: Context, rest: tuple[sp.Basic, ...]) -> bool:
        if not rest:
            return here.holds(compared(term, relation, other))
        cases = (case for case in (rest[0], sp.Not(rest[0])) if not here.holds(sp.Not(case)))
        return all(holds(here.assuming(case), rest[1:]) for case in cases)

    need(not is_matrix(term))
    need(holds(context.assuming(*(_shown(lemma, context) for lemma in lemmas)), conditions.args))
    return other


@rules(
    (">=", ">"), "a rising function keeps the order", r"g(a) - g(b) @ 0,\ g \text{ rising} \implies a - b @ 0"
)
def by_rising(
    relation: str, term: sp.Expr, context: Context, g: Formula, larger: sp.Expr, lemma: Derivation
) -> sp.Expr:
    """The function is a square, an exponential or a logarithm, and the term is `larger` less something."""
    t, smaller = g.variable, larger - term
    domains = {t**2: [(larger, ">=")], sp.exp(t): [], sp.log(t): [(larger, ">"), (smaller, ">")]}
    need(g.body in domains and context.equal(lemma.start, instance(g, larger) - instance(g, smaller)))
    context.require(*(compared(side, sign, 0) for side, sign in domains[g.body]))
    need(lemma.relation == relation and conclusion(lemma, lemma.start, context, relation) == 0)
    return sp.S.Zero


@rules(_WEAK, "keep one term", r"x_k @ 0 \implies \sum_k x_k @ x_j")
def one_term(relation: str, term: SumOver | MaxOver | MinOver, context: Context, j: sp.Expr) -> sp.Expr:
    """Of a sum whose terms all have one sign, or of a largest or smallest value."""
    need(not is_matrix(term) and not isinstance(term, MinOver if relation == ">=" else MaxOver))
    if isinstance(term, SumOver):
        context.inside(term, 0).require(compared(term.body, relation, 0))
    context.require(*integers(*term.outer).conditions(j))
    return instance(term, j)


@rules(_WEAK, "it holds for each of them", r"x_k @ c \text{ for all } k \implies x_j @ c")
def every_term(relation: str, term: MaxOver | MinOver, context: Context, lemma: Derivation) -> sp.Expr:
    bound = rewritten(lemma, term.body, context.inside(term, 0), relation)
    need(not context.depends(bound, term.variable))
    return bound
