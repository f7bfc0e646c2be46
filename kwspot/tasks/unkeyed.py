"""Tasks for utterances with no text. A machine's guess chooses the options, and is never a key."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from kwspot.tasks.distractors import first_fitting, shuffled
from kwspot.tasks.keyed import KeyedTasks
from kwspot.tasks.records import Design, OnDrop, Ranking, Task
from kwspot.tasks.sounds import Word, Words
from kwspot.tasks.utterances import Utterance
from kwspot.tasks.vocabulary import Vocabulary
from kwspot.tasks.words import split_words
from kwspot.terms import UNKNOWN


def searched_tasks(
    rankings: Sequence[Ranking],
    vocabulary: Vocabulary,
    design: Design,
    rng: np.random.Generator,
    on_drop: OnDrop,
) -> list[Task]:
    """Ask each utterance about the keywords that rank highest for it.

    Only the `search_share` of these tasks with the best scores is kept. A list too short to fill a
    task is padded from the corpus.
    """
    scored = []
    for number, ranking in enumerate(rankings):
        waiting = {vocabulary.word(keyword): score for keyword, score in ranking}
        for _ in range(design.tasks_per_utterance):
            if waiting:
                score = next(iter(waiting.values()))
                options = _options(list(waiting), design.options, vocabulary)
                waiting = {word: score for word, score in waiting.items() if word not in options}
                scored.append((score, Task(number, tuple(shuffled(options, rng)), UNKNOWN)))
    scored.sort(key=lambda entry: -entry[0])
    tasks = [task for _, task in scored[: math.ceil(design.search_share * len(scored))]]
    for number in sorted({*range(len(rankings))} - {task.utterance for task in tasks}):
        on_drop(number, "is among the least likely to hold a keyword (--search-share)")
    return tasks


def recognised_tasks(
    utterances: Sequence[Utterance],
    hypotheses: Sequence[str],
    vocabulary: Vocabulary,
    design: Design,
    rng: np.random.Generator,
    on_drop: OnDrop,
) -> list[Task]:
    """Offer one word of each hypothesis, among words that sound like the hypothesis's."""
    guessed = [
        replace(utterance, words=tuple(split_words(text, vocabulary.language)))
        for utterance, text in zip(utterances, hypotheses, strict=True)
    ]
    design = replace(
        design, none_share=0, closeness=1.0 if design.closeness is None else design.closeness
    )
    tasks = KeyedTasks(guessed, vocabulary, design, rng, on_drop).of_any_words()
    return [Task(task.utterance, task.options, UNKNOWN) for task in tasks]


def _options(ranked: list[Word], size: int, vocabulary: Vocabulary) -> list[Word]:
    options = ranked[:1]
    supply = chain(ranked[1:], vocabulary.stand_ins(ranked[0]))
    while len(options) < size:
        options.append(first_fitting(supply, lambda word: not Words(options).resemble(word)))
    return options
