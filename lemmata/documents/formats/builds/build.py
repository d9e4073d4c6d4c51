"""What a book's build tells its renderer."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from lemmata.documents.formats.pieces import Dialect
from lemmata.documents.formats.tex.macros import Macro
from lemmata.documents.formats.text import DocumentError, read_text

# A file to be read for its macros, a text in TeX or HTML, or the macros themselves
Preamble = Path | str | dict[str, Macro]


@dataclass
class Build:
    """Later preambles outrank earlier ones."""

    root: Path  # no file outside it is read
    preambles: list[Preamble] = field(default_factory=list)
    dialect: Dialect = field(default_factory=Dialect)
    faults: list[tuple[Path, str]] = field(default_factory=list)

    def uses(self, builder: str) -> None:
        self.dialect = self.dialect._replace(builder=builder)

    def text(self, file: Path) -> str:
        """A file of the build, or nothing if it is not there."""
        try:
            return (
                read_text(file) if os.path.isfile(file) and file.resolve().is_relative_to(self.root) else ""
            )
        except DocumentError as error:
            self.faults.append((file, str(error)))
            return ""

    def yaml(self, file: Path) -> Any:
        try:
            return parsed_yaml(self.text(file))
        except DocumentError as error:
            self.faults.append((file, str(error)))
            return None


@lru_cache(64)
def parsed_yaml(text: str) -> Any:
    """Every scalar stays a string and no tag is acted on, so `!!python/name` and `!expr` run nothing."""
    if not text:
        return None
    import yaml

    try:
        return yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise DocumentError(f"it is not YAML ({' '.join(str(error).split())[:200]})") from None


def entries(tree: Any) -> Iterator[tuple[str, Any]]:
    """Each key of a configuration with its value, at any depth. An alias is followed once."""
    waiting, seen = [tree], set()
    while waiting:
        node = waiting.pop()
        if isinstance(node, dict | list) and id(node) not in seen:
            seen.add(id(node))
            yield from ((str(key), value) for key, value in node.items()) if isinstance(node, dict) else ()
            waiting += reversed(node.values() if isinstance(node, dict) else node)


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
