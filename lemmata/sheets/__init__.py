"""A user's own problem sheet, solved and written up like the catalogue."""

from __future__ import annotations

from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from derivations.workers import DEFAULT_MEGABYTES, Limits, in_parallel, run
from lemmata.sheets.sheet import Problem, SheetError, read_sheet

if TYPE_CHECKING:
    from derivations.typeset import Detail
    from reports.entry import Entry
    from reports.report import Progress, Report

__all__ = ["SheetError", "report_sheet"]

SECONDS_A_PROBLEM = 30.0


def report_sheet(
    path: str | PathLike[str],
    out: str | PathLike[str],
    *,
    questions_only: bool = False,
    detail: Detail = "normal",
    pdf: bool = True,
    timeout: float = SECONDS_A_PROBLEM,
    progress: Progress | None = None,
) -> Report:
    """Solve a sheet and write it into the folder `out`. Raises `SheetError` or `reports.ReportError`."""
    from dataclasses import replace

    from derivations.typeset import checked_detail
    from lemmata.documents.formats.text import DocumentError
    from lemmata.project import Project
    from lemmata.sheets.solutions import posed
    from reports.report import write_sheet

    sheet, limits, detail = read_sheet(path), Limits(timeout, DEFAULT_MEGABYTES), checked_detail(detail)

    try:
        project = Project(Path(path).parent)
    except DocumentError as error:
        raise SheetError(error) from None

    def entry(problem: Problem) -> Entry:
        formula, given = project.question(problem.formula, problem.given)
        problem = replace(problem, formula=formula, given=given)
        task = "lemmata.sheets.solutions:entries"
        outcome = run(task, problem, questions_only, detail, timeout, limits=limits)
        found = outcome.value or posed(problem)
        return replace(found, remark=outcome.problem) if outcome.limit else found

    entries = []
    with closing(in_parallel(entry, sheet.problems)) as ready:
        for each in ready:
            entries.append(each)
            if progress:
                progress(len(entries), len(sheet.problems), each.id)
    report = write_sheet(sheet.title, sheet.text, entries, out, questions_only, pdf)
    remarks = (
        f"{path}:{problem.line_of(each.faulty_given)}: problem {problem.number}: {each.plain_remark}"
        for problem, each in zip(sheet.problems, entries, strict=True)
        if each.remark
    )
    return replace(report, notes=(*remarks, *report.notes))
