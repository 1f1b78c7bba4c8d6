import av
import numpy as np
import pytest

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.mp4 import write_mp4


def take(*stamps_ms):
    return [(stamp_ms * 10**6, np.zeros((32, 32, 3), np.uint8)) for stamp_ms in stamps_ms]


def test_a_gap_in_a_take_is_kept_and_the_pause_between_takes_is_not(tmp_path):
    write_mp4(tmp_path / "v.mp4", [take(5000, 5040, 7040), take(), take(90_000, 90_000, 90_080)])
    with av.open(tmp_path / "v.mp4") as video:
        shown_ms = [round(1000 * frame.time) for frame in video.decode()]
    assert shown_ms == [0, 40, 2040, 2080, 2081, 2161]


def test_no_pictures_leave_no_file(tmp_path):
    with pytest.raises(GazeTeachError, match="no picture"):
        write_mp4(tmp_path / "v.mp4", [take()])
    assert not list(tmp_path.iterdir())
