"""From a letter with its scripts to a symbol, a matrix, a member of a family or a constant."""

from __future__ import annotations

import re
from typing import Any

import sympy as sp
from sympy import S
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.terms import (
    Column,
    Definition,
    Each,
    Family,
    OrderStatistic,
    Shape,
    SumOver,
    fresh_index,
    is_matrix,
    subterms,
    symbol,
)
from lemmata.binding.declarations import Kind
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions.matrices import side_by_side
from lemmata.binding.expressions.unstated import customary_name
from lemmata.binding.notes import Convention, Guess
from lemmata.binding.scope import Scope, tidy
from lemmata.binding.shapes import is_unknown
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.naming import Spelling, spelling
from lemmata.syntax.templates import filled
from lemmata.syntax.tree import (
    Binary,
    Group,
    Label,
    Listing,
    Name,
    Node,
    Number,
    Product,
    Sub,
    Unary,
    Word,
    factors,
    is_a,
    items,
    joined,
    stem,
)

_MOMENTS = {("mu", 1): "E[X]", ("sigma", 1): "sd(X)", ("sigma", 2): "Cov(X, Y)", ("rho", 2): "Corr(X, Y)"}
_SETS = ("Rbb", "Nbb", "Zbb", "Cbb", "Qbb", "Ebb", "Pbb", "Vbb")


def variable(scope: Scope, node: Node) -> Any:
    """What a variable stands for where it is used as a value."""
    key = scope.symbols.key(node)
    if key in scope.symbols.abbreviated and key not in scope.bound:
        return scope.read(c.left_of(scope.symbols.functions[key]))
    term = named(scope, node)
    return a.raised(term, S.Half) if key in scope.symbols.squares else term


def named(scope: Scope, node: Node) -> Any:
    """The term that bears a variable's name. If its square is the variable, this is the square."""
    node = c.unsquared(node)
    spelled, symbols = spelling(node), scope.symbols
    if spelled.plain in scope.bound:
        return scope.bound[spelled.plain]
    if stem(node).text in _SETS:
        raise node.unreadable("a variable here, not a set or an operator without its argument")
    if symbols.is_kind(stem(node), Kind.PROCESS):
        raise node.unreadable("this process at a fixed time")
    if (term := _sized_constant(scope, node)) is not None:
        return term
    if not symbols.is_given(spelled.plain) and not symbols.is_given(spelled.family + "[]"):
        for reading in (_constant, _by_rank_or_span, _sample_mean, _moment, _component):
            if (term := reading(scope, node, spelled)) is not None:
                return term
        if (term := customary_name(scope, node)) is not None:
            return term
    elif spelled.indices and symbols.key(node) not in symbols.defined | symbols.drawn:
        is_declared_matrix = scope.shapes.get(symbols.key(node))
        if not is_declared_matrix and (term := _component(scope, node, spelled)) is not None:
            return term
    elif (term := _by_rank_or_span(scope, node, spelled)) is not None:
        return term
    if symbols.is_member(spelled):
        return family(scope, spelled.family)[_indices(scope, spelled)]
    if spelled.plain.lower() in ("const", "constant", "cst", "cte") and not symbols.is_given(spelled.plain):
        raise node.unreadable("the constant written out; a relation up to a constant cannot be judged")
    if isinstance(stem(node), Word) and spelled.plain not in symbols.in_givens:
        if symbols.counts[stem(node).text] == 1 and not symbols.is_given(spelled.plain):
            raise node.unreadable("a formula here, or a given that says what this word stands for")
        scope.notes.append(Guess(f"{node.written} is read as one variable"))
    if _may_be_several(scope, node) and not symbols.is_given(spelled.plain):
        raise node.unreadable("the members written out, or a given that says what this stands for")
    return _whole_family(scope, spelled.plain) or _plain(scope, spelled.plain)


def _may_be_several(scope: Scope, node: Node) -> bool:
    """Whether it is like x_{-i} or x_{>t}, which by custom stand for many members of a sample."""
    script = node.script if isinstance(node, Sub) else node
    is_rest = is_a(script, Unary, "-", "not") and c.names(script) <= customs.INDEX and bool(c.names(script))
    is_span = isinstance(script, Label) and script.text.startswith(("<", ">", "!="))
    return is_span or is_rest and not any(mark in stem(node).text for mark in ("bar", "hat"))


def _sized_constant(scope: Scope, node: Node) -> Any:
    """A bold 0 or 1, or an I, whose size a given states."""
    key, letter = scope.symbols.key(node), stem(node).text
    if key in scope.symbols.defined | scope.symbols.drawn or not (shape := scope.shapes.get(key)):
        return None
    if letter in ("0bold", "1bold"):
        return (sp.ZeroMatrix if letter == "0bold" else sp.OneMatrix)(*shape)
    is_square_i = key in ("I", "Ibold") and scope.symbols.is_given(key) and shape[0] == shape[1]
    is_identity = is_square_i and not scope.prefers(node, "an arbitrary matrix", "the identity matrix")
    return sp.Identity(shape[0]) if is_identity else None


def _plain(scope: Scope, name: str) -> Any:
    shape = _shape(scope, name)
    if name in scope.symbols.squares:
        scope.facts += [sp.Gt(symbol(name + "^2"), 0)] * (name not in scope.symbols.defined)
        return symbol(name + "^2")
    return sp.MatrixSymbol(name, *shape) if shape else symbol(name)


def _shape(scope: Scope, key: str) -> Shape | None:
    is_marked = "bold" in key or "vec" in key or key in scope.symbols.matrix_like
    if is_marked and a.is_open(scope, key):
        a.guess_shape(scope, key)
    return scope.shapes.get(key)


def family(scope: Scope, name: str) -> Family:
    return Family(name, _shape(scope, name + "[]") or ())


def _indices(scope: Scope, spelled: Spelling) -> tuple[Any, ...]:
    nodes = spelled.indices
    if len(nodes) == 2 and nodes[0].text != "1" and scope.symbols.has_one_index(spelled.family):
        return (index(scope, joined(Product, nodes)),)
    if len(nodes) == 1 and (spelled.family, 1) in scope.symbols.ranges:
        nodes = _digits(nodes)
    return tuple(index(scope, each) for each in nodes)


def index(scope: Scope, node: Node) -> Any:
    if isinstance(node, Name) and node.text not in scope.bound:
        return symbol(node.text)
    return tidy(a.scalar(scope, node, scope.read(node)))


def _digits(nodes: tuple[Node, ...]) -> tuple[Node, ...]:
    """12 in a subscript, as the two indices 1 and 2."""
    first = nodes[0]
    if len(nodes) == 1 and isinstance(first, Number) and len(first.text) == 2:
        return tuple(first.with_text(digit) for digit in first.text)
    return nodes


def _constant(scope: Scope, node: Node, spelled: Spelling) -> Any:
    symbols, letter = scope.symbols, stem(node).text
    if spelled.plain in ("e", "pi") and spelled.plain not in symbols.matrix_like:
        if spelled.plain in symbols.varying:
            return None
        return S.Exp1 if spelled.plain == "e" else S.Pi
    if spelled.plain == "i" and symbols.may_be_imaginary:
        return scope.imaginary_unit() if scope.prefers(node, "the imaginary unit", "a variable") else None
    if spelled.plain == "gamma" and _is_euler_constant(scope, node):
        return S.EulerGamma
    if spelled.family in ("I", "Ibold", "Ibb") and letter not in symbols.sizes:
        lengths = {
            x.name
            for key in scope.shapes.of
            for each in scope.shapes.get(key) or ()
            for x in each.free_symbols
        }
        letters = [each.text for each in spelled.indices if isinstance(each, Name)]
        if len(letters) == 2 and (lengths | symbols.sizes).isdisjoint(letters):
            return sp.KroneckerDelta(*_indices(scope, spelled), evaluate=False)
        if any(each.text in scope.bound for each in spelled.indices):
            return None
        return sp.Identity(_lengths(scope, node, 1)[0])
    if letter in ("1bold", "0bold"):
        return constant_matrix(scope, node)
    if spelled.family == "delta" and len(spelled.indices) == 2 and all(map(c.names, spelled.indices)):
        scope.notes.append(Convention(f"{node.written} is the Kronecker delta"))
        return sp.KroneckerDelta(*_indices(scope, spelled), evaluate=False)
    return None


def _is_euler_constant(scope: Scope, node: Node) -> bool:
    """A gamma that no given mentions, added to or equal to something that has logarithms."""
    symbols = scope.symbols
    if (
        "gamma" in symbols.in_givens
        or "gamma" in symbols.varying
        or not symbols.mentioned & {"log", "ln", "psi", "Gamma", "Gammaprime", "zeta"}
    ):
        return False
    is_usual = bool(symbols.drawn) or bool({"psi", "Gammaprime"} & symbols.mentioned)
    readings = "Euler's constant", "a variable"
    return scope.takes(node, *readings, is_usual)


def _lengths(scope: Scope, node: Node, count: int) -> list[Any]:
    if not isinstance(node, Sub):
        return [scope.shapes.unknown(node.source, node.start, at) for at in range(count)]
    script = node.script
    return [index(scope, each) for each in (script.args if is_a(script, Binary, "times") else items(script))]


def constant_matrix(scope: Scope, node: Node) -> Any:
    """A bold or subscripted 0 or 1."""
    is_zero = stem(node).text[0] == "0"
    rows, columns = [*_lengths(scope, node, 1 + is_zero), S.One][:2]
    if (rows, columns) == (1, 1):
        return S.Zero if is_zero else S.One
    return (sp.ZeroMatrix if is_zero else sp.OneMatrix)(rows, columns)


def _by_rank_or_span(scope: Scope, node: Node, spelled: Spelling) -> Any:
    """The order statistic x_{(k)}, or the run x_{1:n}."""
    if not isinstance(node, Sub) or scope.symbols.is_given(spelled.plain):
        return None
    base, script = node.base, node.script
    name = spelling(base).plain
    if is_a(script, Group, "()"):
        return OrderStatistic(sample(scope, name), index(scope, script.body))
    if is_a(script, Listing, ":") and len(script.args) == 2:
        lower, upper = (index(scope, each) for each in script.args)
        k = fresh_index(lower, upper)
        return Each(family(scope, name)[k], k, lower, upper)
    return None


def _sample_mean(scope: Scope, node: Node, spelled: Spelling) -> Any:
    """A bar over the letter of a sample, which no given defines."""
    name = spelled.family.removesuffix("bar")
    if name == spelled.family or (name, 0) not in scope.symbols.ranges or (name, 1) in scope.symbols.ranges:
        return None
    members = sample(scope, name)
    if spelled.indices and [index(scope, each) for each in spelled.indices] != [members.upper]:
        return None
    # Where x_i is read as a component of the vector x, the mean must be of those components.
    place = (Name(members.variable.name),)
    is_family = scope.symbols.is_given(name + "[]")
    entry = None if is_family else _component(scope, node, Spelling(name, name, place))
    total = SumOver(members.body if entry is None else entry, *members.args[1:])
    value = a.divided(scope, node, total, members.upper - members.lower + 1)
    mean = sp.MatrixSymbol(spelled.plain, *value.shape) if is_matrix(value) else symbol(spelled.plain)
    if scope.model.meaning(mean) is None:
        scope.definitions.append(Definition(mean, value))
        scope.notes.append(Guess(f"{node.written} is the mean of its sample"))
    return mean


def _moment(scope: Scope, node: Node, spelled: Spelling) -> Any:
    """mu_X, sigma_X, sigma_{XY} and rho_{XY}, which no given mentions, beside an X and a Y."""
    symbols = scope.symbols
    if not isinstance(node, Sub) or spelled.plain in symbols.in_givens | symbols.squares:
        return None
    subjects = [each for part in items(node.script) for each in factors(part)]
    template = _MOMENTS.get((node.base.text, len(subjects)))
    keys = [each.text.removesuffix("bar") for each in subjects]
    if not template or not all(
        key[:1] in customs.RANDOM and key in symbols.bare | symbols.families for key in keys
    ):
        return None
    scope.notes.append(Convention(f"{node.written} is a moment of its subscript"))
    return scope.read(filled(template, node, X=subjects[0], Y=subjects[-1]))


def _component(scope: Scope, node: Node, spelled: Spelling) -> Any:
    """x_i or A_{ij}, where the letter is a vector or matrix in this or another font."""
    symbols = scope.symbols
    if not spelled.indices or any(is_a(each, Number, "0") for each in spelled.indices):
        return None
    letters = {name for each in spelled.indices for name in c.names(each)}
    if not letters <= customs.INDEX | scope.bound.keys() | symbols.sizes:
        return None
    name = spelled.family
    if (shape := scope.shapes.get(name + "[]")) and len(spelled.indices) > 1 and shape[1] == 1:
        *member, last = _indices(scope, spelled)
        return MatrixElement(family(scope, name)[tuple(member)], last - 1, 0)
    bold = re.sub(r"(hat|tilde)?(\^.*)?$", r"bold\g<0>", name, count=1)
    arrowed = (name + "vec", bold + "vec", name + "vecbold")
    for owner in (name, bold, *arrowed, name[0].upper() + name[1:], bold[0].upper() + bold[1:]):
        if owner not in symbols.bare or symbols.is_built_from(owner, name):
            continue
        if not (shape := _shape(scope, owner)):
            continue
        if "bold" in name and (
            not letters or owner in scope.shapes.guessed and owner not in symbols.in_givens
        ):
            return None
        nodes = spelled.indices if 1 in shape else _digits(spelled.indices)
        if len(nodes) == 1 and is_unknown(shape[1]) and owner[0] == name[0] and owner in symbols.drawn:
            scope.agree(shape[1], S.One)
        if len(nodes) == (1 if 1 in shape else 2) and (len(nodes) == 2 or owner[0] == name[0]):
            for position, length in enumerate(each for each in shape if each != 1):
                if is_unknown(length) and (name, position) in symbols.ranges:
                    scope.agree(length, span(scope, name, position)[1])
            matrix = scope.bound.get(owner) or _plain(scope, owner)
            return element(scope, node, matrix, nodes)
    return None


def element(scope: Scope, node: Node, matrix: Any, places: tuple[Node, ...]) -> Any:
    """An entry of a vector or matrix, counted from 1."""
    if not is_matrix(matrix):
        raise node.unreadable("a vector or matrix to take an entry of")
    places = places if 1 in matrix.shape else _digits(places)
    blocks = (each for each in subterms(scope.model.unfold(matrix)) if isinstance(each, sp.BlockMatrix))
    if any(size != 1 for each in blocks for size in each.rowblocksizes[:1]) and isinstance(places[0], Number):
        raise node.unreadable("a name for the block: this could be a block or an entry")
    at = [index(scope, each) - 1 for each in places]
    if len(at) == 1 and 1 in matrix.shape:
        at = [at[0], S.Zero] if matrix.shape[1] == 1 else [S.Zero, at[0]]
    if len(at) != 2:
        raise node.unreadable("one index for a vector and two for a matrix")
    if any((each < 0) == S.true or (each >= n) == S.true for each, n in zip(at, matrix.shape, strict=True)):
        raise node.unreadable("an index within the matrix")
    return matrix[at[0], at[1]] if isinstance(matrix, sp.MatrixBase) else MatrixElement(matrix, *at)


def span(scope: Scope, name: str, position: int = 0, letter: str = "") -> tuple[Any, Any]:
    """The first and last index of a family: the widest stated, or else a guess."""
    symbols = scope.symbols
    spans = symbols.ranges.get((name, position)) or list(filter(None, [symbols.letter_ranges.get(letter)]))
    read = [(index(scope, lower), index(scope, upper)) for lower, upper in spans]
    read = [each for each in read if not {symbol(letter) for letter in "ij"} & sp.Tuple(*each).free_symbols]
    if read:
        lower, upper = read[0]
        for low, high in read[1:]:
            lower = low if (low - lower).is_negative else lower
            upper = high if (high - upper).is_positive and high.is_finite else upper
        return lower, upper
    size = default_size(scope, position)
    scope.notes.append(Guess(f"an index with no stated range runs from 1 to {size}"))
    return S.One, size


def default_size(scope: Scope, position: int) -> Any:
    """The length of samples whose length is never stated. A lone n or N in the formula is taken for it."""
    symbols = scope.symbols
    stated = [each for each in "nN" if each in symbols.bare - symbols.indices - symbols.in_givens]
    spare = [each for each in customs.SIZE.listed if each not in symbols.mentioned | symbols.indices]
    names = [*stated[:1], *spare, "n_0", "m_0"]
    return symbol(names[min(position, len(names) - 1)])


def sample(scope: Scope, name: str) -> Each:
    lower, upper = span(scope, name)
    k = fresh_index(lower, upper)
    return Each(family(scope, name)[k], k, lower, upper)


def sample_named(scope: Scope, node: Node) -> Each | None:
    """The sample x_1, ..., x_n, where a condition or a density calls it x or D."""
    symbols, name = scope.symbols, spelling(node).plain
    if symbols.is_given(name) or name in scope.bound:
        return None
    samples = sorted(key[:-2] for key in symbols.drawn if key.endswith("[]"))
    if name in customs.DATA and len(samples) == 1:
        scope.notes.append(Convention(f"{node.written} is the whole sample"))
        return sample(scope, samples[0])
    plain = name.replace("bold", "").replace("vec", "")
    return next((sample(scope, each) for each in (name, plain) if each in samples), None)


def _from_entries(scope: Scope, matrix: Any, name: str) -> Any:
    """Define a matrix by the family of its entries."""
    rows, columns = matrix.shape
    for position, length in enumerate(matrix.shape):
        if is_unknown(length) and (name, position) in scope.symbols.ranges:
            scope.agree(length, span(scope, name, position)[1])
    if scope.model.meaning(matrix) is None:
        i = fresh_index(rows, columns)
        j = fresh_index(rows, columns, i)
        column = Column(family(scope, name)[i, j], i, 1, rows)
        scope.definitions.append(Definition(matrix, side_by_side(Each(column, j, 1, columns))))
    return matrix


def _whole_family(scope: Scope, name: str) -> Any:
    """A vector whose components are drawn or defined one by one, or a sample's letter with no index."""
    symbols = scope.symbols
    owned = symbols.drawn | symbols.defined
    plain = name.replace("bold", "").replace("vec", "")
    if name not in owned and name in symbols.tables and (shape := _shape(scope, name)):
        return _from_entries(scope, sp.MatrixSymbol(name, *shape), symbols.tables[name])
    if name in owned or plain + "[]" not in owned or scope.shapes.get(plain + "[]"):
        return None
    if (shape := _shape(scope, name)) and scope.agree(shape[1], S.One):
        members = sample(scope, plain)
        scope.agree(shape[0], members.upper - members.lower + 1)
        return Column(*members.args)
    is_member = scope.averaging and plain + "[]" in symbols.drawn and not symbols.is_given(name)
    if is_member and (name[0].isupper() or name not in symbols.in_givens):
        scope.notes.append(Guess(f"{name} with no index is the first of its sample"))
        return family(scope, plain)[span(scope, plain)[0]]
    return None
