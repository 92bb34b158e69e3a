"""The survey's page in Chromium, opened from a file with the network off."""

import os
import shutil
import time
from pathlib import Path

import pytest
import surveys
from real_window import wait_for
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys

from softness.core.surveys.results import take_in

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
    assert find(page, "#download").is_displayed() and find(page, "#more").text == "Do another batch (1 left)"
    find(page, "#more").click()
    find(page, "#stop").click()  # Second thoughts do not cost the finished batch.
    downloads = wait_for(lambda: list(tmp_path.glob("answers-*.json")), "the download")
    assert take_in(tmp_path / "survey", downloads, 0)[0] == "55 new answers. In all, 1 batch accepted: 45 labels"
    assert "<b>Ann é" in (tmp_path / "survey/answers.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_on_a_phone_all_fits_and_three_right_of_five_do_not_qualify(page, survey):
    photograph(page, "survey_welcome")
    begin(page, "Bo")
    photograph(page, "survey_question")
    assert page.execute_script("return document.documentElement.scrollWidth") == 360
    for slip in (True, True, False, False, False):
        button = find(page, f"[value={(surveys.wrongly if slip else surveys.by_height)(shown(page, survey))}]")
        assert button.rect["height"] >= 44 and button.rect["y"] + button.rect["height"] < 640
        button.click()
    page.refresh()
    assert "ends here" in find(page, "#advice").text and not find(page, "#more").is_displayed()
