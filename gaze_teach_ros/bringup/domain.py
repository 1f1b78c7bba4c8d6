"""Which ROS domain a run takes, and the environment that keeps it there."""

import contextlib
import importlib.util
import os
import socket
import sys
from pathlib import Path

from gaze_teach_ros import resources
from gaze_teach_ros.bringup.request import RigRequest
from gaze_teach_ros.errors import GazeTeachError

_SIMULATED_DOMAINS = range(215, 232)  # their ports lie above Linux's ephemeral range
_PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE"
_WAYS_OUT = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "CYCLONEDDS_URI", _PROFILE)


def ambient_domain() -> int:
    typed = os.environ.get("ROS_DOMAIN_ID") or "0"
    if not typed.isdecimal():
        raise GazeTeachError(f"ROS_DOMAIN_ID is {typed!r}: set it to a number, or unset it")
    return int(typed)


def claim(held: contextlib.ExitStack, domain: int) -> int:
    """Two of our graphs in one domain would write each other's trials."""
    if not try_to_claim(held, f"domain{domain}"):
        raise GazeTeachError(f"another run is using ROS domain {domain}: stop that one first")
    return domain


def claim_for(held: contextlib.ExitStack, request: RigRequest) -> int:
    """A simulated run ignores the environment's domain, in which real arms may be listening."""
    if not request.sim:
        return claim(held, ambient_domain())
    return claim_unused(held) if request.sim_domain is None else claim(held, request.sim_domain)


def claim_unused(held: contextlib.ExitStack) -> int:
    for domain in _SIMULATED_DOMAINS:
        if (
            domain != ambient_domain()
            and not has_nodes(domain)
            and try_to_claim(held, f"domain{domain}")
        ):
            return domain
    raise GazeTeachError("every ROS domain for simulation is in use: stop some runs")


def environment(domain: int, subnet: bool = False, simulated: bool = False) -> dict[str, str]:
    inherited = {k: v for k, v in os.environ.items() if not (simulated and k in _WAYS_OUT)}
    defaults = {
        "AMENT_PREFIX_PATH": sys.prefix,  # where the ROS wheels install
        _PROFILE: str(resources.config_file("fastdds_subnet.xml" if subnet else "fastdds.xml")),
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "OPENCV_FOR_THREADS_NUM": "1",
    }
    forced = {
        "GAZE_TEACH_LAUNCHER": str(os.getpid()),
        "PYTHONSAFEPATH": "1",
        "ROS_DOMAIN_ID": str(domain),
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET" if subnet else "LOCALHOST",
    }
    for folder in resources.libraries_in_use():
        forced["PYTHONPATH"] = ":".join(filter(None, [str(folder), inherited.get("PYTHONPATH")]))
    if resources.ros_distro() == "humble":
        forced["ROS_LOCALHOST_ONLY"] = "0" if subnet else "1"
    return _with_xs_messages(defaults | inherited | forced)


def _with_xs_messages(variables: dict[str, str]) -> dict[str, str]:
    """A colcon build keeps its stand-in for Interbotix's messages off everyone else's paths."""
    if importlib.util.find_spec("interbotix_xs_msgs") is None:
        prefix = resources.share_dir() / "fallback"
        paths = {"PYTHONPATH": prefix.glob("**/*-packages"), "LD_LIBRARY_PATH": prefix.glob("lib")}
        for name, folders in paths.items():
            variables[name] = ":".join(filter(None, [variables.get(name), *map(str, folders)]))
    return variables


def try_to_claim(held: contextlib.ExitStack, name: str) -> bool:
    lock = held.enter_context(socket.socket(socket.AF_UNIX))
    try:
        lock.bind(f"\0gaze_teach_ros.{name}")  # abstract, so it dies with this process
    except OSError:
        return False
    return True


def has_nodes(domain: int) -> bool:
    """DDS gives each domain 250 UDP ports."""
    sockets = Path("/proc/net/udp").read_text().splitlines()[1:]
    ports = (int(line.split()[1].partition(":")[2], 16) for line in sockets)
    return any((port - 7400) // 250 == domain for port in ports)
