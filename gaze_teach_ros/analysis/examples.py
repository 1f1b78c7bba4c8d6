"""One typical trial on each device, frame by frame: the paper's Figures 7 to 10."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from numpy.typing import NDArray

from gaze_teach_ros.analysis.display import title
from gaze_teach_ros.analysis.gaze_score import PHASES, require_annotation
from gaze_teach_ros.analysis.plotting import INK, MUTED, new_figure
from gaze_teach_ros.annotation.store import Annotation
from gaze_teach_ros.gaze.metric import distance_px
from gaze_teach_ros.recording.reader import storage_files
from gaze_teach_ros.recording.trial_bag import TrialBag
from gaze_teach_ros.video import decode_jpeg
from gaze_teach_ros.vision.shapes import Points

_MOMENTS = {"early": 0.3, "late": 0.7}  # how far through its phase each picture is
_PICTURE_WIDTH_PX = 1280
_VIEW_ASPECT = 4 / 3
_LEAST_VIEW = 0.6  # of the frame's height
_KEY = {
    "Gaze": ("o", "#e8262a", 7.5),
    "Cue (target, then destination)": ("s", "#f5b800", 4.0),
    "End effector": ("^", "#1f8fff", 4.5),
}
_CUE_COLOUR, _EFFECTOR_COLOUR = "#c98f00", "#1f7ae0"

Picture = NDArray[np.uint8]


@dataclass(frozen=True)
class Example:
    device: str
    bag: Path
    label: str


def typical_trials(root: Path, phases: pd.DataFrame) -> list[Example]:
    """For each device, the trial whose two margins lie nearest that device's medians."""
    examples = []
    for device, part in phases.groupby("device", observed=True):
        margins = part["margin_widths"].where(part["verdict"] != "undetermined")
        # A phase with no verdict is further from typical than any with one.
        away = (margins - margins.groupby(part["phase"]).transform("median")).abs().fillna(1e3)
        totals = away.groupby([part["participant"], part["bag"]]).transform("sum")
        trial = part.iloc[int(totals.argmin())]
        bag = root / trial["participant"] / trial["bag"]
        examples.append(Example(str(device), bag, f"{bag.parent.name}, trial {trial['trial']}"))
    return examples


def example_figure(examples: Sequence[Example], images: bool, marks: Sequence[str]) -> Figure:
    """Without `images`, no video is opened, and the points stand on a blank ground."""
    figure = new_figure(0.75 + 1.15 * len(examples), marks)
    columns = len(PHASES) * len(_MOMENTS)
    grid = figure.subplots(
        len(examples), columns + 1, squeeze=False, width_ratios=[1] * columns + [1.05]
    )
    for example, (*panels, chart) in zip(examples, grid, strict=True):
        annotation = require_annotation(example.bag)
        frames = _frames_to_show(annotation)
        stamps_ns = [None if n is None else int(annotation.stamps_ns[n]) for n in frames]
        pictures = _pictures(example.bag, stamps_ns) if images else {}
        view = _view(annotation, frames)
        for axes, frame, stamp_ns in zip(panels, frames, stamps_ns, strict=True):
            _draw_frame(axes, annotation, frame, pictures.get(stamp_ns), view)
        panels[0].set_ylabel(textwrap.fill(title(example.device), 16), size=7.5)
        panels[0].set_xlabel(example.label, size=6, color=MUTED, loc="left", labelpad=2)
        _draw_distances(chart, annotation, frames)
    headings = [f"{phase.capitalize()}, {moment}" for phase in PHASES for moment in _MOMENTS]
    for axes, heading in zip(grid[0], [*headings, "Distance from gaze, px"], strict=True):
        axes.set_title(heading, size=7.5)
    grid[-1, -1].set_xlabel("Time, s", size=6.5, labelpad=1)
    handles = [
        Line2D([], [], ls="", marker=shape, mec=colour, mfc="none", ms=size, mew=1.2)
        for shape, colour, size in _KEY.values()
    ]
    figure.legend(handles, list(_KEY), loc="outside lower center", ncols=len(_KEY))
    return figure


def _paths(annotation: Annotation) -> Points:
    """Gaze, cue and end effector, of shape (3, frames, 2)."""
    grasp = annotation.frame_at(annotation.grasp_ns)
    cue = annotation.target.copy()
    if grasp is not None:
        cue[grasp:] = annotation.destination[grasp:]
    return np.array([annotation.gaze, cue, annotation.effector])


def _frames_to_show(annotation: Annotation) -> list[int | None]:
    """Nearest each moment, of the frames that the score uses."""
    known = np.isfinite(_paths(annotation).sum(axis=(0, 2)))
    chosen: list[int | None] = []
    for phase in annotation.phases():
        frames = np.arange(len(known))[phase or slice(0)]
        usable = frames[known[frames]] if known[frames].any() else frames
        for share in _MOMENTS.values():
            away = np.abs(usable - (frames[:1] + share * len(frames)))
            chosen.append(int(usable[away.argmin()]) if len(usable) else None)
    return chosen


def _view(annotation: Annotation, frames: Sequence[int | None]) -> Points:
    """Two corners of the part of the image that holds these frames' points."""
    size_px = np.maximum(annotation.size_px, 1.0)
    points = _paths(annotation)[:, [frame for frame in frames if frame is not None]].reshape(-1, 2)
    points = np.clip(points[np.isfinite(points.sum(axis=1))], 0, size_px)
    low, high = (points.min(axis=0), points.max(axis=0)) if len(points) else (0 * size_px, size_px)
    shape = np.array([_VIEW_ASPECT, 1])
    extent = shape * max(1.3 * ((high - low) / shape).max(), _LEAST_VIEW * size_px[1])
    extent = np.minimum(extent, size_px)
    corner = np.clip((low + high - extent) / 2, 0, size_px - extent)
    return np.array([corner, corner + extent])


def _pictures(bag: Path, stamps_ns: Sequence[int | None]) -> dict[int | None, Picture]:
    pictures: dict[int | None, Picture] = {}
    for stamp_ns, jpeg in TrialBag(bag).pictures() if storage_files(bag) else ():
        if stamp_ns in stamps_ns and (bgr := decode_jpeg(jpeg)) is not None:
            scale = min(_PICTURE_WIDTH_PX / bgr.shape[1], 1)
            small = cv2.resize(bgr, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            pictures[stamp_ns] = np.asarray(small[..., ::-1], dtype=np.uint8)
    return pictures


def _draw_frame(
    axes: Axes, annotation: Annotation, frame: int | None, picture: Picture | None, view: Points
) -> None:
    axes.set_facecolor("#eef0f3")
    axes.spines[:].set_visible(False)
    if picture is not None:
        # Only the part in view, or the PDF would hold all of the frame.
        scale = picture.shape[1] / annotation.size_px[0]
        (left, top), (right, bottom) = np.round(view * scale).astype(int)
        extent = (left / scale, right / scale, bottom / scale, top / scale)
        axes.imshow(picture[top:bottom, left:right], extent=extent, interpolation="none")
    if frame is None:
        axes.text(0.5, 0.5, "no phase mark", ha="center", color=MUTED, transform=axes.transAxes)
    else:
        halo = [withStroke(linewidth=1.7, foreground="white")]
        for point, (shape, colour, size) in zip(
            _paths(annotation)[:, frame], _KEY.values(), strict=True
        ):
            axes.plot(*point, shape, mec=colour, mfc="none", ms=size, mew=0.9, path_effects=halo)
    axes.set(xlim=view[:, 0], ylim=view[::-1, 1], xticks=[], yticks=[], aspect="equal")


def _draw_distances(axes: Axes, annotation: Annotation, frames: Sequence[int | None]) -> None:
    times_s = (annotation.stamps_ns - annotation.stamps_ns[:1]) / 1e9
    gaze, cue, effector = _paths(annotation)
    for phase in filter(None, annotation.phases()):
        for path, colour in ((cue, _CUE_COLOUR), (effector, _EFFECTOR_COLOUR)):
            axes.plot(times_s[phase], distance_px(gaze, path)[phase], color=colour, lw=0.8)
        if phase.start and len(times_s[phase]):
            axes.axvline(times_s[phase][0], color=INK, lw=0.5, ls="--")
    shown_s = times_s[[frame for frame in frames if frame is not None]]
    axes.plot(shown_s, [1] * len(shown_s), "v", c=MUTED, ms=3, transform=axes.get_xaxis_transform())
    axes.set_xlim(left=0)
    axes.set_ylim(bottom=-0.03 * axes.get_ylim()[1])  # or the axis hides a distance of nought
    axes.locator_params(nbins=3)
    axes.tick_params(labelsize=6, length=2, pad=1.5)
