"""Labelling a robot's demonstrations with the gaze that a model expects."""

from dataclasses import dataclass, replace
from pathlib import Path

import torch

from gaze_teach_ros import topics
from gaze_teach_ros.annotation.clip import cameras_of
from gaze_teach_ros.annotation.store import load_annotation
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.learning.attempts import Selection, find_attempts
from gaze_teach_ros.learning.gaze_labels import DEFAULT_NAME, GazeLabels, save_labels
from gaze_teach_ros.learning.glc.accuracy import Errors, cue_labels, offsets_px, summarise
from gaze_teach_ros.learning.glc.clips import Footage, Pace, load_footage, measure_pace
from gaze_teach_ros.learning.glc.fit import Progress, quietly
from gaze_teach_ros.learning.glc.predictor import GazePredictor
from gaze_teach_ros.learning.glc.preview import preview_frames
from gaze_teach_ros.learning.glc.scores import same_peaks
from gaze_teach_ros.mp4 import write_mp4

INT8_AGREEMENT = 0.95  # the share of frames whose peak must stay within one cell


@dataclass(frozen=True)
class Labelled:
    episodes: str  # how many, and why others were left out
    frames: int
    sampling_rate: int
    on_cue: Errors | None  # within the phase, in the episodes that are annotated
    previews: list[Path]
    simulated: bool


def demonstrations_for(predictor: GazePredictor) -> Selection:
    """Those of the model's own task and phase, whatever device they were made with."""
    return replace(predictor.description.selection, device="", instruction="")


def cameras_in(root: Path, selection: Selection) -> list[str]:
    attempts = find_attempts(root, replace(selection, phase="whole")).attempts
    if cameras := sorted({name for attempt in attempts for name in cameras_of(attempt.bag)}):
        return cameras
    raise GazeTeachError(f"no bag in {root} has a robot's camera: give a folder of demonstrations")


def label_demonstrations(
    root: Path,
    predictor: GazePredictor,
    selection: Selection,
    camera: str,
    *,
    model_name: str,
    name: str = DEFAULT_NAME,
    previews: int = 0,
    int8: bool = False,
    progress: Progress = quietly,
) -> Labelled:
    """Every frame gets a label, since a policy's episode runs on a little past its phase."""
    network, topic, phase = predictor.description.network, topics.camera(camera), selection.phase
    found = find_attempts(root, selection, [topic])
    footage = {
        a: load_footage(a, topic, phase, network) for a in progress(found.attempts, "Reading")
    }
    if not (timed := [each for each in footage.values() if len(each.span) >= 2]):
        raise GazeTeachError(f"{camera} has no video in any {phase} of {root}: choose another")
    # A robot is slower than a hand, so Eq. 3 is taken anew, at the camera's own rate.
    sampling = predictor.description.sampling.model_copy(update={"frame_rate_hz": None})
    pace = measure_pace(timed, sampling, network.frames)
    predictor = _checked_int8(predictor, timed[0], pace) if int8 else predictor.quickened()

    offsets, videos = [], list[Path]()
    for attempt in progress(found.attempts, f"Labelling {camera}"):
        frames, span = footage[attempt].frames, footage[attempt].span
        predicted = predictor.label(footage[attempt], pace, range(len(frames)))
        size_px = frames.source_size_px
        labels = GazeLabels(
            frames.stamps_ns, predicted.points_px, size_px, model_name, predictor.participants
        )
        path = save_labels(attempt.bag, camera, phase, labels, name)
        cue_px = None
        if annotation := load_annotation(attempt.bag, camera=camera):
            cue_px = cue_labels(annotation, attempt.grasp_ns).at(frames.stamps_ns, size_px)
            offsets.append(offsets_px(predicted.points_px[span], cue_px[span], size_px))
        path.with_suffix(".mp4").unlink(missing_ok=True)  # it shows the labels just replaced
        if len(videos) < previews and span:
            videos.append(path.with_suffix(".mp4"))
            take = preview_frames(footage[attempt], topic, predicted, cue_px, network)
            write_mp4(videos[-1], [take])
    frame_count = sum(len(each.frames) for each in footage.values())
    simulated = predictor.description.simulated or any(a.simulated for a in found.attempts)
    on_cue = summarise(offsets)
    return Labelled(found.summary, frame_count, pace.sampling_rate, on_cue, videos, simulated)


def _checked_int8(predictor: GazePredictor, footage: Footage, pace: Pace) -> GazePredictor:
    quick = predictor.quickened(int8=True)
    found = (each.label(footage, pace, footage.span) for each in (predictor.quickened(), quick))
    share = float(same_peaks(*(torch.tensor(each.heat_maps) for each in found)).float().mean())
    if share < INT8_AGREEMENT:
        raise GazeTeachError(
            f"int8 moves this model's gaze in {1 - share:.0%} of frames: leave out --int8"
        )
    return quick
