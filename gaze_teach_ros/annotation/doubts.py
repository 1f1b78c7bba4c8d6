"""Which proposals a person should look at first, and where. No doubt tells which way gaze went."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros.annotation.places import Place
from gaze_teach_ros.annotation.store import Annotation
from gaze_teach_ros.gaze.metric import PhaseScore
from gaze_teach_ros.vision.steady import bridged

PHASES = ("Pick", "Place")

_CLOSE_CALL = 0.016  # Image widths; about the tracker's error and the points' together.
_UNSEEN_ERROR = 0.04  # How far off an end effector may be while it is out of sight.
_MAX_FLAWS = 4.5
_MIN_LEAD = 0.7
_MARK_FRAMES = 3


@dataclass(frozen=True)
class Evidence:
    effector_seen: NDArray[np.bool_]
    target: Place | None = None
    destination: Place | None = None


def note(annotation: Annotation, evidence: Evidence, min_coverage: float, scored: bool) -> None:
    """Each doubt begins with its phase. Only the scene video is `scored`."""
    last = len(annotation.stamps_ns) - 1
    marks = [annotation.frame_at(ns) for ns in (annotation.grasp_ns, annotation.release_ns)]
    frames = set()
    unblinking = replace(annotation, gaze=bridged(annotation.gaze)).scores(min_coverage)
    for phase, mark_name, mark, cue, place, part, score, whole in zip(
        PHASES,
        ("grasp", "release"),
        marks,
        ("target", "destination"),
        (evidence.target, evidence.destination),
        annotation.phases(),
        annotation.scores(min_coverage),
        unblinking,
        strict=True,
    ):
        found = [_about_cue(cue, place)]
        if part is None or mark is None:
            found.append(f"no {'grasp' if marks[0] is None else 'release'} was found")
        elif scored:
            unseen = ~evidence.effector_seen
            found.append(_about_score(score, whole, unseen[part], annotation.size_px[0]))
            if unseen[max(mark - _MARK_FRAMES, 0) : mark + 3 * _MARK_FRAMES].sum() > _MARK_FRAMES:
                found.append(f"the end effector is out of sight at the {mark_name}")
            frames |= {part.start + middle for middle in _middles(unseen[part])}
        annotation.doubts += [f"{phase}: {doubt}" for doubt in found if doubt]
        if any(found) and last >= 0:
            frames.add(min(mark or 0, last))
    annotation.doubtful_frames = sorted(frames)


def doubted(annotation: Annotation) -> list[bool]:
    """For the pick, then the place."""
    return [any(doubt.startswith(phase) for doubt in annotation.doubts) for phase in PHASES]


def _about_cue(cue: str, place: Place | None) -> str:
    if place is None:
        return f"the {cue} was not found"
    if place.lead < _MIN_LEAD:
        return f"something else looks like the {cue}"
    return f"what was taken for the {cue} fits badly" if place.flaws > _MAX_FLAWS else ""


def _about_score(
    score: PhaseScore, whole: PhaseScore, unseen: NDArray[np.bool_], width_px: int
) -> str:
    """`whole` is the score with the gaze carried across its gaps."""
    if score.verdict == "undetermined":
        return "too few frames have gaze and both points"
    if abs(score.margin_px) < width_px * (_CLOSE_CALL + _UNSEEN_ERROR * unseen.mean()):
        return "a small error in a point or a mark could change the result"
    if whole.verdict != score.verdict:
        return "gaze was lost in frames that could change the result"
    return ""


def _middles(flags: NDArray[np.bool_]) -> list[int]:
    """Of each run that is long enough to matter."""
    runs = np.flatnonzero(np.diff(np.r_[0, flags, 0])).reshape(-1, 2).tolist()
    return [(first + after) // 2 for first, after in runs if after - first > _MARK_FRAMES]
