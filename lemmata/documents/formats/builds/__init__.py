"""Where a book's own build keeps its macros: a file for each family of tools."""

from __future__ import annotations

import os
from pathlib import Path

from lemmata.documents.formats.builds import pandoc, sites, sphinx
from lemmata.documents.formats.builds.build import Build

MARKERS = (*pandoc.MARKERS, *sphinx.MARKERS, *sites.MARKERS)  # one of these stands in a book's top folder


def build_for(page: Path, root: Path) -> Build:
    """What the builds in a page's folder and above it say. The nearest has the last word."""
    build, page = Build(root), page.resolve()
    folders = [each for each in reversed(page.parents) if each.is_relative_to(root)]
    if page.suffix == ".py":  # docstrings are typeset by a build that lies beside the package
        folders = [*(root / each for each in ("doc", "docs", "doc/source", "docs/source")), *folders]
    for folder in folders:
        try:
            names = frozenset(os.listdir(folder))
        except OSError:
            continue
        for family in (sites, sphinx, pandoc):
            family.add(build, folder, names, page)
    return build
