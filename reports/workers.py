"""Examining many results at once."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing

from derivations import workers
from derivations.results import CATALOGUE
from derivations.results.catalogue import Result
from derivations.typeset.lines import Page
from reports.entry import Entry, examine, failed

_RESULTS_PER_WORKER = 6  # with fewer, starting the process costs more than it saves
_LIMITS = workers.Limits(seconds=900, megabytes=4096)  # for a chapter


def examine_all(chapters: Sequence[Sequence[Result]]) -> Generator[Entry, None, None]:
    """The entries, as they become ready. Closing the generator kills the workers.

    One process takes a whole chapter, whose results cite the numbered lines of those before them.
    """
    numbered = dict(enumerate(chapters, 1))
    sections = {r.id: f"§{n}.{k}" for n, chapter in numbered.items() for k, r in enumerate(chapter, 1)}
    # A worker finds its results by id, so one that was made on the spot stays in this process.
    listed = [n for n, chapter in numbered.items() if all(CATALOGUE.get(r.id) is r for r in chapter)]
    jobs = min(workers.cores(), len(listed), len(sections) // _RESULTS_PER_WORKER)
    sent = sorted(listed, key=lambda n: -len(numbered[n])) if jobs > 1 else []

    def in_a_worker(number: int) -> list[Entry]:
        ids = [result.id for result in numbered[number]]
        outcome = workers.run(_listed_chapter, ids, number, sections, limits=_LIMITS)
        return outcome.value or [failed(result, outcome.problem) for result in numbered[number]]

    for number in (each for each in numbered if each not in sent):
        yield from _chapter(numbered[number], number, sections)
    with closing(workers.in_parallel(in_a_worker, sent, jobs)) as ready:
        for entries in ready:
            yield from entries


def _chapter(results: Iterable[Result], number: int, sections: Mapping[str, str]) -> Iterator[Entry]:
    page = Page(f"{number}." if len(sections) > 1 else "")
    return (examine(result, page, sections) for result in results)


def _listed_chapter(ids: list[str], number: int, sections: Mapping[str, str]) -> Iterator[list[Entry]]:
    yield list(_chapter((CATALOGUE[each] for each in ids), number, sections))
