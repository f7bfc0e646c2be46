"""The pages in headless Chromium, through the real server."""

import io
import re
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from kwspot.crowd.ingest import ingest
from tests.factories import write
from tests.serving import (
    CLICK,
    DURATION,
    KEY,
    NONE,
    OWNER,
    Worker,
    make_served_study,
    query,
    server,
)

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
QUIET = ["--disable-background-networking", "--disable-component-update", "--mute-audio"]
PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True}
CONSENT = "<b>Mine</b> & mine alone"
SKIP_INTRO = "([name, token]) => localStorage[name] = JSON.stringify({token})"
KEEP_SOUNDS = """
    const make = URL.createObjectURL;
    URL.createObjectURL = (blob) => make((window.lastSound = blob));
    const play = Audio.prototype.play;
    Audio.prototype.play = function () { return play.call((window.lastAudio = this)); };
"""
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not path:
        pytest.skip("no Chromium or Chrome is on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    (folder / "consent.txt").write_text(CONSENT)
    study = make_served_study(folder, 30, options="a|<i>b</i>|c|d", clip="clips/one.wav")
    options = ["--per-worker", 2, "--consent", folder / "consent.txt", "--allocation", "even"]
    options += ["--prolific", "--id-parameter", "pid", "--completion-code", "DONE"]
    options += ["--screen-out-code", "OUT", "--no-consent-code", "NO"]
    with server(study, *options) as (client, _):
        yield study, client


@pytest.fixture
def visit(browser, served, request):
    """Opens a page. Any fault of a script, or request to another site, fails the test."""
    contexts, faults, home = [], [], str(served[1].base_url).rstrip("/")

    def visit(path=f"/?key={KEY}&pid={request.node.name}", **options):
        contexts.append(browser.new_context(base_url=home, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: home in sent.url or faults.append(sent.url))
        page.add_init_script(KEEP_SOUNDS)
        page.goto(path)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def at_first_task(visit, served, request):
    def start(**options):
        client, name = served[1], request.node.name
        token = Worker(client, name).headers["Authorization"].split()[1]
        study = client.get(f"/api/study?key={KEY}").json()["id"]
        page = visit(**options)
        page.evaluate(SKIP_INTRO, [f"kwspot {study} {name}", token])
        page.reload()
        see(page, "Recording 1")
        return page

    return start


@pytest.fixture
def stored(served, request):
    """This test's worker's answers, in the order given."""
    return lambda: query(
        served[0],
        "SELECT choice, start, end FROM answers JOIN assignments USING (task, worker)"
        f" JOIN workers ON workers.id = worker WHERE workers.name = '{request.node.name}'"
        " ORDER BY closed",
    )


def see(page, text):
    expect(page.get_by_text(text).locator("visible=true").first).to_be_visible()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def option(page, word):
    return page.get_by_role("radio", name=word, exact=True)


def wait_until_heard(page):
    expect(button(page, "Play")).not_to_have_class(re.compile("inviting"))


def hear(page):
    button(page, "Play").click()
    wait_until_heard(page)


def point(page, time, duration=DURATION):
    box = page.locator("#wave").bounding_box()
    return {"x": box["x"] + box["width"] * time / duration, "y": box["y"] + box["height"] / 2}


def drag(page, start, end, duration=DURATION):
    page.mouse.move(**point(page, start, duration))
    page.mouse.down()
    page.mouse.move(**point(page, end, duration), steps=3)
    page.mouse.up()


def test_a_whole_run_by_mouse(visit, served, stored):
    page = visit()
    see(page, CONSENT)
    button(page, "I agree").click()
    button(page, "Continue").click()
    see(page, "Tick at least one box")
    page.get_by_label("English").check()
    with page.expect_request("**/api/digits/*") as asked:
        button(page, "Continue").click()
    for digits in ("000", asked.value.url[-3:]):
        page.get_by_label("The three numbers").fill(digits)
        button(page, "Continue").click()
        see(page, "That is not what was said" if digits == "000" else "Practice 1")

    for number, truth in enumerate(served[1].get(f"/api/study?key={KEY}").json()["practice"]):
        see(page, truth["lesson"])
        button(page, "Play").click()
        page.evaluate("() => { lastAudio.playbackRate = 8 }")  # to keep the test short
        wait_until_heard(page)
        if number == 0:
            option(page, NONE).check()
            button(page, "Submit").click()
            see(page, f"Not quite: “{truth['word']}” is spoken")
        if truth["word"] != NONE:
            duration = float(page.locator("#view-end").inner_text().split()[0])
            drag(page, truth["start"], truth["end"], duration)
        option(page, truth["word"]).check()
        button(page, "Submit").click()
        see(page, truth["praise"])
        page.locator("#submit").click()

    for number in (1, 2):
        see(page, f"Recording {number}")
        see(page, f"{number - 1} of 2 done")
        hear(page)
        option(page, NONE).check()
        button(page, "Submit").click()
    see(page, "All done")
    page.reload()
    expect(page.locator("#code")).to_have_text("DONE")
    address = "https://app.prolific.com/submissions/complete?cc=DONE"
    expect(page.get_by_role("link", name="Submit your code")).to_have_attribute("href", address)
    assert stored() == [(-1, None, None)] * 2


def test_a_region_dragged_over_a_click_is_stored_within_10_ms(at_first_task, stored):
    page = at_first_task()
    picture = Image.open(io.BytesIO(page.locator("#wave").screenshot())).convert("L")
    drawn = np.flatnonzero(np.asarray(picture)[picture.height // 4] < 160)
    hear(page)
    drag(page, *drawn[[-1, 0]] / picture.width * DURATION)
    page.keyboard.press(str(page.locator("#options span").all_inner_texts().index("<i>b</i>") + 1))
    button(page, "Submit").click()
    see(page, "Recording 2")
    [(choice, *span)] = stored()
    assert choice == 1
    assert span == pytest.approx(CLICK, abs=0.01)


def test_a_selection_stops_at_its_end_and_slow_play_keeps_the_pitch(at_first_task):
    page = at_first_task()
    drag(page, 0.2, 0.35)  # ends in the middle of the click
    end = float(page.get_by_role("slider", name="Word end").get_attribute("aria-valuenow"))
    start = float(page.get_by_role("slider", name="Word start").get_attribute("aria-valuenow"))
    played = page.evaluate("async () => [...new Int16Array(await lastSound.arrayBuffer(), 44)]")
    first, last = np.flatnonzero(played)[[0, -1]] + round(start * 16_000)
    assert first == round(CLICK[0] * 16_000)
    assert 1 <= round(end * 16_000) - last <= 2  # every fourth sample of the click is 0

    button(page, "Play slowly").click()
    assert page.evaluate("[lastAudio.playbackRate, lastAudio.preservesPitch]") == [0.6, True]


def test_submit_needs_the_whole_clip_heard_and_a_span_with_a_word(at_first_task, stored):
    page = at_first_task()

    def refused(reason):
        page.locator("#submit").click(force=True)
        expect(page.locator("#hint.warn")).to_contain_text(reason)

    option(page, NONE).check()
    refused("Play the recording")
    page.evaluate("() => [1, 2].map(() => document.getElementById('play').click())")  # and stop
    drag(page, 0.1, 0.2)
    expect(button(page, "Play selection")).not_to_have_class(re.compile("playing"))
    refused("Play the recording")
    button(page, "Clear").click()
    hear(page)
    option(page, "a").check()
    refused("mark the word")
    assert stored() == []


def test_by_keyboard_alone(at_first_task, stored):
    page = at_first_task()
    page.keyboard.press("Space")
    wait_until_heard(page)
    for key in ["Tab"] * 3 + ["Enter"]:  # places 0.2 to 0.6 s, and goes to the start
        page.keyboard.press(key)
    expect(page.get_by_role("slider", name="Word start")).to_be_focused()
    for key in ["Shift+ArrowRight", "ArrowLeft", "Tab", "Shift+ArrowLeft"]:
        page.keyboard.press(key)
    words = page.locator("#options span").all_inner_texts()
    for key in (str(words.index("c") + 1), "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", name="Recording 2")).to_be_focused()
    assert stored() == [(2, 0.29, 0.5)]


def test_edges_can_be_set_while_it_plays_and_dragged_when_zoomed_in(at_first_task):
    page = at_first_task()

    def span():
        return [
            float(edge.get_attribute("aria-valuenow")) for edge in page.get_by_role("slider").all()
        ]

    page.evaluate(
        "document.getElementById('play').click(); lastAudio.play().then(() => lastAudio.pause())"
    )
    for key, time in (("i", 0.1), ("o", 0.15)):
        page.evaluate("(time) => { lastAudio.currentTime = time }", time)
        page.keyboard.press(key)
    assert span() == [0.1, 0.15]

    button(page, "Zoom").click()
    expect(page.locator("#view-end")).to_have_text("0.65 s")
    drag(page, *CLICK, duration=0.65)
    assert span() == pytest.approx(CLICK, abs=0.005)


def test_by_touch_on_a_small_phone(at_first_task, stored):
    page = at_first_task(**PHONE)
    screen = page.context.new_cdp_session(page)

    def swipe(*times):
        kinds = ["touchStart"] + ["touchMove"] * (len(times) - 1)
        for kind, time in zip(kinds, times, strict=True):
            screen.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point(page, time)]}
            )
        page.wait_for_timeout(200)  # lifted at once it is a fling, which swallows the next tap
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    button(page, "Play").tap()
    wait_until_heard(page)
    swipe(0.3, 0.5, 0.7)
    swipe(0.7, 0.6, 0.4)  # by the end's handle
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    button(page, "Move the start later").tap()
    option(page, "d").tap()
    button(page, "Submit").tap()
    see(page, "Recording 2")
    assert stored() == [pytest.approx((3, 0.31, 0.4), abs=0.005)]


def test_a_reload_or_a_dropped_connection_loses_nothing(at_first_task, stored):
    page = at_first_task()
    hear(page)
    drag(page, *CLICK)
    option(page, "c").check()
    page.reload()
    expect(option(page, "c")).to_be_checked()

    page.route("**/api/answer", lambda route: route.abort())
    button(page, "Submit").click()
    see(page, "The connection has dropped")
    page.reload()
    see(page, "The connection has dropped")
    assert stored() == []
    page.unroute("**/api/answer")
    see(page, "Recording 2")
    expect(page.get_by_role("alert")).to_be_hidden()
    assert stored() == [pytest.approx((2, *CLICK), abs=0.005)]


def test_the_next_clip_is_preloaded_and_a_report_is_no_answer(at_first_task, served, stored):
    page = at_first_task()
    fetched = "performance.getEntries().filter((entry) => entry.name.includes('/audio/')).length"
    page.wait_for_function(f"() => {fetched} == 2")
    page.route("**/api/audio/*", lambda route: route.fulfill(status=404, json={"detail": "gone"}))
    for reason, then in [("garbled", "Play the recording"), ("silent", "did not load")]:
        with page.expect_response("**/api/next"):
            button(page, "Audio not working?").click()
            page.get_by_role("button", name=reason).click()
        see(page, then)
    reasons = query(
        served[0], "SELECT reason FROM assignments WHERE state = 'reported' ORDER BY id"
    )
    assert reasons == [("garbled",), ("silent",)]
    assert stored() == []


def test_a_wrong_key_a_refusal_and_a_screen_out(visit, served):
    page = visit("/?key=wrong")
    page.get_by_label("Access key").fill(KEY)
    button(page, "Continue").click()
    page.get_by_label("Your participant ID").fill("typed-id")
    button(page, "I do not agree").click()
    expect(page.locator("#code")).to_have_text("NO")
    assert query(served[0], "SELECT 1 FROM workers WHERE name = 'typed-id'") == []

    button(page, "Go back").click()
    button(page, "I agree").click()
    for language in ("German", "Russian"):
        page.get_by_label(language).check()
    button(page, "Continue").click()
    expect(page.locator("#code")).to_have_text("OUT")
    assert query(served[0], "SELECT languages FROM workers WHERE name = 'typed-id'") == [("de|ru",)]


def test_the_owner_accepts_and_corrects(visit, served, tmp_path):
    rows = "".join(f"secret-name-{n % 3},by-file-{n},a,0.3,0.4\n" for n in range(15))
    ingest(served[0], write(tmp_path / "answers.csv", f"task,worker,word,start,end\n{rows}"))
    page = visit(f"{OWNER}/review")
    button(page, "Accept").first.click()
    see(page, "Accepted.")
    page.get_by_role("link", name="Correct").last.click()
    option(page, "d").check()
    drag(page, 0.5, 0.7)
    button(page, "Save correction").click()
    page.wait_for_url("**/review")
    accepted, corrected = query(served[0], "SELECT kind, choice, start, end FROM labels")
    assert (accepted[0], corrected[0]) == ("accepted", "corrected")
    assert corrected[1:] == pytest.approx((3, 0.5, 0.7), abs=0.005)
