"""A project's settings, from `lemmata.toml` or the `[tool.lemmata]` table of `pyproject.toml`."""

from __future__ import annotations

import os
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lemmata.documents.formats.builds import MARKERS
from lemmata.documents.formats.text import DocumentError, read_text

# The first choice of each is tried first when a project leaves it open.
CONVENTIONS = {
    "normal": ("variance", "sd", "precision"),
    "gamma": ("rate", "scale"),
    "exponential": ("rate", "scale"),
    "geometric": ("trials", "failures"),
    "log": ("e", "2", "10"),
}
_LISTS = ("given", "macro-files", "exclude", "ignore")
_TABLES = ("macros", "conventions")


@dataclass(frozen=True)
class Settings:
    root: Path  # includes may not leave this folder
    given: tuple[str, ...] = ()
    macro_files: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    macros: dict[str, str] = field(default_factory=dict)
    conventions: dict[str, str] = field(default_factory=dict)
    ignore: tuple[str, ...] = ()  # codes of checks


def settings_for(path: Path) -> Settings:
    """The nearest settings at or above a file or folder, looking no higher than its repository."""
    path = path.resolve()
    start = path if path.is_dir() else path.parent
    for folder in (start, *start.parents):
        for file in (folder / "lemmata.toml", folder / "pyproject.toml"):
            if file.is_file() and (table := _table(file)) is not None:
                return _validated(file, table)
        if (folder / ".git").exists():
            return Settings(folder)
    here = Path.cwd().resolve()
    folders = (each for each in (start, *start.parents) if each not in (Path.home(), Path(each.anchor)))
    projects = [
        each for each in folders if each == here or any(os.path.exists(each / name) for name in MARKERS)
    ]
    return Settings(projects[-1] if projects else start)


def settings_from(file: Path) -> Settings:
    return _validated(file.resolve(), _table(file) or {})


def _table(file: Path) -> dict[str, Any] | None:
    try:
        table = tomllib.loads(read_text(file))
    except (tomllib.TOMLDecodeError, DocumentError) as error:
        raise DocumentError(f"{file}: {error}") from None
    nested = table["tool"].get("lemmata") if isinstance(table.get("tool"), dict) else None
    if not isinstance(nested, dict | None):
        raise DocumentError(f"{file}: tool.lemmata must be a table")
    return nested if nested is not None or file.name == "pyproject.toml" else table


def _validated(file: Path, table: dict[str, Any]) -> Settings:
    for key, value in table.items():
        if key not in _LISTS + _TABLES:
            raise DocumentError(f"{file}: unknown setting {key!r}; there are {', '.join(_LISTS + _TABLES)}")
        if key in _LISTS and not (isinstance(value, list) and all(isinstance(each, str) for each in value)):
            raise DocumentError(f"{file}: {key} must be a list of strings")
        if key in _TABLES and not isinstance(value, dict):
            raise DocumentError(f"{file}: {key} must be a table")
    macros, conventions = ({k: str(v) for k, v in table.get(key, {}).items()} for key in _TABLES)
    for name, choice in conventions.items():
        if choice not in CONVENTIONS.get(name, ()):
            known = "; ".join(f"{key} = {' or '.join(choices)}" for key, choices in CONVENTIONS.items())
            raise DocumentError(f"{file}: unknown convention {name} = {choice}; there are {known}")
    given, macro_files, exclude, ignore = (tuple(table.get(key, ())) for key in _LISTS)
    for code in ignore:
        from lemmata.documents.checks import CODES  # `verify` reads settings too, and needs no checks

        if code not in CODES:
            raise DocumentError(f"{file}: {about_unknown_code(code)}")
    return Settings(file.parent, given, macro_files, exclude, macros, conventions, ignore)


def about_unknown_code(code: str) -> str:
    return f"no check has the code {code!r}; findings show their codes, and the manual lists them"
