"""What a replication compares, and where in its folder each thing goes. Imports no torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gaze_teach_ros import yaml_files
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.files import write_atomically
from gaze_teach_ros.learning.glc.preset import Preset
from gaze_teach_ros.learning.policy_settings import PolicyPreset
from gaze_teach_ros.yaml_files import Settings

TASKS = ("pick", "place")
RECIPES = ("baseline", "pixmix", "centre", "gaze", "oracle", "focus")  # in the table's order
DEVICES = ("wearable", "umi", "leader", "leader_follower")
NO_DEVICE = "none"
CAMERA = "cam_low"  # from above, the arm hides what it grasps
POLICY_PRESET, GAZE_PRESET = "policy.yaml", "gaze_model.yaml"
_CONDITIONS = "replication.yaml"


class Conditions(Settings):
    """All that shapes a cell's result. A folder keeps those that it began with."""

    seed: int  # of the simulated people and demonstrations
    episodes: int  # with gaze, on each device
    demonstrations: int
    layouts: int
    first_layout: int
    policy: PolicyPreset
    gaze_model: Preset


@dataclass(frozen=True)
class Cell:
    """One policy, which is evaluated in both environments."""

    task: str
    recipe: str
    device: str  # whose gaze it uses
    seed: int  # of its training

    @property
    def name(self) -> str:
        device = f"-{self.device}" * (self.device != NO_DEVICE)
        return f"{self.task}-{self.recipe}{device}-seed{self.seed}"

    @property
    def checkpoint(self) -> Path:
        return Path("models", f"{self.name}.safetensors")

    @property
    def evaluation(self) -> Path:
        return Path("evaluations", self.name)


def cells(
    seeds: int,
    tasks: Sequence[str] = TASKS,
    recipes: Sequence[str] = RECIPES,
    devices: Sequence[str] = DEVICES,
) -> list[Cell]:
    """The most needed first. Only the headline, the pick with the first device, has every seed."""
    ranked = []
    for task in tasks:
        for recipe in recipes:
            own = {"gaze": devices, "focus": devices[:1]}.get(recipe, [NO_DEVICE])
            for device in own:
                other = device in devices[1:]
                headline = task == "pick" and recipe != "oracle" and not other
                for seed in range(1, 1 + (seeds if headline else 1)):
                    rank = (other, task != "pick", not headline, seed)
                    ranked.append((rank, Cell(task, recipe, device, seed)))
    return [cell for _, cell in sorted(ranked, key=lambda pair: pair[0])]


def freeze(out: Path, conditions: Conditions) -> None:
    """Refuses a folder that holds anything else. Cells may be added to one at any time."""
    path = out / _CONDITIONS
    if path.is_file():
        begun = yaml_files.validate(Conditions, yaml_files.read_mapping(path), path)
        if changed := [name for name, value in begun if value != getattr(conditions, name)]:
            raise GazeTeachError(
                f"{out} is from a run that differs in {', '.join(changed)}, and is kept: "
                "choose another --out"
            )
    elif any(each.suffix != ".partial" for each in out.iterdir()):
        raise GazeTeachError(f"{out} is not empty, and is kept: choose another --out")
    content = conditions.model_dump(mode="json")
    write_atomically(path, yaml_files.dump(content))
    for name, key in ((POLICY_PRESET, "policy"), (GAZE_PRESET, "gaze_model")):
        # They give every setting, but on top of `paper` they would inherit its Table 9.
        write_atomically(out / name, yaml_files.dump({"extends": "small"} | content[key]))
