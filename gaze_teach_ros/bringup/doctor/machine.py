"""Checks of this computer and its ROS graph."""

import contextlib
import json
import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from gaze_teach_ros import resources
from gaze_teach_ros.bringup import domain
from gaze_teach_ros.bringup.graph import Process
from gaze_teach_ros.bringup.pages import claim_address
from gaze_teach_ros.bringup.request import RigRequest
from gaze_teach_ros.bringup.rig import Rig
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.health import Health, Level
from gaze_teach_ros.recording.recorder import disk_obstacle
from gaze_teach_ros.recording.writers import choose_writer

_RENDER = """
from gaze_teach_ros.sim.wearer import SceneRenderer, Wearer
renderer = SceneRenderer(Wearer(0), 64, 36)
renderer.render(0.0)
renderer.close()
"""


def disk(study_folder: Path, rig: Rig) -> str:
    path = study_folder.resolve()
    existing = next(folder for folder in (path, *path.parents) if folder.exists())
    if not (existing.is_dir() and os.access(existing, os.W_OK | os.X_OK)):
        raise GazeTeachError(f"cannot write under {existing}: choose another --out")
    if obstacle := disk_obstacle(existing, rig.recorder.min_free_mb):
        raise GazeTeachError(obstacle)
    choose_writer(rig.recorder.writer, rig.recorder.storage)
    return f"{shutil.disk_usage(existing).free / 2**30:.1f} GB free for {study_folder}"


def pages(request: RigRequest) -> str:
    with contextlib.ExitStack() as held:
        return f"port {claim_address(request.listen, request.port, held).port} is free"


def ros(rig: Rig, simulated: bool) -> str:
    with contextlib.ExitStack() as held:
        number = (
            domain.claim_unused(held) if simulated else domain.claim(held, domain.ambient_domain())
        )
        _listen({"topics": {}}, number, rig, simulated)
    return f"{resources.ros_distro()}, domain {number}"


def live_topics(topics: dict[str, str], rig: Rig, capture: Path | None) -> list[Health]:
    parameters = {"topics": topics, "capture": capture and capture.resolve() / "topics"}
    problems = _listen(parameters, domain.ambient_domain(), rig, simulated=False)
    return [
        Health(name, Level.ERROR if problems[name] else Level.OK, problems[name] or topic)
        for name, topic in topics.items()
    ]


def rendering() -> str:
    _run([sys.executable, "-c", _RENDER], dict(os.environ), "")
    return "the simulator can render"


def rendering_if_wanted() -> list[Health]:
    try:
        return [Health("GL", Level.OK, rendering())]
    except GazeTeachError as error:
        return [Health("GL", Level.WARN, f"{error} Only --sim needs this.")]


def real_time_priority() -> list[Health]:
    if os.geteuid() == 0 or not 0 <= resource.getrlimit(resource.RLIMIT_RTPRIO)[0] < 10:
        return [Health("priority", Level.OK, "the arms may run at real-time priority")]
    cure = "add 'USER - rtprio 10' to /etc/security/limits.conf, and log in again"
    return [Health("priority", Level.WARN, f"video can delay the arms: {cure}")]


def _listen(parameters: dict[str, Any], number: int, rig: Rig, simulated: bool) -> dict[str, str]:
    environment = domain.environment(number, rig.discovery == "subnet" and not simulated, simulated)
    command = Process("", "nodes.listener", parameters).command()
    cure = ": run `pip install .` again, or source the workspace's setup.bash"
    return dict(json.loads(_run(command, environment, cure).splitlines()[-1]))


def _run(command: list[str], environment: dict[str, str], cure: str) -> str:
    """In a process of its own, since a broken library may crash rather than raise."""
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    if result.returncode:
        last = (result.stderr.strip().splitlines() or [f"it crashed ({result.returncode})"])[-1]
        raise GazeTeachError(last.removeprefix("gaze_teach_ros.errors.GazeTeachError: ") + cure)
    return result.stdout
