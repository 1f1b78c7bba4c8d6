"""How well a stream covered a trial."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

_NOTABLE_GAP_S = 0.25
_NOTABLE_MISSING_SHARE = 0.05
_NOTABLE_INVALID_SHARE = 0.3

REDO_ADVICE = "CONSIDER A REDO"


@dataclass(frozen=True)
class StreamReport:
    """`msg/StreamReport.msg` without ROS."""

    topic: str
    messages: int
    rate_hz: float
    longest_gap_s: float
    missing: int
    invalid: int
    complete: bool

    @property
    def name(self) -> str:
        return (
            self.topic.strip("/")
            .removeprefix("camera/")
            .removesuffix("/image/compressed")
            .removesuffix("/joint_states")
        )

    @property
    def problem(self) -> str:
        if not self.complete:
            return f"{self.name} stopped before the end"
        if self.longest_gap_s > _NOTABLE_GAP_S:
            return f"{self.name} has a gap of {self.longest_gap_s:.2f} s"
        if self.missing > _NOTABLE_MISSING_SHARE * self.messages:
            return f"{self.name} misses {self.missing} messages"
        if self.invalid > _NOTABLE_INVALID_SHARE * self.messages:
            return f"tracking was lost in {self.invalid / self.messages:.0%} of {self.name}"
        return ""


def report_stream(
    topic: str,
    stamps_ns: Sequence[int],
    start_ns: int,
    end_ns: int,
    invalid_stamps_ns: Iterable[int] = (),
) -> StreamReport:
    """Judge the capture stamps in a bag, lead-in included, against the trial's span."""
    times_s = (np.sort(np.array(stamps_ns, dtype=np.int64)) - start_ns) / 1e9
    duration_s = max(end_ns - start_ns, 1) / 1e9
    inside_s = times_s[(times_s >= 0) & (times_s <= duration_s)]
    gaps_s = np.diff([0.0, *inside_s, duration_s])
    usual_step_s = float(np.median(np.diff(times_s))) if len(times_s) > 1 else 0.0
    extra_steps = np.round(gaps_s / usual_step_s) - 1 if usual_step_s else np.zeros(1)
    # A late message is no lost one: the short step after it cancels its long one.
    extra_steps[[0, -1]] = np.maximum(extra_steps[[0, -1]], 0)
    return StreamReport(
        topic=topic,
        messages=len(inside_s),
        rate_hz=len(inside_s) / duration_s,
        longest_gap_s=float(gaps_s.max()),
        missing=max(int(extra_steps.sum()), 0),
        invalid=sum(start_ns <= stamp_ns <= end_ns for stamp_ns in invalid_stamps_ns),
        complete=bool(len(times_s) and times_s[-1] >= duration_s),
    )


def summarise(reports: Sequence[StreamReport]) -> str:
    """One line for the operator, who can still ask for a redo."""
    problems = [report.problem for report in reports if report.problem]
    rates = [
        f"{report.name} {report.rate_hz:.0f} Hz"
        + f" ({report.missing} missing)" * bool(report.missing)
        for report in reports
    ]
    longest_s = max((report.longest_gap_s for report in reports), default=0)
    advice = f"{REDO_ADVICE}: {', '.join(problems)}. " * bool(problems)
    return f"{advice}{', '.join(rates)}; longest gap {longest_s * 1000:.0f} ms"
