"""The configuration of MathJax or KaTeX, as data or as a script. No script is run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lemmata.documents.formats.builds.build import Preamble, entries, listed
from lemmata.documents.formats.pieces import Dialect
from lemmata.documents.formats.tex.macros import Macro, Parameter, optional, with_parameters

_STRING = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|(?:String\.raw)?`[^`]{0,2000}`)"""
_TOKEN = re.compile(rf"//.*|/\*(?s:.{{0,2000}}?)\*/|({_STRING}|\w+|[][{{}}:,])")
_MACROS = re.compile(r"""(?i)macros["']?\s*[:=]\s*(?=\{)""")
_PAIRS = re.compile(
    r"""(inline|display)Math["']?\s*:\s*(?:\{\s*['"]\[\+\]['"]\s*:\s*)?(?=\[)|delimiters["']?\s*:\s*(?=\[)"""
)
_PHYSICS = re.compile(r"""\[tex\]/physics|["']physics["']""")
_USUAL = ("$$", r"\(", r"\[")


def in_script(script: str) -> Iterator[Preamble]:
    yield from [r"\usepackage{physics}"] * bool(_PHYSICS.search(script))
    for found in list(_MACROS.finditer(script))[:20]:
        yield table(_literal(script, found.end()))


def in_data(tree: Any) -> Iterator[Preamble]:
    """MyST and Hugo themes name their macros `math`."""
    for key, value in entries(tree):
        if key.lower() in ("macros", "math", "katex_macros"):
            yield from in_script(f"macros: {{{value}}}") if isinstance(value, str) else [table(value)]
        elif key in ("packages", "load", "[+]", "extensions") and {"physics", "[tex]/physics"} & set(
            map(str, listed(value))
        ):
            yield r"\usepackage{physics}"


def table(macros: Any) -> dict[str, Macro]:
    """A macro is its body, or a list of its body, its number of arguments and the first one's default."""
    found = {}
    for name, value in macros.items() if isinstance(macros, dict) else ():
        body, *rest = listed(value.get("macro") if isinstance(value, dict) else value) or [None]
        if isinstance(body, str) and re.fullmatch(r"\\*[A-Za-z]+", str(name)):
            macro = with_parameters(body)
            count = int(rest[0]) if rest and str(rest[0]) in tuple("123456789") else len(macro.parameters)
            first = optional(rest[1]) if rest[1:] and isinstance(rest[1], str) else Parameter()
            found[name.lstrip("\\")] = Macro(body, (first, *[Parameter()] * 8)[:count])
    return found


def configured(dialect: Dialect, script: str) -> Dialect:
    """With the delimiters that a script sets."""
    for found in list(_PAIRS.finditer(script))[:20]:
        for pair in listed(_literal(script, found.end())):
            is_katex = isinstance(pair, dict)
            ends = [pair.get("left"), pair.get("right")] if is_katex else listed(pair)
            if len(ends) != 2 or not all(each and isinstance(each, str) for each in ends):
                continue
            if ends[0] == "$":
                dialect = dialect._replace(has_dollars=True)
            elif ends[0] not in _USUAL and re.match(r"(?!\\begin)[^\w\s(]..|[^\w\s(\[]", ends[0]):
                is_display = pair.get("display") == "true" if is_katex else found[1] == "display"
                dialect = dialect._replace(delimiters=(*dialect.delimiters, (ends[0], ends[1], is_display)))
    return dialect


def _literal(script: str, start: int) -> Any:
    """The object or array that starts here, as far as it is made of strings, numbers and names."""
    outer: list[Any] = []
    stack, keys, last = [outer], [""], ""
    for token in filter(None, (each[1] for each in _TOKEN.finditer(script, start))):
        if token in ("]", "}"):
            stack.pop()
            keys.pop()
            if len(stack) == 1:
                break
        elif token != ":" and token != ",":
            value: Any = {} if token == "{" else [] if token == "[" else _string(token)
            place = -1 if isinstance(stack[-1], list) else keys[-1]
            if last[-1:] in ("'", '"') and token[0] in "\"'":  # "a" + "b"
                with suppress(KeyError, TypeError):
                    stack[-1][place] += value
            elif isinstance(stack[-1], list):
                stack[-1].append(value)
            elif last == ":":
                stack[-1][keys[-1]] = value
            else:
                keys[-1] = str(value)
            if token in ("{", "["):
                stack.append(value)
                keys.append("")
        last = token
    return outer[0] if outer else None


def _string(token: str) -> str:
    if token.startswith("String.raw"):
        return token[11:-1]
    return re.sub(r"""\\([\\"'])""", r"\1", token[1:-1]) if token[0] in "\"'`" else token
