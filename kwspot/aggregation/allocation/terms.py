"""An allocation's settings and replies. Importing this module costs nothing."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal

Policy = Literal["adaptive", "even"]


@dataclass(frozen=True, kw_only=True)
class Limits:
    """When to stop asking."""

    budget: int | None = None  # answers in all, stored ones included
    per_task: float = 10  # answers a task on average, where there is no budget
    per_worker: int = 25
    confidence: float = 0.99  # the adaptive policy stops on a task at this confidence


class Stop(Enum):
    """Why a worker gets no further task."""

    FINISHED = "finished"  # has had `per_worker` tasks
    DISMISSED = "dismissed"  # seems not to listen
    NOTHING_LEFT = "nothing left"  # no budget, or no task that this worker may have
