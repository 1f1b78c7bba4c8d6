"""From a folder of demonstrations to all that training a policy needs. Imports no torch."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gaze_teach_ros import topics
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.learning.attempts import Attempt, Phase, episode_name, participants, split
from gaze_teach_ros.learning.augment import in_picture
from gaze_teach_ros.learning.cache import cached_frames, nearest
from gaze_teach_ros.learning.episodes import (
    Episode,
    Progress,
    Request,
    each_whole,
    find_demonstrations,
    resample,
)
from gaze_teach_ros.learning.fractals import MixingPictures
from gaze_teach_ros.learning.gaze_labels import DEFAULT_NAME
from gaze_teach_ros.learning.policy_settings import PolicyDescription, PolicyPreset, Recipe
from gaze_teach_ros.learning.recipes import LABELLED, View, recipe_labels
from gaze_teach_ros.learning.windows import Demonstration, PolicyWindows, Sight


@dataclass(frozen=True)
class PolicyData:
    description: PolicyDescription
    training: PolicyWindows
    held_out: PolicyWindows | None
    participants: list[str]  # who demonstrated, and whose gaze the labels come from
    summary: str

    def checksum(self) -> int:
        """Of the joints and the labels, so that a run does not resume on others."""
        crc = 0
        for each in self.training.demonstrations:
            crc = zlib.crc32(each.episode.states.tobytes() + each.episode.actions.tobytes(), crc)
            crc = zlib.crc32(b"".join(sight.gaze.tobytes() for sight in each.sights), crc)
        return crc


def load_policy_data(
    root: Path,
    request: Request,
    preset: PolicyPreset,
    recipe: Recipe,
    labels: str = DEFAULT_NAME,
    pictures_folder: Path | None = None,
    progress: Progress = lambda items, doing: items,
) -> PolicyData:
    size_px, phase, seed = preset.model.image_px, request.selection.phase, preset.schedule.seed
    pictures = MixingPictures(size_px, preset.augmentation.pictures, seed, pictures_folder)
    rate_hz = preset.model.rate_hz * preset.data.starts_per_step
    found, request = find_demonstrations(root, request)
    if len(tasks := {f"{a.target},{a.destination}" for a in found.attempts if a.target}) > 1:
        raise GazeTeachError(
            f"{root} holds several tasks, and a policy is not told which to do: "
            f"give --task as {' or '.join(sorted(tasks))}"
        )
    gaze_models: dict[str, tuple[str, ...]] = {}

    def load(attempt: Attempt) -> Demonstration:
        gazes = [recipe_labels(recipe, attempt, name, phase, labels) for name in request.cameras]
        gaze_models.update({each.model: each.participants for each in gazes if each.model})
        videos = [cached_frames(attempt.bag, topics.camera(c), size_px) for c in request.cameras]
        stamps_ns = [frames.stamps_ns for frames in videos]
        episode, sights = resample(attempt, request, stamps_ns, rate_hz, preset.data.run_on_s), []
        for frames, gaze in zip(videos, gazes, strict=True):
            numbers = nearest(frames.stamps_ns, episode.stamps_ns)
            sights.append(Sight(frames, numbers, gaze.at(frames.stamps_ns[numbers], size_px)))
        return Demonstration(episode, tuple(sights))

    loaded = {each.episode.attempt: each for each in each_whole(found, load, progress)}
    # The same episodes whatever the seed, so that runs can be compared.
    training, held_out = split(found.attempts, preset.data.held_out_share)
    episodes = [loaded[attempt].episode for attempt in training]
    description = PolicyDescription(
        preset=preset,
        cameras=request.cameras,
        sides=request.sides,
        gripper=episodes[0].gripper,
        camera_px=tuple(sight.frames.source_size_px for sight in loaded[training[0]].sights),
        phase=phase,
        task=next(iter(tasks), ""),
        phase_s=float(np.mean([_phase_s(episode, phase) for episode in episodes])),
        start=tuple(np.mean([episode.states[0] for episode in episodes], axis=0).tolist()),
        recipe=recipe,
        gaze_models=tuple(sorted(gaze_models)),
        mixing_pictures=pictures.origin * (recipe != "baseline"),
        held_out=tuple(episode_name(attempt.bag) for attempt in held_out),
        simulated=any(attempt.simulated for attempt in loaded),
    )
    view = View(recipe, preset)
    windows = PolicyWindows([loaded[attempt] for attempt in training], view, pictures)
    summary = f"{'SIMULATED: ' * description.simulated}{found.summary}, {len(held_out)} held out; "
    summary += f"{len(windows)} windows of {', '.join(request.cameras)}"
    return PolicyData(
        description,
        windows,
        PolicyWindows([loaded[attempt] for attempt in held_out], view, None) if held_out else None,
        sorted({*participants(loaded), *(name for each in gaze_models.values() for name in each)}),
        summary + (_gaze_coverage(windows, description) if recipe in LABELLED else ""),
    )


def _phase_s(episode: Episode, phase: Phase) -> float:
    end_ns = min(episode.attempt.span_ns(phase)[1], int(episode.stamps_ns[-1]))
    return max(end_ns - int(episode.stamps_ns[0]), 1) / 1e9


def _gaze_coverage(windows: PolicyWindows, description: PolicyDescription) -> str:
    missing = []
    for number, camera in enumerate(description.cameras):
        gaze = np.concatenate([each.sights[number].gaze for each in windows.demonstrations])
        if not (usable := in_picture(gaze, description.preset.model.image_px)).any():
            raise GazeTeachError(
                f"no frame of {camera} has gaze inside the picture: label or annotate it again, "
                "or choose another --camera"
            )
        missing.append(~usable)
    return f"; {np.mean(missing):.1%} of frames have no gaze, and stay as they are"
