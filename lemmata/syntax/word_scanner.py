"""The part of scanning that tells letters, words and prose apart, by their fonts and their neighbours."""

from __future__ import annotations

import re

from lemmata.syntax import vocabulary as v
from lemmata.syntax.errors import Unreadable
from lemmata.syntax.layout import Token
from lemmata.syntax.prose import is_prose, pieces

_PHRASE = re.compile(r"\*?\s*\{((?:[A-Za-z .,~\-\u4e00-\u9fff]|\\[,;! ]|\\text\{-\})*)\}")
_TEXT = re.compile(r"((?:[^{}$\\^_=<>]|\\[,;! ])*)([}$])")
_BRACE = re.compile(r"\s*\{")
_TYPED_PROSE = re.compile(
    r"(?:is|are|has|have|follows)(?: +(?:a +)?[A-Za-z][A-Za-z-]+(?![A-Za-z-]*[(\[_^]))+"
)
_BLACKBOARD = re.compile(r"\s*\{\s*I\s*\\!")
_SUBSCRIPTED = re.compile(r"\s*(?:\^\{?2\}?\s*)?_")
_OPENS = re.compile(r"\s*(?:\\left|\\[bB]igg?l?|\\!)?\s*[(\[]")


class WordScanner:
    def __init__(self, text: str) -> None:
        self.text, self.at, self.start = text, 0, 0
        self.tokens: list[Token] = []
        self.spaced = False
        self.font = ""
        self.next_font: str | None = None  # for the next letter or group alone
        self.is_in_text = False  # whether this is mathematics between dollars, inside \text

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
