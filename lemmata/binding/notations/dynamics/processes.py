"""A process such as N(t) or W_t, as one variable for each time at which it is mentioned."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import TypeGuard

import sympy as sp
from sympy import S

from derivations import terms as t
from derivations.algebra import Context
from derivations.laws import ChiSquare, Gamma, NegativeBinomial, Normal, Poisson
from lemmata.binding import binder
from lemmata.binding.declarations import Kind, Symbol
from lemmata.binding.draft import Draft
from lemmata.binding.notation import Stage, restates
from lemmata.binding.notations.distributions.indices import Unfit, substituted
from lemmata.binding.notations.dynamics.gaussian_processes import as_name, joint_normal, with_joint_laws
from lemmata.binding.notations.dynamics.paths import Functionals
from lemmata.binding.notes import Cause, Convention, doubt
from lemmata.binding.phrases import Said, phrase
from lemmata.syntax import clauses as c
from lemmata.syntax import customs, trees
from lemmata.syntax.errors import ReadingError
from lemmata.syntax.naming import bound_names
from lemmata.syntax.templates import filled, replaced
from lemmata.syntax.tree import (
    EMPTY,
    Apply,
    Big,
    Derivative,
    Integral,
    Listing,
    Name,
    Node,
    Number,
    Sub,
    Sum,
    Unary,
    bracketed,
    is_a,
    joined,
    label,
    stem,
    walk,
)

# The parameters that add up over time, in the laws that independent increments can have.
_ADDITIVE = {Poisson: (0,), Normal: (0, 1), Gamma: (0,), ChiSquare: (0,), NegativeBinomial: (0,)}
_MOST_TIMES = 6


@phrase("(homogeneous )?poisson process (with |of )?(rate|intensity|parameter) $")
def _poisson_process(said: Said) -> list[Node] | None:
    bound = said.formulas[0]  # as in "with rate r > 0"
    found = _stated(
        replace(said, formulas=(c.left_of(bound) or bound,)), r"x(t) \sim \mathrm{Poisson}(a \cdot t)"
    )
    return found and found + [bound] * bool(c.signs(bound))


@phrase("(standard )?(brownian ?motion|wiener ?process)( with drift $)?")
def _brownian_motion(said: Said) -> list[Node] | None:
    return _stated(said, r"x(t) \sim N(a \cdot t, t)" if said.formulas else r"x(t) \sim N(0, t)")


def _stated(said: Said, template: str) -> list[Node] | None:
    r"""The subject may be N, N(t), \{N(t), t \ge 0\} or (B_t)_{t \ge 0}."""
    letter = next((each for each in walk(said.subject) if isinstance(each, Name)), None)
    if letter is None or said.statement or isinstance(said.subject, Listing):
        return None
    time = Name("time").at(letter)  # which no rate can be called
    return said.state(template, x=letter, t=time)


@dataclass(frozen=True)
class _Process:
    letter: Node
    time: Node
    law: Node  # of its value at that time
    givens: tuple[Node, ...]  # that say so

    def time_of(self, node: Node) -> Node | None:
        if isinstance(node, Apply) and node.head == self.letter:
            return None if isinstance(node.inner, Listing) else node.inner  # N(m, v) is a law
        return node.script if isinstance(node, Sub) and node.base == self.letter else None

    def law_at(self, time: Node) -> Node:
        return replaced(self.law, {self.time: trees.grouped(time)})


@restates(Stage.PROCESSES)
def name_the_values(draft: Draft) -> None:
    with_joint_laws(draft)
    while (process := _first_process(draft)) is not None:
        draft.givens = [each for each in draft.givens if each not in process.givens]
        _replace_by_values(draft, process)
    _name_stated_values(draft)


def _first_process(draft: Draft) -> _Process | None:
    """A law for the value at a time that is any letter, and on which the law depends."""
    for given in draft.laws:
        subject, law = c.left_of(given), c.value_of(given)
        time = (
            subject.inner
            if isinstance(subject, Apply)
            else subject.script
            if isinstance(subject, Sub)
            else EMPTY
        )
        if not _is_value(subject) or not isinstance(time, Name) or time not in trees.variables(law):
            continue
        process = _Process(c.head_of(stem(subject)), time, law, (given,))
        same = [
            x
            for x in draft.laws
            if (at := process.time_of(c.left_of(x))) and c.value_of(x) == process.law_at(at)
        ]
        if any(process.letter in walk(c.subject_of(x)) for x in draft.laws if x not in same):
            continue  # its increments have laws of their own
        is_counted = (
            c.is_marked(given, "iid")
            or c.is_marked(given, "ind")
            or any(map(c.is_range, c.qualifiers(given)))
        )
        if (
            isinstance(subject, Apply)
            or time.text in customs.TIME
            and not is_counted
            and _has_increments(process)
        ):
            return replace(process, givens=tuple(same))
    return None


def _has_increments(process: _Process) -> bool:
    """Whether the law is one that grows in proportion to time, as Poisson(rt) and N(0, t) do."""
    try:
        (draw,) = binder.read_givens(
            [filled(r"\mathrm{value} \sim f", process.law, f=process.law)]
        ).model.draws
    except (ReadingError, ValueError):
        return False
    time, additive = t.symbol(process.time.text), _ADDITIVE.get(type(draw.law), ())
    rates = [t.evaluated(each) / time if at in additive else each for at, each in enumerate(draw.law.args)]
    return bool(additive) and not any(sp.cancel(each).has(time) for each in rates)


def _replace_by_values(draft: Draft, process: _Process) -> None:
    _write_out_other_processes(draft, process)
    has_increments = _has_increments(process)
    functionals = Functionals(draft, process) if has_increments else None
    values = {
        x: at for each in draft.statements for x in walk(each) if (at := process.time_of(x)) is not None
    }
    binders = (
        x for each in draft.statements for x in walk(each) if isinstance(x, Big | Integral | Derivative)
    )
    is_moving = any(
        c.names(values[x]) & {each.text for each in _variables_of(node)}
        for node in binders
        for x in walk(node)
        if x in values
    )
    if is_moving or len(set(values.values())) > _MOST_TIMES:
        raise process.givens[0].unreadable(f"a process that is used only at up to {_MOST_TIMES} fixed points")
    draft.symbols.append(Symbol(process.letter, Kind.PROCESS, process.givens[0], law=process.law))
    times = list(dict.fromkeys([*values.values(), *(functionals.needed_times() if functionals else ())]))
    if has_increments:
        draft.notes.append(Convention(f"{process.letter.text} starts at 0, and has independent increments"))
        letters = dict.fromkeys(x for each in times for x in trees.variables(each) if x not in draft.known)
        draft.givens += [filled("t > 0", each, t=each) for each in letters]
    order = _Order(draft, process, times)
    names = {at: as_name(joined(Apply, [process.letter, bracketed(at)])) for at in order.distinct}
    if functionals:
        names |= {at: Number("0").at(at) for at in order.distinct if order.is_zero(at)}
        functionals.finish(order.sorted(order.distinct), names, order.first_like)
        draft.givens += _by_increments(
            process, order, {k: v for k, v in names.items() if isinstance(v, Name)}
        )
    else:
        draft.givens += [filled(r"x \sim f", at, x=name, f=process.law_at(at)) for at, name in names.items()]
        draft.notes += [doubt(Cause.JOINT_LAW, *(x.text for x in names.values()))] * (len(names) > 1)
    draft.change_all(partial(replaced, parts={x: names[order.first_like(at)] for x, at in values.items()}))


def _write_out_other_processes(draft: Draft, process: _Process) -> None:
    """X(t) = W(t) - t W(1) holds at every time, so X(s) needs W at s."""
    for left in [c.left_of(each) for each in draft.givens if c.classify(each) == "definition"]:
        given = next(each for each in draft.givens if c.left_of(each) == left)
        other = replace(process, letter=left.args[0] if left.args else EMPTY)
        time, value = other.time_of(left), c.value_of(given)
        times = (at for each in walk(value) if (at := process.time_of(each)) is not None)
        uses = {x: at for y in draft.statements for x in walk(y) if (at := other.time_of(x)) is not None}
        if isinstance(time, Name) and len(uses) > 1 and any(time in walk(each) for each in times):
            draft.givens.remove(given)
            try:
                values = {x: trees.grouped(substituted(value, {time: at})) for x, at in uses.items()}
            except Unfit as unfit:
                raise left.unreadable(unfit.args[0]) from None
            draft.change_all(partial(replaced, parts=values))


def _variables_of(node: Big | Integral | Derivative) -> Sequence[Node]:
    return bound_names(node.below) if isinstance(node, Big) else node.variables


class _Order:
    """What the givens show of which times are equal, and which come first."""

    def __init__(self, draft: Draft, process: _Process, times: list[Node]) -> None:
        plain = [x for x in draft.givens if c.classify(x) != "law" and process.letter not in walk(x)]
        binding = binder.bind(plain, times, lenient=True)
        readings = {each: binding.query(each) for each in times}
        self.terms = {each: reading.term for each, reading in readings.items()}
        self.context = Context.of(t.Model.of(*(each.model for each in readings.values())))
        self.distinct = list(dict.fromkeys(map(self.first_like, times)))

    def first_like(self, time: Node) -> Node:
        return next(each for each, term in self.terms.items() if self.context.equal(term, self.terms[time]))

    def is_zero(self, time: Node) -> bool:
        return self.context.equal(self.terms[time], S.Zero)

    def sorted(self, times: Sequence[Node]) -> list[Node] | None:
        def count_before(time: Node) -> int:
            return sum(
                self.context.holds(sp.Le(self.terms[x], self.terms[time], evaluate=False)) for x in times
            )

        counts = {each: count_before(each) for each in times}
        return sorted(times, key=counts.__getitem__) if len(set(counts.values())) == len(times) else None


def _by_increments(process: _Process, order: _Order, names: dict[Node, Node]) -> list[Node]:
    at = process.givens[0]
    if (times := order.sorted(list(names))) is None:
        return _in_any_order(process, names)
    found = [filled(r"x \sim f", at, x=names[each], f=process.law_at(each)) for each in times[:1]]
    for earlier, later in pairwise(times):
        step = Name(f"Delta_{names[later].text.replace('_', '')}").at(at)
        law = process.law_at(filled("t - s", at, t=later, s=trees.grouped(earlier)))
        found += [
            filled(r"x \sim f", at, x=step, f=law),
            filled("x = y + z", at, x=names[later], y=names[earlier], z=step),
        ]
    return found


def _in_any_order(process: _Process, names: dict[Node, Node]) -> list[Node]:
    """A normal process has a joint law. Two values of any other share all up to the earlier time."""
    at = process.givens[0]
    if stem(c.head_of(process.law)).text in ("N", "Ncal", "Normal"):
        mean, variance = c.parameters_of(process.law)

        def covariance(s: Node, t: Node) -> Node:
            return replaced(
                variance, {process.time: trees.grouped(s) if s == t else filled(r"\min(s, t)", at, s=s, t=t)}
            )

        means = [replaced(mean, {process.time: trees.grouped(each)}) for each in names]
        return [
            joint_normal(at, list(names.values()), means, [[covariance(s, t) for t in names] for s in names])
        ]
    if len(names) != 2:
        raise at.unreadable("givens that put the times in order, as in 0 < s < t < u")
    (s, first), (t, second) = names.items()
    parts = {"s": trees.grouped(s), "t": trees.grouped(t), "x": first, "y": second}
    parts |= {
        "u": Name(f"{process.letter.text}_(min)").at(at),
        "v": Name(f"Delta_{process.letter.text}").at(at),
    }
    parts |= {
        "f": process.law_at(filled(r"\min(s, t)", at, **parts)),
        "g": process.law_at(filled("|t - s|", at, **parts)),
    }
    stated = (
        r"u \sim f",
        r"v \sim g",
        r"s \ne t",
        r"x = u + v \cdot \mathbb{I}(s > t)",
        r"y = u + v \cdot \mathbb{I}(t > s)",
    )
    return [filled(each, at, **parts) for each in stated]


def _name_stated_values(draft: Draft) -> None:
    """Values and increments that have laws of their own. An increment also defines its later end."""
    subjects = [c.subject_of(each) for each in draft.laws]
    values = [each for each in subjects if isinstance(each, Apply) and _is_value(each)]
    stated = [*values, *(each for subject in subjects for each in _ends(subject))]
    if stated:
        draft.symbols += [Symbol(c.head_of(stem(each)), Kind.PROCESS) for each in stated]
        draft.change_givens(partial(_by_stated_increment, subjects))
        draft.change_all(partial(replaced, parts={each: as_name(each) for each in stated}))


def _is_value(node: Node) -> TypeGuard[Apply | Sub]:
    letter = node.head if isinstance(node, Apply) else node.base if isinstance(node, Sub) else EMPTY
    return isinstance(letter, Name) and len(letter.text) == 1 and letter.text.isupper() and letter.text != "P"


def _ends(node: Node) -> tuple[Node, ...]:
    """The later and the earlier value, if it is an increment."""
    if not isinstance(node, Sum) or len(node.terms) != 2 or not is_a(minus := node.terms[1], Unary, "-"):
        return ()
    later, earlier = node.terms[0], minus.operand
    is_increment = (
        _is_value(later) and _is_value(earlier) and c.head_of(stem(later)) == c.head_of(stem(earlier))
    )
    return (later, earlier) if is_increment else ()


def _by_stated_increment(subjects: list[Node], given: Node) -> list[Node] | None:
    if not c.is_link(given, "~") or not (ends := _ends(given.left)):
        return None
    later, earlier = ends
    if later in subjects or earlier not in [*subjects, *(x for each in subjects for x in _ends(each)[:1])]:
        return None
    step = Name(f"Delta_{label(later).replace('_', '')}").at(later)
    return [c.relation(step, given.sign, given.right), c.relation(later, "=", joined(Sum, [earlier, step]))]
