"""Reading a problem sheet, which is a TOML file."""

from __future__ import annotations

import re
import tomllib
from dataclasses import dataclass
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any

MOST_PROBLEMS = 500
_SHEET_KEYS = ("title", "text", "problem")
_PROBLEM_KEYS = ("title", "text", "derive", "verify", "given")
_QUOTES = "put LaTeX in single quotes, since TOML reads a backslash in double quotes as an escape"
# What a line that is not TOML may show, and the advice for it.
_CAUSES = {
    r"'[^']*\w'+\(": "put a formula that has a prime between triple quotes, as in '''f'(x)'''",
    r'(^|[=\[,])\s*"[^"]*\\': _QUOTES,
    r"(^|[=\[,])\s*[‘’“”]": "use straight quotes in place of curly ones",
    r"^[^'\"]*\xa0": "the line has a no-break space",
    r"^\s*```": "take away the Markdown fence",
}


class SheetError(Exception):
    """A mistake in the sheet. The message starts with the file and the line."""


@dataclass(frozen=True)
class Problem:
    number: int
    formula: str
    is_claim: bool
    given: tuple[str, ...] = ()
    title: str = ""
    text: str = ""
    line: int = 1  # of the formula
    given_lines: tuple[int, ...] = ()

    def line_of(self, given: int | None) -> int:
        return self.line if given is None or given >= len(self.given_lines) else self.given_lines[given]


@dataclass(frozen=True)
class Sheet:
    title: str
    text: str
    problems: tuple[Problem, ...]


def read_sheet(path: str | PathLike[str]) -> Sheet:
    try:
        source = Path(path).read_text(encoding="utf-8-sig")
        table = tomllib.loads(source)
    except OSError as error:
        raise SheetError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise SheetError(f"{path}:{line}: a sheet must be saved as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(path, source, error) from None
    rows = source.split("\n")
    starts = [at for at, row in enumerate(rows) if re.match(r"\s*\[\[\s*problem\s*\]\]", row)]
    top = _Section(str(path), table, rows, 0)
    top.allow(_SHEET_KEYS)
    tables = table.get("problem")
    if not tables or not isinstance(tables, list) or not all(isinstance(each, dict) for each in tables):
        raise top.error("problem", "a sheet needs problems, each under a line [[problem]]")
    if len(tables) > MOST_PROBLEMS:
        raise top.error("problem", f"a sheet may hold {MOST_PROBLEMS} problems at most")
    starts += [len(rows)] * (len(tables) + 1 - len(starts))
    sections = (
        _Section(str(path), each, rows[start:end], min(start, len(rows) - 1))
        for each, start, end in zip(tables, starts, starts[1:], strict=False)
    )
    problems = tuple(section.problem(number) for number, section in enumerate(sections, 1))
    return Sheet(top.prose("title") or Path(path).stem, top.prose("text"), problems)


def _syntax_error(path: Any, source: str, error: tomllib.TOMLDecodeError) -> SheetError:
    """Before Python 3.14, the error gives its line only in its message."""
    rows, found = source.split("\n"), re.search(r" \(at line (\d+), column \d+\)$", str(error))
    line = int(found[1]) if found else len(source.rstrip().split("\n"))
    message = str(error)[: found.start()] if found else str(error)
    hint = next((f"; {advice}" for sign, advice in _CAUSES.items() if re.search(sign, rows[line - 1])), "")
    return SheetError(f"{path}:{line}: {message}{hint}")


@dataclass(frozen=True)
class _Section:
    """One table, with the rows of the file that hold it. TOML parsers keep no positions."""

    path: str
    table: dict[str, Any]
    rows: list[str]
    offset: int

    def line(self, key: str, value: str = "") -> int:
        opening = re.compile(rf"\s*\[*\s*[\"']?{re.escape(key)}[\"']?\s*[=\]]")
        first = next((at for at, row in enumerate(self.rows) if opening.match(row)), 0)
        holding = (at for at in range(first, len(self.rows)) if value in self.rows[at])
        return self.offset + next(holding, first) + 1

    def error(self, key: str, message: str) -> SheetError:
        return SheetError(f"{self.path}:{self.line(key)}: {message}")

    def allow(self, keys: tuple[str, ...]) -> None:
        for key in (each for each in self.table if each not in keys):
            near = get_close_matches(key.lower(), keys, 1)
            hint = f"did you mean {near[0]}?" if near else f"the keys here are {', '.join(keys)}"
            raise self.error(key, f"unknown key {key!r}; {hint}")

    def string(self, key: str, value: Any, is_math: bool) -> str:
        if not isinstance(value, str):
            raise self.error(key, f"{key} must be text in quotes")
        # In double quotes, \theta is a tab and "heta", and \nu a line break and "u".
        source = "\n".join(self.rows)
        is_verbatim = value in source or value.replace("\\", "\\\\") in source
        formulas = [value] if is_math else value.split("$")[1::2]
        if not is_verbatim and any(re.search(r"[\b\t\n\f\r][a-z]", each) for each in formulas):
            raise self.error(key, _QUOTES)
        return value.strip()

    def prose(self, key: str) -> str:
        return self.string(key, self.table.get(key, ""), is_math=False)

    def problem(self, number: int) -> Problem:
        self.allow(_PROBLEM_KEYS)
        asked = [key for key in ("derive", "verify") if key in self.table]
        if len(asked) != 1:
            raise self.error("verify", f"problem {number} needs either derive or verify, and not both")
        (key,), listed = asked, self.table.get("given", [])
        listed = listed if isinstance(listed, list) else [listed]
        given = tuple(self.string("given", each, is_math=True) for each in listed)
        formula = self.string(key, self.table[key], is_math=True)
        lines = tuple(self.line("given", each) for each in given)
        title, text = self.prose("title"), self.prose("text")
        return Problem(number, formula, key == "verify", given, title, text, self.line(key), lines)
