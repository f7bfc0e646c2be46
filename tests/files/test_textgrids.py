import numpy as np
import parselmouth
import pytest
from parselmouth.praat import call
from praatio.textgrid import openTextgrid

from kwspot.errors import InputError
from kwspot.files.textgrids import read_tiers, read_words, write_textgrid

LABELS = ["слово", 'say "hi"', '"', "null", "كتاب", "हिन्दी", "two\nlines", "! 12 <exists>", "7"]


def praat_spans(path):
    """Every labelled interval and point, as Praat itself reads the file."""
    grid = parselmouth.read(str(path))
    spans = []
    for tier in range(1, call(grid, "Get number of tiers") + 1):
        if call(grid, "Is interval tier", tier):
            count = call(grid, "Get number of intervals", tier)
            queries = ["start time of interval", "end time of interval", "label of interval"]
        else:
            count = call(grid, "Get number of points", tier)
            queries = ["time of point", "time of point", "label of point"]
        spans += [
            tuple(call(grid, f"Get {query}", tier, entry + 1) for query in queries)
            for entry in range(count)
        ]
    return sorted(span for span in spans if span[2])


@pytest.mark.parametrize("seed", range(10))
def test_any_spans_round_trip_and_open_in_praat(tmp_path, seed):
    rng = np.random.default_rng(seed)
    times = [0, 6.25e-05, 1 / 3, 0.5, 1.25, 2, 2.5]  # few, so spans overlap, touch and vanish
    spans = [
        (*sorted(rng.choice(times, 2).tolist()), LABELS[rng.integers(len(LABELS))])
        for _ in range(15)
    ]
    path = tmp_path / "a.TextGrid"
    write_textgrid(path, 2, {'my "words"': spans, "blank": []})
    assert read_tiers(path) == {'my "words"': sorted(spans), "blank": []}
    assert praat_spans(path) == sorted(spans)


def test_praatio_reads_a_tiny_time_that_we_wrote(tmp_path):
    write_textgrid(tmp_path / "a.TextGrid", 1, {"words": [(6.25e-05, 0.5, "a")]})
    grid = openTextgrid(tmp_path / "a.TextGrid", includeEmptyIntervals=False)
    assert tuple(grid.getTier("words").entries[0]) == (6.25e-05, 0.5, "a")


@pytest.mark.parametrize("command", ["Save as text file", "Save as short text file"])
def test_reads_what_praat_saves(tmp_path, command):
    grid = call("Create TextGrid", -1, 2, "bell Words", "bell")
    call(grid, "Insert point", 1, 0.3, "ding")
    call(grid, "Insert boundary", 2, 6.25e-05)
    call(grid, "Set interval text", 2, 1, "ещё")
    call(grid, "Set interval text", 2, 2, "item [2]")
    call(grid, command, str(tmp_path / "a.TextGrid"))
    assert read_words(tmp_path / "a.TextGrid") == [(-1, 6.25e-05, "ещё"), (6.25e-05, 2, "item [2]")]


@pytest.mark.parametrize(
    ("tiers", "words"),
    [
        ({"phones": [(0, 1, "j")], "word": [(0, 1, "ja"), (1, 2, "sp")]}, ["ja"]),
        ({"A - words": [(1, 2, "nein")], "B - words": [(0, 1, "ja")]}, ["ja", "nein"]),
        ({"Mary": [(0, 1, "ja")]}, ["ja"]),
    ],
)
def test_finds_the_word_tiers(tmp_path, tiers, words):
    write_textgrid(tmp_path / "a.TextGrid", 2, tiers)
    assert [label for _, _, label in read_words(tmp_path / "a.TextGrid")] == words


@pytest.mark.parametrize(
    "tiers",
    [{"phones": [(0, 1, "j")]}, {"Mary": [(0, 1, "this is a sentence")]}, {"Mary": [], "John": []}],
)
def test_names_the_tiers_when_none_holds_words(tmp_path, tiers):
    write_textgrid(tmp_path / "a.TextGrid", 2, tiers)
    with pytest.raises(InputError, match=f"no word tier.*{next(iter(tiers))}"):
        read_words(tmp_path / "a.TextGrid")


def test_refuses_a_file_cut_off_at_any_line(tmp_path):
    path = tmp_path / "a.TextGrid"
    write_textgrid(path, 2, {"words": [(0, 1, "ja"), (1, 2, "nein")]})
    lines = path.read_text().splitlines()
    for kept in range(1, len(lines)):
        path.write_text("\n".join(lines[:kept]))
        with pytest.raises(InputError, match=r"cut short|not a TextGrid"):
            read_tiers(path)


def test_other_tools_files_read_as_in_praat(shared):
    paths = sorted((shared / "textgrids").glob("*.TextGrid"))
    assert paths
    for path in paths:
        ours = sorted(span for tier in read_tiers(path).values() for span in tier)
        intervals = [(a, b, text.strip()) for a, b, text in praat_spans(path) if b > a]
        assert ours == sorted(span for span in intervals if span[2]), path.name
