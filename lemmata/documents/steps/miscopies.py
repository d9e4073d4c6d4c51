"""Parts of a side that read almost, but not quite, as they do in the lines around it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from lemmata.diagnosis.repairs import WRAPPERS, Edit, at_path, places
from lemmata.reading import Node
from lemmata.syntax import clauses as c
from lemmata.syntax import trees
from lemmata.syntax.naming import is_transposition
from lemmata.syntax.tree import Apply, Frac, Number, Prefix, Root, Sup, Unary, is_a, walk
from lemmata.syntax.trees import Pair

_LEAST_ECHO = 3  # nodes that an edit must bring into agreement with a source


def miscopies(pair: Pair, earlier: Sequence[Node], later: Sequence[Node]) -> list[Edit]:
    """Edits that make the right side read as the sides before or after it, those that restore most first."""
    side, kept = pair[1], {part for each in later for part in walk(each)}
    known = dict.fromkeys(part for each in (*earlier, *later) for part in walk(each))
    alike: dict[object, list[Node]] = defaultdict(list)
    for part in known:
        alike[_core(part)].append(part)
        alike["whole", trees.operands(part)].append(part)
        # A term may vanish, and a factor be 1, for a reason that is not stated. Then it does not come back.
        for rest, lost in _less_one(part):
            alike["lacking", rest] += [part] * (part in kept or isinstance(lost, Number))
    found: dict[Node, tuple[int, Edit]] = {}
    for path, part, _ in places(side):
        parent = at_path(side, path[:-1])
        if path and (parent in known or trees.is_call(parent)):
            continue
        keys = [_core(part), ("lacking", trees.operands(part))]
        keys += [("whole", rest) for rest, _ in _less_one(part) if part not in known]
        for new in (each for key in keys for each in alike[key] if trees.bare(each) != trees.bare(part)):
            edit = Edit(pair, 1, path, new, _advice(trees.bare(part), trees.bare(new)))
            mended = edit.mended[1]
            around = (at_path(mended, path[:k]) for k in range(len(path) + 1))
            restored = next(trees.size(each) for each in around if each in known)
            found.setdefault(mended, (restored - trees.size(new) * (part in known), edit))
    return [edit for echo, edit in sorted(found.values(), key=lambda each: -each[0]) if echo >= _LEAST_ECHO]


def _less_one(part: Node) -> Iterator[tuple[tuple[Node, ...], Node]]:
    """Its terms or factors without one, and that one."""
    whole = trees.operands(part)
    return ((whole[:k] + whole[k + 1 :], each) for k, each in enumerate(whole) if len(whole) > 1)


def _core(part: Node) -> object:
    """What parts have in common if one is easily written for the other."""
    part = trees.bare(part)
    if isinstance(part, Number) or c.is_variable(part):
        return isinstance(part, Number)
    if isinstance(part, Sup | Unary):
        return _core(part.args[0])
    if isinstance(part, Root) or isinstance(part, Prefix | Apply) and part.head.text in WRAPPERS:
        return _core(max(part.args[::-1], key=trees.size))
    return frozenset(part.args) if isinstance(part, Frac) else part


def _advice(part: Node, new: Node) -> str:
    if isinstance(new, Sup) and trees.bare(new.base) == part:
        if is_transposition(new.script):
            return "transpose it"
        if is_a(trees.bare(new.script), Number, "2"):
            return "square it"
    if isinstance(part, Sup) and trees.bare(part.base) == new:
        return f"drop the {'transposition' if is_transposition(part.script) else 'power'}"
    is_negation = any(
        is_a(a, Unary, "-") and trees.bare(a.operand) == b for a, b in ((part, new), (new, part))
    )
    return "change the sign" if is_negation else f"write {trees.shown(new)} for it"
