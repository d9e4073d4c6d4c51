"""What the claim and the givens, taken together, say about each name. It is found from their trees alone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from lemmata.binding.usage import Usage
from lemmata.syntax import clauses as c
from lemmata.syntax.naming import (
    DENSITY_LETTERS,
    INDEX_LETTERS,
    SQUARED_LETTERS,
    Spelling,
    key_of,
    spelling,
    twin,
    unmarked,
)
from lemmata.syntax.tree import (
    EMPTY,
    ONE,
    ZERO,
    Apply,
    Binary,
    Listing,
    Name,
    Node,
    Number,
    Prefix,
    Relation,
    Sub,
    Sum,
    Sup,
    Word,
    factors,
    is_a,
    items,
    label,
    stem,
    ungrouped,
    walk,
)
from lemmata.syntax.vocabulary import words

_PARAMETER_LETTERS = INDEX_LETTERS | words("h p q alpha nu")


class Survey(Usage):
    def __init__(self, givens: Sequence[Node], claims: Sequence[Node], matrices: Sequence[Node] = ()) -> None:
        super().__init__(givens, claims)
        self.functions: dict[str, Node] = {}
        self.defined: set[str] = set()
        self.drawn: set[str] = set()
        self.declared: set[str] = set()
        self.unequal: set[frozenset[str]] = set()  # pairs of letters that a given says differ
        self.built_from: set[tuple[str, str]] = set()  # a defined name, and a letter in its definition
        self.generic: set[str] = set()  # arguments of densities that no law describes
        self.laws: list[Node] = []  # with their parameters
        self._uses: dict[str, set[str]] = {}
        self._indexed_functions: set[str] = set()
        self.tables: dict[str, str] = {}  # a matrix, and the family of its entries that is defined or drawn
        self._partial: set[Node] = set()  # givens that fix only some entries of a declared matrix
        stating = (each for each in givens if c.classify(each) != "domain")
        self._subjects = {key_of(each) for given in stating for each in c.introduced_variables(given)}
        sides = filter(None, map(c.defined_side, givens))
        self._definitions = Counter(
            each.head
            for each in set(sides)
            if isinstance(each, Apply) and c.is_variable(c.unsquared(c.parameters_of(each)[0]))
        )
        self._find_indexed_names(givens)
        self._find_families(givens)
        for given in givens:
            self._introduce(given)
        self._find_generic()
        indexed = (
            each
            for given in givens
            if c.classify(given) == "definition"
            for each in c.introduced_variables(given)
        )
        # Such as the t of S_t = x_1 + ... + x_t, which is no fixed size unless the claim uses it.
        self.running = {x.text for each in indexed for x in spelling(each).indices}.difference(
            *map(c.names, claims)
        )
        self.abbreviated = {name for name in self.functions if not self._is_also_a_value(name, givens)}
        self.matrix_like |= {name for name in self.wholes & self.families if (name, 0) in self.ranges}
        self.may_be_imaginary = not self.is_ever_an_index("i") and _leaves_i_open(givens)
        self.note_matrices(matrices)
        if "T" not in self.bare:
            self.note_matrices(self.raised_to_t)

    def key(self, node: Node) -> str:
        """The plain name of a variable, or `x[]` for a member of the family x."""
        spelled = spelling(c.unsquared(node))
        return spelled.family + "[]" if self.is_member(spelled) else spelled.plain

    def is_member(self, spelled: Spelling) -> bool:
        if spelled.family not in self.families or not spelled.indices:
            return False
        return spelled.family in self.from_zero or not all(
            is_a(each, Number, "0") for each in spelled.indices
        )

    def has_one_index(self, family: str) -> bool:
        """Whether S_{2n} beside S_n is the member at 2n, and no entry of a table."""
        subscripts = self.subscripts[family]
        is_multiple = (len(each) == 1 or isinstance(each[0], Number) for each in subscripts)
        return any(len(each) == 1 and c.names(each[0]) for each in subscripts) and all(is_multiple)

    def is_given(self, key: str) -> bool:
        return key in self.defined or key in self.drawn or key in self.declared

    def is_random(self, key: str) -> bool:
        return key in self.drawn or key in self.generic

    def defines_random(self, key: str) -> bool:
        """Whether a name is defined through a variable that has a law."""
        seen, stack = set(), [key]
        while stack:
            if (top := stack.pop()) not in seen:
                seen.add(top)
                stack += self._uses.get(top, ())
        return key in self.defined and bool(seen & self.drawn)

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

    def has_no_law(self, key: str) -> bool:
        return key in self.mentioned and key not in self.drawn and key not in self.defined

    def averages(self, function: str) -> bool:
        """Whether a function is applied to a variable that has a law, as in E[f(X)]."""
        return any(self.key(each) in self.drawn for each in self.arguments[function])

    def is_applied_to(self, function: str, key: str) -> bool:
        return any(self.key(each) == key for each in self.arguments[function])

    def indexed_function(self, head: Node) -> bool:
        return isinstance(head, Sub) and self.function_name(head) in self._indexed_functions

    def function_name(self, head: Node) -> str:
        spelled = spelling(head)
        return spelled.family if self.is_member(spelled) else spelled.plain

    def is_ever_an_index(self, letter: str) -> bool:
        found = (index for subscripts in self.subscripts.values() for each in subscripts for index in each)
        return letter in self.indices | self.sizes or any(letter in c.names(each) for each in found)

    # Conclusions

    def _find_indexed_names(self, givens: Sequence[Node]) -> None:
        """What a given says of m_r it says of m_3 too, and what it says of A_{ij} it says of A."""
        spaces = {
            key_of(each): c.core(given).args[2].args[1]
            for given in givens
            if c.is_link(c.core(given), "in") and isinstance(c.core(given).args[2], Sup)
            for each in c.introduced_variables(given)
        }
        stated = [
            (given, spelling(each))
            for given in givens
            if c.classify(given) in ("law", "definition") and not isinstance(c.core(given).args[0], Apply)
            for each in c.introduced_variables(given)
        ]
        for given, own in stated:
            name, value = own.family, c.core(given).args[-1]
            letters = {each.text for each in own.indices if isinstance(each, Name)}
            capital = name[0].upper() + name[1:]
            owners = [each for each in (name, name + "bold", capital, capital + "bold") if each in self.bare]
            is_whole = len(letters) == len(own.indices) and not any(
                "!=" in c.signs(each) or len(c.names(each) & letters) > 1 for each in c.qualifiers(given)
            )
            if own.indices and not is_whole and {name, name + "bold"} & spaces.keys():
                if c.classify(given) == "definition" and (letters or isinstance(value, Number)):
                    self._partial.add(given)
            elif is_whole and len(letters) == 2 and letters <= INDEX_LETTERS and owners:
                self.families.add(name)
                self.tables[owners[0]] = name
                space = spaces.get(owners[0], EMPTY)
                for position, length in enumerate(space.args if is_a(space, Binary, "times") else ()):
                    self.add_range(name, position, (ONE, length), first=True)
            elif is_whole and letters and letters <= c.names(value) & _PARAMETER_LETTERS:
                is_alone = sum(each.family == name for _, each in stated) == 1
                uses = (spelling(x) for each in givens for x in c.variables(each))
                taken = {each.indices for each in uses if each.family == name} - {own.indices}
                others = self.subscripts[name] - {own.indices, (ZERO,)}
                if is_alone and others and not taken and c.classify(given) == "definition":
                    self.families.add(name)
                    self.from_zero.update([name] * ((ZERO,) in self.subscripts[name]))

    def _find_families(self, givens: Sequence[Node]) -> None:
        sampled = {
            spelling(each).family
            for given in givens
            if c.classify(given) == "law"
            for each in c.introduced_variables(given)
        }
        for given in map(c.core, givens):
            used = [each for each in map(spelling, c.variables(given)) if len(each.indices) == 1]
            plain = {(each.family, each.indices[0]) for each in used}
            for each in used:  # x_t beside x_{t+1} makes a recurrence, which x_0 may start
                shifted = each.indices[0]
                if isinstance(shifted, Sum) and (each.family, shifted.args[0]) in plain:
                    starts = (ZERO,) in self.subscripts[each.family]
                    self.from_zero.update([each.family] * starts)
        stated = [spelling(each) for given in givens for each in c.introduced_variables(given)]
        self.started = {x.family for x in stated if len(x.indices) == 1 and isinstance(x.indices[0], Number)}
        for family, subscripts in self.subscripts.items():
            times = {label(each.indices[0]) for each in stated if each.family == family and each.indices}
            if {"s", "t"} <= times and not times & self.indices:
                continue  # W_s and W_t, each with a law of its own
            usable = [each for each in subscripts if all(c.names(index) <= INDEX_LETTERS for index in each)]
            lettered = [each for each in usable if any(map(c.names, each))]
            numbered = [each for each in usable if each not in lettered and label(each[0]) != "0"]
            runs = family in sampled or any(label(each[0]) in "ijk" for each in lettered)
            if family in sampled and not lettered and (family, 0) not in self.ranges:
                self._list_members(family, [each[0] for each in numbered if len(each) == 1])
            if len(lettered) > 1 or lettered and numbered and runs:
                self.families.add(family)
        while True:
            before = len(self.families)
            for used in self.indexed:
                running = {index for each in used if each.family in self.families for index in each.indices}
                running = {
                    index for index in running if isinstance(index, Name) and index.text not in self.sizes
                }
                self.families |= {each.family for each in used if running.intersection(each.indices)}
            if len(self.families) == before:
                return

    def _list_members(self, family: str, numbers: list[Node]) -> None:
        """X_1, X_2, X_3 with no dots are the whole of their sample."""
        if numbers and {each.text for each in numbers} == {str(k + 1) for k in range(len(numbers))}:
            self.add_range(family, 0, (ONE, max(numbers, key=lambda each: int(each.text))))

    def _introduce(self, given: Node) -> None:
        kind, statement = c.classify(given), c.core(given)
        side = statement.args[0] if statement.args else EMPTY
        if kind == "constraint" and set(c.signs(statement)) <= set(c.ORDERS):
            sides = statement.args[::2]
            self.varying |= {each.text for each in (sides[1:-1] if len(sides) > 2 else sides[:1])}
            self.varying -= {"e"} if len(sides) == 2 and not isinstance(sides[1], Number) else set()
        if c.is_link(statement, "!="):
            self.unequal.add(frozenset(label(each) for each in statement.sides))
        if kind == "law" and isinstance(statement.args[-1], Apply):
            self.laws.append(statement.args[-1])
            head, group = statement.args[-1].args
            if stem(head).text.lower().startswith(("ber", "bin", "geo", "cat", "mult", "neg", "nb")):
                self.varying |= {each.text for each in c.leaves(group.args[0])}
        if drawn := self.described_variables(given):
            self.drawn.update(drawn)
        elif c.names_optimum(statement):
            self.defined |= {self.key(each) for each in items(ungrouped(side))}
            self.note_variables(items(ungrouped(side)))
        elif kind == "definition" and isinstance(side, Apply):
            self.functions.setdefault(key_of(side.head), given)
            self.note_variables(c.parameters_of(side))
            if self.is_member(spelling(side.head)):
                self._indexed_functions.add(self.function_name(side.head))
        elif kind == "definition" and (given in self._partial or not self.defines_square(side)):
            return
        elif kind in ("law", "definition", "domain"):
            found = {self.key(each) for each in c.introduced_variables(given)}
            {"law": self.drawn, "definition": self.defined, "domain": self.declared}[kind].update(found)
            if kind == "definition":
                used = c.variables(statement.args[2])
                self._uses[self.key(side)] = {self.key(each) for each in used}
                self.built_from |= {(self.key(side), spelling(each).family) for each in used}
            if kind != "domain":
                self.note_variables(items(items(side, "|")[0]))

    def _is_also_a_value(self, name: str, givens: Sequence[Node]) -> bool:
        """Whether a function's letter is a variable too, as in p(x) = p^x. If not, Z is short for Z(b)."""
        own = self.functions[name]
        stack = [own, *(each for each in givens if c.classify(each) != "definition")]
        while stack:
            node = stack.pop()
            if c.is_variable(node) and key_of(node) == name:
                return True
            stack += node.args[1:] if isinstance(node, Apply) else () if c.is_variable(node) else node.args
        return self.is_given(name) or name in self.sizes or name in ("e", "pi")

    def defines_square(self, side: Node) -> bool:
        """Whether `s^2 = ...` may be taken to fix s, which it does not if s could be negative."""
        key = key_of(side)
        return side == c.unsquared(side) or key not in self.unsquared or key.startswith(SQUARED_LETTERS)

    def described_variables(self, given: Node) -> list[str]:
        """The one or two variables whose law a given states through its density."""
        return self._described_pair(c.core(given)) or list(filter(None, [self._described_variable(given)]))

    def _described_pair(self, statement: Node) -> list[str]:
        """f_{X,Y}(x, y) = ..., and f(x, y) = ... beside an X and a Y."""
        side = statement.left if c.is_link(statement, "=", ":=") else EMPTY
        if (
            not isinstance(side, Apply)
            or stem(side.head).text not in ("f", "p")
            or isinstance(side.head, Sup)
        ):
            return []
        head, points = side.head, items(side.inner)
        if len(points) != 2 or any(not isinstance(each, Name) for each in points):
            return []
        twins = [twin(each.text) for each in points]
        if isinstance(head, Sub):
            is_labelled = [each.text for part in items(head.script) for each in factors(part)] == twins
        else:
            is_applied = any(each.text in twins for each in self.arguments[head.text])
            is_labelled = set(twins) <= self.mentioned and not is_applied
        is_formula = not any(
            isinstance(x, Apply) and stem(x.head).text in "fp" for x in walk(statement.args[2])
        )
        return twins if is_labelled and is_formula and not set(twins) & self._subjects else []

    def _described_variable(self, given: Node) -> str:
        """The variable whose law a given states through its density: f_X(x) = ..., P(X = k) = ..."""
        statement = c.core(given)
        if not c.is_link(statement, "=", ":=", "~", "propto") or not isinstance(statement.left, Apply):
            return ""
        head, group = statement.left.args
        point = items(items(group.args[0], "|")[0], ";")[0]
        if head.text in DENSITY_LETTERS and c.is_link(point, "=") and c.is_variable(point.left):
            return self.key(point.left) if isinstance(point.right, Name) else ""
        if not c.is_variable(c.unsquared(point)):
            return ""
        if isinstance(head, Sub) and head.base.text in ("f", "p"):
            variable = items(head.script, "|")[0]
            return key_of(variable) if c.is_variable(variable) and key_of(variable)[0].isupper() else ""
        is_formula = not any(isinstance(each, Apply) and each.head == head for each in walk(statement.right))
        is_averaged = key_of(point) in self.averaged - self._subjects and head.text not in self.averaged
        is_density = head.text == "p" and (self._definitions[head] > 1 or is_averaged)
        if is_formula and (c.is_link(statement, "propto") or is_density):
            self.note_variables([point])
            return self.key(point) if head.text in DENSITY_LETTERS | {"pi"} else ""
        rivals = {each.args[1] for each in self.densities if each.args[0] == head}
        heads_of_laws = ("Ncal", "N")
        value = statement.right
        is_law = isinstance(value, Apply) and (
            isinstance(value.head, Word) or value.head.text in heads_of_laws
        )
        is_law = is_law and value.args[0].text not in ("exp", "log", "ln")
        if head.text in DENSITY_LETTERS and is_law and (len(rivals) > 1 or c.is_link(statement, "~")):
            self.note_variables([point])
            return self.key(point)
        return ""

    def _find_generic(self) -> None:
        for call in self.densities:
            if key_of(call.args[0]) in self.functions or self.sole_subject(call.args[0].text):
                continue
            subject, *condition = items(items(call.args[1].args[0], ";")[0], "|")
            keys = {self.key(each) for each in c.leaves(subject) if c.is_variable(c.unsquared(each))}
            owners = ({key, twin(key), key + "[]", self.owner(key)} for key in keys)
            if not any(self.drawn & each for each in owners) and not keys & self.defined:
                given = [each for part in condition for each in c.leaves(part) if c.is_variable(each)]
                keys |= {self.key(each) for each in given if keys}
                self.generic |= {key for key in keys if twin(key) not in self.mentioned}


def _leaves_i_open(givens: Sequence[Node]) -> bool:
    """Whether the givens mention i only in definitions of other names, as characteristic functions do."""
    stating = [each for each in givens if "i" in c.names(each)]
    sides = [c.defined_side(each) for each in stating]
    is_in_exponent = any(
        isinstance(x, Sup | Apply | Prefix) and x.args[0].text in ("e", "exp") and "i" in c.names(x.args[1])
        for each in stating
        for x in walk(each)
    )
    return not stating or is_in_exponent and all(side and "i" not in c.names(side) for side in sides)
