"""A picture of what a policy will be given, to check before hours of training."""

from pathlib import Path

import cv2
import numpy as np

from gaze_teach_ros.files import replacing
from gaze_teach_ros.learning.augment import in_picture
from gaze_teach_ros.learning.policy_data import PolicyData
from gaze_teach_ros.learning.recipes import View
from gaze_teach_ros.vision.jpeg import Image

_TILE_WIDTH_PX, _CAPTION_PX, _WINDOWS, _DRAWS = 240, 20, 6, 3
_WHITE, _BLACK = (255, 255, 255), (0, 0, 0)


def write_contact_sheet(path: Path, data: PolicyData) -> None:
    """A column a window. For each camera: as recorded, as in training, and as on the robot."""
    description, windows = data.description, data.training
    shape, view = description.preset.model, View(description.recipe, description.preset)
    rng = np.random.default_rng(description.preset.schedule.seed)
    size_px = (_TILE_WIDTH_PX, _TILE_WIDTH_PX * shape.image_px[1] // shape.image_px[0])
    columns = []
    for index in sorted(rng.integers(len(windows), size=_WINDOWS).tolist()):
        found, steps = windows.locate(index)
        step, tiles = steps[shape.observations - 1], []
        drawn = [windows.sample(index, rng)["images"][-1] for _ in range(_DRAWS)]
        for number, (camera, sight) in enumerate(
            zip(description.cameras, found.sights, strict=True)
        ):
            frame, gaze = sight.frames.read([sight.numbers[step]])[0], sight.gaze[step]
            tiles.append(_tile(frame, size_px, f"{camera}: recorded"))
            if in_picture(gaze, shape.image_px):
                x, y = np.rint((gaze + 0.5) * size_px[0] / shape.image_px[0]).astype(int).tolist()
                for colour, thickness in ((_BLACK, 4), (_WHITE, 2)):
                    cv2.circle(tiles[-1], (x, y + _CAPTION_PX), 9, colour, thickness, cv2.LINE_AA)
            tiles += [_tile(d[number], size_px, f"training: {description.recipe}") for d in drawn]
            tiles.append(_tile(view.plain(frame, gaze), size_px, "on the robot"))
        columns.append(np.vstack(tiles))
    sheet = np.hstack(columns)
    if description.simulated:
        sheet = np.vstack([_caption("SIMULATED", sheet.shape[1]), sheet])
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as partial:
        partial.write_bytes(cv2.imencode(".png", sheet[..., ::-1])[1].tobytes())


def _tile(image: Image, size_px: tuple[int, int], caption: str) -> Image:
    """Enlarged without smoothing, so that the policy's resolution shows."""
    how = cv2.INTER_NEAREST if image.shape[1] < size_px[0] else cv2.INTER_AREA
    tile = np.vstack([_caption(caption, size_px[0]), cv2.resize(image, size_px, interpolation=how)])
    return np.pad(tile, ((0, 2), (0, 2), (0, 0)), constant_values=255)


def _caption(text: str, width_px: int) -> Image:
    strip = np.full((_CAPTION_PX, width_px, 3), 255, np.uint8)
    cv2.putText(strip, text, (2, 14), cv2.FONT_HERSHEY_SIMPLEX, 0.45, _BLACK, 1, cv2.LINE_AA)
    return strip
