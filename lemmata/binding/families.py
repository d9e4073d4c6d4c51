"""Which letters with a subscript are members of a family, as x_i is, and which are names of their own."""

from __future__ import annotations

from collections.abc import Sequence

from lemmata.binding.declarations import Kind, Symbol, declared_by
from lemmata.binding.usage import Usage
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.naming import Spelling, spelling
from lemmata.syntax.tree import (
    ONE,
    ZERO,
    Dots,
    Group,
    Listing,
    Name,
    Node,
    Number,
    Sub,
    Sum,
    is_a,
    label,
    stem,
    walk,
)


class Families(Usage):
    def __init__(self, givens: Sequence[Node], formulas: Sequence[Node]) -> None:
        super().__init__(givens, formulas)
        self.tables: dict[str, str] = {}  # a matrix, and the family of its entries that is defined or drawn
        self.partial: set[Node] = set()  # givens that fix only some entries of a declared matrix
        self.parametrised: set[str] = set()  # families such as z_a = ..., whose subscript is any number
        self._find_defined_families(givens)
        self._find_selected_families(givens)
        self._find_running_families(givens)
        stated = [spelling(each) for given in givens for each in c.introduced_variables(given)]
        self.started = {x.family for x in stated if len(x.indices) == 1 and isinstance(x.indices[0], Number)}

    def key(self, node: Node) -> str:
        """The plain name of a variable, or `x[]` for a member of the family x."""
        spelled = spelling(c.unsquared(node))
        return spelled.family + "[]" if self.is_member(spelled) else spelled.plain

    def is_member(self, spelled: Spelling) -> bool:
        if spelled.family not in self.families or not spelled.indices:
            return False
        return spelled.family in self.from_zero or any(each != ZERO for each in spelled.indices)

    def has_one_index(self, family: str) -> bool:
        """Whether S_{2n} beside S_n is the member at 2n, and no entry of a table."""
        subscripts = self.subscripts[family]
        is_multiple = (len(each) == 1 or isinstance(each[0], Number) for each in subscripts)
        return any(len(each) == 1 and c.names(each[0]) for each in subscripts) and all(is_multiple)

    def is_ever_an_index(self, letter: str) -> bool:
        found = (index for subscripts in self.subscripts.values() for each in subscripts for index in each)
        return letter in self.indices | self.sizes or any(letter in c.names(each) for each in found)

    def _find_defined_families(self, givens: Sequence[Node]) -> None:
        """What a given says of m_r it says of m_3 too, and what it says of A_{ij} it says of A."""
        symbols = [each for given in givens for each in declared_by(given)]
        shapes = {each.key: each.shape for each in symbols if each.shape}
        stated = [(each, spelling(each.name)) for each in symbols if each.kind in (Kind.RANDOM, Kind.DEFINED)]
        for symbol, own in stated:
            name, is_defined = own.family, symbol.kind is Kind.DEFINED
            letters = {each.text for each in own.indices if isinstance(each, Name)}
            capital = name[0].upper() + name[1:]
            owners = [each for each in (name, name + "bold", capital, capital + "bold") if each in self.bare]
            is_whole = len(letters) == len(own.indices) and not any(
                "!=" in c.signs(each) or len(c.names(each) & letters) > 1
                for each in c.qualifiers(symbol.statement)
            )
            if own.indices and not is_whole and {name, name + "bold"} & shapes.keys():
                if is_defined and (letters or isinstance(symbol.value, Number)):
                    self.partial.add(symbol.statement)
            elif is_whole and len(letters) == 2 and letters <= customs.INDEX and owners:
                self.families.add(name)
                self.tables[owners[0]] = name
                shape = shapes.get(owners[0])
                for position, length in enumerate(shape if shape and ONE not in shape else ()):
                    self.add_range(name, position, (ONE, length), first=True)
            elif is_defined and is_whole and letters and letters <= c.names(symbol.value):
                is_alone = sum(each.family == name for _, each in stated) == 1
                uses = (spelling(x) for each in givens for x in c.variables(each))
                is_reused = any(each.family == name and each.indices != own.indices for each in uses)
                is_parameter = letters.isdisjoint(customs.INDEX)
                if (
                    is_alone
                    and self.subscripts[name] - {own.indices, (ZERO,)}
                    and (is_parameter or not is_reused)
                ):
                    self.families.add(name)
                    self.from_zero.update([name] * ((ZERO,) in self.subscripts[name]))
                    self.parametrised.update([name] * is_parameter)

    def _find_selected_families(self, givens: Sequence[Node]) -> None:
        """In x | z = k ~ N(m_k, 1), and in x | z ~ N(m_z, 1), the value of z selects a member of m."""
        symbols = [each for given in givens for each in declared_by(given)]
        drawn = {each.name for each in symbols if each.kind is Kind.RANDOM}
        for given in map(c.core, givens):
            selectors = {each: each for each in drawn}
            for bar in (each for each in walk(c.left_of(given)) if is_a(each, Listing, "|")):
                fixing = (each for each in c.leaves(bar.items[-1]) if c.is_link(each, "="))
                selectors |= {each.right: each.left for each in fixing if isinstance(each.right, Name)}
            for each in map(spelling, c.variables(c.value_of(given))):
                for position, index in enumerate(each.indices):
                    if (selector := selectors.get(index)) and (span := _values_of(selector, symbols)):
                        self.families.add(each.family)
                        self.add_range(each.family, position, span)
                    elif selector and selector != index:
                        self.families.add(each.family)

    def _find_running_families(self, givens: Sequence[Node]) -> None:
        drawn = [
            spelling(x) for each in givens if c.classify(each) == "law" for x in c.introduced_variables(each)
        ]
        sampled = {each.family for each in drawn}
        for given in map(c.core, givens):
            used = [each for each in map(spelling, c.variables(given)) if len(each.indices) == 1]
            plain = {(each.family, each.indices[0]) for each in used}
            for each in used:  # x_t beside x_{t+1} makes a recurrence, which x_0 may start
                shifted = each.indices[0]
                if isinstance(shifted, Sum) and (each.family, shifted.terms[0]) in plain:
                    self.from_zero.update([each.family] * ((ZERO,) in self.subscripts[each.family]))
        stated = [spelling(each) for given in givens for each in c.introduced_variables(given)]
        for family, subscripts in self.subscripts.items():
            times = {label(each.indices[0]) for each in stated if each.family == family and each.indices}
            if len(times & customs.TIME) > 1 and not times & self.indices:
                continue  # W_s and W_t, each with a law of its own
            usable = [each for each in subscripts if all(c.names(index) <= customs.INDEX for index in each)]
            lettered = [each for each in usable if any(map(c.names, each))]
            numbered = [each for each in usable if each not in lettered and label(each[0]) != "0"]
            runs = family in sampled or any(label(each[0]) in customs.RUNNING for each in lettered)
            if family in sampled and not lettered and (family, 0) not in self.ranges:
                self._list_members(family, [each[0] for each in numbered if len(each) == 1])
            if len(lettered) > 1 or lettered and numbered and runs:
                self.families.add(family)
        while self._spread_families():
            pass

    def _spread_families(self) -> bool:
        """A name that shares a running index with a family, in one statement, is a family too."""
        before = len(self.families)
        for used in self.indexed:
            running = {index for each in used if each.family in self.families for index in each.indices}
            running = {index for index in running if isinstance(index, Name) and index.text not in self.sizes}
            self.families |= {each.family for each in used if running.intersection(each.indices)}
        return len(self.families) > before

    def _list_members(self, family: str, numbers: list[Node]) -> None:
        """X_1, X_2, X_3 with no dots are the whole of their sample."""
        if numbers and {each.text for each in numbers} == {str(k + 1) for k in range(len(numbers))}:
            self.add_range(family, 0, (ONE, max(numbers, key=lambda each: int(each.text))))


def _values_of(variable: Node, symbols: Sequence[Symbol]) -> tuple[Node, Node] | None:
    """The first and the last value of a variable that labels classes, if a given shows them."""
    for symbol in (each for each in symbols if stem(each.name) == stem(variable)):
        if is_a(symbol.domain, Group, "{}"):
            listed = c.leaves(symbol.domain.body)
            return listed[0], listed[-1]
        name, weights = stem(c.head_of(symbol.law)).text.lower(), c.parameters_of(symbol.law)
        if name.startswith("ber"):
            return ZERO, ONE
        if name.startswith(("cat", "discrete")) and len(weights) > 1:
            has_dots = any(isinstance(each, Dots) for each in weights)
            last = weights[-1]
            return ONE, last.script if has_dots and isinstance(last, Sub) else Number(str(len(weights))).at(
                last
            )
        if name.startswith(("cat", "discrete")) and weights:
            shapes = (each.shape for each in symbols if each.name == weights[0] and each.shape)
            return ONE, next(shapes, (Name("K").at(variable),))[0]
    return None
