"""Writing a whole report: every check first, and the user's folder last."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from derivations.results.catalogue import Result
from reports.documents import Chapter, html_document, sheet_documents, tex_document
from reports.entry import Entry
from reports.folder import publish
from reports.pdf import HOW_TO_GET_A_PDF, TexError, compile_pdf, find_engine
from reports.workers import examine_all

Progress = Callable[[int, int, str], None]
SLIPS = "Common slips"


class ReportError(Exception):
    """The report was not written, and any earlier one is as it was. The message is for the user."""


@dataclass(frozen=True)
class Report:
    entries: tuple[Entry, ...]
    files: tuple[Path, ...]
    notes: tuple[str, ...]  # what the user should be told


def write_report(
    results: Iterable[Result], out: str | PathLike[str], progress: Progress | None = None, pdf: bool = True
) -> Report:
    """Check the results and write them into the folder `out`, or raise `ReportError`.

    `progress(done, total, label)` is called as each result is finished, and once more for the PDF.
    """
    topics = _by_topic(results)
    total = sum(map(len, topics.values())) + bool(pdf and find_engine())
    tell = progress or (lambda done, total, label: None)

    def write(folder: Path) -> list[Entry]:
        tell(0, total, "deriving")
        chapters = _chapters(topics, lambda done, label: tell(done, total, label))
        entries = [entry for chapter in chapters for entry in chapter.entries]
        _write(folder, entries, tex_document(chapters), html_document(chapters))
        return entries

    return _published(write, Path(out), pdf, lambda left, label: tell(total - left, total, label))


def write_sheet(
    title: str, text: str, entries: list[Entry], out: str | PathLike[str], questions_only: bool, pdf: bool
) -> Report:
    """Write the problems of a sheet, whose checks are done, into the folder `out`."""

    def write(folder: Path) -> list[Entry]:
        _write(folder, entries, *sheet_documents(title, text, entries, questions_only))
        return entries

    return _published(write, Path(out), pdf, lambda left, label: None)


def _published(
    write: Callable[[Path], list[Entry]], folder: Path, pdf: bool, tell: Callable[[int, str], None]
) -> Report:
    engine = find_engine() if pdf else None
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".lemmata-", dir=folder) as name:
            entries = write(Path(name))
            if engine:
                tell(1, "typesetting")
                compile_pdf(engine, Path(name))
                tell(0, "report.pdf")
            files, notes = publish(Path(name), folder)
    except OSError as error:
        raise ReportError(f"cannot write the report in {folder}: {error.strerror or error}") from error
    except TexError as error:
        raise ReportError(str(error)) from error
    if pdf and not engine:
        notes.append(HOW_TO_GET_A_PDF)
    return Report(tuple(entries), tuple(files), tuple(notes))


def _by_topic(results: Iterable[Result]) -> dict[str, list[Result]]:
    topics: dict[str, list[Result]] = {}
    for result in {result.id: result for result in results}.values():
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", result.id):
            raise ReportError(f"the id {result.id!r} may hold only letters, digits, - and _")
        topics.setdefault(SLIPS if result.id.startswith("slip-") else result.topic, []).append(result)
    if not topics:
        raise ReportError("there are no results to report")
    return dict(sorted(topics.items(), key=lambda topic: topic[0] == SLIPS))


def _chapters(topics: dict[str, list[Result]], tell: Callable[[int, str], None]) -> list[Chapter]:
    entries: dict[str, Entry] = {}
    with closing(examine_all(list(topics.values()))) as ready:
        for entry in ready:
            entries[entry.id] = entry
            tell(len(entries), entry.id)
    if problems := [f"  {each}: {problem}" for each in sorted(entries) for problem in entries[each].problems]:
        raise ReportError("\n".join(["the report was not written, because these checks failed:", *problems]))
    return [Chapter(title, [entries[result.id] for result in results]) for title, results in topics.items()]


def _write(folder: Path, entries: Sequence[Entry], tex: str, html: str) -> None:
    records = json.dumps([entry.record() for entry in entries], indent=2, ensure_ascii=False, default=float)
    texts = {"tex": tex, "html": html, "json": records + "\n"}
    for suffix, text in texts.items():
        (folder / f"report.{suffix}").write_text(text, encoding="utf-8")
    for entry in entries:
        if entry.picture:
            (folder / "figures").mkdir(exist_ok=True)
            (folder / "figures" / f"{entry.id}.pdf").write_bytes(entry.picture.pdf)
            (folder / "figures" / f"{entry.id}.svg").write_bytes(entry.picture.svg)
