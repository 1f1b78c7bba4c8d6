"""Which checks a request needs, in the order that they are made."""

import functools
from collections.abc import Callable, Iterator
from pathlib import Path

from gaze_teach_ros import topics, yaml_files
from gaze_teach_ros.bringup import drivers
from gaze_teach_ros.bringup.doctor import capture, devices, machine
from gaze_teach_ros.bringup.request import PolicyRequest, Request
from gaze_teach_ros.bringup.rig import Rig
from gaze_teach_ros.bringup.sitting import requested_study
from gaze_teach_ros.control.arms import follower
from gaze_teach_ros.devices.camera import CameraSettings
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.health import Health, Level

Check = Callable[[], str | list[Health]]  # raises what is wrong
Prompt = Callable[[str], None] | None


def examine(
    request: Request | PolicyRequest, prompt: Prompt, keep: Path | None = None
) -> Iterator[Health]:
    """With `prompt` there is somebody to ask for a press of the pedal. `keep` is for captures."""
    try:
        rig = request.load_rig()
        if isinstance(request, PolicyRequest):
            out, subject = request.out or Path("bags"), "for a policy"
            expected = {} if request.sim else _policy_checks(rig, prompt, keep)
        else:
            out, subject, expected = _for_study(request, rig, prompt, keep)
    except GazeTeachError as error:
        yield Health("configuration", Level.ERROR, str(error))
        return
    yield Health("configuration", Level.OK, subject)
    checks: dict[str, Check] = {
        "disk": functools.partial(machine.disk, out, rig),
        "pages": functools.partial(machine.pages, request),
        "ROS": functools.partial(machine.ros, rig, request.sim),
        "GL": machine.rendering if request.sim else machine.rendering_if_wanted,
        **expected,
    }
    for name, check in checks.items():
        try:
            found = check()
            yield from [Health(name, Level.OK, found)] if isinstance(found, str) else found
        except (GazeTeachError, OSError) as error:
            yield Health(name, Level.ERROR, str(error))


def _for_study(
    request: Request, rig: Rig, prompt: Prompt, keep: Path | None
) -> tuple[Path, str, dict[str, Check]]:
    study, folder = requested_study(request)
    names = list(study.devices)
    if request.condition:
        names = [yaml_files.choose(request.condition, names, "condition")]
    folder.require_fit(study, request.sim)
    checks: dict[str, Check] = {}
    cameras: dict[str, CameraSettings] = {}
    arms: list[str] = []
    for device in [] if request.sim else [study.devices[name] for name in names]:
        if drivers.needs_pedal(device, rig):
            checks |= _pedal_checks(rig, prompt, keep)
        if device.tracker == "vive":
            headset = drivers.with_headset_address(request, rig).headset
            checks["headset"] = functools.partial(devices.headset, headset)
        elif request.glasses:
            checks["glasses"] = functools.partial(devices.glasses, rig.glasses)
            if keep:
                checks["glasses capture"] = functools.partial(capture.glasses, rig.glasses, keep)
        cameras |= drivers.recorded_cameras(device, rig, request.glasses)
        cameras |= drivers.relayed_cameras(device, rig)
        arms += drivers.leaders(device, rig)
        if device.embodiment == "leader_follower":
            arms += map(follower, rig.arms.sides)
            checks["priority"] = machine.real_time_priority
    subject = f"study {study.name}, for {', '.join(names)}"
    return folder.path, subject, checks | _stream_checks(rig, cameras, arms, keep)


def _policy_checks(rig: Rig, prompt: Prompt, keep: Path | None) -> dict[str, Check]:
    checks = _pedal_checks(rig, prompt, keep) | {"priority": machine.real_time_priority}
    return checks | _stream_checks(rig, rig.cameras, list(map(follower, rig.arms.sides)), keep)


def _pedal_checks(rig: Rig, prompt: Prompt, keep: Path | None) -> dict[str, Check]:
    checks: dict[str, Check] = {"pedal": functools.partial(devices.pedal, rig.pedal, prompt)}
    if keep and prompt:
        checks["pedal capture"] = functools.partial(capture.pedal, rig.pedal, keep, prompt)
    return checks


def _stream_checks(
    rig: Rig, cameras: dict[str, CameraSettings], arms: list[str], keep: Path | None
) -> dict[str, Check]:
    checks: dict[str, Check] = {
        name: functools.partial(devices.camera, each)
        for name, each in cameras.items()
        if not each.topic
    }
    expected = {name: each.topic for name, each in cameras.items() if each.topic}
    expected |= {arm: topics.joint_states(arm) for arm in arms}
    if expected:
        checks["topics"] = functools.partial(machine.live_topics, expected, rig, keep)
    return checks
