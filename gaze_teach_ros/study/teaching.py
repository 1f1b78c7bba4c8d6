"""Re-teaching the colour of one of a study's objects."""

from gaze_teach_ros import yaml_files
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.study.folder import StudyFolder
from gaze_teach_ros.video import decode_jpeg
from gaze_teach_ros.vision.detect import colour_mask, mask_blobs, to_hsv
from gaze_teach_ros.vision.shapes import Blob
from gaze_teach_ros.vision.teach import teach_colour


def teach_object(
    folder: StudyFolder, name: str, picture: bytes, x_px: float, y_px: float
) -> list[Blob]:
    """Stores the colour under a point, and returns all that has it in the picture."""
    known = folder.require_frozen().study.appearance | folder.taught_appearances()
    name = yaml_files.choose(name, known, "object")
    if (bgr := decode_jpeg(picture)) is None:
        raise GazeTeachError("that is no picture: give a JPEG or PNG")
    seen = teach_colour(bgr, x_px, y_px)
    folder.teach(name, known[name].with_colour_of(seen))
    assert seen.colour is not None
    return mask_blobs(colour_mask(to_hsv(bgr), seen.colour))
