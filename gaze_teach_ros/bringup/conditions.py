"""The graph that runs one block."""

import contextlib
import os
import tempfile
import zlib
from pathlib import Path

from gaze_teach_ros import topics
from gaze_teach_ros.bringup import domain
from gaze_teach_ros.bringup.graph import Graph, Process
from gaze_teach_ros.bringup.rig import Rig
from gaze_teach_ros.bringup.sitting import Sitting
from gaze_teach_ros.devices.pedal import KEYBOARD
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.sim.wearer.table import DESTINATIONS, TARGETS
from gaze_teach_ros.study.protocol import Block, Device

_SIMULATOR_START_S = 60


def block_graph(sitting: Sitting, block: Block, held: contextlib.ExitStack) -> Graph:
    """`held` keeps the ROS domain, and the simulator's scratch files."""
    request, rig = sitting.request, sitting.rig
    if sitting.study.devices[block.device] != Device():
        raise GazeTeachError(f"the {block.device} condition has no drivers yet: use wearable")
    if not request.sim:
        if not rig.glasses.address:
            raise GazeTeachError(
                "give the glasses' address, as in --address 192.168.75.51 (address:=...), "
                "or try the simulated rig with --sim (sim:=true)"
            )
        number, simulator = domain.claim(held, domain.ambient_domain()), []
    else:
        chosen = request.sim_domain
        number = domain.claim_unused(held) if chosen is None else domain.claim(held, chosen)
        rig = _simulated_rig(rig, number, held)
        simulator = [_simulator(sitting, block, rig)]
    return Graph(
        [*_stack(sitting, block, rig), *simulator],
        domain.environment(number, rig.discovery == "subnet", request.sim),
        sitting.notices(block),
    )


def _stack(sitting: Sitting, block: Block, rig: Rig) -> list[Process]:
    study, folder = sitting.study, sitting.participant_dir.resolve()
    looks = {
        "appearance": study.appearance | sitting.folder.taught_appearances(),
        "effector": "hand",
    }
    trial = {
        "study_folder": sitting.folder.path.resolve(),
        "participant": sitting.participant,
        "order": sitting.order,
        "block": block.number,
        "trial_limit": sitting.request.trials,
        "rig": rig,
    }
    recorder = {"folder": folder, "streams": [topics.SCENE, topics.GAZE, topics.DISTANCE]}
    distance = {"min_coverage": study.min_coverage, "snapshot_folder": folder}
    keyboard = rig.pedal.device.lower() == KEYBOARD
    return [
        Process("trial", "nodes.trial", trial | looks, ends_graph=True),
        Process("recorder", "nodes.recorder", rig.recorder.model_dump() | recorder),
        Process("glasses", "nodes.glasses3", rig.glasses.model_dump()),
        Process("distance", "nodes.distance", distance | looks),
        Process("terminal", "nodes.terminal", {"keyboard_pedal": keyboard}),
        *([] if keyboard else [Process("pedal", "nodes.pedal", rig.pedal.model_dump())]),
    ]


def _simulated_rig(rig: Rig, number: int, held: contextlib.ExitStack) -> Rig:
    """Whatever the rig file says, a simulated run touches no device and no other machine."""
    fifo = Path(held.enter_context(tempfile.TemporaryDirectory()), "pedal")
    os.mkfifo(fifo)
    ports = {"api_port": 20000 + 10 * number, "rtsp_port": 20001 + 10 * number}
    rig = rig.changed("glasses", address="127.0.0.1", start_timeout_s=_SIMULATOR_START_S, **ports)
    rig = rig.changed("pedal", device=str(fifo), key_code=0)
    return rig.model_copy(update={"discovery": "localhost"})


def simulated_seed(participant: str, block: int, seed: int) -> int:
    return zlib.crc32(f"{participant}/{block}/{seed}".encode())


def _simulator(sitting: Sitting, block: Block, rig: Rig) -> Process:
    for trial in sitting.study.trials:
        if trial.target not in TARGETS or trial.destination not in DESTINATIONS:
            raise GazeTeachError(
                f"the simulator cannot put {trial.target} on {trial.destination}: its targets are "
                f"{', '.join(TARGETS)} and its destinations {', '.join(DESTINATIONS)}"
            )
    parameters = {
        "seed": simulated_seed(sitting.participant, block.number, sitting.request.seed),
        "instructed": bool(sitting.study.instructions[block.instruction]),
        "operator": not sitting.request.by_hand,
        "pedal": rig.pedal.device,
        "card": sitting.participant_dir.resolve() / "sd_card",
        "api_port": rig.glasses.api_port,
        "rtsp_port": rig.glasses.rtsp_port,
    }
    return Process("simulator", "sim.rig", parameters)
