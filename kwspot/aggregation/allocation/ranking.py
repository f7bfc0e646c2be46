"""Finding the best task that a worker may have, in microseconds."""

from collections.abc import Collection

import numpy as np

from kwspot.aggregation.records import Floats, Ints


class Ranking:
    """A score for every task; −inf is for tasks not on offer. Each language's lie together."""

    def __init__(self, language: Ints) -> None:
        self._task = np.argsort(language, kind="stable")
        self._place = np.argsort(self._task)
        self._edges = np.searchsorted(language[self._task], range(language.max(initial=0) + 2))
        self._scores = np.full(len(language), -np.inf, np.float32)

    def __setitem__(self, tasks: int | Ints, scores: float | Floats) -> None:
        self._scores[self._place[tasks]] = scores

    def best(self, heard: list[int], known: Collection[int]) -> int | None:
        """The task with the highest score that is neither `heard` nor in a `known` language."""
        scores, barred = self._scores, self._place[heard]
        kept = scores[barred]
        scores[barred] = -np.inf
        best, top, first = None, -np.inf, 0
        for language in [*sorted(set(known) & set(range(len(self._edges) - 1))), None]:
            last = len(scores) if language is None else self._edges[language]
            if first < last and scores[place := first + scores[first:last].argmax()] > top:
                best, top = int(self._task[place]), scores[place]
            first = last if language is None else self._edges[language + 1]
        scores[barred] = kept
        return best
