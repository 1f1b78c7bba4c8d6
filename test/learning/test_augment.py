import math

import cv2
import numpy as np
import pytest
from baselines import plain_pixmix
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.learning.augment import Fovea, blend, gaze_weight
from gaze_teach_ros.learning.fractals import MixingPictures
from gaze_teach_ros.learning.operations import ENHANCEMENTS, TONES, WARPS, Operation, operate
from gaze_teach_ros.learning.pixmix import Draw, PixMixSettings, Round, draw_pixmix, pixmix
from gaze_teach_ros.learning.policy_settings import RECIPES, load_policy_preset
from gaze_teach_ros.learning.recipes import View

SIZE_PX = (96, 72)
PICTURES = MixingPictures(SIZE_PX, 12)
SEEDS = st.integers(0, 2**32 - 1)
WHITE, BLACK = (np.full((72, 96, 3), level, np.uint8) for level in (255, 0))


def scene(seed):
    coarse = np.random.default_rng(seed).integers([0, 40, 90], [256, 200, 250], (9, 12, 3))
    return cv2.resize(coarse.astype(np.uint8), SIZE_PX)


@given(st.integers(0, 63), st.integers(0, 39), st.floats(0, 30), st.floats(1, 200), SEEDS)
def test_the_weight_is_equation_2_with_x_as_the_column(x, y, radius_px, sigma_px, seed):
    weight = gaze_weight(x, y, 64, 40, radius_px, sigma_px)
    assert weight.shape == (40, 64)
    for column, row in np.random.default_rng(seed).integers([64, 40], size=(10, 2)):
        distance = math.dist((column, row), (x, y))
        decay = math.exp(-((distance - radius_px) ** 2) / (2 * sigma_px**2))
        assert weight[row, column] == pytest.approx(1 if distance <= radius_px else decay)


def test_the_papers_weight_is_soft_and_peaks_at_one_even_for_far_gaze():
    weight = gaze_weight(160, 120, 320, 240)
    assert (weight.mean(), weight[0, 0]) == pytest.approx((0.71, 0.236), abs=0.005)
    assert gaze_weight(-1e5, 0, 320, 240)[0, 0] == 1
    with pytest.raises(ValueError, match="finite"):
        gaze_weight(math.nan, 0, 320, 240)


@given(st.floats(-0.5, 95.4), st.floats(-0.5, 71.4))
def test_the_blend_uses_that_weight_scaled_to_the_width(x, y):
    weight = gaze_weight(math.floor(x + 0.5), math.floor(y + 0.5), *SIZE_PX, 9, 30)[..., None]
    assert np.abs(blend(WHITE, BLACK, np.array([x, y]), Fovea()) - 255 * weight).max() <= 0.5
    stretched = blend(WHITE, BLACK, np.array([x, y]), Fovea(normalise="min_max"))
    assert np.abs(stretched - 255 * (weight - weight.min()) / np.ptp(weight)).max() <= 2


@pytest.mark.parametrize("gaze", [(math.nan, math.nan), (-1, 5), (5, 72), (math.inf, 0)])
def test_a_frame_with_no_gaze_in_view_stays_as_it_is(gaze):
    assert (blend(WHITE, BLACK, np.array(gaze, float), Fovea()) == WHITE).all()


@pytest.mark.parametrize("name", WARPS + TONES + ENHANCEMENTS)
@settings(max_examples=15)
@given(SEEDS, st.floats(0.01, 0.9), st.booleans())
def test_each_operation_is_pillows(name, seed, level, backwards):
    operation = Operation(name, -level if backwards and name in WARPS else level)
    theirs = np.asarray(plain_pixmix.operate(Image.fromarray(scene(seed)), operation), int)
    error = np.abs(operate(scene(seed), operation).pixels() - theirs)
    if name in WARPS:  # the edge of the black fill is smooth in ours, and hard in Pillow's
        filled = cv2.dilate((theirs.sum(2) == 0).astype(np.uint8), np.ones((3, 3)))
        assert error[filled == 0].size > error.size / 2 and error.mean() < 3
        error = error[1:-1, 1:-1][filled[1:-1, 1:-1] == 0]
    assert error.max() <= 2


def test_pixmix_is_the_plain_one_and_changes_neither_input():
    rng, errors = np.random.default_rng(0), []
    for seed in range(300):
        image, picture = scene(seed), PICTURES.draw(rng)
        image.flags.writeable = picture.flags.writeable = False
        draw = draw_pixmix(rng, PixMixSettings(severity=3, beta=3, warps=False))
        plain = 255 * plain_pixmix.pixmix(image, picture, draw)
        errors.append(np.abs(pixmix(image, picture, draw) - plain).mean())
    assert np.mean(errors) < 0.5 and np.max(errors) < 4


def test_an_opencv_that_looks_up_only_bytes_gives_the_same(monkeypatch):
    draw, picture = Draw(None, (Round(None, True, 1.3, -0.3),)), scene(1)
    wanted, look_up = pixmix(scene(0), picture, draw), cv2.LUT
    monkeypatch.setattr(cv2, "LUT", lambda image, table: look_up(image, table[:255]))  # it raises
    assert (pixmix(scene(0), picture, draw) == wanted).all()


def test_the_draws_have_the_published_odds():
    rng = np.random.default_rng(0)
    draws = [draw_pixmix(rng, PixMixSettings()) for _ in range(4000)]
    rounds = [each for draw in draws for each in draw.rounds]
    assert np.mean([draw == (None, ()) for draw in draws]) == pytest.approx(0.1, abs=0.02)
    assert np.bincount([len(d.rounds) for d in draws]) / 4000 == pytest.approx([0.2] * 5, abs=0.02)
    halves = [(r.operation is None, r.multiplies, r.other_weight < 0) for r in rounds]
    assert np.mean(halves, axis=0) == pytest.approx([0.5] * 3, abs=0.02)
    for negative, means in ((False, (0.8, 0.2)), (True, (1.2, -0.2))):
        weights = [r[2:] for r in rounds if (r.other_weight < 0) == negative]
        assert np.mean(weights, axis=0) == pytest.approx(means, abs=0.01)
    assert len({r.operation.name for r in rounds if r.operation}) == 13


def test_fractals_follow_their_seed_and_are_neither_flat_nor_black():
    again, other = MixingPictures(SIZE_PX, 12), MixingPictures(SIZE_PX, 12, seed=1)
    for number in reversed(range(12)):
        picture = again.picture(number)
        assert (picture == PICTURES.picture(number)).all()
        assert (picture != other.picture(number)).mean() > 0.5
        assert picture.mean() > 40 and picture.std(axis=(0, 1)).mean() > 15


def test_a_folder_of_pictures_is_used_instead(tmp_path):
    with pytest.raises(GazeTeachError, match="holds no picture"):
        MixingPictures(SIZE_PX, 1, folder=tmp_path)
    Image.new("RGB", (10, 300), (200, 0, 50)).save(tmp_path / "a.PNG")
    drawn = MixingPictures(SIZE_PX, 1, folder=tmp_path).draw(np.random.default_rng(0))
    assert drawn.shape == (72, 96, 3) and (drawn == (200, 0, 50)).all()
    (tmp_path / "b.jpg").touch()
    with pytest.raises(GazeTeachError, match=r"b\.jpg is no whole picture"):
        MixingPictures(SIZE_PX, 1, folder=tmp_path)


@pytest.mark.parametrize("recipe", RECIPES)
def test_each_recipe_keeps_what_it_should(recipe):
    preset = load_policy_preset("small")
    shape = preset.model.model_copy(update={"crop_px": SIZE_PX})
    view, rng = View(recipe, preset.model_copy(update={"model": shape})), np.random.default_rng(0)
    frames, gaze = np.stack([scene(0)] * 2), np.array([[10.0, 60], [85, 10]])
    drawn = np.array([view.augmented(frames, gaze, PICTURES, rng) for _ in range(30)], int)
    change = np.abs(drawn - frames).mean(axis=(0, -1))
    kept = [[change[n, y, x] < 0.5 for x, y in ((10, 60), (85, 10), (48, 36))] for n in range(2)]
    expected = {"baseline": [[1, 1, 1]] * 2, "pixmix": [[0, 0, 0]] * 2, "centre": [[0, 0, 1]] * 2}
    assert kept == expected.get(recipe, [[1, 0, 0], [0, 1, 0]])
    assert (drawn[:, 0] == drawn[:, 1]).all() == (recipe in expected)  # they share a draw

    live = view.plain(frames[0], gaze[0])
    if recipe == "focus":
        assert (live[60, 10] == frames[0, 60, 10]).all()
        assert (live[10, 85] == 128).all() and (drawn[:, 0, 10, 85] == 128).all()
    else:
        assert (live == frames[0]).all()


@pytest.mark.parametrize("recipe", ["baseline", "gaze", "focus"])
def test_gaze_stays_on_its_object_under_a_random_crop(recipe):
    view, rng = View(recipe, load_policy_preset("paper")), np.random.default_rng(0)
    frames, pictures, places = np.zeros((1, 240, 320, 3), "u1"), MixingPictures((320, 240), 1), []
    frames[0, 50, 250] = (1, 254, 3)
    for _ in range(20):
        (image,) = view.augmented(frames, np.array([[250.0, 50]]), pictures, rng)
        places.append(np.argwhere((image == (1, 254, 3)).all(axis=2))[0])
    assert image.shape == (216, 288, 3) and (np.ptp(places, axis=0) > 12).all()
    assert view.plain(frames[0])[50 - 12, 250 - 16].tolist() == [1, 254, 3]
