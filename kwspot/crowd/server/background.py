"""Slow work, done in other processes so that no worker's request waits for it."""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Callable
from typing import TypeVar

from anyio import CapacityLimiter, to_process

from kwspot.crowd.server.desk import Desk

T = TypeVar("T")
log = logging.getLogger("kwspot")

POLL = 0.1  # seconds between asking the allocation whether a refit is due
RETRY = 10  # seconds after a refit has failed
NICENESS = 5


class Sideline:
    """Runs jobs that can be pickled, one at a time, in a process that ends with the server."""

    def __init__(self) -> None:
        self._turn = CapacityLimiter(1)

    async def run(self, job: Callable[[], T]) -> T:
        return await to_process.run_sync(_undisturbed, job, cancellable=True, limiter=self._turn)


async def keep_refitting(desk: Desk) -> None:
    """Keep the allocation's model up with the answers, until cancelled."""
    sideline = Sideline()
    while True:
        await asyncio.sleep(POLL)
        allocation = desk.pool.allocation
        try:
            if refit := allocation.snapshot():
                allocation.apply(await sideline.run(refit))
        except Exception:
            log.exception("The model could not be refitted. Collection goes on with the last fit.")
            await asyncio.sleep(RETRY)


def _undisturbed(job: Callable[[], T]) -> T:
    # Ctrl-C reaches every process of the terminal, and only the server should act on it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":  # where cores are few, requests come first
        os.nice(max(NICENESS - os.nice(0), 0))
    return job()
