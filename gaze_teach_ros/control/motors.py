"""Changes of mode and torque, each made only where it cannot drop an arm."""

from gaze_teach_ros.control.arms import FOLLOWER, LEADER, ArmModel, Joints
from gaze_teach_ros.control.port import ArmPort, Part
from gaze_teach_ros.errors import GazeTeachError

_AT_REST_RAD = 0.3


def is_asleep(joints: Joints, model: ArmModel) -> bool:
    """Only shoulder and elbow decide whether there is anywhere to fall."""
    return all(abs(joints[j] - model.sleep[j]) < _AT_REST_RAD for j in (1, 2))


def prepare_follower(port: ArmPort, arm: str, joints: Joints) -> None:
    if (mode := port.mode(arm, "arm")) != "position":
        if not is_asleep(joints, FOLLOWER):
            raise GazeTeachError(
                f"{arm} is raised and in {mode} mode, and changing that would drop it: "
                "bring it to its sleep pose with the program that raised it"
            )
        port.set_mode(arm, "arm", "position")
    port.set_torque(arm, "arm", True)
    port.revive_gripper(arm)
    # Limiting its current lets it hold a rigid object without overloading.
    _power(port, arm, "gripper", "current_based_position")


def prepare_leader(port: ArmPort, arm: str, joints: Joints) -> None:
    if port.mode(arm, "arm") != "position":
        if not is_asleep(joints, LEADER):
            raise GazeTeachError(
                f"{arm} is raised, and would drop for a moment: lay it on its rest"
            )
        port.compensate_gravity(arm, False)
    _power(port, arm, "arm", "position")
    _power(port, arm, "gripper", "position")


def hand_over_leader(port: ArmPort, arm: str) -> None:
    """Only once it is in the operator's hand."""
    if not port.compensate_gravity(arm, True):
        port.set_torque(arm, "arm", False)


def take_back_leader(port: ArmPort, arm: str) -> None:
    """While it is still in the operator's hand; after that they can let go."""
    if not port.compensate_gravity(arm, False):
        port.set_torque(arm, "arm", True)


def _power(port: ArmPort, arm: str, part: Part, mode: str) -> None:
    if port.mode(arm, part) != mode:
        port.set_mode(arm, part, mode)
    port.set_torque(arm, part, True)
