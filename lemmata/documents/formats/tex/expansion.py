"""TeX's expansion: macros are written out and definitions obeyed, and what is left comes out as tokens."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from lemmata.documents.formats.tex import conditionals
from lemmata.documents.formats.tex.definitions import DEFINERS
from lemmata.documents.formats.tex.macros import Macro, Macros, Parameter
from lemmata.documents.formats.tex.standard import DISPLAYS
from lemmata.documents.formats.tex.stream import COMMAND, COMMENTS, Stream
from lemmata.documents.formats.text import DocumentError, Excerpt

MAX_EXPANSIONS = 2_000  # in one formula
MAX_NESTING = 40
MAX_GROWTH = 100_000  # characters that expansion may write for one formula

_TOKEN = (
    rf"|(?P<command>{COMMAND})|(?P<paragraph>\n[ \t]*\n\s*)|(?P<brace>[{{}}])|(?P<dollar>\$)"
    r"|(?P<text>[^\\%${}\n]+|[\s\S])"
)
_TOKENS = {is_latex: re.compile(f"(?P<comment>{each}){_TOKEN}") for is_latex, each in COMMENTS.items()}
_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z@]+\Z")
_ENDS_FORMULA = re.compile(r"\\end|\\[\])]|\$")


class Token(NamedTuple):
    """`kind` is "command", "begin", "end", "comment", "paragraph", "brace", "dollar" or "text".

    `name` is that of a command or an environment. `is_own` marks an environment that the author defined.
    """

    kind: str
    excerpt: Excerpt
    name: str = ""
    is_own: bool = False


class Expander:
    macros: Macros
    stream: Stream
    in_formula: bool

    def __init__(self, excerpt: Excerpt, macros: Macros, is_latex: bool = True, depth: int = 0) -> None:
        self.macros = macros
        self.stream = Stream(excerpt, macros.spend, is_latex)
        self.stream.frames[0].depth = self.depth = depth
        self.kept: frozenset[str] = frozenset()  # commands that keep their built-in meaning outside formulas
        self.conditionals: list[bool] = []  # for each open one, whether its \else is to be skipped
        self.in_formula = self.is_global = False
        self.fault = ""  # why the formula in hand cannot be written out
        self.calls = self.growth = 0
        self.call = excerpt[:0]  # the command in hand

    def start(self, in_formula: bool) -> None:
        self.in_formula, self.fault, self.calls, self.growth = in_formula, "", 0, 0

    def next(self) -> Token | None:
        pattern = _TOKENS[self.stream.is_latex]
        while True:
            frame = self.stream.current()
            found = pattern.match(frame.excerpt.text, frame.at)
            if not found:
                return None
            excerpt, frame.at, self.depth = frame.excerpt[frame.at : found.end()], found.end(), frame.depth
            if found.lastgroup != "command":
                return Token(found.lastgroup or "", excerpt)
            if token := self._command(excerpt):
                return token

    def _command(self, call: Excerpt) -> Token | None:
        self.call, name = call, call.text[1:]
        macro = None if name in self.kept and not self.in_formula else self.macros.get(name)
        if macro and not macro.is_alias:
            return None if self._expand(macro) else Token("command", call, name)
        if macro:
            name, call = macro.body, call.inserted(0, "\\" + macro.body)
        if action := DEFINERS.get(name) or conditionals.CHOICES.get(name):
            action(self)
        elif name.startswith("if") and conditionals.is_conditional(name, self.stream.peek() == "{"):
            conditionals.begin(self, name)
        elif name in ("begin", "end") and self.stream.peek() == "{":
            return self._environment(name)
        elif name == "@closed":
            return Token("end", call, self.stream.word(), is_own=True)
        elif name == "csname":
            self.push(call.inserted(0, f"\\{self.spelled_name()} "))
        elif name == "expandafter":
            self._expand_after()
        elif name != "relax":
            return Token("command", call, name)
        return None

    def _environment(self, side: str) -> Token | None:
        call, name = self.call, self.stream.word()
        name = self.fully(name) if "\\" in name else name
        macro = None if name.rstrip("*") in DISPLAYS else self.macros.get(f"{side}{{{name}}}")
        if macro and side == "end":
            self.push(call.inserted(0, rf"\@closed{{{name}}}"))
            self._expand(macro)
            return None
        is_own = bool(macro and self._expand(macro))
        return Token(side, call.inserted(0, rf"\{side}{{{name}}}"), name, is_own)

    def _expand(self, macro: Macro) -> bool:
        """Past a limit nothing more is expanded, but for a macro that may end the formula."""
        self.calls += self.in_formula
        if self.depth >= MAX_NESTING or self.calls > MAX_EXPANSIONS or self.growth > MAX_GROWTH:
            self.fault = self.fault or f"the macro {self.call.text} expands past the limit, or without end"
        if self.fault and (self.depth >= MAX_NESTING or not _ENDS_FORMULA.search(macro.body)):
            return False
        arguments = [each for each in map(self._argument, macro.parameters) if each is not None]
        parts = []
        for part in _parts(macro.body):
            if isinstance(part, str):
                parts.append(self.call.inserted(0, part))
            elif part <= len(arguments):
                parts.append(arguments[part - 1])
                if _ENDS_IN_COMMAND.search(parts[-1].text[-40:]):
                    parts.append(self.call.inserted(0, " "))
        size = sum(len(each.text) for each in parts)
        self.macros.spend(size // 2)  # before the text is built
        self.growth += size * self.in_formula
        self.push(parts[0] if len(parts) == 1 else Excerpt.joined(parts))
        return True

    def _argument(self, parameter: Parameter) -> Excerpt | None:
        stream, (kind, opener, closer, default) = self.stream, parameter
        if kind == "literal":
            stream.literal(opener)
            return None
        if kind == "flag":
            return self.call.inserted(0, r"\BooleanTrue" if stream.literal(opener) else r"\BooleanFalse")
        if kind == "enclosed":
            found = (
                stream.enclosed(opener, closer) if closer else stream.literal(opener) and stream.argument()
            )
            return found or self.call.inserted(0, default)
        found = stream.until(closer) if kind == "until" else stream.argument()
        if not found and self.in_formula:
            self.fault = self.fault or f"the macro {self.call.text} lacks an argument"
        return found or self.call[:0]

    def _expand_after(self) -> None:
        call, token = self.call, self.stream.token()
        self._expand_once()
        self.push(call.inserted(0, token + " "))

    def _expand_once(self) -> bool:
        token = self.stream.peek()
        macro = self.macros.get(token[1:]) if token[:1] == "\\" else None
        if not (macro and not macro.is_alias or token in (r"\csname", r"\else", r"\fi")) or self.fault:
            return False
        self.depth = max(self.depth, self.stream.ahead()[0].depth)
        self._command(self.call.inserted(0, self.stream.token()))
        return True

    def expanded_ahead(self) -> Stream:
        """The stream, with no macro at its head."""
        while self._expand_once():
            pass
        return self.stream

    def push(self, excerpt: Excerpt) -> None:
        self.stream.push(excerpt, self.depth + 1)

    def define(self, name: str, macro: Macro) -> None:
        self.macros.define(name, macro, self.is_global)
        self.is_global = False

    def built_in(self, name: str) -> str:
        macro = self.macros.get(name)
        return macro.body if macro and macro.is_alias else name

    def undecided(self, name: str) -> None:
        if self.in_formula:
            self.fault = self.fault or f"it depends on the condition \\{name}, which only TeX can decide"

    def spelled_name(self) -> str:
        """The name up to \\endcsname."""
        found = self.stream.until(r"\endcsname")
        return self.fully(found.text).replace(" ", "") if found else "relax"

    def fully(self, text: str) -> str:
        """A text with all its macros written out."""
        if self.depth >= 2 * MAX_NESTING:
            raise DocumentError("its definitions are nested past the limit")
        inner = Expander(Excerpt.of(text), self.macros, depth=self.depth + 1)
        written = iter(inner.next, None)
        return "".join(each.excerpt.text + " " * (each.kind == "command") for each in written).strip()


@lru_cache(4096)
def _parts(body: str) -> tuple[str | int, ...]:
    """A body's text and the numbers of its parameters. A space keeps a command apart from an argument."""
    parts: list[str | int] = [""]
    for found in re.finditer(r"#([1-9])|#(#)|\\[\s\S]|[^#\\]+|[\s\S]", body):
        if found[1]:
            parts[-1] = f"{parts[-1]}{' ' * bool(_ENDS_IN_COMMAND.search(str(parts[-1])))}"
            parts += [int(found[1]), ""]
        else:
            parts[-1] = f"{parts[-1]}{found[2] or found[0]}"
    return tuple(each for each in parts if each != "")
