"""From LaTeX or pasted Unicode to tokens. Fonts become part of a name, and layout is dropped."""

from __future__ import annotations

import re
import unicodedata

from lemmata.syntax import vocabulary as v
from lemmata.syntax.errors import MAX_LENGTH, Unreadable
from lemmata.syntax.layout import Token, tidied
from lemmata.syntax.prose import is_prose, pieces

_LEXEME = re.compile(r"\\[A-Za-z]+|\\.|[A-Za-z]+|\.\.\.|:=|=:|<=|>=|==|->|.", re.DOTALL)
_ARGUMENT = re.compile(r"\*?\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
_PHRASE = re.compile(r"\*?\s*\{((?:[A-Za-z .,~\-\u4e00-\u9fff]|\\[,;! ]|\\text\{-\})*)\}")
_TEXT = re.compile(r"((?:[^{}$\\^_=<>]|\\[,;! ])*)([}$])")
_BRACE = re.compile(r"\s*\{")
_TYPED_PROSE = re.compile(
    r"(?:is|are|has|have|follows)(?: +(?:a +)?[A-Za-z][A-Za-z-]+(?![A-Za-z-]*[(\[_^]))+"
)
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
_BLACKBOARD = re.compile(r"\s*\{\s*I\s*\\!")
_BEFORE_SCRIPT = re.compile(r"\{\s*\}\s*(?=[_^])")
_COUNTING = re.compile(r"[_^]\s*(?:\w|\{[^{}]*\})(?:\s|\\!)*(?:\\[a-z]+\s*\{[CP]\}|[CP])\s*_")
_CODE = re.compile(r"[^`]*`")
_SUBSCRIPTED = re.compile(r"\s*(?:\^\{?2\}?\s*)?_")
_OPENS = re.compile(r"\s*(?:\\left|\\[bB]igg?l?|\\!)?\s*[(\[]")
_RAISED = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᵀᵏᵗˣᵃᵇᶜᵈᵐᵖʳʲᴺ", "0123456789+-()niTktxabcdmprjN", strict=True))
_LOWERED = dict(zip("₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₓₖₗₘₙₚₛₜᵢⱼᵣ", "0123456789+-=()aexklmnpstijr", strict=True))
_STYLES = {"BOLD": "bold", "DOUBLE-STRUCK": "bb", "SCRIPT": "cal"}


def tokenize(text: str, is_lenient: bool = False) -> list[Token]:
    """If it is lenient, what is not known becomes a token of the kind "unknown", with what was expected."""
    if len(text) > MAX_LENGTH:
        raise Unreadable(text, MAX_LENGTH, f"a formula of at most {MAX_LENGTH:,} characters")
    return tidied(_Scanner(text).scan(is_lenient))


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text, self.at, self.start = text, 0, 0
        self.tokens: list[Token] = []
        self.spaced = False
        self.font = ""
        self.next_font: str | None = None  # for the next letter or group alone
        self.groups: list[tuple[str, bool]] = []  # the font outside each open brace, and whether it shows
        self.lefts: list[int] = []
        self.tables = 0
        self.environments: list[bool] = []  # whether each open one is a table
        self.columns = 0  # the column marks so far in this row of an alignment
        self.is_in_text = False  # whether this is mathematics between dollars, inside \text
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

    def emit(self, kind: str, text: str = "") -> None:
        if kind in ("forall", "given"):  # they differ from other conditions only inside brackets
            kind, text = "for", kind
        self.tokens.append(Token(kind, text or kind, self.start, self.at, self.spaced))
        self.spaced = False

    @property
    def last(self) -> str:
        return self.tokens[-1].kind if self.tokens else ""

    def take(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self.text, self.at)
        if not found:
            raise Unreadable(self.text, self.at, "an argument in braces")
        self.at = found.end()
        return found.group(1)

    def skip(self, pattern: re.Pattern[str]) -> None:
        if found := pattern.match(self.text, self.at):
            self.at = found.end()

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

    def current_font(self) -> str:
        font, self.next_font = self.font if self.next_font is None else self.next_font, None
        return "" if self.last in ("_", "^") and font == self.font == "bold" and self.in_font_body else font

    @property
    def in_font_body(self) -> bool:
        """Whether the font began before the script sign just read, as in a bold x_i."""
        return not self.text[self.tokens[-1].end : self.start].strip()

    def name(self, letter: str) -> None:
        font = self.current_font()
        if letter == "partial" and _SUBSCRIPTED.match(self.text, self.at):
            return self.emit("nabla")
        if letter == "t" and self.tokens and self.tokens[-1][:2] == ("word", "Student"):
            return None
        if font == "upright" and letter == "T" and "^" in [each.kind for each in self.tokens[-3:]]:
            letter = "top"
        return self.emit(
            "name", letter + font if font in ("bold", "cal", "bb") and letter != "top" else letter
        )

    def letters(self, run: str) -> None:
        if self.text[self.start - 1 : self.start] == " " and (
            typed := _TYPED_PROSE.match(self.text, self.start)
        ):
            self.at = typed.end()
            return self.prose(typed.group())
        if len(run) > 1 and self.next_font is None and self.last not in ("_", "^"):
            if run in v.GREEK and (len(run) > 3 or "\\" not in self.text):
                return self.name(run)
            if self.is_word(run):
                return self.word(run)
        for offset, letter in enumerate(run, self.start):
            self.start, self.at = offset, offset + 1
            self.name(letter)
        return None

    def is_word(self, run: str) -> bool:
        if self.font in ("upright", "cal") or run in v.PLAIN_WORDS or run in ("iid", "for", "and", "where"):
            return True
        if run in v.TAGS and [each.kind for each in self.tokens[-2:]] in (["_", "{"], ["^", "{"]):
            return True
        if _OPENS.match(self.text, self.at) and (self.last == "~" or len(run) > 2 and run.istitle()):
            return True
        return len(run) > 4 and run[1:].islower()

    def word(self, text: str) -> None:
        if (
            text.lower() in v.CONNECTIVES
            and text not in ("St", "ST", "OR", "AS", "As")
            and self.last not in ("_", "^")
        ):
            self.emit(v.CONNECTIVES[text.lower()])
        elif text in ("max", "min") and self.tokens and self.tokens[-1][:2] == ("word", "arg"):
            self.start = self.tokens.pop().start
            self.emit("word", "arg" + text)
        elif self.tokens and self.tokens[-1].text + text in ("Vbbar", "Cbbov", "Cbborr"):
            first = self.tokens.pop()
            self.start = first.start
            self.emit("word", first.text[0] + text)
        elif text == "sqrt":
            self.emit("sqrt")
        else:
            self.emit("word", text)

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

    def text_up_to_mathematics(self, at: int, resumed: bool = False) -> bool:
        """Read words up to a closing brace or a dollar, unless they are one name such as \\text{Var}."""
        if not (found := _TEXT.match(self.text, at)):
            return False
        said = re.sub(r"\\[,;! ]|~", " ", found[1])
        is_head = found[2] == "}" and said == said.strip() and _OPENS.match(self.text, found.end())
        if (
            found[2] == "}"
            and not resumed
            and (is_head or self.is_idle(said.strip(" ,")) or not is_prose(said))
        ):
            return False
        self.at, self.is_in_text = found.end(), found[2] == "$"
        self.prose(said)
        return True

    def prose(self, said: str) -> None:
        for kind, text in pieces(said):
            self.word(text) if kind == "word" else self.emit(kind, text)

    def font_command(self, font: str) -> None:
        brace = _BRACE.match(self.text, self.at)
        if font == "upright" and brace and self.text_up_to_mathematics(brace.end()):
            return
        phrase = None if _BLACKBOARD.match(self.text, self.at) else _PHRASE.match(self.text, self.at)
        parts = re.findall(r"[^\W\d]+", phrase.group(1).replace(r"\text", "")) if phrase else []
        joined = "".join(parts)
        is_word = font == "upright" or font == "cal" or joined in v.PLAIN_WORDS
        mixed = len(parts) > 1 and parts[0] in v.CONNECTIVES and joined not in v.CONNECTIVES
        mixed = mixed or len(parts) > 1 and parts[0] in v.SAMPLING and parts[1] in v.CONNECTIVES
        if phrase and font == "upright" and self.is_idle(phrase.group(1).strip(" ,")):
            self.at = phrase.end()
        elif phrase and is_word and (len(joined) > 1 or not joined.isascii()) and not mixed:
            self.at = phrase.end()
            if phrase.group(1).lstrip().startswith(","):
                self.emit(",")
            self.word(joined)
        else:
            self.at += self.text.startswith("*", self.at)
            self.next_font = font

    def is_idle(self, phrase: str) -> bool:
        return phrase in ("a.s.", "almost surely") or phrase == "-" and self.last == "word"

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
