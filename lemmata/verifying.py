"""`verify`: a claim goes to a worker, and the best verdict reached within the limits comes back."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from derivations.workers import DEFAULT_MEGABYTES, DEFAULT_SECONDS, Limits, Outcome, run
from lemmata.project import Project
from lemmata.verdict import Explanation, Status, Verdict


def verify(
    claim: Any,
    given: Any = (),
    *,
    timeout: float = DEFAULT_SECONDS,
    memory: int = DEFAULT_MEGABYTES,
    explain: bool = False,
    detail: str | None = None,
) -> Verdict:
    """Prove, support or refute a claim written in LaTeX, or a SymPy relation.

    `given` lists laws, definitions, domains and independences. `timeout` is in seconds and `memory` in
    megabytes. Steps and repairs are worked out when they are first read, or at once if `explain` is set.
    With a `detail`, as for `derive`, they are worked out at once, and the proof is the one that reads best.
    """
    if detail not in (None, "brief", "normal", "full"):
        raise ValueError(f"the detail is one of brief, normal, full, not {detail!r}")
    limits, project = Limits(timeout, memory), Project()
    verdict = ask(*project.question(claim := checked(claim), listed(given)), limits, detail or explain)
    if verdict.position is not None and verdict.status != Status.UNREADABLE and isinstance(claim, str):
        return replace(verdict, position=project.expanded(claim).origin(verdict.position))
    return verdict


def ask(claim: Any, givens: tuple[Any, ...], limits: Limits, explain: bool | str) -> Verdict:
    outcome = run("lemmata.deciding:examine", claim, givens, limits.seconds, explain, limits=limits)
    verdict = salvaged(outcome)
    explained = verdict.explained or (Explanation() if explain else None)
    return replace(verdict, explained=explained, question=(claim, givens, limits))


def salvaged(outcome: Outcome) -> Verdict:
    """The last verdict of a task, with a word on what stopped it."""
    verdict = Verdict(Status.UNDECIDED, "") if outcome.value is None else outcome.value
    if outcome.limit is None:
        return verdict
    faults = (*verdict.faults, outcome.problem) if outcome.limit == "crash" else verdict.faults
    if verdict.status == Status.UNDECIDED:
        reason = "; ".join(filter(None, [outcome.problem, verdict.reason]))
        return replace(verdict, reason=reason, limit=outcome.limit, faults=faults)
    note = f"the work was cut short: {outcome.problem}"
    return replace(verdict, notes=(*verdict.notes, note), limit=outcome.limit, faults=faults)


def listed(given: Any) -> tuple[Any, ...]:
    """The givens, of which there may be none, one, or any collection."""
    if given is None:
        return ()
    is_one = isinstance(given, str | bytes) or not isinstance(given, Iterable)
    return tuple(map(checked, [given] if is_one else given))


def checked(formula: Any) -> Any:
    if isinstance(formula, str):
        return str(formula)  # a worker may not be able to import a subclass
    packages = {kind.__module__.partition(".")[0] for kind in type(formula).__mro__}
    if packages.isdisjoint(("sympy", "derivations", "lemmata")):
        raise TypeError(f"a formula is a string of LaTeX or a SymPy object, not {type(formula).__name__}")
    return formula
