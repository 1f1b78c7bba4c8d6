import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from vision.drawing import disc, table

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.vision.detect import colour_mask, to_hsv
from gaze_teach_ros.vision.teach import teach_colour


def matches(appearance, image):
    return colour_mask(to_hsv(image), appearance.colour) > 0


@settings(max_examples=30)
@given(st.integers(0, 359), st.floats(0.65, 1.15))
def test_one_click_finds_the_object_and_no_other_in_changed_light(hue_deg, light):
    image = disc(disc(table(320, 240), (80, 90), hue_deg), (200, 90), (hue_deg + 40) % 360)
    taught = teach_colour(image, 85.5, 88.2)
    drawn = cv2.circle(np.zeros((240, 320), np.uint8), (80, 90), 16, 1, -1) > 0
    assert (matches(taught, cv2.convertScaleAbs(image, alpha=light)) == drawn).all()


@pytest.mark.parametrize("grey", [10, 255])
def test_black_and_white_can_be_taught(grey):
    image = table(320, 240) // 2
    image[50:80, 60:100] = grey
    assert matches(teach_colour(image, 70, 60), image).sum() == 30 * 40


def test_one_of_two_look_alikes_can_be_taught():
    image = disc(disc(table(320, 240), (80, 90), 55), (200, 90), 55)
    assert matches(teach_colour(image, 80, 90), image)[90, 200]


def test_a_click_on_the_table_is_refused():
    with pytest.raises(GazeTeachError, match="does not stand out"):
        teach_colour(table(320, 240), 10, 10)


@pytest.mark.parametrize("point", [(-1, 5), (320, 5), (5, 240), (np.nan, 5), (5, np.inf)])
def test_a_click_outside_the_image_is_refused(point):
    with pytest.raises(GazeTeachError, match="outside the 320x240 image"):
        teach_colour(table(320, 240), *point)
