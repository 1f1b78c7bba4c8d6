"""Annotations against the simulator's truth, and a script that corrects them as a person would.

The script sees where points and marks truly are, and which phases are doubted; never the gaze.
"""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from gaze_teach_ros.annotation import correct
from gaze_teach_ros.annotation.clip import Clip
from gaze_teach_ros.annotation.doubts import doubted
from gaze_teach_ros.annotation.retrack import Retracker
from gaze_teach_ros.annotation.store import POINTS, Annotation, load_annotation
from gaze_teach_ros.experiments.simulated_study import load_truth
from gaze_teach_ros.gaze.metric import distance_px
from gaze_teach_ros.vision.shapes import in_view

MARK_TOLERANCE_FRAMES = 3
_MOST_CORRECTIONS = 12
_CLICK_ERROR = 0.001  # Image widths, as are the errors that it notices.
_PLAIN, _FINE = 0.02, 0.002
_MARKS = ("grasp", "release")


def rate(bag: Path) -> Annotation:
    """Mends what is plainly wrong and, in a doubted phase, all that it can see."""
    annotation, truth, video = load_annotation(bag), load_truth(bag), Retracker(Clip(bag))
    assert annotation is not None
    rng = np.random.default_rng(zlib.crc32(bag.name.encode()))
    while annotation.corrections < _MOST_CORRECTIONS:
        size, name, frame = max(_faults(annotation, truth), default=(0.0, "", 0))
        if size <= 1:
            break
        if name in _MARKS:
            annotation = correct.move_mark(annotation, video, name, frame)
        else:
            point = truth.points(name)[frame] + rng.normal(0, _CLICK_ERROR * truth.size_px[0], 2)
            point = np.clip(point, 0, np.subtract(truth.size_px, 1))
            annotation = correct.click(annotation, video, name, frame, point)
    return annotation


def _faults(annotation: Annotation, truth: Annotation) -> Iterator[tuple[float, str, int]]:
    """Each error as a multiple of what would be noticed, with what to set in which frame."""
    careful, width_px = doubted(annotation), truth.size_px[0]
    late = mark_errors(annotation, truth)
    for n, (mark, cue, part) in enumerate(zip(_MARKS, POINTS, truth.phases(), strict=False)):
        assert part is not None
        if abs(late[n]) > (0 if careful[n] or careful[1] else MARK_TOLERANCE_FRAMES):
            # Marks come first, and the one that makes room for the other first of all.
            yield 1e6 + (late[n] < 0) * n - (late[n] > 0) * n, mark, part.stop
        for name in (cue, "effector"):
            true = in_view(truth.points(name), truth.size_px)[part]
            errors = np.nan_to_num(distance_px(annotation.points(name)[part], true), nan=width_px)
            clicked = np.array(annotation.sources[name][part]) == "clicked"
            errors[clicked | np.isnan(true[:, 0])] = 0
            around = np.convolve(errors, np.hanning(min(len(errors), 15)), "same") * (errors > 0)
            noticed_px = width_px * (_FINE if careful[n] else _PLAIN)
            yield errors.mean() / noticed_px, name, part.start + int(around.argmax())


def mark_errors(annotation: Annotation, truth: Annotation) -> list[float]:
    """Frames late, for the grasp and the release; infinite if the mark is missing."""
    pairs = (
        [each.frame_at(getattr(each, f"{mark}_ns")) for each in (annotation, truth)]
        for mark in _MARKS
    )
    return [np.inf if own is None or true is None else own - true for own, true in pairs]


def compare(pairs: Sequence[tuple[Annotation, Annotation]]) -> dict[str, float]:
    """Counts over (annotation, truth). A needless "undetermined" is a wrong verdict."""

    def verdicts(annotations: Iterator[Annotation]) -> list[str]:
        return [score.verdict for each in annotations for score in each.scores()]

    own, true = np.array(verdicts(a for a, _ in pairs)), verdicts(t for _, t in pairs)
    # The tracker's own error turns close calls, however well the points are placed.
    best = np.array(verdicts(replace(t, gaze=a.gaze) for a, t in pairs))
    flagged = np.array([doubted(a) for a, _ in pairs])
    marks = np.abs([mark_errors(a, t) for a, t in pairs])
    return {
        "verdicts": len(own),
        "truly_effector": true.count("effector"),
        "right": int((own == true).sum()),
        "right_with_perfect_points": int((best == true).sum()),
        "right_for_the_recorded_gaze": int((own == best).sum()),
        "flagged": int(flagged.sum()),
        "flagged_trials": int(flagged.any(axis=1).sum()),
        "wrong_and_flagged": int(((own != true) & flagged.ravel()).sum()),
        "marks_within_3_frames": int((marks <= MARK_TOLERANCE_FRAMES).sum()),
        "worst_mark_frames": float(np.where(np.isfinite(marks), marks, 0).max()),
        "marks_missed": int(np.isinf(marks).sum()),
        "median_corrections": float(np.median([a.corrections for a, _ in pairs])),
        "mean_corrections": round(float(np.mean([a.corrections for a, _ in pairs])), 2),
    }
