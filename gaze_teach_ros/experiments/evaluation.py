"""An evaluation in simulation, on every core, into the same folder as one on the robot."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from gaze_teach_ros.control.settings import ArmSettings
from gaze_teach_ros.experiments.rollout_video import write_rollout_video
from gaze_teach_ros.experiments.rollouts import Outcome, roll_out
from gaze_teach_ros.files import claim_folder
from gaze_teach_ros.learning.entrants import require_fit
from gaze_teach_ros.parallel import on_all_cores
from gaze_teach_ros.sim.aloha.cameras import CAMERAS
from gaze_teach_ros.study.evaluation import (
    Entrant,
    Evaluation,
    EvaluationFolder,
    Protocol,
    Rollout,
    outcomes,
)
from gaze_teach_ros.study.events import Event, Kind

_BATCH = 25  # rollouts for each loading of a policy
_MOST_FILMED = 12


def evaluate_offline(out: Path, protocol: Protocol, entrants: Sequence[Entrant]) -> Iterator[int]:
    """Resumes. Yields how many rollouts are left, at first and as they are recorded."""
    require_fit(entrants, ArmSettings(), list(CAMERAS), simulated=True)
    folder = EvaluationFolder(out)
    wanted = Evaluation(rig="offline", seed=0, protocol=protocol, entrants=tuple(entrants))
    with closing(claim_folder(out)):
        evaluation, journal = folder.freeze(wanted), folder.journal()
        done = outcomes(journal.events)
        own = [
            [each for each in evaluation.rollouts if each.entrant == e and each.number not in done]
            for e in entrants
        ]
        jobs = [(protocol, r[n : n + _BATCH]) for r in own for n in range(0, len(r), _BATCH)]
        yield (left := sum(map(len, own)))
        for outcome in itertools.chain.from_iterable(on_all_cores(_roll_out, jobs)):
            kind = Kind.SUCCESS if outcome.succeeded else Kind.FAILURE
            event = Event(0, kind, text=outcome.cause, simulated=True, trial=outcome.rollout.number)
            journal.append(event, duration_s=outcome.duration_s)
            yield (left := left - 1)


def film_first_layout(folder: EvaluationFolder) -> Path:
    """Each policy's rollouts there. They repeat exactly, so these are the ones that counted."""
    evaluation, path = folder.frozen(), folder.path / "first_layout.mp4"
    protocol, names = evaluation.protocol, [entrant.name for entrant in evaluation.entrants]
    first = [each for each in evaluation.rollouts if each.layout == protocol.first_layout]
    first.sort(key=lambda each: names.index(each.entrant.name))
    filmed = list(roll_out(protocol, first[:_MOST_FILMED], film=True))
    write_rollout_video(path, filmed, [each.rollout.entrant.name for each in filmed])
    return path


def _roll_out(job: tuple[Protocol, list[Rollout]]) -> list[Outcome]:
    return list(roll_out(*job))
