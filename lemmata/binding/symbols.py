"""The symbol table: what each name is, from the trees of the givens and the formulas alone."""

from __future__ import annotations

from collections.abc import Sequence

from lemmata.binding.declarations import Kind, Symbol, declared_by
from lemmata.binding.described import described_laws
from lemmata.binding.families import Families
from lemmata.binding.usage import Usage
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.naming import key_of, spelling, twin, unmarked
from lemmata.syntax.tree import (
    Apply,
    Listing,
    Name,
    Node,
    Number,
    Prefix,
    Relation,
    Sub,
    Sup,
    items,
    label,
    stem,
    ungrouped,
    walk,
)


class SymbolTable(Families):
    """Names are looked up by `key`. A name that no given declares is a constant, an index or a size."""

    def __init__(
        self,
        givens: Sequence[Node],
        formulas: Sequence[Node],
        matrices: Sequence[Node] = (),
        known: Sequence[Symbol] = (),
    ) -> None:
        super().__init__(givens, formulas)
        self.givens = givens
        self.entries: dict[str, Symbol] = {self.key(each.name): each for each in known}
        self.varying |= {each.name.text for each in known}
        self.described = described_laws(self, givens)
        self.functions: dict[str, Node] = {}  # each with the given that defines it
        self.drawn: set[str] = set()
        self.defined: set[str] = set()
        self.declared: set[str] = set()  # that have a domain
        self.laws: list[Apply] = []  # with their parameters
        self.unequal: set[frozenset[str]] = set()  # pairs of letters that a given says differ
        self._uses: dict[str, list[Node]] = {}  # the variables in the definition of a name
        for given in givens:
            self._note_bounds(c.core(given))
            self._declare(given)
        self.generic = self._generic()  # arguments of densities that no law describes
        indexed = (
            x for each in givens if c.classify(each) == "definition" for x in c.introduced_variables(each)
        )
        # Such as the t of S_t = x_1 + ... + x_t, which is no fixed size unless the claim uses it.
        self.running = {x.text for each in indexed for x in spelling(each).indices}.difference(
            *map(c.names, formulas)
        )
        self.abbreviated = {name for name in self.functions if not self._is_also_a_value(name)}
        self.matrix_like |= {name for name in self.wholes & self.families if (name, 0) in self.ranges}
        sides = (
            x
            for each in (*givens, *formulas)
            for node in walk(each)
            if node is not each
            for x in c.pairs(node)
        )
        is_a_value = any(Name("i") in each.sides for each in sides)  # as in P(Z = i)
        self.may_be_imaginary = not is_a_value and not self.is_ever_an_index("i") and _leaves_i_open(givens)
        self.note_matrices(matrices)
        if "T" not in self.bare:
            self.note_matrices(self.raised_to_t)

    def lookup(self, name: Node) -> Symbol:
        key = self.key(name)
        if found := self.entries.get(key) or self.entries.get(stem(name).text if key.endswith("[]") else ""):
            return found
        if key in self.generic:
            return Symbol(name, Kind.RANDOM)
        if key in self.sizes or key in self.indices:
            return Symbol(name, Kind.INDEX if key in self.indices else Kind.SIZE)
        if key in self.bare or not self.calls.get(name):
            return Symbol(name, Kind.CONSTANT)
        if stem(name).text in customs.DENSITY:
            return Symbol(name, Kind.DENSITY)
        return Symbol(name, Kind.FUNCTION if stem(name).text in customs.FUNCTION else Kind.OPERATOR)

    def is_kind(self, name: Node, kind: Kind) -> bool:
        found = self.entries.get(name.text)
        return found is not None and found.kind is kind

    def covers(self, formula: Node) -> bool:
        """Whether a further formula uses names only in ways that the table has seen."""
        more = Usage([], [formula])
        return (
            more.mentioned <= self.mentioned
            and more.bare <= self.bare
            and more.families <= self.families
            and more.matrix_like <= self.matrix_like
            and more.squares <= self.squares
            and more.sizes <= self.sizes
            and more.from_zero <= self.from_zero
            and {key_of(x) for x in more.raised_to_t}
            <= {key_of(x) for x in self.raised_to_t} | self.matrix_like
        )

    def is_given(self, key: str) -> bool:
        return key in self.defined or key in self.drawn or key in self.declared

    def is_random(self, key: str) -> bool:
        return key in self.drawn or key in self.generic

    def has_no_law(self, key: str) -> bool:
        return key in self.mentioned and key not in self.drawn and key not in self.defined

    def defines_random(self, key: str) -> bool:
        """Whether a name is defined through a variable that has a law."""
        seen, stack = set(), [key]
        while stack:
            if (top := stack.pop()) not in seen:
                seen.add(top)
                stack += map(self.key, self._uses.get(top, ()))
        return key in self.defined and bool(seen & self.drawn)

    def is_built_from(self, key: str, family: str) -> bool:
        return any(spelling(each).family == family for each in self._uses.get(key, ()))

    def owner(self, key: str) -> str:
        """The variable with a law of which theta_0, x', x_i beside X_i or theta beside Theta is a value."""
        letter, members = unmarked(key), "[]" * key.endswith("[]")
        if key in self.drawn or members and letter + members != key:
            return ""
        owners = letter + members, letter[:1].upper() + letter[1:] + members
        return next((each for each in owners if each in self.drawn), "")

    def sole_subject(self, letter: str) -> str:
        """The model's one variable, if f, p or F is only ever applied to points that name no other."""
        uses = self.calls[Name(letter)]
        if not uses or len(self.drawn) != 1 or letter in self.bare or letter in self.functions:
            return ""
        points = [items(items(each, "|")[0], ";")[0] for each in uses]
        held = [each for use in uses for part in items(use, "|")[1:] for each in c.variables(part)]
        if any(isinstance(each, Listing | Relation) for each in points):
            return ""
        keys = {self.key(each) for point in points for each in c.variables(point)}
        others = {twin(key) for key in keys} & self.mentioned - self.drawn
        is_about_others = others or any(key[0].isupper() or key in self.drawn | self.defined for key in keys)
        is_plain = not is_about_others and all(unmarked(self.key(each)) in self.in_givens for each in held)
        return next(iter(self.drawn)) if is_plain else ""

    def averages(self, function: str) -> bool:
        """Whether a function is applied to a variable that has a law, as in E[f(X)]."""
        return any(self.key(each) in self.drawn for each in self.arguments[function])

    def is_applied_to(self, function: str, key: str) -> bool:
        return any(self.key(each) == key for each in self.arguments[function])

    def indexed_function(self, head: Node) -> bool:
        if not isinstance(head, Sub) or not self.is_member(spelling(head)):
            return False
        return (
            found := self.entries.get(self.key(head))
        ) is not None and found.statement in self.functions.values()

    def function_name(self, head: Node) -> str:
        spelled = spelling(head)
        return spelled.family if self.is_member(spelled) else spelled.plain

    def _enter(self, key: str, symbol: Symbol) -> None:
        self.entries[key] = self.entries[key].merged(symbol) if key in self.entries else symbol

    def _declare(self, given: Node) -> None:
        side = c.subject_of(given)
        if given in self.described:
            for key in self.described[given]:
                self.drawn.add(key)
                self._enter(key, Symbol(Name(key).at(side), Kind.RANDOM, given, law=c.value_of(given)))
            return
        if c.classify(given) == "definition" and (given in self.partial or not self._may_define(side)):
            return
        for symbol in declared_by(given):
            self._enter(key := self.key(symbol.name), symbol)
            if isinstance(side, Apply) and symbol.value:
                self.functions.setdefault(symbol.key, given)
                self.note_variables(c.parameters_of(side))
                continue
            (self.drawn if symbol.law else self.defined if symbol.value else self.declared).add(key)
            if symbol.value and not c.names_optimum(c.core(given)):
                self._uses[key] = c.variables(symbol.value)
            if not symbol.domain:
                self.note_variables(items(ungrouped(side) if symbol.value else side))
        if c.classify(given) == "law" and isinstance(law := c.core(given).args[-1], Apply):
            self.laws.append(law)
            if stem(law.head).text.lower().startswith(("ber", "bin", "geo", "cat", "mult", "neg", "nb")):
                self.varying |= {each.text for each in c.parameters_of(law)}  # a chance may be called pi

    def _note_bounds(self, statement: Node) -> None:
        """A letter that a given bounds is a variable, even if it is e or pi."""
        if isinstance(statement, Relation) and set(c.signs(statement)) <= set(c.ORDERS):
            sides = statement.sides
            self.varying |= {each.text for each in (sides[1:-1] if len(sides) > 2 else sides[:1])}
            self.varying -= {"e"} if len(sides) == 2 and not isinstance(sides[1], Number) else set()
        if c.is_link(statement, "!="):
            self.unequal.add(frozenset(map(label, statement.sides)))

    def _may_define(self, side: Node) -> bool:
        """Whether `s^2 = ...` may be taken to fix s, which it does not if s could be negative."""
        key = key_of(side)
        return side == c.unsquared(side) or key not in self.unsquared or key.startswith(customs.SPREAD.listed)

    def _is_also_a_value(self, name: str) -> bool:
        """Whether a function's letter is a variable too, as in p(x) = p^x. If not, Z is short for Z(b)."""
        stating = (each for each in self.givens if c.classify(each) != "definition")
        stack = [self.functions[name], *stating]
        while stack:
            node = stack.pop()
            if c.is_variable(node) and key_of(node) == name:
                return True
            stack += [node.argument] if isinstance(node, Apply) else () if c.is_variable(node) else node.args
        return self.is_given(name) or name in self.sizes or name in ("e", "pi")

    def _generic(self) -> set[str]:
        found: set[str] = set()
        for call in self.densities:
            if key_of(call.head) in self.functions or self.sole_subject(call.head.text):
                continue
            subject, *condition = items(items(call.inner, ";")[0], "|")
            keys = {self.key(each) for each in c.leaves(subject) if c.is_variable(c.unsquared(each))}
            owners = ({key, twin(key), key + "[]", self.owner(key)} for key in keys)
            if keys and not any(self.drawn & each for each in owners) and not keys & self.defined:
                keys |= {
                    self.key(each) for part in condition for each in c.leaves(part) if c.is_variable(each)
                }
                found |= {key for key in keys if twin(key) not in self.mentioned}
        return found


def _leaves_i_open(givens: Sequence[Node]) -> bool:
    """Whether the givens mention i only in definitions of other names, as characteristic functions do."""
    stating = [each for each in givens if "i" in c.names(each)]
    sides = [c.defined_side(each) for each in stating]
    powers = (x.args for each in stating for x in walk(each) if isinstance(x, Sup | Apply | Prefix))
    is_in_exponent = any(base.text in ("e", "exp") and "i" in c.names(exponent) for base, exponent in powers)
    return not stating or is_in_exponent and all(side and "i" not in c.names(side) for side in sides)
