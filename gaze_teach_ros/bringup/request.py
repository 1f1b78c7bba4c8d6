"""What a user asks to run, in the same words for `gaze-teach run` and `ros2 launch`."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from gaze_teach_ros.bringup.rig import Rig, load_rig
from gaze_teach_ros.devices.pedal import KEYBOARD
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.yaml_files import Settings

POLICY = "policy"  # in the place of a condition


class RigRequest(Settings):
    out: Path | None = Field(default=None, description="The folder to record in; in bags/ if unset")
    trials: int = Field(default=0, ge=0, description="Pause after this many trials")
    rig: Path | None = Field(default=None, description="The lab's hardware, as in config/rig.yaml")
    pedal: str = Field(default="", description="auto, a USB id, a device path, or keyboard")
    port: int | None = Field(
        default=None, ge=0, le=65535, description="For the pages; the first free from 8600 if unset"
    )
    listen: str = Field(default="127.0.0.1", description="0.0.0.0 opens the pages to the network")
    sim: bool = Field(default=False, description="Use the simulated rig")
    by_hand: bool = Field(default=False, description="With the simulated rig, be the operator")
    sim_domain: int | None = Field(
        default=None,
        ge=0,
        le=232,
        description="The simulated run's ROS domain; a free one if unset",
    )
    host: Literal["all", "devices", "main"] = Field(
        default="all", description="With two machines: devices on one, and main on the other"
    )

    def load_rig(self) -> Rig:
        if not self.sim and (self.by_hand or self.sim_domain is not None):
            raise GazeTeachError("--by-hand and --sim-domain go with --sim: add it")
        rig = load_rig(self.rig)
        if self.host != "all" and (self.sim or rig.discovery != "subnet"):
            raise GazeTeachError("--host needs `discovery: subnet` in the rig file, and no --sim")
        return rig.changed("pedal", device=self.pedal) if self.pedal else rig


class Request(RigRequest):
    condition: str = ""
    participant: str = Field(default="", description="The participant's id, such as P01")
    study: str = Field(default="", description="embodiment, visual, or a YAML file")
    episodes: int = Field(
        default=0, ge=0, le=10_000, description="Record demonstrations up to this number"
    )
    task: str = Field(default="", description="The demonstrations' TARGET,DESTINATION")
    glasses: bool = Field(default=True, description="Record the demonstrator's gaze too")
    address: str = Field(default="", description="The glasses' IP address or host name")
    seed: int = Field(default=0, ge=0, description="Varies the simulated participants")
    distractors: bool = Field(default=False, description="Clutter the simulated table")

    def load_rig(self) -> Rig:
        if self.distractors and not self.sim:
            raise GazeTeachError("--distractors goes with --sim: add it")
        rig = super().load_rig()
        return rig.changed("glasses", address=self.address) if self.address else rig


class PolicyRequest(RigRequest):
    checkpoint: tuple[Path, ...] = Field(default=(), description="The policies, joined by commas")
    then: tuple[Path, ...] = Field(default=(), description="The place that each pick hands over to")
    gaze_model: tuple[Path, ...] = Field(
        default=(), description="For live gaze; the policy's own, if it is beside it"
    )
    layouts: int = Field(
        default=0, ge=0, description="For each policy and environment; 16 if unset"
    )
    first_layout: int = Field(default=0, ge=0, description="1 if unset")
    environments: str = Field(
        default="", description="id, ood (with distractors), or both if unset"
    )
    protocol: Path | None = Field(default=None, description="As in config/evaluation.yaml")
    on: str = Field(default="auto", description="auto, cpu, cuda or cuda:N")
    threads: int = Field(default=0, ge=0, le=256, description="For inference; all but one if unset")

    @field_validator("checkpoint", "then", "gaze_model", mode="before")
    @classmethod
    def _listed(cls, given: Any) -> Any:
        if isinstance(given, str):
            given = [given] if Path(given).is_file() else map(str.strip, given.split(","))
        return [Path(each).expanduser() for each in given if each]

    def load_rig(self) -> Rig:
        rig = super().load_rig()
        if rig.pedal.device.lower() == KEYBOARD and not self.sim:
            raise GazeTeachError("a policy needs a foot pedal to stop it: name one with --pedal")
        return rig.changed("pedal", key_code=0, lockout_s=0)  # any press at all stops the arms
