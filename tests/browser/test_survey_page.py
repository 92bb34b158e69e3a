"""The survey's page in Chromium, opened from a file with the network off."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest
import surveys
from real_window import wait_for
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys

from softness.core.io.replacing import Destination
from softness.core.surveys.results import import_into

_QUIET = "disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
PHONE = {"deviceMetrics": {"width": 360, "height": 640, "pixelRatio": 2, "touch": True, "mobile": True}}


@pytest.fixture
def survey(tmp_path):
    return surveys.written(tmp_path / "survey")


@pytest.fixture
def page(request, survey, tmp_path):
    options = webdriver.ChromeOptions()
    for flag in ("headless", *_QUIET.split(), *["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)):
        options.add_argument(f"--{flag}")
    options.add_experimental_option("prefs", {"download.default_directory": str(tmp_path)})
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    if getattr(request, "param", None):
        options.add_experimental_option("mobileEmulation", request.param)
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as browser:
        browser.set_network_conditions(offline=True, latency=0, throughput=0)
        browser.get(Path(shutil.copy(tmp_path / "survey/survey.html", tmp_path)).as_uri())
        yield browser
        assert browser.get_log("browser") == []


def find(page, selector):
    return page.find_element("css selector", selector)


def photograph(page, name):
    if folder := os.environ.get("SOFTNESS_SCREENSHOTS"):
        page.save_screenshot(f"{folder}/{name}.png")


def begin(page, rater):
    find(page, "#rater").send_keys(rater, Keys.ENTER)


def shown(page, survey):
    """The question, known by its picture alone."""
    source = page.execute_script("return Object.keys(survey.pictures).find(id => survey.pictures[id] === picture.src)")
    time.sleep(0.16)  # The page ignores an answer that comes before the picture can have been seen.
    return survey.by_id[source]


def press(page, answer):
    ActionChains(page, duration=0).send_keys(answer[0]).perform()


def test_a_rater_qualifies_answers_by_key_reloads_and_downloads(page, survey, tmp_path):
    assert len(page.find_elements("css selector", "#examples img")) == 3
    begin(page, "<b>Ann é")
    for slip in (True, False, False, False, False):
        press(page, (surveys.wrongly if slip else surveys.by_height)(shown(page, survey)))
    find(page, "#more").click()
    for place in range(50):
        if place == 20:
            page.refresh()
            press(page, surveys.wrongly(shown(page, survey)))
            press(page, Keys.BACKSPACE)
            assert find(page, "#place").text == "Batch 1: picture 21 of 50"
        press(page, surveys.by_height(shown(page, survey)))
    assert find(page, "#download").is_displayed()
    assert find(page, "#more").text == "Do another batch (1 left)"
    time.sleep(0.5)
    find(page, "#more").click()
    find(page, "#stop").click()  # Second thoughts do not cost the finished batch.
    downloads = wait_for(lambda: list(tmp_path.glob("answers-*.json")), "the download")
    assert (
        import_into(Destination(tmp_path / "survey"), downloads, 0)[0]
        == "55 new answers. In all, 1 batch accepted: 45 labels"
    )
    assert "<b>Ann é" in (tmp_path / "survey/answers.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_on_a_phone_all_fits_and_three_right_of_five_do_not_qualify(page, survey):
    photograph(page, "survey_welcome")
    begin(page, "Bo")
    photograph(page, "survey_question")
    assert page.execute_script("return document.documentElement.scrollWidth") == 360
    for slip in (True, True, False, False, False):
        button = find(page, f"[value={(surveys.wrongly if slip else surveys.by_height)(shown(page, survey))}]")
        assert button.rect["height"] >= 44
        assert button.rect["y"] + button.rect["height"] < 640
        time.sleep(0.35)  # Or the same button twice would be a double tap.
        button.click()
    page.refresh()
    assert "ends here" in find(page, "#advice").text
    assert not find(page, "#more").is_displayed()


def people(page):
    return json.loads(page.execute_script("return localStorage.getItem(STORE)"))["people"]


def given(page):
    return [each["answer"] for each in people(page)[-1]["answers"]]


def qualify(page, survey, count=5):
    for _ in range(count):
        press(page, surveys.by_height(shown(page, survey)))


def tap(page, selector, *gaps):
    """On one spot, whatever comes to lie there: by finger on a phone, or else by mouse.

    The events carry their times, so a busy machine cannot stretch a gap.
    """
    box, touch = find(page, selector).rect, page.execute_script("return navigator.maxTouchPoints")
    spot, when = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}, time.time()
    for gap in (0, *gaps):
        time.sleep(gap)
        when += gap
        for by_finger, by_mouse in (("touchStart", "mousePressed"), ("touchEnd", "mouseReleased")):
            if touch:
                event = {"type": by_finger, "touchPoints": [spot] * (by_finger == "touchStart")}
            else:
                event = {"type": by_mouse, "button": "left", "clickCount": 1, **spot}
            page.execute_cdp_cmd(f"Input.dispatch{'Touch' if touch else 'Mouse'}Event", {**event, "timestamp": when})
    time.sleep(0.2)


@pytest.mark.parametrize("page", [None, PHONE], indirect=True)
def test_a_double_tap_is_one_answer_and_a_quick_rater_loses_none(page, survey):
    begin(page, "Ann")
    qualify(page, survey)
    # The next screen's buttons may lie anywhere, so put one under this one.
    page.execute_script(
        "more.style.cssText = choices.style.cssText = 'position: fixed; top: 200px; left: 0; width: 340px'"
    )
    tap(page, "#more", 0.3)
    assert find(page, "#place").text == "Batch 1: picture 1 of 50"
    time.sleep(0.4)
    tap(page, "[value=a]", 0.2)
    tap(page, "[value=b]", 0.4, 0.4)
    tap(page, "[value=same]", 0.55)
    assert given(page)[5:] == ["a", "b", "same", "same"]


@pytest.mark.parametrize(("key", "code", "text"), [("Enter", 13, "\r"), (" ", 32, " ")])
def test_a_held_key_on_a_button_is_one_answer(page, key, code, text):
    begin(page, "Ann")
    page.execute_script("document.querySelector('[value=b]').focus()")
    event = {"key": key, "windowsVirtualKeyCode": code, "text": text}
    for repeat, pause in ((False, 0.2), (True, 0.6), (True, 0.2), (True, 0.2)):
        time.sleep(pause)
        page.execute_cdp_cmd("Input.dispatchKeyEvent", {"type": "keyDown", "autoRepeat": repeat, **event})
    page.execute_cdp_cmd("Input.dispatchKeyEvent", {"type": "keyUp", **event})
    assert given(page) == ["b"]


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_back_keeps_the_later_answers(page, survey):
    begin(page, "Ann")
    for answer in ("a", "b", "same", "a"):
        shown(page, survey)
        press(page, answer)
    tap(page, "#back", 0.2, 0.2)
    page.refresh()
    assert find(page, "[aria-pressed=true]").text == "B is softer"
    shown(page, survey)
    press(page, "a")
    tap(page, "#next", 0.2)
    assert given(page) == ["a", "a", "same", "a"]
    assert find(page, "#place").text == "Short test: picture 5 of 5"


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_a_known_name_is_asked_about_but_not_after_the_instructions(page, survey):
    def come_as(name):
        for button in ("#help", "#swap"):
            time.sleep(0.5)
            find(page, button).click()
        begin(page, name)
        time.sleep(0.5)

    begin(page, "<b>Ann")
    qualify(page, survey, 2)
    find(page, "#help").click()
    begin(page, "")
    assert find(page, "#place").text == "Short test: picture 3 of 5"

    come_as("<b>ann ")
    assert "<b>ann has already answered" in find(page, "#namesake").text
    find(page, "#afresh").click()
    qualify(page, survey, 1)
    assert [len(each["answers"]) for each in people(page)] == [2, 1]

    come_as("<b>Ann")
    find(page, "#namesakes button").click()
    assert find(page, "#place").text == "Short test: picture 3 of 5"
