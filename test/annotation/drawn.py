"""A drawn video whose every point is known: a disc crosses a table while the camera pans."""

import av
import cv2
import numpy as np

from gaze_teach_ros import topics
from gaze_teach_ros.recording import messages
from gaze_teach_ros.recording.mcap_writer import write_bag
from gaze_teach_ros.video import encode_jpeg

FRAMES, SIZE = 36, (320, 180)
STAMPS_NS = 10**9 + 40_000_000 * np.arange(FRAMES)
_TABLE = cv2.resize(
    np.random.default_rng(0).integers(110, 190, (45, 100), dtype=np.uint8),
    (500, 225),
    interpolation=cv2.INTER_CUBIC,
)


def on_table(x, y):
    """The path of what is at x, y in the first frame."""
    return np.array([(x - 2 * n, y - n // 2) for n in range(FRAMES)], dtype=float)


DISC = np.array([(50 + 6 * n, 90 + round(30 * np.sin(n / 6))) for n in range(FRAMES)], dtype=float)


def picture(n, colour=(200, 60, 30), hidden=False):
    bgr = np.dstack([_TABLE[n // 2 :, 2 * n :][: SIZE[1], : SIZE[0]]] * 3)
    if not hidden:
        cv2.circle(bgr, DISC[n].astype(int).tolist(), 10, colour, -1)
    bgr[:16, :16] = 7 * n  # so that a frame can be told from its pixels
    return bgr


def write_video(path, pictures):
    with av.open(str(path), "w") as file:
        stream = file.add_stream(
            "libx264", 25, width=SIZE[0], height=SIZE[1], options={"crf": "12"}
        )
        for bgr in pictures:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(bgr, format="bgr24")))
        file.mux(stream.encode())
    return path


def write_demonstration(bag, gripper_rad=None, damaged=()):
    """On the camera `top`. The left follower turns its waist throughout."""
    camera, joints = topics.camera("top"), topics.joint_states("follower_left")
    records = []
    for n, stamp_ns in enumerate(STAMPS_NS.tolist()):
        jpeg = encode_jpeg(picture(n), 95)[: 200 if n in damaged else None]
        data = np.frombuffer(jpeg, np.uint8)
        records.append(messages.record(camera, stamp_ns, format="jpeg", data=data))
        if gripper_rad is not None:
            position, none = np.array([0.04 * n, 0, 0, 0, 0, 0, gripper_rad[n]]), np.empty(0)
            fields = {"name": [], "position": position, "velocity": none, "effort": none}
            records.append(messages.record(joints, stamp_ns, **fields))
    write_bag(bag, [messages.describe(camera), messages.describe(joints)], records)
    return bag


def grip(*closed):
    """Open but for these (first, after last) frames."""
    return [0.0 if any(a <= n < b for a, b in closed) else 1.0 for n in range(FRAMES)]
