"""Names on the ROS graph, and the type of each topic."""

import functools
from fnmatch import fnmatchcase

SCENE = "/scene/image/compressed"
SCENE_INFO = "/scene/frame_info"
GAZE = "/gaze"
DISTANCE = "/gaze_distance"
HEADSET_GAZE = "/headset/gaze"
FRAME_SHOWN = "/headset/frame_shown"
PEDAL = "/pedal"
EVENT = "/trial/event"
RECORDER_STATUS = "/recorder/status"
ARM_STATUS = "/arms/status"
ACTION_CHUNK = "/policy/actions"
POLICY_STATUS = "/policy/status"
PREDICTED_GAZE = "/policy/gaze"
ROLLOUT_STATUS = "/rollout/status"
DIAGNOSTICS = "/diagnostics"

CALIBRATE_SERVICE = "/tracker/calibrate"
SNAPSHOT_SERVICE = "/scene/snapshot"

# Late subscribers to these get the recent past too.
LATCHED = frozenset({EVENT, PEDAL})


def camera(name: str) -> str:
    return f"/camera/{name}/image/compressed"


def joint_states(arm: str) -> str:
    return f"/{arm}/joint_states"


def arm_action(side: str) -> str:
    return f"/arms/{side}/action"


def arm_service(name: str) -> str:
    return f"/arms/{name}"


def action_service(action: str) -> str:
    return f"/trial/{action}"


def rollout_service(action: str) -> str:
    return f"/rollout/{action}"


# Each of these types starts with a header.
_TYPES = {
    SCENE: "sensor_msgs/msg/CompressedImage",
    SCENE_INFO: "gaze_teach_ros/msg/FrameInfo",
    GAZE: "gaze_teach_ros/msg/Gaze",
    DISTANCE: "gaze_teach_ros/msg/GazeDistance",
    HEADSET_GAZE: "gaze_teach_ros/msg/HeadsetGaze",
    FRAME_SHOWN: "gaze_teach_ros/msg/FrameShown",
    PEDAL: "gaze_teach_ros/msg/PedalPress",
    EVENT: "gaze_teach_ros/msg/TrialEvent",
    RECORDER_STATUS: "gaze_teach_ros/msg/RecorderStatus",
    ARM_STATUS: "gaze_teach_ros/msg/ArmStatus",
    ACTION_CHUNK: "gaze_teach_ros/msg/ActionChunk",
    POLICY_STATUS: "gaze_teach_ros/msg/PolicyStatus",
    PREDICTED_GAZE: "gaze_teach_ros/msg/PredictedGaze",
    ROLLOUT_STATUS: "gaze_teach_ros/msg/RolloutStatus",
    DIAGNOSTICS: "diagnostic_msgs/msg/DiagnosticArray",
    camera("*"): "sensor_msgs/msg/CompressedImage",
    joint_states("*"): "sensor_msgs/msg/JointState",
    arm_action("*"): "gaze_teach_ros/msg/ArmAction",
}


@functools.cache
def type_of(topic: str) -> str:
    return next(name for pattern, name in _TYPES.items() if fnmatchcase(topic, pattern))
