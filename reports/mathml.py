"""LaTeX as MathML Core, which browsers set with no script and no network."""

from __future__ import annotations

import unicodedata
from html import escape

from derivations.typeset.markup import ACCENTS, FONTS, FRACTIONS, WORDS, Node, cells, parse
from derivations.typeset.unicode import SIGNS

_SPACES = {r"\,": 0.17, r"\:": 0.22, r"\;": 0.28, "\\ ": 0.33, "~": 0.33, r"\quad": 1, r"\qquad": 2}
_OPERATORS = {"-": "−", "*": "∗", r"\sum": "∑", r"\sim": "∼", r"\mid": "∣", r"\cdot": "⋅"}
_LIMITED = {r"\sum", r"\prod", r"\max", r"\min", r"\sup", r"\inf", r"\lim", r"\operatorname*"}
_MARKS = {
    "hat": "ˆ",
    "widehat": "ˆ",
    "tilde": "˜",
    "vec": "→",
    "dot": "˙",
    "ddot": "¨",
    "check": "ˇ",
    "breve": "˘",
}
_STYLES = {
    r"\mathbf": "BOLD",
    r"\boldsymbol": "BOLD ITALIC",
    r"\mathcal": "SCRIPT",
    r"\mathbb": "DOUBLE-STRUCK",
}
_BIG = {"big": 1.2, "Big": 1.8, "bigg": 2.4, "Bigg": 3}
_FENCES = {"pmatrix": ("(", ")"), "bmatrix": ("[", "]"), "cases": ("{", "")}
_TIGHT = set("()[]{}|‖⌊⌋⌈⌉/!′")
_THICK = '<mspace width="0.28em"/>'
_THIN = '<mspace width="0.17em"/>'


def mathml(tex: str, display: bool = False) -> str:
    style = ' displaystyle="true"' * display
    return f"<math{style}>{''.join(_elements(parse(tex)))}</math>"


def _row(nodes: list[Node]) -> str:
    elements = _elements(nodes)
    return elements[0] if len(elements) == 1 else f"<mrow>{''.join(elements)}</mrow>"


def _elements(nodes: list[Node]) -> list[str]:
    nodes = [node for node in nodes if node.head != " "]
    rows: list[list[str]] = [[]]  # one for each \left that is open
    at = 0
    while at < len(nodes):
        node, before, at = nodes[at], nodes[at - 1].head if at else "(", at + 1
        head, following = node.head, nodes[at].head if at < len(nodes) else ""
        if head == r"\left":
            rows.append([_fence(node.arguments[0])])
            continue
        if head == r"\right" and len(rows) > 1:
            element = f"<mrow>{''.join(rows.pop())}{_fence(node.arguments[0])}</mrow>"
        elif (height := _BIG.get(head[1:].rstrip("lr"))) and following:
            element, at = _fence([nodes[at]], f' minsize="{height}em" maxsize="{height}em"'), at + 1
            element = (
                f"<mrow><mi></mi>{element}</mrow>"  # Chromium does not stretch a bare fence under a script
            )
        elif head.isdigit():
            while at < len(nodes) and (nodes[at].head.isdigit() or _is_point(nodes, at)):
                head, at = head + nodes[at].head, at + 1
            element = f"<mn>{head}</mn>"
        elif head == ":" and following == "=":
            element, at = '<mo lspace="0.28em" rspace="0.28em">:=</mo>', at + 1
        elif head in ("-", "+") and (before in (r"\left", r"\to") or SIGNS.get(before, before) in "([,=<>≤≥"):
            element = f'<mo form="prefix">{_OPERATORS.get(head, head)}</mo>'
        else:
            element = _element(node)
        scripts: dict[str, list[Node]] = {}
        while at < len(nodes) and nodes[at].head in ("^", "_"):
            scripts[nodes[at].head], at = nodes[at].arguments[0], at + 1
        is_word = head.startswith(r"\operatorname") or len(head) > 2 and SIGNS.get(head) == head[1:]
        if is_word and rows[-1] and not rows[-1][-1].startswith(("<mo>", "<mo ", "<mspace")):
            rows[-1].append(_THIN)
        rows[-1].append(_scripted(element, scripts, head in _LIMITED))
        if is_word and at < len(nodes) and nodes[at].head not in "([" and nodes[at].head != r"\left":
            rows[-1].append(_THIN)
    return [element for row in rows for element in row]


def _is_point(nodes: list[Node], at: int) -> bool:
    return nodes[at].head == "." and at + 1 < len(nodes) and nodes[at + 1].head.isdigit()


def _scripted(base: str, scripts: dict[str, list[Node]], limits: bool) -> str:
    signs = "".join(sign for sign in "_^" if sign in scripts)
    if not signs:
        return base
    tags = (
        {"_": "munder", "^": "mover", "_^": "munderover"}
        if limits
        else {"_": "msub", "^": "msup", "_^": "msubsup"}
    )
    rows = "".join(_row(scripts[sign]) for sign in signs).replace("<mo>", '<mo lspace="0" rspace="0">')
    return f"<{tags[signs]}>{base}{rows}</{tags[signs]}>"


def _fence(nodes: list[Node], size: str = "") -> str:
    sign = _characters(nodes).strip(".")
    return sign and f'<mo stretchy="true" symmetric="true" lspace="0" rspace="0"{size}>{escape(sign)}</mo>'


def _characters(nodes: list[Node]) -> str:
    return "".join(_characters(n.arguments[0]) if n.arguments else SIGNS.get(n.head, n.head) for n in nodes)


def _element(node: Node) -> str:
    head, arguments = node.head, node.arguments
    if head.startswith(r"\begin"):
        rows = ("".join(f"<mtd>{_row(cell)}</mtd>" for cell in row) for row in cells(arguments[0]))
        kind = ' class="aligned" displaystyle="true"' * (head[7:-1] == "aligned")
        table = f"<mtable{kind}>{''.join(f'<mtr>{row}</mtr>' for row in rows)}</mtable>"
        left, right = _FENCES.get(head[7:-1], ("", ""))
        return f"<mrow><mo>{left}</mo>{table}<mo>{right}</mo></mrow>"
    if head in WORDS:
        word = escape(_characters(arguments[0])).replace(" ", "\u00a0")
        return f'<mi mathvariant="normal">{word}</mi>'
    if head in FONTS:
        styled = "".join(_styled(each, _STYLES.get(head, "")) for each in _characters(arguments[0]))
        return f"<mi>{escape(styled)}</mi>"
    if not arguments:
        return _token(head)
    parts = [_row(argument) for argument in arguments]
    if head in FRACTIONS:
        style = ' displaystyle="false"' * (head == r"\tfrac")
        return f"<mfrac{style}>{parts[0]}{parts[1]}</mfrac>"
    if head == r"\binom":
        return f'<mrow><mo>(</mo><mfrac linethickness="0">{parts[0]}{parts[1]}</mfrac><mo>)</mo></mrow>'
    if head in (r"\overset", r"\stackrel"):
        return f"<mrow>{_THICK}<mover>{parts[1]}{parts[0]}</mover>{_THICK}</mrow>"
    if head in (r"\bar", r"\overline"):  # Chromium sets a macron so low that it merges with the letter
        return f'<mrow style="border-top:.06em solid;padding-top:.1em">{parts[0]}</mrow>'
    if head in ACCENTS:
        return f'<mover accent="true">{parts[0]}<mo stretchy="false">{_MARKS[head[1:]]}</mo></mover>'
    return f"<msqrt>{parts[0]}</msqrt>" if head == r"\sqrt" else parts[0]


def _token(head: str) -> str:
    if head in _SPACES:
        return f'<mspace width="{_SPACES[head]}em"/>'
    sign = _OPERATORS.get(head) or SIGNS.get(head, head)
    if sign in _TIGHT:
        return f'<mo stretchy="false" lspace="0" rspace="0">{sign}</mo>'
    if head == r"\mid":
        return f'<mo stretchy="false" lspace="0.28em" rspace="0.28em">{sign}</mo>'
    if sign.isalpha() or sign in "∞∂⊤…∇":
        upright = ' mathvariant="normal"' * (not sign.isascii() and sign.isupper())
        return f"<mi{upright}>{sign}</mi>"
    return f"<mo>{escape(sign)}</mo>"


def _styled(character: str, style: str) -> str:
    """Unicode has a character for each letter in each mathematical alphabet, under one of two names."""
    name = (
        unicodedata.name(character, "").removeprefix("LATIN ").removeprefix("GREEK ").replace("LETTER ", "")
    )
    for spelling in (f"MATHEMATICAL {style} {name}", f"{style} {name}"):
        try:
            return unicodedata.lookup(spelling)
        except KeyError:
            continue
    return character
