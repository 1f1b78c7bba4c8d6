"""The graph that runs one block."""

import contextlib

from gaze_teach_ros import topics
from gaze_teach_ros.bringup import domain, drivers, operator, simulation
from gaze_teach_ros.bringup.graph import Graph, Process
from gaze_teach_ros.bringup.rig import Rig
from gaze_teach_ros.bringup.sitting import Sitting
from gaze_teach_ros.control.arms import follower
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.study.protocol import Block, Device
from gaze_teach_ros.web.address import TOKEN_VARIABLE


def block_graph(sitting: Sitting, block: Block, held: contextlib.ExitStack) -> Graph:
    """`held` keeps the ROS domain, and the simulator's scratch files."""
    request, rig = sitting.request, sitting.rig
    device = sitting.study.devices[block.device]
    if device.start == "marker" and not request.glasses:
        raise GazeTeachError(f"{block.device} starts on a look at the marker: drop --no-glasses")
    if not request.sim and request.host == "all":
        rig = drivers.with_tracker_address(request, device, rig)
    number, simulator = domain.claim_for(held, request), []
    if request.sim:
        rig = simulation.simulated_rig(rig, number, held)
        simulator = simulation.processes(sitting, block, rig)
    private, rig = rig.secrets() | {TOKEN_VARIABLE: sitting.pages.token}, rig.without_secrets()
    return Graph(
        [
            _trial(sitting, block, rig),
            _recorder(sitting, device, rig),
            *(drivers.for_condition(request, device, rig) if request.host == "all" else []),
            *[_distance(sitting, device)] * request.glasses,
            *operator.processes(sitting, block, rig),
            *simulator,
        ],
        domain.environment(number, rig.discovery == "subnet", request.sim) | private,
        sitting.notices(block),
    )


def check_rig(sitting: Sitting) -> None:
    """What would stop a later block is better known before the participant has begun."""
    request = sitting.request
    if request.host != "all" and not sitting.condition:
        raise GazeTeachError("--host goes with one condition: name it")
    for block in [] if request.sim or sitting.condition else sitting.unfinished_blocks():
        device = sitting.study.devices[block.device]
        drivers.relayed_cameras(device, drivers.with_tracker_address(request, device, sitting.rig))


def parking_graph(rig: Rig, held: contextlib.ExitStack) -> Graph:
    arms = Process("arms", "nodes.teleop", rig.arms.model_dump() | {"park_only": True}, True)
    number = domain.claim(held, domain.ambient_domain())
    return Graph([arms], domain.environment(number, rig.discovery == "subnet"))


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
        "leaders": drivers.leaders(device, rig),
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
    if drivers.recorded_cameras(device, rig, sitting.request.glasses):
        streams += map(topics.camera, rig.cameras)
    streams += map(topics.joint_states, drivers.leaders(device, rig))
    if device.embodiment == "leader_follower":
        streams += [topics.joint_states(follower(side)) for side in rig.arms.sides]
        streams += map(topics.arm_action, rig.arms.sides)
        extras.append(topics.ARM_STATUS)
    if not streams:
        raise GazeTeachError("without glasses there is nothing to record: add a camera to the rig")
    parameters = {"folder": sitting.participant_dir.resolve(), "streams": streams, "extras": extras}
    return Process("recorder", "nodes.recorder", rig.recorder.model_dump() | parameters)


def _distance(sitting: Sitting, device: Device) -> Process:
    parameters = {
        "min_coverage": sitting.study.min_coverage,
        "snapshot_folder": sitting.participant_dir.resolve(),
    }
    return Process("distance", "nodes.distance", parameters | _looks(sitting, device))


def _looks(sitting: Sitting, device: Device) -> dict[str, object]:
    return {
        "appearance": sitting.study.appearance | sitting.folder.taught_appearances(),
        "effector": device.effector,
    }
