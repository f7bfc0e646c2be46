"""The rules of collection: who may join, what they are given, and which answers count.

Every method runs inside a write transaction that `clerk.Clerk` opens, and raises any `Refusal`
before it changes anything.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kwspot.aggregation.allocation.terms import Limits, Policy, Stop
from kwspot.crowd.server.pool import load_pool
from kwspot.study import assignments, sessions
from kwspot.study.assignments import Assignment, Timing
from kwspot.study.marks import ROUNDING
from kwspot.study.options import says_none
from kwspot.study.sessions import Outcome, Participant
from kwspot.study.store import Study
from kwspot.study.workers import add_languages, add_workers, erased
from kwspot.terms import NONE, NONE_OF_ABOVE


class Refusal(Exception):
    """A request that cannot be granted, with its HTTP status."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(status, detail)
        self.status, self.detail = status, detail


@dataclass(frozen=True)
class Offer:
    """All that a worker learns of a task."""

    assignment: str
    options: list[str]
    duration: float
    answered: int
    total: int


class Desk:
    def __init__(
        self,
        study: Study,
        policy: Policy,
        limits: Limits,
        *,
        abandon_after: float,
        rng: np.random.Generator,
    ) -> None:
        self.study, self.limits, self.abandon_after, self.rng = study, limits, abandon_after, rng
        self.policy = policy
        self.reload()

    def reload(self) -> None:
        """Rebuild what is in memory from the study."""
        with self.study.transaction(write=False):
            self.pool = load_pool(self.study, self.policy, self.limits, self.rng)
            # The study's revision that memory matches; None forces another reload.
            self.revision: int | None = self.study.setting("revision", 0)

    def join(self, name: str, languages: Iterable[str], consent: str) -> tuple[str, bool]:
        """A token, and whether any language is left to give. A known id carries on its own run."""
        if sessions.is_pseudonym(self.study, name):  # exports publish these
            raise Refusal(422, "This cannot be used as a participant ID.")
        if erased(self.study, [name])[0]:  # they would be given the same clips again
            raise Refusal(422, "This participant ID has been withdrawn from the study.")
        worker = int(add_workers(self.study, [name])[0])
        add_languages(self.study, {worker: languages})
        token = sessions.start_session(self.study, worker, consent)
        return token, len(self._known(self._participant(token))) < len(self.pool.languages)

    def next(self, token: str) -> Offer | Outcome:
        """The task to show. It stays the same until it is answered, reported or abandoned."""
        worker = self._participant(token)
        held = self._held(worker)
        given = held[0] if held else self._assign(worker, holding=0)
        if isinstance(given, str):
            sessions.end_run(self.study, worker.id, given)
            return given
        assignments.mark_shown(self.study, given)
        return self._offer(given)

    def ahead(self, token: str) -> Offer | None:
        """The task after the one on show, so that its clip can be preloaded."""
        worker = self._participant(token)
        held = self._held(worker)
        if not held:
            return None
        given = held[1] if len(held) > 1 else self._assign(worker, holding=1)
        return None if isinstance(given, str) else self._offer(given)

    def clip(self, token: str, name: str) -> tuple[int, Path | None]:
        """An assignment's task, and its clip."""
        task = self._assignment(token, name).task
        clip = self.pool.clips[task]
        return task, self.study.folder / clip if clip else None

    def answer(
        self, token: str, name: str, word: str, span: Sequence[float | None], timing: Timing
    ) -> None:
        given = self._assignment(token, name)
        choice, start, end = self.check(given.task, word, span)
        if given.state == "answered":
            return
        if given.state == "reported":
            raise Refusal(409, "This recording was reported as broken.")
        if given.state == "abandoned" and not self._has_room(given.worker):
            raise Refusal(409, "This task took too long, and has gone to someone else.")

        if self.study.simulated:
            self.revision = None  # the rehearsal ends here, and what it hid may now be used
        if assignments.store_answer(self.study, given, choice, (start, end), timing):
            position = NONE if choice == NONE else given.slots.index(choice)
            self.pool.allocation.record(given.worker, given.task, choice, start, end, position)
        else:
            self.pool.allocation.release(given.worker, given.task)
        if assignments.count_assignments(self.study, given.worker)[0] >= self.limits.per_worker:
            sessions.end_run(self.study, given.worker, "finished")

    def report(self, token: str, name: str, reason: str, timing: Timing) -> None:
        """Take a task back because its audio is broken. That is no answer, and costs no budget."""
        given = self._assignment(token, name)
        if given.state == "answered":
            raise Refusal(409, "This task has been answered.")
        if given.state != "reported":
            assignments.close_assignment(
                self.study, given, "reported", timing=timing, reason=reason
            )
            self.pool.allocation.release(given.worker, given.task)
            if assignments.is_reported_broken(self.study, given.task):
                self.pool.allocation.withdraw(given.task)

    def take_back_overdue(self) -> None:
        for given in assignments.overdue_assignments(self.study, self.abandon_after):
            self._take_back(given)

    def check(self, task: int, word: str, span: Sequence[float | None]) -> tuple[int, float, float]:
        """The choice and the span of a valid answer to a task; the span of "none" is NaN."""
        words = self.pool.options[task].split("|")
        duration = float(self.pool.allocation.tasks.duration[task])
        start, end = span
        if word not in words:
            if not says_none(word):
                raise Refusal(422, f"The word must be one of the options, or {NONE_OF_ABOVE!r}.")
            if start or end:
                raise Refusal(422, f"{NONE_OF_ABOVE!r} has no start or end.")
            return NONE, math.nan, math.nan
        if start is None or end is None:
            raise Refusal(422, "A word needs a start and an end.")
        first, last = max(start, 0), min(end, duration)
        if first >= last or start < -ROUNDING or end > duration + ROUNDING:
            raise Refusal(422, f"The start must come before the end, within 0 to {duration:g} s.")
        return words.index(word), first, last

    def _participant(self, token: str) -> Participant:
        if worker := sessions.find_participant(self.study, token):
            return worker
        raise Refusal(401, "Join the study first.")

    def _assignment(self, token: str, name: str) -> Assignment:
        if given := assignments.find_assignment(self.study, self._participant(token).id, name):
            return given
        raise Refusal(404, "You have no such assignment.")

    def _known(self, worker: Participant) -> list[int]:
        languages = enumerate(self.pool.languages)
        return [number for number, code in languages if code in worker.languages]

    def _held(self, worker: Participant) -> list[Assignment]:
        """The worker's open assignments, less any that they should no longer answer."""
        known, allocation = self._known(worker), self.pool.allocation
        stopped = worker.outcome == "stopped" or allocation.dismissed(worker.id)
        held = []
        for given in assignments.open_assignments(self.study, worker.id):
            if stopped or allocation.tasks.language[given.task] in known:
                self._take_back(given)
            else:
                held.append(given)
        return held

    def _assign(self, worker: Participant, *, holding: int) -> Assignment | Outcome:
        """A new assignment, or how the worker's run ends."""
        if worker.outcome == "stopped":
            return "stopped"
        known = self._known(worker)
        answered, given = assignments.count_assignments(self.study, worker.id)
        if len(known) == len(self.pool.languages) and not answered:
            return "screened out"
        # The second limit keeps anyone from paging through the clips by reporting them all.
        most = self.limits.per_worker
        if answered + holding >= most or given >= 2 * most + 2:
            return "finished"
        task = self.pool.allocation.offer(worker.id, known)
        if isinstance(task, Stop):
            return "stopped" if task is Stop.DISMISSED else "finished"
        slots = self.rng.permutation(self.pool.allocation.tasks.options[task]).tolist()
        return assignments.add_assignment(self.study, worker.id, task, slots)

    def _offer(self, given: Assignment) -> Offer:
        words = self.pool.options[given.task].split("|")
        return Offer(
            assignment=given.name,
            options=[words[slot] for slot in given.slots],
            duration=float(self.pool.allocation.tasks.duration[given.task]),
            answered=assignments.count_assignments(self.study, given.worker)[0],
            total=self.limits.per_worker,
        )

    def _take_back(self, given: Assignment) -> None:
        assignments.close_assignment(self.study, given, "abandoned")
        self.pool.allocation.release(given.worker, given.task)

    def _has_room(self, worker: int) -> bool:
        """Whether a late answer fits in both limits, beside all that is promised to others."""
        answered, _ = assignments.count_assignments(self.study, worker)
        holding = len(assignments.open_assignments(self.study, worker))
        allocation = self.pool.allocation
        return allocation.spent < allocation.budget and answered + holding < self.limits.per_worker
