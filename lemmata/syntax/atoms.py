"""Parsing the smallest parts of a formula: numbers, names, brackets and their scripts."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable

from lemmata.syntax import vocabulary as v
from lemmata.syntax.cursor import Cursor, TooDeep
from lemmata.syntax.errors import MAX_DEPTH, Unreadable
from lemmata.syntax.idioms import repeated
from lemmata.syntax.layout import Token
from lemmata.syntax.tree import (
    EMPTY,
    Binom,
    Dots,
    Frac,
    Group,
    Label,
    Listing,
    Name,
    Node,
    Number,
    Postfix,
    Product,
    Prose,
    Root,
    Row,
    Sentence,
    Sub,
    Sup,
    Table,
    Unary,
    Word,
    bracketed,
    factors,
    gathered,
    is_a,
    items,
    joined,
    label,
    stem,
)

BIG = v.words("sum prod bigcup bigcap nabla")
OPERANDS = (
    v.words("digit name word accent begin frac binom sqrt int dots underset underbrace hole prescript") | BIG
)
OPERANDS |= v.BRACKETS.keys()
_AFTER_OPERANDS = v.RELATIONS | v.words("+ - cdot times / ^ _ overset")
_LEAVES = {"name": Name, "word": Word, "dots": Dots}
_STACKED = {"frac": Frac, "over": Frac, "binom": Binom, "choose": Binom}
_EXPONENT = re.compile(r"e[+-]?\d{1,3}(?![\d.^a-zA-Z])")
_THOUSANDS = re.compile(r"(?:(?:\{,\}|\\,)\d{3}(?!\d))+")
_DECIMAL_COMMA = re.compile(r"\{,\}\d+")
_MARKS = {
    "cdot": ".",
    "bullet": ".",
    ".": ".",
    "*": "*",
    "+": "+",
    "-": "-",
    "'": "'",
    "odot": "o",
    "perp": "perp",
    "dagger": "dagger",
    ":": ".",
}


class AtomParser(Cursor, ABC):
    """What brackets hold is for a subclass to parse."""

    @abstractmethod
    def contents(self) -> Node: ...

    @abstractmethod
    def event(self) -> Node: ...

    @abstractmethod
    def sum(self) -> Node: ...

    def sentence(self, formula: Callable[[], Node], first: Node = EMPTY) -> Node:
        """A formula, or formulas and prose in turn. Words in the place of an operand are one name."""
        is_remark = (
            not first and self.kind == "prose" and not self.depth and self.peek(1).kind not in _AFTER_OPERANDS
        )
        parts = [] if is_remark else [first or formula()]
        while self.kind == "prose":
            parts.append(self.leaf(Prose))
            if self.kind in OPERANDS or self.kind in ("-", "|", "||"):
                parts.append(formula())
        return joined(Sentence, parts) if is_remark or len(parts) > 1 else parts[0]

    def raw_argument(self) -> str:
        """The next argument as bare text, for notes and labels that are not formulas."""
        if not self.accept("{"):
            return self.advance().text
        depth, parts = 1, []
        while depth := depth + (self.kind == "{") - (self.kind == "}"):
            if self.kind == "stop":
                raise self.fail("a closing }")
            token = self.advance()
            parts.append("" if token.kind in "{}" else _MARKS.get(token.kind, token.text))
        self.advance()
        return "".join(parts)

    def scripted(self, base: Node) -> Node:
        while True:
            if self.accept("_"):
                base = _with_subscript(base, self.script(), self.tokens[self.at - 1].end)
            elif self.accept("^"):
                script = self.script()
                if isinstance(script, Label) and set(script.text) == {"'"}:
                    for _ in script.text:
                        base = self.node(Postfix, "'", base.start, base)
                else:
                    base = self.node(Sup, "", base.start, base, script)
            elif self.kind in ("'", "!", "%"):
                sign = self.advance().kind
                sign += "!" * (sign == "!" and self.accept("!"))
                base = self.node(Postfix, sign, base.start, base)
            else:
                return base

    def script(self) -> Node:
        start = self.peek().start
        if self.kind == "digit":
            return self.number()
        if (
            self.kind == "-"
            and self.peek(1).kind in ("digit", "name")
            and self.peek(1).start == self.peek().end
        ):
            self.advance()
            return self.node(Unary, "-", start, self.script())
        if self.kind in _MARKS:
            return self.node(Label, _MARKS[self.advance().kind], start)
        if self.kind == "{" and self.is_label():
            return self.node(Label, self.raw_argument(), start)
        return self.argument()

    def is_label(self) -> bool:
        """Whether the braces ahead hold marks and letters that make no formula, as in x_{i.} or k_{**}."""
        if self.peek(1).kind in v.RELATIONS or (self.peek(1).kind, self.peek(2).kind) == ("*", "("):
            return True
        if self.peek(1).kind == "setminus":
            return True
        end = self.at + 1
        while self.tokens[end].kind in _MARKS or self.tokens[end].kind in ("name", "digit", "word", ","):
            end += 1
        if self.tokens[end].kind != "}" or end == self.at + 1:
            return False
        first, last = self.tokens[self.at + 1], self.tokens[end - 1]
        if last.kind == "word" or last.kind == "'" and first.kind != "'":
            return last.text in v.EXTREMA | v.PREFIXES
        return last.kind in _MARKS or first.kind in _MARKS and first.kind not in "+-"

    def argument(self) -> Node:
        """One token, or what a pair of braces holds."""
        if self.kind == "digit":
            return self.leaf(Number)
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise TooDeep
        node = self.atom()
        self.depth -= 1
        return node

    def number(self) -> Node:
        start, text = self.peek().start, self.advance().text
        while self.peek().start == self.tokens[self.at - 1].end:
            if self.kind != "digit" and (self.kind != "." or "." in text or self.peek(1).kind != "digit"):
                break
            text += self.advance().text
        end = self.tokens[self.at - 1].end
        rest = (
            _THOUSANDS.match(self.text, end) if len(text) < 4 and text[0] != "0" and "." not in text else None
        )
        if not rest and (text == "1" or "." in text):  # 2e-1 may well mean twice e, less one
            rest = _EXPONENT.match(self.text, end)
        if not rest and "." not in text and (comma := _DECIMAL_COMMA.match(self.text, end)):
            text, rest = text + ".", comma
        if rest:
            text += re.sub(r"[{}\\,]", "", rest.group())
            while self.peek().start < rest.end():
                self.advance()
        return self.node(Number, text, start)

    def atom(self) -> Node:
        if self.kind == "prose":
            name = self.leaf(Word)
            return name.with_text(re.sub(r"\W", "", name.text))
        if self.kind == "hole":
            return self.holes[self.advance().text]
        if self.is_placeholder():
            return self.leaf(Label).with_text(".")
        if self.kind in _LEAVES:
            return self.leaf(_LEAVES[self.kind])
        if self.kind == "digit" or self.kind == "." and self.peek(1).kind == "digit":
            return self.number()
        at = self.at
        if at not in self.atoms:
            try:
                self.atoms[at] = self.compound(), self.at
            except Unreadable as error:
                self.atoms[at] = error
        known = self.atoms[at]
        if isinstance(known, Unreadable):
            raise known
        node, self.at = known
        return node

    def is_placeholder(self) -> bool:
        """Whether a dot or a colon stands for a whole argument, as in p(. | x)."""
        return (
            self.kind in ("cdot", "bullet", ".", ":")
            and self.peek(-1).kind in ("(", "[", ",", ";", "|", "mid", "||")
            and self.peek(1).kind in (")", "]", ",", ";", "|", "mid", "||")
        )

    def compound(self) -> Node:
        token = self.peek()
        if token.kind in ("|", "||"):
            return (self.peek(1).kind == "|" == token.kind and self.attempt(self.typed_norm)) or self.bars()
        if token.kind not in OPERANDS or token.kind in BIG or token.kind in ("int", "underset"):
            raise self.fail("a number, a symbol or an opening bracket")
        self.advance()
        match token.kind:
            case "frac" | "binom":
                return self.node(_STACKED[token.kind], "", token.start, self.argument(), self.argument())
            case "sqrt":
                degree = self.atom().args[0] if self.kind == "[" else EMPTY
                return self.node(Root, "", token.start, self.argument(), degree)
            case "accent":
                return _accented(self.argument(), token.text).spanning(token.start, self.peek(-1).end)
            case "underbrace":
                body = self.argument()
                if self.accept("_", "^"):
                    first = self.at
                    self.raw_argument()
                    body = repeated(body, self.tokens[first : self.at])
                return self.node(Group, "()", token.start, body)
            case "prescript":  # {}_nC_k and {}_nP_k count choices, without and with their order
                self.advance()
                total, letter = self.script(), self.advance()
                if letter.text not in ("C", "P") or not self.accept("_"):
                    raise Unreadable(self.text, token.start, "a symbol before this script")
                chosen = self.script()
                ways = self.node(Binom, "", token.start, total, chosen)
                orders = Postfix("!", (bracketed(chosen),)).at(chosen)
                return ways if letter.text == "C" else bracketed(Product("", (ways, orders)).at(ways))
            case "begin":
                return self.inside(lambda: self.table(token))
            case "{":
                return self.inside(lambda: self.braces(token))
        return self.inside(lambda: self.group(token))

    def braces(self, opener: Token) -> Node:
        body = self.contents()
        if self.kind in ("over", "choose"):
            body = joined(_STACKED[self.advance().kind], [body, self.contents()])
        self.expect("}")
        return body.spanning(opener.start, self.peek(-1).end) if not isinstance(body, Product) else body

    def group(self, opener: Token) -> Node:
        body = self.contents()
        if self.kind == "choose":
            self.advance()
            body = joined(Binom, [body, self.contents()])
        if opener.kind == r"\{" and isinstance(body, Table) and self.kind != r"\}":
            return body.with_text("cases")
        closer = v.BRACKETS[opener.kind]
        if (
            is_a(body, Listing, ",")
            and len(body.args) == 2
            and opener.kind in "(["
            and self.kind in (")", "]")
        ):
            closer = self.kind
        self.expect(closer)
        brackets = {"|(": "||", "||(": "‖‖"}.get(opener.kind) or (opener.kind + closer).replace("\\", "")
        return self.node(Group, brackets, opener.start, body)

    def bars(self) -> Node:
        opener = self.advance()
        body = self.inside(self.sum, opener.kind)
        self.expect(opener.kind)
        return self.node(Group, "||" if opener.kind == "|" else "‖‖", opener.start, body)

    def typed_norm(self) -> Node:
        start = self.peek().start
        self.at += 2
        body = self.inside(self.sum, "|")
        self.expect("|")
        self.expect("|")
        return self.node(Group, "‖‖", start, body)

    def table(self, opener: Token) -> Node:
        rows = []
        while self.kind != "end":
            cells = [self.cell()]
            while self.accept("&"):
                cells.append(self.cell())
            if any(cells):
                rows.append(joined(Row, cells))
            if not self.accept("row") and self.kind != "end":
                raise self.fail(rf"&, \\ or \end{{{opener.text}}}")
        if self.peek().text != opener.text or not rows:
            raise self.fail(rf"entries and then \end{{{opener.text}}}")
        self.advance()
        return self.node(Table, opener.text, opener.start, *rows)

    def cell(self) -> Node:
        self.accept(",")
        self.accept("for")
        if self.kind in ("&", "row", "end"):
            return EMPTY
        parts = [self.leaf(Label) if self.kind == "otherwise" else self.sentence(self.event)]
        while self.accept(",", ".", ";", "for", "where") or self.kind == "otherwise":
            if self.kind not in ("&", "row", "end", "for"):
                parts.append(self.leaf(Label) if self.kind == "otherwise" else self.sentence(self.event))
        return gathered(Listing, parts, ",")


def _with_subscript(base: Node, script: Node, end: int) -> Node:
    """The subscript goes inside a superscript or prime, whichever was typed first."""
    if isinstance(base, Sup) or is_a(base, Postfix, "'"):
        return base.with_args(_with_subscript(base.base, script, end), *base.args[1:]).spanning(
            base.start, end
        )
    if isinstance(base, Sub) and isinstance(base.base, Name):  # {x_i}_j is x_{i,j}
        base, script = base.base, joined(Listing, [*items(base.args[1]), *items(script)], ",")
    return Sub("", (base, script), base.start, end, base.source)


def _accented(node: Node, accent: str) -> Node:
    if isinstance(node, Name | Word):
        return node.with_text(node.text + accent)
    if isinstance(node, Sub) or isinstance(node, Sup) and accent != "bar":
        return node.with_args(_accented(node.base, accent), node.script)
    if all(isinstance(stem(part), Name) for part in factors(node)):
        return Name(f"({label(node).replace('^', '').replace('_', '')}){accent}").at(node)
    return joined(Unary, [node], accent)
