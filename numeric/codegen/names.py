"""Python names for variables. A symbol's name is data, and only its letters and digits reach the code."""

from __future__ import annotations

import keyword
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

# What the body of a generated function refers to, besides names that begin with an underscore.
RESERVED = frozenset({"type", "np", "la", "batch_first", "unbatched", "unpacked"})


class CompileError(ValueError):
    """An expression has a part that cannot be turned into numbers."""


def python_name(variable: Any) -> str:
    r"""The keyword under which a compiled function takes this symbol: `\mu_{0}` is mu_0, `lambda` lambda_."""
    text = unicodedata.normalize("NFKC", str(getattr(variable, "name", variable)))
    text = text.replace("*", "_star").replace("'", "_prime")
    text = "".join(character if f"_{character}".isidentifier() else "_" for character in text)
    name = re.sub("_+", "_", text).strip("_")
    if not name.isidentifier():
        name = f"v{name}"
    return f"{name}_" if keyword.iskeyword(name) or name in RESERVED else name


class Namer:
    """Hands out names that differ from one another and from those already taken."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self.taken = set(taken)
        self._counts: dict[str, int] = {}

    def __call__(self, wish: str) -> str:
        name, count = wish, self._counts.get(wish, 1)
        while name in self.taken:
            count += 1
            name = f"{wish}_{count}"
        self.taken.add(name)
        self._counts[wish] = count
        return name
