"""One step of a filter or of a chain: a few variables, all of whose laws are given the same past.

From the law of z_{t-1} given y_{1:t-1}, and of z_t given z_{t-1}, the past is dropped, and each member gets a
name of its own.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from lemmata.binding.draft import Draft
from lemmata.binding.notation import Stage, restates
from lemmata.binding.notations.distributions import calls
from lemmata.binding.notations.distributions.indices import Unfit, offset, shifted
from lemmata.binding.notations.distributions.operators import MEANS
from lemmata.binding.notes import Convention
from lemmata.binding.probability.laws import has_point
from lemmata.syntax import clauses as c
from lemmata.syntax import trees
from lemmata.syntax.templates import rewritten
from lemmata.syntax.tree import (
    EMPTY,
    Apply,
    Listing,
    Name,
    Node,
    Number,
    Sub,
    gathered,
    is_a,
    items,
    joined,
    label,
    stem,
    ungrouped,
    walk,
)

_DENSITIES = {"p", "q"}
_MOMENTS = (*MEANS, "Var", "var", "Vbb", "Cov", "cov")
_MOST_STEPS = 3


@restates(Stage.NAMES)
def read_one_step(draft: Draft) -> None:
    laws = [_as_law(each) for each in draft.givens]
    stated = [each for each in laws if c.is_link(c.core(each), "~") and _time(c.subject_of(each))]
    if (
        not stated
        or len({calls.name_of(x.head) for y in draft.givens for x in calls.calls_in(y, _DENSITIES)}) > 1
    ):
        return
    first = min(stated, key=lambda each: (offset(c.subject_of(each).args[1])[1], not _is_given_past(each)))
    if not _is_given_past(first) or any(map(c.is_range, c.qualifiers(first))):
        return
    with suppress(Unfit):
        step = _Step(c.left_of(first), laws)
        givens = [x for each in laws for x in step.given(each)]
        for claim in draft.claims:
            step.claim(claim)
        draft.givens = givens
        draft.change_claims(lambda each: [step.further(each)])
        past = trees.shown(c.left_of(first).args[1])
        draft.notes.append(Convention(f"all is given {past}, on which the later steps do not depend"))


def _as_law(given: Node) -> Node:
    """p(x | y) = N(x | m, v) as x | y ~ N(m, v)."""
    link = c.core(given)
    if (
        not c.is_link(link, "=")
        or not calls.is_call(link.left, _DENSITIES)
        or not calls.is_law(law := link.right)
    ):
        return given
    subject = link.left.args[1].args[0]
    if isinstance(law, Apply) and has_point(law):
        point, *rest = law.inner.args
        if point != items(subject, "|")[0]:
            return given
        law = law.with_args(law.head, law.argument.with_args(gathered(Listing, rest, ",")))
    return c.qualified(c.relation(subject, "~", law), c.qualifiers(given))


def _time(node: Node) -> Node:
    """The t of x_{t-1}, or EMPTY."""
    letter = offset(node.script)[0] if isinstance(node, Sub) and isinstance(node.base, Name) else EMPTY
    return letter if isinstance(letter, Name) else EMPTY


def _is_run(node: Node) -> bool:
    return isinstance(node, Sub) and is_a(node.script, Listing, ":") and len(node.script.args) == 2


def _is_given_past(law: Node) -> bool:
    """Whether it is given a run that ends near its own time, or is an earlier member given the first."""
    subject, *condition = items(c.left_of(law), "|")
    past = c.leaves(condition[0]) if condition else []
    if any(_is_run(each) and offset(each.args[1].args[1])[0] == _time(subject) for each in past):
        return True
    is_start = len(past) == 1 and isinstance(past[0], Sub) and isinstance(past[0].script, Number)
    return is_start and stem(past[0]) == stem(subject) and offset(subject.args[1])[1] < 0


class _Step:
    def __init__(self, first: Node, givens: Sequence[Node]) -> None:
        self.time, self.past = _time(first.args[0]), c.leaves(first.args[1])
        self.random = {
            stem(c.subject_of(x)) for x in givens if c.classify(x) == "law" and _time(c.subject_of(x))
        }
        for _ in givens:
            defined = (x for x in givens if _time(c.defined_side(x) or EMPTY) and c.classify(x) != "law")
            self.random |= {stem(c.left_of(x)) for x in defined if self.random & set(walk(c.value_of(x)))}

    def given(self, given: Node) -> list[Node]:
        link = c.core(given)
        if c.is_link(link, "=") and all(calls.is_call(each, _DENSITIES) for each in link.sides):
            if len({self._restated(each, False) for each in link.sides}) > 1:
                raise Unfit("laws with names")
            return []  # it says that a step does not depend on the past
        if c.is_link(link, "perp") and link.right:
            left, right = (self._after(c.leaves(ungrouped(each)), False) for each in link.sides)
            if is_a(link.right, Listing, "|") or not left:
                raise Unfit("a plain independence")
            pairs = [c.relation(x, link.sign, y) for x in left for y in right]
            return [self._restated(each, False) for each in pairs]
        return [self._restated(given, False)]

    def claim(self, claim: Node) -> Node:
        return self._restated(claim, True)

    def further(self, claim: Node) -> Node:
        try:
            return self.claim(claim)
        except Unfit as unfit:
            raise claim.unreadable(unfit.args[0]) from None

    def _after(self, conditions: Sequence[Node], is_asked: bool) -> list[Node]:
        """The conditions less the past. What is asked must be given all of it."""
        found, met = [], set()
        for each in conditions:
            runs = [x for x in self.past if _is_run(x) and _is_run(each) and stem(x) == stem(each)]
            if each in self.past:
                met.add(each)
            elif runs:
                (start, end), (own_start, own_end) = runs[0].args[1].args, each.args[1].args
                steps = offset(own_end)[1] - offset(end)[1]
                if start != own_start or offset(own_end)[0] != self.time or not 0 <= steps <= _MOST_STEPS:
                    raise Unfit("a past that is the one in the givens, or a few steps longer")
                met.add(runs[0])
                later = [each.with_args(each.args[0], shifted(end, k + 1)) for k in range(steps)]
                found += later * (stem(each) in self.random)
            else:
                found.append(each)
        if is_asked and met != set(self.past):
            raise Unfit("a formula that is given the same past as the givens are")
        return found

    def _restated(self, tree: Node, is_asked: bool) -> Node:
        def change(node: Node) -> Node | None:
            if self.time in trees.bound_by(node):
                if self.random & set(walk(node)):
                    raise Unfit("one step")
                return node
            is_operator = isinstance(node, Apply) and (
                stem(node.head).text in _MOMENTS or calls.is_call(node, _DENSITIES)
            )
            if is_operator and self.random & set(walk(node.args[1])):
                head = Name("p").at(node) if calls.is_call(node, _DENSITIES) else stem(node.args[0])
                return node.with_args(head, node.args[1].with_args(conditioned(node.args[1].args[0])))
            if c.is_link(node, "~"):
                return node.with_args(conditioned(node.left), node.sign, rewritten(node.right, change))
            if isinstance(node, Sub) and node.base in self.random:
                if _time(node) != self.time and node not in self.past:
                    raise Unfit("one step")
                return Name(f"{node.base.text}_{label(shifted(node.script, 0))}").at(node)
            return None

        def conditioned(inner: Node) -> Node:
            subject, *condition = items(inner, "|")
            held = [
                rewritten(x, change)
                for x in self._after(c.leaves(condition[0]) if condition else [], is_asked)
            ]
            subject = rewritten(subject, change)
            return joined(Listing, [subject, gathered(Listing, held, ",")], "|") if held else subject

        return rewritten(tree, change)
