"""Making a study's trial out of part of a recording that has no marks."""

import heapq
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from gaze_teach_ros import resources, topics, yaml_files
from gaze_teach_ros.annotation.clip import Clip
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.gaze.samples import SCENE_FRAME_ID
from gaze_teach_ros.recording import messages
from gaze_teach_ros.recording.bag import Record
from gaze_teach_ros.recording.mcap_writer import write_bag
from gaze_teach_ros.recording.reader import read_bag, storage_files
from gaze_teach_ros.recording.streams import report_stream, summarise
from gaze_teach_ros.study.events import CUT_FROM, Event, Kind, State
from gaze_teach_ros.study.folder import StudyFolder
from gaze_teach_ros.study.progress import BlockProgress
from gaze_teach_ros.study.setup import Setup

_LEAD_IN_NS, _RUN_OUT_NS = 1_000_000_000, 100_000_000
_LATEST_ARRIVAL_NS = 10_000_000_000
_STREAMS = (topics.SCENE, topics.SCENE_INFO, topics.GAZE)


@dataclass(frozen=True)
class Cut:
    first_frame: int
    last_frame: int
    participant: str
    order: str  # Counts only for someone who has no trial yet.
    device: str
    instruction: str
    trial: int


def cut_trial(folder: StudyFolder, recording: Clip, cut: Cut) -> Path:
    """Writes a new bag and journals it. Cutting a trial again is a redo, and keeps the old one."""
    frozen = folder.require_frozen()
    study, home = frozen.study, folder.participant_dir(cut.participant)
    if study.repeat:
        raise GazeTeachError("demonstrations cannot be cut: use a study that lists its trials")
    if not 0 <= cut.first_frame < cut.last_frame < len(recording):
        raise GazeTeachError("a trial must start before it ends: move one of the two marks")
    if not 1 <= cut.trial <= len(study.trials):
        raise GazeTeachError(f"a block has trials 1 to {len(study.trials)}: choose one of those")
    if home.is_dir() and storage_files(home):
        raise GazeTeachError(f"{home} is a bag: give the participant another id")
    device = yaml_files.choose(cut.device, study.devices, "device")
    level = yaml_files.choose(cut.instruction, study.instructions, "instruction")
    order = yaml_files.choose(cut.order, study.orders, "order")
    start_ns, end_ns = recording.stamps_ns[[cut.first_frame, cut.last_frame]].tolist()
    with closing(folder.lock(cut.participant)):
        journal = folder.journal_in(home)
        order = journal.order or order
        block = next(b for b in study.blocks(order) if (b.device, b.instruction) == (device, level))
        earlier = BlockProgress.of(journal.events, block.number).latest(cut.trial)
        attempt, task = earlier.number + 1 if earlier else 1, study.trials[cut.trial - 1]
        while (home / block.bag_name(cut.trial, attempt)).exists():
            attempt += 1
        end = Event(
            end_ns,
            Kind.END,
            State.SAVING,
            participant=home.name,
            simulated=frozen.simulated,
            block=block.number,
            device=device,
            instruction=level,
            trial=cut.trial,
            trial_count=len(study.trials),
            attempt=attempt,
            target=task.target,
            destination=task.destination,
            bag=block.bag_name(cut.trial, attempt),
        )
        setup = Setup(
            study=study.model_copy(
                update={"appearance": study.appearance | folder.taught_appearances()}
            ),
            order=order,
            effector=study.devices[device].effector,
            rig={},
            versions=resources.versions(),
        )
        start = replace(
            end,
            stamp_ns=start_ns,
            kind=Kind.START,
            state=State.MEASURING,
            text=CUT_FROM + recording.bag.name,
            setup=setup.model_dump_json(),
        )
        _write(home / end.bag, recording, start, end)

        gaze = recording.trial.gaze
        lost_ns = [stamp_ns for stamp_ns, sample in gaze.items() if not sample.valid]
        streams = [
            report_stream(topics.SCENE, recording.stamps_ns.tolist(), start_ns, end_ns),
            report_stream(topics.GAZE, list(gaze), start_ns, end_ns, lost_ns),
        ]
        if journal.order is None:
            journal.enrol(order)
        if earlier and earlier.counts:
            redo = replace(end, kind=Kind.REDO, attempt=earlier.number, bag=earlier.bag)
            journal.append(replace(redo, state=State.READY, text="cut again"))
        journal.append(start)
        journal.append(end)
        saved = replace(end, kind=Kind.SAVED, state=State.READY, text=summarise(streams))
        journal.append(saved, streams=list(map(asdict, streams)))
        progress = BlockProgress.of(journal.events, block.number)
        if not (progress.finished or progress.pending(len(study.trials))):
            journal.append(replace(end, kind=Kind.FINISHED, state=State.CLOSED, bag=""))
    return home / end.bag


def _write(bag: Path, recording: Clip, start: Event, end: Event) -> None:
    from_ns, until_ns = start.stamp_ns - _LEAD_IN_NS, end.stamp_ns + _RUN_OUT_NS

    def kept() -> Iterator[Record]:
        for record in read_bag(recording.bag):
            if record.topic in _STREAMS:
                if (stamp_ns := messages.stamp_ns(record.data)) > until_ns + _LATEST_ARRIVAL_NS:
                    return
                if from_ns <= stamp_ns <= until_ns:
                    yield record

    events = [
        messages.record(topics.EVENT, frame_id=SCENE_FRAME_ID, **asdict(e)) for e in (start, end)
    ]
    described = [messages.describe(name) for name in (*_STREAMS, topics.EVENT)]
    write_bag(bag, described, heapq.merge(kept(), events, key=lambda record: record.received_ns))
