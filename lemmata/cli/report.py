"""`lemmata report`: a problem sheet, or entries of the catalogue, as LaTeX, PDF and HTML."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from lemmata.cli.formulas import EXIT
from lemmata.cli.show import entry
from lemmata.terminal import UsageError, clear_progress, progress


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("ids", nargs="*", metavar="ID", help="ids in the catalogue (default: all), or one SHEET.toml")
    add("--out", default="report", metavar="DIR")
    add("--no-pdf", action="store_true")
    add("--questions-only", action="store_true", help="leave out a sheet's solutions")
    add("--detail", choices=["brief", "normal", "full"], help="of a sheet's solutions; default: normal")
    add("--timeout", type=float, metavar="SECONDS", help="for each problem of a sheet; default: 30")


def run(args: Namespace) -> int:
    if any("." in each for each in args.ids):  # no id has a dot
        return _sheet(args)
    if args.questions_only or args.detail or args.timeout is not None:
        raise UsageError("--questions-only, --detail and --timeout are for a problem sheet")
    from derivations.results import CATALOGUE

    return write([entry(each) for each in args.ids or CATALOGUE], args.out, not args.no_pdf)


def _sheet(args: Namespace) -> int:
    from lemmata.sheets import SECONDS_A_PROBLEM, SheetError, report_sheet
    from reports import ReportError

    if len(args.ids) > 1:
        raise UsageError("a report is of one problem sheet, or of entries of the catalogue")
    if not (seconds := SECONDS_A_PROBLEM if args.timeout is None else args.timeout) > 0:
        raise UsageError("the time limit must be a positive number of seconds")
    options = {"questions_only": args.questions_only, "detail": args.detail or "normal", "timeout": seconds}
    try:
        with progress("report") as tell:
            report = report_sheet(args.ids[0], args.out, pdf=not args.no_pdf, progress=tell, **options)
    except (SheetError, ReportError) as error:
        raise UsageError(error) from None
    _announce(report)
    return min((EXIT[each.status] for each in report.entries if each.status in EXIT), default=0)


def write(results: list[Any], out: str, pdf: bool = True) -> int:
    from reports import ReportError, write_report

    try:
        with progress("report") as tell:
            _announce(write_report(results, out, tell, pdf))
    except ReportError as error:
        raise UsageError(error) from None
    return 0


def _announce(report: Any) -> None:
    clear_progress()
    print(*(file for file in report.files if file.stem == "report"), *report.notes, sep="\n")
