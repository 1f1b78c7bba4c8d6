"""The graph that runs policies on ALOHA."""

import contextlib
import os
import secrets
from collections import defaultdict

import numpy as np

from gaze_teach_ros import topics
from gaze_teach_ros.bringup import domain, drivers, simulation
from gaze_teach_ros.bringup.graph import Graph, Process
from gaze_teach_ros.bringup.pages import claim_address
from gaze_teach_ros.bringup.request import PolicyRequest
from gaze_teach_ros.bringup.rig import Rig
from gaze_teach_ros.control.arms import START, follower
from gaze_teach_ros.control.chunks import follower_targets
from gaze_teach_ros.control.rollouts import Stance
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.files import claim_folder
from gaze_teach_ros.learning.entrants import descriptions, enter, require_fit
from gaze_teach_ros.learning.policy_settings import PolicyDescription
from gaze_teach_ros.recording.recorder import disk_obstacle
from gaze_teach_ros.recording.recover import recover_interrupted
from gaze_teach_ros.study.evaluation import (
    Evaluation,
    EvaluationFolder,
    default_folder,
    load_protocol,
    outcomes,
)
from gaze_teach_ros.web.address import TOKEN_VARIABLE, PageAddress

_MOST_THREADS = 8
_EXTRAS = (
    topics.PEDAL,
    topics.DIAGNOSTICS,
    topics.ACTION_CHUNK,
    topics.PREDICTED_GAZE,
    topics.POLICY_STATUS,
    topics.ROLLOUT_STATUS,
)


def open_evaluation(request: PolicyRequest, held: contextlib.ExitStack) -> EvaluationFolder:
    """Checks all that can be checked before a node starts. `held` keeps the folder locked."""
    rig = request.load_rig()
    entrants = enter(request.checkpoint, request.then, request.gaze_model)
    fitted = simulation.simulated_hardware(rig) if request.sim else rig
    require_fit(entrants, fitted.arms, list(fitted.cameras), request.sim)
    protocol = load_protocol(
        request.protocol,
        layouts=request.layouts,
        first_layout=request.first_layout,
        environments=request.environments,
    )
    wanted = Evaluation(
        rig="simulated" if request.sim else "real",
        seed=secrets.randbits(32),
        protocol=protocol,
        entrants=entrants,
    )
    folder = EvaluationFolder((request.out or default_folder(entrants, wanted.rig)).expanduser())
    held.callback(claim_folder(folder.path).close)
    if obstacle := disk_obstacle(folder.path, rig.recorder.min_free_mb):
        raise GazeTeachError(obstacle)
    if len(folder.freeze(wanted).rollouts) == len(outcomes(folder.journal().events)):
        raise GazeTeachError(f"{folder.path} is finished: report on it, or choose another --out")
    return folder


def policy_graph(
    request: PolicyRequest, folder: EvaluationFolder, held: contextlib.ExitStack
) -> Graph:
    rig, number = request.load_rig(), domain.claim_for(held, request)
    rig = simulation.simulated_rig(rig, number, held) if request.sim else rig
    pages = claim_address(request.listen, request.port, held)
    environment = domain.environment(number, rig.discovery == "subnet", request.sim)
    processes = _processes(request, folder, rig.without_secrets(), pages)
    notices = [*recover_interrupted(folder.path, "rollout*"), f"Console: {pages.url()}"]
    return Graph(processes, environment | rig.secrets() | {TOKEN_VARIABLE: pages.token}, notices)


def shown_camera(evaluation: Evaluation) -> str:
    """The one that most of the policies use."""
    used = [
        name for e in evaluation.entrants for about in descriptions(e) for name in about.cameras
    ]
    return max(used, key=used.count)


def _processes(
    request: PolicyRequest, folder: EvaluationFolder, rig: Rig, pages: PageAddress
) -> list[Process]:
    evaluation, home = folder.frozen(), {"folder": folder.path.resolve()}
    policies = {entrant.name: descriptions(entrant) for entrant in evaluation.entrants}
    pilot = {
        "arms": rig.arms,
        "leaders": any(entrant.task == "place" for entrant in evaluation.entrants),
        "stances": _stances({name: stages[0] for name, stages in policies.items()}, rig),
        "limit": request.trials,
    }
    cameras = sorted({c for stages in policies.values() for about in stages for c in about.cameras})
    thinker = home | {"cameras": cameras, "on": request.on}
    # One core is left for the arms, the cameras and the recorder.
    threads = request.threads or min(max(len(os.sched_getaffinity(0)) - 1, 1), _MOST_THREADS)
    gazing = any(stage.gaze for entrant in evaluation.entrants for stage in entrant.stages)
    gaze_threads = threads // 2 * gazing
    sides, shown = rig.arms.sides, shown_camera(evaluation)
    recorded = {
        "streams": [
            *map(topics.camera, rig.cameras),
            *map(topics.joint_states, map(follower, sides)),
        ],
        "extras": [*_EXTRAS, *map(topics.arm_action, sides)],
    }
    console = {"camera": shown, "listen": str(pages.host), "port": pages.port}
    processes = [
        Process("arms", "nodes.pilot", home | pilot, ends_graph=True),
        Process("policy", "nodes.policy", thinker | {"threads": threads - gaze_threads}),
        Process("recorder", "nodes.recorder", rig.recorder.model_dump() | home | recorded),
        *(drivers.for_policy(rig) if request.host == "all" else []),
        Process("console", "nodes.rollout_console", home | console),
    ]
    if gazing:
        own = {"threads": max(gaze_threads, 1), "shown_camera": shown}
        processes.append(Process("gaze model", "nodes.live_gaze", thinker | own))
    if request.sim:
        examiner = {"pedal": rig.pedal.device, "sides": sides, "operator": not request.by_hand}
        processes += [
            Process("simulator", "sim.aloha.examiner", home | examiner),
            Process("simulated arms", "sim.aloha.xs_sdk", {"sides": sides}),
            Process("simulated cameras", "sim.aloha.realsense", {}),
        ]
    return processes


def _stances(policies: dict[str, PolicyDescription], rig: Rig) -> dict[str, Stance]:
    """All wait in the mean pose in which their demonstrations began, which gives none away."""
    gripper, starts = rig.arms.grippers.follower, defaultdict(list)
    for policy in policies.values():
        if policy.phase != "place":
            for arm, joints in follower_targets(
                np.array(policy.start), policy.sides, gripper
            ).items():
                starts[arm].append(joints)
    home = {
        arm: tuple(np.mean(starts[arm] or [(*START, gripper.open_rad)], axis=0).tolist())
        for arm in map(follower, rig.arms.sides)
    }
    return {name: Stance(policy.sides, home) for name, policy in policies.items()}
