"""Finding the best task that a worker may have, in microseconds."""

from collections.abc import Collection

import numpy as np

from kwspot.aggregation.records import Floats, Ints


class Rankings:
    """`count` scores for every task, −inf where it is not on offer. A language's lie together."""

    def __init__(self, language: Ints, count: int = 1) -> None:
        self._task = np.argsort(language, kind="stable")
        self._place = np.argsort(self._task)
        self._edges = np.cumsum([0, *np.bincount(language)]).tolist()
        self._scores = np.full((len(language), count), -np.inf, np.float32, order="F")

    def __setitem__(self, tasks: int | Ints, scores: float | Floats) -> None:
        self._scores[self._place[tasks]] = scores

    def best(self, heard: list[int], known: Collection[int], ranking: int = 0) -> int | None:
        """The task with the highest score that is neither `heard` nor in a `known` language."""
        scores, barred = self._scores[:, ranking], self._place.take(heard)
        kept = scores[barred]
        scores[barred] = -np.inf
        gaps = [edge for at in sorted(set(known)) for edge in self._edges[at : at + 2]]
        edges = iter([0, *gaps, len(scores)])
        best, top = None, -np.inf
        for first, last in zip(edges, edges, strict=False):
            if first < last and scores[place := first + scores[first:last].argmax()] > top:
                best, top = int(self._task[place]), scores[place]
        scores[barred] = kept
        return best
