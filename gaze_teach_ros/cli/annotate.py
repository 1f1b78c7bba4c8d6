"""`gaze-teach annotate` and `gaze-teach agreement`."""

import contextlib
import json
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gaze_teach_ros.cli.output import with_progress
from gaze_teach_ros.errors import GazeTeachError

if TYPE_CHECKING:
    from gaze_teach_ros.web.server import PageServer

Root = Annotated[Path, Argument(metavar="DIR", help="A study, one participant, or any bags.")]
Camera = Annotated[str, Option(help="A robot's camera, such as cam_high, in place of the scene.")]


def annotate(
    root: Root,
    camera: Camera = "",
    rater: Annotated[str, Option(help="A second rater's name; their work is kept apart.")] = "",
    sample: Annotated[
        float, Option(min=0.01, max=1, help="The second rater's share of the trials.")
    ] = 0.2,
    seed: Annotated[int, Option(help="Of that sample.")] = 0,
    study: Annotated[str, Option(help="A preset or YAML file, to make DIR a study.")] = "",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = 0,
    host: Annotated[str, Option(help="Off this machine, the address has a token.")] = "127.0.0.1",
    browser: Annotated[bool, Option(help="Open the page, when run in a terminal.")] = True,
) -> None:
    """Review and correct the proposed points and phase marks, in the browser."""
    import asyncio

    from gaze_teach_ros.annotation import catalogue
    from gaze_teach_ros.annotation.propose import ensure_proposals
    from gaze_teach_ros.annotation.store import annotation_path
    from gaze_teach_ros.annotation.workbench import Workbench
    from gaze_teach_ros.web.annotator import Annotator
    from gaze_teach_ros.web.server import PageServer

    annotation_path(root, rater, camera)  # Refuses an unsafe name before any work.
    server, found = PageServer(host, port), catalogue.catalogue(root, camera)
    if study:
        _make_study(root, study, found.trials + found.recordings)
    elif not found.trials and catalogue.study_around(root.resolve()) is None:
        raise GazeTeachError(
            f"{root} has only unmarked recordings, and no study to cut them into: "
            "add --study embodiment, visual or a YAML file"
        )
    if rater:
        found = replace(found, trials=catalogue.sample(found.trials, sample, seed), recordings=[])
        if not found.trials:
            raise GazeTeachError(f"{root} has no trial yet: cut some first, without --rater")
    if missing := [b for b in found.trials if not annotation_path(b, rater, camera).exists()]:
        print(f"Proposing annotations: {len(missing)} to do.", flush=True)
        progress = iter(with_progress(missing, "Proposing"))
        next(progress)
        ensure_proposals(
            missing, lambda _: next(progress, None), rater, camera, found.problems.append
        )
    for problem in found.problems:
        print(f"Left out: {problem}", file=sys.stderr)
    Annotator(Workbench(root, found, rater, camera), server)
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(_serve(server, browser and sys.stdout.isatty()))


def _make_study(root: Path, source: str, bags: list[Path]) -> None:
    from gaze_teach_ros.annotation.catalogue import study_around
    from gaze_teach_ros.study.folder import StudyFolder
    from gaze_teach_ros.study.protocol import load_study

    study = load_study(source)
    if folder := study_around(root.resolve()):
        if (own := folder.require_frozen().study).name != study.name:
            raise GazeTeachError(f"{folder.path} is the study {own.name} already: drop --study")
    elif root.is_file() or root.resolve() in bags:
        raise GazeTeachError(f"{root} is a bag, which is never changed: give the folder it is in")
    else:
        StudyFolder(root).freeze(study, simulated=False)


async def _serve(server: "PageServer", browser: bool) -> None:
    import asyncio
    import threading
    import webbrowser

    try:
        await server.start()
        print(
            f"Annotate at {server.url()}\nEach change is saved at once. Ctrl-C stops.", flush=True
        )
        if browser:
            threading.Thread(target=webbrowser.open, args=[server.url()], daemon=True).start()
        await asyncio.Event().wait()
    finally:
        await server.close()


def agreement(
    root: Root,
    camera: Camera = "",
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """How well each second rater agrees with the study's own annotation."""
    from gaze_teach_ros.annotation import agreement as agreeing
    from gaze_teach_ros.annotation.catalogue import catalogue, study_around
    from gaze_teach_ros.annotation.store import raters

    bags, folder = catalogue(root, camera).trials, study_around(root.resolve())
    min_coverage = folder.require_frozen().study.min_coverage if folder else 0.5
    names = sorted({name for home in {bag.parent for bag in bags} for name in raters(home)})
    if not names:
        raise GazeTeachError(f"no second rater yet: run `gaze-teach annotate {root} --rater NAME`")
    found = {name: agreeing.agreement(bags, name, camera, min_coverage) for name in names}
    if as_json:
        print(json.dumps({name: asdict(each) for name, each in found.items()}))
    else:
        print("\n".join("\n  ".join([name, *each.lines()]) for name, each in found.items()))


COMMANDS = (annotate, agreement)
