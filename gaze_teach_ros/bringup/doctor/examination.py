"""Which checks a request needs, in the order that they are made."""

import functools
from collections.abc import Callable, Iterator

from gaze_teach_ros import topics, yaml_files
from gaze_teach_ros.bringup import conditions, operator
from gaze_teach_ros.bringup.doctor import devices, machine
from gaze_teach_ros.bringup.request import Request
from gaze_teach_ros.bringup.rig import Rig
from gaze_teach_ros.bringup.sitting import requested_rig, requested_study
from gaze_teach_ros.control.arms import follower, leader
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.health import Health, Level
from gaze_teach_ros.study.protocol import Device

Check = Callable[[], str | list[Health]]  # raises what is wrong


def examine(request: Request, prompt: Callable[[str], None] | None) -> Iterator[Health]:
    """With `prompt` there is somebody to ask for a press of the pedal."""
    try:
        rig, (study, folder) = requested_rig(request), requested_study(request)
        names = list(study.devices)
        if request.condition:
            names = [yaml_files.choose(request.condition, names, "condition")]
        folder.require_fit(study, request.sim)
        in_use = [] if request.sim else [study.devices[name] for name in names]
        device_checks = _device_checks(in_use, rig, request, prompt)
    except GazeTeachError as error:
        yield Health("configuration", Level.ERROR, str(error))
        return
    yield Health("configuration", Level.OK, f"study {study.name}, for {', '.join(names)}")
    checks: dict[str, Check] = {
        "disk": functools.partial(machine.disk, folder.path, rig),
        "pages": functools.partial(machine.pages, request),
        "ROS": functools.partial(machine.ros, rig, request.sim),
        "GL": machine.rendering if request.sim else machine.rendering_if_wanted,
        **device_checks,
    }
    for name, check in checks.items():
        try:
            found = check()
            yield from [Health(name, Level.OK, found)] if isinstance(found, str) else found
        except GazeTeachError as error:
            yield Health(name, Level.ERROR, str(error))


def _device_checks(
    in_use: list[Device], rig: Rig, request: Request, prompt: Callable[[str], None] | None
) -> dict[str, Check]:
    checks: dict[str, Check] = {}
    expected_topics: dict[str, str] = {}
    for device in in_use:
        if operator.needs_pedal(device, rig):
            checks["pedal"] = functools.partial(devices.pedal, rig.pedal, prompt)
        if device.tracker == "vive":
            address = request.address if request.condition else ""
            headset = rig.changed("headset", address=address or rig.headset.address).headset
            checks["headset"] = functools.partial(devices.headset, headset)
        elif request.glasses:
            checks["glasses"] = functools.partial(devices.glasses, rig.glasses)
        cameras = conditions.recorded_cameras(device, rig, request.glasses)
        for name, camera in (cameras | conditions.relayed_cameras(device, rig)).items():
            if camera.topic:
                expected_topics[name] = camera.topic
            else:
                checks[name] = functools.partial(devices.camera, camera)
        roles = {"leader": [leader], "leader_follower": [leader, follower]}
        arms = [role(side) for role in roles.get(device.embodiment, []) for side in rig.arms.sides]
        expected_topics |= {arm: topics.joint_states(arm) for arm in arms}
        if device.embodiment == "leader_follower":
            checks["priority"] = machine.real_time_priority
    if expected_topics:
        checks["topics"] = functools.partial(machine.live_topics, expected_topics, rig)
    return checks
