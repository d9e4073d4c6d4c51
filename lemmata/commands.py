"""What each command does. Each returns its exit status."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from contextlib import closing
from dataclasses import replace
from typing import Any

from derivations.workers import Limits, in_parallel, run
from lemmata.terminal import UsageError, clear_progress, columns, paint, progress
from lemmata.verdict import Status, Verdict
from lemmata.verifying import salvaged

_EXIT = {"refuted": 1, "unreadable": 2}


def run_verify(args: Namespace) -> int:
    if args.batch is not None:
        return _batch(args)
    verdict, output = _verified(args.formula, args.given, _limits(args), args.format or "text", explain=True)
    if args.format in (None, "text"):
        output = output.replace(verdict.status, paint(verdict.status, verdict.status), 1)
    print(json.dumps(output, indent=2) if args.format == "json" else output)
    return 2 if verdict.faults and verdict.status == Status.UNDECIDED else _EXIT.get(verdict.status, 0)


def _limits(args: Namespace) -> Limits:
    try:
        return Limits(args.timeout, args.memory)
    except ValueError as error:
        raise UsageError(error) from None


def _verified(
    claim: str, givens: list[str], limits: Limits, format: str, explain: bool
) -> tuple[Verdict, Any]:
    task = "lemmata.printing:printed"
    outcome = run(task, claim, tuple(givens), limits.seconds, explain, format, columns(), limits=limits)
    if outcome.limit is None:
        return outcome.value
    from lemmata.showing import shown

    verdict = salvaged(replace(outcome, value=outcome.value and outcome.value[0]))
    return verdict, shown(verdict, format, columns())


def _batch(args: Namespace) -> int:
    if args.format not in (None, "json", "text"):
        raise UsageError("a batch is printed as json or text")
    limits, statuses = _limits(args), set()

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
        found = _verified(claim, args.given + givens, limits, "json", explain=False)[1]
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


def run_derive(args: Namespace) -> int:
    from lemmata.answer import derive

    limits = _limits(args)
    answer = derive(args.formula, args.given, timeout=limits.seconds, memory=limits.megabytes)
    if args.format in ("python", "report"):
        if not (answer and answer.derivation):
            raise UsageError(answer)
        if args.format == "report":
            from derivations.results.catalogue import Part, Result

            part = Part("result", "The steps are:", answer.derivation)
            return _report([Result("derived", "A derivation", "Derived", "", lambda: iter([part]))], args.out)
        from numeric import CompileError

        try:
            print(answer.function().source, end="")
        except CompileError as error:
            raise UsageError(error) from None
    else:
        print(
            json.dumps(answer.record(), indent=2)
            if args.format == "json"
            else answer.shown(args.format, columns())
        )
    return 2 if answer.reason.startswith("internal error") else _EXIT.get(answer.status, 0)


def run_list(args: Namespace) -> int:
    from derivations.results import CATALOGUE
    from derivations.typeset import plain_prose

    rows = [{"id": r.id, "title": plain_prose(r.title), "topic": r.topic} for r in CATALOGUE.values()]
    width = max(map(len, CATALOGUE))
    text = "\n".join(f"{row['id']:{width}}  {row['title']}" for row in rows)
    print(json.dumps(rows, indent=2) if args.format == "json" else text)
    return 0


def run_show(args: Namespace) -> int:
    from reports import render

    print(render(_entry(args.id), args.format, columns()))
    return 0


def run_report(args: Namespace) -> int:
    from derivations.results import CATALOGUE

    return _report([_entry(each) for each in args.ids or CATALOGUE], args.out, not args.no_pdf)


def _entry(id: str) -> Any:
    from difflib import get_close_matches

    from derivations.results import CATALOGUE

    if id not in CATALOGUE:
        near = get_close_matches(id.lower(), CATALOGUE) + [each for each in CATALOGUE if id.lower() in each]
        hint = f"did you mean {', '.join(list(dict.fromkeys(near))[:5])}?" if near else "see `lemmata list`"
        raise UsageError(f"there is no entry {id!r}; {hint}")
    return CATALOGUE[id]


def _report(results: list[Any], out: str, pdf: bool = True) -> int:
    from reports import ReportError, write_report

    try:
        with progress("report") as tell:
            report = write_report(results, out, tell, pdf)
    except ReportError as error:
        raise UsageError(error) from None
    print(*(file for file in report.files if file.stem == "report"), *report.notes, sep="\n")
    return 0
