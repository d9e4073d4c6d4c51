"""The names of variables in LaTeX. Whatever a name holds, it stays text."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

_GREEK_NAMES = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau
upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega
varepsilon vartheta varphi varrho ell"""
GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩεϑφϱℓ", strict=True))
_SPELLED = {letter: name for name, letter in reversed(GREEK.items())} | {"lamda": "lambda"}
_ACCENTS = ("bar", "hat", "tilde", "vec", "ddot", "dot", "check", "breve")
_FONTS = {"bold": "mathbf", "bm": "mathbf", "cal": "mathcal", "scr": "mathcal", "bb": "mathbb"}
_MODIFIER = "|".join([*_ACCENTS, *_FONTS, "prime"])
_DECORATED = re.compile(rf"({'|'.join([*GREEK, *_SPELLED])}|[A-Za-z])((?:{_MODIFIER})*)(\d*)")
_SIGNS = {"*": "*", "star": r"\star", "top": r"\top", "infty": r"\infty", "|": r"\mid "}
_ESCAPED = {"\\": r"\backslash ", "^": r"\wedge ", "~": r"\sim ", " ": r"\ "} | {
    sign: "\\" + sign for sign in "#$%&_{}"
}


@dataclass(frozen=True)
class Name:
    """A name taken apart. `letter` is what it is without its decorations; the other parts are LaTeX."""

    letter: str
    base: str
    primes: int = 0
    sub: str = ""
    sup: str = ""

    @property
    def raised(self) -> bool:
        return bool(self.primes or self.sup)

    def latex(self, index: str = "") -> str:
        sub = ",".join(filter(None, [self.sub, index]))
        if self.sup:
            return self.base + script("_", sub) + script("^", r"\prime " * self.primes + self.sup)
        return self.base + "'" * self.primes + script("_", sub)


def script(sign: str, text: str) -> str:
    """A subscript or superscript, with braces unless it is one character."""
    if not text:
        return ""
    return sign + text if len(text) == 1 else f"{sign}{{{text}}}"


def upright(text: str) -> str:
    """Any text at all, as a word in a formula."""
    letters = (
        _ESCAPED.get(each, each) if each.isascii() and each.isprintable() else _foreign(each) for each in text
    )
    return rf"\mathrm{{{''.join(letters)}}}"


def _foreign(character: str) -> str:
    return rf"\{_SPELLED[character]} " if character in _SPELLED else f"[U{ord(character):04X}]"


@lru_cache(maxsize=4096)
def parse_name(name: str) -> Name:
    rest, _, sup = name.replace("@", "").partition("^")
    head, _, sub = rest.partition("_")
    if not sub:
        sup, _, sub = sup.partition("_")
    found = _DECORATED.fullmatch(head)
    if not found:
        return Name(head, upright(head), 0, _label(sub), _label(sup))
    letter, modifiers, digits = found.groups()
    letter = _SPELLED.get(letter, letter)
    base = "\\" + letter if letter in GREEK else letter
    marks = re.findall(_MODIFIER, modifiers)
    for mark in sorted(marks, key=lambda mark: mark in _ACCENTS):
        if mark in _ACCENTS:
            base = rf"\{mark}{{{base}}}"
        elif mark in _FONTS:
            greek_bold = letter in GREEK and _FONTS[mark] == "mathbf"
            base = rf"\{'boldsymbol' if greek_bold else _FONTS[mark]}{{{base}}}"
    return Name(
        letter, base, marks.count("prime"), _label("_".join(filter(None, [digits, sub]))), _label(sup)
    )


def _label(text: str) -> str:
    """What stands in a name's subscript or superscript: indices, signs and words."""
    return "".join(map(_label_part, re.findall(r"[A-Za-z]+|.", text, re.DOTALL))).strip()


def _label_part(part: str) -> str:
    if part in _SIGNS:
        return _SIGNS[part]
    if _DECORATED.fullmatch(part):
        return parse_name(part).latex() + " " * (len(part) > 1 or not part.isascii())
    if part == "_":
        return ","
    if part in ("{", "}"):
        return ""
    indices = len(part) == 2 and (part.islower() or set(part) <= set("XYZ"))
    return part if indices or part in "0123456789+-,()*:=<>/." else upright(part)
