"""The training loop of every model here.

    torch.manual_seed(schedule.seed)  # before the model is built
    job = Job("policy", model, loss, samples, held_out, schedule, description, participants, data)
    checkpoint = train(job, Path("pick.safetensors"))

Running the same job again resumes it, and ends with the weights of a run that was left alone.
"""

import glob
import json
import math
import statistics
import time
import zlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.learning.batches import Batch, Samples, batches
from gaze_teach_ros.learning.checkpoint import Checkpoint, load_checkpoint, save_checkpoint
from gaze_teach_ros.learning.curves import write_curves
from gaze_teach_ros.learning.optimiser import Loss, Optimiser
from gaze_teach_ros.learning.schedule import Schedule
from gaze_teach_ros.learning.team import Team, choose_device, joined, shared_batch_norm

SUFFIX = ".safetensors"
_CURVE_POINTS = 200
_GPU_WORKERS = 4


@dataclass(frozen=True)
class Job:
    kind: str  # "gaze" or "policy"
    model: nn.Module
    loss: Loss
    samples: Samples
    held_out: Samples | None
    schedule: Schedule
    description: Mapping[str, Any]  # as JSON: all that it takes to build the model and to feed it
    participants: Sequence[str]
    data: object = None  # as JSON: what was trained on. A run resumes only if it is the same.
    # Further figures for a held-out batch, each a mean over its samples.
    measure: Callable[[Any, Batch], Mapping[str, Tensor]] | None = None


@dataclass(frozen=True)
class Status:
    step: int
    total_steps: int
    loss: float
    validation: Mapping[str, float]  # empty unless this step ended with one


def train(
    job: Job,
    out: Path,
    *,
    on: str = "auto",
    workers: int | None = None,
    save_every_s: float = 60.0,
    report: Callable[[Status], object] = lambda status: None,
) -> Checkpoint:
    """Leaves the final weights in `job.model` too. Only the leading process writes and reports."""
    require_checkpoint_name(out)
    if not len(job.samples):
        raise GazeTeachError("there is nothing to train on: record longer or more episodes")
    with joined(choose_device(on)) as team:
        if job.schedule.batch % team.size:
            raise GazeTeachError(
                f"a batch of {job.schedule.batch} cannot be shared by {team.size} processes: "
                "make --batch a multiple of their number"
            )
        run = _Run(job, out, team)
        if workers is None:  # on a CPU they would only take cores from the model
            workers = _GPU_WORKERS * (team.device.type == "cuda")
        with shared_batch_norm(job.model, team):
            run.finish(workers, save_every_s, report)
    checkpoint = run.checkpoint()
    job.model.load_state_dict(checkpoint.weights)
    job.model.eval()
    return checkpoint


def require_checkpoint_name(out: Path) -> None:
    """`withdraw` finds checkpoints by their suffix."""
    if out.suffix != SUFFIX or out.is_dir():
        raise GazeTeachError(f"--out must name a file that ends in {SUFFIX}, not {out}")


class _Run:
    def __init__(self, job: Job, out: Path, team: Team) -> None:
        self._job, self._out, self._team = job, out, team
        self._total_steps = job.schedule.total_steps(len(job.samples))
        self._optimiser = Optimiser(job.model, job.loss, job.schedule, team)
        data = json.dumps([job.data, len(job.samples)], sort_keys=True)
        self._record: dict[str, Any] = {
            "schedule": job.schedule.model_dump(mode="json"),
            "data": f"{zlib.crc32(data.encode()):08x}",
            "total_steps": self._total_steps,
            "step": 0,
            "curve": [],
            "recent_losses": [],  # since the curve's last point
        }
        if out.exists():
            self._resume(load_checkpoint(out, job.kind))
        step = self._record["step"]
        if team.mean(torch.tensor(step, device=team.device)) != step:
            raise GazeTeachError(f"the machines hold different {out}: copy the first one's to all")

    def _resume(self, found: Checkpoint) -> None:
        ours = json.loads(json.dumps(self._job.description)) | self._record["schedule"]
        theirs = found.description | found.training.get("schedule", {})
        ours["data"], theirs["data"] = self._record["data"], found.training.get("data")
        if changed := [key for key in ours | theirs if ours.get(key) != theirs.get(key)]:
            raise GazeTeachError(
                f"{self._out} is from a run that differs in {', '.join(changed)}, and is kept: "
                "choose another --out"
            )
        found.load_into(self._optimiser.result, self._out)
        if found.state:
            self._optimiser.restore(found.state)
        self._record = found.training

    def finish(self, workers: int, save_every_s: float, report: Callable[[Status], object]) -> None:
        schedule, team, total = self._job.schedule, self._team, self._total_steps
        steps = range(self._record["step"], total)
        size = schedule.batch
        draws = [range(step * size + team.rank, (step + 1) * size, team.size) for step in steps]
        if team.leads:
            self._prepare_folder()
        saved_s = time.monotonic()
        loaded = batches(self._job.samples, schedule.seed, draws, team.device, workers)
        for step, batch in zip(steps, loaded, strict=True):
            seeds = np.random.SeedSequence([schedule.seed, step, team.rank])
            team.seed(int(seeds.generate_state(1)[0]))  # for dropout
            loss = team.mean(self._optimiser.step(batch, step, total))
            if not math.isfinite(loss):
                raise GazeTeachError(
                    f"the loss became {loss} at step {step + 1}: check the data, or lower "
                    "learning_rate in the preset"
                )
            self._record["step"] = step + 1
            if team.leads:
                status = self._note(loss)
                if status.validation or step + 1 == total:
                    write_curves(self._out, self._record["curve"])
                if step + 1 == total or time.monotonic() - saved_s >= save_every_s:
                    save_checkpoint(self._out, self.checkpoint())
                    saved_s = time.monotonic()
                report(status)

    def _prepare_folder(self) -> None:
        self._out.parent.mkdir(parents=True, exist_ok=True)
        for left_by_a_kill in self._out.parent.glob(f".{glob.escape(self._out.name)}.*.partial"):
            left_by_a_kill.unlink()

    def _note(self, loss: float) -> Status:
        step, recent = self._record["step"], self._record["recent_losses"]
        recent.append(loss)
        validates = self._ends_a_part(self._job.schedule.validations)
        figures = self._validate() if validates else {}
        mean = statistics.fmean(recent)
        if validates or self._ends_a_part(_CURVE_POINTS):
            self._record["curve"].append({"step": step, "loss": mean, **figures})
            recent.clear()
        return Status(step, self._total_steps, mean, figures)

    def _ends_a_part(self, parts: int) -> bool:
        step: int = self._record["step"]
        return step * parts // self._total_steps > (step - 1) * parts // self._total_steps

    @torch.no_grad()
    def _validate(self) -> dict[str, float]:
        """The same samples with the same noise each time, so that the curve shows only learning."""
        job, model = self._job, self._optimiser.result.eval()
        if job.held_out is None:
            return {}
        places = range(min(len(job.held_out), job.schedule.validation_samples))
        size = job.schedule.batch // self._team.size
        draws = [places[start : start + size] for start in places[::size]]
        means: Counter[str] = Counter()
        for draw, batch in zip(
            draws, batches(job.held_out, job.schedule.seed, draws, self._team.device), strict=True
        ):
            figures = {"validation_loss": job.loss(model, batch)}
            figures |= job.measure(model, batch) if job.measure else {}
            means.update({k: float(v) * len(draw) / len(places) for k, v in figures.items()})
        return dict(means)

    def checkpoint(self) -> Checkpoint:
        unfinished = self._record["step"] < self._total_steps
        return Checkpoint(
            self._job.kind,
            dict(self._job.description),
            sorted(set(self._job.participants)),
            self._optimiser.result.state_dict(),
            self._record,
            self._optimiser.state() if unfinished else {},
        )
