"""The docstrings of Python code, which is split into tokens and never run."""

from __future__ import annotations

import io
import re
import tokenize
from collections.abc import Iterator

from lemmata.documents.formats.pieces import Dialect, Piece
from lemmata.documents.formats.text import DocumentError, Excerpt

_MAY_HOLD_FORMULAS = re.compile(r"math:|\$|\\[\[(]|\\begin|\\[a-z]{3}")
_STRING = re.compile(r"""([rRuU]?)("{3}|'{3}|"|')""")
# An author who writes "\frac" with no r before the string means the command, and not a form feed.
_ESCAPE = re.compile(r"""\\([\\"'])|\\\n|(\\n)(?![a-z])""")
_FENCE = re.compile(r"(?m)^[ \t]*```")


def read_python(code: Excerpt, dialect: Dialect) -> Iterator[Piece]:
    """Docstrings are reStructuredText for Sphinx and Markdown for other tools, so $ is read in them too."""
    if not _MAY_HOLD_FORMULAS.search(code.text) and not dialect.has_math_role:
        return
    for kind, text in _documentation(code):
        if kind == tokenize.COMMENT:
            yield Piece("comment", text[1:])
        elif _MAY_HOLD_FORMULAS.search(text.text) or dialect.has_math_role:
            yield Piece("open", text[:0], "section", -4)
            yield from _docstring(text, dialect)
            yield Piece("close", text[:0], key=-4)


def _documentation(code: Excerpt) -> Iterator[tuple[int, Excerpt]]:
    """The comments, and each string that is a whole statement."""
    lines = [0, *(each.end() for each in re.finditer("\n", code.text)), len(code.text)]
    statement: list[Excerpt | None] = []
    is_header, depth = False, 0
    try:
        for token in tokenize.generate_tokens(io.StringIO(code.text).readline):
            start, end = (
                lines[min(line, len(lines)) - 1] + column for line, column in (token.start, token.end)
            )
            if token.type == tokenize.COMMENT:
                yield token.type, code[start:end]
            elif token.type == tokenize.NEWLINE:
                if len(statement) == 1 and statement[0] and (opener := _STRING.match(statement[0].text)):
                    text = statement[0][opener.end() : -len(opener[2])]
                    yield tokenize.STRING, text if opener[1] in ("r", "R") else text.sub(_ESCAPE, _unescaped)
                statement, is_header = [], False
            elif token.string == ":" and is_header and not depth:  # the body may go on in the same line
                statement, is_header = [], False
            elif token.type not in (tokenize.NL, tokenize.INDENT, tokenize.DEDENT):
                is_header |= token.string in ("def", "class")
                depth += (token.string in ("(", "[", "{")) - (token.string in (")", "]", "}"))
                statement.append(code[start:end] if token.type == tokenize.STRING else None)
    except (tokenize.TokenError, SyntaxError) as error:
        raise DocumentError(f"it is not Python ({error.args[0]})") from None


def _unescaped(found: re.Match[str]) -> str:
    return found[1] or "\n" * bool(found[2])


def _docstring(text: Excerpt, dialect: Dialect) -> Iterator[Piece]:
    from lemmata.documents.formats.markdown import read_markdown
    from lemmata.documents.formats.rst import read_rst

    margin = min(map(len, re.findall(r"\n([ \t]*)(?=\S)", text.text)), default=0)
    text = text.sub(re.compile(rf"(?<=\n)[ \t]{{0,{margin}}}"), "").strip()
    if "math:" not in text.text and (_FENCE.search(text.text) or "$$" in text.text):
        return read_markdown(text.sub(re.compile(r"(?m)^[ \t]*>>> .*(?:\n.+)*"), ""), dialect, "plain")
    return read_rst(text, dialect._replace(has_dollars=True))
