import cv2
import numpy as np
import pytest
from vision.drawing import (
    BLUE_DEG,
    FRAME_NS,
    HEIGHT,
    SKIN_DEG,
    WIDTH,
    YELLOW_DEG,
    coloured,
    disc,
    hand,
    jpeg,
    marker,
    table,
)

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.vision.appearance import Appearance, Marker
from gaze_teach_ros.vision.scene import SceneTracker

TOLERANCE_PX = 0.02 * WIDTH
RESTS = {side: coloured(YELLOW_DEG, side=side) for side in ("left", "right")}
BLOCK = {"block": coloured(BLUE_DEG)}


def watch(appearances, images):
    tracker = SceneTracker({"hand": coloured(SKIN_DEG), **appearances}, "hand")
    return [tracker.update(i * FRAME_NS, jpeg(image)) for i, image in enumerate(images)]


def panned(wide_image, left_px):
    return wide_image[:, left_px : left_px + WIDTH]


@pytest.mark.parametrize("size", [(320, 240), (960, 540), (1280, 720), (1920, 1080), (1001, 777)])
def test_points_are_in_full_size_pixels(size):
    centre = (size[0] * 2 // 3, size[1] // 4)
    (seen,) = watch(BLOCK, [disc(table(*size), centre, BLUE_DEG, size[0] // 40)])
    assert seen.points["block"] == pytest.approx(centre, abs=2)
    assert seen.size_px == pytest.approx(size, abs=1)


@pytest.mark.parametrize("width", [960, 1920])
def test_markers_are_told_apart_by_id_and_dictionary(width):
    scale = width // WIDTH
    image = marker(marker(marker(table(), (200, 100), 7), (700, 400), 8), (400, 300), 9)
    marker(image, (600, 150), 7, cv2.aruco.DICT_5X5_100, side_px=42)
    looks = {
        "seven": Marker(id=7),
        "fine_seven": Marker(id=7, dictionary="5x5_100"),
        "absent": Marker(id=3),
        "hand": Marker(id=8),
    }
    (seen,) = watch(
        {name: Appearance(marker=look) for name, look in looks.items()},
        [cv2.resize(image, None, fx=scale, fy=scale)],
    )
    assert seen.points["seven"] / scale == pytest.approx((200, 100), abs=2)
    assert seen.points["fine_seven"] / scale == pytest.approx((600, 150), abs=2)
    assert seen.hands[1] / scale == pytest.approx((700, 400), abs=2)
    assert np.isnan(seen.points["absent"]).all()


def test_look_alikes_go_by_side_not_by_size_or_place_in_the_image():
    image = disc(disc(table(), (600, 200), YELLOW_DEG, 12), (800, 220), YELLOW_DEG, 18)
    (seen,) = watch(RESTS, [image])
    assert seen.points["left"] == pytest.approx((600, 200), abs=2)
    assert seen.points["right"] == pytest.approx((800, 220), abs=2)


def test_look_alikes_taught_by_separate_clicks_are_still_twins():
    rests = {"left": RESTS["left"], "right": coloured(YELLOW_DEG + 3, side="right")}
    (seen,) = watch(rests, [disc(disc(table(), (600, 200), YELLOW_DEG), (800, 220), YELLOW_DEG)])
    assert [seen.points[side][0] for side in rests] == pytest.approx([600, 800], abs=2)


def test_a_look_alike_keeps_its_name_when_its_twin_leaves_the_view():
    wide = disc(disc(table(1600), (250, 200), YELLOW_DEG), (650, 200), YELLOW_DEG)
    *_, seen = watch(RESTS, [panned(wide, left_px) for left_px in range(0, 401, 10)])
    assert seen.points["right"] == pytest.approx((250, 200), abs=2)
    assert np.isnan(seen.seen_centres["left"]).all()


def test_a_hidden_object_moves_with_the_head():
    bare = table(1200)
    views = [disc(bare.copy(), (500, 200), BLUE_DEG), *[bare] * 20]
    *_, seen = watch(BLOCK, [panned(view, 6 * i) for i, view in enumerate(views)])
    assert seen.points["block"] == pytest.approx((500 - 120, 200), abs=4)
    assert np.isnan(seen.seen_centres["block"]).all()


def test_an_object_long_unseen_is_forgotten():
    tracker = SceneTracker({"hand": coloured(SKIN_DEG), **BLOCK}, "hand")
    tracker.update(0, jpeg(disc(table(), (500, 200), BLUE_DEG)))
    assert np.isfinite(tracker.update(4 * 10**9, jpeg(table())).points["block"]).all()
    assert np.isnan(tracker.update(6 * 10**9, jpeg(table())).points["block"]).all()


def test_a_half_covered_object_keeps_its_point():
    clear = disc(table(), (500, 300), BLUE_DEG, 36)
    covered = hand(clear.copy(), np.array([440, 170]), "right")
    *_, seen = watch(BLOCK, [clear, covered])
    assert seen.seen_centres["block"][0] < 490
    assert seen.points["block"] == pytest.approx((500, 300), abs=2)


def test_an_object_covered_little_by_little_keeps_its_point():
    images = [disc(table(), (500, 300), BLUE_DEG, 36) for _ in range(15)]
    for i, image in enumerate(images):
        image[:, : 464 + 4 * i] = table()[:, : 464 + 4 * i]
    *_, seen = watch(BLOCK, images)
    assert seen.seen_centres["block"][0] > 520
    assert seen.points["block"] == pytest.approx((500, 300), abs=10)


# A closed pinch is put below the outline's tip, where a solid hand has it and a flat one does not.
@pytest.mark.parametrize(("gap_px", "tolerance_px"), [(44, TOLERANCE_PX), (0, 1.25 * TOLERANCE_PX)])
def test_both_hands_are_found_between_their_fingers(gap_px, tolerance_px):
    pinches = np.array([[350, 300], [620, 240]])
    image = hand(hand(table(), pinches[0], "left", gap_px), pinches[1], "right", gap_px)
    (seen,) = watch({}, [image])
    assert (np.linalg.norm(seen.hands - pinches, axis=1) < tolerance_px).all()


def test_a_lone_hand_keeps_its_side_as_it_reaches_across():
    images = [hand(table(), np.array([x, 260]), "right") for x in range(700, 199, -25)]
    *_, seen = watch({}, images)
    assert np.isnan(seen.hands[0]).all()
    assert np.linalg.norm(seen.hands[1] - (200, 260)) < TOLERANCE_PX


def test_a_side_on_the_end_effector_ignores_the_other_hand():
    image = hand(hand(table(), np.array([350, 300]), "left"), np.array([620, 240]), "right")
    (seen,) = watch({"hand": coloured(SKIN_DEG, side="left")}, [image])
    assert np.isfinite(seen.hands).all(axis=1).tolist() == [True, False]


def test_blank_noisy_and_resized_frames_do_not_upset_the_next_one():
    noise = np.random.default_rng(0).integers(0, 256, (HEIGHT, WIDTH, 3), np.uint8)
    good = disc(table(), (500, 200), BLUE_DEG)
    skin = disc(table(), (500, 200), SKIN_DEG, 2000)
    *_, seen = watch(BLOCK, [good, 0 * good, noise, skin, good[:4, :4], good[:300, :300], good])
    assert seen.points["block"] == pytest.approx((500, 200), abs=2)


def test_an_end_effector_needs_an_appearance():
    with pytest.raises(GazeTeachError, match="'gripper' has no appearance"):
        SceneTracker(BLOCK, "gripper")
