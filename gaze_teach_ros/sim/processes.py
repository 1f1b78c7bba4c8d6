"""Which processes make up each simulated rig. Bringup imports this, so it imports little."""

from typing import Any

from gaze_teach_ros.errors import GazeTeachError

EMBODIMENTS = ("hand", "umi", "leader", "leader_follower")


def simulator_nodes(
    embodiment: str, settings: dict[str, Any]
) -> list[tuple[str, str, dict[str, Any]]]:
    """Each process's name, module below `gaze_teach_ros` and ROS parameters.

    `settings` holds the fields of `sim.rig.RigParameters`, less `embodiment`.
    """
    if embodiment not in EMBODIMENTS:
        raise GazeTeachError(
            f"the simulator has no embodiment {embodiment!r}: use one of {', '.join(EMBODIMENTS)}"
        )

    def only(*names: str) -> dict[str, Any]:
        return {name: settings[name] for name in names if name in settings}

    nodes = [("simulator", "sim.rig", settings | {"embodiment": embodiment})]
    if embodiment in ("leader", "leader_follower"):
        arms = only("sides") | {"followers": embodiment == "leader_follower"}
        nodes.append(("simulated arms", "sim.aloha.xs_sdk", arms))
    elif not settings.get("glasses", True):
        raise GazeTeachError(
            "the simulated rig has fixed cameras only at ALOHA's table: drop --no-glasses"
        )
    if embodiment == "leader_follower" or not settings.get("glasses", True):
        nodes.append(("simulated cameras", "sim.aloha.realsense", only("distractors")))
    return nodes
