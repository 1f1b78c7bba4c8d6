"""Runs one block: pedal and operator in, journal and `/trial/event` out."""

import functools
import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from rclpy.duration import Duration
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from gaze_teach_ros import resources, topics
from gaze_teach_ros.control.arms import GripperRange
from gaze_teach_ros.control.carrying import CarryDetector
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.gaze import targets
from gaze_teach_ros.gaze.check import GazeCheck
from gaze_teach_ros.gaze.dwell import Dwell
from gaze_teach_ros.health import Watchdog
from gaze_teach_ros.nodes.base import GraphNode, run
from gaze_teach_ros.nodes.convert import event_message, stamp_ns, to_reading, to_streams
from gaze_teach_ros.nodes.watcher import Watcher
from gaze_teach_ros.recording.streams import StreamReport, summarise
from gaze_teach_ros.srv import OperatorAction
from gaze_teach_ros.study.events import Event, Kind, State
from gaze_teach_ros.study.folder import StudyFolder
from gaze_teach_ros.study.machine import ACTIONS, CALIBRATION_STATES, BlockMachine, RefusedError
from gaze_teach_ros.study.progress import BlockProgress
from gaze_teach_ros.study.setup import Setup
from gaze_teach_ros.vision.appearance import Appearance
from gaze_teach_ros.yaml_files import Settings

_RECORDER_SILENCE_S = 2.0
_CALIBRATION_DEADLINE_S = 180.0  # longer than any tracker's own


class TrialParameters(Settings):
    study_folder: Path
    participant: str
    order: str
    block: int
    trial_limit: int = 0
    episodes: int = 0
    has_tracker: bool = True
    scene_fov_deg: float
    leaders: tuple[str, ...] = ()  # whose grippers mark grasp and release
    leader_gripper: GripperRange | None = None
    effector: str
    appearance: dict[str, Appearance]
    rig: dict[str, Any]


class TrialNode(GraphNode):
    def __init__(self) -> None:
        super().__init__("trial")
        settings = self._settings = self.read_settings(TrialParameters)
        self._folder = StudyFolder(settings.study_folder)
        self._frozen = self._folder.require_frozen()
        self._journal = self._folder.journal(settings.participant)
        self._unjournalled: list[Event] = []
        self._versions = resources.versions()
        self._taught = self._folder.taught_appearances()
        self._streams: list[StreamReport] = []
        self._recorder = Watchdog("the recorder", _RECORDER_SILENCE_S)
        self._calibration: tuple[Any, float] | None = None
        self._watcher = Watcher(self, settings.scene_fov_deg)
        self._check: GazeCheck | None = None
        self._dwell: Dwell | None = None

        self._events = self.publisher(topics.EVENT)
        self._tracker = self.create_client(Trigger, topics.CALIBRATE_SERVICE)
        self.subscribe(topics.PEDAL, lambda press: self._machine.pedal(stamp_ns(press)))
        for action in (*ACTIONS, "calibrate"):
            serve = functools.partial(self._serve, action)
            self.create_service(OperatorAction, topics.action_service(action), serve)
        self._carrying: dict[str, CarryDetector] = {}
        drains = [
            self.collect(
                topics.joint_states(arm), functools.partial(self._on_leader, arm), raw=True
            )
            for arm in settings.leaders
        ]
        self.every(
            0.05, *drains, self.collect(topics.RECORDER_STATUS, self._on_recorder), self._tick
        )

        study = self._frozen.study
        study = study.with_episodes(settings.episodes) if settings.episodes else study
        block = study.blocks(settings.order)[settings.block - 1]
        progress = BlockProgress.of(self._journal.events, block.number)
        self._machine = BlockMachine(
            study, block, progress, self._emit, settings.trial_limit, settings.has_tracker
        )
        self._machine.open(time.time_ns())

    def close(self) -> None:
        self._machine.close(time.time_ns())
        self._events.wait_for_all_acked(Duration(seconds=1))

    def _emit(self, event: Event) -> None:
        settings = self._settings
        event = replace(event, participant=settings.participant, simulated=self._frozen.simulated)
        if event.kind in (Kind.INSTRUCTION, Kind.START):
            event = replace(event, setup=self._setup().model_dump_json())
        if event.kind == Kind.START and settings.leader_gripper:
            self._carrying = {
                arm: CarryDetector(settings.leader_gripper) for arm in settings.leaders
            }
        if event.kind == Kind.INSTRUCTION:
            self._dwell = Dwell(self._frozen.study.marker, event.stamp_ns)
        if event.kind == Kind.CHECK_TARGET and not self._check:
            labels = [target.label for target in targets.SHEET.targets]
            self._check = GazeCheck(self._frozen.study.gaze_check, labels, event.stamp_ns)
        self._write_down(event)
        if not self._machine.check_target:
            self._check = None
        self._events.publish(event_message(event))

    def _write_down(self, event: Event) -> None:
        if not self._journal.order:
            # A start that fails, or a mistyped id, must not use up a place in the balanced orders.
            if event.state == State.CALIBRATION and event.kind != Kind.NOTE:
                self._unjournalled.append(event)
                return
            self._journal.enrol(self._settings.order)
            for earlier in self._unjournalled:
                self._journal.append(earlier)
        self._journal.append(event, **self._details(event))

    def _details(self, event: Event) -> dict[str, Any]:
        if event.kind == Kind.GAZE_CHECKED and self._check and self._check.result:
            return {"check": self._check.result.figures()}
        if event.kind != Kind.SAVED:
            return {}
        marks_ns = {e.kind: e.stamp_ns for e in self._journal.events if e.bag == event.bag}
        end_ns = marks_ns.get(Kind.END, event.stamp_ns)
        latency_ms = self._watcher.relay_latency_ms(marks_ns[Kind.START], end_ns)
        relay = {"relay_latency_ms": latency_ms} if latency_ms else {}
        return {"streams": list(map(asdict, self._streams))} | relay

    def _setup(self) -> Setup:
        try:
            self._taught = self._folder.taught_appearances()
        except GazeTeachError as error:  # an edit gone wrong must not end the block
            self.get_logger().error(f"keeping the last good colours: {error}")
        settings = self._settings
        appearance = settings.appearance | self._taught
        return Setup(
            study=self._frozen.study.model_copy(update={"appearance": appearance}),
            order=settings.order,
            effector=settings.effector,
            rig=settings.rig,
            versions=self._versions,
        )

    def _serve(self, action: str, request: Any, response: Any) -> Any:
        try:
            if action in ("calibrate", "check") and self._calibration:
                raise RefusedError("a calibration is running")
            if action == "calibrate":
                self._calibrate()
            else:
                self._machine.act(time.time_ns(), action, request.text, request.trial)
            response.accepted = True
        except RefusedError as refusal:
            response.message = str(refusal)
        return response

    def _calibrate(self) -> None:
        self._machine.require("calibrate", *CALIBRATION_STATES)
        if self._machine.check_target:
            raise RefusedError("a check is running")
        if not self._tracker.service_is_ready():
            raise RefusedError("the eye tracker has not started")
        deadline_s = time.monotonic() + _CALIBRATION_DEADLINE_S
        self._calibration = (self._tracker.call_async(Trigger.Request()), deadline_s)
        self._update_obstacle()

    def _on_leader(self, arm: str, data: bytes) -> None:
        if self._machine.state != State.MEASURING or arm not in self._carrying:
            return
        reading = to_reading(deserialize_message(data, JointState))
        if reading and (mark := self._carrying[arm].feed(reading)):
            self._carrying = {arm: self._carrying[arm]}  # the first arm to carry is the one
            bag = self._machine.open_bag
            marked = (e.kind for e in self._journal.events if e.bag == bag and e.is_operators_mark)
            if mark[0] not in marked:
                self._machine.act(mark[1], mark[0], arm)

    def _on_recorder(self, status: Any) -> None:
        self._recorder.feed(status.obstacle)
        self._update_obstacle()
        if status.closed_bag and status.closed_bag == self._machine.open_bag:
            self._streams = to_streams(status)
            self._machine.bag_closed(time.time_ns(), summarise(self._streams), status.error)

    def _tick(self) -> None:
        if self._calibration:
            answer, deadline_s = self._calibration
            if answer.done() or time.monotonic() > deadline_s:
                problem = answer.result().message if answer.done() else "the tracker never answered"
                self._calibration = None
                self._machine.calibrated(time.time_ns(), problem)
        self._update_obstacle()
        self._follow_gaze()
        self._machine.tick(time.time_ns())
        self.finished = self._machine.state == State.CLOSED

    def _follow_gaze(self) -> None:
        machine, check = self._machine, self._check
        page = targets.SHEET if check else targets.DESK if machine.awaits_marker else None
        for look in self._watcher.looks(page):
            if check:
                check.feed(look)
            elif self._dwell and machine.awaits_marker:
                if self._dwell.misses_marker(look):
                    machine.marker_missed(time.time_ns())
                if self._dwell.feed(look):
                    machine.dwelt(look.stamp_ns)
        if check:
            self._advance(check, time.time_ns())

    def _advance(self, check: GazeCheck, now_ns: int) -> None:
        try:
            check.tick(now_ns)
        except GazeTeachError as error:
            self._machine.check_failed(now_ns, str(error))
            return
        if check.result:
            self._machine.checked(now_ns, check.result)
        elif check.target != self._machine.check_target:
            self._machine.ask_to_look(now_ns, check.target)

    def _update_obstacle(self) -> None:
        calibrating = "a calibration is running" if self._calibration else ""
        self._machine.obstacle = calibrating or self._recorder.problem


if __name__ == "__main__":
    run(TrialNode, "trial")
