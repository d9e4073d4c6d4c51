"""Formulas as compact Unicode text, for terminals. It is made from the LaTeX, so the two always agree."""

from __future__ import annotations

import re
from typing import Any

from derivations.typeset.markup import ACCENTS, FONTS, FRACTIONS, WORDS, Node, cells, parse, split_prose
from derivations.typeset.names import GREEK
from derivations.typeset.printer import latex

_COMMANDS = r"""sum Σ prod ∏ int ∫ infty ∞ partial ∂ nabla ∇ leq ≤ le ≤ geq ≥ ge ≥ neq ≠ ne ≠ propto ∝ sim ~
approx ≈ in ∈ mid | | ‖ cdot · times × dots … ldots … cdots … to → mapsto ↦ top ⊤ perp ⊥ succ ≻ succeq ⪰ pm ±
mp ∓ cap ∩ cup ∪ neg ¬ odot ⊙ lfloor ⌊ rfloor ⌋ lceil ⌈ rceil ⌉ prime ′ star * ast * wedge ^ backslash \
iff ⇔ implies ⇒ Rightarrow ⇒ equiv ≡ forall ∀ lvert | rvert | lVert ‖ rVert ‖ Vert ‖ ll ≪ gg ≫ circ ∘
langle ⟨ rangle ⟩ subset ⊂ rightarrow → div ÷ Leftrightarrow ⇔ succcurlyeq ≽ preceq ⪯ prec ≺ notin ∉
subseteq ⊆ setminus ∖ emptyset ∅ otimes ⊗ exists ∃ vdots ⋮ ddots ⋱ iint ∬ colon : vert | parallel ‖
leftarrow ← simeq ≃ dagger † intercal ⊤ { { } } % % # # & & _ _ $ $"""
OPERATORS = """log ln exp det max min sup inf lim arg sin cos tan cot sec csc sinh cosh tanh coth
arcsin arccos arctan dim Pr"""
SIGNS = (
    {"\\" + name: sign for name, sign in [*GREEK.items(), *re.findall(r"(\S+)\s(\S+)", _COMMANDS)]}
    | dict.fromkeys([r"\,", r"\;", r"\:", "\\ ", "~", r"\quad", r"\qquad"], " ")
    | dict.fromkeys([r"\!", r"\limits", r"\displaystyle", r"\middle"], "")
    | {rf"\{size}{side}": "" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r")}
    | {"\\" + name: name for name in OPERATORS.split()}
    | {"'": "′"}
)
_RAISED = dict(zip("0123456789+-()⊤nikNKT*′", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵀⁿⁱᵏᴺᴷᵀ*′", strict=True))
_LOWERED = dict(zip("0123456789+-=()aehijklmnoprstuvx*", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ*", strict=True))
_BLACKBOARD = {"R": "ℝ", "Z": "ℤ", "N": "ℕ"}
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}")
# What needs no brackets on either side of a slash, once the insides of its own brackets are taken out.
_SCRIPTS = rf"(?:[\u0300-\u036f{''.join(_RAISED.values())}{''.join(_LOWERED.values())}!]|[_^](?:\(\)|.))*"
_TIGHT_ABOVE = re.compile(r"(?!.*(?:.[+-]|/|[Σ∏∫].* |log |det )).*")
_HEAD = rf"(?:[√ΓΦ]|[BpPE](?![²³])|[A-Za-z]{{3,}}){_SCRIPTS}"  # p²(1 - p) is a product
_TIGHT_BELOW = re.compile(rf"[0-9]+|(?:(?:√|∂ ?|d)?[^()]|(?:{_HEAD})?\(\)|\|[^|]*\|){_SCRIPTS}")
_ENDINGS = {" ", ",", "&", r"\right", ")", "]", r"\,", r"\}", "|"}


def plain(item: Any, written: bool = False) -> str:
    """Whatever `latex` takes, as one line of Unicode."""
    return plain_math(latex(item, written))


def plain_math(tex: str) -> str:
    return _text(parse(tex))


def plain_prose(prose: str) -> str:
    """A text with `$math$` in it."""
    return "".join(plain_math(part) if is_math else part for part, is_math in split_prose(prose))


def _text(nodes: list[Node]) -> str:
    text = ""
    for at, node in enumerate(nodes):
        part = _node(node)
        if node.head in FRACTIONS and at and nodes[at - 1].head[1:] in OPERATORS.split():
            text = f"{text.rstrip()}({part})"
            continue
        if node.head in FRACTIONS and _runs_on(nodes[at + 1 :]):
            part = f"({part}) "
        elif node.head in ("^", "_") and part[:1] == node.head and _runs_on(nodes[at + 1 :]):
            part += " " * (nodes[at + 1].head not in ("^_" if node.head == "^" else "^_(["))
        is_word = node.head.startswith(r"\operatorname") or node.head[1:] == part and part.isalpha()
        if (is_word or node.head in FRACTIONS or node.head in (r"\binom", r"\sum", r"\prod")) and text[
            -1:
        ] not in " ([{-|":
            text += " "
        text += part
        if is_word and at + 1 < len(nodes) and nodes[at + 1].head not in ("(", "[", r"\left", "^", "_"):
            text += " "
    return re.sub(r" +", " ", text).replace("∂ ", "∂").replace("( ", "(").replace(" )", ")").strip()


def _runs_on(rest: list[Node]) -> bool:
    """Whether a factor follows."""
    following = next((node for node in rest if node.head not in (" ", r"\,")), None)
    if following is None or following.head in _ENDINGS:
        return False
    return SIGNS.get(following.head, following.head) not in set("+-=<>≤≥≠∝~|;.≈")


def _node(node: Node) -> str:
    head, arguments = node.head, node.arguments
    if head.startswith(r"\begin"):
        rows = [[_text(cell) for cell in row] for row in cells(arguments[0])]
        if "cases" in head:
            return "{" + "; ".join(" ".join(row) for row in rows) + "}"
        return "[" + "; ".join(", ".join(row) for row in rows) + "]"
    if head in WORDS:
        return "".join(map(_node, arguments[0]))
    parts = [_text(argument) for argument in arguments]
    if head in FRACTIONS:
        return f"{_grouped(parts[0], _TIGHT_ABOVE)}/{_grouped(parts[1], _TIGHT_BELOW)}"
    if head == r"\binom":
        return f"C({parts[0]}, {parts[1]})"
    if head in (r"\overset", r"\stackrel"):
        return f"{parts[1]}{parts[0]}"
    if head == r"\sqrt":
        return "√" + (parts[0] if len(parts[0]) == 1 or parts[0].isdigit() else f"({parts[0]})")
    if head in ("^", "_"):
        return _script(head, parts[0].replace(" ", "") if len(parts[0]) < 12 else parts[0])
    if head in ACCENTS:
        return parts[0] + ACCENTS[head]
    if head == r"\mathbb":
        return _BLACKBOARD.get(parts[0], parts[0])
    if head in FONTS or head == "{":
        return parts[0]
    if head in (r"\left", r"\right"):
        return parts[0].strip(".")
    return SIGNS.get(head, head.removeprefix("\\"))


def _grouped(text: str, tight: re.Pattern[str]) -> str:
    outside, count = text, 1
    while count:
        outside, count = _BRACKETED.subn("\0", outside)
    is_product = tight is _TIGHT_BELOW and text.startswith(("p(1 ", "p(1-"))  # and not a density
    return text if not is_product and tight.fullmatch(outside.replace("\0", "()")) else f"({text})"


def _script(sign: str, text: str) -> str:
    table = _RAISED if sign == "^" else _LOWERED
    if all(character in table for character in text):
        return "".join(table[character] for character in text)
    is_whole = len(text) == 1 or sign == "_" and (text.isalpha() or _BRACKETED.fullmatch(text))
    return sign + (text if is_whole else f"({text})")
