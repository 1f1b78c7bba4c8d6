"""The graph that runs one block."""

import contextlib

from gaze_teach_ros import topics
from gaze_teach_ros.bringup import domain, operator, simulation
from gaze_teach_ros.bringup.graph import Graph, Process
from gaze_teach_ros.bringup.request import Request
from gaze_teach_ros.bringup.rig import Rig
from gaze_teach_ros.bringup.sitting import Sitting
from gaze_teach_ros.control.arms import follower, leader
from gaze_teach_ros.devices.camera import CameraSettings
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.headset.settings import FRONT_CAMERA
from gaze_teach_ros.study.protocol import Block, Device


def block_graph(sitting: Sitting, block: Block, held: contextlib.ExitStack) -> Graph:
    """`held` keeps the ROS domain, and the simulator's scratch files."""
    request, rig = sitting.request, sitting.rig
    device = sitting.study.devices[block.device]
    if device.start == "marker" and not request.glasses:
        raise GazeTeachError(f"{block.device} starts on a look at the marker: drop --no-glasses")
    if not request.sim:
        rig = _with_tracker_address(sitting, device, rig)
    number, simulator = domain.claim_for(held, request), []
    if request.sim:
        rig = simulation.simulated_rig(rig, number, held)
        simulator = simulation.processes(sitting, block, rig)
    private = rig.secrets(sitting.pages)
    rig = Rig.model_validate(rig.public())
    sources = [*_gaze(sitting, device, rig), *_cameras(sitting, device, rig), *_arms(device, rig)]
    return Graph(
        [
            _trial(sitting, block, rig),
            _recorder(sitting, device, rig),
            *sources,
            *operator.processes(sitting, block, rig),
            *simulator,
        ],
        domain.environment(number, rig.discovery == "subnet", request.sim) | private,
        sitting.notices(block),
    )


def check_rig(sitting: Sitting) -> None:
    """What would stop a later block is better known before the participant has begun."""
    for block in [] if sitting.request.sim or sitting.condition else sitting.unfinished_blocks():
        device = sitting.study.devices[block.device]
        relayed_cameras(device, _with_tracker_address(sitting, device, sitting.rig))


def parking_graph(rig: Rig, held: contextlib.ExitStack) -> Graph:
    arms = Process("arms", "nodes.teleop", rig.arms.model_dump() | {"park_only": True}, True)
    number = domain.claim(held, domain.ambient_domain())
    return Graph([arms], domain.environment(number, rig.discovery == "subnet"))


def with_headset_address(request: Request, rig: Rig) -> Rig:
    """In a whole sitting, --address means the glasses."""
    named = request.condition and request.address
    return rig.changed("headset", address=request.address) if named else rig


def _with_tracker_address(sitting: Sitting, device: Device, rig: Rig) -> Rig:
    if device.tracker == "vive":
        rig = with_headset_address(sitting.request, rig)
        wanted = "" if rig.headset.address else "the bridge's address in the rig's headset.address"
    elif sitting.request.glasses and not rig.glasses.address:
        wanted = "the glasses' address, as in --address 192.168.75.51 (address:=...)"
    else:
        wanted = ""
    if wanted:
        raise GazeTeachError(f"give {wanted}, or try the simulated rig with --sim (sim:=true)")
    return rig


def _trial(sitting: Sitting, block: Block, rig: Rig) -> Process:
    device, request = sitting.study.devices[block.device], sitting.request
    parameters = {
        "study_folder": sitting.folder.path.resolve(),
        "participant": sitting.participant,
        "order": sitting.order,
        "block": block.number,
        "trial_limit": request.trials,
        "episodes": request.episodes,
        "has_tracker": request.glasses,
        "scene_fov_deg": rig.glasses.scene_fov_deg,
        "leaders": leaders(device, rig),
        "leader_gripper": rig.arms.grippers.leader,
        "rig": rig.public(),
    }
    return Process("trial", "nodes.trial", parameters | _looks(sitting, device), ends_graph=True)


def _recorder(sitting: Sitting, device: Device, rig: Rig) -> Process:
    streams, extras = [], [topics.PEDAL, topics.DIAGNOSTICS]
    if sitting.request.glasses:
        streams += [topics.SCENE, topics.GAZE, topics.DISTANCE]
        extras.append(topics.SCENE_INFO)
    if device.tracker == "vive":
        streams += [topics.HEADSET_GAZE, topics.FRAME_SHOWN]
    if _cameras(sitting, device, rig):
        streams += map(topics.camera, rig.cameras)
    streams += map(topics.joint_states, leaders(device, rig))
    if _arms(device, rig):
        streams += [topics.joint_states(follower(side)) for side in rig.arms.sides]
        streams += map(topics.arm_action, rig.arms.sides)
        extras.append(topics.ARM_STATUS)
    if not streams:
        raise GazeTeachError("without glasses there is nothing to record: add a camera to the rig")
    parameters = {"folder": sitting.participant_dir.resolve(), "streams": streams, "extras": extras}
    return Process("recorder", "nodes.recorder", rig.recorder.model_dump() | parameters)


def _gaze(sitting: Sitting, device: Device, rig: Rig) -> list[Process]:
    if not sitting.request.glasses:
        return []
    distance = {
        "min_coverage": sitting.study.min_coverage,
        "snapshot_folder": sitting.participant_dir.resolve(),
    }
    return [
        _tracker(sitting, device, rig),
        Process("distance", "nodes.distance", distance | _looks(sitting, device)),
    ]


def _tracker(sitting: Sitting, device: Device, rig: Rig) -> Process:
    if device.tracker == "glasses":
        return Process("glasses", f"nodes.{rig.glasses.model}", rig.glasses.model_dump())
    parameters = rig.headset.model_dump() | {"shows": device.view}
    if not (relayed := relayed_cameras(device, rig)):
        return Process("headset", "nodes.vive", parameters)
    ((name, camera),) = relayed.items()
    if camera.topic:  # by ROS's convention, its focal length is published beside it
        stream = camera.topic.removesuffix("/compressed").rpartition("/")[0]
        parameters["info_topic"] = f"{stream}/camera_info"
    elif _cameras(sitting, device, rig):  # a device opens only once
        camera = CameraSettings(topic=topics.camera(name))
    return Process("headset", "nodes.vive", parameters | {"camera": camera})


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


def _cameras(sitting: Sitting, device: Device, rig: Rig) -> list[Process]:
    wanted = recorded_cameras(device, rig, sitting.request.glasses)
    return [Process("cameras", "nodes.cameras", {"cameras": rig.cameras})] if wanted else []


def _arms(device: Device, rig: Rig) -> list[Process]:
    teleoperated = device.embodiment == "leader_follower"
    return [Process("arms", "nodes.teleop", rig.arms.model_dump())] if teleoperated else []


def leaders(device: Device, rig: Rig) -> list[str]:
    in_use = device.embodiment in ("leader", "leader_follower")
    return [leader(side) for side in rig.arms.sides if in_use]


def _looks(sitting: Sitting, device: Device) -> dict[str, object]:
    return {
        "appearance": sitting.study.appearance | sitting.folder.taught_appearances(),
        "effector": device.effector,
    }
