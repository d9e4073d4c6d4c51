"""The macros that formulas use and nothing defines."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from lemmata.documents.findings import Problem
from lemmata.documents.formats.document import Document
from lemmata.documents.formats.tex.standard import is_standard
from lemmata.syntax import vocabulary as v

_READ = {
    *v.LETTERS,
    *v.SIGNS,
    *v.ACCENTS,
    *v.FONTS,
    *v.SPACES,
    *v.LAYOUT,
    *("\\" + each for each in v.COMMAND_WORDS),
}
_COMMAND = re.compile(r"\\(?:([A-Za-z]+)|.)")


def unknown_macros(documents: Iterable[Document]) -> list[Problem]:
    """One warning for each, at its first use. The most used come first."""
    uses: Counter[str] = Counter()
    first: dict[str, tuple[str, int]] = {}
    for each in (each for document in documents for each in document.placed):
        if not each.source or each.formula.silenced or each.formula.fault:
            continue
        for found in _COMMAND.finditer(each.formula.text):
            if found[1] and found[0] not in _READ and not is_standard(found[1]):
                uses[found[1]] += 1
                first.setdefault(
                    found[1], (each.source.path, each.source.place(each.excerpt.origin(found.start()))[0])
                )
    return [
        Problem(first[name][0], _message(name, count), first[name][1], fatal=False)
        for name, count in uses.most_common()
    ]


def _message(name: str, count: int) -> str:
    return (
        f"the macro \\{name} is used {'once' if count == 1 else f'{count} times'} and is not defined;"
        f" in lemmata.toml, write macros.{name} = '...' or name its file in macro-files"
    )
