"""A whole study, written as the live nodes would write it, but with no ROS and no waiting."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from gaze_teach_ros import resources, topics
from gaze_teach_ros.annotation.store import (
    POINTS,
    Annotation,
    load_annotation,
    save_annotation,
    sources_of,
)
from gaze_teach_ros.bringup.rig import Rig
from gaze_teach_ros.control.arms import JOINT_STATE_NAMES, leader
from gaze_teach_ros.control.carrying import CarryDetector
from gaze_teach_ros.control.readings import Reading
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.experiments.disturbances import RoughCamera, among_distractors
from gaze_teach_ros.experiments.footage import FRAME_NS, to_ns
from gaze_teach_ros.experiments.simulated_gaze import SAMPLE_NS, check_gaze, gaze_sample
from gaze_teach_ros.gaze.samples import SCENE_FRAME_ID, SceneFrame
from gaze_teach_ros.parallel import on_all_cores
from gaze_teach_ros.recording import messages
from gaze_teach_ros.recording.bag import Record
from gaze_teach_ros.recording.mcap_writer import write_bag
from gaze_teach_ros.recording.streams import report_stream, summarise
from gaze_teach_ros.sim.aloha.teleoperator import Teleoperator
from gaze_teach_ros.sim.people import participant
from gaze_teach_ros.sim.wearer import SceneRenderer, Timeline
from gaze_teach_ros.study.events import Event, Kind, State
from gaze_teach_ros.study.folder import StudyFolder
from gaze_teach_ros.study.machine import BlockMachine
from gaze_teach_ros.study.progress import BlockProgress
from gaze_teach_ros.study.protocol import Block, Study
from gaze_teach_ros.study.setup import Setup
from gaze_teach_ros.study.workload_answers import SCALES, save_answer
from gaze_teach_ros.video import encode_jpeg

TRUTH_FOLDER = "simulator_truth"
FIRST_DAY_S = 1_767_258_000  # 1 January 2026, 09:00 UTC. Each participant has a day.
_LEAD_IN_S, _RUN_OUT_S, _BETWEEN_TRIALS_S = 1.0, 0.1, 2.0
# Invented, in the order that the paper found.
_WORKLOAD = {"hand": 10.0, "umi": 25.0, "leader": 42.0, "leader_follower": 62.0}
_WORKLOAD_OF_INSTRUCTION = 4.0


@dataclass(frozen=True)
class Scenario:
    study: Study
    seed: int = 0
    width_px: int = 960
    disturbed: bool = False
    devices: frozenset[str] = frozenset()  # whose blocks are run; all if empty


@dataclass(frozen=True)
class _Visit:
    """One participant's one block."""

    scenario: Scenario
    folder: Path
    person: int
    order: str
    block: Block


_Entries = list[tuple[Event, dict[str, Any]]]


def simulate_study(
    out: Path, scenario: Scenario, participants: int, on_block: Callable[[], object] = lambda: None
) -> float:
    """Returns the seconds of video recorded."""
    if out.exists() and any(out.iterdir()):
        raise GazeTeachError(f"{out} is not empty, and is kept: choose another --out")
    study, folder = scenario.study, StudyFolder(out)
    folder.freeze(study, simulated=True)
    visits = []
    for person in range(1, participants + 1):
        home = folder.participant_dir(f"SIM{person:02d}")
        order = list(study.orders)[(person - 1) % len(study.orders)]
        blocks = (b for b in study.blocks(order) if b.device in (scenario.devices or study.devices))
        visits += [_Visit(scenario, home, person, order, block) for block in blocks]
    recorded_s = 0.0
    for visit, (entries, block_s) in zip(visits, on_all_cores(_run_block, visits), strict=True):
        journal = folder.journal_in(visit.folder)
        if not journal.order:
            journal.enrol(visit.order)
        for event, details in entries:
            journal.append(event, **details)
        _answer_workload(visit)
        recorded_s += block_s
        on_block()
    return recorded_s


def load_truth(bag: Path) -> Annotation:
    """True points, marks and noise-free gaze, hidden or not. For scoring only."""
    if (truth := load_annotation(bag.parent / TRUTH_FOLDER / bag.name)) is None:
        raise GazeTeachError(f"{bag} has no truth: only `gaze-teach simulate` keeps it")
    return truth


def _answer_workload(visit: _Visit) -> None:
    study, seed, block = visit.scenario.study, visit.scenario.seed, visit.block
    temperament = np.random.default_rng([seed, visit.person]).normal(0.0, 7.0, len(SCALES) + 1)
    rng = np.random.default_rng([seed, visit.person, block.number, 1])
    level = _WORKLOAD[study.devices[block.device].embodiment] + temperament[0] + rng.normal(0, 6)
    level += _WORKLOAD_OF_INSTRUCTION * bool(study.instructions[block.instruction])
    for scale, leaning in zip(SCALES, temperament[1:], strict=True):
        rating = int(np.clip(round(level + leaning + rng.normal(0, 6)), 0, 100))
        save_answer(visit.folder, block.number, scale, rating)


def _run_block(visit: _Visit) -> tuple[_Entries, float]:
    with closing(_BlockRun(visit)) as run:
        return run.run()


class _BlockRun:
    """Times in seconds are the wearer's, from the opening of the block."""

    def __init__(self, visit: _Visit) -> None:
        scenario, block, study = visit.scenario, visit.block, visit.scenario.study
        self._visit, self._rig = visit, Rig()
        self._rng = np.random.default_rng([scenario.seed, visit.person, block.number])
        self._zero_ns = 10**9 * (FIRST_DAY_S + 86_400 * visit.person + 900 * block.number)
        self._size_px = (scenario.width_px, scenario.width_px * 9 // 16)
        embodiment = study.devices[block.device].embodiment
        cast = among_distractors if scenario.disturbed else participant
        instructed = bool(study.instructions[block.instruction])
        self._wearer = cast(embodiment, int(self._rng.integers(2**31)), instructed)
        self._renderer = SceneRenderer(self._wearer, *self._size_px)
        self._setup = Setup(
            study=study,
            order=visit.order,
            effector=study.devices[block.device].effector,
            rig=self._rig.public(),
            versions=resources.versions(),
        ).model_dump_json()
        self._entries: _Entries = []
        self._machine = BlockMachine(study, block, BlockProgress(), self._emit)
        self._machine.obstacle = ""

    def close(self) -> None:
        self._renderer.close()

    def run(self) -> tuple[_Entries, float]:
        machine, t_s, recorded_s = self._machine, 1.0, 0.0
        machine.open(self._stamp_ns(0.0))
        machine.calibrated(self._stamp_ns(t_s), "")
        if machine.state == State.GAZE_CHECK:
            result, t_s = check_gaze(self._wearer, self._visit.scenario.study.gaze_check, t_s)
            machine.checked(self._stamp_ns(t_s), result)
            self._entries[-1][1]["check"] = result.figures()
        while machine.state in (State.CALIBRATION, State.GAZE_CHECK):  # A poor check is let pass.
            machine.act(self._stamp_ns(t_s), "next")
        if machine.state == State.PRACTICE:
            machine.act(self._stamp_ns(t_s), "next")
            machine.act(self._stamp_ns(t_s), "success")
        while machine.state == State.READY:
            start_s, end_s = self._trial(t_s)
            recorded_s += _LEAD_IN_S + end_s - start_s
            t_s = end_s + _BETWEEN_TRIALS_S
        machine.act(self._stamp_ns(t_s), "next")
        return self._entries, recorded_s

    def _stamp_ns(self, t_s: float) -> int:
        return self._zero_ns + to_ns(t_s)

    def _emit(self, event: Event) -> None:
        setup = self._setup if event.kind in (Kind.INSTRUCTION, Kind.START) else ""
        name = self._visit.folder.name
        self._entries.append((replace(event, participant=name, simulated=True, setup=setup), {}))

    def _trial(self, t_s: float) -> tuple[float, float]:
        machine = self._machine
        machine.pedal(self._stamp_ns(t_s))
        task, first = self._entries[-1][0], len(self._entries)
        start_s = self._wearer.prepare(t_s, task.target, task.destination) + 0.013
        machine.pedal(self._stamp_ns(start_s))
        timeline = self._wearer.perform(start_s)
        from_s, until_s = start_s - _LEAD_IN_S, timeline.end_s + _RUN_OUT_S
        records = list(self._leader(start_s, timeline.end_s))
        machine.pedal(self._stamp_ns(timeline.end_s))
        frames_ns = _ticks_ns(from_s, until_s, FRAME_NS)
        gaze = [
            gaze_sample(self._wearer, self._zero_ns, t_ns, self._size_px)
            for t_ns in _ticks_ns(from_s, until_s, SAMPLE_NS)
        ]
        records += [_record(topics.EVENT, **asdict(event)) for event, _ in self._entries[first:]]
        records += [_record(topics.GAZE, g.stamp_ns, **g.message_fields()) for g in gaze]
        records += self._video(frames_ns, start_s, timeline.end_s)
        bag = self._visit.folder / machine.open_bag
        described = [messages.describe(name) for name in sorted({r.topic for r in records})]
        write_bag(bag, described, sorted(records, key=lambda record: record.received_ns))
        self._keep_truth(bag, frames_ns, start_s, timeline)

        span_ns = self._stamp_ns(start_s), self._stamp_ns(timeline.end_s)
        lost_ns = [sample.stamp_ns for sample in gaze if not sample.valid]
        streams = [
            report_stream(topics.SCENE, [self._zero_ns + t for t in frames_ns], *span_ns),
            report_stream(topics.GAZE, [sample.stamp_ns for sample in gaze], *span_ns, lost_ns),
        ]
        machine.bag_closed(self._stamp_ns(until_s), summarise(streams))
        self._entries[-1][1]["streams"] = list(map(asdict, streams))
        return start_s, timeline.end_s

    def _leader(self, start_s: float, end_s: float) -> Iterator[Record]:
        """The working leader's joints, and the marks that the trial node takes from them."""
        if not isinstance(self._wearer, Teleoperator) or (plan := self._wearer.plan) is None:
            return
        gripper, arm = self._rig.arms.grippers.leader, leader(plan.side)
        carrying = CarryDetector(gripper)
        for t_ns in _ticks_ns(start_s, end_s, SAMPLE_NS):
            *angles_rad, opening = plan.at(t_ns / 1e9 - start_s).tolist()
            reading = Reading(self._zero_ns + t_ns, (*angles_rad, gripper.angle_rad(opening)))
            if mark := carrying.feed(reading):
                self._machine.act(mark[1], mark[0], arm)
            yield messages.record(
                topics.joint_states(arm),
                reading.stamp_ns,
                name=list(JOINT_STATE_NAMES[: len(reading.joints)]),
                position=np.array(reading.joints),
                velocity=np.empty(0),
                effort=np.empty(0),
            )

    def _video(self, frames_ns: range, start_s: float, end_s: float) -> Iterator[Record]:
        disturbed = self._visit.scenario.disturbed
        rough = RoughCamera(self._rng, self._size_px, start_s, end_s) if disturbed else None
        for t_ns in frames_ns:
            rgb = self._renderer.render(t_ns / 1e9)
            jpeg = rough.jpeg(t_ns / 1e9, rgb) if rough else encode_jpeg(rgb[..., ::-1])
            frame = SceneFrame(self._zero_ns + t_ns, jpeg, t_ns // FRAME_NS, t_ns, *self._size_px)
            data = np.frombuffer(jpeg, np.uint8)
            yield _record(topics.SCENE, frame.stamp_ns, format="jpeg", data=data)
            yield _record(topics.SCENE_INFO, frame.stamp_ns, **frame.info_fields())

    def _keep_truth(self, bag: Path, frames_ns: range, start_s: float, timeline: Timeline) -> None:
        inside_ns = [t for t in frames_ns if to_ns(start_s) <= t <= to_ns(timeline.end_s)]
        truths = [self._wearer.truth(t_ns / 1e9, *self._size_px) for t_ns in inside_ns]
        paths = {n: np.array([getattr(each, n) for each in truths]) for n in ("gaze", *POINTS)}
        truth = Annotation(
            self._zero_ns + np.array(inside_ns, dtype=np.int64),
            paths["gaze"],
            paths["target"],
            paths["destination"],
            paths["effector"],
            {name: sources_of(paths[name]) for name in POINTS},
            self._stamp_ns(timeline.grasp_s),
            self._stamp_ns(timeline.release_s),
            self._size_px,
        )
        save_annotation(bag.parent / TRUTH_FOLDER / bag.name, truth)


def _ticks_ns(from_s: float, until_s: float, period_ns: int) -> range:
    return range(period_ns * math.ceil(to_ns(from_s) / period_ns), to_ns(until_s), period_ns)


def _record(topic: str, stamp_ns: int, **fields: Any) -> Record:
    return messages.record(topic, stamp_ns, SCENE_FRAME_ID, **fields)
