"""Names on the ROS graph, and the type of each topic."""

SCENE = "/scene/image/compressed"
SCENE_INFO = "/scene/frame_info"
GAZE = "/gaze"
DISTANCE = "/gaze_distance"
PEDAL = "/pedal"
EVENT = "/trial/event"
RECORDER_STATUS = "/recorder/status"
DIAGNOSTICS = "/diagnostics"

CALIBRATE_SERVICE = "/tracker/calibrate"
SNAPSHOT_SERVICE = "/scene/snapshot"

# Everything that goes into a trial's bag. Each of these types starts with a header.
RECORDED = {
    SCENE: "sensor_msgs/msg/CompressedImage",
    SCENE_INFO: "gaze_teach_ros/msg/FrameInfo",
    GAZE: "gaze_teach_ros/msg/Gaze",
    DISTANCE: "gaze_teach_ros/msg/GazeDistance",
    PEDAL: "gaze_teach_ros/msg/PedalPress",
    EVENT: "gaze_teach_ros/msg/TrialEvent",
    DIAGNOSTICS: "diagnostic_msgs/msg/DiagnosticArray",
}

TYPES = RECORDED | {RECORDER_STATUS: "gaze_teach_ros/msg/RecorderStatus"}

# Late subscribers to these get the recent past too.
LATCHED = frozenset({EVENT, PEDAL})


def action_service(action: str) -> str:
    return f"/trial/{action}"
