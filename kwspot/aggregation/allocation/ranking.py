"""Finding the best task that a worker may have, in microseconds."""

from collections.abc import Collection

import numpy as np

from kwspot.aggregation.records import Floats, Ints

BLOCK = 2048  # tasks


class Rankings:
    """`count` scores for every task, −inf where it is not on offer.

    Tasks lie in blocks of one language. Each block has a ceiling that none of its scores is above,
    so a search reads only the few blocks that may hold the best.
    """

    def __init__(self, language: Ints, count: int = 1) -> None:
        blocks = -(-np.bincount(language, minlength=1) // BLOCK)
        self._language = np.arange(len(blocks)).repeat(blocks)
        order = np.argsort(language, kind="stable")
        rank = np.arange(len(order)) - np.searchsorted(language[order], language[order])
        self._place = np.empty_like(order)
        self._place[order] = BLOCK * np.searchsorted(self._language, language[order]) + rank
        self._task = np.zeros(BLOCK * len(self._language), np.intp)
        self._task[self._place] = np.arange(len(order))
        self._scores = np.full((len(self._task), count), -np.inf, np.float32, order="F")
        self._ceilings = np.full((len(self._language), count), -np.inf, np.float32, order="F")

    def __setitem__(self, tasks: int | Ints, scores: float | Floats) -> None:
        places = self._place[tasks]
        self._scores[places] = scores
        self._ceilings[places // BLOCK] = np.inf  # until the block is next read

    def best(self, heard: list[int], known: Collection[int], ranking: int = 0) -> int | None:
        """The task with the highest score that is neither `heard` nor in a `known` language."""
        scores, ceilings = self._scores[:, ranking], self._ceilings[:, ranking]
        hopes = ceilings.copy()
        for language in known:
            hopes[self._language == language] = -np.inf
        best, top = None, -np.inf
        while len(hopes) and hopes[block := int(hopes.argmax())] > top:
            hopes[block], first = -np.inf, block * BLOCK
            own = scores[first : first + BLOCK]
            ceilings[block] = own[place := own.argmax()]
            if self._task[first + place] in heard:
                barred = self._place.take(heard) - first
                own = own.copy()
                own[barred[(barred >= 0) & (barred < BLOCK)]] = -np.inf
                place = own.argmax()
            if own[place] > top:
                best, top = int(self._task[first + place]), own[place]
        return best
