"""What the nearest settings add to a formula that stands in no document: the user's macros and laws."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from lemmata.documents.formats.project import MacroError, expand, macros_near
from lemmata.documents.formats.settings import settings_for
from lemmata.documents.formats.text import Excerpt

_COMMAND = re.compile(r"\\([A-Za-z]+|.)")


class Project:
    """That of a folder, by default the working one. Raises `DocumentError` if its settings are wrong."""

    def __init__(self, folder: Path = Path()) -> None:
        self.macros = macros_near(folder)
        self.given = settings_for(folder).given

    def expanded(self, text: str) -> Excerpt:
        """Where a macro cannot be written out the text stays as it is, and the reader points at the macro."""
        if not self.macros.keys().isdisjoint(_COMMAND.findall(text)):
            with suppress(MacroError):
                return expand(text, self.macros)
        return Excerpt.of(text)

    def question(self, formula: Any, givens: Sequence[Any]) -> tuple[Any, tuple[Any, ...]]:
        """The formula and its givens with macros written out, and with the laws that they use by name."""
        formula, *stated = (self.expanded(x).text if isinstance(x, str) else x for x in (formula, *givens))
        if self.given:
            from lemmata.binding.declarations import laws_used

            known = [self.expanded(each).text for each in self.given]
            stated += laws_used(known, [each for each in (formula, *stated) if isinstance(each, str)])
        return formula, tuple(stated)
