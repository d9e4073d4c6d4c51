"""Checking files and folders: finding them, sharing out their passages, and placing what comes back."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import closing
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from derivations import workers
from lemmata.documents.cache import Cache, default_folder
from lemmata.documents.findings import Assumption, Finding, Outcome, Problem, Report
from lemmata.documents.formats.finding_files import documents_at
from lemmata.documents.formats.loading import Document, Placed, load
from lemmata.documents.formats.settings import settings_for, settings_from
from lemmata.documents.formats.unknown_macros import unknown_macros
from lemmata.documents.passages import Passage, passages

PathLike = str | os.PathLike[str]
Progress = Callable[[int, int], None]

SECONDS_A_PASSAGE = 900
_MOST_LOST = 3  # relations of one passage that may each cost a worker
_IN_FLIGHT = 512  # passages handed to an executor at once


def check(
    paths: PathLike | Iterable[PathLike] = (),
    *,
    text: str | None = None,
    name: str = "<text>",
    config: PathLike | None = None,
    executor: Executor | None = None,
    jobs: int | None = None,
    cache: bool | PathLike = True,
    progress: Progress | None = None,
) -> Report:
    """Check the formulas of files and folders, or of a `text` whose `name` gives its format.

    The work runs on `executor`, or else in at most `jobs` worker processes, by default one a core.
    `cache` is a folder, or whether to use the user's. `progress` is told the passages done and their total.
    Raises `DocumentError` for a path that does not exist or settings that are wrong.
    """
    store = Cache(default_folder() if cache is True else Path(cache) if cache else None)
    fixed = settings_from(Path(config)) if config else None
    named = [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(each) for each in paths]
    documents = documents_at(named, fixed, store)
    if text is not None:
        documents.append(load(Path(name), fixed or settings_for(Path(name)), store, text))
    return report_on(documents, store, executor=executor, jobs=jobs, progress=progress)


def report_on(
    documents: list[Document],
    store: Cache,
    *,
    executor: Executor | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    only: Collection[int] | None = None,
    on_finding: Callable[[int, Finding], None] | None = None,
    cancellation: workers.Cancellation | None = None,
) -> Report:
    """Check documents that are loaded. The last three options are for an editor, which has one document.

    With `only`, just the formulas of those numbers are decided, under the same givens as ever.
    `on_finding` is told a formula's number and a finding as soon as it is reached, from any thread.
    A later finding for the same sign replaces it. After a `cancellation` the report is incomplete.
    """
    pieces = [(document, *each) for document in documents for each in _pieces(document, only)]
    places = {passage: (document, numbers) for document, numbers, passage in pieces}

    def tell(passage: Passage, outcome: dict[str, Any]) -> None:
        document, numbers = places[passage]
        if on_finding and (found := _finding(Outcome(**outcome), [document.placed[k] for k in numbers])):
            on_finding(numbers[outcome["formula"]], found)

    def in_a_worker(passage: Passage) -> tuple[Passage, Any]:
        return passage, _in_a_worker(passage, partial(tell, passage), cancellation)

    def decided(todo: list[Passage]) -> Generator[tuple[Passage, Any], None, None]:
        return _run_on(executor, todo) if executor else workers.in_parallel(in_a_worker, todo, jobs)

    answers = {each: store.get(store.key(each)) for each in places}
    for passage, known in answers.items() if on_finding else ():
        for outcome in known or ():
            tell(passage, outcome)
    _complete(answers, store, decided, progress)
    findings: list[Finding] = []
    problems = list(dict.fromkeys(each for document in documents for each in document.problems))
    problems += unknown_macros(documents)
    for document, numbers, passage in pieces:
        placed, answer = [document.placed[k] for k in numbers], answers[passage]
        if isinstance(answer, str):
            path = next((each.source.path for each in placed if each.source), "the settings")
            problems.append(Problem(path, f"a worker failed: {answer}"))
        else:
            findings += filter(None, (_finding(Outcome(**each), placed) for each in answer))
    return Report(findings, problems, sum(len(each.checked) for each in documents))


def _pieces(document: Document, only: Collection[int] | None) -> Iterator[tuple[list[int], Passage]]:
    placed = document.placed
    for numbers, passage in passages([each.formula for each in placed], document.settings.conventions):
        own = range(passage.first, passage.last)
        wanted = [k for k in own if placed[numbers[k]].is_reported and (only is None or numbers[k] in only)]
        if wanted:
            yield numbers, replace(passage, first=wanted[0], last=wanted[-1] + 1)


def decisions(passage: Passage, lost: Mapping[int, str] = {}) -> Iterator[tuple[int, dict[str, Any] | None]]:
    """A number with no outcome says which relation is begun. `lost` has those that killed a worker."""
    from lemmata.documents.deciding import decide  # SymPy is not loaded if the cache has every answer.

    for number, outcome in decide(passage, lost):
        yield number, asdict(outcome) if outcome else None


def _decided(passage: Passage) -> list[dict[str, Any]]:
    return _in_order(decisions(passage))


def _in_order(numbered: Iterable[tuple[int, dict[str, Any] | None]]) -> list[dict[str, Any]]:
    return [outcome for _, outcome in sorted(dict(numbered).items()) if outcome]


def _complete(
    answers: dict[Passage, Any],
    store: Cache,
    decided: Callable[[list[Passage]], Generator[tuple[Passage, Any], None, None]],
    progress: Progress | None,
) -> None:
    """Give each passage that has no answer its outcomes, or the reason why there are none."""
    missing = sorted((each for each, known in answers.items() if known is None), key=_cost, reverse=True)
    with closing(decided(missing)) as results:
        if progress:
            progress(0, len(missing))
        for done, (passage, answer) in enumerate(results, 1):
            answers[passage] = answer
            if not isinstance(answer, str) and all(each["lasting"] for each in answer):
                store.put(store.key(passage), answer)
            if progress:
                progress(done, len(missing))


def _cost(passage: Passage) -> int:
    return sum(len(each.text) for each in passage.formulas[passage.first : passage.last])


def _in_a_worker(
    passage: Passage, tell: Callable[[dict[str, Any]], None], cancellation: workers.Cancellation | None
) -> list[dict[str, Any]] | str:
    """If a worker dies, another starts the passage again without the relation that it died of."""
    numbered: list[tuple[int, dict[str, Any] | None]] = []
    lost: dict[int, str] = {}

    def receive(each: tuple[int, dict[str, Any] | None]) -> None:
        numbered.append(each)
        if each[1]:
            tell(each[1])

    limits = workers.Limits(seconds=SECONDS_A_PASSAGE)
    while True:
        numbered.clear()
        outcome = workers.run(
            decisions, passage, lost, limits=limits, on_value=receive, cancellation=cancellation
        )
        if not outcome.limit:
            return _in_order(numbered)
        is_cancelled = cancellation and cancellation.is_set
        if is_cancelled or not numbered or numbered[-1][1] or len(lost) == _MOST_LOST:
            return outcome.problem
        lost[numbered[-1][0]] = outcome.problem


def _run_on(executor: Executor, todo: list[Passage]) -> Generator[tuple[Passage, Any], None, None]:
    waiting, running = todo[::-1], dict[Future[Any], Passage]()
    while waiting or running:
        while waiting and len(running) < _IN_FLIGHT:
            running[executor.submit(_decided, waiting[-1])] = waiting[-1]
            waiting.pop()
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            error = future.exception()
            yield running.pop(future), f"{type(error).__name__}: {error}" if error else future.result()


def _finding(outcome: Outcome, placed: list[Placed]) -> Finding | None:
    own = placed[outcome.formula]
    if not own.source or not own.is_reported:
        return None
    line, column = own.source.place(own.excerpt.origin(outcome.offset))
    found = Finding(own.source.path, line, column, outcome.status, outcome.message, own.source.cell)
    return replace(
        found,
        assumptions=tuple(_assumption(placed[k], offset, text) for k, offset, text in outcome.assumptions),
        conventions=tuple(outcome.conventions),
        counterexample=outcome.counterexample,
        repair=outcome.repair,
        hint=outcome.hint,
        code=outcome.code,
        steps=tuple((tex, reason) for tex, reason in outcome.steps),
        source_line=own.source.line(line),
        formula=own.excerpt.text,
        formula_start=own.excerpt.origin(0),
        sign=outcome.offset,
        span=outcome.span and (outcome.span[0], outcome.span[1]),
        mended=outcome.mended,
    )


def _assumption(placed: Placed, offset: int, text: str) -> Assumption:
    if not placed.source:
        return Assumption(text)
    line, _ = placed.source.place(placed.excerpt.origin(offset))
    return Assumption(text, placed.source.path, line, placed.source.cell)
