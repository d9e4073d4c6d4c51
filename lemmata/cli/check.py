"""`lemmata check`: its arguments, and what it prints."""

from __future__ import annotations

import argparse
import glob
import os
import sys
from pathlib import Path

from lemmata.documents.findings import STATUSES, UNCHECKED, Report
from lemmata.documents.formats.loading import SUFFIXES
from lemmata.documents.formats.text import MAX_FILE_BYTES, DocumentError, decoded
from lemmata.documents.output import FORMATS, printable, render
from lemmata.documents.running import check
from lemmata.files import write_whole
from lemmata.terminal import progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="a file, a folder, a wildcard, or - for standard input")
    add("--format", choices=FORMATS, default="full", help="how to write the findings (default: full)")
    add("-o", "--out", type=Path, metavar="FILE", help="write to this file and not to standard output")
    add("--all", action="store_true", help="list every relation, and not only those that are refuted")
    add("--strict", action="store_true", help="also list, and fail on, what could not be checked")
    add("--config", type=Path, metavar="FILE", help="settings to use in place of the nearest ones")
    add(
        "--stdin-name",
        default="<stdin>",
        metavar="NAME",
        help="a file name for standard input, to give its format",
    )
    add("-j", "--jobs", type=_positive, metavar="N", help="processes to use (default: one a core)")
    add("--no-cache", action="store_true", help="neither read nor write the cache")


def run(args: argparse.Namespace) -> int:
    """0 if nothing is refuted, 1 if something is, and 2 if nothing is but a file could not be read."""
    try:
        _guard_output(args.out)
        report = _checked(args)
        shown = STATUSES if args.all else ("refuted", *UNCHECKED) if args.strict else ("refuted",)
        text = render(report, args.format, shown, coloured=not args.out)
        if args.out:
            write_whole(args.out, (text + "\n").encode(errors="replace"))
    except (DocumentError, OSError) as error:
        print(printable(f"lemmata check: {error}"), file=sys.stderr)
        return 2
    for problem in report.problems:
        print(printable(f"{'error' if problem.fatal else 'warning'}: {problem}"), file=sys.stderr)
    if not args.out:
        print(text)
    if args.out or args.format in ("json", "html"):
        print(report.summary(), file=sys.stderr)
    if report.refuted:
        return 1
    if any(each.fatal for each in report.problems):
        return 2
    return int(args.strict and bool(report.unchecked or report.problems))


def _guard_output(out: Path | None) -> None:
    """No document is ever changed. An earlier report, known by its title or its last line, may be."""
    if out and out.suffix.lower() in SUFFIXES and out.is_file():
        data = out.read_bytes()
        if (
            data
            and b"<title>lemmata check</title>" not in data[:600]
            and b" not checked (" not in data[-300:]
        ):
            raise DocumentError(f"{out} is a document, and will not be overwritten")


def _checked(args: argparse.Namespace) -> Report:
    text = decoded(sys.stdin.buffer.read(MAX_FILE_BYTES + 1)) if "-" in args.paths else None
    with progress("checking") as tell:
        return check(
            [path for each in args.paths if each != "-" for path in _expanded(each)],
            text=text,
            name=args.stdin_name,
            config=args.config,
            jobs=args.jobs,
            cache=not args.no_cache,
            progress=tell,
        )


def _expanded(pattern: str) -> list[str]:
    """Windows's shells leave wildcards to the program. A name that exists is never taken for a pattern."""
    if os.path.lexists(pattern):
        return [pattern]
    return sorted(glob.glob(os.path.expanduser(pattern), recursive=True)) or [pattern]


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)
