"""A build on an existing study pays for no utterance twice, and misses none that is new."""

import shutil
from pathlib import Path

import pysubs2
import pytest
import soundfile

from kwspot.crowd.ingest import ingest
from kwspot.errors import InputError, KwspotError
from kwspot.study.build import build
from kwspot.study.store import Study
from kwspot.study.tasks import read_recordings
from kwspot.terms import UNKNOWN
from tests.factories import write
from tests.talks import SENTENCES, contents, tasks_of, write_talk

GERMAN = SENTENCES["de"][:6]


@pytest.fixture
def talk(tmp_path):
    return write_talk(tmp_path / "talks" / "talk.wav", GERMAN)


@pytest.fixture
def study(tmp_path):
    return tmp_path / "study"


def stored_paths(study):
    with Study.open(study) as opened:
        return [Path(path) for path in read_recordings(opened)["path"]]


def transfer(talk, new, how=shutil.move):
    new.parent.mkdir(exist_ok=True)
    for suffix in ".wav", ".de.srt":
        how(talk.with_suffix(suffix), new.with_suffix(suffix))
    return new


@pytest.mark.parametrize("place", ["talks/monday.wav", "other/talk.wav", "other/monday.wav"])
def test_a_moved_or_renamed_recording_is_followed(talk, study, tmp_path, place):
    build(study, talk)
    before, new = contents(study), transfer(talk, tmp_path / place)
    built = build(study, new)
    assert (built.tasks, built.present, stored_paths(study)) == (0, 1, [new])
    assert build(study, transfer(new, talk, shutil.copy)).tasks == 0
    assert contents(study) == before


def test_another_recording_may_take_a_renamed_ones_name(talk, study):
    build(study, talk)
    old = transfer(talk, talk.with_stem("monday"))
    write_talk(talk, SENTENCES["de"][6:9])
    assert build(study, talk.parent, cores=1).tasks == 3
    assert stored_paths(study) == [old, talk]


def test_a_converted_recording_adds_nothing(talk, study):
    build(study, talk)
    before, converted = contents(study), talk.with_suffix(".flac")
    soundfile.write(converted, *soundfile.read(talk))
    talk.unlink()
    for _ in range(2):
        built = build(study, converted)
        assert (built.tasks, built.present, built.skipped) == (0, 1, ())
    assert (contents(study), stored_paths(study)) == (before, [converted])


def test_a_replaced_recording_is_refused(talk, study):
    build(study, talk)
    write_talk(talk, SENTENCES["de"][6:9])
    with pytest.raises(KwspotError, match=r"talk\.wav: differs from the recording"):
        build(study, talk)
    assert len(tasks_of(study)) == 6


def test_a_copy_is_named_and_shares_its_utterances(talk, study):
    transfer(talk, talk.with_stem("talk copy"), shutil.copy)
    built = build(study, talk.parent, cores=1)
    assert any("a copy of" in note for note in built.notes)
    assert (built.tasks, tasks_of(study)["utterance"].nunique()) == (12, 6)


def test_mended_subtitles_add_only_what_was_left_out(talk, study):
    subtitles = talk.with_suffix(".de.srt")
    whole, cues = subtitles.read_bytes(), pysubs2.load(subtitles)
    del cues[2]
    cues.save(subtitles)
    assert build(study, talk).tasks == 5
    before = tasks_of(study)
    subtitles.write_bytes(whole)
    assert build(study, talk).tasks == 1
    after = tasks_of(study)
    assert after[:5].equals(before)
    assert (after["text"][5], after["name"][5][:-5]) == (GERMAN[2], "talk-0006")
    assert all((study / clip).is_file() for clip in after["clip"])
    assert stored_paths(study) == [talk]
    assert build(study, talk).present == 1


def test_text_that_comes_later_gives_keys_in_the_same_recording(talk, study, tmp_path):
    away = shutil.move(talk.with_suffix(".de.srt"), tmp_path)
    keywords = write(tmp_path / "keywords.txt", "\n".join(GERMAN[0].split()))
    assert build(study, talk, language="de", keywords=keywords).tasks
    shutil.move(away, talk.parent)
    build(study, talk)
    assert (tasks_of(study)["key"] != UNKNOWN).sum() == 6
    assert stored_paths(study) == [talk]


def test_answers_to_another_study_of_the_same_recording_are_refused(talk, study, tmp_path):
    build(study, talk)
    build(tmp_path / "other", talk, seed=1)
    rows = [f"{name},w,None of above,," for name in tasks_of(tmp_path / "other")["name"]]
    answers = write(tmp_path / "a.csv", "\n".join(["task,worker,word,start,end", *rows]))
    with pytest.raises(InputError, match=r"has no task.*Other rows with faults: 5"):
        ingest(study, answers)
