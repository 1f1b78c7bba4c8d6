import colorsys

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from vision import drawing

from gaze_teach_ros.vision.appearance import Colour
from gaze_teach_ros.vision.detect import colour_mask, mask_blobs, to_hsv
from gaze_teach_ros.vision.jpeg import decode_reduced
from gaze_teach_ros.vision.shapes import key_point

PIXELS = np.random.default_rng(0).integers(0, 256, (1, 500, 3), np.uint8)
PIXELS_HSV = np.array([colorsys.rgb_to_hsv(*pixel[::-1] / 255) for pixel in PIXELS[0]])
SMALL_JPEG = drawing.jpeg(drawing.table(64, 48))


@given(st.floats(0, 360), st.floats(1, 180))
def test_a_colour_mask_agrees_with_colorsys_even_across_red(hue_deg, tolerance_deg):
    mask = colour_mask(to_hsv(PIXELS), Colour(hue_deg=hue_deg, hue_tolerance_deg=tolerance_deg))
    hue, saturation, value = PIXELS_HSV.T
    apart_deg = np.abs((360 * hue - hue_deg + 180) % 360 - 180)
    # Eight-bit rounding decides the pixels at a boundary.
    inside = (apart_deg < tolerance_deg - 3) & (saturation > 0.31) & (value > 0.16)
    outside = (apart_deg > tolerance_deg + 3) | (saturation < 0.29) | (value < 0.14)
    assert mask[0, inside].all()
    assert not mask[0, outside].any()


@given(st.integers(0, 50), st.integers(0, 30))
def test_a_blob_is_found_where_it_is_up_to_the_edges(x, y):
    mask = np.zeros((40, 60), np.uint8)
    mask[y : y + 10, x : x + 10] = 255
    (blob,) = mask_blobs(mask)
    assert blob.centre == pytest.approx((x + 4.5, y + 4.5), abs=0.51)


def test_blobs_come_largest_first_without_specks():
    mask = np.zeros((100, 100), np.uint8)
    assert mask_blobs(mask) == []
    mask[5:10, 5:10] = mask[50:71, 50:71] = mask[90, 90] = 255
    assert [blob.centre.tolist() for blob in mask_blobs(mask)] == [[60, 60], [7, 7]]


@given(st.floats(0, 2 * np.pi))
def test_the_handle_is_found_however_a_spoon_lies(angle_rad):
    along = np.array([np.cos(angle_rad), np.sin(angle_rad)])
    end, bowl = (np.rint(100 + reach * along).astype(int).tolist() for reach in (-45, 35))
    mask = cv2.line(np.zeros((200, 200), np.uint8), end, bowl, 255, 5)
    cv2.circle(mask, bowl, 10, 255, -1)
    middle_of_handle = 100 - 10 * along
    assert key_point(mask_blobs(mask), "handle") == pytest.approx(middle_of_handle, abs=5)


def test_the_opening_is_near_the_top_of_a_cup():
    mask = np.zeros((200, 200), np.uint8)
    mask[50:130, 80:121] = 255
    assert key_point(mask_blobs(mask), "opening") == pytest.approx((100, 62), abs=1)


@pytest.mark.parametrize(("width", "reduction"), [(320, 1), (960, 2), (1280, 2), (1920, 4)])
def test_a_jpeg_is_decoded_no_larger_than_needed(width, reduction):
    decoded = decode_reduced(drawing.jpeg(drawing.table(width, 64)), 480)
    assert decoded.reduction == reduction
    assert decoded.bgr.shape == (64 // reduction, width // reduction, 3)


@pytest.mark.parametrize(
    "data",
    [b"", b"\xff\xd8", b"not a picture", cv2.imencode(".png", PIXELS)[1].tobytes()],
    ids=["empty", "start only", "text", "png"],
)
def test_what_is_no_jpeg_is_refused(data):
    assert decode_reduced(data, 480) is None


@given(st.integers(0, len(SMALL_JPEG) - 3))
def test_a_jpeg_cut_short_is_refused(length):
    assert decode_reduced(SMALL_JPEG[:length], 480) is None


def test_padding_after_a_jpeg_is_harmless():
    assert decode_reduced(SMALL_JPEG + bytes(100), 480).bgr.shape == (48, 64, 3)


def test_a_header_that_claims_a_huge_picture_is_refused():
    data = bytearray(SMALL_JPEG)
    size = data.index(b"\xff\xc0") + 5
    data[size : size + 4] = (30_000).to_bytes(2, "big") * 2
    assert decode_reduced(data, 480) is None


@given(st.integers(0, len(SMALL_JPEG) - 1), st.integers(0, 255))
def test_a_damaged_byte_raises_nothing(index, byte):
    data = bytearray(SMALL_JPEG)
    data[index] = byte
    decoded = decode_reduced(data, 480)
    assert decoded is None or decoded.bgr.ndim == 3
