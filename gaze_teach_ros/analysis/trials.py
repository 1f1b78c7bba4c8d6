"""Each attempt's live distances and data quality, as a table."""

import math
from collections.abc import Iterable
from typing import Any

from rich import box
from rich.table import Table

from gaze_teach_ros.recording.streams import report_stream
from gaze_teach_ros.recording.trial_bag import TrialBag
from gaze_teach_ros.study.events import Kind


def lost_messages(trial: TrialBag) -> tuple[int, int]:
    """Frames and gaze samples that are missing between the start and the end, by capture time."""
    start, end = trial.event(Kind.START), trial.event(Kind.END)
    if not (start and end):
        return 0, 0
    frames, gaze = (
        report_stream("", list(stream), start.stamp_ns, end.stamp_ns).missing
        for stream in (trial.frames, trial.gaze)
    )
    return frames, gaze


def trial_table(trials: Iterable[TrialBag], uncounted: Iterable[str] = ()) -> Table:
    """`uncounted` names the bags of attempts that were redone."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading in ("Trial", "Task", "Time", "Pick", "Place", "Lost"):
        table.add_column(heading, no_wrap=heading != "Task")
    left_out, simulated = set(uncounted), False
    for trial in trials:
        start, end = trial.event(Kind.START), trial.event(Kind.END)
        if start is None:
            continue
        simulated |= start.simulated
        row = [f"{start.trial}.{start.attempt}", f"{start.target} > {start.destination}"]
        if end is None or start.bag in left_out:
            table.add_row(*row, "", "redone" if end else "interrupted")
            continue
        final = trial.distances[max(trial.distances)] if trial.distances else None
        scores = [_score(final.pick), _score(final.place)] if final else ["", ""]
        duration = f"{(end.stamp_ns - start.stamp_ns) / 1e9:.1f} s"
        lost = "{}/{}".format(*lost_messages(trial)) if trial.gaze else ""
        table.add_row(*row, duration, *scores, lost)
    table.caption = (
        "Pick, Place: which was nearer the gaze, then mean pixels to cue/end effector. "
        "Lost: frames/gaze samples." + " SIMULATED: no evidence about people." * simulated
    )
    return table


def _score(score: Any) -> str:
    if math.isnan(score.cue_mean_px):
        return str(score.verdict)
    return f"{score.verdict} {score.cue_mean_px:.0f}/{score.effector_mean_px:.0f}"
