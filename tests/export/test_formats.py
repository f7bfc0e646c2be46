"""Each format is read back by its own library where there is one."""

import json
import subprocess
import sys
from typing import get_args
from xml.etree import ElementTree

import numpy as np
import parselmouth
import pytest
import soundfile
from parselmouth.praat import call
from pympi.Elan import Eaf

from kwspot.errors import KwspotError
from kwspot.export.formats import write_export
from kwspot.export.names import KeywordFormat
from kwspot.files.textgrids import read_tiers
from kwspot.study.labels import decide
from kwspot.study.results import aggregate
from kwspot.study.store import Study
from tests.factories import ANSWERS, make_audio_study, make_study, read_csv, write_noise
from tests.outcomes import rehearse, set_results

# In the time of talk.wav, where the clips start at 1, 6, 11 and 16 s.
FOUND = [(2.0, 2.5, "вода"), (6.25, 6.75, "null"), (18.0, 18.5, "بيت")]
RESULTS = [(1, 1.0, 1.5, 0.95), (0, 0.25, 0.75, 0.6), (0, None, None, 0.0), (2, 2.0, 2.5, 0.9)]
KEYWORD_FORMATS = get_args(KeywordFormat)


@pytest.fixture
def study(tmp_path):
    return set_results(make_audio_study(tmp_path, ANSWERS), RESULTS)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def study_of_words(folder, words):
    """One recording in which each of `words` was found, a second after the last."""
    write_noise(folder / "mein Vortrag.wav", len(words))
    quoted = [word.replace('"', '""') for word in words]
    rows = [f'{n},de,1,a|b,"{word}|b",mein Vortrag.wav,{n}' for n, word in enumerate(quoted)]
    tasks = "\n".join(["task,language,duration,options,native,audio,offset", *rows])
    return set_results(make_study(folder, tasks), [(0, 0.25, 0.5, 1.0)] * len(words))


def rows_of(path, separator):
    lines = path.read_text("utf-8").splitlines()
    return [line.split(separator) for line in lines if not line.startswith(";;")]


def spans_in(out, format):
    """The (start, end, word) that an export asserts, for a study with one recording."""
    match format:
        case "textgrid":
            spans = read_tiers(next(out.glob("*.TextGrid")))["keyword"]
        case "elan":
            found = Eaf(str(next(out.glob("*.eaf")))).get_annotation_data_for_tier("keyword")
            spans = [(start / 1000, end / 1000, word) for start, end, word in found]
        case "audacity":
            spans = rows_of(next(out.glob("*.txt")), "\t")
        case "ctm":
            spans = [(a, float(a) + float(n), word) for _, _, a, n, word, _ in rows_of(out, None)]
        case "lhotse":
            rows = map(json.loads, (out / "supervisions.jsonl").read_text().splitlines())
            spans = [(row["start"], row["start"] + row["duration"], row["text"]) for row in rows]
        case "nist":
            terms = ElementTree.parse(out / "kwlist.xml").getroot()
            words = {term.get("kwid"): term.findtext("kwtext") for term in terms}
            spans = [
                (
                    kw.get("tbeg"),
                    float(kw.get("tbeg")) + float(kw.get("dur")),
                    words[of.get("kwid")],
                )
                for of in ElementTree.parse(out / "kwslist.xml").getroot()
                for kw in of
                if kw.get("decision") == "YES"
            ]
        case "clips":
            spans = read_csv(out / "metadata.csv")[["start", "end", "word"]].to_numpy()
    return sorted(
        (round(float(start), 3), round(float(end), 3), word) for start, end, word in spans
    )


def said_in(out):
    """The names and text of an export's data files."""
    files = [out] if out.is_file() else out.glob("[!.R]*.*")
    return {file.name: file.name + file.read_text("utf-8") for file in files}


@pytest.mark.parametrize("format", KEYWORD_FORMATS)
def test_located_keywords_are_in_the_recordings_time(study, out, format):
    done = write_export(study, out, format=format)
    assert spans_in(out, format) == FOUND
    assert (done.count, done.doubtful, done.unlocated) == (3, 0, 1)
    assert not any("simulated" in text or "Jürgen" in text for text in said_in(out).values())


@pytest.mark.parametrize("format", KEYWORD_FORMATS)
def test_a_threshold_replaces_the_earlier_export(study, out, format):
    write_export(study, out, format=format)
    assert write_export(study, out, format=format, min_confidence=0.9).doubtful == 1
    assert spans_in(out, format) == [FOUND[0], FOUND[2]]
    assert not (out / "null").exists()
    write_export(study, out, format=format, min_confidence=1)
    assert spans_in(out, format) == []


@pytest.mark.parametrize("format", [*KEYWORD_FORMATS, "answers", "results", "workers"])
def test_simulated_answers_are_declared_in_the_data_itself(tmp_path, out, format):
    study = set_results(rehearse(make_audio_study(tmp_path)), RESULTS)
    assert write_export(study, out, format=format).simulated
    files = said_in(out)
    files.pop("recordings.jsonl", None)  # no answer goes into it
    assert files and all("simulated" in text for text in files.values())
    if format in KEYWORD_FORMATS:
        assert spans_in(out, format) == FOUND


@pytest.mark.parametrize("format", KEYWORD_FORMATS)
def test_corrections_are_marked_and_nothing_poses_as_a_transcript(study, out, format):
    with Study.open(study) as opened:
        decide(opened, 0, "corrected", 2, 0.5, 1.0)
    write_export(study, out, format=format)
    assert spans_in(out, format) == [(1.5, 2.0, "город"), *FOUND[1:]]
    note = (out if out.is_file() else next(out.glob("README*"))).read_text("utf-8")
    assert "corrected" in note and "not a transcript" in note


@pytest.mark.parametrize("format", KEYWORD_FORMATS)
def test_awkward_words_stay_words_and_stay_inside_the_folder(tmp_path, out, format):
    words = ["../x", '<b>&"', "CON", "Sie", "sie", "test", "zwei Worte"]
    study = study_of_words(tmp_path, words)
    before = set(tmp_path.iterdir())
    write_export(study, out, format=format)
    expected = [word.replace(" ", "_") if format == "ctm" else word for word in words]
    assert [word for _, _, word in spans_in(out, format)] == expected
    assert set(tmp_path.iterdir()) == {*before, out}
    if format == "clips":
        assert len({file.parent.name.casefold() for file in out.glob("*/*.wav")}) == len(words)


def test_hugging_face_loads_every_clip_though_a_word_names_a_split(tmp_path, out, monkeypatch):
    datasets = pytest.importorskip("datasets")
    # Not through the environment: the hub's client reads that once, for every later test too.
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    words = ["test", "train station", "вода"]
    write_export(study_of_words(tmp_path, words), out, format="clips")
    options = {"data_dir": str(out), "streaming": True}  # so that it needs no audio codec
    loaded = datasets.load_dataset("audiofolder", cache_dir=str(tmp_path / "cache"), **options)
    assert list(loaded) == ["train"]
    rows = loaded["train"].with_format("arrow").iter(100)
    assert sorted(next(rows)["word"].to_pylist()) == sorted(words)


def test_praat_opens_a_textgrid_with_every_tier(study, out):
    write_export(study, out, format="textgrid", marks=True)
    grid = parselmouth.read(str(out / "talk.TextGrid"))
    assert grid.xmax == 21
    labels = [
        call(grid, "Get label of interval", tier, call(grid, "Get interval at time", tier, 2.2))
        for tier in range(1, 5)
    ]
    assert labels == ["вода", "voda", "0.950", "t1"]
    tiers = read_tiers(out / "talk.TextGrid")
    assert tiers["not located"] == [(11, 13.5, "somewhere here: पानी (pani)")]
    workers = [spans for name, spans in tiers.items() if name.startswith("w-")]
    assert len(workers) == 3 and [(2.05, 2.55, "voda"), (6.25, 6.75, "null")] in workers


def test_without_audio_each_task_has_its_own_textgrid(tmp_path, out):
    tasks = "task,language,duration,options\n" + "".join(
        f"{name},de,2,a|b\n" for name in ("007", "7", "A", "a", "../up")
    )
    study = set_results(make_study(tmp_path, tasks), [(1, 0.5, 1.0, 0.8)] * 5)
    write_export(study, out, format="textgrid")
    files = list(out.glob("*.TextGrid"))
    assert len({file.name.casefold() for file in files}) == 5
    assert all(read_tiers(file)["keyword"] == [(0.5, 1.0, "b")] for file in files)
    with pytest.raises(KwspotError, match="no audio"):
        write_export(study, tmp_path / "clips", format="clips")


@pytest.mark.parametrize("format", ["textgrid", "elan"])
def test_tasks_on_one_clip_keep_rival_words_and_give_a_repeat_once(tmp_path, out, format):
    write_noise(tmp_path / "talk.wav", 3)
    tasks = "task,language,duration,options,audio,offset\n" + "".join(
        f"{name},de,2,a|b,talk.wav,1\n" for name in "xyz"
    )
    results = [(0, 0.5, 1.0, 0.7), (0, 0.55, 1.0, 0.9), (1, 0.75, 1.25, 0.8)]
    done = write_export(set_results(make_study(tmp_path, tasks), results), out, format=format)
    assert done.count == 2
    if format == "elan":
        document = Eaf(str(out / "talk.eaf"))
        assert document.get_annotation_data_for_tier("keyword") == [(1550, 2000, "a")]
        assert document.get_annotation_data_for_tier("keyword #2") == [(1750, 2250, "b")]
    else:
        assert spans_in(out, format) == [(1.55, 2.0, "a"), (1.75, 2.25, "b")]


def test_keywords_that_nobody_listened_for_say_so(study, tmp_path, out):
    (tmp_path / "new").mkdir()
    for folder, says_so in ((study_of_words(tmp_path / "new", ["Haus"]), True), (study, False)):
        write_export(folder, out, format="ctm")
        assert ("Not from listeners" in out.read_text("utf-8")) == says_so


def test_keywords_on_unanswered_tasks_are_counted_and_listed(tmp_path, out):
    answers = ANSWERS.replace("7,7,bayt,2.0,2.5", "")
    study = set_results(make_audio_study(tmp_path, answers), RESULTS)
    assert write_export(study, out, format="textgrid").unheard == 1
    listed = (out / "README-textgrid.md").read_text("utf-8").split("has answered these tasks")[1]
    assert listed.split("##")[0].split() == ["7", "بيت"]
    write_export(study, out, format="results")
    assert read_csv(out / "results.csv")["answers"].tolist() == ["3", "2", "1", "0"]


@pytest.mark.parametrize(
    ("options", "named"), [({}, ""), ({"method": "vote"}, "vote"), ({"blind": True}, "auto, blind")]
)
def test_a_method_other_than_the_default_is_named(study, out, options, named):
    aggregate(study, **options)
    assert write_export(study, out, format="ctm").method == named
    assert (f"Aggregated with {named}" in out.read_text("utf-8")) == bool(named)
    assert write_export(study, out, format="results").method == named


def test_subtitles_are_not_written_over(study, tmp_path):
    (subtitles := tmp_path / "talk.de.SRT").write_text("1")
    with pytest.raises(KwspotError, match="holds subtitles"):
        write_export(study, subtitles, format="tasks")
    assert subtitles.read_text() == "1"


def test_a_table_is_not_passed_off_as_a_workbook(study, tmp_path):
    with pytest.raises(KwspotError, match=r"writes CSV.*End the name in \.csv"):
        write_export(study, tmp_path / "results.XLSX", format="results")


def test_a_training_clip_is_the_second_around_its_word(study, out):
    write_export(study, out, format="clips")
    talk = soundfile.read(study.parent / "talk.wav", dtype="int16")[0]
    for word, start in (("вода", 1.75), ("null", 6.0)):
        samples, rate = soundfile.read(next((out / word).glob("*.wav")), dtype="int16")
        assert rate == 16_000
        assert np.array_equal(samples, talk[round(start * rate) :][:rate])


@pytest.mark.parametrize("name", ["talk.flac", "talk.mp3"])
def test_lhotse_validates_the_manifests_and_cuts_the_keyword(tmp_path, out, name):
    lhotse = pytest.importorskip("lhotse")
    time = np.arange(3 * 44_100) / 44_100
    tone = 0.5 * np.sin(2 * np.pi * 440 * time) * ((time > 1.5) & (time < 2))
    soundfile.write(tmp_path / name, np.column_stack([tone, tone]), 44_100)
    tasks = f"task,language,duration,options,audio,offset\nt,de,2,a|b,{name},1\n"
    write_export(set_results(make_study(tmp_path, tasks), [(0, 0.5, 1, 1)]), out, format="lhotse")
    recordings = lhotse.load_manifest(out / "recordings.jsonl")
    [keyword] = supervisions = lhotse.load_manifest(out / "supervisions.jsonl")
    lhotse.validate_recordings_and_supervisions(recordings, supervisions, read_data=True)
    heard = recordings["talk"].load_audio(0, keyword.start, keyword.duration)
    assert heard.std() == pytest.approx(0.5 / np.sqrt(2), rel=0.05)


@pytest.mark.parametrize("format", ["tasks", "answers", "results", "workers"])
def test_a_table_goes_to_a_file_or_into_a_folder(study, tmp_path, format):
    (tmp_path / "tables").mkdir()
    done = write_export(study, tmp_path / "tables", format=format)
    assert done.path == tmp_path / "tables" / f"{format}.csv"
    assert len(read_csv(done.path)) == done.count == {"answers": 7, "workers": 3}.get(format, 4)


@pytest.mark.parametrize(
    "options",
    [
        {"format": "srt"},
        {"format": "ctm", "min_confidence": 90},
        {"format": "results", "min_confidence": 0.9},
        {"format": "ctm", "marks": True},
    ],
)
def test_an_option_that_would_do_nothing_is_refused(study, out, options):
    with pytest.raises(KwspotError):
        write_export(study, out, **options)
    assert not out.exists()


def test_the_command_says_what_it_wrote_and_imports_nothing_slow(study, out):
    command = [sys.executable, "-X", "importtime", "-m", "kwspot", "export", study, "-o", out]
    options = ["--format", "TextGrid", "--min-confidence", "0.9"]
    done = subprocess.run(command + options, capture_output=True, text=True, check=True)
    assert "Wrote 2 keywords" in done.stdout and "never located" in done.stdout
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "pandas" in imported
    assert not imported & {"matplotlib", "numba", "librosa", "av", "scipy.stats"}
