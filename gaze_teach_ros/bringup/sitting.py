"""One participant's sitting: checks all that can be checked before a node starts."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

from gaze_teach_ros import yaml_files
from gaze_teach_ros.bringup.pages import claim_address
from gaze_teach_ros.bringup.request import Request
from gaze_teach_ros.bringup.rig import Rig
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.recording.recorder import disk_obstacle
from gaze_teach_ros.recording.recover import recover_interrupted
from gaze_teach_ros.study.folder import StudyFolder
from gaze_teach_ros.study.progress import BlockProgress
from gaze_teach_ros.study.protocol import Block, Study, load_study
from gaze_teach_ros.web.address import PageAddress


@dataclass(frozen=True)
class Sitting:
    request: Request
    rig: Rig
    study: Study
    folder: StudyFolder
    participant_dir: Path
    order: str
    condition: str  # one of the study's devices; empty for all of them
    pages: PageAddress

    @property
    def participant(self) -> str:
        return self.participant_dir.name

    def unfinished_blocks(self) -> list[Block]:
        return self.folder.unfinished_blocks(self.study, self.participant)

    def next_block(self) -> Block:
        blocks = [b for b in self.unfinished_blocks() if self.condition in ("", b.device)]
        if not blocks:
            raise GazeTeachError(
                f"{self.participant} has already finished every {self.condition or 'planned'} "
                f"block of {self.folder.path}: check the participant id"
            )
        if wanted := self.request.episodes:
            events = self.folder.journal(self.participant).events
            progress = BlockProgress.of(events, blocks[0].number)
            if not progress.pending(wanted) or any(a.trial > wanted for a in progress.attempts):
                raise GazeTeachError(
                    f"{self.participant} already has {wanted} episodes on {self.condition}: "
                    "--episodes is the total, so ask for more"
                )
        return blocks[0]

    def notices(self, block: Block) -> list[str]:
        """Mends what a crash left and says so, says if `block` is out of order, and gives links."""
        notices = recover_interrupted(self.participant_dir, "block*")
        if (due := self.unfinished_blocks()[0]) != block and not self.study.repeat:
            notices.append(
                f"Out of order: {self.participant} has the {self.order} order, in which "
                f"block {due.number} ({due.device}) comes before this block {block.number}."
            )
        return [
            *notices,
            f"Console:             {self.pages.url()}",
            f"Participant display: {self.pages.url('/display')}",
        ]


def open_sitting(request: Request, held: contextlib.ExitStack) -> Sitting:
    """`held` keeps the participant locked against other runs."""
    rig = request.load_rig()
    study, folder = requested_study(request)
    condition = request.condition and yaml_files.choose(
        request.condition, study.devices, "condition"
    )
    if study.repeat and not (request.episodes and condition):
        raise GazeTeachError("demonstrations need a condition and a number, as in --episodes 40")
    if not study.repeat and (request.episodes or not request.glasses):
        raise GazeTeachError(
            f"--episodes and --no-glasses are for demonstrations, and {study.name} is a study: "
            "use another --out or --study"
        )
    if not (request.participant or request.sim):
        raise GazeTeachError("name the participant, as in --participant P01 (participant:=P01)")
    participant = request.participant or folder.simulated_participant(study, condition or None)
    participant_dir = folder.participant_dir(participant)
    try:
        folder.freeze(study, request.sim)
        held.callback(folder.lock(participant).close)
    except OSError as error:
        raise GazeTeachError(f"cannot write to {folder.path}: {error.strerror}") from None
    held.callback(_remove_if_empty, participant_dir)
    if obstacle := disk_obstacle(participant_dir, rig.recorder.min_free_mb):
        raise GazeTeachError(obstacle)
    order = folder.order_of(study, participant)
    pages = claim_address(request.listen, request.port, held)
    return Sitting(request, rig, study, folder, participant_dir, order, condition, pages)


def requested_study(request: Request) -> tuple[Study, StudyFolder]:
    out = request.out and request.out.expanduser()
    frozen = StudyFolder(out).frozen() if out and not request.study else None
    study = frozen.study if frozen else load_study(request.study or _preset_for(request))
    if request.task:
        names = request.task.split(",")
        if len(names) != 2 or not study.repeat:
            raise GazeTeachError("--task goes with --episodes, as in --task pink_fork,green_cup")
        trials = [dict(zip(("target", "destination"), names, strict=True))]
        study = yaml_files.validate(Study, study.model_dump() | {"trials": trials}, "--task")
    return study, StudyFolder(out or Path("bags", study.name + "-sim" * request.sim))


def _preset_for(request: Request) -> str:
    if request.episodes or not request.glasses:
        return "demonstrations"
    return "visual" if request.condition.lower().startswith("hmd") else "embodiment"


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()
