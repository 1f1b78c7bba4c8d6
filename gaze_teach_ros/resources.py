"""The package's own data files, wherever this copy is installed."""

import functools
import os
import platform
import sys
from importlib import metadata
from pathlib import Path
from xml.etree import ElementTree

_LIBRARIES = {"av", "mcap", "mujoco", "numpy", "opencv-python-headless", "rclpy", "rosbags"}


@functools.cache
def share_dir() -> Path:
    """The folder that holds `config/` and `msg/`: the checkout, or the prefix's share folder."""
    package = Path(__file__).resolve().parent
    folders = [package.parent, *(prefix / "share" / package.name for prefix in package.parents)]
    return next(folder for folder in folders if (folder / "package.xml").is_file())


def config_file(name: str) -> Path:
    return share_dir() / "config" / name


def use_own_libraries() -> None:
    """In a colcon workspace they lie apart, so that a lab keeps its own NumPy and OpenCV."""
    if (folder := share_dir() / "libraries").is_dir() and str(folder) not in sys.path:
        sys.path.insert(0, str(folder))


def libraries_in_use() -> list[Path]:
    """What `use_own_libraries` added, for the processes that this one starts."""
    return [folder for folder in [share_dir() / "libraries"] if str(folder) in sys.path]


def version() -> str:
    return ElementTree.parse(share_dir() / "package.xml").findtext("version", "")


def ros_distro() -> str:
    return os.environ.get("ROS_DISTRO", "jazzy")  # the wheels set no variable


def versions() -> dict[str, str]:
    """Versions of everything installed that shapes a recording."""
    libraries = {
        name: found.version
        for name in sorted(_LIBRARIES)
        for found in list(metadata.distributions(name=name))[:1]
    }
    return {
        "gaze_teach_ros": version(),
        "python": platform.python_version(),
        "ros": ros_distro(),
        **libraries,
    }
