"""What a passage states, in order, and which of it is in force at each place."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from derivations.laws import Law
from derivations.laws.lookup import mentions, spelled
from lemmata.documents.formats.formula import Block
from lemmata.documents.passages import Passage
from lemmata.documents.prose import LAW_WORD, Cues, Prose, laws_named
from lemmata.documents.statements import Statement, expression_of, lone_expression, statements_of
from lemmata.reading import Node, ReadingError, parse
from lemmata.syntax import clauses as c
from lemmata.syntax import trees
from lemmata.syntax.naming import is_transposition
from lemmata.syntax.tree import (
    Apply,
    Group,
    Listing,
    Name,
    Prefix,
    Qualified,
    Relation,
    Sup,
    Table,
    Word,
    gathered,
    is_a,
    items,
    joined,
    stem,
    walk,
)

_GLOSS = re.compile(r"\s*(?:[Ww]here|Here|with|其中|式中|这里)")
EQUAL = ("=", ":=")
_STATED = Cues(0, -1, "", True)
_NEXT = 16  # statements within which one may continue or explain another
_SCOPES = ("item", "row", "example", "exercise", "aside")
_FURTHEST = 25  # sentences, after which a given is too stale to refute with
_LAW_LETTERS = ("N", "Ncal", "Ucal")


@dataclass(frozen=True, eq=False)
class Given:
    """One thing that a page has said.

    A "law" draws its subject, a "definition" gives a name a meaning, an "equation" joins any other two
    expressions, and a "condition" is a domain, a shape, a property or an independence.
    """

    kind: str
    tree: Node
    entry: Entry
    sides: tuple[Node, ...] = ()  # all that its chain says are equal

    @property
    def subject(self) -> Node:
        return c.core(self.tree).args[0]

    @property
    def value(self) -> Node:
        return c.core(self.tree).args[2]

    @cached_property
    def introduced(self) -> list[Node]:
        subject = self.subject
        if self.kind == "law" and trees.is_call(subject):
            subject = items(subject.inner, ";")[0]
        return list(trees.variables(items(subject, "|")[0]))

    @cached_property
    def slot(self) -> object:
        """A later given with the same slot replaces this one."""
        if self.kind == "law":
            return (
                "law",
                frozenset(map(trees.key, self.introduced)),
                isinstance(self.subject, Apply) and self.subject,
            )
        if self.kind == "definition":
            return "definition", trees.key(self.subject)
        signs = c.signs(c.core(self.tree))
        if self.kind == "condition" and signs and set(signs) <= set(c.ORDERS):
            return "range", frozenset(trees.keys(self.tree))
        return (self.kind, *signs, self.subject) if signs and "perp" not in signs else self.tree

    def is_near(self, entry: Entry) -> bool:
        """Whether it was said in the same section, and not in a list item, row or example that has ended."""
        own = self.entry
        return own.kind == "given" or own.cues.section == entry.cues.section and own.blocks <= entry.blocks

    def with_value(self, value: Node) -> Given:
        return replace(self, tree=c.relation(self.subject, "=", value))

    @cached_property
    def stem(self) -> str:
        """A letter that every occurrence of its subject has."""
        found = (each.text for each in walk(self.subject) if isinstance(each, Name | Word))
        bound = {each.text for part in walk(self.subject) for each in trees.bound_by(part)}
        return next((each for each in found if each not in bound and each != "top"), "")

    @property
    def states_independence(self) -> bool:
        return "perp" in c.signs(c.core(self.tree))

    @property
    def draws_names(self) -> bool:
        """Whether a law's subject is a variable or a list of them, and not an expression."""
        subject = self.subject.args[0] if is_a(self.subject, Listing, "|") else self.subject
        return (
            trees.is_name(subject) or isinstance(subject, Listing | Group | Table) or trees.is_call(subject)
        )

    @cached_property
    def letters(self) -> set[str]:
        return trees.letters(self.tree)

    @cached_property
    def is_special_case(self) -> bool:
        """Whether it fixes a name at a number, as "for n = 2" does."""
        return self.kind == "definition" and trees.letters(self.value) <= {"I", "0", "1"}


@dataclass(eq=False)
class Entry:
    """A statement in its place on the page."""

    statement: Statement
    cues: Cues
    kind: str  # of its formula, or "prose"
    blocks: frozenset[Block] = frozenset()  # those around it that have a scope of their own
    order: int = 0
    assumed: bool = False
    trailing: bool = False
    local: bool = False  # it is part of a quoted implication, and says nothing about the page's own letters
    premises: list[Entry] = field(default_factory=list)
    previous: Entry | None = None  # the equation just before it
    continued: Node | None = None  # the subject of the chain that it continues
    givens: list[Given] = field(default_factory=list)

    @cached_property
    def transposed(self) -> list[Node]:
        parts = (part for side in self.statement.sides if side for part in walk(side))
        return [
            each.base
            for each in parts
            if isinstance(each, Sup) and is_transposition(each.script) and each.base.text != "e"
        ]

    @property
    def subject(self) -> Node | None:
        return self.continued or self.statement.sides[0]

    @property
    def is_conclusion(self) -> bool:
        """Whether a theorem claims it, so that its proof may not use it."""
        return bool(self.cues.theorem) and not self.assumed and self.kind != "prose"


class Page:
    def __init__(self, passage: Passage) -> None:
        self.passage = passage
        self.prose = Prose(passage.formulas)
        self.entries = list(self._entries())
        self._in_force: dict[Entry, list[Given]] = {}
        self._transposed: dict[Entry, tuple[Node, ...]] = {}
        last: Entry | None = None
        for order, entry in enumerate(self.entries):
            entry.order = order
            sides = entry.statement.sides
            if sides[0] is not None and not sides[0]:
                sides[0] = last.statement.sides[-1] if last else None
                entry.continued = last.subject if last else None
            entry.givens = list(_givens(entry))
            if entry.kind in ("display", "inline") and not entry.trailing:
                is_near = last and last.cues.section == entry.cues.section
                entry.previous = last if is_near else None
                last = entry if entry.kind == "display" or not last or last.kind == "inline" else last

    def _entries(self) -> Iterator[Entry]:
        formulas, prose = self.passage.formulas, self.prose
        said: dict[int, list[str]] = {}
        for number, text in prose.givens():
            said.setdefault(number, []).append(text)
        for number, formula in enumerate(formulas):
            cues = prose.cues.get(number, _STATED)
            blocks = frozenset(each for each in formula.blocks if each.kind in _SCOPES)
            for text in dict.fromkeys(said.get(number, ())):
                yield from (replace(each, blocks=blocks) for each in _from_prose(number, text, cues))
            found = statements_of(number, formula.text, formula.fault)
            entries = [Entry(each, cues, formula.kind, blocks) for each in found]
            _assign_roles(entries)
            yield from entries

    def in_force(self, entry: Entry) -> list[Given]:
        """The givens for a statement, nearest first."""
        if entry not in self._in_force:
            self._in_force[entry] = self._givens_at(entry)
        return self._in_force[entry]

    def _givens_at(self, entry: Entry) -> list[Given]:
        after = [
            each for each in self.entries[entry.order + 1 : entry.order + _NEXT] if _explains(each, entry)
        ]
        before = [each for each in reversed(self.entries[: entry.order]) if _reaches(each, entry)]
        stated = [each for each in before if each.kind == "given"]
        found: dict[object, Given] = {}
        for other in (*entry.premises, *stated, *after, *before):
            for given in other.givens:
                found.setdefault(given.slot, given)
        return list(found.values())

    def is_stale(self, given: Given, entry: Entry) -> bool:
        """Whether a given is too doubtful, at a later statement, to refute that with."""
        if given.entry.kind == "given":
            return False
        start, end = given.entry.cues.sentence, entry.cues.sentence
        # A name that is only used is not given a new meaning by the end of a list item.
        is_only_used = (
            given.kind == "definition" and not given.is_special_case and given.subject != entry.subject
        )
        is_near = given.is_near(entry) or is_only_used and given.entry.cues.section == entry.cues.section
        if (
            not is_near
            or end - start > _FURTHEST
            or entry.cues.varied
            and start < end
            and given.kind != "definition"
        ):
            return True
        between = "".join(self.prose.sentences[start + 1 : end]) + entry.cues.lead * (start < end)
        names = filter(None, map(expression_of, self.prose.introduced(between)))
        if {trees.key(each) for each in names if trees.is_name(each)} & set(map(trees.key, given.introduced)):
            return True
        named = laws_named(between) if given.kind == "law" else []
        head = given.value.args[0] if named and isinstance(given.value, Apply | Prefix) else None
        return head is not None and named[-1] not in spelled_laws(stem(head))

    def names_a_variant(self, entry: Entry, parts: Iterable[Node]) -> bool:
        """Whether the prose names a law such as the discrete uniform, and the formula only says uniform."""
        titles = {
            law.title.lower() for part in parts if is_law(part) for law in spelled_laws(stem(part.args[0]))
        }
        words = "".join(
            self.prose.sentences[max(0, entry.cues.sentence - _FURTHEST) : entry.cues.sentence + 1]
        )
        named = (law.title.lower() for law, _, _ in mentions(words.rpartition("\f")[2])) if titles else ()
        return any(name.endswith(" " + title) and "variate" not in name for name in named for title in titles)

    def fixed_at_one(self, entry: Entry) -> set[str]:
        """The names that its section sets to 1 or to the identity anywhere, in force or not."""
        said = (
            given for each in self.entries if each.cues.section == entry.cues.section for given in each.givens
        )
        return {
            trees.key(x.subject)
            for x in said
            if x.is_special_case and stem(x.value).text in ("1", "I", "Ibold")
        }

    def transposed(self, entry: Entry) -> tuple[Node, ...]:
        """What the other statements of its section transpose, and so show to be vectors or matrices."""
        others = (
            each for each in self.entries if each.cues.section == entry.cues.section and each is not entry
        )
        if entry not in self._transposed:
            self._transposed[entry] = tuple(
                dict.fromkeys(base for each in others for base in each.transposed)
            )
        return self._transposed[entry]

    def next_value(self, entry: Entry) -> Node | None:
        """What the page next says that a statement's subject equals, or else what its theorem says."""
        for later in self.entries[entry.order + 1 : entry.order + _NEXT]:
            if (
                later.cues.section == entry.cues.section
                and later.subject == entry.subject
                and not later.local
            ):
                is_apart = later.previous is not entry and (later.cues.cased or later.assumed)
                is_equal = later.statement.relations[:1] == ["="]
                return later.statement.sides[1] if is_equal and not is_apart else None
        claims = [
            each.statement
            for each in self.entries[: entry.order]
            if each.is_conclusion and each.subject == entry.subject and entry in self.proof(each)
        ]
        is_single = len(claims) == 1 and claims[0].relations == ["="] and not claims[0].qualifiers
        return claims[0].sides[1] if is_single and not entry.cues.cased else None

    @cached_property
    def readable(self) -> list[Entry]:
        """The statements of its formulas, and the formulas that are only an expression."""
        stated = {each.statement.formula for each in self.entries if each.kind != "prose"}
        found = [each for each in self.entries if each.kind in ("display", "inline")]
        for number, formula in enumerate(self.passage.formulas):
            if (
                number not in stated
                and formula.kind != "given"
                and (statement := lone_expression(number, formula.text))
            ):
                before = [each.order for each in self.entries if each.statement.formula < number]
                blocks = frozenset(each for each in formula.blocks if each.kind in _SCOPES)
                found.append(
                    Entry(statement, self.prose.cues.get(number, _STATED), formula.kind, blocks, len(before))
                )
        return sorted(found, key=lambda each: each.statement.formula)

    @cached_property
    def mentions(self) -> Counter[str]:
        """The number of sides and bare formulas in which each name stands."""
        sides = (side for each in self.readable for side in each.statement.sides if side)
        return Counter(name for each in sides for name in set(map(trees.key, c.variables(each))))

    def proof(self, entry: Entry) -> list[Entry]:
        """The statements of the proof that follows a theorem's."""
        found: list[Entry] = []
        for other in self.entries[entry.order + 1 :]:
            if other.cues.section != entry.cues.section or found and other.cues.theorem:
                break
            found += [other] * (not other.cues.theorem)
        return found


def _from_prose(number: int, text: str, cues: Cues) -> Iterator[Entry]:
    try:
        tree = parse(text)
    except ReadingError:
        return
    parts = tree.args if isinstance(tree, Relation) else (tree,)
    statement = Statement(number, list(parts[::2]), list(parts[1::2]), [])
    yield Entry(statement, cues, "prose", assumed=True, trailing=cues.trailing)


def _assign_roles(entries: list[Entry]) -> None:
    """Within one formula, what stands before an arrow or after "where" is assumed."""
    arrows = [k for k, each in enumerate(entries) if each.statement.joiner == "implies" and k]
    premises = entries[: arrows[0]] if arrows else []
    is_quoted = any(each.statement.relations != ["="] for each in premises) and len(arrows) == 1
    trailing = False
    for entry in entries:
        trailing = trailing or entry.statement.joiner == "where"
        entry.trailing = trailing or entry.cues.trailing and entry.kind != "given"
        is_concluded = bool(arrows) and entry not in premises
        entry.assumed = trailing or entry in premises or entry.cues.assumed and not is_concluded
        entry.assumed |= entry.statement.captioned
        entry.local = is_quoted
        entry.premises = [each for each in entries[: entries.index(entry)] if is_quoted and is_concluded]


def _explains(later: Entry, entry: Entry) -> bool:
    """Whether a statement that comes just after another, as one after "where" does, belongs to it."""
    gap = later.cues.sentence - entry.cues.sentence
    if later.local or later.kind == "given" or later.cues.section != entry.cues.section:
        return False
    is_beside = later.statement.formula == entry.statement.formula and later.statement.joiner in (",", "and")
    is_explanation = later.trailing and (gap == 0 or gap == 1 and bool(_GLOSS.match(later.cues.lead)))
    return is_explanation or is_beside and later.statement.relations[:1] != ["="]


def _reaches(earlier: Entry, entry: Entry) -> bool:
    if earlier.kind == "given":
        return True
    if (
        earlier.local
        or earlier.cues.denied
        and earlier.cues.sentence != entry.cues.sentence
        and earlier.kind == "inline"
    ):
        return False
    if earlier.is_conclusion and earlier.cues.theorem != entry.cues.theorem:
        return _is_only_a_name(earlier, entry)
    is_passing = earlier.kind == "inline" and any(each.is_special_case for each in earlier.givens)
    return not is_passing or entry.cues.sentence - earlier.cues.sentence <= 1


def _is_only_a_name(conclusion: Entry, entry: Entry) -> bool:
    """Whether a theorem's conclusion just names a quantity that this statement is not out to derive."""
    name, subject = conclusion.statement.sides[0], entry.subject
    if not name or not subject or not trees.is_name(name) or set(conclusion.statement.relations) != {"="}:
        return False
    return trees.is_call(subject) and trees.key(name) not in trees.keys(subject)


def is_law(node: Node) -> bool:
    """Whether it has the look of a named law, with or without a point."""
    head = stem(node.head) if isinstance(node, Apply) else None
    if head is None or not isinstance(node.args[1].args[0], Listing):
        return False
    return (
        head.text in _LAW_LETTERS
        or isinstance(head, Word)
        and head.text[0].isupper()
        and node.args[1].args[0].text in ";|"
    )


def spelled_laws(node: Node) -> list[type[Law]]:
    """The laws that a name may spell."""
    return (
        spelled(node.text.removesuffix("cal").lower(), after_tilde=True)
        if isinstance(node, Name | Word)
        else []
    )


def is_own_function(node: Node) -> bool:
    """Whether it is a function of the page's own, at a letter."""
    is_plain = isinstance(node, Apply) and all(map(trees.is_name, c.parameters_of(node)))
    return is_plain and stem(node.args[0]).text in ("f", "g", "h", "u", "phi", "varphi", "T")


def _givens(entry: Entry) -> Iterator[Given]:
    statement = entry.statement
    sides, signs = statement.sides, statement.relations
    subject = entry.subject

    def said(lhs: Node, sign: str, rhs: Node) -> Node:
        return gathered(Qualified, [c.relation(lhs, sign, rhs), *statement.qualifiers])

    if subject is None or not signs and entry.kind != "prose":
        return
    if not signs or entry.kind == "prose" and signs == ["="] and trees.is_name(subject):
        yield Given("condition", c.relation(subject, "=", sides[1]) if signs and sides[1] else subject, entry)
        return
    equal = next((k for k, sign in enumerate(signs) if sign not in EQUAL), len(signs))
    chain = tuple(each for each in (subject, *sides[1 : equal + 1]) if each)
    if "~" in signs and (law := sides[-1] if signs[-1] == "~" else None):
        yield Given("law", said(subject, "~", law), entry, (subject, law))
    if len(chain) > 1 and not any(is_a(each, Listing, ",") for each in chain):
        yield from _equalities(entry, chain)
    if equal == len(signs) or "~" in signs or None in sides or entry.continued:
        return
    tail = [
        each
        for pair in zip(statement.signs[equal:], sides[equal + 1 :], strict=True)
        for each in pair
        if each
    ]
    tree = joined(Relation, [subject, *tail, *sides[-1:] * (len(tail) % 2)])  # type: ignore[list-item]
    if "!=" in signs and entry.kind != "given" and not trees.letters(*tail) <= set("ijkl"):
        return  # "if V is not I" names a case, and does not last
    is_plain = trees.size(tree) < 12 and not any(map(trees.is_operator, walk(tree)))
    if set(signs[equal:]) <= {*c.ORDERS, "in", "succ", "succeq", "perp"} and (
        entry.assumed or is_plain or "in" in signs
    ):
        yield Given("condition", gathered(Qualified, [tree, *statement.qualifiers]), entry)


def _equalities(entry: Entry, chain: tuple[Node, ...]) -> Iterator[Given]:
    subject, qualifiers = chain[0], entry.statement.qualifiers

    def given(kind: str, lhs: Node, rhs: Node) -> Given:
        return Given(kind, gathered(Qualified, [c.relation(lhs, "=", rhs), *qualifiers]), entry, chain)

    is_density = isinstance(subject, Apply) and stem(subject.head).text in ("p", "P", "f", "pi")
    if is_density and is_law(chain[1]) and trees.is_name(c.leaves(subject.args[1].args[0])[0]):
        yield replace(given("law", subject, chain[1]), sides=())
    if is_law(subject) and subject.args[1].args[0].text in (";", "|") and LAW_WORD.search(entry.cues.lead):
        # "x has the beta distribution: Beta(x; a, b) = ..."
        point, *parameters = c.leaves(subject.args[1].args[0])
        law = subject.with_args(
            subject.args[0], subject.args[1].with_args(gathered(Listing, parameters, ","))
        )
        if trees.is_name(point) and subject.args[1].args[0].args[0] == point:
            yield Given("law", c.relation(point, "~", law), entry)
    own = trees.keys(subject)
    values = [each for each in chain[1:] if not own & trees.keys(each)]
    if trees.is_name(subject) and values:
        yield given("definition", subject, values[-1])
    else:
        yield given("equation", subject, chain[-1])
    # In y = g(x) = 2x the middle side is defined too.
    yield from (given("equation", each, chain[-1]) for each in chain[1:-1] if is_own_function(each))
    is_named = len(chain) == 2 and trees.is_name(chain[-1]) and trees.key(chain[-1]) not in own
    # In P(A) = 1 - p = q the last side is named for the one before.
    is_new = (
        len(chain) > 2 and trees.is_name(chain[-1]) and trees.key(chain[-1]) not in trees.keys(*chain[:-1])
    )
    if is_new and chain[-2].args and not trees.is_name(chain[-2]):
        yield replace(given("definition", chain[-1], chain[-2]), sides=chain[:-3:-1])
    if is_named and trees.is_operator(subject) and chain[-1] not in walk(subject):
        yield replace(given("definition", chain[-1], subject), sides=chain[::-1])
