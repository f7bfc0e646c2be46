"""What a study held before a build, and which of the recordings given it has already."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from kwspot.study.store import Study
from kwspot.study.tasks import read_recordings, read_tasks
from kwspot.tasks.preparation import Job, Prepared, sound_digest
from kwspot.tasks.skips import OnSkip, Skip
from kwspot.tasks.utterances import Utterance
from kwspot.terms import NONE, UNKNOWN

_COLUMNS = ["language", "native", "key", "recording", "offset", "duration", "clip"]
_KNOWN_TASKS = 500  # enough to supply distractors
_OVERLAP = 0.25  # the share of a new utterance that earlier clips may hold
_REPLACED = (
    "differs from the recording of this name that the study has. If it is another, rename it"
)


@dataclass(frozen=True)
class Stored:
    """A recording in the study. `sound` and `text` are the two parts of its fingerprint."""

    id: int
    path: Path
    sound: str
    text: str

    @property
    def has_gone(self) -> bool:
        return not (self.path.is_file() and sound_digest(self.path) == self.sound)


@dataclass(frozen=True)
class Earlier:
    """What the study held before this build."""

    recordings: list[Stored]
    table: pd.DataFrame

    @classmethod
    def read(cls, folder: Path) -> "Earlier":
        if not Study.exists(folder):
            return cls([], pd.DataFrame(columns=_COLUMNS))
        with Study.create(folder) as study, study.transaction(write=False):
            built = read_recordings(study)[["path", "fingerprint"]].dropna().itertuples()
            recordings = [Stored(id, Path(path), *mark.split("-")) for id, path, mark in built]
            return cls(recordings, read_tasks(study, *_COLUMNS))

    @property
    def tasks(self) -> int:
        return len(self.table)

    def words(self, language: str) -> list[str]:
        natives = self.table["native"][self.table["language"] == language].tail(_KNOWN_TASKS)
        return [word for options in natives for word in options.split("|")]

    def owed(self, language: str, share: float) -> float:
        """The keywords that rounding has left owing. Other shares in the past are not made up."""
        keys = self.table["key"][self.table["language"] == language]
        owed = share * (keys != UNKNOWN).sum() - (keys > NONE).sum()
        return float(owed) if abs(owed) < 1 else 0.0

    def recognise(
        self, jobs: Sequence[Job], on_skip: OnSkip
    ) -> tuple[list[Job], dict[Job, Stored]]:
        """The jobs that may give new tasks, and the stored recording of each job that has one."""
        known = self._by_sound(jobs)
        places = {each.path.with_suffix(""): each for each in self._unclaimed(known)}
        by_id = {each.id: each for each in self.recordings}
        clips = self.table[["clip", "recording"]].dropna().to_numpy()
        owners = {PurePosixPath(clip).parent.name: id for clip, id in clips}
        wanted = []
        for job in jobs:
            # Clips keep the first name that their recording had, and must not be written over.
            if job.folder.name in owners:
                known[job] = by_id[owners[job.folder.name]]
                continue
            if job not in known and (there := places.get(job.source.path.with_suffix(""))):
                # With the same text, other bytes in its place are it retagged or converted.
                if not (job.text and job.text == there.text):
                    on_skip(Skip(job.source.path, _REPLACED))
                    continue
                known[job] = there
            stored = known.get(job)
            if not (stored and job.sound == stored.sound and job.text in ("", stored.text)):
                wanted.append(job)
        return wanted, known

    def unasked(self, recording: Stored, prepared: Prepared) -> Prepared:
        """`prepared` without the utterances that have tasks with keys already."""
        own = self.table[(self.table["recording"] == recording.id) & (self.table["key"] != UNKNOWN)]
        start, duration = own[["offset", "duration"]].drop_duplicates().to_numpy(float).T

        def is_new(utterance: Utterance) -> bool:
            shared = np.diff(np.clip([start, start + duration], utterance.start, utterance.end).T)
            return bool(shared.sum() < _OVERLAP * (utterance.end - utterance.start))

        return replace(prepared, utterances=tuple(filter(is_new, prepared.utterances)))

    def _by_sound(self, jobs: Sequence[Job]) -> dict[Job, Stored]:
        """A file with a stored recording's bytes is that recording if it has the same name, or if
        the stored file has gone. A copy under another name is new: it may have other subtitles."""
        named = {(each.sound, each.path.name): each for each in self.recordings}
        known = {
            job: named[key] for job in jobs if (key := (job.sound, job.source.path.name)) in named
        }
        unclaimed = {each.sound: each for each in self._unclaimed(known)}
        for job in jobs:
            if job not in known and job.sound in unclaimed and unclaimed[job.sound].has_gone:
                known[job] = unclaimed.pop(job.sound)
        return known

    def _unclaimed(self, known: Mapping[Job, Stored]) -> list[Stored]:
        claimed = set(known.values())
        return [each for each in self.recordings if each not in claimed]
