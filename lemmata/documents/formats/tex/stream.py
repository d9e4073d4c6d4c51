"""TeX's input: a text, with the expansions that are still to be read stacked on it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from lemmata.documents.formats.text import Excerpt

COMMAND = r"\\(?:[A-Za-z@]+|[\s\S])"
# By whether TeX itself reads it. On the web, "50%" is meant as a percentage.
COMMENTS = {True: r"%.*", False: r"(?<!\d)%.*(?=\n)"}
_TOKEN = re.compile(rf"{COMMAND}|\S")
_BLANKS = re.compile(r"(?:[ \t]+|%.*\n(?![ \t]*\n)|\n(?![ \t]*\n))*+")  # they stop at the end of a paragraph
_REACH = 5_000  # of an argument that no braces enclose


@dataclass(slots=True)
class Frame:
    excerpt: Excerpt
    depth: int  # of macros within macros
    at: int = 0


class Stream:
    """The methods that take something skip blanks before it, and take nothing if it is not there."""

    def __init__(self, excerpt: Excerpt, spend: Callable[[int], None], is_latex: bool = True) -> None:
        self.frames = [Frame(excerpt, 0)]
        self.spend, self.is_latex = spend, is_latex

    def current(self) -> Frame:
        frames = self.frames
        while len(frames) > 1 and frames[-1].at >= len(frames[-1].excerpt.text):
            frames.pop()
        return frames[-1]

    def push(self, excerpt: Excerpt, depth: int) -> None:
        self.spend(50 + len(excerpt.text))
        self.frames.append(Frame(excerpt, depth))

    def ahead(self) -> tuple[Frame, int]:
        """The place of the next character that is not blank."""
        self.current()
        for frame in reversed(self.frames):
            blanks = _BLANKS.match(frame.excerpt.text, frame.at)
            at = blanks.end() if blanks else frame.at
            if at < len(frame.excerpt.text):
                break
        return frame, at

    def move(self, frame: Frame, at: int) -> None:
        while self.frames[-1] is not frame:
            self.frames.pop()
        frame.at = at

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        frame, at = self.ahead()
        if found := pattern.match(frame.excerpt.text, at):
            self.move(frame, found.end())
        return found

    def peek(self) -> str:
        frame, at = self.ahead()
        found = _TOKEN.match(frame.excerpt.text, at)
        return found[0] if found else ""

    def token(self) -> str:
        found = self.take(_TOKEN)
        return found[0] if found else ""

    def literal(self, text: str) -> bool:
        return bool(self.take(_literal(text)))

    def argument(self) -> Excerpt | None:
        """A group without its braces, or one token."""
        frame, at = self.ahead()
        found = _TOKEN.match(frame.excerpt.text, at)
        if not found or found[0] == "}":
            return None
        if found[0] == "{":
            return self.enclosed("{", "}")
        self.move(frame, found.end())
        return frame.excerpt[at : found.end()]

    def word(self) -> str:
        """An argument as plain text."""
        found = self.argument()
        return found.text.strip() if found else ""

    def enclosed(self, opener: str = "[", closer: str = "]") -> Excerpt | None:
        frame, at = self.ahead()
        if not frame.excerpt.text.startswith(opener, at):
            return None
        return self._up_to(frame, at + len(opener), opener, closer)

    def until(self, closer: str) -> Excerpt | None:
        return self._up_to(*self.ahead(), "", closer)

    def _up_to(self, frame: Frame, start: int, opener: str, closer: str) -> Excerpt | None:
        text, braces, nested = frame.excerpt.text, 0, 0
        limit = len(text) if closer == "}" or r"\end" in closer else min(len(text), start + _REACH)
        for found in _marks(opener, closer, self.is_latex).finditer(text, start, limit):
            if found["closer"] and not braces and not nested:
                self.spend(found.end() - start)
                self.move(frame, found.end())
                return frame.excerpt[start : found.start()]
            braces += (found[0] == "{") - (found[0] == "}")
            if braces < 0:
                limit = found.end()
                break
            if not braces and opener != "{":
                nested += (found[0] == opener) - bool(found["closer"])
        self.spend(limit - start)
        return None


@lru_cache(256)
def _literal(text: str) -> re.Pattern[str]:
    return re.compile(re.escape(text) + "(?![A-Za-z@])" * bool(re.search(r"\\[A-Za-z@]+$", text)))


@lru_cache(256)
def _marks(opener: str, closer: str, is_latex: bool) -> re.Pattern[str]:
    nesting = f"|{re.escape(opener)}" if opener else ""
    return re.compile(
        rf"(?P<closer>{_literal(closer).pattern}){nesting}|\\[\s\S]|{COMMENTS[is_latex]}|[{{}}]"
    )
