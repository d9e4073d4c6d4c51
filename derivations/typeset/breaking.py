"""Breaking a long formula into lines. Widths are in ems, estimated from Computer Modern's metrics."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

from derivations.typeset.markup import ACCENTS, FONTS, FRACTIONS, WORDS, Node, cells, parse
from derivations.typeset.names import GREEK

_SIGNS = {"+", "-", r"\pm", r"\cdot", r"\times"}
_RELATIONS = {"=", "<", ">", r"\leq", r"\geq", r"\neq", r"\sim", r"\propto", r"\in", r"\succ", r"\to"}
_LIMITED = {r"\sum", r"\prod", r"\max", r"\min", r"\sup", r"\inf", r"\lim", r"\operatorname*"}
_FACTORS = {
    r"\frac",
    r"\exp",
    r"\log",
    r"\sum",
    r"\prod",
    r"\int",
    r"\binom",
    r"\sqrt",
    r"\left",
    "(",
    r"\mathbb",
}
_WIDTHS = (
    dict.fromkeys("()[]", 0.39)
    | dict.fromkeys("|!'.ijl", 0.33)
    | dict.fromkeys([r"\left", r"\right"], 0.85)
    | {" ": 0, r"\,": 0.17, r"\;": 0.28, ",": 0.45, "m": 0.88, r"\quad": 1, r"\dots": 1.35, r"\mid": 0.85}
    | {r"\sum": 1.45, r"\prod": 1.28, r"\int": 0.9, r"\infty": 1, r"\top": 0.8, r"\partial": 0.6}
)
_NEW_LINE = 12.0  # what a line costs, against the penalties of the places to break


def width(tex: str) -> float:
    return _width(parse(tex))


def _width(nodes: list[Node], small: bool = False) -> float:
    return sum(unit_width for _, unit_width in _units(nodes, small))


def _units(nodes: list[Node], small: bool = False) -> list[tuple[list[Node], float]]:
    """Each symbol with its scripts, and how wide they are together."""
    groups: list[list[Node]] = []
    for node in nodes:
        if groups and node.head in ("^", "_", "'", "!"):
            groups[-1].append(node)
        else:
            groups.append([node])
    units = []
    for group in groups:
        own = _own_width(group[0], small)
        scripts = max(
            (0.78 * _width(each.arguments[0], True) for each in group[1:] if each.arguments), default=0
        )
        own += 0.3 * sum(not each.arguments for each in group[1:])
        units.append((group, max(own, scripts) + 0.3 if group[0].head in _LIMITED else own + scripts))
    return units


def _own_width(node: Node, small: bool) -> float:
    head, arguments = node.head, node.arguments
    if head in _WIDTHS:
        return _WIDTHS[head]
    if head in _SIGNS or head in _RELATIONS:
        return 0.8 if small else 1.3
    if head.startswith(r"\begin"):
        rows = [[_width(cell) for cell in row] for row in cells(arguments[0])]
        return 0.8 + sum(
            1 + max(row[at] for row in rows if at < len(row)) for at in range(max(map(len, rows)))
        )
    if head in WORDS:
        return 0.2 + sum(0.5 if each.head.islower() or each.head == " " else 0.85 for each in arguments[0])
    if arguments:
        padding = 0.3 if head in FRACTIONS else 0 if head in ACCENTS or head in FONTS or head == "{" else 1.2
        return max(_width(argument, small) for argument in arguments) + padding
    if len(head) == 1 or head[1:] in GREEK:
        return 0.82 if head.lstrip("\\")[0].isupper() else 0.56
    return 0.5 * len(head)


@dataclass
class _Unit:
    tex: str
    head: str
    width: float
    depth: int = 0
    partner: int | None = None  # where the other half of a \left ... \right pair is


@lru_cache(maxsize=4096)
def broken(tex: str, limit: float, flowing: bool = False) -> tuple[str, ...]:
    """The formula in as few lines of width `limit` as it takes, broken where it holds together least.

    With `flowing`, the pieces also read correctly side by side, for a page that wraps them itself.
    """
    if width(tex) <= limit:
        return (tex,)
    units = _nested(_opened(tex, float("inf") if flowing else limit))
    cuts = _best_cuts(units, limit)
    for at, unit in enumerate(units):
        if unit.partner is not None and any(
            min(at, unit.partner) < cut <= max(at, unit.partner) for cut in cuts
        ):
            fence = unit.tex.removeprefix(unit.head)
            unit.tex = (
                "{}" + fence[1:]
                if fence[0] == "."
                else (r"\biggl" if at < unit.partner else r"\biggr") + fence
            )
    pieces = []
    for start, end in zip(cuts, cuts[1:], strict=False):
        text = "".join(unit.tex for unit in units[start:end]).strip().removesuffix(r"\,").strip()
        if start and units[start].head in _SIGNS | _RELATIONS:
            text = "{}" + text
        elif start and not flowing and _multiplies(units, start):
            text = r"{}\times " + text
        elif start and units[start].head in (r"\exp", r"\log"):
            text = r"\," + text
        pieces.append(text)
    return tuple(pieces)


def _opened(tex: str, limit: float) -> list[_Unit]:
    """The units of a formula, in which a fraction or root too wide for a line is written along it."""
    units = []
    for group, unit_width in _units(parse(tex)):
        node = group[0]
        if unit_width > limit - 2 and len(group) == 1 and node.head in (r"\frac", r"\sqrt"):
            parts = [rf"\left[{tex[each[0].start : each[-1].end]}\right]" for each in node.arguments]
            along = r" \div ".join(parts) if node.head == r"\frac" else parts[0] + "^{1/2}"
            units += _opened(
                rf"\left\{{{along}\right\}}" if node.head == r"\frac" and tex[node.end :].strip() else along,
                limit,
            )
        else:
            units.append(_Unit(tex[node.start : group[-1].end], node.head, unit_width))
    return units


def _nested(units: list[_Unit]) -> list[_Unit]:
    depth, lefts, in_norm = 0, [], False
    for at, unit in enumerate(units):
        unit.depth = depth + in_norm
        in_norm ^= unit.head == r"\|" and not (
            at and units[at - 1].head == r"\,"
        )  # a divergence spaces its bar
        depth += (unit.head in ("(", "[", r"\left")) - (unit.head in (")", "]", r"\right"))
        if unit.head == r"\left":
            lefts.append(at)
        elif unit.head == r"\right" and lefts:
            unit.partner = lefts.pop()
            units[unit.partner].partner = at
    return units


def _before(units: list[_Unit], at: int) -> _Unit:
    return next((unit for unit in reversed(units[:at]) if unit.head not in (" ", r"\,", r"\;")), units[0])


def _multiplies(units: list[_Unit], at: int) -> bool:
    """Whether a unit opens a factor that follows another."""
    unit, before = units[at], _before(units, at)
    ends_factor = (
        before.head in (")", "]", r"\right", r"\frac", r"\sqrt", r"\binom") or before.head[0:6] == r"\begin"
    )
    if before.head == r"\frac" and unit.head == r"\sum":
        return False  # 1/N stays with its sum
    if ends_factor and not before.tex.startswith((r"\frac{\partial", r"\frac{d")):
        return (
            unit.head in _FACTORS
            or unit.head[:6] == r"\begin"
            or unit.head[1:] in GREEK
            or unit.head.isalpha()
            and unit.head != "d"
        )
    is_letter = before.head.isalnum() or before.head[1:] in GREEK
    return is_letter and unit.head in _FACTORS - {"(", r"\left"}


def _penalty(units: list[_Unit], at: int) -> float | None:
    """The cost of a break before a unit, or None if there can be none."""
    unit, before = units[at], _before(units, at)
    inside = 8.0 * unit.depth
    if unit.head in _SIGNS | _RELATIONS | {r"\div"}:
        opens = before.head in _SIGNS | _RELATIONS | {"(", "[", ",", ":", r"\left"}
        return None if opens else inside - 2 * (unit.head in _RELATIONS)
    if unit.head == r"\quad":
        return inside - 4
    if before.head == "," and unit.head not in (" ", r"\,", r"\;"):
        return inside - 1
    return (
        inside + (7 if before.head == r"\frac" and unit.head != r"\exp" else 4)
        if _multiplies(units, at)
        else None
    )


def _best_cuts(units: list[_Unit], limit: float) -> list[int]:
    edges = [0.0]
    for unit in units:
        edges.append(edges[-1] + unit.width)
    best: dict[int, tuple[float, int]] = {0: (0.0, 0)}
    for end in range(1, len(units) + 1):
        if (penalty := 0.0 if end == len(units) else _penalty(units, end)) is None:
            continue
        options: list[tuple[float, int]] = []
        for start in reversed(best):
            spare = limit - (edges[end] - edges[start]) - (1.3 if start else 0)
            if spare < 0 and options:
                break
            options.append(
                (best[start][0] + _NEW_LINE + penalty + (spare / limit) ** 2 - 20 * min(spare, 0), start)
            )
        best[end] = min(options)
    cuts = [len(units)]
    while cuts[-1]:
        cuts.append(best[cuts[-1]][1])
    return cuts[::-1]
