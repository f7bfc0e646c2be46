"""Can a classifier that never listens find the keyword, or tell which tasks have one?

It sees each option's slot, length, frequency, shape, likeness to the others and recurrence in the
study, and the clip's duration. It is trained on one study and tested on another, of other text.
The control replaces our distractors with random corpus words; it must be found out.
"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein
from sklearn.ensemble import HistGradientBoostingClassifier

from kwspot.tasks.corpus import corpus, frequency
from kwspot.tasks.keyed import KeyedTasks
from kwspot.tasks.records import Design
from kwspot.tasks.sounds import Words
from kwspot.tasks.subtitles import read_cues
from kwspot.tasks.utterances import Utterance
from kwspot.tasks.vocabulary import Vocabulary
from kwspot.tasks.words import split_words

LANGUAGES = ("ar", "de", "hi", "ru")


def utterance(words, duration):
    return Utterance(0.0, duration, " ".join(words), tuple(words), None, None, Path("clip.wav"))


def sampled_text(language, count, rng):
    """Words drawn by their frequency; one in five comes from the talk's own 60 topic words."""
    words, shares = zip(*corpus(language).items(), strict=True)
    sizes = 1 + rng.poisson(rng.gamma(3, 2, count))
    drawn = rng.choice(len(words), sizes.sum(), p=np.array(shares) / sum(shares))
    topic = rng.integers(len(words), size=60)
    drawn = np.where(rng.random(len(drawn)) < 0.2, rng.choice(topic, len(drawn)), drawn)
    sentences = ([words[at] for at in part] for part in np.split(drawn, sizes.cumsum()[:-1]))
    return [utterance(s, 0.4 + 0.07 * len("".join(s)) * rng.lognormal(0, 0.2)) for s in sentences]


def real_text(shared, language):
    cues = read_cues(shared / "speech" / "subtitled" / f"talk_{language}.{language}.srt")
    return [utterance(split_words(cue.text, language), cue.end - cue.start) for cue in cues]


def study(utterances, vocabulary, rng, *, closeness=None, listed=0, control=False):
    """Features (tasks, options, features), keys, and the distractors' likeness to the speech."""
    design = Design(closeness=closeness)
    maker = KeyedTasks(utterances, vocabulary, design, rng, lambda *_: None)
    if listed:
        counts = Counter(vocabulary.word(word) for each in utterances for word in each.words)
        common = [word for word, _ in counts.most_common() if vocabulary.suits(word)]
        tasks = maker.of_listed_words(common[: 3 * listed : 3])
    else:
        tasks = maker.of_any_words()
    if control:
        pool = list(
            filter(vocabulary.suits, map(vocabulary.word, list(corpus(vocabulary.language))[:5000]))
        )
        tasks = [with_random_distractors(task, pool, rng) for task in tasks]
    shown = Counter(word for task in tasks for word in task.options)
    features, likeness = [], []
    for task in tasks:
        clip = utterances[task.utterance]
        features.append(describe(task.options, shown, clip.end, vocabulary.language))
        distractors = [word for slot, word in enumerate(task.options) if slot != task.key]
        likeness += Words([vocabulary.word(word) for word in clip.words]).similarity(distractors)
    return np.array(features), np.array([task.key for task in tasks]), np.array(likeness)


def with_random_distractors(task, pool, rng):
    options = [
        word if slot == task.key else pool[rng.integers(len(pool))]
        for slot, word in enumerate(task.options)
    ]
    return replace(task, options=tuple(options))


def describe(options, shown, duration, language):
    own = np.array(
        [
            [
                len(word.spelling),
                len(word.native),
                np.log(frequency(word.native, language) + 1e-7),
                shown[word],
                np.mean([Levenshtein.normalized_similarity(word.sound, o.sound) for o in options]),
                sum(map(word.spelling.count, "aeiou")) / len(word.spelling),
                *map(ord, word.spelling[0] + word.spelling[-2:]),
            ]
            for word in options
        ]
    )
    apart = own - own.mean(axis=0)
    slots = np.arange(len(options))
    return np.column_stack([own, apart, np.abs(apart), slots, np.full(len(options), duration)])


def guess(train, test):
    """Flags: was the keyword found in each keyword task, and its presence in each task."""

    def model():
        return HistGradientBoostingClassifier(max_iter=40, max_depth=4, random_state=0)

    def summary(x):
        return np.hstack([x.min(axis=1), x.mean(axis=1), x.max(axis=1)])

    (x, keys, _), (test_x, test_keys, _) = train, test
    is_key = np.arange(x.shape[1]) == keys[:, None]
    finder = model().fit(x.reshape(-1, x.shape[2]), is_key.ravel())
    scores = finder.predict_proba(test_x.reshape(-1, x.shape[2]))[:, 1].reshape(len(test_x), -1)
    presence = model().fit(summary(x), keys >= 0).predict(summary(test_x))
    return (scores.argmax(axis=1) == test_keys)[test_keys >= 0], presence == (test_keys >= 0)


def percent(flags):
    share = flags.mean()
    return f"{100 * share:.1f} ± {196 * np.sqrt(share * (1 - share) / len(flags)):.1f}"


def report(title, halves, rng, *, repeats=1, **settings):
    """One row, from a training and a test text in each language."""
    found, told, likeness = [], [], []
    for language, texts in halves.items():
        vocabulary = Vocabulary(language, rng)
        builds = ([study(t, vocabulary, rng, **settings) for _ in range(repeats)] for t in texts)
        train, test = ([*map(np.concatenate, zip(*each, strict=True))] for each in builds)
        for into, values in zip(
            (found, told, likeness), (*guess(train, test), test[2]), strict=True
        ):
            into.append(values)
    found, told, likeness = map(np.concatenate, (found, told, likeness))
    print(
        f"| {title} | {len(told):,} | {percent(found)} | {percent(told)} | {likeness.mean():.2f} |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--tasks", type=int, default=1000, help="in each study")
    parser.add_argument("--languages", nargs="+", default=LANGUAGES)
    arguments = parser.parse_args()
    rng = np.random.default_rng(0)
    sampled = {
        language: [sampled_text(language, arguments.tasks, rng) for _ in range(2)]
        for language in arguments.languages
    }
    print(
        "| Text, distractors | Test tasks | Keyword found, % (chance 25) "
        "| Presence told, % (chance 50) | Likeness to the speech |"
    )
    print("|---|---|---|---|---|")
    report("Sampled, default", sampled, rng)
    report("Sampled, easy", sampled, rng, closeness=0.0)
    report("Sampled, hard", sampled, rng, closeness=1.0)
    report("Sampled, a list of 30 keywords", sampled, rng, listed=30)
    report("Sampled, control", sampled, rng, control=True)
    if (arguments.shared / "speech").is_dir():
        texts = {
            language: real_text(arguments.shared, language) for language in arguments.languages
        }
        real = {language: (text[::2], text[1::2]) for language, text in texts.items()}
        report("Subtitles, default", real, rng, repeats=arguments.tasks // 50)
        report("Subtitles, control", real, rng, repeats=arguments.tasks // 50, control=True)


if __name__ == "__main__":
    main()
