"""What a study asks of each participant, as validated from YAML."""

import itertools
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from gaze_teach_ros import resources, yaml_files
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.gaze.check import CheckSettings
from gaze_teach_ros.gaze.dwell import DwellSettings
from gaze_teach_ros.study.orders import SCHEMES
from gaze_teach_ros.study.questionnaire import Questionnaire
from gaze_teach_ros.vision.appearance import Appearance
from gaze_teach_ros.yaml_files import Settings

PRESETS = ("embodiment", "visual", "demonstrations")
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_PLACEHOLDERS = ("target", "Target", "destination", "Destination", "preposition")


def _safe_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", name):
        raise ValueError(f"{name!r} must be 1 to 40 letters, digits, '_' or '-'")
    return name


Name = Annotated[str, AfterValidator(_safe_name)]
# `key:` with nothing after it is YAML's null, and means no text.
Text = Annotated[Annotated[str, Field(max_length=2000)] | None, AfterValidator(lambda t: t or "")]


class Device(Settings):
    """A combination of hardware that a participant demonstrates with."""

    embodiment: Literal["hand", "umi", "leader", "leader_follower"] = "hand"
    tracker: Literal["glasses", "vive"] = "glasses"  # which glasses is the rig's business
    view: Literal["direct", "ego", "top_down"] = "direct"
    start: Literal["pedal", "marker"] = "pedal"

    @property
    def effector(self) -> str:
        """The name of its end effector's appearance."""
        return "hand" if self.embodiment == "hand" else "gripper"

    @model_validator(mode="after")
    def _view_suits_tracker(self) -> "Device":
        if (self.tracker == "vive") == (self.view == "direct"):
            raise ValueError("tracker: vive goes with view: ego or top_down, and only it does")
        return self


class TaskObject(Settings):
    label: str
    preposition: str = "on"


class Trial(Settings):
    target: str
    destination: str
    text: str = ""


class Wording(Settings):
    """Everything that the participant reads."""

    language: str = Field(default="en", pattern=r"^[A-Za-z]{2,3}([_-][A-Za-z0-9]{2,8})*$")
    trial: str = "{Target} -> {Destination}"
    calibration: Text = "Look at the centre of the calibration card."
    headset_calibration: Text = "Follow the dot in the headset with your eyes."
    check: Text = "The experimenter will show you a sheet with five markers."
    check_target: Text = "Look at red dot number {number}."
    practice: Text = "Practise for as long as you like."
    proficiency: Text = "Show the experimenter one pick-and-place."
    ready: Text = "Step on the pedal to see your instruction."
    finished: Text = "This block is over. Thank you."

    @field_validator("trial")
    @classmethod
    def _known_placeholders(cls, template: str) -> str:
        for name in _PLACEHOLDER.findall(template):
            if name not in _PLACEHOLDERS:
                raise ValueError(f"{{{name}}} is not one of {', '.join(_PLACEHOLDERS)}")
        return template


@dataclass(frozen=True)
class Block:
    """One device at one gaze-instruction level. `number` is its place in the sitting, from 1."""

    number: int
    device: str
    instruction: str
    needs_practice: bool

    def bag_name(self, trial: int, attempt: int) -> str:
        block = f"block{self.number}_{self.device}_{self.instruction}"
        return f"{block}_trial{trial:02d}_attempt{attempt}"


def _choose(typed: str, known: Any, what: str) -> str:
    try:
        return yaml_files.choose(typed, known, what)
    except GazeTeachError as error:
        raise ValueError(str(error)) from None


class Study(Settings):
    name: Name
    devices: dict[Name, Device] = Field(min_length=1, max_length=20)
    orders: dict[Name, tuple[str, ...]] = Field(
        default="forward_reversed",
        validate_default=True,
        min_length=1,
    )
    instructions: dict[Name, Text] = Field(default={"without": ""}, min_length=1, max_length=20)
    objects: dict[Name, TaskObject] = Field(min_length=2, max_length=50)
    trials: tuple[Trial, ...] = Field(min_length=1, max_length=500)
    repeat: bool = False  # the trials come round again for as many episodes as are asked for
    practice: Literal["each_block", "first_use", "never"] = "each_block"
    time_limit_s: float = Field(default=60.0, gt=0, le=3600)
    min_coverage: float = Field(default=0.5, ge=0, le=1)
    gaze_check: CheckSettings = CheckSettings()
    marker: DwellSettings = DwellSettings()
    wording: Wording = Wording()
    questionnaire: Questionnaire = Questionnaire()
    appearance: dict[Name, Appearance]

    @field_validator("orders", mode="before")
    @classmethod
    def _expand_scheme(cls, orders: Any, info: ValidationInfo) -> Any:
        if not isinstance(orders, str):
            return orders
        return SCHEMES[_choose(orders, SCHEMES, "scheme")](list(info.data.get("devices", ())))

    @field_validator("orders")
    @classmethod
    def _each_device_once(
        cls, orders: dict[str, tuple[str, ...]], info: ValidationInfo
    ) -> dict[str, tuple[str, ...]]:
        devices = info.data.get("devices", {})
        for name, order in orders.items():
            orders[name] = tuple(_choose(device, devices, "device") for device in order)
            if sorted(orders[name]) != sorted(devices):
                raise ValueError(f"'{name}' must list each of {', '.join(devices)} once")
        return orders

    @field_validator("trials")
    @classmethod
    def _known_objects(cls, trials: tuple[Trial, ...], info: ValidationInfo) -> tuple[Trial, ...]:
        objects = info.data.get("objects", {})
        resolved = []
        for number, trial in enumerate(trials, 1):
            target = _choose(trial.target, objects, f"target in trial {number},")
            destination = _choose(trial.destination, objects, f"destination in trial {number},")
            if target == destination:
                raise ValueError(f"trial {number} puts {target} on itself")
            resolved.append(Trial(target=target, destination=destination, text=trial.text))
        return tuple(resolved)

    @model_validator(mode="after")
    def _objects_can_be_found(self) -> "Study":
        for name in self.objects:
            if name not in self.appearance:
                raise ValueError(f"appearance: give '{name}' a colour or a marker")
        return self

    def blocks(self, order: str) -> list[Block]:
        pairs = [(level, device) for level in self.instructions for device in self.orders[order]]
        practised_blocks = {"each_block": len(pairs), "first_use": len(self.devices), "never": 0}
        return [
            Block(number, device, level, number <= practised_blocks[self.practice])
            for number, (level, device) in enumerate(pairs, 1)
        ]

    def with_episodes(self, count: int) -> "Study":
        trials = tuple(itertools.islice(itertools.cycle(self.trials), count))
        return self.model_copy(update={"trials": trials})

    def trial_text(self, trial: Trial) -> str:
        words = {
            "target": self.objects[trial.target].label,
            "destination": self.objects[trial.destination].label,
            "preposition": self.objects[trial.destination].preposition,
        }
        words |= {name.title(): word[:1].upper() + word[1:] for name, word in words.items()}
        return trial.text or _PLACEHOLDER.sub(lambda match: words[match[1]], self.wording.trial)


def load_study(source: str) -> Study:
    """Read a preset by its name, or a lab's YAML file."""
    path = _preset_file(source) if source.lower() in PRESETS else Path(source).expanduser()
    if not path.exists():
        raise GazeTeachError(f"no study {source!r}: give a YAML file, or {', '.join(PRESETS)}")
    return yaml_files.validate(Study, _with_inherited(path), path)


def _preset_file(name: str) -> Path:
    return resources.config_file(f"{yaml_files.choose(name, PRESETS, 'preset')}.yaml")


def _with_inherited(path: Path) -> dict[str, Any]:
    own = yaml_files.read_mapping(path)
    if "extends" in own:
        base = _with_inherited(_preset_file(str(own.pop("extends"))))
        del base["name"]  # or two studies would share one default folder
    else:
        base = {"appearance": yaml_files.read_mapping(resources.config_file("appearance.yaml"))}
    merged = base | own
    for key in ("appearance", "wording"):
        if isinstance(own.get(key), dict):
            merged[key] = base.get(key, {}) | own[key]
    return merged
