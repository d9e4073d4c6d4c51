"""What a writer does to a formula in passing. Each change leaves its meaning as it was."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import sympy as sp
from sympy import Basic

from derivations import terms as t
from derivations.algebra import Context
from derivations.laws import Law, Written
from derivations.rules.transforms import quantile_of
from derivations.terms.matrices import factors_of, is_zero, plus, times
from derivations.theories.dependence import is_discrete
from derivations.typeset.operators import Between, Deviation, InverseCdf
from derivations.typeset.ordering import is_canonical, is_negative, size
from derivations.typeset.printer import latex

if TYPE_CHECKING:
    from derivations.rules import Derivation

_SMALL = 7  # the size of a bracket whose sign is looked up
_SPARE_INDICES, _SPARE_VALUES = "ijklmrs", "uvwzst"


class Polisher:
    def __init__(self, derivation: Derivation) -> None:
        model, hypotheses = derivation.model, derivation.hypotheses
        self.context = Context.of(model)
        self.usual: dict[Basic, list[Basic]] = {}  # the user's indices, by their upper limit
        # The index of a list y_1, ..., y_N in the question is the reader's choice, and not the user's.
        asked = (x for x in t.subterms(model.unfold(derivation.start)) if not isinstance(x, t.Each))
        for each in (*asked, *t.subterms(sp.Tuple(*(x.whole for x in model.draws)))):
            if isinstance(each, t.OverIndex) and not each.variable.name.startswith("_"):
                self.usual.setdefault(each.upper, []).append(each.variable)
        self.objectives: dict[Basic, Basic] = {}  # the name of each function that is optimised
        self.totals: set[Any] = set()  # a mean that has been written as a total stays one
        facts = (*model.facts, *model.implied_facts, *hypotheses)
        self.positive = {fact.lhs for fact in facts if isinstance(fact, sp.Gt | sp.Ge) and fact.rhs == 0}
        for fact in facts:
            bound = fact.subject if isinstance(fact, t.Every) else None
            if isinstance(bound, sp.Gt | sp.Ge) and bound.rhs == 0 and isinstance(bound.lhs, t.Entry):
                self.positive |= {bound.lhs.family} if bound.lhs.indices == fact.indices else set()

    def __call__(self, term: Basic, indices: frozenset[Basic] | None = None, is_summed: bool = False) -> Any:
        indices = frozenset(term.free_symbols) if indices is None else indices
        letter = term.args[0] if isinstance(term, sp.Abs) and size(term.args[0]) == 1 else None
        if letter is not None and self.positive & {letter, getattr(letter, "family", letter)}:
            return letter
        if isinstance(term, t.Optimum | t.Deriv) and term.body in self.objectives:
            term = term.func(self.objectives[term.body], *term.args[1:])
        if isinstance(term, t.OverIndex | t.IntegralOver | t.ExpectUnder | Between):
            term = _with_own_letter(self.with_usual_index(term, indices), indices)
            indices |= {term.variable} if isinstance(term, t.OverIndex) else set()
        parts = t.children(term)
        is_summed = is_summed or isinstance(term, t.IntegralOver | t.SumOver)
        changed = [self(part, indices, is_summed) for part in parts]
        changed = [
            new if t.is_matrix(new) == t.is_matrix(old) else old
            for old, new in zip(parts, changed, strict=True)
        ]
        whole = rebuilt(term, parts, changed)
        if isinstance(term, sp.Mul) and not t.is_matrix(term) and any(map(_is_deviation, changed)):
            whole = sp.Mul(*sp.Mul.make_args(sp.Mul(*changed)))  # once leaves 1/(a b) nested
        whole = whole if is_summed else _powers_merged(whole)
        whole = with_totals(self.the_positive_way(whole), self.context.model)
        if (
            isinstance(whole, t.Expect)
            and not self.context.model.is_random(whole.body)
            and self.context.model.draws
        ):
            return whole.body
        if isinstance(whole, t.Density) and self.is_chance(whole):
            return t.Probability(sp.Eq(*whole.variables, *whole.values, evaluate=False), whole.given)
        if isinstance(whole, t.ExpectUnder) and (_is_better_as_total(whole) or whole.args[1:] in self.totals):
            self.totals.add(whole.args[1:])
            return _as_total(whole)
        return unadded(changed) if term.is_Add and whole == 0 else _as_usually_written(whole)

    def the_positive_way(self, term: Any) -> Any:
        """With p - 1 as 1 - p in a product, where its sign is known."""
        if isinstance(term, sp.Abs) and term.args[0].is_Pow and abs(term.args[0].exp) == sp.S.Half:
            return term.args[0]
        if (
            term.is_Pow
            and term.exp.is_even
            and term.base.is_Add
            and len(term.base.args) == 2
            and not t.is_matrix(term)
        ):
            first, second = sorted(term.base.args, key=is_negative)
            is_random = self.context.model.is_random
            if is_negative(second) and size(first) == 1 and is_random(first) and not is_random(second):
                kept = Deviation(first, second) ** term.exp
                return term if latex(kept) == latex(term) else kept
        if not term.is_Mul or t.is_matrix(term) or not is_canonical(term):
            return term
        sign, factors = 1, []
        for base, power in (each.as_base_exp() for each in term.args):
            is_small = (
                base.is_Add and power.is_Integer and size(base) <= _SMALL and not t.contains(base, t.Operator)
            )
            is_turned = is_small and base.is_polynomial() and 1 not in self.context.sign(base)
            sign *= (-1) ** abs(int(power)) if is_turned else 1
            factors.append((-base if is_turned else base) ** power)
        if factors == list(term.args) or len(factors) == 2 and factors[0].is_Number and factors[1].is_Add:
            return term
        debts = [x for x in factors if x.is_Add and all(map(is_negative, x.args))]
        return sp.Mul(sign * (-1) ** len(debts), *(-x if x in debts else x for x in factors))

    def is_chance(self, density: Any) -> bool:
        """Whether it is the mass of a count at some value, which books write as P(X = k)."""
        if not density.single or t.is_matrix(x := density.single[0]) or isinstance(x, t.Each):
            return False
        return latex(x) != latex(density.single[1]) and is_discrete(x, self.context)

    def with_usual_index(self, binder: Any, indices: frozenset[Basic]) -> Any:
        usual = self.usual.get(binder.upper, []) if isinstance(binder, t.OverIndex) else []
        if not usual or binder.variable in usual or usual[0] in indices or binder.has(usual[0]):
            return binder
        return t.rename(binder, {binder.variable: usual[0]})


def with_totals(term: Any, model: t.Model) -> Any:
    """With the counts of a multinomial draw as their total, which the normal form writes the other way."""
    for draw in model.draws if term.is_Add else ():
        if (
            isinstance(draw.variable, sp.MatrixBase)
            and draw.law.support.integer
            and set(draw.variable) <= set(term.args)
        ):
            term += (draw.law.support.total or sum(draw.variable)) - sum(draw.variable)
    return term


def _with_own_letter(binder: Any, indices: frozenset[Basic]) -> Any:
    """Two variables may differ and yet print alike, as a datum x does and the x of an integral."""
    x = binder.variable
    if not isinstance(x, t.Variable):
        return binder
    densities = (each for each in t.subterms(binder.body) if isinstance(each, t.Density))
    subjects = {variable for each in densities for variable in each.variables}
    subjects |= {each.lhs for each in binder.body.atoms(sp.Eq) if each.rhs == x}  # p(k | θ) at θ's value
    limits = sp.Tuple(*binder.outer).free_symbols if isinstance(binder, t.Ranged) else set()
    others = (
        (binder.body.free_symbols - {x} - subjects)
        | limits
        | (indices if isinstance(binder, t.OverIndex) else set())
    )
    taken = {latex(each) for each in others if not isinstance(each, t.Family)}
    if latex(x) not in taken and not x.name.startswith("_"):
        return binder
    taken |= {latex(each) for each in (*binder.atoms(sp.Symbol, sp.MatrixSymbol), *indices)}
    letters = _SPARE_INDICES if isinstance(binder, t.OverIndex) else _SPARE_VALUES
    name = next(each for each in (*letters, *(f"{letters[0]}_{n}" for n in range(99))) if each not in taken)
    own = sp.MatrixSymbol(name, *x.shape) if t.is_matrix(x) else t.symbol(name)
    return binder.func(t.rename(binder.body, {x: own}), own, *binder.outer)


def _as_usually_written(term: Any) -> Any:
    if isinstance(term, t.Expect) and (events := _events(term.body)):
        return t.Probability(sp.And(*events), term.given)
    if isinstance(term, t.Expect) and term.body.is_number:
        return term.body
    if isinstance(term, sp.exp) and (factors := sp.Mul.make_args(term.exp))[1:]:
        debts = [each for each in factors if each.is_Add and all(map(is_negative, each.args))]
        if debts:
            return sp.exp(sp.Mul(-1, -debts[0], *(each for each in factors if each != debts[0])))
    if term.is_Pow and term.exp == -sp.S.Half and term.base.is_Pow and term.base.exp == -1:
        return sp.sqrt(term.base.base)  # as in a normal density that is given by its precision
    if isinstance(term, sp.Abs) and term.args[0].is_Number:
        return abs(term.args[0])
    if isinstance(term, t.At) and isinstance(density := term.body, t.Density):
        return t.Density(
            density.variables, density.values, (*density.given, sp.Eq(term.variable, term.value))
        )
    if isinstance(term, t.At) and not t.contains(term.body, t.Deriv, t.Conditional, t.Call):
        return t.instance(term, term.value) if term.body.has(t.DensityOf) else term
    if (found := quantile_of(term)) is not None and not found[1] and found[0].is_Symbol:
        return InverseCdf(found[0], found[2])
    if isinstance(term, sp.binomial) and term.args[0] == term.args[1]:
        return sp.S.One
    if isinstance(term, sp.MatMul) and any(isinstance(x, sp.Identity | sp.ZeroMatrix) for x in term.args[1:]):
        scalar, matrices = factors_of(term)
        return times(scalar, *([each for each in matrices if not each.is_Identity] or matrices[:1]))
    if isinstance(term, sp.MatAdd) and any(map(is_zero, term.args)):
        return plus(*([each for each in term.args if not is_zero(each)] or term.args[:1]))
    return term


def _is_deviation(factor: Any) -> bool:
    return bool(factor.is_Pow and isinstance(factor.base, Deviation))


def _powers_merged(term: Any) -> Any:
    """x xⁿ as one power. In an integrand the two are kept apart, since one of them is the density's."""
    if not term.is_Mul or t.is_matrix(term):
        return term
    powers = [each.as_base_exp() for each in term.args]
    letters = [base for base, _ in powers if base.is_Symbol]
    repeated = {x for x, power in powers if power.is_Number and letters.count(x) > 1}
    merged = (x ** sp.Add(*(power for base, power in powers if base == x)) for x in repeated)
    return (
        sp.Mul(*(x for x in term.args if x.as_base_exp()[0] not in repeated), *merged) if repeated else term
    )


def _events(body: Basic) -> list[Basic]:
    """The events whose indicators multiply to give `body`, if that is all it is."""
    factors = sp.Mul.make_args(body) if isinstance(body, sp.Expr) and not t.is_matrix(body) else ()
    cases = [each.args for each in factors if isinstance(each, sp.Piecewise)]
    events = [each[0].cond for each in cases if each[0].expr == 1 and each[1:] == ((0, True),)]
    return events if len(events) == len(factors) else []


def _is_better_as_total(mean: Any) -> bool:
    """A law with no name cannot stand under an E, and total probability is written as an integral."""
    if not isinstance(mean.law, Law) or t.is_matrix(mean) or mean.law.support.rank:
        return False
    return isinstance(mean.law, Written) or isinstance(mean.body, t.Density | t.DensityOf | t.Probability)


def _as_total(mean: Any) -> Basic:
    law, x = mean.law, mean.variable
    weight = law.density(x) if isinstance(law, Written) else t.DensityOf(law, x)
    total = t.SumOver if law.support.integer else t.IntegralOver
    return total(
        sp.Mul(mean.body, weight, evaluate=isinstance(law, Written)), x, law.support.lower, law.support.upper
    )


def unadded(terms: list[Basic]) -> Basic:
    return sp.Add(*sorted(terms, key=is_negative), evaluate=False)


def numbers_cancelled(term: Basic) -> Basic:
    """The chain rule leaves (2x - 2m)^2 / 4, which a writer reduces in passing."""
    parts = t.children(term)
    term = rebuilt(term, parts, list(map(numbers_cancelled, parts)))
    if not term.is_Mul or t.is_matrix(term):
        return term
    number, factors = term.as_coeff_mul()
    reduced = []
    for base, power in (each.as_base_exp() for each in factors):
        content, rest = base.primitive() if base.is_Add and power.is_Integer else (sp.S.One, base)
        number *= content**power
        reduced.append(rest**power)
    return sp.Mul(number, *reduced) if number.q < term.as_coeff_mul()[0].q else term


def put(term: Basic, old: Basic, new: Basic) -> Basic:
    """Replace a subterm even under the binders of its variables, as a step does."""
    parts = t.children(term)
    return new if term == old else rebuilt(term, parts, [put(part, old, new) for part in parts])


def rebuilt(term: Basic, parts: tuple[Basic, ...], changed: list[Basic]) -> Basic:
    return term if changed == list(parts) else t.with_children(term, changed)
