import csv

import numpy as np
import pytest
from annotation.drawn import DISC, FRAMES, picture, write_video

from gaze_teach_ros.annotation.track import track
from gaze_teach_ros.experiments.real_videos import TOLERANCE_PX, VIDEOS, Labelled
from support.commands import gaze_teach, one_line


def points(rows):
    return np.array([(row.x, row.y) for row in rows])


def test_a_click_off_centre_keeps_its_place_on_the_thing_both_ways(tmp_path):
    video = write_video(tmp_path / "a: b.mp4", map(picture, range(FRAMES)))
    x, y = DISC[20] + (4, -3)
    result = gaze_teach("track", video, "--frame", 20, "--point", f"{x},{y}")
    rows = list(csv.DictReader(result.stdout.splitlines()))
    assert [int(row["frame"]) for row in rows] == list(range(FRAMES)), result.stderr
    assert {row["visible"] for row in rows} == {"1"}
    found = np.array([(float(row["x"]), float(row["y"])) for row in rows])
    assert np.abs(found - DISC - (4, -3)).max() < 2


def test_a_thing_with_no_colour_is_followed():
    rows = track([picture(n, (30, 30, 30)) for n in range(FRAMES)], 0, tuple(DISC[0]))
    assert np.abs(points(rows) - DISC).max() < 3


def test_a_thing_that_vanishes_is_not_visible_and_is_found_again_far_away():
    gone = range(8, 24)
    rows = track([picture(n, hidden=n in gone) for n in range(FRAMES)], 0, tuple(DISC[0]))
    assert [row.frame for row in rows if not row.visible] == list(gone)
    assert np.abs(points(rows) - DISC)[gone.stop :].max() < 2


@pytest.mark.parametrize("point", [(0, 0), (319.9, 179.9), (160, 90)])
def test_a_blank_video_and_its_corners_give_numbers(point):
    rows = track([np.zeros((180, 320, 3), np.uint8)] * 8, 3, point)
    assert len(rows) == 8 and np.isfinite(points(rows)).all()


@pytest.mark.parametrize(
    ("name", "options", "clue"),
    [
        ("v.mp4", ("--point", "5,5", "--frame", 3), "has 3 frames"),
        ("v.mp4", ("--point", "320,5"), "outside the 320x180"),
        ("text.mp4", ("--point", "5,5"), "is no video"),
    ],
)
def test_bad_input_gets_one_line_and_no_rows(tmp_path, name, options, clue):
    write_video(tmp_path / "v.mp4", map(picture, range(3)))
    (tmp_path / "text.mp4").write_text("frame,x,y")
    result = gaze_teach("track", tmp_path / name, *options)
    assert clue in one_line(result) and not result.stdout


@pytest.mark.parametrize("name", VIDEOS)
def test_one_click_follows_the_object_in_outside_videos(data_dir, name):
    video = Labelled.read(data_dir, name)
    rows = track(video.frames, 0, tuple(video.reference[0]))
    assert np.mean(video.errors_px(points(rows)) <= TOLERANCE_PX) >= 0.95
