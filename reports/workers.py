"""Examining many results at once."""

from __future__ import annotations

import signal
from collections.abc import Generator, Mapping, Sequence
from functools import cache
from typing import Any

import loky

from derivations.results import CATALOGUE
from derivations.results.catalogue import Result
from derivations.typeset.lines import Page
from reports.entry import Entry, examine

_RESULTS_PER_WORKER = 6  # with fewer, starting the process costs more than it saves
_MOST_WORKERS = 8
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")


def examine_all(chapters: Sequence[Sequence[Result]]) -> Generator[Entry, None, None]:
    """The entries, as they become ready. Closing the generator kills the workers.

    One process takes a whole chapter, whose results cite the numbered lines of those before them.
    """
    sections = {
        result.id: f"§{number}.{section}"
        for number, chapter in enumerate(chapters, 1)
        for section, result in enumerate(chapter, 1)
    }
    numbered = dict(enumerate(chapters, 1))
    # A worker finds its results by id, so one that was made on the spot stays in this process.
    listed = {n: each for n, each in numbered.items() if all(CATALOGUE.get(r.id) is r for r in each)}
    count = min(loky.cpu_count(), len(listed), len(sections) // _RESULTS_PER_WORKER, _MOST_WORKERS)
    for number, chapter in numbered.items():
        if count < 2 or number not in listed:
            page = Page(f"{number}." if len(sections) > 1 else "")
            yield from (examine(result, page, sections) for result in chapter)
    if count >= 2:
        yield from _in_workers(listed, sections, count)


def _in_workers(
    chapters: Mapping[int, Sequence[Result]], sections: Mapping[str, str], count: int
) -> Generator[Entry, None, None]:
    waiting = sorted(chapters, key=lambda number: len(chapters[number]))
    # Unlike multiprocessing, loky neither forks our threads nor runs the caller's script again.
    workers = [
        loky.ProcessPoolExecutor(1, env=_ONE_THREAD, initializer=_leave_interrupts_to_the_parent)
        for _ in range(count)
    ]
    running: dict[Any, Any] = {}
    try:
        while waiting or running:
            for worker in workers:
                if waiting and worker not in running.values():
                    number = waiting.pop()
                    for result in chapters[number]:
                        running[worker.submit(_examine_listed, result.id, number, sections)] = worker
            for future in loky.wait(running, return_when=loky.FIRST_COMPLETED).done:
                del running[future]
                yield future.result()
    finally:
        for worker in workers:
            worker.shutdown(kill_workers=True)


def _leave_interrupts_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


@cache
def _page(chapter: int) -> Page:
    return Page(f"{chapter}.")


def _examine_listed(result_id: str, chapter: int, sections: Mapping[str, str]) -> Entry:
    return examine(CATALOGUE[result_id], _page(chapter), sections)
