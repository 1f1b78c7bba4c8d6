"""What a user asks to run, in the same words for `gaze-teach run` and `ros2 launch`."""

from pathlib import Path

from pydantic import Field

from gaze_teach_ros.yaml_files import Settings


class Request(Settings):
    condition: str = ""
    participant: str = Field(default="", description="The participant's id, such as P01")
    study: str = Field(default="", description="embodiment, visual, or a YAML file")
    out: Path | None = Field(default=None, description="The study's folder; bags/STUDY if unset")
    trials: int = Field(default=0, ge=0, description="Pause the block after this many trials")
    episodes: int = Field(
        default=0, ge=0, le=10_000, description="Record demonstrations up to this number"
    )
    task: str = Field(default="", description="The demonstrations' TARGET,DESTINATION")
    glasses: bool = Field(default=True, description="Record the demonstrator's gaze too")
    rig: Path | None = Field(default=None, description="The lab's hardware, as in config/rig.yaml")
    address: str = Field(default="", description="The glasses' IP address or host name")
    pedal: str = Field(default="", description="auto, a USB id, a device path, or keyboard")
    port: int | None = Field(
        default=None, ge=0, le=65535, description="For the pages; the first free from 8600 if unset"
    )
    listen: str = Field(default="127.0.0.1", description="0.0.0.0 opens the pages to the network")
    sim: bool = Field(default=False, description="Use the simulated rig")
    by_hand: bool = Field(default=False, description="With the simulated rig, be the operator")
    seed: int = Field(default=0, ge=0, description="Varies the simulated participants")
    distractors: bool = Field(default=False, description="Clutter the simulated table")
    sim_domain: int | None = Field(
        default=None,
        ge=0,
        le=232,
        description="The simulated run's ROS domain; a free one if unset",
    )
