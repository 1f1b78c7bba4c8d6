"""The console and the participant's display, in a real browser on a simulated run."""

import json
import re
import signal

import cv2
import numpy as np
import pytest
import yaml
from playwright.sync_api import expect

from support.bags import journal, read_with_rosbags
from support.browser import chromium
from support.commands import start
from support.waiting import PATIENCE_S

MARKUP = "<img src=x onerror=alert(1)><b>ö</b>"
STUDY = f"""
extends: embodiment
name: pages
devices: {{wearable: {{}}}}
instructions: {{without: "", with: "Regardez l'objet."}}
objects:
  pink_fork: {{label: "{MARKUP}"}}
  green_cup: {{label: tasse}}
trials: [{{target: pink_fork, destination: green_cup}}]
wording: {{language: fr, trial: "{{target}} dans la {{destination}}"}}
questionnaire: {{title: "{MARKUP}", done: Terminé}}
"""
RECORD_PROMPTS = """() => {
  window.prompts = [];
  const prompt = document.getElementById("prompt");
  new MutationObserver(() => prompts.push(prompt.textContent)).observe(prompt, {childList: true});
}"""
expect.set_options(timeout=PATIENCE_S * 1000)


def open_pages(run, browser):
    run.expect(" trials\n")
    urls = run.pages()
    pages = [browser.new_page() for _ in urls]
    for page, url in zip(pages, urls, strict=True):
        page.goto(url)
    return pages


def press(page, label):
    page.get_by_role("button", name=label).first.click()


def click_the_cup(console):
    """Found in a screenshot, so that the page's own mapping of clicks is checked."""
    scene = console.locator("#scene")
    bgr = cv2.imdecode(np.frombuffer(scene.screenshot(), np.uint8), cv2.IMREAD_COLOR).astype(int)
    rows, columns = np.nonzero(bgr[..., 1] > np.maximum(bgr[..., 0], bgr[..., 2]) + 40)
    scene.click(position={"x": np.median(columns), "y": np.percentile(rows, 65)})


@pytest.mark.realtime
def test_an_assistant_runs_a_sitting_from_the_pages_alone(tmp_path):
    (tmp_path / "pages.yaml").write_text(STUDY)
    out = tmp_path / "out"
    options = ("--sim", "--by-hand", "--study", tmp_path / "pages.yaml", "--out", out)
    with start("run", *options) as run, chromium() as browser:
        console, display = open_pages(run, browser)
        title = console.locator("#title")
        expect(console.locator("#gauges")).to_contain_text(re.compile(r"gaze.*ms.*valid"))
        expect(console.locator("#no-picture")).to_be_hidden()
        expect(console.locator("#alerts li")).to_have_count(0)
        expect(display.locator("html")).to_have_attribute("lang", "fr")
        display.evaluate(RECORD_PROMPTS)

        press(console, "Teach colour")
        console.locator("#object").select_option("green_cup")
        click_the_cup(console)
        expect(console.locator("#taught")).to_contain_text("Taught")
        press(console, "Done")

        for label in ("Calibrate", "Start the check", "Practice is over", "Passed"):
            press(console, label)
        expect(title).to_have_text("Recording trial 1")
        console.reload()
        second = browser.new_page()
        second.goto(console.url)
        expect(second.locator("#scores")).to_contain_text("hidden")
        second.close()

        expect(title).to_have_text("Trials complete")
        late = {"action": "next", "place": "1/measuring/1"}
        assert "moved on" in browser.request.post(console.url + "console/action", data=late).text()
        console.keyboard.press("r")
        console.keyboard.type(f"knocked {MARKUP}\n")
        expect(console.locator("#trials")).to_contain_text("completed, attempt 2")
        console.keyboard.press("y")
        expect(console.locator("#trials")).to_contain_text("success")
        expect(console.locator("#log")).to_contain_text(f"knocked {MARKUP}")
        console.keyboard.press("d")
        expect(console.locator("#scores")).to_contain_text(re.compile(r"Pick: (cue|effector) \("))

        expect(display.locator("#title")).to_have_text(MARKUP)
        expect(display.locator("input.unanswered")).to_have_count(6)
        press(console, "Next block")
        expect(console.locator("#question")).to_contain_text("0 of 6")
        press(console, "Cancel")
        sliders = display.locator("input").all()
        sliders[0].click()  # the very middle, where the hidden thumb already is
        sliders[1].press("End")
        sliders[2].press("Home")
        expect(console.locator("#advice")).to_contain_text("3 of 6")
        prompts = display.evaluate("prompts")
        display.reload()
        expect(display.locator("input.unanswered")).to_have_count(3)
        expect(display.locator("#done")).to_be_disabled()
        for slider in sliders[3:]:
            box = slider.bounding_box()
            slider.click(position={"x": 7 + 0.2 * (box["width"] - 14), "y": 10})
        press(display, "Terminé")
        expect(display.locator("#prompt")).to_contain_text("Thank you")
        assert console.locator("img, b").count() == display.locator("img, b").count() == 0

        expect(console.locator("#advice")).to_contain_text("6 of 6")
        press(console, "Next block")
        expect(console.locator("#blocks .current")).to_have_text("Block 2: wearable, with")
        expect(title).to_have_text("Calibrate the tracker")
        expect(console.locator("#gauges")).to_contain_text("✓ gaze")
        run.node("nodes.glasses3").send_signal(signal.SIGSTOP)
        expect(console.locator("#alerts")).to_contain_text("✕ gaze: has stopped reporting")
        run.node("nodes.glasses3").send_signal(signal.SIGCONT)
        run.signal_all(signal.SIGINT)
        expect(console.locator("#alerts")).to_contain_text("No connection")

    instruction = f"{MARKUP} dans la tasse"
    assert prompts.count(instruction) == 2
    events = [event for event in journal(out / "SIM01") if event["block"] == 1]
    trial = ["instruction", "start", "end", "saved"]
    assert [event["kind"] for event in events if event["kind"] != "check_target"] == [
        *("opened", "calibrated", "gaze_checked", "practised", "proficient"),
        *(*trial, "redo", *trial, "success", "finished"),
    ]
    assert {event["text"] for event in events if event["kind"] in ("start", "end")} == {"pedal"}
    assert next(e["text"] for e in events if e["kind"] == "redo") == f"knocked {MARKUP}"
    bags = sorted((out / "SIM01").glob("block1*"))
    assert [bool(read_with_rosbags(bag)["/gaze_distance"]) for bag in bags] == [True, True]
    ratings = {"mental": 50, "physical": 100, "temporal": 0}
    ratings |= dict.fromkeys(("performance", "effort", "frustration"), 20)
    assert json.loads((out / "SIM01/workload.json").read_text()) == {"1": ratings}
    taught = yaml.safe_load((out / "appearance.yaml").read_text())["green_cup"]
    assert 100 < taught["colour"]["hue_deg"] < 150


def test_arms_move_only_once_hands_are_clear_and_escape_stops_them(tmp_path):
    options = ("--sim", "--by-hand", "--episodes", 1, "--no-glasses", "--out", tmp_path)
    with start("run", "leader_follower", *options) as run, chromium() as browser:
        console, _ = open_pages(run, browser)
        arms = console.locator("#arm-state")
        expect(console.locator("#no-picture")).to_be_hidden()
        expect(arms).to_contain_text("holding")
        bare = browser.request.post(console.url + "console/action", data={"action": "engage"})
        assert (bare.status, bare.text()) == (400, "confirm that all hands are clear")
        console.keyboard.press("a")
        console.keyboard.press("Enter")  # the focus starts on Cancel
        expect(console.locator("#dialog")).to_be_hidden()
        assert "opening" not in run.output
        press(console, "Engage")
        press(console, "Hands are clear")
        expect(arms).to_contain_text("opening")
        console.keyboard.press("o")
        console.keyboard.press("Escape")
        expect(console.locator("#alerts .error").first).to_contain_text("The arms are stopped")
        press(console, "Park")
        press(console, "Hands are clear")
        expect(arms).to_contain_text("parked")
