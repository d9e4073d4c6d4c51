"""The command line. Each command imports what it needs, so that help comes at once."""

from __future__ import annotations

import argparse
import io
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module

from lemmata.terminal import UsageError

_FORMATS = ["text", "latex", "markdown", "json"]
_OPTION = re.compile(r"--[a-z-]*(=.*)?|-[gh]", re.DOTALL)


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status: 0 if nothing is refuted, 1 if something is, 2 for a usage or tool failure."""
    words = list(sys.argv[1:] if argv is None else argv)
    if words[:1] in (["verify"], ["derive"]):  # a formula may begin with a minus sign
        words = [f" {w}" if w.startswith("-") and w != "-" and not _OPTION.fullmatch(w) else w for w in words]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        args = _parser(words[:1] == ["check"]).parse_args(words or ["--help"])
        if args.command in ("verify", "derive"):
            _separate_givens(args)
        if args.command == "check":
            status = import_module("lemmata.documents.command").run(args)
        else:
            status = getattr(import_module("lemmata.commands"), f"run_{args.command}")(args)
        sys.stdout.flush()
        return int(status)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
        return 141
    except (UsageError, OSError, UnicodeError) as error:
        print(f"lemmata: {error}", file=sys.stderr)
    except Exception as error:  # Python's own status for this, 1, would mean "refuted"
        print(f"lemmata: internal error ({type(error).__name__}: {error})", file=sys.stderr)
    return 2


def _separate_givens(args: argparse.Namespace) -> None:
    """One -g takes several values, and so takes the formula too if that comes after it."""
    is_batch = getattr(args, "batch", None) is not None
    if args.formula is None and not is_batch:
        if not args.given or len(args.given[-1]) < 2:
            raise UsageError(f"{args.command} needs a formula; see `lemmata {args.command} --help`")
        args.formula = args.given[-1].pop()
    args.given = [each for group in args.given for each in group]


class _Version(argparse.Action):
    """Looks the version up only when it is asked for, because that is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print("lemmata", import_module("importlib.metadata").version("lemmata"))
        parser.exit()


def _parser(is_check: bool) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "lemmata", description="Derive, check and run the formulas of probability.", epilog=main.__doc__
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    add = parser.add_subparsers(dest="command", required=True, metavar="COMMAND").add_parser
    verify = add("verify", help="prove, support or refute a formula")
    subject = verify.add_mutually_exclusive_group()
    subject.add_argument("formula", nargs="?", metavar="CLAIM", help="a relation in LaTeX")
    subject.add_argument("--batch", metavar="FILE", help='JSON lines with "claim" and "given"; - is stdin')
    verify.add_argument("--format", choices=_FORMATS, help="default: text, and json for a batch")
    derive = add("derive", help="find a closed form, with its steps")
    derive.add_argument("formula", nargs="?", metavar="QUERY", help="an expression in LaTeX")
    derive.add_argument("--format", choices=[*_FORMATS, "python", "report"], default="text")
    derive.add_argument("--out", default="report", metavar="DIR", help="the folder for --format report")
    for each in (verify, derive):
        each.add_argument(
            "-g",
            "--given",
            action="append",
            nargs="+",
            default=[],
            metavar="G",
            help="a law, definition or domain",
        )
        each.add_argument("--timeout", type=float, default=10, metavar="SECONDS", help="default: 10")
        each.add_argument("--memory", type=int, default=2048, metavar="MB", help="default: 2048")
    check = add("check", help="find wrong formulas in documents")
    if is_check:
        import_module("lemmata.documents.command").add_arguments(check)
    add("list", help="list the catalogue").add_argument("--format", choices=["text", "json"], default="text")
    show = add("show", help="print one entry of the catalogue")
    show.add_argument("id", metavar="ID")
    show.add_argument("--format", choices=_FORMATS[:3], default="text")
    report = add("report", help="write entries as LaTeX, PDF and HTML")
    report.add_argument("ids", nargs="*", metavar="ID", help="default: all")
    report.add_argument("--out", default="report", metavar="DIR")
    report.add_argument("--no-pdf", action="store_true")
    return parser
