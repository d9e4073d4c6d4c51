"""A precedence parser from tokens to the syntax tree."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from lemmata.reading import vocabulary as v
from lemmata.reading.calculus_syntax import as_derivative, split_differentials
from lemmata.reading.errors import MAX_DEPTH, Unreadable
from lemmata.reading.syntax import EMPTY, Node, factors, gathered, joined, label, stem
from lemmata.reading.tokens import Token, tokenize

_BIG = v.words("sum prod bigcup bigcap nabla")
_OPERANDS = v.words("digit name word accent begin frac binom sqrt int dots underset underbrace") | _BIG
_OPERANDS |= v.BRACKETS.keys()
_CLOSERS = frozenset(v.BRACKETS.values())
_CLAUSE_SIGNS = v.words(", ; . gap for where and implies iff")
_MULTIPLYING = v.words("cdot times * / odot otimes bullet")
_ENDS_BARS = v.RELATIONS | v.words(", ; mid stop & row end")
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
}
_TALLEST = 4 * MAX_DEPTH


@lru_cache(maxsize=1024)
def parse(text: str) -> Node:
    """The tree of a whole formula. Raises `Unreadable` at the first place that does not fit."""
    try:
        tree = _Parser(text).formula()
    except (_TooDeep, RecursionError):
        raise _too_deep(text) from None
    level = [tree]
    for _ in range(_TALLEST):
        if not (level := [part for node in level for part in node.args]):
            return tree
    raise _too_deep(text)


def _too_deep(text: str) -> Unreadable:
    return Unreadable(text, 0, f"a formula nested at most {MAX_DEPTH} deep")


class _TooDeep(Exception):
    """Unlike `Unreadable`, this is never a reason to try another reading."""


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.tokens, self.at = text, tokenize(text), 0
        self.depth = 0
        self.bar = ""  # the bar that would close the innermost bracket
        self.integrals = 0  # how many wait for a differential inside the innermost bracket
        self.atoms: dict[int, tuple[Node, int] | Unreadable] = {}  # so that a second try costs nothing

    # Tokens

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

    def node(self, kind: str, text: str, start: int, *args: Node) -> Node:
        return Node(kind, text, args, start, self.tokens[self.at - 1].end, self.text)

    def leaf(self, kind: str) -> Node:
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

    # From the loosest level to the tightest

    def formula(self) -> Node:
        self.accept("implies", "iff", "where", "for")
        parts = [self.clause()]
        while self.kind in _CLAUSE_SIGNS:
            sign = self.leaf("sign")
            while self.kind in _CLAUSE_SIGNS:
                sign = self.leaf("sign")
            parts += [sign, self.clause()]
        if self.kind != "stop":
            raise self.fail("an operator, a relation or the end of the formula")
        return gathered("clauses", parts)

    def clause(self) -> Node:
        return self.separated(("|", ":"), self.relation)

    def contents(self) -> Node:
        """What brackets may hold."""
        return self.separated(("||", "|", ";", ":", ","), self.event)

    def separated(self, separators: tuple[str, ...], item: Callable[[], Node]) -> Node:
        parts, signs = [item()], []
        while (sign := self.separator()) in separators:
            self.at += 2 if sign == "||" and self.kind != "||" else 1
            signs.append(sign)
            parts.append(item())
        return _nested(parts, signs, separators)

    def separator(self) -> str:
        if self.kind in ("|", "mid"):
            return "||" if self.peek(1).kind == self.kind and self.is_doubled() else "|"
        return "," if self.kind in ("gap", "for") else self.kind

    def is_doubled(self) -> bool:
        """Whether two bars in a row are one sign, and not a condition that opens with an absolute value."""
        return self.kind == "mid" or self.bars_ahead("|") == 2

    def event(self) -> Node:
        return self.binary(("or", "cup"), lambda: self.binary(("and", "cap", "setminus"), self.relation))

    def binary(self, signs: tuple[str, ...], operand: Callable[[], Node]) -> Node:
        left = operand()
        while self.kind in signs:
            sign = self.advance().kind
            left = joined("binary", [left, operand()], {"or": "cup", "and": "cap"}.get(sign, sign))
        return left

    def relation(self) -> Node:
        sign = self.relation_sign() if self.at == 0 else None
        parts = [EMPTY, sign, self.side()] if sign else [self.side()]
        while sign := self.relation_sign():
            parts += [sign, self.side()]
        if self.kind == "word" and self.peek().text.lower() in v.SAMPLING:
            word = self.leaf("sign")
            if len(parts) == 1 and word.text != "iid":
                parts += [replace(word, text="perp"), EMPTY]
            elif len(parts) == 1 or parts[-2].text != "~":
                raise word.unreadable(r"a law for the sample, as in x_1, \dots, x_n \sim N(0, 1)")
        return gathered("relation", parts)

    def side(self) -> Node:
        left = self.sum()
        while self.depth == 0 and self.kind in ("cup", "cap", "setminus"):
            sign = self.advance().kind
            left = joined("binary", [left, self.sum()], sign)
        return left

    def relation_sign(self) -> Node | None:
        start, note = self.peek().start, ""
        if self.kind == "word" and self.peek().text.lower() in v.SAMPLING and self.peek(1).kind == "~":
            self.advance()
        if self.kind in ("overset", "underset"):
            return self.attempt(self.annotated_sign)
        braced = self.is_braced_sign()
        if not braced and self.kind not in v.RELATIONS:
            return None
        kind = self.peek(braced).kind
        self.at += 3 if braced else 1
        while self.accept("^", "_"):
            note += self.raw_argument()
        if kind == "~" and self.kind == "word" and self.peek().text.lower() in v.SAMPLING:
            self.advance()
        return self.node("sign", kind, start, *[Node("label", note)] * bool(note))

    def is_braced_sign(self) -> bool:
        return self.kind == "{" and self.peek(1).kind in v.RELATIONS and self.peek(2).kind == "}"

    def annotated_sign(self) -> Node:
        start = self.advance().start
        note = self.raw_argument()
        if not (sign := self.relation_sign()):
            raise self.fail("a relation")
        kind = ":=" if sign.text == "=" and note in ("def", "Delta") else sign.text
        return self.node("sign", kind, start, Node("label", note))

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

    def sum(self) -> Node:
        terms = [self.signed(self.term)]
        while self.kind in ("+", "-", "pm") and self.peek(1).kind != "}":
            terms.append(self.signed(self.term))
        return gathered("sum", terms)

    def signed(self, operand: Callable[[], Node]) -> Node:
        signs = []
        while self.kind in ("+", "-", "pm", "not"):
            signs.append(self.advance())
        node = operand()
        for sign in reversed(signs):
            node = node if sign.kind == "+" else self.node("unary", sign.kind, sign.start, node)
        return node

    def term(self) -> Node:
        left = self.product()
        while True:
            if self.kind in _MULTIPLYING:
                sign = self.advance().kind
                if sign != "cdot" or not self.at_differential():
                    left = joined("binary", [left, self.signed(self.product)], sign)
            elif self.kind == "|" and not self.bar and self.peek(1).kind in ("_", "^"):
                self.advance()
                left = self.node("at", "", left.start, left, *self.limits())
                if self.starts_factor():
                    left = joined("product", [left, self.product()])
            else:
                return left

    def product(self, stops: Callable[[], bool] = lambda: False) -> Node:
        parts = [self.factor()]
        while not stops():
            if self.kind in ("|", "||") and self.kind != self.bar:
                factor = self.attempt(self.factor) if self.may_open_bars() else None
            else:
                factor = self.factor() if self.starts_factor() else None
            if factor is None:
                break
            if factor.kind == parts[-1].kind == "number":
                raise factor.unreadable("an operator between two numbers")
            parts.append(factor)
        return gathered("product", parts)

    def starts_factor(self) -> bool:
        if self.kind not in _OPERANDS or self.at_differential() or self.is_braced_sign():
            return False
        if self.kind == "word":
            return self.peek().text.lower() not in v.SAMPLING
        if self.kind == "underset":
            at = self.at
            is_sign, self.at = self.attempt(self.annotated_sign), at
            return not is_sign
        return True

    def at_differential(self) -> bool:
        at = self.at + (self.kind == "{" and self.peek(2).kind == "}")
        if not self.integrals or self.tokens[at][:2] != ("name", "d"):
            return False
        return self.peek(1 if at == self.at else 3).kind in ("name", "accent", "{")

    def may_open_bars(self) -> bool:
        return self.peek(1).kind not in ("_", "^") and self.bars_ahead(self.kind) > 1

    def bars_ahead(self, bar: str) -> int:
        """How many such bars stand between here and the end of this side, counting to at most four."""
        depth = count = 0
        for index in range(self.at, len(self.tokens)):
            kind = self.tokens[index].kind
            depth += (kind in v.BRACKETS) - (kind in _CLOSERS)
            if depth < 0 or count == 4 or depth == 0 and kind in _ENDS_BARS:
                break
            count += depth == 0 and kind == bar
        return count

    def factor(self) -> Node:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise _TooDeep
        node = self.operator() or self.scripted(self.atom())
        if node.kind == "frac":
            node = self.derivative(node)
        elif self.kind in ("(", "[", r"\{", "{") and _may_be_called(node) and self.opens_arguments():
            node = self.scripted(joined("apply", [node, self.atom()]))
        self.depth -= 1
        return node

    def opens_arguments(self) -> bool:
        return self.kind != "{" or self.peek(1).kind in ("(", "[")

    # Operators that reach to the right

    def operator(self) -> Node | None:
        token = self.peek()
        if token.kind == "underset":
            self.advance()
            below = self.argument()
            name = self.raw_argument()
            if name not in v.EXTREMA | _BIG:
                raise Unreadable(self.text, token.start, r"an operator such as \max under \underset")
            return self.big(name, token.start, below, EMPTY)
        braced = token.kind == "{" and self.peek(2).kind == "}" and self.peek(1).kind == "word"
        word = self.peek(braced).text if braced or token.kind == "word" else ""
        if word == "arg" and self.peek(1).kind == "underset":
            self.advance()
            inner = self.factor()
            return replace(inner, text="arg" + inner.text, start=token.start)
        if token.kind == "int":
            return self.integral()
        if token.kind not in _BIG and word not in v.EXTREMA and word not in v.PREFIXES:
            return None
        self.at += 3 if braced else 1
        if word in v.PREFIXES:
            return self.prefix(self.scripted(self.node("word", word, token.start)))
        below, above = self.limits()
        if word in ("max", "min", "sup", "inf") and not below and self.kind in ("(", "[", r"\{"):
            head = self.node("word", word, token.start)
            return self.scripted(joined("apply", [head, self.atom()]))
        return self.big(word or token.kind, token.start, below, above)

    def big(self, name: str, start: int, below: Node, above: Node) -> Node:
        body = self.operand() if name == "nabla" else self.signed(self.term)
        return self.node("big", name, start, below, above, body)

    def operand(self) -> Node:
        """What a derivative applies to: the product that follows, up to the next derivative."""
        self.accept("cdot")
        return self.signed(lambda: self.product(self.at_derivative))

    def at_derivative(self) -> bool:
        return self.kind == "nabla" or self.kind == "frac" and self.peek(2).text in ("partial", "d")

    def limits(self) -> tuple[Node, Node]:
        found = {"_": EMPTY, "^": EMPTY}
        while self.kind in found and not found[self.kind]:
            sign = self.advance().kind
            found[sign] = self.signed(self.argument)
        return found["_"], found["^"]

    def prefix(self, head: Node) -> Node:
        braced = self.kind == "{" and self.peek(1).kind in ("(", "[")
        if self.kind in ("(", "[", r"\{") or braced:
            return self.scripted(joined("apply", [head, self.atom()]))
        if self.kind == "{":
            return joined("prefix", [head, self.factor()])
        return joined("prefix", [head, self.signed(lambda: self.product(self.ends_argument))])

    def ends_argument(self) -> bool:
        token = self.peek()
        is_function = token.kind == "word" and token.text in v.PREFIXES | v.EXTREMA
        return (
            token.spaced
            or is_function
            or token.kind in _BIG
            or token.kind in ("int", "dots")
            or self.at_derivative()
        )

    def derivative(self, fraction: Node) -> Node:
        node = as_derivative(fraction)
        if node is None or node.args[0]:
            return node or fraction
        body = self.operand()
        return self.node("derivative", "", fraction.start, body, *node.args[1:])

    def integral(self) -> Node:
        start = self.advance().start
        below, above = self.limits()
        self.integrals += 1
        variables = self.differentials(1)
        body = self.signed(self.term) if variables and self.starts_factor() else EMPTY
        if not variables:
            body = self.attempt(self.integrand) or self.signed(self.term)
            variables = self.differentials(1 if self.integrals > 1 else MAX_DEPTH)
        self.integrals -= 1
        if not variables:
            body, variables = split_differentials(body)
        if not variables:
            raise self.fail("a differential such as dx")
        return self.node("integral", "", start, below, above, body or Node("number", "1"), *variables)

    def integrand(self) -> Node:
        body = self.sum()
        if not self.at_differential():
            raise self.fail("a differential")
        return body

    def differentials(self, most: int) -> list[Node]:
        variables: list[Node] = []
        while len(variables) < most and self.at_differential():
            self.at += 3 if self.kind == "{" else 1
            variables.append(self.scripted(self.atom()))
        return variables

    # Scripts and atoms

    def scripted(self, base: Node) -> Node:
        while True:
            if self.accept("_"):
                base = _with_subscript(base, self.script(), self.tokens[self.at - 1].end)
            elif self.accept("^"):
                script = self.script()
                if script.kind == "label" and set(script.text) == {"'"}:
                    for _ in script.text:
                        base = self.node("postfix", "'", base.start, base)
                else:
                    base = self.node("sup", "", base.start, base, script)
            elif self.kind in ("'", "!", "%"):
                sign = self.advance().kind
                sign += "!" * (sign == "!" and self.accept("!"))
                base = self.node("postfix", sign, base.start, base)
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
            return self.node("unary", "-", start, self.script())
        if self.kind in _MARKS:
            return self.node("label", _MARKS[self.advance().kind], start)
        if self.kind == "{" and self.is_label():
            return self.node("label", self.raw_argument(), start)
        return self.argument()

    def is_label(self) -> bool:
        """Whether the braces ahead hold marks and letters that make no formula, as in x_{i.} or k_{**}."""
        if self.peek(1).kind in v.RELATIONS:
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
            return self.leaf("number")
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise _TooDeep
        node = self.atom()
        self.depth -= 1
        return node

    def number(self) -> Node:
        start, text = self.peek().start, self.advance().text
        while self.peek().start == self.tokens[self.at - 1].end:
            if self.kind != "digit" and (self.kind != "." or "." in text or self.peek(1).kind != "digit"):
                break
            text += self.advance().text
        return self.node("number", text, start)

    def atom(self) -> Node:
        if self.kind in ("name", "word", "dots"):
            return self.leaf(self.kind)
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

    def compound(self) -> Node:
        token = self.peek()
        if token.kind in ("|", "||"):
            return (self.peek(1).kind == "|" == token.kind and self.attempt(self.typed_norm)) or self.bars()
        if token.kind not in _OPERANDS or token.kind in _BIG or token.kind in ("int", "underset"):
            raise self.fail("a number, a symbol or an opening bracket")
        self.advance()
        match token.kind:
            case "frac" | "binom":
                return self.node(token.kind, "", token.start, self.argument(), self.argument())
            case "sqrt":
                degree = self.atom().args[0] if self.kind == "[" else EMPTY
                return self.node("root", "", token.start, self.argument(), degree)
            case "accent":
                return replace(
                    _accented(self.argument(), token.text), start=token.start, end=self.peek(-1).end
                )
            case "underbrace":
                body = self.argument()
                if self.accept("_", "^"):
                    self.raw_argument()
                return self.node("group", "()", token.start, body)
            case "begin":
                return self.inside(lambda: self.table(token))
            case "{":
                return self.inside(lambda: self.braces(token))
        return self.inside(lambda: self.group(token))

    def braces(self, opener: Token) -> Node:
        body = self.contents()
        if self.kind in ("over", "choose"):
            kind = "frac" if self.advance().kind == "over" else "binom"
            body = joined(kind, [body, self.contents()])
        self.expect("}")
        return replace(body, start=opener.start, end=self.peek(-1).end) if body.kind != "product" else body

    def group(self, opener: Token) -> Node:
        body = self.contents()
        if self.kind == "choose":
            self.advance()
            body = joined("binom", [body, self.contents()])
        if opener.kind == r"\{" and body.kind == "table" and self.kind != r"\}":
            return replace(body, text="cases")
        closer = v.BRACKETS[opener.kind]
        if body.has("list", ",") and len(body.args) == 2 and opener.kind in "([" and self.kind in (")", "]"):
            closer = self.kind
        self.expect(closer)
        brackets = {"|(": "||", "||(": "‖‖"}.get(opener.kind) or (opener.kind + closer).replace("\\", "")
        return self.node("group", brackets, opener.start, body)

    def bars(self) -> Node:
        opener = self.advance()
        body = self.inside(self.sum, opener.kind)
        self.expect(opener.kind)
        return self.node("group", "||" if opener.kind == "|" else "‖‖", opener.start, body)

    def typed_norm(self) -> Node:
        start = self.peek().start
        self.at += 2
        body = self.inside(self.sum, "|")
        self.expect("|")
        self.expect("|")
        return self.node("group", "‖‖", start, body)

    def table(self, opener: Token) -> Node:
        rows = []
        while self.kind != "end":
            cells = [self.cell()]
            while self.accept("&"):
                cells.append(self.cell())
            if any(cells):
                rows.append(joined("row", cells))
            if not self.accept("row") and self.kind != "end":
                raise self.fail(rf"&, \\ or \end{{{opener.text}}}")
        if self.peek().text != opener.text or not rows:
            raise self.fail(rf"entries and then \end{{{opener.text}}}")
        self.advance()
        return self.node("table", opener.text, opener.start, *rows)

    def cell(self) -> Node:
        self.accept(",")
        self.accept("for")
        if self.kind in ("&", "row", "end"):
            return EMPTY
        parts = [self.leaf("label") if self.kind == "otherwise" else self.event()]
        while self.accept(",", ".", ";", "for") or self.kind == "otherwise":
            if self.kind not in ("&", "row", "end", "for"):
                parts.append(self.leaf("label") if self.kind == "otherwise" else self.event())
        return gathered("list", parts, ",")


def _nested(parts: list[Node], signs: list[str], separators: tuple[str, ...]) -> Node:
    """Lists inside lists, with the first of `separators` outermost."""
    if not signs:
        return parts[0]
    cuts = [0, *(at + 1 for at, sign in enumerate(signs) if sign == separators[0]), len(parts)]
    pieces = [
        _nested(parts[a:b], signs[a : b - 1], separators[1:]) for a, b in zip(cuts, cuts[1:], strict=False)
    ]
    return gathered("list", pieces, separators[0])


def _may_be_called(node: Node) -> bool:
    base = stem(node)
    if base.has("number", "1"):
        return node is base
    return base.kind in ("name", "word") and base.text != "partial" and not node.has("postfix", "!", "!!")


def _with_subscript(base: Node, script: Node, end: int) -> Node:
    """The subscript goes inside a superscript or prime, whichever was typed first."""
    if base.kind == "sup" or base.has("postfix", "'"):
        return replace(base, args=(_with_subscript(base.args[0], script, end), *base.args[1:]), end=end)
    return Node("sub", "", (base, script), base.start, end, base.source)


def _accented(node: Node, accent: str) -> Node:
    if node.kind in ("name", "word"):
        return replace(node, text=node.text + accent)
    if node.kind == "sub" or node.kind == "sup" and accent != "bar":
        return node.with_args(_accented(node.args[0], accent), node.args[1])
    if all(stem(part).kind == "name" for part in factors(node)):
        return replace(
            node, kind="name", text=f"({label(node).replace('^', '').replace('_', '')}){accent}", args=()
        )
    return joined("unary", [node], accent)
