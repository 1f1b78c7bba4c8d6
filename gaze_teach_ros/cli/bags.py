"""Commands that read and mend bags."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gaze_teach_ros.cli.output import show, with_progress
from gaze_teach_ros.errors import GazeTeachError

Bags = Annotated[Path, Argument(help="A bag, or a folder with bags under it.")]


def inspect(
    path: Bags, as_json: Annotated[bool, Option("--json", help="Print only JSON.")] = False
) -> None:
    """Count the messages of any rosbag2 bag, by reading every one."""
    from gaze_teach_ros.recording import reader
    from gaze_teach_ros.recording.metadata import topic_counts

    bags = reader.find_bags(path)
    counts: Counter[str] = Counter()
    ours = []
    for bag in with_progress(bags, "Reading"):
        files = reader.tally_bag(bag)
        counts.update(topic_counts(files))
        if any(t.type_name.endswith("/TrialEvent") for f in files for t in f.topics.values()):
            ours.append(bag)
    if as_json:
        print(json.dumps({"messages": counts.total(), "topics": dict(sorted(counts.items()))}))
        return
    print(f"{counts.total()} messages in {len(bags)} bag{'s' * (len(bags) > 1)}")
    for topic, count in sorted(counts.items()):
        print(f"{count:>10}  {topic}")
    _show_trials(ours)


def _show_trials(bags: list[Path]) -> None:
    import itertools

    from gaze_teach_ros.analysis.trials import trial_table
    from gaze_teach_ros.recording.trial_bag import read_trial
    from gaze_teach_ros.study.events import Kind
    from gaze_teach_ros.study.folder import StudyFolder

    for (folder, block), group in itertools.groupby(
        bags, lambda bag: (bag.resolve().parent, bag.name.partition("_trial")[0])
    ):
        events = StudyFolder.journal_in(folder).events
        redone = [event.bag for event in events if event.kind == Kind.REDO]
        table = trial_table(map(read_trial, group), redone)
        if table.row_count:
            show(f"\n{folder.name} {block}", table)


def recover(path: Bags) -> None:
    """Make every interrupted bag whole. The damaged original is kept beside it."""
    from gaze_teach_ros.recording.reader import find_bags
    from gaze_teach_ros.recording.recover import recover_bag

    bags, problems, mended = find_bags(path), [], 0
    for bag in with_progress(bags, "Checking"):
        try:
            if (count := recover_bag(bag)) is not None:
                mended += 1
                print(f"Recovered {bag}: {count} messages")
        except GazeTeachError as error:
            problems.append(str(error))
    print(f"{mended} recovered, {len(bags) - mended - len(problems)} already whole")
    if problems:
        raise GazeTeachError("; ".join(problems))


def overlay(
    path: Bags, out: Annotated[Path, Option(help="The video to write.")] = Path("overlay.mp4")
) -> None:
    """Write a video of trials with the gaze and the distances drawn on."""
    from gaze_teach_ros.analysis.overlay import write_overlay
    from gaze_teach_ros.recording.reader import find_bags
    from gaze_teach_ros.recording.trial_bag import read_trial

    if out.exists():
        raise GazeTeachError(f"{out} exists already, and is kept: choose another --out")
    write_overlay(map(read_trial, with_progress(find_bags(path), "Drawing")), out)
    print(f"Video: {out}")


COMMANDS = (inspect, recover, overlay)
