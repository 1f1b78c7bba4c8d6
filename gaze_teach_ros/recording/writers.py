"""The two bag writers, by name."""

import functools

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.recording.bag import OpenWriter
from gaze_teach_ros.recording.mcap_writer import McapBagWriter


def choose_writer(name: str, storage: str = "mcap") -> OpenWriter:
    if name == "mcap":
        return McapBagWriter
    try:
        from gaze_teach_ros.recording.rosbag2_writer import Rosbag2Writer, storage_plugins
    except ImportError:
        raise GazeTeachError(
            "the rosbag2 writer needs rosbag2_py: source a ROS installation, or set writer: mcap"
        ) from None
    if storage not in (plugins := storage_plugins()):
        raise GazeTeachError(f"no storage plugin {storage!r}: choose from {', '.join(plugins)}")
    return functools.partial(Rosbag2Writer, storage=storage)
