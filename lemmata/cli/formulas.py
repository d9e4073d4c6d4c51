"""What `verify` and `derive` share: givens, limits, formats and exit statuses."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from lemmata.terminal import UsageError

if TYPE_CHECKING:
    from derivations.workers import Limits

FORMATS = ["text", "latex", "markdown", "json"]
EXIT = {"refuted": 1, "unreadable": 2}


def add_givens_and_limits(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "-g",
        "--given",
        action="append",
        nargs="+",
        default=[],
        metavar="G",
        help="a law, definition or domain",
    )
    add("--timeout", type=float, default=10, metavar="SECONDS", help="default: 10")
    add("--memory", type=int, default=2048, metavar="MB", help="default: 2048")


def separate_givens(args: Namespace, needs_formula: bool = True) -> None:
    """One -g takes several values, and so takes the formula too if that comes after it."""
    if args.formula is None and needs_formula:
        if not args.given or len(args.given[-1]) < 2:
            raise UsageError(f"{args.command} needs a formula; see `lemmata {args.command} --help`")
        args.formula = args.given[-1].pop()
    args.given = [each for group in args.given for each in group]


def limits_of(args: Namespace) -> Limits:
    from derivations.workers import Limits

    try:
        return Limits(args.timeout, args.memory)
    except ValueError as error:
        raise UsageError(error) from None
