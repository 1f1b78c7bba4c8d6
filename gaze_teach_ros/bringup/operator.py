"""The nodes through which people work a block."""

from gaze_teach_ros import topics
from gaze_teach_ros.bringup.graph import Process
from gaze_teach_ros.bringup.rig import Rig
from gaze_teach_ros.bringup.sitting import Sitting
from gaze_teach_ros.devices.pedal import KEYBOARD
from gaze_teach_ros.study.protocol import Block


def processes(sitting: Sitting, block: Block, rig: Rig) -> list[Process]:
    keyboard = rig.pedal.device.lower() == KEYBOARD
    terminal = Process("terminal", "nodes.terminal", {"keyboard_pedal": keyboard})
    return [terminal, _console(sitting, block, rig)]


def _console(sitting: Sitting, block: Block, rig: Rig) -> Process:
    request, address = sitting.request, sitting.pages
    parameters = {
        "study_folder": sitting.folder.path.resolve(),
        "participant": sitting.participant,
        "order": sitting.order,
        "block": block.number,
        "earlier_events": len(sitting.folder.journal(sitting.participant).events),
        "episodes": request.episodes,
        "whole_sitting": not sitting.condition,
        "has_gaze": request.glasses,
        "listen": str(address.host),
        "port": address.port,
    }
    if rig.cameras and not request.glasses:
        parameters["picture_topic"] = topics.camera(next(iter(rig.cameras)))
    return Process("console", "nodes.console", parameters)
