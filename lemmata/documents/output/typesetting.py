"""A formula as MathML. What the converter does not know is shown as its source, never as a guess."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import accumulate

from markupsafe import Markup
from math_core import LatexError, LatexToMathML

from lemmata.reading import MAX_LENGTH

_DEEPEST = 100  # the converter recurses on the C stack
_MARK = "D1242F"  # a colour, which is how a part is picked out for the converter
_MACROS = {
    **dict.fromkeys(["dotsc", "dotso"], r"\ldots"),
    **dict.fromkeys(["dotsb", "dotsm", "dotsi"], r"\cdots"),
    **dict.fromkeys(["mbox", "hbox"], r"\text{#1}"),
    **dict.fromkeys(["mathds", "mathbbm"], r"\mathbb{#1}"),
    "vec": r"\overset{\scriptscriptstyle\rightarrow}{#1}",  # Chromium sets the combining arrow too far left
    "substack": r"\begin{subarray}{c}#1\end{subarray}",
}
_CONVERTER = LatexToMathML(macros=_MACROS, allow_unreliable_rendering=True, fancy_error=False)
_GROUP = r"\s*\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
# Each formula is set alone, so it gets no number and no link to another.
_UNNUMBERING = [
    (re.compile(pattern), new)
    for pattern, new in [
        (rf"\\(?:label|tag\*?){_GROUP}|\\(?:nonumber|notag)\b|\\(?:begin|end)\{{equation\*?\}}", " "),
        (r"\\\\\*", r"\\\\"),
        (rf"\\(?:eq)?ref{_GROUP}", r"(\\ast)"),
        (r"\\(begin|end)\{(?:align|flalign|split)\*?\}", r"\\\1{aligned}"),
        (r"\\(begin|end)\{(?:gather|multline)\*?\}", r"\\\1{gathered}"),
        (r"\\begin\{eqnarray\*?\}", r"\\begin{darray}{rcl}"),
        (r"\\end\{eqnarray\*?\}", r"\\end{darray}"),
    ]
]
_NESTING = re.compile(r"(\{|\\left\b|\\begin\b)|\}|\\right\b|\\end\b")
_ANNOTATION = re.compile(rf"\\(?:overset|underset|stackrel){_GROUP}\s*$")
_COLUMN = re.compile(r"(?<!\\)&")


def typeset(tex: str, wrong: Sequence[tuple[int, int]] = ()) -> Markup:
    """The relation signs at the places in `wrong` get the class of that name."""
    depths = accumulate(1 if each[1] else -1 for each in _NESTING.finditer(tex))
    if len(tex) <= MAX_LENGTH and max(depths, default=0) <= _DEEPEST:
        marked = tex
        for start, end in sorted(wrong, reverse=True):
            sign = rf"{{\mathrel{{\color[HTML]{{{_MARK}}}{tex[start:end]}}}}}"
            is_argument = _ANNOTATION.search(tex, 0, start)
            marked = marked[:start] + (sign if is_argument else sign[1:-1]) + marked[end:]
        if markup := _converted(marked):
            return Markup(markup.replace(f'style="color:#{_MARK};"', 'class="wrong"') if wrong else markup)
    return _source(tex[:MAX_LENGTH], wrong)


def _converted(tex: str) -> str | None:
    for pattern, new in _UNNUMBERING:
        tex = pattern.sub(new, tex)
    if rows := "aligned" if _COLUMN.search(tex) else "gathered" if "\\\\" in tex else None:
        tex = f"\\begin{{{rows}}}{tex}\n\\end{{{rows}}}"
    try:
        return _CONVERTER.convert_with_local_state(tex, displaystyle=True)
    except (LatexError, UnicodeError):
        return None


def _source(tex: str, wrong: Sequence[tuple[int, int]]) -> Markup:
    shown, done = Markup(), 0
    for start, end in sorted(wrong):
        shown += Markup("{}<mark>{}</mark>").format(tex[done:start], tex[start:end])
        done = end
    return Markup("<code>{}{}</code>").format(shown, tex[done:])
