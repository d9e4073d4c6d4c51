"""A precedence parser from tokens to the syntax tree."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache

from lemmata.syntax import vocabulary as v
from lemmata.syntax.atoms import BIG, OPERANDS, AtomParser
from lemmata.syntax.cursor import TooDeep
from lemmata.syntax.differentials import as_derivative, named_below, split_differentials
from lemmata.syntax.errors import MAX_DEPTH, Unreadable
from lemmata.syntax.idioms import with_binomials
from lemmata.syntax.layout import Token
from lemmata.syntax.tokens import tokenize
from lemmata.syntax.tree import (
    EMPTY,
    Apply,
    Big,
    Binary,
    Clauses,
    Derivative,
    Evaluated,
    Frac,
    Group,
    Integral,
    Label,
    Listing,
    Name,
    Node,
    Number,
    Postfix,
    Prefix,
    Product,
    Relation,
    Sign,
    Sum,
    Sup,
    Unary,
    Word,
    gathered,
    is_a,
    joined,
    stem,
    walk,
)

_CLOSERS = frozenset(v.BRACKETS.values())
_CLAUSE_SIGNS = v.words(", ; . gap for where and implies iff")
_MULTIPLYING = v.words("cdot times * / odot otimes bullet oplus mod")
_ENDS_BARS = v.RELATIONS | v.words(", ; mid stop & row end")
_QUANTIFIERS = {"forall": "bigcap", "exists": "bigcup"}
_MARKED_EQUALS = v.spelled({":=": "def Delta", "=d": "d D Dcal law", "approx": "c + +c +C const"})
_TALLEST = 4 * MAX_DEPTH


@lru_cache(maxsize=1024)
def parse(text: str) -> Node:
    """The tree of a whole formula. Raises `Unreadable` at the first place that does not fit."""
    return parse_tokens(text, tokenize(text), {})


def parse_tokens(text: str, tokens: list[Token], holes: Mapping[str, Node]) -> Node:
    try:
        tree = _Parser(text, tokens, holes).formula()
    except (TooDeep, RecursionError):
        raise _too_deep(text) from None
    level = [tree]
    for _ in range(_TALLEST):
        if not (level := [part for node in level for part in node.args]):
            return tree
    raise _too_deep(text)


def _too_deep(text: str) -> Unreadable:
    return Unreadable(text, 0, f"a formula nested at most {MAX_DEPTH} deep")


class _Parser(AtomParser):
    # From the loosest level to the tightest

    def formula(self) -> Node:
        self.accept("implies", "iff", "where", "for")
        parts = [self.clause()]
        while self.kind in _CLAUSE_SIGNS:
            while self.kind in _CLAUSE_SIGNS:
                last = self.advance()
            parts += [self.node(Sign, last.kind, last.start), self.clause()]
        if self.kind != "stop":
            raise self.fail("an operator, a relation or the end of the formula")
        return gathered(Clauses, parts)

    def clause(self) -> Node:
        return self.sentence(lambda: self.separated(("|", ":"), self.relation))

    def contents(self) -> Node:
        """What brackets may hold."""
        return self.separated(("||", "|", ";", ":", ","), self.quantified)

    def quantified(self) -> Node:
        """An event, which may be said of all or of some values of an index."""
        if self.kind in ("+", "-") and self.is_test_result():
            sign = self.advance()
            positive = self.node(Name, "E_+", sign.start)
            return positive if sign.kind == "+" else self.node(Unary, "not", sign.start, positive)
        start, body = self.peek().start, EMPTY if self.kind in ("for", "exists") else self.event()
        if self.kind not in ("for", "exists") or self.peek().text not in _QUANTIFIERS:
            return self.sentence(self.event, body or self.event())
        name = _QUANTIFIERS[self.advance().text]
        below = self.separated((",",), self.relation) if body else self.relation()
        if not body:
            self.accept(":", ",", "where")
        return self.node(Big, name, start, below, EMPTY, body or self.event())

    def is_test_result(self) -> bool:
        """Whether a sign stands alone, as in P(D | +)."""
        return (
            self.tokens[self.at - 1].kind in ("(", "|", "mid")
            and self.peek(1).kind in (")", "|", "mid")
            and (self.peek(1).kind != "|" or self.bars_ahead("|") == 1)
        )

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
        if self.kind == "for" and self.peek().text == "given" and self.depth:
            return "|"
        return "," if self.kind in ("gap", "for") else self.kind

    def is_doubled(self) -> bool:
        """Whether two bars in a row are one sign, and not a condition that opens with an absolute value."""
        return self.kind == "mid" or self.bars_ahead("|") == 2

    def event(self) -> Node:
        return self.binary(
            ("or", "cup", "triangle"), lambda: self.binary(("and", "cap", "setminus"), self.relation)
        )

    def binary(self, signs: tuple[str, ...], operand: Callable[[], Node]) -> Node:
        left = operand()
        while self.kind in signs:
            sign = self.advance().kind
            left = joined(Binary, [left, operand()], {"or": "cup", "and": "cap"}.get(sign, sign))
        return left

    def relation(self) -> Node:
        sign = self.relation_sign() if self.at == 0 else None
        parts = [EMPTY, sign, self.side()] if sign else [self.side()]
        while sign := self.relation_sign():
            parts += [sign, self.side()]
        if len(parts) == 3 and parts[1].text == "to" and self.kind in ("+", "-"):  # x -> 0+
            parts[2] = joined(Sup, [parts[2], self.leaf(Label)])
        if self.kind == "word" and self.peek().text.lower() in v.SAMPLING:
            word = self.leaf(Sign)
            if len(parts) == 1 and self.kind in ("name", "word") and word.text.lower().endswith("iid"):
                parts += [word.with_text("~"), self.side()]
            elif len(parts) == 1:
                notes = (Label("iid"),) * word.text.lower().endswith("iid")
                parts += [word.with_text("perp").with_args(*notes), EMPTY]
            elif parts[-2].text != "~":
                raise word.unreadable(r"a law for the sample, as in x_1, \dots, x_n \sim N(0, 1)")
        return gathered(Relation, parts)

    def side(self) -> Node:
        left = self.sum()
        while self.depth == 0 and self.kind in ("cup", "cap", "setminus"):
            sign = self.advance().kind
            left = joined(Binary, [left, self.sum()], sign)
        return left

    def relation_sign(self) -> Node | None:
        start, note = self.peek().start, ""
        if self.kind == "word" and self.peek().text.lower() in v.SAMPLING and self.peek(1).kind == "~":
            self.advance()
        if self.kind in ("overset", "underset"):
            return self.attempt(self.annotated_sign)
        if self.accept("xto"):
            notes = [self.atom().args[0]] if self.kind == "[" else []
            if self.kind == "{":
                notes.append(self.attempt(self.argument) or self.node(Label, self.raw_argument(), start))
            return self.node(Sign, "to", start, *notes)
        braced = self.is_braced_sign()
        if not braced and self.kind not in v.RELATIONS:
            return None
        kind = self.peek(braced).kind
        self.at += 3 if braced else 1
        while self.accept("^", "_"):
            if self.tokens[self.at - 1].kind == "_" and kind not in ("=", "~", "propto", "to"):
                raise self.fail(
                    "a plain relation: one with a subscript, such as a stochastic order, is not known"
                )
            note += self.raw_argument()
        if kind == "~" and self.kind == "word" and self.peek().text.lower() in v.SAMPLING:
            self.advance()
        kind = _MARKED_EQUALS.get(note, "=") if kind == "=" else kind
        return self.node(Sign, kind, start, *[Label(note)] * bool(note))

    def is_braced_sign(self) -> bool:
        return self.kind == "{" and self.peek(1).kind in v.RELATIONS and self.peek(2).kind == "}"

    def annotated_sign(self) -> Node:
        start = self.advance().start
        note = self.raw_argument()
        if not (sign := self.relation_sign()):
            raise self.fail("a relation")
        kind = _MARKED_EQUALS.get(note, "=") if sign.text == "=" else sign.text
        note = "a" if (kind, note) == ("~", ".") else note  # both mark an approximate law
        return self.node(Sign, kind, start, Label(note))

    def sum(self) -> Node:
        terms = [self.signed(self.term)]
        while self.kind in ("+", "-", "pm", "mp") and self.peek(1).kind != "}":
            terms.append(self.signed(self.term))
        return gathered(Sum, terms)

    def signed(self, operand: Callable[[], Node]) -> Node:
        signs = []
        while self.kind in ("+", "-", "pm", "mp", "not"):
            signs.append(self.advance())
        node = operand()
        for sign in reversed(signs):
            for kind in {"+": (), "mp": ("-", "pm")}.get(sign.kind, (sign.kind,)):
                node = self.node(Unary, kind, sign.start, node)
        return node

    def term(self) -> Node:
        left = self.product()
        while True:
            if self.kind in _MULTIPLYING:
                sign = self.advance().kind
                if sign != "cdot" or not self.at_differential():
                    left = joined(Binary, [left, self.signed(self.product)], sign)
            elif self.kind == "|" and not self.bar and self.peek(1).kind in ("_", "^"):
                self.advance()
                left = self.node(Evaluated, "", left.start, left, *self.limits())
                if self.starts_factor():
                    left = joined(Product, [left, self.product()])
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
            if isinstance(factor, Number) and isinstance(parts[-1], Number):
                raise factor.unreadable("an operator between two numbers")
            parts.append(factor)
        return gathered(Product, with_binomials(parts))

    def starts_factor(self) -> bool:
        if self.kind not in OPERANDS or self.at_differential() or self.is_braced_sign():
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
        return self.peek(self.differential_length()).kind in ("name", "accent", "{")

    def differential_length(self) -> int:
        """How many tokens spell the d of dx, of {d}x, or of d^n x."""
        has_dimension = self.peek(1).kind == "^" and self.peek(2).text in ("n", "d", "D", "N")
        return 3 if self.kind == "{" or has_dimension else 1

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
            raise TooDeep
        node = self.operator() or self.scripted(self.atom())
        if isinstance(node, Frac):
            node = self.derivative(node)
        elif self.kind in ("(", "[", r"\{", "{") and _may_be_called(node) and self.opens_arguments():
            node = self.scripted(joined(Apply, [node, self.atom()]))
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
            if name not in v.EXTREMA | BIG:
                raise Unreadable(self.text, token.start, r"an operator such as \max under \underset")
            return self.big(name, token.start, below, EMPTY)
        braced = token.kind == "{" and self.peek(2).kind == "}" and self.peek(1).kind == "word"
        word = self.peek(braced).text if braced or token.kind == "word" else ""
        if word == "arg" and self.peek(1).kind == "underset":
            self.advance()
            inner = self.factor()
            return inner.with_text("arg" + inner.text).spanning(token.start, inner.end)
        if token.kind == "int":
            return self.integral()
        if token.kind not in BIG and word not in v.EXTREMA and word not in v.PREFIXES:
            return None
        if word and self.peek(3 if braced else 1).kind == "=":  # a label, as in U(min = a, max = b)
            return None
        self.at += 3 if braced else 1
        if word in v.PREFIXES:
            return self.prefix(self.scripted(self.node(Word, word, token.start)))
        below, above = self.limits()
        if word in ("max", "min", "sup", "inf") and not below and self.kind in ("(", "[", r"\{"):
            head = self.node(Word, word, token.start)
            return self.scripted(joined(Apply, [head, self.atom()]))
        return self.big(word or token.kind, token.start, below, above)

    def big(self, name: str, start: int, below: Node, above: Node) -> Node:
        if name == "nabla" and self.accept("cdot"):  # a divergence
            jacobian = self.node(Group, "()", start, self.big(name, start, below, above))
            return self.node(Apply, "", start, self.node(Word, "tr", start), jacobian)
        body = self.operand() if name == "nabla" else self.signed(self.term)
        if name in v.EXTREMA and below:
            terms, letter = [body], next((each.text for each in walk(below) if isinstance(each, Name)), "")
            is_open = name.startswith("arg") and not isinstance(body, Group)
            while self.kind in ("+", "-") and self.is_still_bound("" if is_open else letter):
                terms.append(self.signed(self.term))
            body = gathered(Sum, terms)
        return self.node(Big, name, start, below, above, body)

    def is_still_bound(self, letter: str) -> bool:
        """Whether the terms ahead use an extremum's variable before any other operator could bind it.

        With no letter, it is enough that the next term is not another extremum.
        """
        if not letter:
            return self.peek(1).text not in v.EXTREMA
        depth = 0
        for index in range(self.at, len(self.tokens)):
            token = self.tokens[index]
            depth += (token.kind in v.BRACKETS) - (token.kind in _CLOSERS)
            rebinds = token.text in v.EXTREMA or token.kind in BIG
            if depth < 0 or depth == 0 and token.kind in _ENDS_BARS:
                break
            if rebinds and letter in [each.text for each in self.tokens[index + 2 : index + 8]]:
                break
            if token[:2] == ("name", letter):
                return True
        return False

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
            return self.scripted(joined(Apply, [head, self.atom()]))
        if self.kind == "{":
            return joined(Prefix, [head, self.factor()])
        return joined(Prefix, [head, self.signed(lambda: self.product(self.ends_argument))])

    def ends_argument(self) -> bool:
        token = self.peek()
        is_function = token.kind == "word" and token.text in v.PREFIXES | v.EXTREMA
        return (
            token.spaced
            or is_function
            or token.kind in BIG
            or token.kind in ("int", "dots")
            or self.at_derivative()
        )

    def derivative(self, fraction: Node) -> Node:
        node = as_derivative(fraction)
        if node is None or node.args[0]:
            return node or fraction
        body = self.operand()
        return self.node(Derivative, "", fraction.start, body, *node.args[1:])

    def integral(self) -> Node:
        start = self.advance().start
        below, above = self.limits()
        self.integrals += 1
        most = 1 if self.integrals > 1 else MAX_DEPTH
        variables = self.differentials(most)
        body = self.signed(self.term) if variables and self.starts_factor() else EMPTY
        if not variables:
            body = self.integrand()
            variables = self.differentials(most)
        self.integrals -= 1
        if not variables:
            body, variables = split_differentials(body)
        if not variables and not above and (variables := named_below(below, body)):
            below = EMPTY
        if not variables:
            raise self.fail("a differential such as dx")
        return self.node(Integral, "", start, below, above, body or Number("1"), *variables)

    def integrand(self) -> Node:
        """A sum if a differential closes it, and else one term, which may hold the differential."""
        first = self.signed(self.term)
        rest = self.attempt(self.terms_before_differential) if self.kind in ("+", "-") else None
        return joined(Sum, [first, *(rest.args if isinstance(rest, Sum) else [rest])]) if rest else first

    def terms_before_differential(self) -> Node:
        terms = self.sum()
        if not self.at_differential():
            raise self.fail("a differential")
        return terms

    def differentials(self, most: int) -> list[Node]:
        variables: list[Node] = []
        while len(variables) < most and self.at_differential():
            self.at += self.differential_length()
            variables.append(self.scripted(self.atom()))
        return variables


def _nested(parts: list[Node], signs: list[str], separators: tuple[str, ...]) -> Node:
    """Lists inside lists, with the first of `separators` outermost."""
    if not signs:
        return parts[0]
    cuts = [0, *(at + 1 for at, sign in enumerate(signs) if sign == separators[0]), len(parts)]
    pieces = [
        _nested(parts[a:b], signs[a : b - 1], separators[1:]) for a, b in zip(cuts, cuts[1:], strict=False)
    ]
    return gathered(Listing, pieces, separators[0])


def _may_be_called(node: Node) -> bool:
    base = stem(node)
    if is_a(base, Number, "1"):
        return node is base
    return isinstance(base, Name | Word) and base.text != "partial" and not is_a(node, Postfix, "!", "!!")
