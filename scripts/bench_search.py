"""Recall against tasks spent when `build --keywords` searches audio whose text is hidden.

The keywords are drawn from the hidden text. An occurrence is recalled if a task offers its word on
the clip that holds it. Chance offers as many keywords, drawn at random.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np

from kwspot.study.build import build
from kwspot.study.store import Study
from kwspot.study.tasks import read_tasks
from kwspot.tasks.sources import find_sources
from kwspot.tasks.utterances import cut_utterances
from kwspot.tasks.vocabulary import Vocabulary

SPENDING = ((1, 0.25), (1, 0.5), (1, 1.0), (2, 1.0), (4, 1.0))  # tasks a clip, and the share kept


def occurrences(source, folder, count, rng):
    """`count` of the words that make good options, and (word, time) wherever one is said."""
    vocabulary = Vocabulary(source.language, rng)
    said = [
        (word.native, utterance.start + np.mean(span))
        for utterance in cut_utterances(source, folder).utterances
        for word, span in zip(map(vocabulary.word, utterance.words), utterance.spans, strict=True)
        if vocabulary.suits(word) and len(word.spelling) >= 5
    ]
    keywords = rng.choice(sorted({word for word, _ in said}), count, replace=False).tolist()
    return keywords, [(word, time) for word, time in said if word in keywords]


def measure(source, folder, count, rng):
    """For each level of spending: tasks, occurrences recalled, as many by chance, and all."""
    keywords, said = occurrences(source, folder / "truth", count, rng)
    (folder / "keywords.txt").write_text("\n".join(keywords), "utf-8")
    hidden = shutil.copy(source.path, folder)
    for number, (each, share) in enumerate(SPENDING):
        build(
            folder / f"study{number}",
            hidden,
            language=source.language,
            keywords=folder / "keywords.txt",
            tasks_per_utterance=each,
            search_share=share,
        )
        with Study.open(folder / f"study{number}") as study:
            tasks = read_tasks(study)
        recalled = chance = 0
        for word, time in said:
            here = tasks[(tasks["offset"] <= time) & (time < tasks["offset"] + tasks["duration"])]
            recalled += word in "|".join(here["native"]).split("|")
            chance += min(4 * len(here) / count, 1)
        yield len(tasks), recalled, chance, len(said)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--keywords", type=int, default=40, help="in each language")
    arguments = parser.parse_args()
    rng = np.random.default_rng(0)
    figures = {}
    for source in find_sources([arguments.shared / "speech" / "subtitled"]):
        with tempfile.TemporaryDirectory() as folder:
            rows = measure(source, Path(folder), arguments.keywords, rng)
            figures[source.language] = np.array(list(rows))
    print(f"| Tasks a clip | Tasks | {' | '.join(figures)} | All | Chance |")
    print("|---" * (len(figures) + 4) + "|")
    for level, (each, share) in enumerate(SPENDING):
        tasks, recalled, chance, said = sum(rows[level] for rows in figures.values())
        shares = [rows[level, 1] / rows[level, 3] for rows in figures.values()]
        cells = " | ".join(f"{value:.0%}" for value in (*shares, recalled / said, chance / said))
        print(f"| {each * share:g} | {tasks:.0f} | {cells} |")


if __name__ == "__main__":
    main()
