"""`gaze-teach track`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gaze_teach_ros.cli.output import with_progress
from gaze_teach_ros.cli.teach import parse_point


def track(
    video: Annotated[Path, Argument(help="Any video file.")],
    point: Annotated[str, Option(help="X,Y in pixels from the top left corner.")],
    frame: Annotated[int, Option(min=0, help="The frame that the point is in, from 0.")] = 0,
) -> None:
    """Follow one point through a video, both ways. Prints CSV: frame,x,y,visible."""
    from gaze_teach_ros.annotation import track as tracking

    point_px = parse_point(point)
    rows = tracking.track(with_progress(tracking.read_video(video), "Tracking"), frame, point_px)
    print("frame,x,y,visible")
    for row in rows:
        print(f"{row.frame},{row.x:.2f},{row.y:.2f},{row.visible:d}")


COMMANDS = (track,)
