"""`gaze-teach annotate`, as a real process, in Chromium."""

import contextlib
import gzip
import hashlib
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from annotation.drawn import FRAMES, grip, on_table, picture, write_demonstration, write_video
from playwright.sync_api import expect

from gaze_teach_ros.annotation.catalogue import catalogue
from gaze_teach_ros.annotation.store import annotation_path, load_annotation, save_annotation
from gaze_teach_ros.experiments.simulated_study import load_truth
from support.bags import journal, read_with_rosbags, stamp
from support.browser import chromium
from support.commands import gaze_teach, one_line, start

expect.set_options(timeout=90_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as context:
        yield context


class Screen:
    def __init__(self, page, running):
        self.page, self.running = page, running
        self.url = re.search(r"http\S+", running.output)[0]
        page.goto(self.url)
        self.settle()

    def settle(self):
        self.page.wait_for_selector('body[aria-busy="false"]', state="attached")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def go_to(self, frame):
        self.press("Home", *["Shift+ArrowRight"] * (frame // 10), *["ArrowRight"] * (frame % 10))
        expect(self.page.locator("#position")).to_contain_text(f"Frame {frame} of")

    def click_at(self, point, width_px):
        box = self.page.locator("#video").bounding_box()
        x, y = np.multiply(point, box["width"] / width_px)
        self.page.mouse.click(round(box["x"] + x), round(box["y"] + y))
        self.settle()

    def drag(self, mark, frame, frames):
        box = self.page.locator("#track").bounding_box()
        self.page.get_by_role("slider", name=mark).hover()
        self.page.mouse.down()
        self.page.mouse.move(box["x"] + box["width"] * (frame + 0.5) / frames, box["y"], steps=3)
        self.page.mouse.up()
        self.settle()


@contextlib.contextmanager
def annotating(browser, *arguments):
    with start("annotate", *arguments) as running, contextlib.closing(browser.new_page()) as page:
        running.expect("Annotate at http://127.0.0.1:")
        yield Screen(page, running)


def digests(folder):
    files = [*folder.rglob("*.mcap"), *folder.rglob("metadata.yaml")]
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in files}


def test_a_doubtful_trial_is_corrected_blind_undone_saved_and_accepted(browser, study):
    bags, before = catalogue(study).trials, digests(study)
    bag, truth = bags[4], load_truth(bags[4])
    doubts = ["Place: <b>look</b>"] * 9
    proposed = replace(load_annotation(bag), doubts=doubts, doubtful_frames=[7, 30])
    proposed.destination[:] = 20.0
    save_annotation(bag, proposed)
    annotation_path(bags[0]).write_text("{")
    with annotating(browser, study) as screen:
        page, query = screen.page, f"?name=SIM01/{bag.name}"
        expect(page.locator("#name")).to_contain_text("block 5")
        expect(page.locator("#doubt-list li").first).to_have_text(doubts[0])
        expect(page.locator("#position")).to_contain_text("Frame 7 of")
        assert "gaze" not in page.request.get(f"{screen.url}api/clip{query}").json()
        assert page.request.get(f"{screen.url}api/result{query}").status == 400
        expect(page.locator("#reveal")).to_be_disabled()

        screen.press("d", "2")
        expect(page.locator("#position")).to_contain_text("Frame 30 of")
        screen.click_at(truth.destination[30], 480)
        clicked = load_annotation(bag)
        assert clicked.sources["destination"][30] == "clicked"
        assert np.abs(clicked.destination - truth.destination).max() < 5

        screen.drag("grasp", 11, len(truth.stamps_ns))
        assert load_annotation(bag).grasp_ns == truth.stamps_ns[11]
        screen.drag("release", 4, len(truth.stamps_ns))
        expect(page.get_by_role("alert")).to_contain_text("cannot come before the grasp")
        screen.press("Control+z", "Control+z")
        assert (load_annotation(bag).destination == 20).all()
        screen.press("Control+Shift+z", "Home", "3", "h", "h")
        assert load_annotation(bag).sources["effector"][:3] == ["hidden", "hidden", "tracked"]

        save_annotation(bag, load_annotation(bag))  # as another window would
        screen.press("g")
        expect(page.get_by_role("alert")).to_contain_text("another window")
        assert load_annotation(bag).grasp_ns == proposed.grasp_ns

        screen.press("Enter")
        expect(page.locator("#count")).to_have_text("1 of 8 reviewed")
        expect(page.locator("#name")).not_to_contain_text("block 5")
        page.click("#queue .unreadable")
        expect(page.get_by_role("alert")).to_contain_text("is damaged")
        page.click("#queue .reviewed")
        screen.settle()
        screen.press("v")
        pick, _ = load_annotation(bag).scores()
        expect(page.locator("#scores")).to_contain_text(f"{pick.cue_mean_px:.0f} px to the target")
        screen.press("Home", "g")
        expect(page.locator("#scores")).to_be_hidden()
        assert not load_annotation(bag).reviewed

        for body in ("", "[]", '{"action": "hide", "revision": ""}'):
            assert page.request.post(f"{screen.url}api/edit{query}", data=body).status == 400
        assert page.request.get(f"{screen.url}api/frame?name=../study&frame=0").status == 400
        screen.running.signal_all(9)
        screen.running.wait()
        screen.press("r")
        expect(page.get_by_role("alert")).to_contain_text("was not saved")
    assert load_annotation(bag).corrections == 4
    assert digests(study) == before


def test_a_second_rater_starts_afresh_and_their_agreement_is_told(browser, study):
    for bag in catalogue(study).trials:
        own = load_annotation(bag)
        own.destination += (3, 4)
        save_annotation(bag, replace(own, reviewed=True))
    first = {path: path.read_bytes() for path in study.glob("SIM01/annotations/*.json")}
    with annotating(browser, study, "--rater", "R2", "--sample", 0.25) as screen:
        expect(screen.page.locator("#count")).to_have_text("0 of 2 reviewed")
        screen.press("Enter")
        screen.press("Enter")
        expect(screen.page.locator("#summary")).to_contain_text("destination 5.0")
    found = json.loads(gaze_teach("agreement", study, "--json").stdout)["r2"]
    assert (found["trials"], found["verdicts"]) == (2, 4)
    assert found["points_px"] == pytest.approx({"target": 0, "destination": 5, "effector": 0})
    assert first == {path: path.read_bytes() for path in first}


def test_trials_are_cut_from_an_unmarked_recording_to_the_frame(browser, tmp_path):
    (card := tmp_path / "card/20260101T090000Z").mkdir(parents=True)
    write_video(card / "scenevideo.mp4", map(picture, range(FRAMES)))
    gaze = {"type": "gaze", "data": {"gaze2d": [0.25, 0.5]}}
    lines = (json.dumps(gaze | {"timestamp": n / 50}) for n in range(2 * FRAMES))
    (card / "gazedata.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    study = tmp_path / "study"
    gaze_teach("import", "glasses3", card, "--out", study / "P01")
    before = digests(study)
    assert "--study" in one_line(gaze_teach("annotate", study))

    with annotating(browser, study, "--study", "embodiment") as screen:
        page = screen.page
        for frame in (23, 3, 4):
            screen.go_to(frame)
            grey = page.evaluate("video.getContext('2d').getImageData(9, 9, 1, 1).data[1]")
            assert round(grey / 7) == frame
        for last in (20, 30):  # the second time is a redo
            screen.go_to(4)
            screen.press("s")
            screen.go_to(last)
            screen.press("e")
            page.select_option("[name=device]", "umi")
            page.select_option("[name=trial]", "2")
            page.get_by_role("button", name="Cut", exact=True).click()
            screen.settle()
        expect(page.locator("#count")).to_have_text("0 of 1 reviewed")
        page.click("#queue .doubtful")
        expect(page.locator("#position")).to_contain_text("of 26")
        expect(page.locator("[data-point=destination]")).to_contain_text("left knife rest")

    (bag,) = catalogue(study).trials
    assert bag.name == "block2_umi_without_trial02_attempt2"
    assert [stamp(event) for event in read_with_rosbags(bag)["/trial/event"]] == [160e6, 1200e6]
    assert (load_annotation(bag).gaze == (80, 90)).all()
    assert [entry["kind"] for entry in journal(study / "P01")].count("redo") == 1
    assert before.items() <= digests(study).items()


def test_a_demonstration_is_annotated_on_a_robots_camera(browser, tmp_path):
    bag = write_demonstration(tmp_path / "demos/episode_0", grip((10, 25)))
    assert "--camera with one of top" in one_line(gaze_teach("annotate", bag.parent))
    with annotating(browser, bag.parent, "--camera", "top") as screen:
        expect(screen.page.locator("#position")).to_contain_text("Frame 10 of")
        screen.click_at(on_table(200, 150)[10], 320)
        screen.press("2")
        screen.click_at(on_table(250, 60)[10], 320)
        screen.press(" ")
        expect(screen.page.locator("#position")).to_contain_text("Frame 35 of")
        screen.press("Enter")
        expect(screen.page.locator("#done")).to_be_visible()
    own = load_annotation(bag, camera="top")
    assert own.reviewed and own.phases() == (slice(0, 10), slice(10, 25))
    assert np.abs(own.target - on_table(200, 150))[:10].max() < 1.5
    assert np.abs(own.destination - on_table(250, 60)).max() < 1.5
    assert load_annotation(bag) is None
