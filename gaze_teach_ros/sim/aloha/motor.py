"""One Dynamixel servo as the xs_sdk driver shows it: registers, a mode and a moving set point."""

import math
from dataclasses import dataclass

MODES = {
    "current": 0,
    "velocity": 1,
    "position": 3,
    "linear_position": 3,
    "ext_position": 4,
    "current_based_position": 5,
    "pwm": 16,
}
PROFILE_TYPES = ("velocity", "time")
MA_PER_UNIT = 2.69
OVERLOAD_ERROR = 32

_TOP_SPEED_RAD_S = 4.5
_RAD_S_PER_UNIT = 0.229 * math.tau / 60
_FULL_DRIVE = {"pwm": 885.0, "current": 1000.0}  # the command that gives top speed, unloaded
_REGISTERS = {
    "Torque_Enable": 0,
    "Hardware_Error_Status": 0,
    "Profile_Velocity": 0,
    "Profile_Acceleration": 0,
    "Current_Limit": 2047,
    "Goal_Current": 0,
    "Velocity_Limit": 131,
    "PWM_Limit": 885,
    "Position_P_Gain": 800,
    "Position_I_Gain": 0,
    "Position_D_Gain": 0,
    "Feedforward_1st_Gain": 0,
    "Feedforward_2nd_Gain": 0,
    "Velocity_P_Gain": 100,
    "Velocity_I_Gain": 1920,
    "Present_Temperature": 35,
    "Present_Input_Voltage": 120,
    "Return_Delay_Time": 0,
    "LED": 0,
}
_EEPROM = ("Current_Limit", "Velocity_Limit", "PWM_Limit", "Return_Delay_Time")


@dataclass(frozen=True)
class Linkage:
    """The crank and rod that turn the gripper motor's angle into a finger's travel."""

    crank_m: float
    rod_m: float

    def finger_m(self, angle_rad: float) -> float:
        across_m = self.crank_m * math.cos(angle_rad)
        return self.crank_m * math.sin(angle_rad) + math.sqrt(self.rod_m**2 - across_m**2)

    def angle_rad(self, finger_m: float) -> float:
        finger_m = max(finger_m, 1e-6)
        sine = (self.crank_m**2 + finger_m**2 - self.rod_m**2) / (2 * self.crank_m * finger_m)
        return math.asin(min(max(sine, -1.0), 1.0))


class Motor:
    """Checks nothing that it is told, as the real one does not."""

    def __init__(self, motor_id: int, angle_rad: float, linkage: Linkage | None = None) -> None:
        self.mode, self.profile_type = "position", "velocity"
        self.registers = _REGISTERS | {"ID": motor_id}
        self.angle_rad = self.set_point_rad = self._goal_rad = angle_rad
        self._linkage = linkage
        self._speed_rad_s = 0.0

    @property
    def is_driving(self) -> bool:
        """An arm's joint under current or PWM control holds no position."""
        holds = self._linkage is not None or self.mode not in _FULL_DRIVE
        return holds and bool(self.registers["Torque_Enable"])

    def torque(self, enable: bool) -> None:
        enable = enable and not self.registers["Hardware_Error_Status"]
        if enable and not self.registers["Torque_Enable"]:
            self.set_point_rad = self._goal_rad = self.angle_rad
        self.registers["Torque_Enable"] = int(enable)

    def overload(self) -> None:
        self.registers |= {"Torque_Enable": 0, "Hardware_Error_Status": OVERLOAD_ERROR}

    def read(self, register: str) -> int | None:
        derived = {
            "Operating_Mode": MODES[self.mode],
            "Drive_Mode": 4 * (self.profile_type == "time"),
            "Present_Position": _ticks(self.angle_rad),
            "Goal_Position": _ticks(self._goal_rad),
        }
        return (self.registers | derived).get(register)

    def write(self, register: str, value: int) -> None:
        locked = register in _EEPROM and self.registers["Torque_Enable"]
        read_only = register.startswith(("Present", "Hardware", "ID"))
        if register == "Torque_Enable":
            self.torque(bool(value))
        elif register == "Goal_Position":
            self._aim((value - 2048) * math.tau / 4096)
        elif register in self.registers and not (locked or read_only):
            self.registers[register] = value

    def command(self, value: float) -> None:
        if not math.isfinite(value):
            value = -math.pi  # what the conversion to ticks makes of it
        if self.mode == "velocity" or self.mode in _FULL_DRIVE:
            speed = value * _TOP_SPEED_RAD_S / _FULL_DRIVE.get(self.mode, _TOP_SPEED_RAD_S)
            self._goal_rad = math.copysign(math.pi, speed)
            self._speed_rad_s = min(abs(speed), _TOP_SPEED_RAD_S)
        elif self.mode == "linear_position" and self._linkage:
            self._aim(self._linkage.angle_rad(value))
        else:
            self._aim(value)

    def advance(self, duration_s: float) -> None:
        reach_rad = self._speed_rad_s * duration_s
        self.set_point_rad += min(max(self._goal_rad - self.set_point_rad, -reach_rad), reach_rad)

    def _aim(self, goal_rad: float) -> None:
        self._goal_rad = min(max(goal_rad, -math.pi), math.pi)
        profile = self.registers["Profile_Velocity"]
        if profile <= 0:
            speed_rad_s = math.inf
        elif self.profile_type == "time":
            speed_rad_s = abs(self._goal_rad - self.set_point_rad) * 1000 / profile
        else:
            speed_rad_s = profile * _RAD_S_PER_UNIT
        self._speed_rad_s = min(speed_rad_s, _TOP_SPEED_RAD_S)


def _ticks(angle_rad: float) -> int:
    return 2048 + round(angle_rad * 4096 / math.tau)
