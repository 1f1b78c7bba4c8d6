"""The nodes through which people work a block."""

from gaze_teach_ros.bringup.graph import Process
from gaze_teach_ros.bringup.rig import Rig
from gaze_teach_ros.bringup.sitting import Sitting
from gaze_teach_ros.devices.pedal import KEYBOARD
from gaze_teach_ros.study.protocol import Block


def processes(sitting: Sitting, block: Block, rig: Rig) -> list[Process]:
    keyboard = rig.pedal.device.lower() == KEYBOARD
    # A device that starts on the desk marker needs no pedal, but takes one that is named.
    wanted = sitting.study.devices[block.device].start == "pedal" or rig.pedal.device != "auto"
    pedal = Process("pedal", "nodes.pedal", rig.pedal.model_dump())
    terminal = Process("terminal", "nodes.terminal", {"keyboard_pedal": keyboard})
    return [terminal, pedal] if wanted and not keyboard else [terminal]
