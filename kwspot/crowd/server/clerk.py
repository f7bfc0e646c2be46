"""Takes requests to the desk in turn, and replies only once their changes are on the disk.

Requests that arrive during one commit share the next, so a slow disk costs one wait a batch.
Waiting for the lock or the disk happens in a thread. The desk itself runs on the event loop, so
nothing in memory needs a lock.
"""

import asyncio
import logging
from collections.abc import Callable
from typing import Any, TypeVar

from fastapi.concurrency import contextmanager_in_threadpool, run_in_threadpool

from kwspot.crowd.server.desk import Desk, Refusal
from kwspot.errors import KwspotError

T = TypeVar("T")
log = logging.getLogger("kwspot")


class Clerk:
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self._waiting: asyncio.Queue[tuple[Callable[[], Any], asyncio.Future]] = asyncio.Queue()
        self._failing = False

    async def do(self, job: Callable[[], T]) -> T:
        """Run `job` in a transaction. If that cannot be committed, raise a 503 `Refusal`."""
        reply: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting.put_nowait((job, reply))
        return await reply

    async def work(self) -> None:
        """Serve `do` until cancelled."""
        while True:
            batch = [await self._waiting.get()]
            batch += [self._waiting.get_nowait() for _ in range(self._waiting.qsize())]
            try:
                outcomes = await self._commit([job for job, _ in batch])
                self._failing = False
            except Exception as error:
                self.desk.revision = None  # memory is now ahead of the disk
                self._complain(error)
                outcomes = [Refusal(503, "Nothing could be saved. Try again.") for _ in batch]
            for (_, reply), outcome in zip(batch, outcomes, strict=True):
                if reply.cancelled():
                    continue
                if isinstance(outcome, Refusal):
                    reply.set_exception(outcome)
                else:
                    reply.set_result(outcome)

    async def _commit(self, jobs: list[Callable[[], Any]]) -> list[Any]:
        desk, outcomes = self.desk, []
        async with contextmanager_in_threadpool(desk.study.transaction()):
            if desk.revision != desk.study.setting("revision", 0):  # another command was here
                await run_in_threadpool(desk.reload)
            desk.take_back_overdue()
            for job in jobs:
                try:
                    outcomes.append(job())
                except Refusal as refusal:
                    outcomes.append(refusal)
            if desk.revision is not None:
                desk.revision = desk.study.setting("revision", 0)
        return outcomes

    def _complain(self, error: Exception) -> None:
        """Tell the owner once, not once a request."""
        if not self._failing:
            expected = isinstance(error, KwspotError | OSError)
            trace = None if expected else error
            log.error("Nothing can be saved, so workers are waiting: %s", error, exc_info=trace)
        self._failing = True
