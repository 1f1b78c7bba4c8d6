"""The graph that runs one block."""

import contextlib

from gaze_teach_ros import topics
from gaze_teach_ros.bringup import domain, operator, simulation
from gaze_teach_ros.bringup.graph import Graph, Process
from gaze_teach_ros.bringup.rig import Rig
from gaze_teach_ros.bringup.sitting import Sitting
from gaze_teach_ros.control.arms import follower, leader
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.study.protocol import Block, Device


def block_graph(sitting: Sitting, block: Block, held: contextlib.ExitStack) -> Graph:
    """`held` keeps the ROS domain, and the simulator's scratch files."""
    request, rig = sitting.request, sitting.rig
    device = sitting.study.devices[block.device]
    if device != Device(embodiment=device.embodiment):
        raise GazeTeachError(f"the {block.device} condition has no drivers yet")
    if request.sim:
        chosen = request.sim_domain
        number = domain.claim_unused(held) if chosen is None else domain.claim(held, chosen)
        rig = simulation.simulated_rig(rig, number, held)
        simulator = simulation.processes(sitting, block, rig)
    elif request.glasses and not rig.glasses.address:
        raise GazeTeachError(
            "give the glasses' address, as in --address 192.168.75.51 (address:=...), "
            "or try the simulated rig with --sim (sim:=true)"
        )
    else:
        number, simulator = domain.claim(held, domain.ambient_domain()), []
    sources = [*_gaze(sitting, device, rig), *_cameras(sitting, device, rig), *_arms(device, rig)]
    return Graph(
        [
            _trial(sitting, block, rig),
            _recorder(sitting, device, rig),
            *sources,
            *operator.processes(sitting, block, rig),
            *simulator,
        ],
        domain.environment(number, rig.discovery == "subnet", request.sim),
        sitting.notices(block),
    )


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
        "leaders": _leaders(device, rig),
        "leader_gripper": rig.arms.grippers.leader,
        "rig": rig.public(),
    }
    return Process("trial", "nodes.trial", parameters | _looks(sitting, device), ends_graph=True)


def _recorder(sitting: Sitting, device: Device, rig: Rig) -> Process:
    streams, extras = [], [topics.PEDAL, topics.DIAGNOSTICS]
    if sitting.request.glasses:
        streams += [topics.SCENE, topics.GAZE, topics.DISTANCE]
        extras.append(topics.SCENE_INFO)
    if _cameras(sitting, device, rig):
        streams += map(topics.camera, rig.cameras)
    streams += map(topics.joint_states, _leaders(device, rig))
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
        Process("glasses", "nodes.glasses3", rig.glasses.model_dump()),
        Process("distance", "nodes.distance", distance | _looks(sitting, device)),
    ]


def _cameras(sitting: Sitting, device: Device, rig: Rig) -> list[Process]:
    wanted = rig.cameras and (device.embodiment == "leader_follower" or not sitting.request.glasses)
    return [Process("cameras", "nodes.cameras", {"cameras": rig.cameras})] if wanted else []


def _arms(device: Device, rig: Rig) -> list[Process]:
    teleoperated = device.embodiment == "leader_follower"
    return [Process("arms", "nodes.teleop", rig.arms.model_dump())] if teleoperated else []


def _leaders(device: Device, rig: Rig) -> list[str]:
    in_use = device.embodiment in ("leader", "leader_follower")
    return [leader(side) for side in rig.arms.sides if in_use]


def _looks(sitting: Sitting, device: Device) -> dict[str, object]:
    return {
        "appearance": sitting.study.appearance | sitting.folder.taught_appearances(),
        "effector": "hand" if device.embodiment == "hand" else "gripper",
    }
