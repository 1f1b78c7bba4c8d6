"""The scripted participant for each embodiment."""

from collections.abc import Sequence

from gaze_teach_ros.control.arms import SIDES, Side
from gaze_teach_ros.sim.aloha.teleoperator import OfflineTeleoperator, Teleoperator
from gaze_teach_ros.sim.aloha.umi import UmiWearer
from gaze_teach_ros.sim.wearer import Wearer


def participant(
    embodiment: str,
    seed: int,
    instructed: bool = False,
    sides: Sequence[Side] = SIDES,
    distractors: bool = False,
    offline: bool = True,
) -> Wearer:
    """An `offline` participant needs no ROS graph: it runs the arms' physics itself."""
    if embodiment == "hand":
        return Wearer(seed, "wearable", instructed)
    if embodiment == "umi":
        return UmiWearer(seed, instructed)
    kind = OfflineTeleoperator if offline else Teleoperator
    return kind(seed, embodiment, instructed, sides, distractors)
