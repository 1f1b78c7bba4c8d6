"""`gaze-teach teach`."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gaze_teach_ros.errors import GazeTeachError


def parse_point(typed: str) -> tuple[float, float]:
    number = r"(-?[0-9]+(?:\.[0-9]+)?)"
    if not (match := re.fullmatch(rf"[( ]*{number} *[,; ] *{number}[) ]*", typed)):
        raise GazeTeachError(f"{typed!r} is no point: give X,Y in pixels, such as 410,265")
    return float(match[1]), float(match[2])


def teach(
    name: Annotated[str, Argument(metavar="OBJECT", help="One of the study's objects, or hand.")],
    image: Annotated[Path, Argument(help="A snapshot; the s key saves one during a run.")],
    point: Annotated[str, Option(help="X,Y of a pixel on the object.")],
    out: Annotated[Path, Option(help="The study's folder.")],
) -> None:
    """Re-teach an object's colour. A running block uses it from the next trial on."""
    from gaze_teach_ros.study.folder import StudyFolder
    from gaze_teach_ros.study.teaching import teach_object

    patches = teach_object(StudyFolder(out), name, image.read_bytes(), *parse_point(point))
    print(f"Taught {name}. Patches of that colour in the picture: {len(patches)}")


COMMANDS = (teach,)
