"""ALOHA demonstrations, written as the live nodes would write them, with no ROS and no waiting."""

import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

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
from gaze_teach_ros.control.arms import JOINT_STATE_NAMES, START, Side, follower, leader
from gaze_teach_ros.control.carrying import CarryDetector
from gaze_teach_ros.control.readings import Reading
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.experiments.footage import FRAME_NS, to_ns
from gaze_teach_ros.experiments.simulated_study import FIRST_DAY_S, TRUTH_FOLDER
from gaze_teach_ros.parallel import on_all_cores
from gaze_teach_ros.recording import messages
from gaze_teach_ros.recording.bag import Record
from gaze_teach_ros.recording.mcap_writer import write_bag
from gaze_teach_ros.recording.streams import report_stream, summarise
from gaze_teach_ros.sim.aloha import reach
from gaze_teach_ros.sim.aloha.cameras import CAMERAS, RobotCameras
from gaze_teach_ros.sim.aloha.operator import Plan, choose_side, plan_trial
from gaze_teach_ros.sim.aloha.world import READY_OPENING, Snapshot, World
from gaze_teach_ros.sim.wearer.geometry import Array
from gaze_teach_ros.sim.wearer.table import centre
from gaze_teach_ros.study.events import Event, Kind
from gaze_teach_ros.study.folder import StudyFolder
from gaze_teach_ros.study.machine import BlockMachine
from gaze_teach_ros.study.progress import BlockProgress
from gaze_teach_ros.study.protocol import load_study
from gaze_teach_ros.study.setup import Setup
from gaze_teach_ros.video import encode_jpeg

_PARTICIPANT, _DEVICE = "SIM01", "leader_follower"
_SIZE_PX = (320, 240)
_TICK_NS, _MARGIN_NS, _SLOT_NS = 10**7, 2 * 10**8, 30 * 10**9


@dataclass(frozen=True)
class Script:
    """`hand` does every episode; with none, the arm nearer the fork does."""

    seed: int = 0
    hand: Side | None = "left"
    rig: Rig = field(default_factory=Rig)
    pick_s: float = 5.2  # the paper's Table 9; each episode is within a tenth of these
    place_s: float = 6.3


@dataclass
class _Take:
    """One episode, before it has a name."""

    start_ns: int
    end_ns: int
    records: list[Record] = field(default_factory=list)
    marks: list[tuple[int, str, str]] = field(default_factory=list)
    truths: dict[str, Annotation] = field(default_factory=dict)
    succeeded: bool = False


def simulate_demonstrations(out: Path, episodes: int, script: Script) -> Iterator[bool]:
    """Yields, as each bag is written, whether it succeeded. The journal says so too."""
    if out.exists() and any(out.iterdir()):
        raise GazeTeachError(f"{out} is not empty, and is kept: choose another --out")
    if script.hand and script.hand not in script.rig.arms.sides:
        raise GazeTeachError(f"the rig has no {script.hand} arm: choose another --hand")
    preset, folder = load_study("demonstrations"), StudyFolder(out)
    study, order = preset.with_episodes(episodes), next(iter(preset.orders))
    folder.freeze(preset, simulated=True)
    home = folder.participant_dir(_PARTICIPANT)
    home.mkdir()
    journal = folder.journal_in(home)
    journal.enrol(order)
    setup = Setup(
        study=preset,
        order=order,
        effector="gripper",
        rig=script.rig.public(),
        versions=resources.versions(),
    ).model_dump_json()

    def emit(event: Event) -> None:
        own = setup if event.kind in (Kind.INSTRUCTION, Kind.START) else ""
        journal.append(replace(event, participant=_PARTICIPANT, simulated=True, setup=own))

    block = next(each for each in study.blocks(order) if each.device == _DEVICE)
    machine = BlockMachine(study, block, BlockProgress(), emit, has_tracker=False)
    machine.obstacle = ""
    machine.open(_start_ns(-1))
    task = study.trials[0].target, study.trials[0].destination
    for take in on_all_cores(_perform, [(script, task, number) for number in range(episodes)]):
        machine.pedal(take.start_ns - 10**9)
        first = len(journal.events)
        machine.pedal(take.start_ns)
        for mark in take.marks:
            machine.act(*mark)
        machine.pedal(take.end_ns)
        summary = _write(home / machine.open_bag, take, journal.events[first:])
        machine.bag_closed(take.end_ns + _MARGIN_NS, summary)
        machine.act(take.end_ns + _MARGIN_NS, "success" if take.succeeded else "failure")
        yield take.succeeded
    machine.act(_start_ns(episodes), "next")


def load_camera_truth(bag: Path, camera: str) -> Annotation:
    """The three true points in that camera's picture, hidden or not. For scoring only."""
    if (truth := load_annotation(bag.parent / TRUTH_FOLDER / bag.name, camera=camera)) is None:
        raise GazeTeachError(f"{bag} has no truth for {camera}: only `simulate-demos` keeps it")
    return truth


def _start_ns(number: int) -> int:
    return FIRST_DAY_S * 10**9 + _SLOT_NS * (number + 1)


def _write(bag: Path, take: _Take, events: list[Event]) -> str:
    names = sorted({record.topic for record in take.records})
    records = [messages.record(topics.EVENT, **asdict(event)) for event in events] + take.records
    described = [messages.describe(name) for name in (topics.EVENT, *names)]
    write_bag(bag, described, sorted(records, key=lambda record: record.received_ns))
    for camera, truth in take.truths.items():
        save_annotation(bag.parent / TRUTH_FOLDER / bag.name, truth, camera=camera)
    stamps_ns = {name: [r.received_ns for r in records if r.topic == name] for name in names}
    return summarise(
        [report_stream(name, stamps_ns[name], take.start_ns, take.end_ns) for name in names]
    )


def _perform(job: tuple[Script, tuple[str, str], int]) -> _Take:
    script, task, number = job
    arms, rng, world = script.rig.arms, np.random.default_rng([script.seed, number]), World()
    world.reset(int(rng.integers(10**6, 2**31)), arms.sides)  # clear of numbered layouts
    hand = script.hand or choose_side(world.layout, task[0], arms.sides)
    pace_s = rng.uniform(0.9, 1.1, 2) * (script.pick_s, script.place_s)
    plan = plan_trial(rng, world.layout, *task, hand, *pace_s.tolist())
    take = _Take(_start_ns(number), _start_ns(number) + to_ns(plan.timeline.end_s))
    carrying, shown = CarryDetector(arms.grippers.leader), {}
    for stamp_ns in range(take.start_ns - _MARGIN_NS, take.end_ns + _MARGIN_NS, _TICK_NS):
        if stamp_ns % FRAME_NS == 0:
            shown[stamp_ns] = world.snapshot()
        for side in arms.sides:
            wanted = np.array([*START, READY_OPENING])
            if side == hand:
                wanted = plan.at(max(stamp_ns - take.start_ns, 0) / 1e9)
                joints = (*wanted[:6].tolist(), arms.grippers.leader.angle_rad(wanted[6]))
                if mark := carrying.feed(Reading(stamp_ns, joints)):
                    take.marks.append((mark[1], mark[0], leader(side)))
            take.records += _arm_records(script.rig, side, stamp_ns, wanted, world.arm(side))
            world.command(side, wanted)
        world.step(_TICK_NS / 1e9)
    take.succeeded = world.succeeded(*task)
    with closing(RobotCameras(False, *_SIZE_PX)) as cameras:
        for name in CAMERAS:
            for stamp_ns, snapshot in shown.items():
                jpeg = np.frombuffer(encode_jpeg(cameras.render(snapshot, name)[..., ::-1]), "u1")
                record = messages.record(
                    topics.camera(name), stamp_ns, name, format="jpeg", data=jpeg
                )
                take.records.append(record)
    inside = {ns: each for ns, each in shown.items() if take.start_ns <= ns <= take.end_ns}
    goal = centre(world.layout, task[1])
    take.truths = _truths(inside, plan, task[0], goal, take.start_ns)
    return take


def _arm_records(rig: Rig, side: Side, stamp_ns: int, wanted: Array, state: Array) -> list[Record]:
    grippers, records = rig.arms.grippers, []
    for arm, gripper, pose in (
        (leader(side), grippers.leader, wanted),
        (follower(side), grippers.follower, state),
    ):
        records.append(
            messages.record(
                topics.joint_states(arm),
                stamp_ns,
                name=list(JOINT_STATE_NAMES[:7]),
                position=np.append(pose[:6], gripper.angle_rad(pose[6])),
                velocity=np.empty(0),
                effort=np.empty(0),
            )
        )
    fields = {"reading_ns": stamp_ns, "joints": wanted[:6], "opening": wanted[6], "limited_by": ""}
    return [*records, messages.record(topics.arm_action(side), stamp_ns, **fields)]


def _truths(
    shown: dict[int, Snapshot], plan: Plan, target: str, goal: Array, start_ns: int
) -> dict[str, Annotation]:
    points = [
        (
            each.utensil(target).to_world([0.0, plan.grip_m, 0.0]),
            goal,
            reach.grip_of(plan.side, each.arm(plan.side).tolist())[:3],
        )
        for each in shown.values()
    ]
    truths = {}
    for name, camera in CAMERAS.items():
        paths = np.array([[camera.project(p, *_SIZE_PX) for p in three] for three in points])
        truths[name] = Annotation(
            np.array(list(shown), dtype=np.int64),
            np.full((len(shown), 2), math.nan),
            paths[:, 0],
            paths[:, 1],
            paths[:, 2],
            {point: sources_of(paths[:, n]) for n, point in enumerate(POINTS)},
            start_ns + to_ns(plan.timeline.grasp_s),
            start_ns + to_ns(plan.timeline.release_s),
            _SIZE_PX,
        )
    return truths
