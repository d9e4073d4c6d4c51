"""From a file to its formulas and prose, following its includes and obeying its comments."""

from __future__ import annotations

import json
import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from lemmata.documents.cache import Cache
from lemmata.documents.findings import Problem
from lemmata.documents.formats.formula import Formula
from lemmata.documents.formats.settings import Settings
from lemmata.documents.formats.spans import DISPLAYS, Span
from lemmata.documents.formats.tex import macros
from lemmata.documents.formats.tex.macros import Macro, MacroError
from lemmata.documents.formats.text import DocumentError, Excerpt, Source, read_text, with_plain_newlines

LATEX = (".tex", ".ltx", ".latex", ".rnw")
MARKDOWN = (".md", ".markdown", ".rmd", ".qmd", ".myst", ".mdx")
SUFFIXES = (*LATEX, *MARKDOWN, ".txt", ".ipynb")
MAX_INCLUDE_DEPTH = 30

_DIRECTIVE = re.compile(r"\s*%*\s*lemmata\s*[:：]\s*(\S+)\s*(.*)", re.DOTALL)
_STRUCTURAL = re.compile(rf"\\(?:begin|end)\{{(?:{'|'.join(DISPLAYS)})|(?<!\\)\\[\[\]]|\\(?:sub)*section\b")
_TEX_COMMENT = re.compile(r"(?<!\\)%.*")
_QUOTE_MARKS = re.compile(r"(?m)^[ \t]*(?:>[ \t]?)+")
_PROSE_KEPT = 600  # characters at each end of a long stretch of prose


@dataclass(frozen=True)
class Placed:
    """A formula and where it stands. One from the settings has no source."""

    formula: Formula
    source: Source | None
    excerpt: Excerpt
    is_reported: bool = True


@dataclass
class Document:
    """A file with all that it includes."""

    settings: Settings
    placed: list[Placed] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    files: set[Path] = field(default_factory=set)
    checked: set[Path] = field(default_factory=set)  # the files that are not there for their macros alone

    def within(self, files: set[Path]) -> Document:
        """The same, with only what stands in these files to be checked."""
        paths = {each.source.path for each in self.placed if each.source} | {
            each.path for each in self.problems
        }
        kept = {each for each in paths if Path(each).resolve() in files}
        placed = [
            each
            if not each.source or each.source.path in kept
            else replace(each, formula=replace(each.formula, silenced=True), is_reported=False)
            for each in self.placed
        ]
        problems = [each for each in self.problems if each.path in kept]
        return replace(self, placed=placed, problems=problems, checked=self.checked & files)


def load(path: Path, settings: Settings, cache: Cache, text: str | None = None) -> Document:
    """The document at `path`. If its `text` is passed, the path only names it."""
    loader = _Loader(settings, cache, path.parent)
    for name in settings.macro_files:
        loader.include(settings.root / name, str(settings.root), None, macros_only=True)
    loader.macros |= {
        name.lstrip("\\"): macros.with_parameters(body) for name, body in settings.macros.items()
    }
    for given in settings.given:
        loader.add(None, Excerpt.of(given), "given")
    loader.file(path, text)
    if placed := loader.document.placed:
        placed[-1] = replace(
            placed[-1], formula=replace(placed[-1].formula, closing=_shortened(loader.prose))
        )
    return loader.document


def parent_of(chapter: Path, settings: Settings, cache: Cache) -> Path:
    """The main file, in its folder or above, that includes a LaTeX file. Else the file itself."""
    real = chapter.resolve()
    if _is_main(chapter):
        return chapter
    for folder in (each for each in real.parents if each.is_relative_to(settings.root)):
        for file in sorted(folder.glob("*.tex")):
            if file.resolve().is_relative_to(settings.root) and _is_main(file):
                spelled = Path(os.path.normpath(chapter.parent / os.path.relpath(file, real.parent)))
                if real in load(spelled, settings, cache).checked:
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
    def __init__(self, settings: Settings, cache: Cache, folder: Path) -> None:
        self.document, self.cache, self.folder = Document(settings), cache, folder
        self.macros: dict[str, Macro] = dict(macros.STANDARD)
        self.prose: list[str] = []
        self.depth = 0
        self.is_off = self.skips_next = False

    def file(self, path: Path, text: str | None = None, macros_only: bool = False) -> None:
        self.document.files.add(path.resolve())
        self.document.checked |= set() if macros_only else {path.resolve()}
        suffix, start, was_off = path.suffix.lower(), len(self.document.placed), self.is_off
        try:
            text = read_text(path) if text is None else with_plain_newlines(text)
            if macros_only:
                self.macros |= macros.scripted_definitions(text)
                self.macros |= {name: m for _, _, name, m in macros.definitions(_TEX_COMMENT.sub("", text))}
            elif suffix == ".ipynb":
                for number, cell in _markdown_cells(text):
                    self.source(Source(str(path), cell, number), "markdown")
            else:
                is_latex = suffix in LATEX or suffix not in MARKDOWN and r"\begin{document}" in text
                self.source(
                    Source(str(path), text),
                    "latex" if is_latex else "markdown" if suffix in MARKDOWN else "plain",
                )
        except (DocumentError, MacroError) as error:
            self.document.problems.append(Problem(str(path), str(error)))
            del self.document.placed[start:]
        self.is_off = was_off

    def source(self, source: Source, syntax: str) -> None:
        whole = Excerpt.of(source.text)
        found = list(macros.definitions(_blanked(source.text, self.spans(source.text, syntax), syntax)))
        if syntax != "latex":
            self.macros |= _configured(source.text)
            # A page's definitions may stand anywhere in it, and are often hidden at its end.
            self.macros |= {name: macro for _, _, name, macro in reversed(found)}
        whole = _without(whole, found)
        pending = [(start, name, macro) for start, _, name, macro in reversed(found)]
        known = self.macros | {name: macro for _, name, macro in pending}
        structural = {name: macro for name, macro in known.items() if _STRUCTURAL.search(macro.body)}
        if structural:
            whole = macros.expanded(whole, structural, 1 + len(source.text) // 10_000)
        done = 0
        for span in self.spans(whole.text, syntax):
            while pending and pending[-1][0] <= whole.origin(span.last):
                _, name, self.macros[name] = pending.pop()
            self.prose.append(whole.text[done : span.start])
            self.span(source, whole, span, syntax)
            done = span.end
        self.macros |= {name: macro for _, name, macro in reversed(pending)}
        self.prose += [whole.text[done:], "\n\n"]

    def spans(self, text: str, syntax: str) -> list[Span]:
        key = self.cache.key("spans", syntax, text)
        if (known := self.cache.get(key)) is None:
            known = _scanned(text, syntax)
            self.cache.put(key, known)
        return [Span(*each) for each in known]

    def span(self, source: Source, whole: Excerpt, span: Span, syntax: str) -> None:
        content = whole[span.first : span.last]
        line, column = source.place(whole.origin(span.start))
        if span.kind in ("inline", "display"):
            before = _line_start(source, line, column)
            if syntax == "latex":
                for comment in _TEX_COMMENT.finditer(content.text):
                    self.comment(source, content[comment.start() + 1 : comment.end()], inside=True)
                content = content.sub(_TEX_COMMENT, " ")
            elif before.startswith(">"):
                content = content.sub(_QUOTE_MARKS, " ")
            self.add(source, content, span.kind)
        elif span.kind == "comment":
            self.comment(source, content)
        elif span.kind in ("include", "package"):
            self.included(source, line, content.text, span.kind == "package")
        else:
            self.prose.append(
                {"heading": "\f", "theorem": "\n\nTheorem: ", "proof": "\n\nProof: "}.get(span.kind, " ")
            )

    def add(self, source: Source | None, excerpt: Excerpt, kind: str) -> None:
        if not excerpt.text.strip():
            return
        fault = ""
        try:
            excerpt = macros.expanded(excerpt, self.macros)
        except MacroError as error:
            fault = str(error)
        if kind == "given":
            formula = Formula(excerpt.text, kind, fault=fault)
        else:
            formula = Formula(
                excerpt.text, kind, _shortened(self.prose), self.is_off or self.skips_next, fault
            )
            self.prose = []
            self.skips_next &= kind == "inline" and not re.search(
                r"[=<>]|\\(?:sim|propto|[lg]eq?)\b", excerpt.text
            )
        self.document.placed.append(Placed(formula, source, excerpt))

    def comment(self, source: Source, content: Excerpt, inside: bool = False) -> None:
        found = _DIRECTIVE.match(content.text)
        if not found:
            return
        line, _ = source.place(content.origin(0))
        if found[1] == "given":
            self.add(source, content[found.start(2) :], "given")
        elif found[1] in ("off", "on"):
            self.is_off = found[1] == "off"
        elif found[1] == "ignore":
            self.skips_next = inside or not self.silence_line(source, line)
        else:
            message = f"unknown comment {found[1]!r}; there are given, ignore, off and on"
            self.document.problems.append(Problem(source.path, message, line, fatal=False))

    def silence_line(self, source: Source, line: int) -> bool:
        """Silence the formulas that end on this line, if there are any."""
        placed, at = self.document.placed, len(self.document.placed)
        while (
            at
            and placed[at - 1].source is source
            and source.place(placed[at - 1].excerpt.origins[-1])[0] == line
        ):
            at -= 1
            placed[at] = replace(placed[at], formula=replace(placed[at].formula, silenced=True))
        return at < len(placed)

    def included(self, source: Source, line: int, names: str, is_package: bool) -> None:
        for name in map(str.strip, names.split(",") if is_package else [names]):
            spellings = [name + ".sty"] if is_package else [name.removesuffix(".tex") + ".tex", name]
            paths = [
                folder / each for folder in (self.folder, Path(source.path).parent) for each in spellings
            ]
            path = next(filter(os.path.isfile, paths), None)
            if path or not is_package:
                self.include(path or paths[0], source.path, line, macros_only=is_package)

    def include(self, path: Path, parent: str, line: int | None, macros_only: bool) -> None:
        real, fault = Path(os.path.realpath(path)) if "\0" not in str(path) else path, ""
        if not real.is_relative_to(self.document.settings.root):
            fault = "lies outside the project"
        elif not os.path.isfile(real):
            fault = "was not found"
        elif self.depth == MAX_INCLUDE_DEPTH:
            fault = f"is included more than {MAX_INCLUDE_DEPTH} deep"
        if fault:
            self.document.problems.append(
                Problem(parent, f"{path} {fault}, and was not read", line, fatal=False)
            )
        elif real not in self.document.files:
            self.depth += 1
            self.file(Path(os.path.normpath(path)), macros_only=macros_only or path.suffix not in LATEX)
            self.depth -= 1


def _scanned(text: str, syntax: str) -> list[Span]:
    """The parsers are imported only if the cache has no answer."""
    if syntax == "latex":
        from lemmata.documents.formats.latex import scan_latex

        return scan_latex(text)
    from lemmata.documents.formats.markdown import scan_markdown

    return scan_markdown(text, plain=syntax == "plain")


def _line_start(source: Source, line: int, column: int) -> str:
    start = source.line_starts[line - 1]
    return source.text[start : start + min(column, 20)].lstrip()


def _blanked(text: str, spans: list[Span], syntax: str) -> str:
    """The text without its code and comments. Front matter may hold a preamble, and stays."""
    parts, done = [], 0
    for span in spans:
        is_front_matter = syntax != "latex" and span.start == 0 and text.lstrip().startswith("---")
        if span.kind in ("code", "comment") and not is_front_matter:
            parts += [text[done : span.start], " " * (span.end - span.start)]
            done = span.end
    return "".join([*parts, text[done:]])


def _without(whole: Excerpt, found: list[tuple[int, int, str, Macro]]) -> Excerpt:
    parts, done = [], 0
    for start, end, _, _ in found:
        parts += [whole[done:start], whole.inserted(start, "{}")]
        done = end
    return Excerpt.joined([*parts, whole[done:]]) if parts else whole


def _configured(text: str) -> dict[str, Macro]:
    """Macros that a page sets for MathJax, in its front matter or in a script."""
    front = text[:20_000].partition("\n---")[0] if text.startswith("---") else ""
    scripts = [each.partition("</script>")[0] for each in text.split("<script")[1:]]
    return {
        name: macro for each in (front, *scripts) for name, macro in macros.scripted_definitions(each).items()
    }


def _shortened(parts: list[str]) -> str:
    prose = "".join(parts)
    if len(prose) <= 2 * _PROSE_KEPT:
        return prose
    middle = "\f" if "\f" in prose[_PROSE_KEPT:-_PROSE_KEPT] else "\n\n"
    return prose[:_PROSE_KEPT] + middle + prose[-_PROSE_KEPT:]


def _markdown_cells(text: str) -> list[tuple[int, str]]:
    try:
        cells = enumerate(json.loads(text)["cells"], 1)
        found = [(k, "".join(cell["source"])) for k, cell in cells if cell["cell_type"] == "markdown"]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise DocumentError(f"it is not a Jupyter notebook of version 4 ({error})") from None
    return [(number, with_plain_newlines(cell)) for number, cell in found]
