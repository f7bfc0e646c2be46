"""How many spellings read as the word sounds, and how fast they come, beside uroman.

Each language's words are sorted and dealt into two halves. The rules were written with only the
first half's errors in view, so the second half shows what to expect of unseen words.
"""

import argparse
import runpy
import time
from functools import partial
from pathlib import Path

import langcodes
from uroman import Uroman

from kwspot.tasks.spelling.romanize import romanize

LANGUAGES = ["ar", "de", "hi", "ru", "fa", "ko", "zh", "ta", "ja", "he"]
COLUMNS = ["", "exact", "first half", "second half", "left out", "uroman"]
COLUMNS += ["start-up s", "ms a word", "uroman ms a word"]


def timed(call):
    start = time.process_time()
    return call(), time.process_time() - start


def measure(language, folder, scorer, uroman):
    said = scorer["read_table"](folder / f"{language}.tsv")
    words = sorted(said)

    def exact(spellings, part=slice(None)):
        pairs = list(zip(words, spellings, strict=True))[part]
        right = sum(scorer["score"](spelling, said[word]) == 1 for word, spelling in pairs)
        return f"{100 * right / len(pairs):.1f}"

    # Enough words to load every table and model that the language uses.
    warm = 30
    first, start_up = timed(partial(romanize, words[:warm], language=language))
    rest, seconds = timed(partial(romanize, words[warm:], language=language))
    ours = first + rest
    peer = partial(uroman.romanize_string, lcode=langcodes.get(language).to_alpha3())
    theirs, their_seconds = timed(lambda: [peer(word) for word in words])
    return [
        language,
        exact(ours),
        exact(ours, slice(0, None, 2)),
        exact(ours, slice(1, None, 2)),
        f"{100 * ours.count('') / len(words):.1f}",
        exact(theirs),
        f"{start_up:.2f}",
        f"{1000 * seconds / len(rest):.2f}",
        f"{1000 * their_seconds / len(words):.2f}",
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=LANGUAGES)
    options = parser.parse_args()
    folder = options.shared / "pronunciation"
    scorer = runpy.run_path(str(folder / "score_roman.py"))
    uroman, loading = timed(Uroman)
    rows = [measure(language, folder, scorer, uroman) for language in options.languages]
    for row in [COLUMNS, ["---"] * len(COLUMNS), *rows]:
        print(f"| {' | '.join(row)} |")
    print(f"\nShares are % of words; times are CPU. uroman's start-up is {loading:.1f} s.")


if __name__ == "__main__":
    main()
