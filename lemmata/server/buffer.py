"""An open file: checking it after each edit, the edited formula first, and dropping stale work."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from lemmata.documents import Finding, Problem
from lemmata.server.engine import Cancellation, Draft, Engine
from lemmata.server.marks import Marks

_PAUSE = 0.15  # seconds without a keystroke before the edited formula is checked
_LONGER_PAUSE = 0.5  # and then before the whole file is
_MOST_URGENT = 4  # edited formulas that are checked alone; more than that is a paste


@dataclass
class Shared:
    """One file is read at a time and one is checked whole, so that a worker stays free for the next edit."""

    engine: Engine = field(default_factory=Engine)
    reader: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(1))
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class Buffer:
    """`publish` is called whenever its marks or its problems may have changed."""

    def __init__(self, path: Path, shared: Shared, publish: Callable[[Buffer], None]) -> None:
        self.path, self.shared, self.publish = path, shared, publish
        self.text, self.version = "", 0
        self.marks: Marks | None = None
        self.problems: list[Problem] = []
        self.is_read = asyncio.Event()  # the marks are placed in the latest text
        self._task: asyncio.Task[None] | None = None

    def update(self, text: str, version: int) -> None:
        self.stop()
        self.text, self.version = text, version
        self._task = asyncio.create_task(self._follow())

    def stop(self) -> None:
        self.is_read.clear()
        if self._task:
            self._task.cancel()

    async def _follow(self) -> None:
        try:
            await self._check()
        except Exception as error:  # The author must not take a failure for a clean file.
            self.marks = None
            self.problems = [Problem(str(self.path), f"internal error ({type(error).__name__}: {error})")]
            self.is_read.set()
            self.publish(self)

    async def _check(self) -> None:
        is_typed = self.marks is not None
        await asyncio.sleep(_PAUSE * is_typed)
        read, loop = self.shared.engine.read, asyncio.get_running_loop()
        draft = await loop.run_in_executor(self.shared.reader, read, self.path, self.text, is_typed)
        self.marks, self.problems = (marks := Marks(draft, self.marks)), draft.problems
        self.is_read.set()
        self.publish(self)

        def add_early(number: int, finding: Finding) -> None:
            if not marks.may_rest_on_a_slip(number, finding):
                marks.add(number, finding)

        for number in marks.edited[:_MOST_URGENT]:
            await self._run(draft, add_early, only=number)
            marks.edited.remove(number)
        await asyncio.sleep(_LONGER_PAUSE * is_typed)
        fresh = Marks(draft)

        def add(number: int, finding: Finding) -> None:
            marks.add(number, finding)
            fresh.add(number, finding)

        async with self.shared.turn:
            self.problems = await self._run(draft, add)
        self.marks = fresh
        self.publish(self)

    async def _run(
        self, draft: Draft, add: Callable[[int, Finding], None], only: int | None = None
    ) -> list[Problem]:
        loop, cancellation = asyncio.get_running_loop(), Cancellation()

        def arrived(number: int, finding: Finding) -> None:
            if not cancellation.is_set:
                add(number, finding)
                self.publish(self)

        def tell(number: int, finding: Finding) -> None:
            loop.call_soon_threadsafe(arrived, number, finding)

        try:
            return await asyncio.to_thread(draft.check, tell, cancellation, only)
        finally:
            cancellation.cancel()
