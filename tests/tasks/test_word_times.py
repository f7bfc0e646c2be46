import json
import subprocess
import sys

import numpy as np
import pytest

from kwspot.audio.clips import write_clip
from kwspot.errors import KwspotError
from kwspot.files.textgrids import read_tiers, read_words, write_textgrid
from kwspot.tasks.word_times import align
from tests.speech import OTHER_SENTENCES, SENTENCES, talk

TALK = talk(SENTENCES[:1])


@pytest.fixture
def media(tmp_path):
    write_clip(tmp_path / "media/one.wav", TALK.samples)
    (tmp_path / "media/one.de.txt").write_text(f"{SENTENCES[0]}!", "utf-8")
    return tmp_path / "media"


def assert_right(textgrid, recording=TALK):
    words = read_words(textgrid)
    assert [word[2] for word in words] == [word[2] for word in recording.words]
    spans = [[word[:2] for word in each] for each in (words, recording.words)]
    np.testing.assert_allclose(*spans, atol=0.12)


def test_the_command_goes_on_past_a_bad_file(media, tmp_path):
    write_clip(media / "bare.wav", TALK.samples)
    arguments = ["align", media, "--language", "German", "-o", tmp_path / "out"]
    run = subprocess.run([sys.executable, "-m", "kwspot", *arguments], capture_output=True)
    assert run.returncode == 0
    assert b"bare.wav: has no text" in run.stderr
    assert_right(tmp_path / "out/one.TextGrid")
    confidences = read_tiers(tmp_path / "out/one.TextGrid")["confidence"]
    assert [0.5 < float(each[2]) <= 1 for each in confidences] == [True] * len(TALK.words)


def test_late_subtitles_give_the_recordings_times(tmp_path):
    recording = talk(SENTENCES[:5])
    recording.source(tmp_path, cues=[(a + 4, b + 4, text) for a, b, text in recording.cues])
    aligned = align(tmp_path / "talk.wav", tmp_path)
    assert_right(tmp_path / "talk.TextGrid", recording)
    assert "late" in aligned.notes[0]


def test_a_doubtful_sentence_is_flagged(media, tmp_path):
    (media / "one.de.txt").write_text(OTHER_SENTENCES[0], "utf-8")
    assert align(media, tmp_path).notes == ("one.wav: the text may not be what is said.",)


def test_only_its_own_textgrids_are_replaced(media, tmp_path):
    assert align(media, tmp_path) == align(media, tmp_path)
    write_textgrid(tmp_path / "one.TextGrid", 1, {"words": [(0, 1, "gold")]})
    with pytest.raises(KwspotError, match="did not write it"):
        align(media, tmp_path)
    assert read_words(tmp_path / "one.TextGrid") == [(0, 1, "gold")]


@pytest.mark.parametrize(("language", "share"), [("ru", 0.85), ("en", 0.94)])
def test_recorded_speech(shared, tmp_path, language, share):
    folder = shared / "speech/word_times" / language
    grids = align(folder / "audio", tmp_path, language=language).textgrids
    found = [(word.start, word.end) for words in grids.values() for word in words]
    gold = [word[:2] for grid in grids for word in read_words(folder / "gold" / grid.name)]
    low, high = np.minimum(found, gold), np.maximum(found, gold)
    assert np.mean((low[:, 1] - high[:, 0]) / (high[:, 1] - low[:, 0]) >= 0.5) >= share


def test_ctc_marks_each_word_from_its_first_letter_to_its_last(tmp_path, monkeypatch):
    transformers = pytest.importorskip("transformers")
    from kwspot.audio.ctc import CtcModel

    tokens = ["<pad>", "|", "A", "B", "<unk>"]
    (tmp_path / "vocab.json").write_text(json.dumps({t: at for at, t in enumerate(tokens)}))
    tokenizer = transformers.Wav2Vec2CTCTokenizer(str(tmp_path / "vocab.json"))
    features = transformers.Wav2Vec2FeatureExtractor()
    transformers.Wav2Vec2Processor(features, tokenizer).save_pretrained(tmp_path)
    sizes = {"hidden_size": 48, "num_hidden_layers": 1, "intermediate_size": 8}
    config = transformers.Wav2Vec2Config(vocab_size=5, conv_dim=[8] * 7, **sizes)
    transformers.Wav2Vec2ForCTC(config).save_pretrained(tmp_path)
    model, second = CtcModel(str(tmp_path)), np.zeros(16_000, np.float32)
    assert np.isfinite(model.cores(second, ["ab"])).all()

    heard = np.zeros(50, int)
    heard[[10, 14, 30, 33]] = 2, 3, 3, 2
    scores = np.log(np.eye(5, dtype=np.float32)[heard] + 1e-4)
    monkeypatch.setattr(model, "_log_probabilities", lambda samples: scores)
    cores = model.cores(second, ["ab", "42", "ba"])
    np.testing.assert_allclose(cores, [[0.2, 0.3], [np.nan] * 2, [0.6, 0.68]], atol=0.011)


def test_ctc_without_its_extra(media, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(KwspotError, match="'models' extra"):
        align(media, tmp_path, aligner="ctc")
