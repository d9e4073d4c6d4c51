"""The order of the work after an edit, with a checker that only says what it was asked."""

import asyncio
import threading

import pytest

from lemmata.documents import Assumption, Finding
from lemmata.server.buffer import Buffer, Shared
from lemmata.server.engine import Draft

pytestmark = pytest.mark.asyncio


@pytest.fixture
def buffer(tmp_path, monkeypatch):
    monkeypatch.setenv("LEMMATA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr("lemmata.server.buffer._PAUSE", 0)
    monkeypatch.setattr("lemmata.server.buffer._LONGER_PAUSE", 0)
    return Buffer(tmp_path / "a.md", Shared(), lambda buffer: None)


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.005)


async def test_an_edit_cancels_stale_work_and_its_formula_comes_first(buffer, monkeypatch):
    asked = []

    def check(draft, tell, cancellation, only):
        asked.append((only, cancellation))
        while only is None and not cancellation.is_set:
            threading.Event().wait(0.005)
        tell(0, Finding("a.md", 1, 1, "refuted" if cancellation.is_set else "proved", ""))
        return []

    monkeypatch.setattr(Draft, "check", check)
    buffer.update("$a = 1$ $b = 2$ $c = 3$", 1)
    await until(lambda: asked)
    buffer.update("$a = 1$ and $b = 5$ $c = 3$", 2)
    await until(lambda: len(asked) == 3)
    assert [only for only, _ in asked] == [None, 1, None]
    assert asked[0][1].is_set and not asked[2][1].is_set
    assert [each.status for _, each in buffer.marks] == ["proved"]
    buffer.stop()


@pytest.mark.parametrize("cited_line, marked", [(1, [0]), (2, [0, 2])])
async def test_an_early_refutation_waits_if_it_rests_on_a_slip(buffer, monkeypatch, cited_line, marked):
    asked, path = [], str(buffer.path)

    def check(draft, tell, cancellation, only):
        asked.append(only)
        if len(asked) < 3:
            given = Assumption("", path, cited_line)
            tell(only or 0, Finding(path, 1, 1, "refuted", "", assumptions=(given,)))
        while len(asked) == 3 and not cancellation.is_set:
            threading.Event().wait(0.005)
        return []

    monkeypatch.setattr(Draft, "check", check)
    buffer.update("$a = 1$\n$b = 2$\n$c = 3$", 1)
    await until(lambda: buffer.marks and list(buffer.marks))
    buffer.update("$a = 1$\n$b = 2$\n$c = 4$", 2)
    await until(lambda: len(asked) == 3)
    assert [number for number, _ in buffer.marks] == marked
    buffer.stop()


async def test_a_failure_is_shown(buffer, monkeypatch):
    monkeypatch.setattr(Draft, "check", lambda *_: 1 / 0)
    buffer.update("$a = 1$", 1)
    await until(lambda: buffer.problems)
    assert "ZeroDivisionError" in buffer.problems[0].message
