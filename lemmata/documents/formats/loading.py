"""From a file to its document: gathering its macros, and following its includes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from lemmata.documents.cache import Cache
from lemmata.documents.findings import Problem
from lemmata.documents.formats import notebook
from lemmata.documents.formats.builds import build_for, mathjax, pandoc
from lemmata.documents.formats.builds.build import Preamble, parsed_yaml
from lemmata.documents.formats.document import Assembler, Document, Placed
from lemmata.documents.formats.latex import read_latex
from lemmata.documents.formats.pieces import Dialect, Piece, extent_of
from lemmata.documents.formats.readers import LATEX, SUFFIXES, comment_for, markup_pieces, syntax_of
from lemmata.documents.formats.settings import Settings
from lemmata.documents.formats.stray_formulas import about_strays, strays
from lemmata.documents.formats.tex.definitions import DEFINITION
from lemmata.documents.formats.tex.formulas import written_out
from lemmata.documents.formats.tex.macros import Macros, with_parameters
from lemmata.documents.formats.tex.packages import new_macros
from lemmata.documents.formats.tex.standard import DISPLAYS, is_standard
from lemmata.documents.formats.text import DocumentError, Excerpt, Source, read_text, with_plain_newlines

__all__ = ["LATEX", "SUFFIXES", "Document", "Placed", "comment_for", "load", "parent_of", "project_macros"]

MAX_INCLUDE_DEPTH = 30
_MAY_DEFINE = re.compile(
    rf"{DEFINITION.pattern}|(?i:macros)|physics|\b(?:math|child|in_header)\b *[:=]"
    r"|include(?:::|\}|:|_relative| +\S+ *>)|SETUPFILE|\\input|\\usepackage|\\RequirePackage|\\LoadClass"
)
_OPENS_FORMULA = re.compile(rf"\\begin\{{(?:{'|'.join(DISPLAYS)})|(?<!\\)\\\[|\\ensuremath")
_CALL = re.compile(r"\\(begin\{\w+\}|[A-Za-z]+)")


def load(
    path: Path,
    settings: Settings,
    cache: Cache,
    text: str | None = None,
    unsaved: Mapping[Path, str] | None = None,
) -> Document:
    """The document at `path`. If its `text` is passed, the path only names it.

    `unsaved` has texts, by resolved path, that are read in place of the files.
    """
    loader = _Loader(settings, cache, path.parent, unsaved or {})
    with loader.guarded(path):
        if syntax_of(path) != "latex":
            loader.follow_build(path)
        loader.follow_settings()
        for given in settings.given:
            loader.given(None, Excerpt.of(given))
        loader.file(path, text)
    loader.assembler.finish()
    return loader.document


def project_macros(settings: Settings) -> Macros:
    loader = _Loader(settings, Cache(None), settings.root, {})
    loader.follow_settings()
    if fatal := [each for each in loader.document.problems if each.fatal]:
        raise DocumentError(str(fatal[0]))
    return loader.macros


def parent_of(chapter: Path, settings: Settings, cache: Cache) -> Path:
    """The main file, in its folder or above, that includes a LaTeX file. Else the file itself."""
    real = chapter.resolve()
    if _is_main(chapter):
        return chapter
    for folder in (each for each in real.parents if each.is_relative_to(settings.root)):
        for file in sorted(folder.glob("*.tex")):
            if file.resolve().is_relative_to(settings.root) and _is_main(file):
                spelled = Path(os.path.normpath(chapter.parent / os.path.relpath(file, real.parent)))
                if real in load(spelled, settings, cache).files:
                    return spelled
    return chapter


def _is_main(file: Path) -> bool:
    try:
        return file.is_file() and bool(
            re.search(r"(?m)^[^%\n]*\\documentclass(?!.*subfiles)", read_text(file))
        )
    except DocumentError:
        return False


class _Loader:
    def __init__(self, settings: Settings, cache: Cache, folder: Path, unsaved: Mapping[Path, str]) -> None:
        self.document, self.cache, self.unsaved = Document(settings), cache, unsaved
        self.assembler, self.macros, self.dialect = Assembler(self.document), new_macros(), Dialect()
        self.folders = [folder]  # where an included file is looked for, the first choice last
        self.depth = 0
        self.is_for_macros = False  # whether the file in hand is read for its macros alone

    @contextmanager
    def guarded(self, path: Path) -> Iterator[None]:
        """A file that cannot be read is reported, and costs no other."""
        start = len(self.document.placed)
        try:
            yield
        except DocumentError as error:
            self.document.problems.append(Problem(str(path), str(error)))
            del self.document.placed[start:]

    def warn(self, path: Path | str, message: str, line: int | None = None) -> None:
        self.document.problems.append(Problem(str(path), message, line, fatal=False))

    def follow_build(self, page: Path) -> None:
        build = build_for(page, self.document.settings.root)
        self.dialect = build.dialect
        for file, fault in build.faults:
            self.warn(file, f"its macros were not read: {fault}")
        self.preambles((each for each in build.preambles if each != page.resolve()), page)

    def follow_settings(self) -> None:
        settings = self.document.settings
        for name in settings.macro_files:
            self.document.files.discard((settings.root / name).resolve())  # the settings outrank the build
            self.include(settings.root / name, str(settings.root), None, for_macros=True)
        self.preambles(
            [{k.lstrip("\\"): with_parameters(body) for k, body in settings.macros.items()}], Path()
        )

    def preambles(self, preambles: Iterable[Preamble], page: Path) -> None:
        was_for_macros, self.is_for_macros = self.is_for_macros, True
        try:
            for each in preambles:
                if isinstance(each, dict):
                    for name, macro in each.items():
                        self.macros.define(name, macro, is_global=True)
                elif isinstance(each, str):
                    self.preambles(mathjax.in_script(each) if "<script" in each else (), page)
                    self.latex(Source(str(page), each), Excerpt.of(each))
                elif os.path.isfile(each):  # one that is absent may be made by the build
                    self.include(each, str(page), None, for_macros=True)
        finally:
            self.is_for_macros = was_for_macros

    def file(self, path: Path, text: str | None = None, syntax: str = "") -> None:
        real, assembler = path.resolve(), self.assembler
        self.document.files.add(real)
        self.document.checked |= set() if self.is_for_macros else {real}
        was_off = assembler.off
        with self.guarded(path):
            text = self.unsaved.get(real) if text is None else text
            text = read_text(path) if text is None else with_plain_newlines(text)
            self.macros.allow_for(text)
            if not self.is_for_macros or _MAY_DEFINE.search(text):
                self.text(path, text, syntax or syntax_of(path, text))
        assembler.off = was_off

    def text(self, path: Path, text: str, syntax: str) -> None:
        if self.is_for_macros and path.suffix.lower() in (".yml", ".yaml"):
            self.preambles(pandoc.in_metadata(parsed_yaml(text), path.parent), path)
        elif syntax == "latex" or self.is_for_macros and syntax == "plain":
            self.preambles(mathjax.in_script(text) if self.is_for_macros else (), path)
            self.latex(Source(str(path), text), Excerpt.of(text))
        elif syntax == "notebook":
            self.markup(
                [
                    (Source(str(path), each.text, each.number), each.start, each.syntax)
                    for each in notebook.cells(text)
                ]
            )
        else:
            self.markup([(Source(str(path), text), 0, syntax)])

    def markup(self, parts: list[tuple[Source, int, str]]) -> None:
        """Each part is a file or a cell, with the place where its markup starts, and its syntax."""
        read = []
        for source, start, syntax in parts:
            page = Excerpt.of(source.text)[start:]
            pieces = (
                [Piece("tex", page)]
                if syntax == "latex"
                else markup_pieces(page, syntax, self.dialect, self.cache)
            )
            read.append((source, syntax, pieces))
            for piece in pieces:
                self.configure(source, piece)
        self.look_ahead(piece for _, _, pieces in read for piece in pieces)
        for source, syntax, pieces in read:
            places = []
            for piece in pieces:
                if piece.kind == "tex" or piece.kind == "prose" and self.calls_formula(piece.content.text):
                    self.latex(source, piece.content)
                elif piece.kind in ("inline", "display"):
                    written = written_out(piece.content, self.macros)
                    for comment in written.comments:
                        self.piece(source, Piece("inner comment", comment), syntax)
                    self.piece(source, piece._replace(content=written.excerpt, name=written.fault), syntax)
                else:
                    places += strays(piece)
                    self.piece(source, piece, syntax)
            if places and not self.is_for_macros:
                self.warn(source.path, about_strays(len(places), source.cell), source.place(places[0])[0])
            self.piece(source, Piece("prose", Excerpt.of("\n\n")), syntax)

    def configure(self, source: Source, piece: Piece) -> None:
        path, text = Path(source.path), piece.content.text
        if piece.kind == "script":
            self.preambles(mathjax.in_script(text), path)
        elif piece.kind == "metadata" and _MAY_DEFINE.search(text):
            try:
                self.preambles(pandoc.in_metadata(parsed_yaml(text), path.parent), path)
            except DocumentError as error:
                self.warn(path, f"the macros of its front matter were not read: {error}", 1)

    def look_ahead(self, pieces: Iterable[Piece]) -> None:
        """A page's definitions may stand anywhere in it, and are often hidden at its end."""
        trial = Macros(self.macros.fallback, self.macros.defined)
        for piece in pieces:
            if piece.kind in ("tex", "inline", "display") and DEFINITION.search(piece.content.text):
                trial.allow_for(piece.content.text)
                with suppress(DocumentError):
                    written_out(piece.content, trial)
        self.macros.fallback |= {name: macro for name, macro in trial.first.items() if not is_standard(name)}

    def calls_formula(self, prose: str) -> bool:
        """Whether prose uses a macro of the author's that opens a formula, which Pandoc passes to TeX."""
        called = (self.macros.defined.get(name) for name in _CALL.findall(prose))
        return any(each and _OPENS_FORMULA.search(each.body) for each in called)

    def latex(self, source: Source, text: Excerpt) -> None:
        for piece in read_latex(text, self.macros, has_local_formulas=not self.is_for_macros):
            self.piece(source, piece, "latex")

    def piece(self, source: Source, piece: Piece, syntax: str) -> None:
        if piece.kind in ("include", "macros"):
            self.included(source, piece, syntax)
        elif self.is_for_macros:
            return
        elif piece.kind in ("inline", "display"):
            self.assembler.formula(source, piece)
        elif piece.kind in ("comment", "inner comment"):
            if given := self.assembler.comment(source, piece):
                self.given(source, given)
        elif piece.kind == "warning":
            self.warn(source.path, piece.name, source.place(piece.content.origin(0))[0])
        else:
            self.assembler.structure(piece)

    def given(self, source: Source | None, text: Excerpt) -> None:
        written = written_out(text, self.macros)
        piece = Piece("inline", written.excerpt, written.fault, extent=extent_of(text))
        self.assembler.formula(source, piece, is_given=True)

    def included(self, source: Source, piece: Piece, syntax: str) -> None:
        """TeX looks from the main file's folder, and the other formats from the page's."""
        name, own = piece.content.text, Path(source.path).parent
        above = [Path(os.path.normpath(own / ("../" * k))) for k in range(1, self.levels_above(own) + 1)]
        folders = [*reversed(self.folders), own] if syntax == "latex" else [own, *self.folders[:1], *above]
        spellings = (
            [name.removesuffix(".tex") + ".tex", name]
            if syntax == "latex" and piece.kind == "include"
            else [name]
        )
        # In a book, a path that starts with / starts from the book's top folder.
        paths = [
            folder / piece.name / (each if syntax == "latex" else each.lstrip("/"))
            for folder in folders
            for each in spellings
        ]
        path = next(filter(os.path.isfile, paths), None)
        if path or piece.kind == "include":
            path = path or paths[0]
            is_kin = syntax == "latex" or path.suffix.lower() not in SUFFIXES or path.suffix == ".txt"
            self.folders += [path.parent] * bool(piece.name)
            line = source.place(piece.content.origin(0))[0]
            for_macros = piece.kind == "macros" or path.suffix in (".sty", ".cls")
            self.include(path, source.path, line, for_macros, syntax if is_kin else "")
            del self.folders[len(self.folders) - bool(piece.name) :]

    def levels_above(self, folder: Path) -> int:
        real, root = folder.resolve(), self.document.settings.root
        return len(real.relative_to(root).parts) if real.is_relative_to(root) else 0

    def include(self, path: Path, parent: str, line: int | None, for_macros: bool, syntax: str = "") -> None:
        real, fault = Path(os.path.realpath(path)) if "\0" not in str(path) else path, ""
        if not real.is_relative_to(self.document.settings.root):
            fault = "lies outside the project"
        elif not os.path.isfile(real):
            fault = "was not found"
        elif self.depth == MAX_INCLUDE_DEPTH:
            fault = f"is included more than {MAX_INCLUDE_DEPTH} deep"
        was_for_macros = self.is_for_macros
        if fault and not (was_for_macros and line):
            self.warn(parent, f"{path} {fault}, and was not read", line)
        elif not fault and real not in (
            self.document.files if for_macros or was_for_macros else self.document.checked
        ):
            self.depth, self.is_for_macros = self.depth + 1, for_macros or was_for_macros
            self.file(Path(os.path.normpath(path)), syntax=syntax)
            self.depth, self.is_for_macros = self.depth - 1, was_for_macros
