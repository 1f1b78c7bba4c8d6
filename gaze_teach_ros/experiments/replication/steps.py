"""A replication as the commands that a lab would type, in its folder."""

import functools
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from gaze_teach_ros.experiments.replication.design import (
    CAMERA,
    GAZE_PRESET,
    NO_DEVICE,
    POLICY_PRESET,
    Cell,
    Conditions,
)
from gaze_teach_ros.experiments.replication.workers import Step

Command = Callable[[Sequence[str]], object]  # runs `gaze-teach` with those words

_DEMONSTRATIONS = Path("demonstrations")
_MOST_PEOPLE, _SCENE_WIDTH_PX, _FILMED_LAYOUTS = 8, 480, 2


@dataclass(frozen=True)
class Plan:
    conditions: Conditions
    command: Command
    on: str = "cpu"

    def steps(self, cells: Sequence[Cell]) -> list[Step]:
        """Each comes once, and after those that it needs."""
        found: dict[str, Step] = {}

        def add(step: Step) -> None:
            for needed in step.needs:
                add(needed)
            found.setdefault(step.name, step)

        for step in [*map(self._evaluate, cells), *self._films(cells)]:
            add(step)
        return list(found.values())

    def _typed(self, name: str, line: str, *needs: Step, anew: Path | None = None) -> Step:
        work = functools.partial(_run, self.command, line.split(), anew)
        return Step(name, f"gaze-teach {line}", work, needs)

    def _demonstrate(self) -> Step:
        line = f"simulate-demos --out {_DEMONSTRATIONS} --seed {self.conditions.seed}"
        line += f" --episodes {self.conditions.demonstrations}"
        return self._typed("demonstrate", line, anew=_DEMONSTRATIONS)

    def _annotate(self) -> Step:
        text = "the simulator's true points, as annotations for the oracle"
        return Step("annotate", text, _annotate, (self._demonstrate(),))

    def _collect_gaze(self, device: str) -> Step:
        episodes, folder = self.conditions.episodes, Path("gaze", device)
        people = max(n for n in range(1, _MOST_PEOPLE + 1) if episodes % n == 0)
        line = f"simulate --study demonstrations --device {device} --out {folder}"
        line += f" --participants {people} --trials {episodes // people}"
        line += f" --width {_SCENE_WIDTH_PX} --seed {self.conditions.seed}"
        return self._typed(f"collect-{device}", line, anew=folder)

    def _label(self, task: str, device: str) -> Step:
        name = f"glc-{task}-{device}"
        model = f"models/{name}.safetensors"
        line = f"train-gaze gaze/{device} --device {device} --phase {task} --out {model}"
        line += f" --preset {GAZE_PRESET} --on {self.on}"
        trained = self._typed(f"train-{name}", line, self._collect_gaze(device))
        line = f"label-gaze {_DEMONSTRATIONS} --checkpoint {model} --camera {CAMERA}"
        line += f" --name {device} --previews 1 --on {self.on}"
        # The annotations only let it report how often a label is on the cue.
        return self._typed(f"label-{task}-{device}", line, trained, self._annotate())

    def _train(self, cell: Cell) -> Step:
        line = f"train-policy {_DEMONSTRATIONS} --phase {cell.task} --recipe {cell.recipe}"
        line += f" --camera {CAMERA} --arm left --preset {POLICY_PRESET} --seed {cell.seed}"
        line += f" --out {cell.checkpoint} --on {self.on}"
        needed = self._annotate() if cell.recipe == "oracle" else self._demonstrate()
        if cell.device != NO_DEVICE:
            line, needed = f"{line} --labels {cell.device}", self._label(cell.task, cell.device)
        return self._typed(f"train-{cell.name}", line, needed)

    def _evaluate(self, cell: Cell) -> Step:
        line = f"evaluate {cell.checkpoint} --out {cell.evaluation} --no-video"
        line += f" --layouts {self.conditions.layouts}"
        line += f" --first-layout {self.conditions.first_layout}"
        return self._typed(f"evaluate-{cell.name}", line, self._train(cell))

    def _films(self, cells: Sequence[Cell]) -> Iterator[Step]:
        """Each recipe's first policy on the first layouts, however they end."""
        first = self.conditions.first_layout
        for task in dict.fromkeys(cell.task for cell in cells):
            shown: dict[str, Cell] = {}
            for cell in cells:
                if cell.task == task:
                    shown.setdefault(cell.recipe, cell)
            for layout in range(first, first + min(self.conditions.layouts, _FILMED_LAYOUTS)):
                path = Path("videos", f"{task}-layout{layout}.mp4")
                text = f"{path}: {', '.join(cell.name for cell in shown.values())}"
                work = functools.partial(_film, path, list(shown.values()), layout)
                yield Step(f"film-{path.stem}", text, work, tuple(map(self._train, shown.values())))


def _run(command: Command, words: Sequence[str], anew: Path | None) -> None:
    if anew and anew.exists():  # a simulation that was cut short cannot go on
        shutil.rmtree(anew)
    command(words)


def _annotate() -> None:
    from gaze_teach_ros.annotation.store import save_annotation
    from gaze_teach_ros.experiments.simulated_demonstrations import load_camera_truth
    from gaze_teach_ros.recording.reader import find_bags

    for bag in find_bags(_DEMONSTRATIONS):
        save_annotation(bag, load_camera_truth(bag, CAMERA), camera=CAMERA)


def _film(path: Path, cells: Sequence[Cell], layout: int) -> None:
    from gaze_teach_ros.experiments.rollout_video import write_rollout_video
    from gaze_teach_ros.experiments.rollouts import roll_out
    from gaze_teach_ros.learning.entrants import enter
    from gaze_teach_ros.study.evaluation import Rollout, load_protocol

    rollouts = [Rollout(1, layout, "ood", enter([cell.checkpoint])[0]) for cell in cells]
    outcomes = list(roll_out(load_protocol(), rollouts, film=True))
    path.parent.mkdir(exist_ok=True)
    write_rollout_video(path, outcomes, [cell.recipe for cell in cells])
