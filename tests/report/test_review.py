import io
import re
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from PIL import Image, ImageColor

from kwspot.report import plots
from kwspot.report.review import write_review
from kwspot.study.cases import Label, Mark, read_case
from kwspot.study.results import current_results
from kwspot.study.store import Study
from tests.factories import ANSWERS, make_audio_study, make_study, write
from tests.outcomes import rehearse, set_results

RESULTS = [(1, 1.0, 1.5, 0.6), (-1, None, None, 0.7), (0, None, None, 0.0), (2, 2.0, 2.5, 0.9)]


@pytest.fixture
def study(tmp_path):
    return set_results(make_audio_study(tmp_path, ANSWERS), RESULTS)


@pytest.fixture
def case(study):
    with Study.open(study) as opened:
        return read_case(opened, 0, current_results(opened))


def pixels(case):
    return np.asarray(Image.open(io.BytesIO(plots.plot_case(case))).convert("RGB"))


def column(time, duration=3):
    return round(plots.LEFT + (plots.RIGHT - plots.LEFT) * time / duration)


def tasks_on(page):
    return re.findall(r"result for task ([^\"]*)", page.read_text("utf-8"))


def test_the_least_certain_come_first(study):
    done = write_review(study)
    assert tasks_on(done.page) == ["007", "t1", "t2", "7"]
    page = done.page.read_text("utf-8")
    assert "पानी" in page and "never located" in page and "Jürgen" not in page
    assert tasks_on(write_review(study, limit=2).page) == ["007", "t1"]
    assert tasks_on(write_review(study, language="Arabic").page) == ["7"]
    assert len(list((study / "review").rglob("*.png"))) == 1


def test_many_tasks_are_paged_with_the_unanswered_last(tmp_path, monkeypatch):
    monkeypatch.setattr("kwspot.report.review.PAGE", 2)
    tasks = "task,language,duration,options\n" + "".join(f"<i>{n},de,2,a|b\n" for n in range(3))
    study = make_study(tmp_path, tasks, "task,worker,word,start,end\n<i>2,w,a,0,1\n")
    done = write_review(set_results(study, [(-1, None, None, 0.5)] * 2 + [(0, 0, 1, 0.9)]))
    assert tasks_on(done.page) == ["&lt;i&gt;2", "&lt;i&gt;0"]
    assert 'href="page-2.html"' in done.page.read_text("utf-8")
    assert tasks_on(done.page.with_name("page-2.html")) == ["&lt;i&gt;1"]


def test_a_missing_clip_costs_only_its_sound(study, case):
    case.clip.unlink()
    done = write_review(study)
    assert done.shown == 4 and len(done.faults) == 1 and "missing" in done.faults[0]


def test_a_rehearsal_is_declared_on_the_page_and_in_the_plot(tmp_path):
    study = rehearse(make_study(tmp_path))
    assert "Simulated answers" in write_review(study).page.read_text("utf-8")
    with Study.open(study) as opened:
        case = read_case(opened, 0, current_results(opened))
    assert case.gold == Label(0, 0.5, 1.0)
    assert (pixels(case) != pixels(replace(case, simulated=False))).any()


def test_a_mark_has_its_words_colour_at_its_time_and_fades_with_trust(case):
    marks = [Mark(2, 0.2, 0.6, "a", trust=1.0), Mark(3, 2.2, 2.6, "b", trust=0.1)]
    image = pixels(replace(case, clip=None, marks=marks))[:, plots.LEFT :]
    colours = [np.array(ImageColor.getrgb(plots.colour_of(n))) for n in (2, 3)]
    solid = [(abs(image - colour) < 16).all(axis=2) for colour in colours]
    columns = plots.LEFT + np.flatnonzero(solid[0].any(axis=0))
    assert [columns[0], columns[-1]] == pytest.approx([column(0.2), column(0.6)], abs=2)
    assert not solid[1].any()


def test_a_sound_is_drawn_at_its_time(case):
    samples = np.zeros(48_000)
    samples[32_000:40_000] = np.sin(np.arange(8000))
    soundfile.write(case.clip, samples, 16_000)
    image = pixels(replace(case, result=Label(-1, np.nan, np.nan)))
    for rows in (slice(40, 70), slice(120, 230)):  # the waveform's top half, the spectrogram
        dark = plots.LEFT + np.flatnonzero((image[rows, plots.LEFT :, 0] < 128).any(axis=0))
        assert [dark[0], dark[-1]] == pytest.approx([column(2), column(2.5)], abs=3)


def test_five_hundred_marks_fit_one_plot(case):
    marks = [Mark(n % 5 - 1, 0.5, 1.0, "w", trust=np.nan) for n in range(500)]
    assert pixels(replace(case, marks=marks)).shape[0] < 1100


# Renders what the page plays, so that the test can compare samples.
RECORDER = """
window.AudioContext = function () {
  return (window.recorder = new OfflineAudioContext(1, 4 * 16000, 16000));
};
"""


def test_the_page_plays_exactly_the_span(study, case, browser, tmp_path):
    gold = write(tmp_path / "gold.csv", "task,word,start,end\nt1,voda,0.75,1.125\n")
    page = browser.new_page()
    page.add_init_script(RECORDER)
    page.goto(write_review(study, gold=gold, language="ru").page.as_uri())
    page.get_by_role("button", name="Gold").click()
    page.wait_for_selector(".playhead")
    played = page.evaluate("async () => [...(await recorder.startRendering()).getChannelData(0)]")
    span = soundfile.read(case.clip)[0][12_000:18_000]
    assert played[:6000] == pytest.approx(span, abs=1e-4)
    assert not any(played[6000:])
    page.wait_for_selector(".playhead", state="detached")
