"""`lemmata server`: the language server, on standard input and output."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--strict", action="store_true", help="also mark what could not be checked")
    parser.add_argument("--stdio", action="store_true", help="changes nothing; some editors always pass it")


def run(args: Namespace) -> int:
    from lemmata.server.protocol import serve

    return serve(args.strict)
