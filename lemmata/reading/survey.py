"""What the claim and the givens, taken together, say about each name. It is found from their trees alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from lemmata.reading import clauses as c
from lemmata.reading.syntax import EMPTY, Node, factors, items, label, stem, ungrouped, walk
from lemmata.reading.vocabulary import words

INDEX_LETTERS = words("i j k l m n t s r ell")
DENSITY_LETTERS = words("p P Pr Pbb Prob pdf pmf")
OPERATOR_LETTERS = words("E Ebb Var Vbb Cov log F M")
OVER_INDEX = ("sum", "prod", "max", "min", "bigcup", "bigcap")
_SQUARED_LETTERS = ("sigma", "s", "S", "tau")
_PARAMETER_LETTERS = INDEX_LETTERS | words("h p q alpha nu")
_ZERO, _ONE = Node("number", "0"), Node("number", "1")


@dataclass(frozen=True)
class Spelling:
    """A variable's two readings: the symbol `plain`, or the member of `family` at `indices`."""

    plain: str
    family: str
    indices: tuple[Node, ...]


def spelling(node: Node) -> Spelling:
    below, raised, primes = EMPTY, [], ""
    while node.kind in ("sub", "sup", "postfix"):
        if node.kind == "sub":
            below = node.args[1]
        elif node.kind == "sup":
            raised.append(node.args[1])
        else:
            primes += "prime"
        node = node.args[0]
    base = node.text + primes
    counted = [each for each in raised if each.kind == "group" and each.args[0].kind != "unary"]
    indices = [each.args[0] for each in counted]
    marks = "".join(f"^{label(each)}" for each in raised if each not in counted)
    tags = []
    for part in _subscript_parts(below):
        is_index = part.kind != "group" and _is_arithmetic(part)
        indices.append(part) if is_index else tags.append(label(part))
    if below.kind == "label" and below.text[0] == "." and indices:
        tags, marks = [], marks + "^."
    plain = base + f"_{label(below)}" * bool(below) + "".join(f"^{label(each)}" for each in raised)
    return Spelling(plain, base + f"_{''.join(tags)}" * bool(tags) + marks, tuple(indices))


def _subscript_parts(script: Node) -> list[Node]:
    if script.kind == "label" and "." in script.text:
        kinds = (
            ("name" if each.isalpha() else "number" if each.isdigit() else "label") for each in script.text
        )
        return [Node(kind, each, source=script.source) for kind, each in zip(kinds, script.text, strict=True)]
    if script.has("list", ","):
        return list(script.args)
    return list(factors(script)) if script else []


def _is_arithmetic(node: Node) -> bool:
    kinds = ("name", "number", "sum", "product", "sub", "group", "unary", "postfix", "binary")
    return node.kind != "unary" and all(each.kind in kinds for each in walk(node))


def key_of(node: Node) -> str:
    """The name under which a variable, or the square that stands for one, is known."""
    return spelling(c.unsquared(node)).plain


def is_transposition(script: Node) -> bool:
    return (script.args[0] if script.has("unary", "-") else script).has("name", "T", "top")


def twin(name: str) -> str:
    """The random variable of which a lower-case letter is by custom a value."""
    letter = name.partition("_")[0].removesuffix("bold")
    return name[0].upper() + name[1:] if len(letter) == 1 and letter.islower() else ""


def conditions_under(below: Node) -> list[Node]:
    """The statements under a big operator, on both sides of the colon in `x : x > 0`."""
    return [each for part in items(below, ":") for each in c.conditions(part)]


def bound_names(below: Node) -> list[Node]:
    """The variables that the text under a big operator introduces."""
    found: list[Node] = []
    for condition in c.conditions(items(below, ":")[0] if below else below):
        sides = condition.args[::2] if condition.kind == "relation" else (condition,)
        if sides[0].has("group", "‖‖") or sides[0].kind == "sub" and sides[0].args[0].has("group", "‖‖"):
            sides = stem(sides[0]).args
        if len(sides) > 2 and c.signs(condition)[0] != "=":
            new = sides[1:-1]
        else:
            new = sides[:1] if c.is_variable(c.unsquared(items(ungrouped(sides[0]))[0])) else sides[1:]
        for side in new:
            found += [each for part in items(ungrouped(side)) for each in factors(part)]
    return list(dict.fromkeys(each for each in found if c.is_variable(c.unsquared(each))))


class Survey:
    def __init__(self, givens: Sequence[Node], claims: Sequence[Node], matrices: Sequence[Node] = ()) -> None:
        self.mentioned: set[str] = set()
        self.bare: set[str] = set()  # used as a value somewhere, and not only before a bracket
        self.families: set[str] = set()
        self.ranges: dict[tuple[str, int], list[tuple[Node, Node]]] = defaultdict(list)
        self.letter_ranges: dict[str, tuple[Node, Node]] = {}
        self.indices: set[str] = set()  # letters that a big operator binds somewhere
        self.from_zero: set[str] = set()
        self.sizes: set[str] = set()
        self.squares: set[str] = set()  # names whose square is the variable, as sigma^2 often is
        self.matrix_like: set[str] = set()
        self.functions: dict[str, Node] = {}
        self.defined: set[str] = set()
        self.drawn: set[str] = set()
        self.declared: set[str] = set()
        self.unequal: set[frozenset[str]] = set()  # pairs of letters that a given says differ
        self.built_from: set[tuple[str, str]] = set()  # a defined name, and a letter in its definition
        self.generic: set[str] = set()  # arguments of densities that no law describes
        self._subscripts: dict[str, set[tuple[Node, ...]]] = defaultdict(set)
        self._free: list[list[Spelling]] = []
        self._densities: list[Node] = []
        self._raised_to_t: list[Node] = []
        self._unsquared: set[str] = set()
        self._varying: set[str] = set()
        self._wholes: set[str] = set()  # variables of extrema and gradients
        self._uses: dict[str, set[str]] = {}
        self._arguments: dict[str, list[Node]] = defaultdict(list)
        self._indexed_functions: set[str] = set()
        for statement in (*givens, *claims):
            self._free.append([])
            ranged = self._ranges_in(c.qualifiers(statement))
            self._visit(statement, ranged)
        self.in_givens = {key for given in givens for each in c.variables(given) for key in self._both(each)}
        self.tables: dict[str, str] = {}  # a matrix, and the family of its entries that is defined or drawn
        self._partial: set[Node] = set()  # givens that fix only some entries of a declared matrix
        self._find_indexed_names(givens)
        self._find_families(givens)
        for given in givens:
            self._introduce(given)
        self._find_generic()
        self.abbreviated = {name for name in self.functions if not self._is_also_a_value(name, givens)}
        self.matrix_like |= {name for name in self._wholes & self.families if (name, 0) in self.ranges}
        self._hint(matrices)
        if "T" not in self.bare:
            self._hint(self._raised_to_t)

    def key(self, node: Node) -> str:
        """The plain name of a variable, or `x[]` for a member of the family x."""
        spelled = spelling(c.unsquared(node))
        return spelled.family + "[]" if self.is_member(spelled) else spelled.plain

    def is_member(self, spelled: Spelling) -> bool:
        if spelled.family not in self.families or not spelled.indices:
            return False
        return spelled.family in self.from_zero or not all(
            each.has("number", "0") for each in spelled.indices
        )

    def has_one_index(self, family: str) -> bool:
        """Whether S_{2n} beside S_n is the member at 2n, and no entry of a table."""
        subscripts = self._subscripts[family]
        is_multiple = (len(each) == 1 or each[0].kind == "number" for each in subscripts)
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

    def has_no_law(self, key: str) -> bool:
        return key in self.mentioned and key not in self.drawn and key not in self.defined

    def averages(self, function: str) -> bool:
        """Whether a function is applied to a variable that has a law, as in E[f(X)]."""
        return any(self.key(each) in self.drawn for each in self._arguments[function])

    def is_applied_to(self, function: str, key: str) -> bool:
        return any(self.key(each) == key for each in self._arguments[function])

    def indexed_function(self, head: Node) -> bool:
        return head.kind == "sub" and self.function_name(head) in self._indexed_functions

    def function_name(self, head: Node) -> str:
        spelled = spelling(head)
        return spelled.family if self.is_member(spelled) else spelled.plain

    def is_ever_an_index(self, letter: str) -> bool:
        found = (index for subscripts in self._subscripts.values() for each in subscripts for index in each)
        return letter in self.indices | self.sizes or any(letter in c.names(each) for each in found)

    def varies(self, name: str) -> bool:
        """Whether a letter that is usually a constant, such as pi, is used as a variable here."""
        return name in self._varying

    def _both(self, node: Node) -> tuple[str, str]:
        spelled = spelling(node)
        return spelled.plain, spelled.family + "[]"

    # One walk over each statement

    def _visit(self, node: Node, bound: dict[str, tuple[Node, Node] | None]) -> None:
        if c.is_variable(node):
            self._variable(node, bound, called=False)
            self._unsquared.add(key_of(node))
            return
        parts = node.args
        match node.kind:
            case "apply":
                parts = self._call(node, bound)
            case "prefix" if parts[0].text in ("det", "tr", "Tr", "trace"):
                self._hint([parts[1]])
            case "sup" if is_transposition(parts[1]):
                self._raised_to_t.append(parts[0])
                self._hint([] if parts[1].text == "T" else [parts[0]])
                parts = parts[:1]
            case "sup" if c.is_variable(parts[0]) and parts[1].has("number", "2", "4"):
                self._variable(parts[0], bound, called=False)
                return
            case "group" if node.text == "‖‖":
                self._hint(parts)
            case "big":
                bound = bound | self._big(node)
            case "derivative" | "integral":
                self._wholes |= {
                    each.text for each in parts[1::2] if node.kind == "derivative" and not each.args
                }
                self._squared(parts[1::2] if node.kind == "derivative" else parts[3:])
            case "sum" if label(node) == "1-pi":
                self._varying.add("pi")
            case "list" | "sum" | "product" | "table" | "row" | "binary" | "relation":
                self._ellipsis(node)
        for part in parts:
            self._visit(part, bound)

    def _variable(self, node: Node, bound: dict[str, tuple[Node, Node] | None], called: bool) -> None:
        spelled = spelling(node)
        self.mentioned.add(spelled.plain)
        if not called:
            self.bare.add(spelled.plain)
        if node.kind == "sub" and (node.args[1].has("group", "()") or node.args[1].has("list", ":")):
            self.families.add(spelling(node.args[0]).plain)
        if spelled.indices:
            self._subscripts[spelled.family].add(spelled.indices)
            self._free[-1].append(spelled)
        for position, index in enumerate(spelled.indices):
            if c.names(index) & bound.keys() or index.kind == "sum" and c.names(index):
                self.families.add(spelled.family)
            if span := bound.get(index.text) if index.kind == "name" else None:
                self._range(spelled.family, position, span)
            if index.kind == "sum" and index.args[1].has("unary", "-") and c.names(index) - self.sizes:
                self.from_zero.add(spelled.family)
            if index.kind == "sub":
                self._variable(index, bound, called=False)

    def _range(self, family: str, position: int, span: tuple[Node, Node], first: bool = False) -> None:
        spans = self.ranges[family, position]
        spans.insert(0 if first else len(spans), span)
        if span[0].has("number", "0"):
            self.from_zero.add(family)

    def _call(self, node: Node, bound: dict[str, tuple[Node, Node] | None]) -> tuple[Node, ...]:
        head, group = node.args
        if stem(head).text in ("det", "tr", "Tr", "trace"):
            self._hint([group])
        if head.text in DENSITY_LETTERS or head.text in ("f", "pi") and group.args[0].has("list", "|"):
            self._densities.append(node)
        if stem(head).text in ("I", "Ical", "L", "ell"):
            self._squared([each for each in c.leaves(group.args[0]) if stem(each).text in _SQUARED_LETTERS])
        self._arguments[head.text] += c.variables(group)
        if not c.is_variable(head):
            if head.args and c.is_variable(head.args[0]):
                self._variable(head.args[0], bound, called=not is_transposition(head.args[-1]))
                if head.kind == "sup" and is_transposition(head.args[1]):
                    return node.args
                return (*head.args[1:], group)
            return node.args
        if head.kind == "sub" and stem(head).text in OPERATOR_LETTERS:
            return head.args[1], group
        self._variable(head, bound, called=True)
        return (group,)

    def _big(self, node: Node) -> dict[str, tuple[Node, Node] | None]:
        below, above, _ = node.args
        variables = bound_names(below)
        if node.text not in ("sum", "prod"):
            self._squared(variables)
            self._wholes |= {key_of(each) for each in variables}
        if node.text not in OVER_INDEX + ("argmax", "argmin"):
            return {}
        self.sizes |= c.names(above)
        found: dict[str, tuple[Node, Node] | None] = {each.text: None for each in variables}
        for condition in c.conditions(below):
            if c.signs(condition) == ["="] and above:
                found[condition.args[0].text] = condition.args[2], above
        if above and below.kind == "name":
            found[below.text] = _ONE, above
        found |= {name: span for name, span in self._ranges_in(c.conditions(below)).items() if span}
        self.indices |= found.keys()
        for name, span in found.items():
            if span:
                self.letter_ranges.setdefault(name, span)
        return found

    def _ranges_in(self, conditions: Sequence[Node]) -> dict[str, tuple[Node, Node] | None]:
        found: dict[str, tuple[Node, Node] | None] = {}
        for condition in conditions:
            signs, span = c.signs(condition), None
            if signs == ["<=", "<="] and condition.args[0].kind == "number":
                subject, span = condition.args[2], (condition.args[0], condition.args[4])
            elif signs in (["="], ["in"]):
                subject, listed = condition.args[0], c.leaves(ungrouped(condition.args[2]))
                dotted = any(each.kind == "dots" for each in listed[:-1]) or condition.args[2].has(
                    "list", ":"
                )
                span = (listed[0], listed[-1]) if dotted else None
            else:
                subject = EMPTY if signs else condition
            found |= {each.text: span for each in items(subject) if each.kind == "name"}
        return found

    def _ellipsis(self, node: Node) -> None:
        if node.has("list", ":") or not any(each.kind == "dots" for each in _run(node)):
            return
        seen: dict[tuple[str, int], list[Node]] = defaultdict(list)
        for variable in c.variables(node):
            spelled = spelling(variable)
            for position, index in enumerate(spelled.indices):
                seen[spelled.family, position].append(index)
        for (family, position), indices in seen.items():
            if indices[0] != indices[-1]:
                self.families.add(family)
                self.sizes |= c.names(indices[-1])
                if indices[0].kind == "number" and _run(node)[-1].kind != "dots":
                    self._range(family, position, (indices[0], indices[-1]), first=True)

    def _hint(self, nodes: Sequence[Node]) -> None:
        """Note that these are matrices: each term of a sum, and the last factor of a product."""
        for node in map(ungrouped, nodes):
            if c.is_variable(node):
                self.matrix_like |= set(self._both(node)[: 1 + bool(spelling(node).indices)])
            elif node.kind == "sum":
                self._hint(node.args)
            elif node.kind in ("product", "unary"):
                self._hint(node.args[-1:])
            elif node.kind == "sup":
                self._hint(node.args[1:] if node.args[0].has("name", "e") else node.args[:1])

    def _squared(self, nodes: Sequence[Node]) -> None:
        for node in map(ungrouped, nodes):
            self._varying.add(node.text)
            if node != c.unsquared(node) and c.is_variable(node.args[0]):
                self.squares.add(key_of(node))

    # Conclusions

    def _find_indexed_names(self, givens: Sequence[Node]) -> None:
        """What a given says of m_r it says of m_3 too, and what it says of A_{ij} it says of A."""
        spaces = {
            key_of(each): c.core(given).args[2].args[1]
            for given in givens
            if c.signs(c.core(given)) == ["in"] and c.core(given).args[2].kind == "sup"
            for each in c.introduced_variables(given)
        }
        stated = [
            (given, spelling(each))
            for given in givens
            if c.classify(given) in ("law", "definition") and c.core(given).args[0].kind != "apply"
            for each in c.introduced_variables(given)
        ]
        for given, own in stated:
            name, value = own.family, c.core(given).args[-1]
            letters = {each.text for each in own.indices if each.kind == "name"}
            capital = name[0].upper() + name[1:]
            owners = [each for each in (name, name + "bold", capital, capital + "bold") if each in self.bare]
            is_whole = len(letters) == len(own.indices) and not any(
                "!=" in c.signs(each) or len(c.names(each) & letters) > 1 for each in c.qualifiers(given)
            )
            if own.indices and not is_whole and {name, name + "bold"} & spaces.keys():
                if c.classify(given) == "definition" and (letters or value.kind == "number"):
                    self._partial.add(given)
            elif is_whole and len(letters) == 2 and letters <= INDEX_LETTERS and owners:
                self.families.add(name)
                self.tables[owners[0]] = name
                space = spaces.get(owners[0], EMPTY)
                for position, length in enumerate(space.args if space.has("binary", "times") else ()):
                    self._range(name, position, (_ONE, length), first=True)
            elif is_whole and letters and letters <= c.names(value) & _PARAMETER_LETTERS:
                is_alone = sum(each.family == name for _, each in stated) == 1
                uses = (spelling(x) for each in givens for x in c.variables(each))
                taken = {each.indices for each in uses if each.family == name} - {own.indices}
                others = self._subscripts[name] - {own.indices, (_ZERO,)}
                if is_alone and others and not taken and c.classify(given) == "definition":
                    self.families.add(name)
                    self.from_zero.update([name] * ((_ZERO,) in self._subscripts[name]))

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
                if shifted.kind == "sum" and (each.family, shifted.args[0]) in plain:
                    starts = (_ZERO,) in self._subscripts[each.family]
                    self.from_zero.update([each.family] * starts)
        stated = [spelling(each) for given in givens for each in c.introduced_variables(given)]
        self.started = {x.family for x in stated if len(x.indices) == 1 and x.indices[0].kind == "number"}
        for family, subscripts in self._subscripts.items():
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
            for used in self._free:
                running = {index for each in used if each.family in self.families for index in each.indices}
                running = {
                    index for index in running if index.kind == "name" and index.text not in self.sizes
                }
                self.families |= {each.family for each in used if running.intersection(each.indices)}
            if len(self.families) == before:
                return

    def _list_members(self, family: str, numbers: list[Node]) -> None:
        """X_1, X_2, X_3 with no dots are the whole of their sample."""
        if numbers and {each.text for each in numbers} == {str(k + 1) for k in range(len(numbers))}:
            self._range(family, 0, (_ONE, max(numbers, key=lambda each: int(each.text))))

    def _introduce(self, given: Node) -> None:
        kind, statement = c.classify(given), c.core(given)
        side = statement.args[0] if statement.args else EMPTY
        if kind == "constraint" and set(c.signs(statement)) <= set(c.ORDERS):
            sides = statement.args[::2]
            self._varying |= {each.text for each in (sides[1:-1] if len(sides) > 2 else sides[:1])}
            self._varying -= {"e"} if len(sides) == 2 and sides[1].kind != "number" else set()
        if c.signs(statement) == ["!="]:
            self.unequal.add(frozenset(label(each) for each in statement.args[::2]))
        if kind == "law" and statement.args[-1].kind == "apply":
            head, group = statement.args[-1].args
            if stem(head).text.lower().startswith(("ber", "bin", "geo", "cat", "mult", "neg", "nb")):
                self._varying |= {each.text for each in c.leaves(group.args[0])}
        if drawn := self.described_variable(given):
            self.drawn.add(drawn)
        elif c.names_optimum(statement):
            self.defined |= {self.key(each) for each in items(ungrouped(side))}
            self._squared(items(ungrouped(side)))
        elif kind == "definition" and side.kind == "apply":
            self.functions.setdefault(key_of(side.args[0]), given)
            self._squared(c.parameters_of(side))
            if self.is_member(spelling(side.args[0])):
                self._indexed_functions.add(self.function_name(side.args[0]))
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
                self._squared(items(items(side, "|")[0]))

    def _is_also_a_value(self, name: str, givens: Sequence[Node]) -> bool:
        """Whether a function's letter is a variable too, as in p(x) = p^x. If not, Z is short for Z(b)."""
        own = self.functions[name]
        stack = [own, *(each for each in givens if c.classify(each) != "definition")]
        while stack:
            node = stack.pop()
            if c.is_variable(node) and key_of(node) == name:
                return True
            stack += node.args[1:] if node.kind == "apply" else () if c.is_variable(node) else node.args
        return self.is_given(name) or name in self.sizes or name in ("e", "pi")

    def defines_square(self, side: Node) -> bool:
        """Whether `s^2 = ...` may be taken to fix s, which it does not if s could be negative."""
        key = key_of(side)
        return side == c.unsquared(side) or key not in self._unsquared or key.startswith(_SQUARED_LETTERS)

    def described_variable(self, given: Node) -> str:
        """The variable whose law a given states through its density: f_X(x) = ..., P(X = k) = ..."""
        statement = c.core(given)
        if c.signs(statement) not in (["="], [":="], ["~"]) or statement.args[0].kind != "apply":
            return ""
        head, group = statement.args[0].args
        point = items(items(group.args[0], "|")[0], ";")[0]
        if head.text in DENSITY_LETTERS and c.signs(point) == ["="] and c.is_variable(point.args[0]):
            return self.key(point.args[0]) if point.args[2].kind == "name" else ""
        if not c.is_variable(c.unsquared(point)):
            return ""
        if head.kind == "sub" and head.args[0].text in ("f", "p"):
            variable = items(head.args[1], "|")[0]
            return key_of(variable) if c.is_variable(variable) and key_of(variable)[0].isupper() else ""
        rivals = {each.args[1] for each in self._densities if each.args[0] == head}
        heads_of_laws = ("Ncal", "N")
        value = statement.args[2]
        is_law = value.kind == "apply" and (
            value.args[0].kind == "word" or value.args[0].text in heads_of_laws
        )
        is_law = is_law and value.args[0].text not in ("exp", "log", "ln")
        if head.text in DENSITY_LETTERS and is_law and (len(rivals) > 1 or c.signs(statement) == ["~"]):
            self._squared([point])
            return self.key(point)
        return ""

    def _find_generic(self) -> None:
        for call in self._densities:
            if key_of(call.args[0]) in self.functions:
                continue
            subject, *condition = items(items(call.args[1].args[0], ";")[0], "|")
            keys = {self.key(each) for each in c.leaves(subject) if c.is_variable(c.unsquared(each))}
            if not any(self.drawn & {key, twin(key), key + "[]"} or key in self.defined for key in keys):
                given = [each for part in condition for each in c.leaves(part) if c.is_variable(each)]
                keys |= {self.key(each) for each in given if keys}
                self.generic |= {key for key in keys if twin(key) not in self.mentioned}


def _run(node: Node) -> Sequence[Node]:
    """The members of a list, sum, product or one-line table, in which an ellipsis may stand."""
    if node.kind == "table":
        return [cell for row in node.args for cell in row.args]
    if node.kind == "relation":
        return node.args[::2]
    if node.kind == "binary":
        return [*_run(node.args[0]), node.args[1]] if node.args[0].kind == "binary" else node.args
    return [each.args[0] if each.kind == "unary" else each for each in node.args]
