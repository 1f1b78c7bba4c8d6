"""Our graphs as `ros2 launch` descriptions."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    LogInfo,
    OpaqueFunction,
    Shutdown,
)

from gaze_teach_ros import yaml_files
from gaze_teach_ros.bringup import replay
from gaze_teach_ros.bringup.conditions import block_graph
from gaze_teach_ros.bringup.drivers import devices_graph
from gaze_teach_ros.bringup.graph import Graph
from gaze_teach_ros.bringup.request import PolicyRequest, Request, RigRequest
from gaze_teach_ros.bringup.sitting import open_sitting
from launch import LaunchDescription

_held = contextlib.ExitStack()  # locks, for as long as `ros2 launch` lives


def describe_condition(condition: str) -> Any:
    def actions(typed: dict[str, str]) -> list[Any]:
        request = yaml_files.validate(Request, {"condition": condition} | typed, "launch argument")
        if request.host == "devices":
            return _start(devices_graph(request, _held))
        sitting = open_sitting(request, _held)
        return _start(block_graph(sitting, sitting.next_block(), _held))

    arguments = _arguments(Request)
    arguments["condition"] = "A device of the lab's own study, if not this file's"
    return _description(arguments, actions)


def describe_policy() -> Any:
    def actions(typed: dict[str, str]) -> list[Any]:
        from gaze_teach_ros.bringup import policy  # only this needs the learn extra

        request = yaml_files.validate(PolicyRequest, typed, "launch argument")
        if request.host == "devices":
            return _start(devices_graph(request, _held))
        return _start(policy.policy_graph(request, policy.open_evaluation(request, _held), _held))

    return _description(_arguments(PolicyRequest), actions)


def describe_replay() -> Any:
    def actions(typed: dict[str, str]) -> list[Any]:
        bag = Path(typed.get("bag", "")).expanduser()
        graph = replay.replay_graph(bag, _held)
        distance = _execute("distance", graph.processes[0].command(), graph.environment)
        command = replay.player_command(bag, typed.get("rate", "1"))
        return [distance, _execute("player", command, graph.environment)]

    return _description({"bag": "One trial's bag", "rate": "Speed; 1 is real time"}, actions)


def _arguments(request: type[RigRequest]) -> dict[str, str]:
    return {name: field.description or "" for name, field in request.model_fields.items()}


def _start(graph: Graph) -> list[Any]:
    nodes = [_execute(p.part, p.command(), graph.environment) for p in graph.processes]
    return [*(LogInfo(msg=notice) for notice in graph.notices), *nodes]


def _description(arguments: dict[str, str], actions: Callable[[dict[str, str]], list[Any]]) -> Any:
    def with_typed(context: Any) -> list[Any]:
        given = context.launch_configurations
        # `ros2 launch` passes on any name at all, and `simm:=true` must not start real hardware.
        for name in context.argv:
            yaml_files.choose(name.partition(":=")[0], arguments, "launch argument")
        return actions({name: given[name] for name in arguments if given[name]})

    declared = [
        DeclareLaunchArgument(name, default_value="", description=text)
        for name, text in arguments.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=with_typed)])


def _execute(part: str, command: list[str], environment: dict[str, str]) -> Any:
    return ExecuteProcess(
        cmd=command,
        name=part,
        env=environment,
        output="screen",
        sigterm_timeout="10",
        on_exit=Shutdown(reason=f"the {part} node has ended"),
    )
