"""From a formula as a page sets it to its chains. One unreadable side does not cost the others."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lemmata.documents.formats.text import Excerpt
from lemmata.reading import MAX_LENGTH, Node, ReadingError, parse
from lemmata.syntax import clauses as c
from lemmata.syntax.holes import parse_with_holes
from lemmata.syntax.tokens import tokenize
from lemmata.syntax.tree import Dots, Hole, Listing, Relation, Sentence, Sign, Word, factors, is_a, walk
from lemmata.syntax.vocabulary import ALIGNMENTS, CONNECTIVES, SIGNS

CHECKED = ("=", ":=", "=:", "~", "propto", "<", "<=", ">", ">=", "!=")
_UNREAD = "unread"
_RELATION = r"(?:=|\\(?:sim|propto|[lg]eq?|neq?|approx|equiv)(?![A-Za-z]))"
_SPACE = r"(?:\s|&|~|\\[,;:! ]|\\q?quad\b|\\nonumber\b|\\notag\b)"
_GROUP = r"\{(?:[^{}]|" * 4 + r"\{[^{}]*\}" + r")*\}" * 4  # with braces up to five deep
_TEXT = rf"\\(?:text\w*|mbox)\s*{_GROUP}"
_ROW_END = r"(?=\\\\|\\end\{|\Z)"
_SIZED = r"(?:\\left|\\right|\\[bB]igg?[lr]?)?"
# What only places a formula on its page. The number after a break is its urgency, and no factor.
LAYOUT = (
    rf"\\(?:label|tag\*?|raisetag|noalign|vspace\*?|(?:short)?intertext)\s*{_GROUP}|\\eqno\b.*"
    r"|\\(?:displaybreak|allowdisplaybreaks|(?:no)?(?:page|line)break)\b(?:\s*\[\d\])?"
    r"|(?<=\\\\)\*|\\math[lrc]lap\b|\\smash\s*\[[tb]\]"
)
_TIDYING = [
    (LAYOUT, " "),
    (r"\\(?:begin|end)\{(?:flalign|dmath|IEEEeqnarray)\*?\}(?:\{[rclCs]+\})?", " "),
    (r"\\mbox\s*\{\s*\\boldmath\s*\$(?:\s*\\(?:displaystyle|bf)\b)*([^$]*)\$\s*\}", r"\\boldsymbol{\1}"),
    # A number typed by hand: \quad (3.1)
    (
        rf"(?:\\q?quad\s*\([\d.\-]+[a-z]?\)"
        rf"|\\text\{{(?:\\hspace\{{\w+\}}|\s)*\([\d.\-]+\)\}})(?=\s*{_ROW_END})",
        " ",
    ),
    # Converters wrap single signs in braces: {\sum}_k, (x{)}^2
    (rf"(?<![_^])\{{\s*({_SIZED}[)\]|]|\\(?:sum|prod|int)(?![A-Za-z]))\s*\}}(?=\s*[_^])", r"\1 "),
    # A row that ends in the sign with which the next one starts
    (rf"(?:=|\+|-|\\cdot|\\times)(?={_SPACE}*\\\\{_SPACE}*(?:=|\+|-|\\cdot\b|\\times\b))(?<![\^_].)", None),
    (r"\\cdot\s*(?=\+)", " "),
    # A wide space before a condition or another equation
    (
        r"(?<=[\w})\]])\s*(?:(?:~|\\[;: ])\s*){2,}"
        r"(?=(?:\w|\\(?!cdot|times)[a-zA-Z]+)[\w\\{} ^]{0,14}(?:[<>=]|\\(?:in|[lg]eq?)\b))",
        r"\\quad ",
    ),
    (r"\?(?=\s*\Z)", " "),
    (r"<<|>>", r"\\gg "),
    # Matrices defined side by side, with nothing between them
    (
        r"(\\end\{\w+\}\s*(?:\\right[\])])?)(?=(?:\\\w+\{|[\w\\ }]){1,25}=\s*"
        r"(?:\\left[\[(])?\\begin)(?!\s*\\right)",
        r"\1\\quad ",
    ),
]
_TIDYING_PATTERNS = [(re.compile(pattern), new) for pattern, new in _TIDYING]
_DANGLING = re.compile(rf"(?<![\^_{{])[+-](?={_SPACE}*\\\\{_SPACE}*(?:=|\\overset))")
_REMARK = re.compile(
    rf"(?:(?<!\\)&|\\q?quad\b){_SPACE}*(?:\(|\\left\(|\\because\b)?\s*({_TEXT})(?:(?!\\\\|\\end\{{).)*", re.S
)
_CAPTION = re.compile(
    rf"(?:^|(?<=\\\\)|(?<=split\}})|(?<=aligned\}})){_SPACE}*"
    rf"(?:(?:\\\w+\{{[^{{}}]*\}}|\\?[A-Za-z]+)(?:_\w"
    rf"|_\{{[^{{}}]*\}})?[\s&]*:(?!=)|\\text\w*\{{[^{{}}]*:\s*\}})"
)
_CALLED_COMMAND = re.compile(r"(?<![\\^_])\\([A-Za-z]{2,})(?=\(|\\left\()")
_LEXEME = re.compile(
    r"\\(?:begin|end)\s*\{[^{}]*\}|\\(?:overset|stackrel)(?![A-Za-z])|\\[A-Za-z]+|\\.|:=|.", re.S
)
_ANNOTATED = re.compile(rf"\s*{_GROUP}\s*(?:\{{\s*{_RELATION}\s*\}}|{_RELATION})")
_SEPARATORS = (*CHECKED, "approx", "in", "implies", "iff")
_HAS_RELATION = re.compile(
    r"[=<>∼≤≥∝≠∈＝≻]|\\(?:sim|propto|[lg]eq?|neq?|equiv|in|perp|succ|triangleq|coloneqq)"
)


@dataclass
class Statement:
    """A chain. A side that could not be read is None, and one left out at the start is empty."""

    formula: int
    sides: list[Node | None]
    signs: Sequence[Node]
    offsets: list[int]  # of each sign in the formula's text
    qualifiers: tuple[Node, ...] = ()
    joiner: str = ""  # the word or sign before it in its formula
    captioned: bool = False  # as a hypothesis is: H_0: ...
    dangling: set[int] = field(default_factory=set)  # sides that end in a sign with nothing after it
    fault: str = ""
    parsed: Excerpt | None = None  # the text that its nodes' places count in, with its origins in the formula
    is_worded: bool = False  # words run into it, which may be a unit, a factor or a condition

    @property
    def relations(self) -> list[str]:
        return [sign.text for sign in self.signs]


def statements_of(number: int, text: str, fault: str = "") -> list[Statement]:
    if not _HAS_RELATION.search(text) and not fault:
        return []
    excerpt = Excerpt.of(text)
    if len(text) > MAX_LENGTH:
        fault = f"it is longer than the limit of {MAX_LENGTH:,} characters"
    if fault:
        return [_unreadable(number, excerpt, fault)]
    excerpt, dangling, captioned = _tidied(excerpt.sub(_CALLED_COMMAND, _unless_known))
    try:
        tree = parse(excerpt.text)
    except ReadingError as error:
        fault = error.reason
        try:
            excerpt, tree = _with_holes(excerpt)
        except ReadingError:
            return [_unreadable(number, excerpt, fault)]
    found = []
    for joiner, statement in c.introduced(tree):
        for word, chain, is_worded in _chains(joiner, c.core(statement)):
            sides = [None if _is_unread(each) else each for each in chain.sides]
            offsets = [excerpt.origin(_sign_start(each)) for each in chain.signs]
            ends = {
                k for k in range(1, len(offsets)) if any(offsets[k - 1] < at < offsets[k] for at in dangling)
            }
            qualifiers = c.qualifiers(statement)
            found.append(
                Statement(
                    number,
                    sides,
                    chain.signs,
                    offsets,
                    qualifiers,
                    word,
                    captioned,
                    ends,
                    fault,
                    excerpt,
                    is_worded,
                )
            )
    return found or [_unreadable(number, excerpt, fault)] * bool(fault)


def _with_holes(excerpt: Excerpt) -> tuple[Excerpt, Node]:
    try:
        return excerpt, parse_with_holes(excerpt.text)
    except ReadingError:
        mended = _mended(excerpt)
        return mended, parse(mended.text)


def _chains(joiner: str, node: Node, is_worded: bool = False) -> Iterator[tuple[str, Relation, bool]]:
    """Each chain of a statement, with what joins it to the one before, and whether words run into it."""
    if isinstance(node, Sentence) or is_a(node, Listing, ":", "|", ";"):
        for part in node.args:
            yield from _chains(joiner, c.core(part), isinstance(node, Sentence))
    elif isinstance(node, Relation):
        signs = c.signs(node)
        # A plain arrow between two equations says that one gives the other.
        at = next((k for k in range(1, len(signs) - 1) if signs[k - 1 : k + 2] == ["=", "to", "="]), None)
        if at is None or node.signs[at].args:
            yield joiner, _without_dots(node), is_worded
        else:
            yield joiner, node.with_args(*node.args[: 2 * at + 1]), is_worded
            yield from _chains("implies", node.with_args(*node.args[2 * at + 2 :]), is_worded)


def lone_expression(number: int, text: str) -> Statement | None:
    """A formula with no relation, as a chain of one side."""
    try:
        excerpt = _tidied(Excerpt.of(text))[0] if len(text) <= MAX_LENGTH else None
        return Statement(number, [parse(excerpt.text)], [], [], parsed=excerpt) if excerpt else None
    except ReadingError:
        return None


def expression_of(text: str) -> Node | None:
    try:
        return parse(_tidied(Excerpt.of(text))[0].text) if len(text) < 300 else None
    except ReadingError:
        return None


def _without_dots(chain: Relation) -> Relation:
    """In a = ... = b the two ends are compared."""
    parts = list(chain.args)
    for at in reversed(range(2, len(parts) - 2, 2)):
        if (
            all(isinstance(each, Dots) for each in factors(parts[at]))
            and parts[at - 1].text == parts[at + 1].text
        ):
            del parts[at - 1 : at + 1]
    return chain.with_args(*parts)


def _sign_start(sign: Node) -> int:
    return sign.start + max(0, sign.written.rfind("=") if sign.written.startswith("\\") else 0)


def _is_unread(side: Node) -> bool:
    return isinstance(side, Hole) or any(
        isinstance(each, Word) and _UNREAD in each.text for each in walk(side)
    )


def _tidied(excerpt: Excerpt) -> tuple[Excerpt, list[int], bool]:
    for pattern, new in _TIDYING_PATTERNS:
        excerpt = excerpt.sub(pattern, _unless_repeated if new is None else new)
    dangling = [excerpt.origin(each.start()) for each in _DANGLING.finditer(excerpt.text)]
    excerpt = excerpt.sub(_DANGLING, " ")
    if not re.search(r"\\begin\{(?:[dr]?cases|array|\w*matrix)", excerpt.text):
        excerpt = excerpt.sub(_REMARK, _unless_remark) if _REMARK.search(excerpt.text) else excerpt
    plain = excerpt.sub(_CAPTION, " ")
    return plain, dangling, plain is not excerpt


def _unless_known(found: re.Match[str]) -> str:
    """A macro that was never defined, if it stands before a bracket, names a function."""
    try:
        is_unknown = tokenize(found[0] + "(", is_lenient=True)[0].kind == "unknown"
    except ReadingError:
        is_unknown = False
    return rf"\operatorname{{{found[1]}}}" if is_unknown else found[0]


def _unless_repeated(found: re.Match[str]) -> str:
    following = re.sub(rf"^{_SPACE}*\\\\{_SPACE}*", "", found.string[found.end() : found.end() + 200])
    return " " if following.startswith(found[0]) else found[0]


def _unless_remark(found: re.Match[str]) -> str:
    """Words at the end of a row explain the step, unless they join two statements or name a quantity."""
    words = re.findall(r"[^\W\d_]+", found[1].partition("{")[2])
    is_joining = "".join(words).lower() in CONNECTIVES or bool(words) and words[0].lower() in CONNECTIVES
    is_name = len(words) == 1 and re.match(r"\s*(?:[(\[_^=&]|\\left)", found.string[found.end(1) :])
    return found[0] if is_joining or is_name else " "


def _separators(text: str) -> Iterator[tuple[int, int, str]]:
    """The relation signs and row ends that stand outside all brackets."""
    braces = brackets = skip = 0
    for found in _LEXEME.finditer(text):
        word, (start, end) = found[0], found.span()
        meaning = SIGNS.get(word, "")
        if start < skip:
            continue
        if word.startswith((r"\begin", r"\end")) and "{" in word:
            is_table = word.partition("{")[2].strip("*}") not in ALIGNMENTS
            braces += is_table * (1 if word[1] == "b" else -1)
            yield from [(start, end, "edge")] * (not is_table and not braces)
        elif meaning in ("{", "}"):
            braces = max(0, braces + (1 if meaning == "{" else -1))
        elif braces:
            continue
        elif meaning in ("(", "[", r"\{", ")", "]", r"\}"):
            brackets = max(0, brackets + (1 if meaning in ("(", "[", r"\{") else -1))
        elif meaning == "row" and re.match(rf"{_SPACE}*(?:{_RELATION}|\\overset)", text[end : end + 100]):
            brackets = 0
        elif brackets:
            continue
        elif meaning == "overset" and (annotated := _ANNOTATED.match(text, end)):
            skip = annotated.end()
            yield start, skip, "="
        elif meaning in (*_SEPARATORS, "row", "gap"):
            yield start, end, meaning


def _mended(excerpt: Excerpt) -> Excerpt:
    """The formula with a placeholder for each part that cannot be parsed."""
    text, parts = excerpt.text, []
    start, breaks = 0, list[tuple[int, int]]()
    for at, end, meaning in [*_separators(text), (len(text), len(text), "edge")]:
        if meaning in ("row", "gap"):
            breaks.append((at, end))
            continue
        cuts = [] if _parses(text[start:at]) else breaks
        for cut, resume in [*cuts, (at, end)]:
            is_fine = _parses(text[start:cut])
            parts += [excerpt[start:cut] if is_fine else excerpt.inserted(start, rf" \mathrm{{{_UNREAD}}} ")]
            parts.append(excerpt[cut:resume])
            start = resume
        breaks = []
    return Excerpt.joined(parts)


def _parses(text: str) -> bool:
    try:
        return not re.sub(rf"{_SPACE}|\\\\|[.,]", "", text) or bool(parse(text))
    except ReadingError:
        return False


def _unreadable(number: int, excerpt: Excerpt, fault: str) -> Statement:
    found = [(at, meaning) for at, _, meaning in _separators(excerpt.text) if meaning in CHECKED]
    if not found and len(excerpt.text) > MAX_LENGTH:
        found = [(0, "=")]
    signs: list[Node] = [Sign(meaning) for _, meaning in found]
    offsets = [excerpt.origin(at) for at, _ in found]
    return Statement(number, [None] * (len(signs) + 1), signs, offsets, fault=fault)
