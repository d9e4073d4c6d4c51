"""An author's macros: finding their definitions, and expanding them within limits."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from lemmata.documents.formats.text import Excerpt, closing_brace

MAX_EXPANSIONS = 2_000  # in one formula
MAX_NESTING = 40
MAX_GROWTH = 100_000  # characters that expansion may write for one formula


class MacroError(Exception):
    """Expansion went past a limit."""


@dataclass(frozen=True)
class Macro:
    """`defaults` has an entry for each parameter: its default if it is optional, and else None."""

    body: str
    defaults: tuple[str | None, ...] = ()
    starred: bool = False  # a star or a size may follow the name, and changes nothing


# What common packages define. An author's own definition replaces these.
STANDARD = {
    "abs": Macro(r"\left|#1\right|", (None,), True),
    "norm": Macro(r"\left\|#1\right\|", (None,), True),
    "dd": Macro(r"\mathrm{d}"),
    "textcolor": Macro("{#2}", (None, None)),
    "cancel": Macro("{#1}", (None,)),
    "bcancel": Macro("{#1}", (None,)),
    "cancelto": Macro("{#2}", (None, None)),
    "lefteqn": Macro("#1", (None,)),
    "shoveleft": Macro("#1", (None,)),
    "shoveright": Macro("#1", (None,)),
    "MoveEqLeft": Macro(""),
    "protect": Macro(""),
    "ensuremath": Macro("#1", (None,)),
    "mathchoice": Macro("#1", (None,) * 4),
}

_DEFINER = re.compile(
    r"\\(?:(?P<tex>[gex]?def)|(?P<let>let)|(?P<operator>DeclareMathOperator)|(?P<pair>DeclarePairedDelimiter)"
    r"|(?P<xparse>(?:New|Renew|Declare)DocumentCommand)|(?:(?:re)?new|(?P<weak>provide))command(?P<keyed>x)?"
    r"|DeclareRobustCommand)(?![A-Za-z])\*?\s*(?:\{\s*\\(?P<braced>[A-Za-z]+|.)\s*\}|\\(?P<bare>[A-Za-z]+|.))"
)
_OPTION = re.compile(r"\s*\[((?:[^\[\]{}]|\{[^{}]*\}){0,500})\]")
_PARAMETERS = re.compile(r"\s*(?:#\d\s*)*")
_TOKEN = re.compile(r"\s*=?\s*(\\[A-Za-z]+|\\.|[^\s}])")
_ARGUMENT = re.compile(r"\s*(\\[A-Za-z]+|\\.|[^\s}])")
_COMMAND = re.compile(r"\\([A-Za-z]+|.)")
_SIZE = re.compile(r"\*|\[\\[bB]igg?\]")
_QUOTED = r"""(?:"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)')"""
_SCRIPTED = re.compile(rf"""(?<![\w\\])["']?\\*([A-Za-z]+)["']?\s*:\s*\[?\s*{_QUOTED}(?:\s*,\s*(\d))?""")


def definitions(text: str) -> Iterator[tuple[int, int, str, Macro]]:
    """The start, end, name and meaning of each definition written in TeX."""
    at = 0
    while found := _DEFINER.search(text, at):
        at, macro = _definition(text, found)
        if macro:
            yield found.start(), at, found["braced"] or found["bare"], macro


def _definition(text: str, found: re.Match[str]) -> tuple[int, Macro | None]:
    at = found.end()
    if found["let"]:
        token = _TOKEN.match(text, at)
        is_alias = token and token[1] not in (r"\relax", r"\undefined")
        return (token.end(), Macro(token[1])) if token and is_alias else (at, None)
    defaults: list[str | None] = []
    if found["tex"] and (parameters := _PARAMETERS.match(text, at)):
        at, defaults = parameters.end(), [None] * parameters[0].count("#")
    elif found["xparse"]:
        at, kinds = _group(text, at)
        defaults = [
            None if each[0] == "m" else each[1] or "" for each in re.finditer(r"[mo]|O\{(.*?)\}", kinds or "")
        ]
    elif (count := _OPTION.match(text, at)) and count[1].strip() in tuple("0123456789"):
        at, defaults = count.end(), [None] * int(count[1])
        if defaults and (option := _OPTION.match(text, at)):
            at = option.end()
            keyed = re.findall(r"(\d)\s*=([^,]*)", option[1]) if found["keyed"] else [("1", option[1])]
            defaults = [dict(keyed).get(str(k + 1)) for k in range(len(defaults))]
    at, body = _group(text, at)
    if body is None:
        return at, None
    if found["operator"]:
        return at, Macro(rf"\operatorname{{{body}}}")
    if found["pair"]:
        at, closer = _group(text, at)
        return at, Macro(rf"\left{body} #1\right{closer} ", (None,), True)
    return at, Macro(body, tuple(defaults))


def _group(text: str, at: int) -> tuple[int, str | None]:
    token = _ARGUMENT.match(text, at)
    if token and token[1] == "{":
        end = closing_brace(text, token.start(1))
        return (at, None) if end is None else (end + 1, text[token.end() : end])
    return (token.end(), token[1]) if token and token[1][0] == "\\" else (at, None)


def scripted_definitions(text: str) -> dict[str, Macro]:
    """The macros of a MathJax or KaTeX configuration, in JavaScript, JSON or YAML."""
    start = re.search(r"""(?i)\b(?:macros["']?\s*[:=]|math:)""", text)
    found = _SCRIPTED.finditer(text, start.end()) if start else ()
    bodies = ((each[1], (each[2] or each[3] or "").replace("\\\\", "\\")) for each in found)
    return {name: with_parameters(body) for name, body in bodies if "\\" in body or "#" in body}


def with_parameters(body: str) -> Macro:
    return Macro(body, (None,) * max(map(int, re.findall(r"#(\d)", body)), default=0))


def expanded(excerpt: Excerpt, macros: Mapping[str, Macro], allowance: int = 1) -> Excerpt:
    """The text with every macro written out. `allowance` multiplies the limits, for a whole file."""
    return _Expansion(macros, allowance).run(excerpt, 0)


class _Expansion:
    def __init__(self, macros: Mapping[str, Macro], allowance: int) -> None:
        self.macros = macros
        self.calls_left, self.room = MAX_EXPANSIONS * allowance, MAX_GROWTH * allowance

    def run(self, excerpt: Excerpt, depth: int) -> Excerpt:
        parts, done, at = [], 0, 0
        while found := _COMMAND.search(excerpt.text, at):
            at = found.end()
            if macro := self.macros.get(found[1]):
                at, written = self.call(excerpt, found, macro)
                self.calls_left -= 1
                self.room -= len(written.text)
                if self.calls_left < 0 or self.room < 0 or depth == MAX_NESTING:
                    raise MacroError(f"the macro {found[0]} expands past the limit, or without end")
                parts += [excerpt[done : found.start()], self.run(written, depth + 1)]
                done = at
        return Excerpt.joined([*parts, excerpt[done:]]) if parts else excerpt

    def call(self, excerpt: Excerpt, found: re.Match[str], macro: Macro) -> tuple[int, Excerpt]:
        text, start, at = excerpt.text, found.start(), found.end()
        if macro.starred and (size := _SIZE.match(text, at)):
            at = size.end()
        arguments = []
        for default in macro.defaults:
            token = (_ARGUMENT if default is None else _OPTION).match(text, at)
            if not token:
                arguments.append(excerpt.inserted(start, default or ""))
            elif token[1] == "{" and (end := closing_brace(text, token.start(1))):
                arguments.append(excerpt[token.end() : end])
                at = end + 1
            else:
                arguments.append(excerpt[token.start(1) : token.end(1)])
                at = token.end()
        # Spaces keep a command's name apart from the letters that come to stand after it.
        space = excerpt.inserted(start, " ")
        parts, size_so_far = [space], 0
        for k, part in enumerate(re.split(r"#([1-9])", macro.body)):
            if k % 2 == 0:
                parts.append(excerpt.inserted(start, part + " " * bool(re.search(r"\\[A-Za-z]+$", part))))
            elif int(part) <= len(arguments):
                parts.append(arguments[int(part) - 1])
                parts += [space] * ("\\" in parts[-1].text)
            size_so_far += len(parts[-2].text)
            if size_so_far > self.room:
                raise MacroError(f"the macro {found[0]} expands past the limit")
        return at, Excerpt.joined([*parts, space])
