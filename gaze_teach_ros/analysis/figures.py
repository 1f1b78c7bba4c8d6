"""The gaze score and the workload scales, by device: the paper's Figures 3 to 6."""

import string
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from gaze_teach_ros.analysis.anova import Floats
from gaze_teach_ros.analysis.design import levels_of
from gaze_teach_ros.analysis.display import instruction_title, title
from gaze_teach_ros.analysis.gaze_score import PHASES
from gaze_teach_ros.analysis.plotting import INK, MUTED, colour_of, new_figure
from gaze_teach_ros.study.workload_answers import SCALES

_FEWEST_FOR_BOX = 4  # quartiles of fewer say nothing
_CHARACTERS_ACROSS = 124  # a figure's width, in labels' letters


def score_figure(scores: pd.DataFrame, devices: Sequence[str], marks: Sequence[str]) -> Figure:
    """A row for each instruction and a column for each phase; a dot for each participant."""
    levels, most = levels_of(scores["instruction"]), int(scores["planned"].max())
    names = [title(device) for device in devices]
    longest = max(map(len, names))
    crowded = longest * len(names) > _CHARACTERS_ACROSS / len(PHASES)
    figure = new_figure(0.45 + 1.85 * len(levels) + 0.05 * longest * crowded, marks)
    grid = figure.subplots(len(levels), len(PHASES), sharey=True, squeeze=False)
    for letter, level, row in zip(string.ascii_lowercase, levels, grid, strict=False):
        row[0].set_title(f"({letter}) {instruction_title(level)}", loc="left")
        row[0].set_ylabel(f"Trials nearer the cue, of {most}")
        for phase, axes in zip(PHASES, row, strict=True):
            panel = scores[(scores["instruction"] == level) & (scores["phase"] == phase)]
            for place, device in enumerate(devices):
                cell = panel[panel["device"] == device].dropna(subset="score")
                values, colour = cell["score"].to_numpy(float), colour_of(device, devices)
                _box(axes, values, place, 0.66, colour)
                fills = ["white" if scaled else colour for scaled in cell["scaled"]]
                across = place + _side_by_side(values / most, 0.62)
                axes.scatter(across, values, 11, fills, edgecolors=colour, lw=0.7, zorder=3)
            axes.set_title(phase.capitalize(), loc="right", color=MUTED)
            axes.set_xticks(range(len(names)), names, size=7, rotation=90 * crowded)
            axes.tick_params(labelbottom=not crowded or level == levels[-1])
            axes.set(xlim=(-0.55, len(devices) - 0.45), ylim=(-0.06 * most, 1.06 * most))
            axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
            axes.grid(axis="y")
    return figure


def scales_figure(answers: pd.DataFrame, devices: Sequence[str], marks: Sequence[str]) -> Figure:
    """A row for each instruction. Each scale, and their mean, has a box for each device."""
    answers = answers.dropna(subset="rtlx")
    levels, rated = levels_of(answers["instruction"]), levels_of(answers["device"])
    figure = new_figure(0.65 + 1.75 * len(levels), marks)
    grid = figure.subplots(len(levels), squeeze=False)[:, 0]
    step = 0.8 / len(rated)
    for letter, level, axes in zip(string.ascii_lowercase, levels, grid, strict=False):
        for index, device in enumerate(rated):
            cell = answers[(answers["instruction"] == level) & (answers["device"] == device)]
            ratings, colour = cell[[*SCALES, "rtlx"]].to_numpy(float).T, colour_of(device, devices)
            places = np.arange(len(ratings)) + step * (index - (len(rated) - 1) / 2)
            for place, values in zip(places, ratings, strict=True):
                _box(axes, values, place, 0.8 * step, colour)
            offsets = np.array([_side_by_side(values / 100, 0.6 * step) for values in ratings])
            axes.scatter(places[:, None] + offsets, ratings, 4, colour, lw=0, zorder=3)
        axes.set_title(f"({letter}) {instruction_title(level)}", loc="left")
        axes.set_xticks(range(len(SCALES) + 1), [*map(str.capitalize, SCALES), "Raw TLX"])
        axes.set(xlim=(-0.5, len(SCALES) + 0.5), ylim=(-4, 104), ylabel="Rating (low is good)")
        axes.axvline(len(SCALES) - 0.5, color=INK, lw=0.5, ls=":")
        axes.grid(axis="y")
    colours = [colour_of(device, devices) for device in rated]
    patches = [Patch(facecolor=to_rgba(colour, 0.35), edgecolor=colour) for colour in colours]
    names = [title(device) for device in rated]
    columns = _CHARACTERS_ACROSS // (max(map(len, names)) + 10)
    figure.legend(patches, names, loc="outside lower center", ncols=columns)
    return figure


def _box(axes: Axes, values: Floats, place: float, width: float, colour: str) -> None:
    if len(values) < _FEWEST_FOR_BOX:
        return
    line = {"color": colour, "linewidth": 0.7}
    axes.boxplot(
        values,
        positions=[place],
        widths=width,
        patch_artist=True,
        showfliers=False,  # every value has its dot
        showcaps=False,
        manage_ticks=False,
        boxprops={"facecolor": to_rgba(colour, 0.16), "edgecolor": colour, "linewidth": 0.7},
        whiskerprops=line,
        medianprops={"color": INK, "linewidth": 1.1, "solid_capstyle": "butt"},
    )


def _side_by_side(heights: Floats, width: float) -> Floats:
    """Offsets that keep dots of nearly the same height, from 0 to 1, off each other."""
    offsets, bands = np.zeros(len(heights)), np.round(heights * 24)
    for band in np.unique(bands):
        count = int((bands == band).sum())
        offsets[bands == band] = (np.arange(count) - (count - 1) / 2) * width / max(count, 7)
    return offsets
