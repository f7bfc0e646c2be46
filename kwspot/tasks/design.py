"""From one language's prepared recordings to its tasks, with keys and without."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kwspot.tasks.distractors import TooFewWordsError
from kwspot.tasks.keyed import KeyedTasks
from kwspot.tasks.preparation import Job, Prepared
from kwspot.tasks.records import Design, Task
from kwspot.tasks.skips import OnSkip, Skip
from kwspot.tasks.spelling.hebrew import can_add_points
from kwspot.tasks.unkeyed import recognised_tasks, searched_tasks
from kwspot.tasks.vocabulary import Vocabulary


@dataclass(frozen=True)
class Designer:
    """`keywords` is the user's list, if any. `owed` is as in `balance`."""

    vocabulary: Vocabulary
    design: Design
    rng: np.random.Generator
    on_skip: OnSkip
    keywords: Sequence[str] = ()
    owed: float = 0.0

    def tasks(self, recordings: Mapping[Job, Prepared]) -> Iterator[tuple[Job, list[Task]]]:
        """The tasks of each recording in our language, in time order, by its own utterances."""
        language = self.vocabulary.language
        recordings = {job: p for job, p in recordings.items() if job.source.language == language}
        made: defaultdict[Job, list[Task]] = defaultdict(list)
        for prepared in recordings.values():
            self.vocabulary.heard.update(prepared.spellings)
        for has_text in (True, False):
            group = {job: p for job, p in recordings.items() if job.source.has_text == has_text}
            places = [(job, at) for job, p in group.items() for at in range(len(p.utterances))]
            try:
                for task in self._of_group(group, places) if places else []:
                    job, at = places[task.utterance]
                    made[job].append(replace(task, utterance=at))
            except TooFewWordsError:
                cause = "too few words of its language are known. Add recordings, or pass --corpus"
                for job in group:
                    self.on_skip(Skip(job.source.path, cause))
        for job, tasks in made.items():
            yield job, sorted(tasks, key=lambda task: task.utterance)

    def _of_group(self, group: Mapping[Job, Prepared], places: list[tuple[Job, int]]) -> list[Task]:
        unread = self.vocabulary.language == "he" and not can_add_points()
        advice = ". Hebrew without vowel points needs the 'hebrew' extra" if unread else ""

        def on_drop(number: int, cause: str) -> None:
            job, at = places[number]
            start = group[job].utterances[at].start
            self.on_skip(Skip(job.source.path, f"an utterance {cause}{advice}", time=start))

        shared = (self.vocabulary, self.design, self.rng, on_drop)
        utterances = [each for prepared in group.values() for each in prepared.utterances]
        listed = [self.vocabulary.word(keyword) for keyword in self.keywords]
        if not places[0][0].source.has_text:
            if listed:
                rankings = [each for prepared in group.values() for each in prepared.rankings]
                return searched_tasks(rankings, *shared)
            hypotheses = [each for prepared in group.values() for each in prepared.hypotheses]
            return recognised_tasks(utterances, hypotheses, *shared)
        keyed = KeyedTasks(utterances, *shared, self.owed)
        if not listed:
            return keyed.of_any_words()
        tasks = keyed.of_listed_words(listed)
        used = {places[task.utterance][0] for task in tasks}
        for job, prepared in group.items():
            if prepared.utterances and job not in used:
                self.on_skip(Skip(job.source.path, "says none of the keywords clearly and once"))
        return tasks
