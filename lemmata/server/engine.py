"""All that the server uses of the inside of `lemmata.documents`. Places are offsets in a draft's text."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path
from threading import Thread

from derivations.workers import Cancellation, cores
from lemmata.documents import DocumentError, Finding, Problem, check
from lemmata.documents.cache import Cache, Scratch, default_folder
from lemmata.documents.findings import UNCHECKED
from lemmata.documents.formats.finding_files import is_excluded
from lemmata.documents.formats.loading import LATEX, Document, Placed, comment_for, load, parent_of
from lemmata.documents.formats.settings import Settings, settings_for
from lemmata.documents.formats.text import MAX_FILE_BYTES, with_plain_newlines
from lemmata.documents.output.wording import code, details, headline, level, printable, sign_span
from lemmata.documents.running import report_on

__all__ = ["Cancellation", "Change", "Draft", "Engine", "code", "headline", "level"]

_SAMPLE = r"Let $X \sim N(m, s^2)$. Then $$E[X^2] = m^2 - s^2$$ and $$E[2X] = 2m$$"
_MOST_JOBS = 4  # an editor is not all that a laptop is running
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL)
_MARGIN = re.compile(r"[ \t>]*")


@dataclass(frozen=True)
class Change:
    start: int
    end: int
    text: str


def warm_up() -> None:
    """Start two workers, so that one is ready for an edit while the other is still busy with stale work."""
    for _ in range(min(2, cores())):
        Thread(target=lambda: check(text=_SAMPLE, cache=False), daemon=True).start()


def is_marked(finding: Finding, is_strict: bool) -> bool:
    return bool(finding.status == "refuted" or code(finding)) or is_strict and finding.status in UNCHECKED


def explanation(finding: Finding) -> Iterator[str]:
    rows = [
        (finding.status, finding.message),
        ("formula", " ".join(finding.formula.split())),
        *details(finding),
    ]
    rows += [("step", f"{tex}    ({reason})" if reason else tex) for tex, reason in finding.steps]
    return (printable(f"{name}: {text}") for name, text in rows)


class Engine:
    def __init__(self) -> None:
        self.disk, self.scratch = Cache(default_folder()), Scratch(default_folder())
        self.parents: dict[Path, Path] = {}  # finding a chapter's main file takes as long as reading the book

    def read(self, path: Path, text: str, is_typed: bool) -> Draft:
        """What is found in a text that `is_typed` is not worth a place on the disk."""
        store = self.scratch if is_typed else self.disk
        text = with_plain_newlines(text)
        try:
            document = self._loaded(path, text, store)
        except DocumentError as error:
            document = Document(Settings(path.parent), problems=[Problem(str(path), str(error))])
        return Draft(self, path, text, document, store)

    def _loaded(self, path: Path, text: str, store: Cache) -> Document:
        real, settings = path.resolve(), settings_for(path)
        if is_excluded(real, settings):
            return Document(settings)
        if len(text) > MAX_FILE_BYTES:
            raise DocumentError(f"it is larger than the limit of {MAX_FILE_BYTES // 10**6} MB")
        if path.suffix.lower() == ".ipynb":
            raise DocumentError("a notebook is not checked in an editor; run `lemmata check` on it")
        if path.suffix.lower() in LATEX and path.is_file():
            top = self.parents[path] = self.parents.get(path) or parent_of(path, settings, store)
            book = load(top, settings, store, unsaved={real: text})
            if real in book.checked:
                return book.within({real})
        return load(path, settings, store, text).within({real})


@dataclass(frozen=True, eq=False)
class Draft:
    """One version of an open file, read but not yet checked. Its formulas go by number."""

    engine: Engine
    path: Path
    text: str
    document: Document
    store: Cache

    @property
    def problems(self) -> list[Problem]:
        return self.document.problems

    @property
    def numbers(self) -> list[int]:
        """Those of the formulas that stand in this file."""
        return [k for k, each in enumerate(self.document.placed) if each.source and each.is_reported]

    def wordings(self) -> list[Hashable]:
        """Each formula without its surroundings."""
        return [
            (f.text, f.kind, f.silenced, f.ignored, f.fault)
            for f in (each.formula for each in self.document.placed)
        ]

    def check(
        self, tell: Callable[[int, Finding], None], cancellation: Cancellation, only: int | None
    ) -> list[Problem]:
        report = report_on(
            [self.document],
            self.store,
            jobs=max(1, min(_MOST_JOBS, cores() - 1)),
            only=None if only is None else {only},
            on_finding=tell,
            cancellation=cancellation,
        )
        return list(report.problems)

    def extent(self, number: int) -> tuple[int, int]:
        return self._place(number, 0, len(self.document.placed[number].excerpt.text))

    def sign(self, number: int, finding: Finding) -> tuple[int, int]:
        return self._place(number, *sign_span(finding))

    def mark(self, number: int, finding: Finding) -> tuple[int, int]:
        return self._place(number, *finding.span) if finding.span else self.sign(number, finding)

    def _place(self, number: int, start: int, end: int) -> tuple[int, int]:
        """Whatever a macro wrote answers for the macro's name."""
        origins = self.document.placed[number].excerpt.origins[start:end] or [self._origin(number, start)]
        last = _TOKEN.match(self.text, max(origins))
        return min(origins), last.end() if last else len(self.text)

    def _origin(self, number: int, at: int) -> int:
        return self.document.placed[number].excerpt.origin(at)

    def cites(self, finding: Finding, number: int) -> bool:
        source = self.document.placed[number].source
        first, last = (source.place(each)[0] if source else 0 for each in self.extent(number))
        return any(
            each.path == finding.path and first <= (each.line or 0) <= last for each in finding.assumptions
        )

    def repairing(self, number: int, finding: Finding) -> list[Change]:
        """None are offered unless the text then reads as the mended formula, as it may not within a macro."""
        if finding.mended is None:
            return []
        changes = [self._in_text(number, each) for each in _differences(finding.formula, finding.mended)]
        wanted = [_squeezed(each.formula.text) for each in self.document.placed]
        wanted[number] = _squeezed(finding.mended)
        return changes if [_squeezed(each.formula.text) for each in self._after(changes)] == wanted else []

    def _in_text(self, number: int, change: Change) -> Change:
        excerpt = self.document.placed[number].excerpt
        if change.start < change.end:
            return Change(*self._place(number, change.start, change.end), change.text)
        # What is put in clings to the character before it, unless a macro wrote that.
        before = excerpt.origin(max(0, change.start - 1))
        is_typed = change.start > 0 and self.text[before] == excerpt.text[change.start - 1]
        is_last = change.start == len(excerpt.text)
        at = before + 1 if is_typed else self.extent(number)[1] if is_last else excerpt.origin(change.start)
        return Change(at, at, change.text)

    def ignoring(self, number: int, finding: Finding) -> list[Change]:
        """A comment, in the first place where it silences this formula and spoils none."""
        comment = comment_for(self.path, f"lemmata: ignore {code(finding)}".strip())
        before = [_squeezed(each.formula.text) for each in self.document.placed]
        for change in self._places_for(comment, self.document.placed[number]):
            after = [each.formula for each in self._after([change])]
            is_harmless = [_squeezed(each.text) for each in after] == before
            if is_harmless and (after[number].silenced or code(finding) in after[number].ignored):
                return [change]
        return []

    def _places_for(self, comment: str, placed: Placed) -> Iterator[Change]:
        """Above a display that opens its line, at the end of its line, or above its paragraph."""
        text = self.text

        def above(start: int, gap: str = "") -> Change:
            margin = _MARGIN.match(text, start)
            return Change(start, start, f"{margin[0] if margin else ''}{comment}\n{gap}")

        line = text.rfind("\n", 0, placed.start) + 1
        if placed.formula.kind == "display" and _MARGIN.fullmatch(text, line, placed.start):
            yield above(line)
        stop = text.find("\n", max(placed.start, placed.end - 1))
        stop = len(text[: stop if stop >= 0 else None].rstrip(" \t"))  # two spaces at the end break a line
        yield Change(stop, stop, f" {comment}")
        blank = text.rfind("\n\n", 0, placed.start)
        yield above(blank + 2 if blank >= 0 else 0, gap="\n")

    def _after(self, changes: Sequence[Change]) -> list[Placed]:
        text = self.text
        for each in sorted(changes, key=lambda each: each.start, reverse=True):
            text = text[: each.start] + each.text + text[each.end :]
        return self.engine.read(self.path, text, is_typed=True).document.placed


def _differences(old: str, new: str) -> Iterator[Change]:
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    for kind, a, b, c, d in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if kind != "equal":
            yield Change(len("".join(before[:a])), len("".join(before[:b])), "".join(after[c:d]))


def _squeezed(tex: str) -> list[str]:
    return [each for each in _TOKEN.findall(tex) if not each.isspace()]
