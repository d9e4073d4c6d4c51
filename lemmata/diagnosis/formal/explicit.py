"""Writing out what notation leaves to the reader: how far an operator reaches, and what is a call.

In an explicit tree every `Apply` is a call, and there is no `Prefix`, no slash and no idle bracket.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from lemmata.diagnosis.formal.choices import Choices, Kind
from lemmata.diagnosis.scope import binds, bound_variables, free_letters
from lemmata.syntax import clauses as c
from lemmata.syntax import customs, trees
from lemmata.syntax import tree as t
from lemmata.syntax.differentials import as_derivative, restemmed
from lemmata.syntax.naming import is_transposition
from lemmata.syntax.templates import replaced
from lemmata.syntax.tree import Node, is_a, stem
from lemmata.syntax.vocabulary import PREFIXES, words

MEANS = words("E Ebb Ebold")
SPREADS = words("Var var Vbb Cov cov Corr corr")
LOGS = words("log ln lg")
TOP = t.Name("top")
_TIMES = ("cdot", "times", "*")


def call(head: Node, inner: Node) -> t.Apply:
    return t.Apply("", (head, t.Group("()", (inner,))))


def product(parts: Sequence[Node]) -> Node:
    return parts[0] if len(parts) == 1 else t.Product("", tuple(parts))


def total(parts: Sequence[Node]) -> Node:
    return parts[0] if len(parts) == 1 else t.Sum("", tuple(parts))


def standing_alone(node: Node) -> Iterator[Node]:
    """The variables that stand somewhere with no bracket after them, and so have values."""
    if c.is_variable(node):
        yield node
    elif isinstance(node, t.Apply | t.Prefix):
        yield from standing_alone(node.args[1])
    elif isinstance(node, t.Derivative) and c.is_variable(node.body):
        yield from node.variables
    else:
        for part in node.args:
            yield from standing_alone(part)


class Explicit:
    def __init__(self, sides: Sequence[Node], choices: Choices, functions: Collection[Node] = ()) -> None:
        self.take = choices.take
        self.alone = {each for side in sides for each in standing_alone(side)} - set(functions)
        self.functions = functions
        self.counts = {x.above for side in sides for x in t.walk(side) if isinstance(x, t.Big)}
        self.members = {
            x for side in sides for x in t.walk(side) if isinstance(x, t.Sub) and isinstance(x.base, t.Name)
        }
        self.has_mean = any(stem(each).text in MEANS | SPREADS for side in sides for each in t.walk(side))
        # A sum over x_k, where no other x has an index, is a sum over x.
        bound = {x for side in sides for part in t.walk(side) for x in bound_variables(part)}
        summed = {each for each in self.members if each in bound}
        others = {each.base for each in self.members - summed} | self.alone
        self.lone = {
            x
            for x in summed
            if x.base not in others and sum(y.base == x.base for y in summed) == 1 and self.has_mean
        }
        products = (x for side in sides for x in t.walk(side) if isinstance(x, t.Product | t.Apply))
        self.has_primed_factor = any(is_a(x, t.Postfix, "'") for each in products for x in each.args)
        self.known: dict[Node, Node] = {}

    def __call__(self, node: Node) -> Node:
        if not node.args:
            return node
        if node not in self.known:
            self.known[node] = self._written_out(node)
        return self.known[node]

    def _written_out(self, node: Node) -> Node:
        match node:
            case t.Sup(script=t.Label(text="+" | "-")) if isinstance(
                stem(node.base), t.Name
            ) and c.is_variable(node.base):
                return restemmed(node.base, t.Name(stem(node.base).text + node.script.text))
            case t.Group(text="⟨⟩") if not isinstance(node.body, t.Listing):
                return call(t.Name("Ebb"), self(node.body))
            case t.Sub(base=t.Group(text="⟨⟩") as mean) if not isinstance(mean.body, t.Listing):
                return call(t.Sub("", (t.Name("Ebb"), self(node.script))), self(mean.body))
            case t.Frac(above=t.Sum() as whole) if slope := _slope_of_sum(node, whole):
                return self(slope)
            case t.Sub() if node in self.lone:
                return node.base
            case t.Sub(base=t.Name(text="p")) if (value := self._value_beside(node)) and self.take(
                Kind.VALUES
            ):
                return call(node.base, value)
            case t.Group(text="||") if node in self.counts:
                return t.Name(f"|{t.label(node.body)}|")
            case t.Sum():
                return self._sum(node.terms)
            case t.Group(text="()" | "[]" | "{}"):
                return self._group(node)
            case t.Binary(text="/"):
                return self._slash(node)
            case t.Binary() if node.text in _TIMES:
                parts = trees.factors(node.with_text("cdot"))
                if any(isinstance(each, t.Dots) for each in parts):
                    return self._product(parts)
                return t.Binary("cdot", (self(node.left), self(node.right)))
            case t.Product():
                return self._product(node.factors)
            case t.Prefix():
                return self._prefix(node.head, t.factors(node.argument))
            case t.Big() | t.Integral() if twins := _twins(node):
                return self(node.with_args(*(x if x is node.body else replaced(x, twins) for x in node.args)))
            case t.Big() | t.Derivative():
                return self._operator(node)
            case t.Apply() | t.Sub() | t.Sup() | t.Postfix():
                parts = self._apart(node)
                return self._product(parts) if len(parts) > 1 else self._scripted(node)
        return node.with_args(*map(self, node.args))

    def _value_beside(self, weight: t.Sub) -> Node | None:
        """The x_i of which p_i is the probability."""
        values = [
            x
            for x in self.members
            if x.script == weight.script and x != weight and t.Name(x.base.text.upper()) in self.alone
        ]
        return values[0] if len(values) == 1 and self.has_mean else None

    def _group(self, node: t.Group) -> Node:
        body = node.body
        if is_a(body, t.Table, "array", "matrix") and [len(row.args) for row in body.rows] == [1, 1]:
            above, below = (self(row.args[0]) for row in body.rows)
            if node.text == "()" and not any("bold" in each for each in c.names(body)):
                return t.Binom("", (above, below))
        return node.with_args(self(body)) if isinstance(body, t.Listing | t.Relation) else self(body)

    def _slash(self, node: t.Binary) -> Node:
        left, (first, *rest) = node.left, t.factors(node.right)
        if isinstance(left, t.Prefix) and self.take(Kind.LONG_LOG):
            return call(left.head, self(node.with_args(left.argument, node.right)))
        if rest and self.take(Kind.SHORT_SLASH):
            return product([t.Frac("", (self(left), self(first))), self._product(rest)])
        return t.Frac("", (self(left), self(node.right)))

    def _apart(self, node: Node) -> list[Node]:
        """The factor p(1-p)^2 as p and (1-p)^2."""
        inner = stem(node)
        if not isinstance(inner, t.Apply) or self._is_call(inner):
            return [node]
        return [inner.head, restemmed(node, inner.argument)]

    def _is_call(self, node: t.Apply) -> bool:
        head, name = node.head, stem(node.head)
        if head in self.functions or isinstance(node.inner, t.Listing | t.Relation):
            return not isinstance(head, t.Sup) or not is_transposition(head.script)
        if name.text in PREFIXES | MEANS | SPREADS and head not in self.alone:
            return True
        if isinstance(head, t.Sup) and not c.is_variable(head):
            return (
                trees.is_call(node) and head.base not in self.alone and not self.take(Kind.PRODUCT, name.text)
            )
        if head in self.alone:
            if trees.is_call(node) and (isinstance(name, t.Word) or name.text in trees.OPERATORS):
                return not self.take(Kind.PRODUCT, name.text)
            return self.take(Kind.CALL, name.text)
        is_sure = trees.is_call(node) and (c.is_variable(node.inner) or name.text in trees.OPERATORS)
        if trees.is_call(node) or name.text in customs.FUNCTION | customs.DENSITY - {"p"} | {"sigma", "H"}:
            return is_sure or not self.take(Kind.PRODUCT, name.text)
        return self.take(Kind.CALL, name.text)

    def _scripted(self, node: Node) -> Node:
        match node:
            case t.Apply():
                return call(self._head(node.head), self(node.inner))
            case t.Postfix(text="'") if not c.is_variable(node) or self._may_be_transposed(node.base):
                return t.Sup("", (self(node.base), TOP))
            case t.Sup() if isinstance(node.base, t.Sub) and is_a(node.base.base, t.Group, "[]"):
                if not is_transposition(node.script) and not is_a(node.script, t.Number, "2"):
                    return t.Evaluated("", (self(node.base.base), self(node.base.script), self(node.script)))
            case t.Sup() if isinstance(node.base, t.Apply) and not is_transposition(node.script):
                name, inner = stem(node.base.head).text, node.base.inner
                is_usual = name in MEANS and isinstance(inner, t.Sum) and node.base.argument.text == "()"
                if name in MEANS | LOGS and is_usual != self.take(Kind.POWER_INSIDE):
                    return call(self._head(node.base.head), t.Sup("", (self(inner), self(node.script))))
            case t.Sup() if isinstance(node.script, t.Name) and c.is_variable(node.base):
                is_power = is_transposition(node.script) or node.base.text == "e"
                if not is_power and self.take(Kind.RAISED_INDEX, node.script.text):
                    return node.with_args(node.base, t.Group("()", (node.script,)))
        return node if c.is_variable(node) else node.with_args(*map(self, node.args))

    def _head(self, head: Node) -> Node:
        is_averaged = isinstance(head, t.Sub) and stem(head).text in MEANS | SPREADS
        return head.with_args(head.args[0], self(head.args[1])) if is_averaged else head

    def _may_be_transposed(self, base: Node) -> bool:
        return self.has_primed_factor and self.take(Kind.PRIME_TRANSPOSES)

    def _product(self, factors: Sequence[Node]) -> Node:
        parts = [each for factor in factors for each in self._apart(factor)]
        for at, part in enumerate(parts[:-1]):
            rest = parts[at + 1 :]
            if (
                isinstance(part, t.Derivative)
                and len(set(part.variables)) == 1
                and is_a(rest[0], t.Group, "()")
            ):
                name, place = part.variables[0], rest[0].body
                if place == name or not isinstance(place, t.Listing) and self.take(Kind.CALL, "a derivative"):
                    taken = t.Evaluated("", (part, c.relation(name, "=", place), t.EMPTY))
                    return self._product([*parts[:at], part if place == name else taken, *rest[1:]])
            if (
                c.is_variable(part)
                and stem(part).text in MEANS
                and (part.text != "E" or len(rest) == 1 and not self.take(Kind.PRODUCT, "E"))
            ):
                inside = rest[:1] if rest[1:] and self.take(Kind.SHORT_OPERATOR) else rest
                later = next((k for k, each in enumerate(inside) if k and _is_mean(each)), len(inside))
                averaged = call(self._head(part), self._product(inside[:later]))
                outside = [self._product(rest[later:])] if rest[later:] else []
                return product([*map(self, parts[:at]), averaged, *outside])
            if isinstance(part, t.Prefix) and part.head.text in LOGS and self.take(Kind.LONG_LOG):
                logged = call(part.head, self._product([part.argument, *rest]))
                return product([*map(self, parts[:at]), logged])
        return product([self(each) for each in parts])

    def _prefix(self, head: Node, factors: Sequence[Node]) -> Node:
        if len(factors) > 1 and self.take(Kind.SHORT_LOG):
            return product([call(head, self(factors[0])), self._product(factors[1:])])
        return call(head, self._product(factors))

    def _operator(self, node: t.Big | t.Derivative) -> Node:
        parts = trees.factors(node.body)
        cut = len(parts)
        if is_a(node, t.Big, "nabla") and not node.below:  # a gradient in no named variable is a new function
            first = stem(parts[0])
            name = stem(first.head if isinstance(first, t.Apply) else first)
            if isinstance(name, t.Name | t.Word):
                slope = name.with_text(f"{'H' if node.above else 'g'}∇{name.text}bold")
                new = call(restemmed(first.head, slope), first.inner) if isinstance(first, t.Apply) else slope
                return self._product([restemmed(parts[0], new), *parts[1:]])
        elif is_a(node, t.Big, "prod"):
            used = [k + 1 for k, each in enumerate(parts) if set(binds(node)) & free_letters(each)]
            cut = used[-1] if used and used[-1] < cut and self.take(Kind.SHORT_PRODUCT) else cut
        elif _is_slope(node) and cut > 1 and self.take(Kind.SHORT_OPERATOR):
            cut = 1
        body = self(node.body) if cut == len(parts) else self._product(parts[:cut])
        whole = (
            node.with_args(
                self._range(node.below), t.Name("T") if node.above == TOP else self(node.above), body
            )
            if isinstance(node, t.Big)
            else node.with_args(body, *(self(x) if _may_be_indexed(x) else x for x in node.args[1:]))
        )
        return whole if cut == len(parts) else product([whole, self._product(parts[cut:])])

    def _range(self, below: Node) -> Node:
        return (
            below.with_args(*map(self._range, below.args))
            if isinstance(below, t.Relation | t.Listing)
            else self(below)
        )

    def _sum(self, terms: Sequence[Node]) -> Node:
        done: list[Node] = []
        for term in reversed(terms):
            done = self._absorbing(term, done)
        return total([self(each) for each in done])

    def _absorbing(self, term: Node, later: list[Node]) -> list[Node]:
        """The terms, after an operator that this one ends in has taken in those that belong to it."""
        is_open = isinstance(term, t.Product | t.Unary) or is_a(term, t.Binary, *_TIMES)
        end = 0 if isinstance(term, t.Derivative) else len(term.args) - 1
        if not later or not (is_open or _is_slope(term) or is_a(term, t.Big, "sum")):
            return [term, *later]
        last, *later = self._absorbing(term.args[end], later)
        if not is_open and later:
            names = set(binds(term)) if term.text == "sum" else set()
            count = max((k + 1 for k, each in enumerate(later) if names & free_letters(each)), default=0)
            count = len(later) if count < len(later) and self.take(Kind.LONG_SUM) else count
            if count:
                last, later = t.Group("()", (total([last, *later[:count]]),)), later[count:]
        return [term.with_args(*term.args[:end], last, *term.args[end + 1 :]), *later]


def _twins(node: t.Big | t.Integral) -> dict[Node, Node]:
    """Under a sum or after a d, authors leave out the bold that its variable has in the body."""
    used = free_letters(node.body)
    unused = (x for x in bound_variables(node) if isinstance(x, t.Name) and x.text not in used)
    return {x: t.Name(x.text + "bold") for x in unused if x.text + "bold" in used}


def _slope_of_sum(fraction: t.Frac, whole: t.Sum) -> Node | None:
    """A derivative whose sum has no brackets after its sign."""
    if t.factors(whole.terms[0])[0].text != "partial":
        return None
    first = as_derivative(fraction.with_args(whole.terms[0], fraction.below))
    return first and first.with_args(whole.with_args(first.args[0], *whole.terms[1:]), *first.args[1:])


def _may_be_indexed(variable: Node) -> bool:
    return isinstance(variable, t.Sup) and isinstance(variable.script, t.Name)


def _is_slope(node: Node) -> bool:
    return isinstance(node, t.Derivative) or is_a(node, t.Big, "nabla")


def _is_mean(node: Node) -> bool:
    base = stem(node)
    return stem(base.head if isinstance(base, t.Apply) else base).text in MEANS
