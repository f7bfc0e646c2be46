"""Between the words that tables hold and the choices that the study stores."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kwspot.aggregation.records import Ints
from kwspot.files.cells import map_distinct
from kwspot.terms import NONE, NONE_OF_ABOVE, UNKNOWN

# A bare "none" is left out: it is a word in some languages, and a blank cell in some programs.
_SAYS_NONE = re.compile(r"none[ _-]?of[ _-]?(the[ _-]?)?above\.?")


def fold_word(word: str) -> str:
    """The form in which words from a table are compared."""
    return " ".join(word.casefold().split())


def says_none(word: str) -> bool:
    return _SAYS_NONE.fullmatch(fold_word(word)) is not None


def _flatten(options: "pd.Series[str]") -> tuple[NDArray[np.object_], Ints]:
    """All tasks' words in a row, and where each task's words begin (and the last one's end)."""
    lists = options.tolist()
    bounds = np.cumsum([0, *(words.count("|") + 1 for words in lists)])
    return np.array("|".join(lists).split("|"), object), bounds


def words_of(options: "pd.Series[str]", task: Ints, choice: Ints) -> NDArray[np.object_]:
    """The word for each (task, choice): from `options` by task id, "None of above", or ""."""
    words, bounds = _flatten(options)
    named = words[bounds[task] + np.maximum(choice, 0)]
    named[choice == NONE] = NONE_OF_ABOVE
    named[choice == UNKNOWN] = ""
    return named


def choices_of(tasks: pd.DataFrame, task: Ints, words: "pd.Series[str]") -> Ints:
    """The choice that each word is in its task, by spelling or in its own script; else UNKNOWN.

    `task` holds positions in `tasks`.
    """
    codes, distinct = pd.factorize(words.to_numpy(object))
    folded = [fold_word(word) for word in distinct]
    number = {word: index for index, word in enumerate(folded)}
    given = np.array([number[word] for word in folded], np.intp)[codes]
    none = np.array([word[:4] == "none" and says_none(word) for word in folded], bool)[codes]
    choice = np.where(none, NONE, UNKNOWN)
    for column in ("options", "native"):
        rows = np.flatnonzero(choice == UNKNOWN)
        if not len(rows):
            break
        listed, bounds = _flatten(tasks[column])
        offered = map_distinct(
            pd.Series(listed, dtype=object), lambda word: number.get(fold_word(word), -1), np.intp
        )
        first, last, wanted = bounds[task[rows]], bounds[task[rows] + 1] - 1, given[rows]
        for slot in reversed(range(np.diff(bounds).max())):
            place = np.minimum(first + slot, last)
            hit = offered[place] == wanted
            choice[rows[hit]] = (place - first)[hit]
    return choice
