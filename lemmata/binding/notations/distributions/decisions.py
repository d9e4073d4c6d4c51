"""Markov decision processes. A mean along one is written out step by step, in its policy and dynamics."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from lemmata.binding.notations.distributions import calls
from lemmata.binding.notations.distributions.calls import called, is_call, letter_of, name_of
from lemmata.binding.notations.distributions.indices import Unfit, matched, offset, shifted, substituted
from lemmata.binding.notations.distributions.operators import MEANS, Mean
from lemmata.binding.notes import Convention
from lemmata.binding.phrases import Said, phrase
from lemmata.binding.probability.laws import has_point
from lemmata.syntax import clauses as c
from lemmata.syntax import trees
from lemmata.syntax.naming import spelling
from lemmata.syntax.templates import filled, replaced, rewritten
from lemmata.syntax.tree import (
    EMPTY,
    Apply,
    Big,
    Label,
    Name,
    Node,
    Postfix,
    Product,
    Sub,
    Sup,
    gathered,
    is_a,
    items,
    joined,
    stem,
    ungrouped,
    walk,
)

_LONGEST = 4  # steps that one mean may look ahead
Moment = tuple[str, int]  # a letter, and a time counted from the first that a mean is given


class Return(Node):
    """As `nodes.Discounted`, before its densities are restated."""


@phrase("(consider )?(finite |discounted )*(mdp|markov (decision|reward) process)")
def _process(said: Said) -> list[Node] | None:
    return []


@phrase("(transitions?( probabilities| kernel| model)?|dynamics|(stationary |stochastic )?policy) $")
def _kernel(said: Said) -> list[Node] | None:
    is_conditional = isinstance(call := said.formulas[0], Apply) and has_point(call)
    return said.state("a > 0") if is_conditional else None


@dataclass(frozen=True)
class _Dynamics:
    head: Node
    state: str
    action: str  # or none, in a reward process
    reward: str  # if it is drawn with the next state


def _letter(node: Node) -> str:
    return letter_of(c.left_of(node) or node).lower()


def _dynamics(statements: Sequence[Node], names: set[str]) -> _Dynamics | None:
    """From a density of the next state, and perhaps of a reward, given a state and perhaps an action."""
    found = []
    for call in (each for tree in statements for each in calls.calls_in(tree, names)):
        with suppress(Unfit):
            subjects, conditions = (list(map(_letter, each)) for each in calls.sides(call)[:2])
            if len(shared := set(subjects) & set(conditions)) == 1 and len(subjects) <= 2 >= len(conditions):
                action, reward = ("".join(set(each) - shared) for each in (conditions, subjects))
                found.append(_Dynamics(stem(call.head), shared.pop(), action, reward))
    return max(found, key=lambda each: (bool(each.reward), each.head.text == "p"), default=None)


def _is_endless(node: Node) -> bool:
    return is_a(node, Big, "sum") and node.above.text == "infty" and c.is_link(node.below, "=")


def process(
    givens: Sequence[Node], laws: Sequence[Node], claims: Sequence[Node], names: set[str]
) -> Process | None:
    """`laws` are the givens with those that only say which distribution a variable is drawn from."""
    laws = [each for each in laws if c.is_link(c.core(each), "~") and c.is_variable(c.left_of(each))]
    drawn = [replaced(c.value_of(each), {Label("."): c.left_of(each)}) for each in laws]
    statements = [*givens, *claims, *drawn]
    if not (dynamics := _dynamics(statements, names)):
        return None
    found = Process(dynamics, givens, statements, names)
    is_used = any(
        found.is_timed(x) for tree in found.means(statements) for x in c.variables(found.expanded(tree))
    )
    has_products = any(
        is_a(x, Big, "prod") for each in givens if is_call(c.left_of(each), names) for x in walk(each)
    )
    is_decision = (
        dynamics.action or dynamics.reward or any(_is_endless(x) for each in givens for x in walk(each))
    )
    return found if is_used and is_decision and not has_products else None


class Process:
    note = Convention("the process is Markov, and its policy and dynamics are the same at every step")

    def __init__(
        self, dynamics: _Dynamics, givens: Sequence[Node], statements: Sequence[Node], names: set[str]
    ) -> None:
        self.dynamics, self.names = dynamics, names
        self.letters = {dynamics.state, dynamics.action, dynamics.reward} - {""}
        self.densities = [x for tree in statements for x in calls.calls_in(tree, names)]
        self.definitions: dict[Node, Node] = {}  # of G_t and its like
        for _ in givens:
            sides = ((c.defined_side(each), c.value_of(each)) for each in givens)
            timed = [(x, y) for x, y in sides if isinstance(x, Sub) and not self._is_mean(y)]
            self.definitions = {x: y for x, y in timed if any(map(self._is_of_path, c.variables(y)))}
        self.other_givens = [
            each
            for each in givens
            if c.left_of(each) not in self.definitions and not self._names_dynamics(each)
        ]

    def _names_dynamics(self, given: Node) -> bool:
        """p(s' | s, a) = Pr(S_{t+1} = s' | S_t = s, A_t = a)."""
        sides = c.left_of(given), c.value_of(given)
        return all(is_call(each, self.names) for each in sides) and any(
            map(self.is_timed, c.variables(given))
        )

    def _is_of_path(self, variable: Node) -> bool:
        return self.is_timed(variable) or any(stem(variable) == stem(each) for each in self.definitions)

    def is_timed(self, node: Node) -> bool:
        is_member = isinstance(node, Sub) and isinstance(node.base, Name) and len(spelling(node).indices) == 1
        return is_member and _letter(node) in self.letters

    def _is_mean(self, node: Node) -> bool:
        return isinstance(node, Apply) and stem(node.head).text in MEANS

    def means(self, statements: Sequence[Node]) -> Iterator[Node]:
        return (each for tree in statements for each in walk(tree) if self._is_mean(each))

    def expanded(self, tree: Node, depth: int = 0) -> Node:
        """With the names that are defined along the path written out."""

        def change(node: Node) -> Node | None:
            for name, value in self.definitions.items():
                found: dict[Node, Node] = {}
                if (
                    isinstance(node, Sub)
                    and node.base == stem(name)
                    and matched(name.args[1], node.script, found)
                ):
                    if depth > _LONGEST:
                        raise Unfit("a return that is written as a sum")
                    return trees.grouped(self.expanded(substituted(value, found), depth + 1))
            return None

        return rewritten(tree, change)

    def restated(self, tree: Node) -> Node:
        return rewritten(tree, self._change)

    def _change(self, node: Node) -> Node | None:
        if isinstance(node, Sup) and isinstance(node.base, Name) and node.script.text in self.names:
            return joined(Sub, node.args)  # V^pi is no power
        if not self._is_mean(node):
            return None
        body, *condition = items(self.expanded(node.args[1].args[0]), "|")
        if not any(map(self.is_timed, c.variables(body))):
            return None
        return _Path(self, node, c.leaves(condition[0]) if condition else []).mean(self.restated(body))

    def head_for(self, letter: str, mean: Node, conditions: int) -> Node:
        """The policy, or the law of the first state. A subscript of the mean may say which."""
        heads = [
            each.head
            for each in self.densities
            if list(map(_letter, calls.sides(each)[0])) == [letter]
            and len(calls.sides(each)[1]) == conditions
        ]
        script = mean.args[0].args[1] if mean.args[0].args else EMPTY
        named = [each for each in heads if each in walk(script)]
        if not named and name_of(script) in self.names | {"pi"} and conditions:
            return script
        if len(set(named or heads)) != 1:
            raise Unfit("one policy, and a first state or its law")
        return (named or heads)[0]


class _Path:
    """The variables of a process under one mean, each with the letter that stands for its value."""

    def __init__(self, process: Process, mean: Node, held: Sequence[Node]) -> None:
        self.process, self.dynamics, self.at = process, process.dynamics, mean
        self.written = set(walk(process.expanded(mean)))
        self.taken = set(self.written)
        variables = [c.left_of(each) or each for each in held]
        if not all(map(process.is_timed, variables)):
            raise Unfit("conditions on states and actions")
        times = [offset(spelling(each).indices[0]) for each in variables]
        self.clock, self.start = min(times, key=lambda each: each[1], default=(EMPTY, 0))
        self.values = {self._moment(x): c.value_of(y) or y for x, y in zip(variables, held, strict=True)}
        self.present = max((time for letter, time in self.values if letter == self.dynamics.state), default=0)
        later = {moment for moment in self.values if moment[1] >= self.present} - {
            (self.dynamics.reward, self.present)
        }
        if held and not {(self.dynamics.state, self.present)} <= later <= set(self._decision(self.present)):
            raise Unfit("a mean that is given a state, and nothing later than the action in it")

    def _decision(self, time: int) -> list[Moment]:
        return [(letter, time) for letter in (self.dynamics.state, self.dynamics.action)]

    def _moment(self, variable: Node) -> Moment:
        clock, time = offset(spelling(variable).indices[0])
        if clock != self.clock:
            raise Unfit("times that are a fixed number of steps apart")
        return _letter(variable), time - self.start

    def _fresh(self, letter: str) -> Node:
        node: Node = joined(Postfix, [Name(letter).at(self.at)], "'")
        while node in self.taken:
            node = joined(Postfix, [node], "'")
        self.taken.add(node)
        return node

    def mean(self, body: Node) -> Node:
        self._require_linear(body)
        body = rewritten(body, self._unrolled)
        moments = {x: self._moment(x) for x in c.variables(body) if self.process.is_timed(x)}
        weights = self._weights(self.values, set(moments.values()))
        body = replaced(body, {x: trees.grouped(self.values[moment]) for x, moment in moments.items()})
        return _under(weights, body)

    def _require_linear(self, body: Node) -> None:
        """An endless sum is to be replaced by its mean given a state."""
        if not _is_endless(body) and any(map(_is_endless, walk(body))):
            parts = trees.factors(body)
            moving = [x for x in parts if any(map(self.process.is_timed, c.variables(x)))]
            if len(moving) > 1 or len(parts) == 1 and type(body).__name__ not in ("Sum", "Unary", "Group"):
                raise Unfit("a mean that is linear in the return")
            for each in body.args:
                self._require_linear(each)

    def _weights(self, values: dict[Moment, Node], wanted: set[Moment]) -> list[Node]:
        """The densities of what must be drawn to reach the wanted moments. Its letters go into `values`."""
        dynamics, weights = self.dynamics, list[Node]()
        if (dynamics.state, 0) not in values and not values:
            values[dynamics.state, 0] = self._fresh(dynamics.state)
            weights.append(
                called(self.process.head_for(dynamics.state, self.at, 0), [values[dynamics.state, 0]])
            )
        first = max(time for letter, time in values if letter == dynamics.state)
        for time in range(first, first + _LONGEST):
            state, action = self._decision(time)
            if wanted <= values.keys():
                return weights
            if dynamics.action and action not in values:
                values[action] = self._fresh(dynamics.action)
                policy = self.process.head_for(dynamics.action, self.at, 1)
                weights.append(called(policy, [values[action]], [values[state]]))
            if not wanted <= values.keys():
                drawn = {(x, time + 1): self._fresh(x) for x in (dynamics.state, dynamics.reward) if x}
                weights.append(
                    called(dynamics.head, list(drawn.values()), [values[x] for x in (state, action) if x[0]])
                )
                values |= drawn
        raise Unfit("a mean over the next few steps, or of a discounted sum")

    def _unrolled(self, node: Node) -> Node | None:
        """An endless sum, as its terms up to the present and the value of the state that follows."""
        if not _is_endless(node):
            return None
        index, lower = node.args[0].args[0], node.args[0].args[2]
        parts = trees.factors(ungrouped(node.args[2]))
        powers = [
            x for x in parts if isinstance(x, Sup) and index in walk(x.script) and c.is_variable(x.base)
        ]
        if len(powers) != 1 or len(parts) == 1 or not _is_step(powers[0].script, index):
            raise Unfit("a sum of rewards with a discount")
        reward = gathered(Product, [trees.grouped(x) for x in parts if x is not powers[0]])
        timed = [x for x in c.variables(reward) if self.process.is_timed(x)]
        if index in walk(replaced(reward, dict.fromkeys(timed, EMPTY))):
            raise Unfit("a reward that is the same function at every step")

        def term(steps: int, part: Node) -> Node:
            return substituted(part, {index: shifted(lower, steps)})

        # The reward that arrives with a state belongs to the step before it.
        moments = [self._moment(term(0, each)) for each in timed]
        begins = min(time - (letter == self.dynamics.reward) for letter, time in moments)
        written = max(0, self.present + ((self.dynamics.action, self.present) in self.values) - begins)
        now = self._fresh(self.dynamics.state)
        values = {(self.dynamics.state, begins): now}
        weights = self._weights(values, set(moments))
        expected = _under(
            weights, replaced(reward, {x: values[y] for x, y in zip(timed, moments, strict=True)})
        )
        self.taken = self.written | {now}
        step = self._step(now, later := self._fresh(self.dynamics.state))
        self.taken = set(self.written)
        state = joined(Sub, [Name(self.dynamics.state).at(node), self._time(begins + written)])
        tail = Return("", (expected, step, now, later, state, powers[0].base)).at(node)
        terms = [_discounted(term(k, powers[0]), term(k, reward)) for k in range(written)]
        total = _discounted(term(written, powers[0]), tail)
        for each in reversed(terms):
            total = filled("a + b", node, a=each, b=total)
        return trees.grouped(total)

    def _time(self, time: int) -> Node:
        return shifted(self.clock or filled("0", self.at), self.start + time)

    def _step(self, now: Node, later: Node) -> Node:
        """The density of the next state."""
        dynamics = self.dynamics
        if not dynamics.action:
            return called(dynamics.head, [later], [now])
        action = self._fresh(dynamics.action)
        policy = called(self.process.head_for(dynamics.action, self.at, 1), [action], [now])
        return _under([policy], called(dynamics.head, [later], [now, action]))


def _is_step(exponent: Node, index: Node) -> bool:
    return (
        index in trees.operands(exponent)
        and list(walk(exponent)).count(index) == 1
        and len(trees.factors(exponent)) == 1
    )


def _discounted(power: Node, reward: Node) -> Node:
    letter, steps = offset(power.args[1])
    factor = power if letter or steps != 1 else power.args[0]
    return filled(r"g \cdot a", power, g=factor, a=reward) if letter or steps else reward


def _under(weights: Sequence[Node], body: Node) -> Node:
    for weight in reversed(weights):
        body = joined(Mean, [weight, body])
    return trees.grouped(body)
