import errno
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile

from kwspot.audio.clips import read_clip
from kwspot.crowd.ingest import ingest
from kwspot.errors import KwspotError
from kwspot.study import runners
from kwspot.study.answers import read_answers
from kwspot.study.build import Counts, build
from kwspot.study.store import Study
from kwspot.tasks import preparation
from kwspot.terms import UNKNOWN
from tests.factories import read_csv, write
from tests.talks import SENTENCES, contents, tasks_of, write_talk

GERMAN = SENTENCES["de"]


@pytest.fixture(scope="module")
def talks(tmp_path_factory):
    """Five recordings of three utterances each."""
    folder = tmp_path_factory.mktemp("talks") / "мои записи"
    for number in range(5):
        write_talk(folder / f"talk{number}.wav", GERMAN[3 * number : 3 * number + 3])
    return folder


@pytest.fixture(scope="module")
def reference(talks, tmp_path_factory):
    study = tmp_path_factory.mktemp("reference")
    build(study, talks, cores=1)
    return study


def test_tasks_play_their_part_of_the_recording(talks, reference):
    tasks = tasks_of(reference)
    assert list(tasks["text"]) == GERMAN[:15]
    numbered = tasks["name"].str[:-5]  # less the digest
    assert list(numbered[:4]) == ["talk0-0001", "talk0-0002", "talk0-0003", "talk1-0001"]
    assert len(list(reference.glob("clips/*/*"))) == 15
    for task in tasks.itertuples():
        whole = read_clip(talks / f"talk{task.recording - 1}.wav")
        first, size = round(task.offset * 16_000), round(task.duration * 16_000)
        assert np.array_equal(read_clip(reference / task.clip), whole[first : first + size])
    keyed = tasks[tasks["key"] >= 0]
    assert len(keyed) in (7, 8)
    assert (keyed["aligned_end"] - keyed["aligned_start"] >= 0.2).all()
    assert (keyed["aligned_end"] <= keyed["duration"]).all()
    assert tasks["aligned_confidence"].notna().equals(tasks["key"] >= 0)


def test_an_unguarded_script_on_two_cores_gives_the_same_study(talks, reference, tmp_path):
    files = sorted(map(str, talks.glob("*.wav")), reverse=True)
    script = f"import kwspot\nprint('once')\nkwspot.build({str(tmp_path)!r}, {files!r}, cores=2)"
    command = [sys.executable, write(tmp_path / "script.py", script)]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "once\n"
    assert contents(tmp_path) == contents(reference)


def test_another_seed_gives_other_tasks(talks, reference, tmp_path):
    build(tmp_path, talks, seed=1, cores=1)
    assert contents(tmp_path)[0] != contents(reference)[0]


def test_an_interrupted_build_resumes(talks, reference, tmp_path, monkeypatch):
    def interrupt(stage, done, total):
        if done >= 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build(tmp_path, talks, cores=1, progress=interrupt)
    prepared, prepare = [], runners.prepare
    monkeypatch.setattr(runners, "prepare", lambda job: prepared.append(job) or prepare(job))
    build(tmp_path, talks, cores=1)
    assert len(prepared) == 3
    assert contents(tmp_path) == contents(reference)


def test_recordings_added_one_by_one_keep_the_balance_and_all_that_was_there(talks, tmp_path):
    study = tmp_path / "study"
    build(study, talks / "talk0.wav")
    first = tasks_of(study)
    answers = f"task,worker,word,start,end\n{first['name'][0]},w,None of above,,"
    ingest(study, write(tmp_path / "a.csv", answers))
    for number in range(1, 5):
        built = build(study, sorted(talks.glob("*.wav"))[: number + 1], cores=1)
        assert (built.tasks, built.present) == (3, number)
        counts = Counts.of(tasks_of(study)["key"])
        assert abs(counts.keyword - counts.none) <= 1
    assert tasks_of(study)[:3].equals(first)
    with Study.open(study) as opened:
        assert len(read_answers(opened)) == 1
    before = contents(study)
    assert build(study, shutil.copytree(talks, tmp_path / "moved")).tasks == 0
    assert contents(study) == before


def test_bad_files_are_listed_and_stop_nothing(talks, tmp_path):
    shutil.copy(talks / "talk0.wav", tmp_path)
    shutil.copy(talks / "talk0.de.srt", tmp_path)
    write(tmp_path / "empty.mp3", "")
    write(tmp_path / "text.mp4", "not a video")
    (tmp_path / "dangling.wav").symlink_to(tmp_path / "nowhere")
    soundfile.write(tmp_path / "silent.flac", np.zeros(16_000 * 15), 16_000)
    for name in ("empty", "text", "dangling", "silent"):
        shutil.copy(talks / "talk0.de.srt", tmp_path / f"{name}.de.srt")
    shutil.copy(talks / "talk1.wav", tmp_path / "untold.de.wav")
    study = tmp_path / "study"
    assert build(study, tmp_path, cores=1).tasks == 3
    causes = read_csv(study / "skipped.csv").set_index("file")["cause"]
    assert len(causes) == 5
    assert "--keywords or --asr" in causes[str(tmp_path / "untold.de.wav")]
    assert len(list(study.glob("clips/*"))) == 1
    assert len(build(study, tmp_path, cores=1).skipped) == 5  # its own clips are not recordings


def test_the_list_of_skips_outlasts_later_builds_until_a_file_is_mended(talks, tmp_path):
    def listed():
        return [Path(file).name for file in read_csv(study / "skipped.csv")["file"]]

    study, media = tmp_path / "study", shutil.copytree(talks, tmp_path / "media")
    with (media / "talk0.de.srt").open("a") as subtitles:
        subtitles.write("\n4\n01:00:00,000 --> 01:00:02,000\nViel zu spät.\n")
    write(media / "talk1.wav", "")
    build(study, [media / "talk0.wav", media / "talk1.wav"], cores=1)
    first = (study / "skipped.csv").read_bytes()
    assert listed() == ["talk0.de.srt", "talk1.wav"]
    build(study, [media / "talk0.wav", media / "talk2.wav"], cores=1)
    assert (study / "skipped.csv").read_bytes() == first
    build(study, shutil.copy(talks / "talk1.wav", media))
    assert listed() == ["talk0.de.srt"]


def test_workers_leave_ctrl_c_to_the_build():
    ask = [sys.executable, "-c", "import signal; print(signal.getsignal(signal.SIGINT).name)"]
    handler = signal.getsignal(signal.SIGINT)
    with runners._deaf_to_ctrl_c():
        assert subprocess.check_output(ask, text=True).strip() == "SIG_IGN"
    assert signal.getsignal(signal.SIGINT) is handler


def test_when_nothing_can_be_built_the_cause_is_raised_and_no_study_is_left(tmp_path):
    write(tmp_path / "talk.de.txt", "Guten Morgen")
    with pytest.raises(KwspotError, match=r"talk\.mp3: is empty"):
        build(tmp_path / "study", write(tmp_path / "talk.mp3", ""))
    assert not (tmp_path / "study").exists()


def test_keywords_give_keys_where_there_is_text_and_none_where_there_is_not(tmp_path):
    words = ["garten", "bahnhof", "brücke", "kaninchen", "zitrone", "maschine", "teppich", "wolke"]
    sentences = [f"Dort drüben steht {word} ganz allein" for word in words]
    write_talk(tmp_path / "told.wav", sentences[:3] + GERMAN[15:])
    write_talk(tmp_path / "untold.wav", sentences, subtitles=False)
    keywords = write(tmp_path / "list" / "words.txt", "\n".join(words))
    built = build(tmp_path / "study", tmp_path, language="de", keywords=keywords)
    counts, tasks = built.languages["de"], tasks_of(tmp_path / "study")
    assert counts.keyword == counts.none >= 3
    assert "zitrone" in built.notes[-1]
    unkeyed = tasks[tasks["key"] == UNKNOWN]
    assert set("|".join(unkeyed["native"]).split("|")) <= set(words)
    assert set(unkeyed["text"]) == {""}
    asked = [word in options for word, options in zip(words, unkeyed["native"], strict=True)]
    assert sum(asked) >= 7  # by chance, 4
    fewer = build(
        tmp_path / "fewer",
        tmp_path / "untold.wav",
        language="de",
        keywords=keywords,
        search_share=0.25,
    )
    assert fewer.languages["de"] == Counts(0, 0, 2)


def test_a_hypothesis_is_never_a_key(shared, tmp_path):
    pytest.importorskip("transformers", reason="the models extra is not installed")
    audio = sorted((shared / "speech" / "word_times" / "en" / "audio").glob("*.wav"))[:4]
    copies = [shutil.copy(path, tmp_path) for path in audio]
    build(tmp_path / "study", copies, language="en", asr="openai/whisper-tiny", cores=1)
    tasks = tasks_of(tmp_path / "study")
    assert set(tasks["key"]) == {UNKNOWN}
    assert set(tasks["text"]) == {""}
    said = [
        audio[number - 1].with_suffix(".txt").read_text().lower() for number in tasks["recording"]
    ]
    heard = [
        any(w in text for w in options.split("|"))
        for text, options in zip(said, tasks["native"], strict=True)
    ]
    assert sum(heard) >= 3
    words = "garden window beautiful elephant morning kitchen yellow mountain river pencil"
    listed = write(tmp_path / "list" / "words.txt", words.replace(" ", "\n"))
    options = {"language": "en", "asr": "openai/whisper-tiny", "keywords": listed, "options": 1}
    build(tmp_path / "listed", copies[0], **options)
    assert list(tasks_of(tmp_path / "listed")["native"]) == ["beautiful"]


def test_a_cluster_that_loses_a_worker_gives_the_same_study(talks, reference, tmp_path):
    distributed = pytest.importorskip("distributed", reason="the cluster extra is not installed")
    cluster = distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None)
    address = cluster.scheduler_address
    command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host", "127.0.0.1"]
    command += ["--nthreads", "1", "--no-nanny", "--no-dashboard"]
    workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=tmp_path) for _ in range(2)]
    busy = []

    def kill_one(stage, done, total):
        if stage == "Listening" and done == 1:
            busy.extend(
                worker for worker in cluster.scheduler.workers.values() if worker.processing
            )
            os.kill(busy[0].pid, signal.SIGKILL)

    try:
        with cluster:
            cluster.wait_for_workers(2, timeout=120)
            build(tmp_path / "study", talks, scheduler=address, progress=kill_one)
    finally:
        for worker in workers:
            worker.kill()
            worker.wait()
    assert busy
    assert contents(tmp_path / "study") == contents(reference)


def test_every_common_voice_language_builds(shared, tmp_path):
    for package in ("rjieba", "fugashi", "pythainlp"):
        pytest.importorskip(package, reason="the asian extra is not installed")
    built = build(tmp_path, shared / "speech" / "common_voice", cores=1)
    assert list(built.languages) == ["ar", "de", "fa", "hi", "ja", "ru", "rw", "th", "tr", "zh"]
    for counts in built.languages.values():
        assert counts.total >= 8
        assert abs(counts.keyword - counts.none) <= 1


def test_two_builds_cannot_share_a_study(talks, tmp_path):
    def build_again(stage, done, total):
        build(tmp_path, talks)

    with pytest.raises(KwspotError, match="another build"):
        build(tmp_path, talks, progress=build_again)


def test_a_fault_on_one_recording_is_a_skip_but_a_full_disk_is_not(talks, tmp_path, monkeypatch):
    def fail_once(source, *arguments, **options):
        if source.name == "talk0":
            raise fault
        return cut(source, *arguments, **options)

    cut, files = preparation.cut_utterances, [talks / "talk0.wav", talks / "talk1.wav"]
    monkeypatch.setattr(preparation, "cut_utterances", fail_once)
    fault = OSError(errno.ENOSPC, "No space left on device")
    with pytest.raises(OSError, match="No space"):
        build(tmp_path, files)
    assert not Study.exists(tmp_path)
    fault = ZeroDivisionError()
    built = build(tmp_path, files)
    assert (built.tasks, [skip.file for skip in built.skipped]) == (3, files[:1])
