"""From a normal form back to something a person would write. Nothing here is trusted."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from itertools import combinations
from typing import Any

import sympy as sp

from derivations.algebra import Context, Form, NoForm
from derivations.algebra.forms import (
    ONE,
    Base,
    Exponent,
    Logarithm,
    Radical,
    add,
    as_form,
    base_expr,
    from_powers,
    total,
)
from derivations.algebra.signs import ANY
from derivations.algebra.sums import separated
from derivations.tactics.presentation.squares import completed_squares
from derivations.terms import (
    Binder,
    Entry,
    ProductOver,
    SumOver,
    Whole,
    children,
    instance,
    is_matrix,
    with_children,
)

MOST_REGROUPED = 16  # terms in a sum
MOST_ORIENTED = 4  # terms in a sum whose sign is looked up, to write it the positive way round
MOST_SPELLINGS = 120  # after which no sum is regrouped
Powers = dict[Base, Exponent]


@lru_cache(maxsize=8192)
def cost(term: sp.Basic) -> float:
    """About how much ink a term takes."""
    if term.is_Rational:
        return (term != 1) + (term.q != 1) * 0.7 - (term == -1) * 0.6
    if isinstance(term, Entry):
        return 1.2
    if term.is_Pow and term.exp.is_Rational:
        return cost(term.base) + (0.3 if term.exp == -1 else 0.7)
    parts = children(term)
    own = 0 if term.is_Mul else 3 if term.is_Pow else 0.4 * len(parts) if term.is_Add else 1
    return own + sum(map(cost, parts))


class Pretty:
    """Spells forms in one context. `indices` names the index of a sum by its upper limit."""

    def __init__(self, context: Context, indices: dict[sp.Basic, sp.Symbol]) -> None:
        self.context, self.indices = context, indices
        self._inner = {context: self}
        self._atoms: dict[sp.Basic, sp.Expr] = {}
        self._spelled: dict[tuple[Form, int], sp.Expr] = {}

    def term(self, term: Any) -> Any:
        if isinstance(term, sp.Expr) and not is_matrix(term):
            try:
                return self.form(self.context.form(term))
            except NoForm:
                return term
        return self.parts(term)

    def parts(self, term: Any) -> Any:
        term = self.renamed(term)
        parts = [self.inside(term, at).term(part) for at, part in enumerate(children(term))]
        if isinstance(term, Binder):
            parts[1] = term.variable
        return with_children(term, parts) if parts else term

    def renamed(self, term: Any) -> Any:
        """A binder with a readable name in place of the one that the normal form gave its variable."""
        if isinstance(term, Binder) and term.variable.is_Symbol and term.variable.name.startswith("_"):
            index = self._index(term)
            return term.func(instance(term, index), index, *term.outer)
        return term

    def inside(self, term: sp.Basic, position: int) -> Pretty:
        context = self.context.inside(term, position)
        if context not in self._inner:
            self._inner[context] = Pretty(context, self.indices)
        return self._inner[context]

    def _index(self, binder: Any) -> sp.Symbol:
        usual = self.indices.get(binder.args[-1], "i" if hasattr(binder, "lower") else "u")
        return self.context.fresh(usual, *binder.free_symbols, spare="j k l")

    def form(self, form: Form, depth: int = 2) -> sp.Expr:
        if form.number is not None:
            return form.expr
        if (form, depth) not in self._spelled:
            self.context.spend(1)
            options = [self._factored(form, depth)]
            powers = form.factored()[1] if len(form.terms) > 1 else {}
            if powers and all(isinstance(n, int) and not isinstance(x, sp.gamma) for x, n in powers.items()):
                options += self._as_sums(form, depth)
            elif sp.E in powers:
                options += self._multiplied_in(form, powers, depth)
            self._spelled[form, depth] = min(options, key=cost)
        return self._spelled[form, depth]

    def _multiplied_in(self, form: Form, powers: Powers, depth: int) -> list[sp.Expr]:
        """(1 - eˣ) e⁻ˣ as e⁻ˣ - 1."""
        sums = [x for x, n in powers.items() if isinstance(x, Form) and n == 1 and x.expr.has(sp.exp)]
        if len(sums) != 1 or len(sums[0].terms) > MOST_REGROUPED:
            return []
        inner = sums[0] * from_powers({sp.E: powers[sp.E]})
        options = [
            self._factored(form / (inner * sign), depth) * min(self._as_sums(inner * sign, depth), key=cost)
            for sign in (1, -1)
        ]
        return options + (
            self._as_sums(form, depth)
            if all(isinstance(n, int) for x, n in powers.items() if x is not sp.E)
            else []
        )

    def _as_sums(self, form: Form, depth: int) -> list[sp.Expr]:
        options = [sp.Add(*(self._factored(each, 0) for each in form.summands()))]
        if depth and len(form.terms) <= MOST_REGROUPED:
            options += completed_squares(form, self.context, lambda part: self.form(part, depth - 1))
            is_afforded = len(self._spelled) < MOST_SPELLINGS
            plain = {base for each in form.terms for base, n in each if _is_plain(base, n)}
            keys = [lambda base, n: not _is_plain(base, n)]
            keys += [
                lambda base, n, x=x: base == x
                for x in sorted(plain, key=sp.default_sort_key)[: 6 * is_afforded]
            ]
            options += filter(None, (self._grouped(form, key, depth - (key is not keys[0])) for key in keys))
        return options

    def _grouped(self, form: Form, is_key: Any, depth: int) -> sp.Expr | None:
        groups: dict[Any, list[Form]] = {}
        for each in sorted(form.terms, key=lambda monomial: Form({monomial: 1}).expr.sort_key()):
            key = frozenset(part for part in each if is_key(*part))
            groups.setdefault(key, []).append(Form({each - key: form.terms[each]}, form.below))
        if len(groups) < 2:
            return None
        logs, terms = [], []
        for key, parts in groups.items():
            if len(key) == 1 and isinstance((part := next(iter(key)))[0], Logarithm) and part[1] == 1:
                logs.append((total(parts), self._base(part[0].of, 0)))
            else:
                terms.append(self.form(total(parts), depth) * self._factored(Form({key: 1}), 0))
        return sp.Add(*terms, *self._merged_logs(logs, depth))

    def _merged_logs(self, logs: list[tuple[Form, sp.Expr]], depth: int) -> list[sp.Expr]:
        """Logarithms with the same weight become one."""
        merged = []
        while logs:
            weight = min(
                (each for each, _ in logs), key=lambda each: (each.expr.could_extract_minus_sign(), 0)
            )
            alike = [(w, arg) for w, arg in logs if (w / weight).number in (1, -1)]
            logs = [each for each in logs if each not in alike]
            inner = sp.Mul(*(arg ** (w / weight).number for w, arg in alike))
            merged.append(self.form(weight, depth) * sp.log(inner, evaluate=False))
        return merged

    def _factored(self, form: Form, depth: int) -> sp.Expr:
        scale, found = form.factored()
        powers: Powers = {}
        for base, n in found.items():
            if isinstance(base, Form) and isinstance(n, int) and self._is_backwards(base, found):
                base, scale = -base, scale * (-1) ** abs(n)
            powers[base] = add(powers.get(base, 0), n)
        factors = self._gammas(powers)
        self._conjugates(powers)
        for base, n in list(powers.items()):
            if (
                isinstance(base, int)
                and base > 1
                and isinstance(n, Form)
                and isinstance(scale, int)
                and scale % base == 0
            ):
                powers[base], scale = add(n, 1), scale // base
        shared: dict[Exponent, list[sp.Expr]] = {}
        for base, n in powers.items():
            if base is sp.E:
                factors.append(self._exponential(as_form(n), depth))
            elif isinstance(n, Form) or (abs(n) == Fraction(1, 2) and not base_expr(base).is_number):
                shared.setdefault(as_form(n), []).append(self._base(base, depth))
            elif n:
                factors.append(self._base(base, depth) ** as_form(n).expr)
        for n in list(shared):
            if n in shared and -n in shared and not n.expr.could_extract_minus_sign():
                shared[n] += [1 / base for base in shared.pop(-n)]
        factors += [sp.Mul(*bases) ** self.form(n, depth) for n, bases in shared.items()]
        return sp.Mul(as_form(scale).expr, *factors)

    def _is_backwards(self, base: Form, powers: Powers) -> bool:
        signs = self.context.signs.of_base(base) if len(base.terms) <= MOST_ORIENTED else ANY
        return -base in powers or 1 not in signs or (-1 in signs and base.expr.could_extract_minus_sign())

    def _conjugates(self, powers: Powers) -> None:
        """(1 - x)(1 + x) becomes 1 - x²."""
        for a, b in combinations([base for base in powers if isinstance(base, Form)], 2):
            if a in powers and b in powers and powers[a] == powers[b] and len((both := a * b).terms) == 2:
                powers[both] = add(powers.get(both, 0), powers.pop(a))
                del powers[b]

    def _gammas(self, powers: Powers) -> list[sp.Expr]:
        """Take linear factors into the Gamma functions, and spell whole ones as factorials."""
        found: list[tuple[Form, int]] = []
        for base in sorted((each for each in powers if isinstance(each, sp.gamma)), key=sp.default_sort_key):
            if not isinstance(n := powers[base], int):
                continue
            del powers[base]
            z, side = self.context.form(base.args[0]), 1 if n > 0 else -1
            for _ in range(abs(n)):
                at = z
                while self._takes(powers, at - 1, -side):
                    at -= 1
                while at.offset >= z.offset and self._takes(powers, at, side):
                    at += 1
                found.append((at, side))
        whole = [(z - 1, side) for z, side in found if z.offset >= 1 and self.context.holds(Whole(z.expr))]
        factors = [sp.gamma(self.form(z)) ** side for z, side in found if (z - 1, side) not in whole]
        for top in [each for each in whole if each[1] == 1]:
            pairs = combinations([each for each in whole if each[1] == -1], 2)
            if pair := next((pair for pair in pairs if pair[0][0] + pair[1][0] == top[0]), None):
                factors.append(sp.binomial(self.form(top[0]), min((self.form(k) for k, _ in pair), key=cost)))
                for each in (top, *pair):
                    whole.remove(each)
        return factors + [sp.factorial(self.form(k)) ** side for k, side in whole]

    def _takes(self, powers: Powers, factor: Form, side: int) -> bool:
        """Take one power of a linear factor out of `powers`, if it is there."""
        scale, parts = factor.factored()
        if len(parts) != 1 or set(parts.values()) != {1}:
            return False
        (base,) = parts
        if isinstance(base, Form) and base not in powers:
            base, scale = -base, -scale
        if not isinstance(n := powers.get(base, 0), int) or n * side < 1:
            return False
        powers[base] = n - side
        if scale != 1:
            powers[as_form(scale)] = powers.get(as_form(scale), 0) - side
        return True

    def _exponential(self, exponent: Form, depth: int) -> sp.Expr:
        """The exponential of a sum of logarithms is a product."""
        logs: dict[tuple[sp.Basic, ...], list[tuple[sp.Expr, Any]]] = {}
        rest = exponent
        for each in exponent.summands():
            for base, n in next(iter(each.terms)):
                if isinstance(base, SumOver) and n == 1 and base.body.has(sp.log) and not each.below:
                    logs.setdefault(base.outer, []).append(((each / self.context.form(base)).expr, base))
                    rest -= each
                    break
        factors = [sp.exp(self.form(rest, depth))]
        for outer, parts in logs.items():
            index = self._index(
                SumOver(sp.Add(*(c * each for c, each in parts)), parts[0][1].variable, *outer)
            )
            body = sp.exp(sp.Add(*(c * instance(each, index) for c, each in parts)), evaluate=False)
            spelled = self.inside(ProductOver(body, index, *outer), 0).term(body)
            kinds: dict[tuple[bool, int], list[sp.Expr]] = {}
            for factor in sp.Mul.make_args(spelled):
                side = -1 if factor.is_Pow and factor.exp.is_negative else 1
                kinds.setdefault((factor.has(sp.gamma, sp.factorial), side), []).append(factor**side)
            factors += [
                ProductOver(sp.Mul(*each), index, *outer) ** side for (_, side), each in kinds.items()
            ]
        return sp.Mul(*factors)

    def _base(self, base: Base, depth: int) -> sp.Expr:
        if isinstance(base, Logarithm):
            return sp.log(self._base(base.of, depth))
        if isinstance(base, Form):
            return min(self._as_sums(base, depth), key=cost) if len(base.terms) > 1 else self.form(base, 0)
        if isinstance(base, Radical):
            return base.expr.func(self.term(base.expr.args[0]))
        if (expr := base_expr(base)) not in self._atoms:
            self._atoms[expr] = expr if isinstance(expr, sp.Piecewise) else self.parts(expr)
        return self._atoms[expr]


def _is_plain(base: Base, power: Exponent) -> bool:
    return isinstance(base, sp.Symbol | Entry) and isinstance(power, int)


def varying_part(form: Form, context: Context, *variables: sp.Basic) -> Form:
    """`form` without the factors that do not depend on the variables."""
    result = ONE
    for base, n in form.factored()[1].items():
        if isinstance(base, Form) and 1 not in context.signs.of_base(base) and isinstance(n, int):
            base = -base
        if context.depends(base_expr(base), *variables):
            result *= from_powers({base: n})
        else:
            moving = total(c * each for c, each in separated(as_form(n), *variables) if each != ONE)
            result *= from_powers({base: moving.exponent})
    return result
