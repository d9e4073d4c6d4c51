"""Parts of a side that read almost, but not quite, as they do in the lines around it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from lemmata import trees
from lemmata.reading import Node
from lemmata.reading import clauses as c
from lemmata.reading.naming import is_transposition
from lemmata.reading.syntax import walk
from lemmata.repairs import WRAPPERS, Edit, at_path, places
from lemmata.trees import Pair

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
            alike["lacking", rest] += [part] * (part in kept or lost.kind == "number")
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
    if part.kind == "number" or c.is_variable(part):
        return part.kind == "number"
    if part.kind in ("sup", "unary"):
        return _core(part.args[0])
    if part.kind == "root" or part.kind in ("prefix", "apply") and part.args[0].text in WRAPPERS:
        return _core(max(part.args[::-1], key=trees.size))
    return frozenset(part.args) if part.kind == "frac" else part


def _advice(part: Node, new: Node) -> str:
    if new.kind == "sup" and trees.bare(new.args[0]) == part:
        if is_transposition(new.args[1]):
            return "transpose it"
        if trees.bare(new.args[1]).has("number", "2"):
            return "square it"
    if part.kind == "sup" and trees.bare(part.args[0]) == new:
        return f"drop the {'transposition' if is_transposition(part.args[1]) else 'power'}"
    is_negation = any(
        a.has("unary", "-") and trees.bare(a.args[0]) == b for a, b in ((part, new), (new, part))
    )
    return "change the sign" if is_negation else f"write {trees.shown(new)} for it"
