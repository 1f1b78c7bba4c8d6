"""From attempts with gaze to a training job."""

import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from gaze_teach_ros import topics
from gaze_teach_ros.annotation.propose import ensure_proposals
from gaze_teach_ros.annotation.store import annotation_path
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.learning import attempts
from gaze_teach_ros.learning.attempts import Attempt, Found, Selection
from gaze_teach_ros.learning.batches import Batch
from gaze_teach_ros.learning.glc import scores
from gaze_teach_ros.learning.glc.clips import Clips, Episode, Pace, load_episode, measure_pace
from gaze_teach_ros.learning.glc.model import Glc
from gaze_teach_ros.learning.glc.predictor import KIND, Description
from gaze_teach_ros.learning.glc.preset import Network, Preset
from gaze_teach_ros.learning.glc.pretrained import start_from
from gaze_teach_ros.learning.training import Job

_TOPICS = (topics.SCENE, topics.GAZE)

Progress = Callable[[Sequence[Attempt], str], Iterable[Attempt]]


def quietly(items: Sequence[Attempt], _doing: str) -> Iterable[Attempt]:
    return items


@dataclass(frozen=True)
class GazeJob:
    job: Job
    model: Glc
    description: Description
    pace: Pace
    found: Found
    held_out: list[Episode]


def gaze_episodes(
    root: Path, selection: Selection, network: Network, zoom: float, progress: Progress = quietly
) -> tuple[list[Episode], Found]:
    if selection.phase != "whole":
        _propose_missing_marks(root, selection, progress)
    found = attempts.find_attempts(root, selection, _TOPICS)
    episodes = []
    for attempt in progress(found.attempts, "Reading"):
        episode = load_episode(attempt, selection.phase, network, zoom)
        if np.isfinite(episode.gaze_px[episode.span]).all(1).sum() >= 2:
            episodes.append(episode)
        else:
            found.left_out["with gaze lost throughout"] += 1
    found.attempts = [episode.attempt for episode in episodes]
    if not episodes:
        raise GazeTeachError(
            f"{root} gives {found.summary}: calibrate the tracker and record again"
        )
    return episodes, found


def gaze_job(
    root: Path,
    selection: Selection,
    preset: Preset,
    init: str = "",
    held_out_share: float = 0.1,
    progress: Progress = quietly,
) -> GazeJob:
    """`init` is `random`, `kinetics` or a file of weights."""
    if not init and preset.needs_pretraining:
        raise GazeTeachError(
            "this preset is too large to learn from a few episodes alone: give --init kinetics "
            "(a download), --init FILE, or --init random"
        )
    network, phase = preset.network, selection.phase
    episodes, found = gaze_episodes(root, selection, network, preset.jitter.zoom[1], progress)
    fixed_rate = preset.sampling.rates.get(phase, {}).get(selection.device.lower())
    pace = measure_pace(episodes, preset.sampling, network.frames, fixed_rate)
    _, unseen = attempts.split(found.attempts, held_out_share)
    learnt = [episode for episode in episodes if episode.attempt not in unseen]
    held_out = [load_episode(attempt, phase, network) for attempt in unseen]

    torch.manual_seed(preset.schedule.seed)
    model = Glc(network)
    inherited = [] if init.lower() in ("", "random") else start_from(model, init)
    description = Description(
        network=network,
        sampling=preset.sampling,
        selection=selection,
        pace=pace,
        simulated=any(attempt.simulated for attempt in found.attempts),
    )
    clips = Clips(learnt, network, pace, preset.jitter)
    job = Job(
        KIND,
        model,
        functools.partial(_loss, reverse=preset.reverse_kl),
        clips,
        replace(clips, episodes=held_out, jitter=None) if held_out else None,
        preset.schedule,
        description.model_dump(mode="json"),
        [*attempts.participants(found.attempts), *inherited],
        data=[
            [[attempts.episode_name(e.attempt.bag), e.span.start, e.span.stop] for e in learnt],
            preset.model_dump(include={"jitter", "reverse_kl"}),
            Path(init or "random").name,
        ],
    )
    return GazeJob(job, model, description, pace, found, held_out)


def _propose_missing_marks(root: Path, selection: Selection, progress: Progress) -> None:
    """A hand's grasp is found in the video, as it is for the report."""
    every = attempts.find_attempts(root, replace(selection, phase="whole"), _TOPICS).attempts
    unmarked = [a for a in every if a.grasp_ns is None and not annotation_path(a.bag).exists()]
    ticks = iter(progress(unmarked, "Finding grasps"))
    next(ticks, None)
    ensure_proposals([attempt.bag for attempt in unmarked], lambda _: next(ticks, None))


def _loss(model: Glc, batch: Batch, reverse: bool) -> Tensor:
    labels = scores.label_maps(batch["gaze"], model.network.cells, model.network.label_cells)
    maps = scores.heat_maps(model(batch["clip"]))
    return scores.divergence(maps, labels) if reverse else scores.divergence(labels, maps)
