"""From LaTeX or pasted Unicode to tokens. Fonts become part of a name, and layout is dropped."""

from __future__ import annotations

import re
import unicodedata

from lemmata.syntax import vocabulary as v
from lemmata.syntax.errors import MAX_LENGTH, Unreadable
from lemmata.syntax.layout import Token, tidied
from lemmata.syntax.word_scanner import WordScanner

_LEXEME = re.compile(r"\\[A-Za-z]+|\\.|[A-Za-z]+|\.\.\.|:=|=:|<=|>=|==|->|.", re.DOTALL)
_ARGUMENT = re.compile(r"\*?\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
_UNIT = r"[-+\d. ]*(?:pt|em|ex|mm|cm|in|mu|bp|px|\\[a-z]*(?:skip|jot|sep)\b)"
_ROW_HEIGHT = re.compile(rf"\[(?!in|mu|em|ex|p[tx]|[cm]m|bp){_UNIT}\]")
_LENGTH = re.compile(rf"\s*(?:\{{{_UNIT}\}}|{_UNIT})")
_OPTIONS = re.compile(r"(?:<[^<>]{0,20}>)?(?:\[[^\]]{0,20}\])?")  # a slide, a colour model or a height
_PLACEMENT = re.compile(r"\[[tbclr]\]")
_DOTS = re.compile(r"(?:\s*\\cdot(?![A-Za-z])){2}(?!\s*\})")  # in a script they mark indices
_ENDS_CASES = re.compile(r"\\end\{\w+\}\s*\\right\s*\.")
_IDIOM = re.compile(
    r"I(?:\s*\\!)+\s*(?P<letter>[EPRN])(?![A-Za-z])"
    r"|(?:(?:~|\\[;: ])\s*){3,}"
    r"|\\hspace\*?\s*\{\s*(?:[\d.]+\s*(?:cm|in)|[1-9][\d.]*\s*em|\d\d[\d.]*\s*(?:pt|mm))\s*\}"
    r"|(?:\\(?:(?:black)?square|Box|qed|checkmark)|\\q?quad\s*\((?:\s*(?:\*|\\ast|\\star))+\s*\))"
    r"(?=\s*(?:$|\\\\|\\end\b|\\label\b))"
)
_BEFORE_SCRIPT = re.compile(r"\{\s*\}\s*(?=[_^])")
_COUNTING = re.compile(r"[_^]\s*(?:\w|\{[^{}]*\})(?:\s|\\!)*(?:\\[a-z]+\s*\{[CP]\}|[CP])\s*_")
_NO_PERCENTAGE = re.compile(r"\s%+\s*\w")
_CODE = re.compile(r"[^`]*`")
_RAISED = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᵀᵏᵗˣᵃᵇᶜᵈᵐᵖʳʲᴺ", "0123456789+-()niTktxabcdmprjN", strict=True))
_LOWERED = dict(zip("₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₓₖₗₘₙₚₛₜᵢⱼᵣ", "0123456789+-=()aexklmnpstijr", strict=True))
_STYLES = {"BOLD": "bold", "DOUBLE-STRUCK": "bb", "SCRIPT": "cal"}


def tokenize(text: str, is_lenient: bool = False) -> list[Token]:
    """If it is lenient, what is not known becomes a token of the kind "unknown", with what was expected."""
    if len(text) > MAX_LENGTH:
        raise Unreadable(text, MAX_LENGTH, f"a formula of at most {MAX_LENGTH:,} characters")
    return tidied(_Scanner(text).scan(is_lenient))


class _Scanner(WordScanner):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.groups: list[tuple[str, bool]] = []  # the font outside each open brace, and whether it shows
        self.lefts: list[int] = []
        self.tables = 0
        self.environments: list[bool] = []  # whether each open one is a table
        self.columns = 0  # the column marks so far in this row of an alignment
        self.stacked = 0  # the depth in braces at which a new row starts a new condition

    def scan(self, is_lenient: bool) -> list[Token]:
        while found := _LEXEME.match(self.text, self.at):
            self.start, self.at = found.span()
            try:
                self.lexeme(found.group())
            except Unreadable as error:
                if not is_lenient:
                    raise
                self.emit("unknown", error.expected)
        return [*self.tokens, Token("stop", "", self.at, self.at)]

    def lexeme(self, text: str) -> None:
        if text == "$" and self.is_in_text:
            self.is_in_text = False
            if not self.text_up_to_mathematics(self.at, resumed=True):
                raise Unreadable(self.text, self.at, r"plain words in \text")
            return
        if text.isspace() or text in v.LAYOUT:
            return
        if text[0] in "\\~I" and self.typographic_idiom():
            return
        if text.isascii() and text.isalpha():
            self.letters(text)
        elif text in "0123456789":
            if self.current_font() in ("bold", "bb") and text in "01":
                self.emit("name", text + "bold")
            else:
                self.emit("digit", text)
        elif text in v.LETTERS:
            self.name(v.LETTERS[text])
        elif text in ("{", "}"):
            self.brace(text)
        elif text in v.SIGNS:
            self.sign(v.SIGNS[text])
        elif text in v.SPACES:
            self.spaced = True
        elif text == "~":
            self.tilde()
        elif text == "`":
            self.skip(_CODE)
            raise Unreadable(
                self.text, self.start, "a formula, and not code whose value the book's build puts in"
            )
        elif text == "%":
            self.comment()
        elif text[0] == "\\":
            self.command(text)
        else:
            self.foreign(text)

    def typographic_idiom(self) -> bool:
        """Several commands that draw one thing: a wide space, a blackboard letter or the end of a proof."""
        found = _IDIOM.match(self.text, self.start)
        if found and found["letter"]:
            self.at, self.next_font = found.end(), "bb"
            self.name(found["letter"])
        elif found:
            self.at = found.end()
            self.sign("gap")
        return bool(found)

    def brace(self, brace: str) -> None:
        empty = _BEFORE_SCRIPT.match(self.text, self.start) if self.next_font is None else None
        if empty and (self.last in v.RELATIONS or _COUNTING.match(self.text, empty.end())):
            self.at = empty.end()
            return self.emit("prescript")
        if brace == "{":
            shown = self.next_font is None
            self.groups.append((self.font, shown))
            if self.next_font is not None:
                self.font, self.next_font = self.next_font, None
            elif self.last in ("_", "^"):
                self.font = ""
        else:
            self.font, shown = self.groups.pop() if self.groups else ("", True)
            self.stacked *= len(self.groups) >= self.stacked
        if shown and brace == "}" and self.last == "{" and self.is_idle_group():
            self.tokens.pop()
        elif shown:
            self.emit(brace)
        return None

    def is_idle_group(self) -> bool:
        return len(self.tokens) < 2 or self.tokens[-2].kind not in ("_", "^", "overset", "frac")

    def sign(self, kind: str) -> None:
        self.next_font = None
        if kind == "row" and (height := _ROW_HEIGHT.match(self.text, self.at)):
            self.at = height.end()
        if kind in ("&", "row") and not self.tables:
            # An alignment's first mark lines up one statement, and a later one may start another.
            self.columns = self.columns + 1 if kind == "&" else 0
            if self.columns > 1:
                return self.emit("gap", "&")
        if kind == "&" and not self.tables or kind == self.last == "perp":
            return None
        if kind == "cdot" and (dots := _DOTS.match(self.text, self.at)):
            self.at, kind = dots.end(), "dots"
        if kind == "row" and self.stacked:
            self.emit(",")
        elif kind == "gap" and self.tables:
            self.spaced = True
        else:
            self.emit("gap" if kind == "row" and not self.tables else kind, kind)
        return None

    def tilde(self) -> None:
        """In TeX a tie, but typed in a terminal it means "has the law"."""
        typed = re.match(
            r"\s*(?:iid\s*)?\\?[A-Za-z{}χ^²_\d]+\s*(?:\\left)?\(|\s*(?:t|\\chi|χ)[_^²]", self.text[self.at :]
        )
        clause = re.split(r"[,;]", self.text[: self.start])[-1]
        if typed and "\\sim" not in self.text and clause.strip() and ("=" not in clause or "|" in clause):
            self.emit("~")
        else:
            self.spaced = True

    def comment(self) -> None:
        line_end = self.text.find("\n", self.at)
        if line_end < 0 and _NO_PERCENTAGE.match(self.text, max(0, self.start - 1)):
            raise Unreadable(self.text, self.start, r"no comment on the last line, or \bmod for a remainder")
        if line_end < 0 or self.last == "digit" and self.tokens[-1].end == self.start:
            self.emit("%")
        else:
            self.at = line_end

    def command(self, command: str) -> None:
        if command in v.FONTS:
            self.font_command(v.FONTS[command])
        elif command in v.FONT_SWITCHES:
            self.font = v.FONT_SWITCHES[command]
        elif command in v.ACCENTS:
            font = self.next_font
            self.emit("accent", v.ACCENTS[command])
            self.next_font = font
        elif command in v.LAYOUT_WITH_ARGUMENT:
            self.skip(_OPTIONS)
            for _ in range(v.LAYOUT_WITH_ARGUMENT[command]):
                self.take(_ARGUMENT)
        elif command in v.KERNS:
            self.skip(_LENGTH)
        elif command in (r"\mathrel", r"\mathbin"):
            self.next_font = self.font  # which hides the braces that follow
        elif command == r"\substack":
            self.stacked = len(self.groups) + 1
        elif command == r"\atop" and self.groups:
            self.emit(",")
        elif command in (r"\rightsquigarrow", r"\leadsto"):  # convergence in law
            for kind, text in (("overset", ""), ("name", "d"), ("to", "")):
                self.emit(kind, text)
        elif command == r"\not" and (
            negated := re.match(r"\s*\\perp(?:(?:\s|\\!)*\\perp)?", self.text[self.at :])
        ):
            self.at += negated.end()
            self.emit("prose", "is dependent on")
        elif command == r"\xlongequal":
            self.emit("overset")
            self.emit("name", re.sub(r"\\[a-z]+|\W", "", self.take(_ARGUMENT)) or "note")
            self.emit("=")
        elif command in v.SIGN_WORDS:
            self.emit("word", v.SIGN_WORDS[command])
        elif command in (r"\eqref", r"\ref"):
            self.take(_ARGUMENT)
            self.emit("word", "reference")
        elif command in (r"\left", r"\right"):
            self.delimiter(command)
        elif command in (r"\begin", r"\end"):
            self.environment(command[1:], self.take(_ARGUMENT).rstrip("*"))
        elif command[1:] in v.COMMAND_WORDS:
            self.word(command[1:])
        elif command == r"\not" and (negated := re.match(r"\s*(=|\\in\b)", self.text[self.at :])):
            self.at += negated.end()
            self.emit("!=" if negated.group(1) == "=" else "notin")
        else:
            raise Unreadable(self.text, self.start, f"a command of standard LaTeX mathematics, not {command}")

    def delimiter(self, command: str) -> None:
        """Bars that \\left and \\right pair up are brackets; a bar paired with a dot is a lone bar."""
        while self.text[self.at : self.at + 1].isspace():
            self.at += 1
        found = _LEXEME.match(self.text, self.at)
        kind = found and {"<": "⟨", ">": "⟩"}.get(found.group(), v.SIGNS.get(found.group()))
        if not found or not kind:
            raise Unreadable(self.text, self.at, f"a bracket after {command}")
        self.at = found.end()
        if command == r"\left":
            self.lefts.append(len(self.tokens))
            return self.emit("blank" if kind == "." else kind)
        opener = self.lefts.pop() if self.lefts else len(self.tokens)
        opened = self.tokens[opener].kind if opener < len(self.tokens) else ""
        if kind == opened and kind in ("|", "||"):
            self.tokens[opener] = self.tokens[opener]._replace(kind=kind + "(")
            kind = ")" + kind
        elif kind == "|" and opened == "blank" and self.text[self.at :].lstrip()[:1] in ("_", "^"):
            self.tokens[opener] = self.tokens[opener]._replace(kind="{")
            self.emit("}")
        elif (
            kind == "." and opened == r"\{" and self.last == "end" and self.tokens[opener + 1].kind == "begin"
        ):
            self.tokens[opener] = self.tokens[opener]._replace(kind="blank")
            self.tokens[opener + 1] = self.tokens[opener + 1]._replace(
                text="cases", start=self.tokens[opener].start
            )
            self.tokens[-1] = self.tokens[-1]._replace(text="cases", end=self.at)
        return None if kind == "." else self.emit(kind)

    def environment(self, side: str, name: str) -> None:
        name = v.ENVIRONMENTS.get(name, name)
        if side == "begin":
            self.skip(_PLACEMENT)
        if side == "begin" and name in ("array", "subarray", "alignat", "alignedat"):
            self.take(_ARGUMENT)
        if side == "begin":  # after a brace, an alignment holds cases
            self.environments.append(name not in v.ALIGNMENTS or self.last == r"\{" and self.is_lone_brace())
        is_table = self.environments[-1] if self.environments else name not in v.ALIGNMENTS
        del self.environments[len(self.environments) - (side == "end") :]
        if name == "subarray":
            self.stacked = len(self.groups) * (side == "begin")
        elif is_table:
            self.tables = max(0, self.tables + (1 if side == "begin" else -1))
            self.emit(side, name)

    def is_lone_brace(self) -> bool:
        return self.lefts[-1:] == [len(self.tokens) - 1] and bool(_ENDS_CASES.search(self.text, self.at))

    def foreign(self, character: str) -> None:
        for sign, table in (("^", _RAISED), ("_", _LOWERED)):
            if character in table:
                return self.script(sign, table)
        if character in v.ACCENTS and self.last == "name":
            last = self.tokens.pop()
            return self.tokens.append(last._replace(text=last.text + v.ACCENTS[character], end=self.at))
        if unicodedata.category(character) == "Cf":
            return None
        plain = unicodedata.normalize("NFKD", character)
        if plain == character:
            raise Unreadable(self.text, self.start, f"a mathematical sign, not {character!r}")
        title = unicodedata.name(character, "")
        self.next_font = next((font for style, font in _STYLES.items() if style in title), self.next_font)
        if "⁄" in plain:
            plain = f"({plain})"
        for part in plain:
            self.single(part)
        return None

    def single(self, character: str) -> None:
        if character.isascii() and character.isalpha():
            self.name(character)
        elif character == "~":
            self.emit("~")
        else:
            self.lexeme(character)

    def script(self, sign: str, table: dict[str, str]) -> None:
        while self.text[self.at : self.at + 1] in table:
            self.at += 1
        self.emit(sign)
        self.emit("{")
        for character in self.text[self.start : self.at]:
            self.single(table[character])
        self.emit("}")
