"""`lemmata report`: entries of the catalogue as LaTeX, PDF and HTML."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from lemmata.cli.show import entry
from lemmata.terminal import UsageError, progress


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="default: all")
    parser.add_argument("--out", default="report", metavar="DIR")
    parser.add_argument("--no-pdf", action="store_true")


def run(args: Namespace) -> int:
    from derivations.results import CATALOGUE

    return write([entry(each) for each in args.ids or CATALOGUE], args.out, not args.no_pdf)


def write(results: list[Any], out: str, pdf: bool = True) -> int:
    from reports import ReportError, write_report

    try:
        with progress("report") as tell:
            report = write_report(results, out, tell, pdf)
    except ReportError as error:
        raise UsageError(error) from None
    print(*(file for file in report.files if file.stem == "report"), *report.notes, sep="\n")
    return 0
