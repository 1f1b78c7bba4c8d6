"""HMD-Top-down: the participant sees the table from above, in the headset."""

from gaze_teach_ros.bringup.ros_launch.descriptions import describe_condition


def generate_launch_description():
    return describe_condition("hmd_top_down")
