"""What is known at one place in a term, and the questions that rules ask of it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

import sympy as sp
from sympy.core.relational import Relational
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.algebra.extensions import extensions
from derivations.algebra.forms import Base, Form, Indicator, NoForm, from_base
from derivations.algebra.normal import to_form, to_normal
from derivations.algebra.scope import concealed, facts_inside, instances
from derivations.algebra.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, Signs, SignSet
from derivations.terms import (
    Binder,
    Call,
    Column,
    Conditional,
    Deriv,
    Domain,
    Entry,
    Every,
    Model,
    Order,
    OverIndex,
    PositiveDefinite,
    PositiveSemidefinite,
    Ranged,
    SumOver,
    Variable,
    Whole,
    evaluated,
    fresh,
    is_infinite,
    is_matrix,
    substitute,
    subterms,
    symbol,
)

_ALLOWED = {sp.Gt: POSITIVE, sp.Ge: NONNEGATIVE, sp.Lt: NEGATIVE, sp.Le: NONPOSITIVE, sp.Ne: NONZERO}


class Unmet(Exception):
    """A side condition does not follow from what is known."""

    def __init__(self, fact: sp.Basic, context: Context) -> None:
        super().__init__(fact)
        self.fact, self.context = fact, context


class Context:
    """A model and the facts in scope. It never changes; the caches inside it only grow."""

    def __init__(self, model: Model, facts: tuple[sp.Basic, ...], parent: Context | None = None) -> None:
        self.model = model
        self.facts = facts
        self.parent = parent
        self.depth: int = parent.depth + 1 if parent else 0
        # A search meters its work by this, in units of about 0.15 ms. It can only stop, by raising.
        self.spend: Callable[[int], Any] = parent.spend if parent else lambda work: None
        self._log: list[list[sp.Basic]] = parent._log if parent else []
        self._deferred: list[list[tuple[sp.Basic, Context]]] = parent._deferred if parent else []
        self.presumed: dict[sp.Basic, None] = parent.presumed if parent else {}  # for a theorem to list
        self.cited: dict[str, None] = parent.cited if parent else {}  # likewise
        self.shared: dict[Any, Any] = parent.shared if parent else {}  # results that rest on the model alone
        self.followed: dict[int, Any] = {}  # the lemmas that have been checked here
        self._children: dict[tuple[sp.Basic, ...], Context] = {}
        self._inside: dict[tuple[sp.Basic, int], Context] = {}
        self._forms: dict[sp.Basic, Form] = {}
        self._whole: set[Form] = set()
        self._solved: dict[sp.Basic, Form] = {}
        self._noticed: set[sp.Basic] = set()
        self._signs: Signs | None = None
        self._matrices: Any = None
        self._noticing: list[sp.Basic] = parent._noticing if parent else []

    @classmethod
    def of(cls, model: Model) -> Context:
        return cls(model, _flat(*model.facts, *model.implied_facts))

    def assuming(self, *facts: sp.Basic) -> Context:
        return self.with_facts(self.facts + _flat(*facts))

    def granting(self, *facts: sp.Basic) -> Context:
        """Like `assuming`, but facts that already follow are left out, which keeps the context quick."""
        return self.assuming(*(fact for fact in facts if not self.holds(fact)))

    def with_facts(self, facts: tuple[sp.Basic, ...]) -> Context:
        facts = tuple(dict.fromkeys(facts))
        if facts == self.facts:
            return self
        if self.parent and not set(self.facts) <= set(facts):
            return self.parent.with_facts(facts)
        if facts not in self._children:
            self._children[facts] = Context(self.model, facts, self)
        return self._children[facts]

    def inside(self, term: sp.Basic, position: int) -> Context:
        """The context of one of a term's children."""
        if not isinstance(term, Binder | Conditional | Deriv):
            return self
        if (term, position) not in self._inside:
            kept, added = facts_inside(term, position, self)
            self._inside[term, position] = self.with_facts(kept + _flat(*added))
        return self._inside[term, position]

    # Questions

    def form(self, term: sp.Basic) -> Form:
        """The normal form of a scalar. Raises `NoForm`."""
        self.signs  # noqa: B018  (reads the facts first)
        if term not in self._forms:
            self._forms[term] = form = to_form(term, self)
            self.spend(len(form.terms) * (1 + 3 * len(form.below)))
            return form
        return self._forms[term]

    def normal(self, term: sp.Basic) -> Any:
        return to_normal(term, self)

    def equal(self, left: Any, right: Any) -> bool:
        """Whether two terms of any kind are shown equal wherever both are defined."""
        if left == right:
            return True
        try:
            if is_matrix(left) or is_matrix(right):
                return extensions.matrix_equal(left, right, self)
            if isinstance(left, sp.Expr) and isinstance(right, sp.Expr):
                if not self.form(left) - self.form(right):
                    return True
                return self._has_matrix(sp.Tuple(left, right)) and extensions.matrix_equal(left, right, self)
        except NoForm:
            return False
        if type(left) is type(right) and 0 < len(left.args) == len(right.args):
            return all(map(self.equal, left.args, right.args))
        return False

    def _has_matrix(self, term: sp.Basic) -> bool:
        if (key := ("has a matrix", term)) not in self.shared:
            self.shared[key] = any(map(is_matrix, subterms(self.model.unfold(term))))
        return self.shared[key]

    def same_domain(self, first: Domain, second: Domain) -> bool:
        """Whether two domains are of one kind and have the same ends, included or not."""
        mine, theirs = (sp.Tuple(each.lower, each.upper, each.total or 0) for each in (first, second))
        return (first.integer, first.rank) == (second.integer, second.rank) and self.equal(mine, theirs)

    def sign(self, term: sp.Basic) -> SignSet:
        return self.signs.of(term)

    def is_whole(self, form: Form) -> bool:
        return form in self._whole or (
            not form.below
            and all(
                isinstance(c, int)
                and all(isinstance(n, int) and n > 0 and self._is_whole(b) for b, n in monomial)
                for monomial, c in form.terms.items()
            )
        )

    def _is_whole(self, base: Base) -> bool:
        if isinstance(base, SumOver):
            return self.inside(base, 0).holds(Whole(base.body))
        return isinstance(base, Indicator | sp.floor | sp.ceiling) or from_base(base) in self._whole

    def holds(self, fact: Any) -> bool:
        if fact is sp.true or fact in self.facts:
            return True
        if isinstance(fact, sp.And | sp.Or):
            return (all if isinstance(fact, sp.And) else any)(map(self.holds, fact.args))
        if isinstance(fact, Every):
            names = {index: self.fresh(index, fact) for index in fact.indices}
            here, subject = self.assuming(*map(Whole, names.values())), substitute(fact.subject, names)
            if subject.has(Column):  # its components exist only in its range
                for entry in (each for each in subject.atoms(MatrixElement) if each.i + 1 in names.values()):
                    here = here.inside(Column(entry, entry.i + 1, 1, entry.parent.rows), 0)
            return here.holds(subject)
        if isinstance(fact, PositiveDefinite | PositiveSemidefinite):
            return extensions.is_definite(fact.subject, isinstance(fact, PositiveDefinite), self)
        if isinstance(fact, sp.Eq):
            return self.equal(*fact.args)
        if isinstance(fact, Order) and (fact.gts is sp.oo or fact.lts is -sp.oo):  # a total may be infinite
            other = self.model.unfold(fact.lts if fact.gts is sp.oo else fact.gts)
            totals = (each for each in subterms(other) if isinstance(each, Binder | Conditional))
            return all(isinstance(each, OverIndex) for each in totals) and not other.has(sp.oo, -sp.oo)
        if type(fact) in _ALLOWED and not any(map(is_matrix, fact.args)):
            return self.sign(fact.lhs - fact.rhs) <= _ALLOWED[type(fact)]
        with suppress(NoForm):
            return isinstance(fact, Whole) and self.is_whole(self.form(fact.subject))
        return False

    def require(self, *facts: sp.Basic) -> None:
        """A rule's side conditions. Raises `Unmet` at the first that cannot be shown."""
        for fact in facts:
            if not self.holds(fact):
                raise Unmet(fact, self)
            if self._log and fact is not sp.true and fact.free_symbols and fact not in self._log[-1]:
                self._log[-1].append(fact)

    def cite(self, theorem: str) -> None:
        """Name a classical theorem that a decision procedure has used, where no rule would name it."""
        self.cited[theorem] = None

    @contextmanager
    def recording(self) -> Iterator[list[sp.Basic]]:
        """Collects what is required meanwhile, here or in any context inside this one."""
        self._log.append([])
        try:
            yield self._log[-1]
        finally:
            self._log.pop()

    def defer(self, *facts: sp.Basic) -> None:
        """Facts about having a value, which the kernel checks once the rule has fitted."""
        self._deferred[-1].extend((fact, self) for fact in facts)

    @contextmanager
    def deferring(self) -> Iterator[list[tuple[sp.Basic, Context]]]:
        self._deferred.append([])
        try:
            yield self._deferred[-1]
        finally:
            self._deferred.pop()

    def depends(self, term: sp.Basic, *variables: sp.Basic) -> bool:
        """Whether `term` varies with any of the variables, even through a name or a law's parameter."""
        names = {each.family if isinstance(each, Entry) else each for each in variables}
        if (key := ("varies with", term)) not in self.shared:
            self.shared[key] = self.model.unfold(term).free_symbols | concealed(term, self.model)
        return not names.isdisjoint(self.shared[key])

    def has_fixed_range(self, binder: Ranged, *variables: sp.Basic) -> bool:
        """Whether the ends of a range are finite and do not move with the variables."""
        return not any(is_infinite(end) or self.depends(end, *variables) for end in binder.outer)

    def conceals(self, term: sp.Basic) -> bool:
        """Whether a binder's or a derivative's body varies with its variable out of sight."""
        if not isinstance(term, Binder | Deriv):
            return False
        variable = term.variable
        names = {variable.family} if isinstance(variable, Entry) else variable.free_symbols
        if (key := ("hides", term.body)) not in self.shared:
            self.shared[key] = concealed(term.body, self.model)
        return not names.isdisjoint(self.shared[key])

    @cached_property
    def variables(self) -> frozenset[sp.Basic]:
        model = self.model
        terms = [*self.facts, *model.arbitrary]
        running = {index for draw in model.draws for index, _, _ in draw.ranges}
        named = [(each.value.free_symbols - each.name.free_symbols) for each in model.definitions]
        named += [{each.name} for each in model.definitions if each.name.is_symbol]
        drawn = (part.free_symbols - running for draw in model.draws for part in (draw.whole, draw.law))
        return frozenset().union(*(term.free_symbols for term in terms), *drawn, *named)

    def is_new(self, variable: sp.Basic, *terms: sp.Basic) -> bool:
        """Whether this is a variable of which the model, the facts and the terms say nothing."""
        is_used = variable in self.variables or any(term.has(variable) for term in terms)
        return isinstance(variable, Variable) and not is_used

    def fresh(self, like: str | sp.Basic, *avoid: sp.Basic, spare: str = "") -> Any:
        """A variable that is new to the model, the facts and `avoid`."""
        return fresh(symbol(like) if isinstance(like, str) else like, *self.variables, *avoid, spare=spare)

    # Reading the facts

    @property
    def signs(self) -> Signs:
        if self._signs is None:
            self._signs, unread = Signs(self), list(self.facts)
            if (parent := self.parent) and set(parent.facts) <= set(self.facts):
                self._signs.inherit(parent.signs)
                self._whole, self._solved = set(parent._whole), dict(parent._solved)
                unread = [fact for fact in unread if fact not in parent.facts]
            # A plain fact can settle the normal form of an involved one, so it goes first.
            for fact in sorted(unread, key=_reading_order):
                self._absorb(fact)
                self.forget()
                self._matrices = None
        return self._signs

    def forget(self) -> None:
        """Drop what was worked out before all the facts had been read."""
        self._forms.clear()
        self._children.clear()
        self._inside.clear()

    @property
    def matrices(self) -> Any:
        self.signs  # noqa: B018  (reads the facts first)
        self._matrices = self._matrices or extensions.matrix_algebra(self)
        return self._matrices

    def atom(self, term: sp.Basic) -> Form:
        """The form of a term that has no simpler one, after the facts about it."""
        if (
            len(self._noticing) < 2 and term not in self._noticed
        ):  # an instance of a fact has atoms of its own
            self._noticed.add(term)
            self._noticing.append(term)
            try:
                for entry in subterms(term):
                    if isinstance(entry, Entry | MatrixElement | Call):
                        for fact in instances(entry, term, self.facts):
                            self._absorb(fact)
            finally:
                self._noticing.pop()
        return self._solved.get(term, from_base(term))

    def _absorb(self, fact: Any) -> None:
        self.spend(5)
        with suppress(NoForm):
            if isinstance(fact, Whole):
                self._whole.add(self.form(fact.subject))
            elif self._has_matrix(fact) and (plainer := extensions.scalar_facts(fact, self)) is not None:
                for each in plainer:
                    self._absorb(each)
            elif isinstance(fact, Relational) and not any(map(is_matrix, fact.args)):
                gap = self.form(fact.lhs) - self.form(fact.rhs)
                if isinstance(fact, sp.Eq):
                    self._solve(gap)
                else:
                    self.signs.add(gap, _ALLOWED[type(fact)])

    def _solve(self, gap: Form) -> None:
        """Use an equation to remove one atom from every later form, a sum if it has one."""
        linear = {
            base: each for each in gap.terms for base, n in each if n == 1 and isinstance(base, sp.Basic)
        }
        for atom in sorted(
            linear, key=lambda each: (len(list(subterms(each))), each.sort_key()), reverse=True
        ):
            slope = Form({linear[atom] - {(atom, 1)}: gap.terms[linear[atom]]})
            if atom.is_number or 0 in self.signs.of_form(slope):
                continue
            value = from_base(atom) - Form(gap.terms) / slope
            if not value.expr.has(atom):
                if self.is_whole(from_base(atom)):
                    self._whole.add(value)
                known = self.signs.of_base(atom)
                self._solved[atom] = value
                self._forms.clear()
                self._solved |= {old: self.form(new.expr) for old, new in list(self._solved.items())}
                if value.number is None:
                    self.signs.add(value, known)
                return


def _reading_order(fact: sp.Basic) -> tuple[bool, bool, int]:
    size = len(list(subterms(fact)))
    return not isinstance(fact, Whole), not isinstance(fact, sp.Eq), size


def _flat(*facts: Any) -> tuple[sp.Basic, ...]:
    """Facts with conjunctions split, and with the plainer facts that some of them imply."""
    found: list[sp.Basic] = []
    for fact in facts:
        if isinstance(fact, sp.And):
            found += _flat(*fact.args)
        elif isinstance(fact, Every):
            found += [Every(each, *fact.indices) for each in _flat(fact.subject)]
            found += _flat(fact.subject) if fact.has(Call) else ()
        elif isinstance(fact, sp.Lt | sp.Le | sp.Gt | sp.Ge) and not any(map(is_matrix, fact.args)):
            found += [fact, *_consequences(evaluated(fact.lts), evaluated(fact.gts), "=" in fact.rel_op)]
        elif isinstance(fact, sp.Ne) and isinstance(fact.lhs, sp.Abs) and fact.rhs == 0:
            found.append(sp.Ne(fact.lhs.args[0], 0, evaluate=False))
        elif isinstance(fact, PositiveDefinite) and isinstance(fact.subject, sp.Inverse):
            found += _flat(PositiveDefinite(fact.subject.arg))
        elif fact is not sp.true:
            found.append(fact)
    return tuple(dict.fromkeys(found))


def _consequences(small: sp.Expr, large: sp.Expr, weak: bool) -> list[sp.Basic]:
    below = sp.Le if weak else sp.Lt
    if small.is_Pow and small.exp == 2 and large.is_number:
        small, large = sp.Abs(small.base, evaluate=False), sp.sqrt(abs(large))
    if isinstance(small, sp.Abs):
        return [below(sense * small.args[0], large, evaluate=False) for sense in (1, -1)]
    if small.has(sp.log) or large.has(sp.log):
        return [below(sp.exp(small - large), 1, evaluate=False)]
    return []
