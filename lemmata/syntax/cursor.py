"""A place in a run of tokens, which can go back to try another reading."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from lemmata.syntax.errors import Unreadable
from lemmata.syntax.layout import Token
from lemmata.syntax.tree import Node


class TooDeep(Exception):
    """Unlike `Unreadable`, this is never a reason to try another reading."""


class Cursor:
    def __init__(self, text: str, tokens: list[Token], holes: Mapping[str, Node]) -> None:
        self.text, self.tokens, self.at = text, tokens, 0
        self.holes = holes  # by the text of the token that stands for each
        self.depth = 0
        self.bar = ""  # the bar that would close the innermost bracket
        self.integrals = 0  # how many wait for a differential inside the innermost bracket
        self.atoms: dict[int, tuple[Node, int] | Unreadable] = {}  # so that a second try costs nothing

    @property
    def kind(self) -> str:
        return self.tokens[self.at].kind

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[min(self.at + ahead, len(self.tokens) - 1)]

    def advance(self) -> Token:
        token = self.tokens[self.at]
        self.at += token.kind != "stop"
        return token

    def accept(self, *kinds: str) -> bool:
        found = self.kind in kinds
        self.at += found
        return found

    def fail(self, expected: str) -> Unreadable:
        return Unreadable(self.text, self.peek().start, expected)

    def expect(self, kind: str) -> None:
        if not self.accept(kind):
            raise self.fail(f"a closing {kind.strip(')') or kind}")

    def node(self, kind: type[Node], text: str, start: int, *args: Node) -> Node:
        return kind(text, args, start, self.tokens[self.at - 1].end, self.text)

    def leaf(self, kind: type[Node]) -> Node:
        token = self.advance()
        return self.node(kind, token.text, token.start)

    def attempt(self, rule: Callable[[], Node]) -> Node | None:
        saved = self.at, self.depth, self.bar, self.integrals
        try:
            return rule()
        except Unreadable:
            self.at, self.depth, self.bar, self.integrals = saved
            return None

    def inside(self, rule: Callable[[], Node], bar: str = "") -> Node:
        saved = self.bar, self.integrals
        self.bar, self.integrals = bar, 0
        node = rule()
        self.bar, self.integrals = saved
        return node
