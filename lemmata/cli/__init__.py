"""The command line. A command is a module here with `add_arguments(parser)` and `run(args) -> status`.

Only the chosen one is imported, and it leaves slow imports to `run`, so that help comes at once.
"""

from __future__ import annotations

import argparse
import io
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module

from lemmata.terminal import UsageError

_COMMANDS = {
    "verify": "prove, support or refute a formula",
    "derive": "find a closed form, with its steps",
    "check": "find wrong formulas in documents",
    "server": "check documents in an editor, as a language server",
    "list": "list the catalogue",
    "show": "print one entry of the catalogue",
    "report": "write entries as LaTeX, PDF and HTML",
}
_OPTION = re.compile(r"--[a-z-]*(=.*)?|-[gh]", re.DOTALL)


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status: 0 if nothing is refuted, 1 if something is, 2 for a usage or tool failure."""
    words = [*(sys.argv[1:] if argv is None else argv)]  # `list` names a command in this module
    if words[:1] in (["verify"], ["derive"]):  # a formula may begin with a minus sign
        words = [f" {w}" if w.startswith("-") and w != "-" and not _OPTION.fullmatch(w) else w for w in words]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows would write a file or a pipe in its code page
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        args = _parser(words[0] if words else None).parse_args(words or ["--help"])
        status = args.run(args)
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


class _Version(argparse.Action):
    """Looks the version up only when it is asked for, because that is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print("lemmata", import_module("importlib.metadata").version("lemmata"))
        parser.exit()


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "lemmata", description="Derive, check and run the formulas of probability.", epilog=main.__doc__
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        options = commands.add_parser(name, help=summary)
        if name == chosen:
            command = import_module(f"{__name__}.{name}")
            command.add_arguments(options)
            options.set_defaults(run=command.run)
    return parser
