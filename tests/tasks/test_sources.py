import unicodedata

import pytest

from kwspot.errors import InputError
from kwspot.tasks.sources import find_sources
from tests.factories import write

TABLE = 'client_id\tpath\tsentence\tlocale\na\tone.mp3\t"Er kommt.\t{0}\na\tgone.mp3\tWeg.\t{0}\n'


def find(folder, *names, media=None, **options):
    for name in names:
        write(folder / name, "Guten Tag")
    skipped = []
    sources = find_sources(media or [folder], on_skip=skipped.append, **options)
    return sources, [str(skip) for skip in skipped]


@pytest.mark.parametrize(
    ("recording", "text"),
    [
        ("talk.mp3", "talk.de.srt"),
        ("Talk.MP4", "talk.DE.VTT"),
        ("talk.wav", "talk.de-AT.sdh.ass"),
        ("talk.wav", "talk.German.ttml"),
        ("talk.de.wav", "talk.de.lab"),
        ("talk.de.wav", "talk.de.wav.txt"),
        ("мой доклад [1].v2.webm", unicodedata.normalize("NFD", "мой доклад [1].v2.de.srt")),
    ],
)
def test_text_and_language_are_found_by_name(tmp_path, recording, text):
    (source,), skipped = find(tmp_path, recording, text, f"._{recording}")
    assert (source.text_file.name, source.language, skipped) == (text, "de", [])


def test_subtitles_come_before_a_transcript(tmp_path):
    (source,), _ = find(tmp_path, "talk.wav", "talk.txt", "talk.srt", language="German")
    assert (source.subtitles.name, source.text, source.language) == ("talk.srt", None, "de")


@pytest.mark.parametrize(
    "names", [("a.wav", "a.srt"), ("a.raw.wav",), ("a.wav", "a.de.srt", "a.en.srt")]
)
def test_an_unknown_language_is_never_guessed(tmp_path, names):
    sources, (skip,) = find(tmp_path, *names)
    assert not sources
    assert "--language" in skip


def test_the_option_overrules_one_language_and_picks_among_several(tmp_path):
    (source,), _ = find(tmp_path, "a.wav", "a.en.srt", language="de")
    assert source.language == "de"
    (source,), (skip,) = find(tmp_path, "b.wav", "b.de.srt", "b.fr.srt", language="de")
    assert source.subtitles.name == "b.de.srt"
    assert "a.wav: is marked as en" in skip


def test_one_stem_in_two_folders_gives_two_names_in_any_order(tmp_path):
    names = ["a/talk.wav", "b/talk.wav", "b/other.wav"]
    sources, _ = find(tmp_path, *names, language="de")
    assert [source.name for source in sources] == ["a_talk", "b_talk", "other"]
    assert (
        find(tmp_path, media=[tmp_path / n for n in names[::-1] * 2], language="de")[0] == sources
    )


def test_a_second_form_of_a_recording_is_skipped(tmp_path):
    (source,), (skip,) = find(tmp_path, "talk.mp4", "talk.wav", "talk.de.srt")
    assert source.path.name == "talk.wav"
    assert "another form of talk.wav" in skip


def test_a_folder_of_common_voice_languages(tmp_path):
    for locale in ("de", "zh-CN"):
        write(tmp_path / locale / "validated.tsv", TABLE.format(locale))
    sources, skipped = find(tmp_path, "de/clips/one.mp3", "de/clips/bad.mp3", "zh-CN/clips/one.wav")
    assert [(s.language, s.text, s.row) for s in sources] == [
        ("de", '"Er kommt.', 2),
        ("zh", '"Er kommt.', 2),
    ]
    assert sum("row 3: its clip is missing" in skip for skip in skipped) == 2
    assert "bad.mp3: is not listed in validated.tsv" in skipped[-1]
    for given in ("de/validated.tsv", "de/clips", "de/clips/one.mp3"):
        assert [s.text for s in find(tmp_path, media=[tmp_path / given])[0]] == ['"Er kommt.']


def test_text_files_named_by_a_shell_are_not_recordings(tmp_path):
    names = ["talk.wav", "talk.de.srt", "lone.de.srt"]
    (_,), (skip,) = find(tmp_path, *names, media=[tmp_path / name for name in names])
    assert "lone.de.srt: is text" in skip


def test_subtitles_in_a_folder_that_match_no_recording_are_named(tmp_path):
    names = ["talk.wav", "talk (German).srt", "good.wav", "good.de.srt", "good.en.vtt", "notes.txt"]
    _, (skip,) = find(tmp_path, *names, language="de")
    assert "talk (German).srt: is text for none of the recordings" in skip


def test_a_missing_path_is_an_error(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        find_sources([tmp_path / "typo"])
