"""A project's macros, for a formula that stands in no document. This is quick to import."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from lemmata.documents.cache import Cache
from lemmata.documents.formats.loading import _Loader
from lemmata.documents.formats.settings import settings_for
from lemmata.documents.formats.tex import macros as tex
from lemmata.documents.formats.tex.macros import Macro, MacroError
from lemmata.documents.formats.text import Excerpt

__all__ = ["Macro", "MacroError", "expand", "macros_near"]


def macros_near(path: str | os.PathLike[str] = ".") -> dict[str, Macro]:
    """The `macros` and `macro-files` of the nearest settings. Raises `DocumentError` if those are wrong."""
    settings = settings_for(Path(path))
    loader = _Loader(settings, Cache(None), settings.root)
    loader.macros = {}
    for name in settings.macro_files:
        loader.include(settings.root / name, str(settings.root), None, macros_only=True)
    return loader.macros | {k.lstrip("\\"): tex.with_parameters(v) for k, v in settings.macros.items()}


def expand(formula: str, macros: Mapping[str, Macro]) -> Excerpt:
    """The formula with these macros and those of common packages written out. Raises `MacroError`."""
    return tex.expanded(Excerpt.of(formula), {**tex.STANDARD, **macros})
