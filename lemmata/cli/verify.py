"""`lemmata verify`: one claim, or a batch of them."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

from lemmata.cli.formulas import EXIT, FORMATS, add_givens_and_limits, limits_of, separate_givens
from lemmata.terminal import UsageError, clear_progress, columns, paint, progress

if TYPE_CHECKING:
    from derivations.workers import Limits
    from lemmata.project import Project
    from lemmata.verdict import Verdict

_KEYS = ("claim", "given", "id")


def add_arguments(parser: ArgumentParser) -> None:
    subject = parser.add_mutually_exclusive_group()
    subject.add_argument("formula", nargs="?", metavar="CLAIM", help="a relation in LaTeX")
    subject.add_argument("--batch", metavar="FILE", help='JSON lines with "claim" and "given"; - is stdin')
    parser.add_argument("--format", choices=FORMATS, help="default: text, and json for a batch")
    parser.add_argument(
        "--detail", choices=["brief", "normal", "full"], help="look for the proof that reads best"
    )
    add_givens_and_limits(parser)


def run(args: Namespace) -> int:
    from lemmata.verdict import Status

    separate_givens(args, needs_formula=args.batch is None)
    if args.batch is not None:
        return _batch(args)
    claim, givens = _project().question(args.formula, args.given)
    verdict, output = _verified(
        claim, givens, limits_of(args), args.format or "text", explain=args.detail or True
    )
    if args.format in (None, "text"):
        output = output.replace(verdict.status, paint(verdict.status, verdict.status), 1)
    print(json.dumps(output, indent=2) if args.format == "json" else output)
    return 2 if verdict.faults and verdict.status == Status.UNDECIDED else EXIT.get(verdict.status, 0)


def _project() -> Project:
    from lemmata.documents.formats.text import DocumentError
    from lemmata.project import Project

    try:
        return Project()
    except DocumentError as error:
        raise UsageError(error) from None


def _verified(
    claim: str, givens: Sequence[str], limits: Limits, format: str, explain: bool | str
) -> tuple[Verdict, Any]:
    from dataclasses import replace

    from derivations import workers
    from lemmata.verifying import salvaged

    task = "lemmata.printing:printed"
    outcome = workers.run(
        task, claim, tuple(givens), limits.seconds, explain, format, columns(), limits=limits
    )
    if outcome.limit is None:
        return outcome.value
    from lemmata.showing import shown

    verdict = salvaged(replace(outcome, value=outcome.value and outcome.value[0]))
    return verdict, shown(verdict, format, columns())


def _batch(args: Namespace) -> int:
    from derivations.workers import in_parallel

    if args.format not in (None, "json", "text"):
        raise UsageError("a batch is printed as json or text")
    limits, project, statuses = limits_of(args), _project(), set()

    def record(numbered: tuple[int, str]) -> dict[str, Any]:
        number, line = numbered
        try:
            row = json.loads(line)
            claim, given = row["claim"], row.get("given") or []
            givens = [given] if isinstance(given, str) else given
            if not (isinstance(givens, list) and all(isinstance(each, str) for each in [claim, *givens])):
                raise TypeError
        except (ValueError, LookupError, TypeError, RecursionError):
            reason = 'expected one JSON object with a string "claim" and a list of strings "given"'
            return {"line": number, "status": "unreadable", "reason": reason}
        if unknown := [key for key in row if key not in _KEYS]:  # a misspelt "given" would lose the givens
            reason = f"unknown key {json.dumps(unknown[0])}; a line may have {', '.join(_KEYS)}"
            return {"line": number, "id": row.get("id"), "status": "unreadable", "reason": reason}
        found = _verified(*project.question(claim, args.given + givens), limits, "json", explain=False)[1]
        return {"line": number, "id": row.get("id"), "claim": claim, **found}

    source = sys.stdin.fileno() if args.batch == "-" else args.batch
    with open(source, encoding="utf-8-sig", errors="replace") as file, progress("verified") as tell:
        lines = ((number, line) for number, line in enumerate(file, 1) if line.strip())
        with closing(in_parallel(record, lines)) as records:
            for done, found in enumerate(records, 1):
                statuses.add(status := found["status"])
                text = f"{found['line']}: {paint(status, status)}: {found['reason']}"
                clear_progress()
                print(text if args.format == "text" else json.dumps(found), flush=True)
                tell(done, None)
    return 1 if "refuted" in statuses else 2 if "unreadable" in statuses else 0
