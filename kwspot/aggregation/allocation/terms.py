"""An allocation's settings and replies. Importing this module costs nothing."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal

from kwspot.errors import KwspotError

PER_TASK, MAX_PER_TASK = 10, 500

Policy = Literal["adaptive", "even"]
CrowdName = Literal["human", "paper"]  # the simulated crowds to try a policy on


@dataclass(frozen=True, kw_only=True)
class Limits:
    """When to stop asking."""

    budget: int | None = None  # answers in all, stored ones included
    per_task: float | None = None  # on average, where there is no budget; by default PER_TASK
    per_worker: int = 25
    confidence: float = 0.99  # the adaptive policy stops on a task at this confidence

    def __post_init__(self) -> None:
        if not 0.5 <= self.confidence < 1:
            raise KwspotError(f"The confidence is {self.confidence}; give 0.5 or more, below 1.")
        if self.per_task is not None and not 0 < self.per_task <= MAX_PER_TASK:
            cause = f"give more than 0, and at most {MAX_PER_TASK}"
            raise KwspotError(f"The answers a task are {self.per_task}; {cause}.")
        if self.per_worker < 1 or (self.budget or 0) < 0:
            raise KwspotError("The budget and the tasks a worker must be positive.")

    def total(self, tasks: int) -> int:
        """The most answers that a study of so many tasks may have."""
        per_task = self.per_task or PER_TASK
        budget = round(per_task * tasks) if self.budget is None else self.budget
        return min(budget, MAX_PER_TASK * tasks)


@dataclass(frozen=True, kw_only=True)
class Costs:
    """What answers cost. Times are seconds, and are assumptions until you have timed a pilot."""

    hourly_pay: float = 9.0
    least_fee: float = 0.75  # a worker, however short their run
    briefing: float = 150  # a worker, for consent, the sound check and the practice
    answering: float = 10  # an answer, besides playing the clip
    plays: float = 2

    def __post_init__(self) -> None:
        if not all(0 <= value < float("inf") for value in vars(self).values()):
            raise KwspotError("Pay, fees and times must be numbers, and not negative.")


class Stop(Enum):
    """Why a worker gets no further task."""

    FINISHED = "finished"  # has had `per_worker` tasks
    DISMISSED = "dismissed"  # seems not to listen
    NOTHING_LEFT = "nothing left"  # no budget, or no task that this worker may have
