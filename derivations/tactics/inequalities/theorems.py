"""Instances of the classical inequalities that may bear on a gap. Each comes as a checked lemma."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, product
from typing import Any

import sympy as sp

from derivations.algebra import Context, Form, NoForm
from derivations.algebra.signs import NONNEGATIVE
from derivations.kernel.algebraic import comparison, simplify
from derivations.rules import Derivation, Rule
from derivations.rules.inequalities import one_term
from derivations.rules.theorems.inequalities import (
    cauchy_schwarz,
    jensen,
    markov_bound,
    pinsker,
    taylor,
    towards_limit,
    union_bound,
)
from derivations.rules.theorems.information import most_entropy, never_negative
from derivations.rules.theorems.matrices import inner_product_bound
from derivations.tactics.calculus.equations import roots_of
from derivations.tactics.chain import Chain
from derivations.tactics.engine import open_parts, solved, work_out
from derivations.tactics.inequalities.totals import Frame, Totals, logarithms, outermost
from derivations.terms import (
    SENSES,
    Covariance,
    Divergence,
    Each,
    Entropy,
    Entry,
    Every,
    Expect,
    Formula,
    MaxOver,
    MinOver,
    MutualInformation,
    NormalCdf,
    Operator,
    Order,
    Probability,
    SumOver,
    Variance,
    is_matrix,
    substitute,
    subterms,
)
from derivations.terms.matrices import as_matrix, times, transposed
from derivations.theories.dependence import is_drawn
from derivations.theories.derivatives import derivative

HIGHEST_ORDER = 4  # of a Taylor polynomial
MOST_VARIABLES = 4  # in an inequality between entropies
Lemmas = Iterator[Derivation]


class Theorems:
    """The lemmas for one inequality. Where there is a choice, they point the same way as it does."""

    def __init__(self, chain: Chain, other: sp.Expr, relation: str, limit: int) -> None:
        self.limit = limit  # on the rules that the search has tried
        self.chain, self.context, self.relation = chain, chain.context, relation
        self.sense, self.weak = SENSES[relation], relation[0] + "="
        self.written = self.context.model.unfold(sp.Tuple(chain.term, other))
        self.facts = [each.subject if isinstance(each, Every) else each for each in self.context.facts]
        self.totals = Totals(self.context, self.written)
        self.t = self.context.fresh("t", self.written, spare="s u")

    def about(self, gap: Form) -> Lemmas:
        of_totals = (
            self._shannon,
            self._unions,
            self._markov,
            self._log_sums,
            self._covariances,
            self._cauchy_schwarz,
            self._jensen,
            self._spreads,
        )
        for source in (*of_totals, self._single_terms, self._inner_products, self._tangents, self._taylor):
            with suppress(NoForm):
                yield from source(gap)

    def lemma(self, start: sp.Expr, rule: Rule, *witness: Any) -> Lemmas:
        side = self.chain.lemma(start)
        if side.search.attempts <= self.limit and side.apply(rule, *witness, assume=False) and side.steps:
            if open_parts(side.term, self.context):
                work_out(side)
            yield side.derivation()

    def _bodies(self, gap: Form) -> dict[Frame, list[sp.Expr]]:
        return self.totals.bodies(self.written, gap.expr, *self.facts)

    def weights(self, frame: Frame) -> list[sp.Expr]:
        """Bodies that may be a law's masses: 1, and those whose totals the givens speak of."""
        given = [] if frame.is_mean else self.totals.bodies(*self.facts).get(frame, [])
        return [*given, sp.S.One]

    def _ends(self, x: sp.Expr, context: Context, *nearest: sp.Expr, weak: bool = False) -> list[sp.Expr]:
        """The tightest of some round bounds on x."""
        below = sp.Le if weak else sp.Lt

        def bounds(side: int) -> Iterator[sp.Expr]:
            yield from (a for a in nearest if context.holds(sp.Le(side * x, side * a, evaluate=False)))
            ends = map(sp.S, (0, 1) if side > 0 else (0, -1))
            yield from (a for a in ends if context.holds(below(side * x, side * a, evaluate=False)))
            yield side * sp.oo

        return [next(bounds(side)) for side in (-1, 1)]

    # Totals

    def _log_sums(self, gap: Form) -> Lemmas:
        """Jensen's inequality for the logarithm, which gives Gibbs' and the bounds on an entropy."""
        for frame, body in self.totals.gathered(gap).items():
            inside = frame.inside(self.context)
            for weight, u in logarithms(inside.form(body), lambda log: frame.variables(log, inside)):  # noqa: B023
                if not (signs := inside.signs.of_form(weight)) >= {-1, 1}:
                    w, x = (weight, 1 / u) if signs <= NONNEGATIVE else (-weight, u)
                    start = frame.of(w.expr * sp.log(x**-self.sense))
                    f = Formula(-self.sense * sp.log(self.t), self.t)
                    yield from self.lemma(start, jensen[self.weak], f, x, w.expr, (0, sp.oo))
                    for p in self.weights(frame) if gap.expr.has(sp.Abs) else ():
                        yield from self.lemma(frame.of(p * sp.log(1 / x)), pinsker, p, p * x)

    def _jensen(self, gap: Form) -> Lemmas:
        """Read one body as a weight times a function of what another averages."""
        for frame, bodies in self._bodies(gap).items():
            inside, present = (
                frame.inside(self.context),
                self.totals.bodies(self.written, gap.expr).get(frame, []),
            )
            factors = [
                x for body in bodies for x in sp.Mul.make_args(body) if x in bodies and not frame.is_mean
            ]
            for body, weight in product(present, dict.fromkeys([*self.weights(frame), *factors])):
                variables = frame.variables(value := body / weight, inside)
                if len(variables) != 1 or not _is_scalar(variables[0]):
                    continue
                others = (each / weight for each in bodies if not (each.has(sp.Add) or value.has(sp.Add)))
                for x in dict.fromkeys(
                    [*variables, *(each for each in others if frame.variables(each, inside) == variables)]
                ):
                    for curve in self._as_function(value, x, variables[0], inside):
                        ends = self._ends(x, inside, weak=True)
                        for rule in jensen.values():
                            yield from self.lemma(
                                frame.of(body), rule, Formula(curve, self.t), x, weight, ends
                            )
                if isinstance(value, sp.log) and weight == 1:  # the geometric mean is the exponential of this
                    start, f = frame.of(value.args[0]), Formula(sp.exp(self.t), self.t)
                    yield from self.lemma(start, jensen[">="], f, value, weight, (-sp.oo, sp.oo))

    def _as_function(self, value: sp.Expr, x: sp.Expr, variable: sp.Expr, context: Context) -> list[sp.Expr]:
        t, v = self.t, context.fresh("v", value, x, self.t)
        roots = [t] if x == variable else roots_of(substitute(x, {variable: v}) - t, v, context)[:1]
        curves = (_outside_totals(value, variable, root) for root in roots)
        return [curve for curve in curves if (curve / t).has(t)]

    def _cauchy_schwarz(self, gap: Form) -> Lemmas:
        for frame, bodies in self._bodies(gap).items():
            inside = frame.inside(self.context)
            forms = {inside.form(body): body for body in reversed([*bodies, sp.S.One])}
            plain = (each for each in forms if not forms[each].has(sp.Piecewise))
            signed = [each for each in plain if inside.sign(forms[each]) <= NONNEGATIVE]
            squares = {each**2: body for each, body in forms.items() if len(each.terms) < 12}
            for first, second in combinations(signed, 2):
                if (middle := squares.get(first * second)) is not None:
                    yield from self.lemma(frame.of(middle) ** 2, cauchy_schwarz, forms[first], forms[second])

    def _covariances(self, gap: Form) -> Lemmas:
        """Cauchy–Schwarz about the means, for two variables whose product has its mean in the gap."""
        for mean in dict.fromkeys(outermost(gap.expr)):
            if isinstance(mean, Expect) and mean.body.is_Mul and len(pair := mean.body.args) == 2:
                first, second = (x - Expect(x, mean.given) for x in pair)
                side = self.chain.lemma(Covariance(*pair, mean.given) ** 2)
                side.apply(simplify, Expect(first * second, mean.given) ** 2)
                if side.apply(cauchy_schwarz, first**2, second**2, assume=False):
                    side.apply(simplify, sp.Mul(*(Variance(x, mean.given) for x in pair)))
                    yield side.derivation()

    def _spreads(self, gap: Form) -> Lemmas:
        """Never negative: variances, squares, and the product of a variable's distances from its bounds."""
        spreads = [each for each in outermost(self.written) if isinstance(each, Variance)]
        means = (each for each in subterms(gap.expr) if isinstance(each, Expect) and each.given)
        spreads += [Expect(Variance(each.body, each.given)) for each in means]
        for frame, body in self.totals.gathered(gap).items():
            variables = frame.variables(body, self.context) if frame.is_mean else []
            for x in filter(_is_scalar, variables):
                spreads += [frame.of((x - lower) * (upper - x)) for lower, upper in self._bounds(x)]
                rest = _outside_totals(body, x, self.t)  # complete the square in x
                if rest.is_polynomial(self.t) and (square := sp.Poly(rest, self.t)).degree() == 2:
                    spreads.append(Variance(x + square.nth(1) / (2 * square.nth(2)), frame.layers[0].given))
        for frame, bodies in self.totals.bodies(self.written).items():
            roots = [each.base for each in bodies if each.is_Pow and each.exp == 2]
            spreads += [frame.of((a - b) ** 2) for a, b in combinations(roots, 2)]
        for start in dict.fromkeys(spreads):
            yield from self.lemma(start, comparison[">="], 0)

    def _bounds(self, x: sp.Basic) -> Iterator[tuple[sp.Expr, sp.Expr]]:
        facts = [each for each in self.context.facts if isinstance(each, Order)]
        lowers = (each.lts for each in facts if each.gts == x)
        return product(lowers, (each.gts for each in facts if each.lts == x))

    def _single_terms(self, gap: Form) -> Lemmas:
        """One term is at most a sum of positive ones, and lies between the smallest and the largest."""
        entries = [each for each in outermost(gap.expr) if isinstance(each, Entry)]
        wholes = outermost(sp.Tuple(*self.written, gap.expr, *self.facts))
        for whole, entry in product(dict.fromkeys(wholes), dict.fromkeys(entries)):
            if isinstance(whole, SumOver | MaxOver | MinOver) and whole.has(entry.family):
                rule = one_term["<=" if isinstance(whole, MinOver) else ">="]
                for j in (each for each in entry.indices if each not in whole.free_symbols):
                    yield from self.lemma(whole, rule, j)

    def _inner_products(self, gap: Form) -> Lemmas:
        for each in dict.fromkeys(subterms(gap.expr)):
            if isinstance(each, sp.Trace) and isinstance(each.arg, sp.MatMul):
                for at in range(1, len(factors := each.arg.args)):
                    x, y = map(as_matrix, (transposed(times(*factors[:at])), times(*factors[at:])))
                    yield from self.lemma(each**2, inner_product_bound["<="], x, y, sp.Identity(y.rows))

    def _unions(self, gap: Form) -> Lemmas:
        for chance in outermost(self.written):
            if isinstance(chance, Probability):
                yield from self.lemma(chance, union_bound)

    def _markov(self, gap: Form) -> Lemmas:
        """Markov's inequality through a power, a shifted square, or a function whose mean is in the gap."""
        for chance in outermost(self.written):
            if isinstance(chance, Probability) and isinstance(chance.body, Order):
                for test in (chance.body, chance.body.negated):
                    yield from self._tail(Probability(test, chance.given), gap)

    def _tail(self, chance: Any, gap: Form) -> Lemmas:
        t, test, frame = self.t, chance.body, Frame((Expect(0, chance.given),))
        inside = self.context.inside(chance, 0)
        side = 1 if frame.variables(test.gts, inside) else -1
        x, a = (test.gts, test.lts) if side > 0 else (-test.lts, -test.gts)
        if isinstance(-x, sp.Abs):
            return
        bodies = self._bodies(gap).get(frame, [])
        curves = [t, t**2, *(_outside_totals(body, side * x, side * t) for body in bodies)]
        if isinstance(x, sp.Abs):
            curves += [_outside_totals(body, x.args[0], t) for body in bodies]
        elif not is_drawn(chance, self.context.model):
            centre = Expect(x, chance.given)
            curves.append((t - centre + Variance(x, chance.given) / (a - centre)) ** 2)
        elif gap.expr.has(sp.exp) and all(
            moments := [solved(self.chain, kind(x, chance.given)) for kind in (Expect, Variance)]
        ):
            mean, variance = (each.result for each in moments if each)
            curves.append(sp.exp((a - mean) / variance * t))  # Chernoff's best rate, if the law is normal
        for curve in dict.fromkeys(curves):
            if curve.has(t) and not curve.has(sp.Piecewise) and not frame.variables(curve, inside):
                yield from self.lemma(chance, markov_bound, Formula(curve, t), x, a)

    def _shannon(self, gap: Form) -> Lemmas:
        """No divergence or mutual information is negative, and few values allow little entropy."""
        parts = list(dict.fromkeys(outermost(sp.Tuple(*self.written, gap.expr))))
        for each in parts:
            if isinstance(each, Divergence | MutualInformation | Entropy):
                yield from self.lemma(each, never_negative)
        entropies = [each for each in outermost(gap.expr) if isinstance(each, Entropy)]
        variables = sorted(
            {x for each in entropies for x in each.body if isinstance(x, sp.Expr)}, key=sp.default_sort_key
        )
        for x in variables:
            for ends in self._bounds(x):
                yield from self.lemma(Entropy(x), most_entropy, *ends)
        for roles in product(range(4), repeat=len(variables)) if len(variables) <= MOST_VARIABLES else ():
            first, second, given = (
                [x for x, role in zip(variables, roles, strict=True) if role == at] for at in range(3)
            )
            if first and (not second or roles.index(0) < roles.index(1)):
                start = MutualInformation(first, second, given) if second else Entropy(first, given)
                yield from self.lemma(start, never_negative)

    # Functions of one quantity

    def _tangents(self, gap: Form) -> Lemmas:
        """log u ≤ u - 1 and exp u ≥ 1 + u, for the logarithms and exponentials in the gap."""
        t, context = self.t, self.context
        for _, u in logarithms(gap, lambda log: log.free_symbols):
            for x in (u, 1 / u, sp.sqrt(u), sp.sqrt(1 / u)):
                start, f = sp.log(x, evaluate=False), Formula(sp.log(t), t)
                yield from self.lemma(start, taylor["<" + self.relation[1:]], f, x, 1, 2, (0, sp.oo))
        for power in (each for each in subterms(gap.expr) if isinstance(each, sp.exp) and each.free_symbols):
            if power.free_symbols <= gap.expr.free_symbols and not context.model.is_random(power):
                f, ends = Formula(sp.exp(t), t), (-sp.oo, sp.oo)
                yield from self.lemma(power, taylor[">" + self.relation[1:]], f, power.args[0], 0, 2, ends)

    def _taylor(self, gap: Form) -> Lemmas:
        """Expand the whole gap in one variable, about a point at which the two sides meet."""
        context, t, whole = self.context, self.t, gap.expr
        if (
            whole.is_rational_function()
            and not gap.below
            and all(isinstance(n, int) and 0 < n < 3 for each in gap.terms for _, n in each)
        ):
            return
        if whole.has(sp.Piecewise, sp.MatrixExpr, sp.MatrixBase) or not all(
            isinstance(each, Entry) for each in outermost(whole)
        ):
            return
        written = self.sense * (self.written[0] - self.written[1])
        whole = written if not context.form(written) - gap else whole
        variables = sorted({*outermost(whole), *_free_outside(whole)}, key=sp.default_sort_key)
        for x in variables:
            f = Formula(_outside_totals(whole, x, t), t)
            if whole.has(NormalCdf):  # a tail meets its bounds only at infinity
                yield from self.lemma(whole, towards_limit[">" + self.relation[1:]], f, x)
            is_powered = any(each.exp.free_symbols for each in whole.atoms(sp.Pow))
            slope = derivative(f.body, t, context)
            turning = roots_of(slope, t, context) if len(variables) == 1 or is_powered else []
            for a in dict.fromkeys(
                [sp.S.Zero, sp.S.One, *turning, *(each for each in variables if each != x)]
            ):
                if self._vanishes(f.body, a):
                    ends = self._ends(x, context, a)
                    rule = taylor[">" + self.relation[1:]]
                    for order in self._orders(f.body, a):
                        yield from self.lemma(whole, rule, f, x, a, order, ends)

    def _orders(self, curve: sp.Expr, point: sp.Expr) -> Iterator[int]:
        """A tangent is always worth a try, and so is each order up to the first nonzero derivative."""
        yield 2
        for order in range(1, HIGHEST_ORDER + 1):
            yield from {order} - {2}
            if not self._vanishes(curve := derivative(curve, self.t, self.context), point):
                return

    def _vanishes(self, curve: sp.Expr, point: sp.Expr) -> bool:
        return self.context.equal(substitute(curve, {self.t: point}), sp.S.Zero)


def _is_scalar(variable: sp.Basic) -> bool:
    return not is_matrix(variable) and not isinstance(variable, Each)


def _free_outside(term: sp.Basic) -> set[sp.Basic]:
    return (
        set()
        if isinstance(term, Operator)
        else {term}
        if term.is_Symbol
        else set().union(*map(_free_outside, term.args))
    )


def _outside_totals(term: Any, old: sp.Basic, new: sp.Basic) -> Any:
    """`term` with `new` for `old`, except inside its means and sums."""
    kept = {each: sp.Dummy(real=True) for each in outermost(term) if not old.has(each)}
    hidden = substitute(substitute(term, kept), {old: new}) if kept else substitute(term, {old: new})
    return hidden.xreplace({dummy: each for each, dummy in kept.items()})
