"""A comparison of policies: what was settled beforehand, the order of rollouts, their outcomes."""

import functools
import hashlib
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from gaze_teach_ros import resources, yaml_files
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.files import write_atomically
from gaze_teach_ros.study.events import Event, Kind
from gaze_teach_ros.study.journal import Journal
from gaze_teach_ros.yaml_files import Settings

FORMAT_VERSION = 1
MAX_ROLLOUTS = 65_535  # an event numbers its trial in 16 bits
Environment = Literal["id", "ood"]
Task = Literal["pick", "place", "whole"]


class TaskRule(Settings):
    time_limit_s: float = Field(gt=0, le=600)
    rule: str = Field(min_length=1)


class Protocol(Settings):
    """`config/evaluation.yaml` describes it."""

    layouts: int = Field(ge=1, le=1000)
    first_layout: int = Field(ge=1, le=100_000)
    environments: tuple[Environment, ...] = Field(min_length=1)
    countdown_s: float = Field(ge=1, le=30)
    patience_s: float = Field(gt=0, le=3)
    tasks: dict[Task, TaskRule]

    @field_validator("environments", mode="before")
    @classmethod
    def _each_once(cls, given: Any) -> Any:
        names = given.split(",") if isinstance(given, str) else given
        return sorted({str(name).strip().lower() for name in names}) if names else names


def load_protocol(path: Path | None = None, **overrides: object) -> Protocol:
    """The built-in one, changed by the file and then by each override that is given."""
    content = yaml_files.read_mapping(resources.config_file("evaluation.yaml"))
    content = yaml_files.merged(content, yaml_files.read_mapping(path) if path else {})
    content |= {name: value for name, value in overrides.items() if value}
    return yaml_files.validate(Protocol, content, path or "")


class Model(Settings):
    path: Path
    crc32: str


class StageFiles(Settings):
    policy: Model
    gaze: Model | None = None


class Entrant(Settings):
    """One policy, or a pick that hands over to a place."""

    name: str
    task: Task
    recipe: str
    stages: tuple[StageFiles, ...]


@dataclass(frozen=True)
class Rollout:
    number: int
    layout: int
    environment: Environment
    entrant: Entrant


class Evaluation(Settings):
    format_version: int = FORMAT_VERSION
    rig: Literal["real", "simulated", "offline"]  # the last has no ROS, and does not wait
    seed: int  # of the order
    protocol: Protocol
    entrants: tuple[Entrant, ...] = Field(min_length=1)

    @functools.cached_property
    def rollouts(self) -> list[Rollout]:
        """A layout stays on the table while the policies take it in a random order."""
        first, rollouts = self.protocol.first_layout, list[Rollout]()
        layouts = range(first, first + self.protocol.layouts)
        for environment, layout in itertools.product(self.protocol.environments, layouts):
            lot = functools.partial(_lot, f"{self.seed}/{environment}/{layout}")
            for entrant in sorted(self.entrants, key=lot):
                rollouts.append(Rollout(len(rollouts) + 1, layout, environment, entrant))
        return rollouts

    def rule(self, rollout: Rollout) -> TaskRule:
        return self.protocol.tasks[rollout.entrant.task]


class EvaluationFolder:
    def __init__(self, path: Path) -> None:
        self.path, self._file = path, path / "evaluation.yaml"

    def exists(self) -> bool:
        """A lab's own protocol may be called evaluation.yaml too."""
        return self._file.is_file() and "format_version" in yaml_files.read_mapping(self._file)

    def frozen(self) -> Evaluation:
        content = yaml_files.read_mapping(self._file)
        if content.get("format_version") != str(FORMAT_VERSION):
            raise GazeTeachError(f"{self.path} was made by a newer gaze_teach_ros: upgrade")
        return yaml_files.validate(Evaluation, content, self._file)

    def freeze(self, wanted: Evaluation) -> Evaluation:
        """Once a rollout has begun, only the checkpoints' paths may change."""
        if len(wanted.entrants) * wanted.protocol.layouts * 2 > MAX_ROLLOUTS:
            raise GazeTeachError(f"that is over {MAX_ROLLOUTS} rollouts: ask for fewer layouts")
        if not self.exists() and self.path.exists() and any(self.path.iterdir()):
            raise GazeTeachError(f"{self.path} is not empty, and is kept: choose another --out")
        if self.exists() and self.journal().events:
            begun = self.frozen()
            was, now = _settled(begun), _settled(wanted)
            if changed := [name for name in was if was[name] != now[name]]:
                raise GazeTeachError(
                    f"{self.path} holds rollouts with other {' and '.join(changed)}, and is kept: "
                    "choose another --out"
                )
            wanted = Evaluation.model_validate(wanted.model_dump() | {"seed": begun.seed})
        self.path.mkdir(parents=True, exist_ok=True)
        write_atomically(self._file, yaml_files.dump(wanted.model_dump(mode="json")))
        if not (journal := self.journal()).order:
            journal.enrol("blind")
        return wanted

    def journal(self) -> Journal:
        return Journal(self.path / "rollouts.jsonl")

    def ghost_path(self, layout: int, environment: str) -> Path:
        """How the table looked when that layout was first used."""
        return self.path / "layouts" / f"{environment}{layout:03d}.jpg"


def default_folder(entrants: Sequence[Entrant], rig: str) -> Path:
    names = [Path(entrant.name).name for entrant in entrants]
    others = f"-and-{len(names) - 1}-more" * (len(names) > 1)
    return Path("bags", f"rollouts-{names[0]}{others}" + f"-{rig}" * (rig != "real"))


def outcomes(events: list[Event]) -> dict[int, bool]:
    """Whether each finished rollout succeeded, by its number."""
    verdicts = (Kind.SUCCESS, Kind.FAILURE, Kind.REDO)
    last = {event.trial: event.kind for event in events if event.kind in verdicts}
    return {number: kind == Kind.SUCCESS for number, kind in last.items() if kind != Kind.REDO}


def _lot(table: str, entrant: Entrant) -> bytes:
    """A hash, since a library's shuffle may change with its version."""
    return hashlib.sha256(f"{table}/{entrant.name}".encode()).digest()


def _settled(evaluation: Evaluation) -> dict[str, object]:
    models = [  # in order, since the first may be the reference
        (entrant.name, [(s.policy.crc32, s.gaze and s.gaze.crc32) for s in entrant.stages])
        for entrant in evaluation.entrants
    ]
    return {
        "checkpoints (or their order)": models,
        "rules": evaluation.protocol,
        "hardware": evaluation.rig,
    }
