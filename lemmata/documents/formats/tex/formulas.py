"""One formula with its macros written out, as TeX would typeset it."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from lemmata.documents.formats.tex.definitions import DEFINITION
from lemmata.documents.formats.tex.expansion import Expander, Token
from lemmata.documents.formats.tex.macros import Macros
from lemmata.documents.formats.tex.packages import use_package
from lemmata.documents.formats.tex.standard import ARGUMENTS
from lemmata.documents.formats.tex.stream import COMMAND
from lemmata.documents.formats.text import Excerpt, closing_brace

_NAMES = re.compile(rf"\\(begin\{{[^{{}}]*\}})|{COMMAND}")
_ACTIVE = re.compile(
    rf"%|\\(?:[Ii]f|@|relax|csname|expandafter|require|(?:begin|end)group)|{DEFINITION.pattern}"
)
# Left in the text by the packages' macros, because their effect depends on the whole formula
_OVERLAY = re.compile(r"\\@overlay\s*<([^<>]*)>\s*(?=\{)")
_UNBRACED = re.compile(r"([_^]\s*)?\\@unbraced\s*(?=\{)")


class Written(NamedTuple):
    excerpt: Excerpt
    fault: str = ""
    comments: tuple[Excerpt, ...] = ()


def written_out(excerpt: Excerpt, macros: Macros) -> Written:
    """A formula whose extent is known. What it defines outlasts it, as in MathJax."""
    names = (found[1] or found[0][1:] for found in _NAMES.finditer(excerpt.text))
    if not any(map(macros.get, names)) and not _ACTIVE.search(excerpt.text):
        return Written(excerpt)
    return collected(Expander(excerpt, macros, is_latex=False), lambda token, braces: False)


def collected(tex: Expander, is_end: Callable[[Token, int], bool]) -> Written:
    """The formula that comes next. `is_end` is shown each token, with the number of open braces."""
    tex.start(in_formula=True)
    parts: list[Excerpt] = []
    comments, braces, frame = [], 0, tex.stream.current()
    while (token := tex.next()) and not is_end(token, braces):
        if frame is not (frame := tex.stream.frames[-1]) or parts and _would_join(parts[-1], token):
            parts.append(token.excerpt.inserted(0, " "))
        if token.kind == "comment":
            comments.append(token.excerpt[1:])
        elif token.name == "require":
            use_package(tex.stream.word(), tex.macros)
        elif not token.is_own and token.name not in ("begingroup", "endgroup"):
            parts.append(token.excerpt)
        if token.kind == "brace":
            braces += 1 if token.excerpt.text == "{" else -1
        elif token.kind == "command" and token.name in ARGUMENTS:
            _brace_arguments(tex, ARGUMENTS[token.name])
    fault = tex.fault
    tex.start(in_formula=False)
    return Written(_without_braces(_on_last_slide(Excerpt.joined(parts))), fault, tuple(comments))


def _would_join(last: Excerpt, token: Token) -> bool:
    """Whether a command's name would run into the letters after it, once what stood between them is gone."""
    return last.text[:1] == "\\" and last.text[-1].isalpha() and token.excerpt.text[0].isalpha()


def _brace_arguments(tex: Expander, count: int) -> None:
    """In `\\frac\\a\\b` each macro is a whole argument, however many tokens it stands for."""
    frame, at = tex.stream.ahead()
    text, parts, start = frame.excerpt.text, [], at
    for _ in range(count):
        found = re.compile(rf"\s*({COMMAND}|\S)").match(text, at)
        end = found and (closing_brace(text, found.start(1), 2_000) if found[1] == "{" else found.end() - 1)
        if not found or end is None:
            break
        macro = tex.macros.get(found[1][1:]) if found[1][0] == "\\" else None
        if macro and not macro.parameters and not macro.is_alias:
            opener, closer = (frame.excerpt.inserted(end, each) for each in "{}")
            parts += [frame.excerpt[start:at], opener, frame.excerpt[at : end + 1], closer]
            start = end + 1
        at = end + 1
    if parts:
        tex.stream.move(frame, start)
        tex.stream.push(Excerpt.joined(parts), frame.depth)


def _on_last_slide(formula: Excerpt) -> Excerpt:
    """Beamer's overlays replace one another, so side by side they would make a formula that no slide has."""
    ranges = " ".join(_OVERLAY.findall(formula.text))
    last = max(map(int, re.findall(r"\d{1,6}", ranges)), default=0)
    for found in reversed(list(_OVERLAY.finditer(formula.text))):
        middle = closing_brace(formula.text, found.end())
        end = middle and closing_brace(formula.text, max(middle, formula.text.find("{", middle)))
        if middle and end:
            is_shown = not found[1].strip() or re.search(rf"-\s*(?:$|[,|])|(?<!\d){last}(?!\d)|\+", found[1])
            other = formula.text.find("{", middle) + 1
            kept = formula[found.end() + 1 : middle] if is_shown else formula[other:end]
            space = formula.inserted(found.start(), " ")
            formula = Excerpt.joined([formula[: found.start()], space, kept, space, formula[end + 1 :]])
    return formula


def _without_braces(formula: Excerpt) -> Excerpt:
    """Outside a script, the braces of a colour show nothing: `a - \\alert{b + c}` is seen as a - b + c."""
    if r"\@unbraced" not in formula.text:
        return formula
    characters = list(formula.text)
    for found in _UNBRACED.finditer(formula.text):
        start = found.end(1) if found[1] else found.start()
        characters[start : found.end()] = " " * (found.end() - start)
        if not found[1] and (end := closing_brace(formula.text, found.end())):
            characters[found.end()] = characters[end] = " "
    return Excerpt("".join(characters), formula.origins)
