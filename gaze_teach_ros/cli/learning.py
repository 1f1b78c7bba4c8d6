"""What the learning commands share."""

import contextlib
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated

from typer import Option

from gaze_teach_ros.errors import GazeTeachError

if TYPE_CHECKING:
    from gaze_teach_ros.learning.training import Status

On = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
Steps = Annotated[int | None, Option(min=1, help="Of training [default: the preset's].")]
BatchSize = Annotated[int | None, Option(min=1, help="Over all processes [default: the preset's].")]
Seed = Annotated[int | None, Option(min=0, max=2**32 - 1, help="[default: the preset's]")]
Workers = Annotated[
    int | None, Option(min=0, help="Processes that load data [default: 4 for a GPU, else 0].")
]
SaveEvery = Annotated[float, Option(min=0, help="Seconds between checkpoints.")]


def require_torch() -> None:
    for name in ("torch", "torchvision", "safetensors"):
        if find_spec(name) is None:
            raise GazeTeachError(f"learning needs {name}: run pip install '.[learn]' in the source")


@contextlib.contextmanager
def training_progress() -> Iterator[Callable[["Status"], None]]:
    """The `report` of `train`: a bar on a terminal, and everywhere a line for each validation."""
    from rich.console import Console
    from rich.progress import Progress

    from gaze_teach_ros.learning.team import is_leader

    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    hidden = not (console.is_terminal and is_leader())
    with Progress(console=console, transient=True, disable=hidden) as progress:
        bar = progress.add_task("Training", total=None)

        def report(status: "Status") -> None:
            text = f"step {status.step} of {status.total_steps}: loss {status.loss:.4g}"
            progress.update(bar, completed=status.step, total=status.total_steps, description=text)
            if status.validation or (hidden and status.step * 10 % status.total_steps < 10):
                figures = (f"{k.replace('_', ' ')} {v:.4g}" for k, v in status.validation.items())
                console.print(", ".join([text, *figures]))

        yield report
