"""Scoring the live gaze distance against the simulator's truth."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from gaze_teach_ros.experiments.footage import Footage, to_ns
from gaze_teach_ros.gaze.live import FrameDistance, LiveDistance
from gaze_teach_ros.gaze.metric import Verdict, score_phase

POINTS = ("target", "destination", "effector")
TOLERANCE_WIDTHS = 0.02

# The paper's Table 6.
PAPER_TRIALS = (
    ("pink_fork", "green_cup"),
    ("blue_spoon", "left_rest"),
    ("pink_fork", "right_rest"),
    ("blue_spoon", "green_cup"),
    ("blue_spoon", "left_rest"),
    ("pink_fork", "green_cup"),
    ("blue_spoon", "right_rest"),
    ("pink_fork", "left_rest"),
)


def play(live: LiveDistance, footage: Footage) -> list[FrameDistance]:
    """Feed one trial in capture order. Only its start and end are told, never grasp or release."""
    live.begin_trial(to_ns(footage.start_s), footage.target, footage.destination)
    live.end_trial(to_ns(footage.timeline.end_s))
    results: list[FrameDistance] = []
    gaze = list(reversed(footage.gaze))
    for shot in footage.shots:
        while gaze and gaze[-1][0] <= shot.stamp_ns:
            results += live.add_gaze(*gaze.pop())
        results += live.add_frame(shot.stamp_ns, shot.jpeg)
    for sample in reversed(gaze):
        results += live.add_gaze(*sample)
    return results + live.flush()


def true_verdicts(footage: Footage) -> list[Verdict]:
    """The metric on noise-free gaze, true points and true phase marks: pick, then place."""
    timeline = footage.timeline
    verdicts = []
    for cue, from_s, until_s in (
        ("target", footage.start_s, timeline.grasp_s),
        ("destination", timeline.grasp_s, timeline.release_s),
    ):
        truths = [s.truth for s in footage.shots if to_ns(from_s) <= s.stamp_ns < to_ns(until_s)]
        paths = ([getattr(truth, name) for truth in truths] for name in ("gaze", cue, "effector"))
        gaze, cues, effector = paths
        verdicts.append(score_phase(gaze, cues, effector).verdict)
    return verdicts


@dataclass
class Accuracy:
    """Errors gathered over trials. A point or a mark that is missing has an infinite error."""

    errors_widths: dict[str, list[float]] = field(default_factory=lambda: {n: [] for n in POINTS})
    mark_errors_ms: dict[str, list[float]] = field(
        default_factory=lambda: {"grasp": [], "release": []}
    )
    verdicts: Counter[tuple[Verdict, Verdict]] = field(default_factory=Counter)  # (true, live)

    def add(self, footage: Footage, results: Sequence[FrameDistance]) -> None:
        """Score each point as it was published, from the trial's start to its end."""
        timeline, (width, height) = footage.timeline, footage.size_px
        for shot, result in zip(footage.shots, results, strict=True):
            if not to_ns(footage.start_s) <= shot.stamp_ns <= to_ns(timeline.end_s):
                continue
            for name in POINTS:
                true, live = getattr(shot.truth, name), getattr(result, name)
                if getattr(shot.visible, name) and 0 <= true[0] < width and 0 <= true[1] < height:
                    error = math.inf if live is None else math.dist(true, live) / width
                    self.errors_widths[name].append(error)
        final = results[-1]
        live_verdicts = (final.pick.verdict, final.place.verdict)
        self.verdicts.update(zip(true_verdicts(footage), live_verdicts, strict=True))
        for name, true_s, live_ns in (
            ("grasp", timeline.grasp_s, final.grasp_ns),
            ("release", timeline.release_s, final.release_ns),
        ):
            error_ms = math.inf if live_ns is None else abs(live_ns - to_ns(true_s)) / 1e6
            self.mark_errors_ms[name].append(error_ms)

    def within_tolerance(self, name: str) -> float:
        return float(np.mean(np.array(self.errors_widths[name]) <= TOLERANCE_WIDTHS))

    def verdict_agreement(self) -> float:
        agreeing = sum(count for (true, live), count in self.verdicts.items() if true == live)
        return agreeing / self.verdicts.total()

    def summary(self) -> dict[str, object]:
        return {
            **{name: round(self.within_tolerance(name), 4) for name in POINTS},
            "verdicts": round(self.verdict_agreement(), 4),
            "frames": {name: len(errors) for name, errors in self.errors_widths.items()},
            "true_then_live": {f"{t}/{v}": n for (t, v), n in sorted(self.verdicts.items())},
            "median_mark_error_ms": {
                name: round(float(np.median(errors)), 0)
                for name, errors in self.mark_errors_ms.items()
            },
            "marks_missed": sum(e.count(math.inf) for e in self.mark_errors_ms.values()),
        }
