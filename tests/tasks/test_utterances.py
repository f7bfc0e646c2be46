import pickle
from dataclasses import replace

import numpy as np
import pysubs2
import pytest

from kwspot.audio.clips import read_clip
from kwspot.errors import InputError
from kwspot.tasks.passages import NOT_SAID, PAST_THE_END
from kwspot.tasks.sources import find_sources
from kwspot.tasks.utterances import cut_utterances
from tests.speech import OTHER_SENTENCES, SENTENCES, talk

TALK = talk(lead=3)


@pytest.fixture
def cut(tmp_path):
    def cut(recording=TALK, *, align=True, **text):
        return cut_utterances(recording.source(tmp_path, **text), tmp_path / "clips", align=align)

    return cut


def texts(found):
    return [utterance.text for utterance in found.utterances]


def retexted(lines):
    return [(start, end, line) for (start, end, _), line in zip(TALK.cues, lines, strict=True)]


def assert_clips_hold_their_words(found, recording=TALK):
    for utterance in found.utterances:
        start, end = utterance.start, utterance.end
        said = [word for word in recording.words if word[1] > start + 0.05 and word[0] < end - 0.05]
        assert [word[2] for word in said] == list(utterance.words)
        assert start - 0.05 <= said[0][0] and said[-1][1] <= end + 0.05
        truth = np.array([word[:2] for word in said]) - start
        np.testing.assert_allclose(utterance.spans, truth, atol=0.12)
        source = recording.samples[round(start * 16_000) : round(end * 16_000)]
        np.testing.assert_allclose(read_clip(utterance.clip), source, atol=2**-16)


def test_clean_subtitles_are_left_alone(cut):
    found = cut(cues=TALK.cues)
    assert (texts(found), found.skipped, found.correction) == (SENTENCES, (), None)
    assert_clips_hold_their_words(found)
    assert pickle.loads(pickle.dumps(found)) == found == cut(cues=TALK.cues)


@pytest.mark.parametrize(("offset", "rate"), [(4, 1), (-2.5, 1), (0.7, 1), (70, 1), (1, 25 / 24)])
def test_offset_and_drift_are_corrected(cut, offset, rate):
    found = cut(cues=[(rate * a + offset, rate * b + offset, text) for a, b, text in TALK.cues])
    times = np.array([TALK.cues[0][0], TALK.cues[-1][1]])
    np.testing.assert_allclose(found.correction.apply(rate * times + offset), times, atol=0.15)
    assert ("late" if offset > 0 else "early") in str(found.correction)
    assert texts(found) == SENTENCES


def test_a_cue_that_is_not_said_is_dropped(cut):
    found = cut(cues=retexted([*SENTENCES[:2], OTHER_SENTENCES[0], *SENTENCES[3:]]))
    assert texts(found) == SENTENCES[:2] + SENTENCES[3:]
    assert [(skip.cause, skip.row) for skip in found.skipped] == [(NOT_SAID, 10)]


@pytest.mark.parametrize(
    "lines",
    [OTHER_SENTENCES, SENTENCES[::-1], ["The baker opens his shop very early"] * 10],
    ids=["other", "reordered", "translated"],
)
def test_wrong_subtitles_are_refused(cut, lines):
    with pytest.raises(InputError, match=rf"talk\.de\.srt: {NOT_SAID}.*translation"):
        cut(cues=retexted(lines))


@pytest.mark.parametrize("size", [1, 3, 100])
def test_cuts_move_to_pauses_wherever_cues_end(cut, size):
    runs = [TALK.words[at : at + size] for at in range(0, len(TALK.words), size)]
    found = cut(cues=[(run[0][0], run[-1][1], " ".join(w[2] for w in run)) for run in runs])
    assert " ".join(texts(found)) == " ".join(SENTENCES)
    assert all(1 < each.end - each.start < 11 for each in found.utterances)
    assert_clips_hold_their_words(found)


@pytest.mark.parametrize("written", [SENTENCES, SENTENCES[5:], OTHER_SENTENCES[:3] + SENTENCES])
def test_a_long_transcript_is_split_at_pauses(cut, written):
    found = cut(text="\n".join(f"{line}." for line in written))
    assert texts(found) == [f"{line}." for line in written if line in SENTENCES]
    assert_clips_hold_their_words(found)


def test_a_short_recording_stays_whole(cut):
    recording = talk(SENTENCES[:2])
    found = cut(recording, text=" ".join(SENTENCES[:2]))
    assert [(each.start, each.end) for each in found.utterances] == [(0, found.duration)]


def test_speech_that_a_short_text_omits_is_cut_off(cut):
    recording = talk(SENTENCES[:2])
    assert_clips_hold_their_words(cut(recording, text=SENTENCES[1]), recording)


def test_without_text_cuts_fall_between_sentences(cut):
    spans = [(each.start, each.end) for each in cut().utterances]
    np.testing.assert_allclose(spans, [cue[:2] for cue in TALK.cues], atol=0.15)


def test_without_alignment_cues_keep_their_times(cut):
    found = cut(cues=[*TALK.cues, (100, 103, "Zu spät")], align=False)
    spans = [(each.start, each.end) for each in found.utterances]
    np.testing.assert_allclose(spans, [cue[:2] for cue in TALK.cues], atol=0.001)
    assert {each.spans for each in found.utterances} == {None}
    assert [skip.cause for skip in found.skipped] == [PAST_THE_END]


@pytest.mark.parametrize("align", [True, False])
def test_subtitles_past_the_end(cut, align):
    with pytest.raises(InputError, match=PAST_THE_END):
        cut(cues=[(a + 3_600, b + 3_600, text) for a, b, text in TALK.cues], align=align)


@pytest.mark.parametrize(
    ("level", "text", "cause"),
    [(0, "Hallo", "is silent"), (0.05, None, "no speech"), (0.05, SENTENCES[0], NOT_SAID)],
)
def test_silence_and_noise(cut, level, text, cause):
    noise = np.random.default_rng(0).normal(0, level, 80_000)
    with pytest.raises(InputError, match=cause):
        cut(replace(TALK, samples=noise), text=text)


@pytest.mark.parametrize("pitches", [[440], [1_000], [262, 330, 392]])
def test_a_tone_is_not_speech_but_can_be_cut_unaligned(cut, pitches):
    times = np.arange(len(TALK.samples)) / 16_000
    tone = replace(TALK, samples=sum(0.1 * np.sin(2 * np.pi * pitch * times) for pitch in pitches))
    with pytest.raises(InputError, match=f"{NOT_SAID}.*--no-align"):
        cut(tone, cues=TALK.cues)
    assert texts(cut(tone, cues=TALK.cues, align=False)) == [text for _, _, text in TALK.cues]


def test_a_text_that_nobody_could_say_in_the_time_is_refused(cut):
    with pytest.raises(InputError, match="far too long"):
        cut(text="ein langes Wort " * 5_000)


def test_recorded_talk_with_faulty_subtitles(shared, tmp_path):
    [source] = find_sources([shared / "speech/subtitled/talk_de.mp3"])
    late = cut_utterances(replace(source, subtitles=shared / "subtitles/late_4s.de.srt"), tmp_path)
    assert late.correction.offset == pytest.approx(-4, abs=0.15)
    assert len(late.utterances) >= 48
    with pytest.raises(InputError, match=NOT_SAID):
        wrong = shared / "subtitles/wrong_speech.de.srt"
        cut_utterances(replace(source, subtitles=wrong), tmp_path)


def test_a_wrong_cue_that_half_fits_clear_speech_is_dropped_and_not_its_neighbour(shared, tmp_path):
    [source] = find_sources([shared / "speech/subtitled/talk_de.mp3"])
    cues, edited = pysubs2.load(source.subtitles), tmp_path / "edited.srt"
    cues[7].text = "Die Katze sitzt heute auf dem warmen Dach und schläft"
    cues.save(edited)
    found = cut_utterances(replace(source, subtitles=edited), tmp_path)
    assert [(skip.cause, skip.row) for skip in found.skipped] == [(NOT_SAID, 30)]
