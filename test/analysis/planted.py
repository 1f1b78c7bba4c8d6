"""Studies whose verdicts and ratings are known, written by the real state machine and stores."""

from dataclasses import asdict, replace

import numpy as np

from gaze_teach_ros import topics
from gaze_teach_ros.annotation.store import POINTS, Annotation, save_annotation, sources_of
from gaze_teach_ros.gaze.check import CheckResult
from gaze_teach_ros.recording import messages
from gaze_teach_ros.recording.mcap_writer import write_bag
from gaze_teach_ros.recording.streams import StreamReport
from gaze_teach_ros.study.events import State
from gaze_teach_ros.study.folder import StudyFolder
from gaze_teach_ros.study.machine import BlockMachine
from gaze_teach_ros.study.progress import BlockProgress
from gaze_teach_ros.study.protocol import load_study
from gaze_teach_ros.study.workload_answers import SCALES, save_answer
from gaze_teach_ros.video import encode_jpeg

FRAME_NS = 40_000_000
NOON_NS = 1_767_268_800 * 10**9  # 1 January 2026, UTC
VIDEO_RGB = (0, 255, 0)  # which nothing else in a report is
TARGET, DESTINATION, EFFECTOR = (40.0, 30.0), (120.0, 30.0), (80.0, 60.0)  # 50 px from each cue
_JPEG = np.frombuffer(encode_jpeg(np.full((90, 160, 3), VIDEO_RGB, np.uint8)), np.uint8)


def new_study(path, preset="visual", trials=4, simulated=False):
    folder = StudyFolder(path)
    study = load_study(preset).with_episodes(trials).model_copy(update={"practice": "never"})
    folder.freeze(study, simulated)
    return folder


def annotation(start_ns, verdicts, reviewed=True):
    """`verdicts` is a letter for the pick and one for the place: cue, effector or undetermined."""
    looks = [
        {"c": cue, "e": EFFECTOR, "u": (np.nan, np.nan)}[letter]
        for letter, cue in zip(verdicts, (TARGET, DESTINATION), strict=True)
    ]
    # After the release, gaze is far away, which must not count.
    gaze = np.array([looks[0]] * 3 + [looks[1]] * 4 + [(9000.0, 9000.0)])
    paths = [np.tile(point, (len(gaze), 1)) for point in (TARGET, DESTINATION, EFFECTOR)]
    stamps_ns = start_ns + FRAME_NS * np.arange(len(gaze))
    sources = dict(zip(POINTS, map(sources_of, paths), strict=True))
    marks_ns = int(stamps_ns[3]), int(stamps_ns[7])
    return Annotation(stamps_ns, gaze, *paths, sources, *marks_ns, (160, 90), reviewed)


class Visit:
    """One participant's one block, as an operator would run it."""

    def __init__(self, folder, participant, block_number, accuracy_deg=0.8, has_tracker=True):
        study = folder.require_frozen().study
        self.home, self._journal = folder.participant_dir(participant), folder.journal(participant)
        self.home.mkdir(exist_ok=True)
        if not self._journal.order:
            self._journal.enrol(folder.order_of(study, participant))
        self.block = study.blocks(self._journal.order)[block_number - 1]
        self._now_ns, self._details = NOON_NS + len(self._journal.events) * 2 * 10**9, {}
        progress = BlockProgress.of(self._journal.events, block_number)
        self.machine = BlockMachine(study, self.block, progress, self._emit, 0, has_tracker)
        self.machine.obstacle = ""
        self.machine.open(self._tick())
        if has_tracker:
            self.machine.calibrated(self._tick(), "")
            self.check(accuracy_deg)

    def _tick(self):
        self._now_ns += 10**9
        return self._now_ns

    def _emit(self, event):
        self._journal.append(replace(event, participant=self.home.name), **self._details)
        self._details = {}

    def check(self, accuracy_deg):
        """The operator goes on, whatever it shows."""
        result = CheckResult(accuracy_deg, 0.2, 0.03, passed=accuracy_deg < 2)
        self._details = {"check": result.figures()}
        self.machine.checked(self._tick(), result)
        while self.machine.state in (State.CALIBRATION, State.GAZE_CHECK):
            self.act("next")

    def act(self, action, text=""):
        self.machine.act(self._tick(), action, text)

    def begin(self):
        self.act("step")
        self.act("step")
        return self.home / self.machine.open_bag

    def trial(self, verdicts, reviewed=True, video=False, lost=0, latency_ms=None):
        bag = self.begin()
        planted = annotation(self._now_ns, verdicts, reviewed)
        save_annotation(bag, planted)
        if video:
            frames = [
                messages.record(topics.SCENE, stamp_ns, format="jpeg", data=_JPEG)
                for stamp_ns in planted.stamps_ns.tolist()
            ]
            write_bag(bag, [messages.describe(topics.SCENE)], frames)
        self.act("end")
        streams = [
            StreamReport(topics.SCENE, 50, 25.0, 0.04, 0, 0, True),
            StreamReport(topics.GAZE, 100, 50.0, 0.02, 0, lost, True),
        ]
        self._details = {"streams": list(map(asdict, streams))}
        self._details |= {"relay_latency_ms": latency_ms} if latency_ms else {}
        self.machine.bag_closed(self._tick(), "")
        return bag

    def trials(self, verdicts, **options):
        return [self.trial(each, **options) for each in verdicts.split()]

    def rate(self, *ratings):
        for scale, rating in zip(SCALES, ratings, strict=False):
            save_answer(self.home, self.block.number, scale, rating)
