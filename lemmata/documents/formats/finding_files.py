"""From the paths that were asked for to their documents, with each file in one of them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatch
from functools import cache as remembered
from pathlib import Path

from lemmata.documents.cache import Cache
from lemmata.documents.findings import Problem
from lemmata.documents.formats.loading import Document, load, parent_of
from lemmata.documents.formats.readers import SUFFIXES, syntax_of
from lemmata.documents.formats.settings import Settings, settings_for
from lemmata.documents.formats.text import DocumentError

_SKIPPED_FOLDERS = ("node_modules", "__pycache__", "site-packages", "_build", "_site", "_book", "_freeze")
_GENERATED = re.compile(
    rb"""(?i)<meta[^>]{0,99}name=["']?generator|data-content_root|_static/documentation_options"""
)


def documents_at(paths: list[Path], fixed: Settings | None, store: Cache) -> list[Document]:
    """A file that another includes is read there. `fixed` replaces the nearest settings."""
    search = _Search(fixed)
    for path in paths:
        search.add(path)
    found, done = search.files, set[Path]()
    loaded: dict[Path, Document] = {}
    for real, (file, settings) in found.items():
        if real not in done:
            top = parent_of(file, settings, store) if syntax_of(file) == "latex" else file
            loaded[top.resolve()] = document = load(top, settings, store)
            done |= document.checked
    included = {file: top for top, each in loaded.items() for file in each.checked - {top}}
    chosen, done = [], set()
    for top, document in loaded.items():
        if top in included and included[top] not in included:
            continue
        wanted = document.checked - done if top in found else document.checked.intersection(found) - done
        chosen.append(document if wanted == document.checked else document.within(wanted))
        done |= wanted
    return [*chosen, *[Document(Settings(Path()), problems=search.problems)] * bool(search.problems)]


class _Search:
    def __init__(self, fixed: Settings | None) -> None:
        self.settings_in = remembered(lambda folder: fixed or settings_for(folder))
        self.files: dict[Path, tuple[Path, Settings]] = {}  # by their real paths
        self.problems: list[Problem] = []

    def add(self, path: Path) -> None:
        if not os.path.exists(path):
            raise DocumentError(f"{path}: no such file or folder")
        files = list(self.walk(path)) if path.is_dir() else [path]
        if not files and not self.problems:
            message = f"it holds no file of a kind that is read ({' '.join(SUFFIXES)})"
            self.problems.append(Problem(str(path), message, fatal=False))
        for file in files:
            real = Path(os.path.realpath(file))
            settings = self.settings_in(real.parent)
            if not is_excluded(real, settings):
                self.files.setdefault(real, (file, settings))

    def walk(self, top: Path) -> Iterator[Path]:
        for parent, folders, names in os.walk(top, onerror=self.cannot_list):
            settings = self.settings_in(Path(parent).resolve())
            folders[:] = sorted(each for each in folders if not _is_skipped(Path(parent, each), settings))
            for file in (Path(parent, each) for each in sorted(names) if each[0] != "."):
                is_inside = not file.is_symlink() or Path(os.path.realpath(file)).is_relative_to(
                    settings.root
                )
                is_special = os.path.exists(file) and not os.path.isfile(file)
                if (
                    file.suffix.lower() in SUFFIXES
                    and is_inside
                    and not is_special
                    and not _is_generated(file)
                ):
                    yield file

    def cannot_list(self, error: OSError) -> None:
        self.problems.append(Problem(str(error.filename), error.strerror or "it cannot be opened"))


def _is_skipped(folder: Path, settings: Settings) -> bool:
    is_environment = os.path.exists(folder / "pyvenv.cfg") or os.path.exists(folder / "conda-meta")
    is_named = folder.name[0] == "." or folder.name in _SKIPPED_FOLDERS
    return is_named or is_environment or is_excluded(folder.resolve(), settings)


def _is_generated(file: Path) -> bool:
    """Whether a build made this HTML from a source, which is the one to check."""
    if syntax_of(file) != "html":
        return False
    if any(
        os.path.exists(file.with_suffix(each)) for each in (".md", ".Rmd", ".qmd", ".ipynb", ".org", ".tex")
    ):
        return True
    try:
        with file.open("rb") as opened:
            return bool(_GENERATED.search(opened.read(8_000)))
    except OSError:
        return False


def is_excluded(real: Path, settings: Settings) -> bool:
    if not settings.exclude or not real.is_relative_to(settings.root):
        return False
    inner = real.relative_to(settings.root)
    return any(
        fnmatch(each.as_posix(), pattern.rstrip("/"))
        for each in (inner, *inner.parents[:-1])
        for pattern in settings.exclude
    )
