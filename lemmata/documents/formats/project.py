"""A project's macros, for a formula that stands in no document. This is quick to import."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from lemmata.documents.formats.settings import settings_for
from lemmata.documents.formats.tex.formulas import written_out
from lemmata.documents.formats.tex.macros import Macro, MacroError
from lemmata.documents.formats.tex.packages import new_macros
from lemmata.documents.formats.text import DocumentError, Excerpt

__all__ = ["Macro", "MacroError", "expand", "macros_near"]


def macros_near(path: str | os.PathLike[str] = ".") -> dict[str, Macro]:
    """The `macros` and `macro-files` of the nearest settings. Raises `DocumentError` if those are wrong."""
    settings = settings_for(Path(path))
    if not settings.macros and not settings.macro_files:
        return {}
    from lemmata.documents.formats.loading import project_macros  # most callers never need the readers

    return project_macros(settings).defined


def expand(formula: str, macros: Mapping[str, Macro]) -> Excerpt:
    """The formula with these macros and those of common packages written out. Raises `MacroError`."""
    table = new_macros()
    table.defined |= macros
    try:
        written = written_out(Excerpt.of(formula), table)
    except DocumentError as error:
        raise MacroError(str(error)) from None
    if written.fault:
        raise MacroError(written.fault)
    return written.excerpt
