"""Macros, and the table that holds them, with TeX's groups."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

from lemmata.documents.formats.text import DocumentError

NO_VALUE = "-NoValue-"  # what xparse passes for an optional argument that was left out
_WORK_AT_START, _WORK_A_CHARACTER = 2_000_000, 100


class MacroError(Exception):
    """A formula's macros cannot be written out."""


class Parameter(NamedTuple):
    """How a macro takes one argument.

    "required" is a token or a group, "enclosed" is optional and stands between `opener` and `closer`,
    "flag" is whether `opener` comes next, and "until" runs to `closer`. A "literal" is no argument:
    its `opener` is passed over.
    """

    kind: Literal["required", "enclosed", "flag", "until", "literal"] = "required"
    opener: str = ""
    closer: str = ""
    default: str = NO_VALUE


class Macro(NamedTuple):
    """An alias, which `\\let` makes, stands for the built-in command named by its body."""

    body: str
    parameters: tuple[Parameter, ...] = ()
    is_alias: bool = False


def optional(default: str) -> Parameter:
    return Parameter("enclosed", "[", "]", default)


def with_parameters(body: str) -> Macro:
    """A macro that takes as many arguments as its body uses."""
    return Macro(body, (Parameter(),) * max(map(int, re.findall(r"(?<![\\#])#(\d)", body)), default=0))


class Macros:
    """What each name means now. An environment's two halves are named `begin{name}` and `end{name}`."""

    def __init__(self, fallback: Mapping[str, Macro], defined: Mapping[str, Macro] | None = None) -> None:
        self.defined = dict(defined or {})
        self.fallback = dict(fallback)  # for names that nothing has defined
        self.first: dict[str, Macro] = {}  # the first meaning that each name was given
        self._groups: list[dict[str, Macro | None]] = []  # what each open group must put back
        self._work_left = _WORK_AT_START

    def get(self, name: str) -> Macro | None:
        return self.defined.get(name) or self.fallback.get(name)

    def define(self, name: str, macro: Macro, is_global: bool = False) -> None:
        if is_global:
            self.spend(len(self._groups))
            for group in self._groups:
                group.pop(name, None)
        elif self._groups:
            self._groups[-1].setdefault(name, self.defined.get(name))
        self.defined[name] = macro
        self.first.setdefault(name, macro)

    @property
    def depth(self) -> int:
        return len(self._groups)

    def open_group(self) -> None:
        self._groups.append({})

    def close_groups(self, depth: int) -> None:
        """Close groups until `depth` are left."""
        while len(self._groups) > max(0, depth):
            for name, macro in self._groups.pop().items():
                if macro:
                    self.defined[name] = macro
                else:
                    self.defined.pop(name, None)

    def allow_for(self, text: str) -> None:
        self._work_left = max(self._work_left, _WORK_AT_START) + _WORK_A_CHARACTER * len(text)

    def spend(self, characters: int) -> None:
        """TeX can loop, so the work on a document is kept in proportion to its length."""
        self._work_left -= characters
        if self._work_left < 0:
            raise DocumentError("its macros or unclosed braces take more work than the limit allows")
