"""What `--sim` adds to a graph, and what it changes in the rig."""

import contextlib
import os
import tempfile
import zlib
from pathlib import Path

from gaze_teach_ros.bringup.graph import Process
from gaze_teach_ros.bringup.rig import Rig
from gaze_teach_ros.bringup.sitting import Sitting
from gaze_teach_ros.control.settings import ArmSettings
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.headset.geometry import field_of_view_deg
from gaze_teach_ros.sim.processes import simulator_nodes
from gaze_teach_ros.sim.wearer.geometry import FOCAL_WIDTHS
from gaze_teach_ros.sim.wearer.table import DESTINATIONS, TARGETS
from gaze_teach_ros.study.protocol import Block

_START_S = 60


def simulated_hardware(rig: Rig) -> Rig:
    arms = ArmSettings(sides=rig.arms.sides, safety=rig.arms.safety)
    return Rig(glasses=rig.glasses, recorder=rig.recorder, arms=arms)


def simulated_rig(rig: Rig, domain: int, held: contextlib.ExitStack) -> Rig:
    """Whatever the rig file says, a simulated run touches no device and no other machine."""
    fifo = Path(held.enter_context(tempfile.TemporaryDirectory()), "pedal")
    os.mkfifo(fifo)
    rig = simulated_hardware(rig)
    ports = {"api_port": 20000 + 10 * domain, "rtsp_port": 20001 + 10 * domain}
    ports["data_port"] = ports["rtsp_port"]
    rig = rig.changed("glasses", fov_deg=field_of_view_deg(1, FOCAL_WIDTHS))
    bridge = {"port": ports["api_port"], "start_timeout_s": _START_S}
    rig = rig.changed("headset", address="127.0.0.1", **bridge)
    rig = rig.changed("glasses", address="127.0.0.1", start_timeout_s=_START_S, **ports)
    return rig.changed("pedal", device=str(fifo))


def simulated_seed(participant: str, block: int, seed: int) -> int:
    return zlib.crc32(f"{participant}/{block}/{seed}".encode())


def processes(sitting: Sitting, block: Block, rig: Rig) -> list[Process]:
    study, request = sitting.study, sitting.request
    for trial in study.trials:
        if trial.target not in TARGETS or trial.destination not in DESTINATIONS:
            raise GazeTeachError(
                f"the simulator cannot put {trial.target} on {trial.destination}: its targets are "
                f"{', '.join(TARGETS)} and its destinations {', '.join(DESTINATIONS)}"
            )
    device = study.devices[block.device]
    if device.tracker == "vive" and device.embodiment != "hand":
        raise GazeTeachError("the simulated wearer uses the headset only with embodiment: hand")
    # A resumed block must not lay the same tables again.
    earlier_events = len(sitting.folder.journal(sitting.participant).events)
    settings = {
        "seed": simulated_seed(sitting.participant, block.number, request.seed) + earlier_events,
        "instructed": bool(study.instructions[block.instruction]),
        "operator": not request.by_hand,
        "pedal": rig.pedal.device,
        "card": sitting.participant_dir.resolve() / "sd_card",
        "api_port": rig.glasses.api_port,
        "rtsp_port": rig.glasses.rtsp_port,
        "sides": list(rig.arms.sides),
        "glasses": request.glasses,
        "model": rig.glasses.model,
        "view": device.view,
        "desk_marker": device.start == "marker",
        "distractors": request.distractors,
    }
    return [Process(*node) for node in simulator_nodes(device.embodiment, settings)]
