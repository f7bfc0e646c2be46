"""Between the words that tables hold and the choices that the study stores."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kwspot.aggregation.records import Ints
from kwspot.files.cells import distinct, map_distinct
from kwspot.terms import NONE, NONE_OF_ABOVE, UNKNOWN

# A bare "none" is left out: it is a word in some languages, and a blank cell in some programs.
_SAYS_NONE = re.compile(r"none[ _-]?of[ _-]?(the[ _-]?)?above\.?")


def fold_word(word: str) -> str:
    """The form in which words from a table are compared."""
    return " ".join(word.casefold().split())


def says_none(word: str) -> bool:
    return _SAYS_NONE.fullmatch(fold_word(word)) is not None


def count_options(options: "pd.Series[str]") -> Ints:
    """How many words each task offers."""
    return np.array([words.count("|") + 1 for words in options.tolist()], np.intp)


def _flatten(options: "pd.Series[str]") -> tuple[NDArray[np.object_], Ints]:
    """All tasks' words in a row, and where each task's words begin (and the last one's end)."""
    bounds = np.append(0, count_options(options).cumsum())
    return np.array("|".join(options.tolist()).split("|"), object), bounds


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
    choice = np.where(words == NONE_OF_ABOVE, NONE, UNKNOWN)
    # Nearly every word is right to the letter, so only the rest are folded.
    for column, fold in [("options", None), ("options", fold_word), ("native", fold_word)]:
        if len(rows := np.flatnonzero((choice == UNKNOWN) & (words != "").to_numpy())):
            choice[rows] = _slots(tasks[column], task[rows], words.iloc[rows], fold)
    rows = np.flatnonzero(choice == UNKNOWN)
    choice[rows[map_distinct(words.iloc[rows], says_none, bool)]] = NONE
    return choice


def _slots(
    options: "pd.Series[str]",
    task: Ints,
    words: "pd.Series[str]",
    fold: Callable[[str], str] | None,
) -> Ints:
    """Where each word stands among its task's `options`, or UNKNOWN."""
    task, used = pd.factorize(task, sort=True)
    listed, bounds = _flatten(options.take(used))
    codes, given = distinct(words)
    texts = np.concatenate([given, listed])
    numbers, _ = pd.factorize(np.array(list(map(fold, texts)), object) if fold else texts)
    wanted, offered = numbers[codes], numbers[len(given) :]
    first, last = bounds[task], bounds[task + 1] - 1
    slots = np.full(len(task), UNKNOWN)
    for slot in reversed(range(np.diff(bounds).max())):
        slots[(offered[np.minimum(first + slot, last)] == wanted) & (first + slot <= last)] = slot
    return slots
