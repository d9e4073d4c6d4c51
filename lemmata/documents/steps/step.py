"""A relation between two neighbouring sides, with what the page has put in force there."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property

from lemmata.diagnosis.formal import Facts
from lemmata.diagnosis.formal.survey import Family, family, split_at_bar, variables
from lemmata.documents.page import EQUAL, Entry, Given, Page
from lemmata.syntax import clauses as c
from lemmata.syntax import tree as t
from lemmata.syntax import trees
from lemmata.syntax.naming import is_transposition
from lemmata.syntax.templates import replaced
from lemmata.syntax.tree import Node, is_a
from lemmata.syntax.trees import Pair


@dataclass(frozen=True)
class Step:
    page: Page
    pair: Pair
    sign: Node
    entry: Entry
    context: tuple[Given, ...]
    restated: Given | None = None  # the given that says just this, and so may not be used for it

    @classmethod
    def at(cls, page: Page, entry: Entry, pair: Pair, sign: Node, also: Entry | None = None) -> Step:
        context = list(page.in_force(entry))
        if also:
            slots = {each.slot for each in context}
            context += [each for each in page.in_force(also) if each.slot not in slots]
        same = [each for each in context if _says(each, pair)]
        others = tuple(each for each in context if each not in same)
        return cls(page, pair, sign, entry, others, next(iter(same), None))

    def of_kind(self, *kinds: str) -> list[Given]:
        return [each for each in self.context if each.kind in kinds]

    def between(self, left: Node, right: Node) -> Step:
        return replace(self, pair=(left, right))

    @property
    def is_first(self) -> bool:
        return self.pair[0] is self.entry.statement.sides[0] and not self.entry.continued

    @cached_property
    def following(self) -> Node | None:
        """What the page next says its right side is equal to."""
        statement = self.entry.statement
        at = next((k for k, each in enumerate(statement.sides) if each is self.pair[1]), None)
        if at is None or at < len(statement.signs):
            return statement.sides[at + 1] if at and statement.relations[at] == "=" else None
        return self.page.next_value(self.entry)

    @cached_property
    def equation_before(self) -> Given | None:
        """The equation just above, if this one may be a rearrangement of it."""
        entry, previous = self.entry, self.entry.previous
        if not previous or self.sign.text != "=" or not self.is_first:
            return None
        if previous.is_conclusion and previous.cues.theorem != entry.cues.theorem:
            return None
        earlier = [each for each in previous.statement.sides if each]
        if set(previous.statement.relations) != {"="} or len(earlier) < 2:
            return None
        numbers = [each for each in earlier if isinstance(each, t.Number)]
        others = [each for each in earlier if not isinstance(each, t.Number)]
        first, last = (numbers[0], others[-1]) if numbers and others else (earlier[0], earlier[-1])
        if entry.cues.zeroed and not numbers:
            first, last = t.ZERO, last if previous.statement.sides[-1] else first
        # An equation in an unknown is solved for its estimate.
        own, theirs = (
            set(trees.variables(t.joined(t.Listing, self.pair))),
            trees.variables(t.joined(t.Listing, (first, last))),
        )
        marked = {
            x: y for x in theirs for y in own - set(theirs) if x not in own and _unmarked(y) == t.label(x)
        }
        first, last = replaced(first, marked), replaced(last, marked)
        given = Given("equation", c.relation(first, "=", last), previous, (first, last))
        names, earlier_names = unknowns(*self.pair), unknowns(first, last)
        is_new_value = first == self.pair[0] and not trees.keys(first) <= trees.keys(last)
        return (
            given
            if 2 * len(names & earlier_names) > len(names)
            and not is_new_value
            and not _says(given, self.pair)
            else None
        )

    @cached_property
    def facts(self) -> Facts:
        ranks: dict[Family, int] = {}
        values: dict[str, tuple[float, ...]] = {}
        symmetric = set[str]()
        for given in self.of_kind("condition"):
            tree = c.core(given.tree)
            if not given.is_near(self.entry) or not isinstance(tree, t.Relation):
                continue
            for name in filter(c.is_variable, t.items(tree.left)):
                if tree.sign.text == "in" and (rank := _rank_in(tree.right)) is not None:
                    ranks.setdefault(family(name), rank)
                elif tree.sign.text == "in" and (listed := _listed(tree.right)):
                    values.setdefault(family(name)[0], listed)
                elif tree.sign.text in ("succ", "succeq") or _is_transposed(tree.right, name):
                    symmetric.add(family(name)[0])
        transposed = {family(each) for each in self.page.transposed(self.entry) if c.is_variable(each)}
        said = (each.subject for each in self.of_kind("equation") if each.is_near(self.entry))
        subject = self.entry.subject
        return Facts(
            ranks=ranks,
            general=frozenset(() if self.entry.cues.symmetry else (name for name, _ in transposed)),
            symmetric=frozenset(symmetric),
            random=frozenset(
                family(x)[0]
                for law in self.of_kind("law")
                if law.is_near(self.entry)
                for x in law.introduced
                if law.subject == x
            ),
            functions=frozenset(each.args[0] for each in said if _is_own_function(each)),
            values=values,
            conventions=dict(self.page.passage.conventions),
            varying=frozenset(
                family(name)[0]
                for part in (t.walk(subject) if subject else ())
                if isinstance(part, t.Apply)
                and trees.is_call(part)
                and t.stem(part.head).text not in trees.ELEMENTARY
                for each in split_at_bar(part.inner)[0]
                for name in variables(each)
            ),
        )


def unknowns(*sides: Node) -> set[str]:
    """The variables of an equation. A sample's mean counts as the sample, and its size not at all."""
    sizes = {
        trees.key(x.above)
        for side in sides
        for x in t.walk(side)
        if isinstance(x, t.Big) and c.is_variable(x.above)
    }
    heads = (
        x.head for side in sides for x in t.walk(side) if isinstance(x, t.Apply) and isinstance(x.head, t.Sub)
    )
    return {each.replace("bar", "[1]") for each in trees.keys(*sides, *heads) - sizes - {"I", "Ibold"}}


def _unmarked(name: Node) -> str:
    return re.sub(r"(?i)hat|\^\*|[_^](?:mle?|map)$", "", t.label(name))


def _is_own_function(subject: Node) -> bool:
    is_plain = isinstance(subject, t.Apply) and all(map(trees.is_name, c.parameters_of(subject)))
    return is_plain and t.stem(subject.args[0]).text not in trees.OPERATORS | {
        "log",
        "ln",
        "exp",
        "Gamma",
        "tr",
        "det",
    }


def _says(given: Given, pair: Pair) -> bool:
    tree = c.core(given.tree)
    if (
        not isinstance(tree, t.Relation)
        or (tree.sign.text in EQUAL) != bool(given.sides)
        and given.kind != "law"
    ):
        return isinstance(tree, t.Relation) and set(pair) <= set(tree.sides)
    return set(map(trees.bare, pair)) <= set(map(trees.bare, {*given.sides, *tree.sides}))


def _rank_in(space: Node) -> int | None:
    if t.stem(space).text not in ("Rbb", "Rbold", "Rcal"):
        return None
    if not isinstance(space, t.Sup) or isinstance(space.script, t.Label):
        return 0
    lengths = space.script.args if is_a(space.script, t.Binary, "times") else [space.script]
    return None if lengths[0] == t.ONE else sum(each != t.ONE for each in lengths)


def _listed(members: Node) -> tuple[float, ...]:
    items = t.items(members.body) if is_a(members, t.Group, "{}") else ()
    texts = [t.label(each) for each in items]
    return tuple(map(float, texts)) if all(each.removeprefix("-").isdigit() for each in texts) else ()


def _is_transposed(node: Node, name: Node) -> bool:
    return isinstance(node, t.Sup) and node.base == name and is_transposition(node.script)
