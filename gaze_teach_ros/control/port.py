"""What the control code needs from the arms' driver."""

from typing import Literal, Protocol

from gaze_teach_ros.control.guard import Command

Part = Literal["arm", "gripper"]


class ArmPort(Protocol):
    """All but `send` and `other_commanders` wait, read back, and raise on a deadline."""

    def send(self, command: Command) -> None: ...

    def other_commanders(self, arm: str) -> list[str]: ...

    def mode(self, arm: str, part: Part) -> str: ...

    def set_mode(self, arm: str, part: Part, mode: str) -> None:
        """This cuts the torque for a moment, and leaves it on."""

    def set_torque(self, arm: str, part: Part, on: bool) -> None: ...

    def revive_gripper(self, arm: str) -> None:
        """Reboot it if an overload has shut it down."""

    def compensate_gravity(self, arm: str, on: bool) -> bool:
        """False if the rig has no gravity compensation."""
