"""A training run's losses, as a table and a picture beside its checkpoint."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from gaze_teach_ros.files import replacing, write_atomically

Row = Mapping[str, float]  # `step`, `loss`, and after a validation, its figures


def write_curves(checkpoint: Path, rows: Sequence[Row]) -> None:
    table = io.StringIO()
    names = list(dict.fromkeys(name for row in rows for name in row))
    writer = csv.DictWriter(table, names, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    write_atomically(checkpoint.with_suffix(".loss.csv"), table.getvalue())

    figure = Figure((6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, label, style in (("loss", "training", "-"), ("validation_loss", "validation", "o-")):
        if points := [(row["step"], row[name]) for row in rows if name in row]:
            axes.plot(*zip(*points, strict=True), style, label=label, markersize=3)
    axes.set(xlabel="step", ylabel="loss", yscale="log")
    axes.grid(which="both", alpha=0.3)
    axes.legend()
    with replacing(checkpoint.with_suffix(".loss.png")) as partial:
        figure.savefig(partial, format="png")
