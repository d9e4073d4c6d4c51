"""Which names with no law are random. In Var(aX + b) that is X, but neither a nor b."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations import terms as t
from lemmata.binding.declarations import Kind
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.givens.assumptions import unfolded
from lemmata.binding.notes import Choice, Convention, Guess
from lemmata.binding.scope import Scope
from lemmata.syntax import customs
from lemmata.syntax.naming import unmarked
from lemmata.syntax.tree import Sentence


def arbitrary(scope: Scope, terms: Sequence[Any]) -> tuple[Any, ...]:
    uses = _Uses(scope, terms)
    found = set(scope.random) | uses.said(Kind.RANDOM)
    found |= {
        name for operator, subject in uses.subjects if (name := uses.alone_in(operator, subject)) is not None
    }
    for _, subject in uses.subjects:
        found |= uses.random_by_custom(subject, found)
    found -= uses.said(Kind.CONSTANT)
    for name in sorted(uses.uncertain(found) - found, key=str):
        written = name.name
        if not scope.chooses(
            Choice(written, "a constant", "a random variable", f"{written} is constant, or that it is random")
        ):
            found.add(name)
    ordered = sorted(
        (each for each in found - uses.model.random if not _follows_from_draws(each, uses.model)), key=str
    )
    scope.notes += [Convention(f"{each} is an arbitrary random variable or event") for each in ordered]
    for each in ordered if uses.model.draws else ():
        if any(mark in each.name for mark in ("hat", "bar", "tilde")):
            scope.notes.append(Guess(f"{each} has neither a law nor a definition"))
    return tuple(ordered)


class _Uses:
    """Where the terms and the facts use each name: inside an operator of probability, or as a value."""

    def __init__(self, scope: Scope, terms: Sequence[Any]) -> None:
        self.scope, self.model, self.symbols = scope, (model := scope.model), scope.symbols
        terms = [unfolded(model, each) for each in (*terms, *model.facts)]
        operators = [
            x for term in terms for x in t.subterms(term) if isinstance(x, t.Conditional | t.Independent)
        ]
        self.subjects = [(operator, each) for operator in operators for each in _subjects(operator)]
        self.free = set().union(*(each.free_symbols for each in terms))
        self.outside = {name for term in terms for name in values_in(term)}
        self.bounded = {name for fact in model.facts for name in values_in(fact)}
        self.parameters = set().union(*(each.law.free_symbols for each in model.draws))
        self.fixed = model.random | {t.symbol(each) for each in self.symbols.sizes}

    def said(self, kind: Kind) -> set[Any]:
        """The names that a given calls random, or constant, in so many words."""
        entries = ((name, self.symbols.entries.get(_key(name))) for name in self.free | self.parameters)
        return {name for name, x in entries if x and x.kind is kind and isinstance(x.statement, Sentence)}

    def alone_in(self, operator: Any, subject: Any) -> Any:
        """The name that is the whole of an operator's argument, unless it is a constant by custom."""
        name = name_of(subject.lhs if isinstance(subject, sp.Eq) else subject)
        if name is None or name not in self.free or name in self.model.random:
            return None
        is_moment = isinstance(operator, t.Moment) and subject not in operator.given
        is_constant = _letter(name) in customs.CONSTANT or name in self.parameters and _letter(name).islower()
        if name in self.fixed:  # a size is random only if its own mean or variance is taken
            return name if is_moment and not is_constant else None
        is_pair = isinstance(operator, t.Covariance) and all(
            name_of(each) is not None and _letter(name_of(each)) in customs.CONSTANT
            for each in operator.args[:2]
        )
        return name if not is_moment or not is_constant or is_pair else None

    def open_names(self, subject: Any) -> set[Any]:
        return {
            x for x in subject.free_symbols & self.free if x not in self.fixed and not x.name.endswith("@")
        }

    def random_by_custom(self, subject: Any, found: set[Any]) -> set[Any]:
        names, has_law = self.open_names(subject), bool(subject.free_symbols & self.model.random)
        hidden = names - self.outside - self.parameters
        if has_law:
            hidden = {x for x in hidden if self.symbols.in_givens.isdisjoint((x.name, x.name + "[]"))}
        new = {each for each in hidden if _letter(each)[0] in customs.RANDOM and not _is_wide(each)}
        # Beside a random X, an x is one of its values.
        if not has_law and not any(each.name[0].isupper() for each in found | new):
            new |= {each for each in hidden if _letter(each) in customs.OBSERVED}
        new |= {each for each in names - self.parameters if self.scope.subscripts.get(each)}
        if has_law or names & (found | new):
            return new
        capitals = {each for each in names if a.is_capital(each.name) and not _is_wide(each)}
        likely = {x for x in names if _letter(x) in customs.OBSERVED | customs.LATENT or "hat" in x.name}
        return capitals & hidden or likely & hidden or {x for x in capitals if x.name[0] in "XYZ"} or likely

    def uncertain(self, random: set[Any]) -> set[Any]:
        """The names inside a mean that books use for constants and for random variables alike."""
        averaged = set()
        for _, subject in self.subjects:
            levels = (side for each in t.subterms(subject) if each.is_Relational for side in each.args)
            thresholds = (each for each in levels if each.free_symbols.isdisjoint(random | self.model.random))
            averaged |= self.open_names(subject).difference(*(each.free_symbols for each in thresholds))
        sums = (
            x
            for _, subject in self.subjects
            for x in t.subterms(subject)
            if isinstance(x, sp.Add | sp.MatAdd)
        )
        added = {name_of(term) for each in sums for term in each.args}
        values = {each.name.lower() for each in random | self.model.random}
        added = {
            each for each in added if each is not None and unmarked(each.name) not in values | customs.SHIFT
        }
        found = {each for each in averaged - self.parameters if self._may_be_noise(each, each in added)}
        found |= self._in_idle_means(random | self.model.random)
        if any(subject.free_symbols & self.model.random for _, subject in self.subjects):
            held = set(self.scope.conditioners) - self.fixed
            found |= {each for each in held if _letter(each) in customs.RANDOM}
        return found - self.said(Kind.CONSTANT)

    def _in_idle_means(self, random: set[Any]) -> set[Any]:
        """Few write the mean of a constant, so one that has nothing random in it may have been misread."""
        bodies = [subject for mean, subject in self.subjects if subject not in getattr(mean, "given", ())]
        idle = [each for each in bodies if each.free_symbols.isdisjoint(random)]
        names = set().union(*map(self.open_names, idle)) - self.parameters
        if subscripted := names.intersection(self.scope.subscripts):
            return subscripted
        if len(idle) < len(bodies):
            return {each for each in names - self.outside if _letter(each) not in customs.CONSTANT}
        # With nothing random anywhere, only the likes of E[c] = c are surely about a constant.
        is_plain = len(names) == 1 and all(len(x.name) == 1 and x.name in customs.CONSTANT for x in names)
        return set() if is_plain else names

    def _may_be_noise(self, name: Any, is_added: bool) -> bool:
        letter, is_hidden = _letter(name), name not in self.outside - self.bounded
        if _is_wide(name) or letter in customs.CONSTANT:
            return False
        if (
            letter in customs.NOISE
            or is_added
            and letter.islower()
            and _key(name) not in self.symbols.declared
        ):
            return name not in self.bounded and (is_hidden or letter == "epsilon")
        is_free = _key(name) not in self.symbols.declared or letter in customs.RANDOM
        is_regressor = isinstance(name, t.Family) and letter == "X"
        return (
            len(letter) == 1
            and letter.isupper()
            and name not in self.outside - self.bounded
            and is_free
            and not is_regressor
        )


def name_of(term: Any) -> Any:
    """The symbol or family that a variable, a member or a run of members belongs to."""
    while isinstance(term, t.Each | MatrixElement | sp.Transpose):
        term = term.args[0]
    if isinstance(term, t.Entry):
        return term.family
    return term if isinstance(term, sp.Symbol | sp.MatrixSymbol) else None


def values_in(term: Any) -> Iterator[Any]:
    """The variables that a term uses as values, outside every expectation and probability."""
    if isinstance(term, t.Density):
        pairs = zip(term.variables, term.values, strict=True)
        yield from (name for variable, value in pairs if variable != value for name in value.free_symbols)
    elif not isinstance(term, t.Conditional | t.Independent):
        yield from filter(None, [name_of(term)])
        for part in t.children(term):
            yield from values_in(part)


def _key(name: Any) -> str:
    return str(name.name + "[]" * isinstance(name, t.Family))


def _letter(name: Any) -> str:
    return re.sub("bold|vec|prime", "", re.split(r"[_^]", name.name)[0])


def _subjects(term: Any) -> list[Any]:
    """The arguments of an operator that are about random variables."""
    if isinstance(term, t.Independent):
        return [each for group in term.args for each in group]
    subjects = term.args[:1] if isinstance(term, t.Density) else term.args[:-1]
    return [
        each for part in (*subjects, term.given) for each in (part if isinstance(part, sp.Tuple) else [part])
    ]


def _follows_from_draws(name: Any, model: t.Model) -> bool:
    """Whether a recurrence gives the members of a family from variables that have laws."""
    facts = (fact.subject if isinstance(fact, t.Every) else fact for fact in model.facts)
    steps = (fact for fact in facts if isinstance(fact, sp.Eq) and isinstance(fact.lhs, t.Entry))
    return any(x.lhs.family == name and x.rhs.has(name) and model.is_random(x.rhs) for x in steps)


def _is_wide(name: Any) -> bool:
    return isinstance(name, sp.MatrixSymbol) and 1 not in name.shape
