"""The results as the owner sees them, and the owner's decisions on them."""

import asyncio
import time
from functools import partial
from typing import Any

from fastapi.concurrency import run_in_threadpool

from kwspot.crowd.server.api import Mark
from kwspot.crowd.server.background import Sideline
from kwspot.crowd.server.clerk import Clerk
from kwspot.crowd.server.desk import Refusal
from kwspot.crowd.server.overview import Standing, read_standing
from kwspot.study.cases import Case, read_case
from kwspot.study.labels import Decision, decide, undecide
from kwspot.study.store import Study

QUICK = 0.25  # seconds; results that take less are made afresh for every page


class Verdict(Mark):
    decision: Decision


class Reviewer:
    def __init__(self, clerk: Clerk) -> None:
        self.clerk, self.desk, self.sideline = clerk, clerk.desk, Sideline()
        self._standing: Standing | None = None
        self._expires = 0.0
        self._refreshing = asyncio.Lock()

    async def standing(self) -> Standing | None:
        """While answers pour into a large study, aggregate a tenth of the time at most."""
        async with self._refreshing:
            if time.monotonic() >= self._expires:
                await self.clerk.do(lambda: None)  # takes in what other commands have done
                self._standing = await self.sideline.run(
                    partial(read_standing, self.desk.study.folder)
                )
                seconds = self._standing.seconds if self._standing else 0
                self._expires = time.monotonic() + 10 * seconds * (seconds > QUICK)
        return self._standing

    async def cases(self, tasks: list[int]) -> dict[int, Case]:
        """Those tasks, by the results that the owner last saw."""
        standing = self._standing or await self.standing()
        if standing is None or not all(task in standing.results.tasks.index for task in tasks):
            raise Refusal(404, "This task has no result yet.")

        def read() -> dict[int, Case]:
            with Study.open(self.desk.study.folder) as study:
                return {task: read_case(study, task, standing.results) for task in tasks}

        return await run_in_threadpool(read)

    async def decide(self, task: int, verdict: Verdict) -> None:
        def store() -> list[Any]:
            label = self.desk.check(task, verdict.word, (verdict.start, verdict.end))
            decide(self.desk.study, task, verdict.decision, *label)
            self.desk.pool.allocation.withdraw(task)
            return [*label, 1.0, verdict.decision]

        await self.cases([task])
        row = await self.clerk.do(store)
        async with self._refreshing:
            if self._standing:
                columns = ["choice", "start", "end", "confidence", "review"]
                self._standing.results.tasks.loc[task, columns] = row

    async def undo(self, task: int) -> None:
        def store() -> None:
            undecide(self.desk.study, task)
            self.desk.revision = None  # the task goes back on offer

        await self.cases([task])
        await self.clerk.do(store)
        self._expires = 0
