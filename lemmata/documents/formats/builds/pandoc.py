"""Quarto, bookdown and R Markdown, which hand their headers to Pandoc, and any page's front matter."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lemmata.documents.formats.builds import mathjax
from lemmata.documents.formats.builds.build import Build, Preamble, entries, listed

MARKERS = ("_quarto.yml", "_quarto.yaml", "_bookdown.yml", "_output.yml", "_output.yaml", "_site.yml")
_FILES = (
    "include-in-header",
    "include-before-body",
    "include-after-body",
    "in_header",
    "before_body",
    "after_body",
)
_TEXTS = ("header-includes", "include-before", "include-after")


def add(build: Build, folder: Path, names: frozenset[str], page: Path) -> None:
    for name in (each for each in (*MARKERS, "_metadata.yml") if each in names):
        build.uses("pandoc")
        tree = build.yaml(folder / name)
        more = [each for key, files in entries(tree) if key == "metadata-files" for each in listed(files)]
        for each in [tree, *(build.yaml(folder / file) for file in more if isinstance(file, str))]:
            build.preambles += in_metadata(each, folder)
    if "index.Rmd" in names and page.suffix.lower() == ".rmd" and _is_book(build, folder, names):
        # bookdown joins the chapters into one file, so a definition holds in all that follow it.
        chapters = sorted(each for each in names if each.endswith(".Rmd") and each[0] != "_")
        earlier = [each for each in chapters if each < page.name and each != "index.Rmd"]
        if page != folder / "index.Rmd":
            build.preambles += [folder / each for each in ("index.Rmd", *earlier)]


def _is_book(build: Build, folder: Path, names: frozenset[str]) -> bool:
    return "_bookdown.yml" in names or "bookdown" in build.text(folder / "index.Rmd")[:5_000]


def in_metadata(tree: Any, folder: Path) -> Iterator[Preamble]:
    yield from mathjax.in_data(tree)
    for key, value in entries(tree):
        for each in listed(value) if key in _FILES or key in _TEXTS else ():
            if isinstance(each, str):
                yield each if key in _TEXTS else folder / each
            elif isinstance(each, dict):
                yield folder / str(each["file"]) if "file" in each else str(each.get("text", ""))
