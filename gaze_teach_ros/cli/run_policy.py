"""`gaze-teach run policy`."""

import contextlib
import functools
from collections.abc import Callable
from typing import TYPE_CHECKING

from gaze_teach_ros.cli.learning import require_torch
from gaze_teach_ros.cli.output import with_progress
from gaze_teach_ros.cli.report import report_evaluation

if TYPE_CHECKING:
    from gaze_teach_ros.bringup.graph import Graph
    from gaze_teach_ros.bringup.request import PolicyRequest
    from gaze_teach_ros.study.evaluation import EvaluationFolder

_MOST_FILMED = 8


def run_policy(
    request: "PolicyRequest",
    run_graph: Callable[[Callable[[contextlib.ExitStack], "Graph"]], None],
) -> None:
    require_torch()
    from gaze_teach_ros.bringup.policy import open_evaluation, policy_graph
    from gaze_teach_ros.study.evaluation import outcomes

    with contextlib.ExitStack() as held:
        folder = open_evaluation(request, held)
        run_graph(functools.partial(policy_graph, request, folder))
    done, planned = len(outcomes(folder.journal().events)), len(folder.frozen().rollouts)
    print(f"{done} of {planned} rollouts are finished.\nBags:   {folder.path}", flush=True)
    if done == planned:  # any sooner, it would tell the operator which policy is which
        report_evaluation(folder.path)
    if done and request.sim and (done == planned or not request.by_hand):
        _film(folder)


def _film(folder: "EvaluationFolder") -> None:
    from gaze_teach_ros.analysis.rollout_overlay import write_rollout_overlay
    from gaze_teach_ros.analysis.success import rollout_table
    from gaze_teach_ros.bringup.policy import shown_camera

    rows = rollout_table(folder).groupby("environment").head(_MOST_FILMED // 2).to_dict("records")
    bags = [
        (
            folder.path / row["bag"],
            f"{row['policy']}, layout {row['layout']}",
            f"SIMULATED   {'success' if row['success'] else 'failure'}",
        )
        for row in rows
    ]
    video = folder.path / "rollouts.mp4"
    write_rollout_overlay(video, shown_camera(folder.frozen()), with_progress(bags, "Drawing"))
    print(f"Video:  {video}")
