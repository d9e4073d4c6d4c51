"""The slips that people make, as small edits of a syntax tree that would undo them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, IntEnum, auto
from functools import cached_property
from itertools import chain

from lemmata.syntax import clauses as c
from lemmata.syntax import trees
from lemmata.syntax.naming import is_transposition, spelling
from lemmata.syntax.templates import rewritten
from lemmata.syntax.tree import (
    Apply,
    Big,
    Binary,
    Derivative,
    Dots,
    Frac,
    Group,
    Integral,
    Listing,
    Name,
    Node,
    Number,
    Prefix,
    Product,
    Relation,
    Root,
    Row,
    Sign,
    Sub,
    Sum,
    Sup,
    Table,
    Unary,
    Word,
    gathered,
    is_a,
    joined,
    label,
    stem,
    walk,
)
from lemmata.syntax.trees import Pair, shown

Path = tuple[int, ...]

_TURN = 15  # edits of one side before the other has its turn
WRAPPERS = ("exp", "log", "ln")
_DENSITIES = ("p", "q", "P", "Pr", "Pbb")
_SHIFTED = ("Gamma", "psi")
_COUNTS = ("n", "N")
_FRAMES = (Listing, Relation, Table, Row, Dots)


class Slip(Enum):
    SIGN = auto()
    NUMBER = auto()
    POWER = auto()
    TERM = auto()
    FACTOR = auto()
    FUNCTION = auto()  # a logarithm or an exponential that is lost or stray
    BRACKETS = auto()  # also a sum for a product
    ORDER = auto()  # of factors or arguments; also a transposition
    RANGE = auto()
    LETTER = auto()
    INDEX = auto()
    COPY = auto()  # a part that reads otherwise in the lines around it


class Odds(IntEnum):
    """How far down the list an edit goes."""

    COMMON = 0
    RARE = 2
    UNLIKELY = 3


Change = tuple[Odds, Node, str]  # with a new part, and the advice to write it


@dataclass(frozen=True)
class Edit:
    """A `new` part at `path` in side number `at` of a `pair`."""

    pair: Pair
    at: int
    path: Path
    new: Node
    advice: str
    slip: Slip = Slip.COPY

    @property
    def part(self) -> Node:
        return at_path(self.pair[self.at], self.path)

    @property
    def wording(self) -> str:
        """The advice, and its place as the page has it: a term with its sign, and a number in its setting."""
        around = at_path(self.pair[self.at], self.path[:-1])
        if self.slip is Slip.NUMBER and isinstance(self.part, Number):
            return self.advice + f" in {shown(around)}" * bool(self.path)
        is_added = isinstance(around, Sum) and self.path[-1:] > (0,) and not isinstance(self.part, Unary)
        return f"{self.advice}: {'+ ' * (is_added and self.slip is Slip.SIGN)}{shown(self.part)}"

    @cached_property
    def mended(self) -> Pair:
        side = _with(self.pair[self.at], self.path, self.new)
        return (self.pair[0], side) if self.at else (side, self.pair[1])

    @property
    def control(self) -> Pair:
        """The mended pair, spoilt at the same place. If this holds too, the place does not matter."""
        return replace(self, new=trees.grouped(_times(_number(7, self.new), self.new))).mended


@dataclass(frozen=True)
class Model:
    """What a side should agree with, and so where lost letters and factors are looked for."""

    side: Node
    other: Node

    @cached_property
    def parts(self) -> list[Node]:
        return list(dict.fromkeys(walk(self.other)))

    @cached_property
    def variables(self) -> list[Node]:
        """Of both, the bound ones too."""
        found = (part for tree in (self.other, self.side) for _, part, _ in places(tree))
        inside = (x for part in found for x in (c.leaves(part.inner) if trees.is_call(part) else [part]))
        return list(
            dict.fromkeys(
                x
                for x in inside
                if c.is_variable(x)
                and isinstance(stem(x), Name)
                and stem(x).text not in ("e", "pi", "E", "Ebb", "I", "Ibold")
            )
        )

    @cached_property
    def indices(self) -> list[Node]:
        bound = (x for part in (*walk(self.side), *self.parts) for x in trees.bound_by(part))
        scripts = (x for each in self.variables for x in spelling(each).indices if c.is_variable(x))
        return list(dict.fromkeys(x for x in (*bound, *scripts) if not isinstance(x, Sub)))

    @cached_property
    def counts(self) -> list[Node]:
        """The lengths of its sums and products, and the letters that usually are such."""
        ends = (each.above for each in self.parts if is_a(each, Big, "sum", "prod") and each.above)
        usual = (each for each in self.parts if is_a(each, Name, *_COUNTS))
        return [each for each in dict.fromkeys((*ends, *usual)) if each.text != "infty"]

    @cached_property
    def has_logarithm(self) -> bool:
        """Out of sight, in an exponential, an entropy or a divergence."""
        return any(each.text in ("e", "H", "KL", "||") and not isinstance(each, Group) for each in self.parts)

    @cached_property
    def factors(self) -> list[Node]:
        """Its small factors and fractions."""
        found = (
            x for each in self.parts for x in (trees.factors(each) if not isinstance(each, Frac) else [each])
        )
        small = (x for x in found if isinstance(x, Frac) and trees.size(x) < 8)
        below = (x.below for x in self.parts if isinstance(x, Frac) and trees.size(x.below) < 4)
        return list(dict.fromkeys((*small, *(joined(Frac, [_number(1, x), x]) for x in below))))


@dataclass(frozen=True)
class Site:
    part: Node
    parent: Node
    is_term: bool
    model: Model


def edits(
    pair: Pair, models: Mapping[int, Node], unlikely: bool = False, in_copies: bool = True
) -> list[Edit]:
    """Edits to the sides numbered in `models`, the likeliest first: those in parts that a side's model lacks.

    Where givens may be missing, an `unlikely` edit too often mends a step by chance. With `in_copies`,
    edits also go inside parts that the model has too.
    """
    each_side = (
        enumerate(_of_side(pair, at, model, unlikely, 4 if in_copies else 1)) for at, model in models.items()
    )
    return [edit for _, edit in sorted(chain(*each_side), key=lambda each: each[0] // _TURN)]


def _of_side(pair: Pair, at: int, other: Node, unlikely: bool, deepest: int) -> list[Edit]:
    side, shared, model = pair[at], set(walk(other)), Model(pair[at], other)
    found: list[tuple[int, Edit]] = []
    for path, part, is_term in places(side):
        site = Site(part, at_path(side, path[:-1]), is_term, model)
        rank = 0 if part not in shared else 1 if path and site.parent not in shared else 4
        is_frame = isinstance(part, _FRAMES) or path[-1:] == (1,) and trees.is_call(site.parent)
        for slip, changes in _CHANGES.items() if not is_frame and rank <= deepest else ():
            found += [
                (rank + odds, Edit(pair, at, path, new, advice, slip))
                for odds, new, advice in changes(site)
                if new != part and (odds < Odds.UNLIKELY or unlikely) and not _is_first_power(new)
                if not (isinstance(site.parent, Sup) and path[-1:] == (1,) and is_a(new, Number, "1"))
            ]
    return [edit for _, edit in sorted(found, key=lambda each: each[0])]


def _is_first_power(node: Node) -> bool:
    is_raised = isinstance(node, Sup) and is_a(trees.bare(node.script), Number, "1")
    return is_raised and not c.is_variable(node) and not isinstance(node.args[0], Sub)


def places(node: Node, path: Path = (), is_term: bool = True) -> Iterator[tuple[Path, Node, bool]]:
    """Each part that may be edited, and whether it is a whole term."""
    yield path, node, is_term
    if c.is_variable(node) or trees.is_call(node) and stem(node.head).text in _DENSITIES:
        return
    for at, part in enumerate(node.args):
        is_name = at == 0 and (isinstance(node, Prefix) or trees.is_call(node))
        is_order = isinstance(node, Derivative) and at > 0 or isinstance(node, Integral) and at > 2
        is_mark = (
            isinstance(node, Sup | Sub) and at == 1 and (is_transposition(part) or isinstance(node, Sub))
        )
        is_bound = isinstance(node, Big) and at < 2
        if part and not (is_bound or is_name or is_order or is_mark or isinstance(part, Sign)):
            is_whole = (
                isinstance(node, Sum)
                or isinstance(node, Group | Row | Listing | Integral)
                and not isinstance(part, Sum)
            )
            yield from places(part, (*path, at), is_whole or isinstance(node, Sup) and at == 1)


def at_path(node: Node, path: Path) -> Node:
    return at_path(node.args[path[0]], path[1:]) if path else node


def _with(node: Node, path: Path, new: Node) -> Node:
    if not path:
        return new
    at = path[0]
    if isinstance(node, Apply) and (
        path == (0,) and not c.is_variable(new) or path == (1,) and not isinstance(new, Group)
    ):
        node = Product("", node.args).at(node)
    return node.with_args(*node.args[:at], _with(node.args[at], path[1:], new), *node.args[at + 1 :])


def _number(value: int, like: Node) -> Node:
    number = trees.made(Number, str(abs(value)), like)
    return number if value >= 0 else trees.made(Unary, "-", like, number)


def _times(factor: Node, part: Node) -> Node:
    return joined(Product, [factor, trees.grouped(part)])


def _root(part: Node) -> Node:
    return joined(Sup, [trees.grouped(part), joined(Frac, [_number(1, part), _number(2, part)])])


def _shifted(part: Node) -> Iterator[tuple[Node, str]]:
    yield joined(Sum, [part, _number(1, part)]), "add 1"
    yield joined(Sum, [part, _number(-1, part)]), "subtract 1"


def _raised(part: Node, exponent: Node) -> Node:
    is_base = c.is_variable(part) or isinstance(part, Sub | Group)
    return joined(Sup, [part if is_base else trees.grouped(part), exponent])


def _may_be_matrix(name: str) -> bool:
    return name[0].isupper() or "bold" in name


def _is_product(node: Node) -> bool:
    return isinstance(node, Product) or is_a(node, Binary, "cdot", "times")


def _signs(site: Site) -> Iterator[Change]:
    part = site.part
    if is_a(part, Unary, "-"):
        yield Odds.COMMON, part.operand, "change the sign"
    elif site.is_term:
        yield Odds.COMMON, trees.made(Unary, "-", part, trees.grouped(part)), "change the sign"


def _numbers(site: Site) -> Iterator[Change]:
    part, parent = site.part, site.parent
    if isinstance(part, Number) and part.text.isdigit() and len(part.text) < 6:
        value = int(part.text)
        for new in dict.fromkeys((value + 1, value - 1, 2 * value, value // 2)):
            yield from [(Odds.COMMON, _number(new, part), f"write {new} for {value}")] * (new > 0)
    if isinstance(part, Apply) and part.head.text in _SHIFTED:
        for argument, advice in _shifted(part.inner):
            new_call = part.with_args(part.head, part.argument.with_args(argument))
            yield Odds.COMMON, new_call, f"{advice} in the argument"
    is_exponent = isinstance(parent, Sup) and parent.base is not part or is_a(parent, Group, "{}")
    is_likely = (
        is_exponent and isinstance(part, Name | Sum) or part.text in _COUNTS and isinstance(parent, Frac)
    )
    if is_likely or c.is_variable(part):
        odds = Odds.RARE if is_likely else Odds.UNLIKELY
        yield from ((odds, trees.grouped(new), advice) for new, advice in _shifted(part))


def _terms(site: Site) -> Iterator[Change]:
    """An exponent that has lost a term, as n has for n - k."""
    if isinstance(site.parent, Sup) and site.parent.base is not site.part and isinstance(site.part, Name):
        for name in (each for each in site.model.variables[:6] if each != site.part):
            less = joined(Sum, [site.part, trees.made(Unary, "-", site.part, name)])
            yield Odds.UNLIKELY, less, f"subtract {shown(name)}"


def _powers(site: Site) -> Iterator[Change]:
    part, parent, theirs = site.part, site.parent, site.model.parts
    if isinstance(part, Sup) and not c.is_variable(part) and part.base.text != "e":
        yield from [(Odds.COMMON, part.base, "drop the power")] * (not is_transposition(part.script))
        powers = (
            x.script
            for x in theirs
            if isinstance(x, Sup) and trees.size(x.script) < 4 and not c.is_variable(x)
        )
        for power in (
            x for x in dict.fromkeys(powers) if not is_transposition(x) and not is_transposition(part.script)
        ):
            yield Odds.RARE, part.with_args(part.base, power), f"write the power {label(power)}"
    if isinstance(part, Root):
        yield Odds.COMMON, trees.grouped(max(part.args, key=trees.size)), "drop the root"
    if isinstance(part, Frac) or is_a(part, Binary, "/"):
        yield Odds.COMMON, part.with_args(*part.args[::-1]), "turn the fraction over"
    is_base = c.is_variable(part) or isinstance(part, Sub) or is_a(part, Group, "()", "[]", "‖‖", "||")
    if is_base or trees.is_call(part) or isinstance(part, Number) and not isinstance(parent, Sup):
        yield Odds.COMMON, _raised(part, _number(2, part)), "square it"
    elif site.is_term:
        yield Odds.UNLIKELY, _raised(part, _number(2, part)), "square it"
    if is_base:
        is_matrix = any(map(_may_be_matrix, c.names(part)))
        yield Odds.COMMON if is_matrix else Odds.RARE, _raised(part, _number(-1, part)), "invert it"
    if site.is_term or c.is_variable(part):
        yield Odds.UNLIKELY, joined(Frac, [_number(1, part), part]), "take its reciprocal"
    is_normaliser = Frac in (type(part), type(parent)) and Name("pi") in walk(part)
    is_whole = isinstance(part, Group | Frac) and any(isinstance(each, Root) for each in theirs)
    if is_normaliser or is_whole or site.is_term or isinstance(part, Prefix | Name | Group):
        yield Odds.RARE if is_normaliser or is_whole else Odds.UNLIKELY, _root(part), "take its root"
    lengths = (each.above for each in theirs if is_a(each, Big, "prod") and each.above)
    for count in dict.fromkeys(lengths) if is_base and not isinstance(parent, Sup) else ():
        yield Odds.RARE, _raised(part, count), f"raise it to the power {shown(count)}"
    if isinstance(part, Sup) and is_transposition(part.script):
        yield Odds.RARE, part.with_args(part.base, _number(-1, part)), "invert it, and do not transpose it"


def _factors(site: Site) -> Iterator[Change]:
    part, model = site.part, site.model
    if is_a(part, Name, "pi") and not site.is_term:
        yield Odds.RARE, trees.grouped(_times(_number(2, part), part)), "double it"
    if site.is_term and not isinstance(part, Number):
        yield Odds.RARE, _times(_number(2, part), part), "double it"
        yield Odds.RARE, joined(Frac, [part, _number(2, part)]), "halve it"
        for count in model.counts:
            yield Odds.RARE, _times(count, part), f"multiply it by {shown(count)}"
            yield Odds.RARE, joined(Frac, [part, count]), f"divide it by {shown(count)}"
    if site.is_term or isinstance(site.parent, Big):
        own = set(trees.factors(trees.bare(part)))
        for factor in (each for each in model.factors[:6] if each not in own):
            yield Odds.RARE, _times(factor, part), f"restore the factor {shown(factor)}"
        for factor in (each for each in model.variables[:12] if each not in own and each in model.parts):
            yield Odds.UNLIKELY, _times(factor, part), f"restore the factor {shown(factor)}"
    for at, factor in enumerate(part.args) if _is_product(part) else ():
        # A factor with a letter of its own may be 1 for a reason that the page does not give.
        if (
            trees.size(factor) < 6
            and not trees.is_call(factor)
            and trees.keys(factor) <= trees.keys(model.other)
        ):
            yield Odds.COMMON, gathered(Product, [*part.args[:at], *part.args[at + 1 :]]), "drop a factor"
    inverses = (x for x in model.parts if isinstance(x, Sup) and x.script == Unary("-", (Number("1"),)))
    for inverse in (x for x in inverses if c.is_variable(x.base)) if isinstance(part, Product) else ():
        for at in range(1, len(part.args) + 1):
            restored = part.with_args(*part.args[:at], inverse, *part.args[at:])
            yield Odds.COMMON, restored, f"restore a factor {shown(inverse)}"


def _functions(site: Site) -> Iterator[Change]:
    part = site.part
    if isinstance(part, Prefix | Apply) and part.head.text in WRAPPERS:
        yield Odds.COMMON, trees.grouped(part.argument), f"drop the {part.head.text}"
    everywhere = (*site.model.parts, *walk(site.model.side))
    heads = {
        x.head.text: x.head for x in everywhere if isinstance(x, Prefix | Apply) and x.head.text in WRAPPERS
    }
    heads = heads or ({"log": trees.made(Word, "log", part)} if site.model.has_logarithm else {})
    if "exp" in heads and len(heads) == 1:
        heads["log"] = trees.made(Word, "log", part)
    for name, head in heads.items() if not isinstance(part, Unary | Sum) and part.text != "1" else ():
        yield Odds.RARE, joined(Apply, [head, joined(Group, [trees.bare(part)], "()")]), f"take its {name}"
        for at in range(1, len(part.args) - 1) if isinstance(part, Product) else ():
            tail = joined(Prefix, [head, joined(Product, part.args[at:])])
            yield Odds.RARE, part.with_args(*part.args[:at], tail), f"take the {name} of its last factors"
        if isinstance(part, Apply) and not trees.is_call(part):  # y (1 - p) for y log(1 - p)
            yield (
                Odds.RARE,
                joined(Product, [part.head, joined(Apply, [head, part.argument])]),
                f"take its {name}",
            )


def _brackets(site: Site) -> Iterator[Change]:
    part = site.part
    for at in range(len(part.args) - 1) if isinstance(part, Sum) else ():
        before, term, following, after = part.args[:at], part.args[at], part.args[at + 1], part.args[at + 2 :]
        if not isinstance(following, Unary) and len(part.args) > 2:
            merged = _times(trees.grouped(term), following)
            yield Odds.COMMON, part.with_args(*before, merged, *after), "multiply where it adds"
        if isinstance(term, Product) and not after:
            inside = trees.grouped(joined(Sum, [gathered(Product, term.args[1:]), following]))
            yield Odds.RARE, gathered(Sum, [*before, _times(term.args[0], inside)]), "restore a bracket"
    if is_a(part, Big, "sum", "prod"):
        names = ("product", "sum")[:: 1 if part.text == "sum" else -1]
        new = part.with_text("prod" if part.text == "sum" else "sum")
        yield Odds.COMMON, new, "write a {} for the {}".format(*names)


def _orders(site: Site) -> Iterator[Change]:
    part = site.part
    if isinstance(part, Sup) and is_transposition(part.script):
        yield Odds.COMMON, part.base, "drop the transposition"
    if c.is_variable(part) or is_a(part, Group, "()", "[]"):
        is_likely = c.is_variable(trees.bare(part)) and _may_be_matrix(stem(trees.bare(part)).text)
        transposed = joined(Sup, [part, trees.made(Name, "top", part)])
        yield Odds.COMMON if is_likely else Odds.UNLIKELY, transposed, "transpose it"
    for at in range(len(part.args) - 1) if _is_product(part) else ():
        if all(any(map(_may_be_matrix, trees.keys(each))) for each in part.args[at : at + 2]):
            exchanged = (*part.args[:at], part.args[at + 1], part.args[at], *part.args[at + 2 :])
            yield Odds.COMMON, part.with_args(*exchanged), f"exchange factors {at + 1} and {at + 2}"
    if isinstance(part, Product):
        yield Odds.UNLIKELY, part.with_args(*part.args[::-1]), "reverse the product"
    brackets = part.argument if trees.is_call(part) else part
    if isinstance(brackets, Group) and is_a(brackets.body, Listing, ",", "||", "|"):
        bodies = [(brackets.body.with_args(*brackets.body.args[::-1]), "swap the arguments")]
        if trees.is_call(part) and stem(part.head).text in _DENSITIES:
            joint = brackets.body.text == "|"
            bodies += [
                (
                    brackets.body.with_text("," if joint else "|"),
                    f"write a {'comma' if joint else 'bar'} in it",
                )
            ]
        for body, advice in bodies if len(brackets.body.args) == 2 else ():
            new: Node = brackets.with_args(body)
            yield Odds.RARE, new if brackets is part else part.with_args(part.args[0], new), advice


def _ranges(site: Site) -> Iterator[Change]:
    part = site.part
    if not is_a(part, Big, "sum", "prod"):
        return
    below, bound = part.below, trees.bound_by(part)
    if c.is_link(below, "=") and is_a(below.right, Number, "0", "1", "2"):
        for start in (each for each in (int(below.right.text) - 1, int(below.right.text) + 1) if each >= 0):
            yield Odds.COMMON, _with(part, (0, 2), _number(start, below.right)), f"start at {start}"
    if part.above and part.above.text != "infty":
        ends = [(new, f"{advice} in the upper limit") for new, advice in _shifted(part.above)]
        if isinstance(part.above, Sum) and len(part.above.terms) == 2:
            first = part.above.terms[0]
            ends = [
                (first, f"stop at {shown(first)}"),
                (_with_other_sign(part.above), "change the limit's sign"),
            ]
        ends += [(each, f"stop at {shown(each)}") for each in site.model.counts]
        yield from ((Odds.RARE, _with(part, (1,), new), advice) for new, advice in ends)
    for name in (x for x in site.model.indices if x in c.variables(part.body) and x not in bound):
        renamed = rewritten(below, dict.fromkeys(bound, name).get)
        yield Odds.COMMON, _with(part, (0,), renamed), f"let it run over {shown(name)}"


def _letters(site: Site) -> Iterator[Change]:
    part, model = site.part, site.model
    if trees.is_call(part):
        heads = (each.head for each in (*model.parts, *walk(model.side)) if trees.is_call(each))
        for head in dict.fromkeys(each for each in heads if isinstance(stem(each), Name)):
            if isinstance(stem(part.head), Name):
                yield (
                    Odds.RARE,
                    part.with_args(head, part.argument),
                    f"write {shown(head)} for {shown(part.head)}",
                )
    for path, old in _named_parts(part):
        for twin in model.variables[:16]:
            is_alike = trees.letter(twin) == trees.letter(old)
            if twin != old:
                advice = f"write {shown(twin)} for {shown(old) if path else 'it'}"
                if label(twin).replace("bold", "") == label(old):
                    advice = f"write {shown(old)} in bold"
                yield (
                    Odds.RARE if is_alike or len(model.variables) <= 4 else Odds.UNLIKELY,
                    _with(part, path, twin),
                    advice,
                )
        if isinstance(old, Sub):  # the letter alone, under the same subscript
            for base in dict.fromkeys(each.base for each in model.variables if isinstance(each, Sub)):
                yield (
                    Odds.UNLIKELY,
                    _with(part, (*path, 0), base),
                    f"write {shown(base)} for {shown(old.base)}",
                )


def _indices(site: Site) -> Iterator[Change]:
    part = site.part
    named = [*_named_parts(part), *([((0,), part.head)] if trees.is_call(part) else [])]
    for path, old in named:
        for inner, index in (
            each for each in _paths(old, path) if each[0] != path and each[1] is not stem(old)
        ):
            news: list[Node] = []
            if index in site.model.indices:
                news = site.model.indices[:6]
            elif isinstance(index, Number) and index.text.isdigit():
                news = [
                    _number(each, index) for each in (int(index.text) - 1, int(index.text) + 1) if each >= 0
                ]
            elif isinstance(index, Sum) and len(index.terms) == 2:
                news = [_with_other_sign(index), index.terms[0]]
            for new in news:
                yield Odds.RARE, _with(part, inner, new), f"write the index {label(new)} for {label(index)}"


def _with_other_sign(total: Sum) -> Node:
    first, last = total.terms
    return total.with_args(
        first, last.operand if is_a(last, Unary, "-") else trees.made(Unary, "-", last, last)
    )


def _paths(node: Node, path: Path) -> Iterator[tuple[Path, Node]]:
    yield path, node
    for at, part in enumerate(node.args):
        yield from _paths(part, (*path, at))


def _named_parts(part: Node) -> list[tuple[Path, Node]]:
    """The part itself if it is a variable, or the variables of a density, which are no sites of their own."""
    if c.is_variable(part):
        return [((), part)]
    if not trees.is_call(part) or stem(part.head).text not in _DENSITIES:
        return []
    found = [(path, each) for path, each in _paths(part.inner, (1, 0)) if c.is_variable(each)]
    return [(path, each) for path, each in found if not any(path[: len(x)] == x != path for x, _ in found)]


_CHANGES: dict[Slip, Callable[[Site], Iterator[Change]]] = {
    Slip.SIGN: _signs,
    Slip.NUMBER: _numbers,
    Slip.POWER: _powers,
    Slip.FUNCTION: _functions,
    Slip.RANGE: _ranges,
    Slip.TERM: _terms,
    Slip.FACTOR: _factors,
    Slip.BRACKETS: _brackets,
    Slip.ORDER: _orders,
    Slip.INDEX: _indices,
    Slip.LETTER: _letters,
}
