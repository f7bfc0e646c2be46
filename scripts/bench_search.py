"""Recall against tasks spent when `build --keywords` searches audio whose text is hidden.

The keywords are drawn from the hidden text. An occurrence is recalled if a task offers its word on
the clip that holds it. Chance offers as many keywords, drawn at random.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np

from kwspot.errors import InputError
from kwspot.study.build import build
from kwspot.study.store import Study
from kwspot.study.tasks import read_recordings, read_tasks
from kwspot.tasks.sources import find_sources
from kwspot.tasks.utterances import cut_utterances
from kwspot.tasks.vocabulary import Vocabulary

LANGUAGES = ("ar", "de", "hi", "ru")
SPEECH = {"Common Voice, unseen": "common_voice", "Talks, seen in training": "subtitled"}
SPENDING = ((1, 0.25), (1, 0.5), (1, 1.0), (2, 1.0), (4, 1.0))  # tasks a clip, and the share kept


def occurrences(source, folder):
    """(word, recording, time) for each word of the recording that makes a good option."""
    vocabulary = Vocabulary(source.language, np.random.default_rng(0))
    try:
        utterances = cut_utterances(source, folder).utterances
    except InputError:  # its text could not be aligned
        return []
    return [
        (word.native, source.name, utterance.start + np.mean(span))
        for utterance in utterances
        for word, span in zip(map(vocabulary.word, utterance.words), utterance.spans, strict=True)
        if vocabulary.suits(word) and len(word.spelling) >= 5
    ]


def measure(sources, folder, count, rng):
    """For each level of spending: tasks, occurrences recalled, as many by chance, and all."""
    said = [each for source in sources for each in occurrences(source, folder / "truth")]
    keywords = rng.permutation(sorted({word for word, _, _ in said}))[:count].tolist()
    said = [each for each in said if each[0] in keywords]
    (folder / "keywords.txt").write_text("\n".join(keywords), "utf-8")
    hidden = [shutil.copy(source.path, folder) for source in sources]
    for number, (each, share) in enumerate(SPENDING):
        build(
            folder / f"study{number}",
            hidden,
            language=sources[0].language,
            keywords=folder / "keywords.txt",
            tasks_per_utterance=each,
            search_share=share,
        )
        with Study.open(folder / f"study{number}") as study:
            tasks = read_tasks(study)
            names = tasks["recording"].map(read_recordings(study)["name"])
        recalled = chance = 0
        for word, name, time in said:
            here = tasks[(names == name) & (time - tasks["offset"]).between(0, tasks["duration"])]
            recalled += word in "|".join(here["native"]).split("|")
            chance += min(4 * len(here) / len(keywords), 1)
        yield len(tasks), recalled, chance, len(said)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--keywords", type=int, default=40, help="in each language")
    arguments = parser.parse_args()
    rng = np.random.default_rng(0)
    print(f"| Speech | Tasks a clip | Tasks | {' | '.join(LANGUAGES)} | All | Chance |")
    print("|---" * (len(LANGUAGES) + 5) + "|")
    for title, name in SPEECH.items():
        figures = []
        for language in LANGUAGES:
            sources = find_sources([arguments.shared / "speech" / name], language=language)
            with tempfile.TemporaryDirectory() as folder:
                figures.append(list(measure(sources, Path(folder), arguments.keywords, rng)))
        for (each, share), rows in zip(SPENDING, np.swapaxes(figures, 0, 1), strict=True):
            tasks, recalled, chance, said = rows.sum(axis=0)
            shares = (*(rows[:, 1] / rows[:, 3]), recalled / said, chance / said)
            cells = " | ".join(f"{value:.0%}" for value in shares)
            print(f"| {title} | {each * share:g} | {tasks:.0f} | {cells} |")


if __name__ == "__main__":
    main()
