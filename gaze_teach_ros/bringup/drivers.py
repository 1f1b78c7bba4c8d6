"""The nodes that talk to hardware. They keep no files, so they can run on another machine."""

import contextlib

from gaze_teach_ros import topics, yaml_files
from gaze_teach_ros.bringup import domain
from gaze_teach_ros.bringup.graph import Graph, Process
from gaze_teach_ros.bringup.request import PolicyRequest, Request
from gaze_teach_ros.bringup.rig import Rig
from gaze_teach_ros.bringup.sitting import requested_study
from gaze_teach_ros.control.arms import leader
from gaze_teach_ros.devices.camera import CameraSettings
from gaze_teach_ros.devices.pedal import KEYBOARD
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.headset.settings import FRONT_CAMERA
from gaze_teach_ros.study.protocol import Device


def for_condition(request: Request, device: Device, rig: Rig) -> list[Process]:
    drivers = [_tracker(request, device, rig)] * request.glasses
    if recorded_cameras(device, rig, request.glasses):
        drivers.append(_cameras(rig))
    if device.embodiment == "leader_follower":
        drivers.append(Process("arms", "nodes.teleop", rig.arms.model_dump()))
    if needs_pedal(device, rig) and rig.pedal.device.lower() != KEYBOARD:
        drivers.append(_pedal(rig))
    return drivers


def for_policy(rig: Rig) -> list[Process]:
    return [_cameras(rig), _pedal(rig)]


def devices_graph(request: Request | PolicyRequest, held: contextlib.ExitStack) -> Graph:
    """All that `--host devices` runs. It serves any number of blocks, until it is stopped."""
    rig = request.load_rig()
    if isinstance(request, PolicyRequest):
        drivers = for_policy(rig.without_secrets())
    else:
        if not request.condition:
            raise GazeTeachError("--host devices serves one condition: name it")
        known = requested_study(request)[0].devices
        device = known[yaml_files.choose(request.condition, known, "condition")]
        rig = with_tracker_address(request, device, rig)
        drivers = for_condition(request, device, rig.without_secrets())
    environment = domain.environment(domain.claim_for(held, request), subnet=True)
    notice = f"Serving {', '.join(each.part for each in drivers)}. Ctrl-C ends it."
    return Graph(drivers, environment | rig.secrets(), [notice])


def with_headset_address(request: Request, rig: Rig) -> Rig:
    """In a whole sitting, --address means the glasses."""
    named = request.condition and request.address
    return rig.changed("headset", address=request.address) if named else rig


def with_tracker_address(request: Request, device: Device, rig: Rig) -> Rig:
    if device.tracker == "vive":
        rig = with_headset_address(request, rig)
        wanted = "" if rig.headset.address else "the bridge's address in the rig's headset.address"
    elif request.glasses and not rig.glasses.address:
        wanted = "the glasses' address, as in --address 192.168.75.51 (address:=...)"
    else:
        wanted = ""
    if wanted:
        raise GazeTeachError(f"give {wanted}, or try the simulated rig with --sim (sim:=true)")
    return rig


def needs_pedal(device: Device, rig: Rig) -> bool:
    """A device that starts on the desk marker needs none, but takes one that is named."""
    return device.start == "pedal" or rig.pedal.device != "auto"


def leaders(device: Device, rig: Rig) -> list[str]:
    in_use = device.embodiment in ("leader", "leader_follower")
    return [leader(side) for side in rig.arms.sides if in_use]


def relayed_cameras(device: Device, rig: Rig) -> dict[str, CameraSettings]:
    if device.tracker != "vive" or (name := rig.headset.view(device.view).camera) == FRONT_CAMERA:
        return {}
    if name not in rig.cameras:
        raise GazeTeachError(
            f"the rig has no camera {name!r}: add it to cameras, or set headset.{device.view}."
            f"camera to one of {', '.join([*rig.cameras, FRONT_CAMERA])}"
        )
    return {name: rig.cameras[name]}


def recorded_cameras(device: Device, rig: Rig, glasses: bool) -> dict[str, CameraSettings]:
    return rig.cameras if device.embodiment == "leader_follower" or not glasses else {}


def _tracker(request: Request, device: Device, rig: Rig) -> Process:
    if device.tracker == "glasses":
        return Process("glasses", f"nodes.{rig.glasses.model}", rig.glasses.model_dump())
    parameters = rig.headset.model_dump() | {"shows": device.view}
    if not (relayed := relayed_cameras(device, rig)):
        return Process("headset", "nodes.vive", parameters)
    ((name, camera),) = relayed.items()
    if camera.topic:  # by ROS's convention, its focal length is published beside it
        stream = camera.topic.removesuffix("/compressed").rpartition("/")[0]
        parameters["info_topic"] = f"{stream}/camera_info"
    elif recorded_cameras(device, rig, request.glasses):  # a device opens only once
        camera = CameraSettings(topic=topics.camera(name))
    return Process("headset", "nodes.vive", parameters | {"camera": camera})


def _cameras(rig: Rig) -> Process:
    return Process("cameras", "nodes.cameras", {"cameras": rig.cameras})


def _pedal(rig: Rig) -> Process:
    return Process("pedal", "nodes.pedal", rig.pedal.model_dump())
