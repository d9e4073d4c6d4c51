"""The ways in which a step may be meant to follow: alone, from definitions, or from earlier equations."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

from lemmata.diagnosis.repairs import Edit
from lemmata.documents import rewriting
from lemmata.documents.miscopies import miscopies
from lemmata.documents.page import EQUAL, Entry, Given, Page, is_law
from lemmata.reading import Node
from lemmata.syntax import clauses as c
from lemmata.syntax import trees
from lemmata.syntax.tree import Derivative, Group, Listing, Number, Relation, Table, is_a, walk
from lemmata.syntax.trees import Pair

_MOST_DEFINITIONS, _MOST_CONDITIONS, _MOST_CONSTRAINTS = 14, 14, 3


@dataclass(frozen=True)
class Step:
    """Two sides and the sign between them, with what is in force there."""

    page: Page
    pair: Pair
    sign: Node
    entry: Entry
    context: tuple[Given, ...]
    restated: Given | None = None  # the given that says just this, and so may not be used for it

    @classmethod
    def at(cls, page: Page, entry: Entry, pair: Pair, sign: Node, also: Entry | None = None) -> Step:
        context = page.in_force(entry)
        if also:
            slots = {each.slot for each in context}
            context += [each for each in page.in_force(also) if each.slot not in slots]
        same = [each for each in context if _says(each, pair)]
        others = tuple(each for each in context if each not in same)
        return cls(page, pair, sign, entry, others, next(iter(same), None))

    @property
    def matrices(self) -> tuple[Node, ...]:
        return self.page.transposed(self.entry)

    @cached_property
    def following(self) -> Node | None:
        """What the page next says its right side is equal to."""
        statement = self.entry.statement
        at = next((k for k, each in enumerate(statement.sides) if each is self.pair[1]), None)
        if at is None or at < len(statement.signs):
            return statement.sides[at + 1] if at and statement.relations[at] == "=" else None
        return self.page.next_value(self.entry)

    @cached_property
    def miscopies(self) -> list[Edit]:
        """Edits that make its right side agree with its neighbours, or with what is known of its left."""
        left = set(walk(self.pair[0]))
        said = [each.value for each in self.context if each.kind != "condition" and each.subject in left]
        return miscopies(self.pair, [self.pair[0], *said], [self.following] if self.following else [])

    def of_kind(self, kind: str) -> list[Given]:
        return [each for each in self.context if each.kind == kind]


def _says(given: Given, pair: Pair) -> bool:
    tree = c.core(given.tree)
    sides = {*given.sides, *tree.sides} if isinstance(tree, Relation) else set()
    return set(map(trees.bare, pair)) <= set(map(trees.bare, sides))


@dataclass(frozen=True)
class Case:
    """One way to take a step. `form` is "whole", "masked", "pointwise", "parts" or "slope"."""

    step: Step
    givens: tuple[Given, ...] = ()
    equations: tuple[Given, ...] = ()  # written into the sides before they are read
    everywhere: bool = False
    form: str = "whole"
    follows: Given | None = None  # the equation before it, if it is taken to be a rearrangement of that
    is_plain: bool = False  # whether laws, shapes and conditions are left out
    short_products: bool = False

    def plain(self) -> Case:
        givens = tuple(
            each for each in self.givens if each.kind in ("definition", "equation") or _lists_values(each)
        )
        return replace(self, givens=givens, is_plain=True)

    def revised(self, given: Given, value: Node) -> Case:
        """The case with another value in one of its definitions or equations."""
        new = replace(given, tree=c.relation(given.subject, "=", value))
        givens, equations = (
            tuple(new if x is given else x for x in each) for each in (self.givens, self.equations)
        )
        return replace(self, givens=givens, equations=equations)

    def pairs(self, pair: Pair) -> list[Pair]:
        """What must hold if the step does."""
        pair, _ = rewriting.substituted(pair, self.equations, self.everywhere)
        if self.short_products:
            pair = rewriting.with_short_products(pair[0]), rewriting.with_short_products(pair[1])
        if self.form == "slope":
            return [rewriting.differentiated(pair) or pair]
        if self.form == "parts":
            return rewriting.differences(*pair)
        return rewriting.by_sign(rewriting.pointwise(pair) or pair if self.form == "pointwise" else pair)


def _lists_values(given: Given) -> bool:
    """With y one of -1 and 1 a step may use that its square is 1, which no other point would show."""
    tree = c.core(given.tree)
    is_listed = c.is_link(tree, "in") and is_a(tree.right, Group, "{}")
    return is_listed and not trees.keys(tree.args[2])


def cases(step: Step) -> Iterator[Case]:
    """From the fewest givens to the most. Those of other sections may be stale, and come last."""
    seen: set[object] = set()
    near = replace(step, context=tuple(each for each in step.context if each.is_near(step.entry)))
    for case in chain(_by_givens(near), _by_givens(step) if near != step else ()):
        pair = case.pairs(step.pair)[0]
        if seen and _is_hopeless(case, pair):
            continue
        for form in _forms(pair, step.sign.text):
            if (identity := (case.givens, pair, form)) not in seen:
                seen.add(identity)
                yield replace(case, form=form)
                if any(rewriting.with_short_products(side) != side for side in pair):
                    yield replace(case, form=form, short_products=True)


def _is_hopeless(case: Case, pair: Pair) -> bool:
    """Whether each side has a letter of its own that no given ties to anything."""

    def bases(*parts: Node) -> set[str]:
        return {each.removesuffix("bar").lower() for each in trees.letters(*parts)}

    tied = bases(*(each.tree for each in case.givens if each.kind != "condition")) | set("inmkdp")
    left, right = bases(pair[0]) - tied, bases(pair[1]) - tied
    return case.step.sign.text in EQUAL and bool(left - right) and bool(right - left)


def _forms(pair: Pair, sign: str) -> Iterator[str]:
    if sign in EQUAL and rewriting.differentiated(pair):
        yield "slope"
        return
    if sign in EQUAL and rewriting.shared_parts(pair):
        yield "masked"
    if sign in EQUAL and rewriting.pointwise(pair):
        yield "pointwise"
    yield "whole"
    if sign in EQUAL and (parts := rewriting.differences(*pair)) != [tuple(map(trees.bare, pair))]:
        is_inside = any(map(rewriting.is_maskable, walk(pair[0])))
        yield from ["parts"] * (is_inside and len(parts) <= 4)


def _by_givens(step: Step) -> Iterator[Case]:
    pair, equations = step.pair, step.of_kind("equation")
    yield _case(step, pair, set())
    yield _case(step, pair, _one_sided(pair))
    for everywhere in (False, True):
        changed, used = rewriting.substituted(pair, equations, everywhere)
        for wanted in [set(), _one_sided(changed)] if not everywhere else [trees.keys(*changed)]:
            yield replace(_case(step, changed, wanted), equations=tuple(used), everywhere=everywhere)
    yield _case(step, pair, trees.keys(*pair))
    # A step often quotes one earlier line, and the lines behind that would only obscure it.
    _, used = rewriting.substituted(pair, equations, everywhere=False)
    for quoted in used[:3]:
        changed, _ = rewriting.substituted(pair, [quoted], everywhere=False)
        yield replace(_case(step, changed, set()), equations=(quoted,))
    for names in (trees.keys(pair[0]) - trees.keys(pair[1]), trees.keys(pair[1]) - trees.keys(pair[0])):
        yield _case(step, pair, names, deep=False)
    if before := _equation_before(step):
        whole = (*pair, before.tree)
        yield replace(_case(step, whole, set(), [before]), follows=before)
        yield _case(step, whole, _one_sided(pair) - trees.keys(before.subject), [before])
    defined = _definitions(step, trees.keys(*pair), pair)
    known = trees.letters(*pair, *(each.tree for each in defined))
    near = [each for each in equations if each.is_near(step.entry)]
    constraints = [each for each in near if _constrains(each, known)][:_MOST_CONSTRAINTS]
    if constraints:
        yield _case(step, pair, set(), [each for each in constraints if each.letters <= trees.letters(*pair)])
        yield _case(step, pair, trees.keys(*pair), constraints)


def _one_sided(pair: Sequence[Node]) -> set[str]:
    return trees.keys(pair[0]) ^ trees.keys(pair[1])


def _constrains(equation: Given, known: set[str]) -> bool:
    """Whether an equation is a simple condition on these letters, such as that weights sum to 1."""
    is_simple = trees.size(equation.tree) < 25 and not any(
        isinstance(each, Derivative) for each in walk(equation.tree)
    )
    is_function = trees.is_call(equation.subject) and not isinstance(equation.value, Number)
    is_moment = trees.is_call(equation.subject) and equation.subject.head.text in ("E", "Ebb", "Var", "Cov")
    spare = equation.letters - known - {"I", "n", "N", "k", "K"}
    if is_moment:
        return is_simple and trees.letters(equation.subject) <= known
    return is_simple and bool(equation.letters & known) and not is_function and not spare


def _equation_before(step: Step) -> Given | None:
    entry, previous = step.entry, step.entry.previous
    sides = entry.statement.sides
    if not previous or step.sign.text != "=" or step.pair[0] is not sides[0] or entry.continued:
        return None
    if previous.is_conclusion and previous.cues.theorem != entry.cues.theorem:
        return None
    earlier = previous.statement.sides
    if set(previous.statement.relations) != {"="} or not earlier[-1] or not earlier[-2]:
        return None
    numbers = [each for each in earlier if each and isinstance(each, Number)]
    others = [each for each in earlier if each and not isinstance(each, Number)]
    first = numbers[0] if numbers and others else earlier[0] or earlier[-2]
    last = others[-1] if numbers and others else earlier[-1]
    given = Given("equation", c.relation(first, "=", last), previous, (first, last))
    own, theirs = trees.keys(*step.pair), trees.keys(first, last)
    is_related = len(own & theirs) * 2 > len(own) and (
        first != step.pair[0] or trees.keys(first) <= trees.keys(last)
    )
    return given if is_related and not _says(given, step.pair) else None


def _case(
    step: Step, parts: Sequence[Node], wanted: set[str], constraints: Sequence[Given] = (), deep: bool = True
) -> Case:
    definitions = [
        each for each in _definitions(step, wanted, parts) if deep or trees.key(each.subject) in wanted
    ]
    said = [*parts, *(each.tree for each in (*definitions, *constraints))]
    defined = {trees.key(each.subject) for each in definitions}
    laws = _laws(step, said, defined)
    parameters = trees.keys(*(each.value for each in laws))
    # A law's parameter is not defined by the moment that it is.
    definitions = [
        each
        for each in definitions
        if not (trees.key(each.subject) in parameters and trees.is_operator(each.value))
    ]
    known = trees.letters(*said, *(each.tree for each in laws))
    conditions = [each for each in step.of_kind("condition") if _bears_on(each, known)][:_MOST_CONDITIONS]
    return Case(step, (*definitions, *laws, *conditions, *constraints))


def _bears_on(condition: Given, known: set[str]) -> bool:
    tree = c.core(condition.tree)
    if c.is_link(tree, "in"):
        return bool(trees.letters(tree.left) & known)
    return bool(condition.letters) and condition.letters <= known


def _definitions(step: Step, wanted: set[str], parts: Sequence[Node]) -> list[Given]:
    """The definitions of these names, and of the new names that those bring in."""
    available = {trees.key(each.subject): each for each in step.of_kind("definition")}
    kept = trees.keys(*parts) - wanted
    chosen: dict[str, Given] = {}

    def take(name: str, waiting: frozenset[str]) -> None:
        given = available.get(name)
        if not given or name in chosen or len(chosen) + len(waiting) >= _MOST_DEFINITIONS:
            return
        used = trees.keys(given.value)
        if not used & waiting:
            for other in sorted(used - kept):
                take(other, waiting | {name})
            chosen[name] = given

    for name in available:
        if name in wanted:
            take(name, frozenset())
    return list(chosen.values())


def _laws(step: Step, said: Sequence[Node], defined: set[str]) -> list[Given]:
    """The laws of what is averaged over, and those that give a matrix its shape or its symmetry."""
    is_random = any(trees.is_operator(each) for part in said for each in walk(part))
    is_random = is_random and not all(
        is_law(each) for part in said for each in walk(part) if trees.is_operator(each)
    )
    is_random = is_random or step.sign.text == "~"
    known, parameters = trees.letters(*said), trees.keys(*said)
    derived = {trees.key(each.subject) for each in step.of_kind("definition")}
    chosen: list[Given] = []
    for _ in range(3):
        for law in step.of_kind("law"):
            is_near = law.is_near(step.entry)
            if not is_random and (not is_near or derived & set(map(trees.key, law.introduced))):
                continue
            names = set(map(trees.letter, law.introduced))
            taken = {trees.key(name) for each in chosen for name in each.introduced} | defined
            if taken & set(map(trees.key, law.introduced)) or not names or not _draws_names(law):
                continue
            values = {name.lower() for name in names if len(name) == 1} if is_random else set()
            if (names | values) & known or not chosen and is_near and trees.keys(law.value) & parameters:
                chosen.append(law)
                known |= law.letters if is_random else set()
    return chosen[:5]


def _draws_names(law: Given) -> bool:
    """Whether its subject is a variable or a list of them, and not an expression."""
    subject = law.subject.args[0] if is_a(law.subject, Listing, "|") else law.subject
    return trees.is_name(subject) or isinstance(subject, Listing | Group | Table) or trees.is_call(subject)
