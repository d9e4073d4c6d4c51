"""`lemmata derive`: a closed form, with its steps."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from typing import Any

from lemmata.cli.formulas import EXIT, FORMATS, add_givens_and_limits, limits_of, separate_givens
from lemmata.cli.report import write
from lemmata.terminal import UsageError, columns

MODULES = ("python", "numpy", "jax", "torch", "r")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("formula", nargs="?", metavar="QUERY", help="an expression in LaTeX")
    add("--format", choices=[*FORMATS, *MODULES, "report"], default="text")
    add("--out", default="report", metavar="DIR", help="the folder for --format report")
    add("--detail", choices=["brief", "normal", "full"], default="normal", help="how many steps to show")
    add_givens_and_limits(parser)


def run(args: Namespace) -> int:
    from lemmata.answer import derive
    from lemmata.documents.formats.text import DocumentError

    separate_givens(args)
    limits = limits_of(args)
    try:
        answer = derive(
            args.formula, args.given, timeout=limits.seconds, memory=limits.megabytes, detail=args.detail
        )
    except DocumentError as error:
        raise UsageError(error) from None
    if args.format in (*MODULES, "report"):
        if not (answer and answer.derivation):
            raise UsageError(answer)
        if args.format == "report":
            from derivations.results.catalogue import Part, Result

            part = Part("result", "The steps are:", answer.derivation, detail=args.detail)
            return write([Result("derived", "A derivation", "Derived", "", lambda: iter([part]))], args.out)
        print(_module(answer, args.format), end="")
    else:
        print(
            json.dumps(answer.record(), indent=2)
            if args.format == "json"
            else answer.shown(args.format, columns())
        )
    return 2 if answer.faults and not answer else EXIT.get(answer.status, 0)


def _module(answer: Any, target: str) -> str:
    from numeric import CompileError

    try:
        if target == "python":
            return str(answer.function().source)
        return str(answer.export(target))
    except CompileError as error:
        raise UsageError(error) from None
