import unicodedata

import pytest

from kwspot.errors import InputError
from kwspot.tasks.subtitles import MAX_CUE_CHARACTERS, Cue, read_cues, read_transcript
from kwspot.tasks.words import fold, split_words
from tests.factories import write

RUSSIAN = (
    "1\n00:00:01,000 --> 00:00:02,500\nВсё ещё идёт дождь,\nи мой зонт сломан.\n\n"
    "2\n00:00:03,000 --> 00:00:04,000\nПойдём домой!\n"
)


def srt(*texts):
    blocks = (
        f"{n}\n00:00:{2 * n:02d},000 --> 00:00:{2 * n + 1:02d},900\n{t}\n"
        for n, t in enumerate(texts, 1)
    )
    return "\n".join(blocks)


def read(tmp_path, text, name="talk.srt"):
    skipped = []
    cues = read_cues(write(tmp_path / name, text), on_skip=skipped.append)
    return cues, [(skip.row, skip.cause) for skip in skipped]


def texts(tmp_path, text):
    return [cue.text for cue in read(tmp_path, text)[0]]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (RUSSIAN, "utf-8"),
        (RUSSIAN, "utf-8-sig"),
        (RUSSIAN, "utf-16"),
        (RUSSIAN, "cp1251"),
        (RUSSIAN.replace("\n", "\r\n"), "utf-8"),
        (RUSSIAN.replace("\n", "\r"), "utf-8"),
        (unicodedata.normalize("NFD", RUSSIAN), "utf-8"),
    ],
)
def test_saved_in_any_way(tmp_path, text, encoding):
    assert read_cues(write(tmp_path / "talk.srt", text, encoding)) == [
        Cue(1, 2.5, "Всё ещё идёт дождь, и мой зонт сломан.", 2),
        Cue(3, 4, "Пойдём домой!", 7),
    ]


def test_encoding_can_be_named(tmp_path):
    path = write(tmp_path / "talk.srt", srt("Да"), "koi8-r")
    assert read_cues(path, encoding="koi8-r")[0].text == "Да"


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ('<i>Guten</i> <font color="red">Tag</font>', "Guten Tag"),
        (r"{\an8}Guten\NTag", "Guten Tag"),
        ("&lt;i&gt;Tom &amp; Anna&lt;/i&gt;", "Tom & Anna"),
        ("<v Anna>Guten Tag", "Guten Tag"),
        ("DR. WEBER: Guten Tag", "Guten Tag"),
        ("Anna: Guten Tag", "Guten Tag"),
        ("ANNA (leise):\nGuten Tag", "Guten Tag"),
        ("- Guten Tag.\n- TOM: Hallo.", "Guten Tag. Hallo."),
        (">> Guten Tag", "Guten Tag"),
        ("[Tür\nknarrt] Guten (hustet) Tag *lacht*", "Guten Tag"),
        ("♪ la la ♪ Guten Tag", "Guten Tag"),
        ("\u200f\u202bصباح الخير\u202c", "صباح الخير"),
        ("<ruby>東京<rt>とうきょう</rt></ruby>です", "東京です"),
        ("Er sagte: nein", "Er sagte: nein"),
        ("Um 10:30 ist 2 < 3", "Um 10:30 ist 2 < 3"),
        ("null", "null"),
        ("Bonn --> Köln", "Bonn --> Köln"),
    ],
)
def test_only_speech_is_kept(tmp_path, written, spoken):
    assert texts(tmp_path, srt(written)) == [spoken]


def test_a_label_without_capitals_is_a_name_if_it_recurs(tmp_path):
    said = texts(tmp_path, srt("سامي: مرحبا", "قال لي: تعال", "سامي: شكرا"))
    assert said == ["مرحبا", "قال لي: تعال", "شكرا"]


@pytest.mark.parametrize(
    "cues",
    [
        ["eins<00:00:02.500><c> zwei</c>", "eins zwei\n ", "eins zwei\ndrei", "drei", "drei\nvier"],
        ["eins zwei", "eins zwei\ndrei", "eins zwei\ndrei\nvier"],
        ["eins", "eins zwei", "eins zwei drei", "eins zwei drei\nvier"],
    ],
)
def test_rolling_captions_give_each_word_once(tmp_path, cues):
    assert " ".join(texts(tmp_path, srt(*cues))) == "eins zwei drei vier"


@pytest.mark.parametrize("said", [["Nein.", "Nein.", "Doch."], ["Komm", "Komm her", "Ja"]])
def test_what_is_said_again_is_kept(tmp_path, said):
    assert texts(tmp_path, srt(*said)) == said


def test_unusable_cues_are_named_with_their_rows(tmp_path):
    text = (
        "00:00:01,000 --> 00:00:02,000\n[Musik]\n\n"
        "00:00:05,000 --> 00:00:04,000\nrückwärts\n\n"
        "00:00:xx,000 --> 00:00:07,000\nkaputt\n\n"
        "00:00:08,000 --> 01:00:08,000\nendlos\n\n"
        f"00:00:09,000 --> 00:00:10,000\n{'x' * (MAX_CUE_CHARACTERS + 1)}\n\n"
        "0:0:11 --> 0:0:12.5\ngut\n"
    )
    cues, skipped = read(tmp_path, text)
    assert cues == [Cue(11, 12.5, "gut", 16)]
    assert sorted(skipped) == [
        (1, "holds no speech"),
        (4, "does not end after it starts"),
        (7, "has a time that cannot be read"),
        (10, "lasts over 300 seconds"),
        (13, "has over 5,000 characters"),
    ]


def test_webvtt_ids_and_notes_are_not_speech(tmp_path):
    text = (
        "WEBVTT\n\nintro\n00:01.000 --> 00:02.000 line:0\neins\n\nNOTE bitte\nprüfen\n\n"
        "zweiter Teil\n01:00:03.000 --> 01:00:04.000\nzwei\n"
    )
    assert read(tmp_path, text, "talk.vtt")[0] == [
        Cue(1, 2, "eins", 4),
        Cue(3603, 3604, "zwei", 11),
    ]


def test_ass_comments_and_drawings_are_not_speech(tmp_path):
    text = (
        "[Script Info]\nScriptType: v4.00+\n[Events]\n"
        "Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"
        "Comment: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,Notiz\n"
        "Dialogue: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,{\\p1}m 0 0 l 9 9{\\p0}\n"
        "Dialogue: 0,0:00:01.50,0:00:03.00,Default,Anna,0,0,0,,Ja, {\\i1}gern\\Ngeschehen\n"
    )
    assert read(tmp_path, text, "talk.ass")[0] == [Cue(1.5, 3, "Ja, gern geschehen", 7)]


def test_ttml_frames_ticks_and_nested_times(tmp_path):
    text = """<?xml version="1.0" encoding="UTF-16"?>
    <tt xmlns="http://www.w3.org/ns/ttml" ttp:frameRate="25" ttp:tickRate="1000"><body>
      <div><p begin="25f" end="00:00:02:05">eins<br/><span>zw</span>ei</p></div>
      <div begin="10s"><p begin="500t" dur="1.5s">drei</p>
      <p><span begin="5s" end="6s">vier</span></p></div>
    </body></tt>"""
    cues = read(tmp_path, text, "talk.ttml")[0]
    assert cues == [Cue(1, 2.2, "eins zwei", 3), Cue(10.5, 12, "drei", 4), Cue(15, 16, "vier", 5)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no subtitles"),
        ("Guten Tag", "holds no subtitles"),
        ("<tt><p>", "not valid TTML"),
    ],
)
def test_a_file_without_subtitles_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)


def test_transcripts_are_cleaned_too(tmp_path):
    path = write(tmp_path / "talk.txt", "ANNA: Guten Tag.\n\n[Pause]\nWie geht es?\n")
    assert read_transcript(path) == "Guten Tag.\nWie geht es?"


@pytest.mark.parametrize(
    "name",
    [
        *("cp1251.ru.srt", "cp1252.de.srt", "cp1256.ar.srt", "utf-16.hi.srt"),
        *("rtl_marks.ar.srt", "tagged.de.srt", "rolling.ru.vtt"),
    ],
)
def test_shared_variants_hold_the_clean_files_words(shared, name):
    language = name.split(".")[1]

    def words(path):
        said = " ".join(cue.text for cue in read_cues(path))
        return [fold(word, language) for word in split_words(said, language)]

    clean = shared / "speech" / "subtitled" / f"talk_{language}.{language}.srt"
    assert words(shared / "subtitles" / name) == words(clean)


@pytest.mark.parametrize(
    ("name", "count", "start", "end"),
    [
        ("astisub_example-in-carriage-return.srt", 3, 0, 14.066),
        ("astisub_example-in-html-entities.vtt", 3, 0.331, 9.675),
        ("astisub_example-in.ssa", 4, 124.08, 151.36),
        ("astisub_example-in.ttml", 4, 124.08, 151.36),
        ("astisub_missing-sequence-in.srt", 4, 124.08, 151.36),
        ("cp1251.srt", 1, 0, 5),
        ("mantas_ass.ass", 2, 137.4, 3742.5),
        ("mantas_dfxp.dfxp", 2, 137.4, 3742.5),
        ("mantas_ttml_with_fps_and_multiplier_given.ttml", 1, 15.015, 17.684),
        ("utf16.srt", 1, 0, 1),
        ("youtube_dl.en.vtt", 3, 286.07, 305.069),
    ],
)
def test_other_tools_files(shared, name, count, start, end):
    cues = read_cues(shared / "subtitles" / "public" / name)
    assert (len(cues), cues[0].start, cues[-1].end) == pytest.approx((count, start, end), abs=1e-3)


def test_a_transcript_of_too_many_lines_is_refused(tmp_path):
    with pytest.raises(InputError, match="over 200,000 lines"):
        read_transcript(write(tmp_path / "talk.txt", "Wort\n" * 200_001))
