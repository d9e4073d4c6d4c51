"""A case read into claims and models, and the other things that its author may have meant."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.laws import Law, Normal
from derivations.typeset import plain
from lemmata.documents import rewriting
from lemmata.documents.cases import Case, Step
from lemmata.documents.page import Entry, Given, is_law
from lemmata.documents.rewriting import Masks
from lemmata.reading import Node, Reading, ReadingError, ShapeMismatch, read_claim
from lemmata.syntax import clauses as c
from lemmata.syntax import trees
from lemmata.syntax.tree import Qualified, Relation, gathered, joined, walk
from lemmata.syntax.trees import Pair

_MOST_RETRIES = 10
_SIZE_LETTERS = ("n", "N", "p", "k", "d", "D", "m", "M", "K")
_COVARIANCES = ("Sigma", "Lambda")
_INFORMATION = (t.Entropy, t.CrossEntropy, t.Divergence, t.MutualInformation)


@dataclass(frozen=True)
class Question:
    """A claim under a model, with the givens that went into it."""

    claim: t.Claim
    model: t.Model
    reading: Reading
    givens: tuple[Given, ...] = ()
    dropped: tuple[Given, ...] = ()  # givens that bear on it and could not be read
    masks: Masks = field(default_factory=Masks)
    notes: tuple[str, ...] = ()
    clash: str = ""  # why the shapes of a part that had to be masked do not fit

    @property
    def sides(self) -> tuple[Any, Any]:
        return self.model.unfold(self.claim.lhs), self.model.unfold(self.claim.rhs)

    @property
    def parts(self) -> list[Any]:
        return [each for side in self.sides for each in t.subterms(side)]

    @property
    def free(self) -> list[Any]:
        return sorted(set().union(*(side.free_symbols for side in self.sides)), key=str)

    def assuming(self, facts: list[Any], note: str) -> Question:
        return replace(self, model=self.model + t.Model(facts=tuple(facts)), notes=(*self.notes, note))


def question(case: Case, pair: Pair, conventions: Mapping[str, str]) -> Question:
    """Read a pair under a case. Givens that cannot be read are dropped, and parts that cannot are masked."""
    givens, dropped = list(case.givens), list[Given]()
    hidden = rewriting.shared_parts(pair) if case.form == "masked" else set()
    qualifiers = list(case.step.entry.statement.qualifiers)
    sign, clash = case.step.sign, ""
    if sign.text == "~" and is_law(pair[0]) and not trees.is_name(pair[0]):
        sign = sign.with_text("=")
    for tries_left in reversed(range(_MOST_RETRIES)):
        masks = Masks()
        lhs, rhs = (masks.cover(side, hidden) if hidden else side for side in pair)
        chain = joined(Relation, [*_opening(case, lhs), lhs, sign, rhs])
        claim = gathered(Qualified, [chain, *qualifiers])
        try:
            stated = [masks.cover(each.tree, hidden) if hidden else each.tree for each in givens]
            reading = read_claim(claim, stated, () if case.is_plain else case.step.matrices)
            break
        except ReadingError as error:
            part = rewriting.part_at(pair, error.text, error.position, hidden)
            if not tries_left:
                raise
            if culprit := next((each for each in givens if _covers(each.tree, error)), None):
                givens.remove(culprit)
                dropped.append(culprit)
            elif any(_covers(each, error) for each in qualifiers):
                dropped.append(Given("condition", qualifiers.pop(), case.step.entry))
            elif part and sign.text != "~":
                hidden |= {part}
                clash = error.reason if isinstance(error, ShapeMismatch) else clash
            else:
                raise
    found = Question(
        reading.claims[-1], reading.model, reading, tuple(givens), tuple(dropped), masks, clash=clash
    )
    return _settled(found, conventions)


def _opening(case: Case, lhs: Node) -> list[Node]:
    """The density with which a chain of proportionalities starts shows which variable they are in."""
    entry, sign = case.step.entry, case.step.sign
    subject = entry.subject
    return (
        [subject, sign]
        if sign.text == "propto" and subject and subject != lhs and trees.is_call(subject)
        else []
    )


def _covers(tree: Node, error: ReadingError) -> bool:
    parts = [part for each in (c.core(tree), *c.qualifiers(tree)) for part in each.args or [each]]
    inside = (each for part in parts for each in walk(part))
    return any(each.source == error.text and each.start <= error.position < each.end for each in inside)


def _settled(found: Question, conventions: Mapping[str, str]) -> Question:
    for name, choice in conventions.items():
        found = next((other for said, other in _conventions(found) if said == (name, choice)), found)
    return _with_shares(_on_support(found))


def _with_shares(found: Question) -> Question:
    """Where both p and 1 - p need to be positive, points drawn at random would seldom do for every p_i."""
    needy = [
        each.args[0]
        for each in found.parts
        if isinstance(each, sp.log) or each.is_Pow and not each.exp.is_number
    ]
    entries = [
        each for each in needy if isinstance(each, t.Entry) and all(index.is_Symbol for index in each.indices)
    ]
    shares = [each for each in entries if 1 - each in [t.evaluated(other) for other in needy if other.is_Add]]
    facts = [t.Every(fact, *each.indices) for each in shares for fact in (sp.Gt(each, 0), sp.Lt(each, 1))]
    return replace(found, model=found.model + t.Model(facts=tuple(facts))) if facts else found


def _on_support(found: Question) -> Question:
    """A formula for a density or a distribution function is meant where the variable has its values."""
    parts, free, facts = found.parts, set(found.free), []
    if any(isinstance(each, sp.Piecewise) for each in parts):
        return found
    for part in parts:
        places = []
        if isinstance(part, t.DensityOf):
            places = [(part.law, part.point)]
        elif isinstance(part, t.Density | t.Probability):
            is_density = isinstance(part, t.Density)
            pairs = zip(part.variables, part.values, strict=True) if is_density else [part.body.args[:2]]
            draws = [(found.model.draw_of(pair[0]), pair) for pair in pairs if len(pair) == 2]
            places = [
                (draw.law, pair[1]) for draw, pair in draws if draw and not draw.ranges and pair[0] != pair[1]
            ]
        for law, point in places:
            if point.free_symbols and point.free_symbols | law.free_symbols <= free | _parameters(
                found.model
            ):
                facts += [*law.conditions(), *law.support.conditions(point)]
    return replace(found, model=found.model + t.Model(facts=tuple(facts))) if facts else found


def _parameters(model: t.Model) -> set[Any]:
    return set().union(*(draw.law.free_symbols for draw in model.draws))


def _changed(found: Question, change: Callable[[Any], Any], note: str) -> Question | None:
    def through(term: Any) -> Any:
        parts = t.children(term)
        new = [through(each) for each in parts]
        return change(term if new == list(parts) else t.with_children(term, new, evaluate=False))

    model = replace(
        found.model,
        draws=tuple(replace(each, law=through(each.law)) for each in found.model.draws),
        definitions=tuple(replace(each, value=through(each.value)) for each in found.model.definitions),
    )
    claim = replace(found.claim, lhs=through(found.claim.lhs), rhs=through(found.claim.rhs))
    is_same = (claim, model) == (found.claim, found.model)
    return None if is_same else replace(found, claim=claim, model=model, notes=(*found.notes, note))


def _conventions(found: Question) -> Iterator[tuple[tuple[str, str], Question]]:
    """The question under each other convention that would change it, with the setting that chooses that."""
    laws = [
        each for each in (*found.parts, *(draw.law for draw in found.model.draws)) if isinstance(each, Law)
    ]
    options: dict[tuple[str, str], tuple[str, Callable[[Any], Any]]] = {}
    for law in laws:
        kind, name = type(law), law.title.lower()
        if kind is Normal:
            for choice, power in (("sd", 2), ("precision", -1)):
                options[name, choice] = f"the normal law takes mean and {choice}", _normal_by(power)
        for said in law.conventions() if kind is not Normal else ():
            choice = "failures" if "failures" in said else "scale"
            options[name, choice] = f"for the {law.title} law, {said}", _by_convention(kind, said)
    is_natural = any(each.source and r"\ln" in each.source for each in (given.tree for given in found.givens))
    if any(isinstance(each, (sp.log, *_INFORMATION)) for each in found.parts) and not is_natural:
        options |= {("log", str(b)): (f"logarithms are to base {b}", _to_base(b)) for b in (2, 10)}
    for setting, (note, change) in options.items():
        if other := _changed(found, change, note):
            yield setting, other


def _normal_by(power: int) -> Callable[[Any], Any]:
    def change(term: Any) -> Any:
        is_open = isinstance(term, Normal) and not any(each.is_Pow for each in t.subterms(term.args[1]))
        return Normal(term.args[0], term.args[1] ** power) if is_open else term

    return change


def _by_convention(kind: Any, said: str) -> Callable[[Any], Any]:
    return lambda term: term.conventions().get(said, term) if type(term) is kind else term


def _to_base(base: int) -> Callable[[Any], Any]:
    unit = sp.Pow(sp.log(base), -1)
    return lambda term: (
        sp.Mul(term, unit, evaluate=False) if isinstance(term, (sp.log, *_INFORMATION)) else term
    )


def other_readings(found: Question, conventions: Mapping[str, str], entry: Entry) -> Iterator[Question]:
    """Readings that are as customary as the first. A claim that holds under one is confirmed."""
    subject = entry.subject
    for rival in found.reading.rivals():
        note = "an ambiguous part is read the other way: " + "; ".join(found.reading.ambiguities)
        yield _settled(replace(found, claim=rival.claims[-1], model=rival.model, notes=(note,)), conventions)
    for (name, _), other in _conventions(found):
        yield from [_on_support(other)] * (name not in conventions and (name != "log" or _is_numeric(found)))
    if found.claim.relation == "propto":
        # A likelihood is proportional in its parameters, and a joint density in any one variable.
        held = trees.keys(subject) if subject else set()
        for variable in (each for each in found.free if each.name.removesuffix("^2") in held):
            yield replace(
                found,
                claim=replace(found.claim, variables=(variable,)),
                notes=(f"it is proportional in {_names([variable])}",),
            )
    named = [
        each
        for each in _square_matrices(found)
        if each.name.startswith(_COVARIANCES) and "_" not in each.name
    ]
    if named:
        found = found.assuming(list(map(t.PositiveDefinite, named)), f"{_names(named)}: a covariance matrix")
        yield found
    yield from _with_sizes(found)
    if entry.cues.independence:
        yield from _independent(found)


def unstated_conditions(found: Question, step: Step) -> Iterator[Question]:
    """Conditions that authors leave out. A claim that needs one is undecided. The last note names it."""
    yield from _independent(found)
    # A general matrix that its author bothers to transpose in other statements is not silently symmetric.
    topics = step.page.prose.topics
    letters = "X" if "symmetry" in topics else "ABMWX"
    general = {
        trees.key(each) for each in step.matrices if trees.is_name(each) and trees.key(each)[0] in letters
    }
    if square := [each for each in _square_matrices(found) if each.name not in general]:
        facts = list(map(t.PositiveDefinite, square))
        yield found.assuming(facts, f"{_names(square)} symmetric and positive definite")
    scalars = [each for each in found.free if each.is_Symbol and each not in found.model.random]
    if whole := [
        each for each in scalars if each.name[0] in "nmkijNMKrx" and len(each.name.partition("_")[0]) == 1
    ]:
        facts = [fact for each in whole for fact in (t.Whole(each), sp.Gt(each, 0))]
        yield found.assuming(facts, f"{_names(whole)} whole and positive")
    for family in (each for each in found.free if isinstance(each, t.Family) and not each.member_shape):
        sums = [each for each in found.parts if isinstance(each, t.SumOver) and family in each.free_symbols]
        entries = {part for each in sums[:1] for part in t.subterms(each) if isinstance(part, t.Entry)}
        if sums and family[sums[0].variable] in entries:
            total = t.SumOver(family[sums[0].variable], *sums[0].args[1:])
            is_data = (
                family.name[0] in "xyXY"
            )  # Data are no weights, and are centred only if the page says so.
            for value in (0,) * ("centring" in topics) if is_data else (1, 0):
                yield found.assuming(
                    [sp.Eq(total, value, evaluate=False)], f"the {family.name} sum to {value}"
                )


def positive(found: Question) -> Question | None:
    """The question with its letters positive, if it has roots, logarithms or the like."""
    needs = (sp.log, sp.gamma, sp.Abs, t.IntegralOver, t.Conditional, t.DensityOf, t.LimitOf, t.SumOver)
    if not any(isinstance(each, needs) or each.is_Pow and not each.exp.is_Integer for each in found.parts):
        return None
    free = sorted({*found.free, *_parameters(found.model)} - found.model.random, key=str)
    facts = [sp.Gt(each, 0) for each in free if each.is_Symbol]
    for entry in {each for each in found.parts if isinstance(each, t.Entry) and not t.is_matrix(each)}:
        indices = [t.symbol(f"i_{k}") for k in range(len(entry.indices))]
        facts += [t.Every(sp.Gt(entry.family[tuple(indices)], 0), *indices)] * (entry.family in free)
    return found.assuming(facts, "its letters are positive") if facts else None


def _is_numeric(found: Question) -> bool:
    return not found.free or any(isinstance(each, _INFORMATION) for each in found.parts)


def _square_matrices(found: Question) -> list[Any]:
    matrices = [each for each in found.free if isinstance(each, sp.MatrixSymbol)]
    return [each for each in matrices if each.rows == each.cols and each not in found.model.random]


def _with_sizes(found: Question) -> Iterator[Question]:
    """A length that no given states may be one of the claim's own letters, as in (2 pi)^n."""
    matrices = [each for each in found.parts if isinstance(each, sp.MatrixSymbol)]
    lengths = sorted({size for each in matrices for size in each.shape if size.is_Symbol}, key=str)
    letters = [each for each in found.free if each.name in _SIZE_LETTERS and each.is_Symbol]
    stated = {each for given in found.givens if given.kind == "condition" for each in given.letters}
    for length in (each for each in lengths if each.name not in stated and each not in letters):
        for letter in (each for each in letters[:2] if each not in lengths):

            def change(term: Any, length: Any = length, letter: Any = letter) -> Any:
                if isinstance(term, sp.MatrixSymbol):
                    return sp.MatrixSymbol(
                        term.name, *(letter if each == length else each for each in term.shape)
                    )
                return letter if term == length else term

            if other := _changed(found, change, f"the dimension is {letter}"):
                facts = tuple(each.xreplace({length: letter}) for each in other.model.facts)
                draws = tuple(replace(each, variable=change(each.variable)) for each in other.model.draws)
                names = tuple(replace(each, name=change(each.name)) for each in other.model.definitions)
                yield replace(other, model=replace(other.model, facts=facts, draws=draws, definitions=names))


def _independent(found: Question) -> Iterator[Question]:
    names = [each for each in found.model.arbitrary if each in found.free]
    singles = [each for each in names if not isinstance(each, t.Family)]
    groups = [(sp.Tuple(each), sp.Tuple(*singles[at + 1 :])) for at, each in enumerate(singles[:-1])]
    facts: list[Any] = [t.Independent(one, rest, sp.Tuple()) for one, rest in groups]
    i, j = t.symbol("i"), t.symbol("j")
    families = [each for each in names if isinstance(each, t.Family)]
    for first, second in (*((each, each) for each in families), *combinations(families, 2)):
        fact = t.Independent(sp.Tuple(first[i]), sp.Tuple(second[j]), sp.Tuple())
        facts.append(t.Every(sp.Or(sp.Eq(i, j, evaluate=False), fact) if first == second else fact, i, j))
    if facts:
        yield found.assuming(facts, f"{_names(names)} independent")


def _names(variables: list[Any]) -> str:
    return spelled([each.name for each in variables])


def spelled(names: list[str]) -> str:
    return ", ".join(plain(t.symbol(each)) for each in names)
