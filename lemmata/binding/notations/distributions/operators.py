"""Means, divergences and entropies under named distributions, restated with calls of their densities."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from lemmata.binding.notations.distributions import calls
from lemmata.binding.notations.distributions.calls import called, is_call, letter_of, name_of
from lemmata.binding.notations.distributions.indices import Unfit, letters_of_indices, substituted
from lemmata.syntax import clauses as c
from lemmata.syntax import trees
from lemmata.syntax.templates import filled, replaced, rewritten
from lemmata.syntax.tree import (
    EMPTY,
    Apply,
    Big,
    Group,
    Label,
    Listing,
    Name,
    Node,
    Prefix,
    Product,
    Sub,
    factors,
    gathered,
    is_a,
    items,
    joined,
    label,
    stem,
    ungrouped,
    walk,
)

MEANS = ("E", "Ebb", "Ebold")
_VARIANCES = ("Var", "var", "Vbb", "Cov", "cov")
_ENTROPIES = ("H", "Hbb", "Hcal")
_DOT = Label(".")


class Mean(Node):
    """A call of a density, and a body that is averaged over its subjects."""


class Divergence(Node):
    """Two densities at the same variables."""


def divergence_operands(node: Node) -> tuple[Node, ...]:
    if not isinstance(node, Apply):
        return ()
    name, inner = label(node.head).replace("_", "").replace("cal", ""), node.inner
    is_named = name in ("KL", "DKL", "KLD") and is_a(inner, Listing, "||", ",")
    return (
        inner.args
        if (is_named or name == "D" and is_a(inner, Listing, "||")) and len(inner.args) == 2
        else ()
    )


def sources(tree: Node) -> Iterator[Node]:
    """What stands where only a distribution can."""
    for node in walk(tree):
        yield from divergence_operands(node)
        if isinstance(node, Sub) and node.base.text in (*MEANS, *_VARIANCES):
            for each in items(node.script):
                yield from factors(each.right) if c.is_link(each, "~") else [each] * isinstance(each, Apply)


class Operators:
    def __init__(self, statements: Sequence[Node], names: set[str], usual: str) -> None:
        """`usual` names the distribution that a given says its variable is drawn from."""
        self.names, self.usual = names, usual
        self.known: list[tuple[Apply, calls.Call]] = []
        for node in (each for tree in statements for each in calls.calls_in(tree, names)):
            with suppress(Unfit):
                self.known.append((node, calls.parsed(node)))
        sides = ((c.defined_side(each), c.value_of(each)) for each in statements)
        self.defined = {
            stem(c.head_of(side)): value for side, value in sides if side and not is_call(side, names)
        }

    def restated(self, tree: Node) -> Node:
        return rewritten(tree, self._change)

    def _change(self, node: Node) -> Node | None:
        if isinstance(node, Product):
            at = next((k for k, x in enumerate(node.factors[:-1]) if stem(x).text in MEANS), None)
            if at is not None and isinstance(node.factors[at], Sub):
                operand = joined(Group, [gathered(Product, node.factors[at + 1 :])], "[]")
                mean = joined(Apply, [node.factors[at], operand])
                return self.restated(gathered(Product, [*node.factors[:at], mean]))
        if is_a(node, Big, "nabla") and (parts := self._score_and_rest(node.body)):
            score = trees.grouped(node.with_args(node.below, node.above, parts[0]))
            return self.restated(joined(Product, [score, *parts[1:]]))
        if not isinstance(node, Apply):
            return None
        if operands := divergence_operands(node):
            return self._divergence(node, *operands)
        name = stem(node.head).text
        if label(node.head).removeprefix("D_") in ("JS", "JSD") and len(node.inner.args) == 2:
            halves = r"(\frac{1}{2} KL(a \| \frac{a + b}{2}) + \frac{1}{2} KL(b \| \frac{a + b}{2}))"
            return self.restated(
                filled(halves.replace("KL", r"\mathrm{KL}"), node, a=node.inner.args[0], b=node.inner.args[1])
            )
        if name in _ENTROPIES and all(map(self._is_distribution, items(node.inner))) and not node.head.args:
            first, *other = items(node.inner)
            weight = self._applied(first)
            density = self._applied(other[0], weight) if other else weight
            return filled("(-a)", node, a=self._mean([weight], filled(r"\log(a)", node, a=density)))
        return self._moment(node) if name in (*MEANS, *_VARIANCES) and not is_call(node, self.names) else None

    def _score_and_rest(self, body: Node) -> list[Node]:
        """A gradient before log p(x) f(x) is of the logarithm alone."""
        first, *rest = factors(body)
        density, *more = factors(calls.logged(first))
        if more and isinstance(first, Prefix) and not is_call(more[0], self.names):
            first, rest = first.with_args(first.head, density), more + rest
        return [first, *rest] if rest and is_call(calls.logged(first), self.names) else []

    def _is_distribution(self, node: Node) -> bool:
        return is_call(node, self.names) or c.is_variable(node) and name_of(node) in self.names

    def _divergence(self, node: Apply, first: Node, second: Node) -> Node | None:
        if not any(map(self._is_distribution, (*walk(first), *walk(second)))):
            return None
        models = [x for x in (*walk(first), *walk(second)) if is_call(x, self.names) and _DOT not in walk(x)]
        bare = (x for x in (*walk(first), *walk(second)) if self._is_distribution(x))
        like = (
            models[0]
            if models and not c.is_variable(first)
            else next(filter(None, map(self._usual, bare)), EMPTY)
        )
        weight = self._applied(first, like)
        return joined(
            Divergence, [weight, self._applied(second, weight if is_call(weight, self.names) else like)]
        )

    def _usual(self, head: Node, subjects: Sequence[Node] = ()) -> Node:
        """The call that a bare name stands for: the one with these subjects, or else with the most."""
        own = [node for node, _ in self.known if node.head == head]
        own = own or [node for node, _ in self.known if name_of(node.head) == name_of(head) and not head.args]
        if subjects:
            letters = set(map(letter_of, subjects))
            own = [each for each in own if set(map(letter_of, calls.sides(each)[0])) == letters]
        return max(own, key=lambda each: len(calls.sides(each)[0]), default=EMPTY)

    def _applied(self, source: Node, like: Node = EMPTY, subjects: Sequence[Node] = ()) -> Node:
        """A distribution, or a formula in some, as a density at these subjects or those of another call."""
        source = ungrouped(source)
        subjects = subjects or (calls.sides(like)[0] if isinstance(like, Apply) else [])
        if isinstance(source, Apply) and _DOT in walk(source):
            subjects = subjects or self._subjects(self._usual(source.head), source)
            return replaced(source, {_DOT: gathered(Listing, subjects, ",")})
        if calls.is_law(source) and subjects:
            return calls.with_point(source, subjects[0])
        if isinstance(source, Apply) and (is_call(source, self.names) or stem(source.head) in self.defined):
            return source
        if c.is_variable(source) and name_of(source) in self.names:
            usual = self._usual(source, subjects)
            _, conditions, fixed = calls.sides(usual) if isinstance(usual, Apply) else ([], [], [])
            return called(source, subjects or self._subjects(usual, source), conditions + fixed)
        if isinstance(source, Name) and source in self.defined:
            return trees.grouped(self._applied(self.defined[source], like, subjects))
        return source.with_args(*(self._applied_within(each, subjects) for each in source.args))

    def _applied_within(self, part: Node, subjects: Sequence[Node]) -> Node:
        changed = self._applied(part, EMPTY, subjects)
        return part.with_args(changed) if isinstance(part, Group) else changed

    def _subjects(self, call: Node, source: Node) -> list[Node]:
        if not isinstance(call, Apply):
            raise Unfit(f"a formula that shows which variable {trees.shown(source)} is the distribution of")
        return [c.left_of(each) or each for each in calls.sides(call)[0]]

    def _moment(self, node: Apply) -> Node | None:
        script = node.head.script if isinstance(node.head, Sub) else EMPTY
        body, *condition = items(node.inner, "|")
        held = c.leaves(condition[0]) if condition else []
        weights = self._weights(script, body, held)
        if not weights:
            return None
        values = {each.left: each.right for each in held if c.is_link(each, "=")}
        body = self.restated(substituted(body, values))
        if stem(node.head).text in MEANS:
            return self._mean(weights, body)
        first, second = body.args if is_a(body, Listing, ",") and len(body.args) == 2 else (body, body)
        is_vector = any("bold" in each for each in c.names(body))
        times = r"(a) \cdot (b)" + r"^\top" * is_vector
        means = [
            self._mean(weights, each) for each in (first, second, filled(times, node, a=first, b=second))
        ]
        return filled(f"(c - {times})", node, a=means[0], b=means[1], c=means[2])

    def _mean(self, weights: Sequence[Node], body: Node) -> Node:
        for weight in reversed(weights):
            body = joined(Mean, [weight, body])
        return body

    def _weights(self, script: Node, body: Node, held: list[Node]) -> list[Node]:
        """The densities that a mean is under, outermost first."""
        stated = _stated(script)
        if stated and all(self._is_distribution(source) or calls.is_law(source) for _, source in stated):
            if all(calls.is_law(source) for _, source in stated):
                return []
            found = [self._weight(variables, source, body, held) for variables, source in stated]
            return [_given_too(each, held) for each in found]
        over, *given = items(script, "|") or [EMPTY]
        held = held + [each for part in given for each in items(part)]
        head = self._usual_head(bool(held))
        mine = self._averaged(name_of(head), body, held, anywhere=not held)
        listed = [x for x in items(over) if letter_of(x) in self._letters(name_of(head), anywhere=not held)]
        if script and not listed:
            head = next(
                (x.head for x, _ in self.known if isinstance(x.head, Sub) and x.head.script == script), EMPTY
            )
        if not head or not (listed or mine):
            raise Unfit("a mean that says which distribution it is under")
        return [called(head, listed or mine, held)]

    def _weight(self, variables: list[Node], source: Node, body: Node, held: list[Node]) -> Node:
        if c.is_variable(source) and not variables:
            usual = self._usual(source)
            covered = set(map(letter_of, self._subjects(usual, source)))
            variables = self._averaged(name_of(source), body, held)
            if held and variables:
                return called(source, variables, held)
            variables = [] if set(map(letter_of, variables)) <= covered and not held else variables
        return self._applied(source, EMPTY, variables)

    def _usual_head(self, is_conditional: bool) -> Node:
        """A mean with no bar is under the approximation, if there is one."""
        names = [self.usual, *["q"] * (not is_conditional), "p"]
        heads = (node.head for name in names for node, _ in self.known if name_of(node.head) == name)
        head = next(heads, EMPTY)
        return stem(head) if name_of(head) == "q" and not isinstance(head, Sub) else head

    def _letters(self, name: str, anywhere: bool = False) -> set[str]:
        """The letters of the variables of a distribution. A q that is being updated has those of p too."""
        names = {name, "p"} if anywhere and name == "q" and self._is_updated else {name}
        own = (call for node, call in self.known if name_of(node.head) in names)
        return {letter_of(x.variable) for call in own for x in call.subjects}

    @property
    def _is_updated(self) -> bool:
        return any(call.name.startswith("q^") for _, call in self.known)

    def _averaged(self, name: str, body: Node, held: list[Node], anywhere: bool = False) -> list[Node]:
        """The variables of a distribution that a body depends on, and that are not held."""
        letters = {each.lower() for each in self._letters(name, anywhere)}
        fixed = {each for x in held for each in (x.sides if c.is_link(x, "=") else [x])}
        wholes = {letter_of(each).lower() for each in fixed if isinstance(each, Name)}
        found: list[Node] = []
        for variable, is_running in self._free(body, set()):
            if letter_of(variable).lower() in letters - wholes and variable not in fixed:
                found.append(stem(variable) if is_running else variable)
        every = {letter_of(each) for each in found if isinstance(each, Name)}
        return [x for x in dict.fromkeys(found) if isinstance(x, Name) or letter_of(x) not in every]

    def _free(self, tree: Node, seen: set[Node]) -> Iterator[tuple[Node, bool]]:
        """Each variable, through defined names, and whether its index is bound inside the tree."""
        bound = {each for node in walk(tree) for each in trees.bound_by(node) if node.text != "nabla"}
        for each in (x for x in c.variables(tree) if x not in bound and name_of(x) not in self.names):
            yield each, bool(letters_of_indices(each) & bound)
            if stem(each) in self.defined.keys() - seen and isinstance(each, Name):
                yield from self._free(self.defined[each], seen | {each})


def _stated(script: Node) -> list[tuple[list[Node], Node]]:
    """The variables and the source of each part of a subscript such as x ~ p, z ~ q(z | x)."""
    found: list[tuple[list[Node], Node]] = []
    for part in c.conditions(script):
        if c.is_link(part, "~"):
            variables = list(items(ungrouped(part.left)))
            parts = factors(part.right)
            found += [(variables * (len(parts) == 1), each) for each in parts]
        else:
            found += [([], each) for item in items(part) for each in factors(item)]
    return found


def _given_too(weight: Node, held: list[Node]) -> Node:
    if not held or not isinstance(weight, Apply) or calls.is_law(weight):
        return weight
    subjects, conditions, fixed = calls.sides(weight)
    known = [c.left_of(each) or each for each in held]
    others = [each for each in conditions + fixed if each not in known]
    return called(weight.head, [each for each in subjects if each not in known], held + others)
