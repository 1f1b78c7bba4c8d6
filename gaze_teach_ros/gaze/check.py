"""The gaze check: accuracy, precision and data loss while a person looks at known targets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.gaze.looks import Look
from gaze_teach_ros.yaml_files import Settings

_LANDING_NS = 250 * 10**6  # for the corrective saccade
_MEASURED_NS = 600 * 10**6
_MAX_WANDER_DEG = 1.0  # between the two halves of a steady look
_MIN_SAMPLES = 8


class CheckSettings(Settings):
    required: bool = True
    max_accuracy_deg: float = Field(default=2.0, gt=0, le=20)
    max_precision_deg: float = Field(default=1.0, gt=0, le=20)
    max_loss: float = Field(default=0.25, ge=0, le=1)
    patience_s: float = Field(default=8.0, ge=2, le=120)  # for each target


@dataclass(frozen=True)
class CheckResult:
    """The angles are None if no eye was tracked."""

    accuracy_deg: float | None
    precision_deg: float | None
    loss: float
    passed: bool
    missed: str = ""  # the target that the gaze never rested on

    def figures(self) -> dict[str, float | None]:
        return {name: value for name, value in vars(self).items() if name != "missed"}

    def summary(self) -> str:
        figures = f"{self.loss:.0%} lost"
        if self.accuracy_deg is not None and self.precision_deg is not None:
            angles = f"accuracy {self.accuracy_deg:.1f} deg, precision {self.precision_deg:.2f} deg"
            figures = f"{angles}, {figures}"
        figures += f"; the gaze never rested on marker {self.missed}" * bool(self.missed)
        return figures if self.passed else f"poor ({figures}): reseat the tracker and recalibrate"


class GazeCheck:
    """Takes the targets in order, each as soon as the gaze has rested nearer it than any other.

    How near does not matter, or the check would pick its own accuracy.
    """

    def __init__(self, settings: CheckSettings, labels: Sequence[str], start_ns: int) -> None:
        self.result: CheckResult | None = None
        self._settings, self._labels, self._asked_ns = settings, labels, start_ns
        self._looks: list[Look] = []
        self._offsets_deg: list[list[tuple[float, float]]] = []  # of each target that is done
        self._arrived_ns: int | None = None
        self._deadline_ns: int | None = None
        self._heard = (0, start_ns)  # how many looks had come, and since when

    @property
    def target(self) -> str:
        """The label to look at now."""
        return self._labels[min(len(self._offsets_deg), len(self._labels) - 1)]

    def feed(self, look: Look) -> None:
        if self.result or look.stamp_ns < self._asked_ns:
            return
        self._looks.append(look)
        if offsets := look.offsets_deg:
            if min(offsets, key=lambda label: math.hypot(*offsets[label])) != self.target:
                self._arrived_ns = None
            elif self._arrived_ns is None:
                self._arrived_ns = look.stamp_ns
        if (
            self._arrived_ns is None
            or look.stamp_ns < self._arrived_ns + _LANDING_NS + _MEASURED_NS
        ):
            return
        if _is_steady(recent := self._recent_offsets_deg()):
            self._offsets_deg.append(recent)
            self._asked_ns, self._arrived_ns, self._deadline_ns = look.stamp_ns, None, None
            if len(self._offsets_deg) == len(self._labels):
                self._conclude(missed="")

    def tick(self, now_ns: int) -> None:
        """Fails a gaze that never settles. Raises if the tracker is not the one to blame."""
        patience_ns = round(self._settings.patience_s * 1e9)
        self._deadline_ns = self._deadline_ns or now_ns + patience_ns
        if len(self._looks) > self._heard[0]:
            self._heard = (len(self._looks), now_ns)
        elif now_ns - self._heard[1] > patience_ns:
            raise GazeTeachError("gaze or video is not arriving: mend that, and check again")
        # By capture time, so that late video is not held against the tracker.
        if self.result or not self._looks or self._looks[-1].stamp_ns < self._deadline_ns:
            return
        looks = [look for look in self._looks if look.stamp_ns >= self._asked_ns]
        if sum(self.target in look.in_view for look in looks) < len(looks) / 2:
            raise GazeTeachError(
                f"marker {self.target} is not in the picture: "
                "bring the whole sheet into view, and check again"
            )
        missed = self.target
        if len(recent := self._recent_offsets_deg()) >= _MIN_SAMPLES:
            self._offsets_deg.append(recent)
        self._conclude(missed)

    def _recent_offsets_deg(self) -> list[tuple[float, float]]:
        since_ns = self._looks[-1].stamp_ns - _MEASURED_NS
        recent = (look.offsets_deg for look in self._looks if look.stamp_ns > since_ns)
        return [offsets[self.target] for offsets in recent if self.target in offsets]

    def _conclude(self, missed: str) -> None:
        loss = _loss(self._looks)
        if not self._offsets_deg:
            self.result = CheckResult(None, None, round(loss, 3), False, missed)
            return
        errors_deg = [np.hypot(*np.median(each, axis=0)) for each in self._offsets_deg]
        steps_deg = np.vstack([np.diff(each, axis=0) for each in self._offsets_deg])
        accuracy_deg = float(np.mean(errors_deg))
        precision_deg = math.sqrt(np.mean(np.sum(steps_deg**2, axis=1)))
        limits = self._settings
        good = accuracy_deg <= limits.max_accuracy_deg and precision_deg <= limits.max_precision_deg
        passed = not missed and good and loss <= limits.max_loss
        self.result = CheckResult(
            round(accuracy_deg, 2), round(precision_deg, 2), round(loss, 3), passed, missed
        )


def _is_steady(offsets_deg: list[tuple[float, float]]) -> bool:
    if len(offsets_deg) < _MIN_SAMPLES:
        return False
    early, late = (np.median(half, axis=0) for half in np.array_split(np.array(offsets_deg), 2))
    return math.dist(early, late) <= _MAX_WANDER_DEG


def _loss(looks: Sequence[Look]) -> float:
    """Samples with no eye, and samples that never came, as a share of those that were due."""
    steps_ns = np.diff([look.stamp_ns for look in looks])
    usual_ns = max(float(np.median(steps_ns)), 1.0) if len(steps_ns) else 1.0
    due = len(looks) + float(np.maximum(np.rint(steps_ns / usual_ns) - 1, 0).sum())
    return 1 - sum(look.valid for look in looks) / due
