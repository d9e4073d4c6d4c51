"""`lemmata show`: one entry of the catalogue."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from lemmata.terminal import UsageError, columns


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID")
    parser.add_argument("--format", choices=["text", "latex", "markdown"], default="text")


def run(args: Namespace) -> int:
    from reports import render

    print(render(entry(args.id), args.format, columns()))
    return 0


def entry(id: str) -> Any:
    from difflib import get_close_matches

    from derivations.results import CATALOGUE

    if id not in CATALOGUE:
        near = get_close_matches(id.lower(), CATALOGUE) + [each for each in CATALOGUE if id.lower() in each]
        hint = f"did you mean {', '.join(list(dict.fromkeys(near))[:5])}?" if near else "see `lemmata list`"
        raise UsageError(f"there is no entry {id!r}; {hint}")
    return CATALOGUE[id]
